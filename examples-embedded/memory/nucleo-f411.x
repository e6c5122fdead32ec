/* STM32F411RE: 512 KiB of flash. Sectors 6 and 7, of 128 KiB each, are the store. */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 256K
  STORE : ORIGIN = 0x08040000, LENGTH = 256K
  RAM   : ORIGIN = 0x20000000, LENGTH = 128K
}

_store_start = ORIGIN(STORE);
_store_end = ORIGIN(STORE) + LENGTH(STORE);
