//! The BBC micro:bit v1: an nRF51822 at 16 MHz. Its accelerometer differs from one revision to
//! the next, so readings are generated.

pub use super::nrf_timer::{ALARM, NrfTimer as BoardTimer};
pub use super::nrf51_flash::Nrf51Flash as BoardFlash;
pub use crate::node::Generated as BoardSensor;
pub use nrf51_hal::pac;

use super::{Banks, Board, store};
use nrf51_hal::{Clocks, Rng};

pub(super) fn parts() -> Board {
    let chip = pac::Peripherals::take().expect("started once");
    Clocks::new(chip.CLOCK).enable_ext_hfosc();
    Board {
        timer: BoardTimer::start(chip.TIMER0),
        sensor: BoardSensor::new(),
        flash: BoardFlash(chip.NVMC),
        banks: Banks::new(store(store(0).start)),
        seed: Rng::new(chip.RNG).random_u64(),
    }
}
