//! Timing.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Short jobs are repeated for at least this long, and the quickest round counts.
const PATIENCE: Duration = Duration::from_millis(150);
const FEWEST_ROUNDS: u32 = 3;

/// Nanoseconds for each of the `operations` in `job`. `prepare` is not timed.
pub fn nanoseconds<S>(
    operations: usize,
    mut prepare: impl FnMut() -> S,
    mut job: impl FnMut(&mut S),
) -> f64 {
    let (began, mut best, mut rounds) = (Instant::now(), Duration::MAX, 0);
    while rounds < FEWEST_ROUNDS || began.elapsed() < PATIENCE {
        let mut subject = prepare();
        let start = Instant::now();
        job(black_box(&mut subject));
        best = best.min(start.elapsed());
        black_box(subject);
        rounds += 1;
    }
    best.as_secs_f64() * 1e9 / operations as f64
}
