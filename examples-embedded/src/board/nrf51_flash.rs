//! The nRF51's flash, for which its HAL has no driver.

use super::pac::NVMC;
use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

/// The memory map's store, with offsets from its start.
pub struct Nrf51Flash(pub(super) NVMC);

impl Nrf51Flash {
    fn address(offset: u32) -> u32 {
        super::store(0).start + offset
    }

    fn wait(&self) {
        while self.0.ready.read().ready().is_busy() {}
    }
}

impl ErrorType for Nrf51Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Nrf51Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), NorFlashErrorKind> {
        check_read(self, offset, bytes.len())?;
        for (byte, address) in bytes.iter_mut().zip(Self::address(offset)..) {
            // SAFETY: the address is in the store, which nothing else uses.
            *byte = unsafe { (address as *const u8).read_volatile() };
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        super::store(0).len()
    }
}

impl NorFlash for Nrf51Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), NorFlashErrorKind> {
        check_erase(self, from, to)?;
        self.0.config.write(|w| w.wen().een());
        for page in (from..to).step_by(Self::ERASE_SIZE) {
            // SAFETY: this is the address of a page in the store.
            self.0.erasepage().write(|w| unsafe { w.bits(Self::address(page)) });
            self.wait();
        }
        self.0.config.write(|w| w.wen().ren());
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), NorFlashErrorKind> {
        check_write(self, offset, bytes.len())?;
        self.0.config.write(|w| w.wen().wen());
        for (word, address) in bytes.as_chunks().0.iter().zip((Self::address(offset)..).step_by(4))
        {
            // SAFETY: the address is aligned, and in the store.
            unsafe { (address as *mut u32).write_volatile(u32::from_le_bytes(*word)) };
            self.wait();
        }
        self.0.config.write(|w| w.wen().ren());
        Ok(())
    }
}
