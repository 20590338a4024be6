/* Builds the kernels' text into the library, so that it cannot disagree with the structures compiled here. */
__asm__(".section .rodata\n"
        ".globl ecef_kernel_source\n"
        ".hidden ecef_kernel_source\n"
        "ecef_kernel_source:\n"
        ".incbin \"" ECEF_KERNEL_FILE "\"\n"
        ".byte 0\n"
        ".previous\n");
