//! The board that a feature has chosen. Each has a file here and a memory map in `memory/`.
//!
//! A board's file gives its parts and their types, and `on_alarm!`, which makes its
//! argument the body of the timer's interrupt handler.

#[cfg_attr(feature = "microbit-v1", path = "microbit_v1.rs")]
#[cfg_attr(feature = "microbit-v2", path = "microbit_v2.rs")]
#[cfg_attr(feature = "pico", path = "pico.rs")]
#[cfg_attr(feature = "nucleo-f411", path = "nucleo_f411.rs")]
mod chosen;
mod log;
#[cfg(feature = "microbit-v1")]
mod nrf51_flash;
#[cfg(any(feature = "microbit-v1", feature = "microbit-v2"))]
mod nrf_timer;

pub use chosen::*;

use core::ops::Range;
use panic_probe as _;
use sketch_cdf::snapshot::Banks;

/// What the examples need of a board.
pub struct Board {
    /// It is running, and its interrupt is masked.
    pub timer: BoardTimer,
    /// A real one, or generated readings.
    pub sensor: BoardSensor,
    /// The driver for `banks`.
    pub flash: BoardFlash,
    /// The flash that the memory map keeps free.
    pub banks: Banks,
    /// A number that differs from chip to chip.
    pub seed: u64,
}

/// Starts the log, the clocks, the timer and any sensor.
pub fn start() -> Board {
    log::start();
    chosen::parts()
}

/// The addresses of the memory map's `STORE`, counted from `base`.
fn store(base: u32) -> Range<u32> {
    unsafe extern "C" {
        static _store_start: u8;
        static _store_end: u8;
    }
    &raw const _store_start as u32 - base..&raw const _store_end as u32 - base
}
