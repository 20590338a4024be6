/* For a loop over 64-bit values, which x86-64 can compare side by side only from AVX2 on. The compiler makes
 * both versions, and the loader picks one. That is before the thread sanitizer has started, so its builds
 * have one. */
#pragma once

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define ISO_CLONED __attribute__((target_clones("avx2", "default")))
#else
#define ISO_CLONED
#endif
