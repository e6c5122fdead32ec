//! The counters' measured error, plotted against theory.

use crate::plot::{self, Axes, Panel, Series, Style};
use crate::report::with_progress;
use host_tests::statistics::rms;
use host_tests::streams::repeated_keys;
use sketch_cvm::{Cvm, CvmOver, ExaLogLog, ExaLogLogOver};
use std::error::Error;
use std::path::Path;

const TRIALS: u64 = 300;

/// Where a counter is exact, its error is drawn here.
const FLOOR: f64 = 2e-3;

/// A counter's estimate from some bytes, a stream and a seed, and the error that theory gives it
/// for some bytes and distinct items.
struct Counter {
    names: [&'static str; 2],
    estimate: fn(usize, &[u32], u64) -> u64,
    theory: fn(usize, f64) -> f64,
}

fn cvm_slots(bytes: usize) -> usize {
    Cvm::<u32, 0>::slots_for(bytes)
}

fn exa_log_log(bytes: usize, keys: &[u32]) -> ExaLogLogOver<Vec<u16>> {
    let mut counter =
        ExaLogLogOver::over(vec![0; ExaLogLog::<0>::slots_for(bytes)]).expect("a valid size");
    counter.update_slice(keys);
    counter
}

/// The error that a memory–variance product gives for large counts.
fn from_product(product: f64, bytes: usize) -> f64 {
    (product / (16 * ExaLogLog::<0>::slots_for(bytes)) as f64).sqrt()
}

const COUNTERS: [Counter; 3] = [
    Counter {
        names: ["Cvm", "theory: √((1 − p)/N)"],
        estimate: |bytes, keys, seed| {
            let mut counter =
                CvmOver::<u32, _>::over(vec![0; cvm_slots(bytes)]).expect("a valid size");
            counter.seed(seed);
            counter.update_slice(keys);
            counter.estimate().value
        },
        theory: |bytes, distinct| (1.0 / cvm_slots(bytes) as f64 - 1.0 / distinct).max(0.0).sqrt(),
    },
    Counter {
        names: ["ExaLogLog", "theory for large counts: √(3.07/bits)"],
        estimate: |bytes, keys, _| exa_log_log(bytes, keys).estimate().value,
        theory: |bytes, _| from_product(3.07, bytes),
    },
    Counter {
        names: ["ExaLogLog, merged", "theory for large counts: √(3.90/bits)"],
        estimate: |bytes, keys, _| {
            let (first, second) = keys.split_at(keys.len() / 2);
            let mut counter = exa_log_log(bytes, first);
            counter.merge(&exa_log_log(bytes, second)).expect("equal sizes");
            counter.estimate().value
        },
        theory: |bytes, _| from_product(3.90, bytes),
    },
];

/// `cases` are a place on the x axis, the bytes, and the number of distinct items.
fn panel(title: &'static str, cases: impl Iterator<Item = (f64, usize, u32)>) -> Panel {
    let mut series: Vec<Series> = [Style::Solid, Style::Dashed]
        .into_iter()
        .enumerate()
        .flat_map(|(kind, style)| {
            COUNTERS.iter().map(move |counter| Series {
                name: counter.names[kind],
                style,
                points: Vec::new(),
            })
        })
        .collect();
    for (x, bytes, distinct) in with_progress(cases) {
        let errors: Vec<[f64; 3]> = (0..TRIALS)
            .map(|seed| {
                let keys = repeated_keys(distinct, 10, seed);
                COUNTERS.each_ref().map(|counter| {
                    (counter.estimate)(bytes, &keys, seed) as f64 / f64::from(distinct) - 1.0
                })
            })
            .collect();
        for (index, counter) in COUNTERS.iter().enumerate() {
            let measured = rms(errors.iter().map(|errors| errors[index]));
            series[index].points.push((x, measured.max(FLOOR)));
            series[index + COUNTERS.len()]
                .points
                .push((x, (counter.theory)(bytes, distinct.into()).max(FLOOR)));
        }
    }
    Panel { title, series }
}

pub fn plot(folder: &Path) -> Result<(), Box<dyn Error>> {
    let counts = (4..=20).map(|quarter| 10f64.powf(f64::from(quarter) / 4.0).round());
    let by_count = panel("in 1 KiB", counts.map(|count| (count, 1024, count as u32)));
    let axes = Axes { x: ("distinct items", 10.0..100_000.0, 10.0), y: ("RMS error", FLOOR..0.3) };
    plot::draw(&folder.join("counters-by-count.svg"), &axes, &[by_count])?;

    let by_bytes = panel(
        "50,000 distinct items",
        (7..=14).map(|power| (f64::from(1 << power), 1 << power, 50_000)),
    );
    let axes = Axes { x: ("bytes", 128.0..16_384.0, 2.0), ..axes };
    plot::draw(&folder.join("counters-by-bytes.svg"), &axes, &[by_bytes])
}
