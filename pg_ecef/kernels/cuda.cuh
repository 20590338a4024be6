/* What the kernels use of OpenCL C, in CUDA C++. NVRTC compiles this, and then their text as it is. */
#define __OPENCL_VERSION__ 120

typedef unsigned char uchar;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long AtomicWord;

/* CUDA's own macros for these two spell the attribute "global", which is an address space here. */
#undef __global__
#undef __launch_bounds__
#define KERNEL extern "C" __attribute__((__global__, __launch_bounds__(ECEF_WORK_GROUP, 8)))
#define WORK_GROUP_ARRAY __shared__
#define global

#define INFINITY as_double(0x7FF0000000000000L)
#define NAN as_double(0x7FF8000000000000L)
#define as_double __longlong_as_double
#define as_long __double_as_longlong
#define upsample(high, low) ((ulong)(high) << 32 | (low))

#define get_local_id(dimension) ((long)threadIdx.x)
#define get_group_id(dimension) ((long)blockIdx.x)
#define get_global_id(dimension) (get_group_id(dimension) * blockDim.x + threadIdx.x)
#define barrier(fence) __syncthreads()

#define atomic_add atomicAdd
#define atom_add(word, value) ((long)atomicAdd((AtomicWord *)(word), (AtomicWord)(value)))
#define atom_inc(word) atom_add(word, 1)
#define atom_cmpxchg(word, expected, value) ((long)atomicCAS((AtomicWord *)(word), (AtomicWord)(expected), (AtomicWord)(value)))
