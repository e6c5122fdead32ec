//! Other libraries' CDF sketches.

use crate::contender::{Contender, Entry, entry};
use datasketches::common::NonNanFloat;
use datasketches::common::SearchCriteria::Inclusive;
use datasketches::ddsketch::DdSketch;
use datasketches::kll::KllSketch;
use datasketches::req::{RankAccuracy, ReqSketch};
use datasketches::tdigest::TDigestMut;
use datasketches::uddsketch::UddSketch;
use sketches_ddsketch::{Config, DDSketch};
use std::ops::Range;

impl Contender for tdigest::TDigest {
    const NAME: &'static str = "tdigest";
    const SIZES: Range<usize> = 1..2000;

    fn new(size: usize) -> Self {
        Self::new_with_size(size)
    }

    fn update(&mut self, sample: f32) {
        self.push(sample.into());
    }

    fn finish(&mut self) {
        self.flush();
    }

    fn cdf(&mut self, x: f32) -> f64 {
        self.estimate_rank(x.into()).expect("samples")
    }

    fn quantile(&mut self, q: f64) -> f64 {
        self.estimate_quantile(q).expect("samples")
    }

    fn quantiles(&mut self, qs: &[f64]) -> f64 {
        Self::quantiles(self, qs).into_iter().flatten().sum()
    }
}

impl Contender for TDigestMut {
    const NAME: &'static str = "datasketches t-digest";
    const SIZES: Range<usize> = 10..2000;

    fn new(size: usize) -> Self {
        Self::new(size as u16).expect("a valid k")
    }

    fn update(&mut self, sample: f32) {
        self.update(sample.into());
    }

    fn cdf(&mut self, x: f32) -> f64 {
        self.rank(x.into()).ok().flatten().expect("samples")
    }

    fn quantile(&mut self, q: f64) -> f64 {
        self.quantile(q).ok().flatten().expect("samples")
    }

    fn quantiles(&mut self, qs: &[f64]) -> f64 {
        self.quantiles(qs).ok().flatten().expect("samples").into_iter().sum()
    }
}

fn ordered(sample: f32) -> NonNanFloat<f32> {
    NonNanFloat::<f32>::new(sample).expect("a number")
}

/// KLL and REQ have the same interface but for their constructors.
macro_rules! compactor_contender {
    ($sketch:ident, $name:literal, $sizes:expr, |$size:ident| $new:expr) => {
        impl Contender for $sketch<NonNanFloat<f32>> {
            const NAME: &'static str = $name;
            const SIZES: Range<usize> = $sizes;

            fn new($size: usize) -> Self {
                $new.expect("a valid k").with_random_seed(1)
            }

            fn update(&mut self, sample: f32) {
                self.update(ordered(sample));
            }

            fn cdf(&mut self, x: f32) -> f64 {
                self.rank(&ordered(x), Inclusive).expect("samples")
            }

            fn quantile(&mut self, q: f64) -> f64 {
                f64::from(*Self::quantile(self, q, Inclusive).ok().flatten().expect("samples"))
            }

            fn quantiles(&mut self, qs: &[f64]) -> f64 {
                let values = Self::quantiles(self, qs, Inclusive).ok().flatten().expect("samples");
                values.into_iter().map(|value| f64::from(*value)).sum()
            }
        }
    };
}

compactor_contender!(KllSketch, "datasketches KLL", 8..4000, |size| Self::new(size as u16));
compactor_contender!(ReqSketch, "datasketches REQ", 2..512, |size| Self::new(
    2 * size as u16,
    RankAccuracy::HighRank
));

/// Peers with `f64` samples and no `cdf`, whose `quantile` gives a `Result` of an `Option`.
macro_rules! bucket_contender {
    ($sketch:ty, $name:literal, $sizes:expr, $update:ident, |$size:ident| $new:expr) => {
        impl Contender for $sketch {
            const NAME: &'static str = $name;
            const SIZES: Range<usize> = $sizes;
            const HAS_CDF: bool = false;

            fn new($size: usize) -> Self {
                $new
            }

            fn update(&mut self, sample: f32) {
                self.$update(sample.into());
            }

            fn quantile(&mut self, q: f64) -> f64 {
                Self::quantile(self, q).ok().flatten().expect("samples")
            }
        }
    };
}

