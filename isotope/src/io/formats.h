/* Finds formats by name. */
#pragma once

#include "format/format.h"

/* The format that the option `key` names, or NULL without that option. The key is "format", "key.format" or
 * "value.format". `fields` are the columns that its records hold, and are
 * copied.
 */
const Format *iso_format_bind(Options *options, const char *key, FormatUse use, const TypeChild *fields,
                              int count);

/* JSON without options, by the session's rules: what pipelines read and write, and a bare SELECT writes. It
 * takes every type, and writes a retraction as a row whose first key is "_retract". */
const Format *iso_format_json_lines(const TypeChild *fields, int count);

/* The type of one of a format's metadata keys, or NULL. */
const Type *iso_format_metadata(const Format *format, const char *key);

/* The name of the instruction set that decoders use when asked for `simd`. Raises if this CPU lacks it. */
const char *iso_format_simd(const char *simd);
