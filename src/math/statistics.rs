//! Descriptive statistics of a sequence.

/// Returns the index of the maximum: the lowest index on a tie, and 0 if `values` is empty.
pub fn argmax<T: PartialOrd>(values: impl IntoIterator<Item = T>) -> usize {
    let max = values
        .into_iter()
        .enumerate()
        .reduce(|max, candidate| if candidate.1 > max.1 { candidate } else { max });
    max.map_or(0, |(index, _)| index)
}

/// Returns the first index at which the cumulative sum of `weights` exceeds `fraction` of their total, or 0 if it never
/// does.
pub fn find_weighted_quantile(weights: &[f32], fraction: f64) -> usize {
    let total_weight: f64 = weights.iter().map(|&weight| f64::from(weight)).sum();
    let mut remaining_weight = fraction * total_weight;
    for (index, &weight) in weights.iter().enumerate() {
        remaining_weight -= f64::from(weight);
        if remaining_weight < 0.0 {
            return index;
        }
    }
    0
}

/// Returns `[min, max]`, ignoring NaN, or `[f64::MAX, f64::MIN]` if there is no other value.
#[inline(never)]
pub fn find_min_max(values: impl Iterator<Item = f64>) -> [f64; 2] {
    // In WASM, `f64::min` and `f64::max` compile to function calls.
    values.fold([f64::MAX, f64::MIN], |[min, max], value| {
        [
            if value < min { value } else { min },
            if value > max { value } else { max },
        ]
    })
}

/// Returns the mean and the population standard deviation. Both are zero if `values` is empty.
pub fn compute_mean_and_std(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let mut count = 0.0_f64;
    let mut sum = 0.0;
    for value in values.clone() {
        count += 1.0;
        sum += value;
    }
    let divisor = count.max(1.0);
    let mean = sum / divisor;
    let sum_of_squares: f64 = values.map(|value| (value - mean) * (value - mean)).sum();
    (mean, (sum_of_squares / divisor).sqrt())
}

/// Returns Wilson's 95% confidence interval for the probability of `success_count` in `trial_count`, which must be positive.
pub fn compute_wilson_interval(success_count: usize, trial_count: usize) -> [f64; 2] {
    const Z_SCORE: f64 = 1.96;
    let successes = success_count as f64;
    let trials = trial_count as f64;
    let center = successes + Z_SCORE * Z_SCORE / 2.0;
    let margin = Z_SCORE * (successes * (trials - successes) / trials + Z_SCORE * Z_SCORE / 4.0).sqrt();
    [center - margin, center + margin].map(|bound| (bound / (trials + Z_SCORE * Z_SCORE)).clamp(0.0, 1.0))
}
