/* Finds functions by their names. */
#pragma once

#include "expr/function.h"

/* NULL if there is none of this name, which is in upper case. */
const Function *iso_function_built_in(const char *name);

/* Also those that a script has created. Raises if there is none. */
const Function *iso_function_find(const char *name);
