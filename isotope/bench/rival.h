/* simdjson, doing the decoder's job. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The sum of the named integers, and of the lengths of the named strings once unescaped; 0 on any error. */
uint64_t rival_decode(const char *lines, size_t length, const char *const *names, int count);

const char *rival_name(void);

#ifdef __cplusplus
}
#endif
