/* A micro:bit with more RAM, which QEMU allows, so that a whole level can be loaded. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 512K
  RAM   : ORIGIN = 0x20000000, LENGTH = 256K
}
