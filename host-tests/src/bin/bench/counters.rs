//! The table of distinct counters.

use crate::Options;
use crate::heap::{largest_within, peak_bytes};
use crate::report::{print_table, time, with_progress};
use crate::timing::nanoseconds;
use host_tests::statistics::rms;
use host_tests::streams::repeated_keys;
use sketch_cvm::{Cvm, ExaLogLog, Halving, Rule, sized};
use std::hint::black_box;

const BUDGET: usize = 1024;
const REPEATS: usize = 10;
const TRIALS: u64 = 200;

/// cvmcount sizes its buffer as 12/ε² · log₂(8·m/δ), and seeds itself from the system.
fn cvmcount_with(slots: usize) -> cvmcount::CVM<u32> {
    cvmcount::CVM::new((48.0 / (slots as f64 - 0.5)).sqrt(), 0.5, 1)
}

struct Measured {
    name: &'static str,
    bytes: usize,
    error: f64,
    update: f64,
    estimate: f64,
}

fn measure<C>(
    name: &'static str,
    options: &Options,
    make: impl Fn(u64) -> C,
    update: impl Fn(&mut C, u32),
    estimate: impl Fn(&C) -> f64,
) -> Measured {
    let distinct = options.n / REPEATS as u32;
    let keys = repeated_keys(distinct, REPEATS, options.seed);
    let feed = |counter: &mut C, offset: u32| {
        keys.iter().for_each(|&key| {
            update(black_box(&mut *counter), key ^ offset.wrapping_mul(0x9e37_79b9))
        });
    };
    let counted = |trial: u64| {
        let mut counter = make(options.seed.wrapping_add(trial));
        feed(&mut counter, trial as u32);
        counter
    };
    let trials = with_progress(0..TRIALS.min(2_000_000_000 / keys.len() as u64));
    let full = counted(0);
    let estimate_often =
        |_: &mut ()| (0..100).for_each(|_| _ = black_box(estimate(black_box(&full))));
    Measured {
        name,
        bytes: peak_bytes(|| make(0), &keys, &update),
        error: rms(trials.map(|trial| estimate(&counted(trial)) / f64::from(distinct) - 1.0)),
        update: nanoseconds(keys.len(), || make(0), |counter| feed(counter, 0)),
        estimate: nanoseconds(100, || (), estimate_often),
    }
}

fn cvm<const N: usize, R: Rule>(
    name: &'static str,
    options: &Options,
    empty: Cvm<u32, N, R>,
) -> Measured {
    let seeded = |seed| {
        let mut counter = empty.clone();
        counter.seed(seed);
        counter
    };
    measure(name, options, seeded, Cvm::update, |counter| counter.estimate().value as f64)
}

fn exa_log_log(options: &Options) -> Measured {
    type Ours = sized!(ExaLogLog, BUDGET);
    measure(
        "ExaLogLog",
        options,
        |_| Ours::new(),
        |counter, key| counter.update(key),
        |counter| counter.estimate().value as f64,
    )
}

/// 2⁸ registers of 28 bits, with the estimator for a single stream.
fn exaloglog(options: &Options) -> Measured {
    use exaloglog::ExaLogLog as Theirs;
    let estimate = |counter: &Theirs| counter.estimate_martingale().expect("no merge");
    measure(
        "· exaloglog",
        options,
        |_| Theirs::new_dense(8),
        |counter, key| counter.add(&key),
        estimate,
    )
}

fn cvmcount(options: &Options) -> Measured {
    use cvmcount::CVM;
    let keys = repeated_keys(1000, 1, 1);
    let bytes = |slots| peak_bytes(|| cvmcount_with(slots), &keys, CVM::process_element);
    let slots = largest_within(BUDGET, 2..256, bytes).expect("two slots fit");
    measure(
        "· cvmcount",
        options,
        |_| cvmcount_with(slots),
        CVM::process_element,
        CVM::calculate_final_result,
    )
}

pub fn table(options: &Options) {
    let groups = [
        vec![cvm("Cvm", options, <sized!(Cvm<u32>, BUDGET)>::new()), cvmcount(options)],
        vec![cvm("Cvm, Halving", options, <sized!(Cvm<u32, Halving>, BUDGET)>::new())],
        vec![exa_log_log(options), exaloglog(options)],
    ];
    let rows = groups.iter().flat_map(|group| {
        group.iter().enumerate().map(|(place, row)| {
            let ratio = if place == 0 {
                String::new()
            } else {
                format!("{:.1}×", row.update / group[0].update)
            };
            let error = format!("{:.1}%", 100.0 * row.error);
            vec![
                row.name.into(),
                row.bytes.to_string(),
                error,
                time(row.update),
                ratio,
                time(row.estimate),
            ]
        })
    });
    let title = format!(
        "Beside other libraries (·) in 1 KiB: {} keys, {REPEATS} times each",
        options.n as usize / REPEATS
    );
    print_table(&title, &["Counter", "Bytes", "RMS error", "update", "× ours", "estimate"], rows);
}
