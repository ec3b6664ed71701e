/* A micro:bit with more RAM and flash, which QEMU allows, so that whole levels fit. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 2048K
  RAM   : ORIGIN = 0x20000000, LENGTH = 256K
}
