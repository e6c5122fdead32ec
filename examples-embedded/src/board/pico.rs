//! The Raspberry Pi Pico: an RP2040 at 125 MHz, from a 12 MHz crystal. Only core 0 runs.

pub use crate::node::Generated as BoardSensor;
pub use embassy_rp::interrupt;

use super::{Banks, Board, store};
use embassy_rp::flash::{Blocking, FLASH_BASE, Flash};
use embassy_rp::{pac::TIMER, peripherals::FLASH};

/// All 2 MiB.
pub type BoardFlash = Flash<'static, FLASH, Blocking, { 2 << 20 }>;

/// Alarm 0 of the timer, which counts microseconds once the clocks have started.
pub struct BoardTimer(());

impl crate::node::Timer for BoardTimer {
    fn micros(&self) -> u32 {
        TIMER.timerawl().read()
    }

    fn set_alarm(&mut self, micros: u32) {
        TIMER.intr().write(|w| w.set_alarm(0, true));
        TIMER.inte().write(|w| w.set_alarm(0, true));
        TIMER.alarm(0).write_value(micros);
    }
}

/// The timer's interrupt.
pub const ALARM: interrupt::Interrupt = interrupt::Interrupt::TIMER_IRQ_0;

/// Makes these statements the timer's interrupt handler.
#[macro_export]
macro_rules! on_alarm {
    ($($body:tt)*) => {
        use $crate::board::interrupt;
        #[interrupt]
        fn TIMER_IRQ_0() { $($body)* }
    };
}

pub(super) fn parts() -> Board {
    let chip = embassy_rp::init(Default::default());
    // Otherwise the timer stops while a probe holds core 1.
    TIMER.dbgpause().modify(|w| w.set_dbg1(false));
    let (mut flash, mut id) = (Flash::new_blocking(chip.FLASH), [0; 8]);
    flash.blocking_unique_id(&mut id).expect("this is core 0");
    Board {
        timer: BoardTimer(()),
        sensor: BoardSensor::new(),
        flash,
        banks: Banks::new(store(FLASH_BASE as u32)),
        seed: u64::from_le_bytes(id),
    }
}
