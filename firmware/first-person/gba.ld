ENTRY(start)

MEMORY
{
  EWRAM : ORIGIN = 0x02000000, LENGTH = 256K
  IWRAM : ORIGIN = 0x03000000, LENGTH = 27136 /* The fast RAM. The stack has the other 5,376 bytes, and takes about 4,700. */
  ROM   : ORIGIN = 0x08000000, LENGTH = 32M
}

SECTIONS
{
  /* agb-gbafix lays the sections end to end, so each ends where any next one may begin. */
  .start : { KEEP(*(.text.start)) . = ALIGN(16); } > ROM

  /* The start-up copies this to the fast RAM, where code runs about four times as fast as in ROM.
     Each function has a section named after its path, so a pattern can pick the hot ones. */
  .data :
  {
    data_start = .;
    *(.data .data.*)
    *(.iwram)
    *(.text.*first_person*raster* .text.*first_person*picture* .text.*first_person*scene* .text.*first_person*terrain*)
    *(.text.*neighbourhood*flood* .text.*neighbourhood*faces*)
    *(.text.*Neighbourhood*step* .text.*Neighbourhood*write* .text.*neighbourhood*mend*)
    *(.text.*Canvas*fill* .text.__aeabi_mem*4 .text.*div_rem* .text.*slide*value_at*)
    . = ALIGN(16);
    data_end = .;
  } > IWRAM AT > ROM
  data_image = LOADADDR(.data);
  .bss (NOLOAD) : { *(.bss .bss.*) . = ALIGN(4); bss_end = .; } > IWRAM

  .text data_image + SIZEOF(.data) : { *(.text .text.*) *(.rodata .rodata.*) . = ALIGN(4); } > ROM
  /* The slow, large RAM. It is not cleared. */
  .ewram (NOLOAD) : { *(.ewram) } > EWRAM
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
