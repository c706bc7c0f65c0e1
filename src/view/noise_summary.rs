//! The noise estimate in words, and the suspected errors by pair of classes.

use std::collections::BTreeMap;

use crate::filter::{NoiseEstimate, NoiseFinding, RateInterval, RowWeights};
use crate::math::sort_by_f64_key;
use crate::text::{format_percent, join_truncated, quote_text, select_plural};

/// A pair of classes is named if it has this fraction of the suspected errors.
const DOMINANT_PAIR_FRACTION: f64 = 2.0 / 3.0;
/// Fewer suspected errors than this show no pattern.
const MIN_PATTERN_ROWS: usize = 8;
/// A rate below this is written with one decimal.
const MAX_DECIMAL_RATE: f64 = 0.02;

/// The rows with one label that the filter suspects to be of one other class.
pub struct ErrorPair {
    /// The suspected true class.
    pub class: usize,
    /// The recorded class.
    pub label: usize,
    /// The rows, in ascending order.
    pub rows: Vec<u32>,
}

impl ErrorPair {
    /// Groups the rows below the default threshold, largest group first. Returns no pair without a noise estimate.
    pub fn group_rows(weights: &RowWeights, labels: &[u16]) -> Vec<Self> {
        if weights.noise.is_none() {
            return Vec::new();
        }
        let mut rows_of_pair: BTreeMap<(u16, u16), Vec<u32>> = BTreeMap::new();
        for row in (0..labels.len()).filter(|&row| weights.is_below(row, weights.default_threshold)) {
            rows_of_pair
                .entry((weights.suggested_labels[row], labels[row]))
                .or_default()
                .push(row as u32);
        }
        let pairs = rows_of_pair.into_iter().map(|((class, label), rows)| Self {
            class: class.into(),
            label: label.into(),
            rows,
        });
        let mut pairs = Vec::from_iter(pairs);
        sort_by_f64_key(&mut pairs, |pair| -(pair.rows.len() as f64));
        pairs
    }

    /// Returns "“sick” recorded as “negative”".
    pub fn describe_classes(&self, classes: &[String]) -> String {
        format!(
            "{} recorded as {}",
            quote_text(&classes[self.class]),
            quote_text(&classes[self.label])
        )
    }
}

/// States what the noise estimate shows, in one sentence.
pub(super) fn describe_noise(noise: &NoiseEstimate, pairs: &[ErrorPair], classes: &[String]) -> String {
    match noise.to_finding() {
        NoiseFinding::Noise => format!(
            "About {} of the labels look wrong ({}){}.",
            format_rate(noise.rate.estimate),
            format_interval(noise.rate),
            describe_dominant_pair(pairs, classes).unwrap_or_default()
        ),
        NoiseFinding::Clean => "No sign of wrong labels.".to_owned(),
        NoiseFinding::Overlap => "No sign of wrong labels; the classes overlap.".to_owned(),
        NoiseFinding::Inconclusive | NoiseFinding::HeavyOverlap => format!(
            "The table cannot tell wrong labels from overlap: anything from none to {} may be wrong.",
            format_rate(noise.rate.high)
        ),
        NoiseFinding::ChanceOutcomes => format!(
            "The table cannot tell wrong labels from chance outcomes: about {} of the rows have a rare label where a common one is expected.",
            format_rate(noise.chance_rate + noise.rate.estimate)
        ),
        NoiseFinding::Unidentifiable => "The classes overlap too much to tell whether any labels are wrong.".to_owned(),
    }
}

fn describe_dominant_pair(pairs: &[ErrorPair], classes: &[String]) -> Option<String> {
    let total: usize = pairs.iter().map(|pair| pair.rows.len()).sum();
    let pair = pairs.first()?;
    let is_dominant = total >= MIN_PATTERN_ROWS && pair.rows.len() as f64 >= DOMINANT_PAIR_FRACTION * total as f64;
    is_dominant.then(|| format!(", mostly {}", pair.describe_classes(classes)))
}

/// Names the classes whose labels cannot be checked, if there are any.
pub(super) fn describe_unanchored_classes(noise: &NoiseEstimate, classes: &[String]) -> Option<String> {
    let count = noise.unanchored_classes.len();
    let names = noise
        .unanchored_classes
        .iter()
        .map(|&class| quote_text(&classes[usize::from(class)]));
    (count > 0).then(|| {
        format!(
            "{} {} nowhere the clear majority, so {} labels cannot be checked.",
            join_truncated(names.collect()),
            select_plural(count, "is", "are"),
            select_plural(count, "its", "their")
        )
    })
}

/// Compares the estimate with `flip_rate`, the fraction of the labels that were flipped on purpose.
pub(super) fn compare_with_flip_rate(rate: RateInterval, flip_rate: f64) -> String {
    format!(
        "You flipped {} of the labels; the estimate is {} ({}).",
        format_percent(flip_rate),
        format_percent(rate.estimate),
        format_interval(rate)
    )
}

fn format_interval(rate: RateInterval) -> String {
    format!("{} to {}", format_rate(rate.low), format_rate(rate.high))
}

/// Formats `rate` as a whole percentage, or with the decimals that a small rate needs.
fn format_rate(rate: f64) -> String {
    let percent = 100.0 * rate;
    if rate == 0.0 || rate >= MAX_DECIMAL_RATE {
        format!("{percent:.0}%")
    } else if percent >= 0.1 {
        format!("{percent:.1}%")
    } else {
        format!("{percent:.3}%")
    }
}
