/* Compiles a function for AVX-512, for AVX2 and for any CPU. The dynamic loader picks one. */
#pragma once

#if defined(__x86_64__) && !defined(__clang__) && !defined(ECEF_ONE_TARGET)
#define ECEF_SIMD __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define ECEF_SIMD
#endif
