/* RP2040 and 2 MiB of flash, in sectors of 4 KiB. Its first 256 bytes are a boot loader. */
MEMORY
{
  BOOT2 : ORIGIN = 0x10000000, LENGTH = 256
  FLASH : ORIGIN = 0x10000100, LENGTH = 2040K - 256
  STORE : ORIGIN = 0x101fe000, LENGTH = 8K
  RAM   : ORIGIN = 0x20000000, LENGTH = 256K
}

_store_start = ORIGIN(STORE);
_store_end = ORIGIN(STORE) + LENGTH(STORE);
