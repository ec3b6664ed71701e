ENTRY(start)

MEMORY
{
  EWRAM : ORIGIN = 0x02000000, LENGTH = 256K
  IWRAM : ORIGIN = 0x03000000, LENGTH = 24K /* The rest is stack. */
  ROM   : ORIGIN = 0x08000000, LENGTH = 32M
}

SECTIONS
{
  .text : { KEEP(*(.text.start)) *(.text .text.*) *(.rodata .rodata.*) . = ALIGN(4); } > ROM
  /* The slow, large RAM. It is not cleared. */
  .ewram (NOLOAD) : { *(.ewram) } > EWRAM
  .data : ALIGN(4) { data_start = .; *(.data .data.*) *(.iwram) . = ALIGN(4); data_end = .; } > IWRAM AT > ROM
  data_image = LOADADDR(.data);
  .bss (NOLOAD) : { *(.bss .bss.*) . = ALIGN(4); bss_end = .; } > IWRAM
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
