/* Between the option parser and the code that turns one value's text into its field. */
#pragma once

#include "common/options.h"

bool common_option_store(OptionParser *parser, const Option *option, void *field, const char *text);
bool common_option_append(OptionParser *parser, TextList *list, const char *text);
bool common_option_fail(OptionParser *parser, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes "a|b|c". */
void common_option_spell_choices(const Option *option, char *text, size_t size);
