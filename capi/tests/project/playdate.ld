/* A Playdate game is linked at address 0, and its loader puts it elsewhere. */
ENTRY(main)
SECTIONS {
    . = 0;
    .text : { *(.text*) *(.rodata*) }
    .data : { *(.data*) }
    .bss : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
