//! The features of one segment: band powers, covariances and entropies.
//!
//! The paper gives only the total of 36 features for two channels. Here, these are 2 × 15 band powers, 3 covariances
//! and 3 entropies (one for each channel and their joint entropy).

use std::f64::consts::TAU;
use std::sync::Arc;

use rustfft::algorithm::{BluesteinsAlgorithm, Radix4};
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftDirection};

use crate::math::{compute_mean_and_std, find_min_max};
use crate::text::format_significant;

/// Lower bound on a band's power as a fraction of the total power; well above the rounding noise of the FFT.
const MIN_RELATIVE_POWER: f64 = 1e-10;
/// Absolute lower bound on a band's power. Keeps the logarithm finite for a constant signal.
const MIN_POWER: f64 = 1e-100;
/// Number of equal-width histogram bins for each signal when entropy is estimated.
const ENTROPY_BIN_COUNT: usize = 8;

/// Computes the features of segments of one length.
pub(super) struct FeatureExtractor {
    fft: BluesteinsAlgorithm<f64>,
    hann_window: Vec<f64>,
    /// The first DFT bin of each band, followed by the exclusive end of the last band.
    band_edges: Vec<usize>,
}

impl FeatureExtractor {
    /// `band_count` must not exceed `segment_length / 2`.
    pub fn new(segment_length: usize, band_count: usize) -> Self {
        // One algorithm serves every length. The planner would add all the others to the download.
        let inner_fft = Radix4::new((2 * segment_length).next_power_of_two(), FftDirection::Forward);
        Self {
            fft: BluesteinsAlgorithm::new(segment_length, Arc::new(inner_fft)),
            hann_window: (0..segment_length)
                .map(|index| 0.5 - 0.5 * libm::cos(TAU * index as f64 / segment_length as f64))
                .collect(),
            band_edges: compute_band_edges(segment_length / 2 + 1, band_count),
        }
    }

    /// Returns the feature names in the order of [`Self::compute_features`].
    pub fn format_feature_names(&self, channel_names: &[&str], sample_rate_hz: f64) -> Vec<String> {
        let segment_length = self.hann_window.len() as f64;
        let edge_frequencies: Vec<String> = self
            .band_edges
            .iter()
            .map(|&edge| format_significant((edge as f64 - 0.5) * sample_rate_hz / segment_length))
            .collect();
        let mut names = Vec::new();
        for channel_name in channel_names {
            for [low_hz, high_hz] in edge_frequencies.array_windows() {
                names.push(format!("{channel_name} {low_hz}–{high_hz} Hz (dB)"));
            }
        }
        for (first, second) in iterate_pairs(channel_names) {
            if first == second {
                names.push(format!("{first} variance"));
                names.push(format!("{first} entropy"));
            } else {
                names.push(format!("{first}, {second} covariance"));
                names.push(format!("{first}, {second} joint entropy"));
            }
        }
        names
    }

    /// Returns the features of one segment. `signals` has the samples of each channel, with NaN for a missing value.
    pub fn compute_features(&self, mut signals: Vec<Vec<f64>>) -> Vec<f64> {
        let mut features = Vec::new();
        for signal in &mut signals {
            center_and_impute(signal);
            features.extend(self.compute_band_powers(signal));
        }
        for (first, second) in iterate_pairs(&signals) {
            features.push(compute_covariance(first, second));
            features.push(compute_joint_entropy(first, second));
        }
        features
    }

    /// Returns the power of each band in decibels. On a linear scale, the powers sum to about the variance of `signal`.
    fn compute_band_powers(&self, signal: &[f64]) -> Vec<f64> {
        let mut spectrum: Vec<Complex64> = signal
            .iter()
            .zip(&self.hann_window)
            .map(|(value, weight)| Complex64::from(value * weight))
            .collect();
        self.fft.process(&mut spectrum);
        // The spectrum of a real signal is symmetric.
        spectrum.truncate(signal.len() / 2 + 1);

        let window_energy: f64 = self.hann_window.iter().map(|weight| weight * weight).sum();
        let scale = 2.0 / (signal.len() as f64 * window_energy);
        let compute_power = |bins: &[Complex64]| scale * bins.iter().map(Complex64::norm_sqr).sum::<f64>();
        let min_power = (compute_power(&spectrum) * MIN_RELATIVE_POWER).max(MIN_POWER);
        self.band_edges
            .array_windows()
            .map(|&[start, end]| 10.0 * libm::log10(compute_power(&spectrum[start..end]).max(min_power)))
            .collect()
    }
}

