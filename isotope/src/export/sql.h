/* Flink SQL's spelling of names, values and times. Every result lives on the heap. */
#pragma once

#include "base/buffer.h"
#include "format/options.h"
#include "value/type.h"

/* Raises with the place of the element that is being exported. */
_Noreturn void iso_sql_refuse(const char *what);

const char *iso_sql_name(const char *name);
const char *iso_sql_text(const char *text);
const char *iso_sql_interval(int64_t millis);

/* Not for a ROW, an ARRAY or a MAP, unless it is null. */
const char *iso_sql_literal(Type type, Value value);

/* Flink has no columns of the type NULL. */
const char *iso_sql_type(Type type);

/* These take a TIMESTAMP or a BIGINT of epoch milliseconds. */
const char *iso_sql_shift(const char *time, Type type, int64_t millis);
const char *iso_sql_as_timestamp(const char *time, Type type);
const char *iso_sql_as_millis(const char *time, Type type);

/* Adds an item to a list, after `separator` unless it is the first. */
void iso_sql_list(Buffer *list, const char *separator, const char *item);

/* Adds to the WITH clause of a table. */
void iso_sql_option(Buffer *options, const char *key, const char *value);
void iso_sql_create_table(Buffer *out, const char *name, Buffer columns, Buffer options);

/* A format's name, and its options under that name. */
void iso_sql_format(Buffer *options, const char *format, OptionList given);

/* The name, unless 'key.fields' cannot hold it. */
const char *iso_sql_key_field(const char *name);
