//! TIMER0, which is the same on the nRF51 and the nRF52.

use super::pac::TIMER0;
use crate::node::Timer;

/// The one timer that has 32 bits on both chips.
pub struct NrfTimer(TIMER0);

impl NrfTimer {
    pub(super) fn start(timer: TIMER0) -> Self {
        // SAFETY: the prescaler is from 0 to 9, and 16 MHz / 2⁴ is 1 MHz.
        timer.prescaler.write(|w| unsafe { w.prescaler().bits(4) });
        timer.bitmode.write(|w| w.bitmode()._32bit());
        // SAFETY: writing 1 triggers a task.
        timer.tasks_start.write(|w| unsafe { w.bits(1) });
        Self(timer)
    }
}

impl Timer for NrfTimer {
    fn micros(&self) -> u32 {
        // SAFETY: writing 1 triggers a task.
        self.0.tasks_capture[1].write(|w| unsafe { w.bits(1) });
        self.0.cc[1].read().bits()
    }

    fn set_alarm(&mut self, micros: u32) {
        // SAFETY: any value can be compared with.
        self.0.cc[0].write(|w| unsafe { w.bits(micros) });
        self.0.events_compare[0].reset();
        // Reading it back makes sure that the event is clear before a handler returns.
        self.0.events_compare[0].read();
        self.0.intenset.write(|w| w.compare0().set());
    }
}

/// The timer's interrupt.
pub const ALARM: super::pac::Interrupt = super::pac::Interrupt::TIMER0;

/// Makes these statements the timer's interrupt handler.
#[macro_export]
macro_rules! on_alarm {
    ($($body:tt)*) => {
        use $crate::board::pac::interrupt;
        #[interrupt]
        fn TIMER0() { $($body)* }
    };
}