// A DDSketch's size here is 1/α, for a relative accuracy of α, with no limit on its bins.
bucket_contender!(DDSketch, "sketches-ddsketch", 2..20_000, add, |size| Self::new(Config::new(
    1.0 / size as f64,
    1 << 20,
    1e-9
)));
bucket_contender!(DdSketch, "datasketches DDSketch", 2..20_000, update, |size| Self::new(
    1.0 / size as f64
)
.expect("a valid α"));
bucket_contender!(UddSketch, "datasketches UDDSketch", 8..4000, update, |size| Self::new(
    size as u32,
    1e-6
)
.expect("a valid size"));

/// Its size is the significant digits. It counts only whole numbers that are not negative.
impl Contender for hdrhistogram::Histogram<u32> {
    const NAME: &'static str = "hdrhistogram";
    const SIZES: Range<usize> = 0..6;

    fn new(size: usize) -> Self {
        Self::new(size as u8).expect("at most five digits")
    }

    fn accepts(samples: &[f32]) -> bool {
        samples.iter().all(|&sample| sample >= 0.0 && sample.fract() == 0.0)
    }

    fn update(&mut self, sample: f32) {
        self.record(sample as u64).expect("it resizes itself");
    }

    fn cdf(&mut self, x: f32) -> f64 {
        self.quantile_below(x as u64)
    }

    fn quantile(&mut self, q: f64) -> f64 {
        self.value_at_quantile(q) as f64
    }
}

/// Its size is 1/ε.
impl Contender for quantiles::greenwald_khanna::Stream<NonNanFloat<f32>> {
    const NAME: &'static str = "quantiles GK";
    const SIZES: Range<usize> = 3..2000;
    const HAS_CDF: bool = false;

    fn new(size: usize) -> Self {
        Self::new(1.0 / size as f64)
    }

    fn update(&mut self, sample: f32) {
        self.insert(ordered(sample));
    }

    fn quantile(&mut self, q: f64) -> f64 {
        f64::from(**Self::quantile(self, q))
    }
}

pub const TDIGEST: &dyn Entry = entry::<tdigest::TDigest>();
pub const DATASKETCHES_TDIGEST: &dyn Entry = entry::<TDigestMut>();
pub const KLL: &dyn Entry = entry::<KllSketch<NonNanFloat<f32>>>();
pub const DDSKETCH: &dyn Entry = entry::<DDSketch>();
pub const HDR: &dyn Entry = entry::<hdrhistogram::Histogram<u32>>();
pub const GK: &dyn Entry = entry::<quantiles::greenwald_khanna::Stream<NonNanFloat<f32>>>();

/// Every peer that accuracy is compared with.
pub const ALL: &[&dyn Entry] = &[
    TDIGEST,
    DATASKETCHES_TDIGEST,
    KLL,
    entry::<ReqSketch<NonNanFloat<f32>>>(),
    DDSKETCH,
    entry::<DdSketch>(),
    entry::<UddSketch>(),
    HDR,
    GK,
];

/// Its size is 1/ε. It is too slow to plot.
impl Contender for quantiles::ckms::CKMS<f32> {
    const NAME: &'static str = "quantiles CKMS";
    const SIZES: Range<usize> = 2..60;

    /// Its memory grows with the stream, and its time with the square of that.
    fn accepts(samples: &[f32]) -> bool {
        samples.len() <= 200_000
    }
    const HAS_CDF: bool = false;

    fn new(size: usize) -> Self {
        Self::new(1.0 / size as f64)
    }

    fn update(&mut self, sample: f32) {
        self.insert(sample);
    }

    fn quantile(&mut self, q: f64) -> f64 {
        self.query(q).expect("samples").1.into()
    }
}

pub const CKMS: &dyn Entry = entry::<quantiles::ckms::CKMS<f32>>();
