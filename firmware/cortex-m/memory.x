/* A micro:bit v1. The last 8 KiB of its flash are left for the save: see src/flash.rs. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 248K
  RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}
