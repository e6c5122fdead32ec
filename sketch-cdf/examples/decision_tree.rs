//! The root of an online decision tree: a sketch for each class and feature finds the best split
//! of a stream without keeping it.
//!
//! `cargo run -p sketch-cdf --example decision_tree`

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;
use sketch_cdf::{CdfSketch, Fraction, Gaussian, Spline, sized};

const FEATURES: [&str; 3] = ["temperature", "vibration", "current"];

/// A machine's readings, and its class: whether it is failing.
type Row = ([f32; 3], usize);

/// Temperature is normal and says a little, vibration is skewed and says most, and current has two
/// modes.
fn rows(count: usize) -> Vec<Row> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let row = |_| {
        let (is_failing, is_loaded) = (rng.random_bool(0.3), rng.random_bool(0.5));
        let [a, b, c]: [f32; 3] = [(); 3].map(|()| rng.sample(StandardNormal));
        let (fault, load) = (f32::from(is_failing), f32::from(is_loaded));
        let features = [
            60.0 + 5.0 * (a + fault),
            (b + 2.0 * fault).exp(),
            2.0 + load * (4.0 + fault) + 0.3 * c,
        ];
        (features, usize::from(is_failing))
    };
    (0..count).map(row).collect()
}

/// The bits that a split tells of the class, from each class's rows at or below it and in all.
fn information_gain(below: [u64; 2], all: [u64; 2]) -> f64 {
    let bits = |counts: [u64; 2]| -> f64 {
        let total = (counts[0] + counts[1]) as f64;
        counts.iter().filter(|&&n| n != 0).map(|&n| n as f64 * (total / n as f64).log2()).sum()
    };
    let above = [all[0] - below[0], all[1] - below[1]];
    (bits(all) - bits(below) - bits(above)) / (all[0] + all[1]) as f64
}

#[derive(Clone, Copy)]
struct Split {
    feature: usize,
    threshold: f32,
    gain: f64,
}

fn best(splits: impl Iterator<Item = Split>) -> Split {
    splits.max_by(|a, b| a.gain.total_cmp(&b.gain)).expect("there are rows")
}

/// One pass, in the memory of six sketches. Each class's percentiles are the candidates.
fn sketched_split<S: CdfSketch<f32> + Default>(rows: &[Row]) -> Split {
    let mut sketches: [[S; 2]; 3] = Default::default();
    for (features, class) in rows {
        for (classes, &value) in sketches.iter_mut().zip(features) {
            classes[*class].update(value).expect("readings are finite");
        }
    }
    best(sketches.iter().enumerate().flat_map(|(feature, classes)| {
        let shares = (1..100).map(|percent| Fraction::saturating(percent, 100));
        let candidates =
            shares.flat_map(|q| classes.iter().filter_map(move |class| class.quantile(q)));
        candidates.map(move |threshold| {
            let below = classes.each_ref().map(|class| class.rank(threshold).unwrap_or(0));
            Split {
                feature,
                threshold,
                gain: information_gain(below, classes.each_ref().map(S::count)),
            }
        })
    }))
}

/// Every split of a feature with its true gain, in ascending order. It needs every row.
fn exact_splits(rows: &[Row], feature: usize) -> Vec<Split> {
    let mut sorted: Vec<_> = rows.iter().map(|(values, class)| (values[feature], *class)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let all = [0, 1].map(|class| rows.iter().filter(|row| row.1 == class).count() as u64);
    let mut below = [0; 2];
    let split = |ties: &[(f32, usize)]| {
        ties.iter().for_each(|&(_, class)| below[class] += 1);
        Split { feature, threshold: ties[0].0, gain: information_gain(below, all) }
    };
    sorted.chunk_by(|a, b| a.0 == b.0).map(split).collect()
}

/// Each method's bytes, its split, and the share of the best gain that the split truly loses.
fn compare(rows: &[Row]) -> [(&'static str, usize, Split, f64); 3] {
    type Small = sized!(Spline<f32>, 256);
    let exact = [0, 1, 2].map(|feature| exact_splits(rows, feature));
    let ideal = best(exact.iter().flatten().copied());
    [
        ("exact", size_of_val(rows), ideal),
        ("Spline", 6 * size_of::<Small>(), sketched_split::<Small>(rows)),
        ("Gaussian", 6 * size_of::<Gaussian<f32>>(), sketched_split::<Gaussian<f32>>(rows)),
    ]
    .map(|(name, bytes, split)| {
        let same = exact[split.feature].iter().rfind(|other| other.threshold <= split.threshold);
        let gain = same.map_or(0.0, |same| same.gain);
        (name, bytes, Split { gain, ..split }, 1.0 - gain / ideal.gain)
    })
}

fn main() {
    println!("| Method | Bytes | Split | True gain | Loss |\n|---|---|---|---|---|");
    for (name, bytes, Split { feature, threshold, gain }, loss) in compare(&rows(100_000)) {
        let (feature, loss) = (FEATURES[feature], 100.0 * loss);
        println!("| {name} | {bytes} | {feature} ≤ {threshold:.2} | {gain:.4} bits | {loss:.2}% |");
    }
}

#[test]
fn a_spline_finds_the_split_that_a_normal_curve_misses() {
    assert_eq!([[4, 0], [2, 2]].map(|below| information_gain(below, [4, 4])), [1.0, 0.0]);
    let [_, (_, _, split, spline_loss), (.., gaussian_loss)] = compare(&rows(100_000));
    assert!(FEATURES[split.feature] == "vibration" && spline_loss < 0.005, "{spline_loss}");
    assert!(gaussian_loss > 10.0 * spline_loss, "{gaussian_loss}");
}
