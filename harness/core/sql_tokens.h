/* The tokens of SQL, and its literals. */
#pragma once

#include "harness/core/memory.h"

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

/* Appends the text between two `quote`s, with each one inside it doubled. */
void assay_sql_quote(const char *text, char quote, Buffer *out);
/* The reverse, for a string or a quoted name; any other token as it is. The caller frees it. */
char *assay_sql_unquote(Token token);
/* The line of `text`, from 1, that holds `place`. */
int assay_sql_line(const char *text, const char *place);
