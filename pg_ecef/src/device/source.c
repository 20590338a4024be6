/* Builds the kernels' text into the library, so that it cannot disagree with the structures compiled here. */
#define EMBED(name, file)                                                                                    \
    __asm__(".section .rodata\n.globl " name "\n.hidden " name "\n" name ":\n.incbin \"" file                \
            "\"\n.byte 0\n.previous\n")

EMBED("ecef_kernel_source", ECEF_KERNEL_FILE);
EMBED("ecef_cuda_prelude", ECEF_CUDA_FILE);
