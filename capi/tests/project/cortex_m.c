/* The vector table for QEMU's mps2 boards. newlib's start-up does the rest through semihosting. */
#include <stdint.h>
#include <stdlib.h>

extern void _start(void);

static void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xF << 20; /* Turns the floating-point unit on. */
#else
    *(volatile uint32_t *)0xE000ED14 |= 1 << 3; /* Makes unaligned accesses fault, as on an M0. */
#endif
    _start();
}

static void fault(void) { exit(3); }

__attribute__((section(".vectors"), used)) const uintptr_t vectors[] = {0x20010000, (uintptr_t)reset, (uintptr_t)fault, (uintptr_t)fault};