/// Splits the DFT bins `1..bin_count` into approximately log-spaced bands of at least one bin each.
fn compute_band_edges(bin_count: usize, band_count: usize) -> Vec<usize> {
    let mut edges = vec![1];
    for band in 0..band_count {
        let start = edges[band];
        let bands_remaining = band_count - band;
        let ratio = libm::pow(bin_count as f64 / start as f64, 1.0 / bands_remaining as f64);
        let end = (start as f64 * ratio).round() as usize;
        edges.push(end.clamp(start + 1, bin_count + 1 - bands_remaining));
    }
    edges
}

/// Subtracts the mean from `signal` and forward-fills missing values. Leading missing values become 0.
fn center_and_impute(signal: &mut [f64]) {
    let (mean, _) = compute_mean_and_std(signal.iter().copied().filter(|value| !value.is_nan()));
    let mut last_value = 0.0;
    for value in signal {
        if !value.is_nan() {
            last_value = *value - mean;
        }
        *value = last_value;
    }
}

/// Yields `(items[i], items[j])` for all `i <= j`.
fn iterate_pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items
        .iter()
        .enumerate()
        .flat_map(move |(index, first)| items[index..].iter().map(move |second| (first, second)))
}

/// Returns the sample covariance of two signals with zero mean.
fn compute_covariance(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(x, y)| x * y).sum::<f64>() / (first.len() - 1) as f64
}

/// Returns the joint entropy of two signals in bits, estimated from a histogram. For two equal signals, this is the
/// entropy of either.
fn compute_joint_entropy(first: &[f64], second: &[f64]) -> f64 {
    let mut counts = [0.0; ENTROPY_BIN_COUNT * ENTROPY_BIN_COUNT];
    for (first_bin, second_bin) in assign_bins(first).zip(assign_bins(second)) {
        counts[first_bin * ENTROPY_BIN_COUNT + second_bin] += 1.0;
    }
    counts
        .iter()
        .filter(|&&count| count > 0.0)
        .map(|count| count / first.len() as f64)
        .map(|probability| -probability * libm::log2(probability))
        .sum()
}

/// Yields the histogram bin of each value. All values of a constant signal are in bin 0.
fn assign_bins(signal: &[f64]) -> impl Iterator<Item = usize> {
    let [min, max] = find_min_max(signal.iter().copied());
    signal.iter().map(move |value| {
        let bin = ((value - min) / (max - min) * ENTROPY_BIN_COUNT as f64) as usize;
        bin.min(ENTROPY_BIN_COUNT - 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::argmax;

    /// Generates 450 samples at 90 Hz with amplitude 2, and therefore variance 2.
    fn generate_sine_wave(frequency_hz: f64) -> Vec<f64> {
        (0..450)
            .map(|index| 2.0 * libm::sin(TAU * frequency_hz * f64::from(index) / 90.0))
            .collect()
    }

    #[test]
    fn band_power_of_a_sine_wave_equals_its_variance() {
        let extractor = FeatureExtractor::new(450, 15);
        let powers = extractor.compute_band_powers(&generate_sine_wave(10.0));
        // 10 Hz is DFT bin 50.
        let expected_band = extractor
            .band_edges
            .array_windows()
            .position(|&[start, end]| (start..end).contains(&50))
            .unwrap();
        assert_eq!(argmax(&powers), expected_band);
        assert!((powers[expected_band] - 10.0 * libm::log10(2.0)).abs() < 1e-6);
    }

    #[test]
    fn entropies_of_independent_binary_signals_are_additive() {
        let first = [0.0, 0.0, 1.0, 1.0];
        let second = [0.0, 1.0, 0.0, 1.0];
        assert_eq!(compute_joint_entropy(&first, &first), 1.0);
        assert_eq!(compute_joint_entropy(&first, &second), 2.0);
    }

    #[test]
    fn constant_signal_has_zero_entropy() {
        assert_eq!(compute_joint_entropy(&[3.0; 4], &[3.0; 4]), 0.0);
    }

    #[test]
    fn two_channels_give_36_features_in_the_order_of_their_names() {
        let extractor = FeatureExtractor::new(450, 15);
        let names = extractor.format_feature_names(&["x", "y"], 90.0);
        let features = extractor.compute_features(vec![generate_sine_wave(10.0), generate_sine_wave(20.0)]);
        assert_eq!(names.len(), 36);
        assert_eq!(features.len(), 36);

        let sample_variance = 2.0 * 450.0 / 449.0;
        for (name, expected) in [
            ("x variance", sample_variance),
            ("x, y covariance", 0.0),
            ("y variance", sample_variance),
        ] {
            let actual = features[names.iter().position(|candidate| candidate == name).unwrap()];
            assert!(
                (actual - expected).abs() < 1e-9,
                "{name}: expected {expected}, got {actual}"
            );
        }
    }
}
