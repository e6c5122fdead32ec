//! Summaries of repeated trials, and thresholds from theory.

/// The mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / count
}

/// The root of the mean square.
pub fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(|value| value * value)).sqrt()
}

/// The errors' mean is within four standard errors of zero.
#[track_caller]
pub fn assert_centred(errors: impl IntoIterator<Item = f64>, what: &str) {
    let errors: Vec<f64> = errors.into_iter().collect();
    let bias = mean(errors.iter().copied());
    let noise = rms(errors.iter().map(|error| error - bias)) / (errors.len() as f64).sqrt();
    assert!(
        bias.abs() <= 4.0 * noise,
        "{what}: a bias of {bias}, with a standard error of {noise}"
    );
}

/// The share of hits is no more than three standard errors short of 95%.
#[track_caller]
pub fn assert_covers_95_percent(hits: impl IntoIterator<Item = bool>, what: &str) -> f64 {
    let hits: Vec<f64> = hits.into_iter().map(f64::from).collect();
    let (trials, coverage) = (hits.len() as f64, mean(hits));
    assert!(
        coverage >= 0.95 - 3.0 * (0.95 * 0.05 / trials).sqrt(),
        "{what}: coverage is {coverage}"
    );
    coverage
}
