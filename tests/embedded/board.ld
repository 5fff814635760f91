/* QEMU's mps2-an386, cut down to a small microcontroller. The RAM holds static data, the heap and the stack. */
__flash = 0x00000000;
__flash_size = 512K;
__ram = 0x20000000;
__ram_size = 128K;
__stack_size = 32K;

INCLUDE picolibcpp.ld
