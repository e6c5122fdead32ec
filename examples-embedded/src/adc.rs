//! An example to copy: an SPI analogue-to-digital converter feeds a sketch, on any HAL.

use embedded_hal::{delay::DelayNs, spi::SpiDevice};
use sketch_cdf::CdfSketch;

/// Adds `readings` conversions of a Microchip MCP3201 to `sketch`, pausing after each.
///
/// On a bus error, the readings before it are already in the sketch.
pub fn record<Adc: SpiDevice>(
    adc: &mut Adc,
    delay: &mut impl DelayNs,
    pause_us: u32,
    readings: u32,
    sketch: &mut impl CdfSketch<u16>,
) -> Result<(), Adc::Error> {
    for _ in 0..readings {
        let mut frame = [0; 2];
        adc.read(&mut frame)?;
        // Two undefined bits and a null bit lead the twelve, and a repeat of bit 1 trails them.
        sketch.update(u16::from_be_bytes(frame) >> 1 & 0xfff);
        delay.delay_us(pause_us);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use embedded_hal_mock::eh1::delay::{CheckedDelay, Transaction as Pause};
    use embedded_hal_mock::eh1::spi::{Mock, Transaction};
    use sketch_cdf::{Fraction, Kll};

    #[test]
    fn conversions_reach_the_sketch() {
        let frames = [[0xdf, 0xff], [0xc0, 0x00], [0x10, 0x02]].map(|frame| {
            let read = Transaction::read_vec(frame.into());
            [Transaction::transaction_start(), read, Transaction::transaction_end()]
        });
        let mut adc = Mock::new(frames.as_flattened());
        let mut delay = CheckedDelay::new(&[(); 3].map(|()| Pause::delay_us(100)));
        let mut sketch = Kll::<u16, 32>::new();

        record(&mut adc, &mut delay, 100, 3, &mut sketch).unwrap();

        let answers = [sketch.min(), sketch.quantile(Fraction::HALF), sketch.max()];
        assert_eq!(answers, [Some(0), Some(2049), Some(4095)]);
        adc.done();
        delay.done();
    }
}
