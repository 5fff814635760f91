/* The same board with more memory, which the C API needs. */
__flash = 0x00000000;
__flash_size = 1M;
__ram = 0x20000000;
__ram_size = 256K;
__stack_size = 32K;

INCLUDE picolibcpp.ld
