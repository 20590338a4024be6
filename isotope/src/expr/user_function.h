/* Functions that a script creates: each is a shared library, written to isotope_function.h. */
#pragma once

#include "expr/function.h"

typedef struct UserFunction {
    Function function;      /* what a call finds */
    const char *identifier; /* its library's name; NULL once it has been dropped */
    const struct UserFunction *earlier;
} UserFunction;

/* The session's function of this name, which is in upper case, or NULL. */
const UserFunction *iso_user_function_find(const char *name);

/* Hides any earlier one of the name. Its library is loaded when a call is bound. */
const UserFunction *iso_user_function_new(const char *name, const char *identifier);
