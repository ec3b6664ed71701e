/* The vector table for QEMU's mps2-an386. newlib's start-up does the rest through semihosting. */
#include <stdint.h>

extern void _start(void);

static void reset(void) {
    *(volatile uint32_t *)0xE000ED88 |= 0xF << 20; /* Turns the floating-point unit on. */
    _start();
}

__attribute__((section(".vectors"), used)) const uintptr_t vectors[] = {0x20010000, (uintptr_t)reset};
