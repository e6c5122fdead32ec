//! Fixed-size stand-ins for strings and byte slices.

use crate::Item;
use twox_hash::{XxHash32, XxHash64};

/// A string or byte slice in four bytes: its XXH32 hash with seed 0, in every release.
///
/// Estimates allow for items that share a fingerprint, up to 8·10⁹ items. Among 250 items, two do
/// so in one stream of 140,000. For more items than that, or to keep thousands of slots exact,
/// use [`WideFingerprint`].
///
/// ```
/// use sketch_cvm::{Cvm, Fingerprint};
///
/// let mut words = Cvm::<Fingerprint, 64>::new();
/// for word in "to be or not to be".split(' ') {
///     words.update(Fingerprint::of(word));
/// }
/// assert_eq!(words.estimate().value, 4);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Fingerprint(pub u32);

impl Fingerprint {
    /// The fingerprint of a string or of bytes.
    pub fn of(item: impl AsRef<[u8]>) -> Self {
        Self(XxHash32::oneshot(0, item.as_ref()))
    }
}

impl Item for Fingerprint {
    const EMPTY: Self = Self(0);

    /// D items take 2³²·(1 − exp(−D/2³²)) fingerprints. This sums the series of the inverse.
    fn originals(fingerprints: u64) -> u64 {
        let share = u64::from(u32::try_from(fingerprints).unwrap_or(u32::MAX));
        let (mut power, mut items) = (share as u32, fingerprints);
        for order in 2..=24 {
            power = ((u64::from(power) * share) >> 32) as u32;
            if power == 0 {
                break;
            }
            items = items.saturating_add((power / order).into());
        }
        items
    }
}

/// A string or byte slice in eight bytes: its XXH64 hash with seed 0, in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct WideFingerprint(pub u64);

impl WideFingerprint {
    /// The fingerprint of a string or of bytes.
    pub fn of(item: impl AsRef<[u8]>) -> Self {
        Self(XxHash64::oneshot(0, item.as_ref()))
    }
}

impl Item for WideFingerprint {
    const EMPTY: Self = Self(0);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingerprints_are_the_published_hashes() {
        assert_eq!(Fingerprint::of("").0, 0x02cc_5d05);
        assert_eq!(WideFingerprint::of("").0, 0xef46_db37_51d8_e999);
    }

    #[test]
    fn collisions_are_allowed_for() {
        let space = 2f64.powi(32);
        for items in [250.0, 1e6, 1e9, 8e9] {
            let fingerprints = -space * f64::exp_m1(-items / space);
            let restored = Fingerprint::originals(fingerprints.round() as u64) as f64;
            assert!((restored / items - 1.0).abs() < 2e-3, "{restored} for {items}");
        }
    }
}
