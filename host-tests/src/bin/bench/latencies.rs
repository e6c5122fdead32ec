//! `LogHistogram` beside hdrhistogram, on the whole numbers that both are made for.

use crate::Options;
use crate::heap::peak_bytes;
use crate::report::{print_table, time};
use crate::timing::nanoseconds;
use host_tests::contract::shares;
use host_tests::exact::Exact;
use host_tests::number::Number;
use host_tests::streams::generate;
use sketch_cdf::{CdfSketch, Fraction, LogHistogram, sized};
use std::hint::black_box;

fn row<S>(
    name: &str,
    samples: &[u32],
    make: impl Fn() -> S,
    update: impl Fn(&mut S, u32),
    quantile: impl Fn(&S, Fraction) -> f64,
) -> (Vec<String>, f64) {
    let feed =
        |sketch: &mut S| samples.iter().for_each(|&sample| update(black_box(&mut *sketch), sample));
    let (mut full, exact) = (make(), Exact::new(samples));
    feed(&mut full);
    let error = |q| (quantile(&full, q) / f64::from(exact.quantile(q)) - 1.0).abs();
    let per_update = nanoseconds(samples.len(), &make, feed);
    let per_query =
        nanoseconds(1001, || (), |()| shares(1000).for_each(|q| _ = black_box(quantile(&full, q))));
    let worst = format!("{:.1}%", 100.0 * shares(1000).map(error).fold(0.0, f64::max));
    let bytes = peak_bytes(&make, samples, &update).to_string();
    (vec![name.into(), bytes, worst, time(per_query), time(per_update)], per_update)
}

pub fn table(options: &Options) {
    type Ours = sized!(LogHistogram<u32>, 4096);
    let samples = u32::spread(&generate("gauss", options.n as usize, options.seed));
    let (mut ours, our_update) =
        row("LogHistogram", &samples, Ours::new, Ours::update, |sketch, q| {
            sketch.quantile(q).expect("samples").into()
        });
    // One significant digit is the most that fits 4 KiB over all of `u32`.
    let (mut theirs, their_update) = row(
        "· hdrhistogram",
        &samples,
        || hdrhistogram::Histogram::<u32>::new_with_max(u32::MAX.into(), 1).expect("valid bounds"),
        |histogram, sample| histogram.record(sample.into()).expect("in range"),
        |histogram, q| histogram.value_at_quantile(q.to_f64()) as f64,
    );
    ours.push(String::new());
    theirs.push(format!("{:.1}×", their_update / our_update));
    let header = ["Sketch", "Bytes", "Worst value error", "quantile", "update", "× ours"];
    print_table(&format!("All of u32 in 4 KiB: gauss, n = {}", options.n), &header, [ours, theirs]);
}
