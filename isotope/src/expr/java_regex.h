/* Rewrites a regular expression of Java's, which Flink uses, for PCRE2 where the two read it differently. */
#pragma once

#include "value/type.h"

/* The result is for PCRE2_UTF. Raises ISO_ERROR_PLAN; what is merely malformed is left for PCRE2 to refuse.
 */
Text iso_regex_from_java(Text pattern);
