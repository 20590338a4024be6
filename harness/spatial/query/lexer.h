/* The tokens of a template's SQL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A word, a string, a quoted name, "::" or one other character. Its length is 0 at the end of the text. */
typedef struct {
    const char *start;
    size_t length;
} Token;

/* Both pass over white space and comments. */
Token assay_sql_token(const char *from);
Token assay_sql_token_after(Token token);

bool assay_sql_is_keyword(Token token, const char *keyword);
bool assay_sql_is_word_byte(char byte);

/* The length of the name that `text` starts with; 0 if none. */
size_t assay_sql_name_length(const char *text);
