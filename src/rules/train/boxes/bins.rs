//! Discretization of each input into at most 64 bins, so that a condition is a `u64` mask and the best condition can be
//! found from a histogram.

use fixedbitset::FixedBitSet;

use super::level_bins::assign_level_bins;

use crate::math::random::Rng;
use crate::math::sort_by_f64_key;
use crate::rules::model::{Condition, InputBatch, InputColumn, Term};
use crate::rules::train::training_set::TrainingSet;

/// Number of bins, including [`MISSING_BIN`]: one per bit of a mask.
pub(super) const BIN_COUNT: usize = u64::BITS as usize;
/// The bin of missing values, and of categories without rows.
pub(super) const MISSING_BIN: usize = BIN_COUNT - 1;
/// Upper bound on the features that are searched. A wider table keeps those with the highest χ² score.
const MAX_FEATURES: usize = 100;
/// Groups of adjacent bins in the χ² contingency table. [`MISSING_BIN`] forms one more group.
const BIN_GROUP_COUNT: usize = 8;
/// Number of precomputed standard normal values that jitter is drawn from.
const NOISE_TABLE_SIZE: usize = 1024;
/// Fraction of the binning weight that is divided equally among classes; the rest is divided equally among rows.
const CLASS_BALANCE_FRACTION: f64 = 0.5;
/// Percentile at which deviations are clipped in the within-class standard deviation.
const WINSORIZING_PERCENTILE: usize = 95;

/// The training rows as bin indices.
pub(crate) struct BinnedData {
    pub(super) features: Vec<FeatureBins>,
    /// Row-major bin indices, for histograms of all features.
    pub(super) bins_by_row: Vec<u8>,
    /// Bin indices of each feature, for the histogram of one feature.
    pub(super) bins_by_feature: Vec<Vec<u8>>,
    /// For each feature, the rows of each bin. A coverage is a union of these.
    rows_of_bin: Vec<Vec<FixedBitSet>>,
    pub row_count: usize,
}

impl BinnedData {
    /// Bins `copy_count` consecutive copies of each row of `batch`. Numeric values get Gaussian noise with a standard
    /// deviation of `jitter` times the input's within-class standard deviation.
    pub fn new(training_set: &TrainingSet, batch: &InputBatch, copy_count: usize, jitter: f64, rng: &mut Rng) -> Self {
        let features = select_features(training_set, batch);
        let row_count = batch.row_count * copy_count;
        let mut noise_table = Vec::new();
        if jitter > 0.0 {
            noise_table.resize_with(NOISE_TABLE_SIZE, || rng.sample_standard_normal());
        }
        let mut bins_by_feature: Vec<Vec<u8>> = Vec::with_capacity(features.len());
        for feature in &features {
            let column = &batch.columns[feature.input];
            let noise_scale = if jitter > 0.0 && !training_set.inputs[feature.input].is_binary {
                jitter * compute_within_class_std(column, training_set.labels())
            } else {
                0.0
            };
            let bins = (0..row_count).map(|row| {
                let noise = if noise_scale > 0.0 {
                    noise_scale * rng.choose(&noise_table)
                } else {
                    0.0
                };
                feature.find_bin(column, row / copy_count, noise)
            });
            bins_by_feature.push(bins.collect());
        }
        let bins_by_row = (0..row_count)
            .flat_map(|row| bins_by_feature.iter().map(move |bins| bins[row]))
            .collect();
        Self {
            rows_of_bin: bins_by_feature.iter().map(|bins| index_rows_by_bin(bins)).collect(),
            features,
            bins_by_row,
            bins_by_feature,
            row_count,
        }
    }

    pub fn feature_count(&self) -> usize {
        self.features.len()
    }

    /// Returns the rows whose bin for `feature` is in `mask`.
    pub(super) fn compute_coverage(&self, feature: usize, mask: u64) -> FixedBitSet {
        let mut coverage = FixedBitSet::with_capacity(self.row_count);
        for (bin, rows) in self.rows_of_bin[feature].iter().enumerate() {
            if contains_bin(mask, bin) {
                coverage.union_with(rows);
            }
        }
        coverage
    }
}

/// Returns the rows of each of [`BIN_COUNT`] bins. Each set is only as long as its last row needs.
fn index_rows_by_bin(bin_of_row: &[u8]) -> Vec<FixedBitSet> {
    let mut rows_of_bin = vec![FixedBitSet::new(); BIN_COUNT];
    for (row, &bin) in bin_of_row.iter().enumerate().rev() {
        rows_of_bin[usize::from(bin)].grow_and_insert(row);
    }
    rows_of_bin
}

#[inline]
pub(super) fn contains_bin(mask: u64, bin: usize) -> bool {
    mask >> bin & 1 == 1
}

/// Fits the bins of every input and keeps at most [`MAX_FEATURES`] inputs.
fn select_features(training_set: &TrainingSet, batch: &InputBatch) -> Vec<FeatureBins> {
    let features = (0..batch.columns.len()).map(|input| FeatureBins::new(training_set, batch, input));
    if features.len() <= MAX_FEATURES {
        return features.collect();
    }
    let mut ranking: Vec<(f32, FeatureBins)> = features
        .map(|feature| (feature.compute_chi_squared(training_set, batch), feature))
        .collect();
    sort_by_f64_key(&mut ranking, |(score, _)| -f64::from(*score));
    ranking.truncate(MAX_FEATURES);
    ranking.into_iter().map(|(_, feature)| feature).collect()
}

/// The discretization of one input.
pub(super) struct FeatureBins {
    pub input: usize,
    mapping: BinMapping,
    /// Number of bins in use, excluding [`MISSING_BIN`].
    pub bin_count: usize,
    /// The number of levels in each bin of a categorical input.
    pub level_counts: Vec<f32>,
    /// Whether any row has a missing value.
    has_missing: bool,
}

enum BinMapping {
    /// The inclusive upper edge of each bin except the last.
    Numeric(Vec<f64>),
    /// The bin of each category code.
    Categorical(Vec<u8>),
}

impl FeatureBins {
    fn new(training_set: &TrainingSet, batch: &InputBatch, input: usize) -> Self {
        let column = &batch.columns[input];
        match column {
            InputColumn::Number { raw, .. } => {
                let edges = compute_bin_edges(raw, training_set.labels());
                Self {
                    input,
                    bin_count: edges.len() + 1,
                    level_counts: Vec::new(),
                    mapping: BinMapping::Numeric(edges),
                    has_missing: training_set.inputs[input].has_missing,
                }
            }
            InputColumn::Category { count, .. } => Self::from_codes(training_set, input, column.codes(), *count),
        }
    }

    /// The last of `code_count` codes means missing.
    fn from_codes(training_set: &TrainingSet, input: usize, codes: &[u16], code_count: usize) -> Self {
        let bin_of_code = assign_level_bins(codes, code_count, training_set.labels(), training_set.class_count());
        let mut level_counts = vec![0.0; MISSING_BIN];
        for &bin in &bin_of_code {
            if let Some(count) = level_counts.get_mut(usize::from(bin)) {
                *count += 1.0;
            }
        }
        level_counts.retain(|&count| count > 0.0);
        Self {
            input,
            bin_count: level_counts.len(),
            level_counts,
            has_missing: training_set.inputs[input].has_missing,
            mapping: BinMapping::Categorical(bin_of_code),
        }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.mapping, BinMapping::Numeric(_))
    }

    /// Returns the bin of `row` in `column`, after adding `noise` to a numeric value.
    fn find_bin(&self, column: &InputColumn, row: usize, noise: f64) -> u8 {
        match (&self.mapping, column) {
            (BinMapping::Numeric(edges), InputColumn::Number { raw, .. }) if !raw[row].is_nan() => {
                edges.partition_point(|&edge| edge < raw[row] + noise) as u8
            }
            (BinMapping::Categorical(bin_of_code), _) => bin_of_code[usize::from(column.codes()[row])],
            _ => MISSING_BIN as u8,
        }
    }

    /// Returns Pearson's χ² between the class and groups of bins, minus 1 per cell to correct for chance.
    fn compute_chi_squared(&self, training_set: &TrainingSet, batch: &InputBatch) -> f32 {
        let mut contingency_table = vec![[0.0_f32; BIN_GROUP_COUNT + 1]; training_set.class_count()];
        let mut group_sizes = [0.0_f32; BIN_GROUP_COUNT + 1];
        for (row, &label) in training_set.labels().iter().enumerate() {
            let group = match usize::from(self.find_bin(&batch.columns[self.input], row, 0.0)) {
                MISSING_BIN => BIN_GROUP_COUNT,
                bin => bin * BIN_GROUP_COUNT / self.bin_count,
            };
            contingency_table[usize::from(label)][group] += 1.0;
            group_sizes[group] += 1.0;
        }
        let class_scores = contingency_table.iter().map(|observed_counts| {
            let class_fraction = observed_counts.iter().sum::<f32>() / batch.row_count as f32;
            let expected_counts = group_sizes.map(|size| class_fraction * size);
            observed_counts
                .iter()
                .zip(expected_counts)
                .filter(|&(_, expected)| expected > 0.0)
                .map(|(observed, expected)| (observed - expected) * (observed - expected) / expected - 1.0)
                .sum::<f32>()
        });
        class_scores.sum()
    }

    /// Returns the bins that approximate a crisp `condition` on this input.
    pub fn to_mask(&self, condition: &Condition) -> u64 {
        let mut mask = 0;
        match (&self.mapping, condition) {
            (
                BinMapping::Numeric(edges),
                &Condition::Interval {
                    above,
                    up_to,
                    matches_missing,
                },
            ) => {
                // A threshold is often a value itself, which the bin below the next edge holds.
                let find_bin = |threshold: f64| edges.partition_point(|&edge| edge < threshold);
                let first_bin = if above.is_finite() {
                    edges.len().min(find_bin(above) + 1)
                } else {
                    0
                };
                for bin in first_bin..=find_bin(up_to).max(first_bin) {
                    mask |= 1 << bin;
                }
                mask |= u64::from(matches_missing == Some(true)) << MISSING_BIN;
            }
            (BinMapping::Categorical(bin_of_code), Condition::OneOf(code_mask)) => {
                for (&bin, &is_match) in bin_of_code.iter().zip(code_mask) {
                    mask |= u64::from(is_match) << bin;
                }
            }
            _ => unreachable!("`condition` must be crisp and match the type of input {}", self.input),
        }
        mask
    }

    /// Converts a `mask` of bins to a condition in the input's units.
    pub fn to_term(&self, mask: u64) -> Term {
        let condition = match &self.mapping {
            BinMapping::Categorical(bin_of_code) => {
                let mut code_mask = Vec::from_iter(bin_of_code.iter().map(|&bin| contains_bin(mask, bin.into())));
                // A condition on a yes/no column then reads "is yes", not "is not no".
                if let [_, _, matches_missing] = &mut code_mask[..] {
                    *matches_missing &= self.has_missing;
                }
                Condition::OneOf(code_mask)
            }
            BinMapping::Numeric(edges) => {
                let first_bin = (0..self.bin_count).find(|&bin| contains_bin(mask, bin));
                let last_bin = (0..self.bin_count).rfind(|&bin| contains_bin(mask, bin));
                Condition::Interval {
                    above: match first_bin {
                        None | Some(0) => f64::NEG_INFINITY,
                        Some(bin) => edges[bin - 1],
                    },
                    up_to: match last_bin {
                        None => f64::NEG_INFINITY,
                        Some(bin) => edges.get(bin).copied().unwrap_or(f64::INFINITY),
                    },
                    matches_missing: self.has_missing.then(|| contains_bin(mask, MISSING_BIN)),
                }
            }
        };
        Term {
            input: self.input,
            condition,
        }
    }
}

struct WeightedValue {
    value: f64,
    weight: f64,
}

/// Returns the distinct non-missing `values` in ascending order, each with the total weight of its rows. Rows of rare
/// classes weigh more, so that those classes get enough bins. `labels` is sorted.
fn weight_distinct_values(values: &[f64], labels: &[u16]) -> Vec<WeightedValue> {
    let class_sizes: Vec<usize> = labels.chunk_by(u16::eq).map(<[u16]>::len).collect();
    let uniform_weight = (1.0 - CLASS_BALANCE_FRACTION) / labels.len() as f64;
    let weights = class_sizes.iter().flat_map(|&class_size| {
        let balanced_weight = CLASS_BALANCE_FRACTION / (class_sizes.len() * class_size) as f64;
        std::iter::repeat_n(uniform_weight + balanced_weight, class_size)
    });
    let mut rows: Vec<WeightedValue> = values
        .iter()
        .zip(weights)
        .filter(|(value, _)| !value.is_nan())
        .map(|(&value, weight)| WeightedValue { value, weight })
        .collect();
    sort_by_f64_key(&mut rows, |row| row.value);
    rows.chunk_by(|left, right| left.value == right.value)
        .map(|duplicates| WeightedValue {
            value: duplicates[0].value,
            weight: duplicates.iter().map(|row| row.weight).sum(),
        })
        .collect()
}

/// Returns bin edges at weighted quantiles of `values`, each at the midpoint of two adjacent distinct values.
fn compute_bin_edges(values: &[f64], labels: &[u16]) -> Vec<f64> {
    let distinct_values = weight_distinct_values(values, labels);
    let mut edges = Vec::new();
    let mut bin_weight = 0.0;
    let mut remaining_weight: f64 = distinct_values.iter().map(|distinct| distinct.weight).sum();
    for (index, [current, next]) in distinct_values.array_windows().enumerate() {
        let remaining_bin_count = MISSING_BIN - edges.len();
        bin_weight += current.weight;
        let is_bin_full = bin_weight + 0.5 * next.weight >= remaining_weight / remaining_bin_count as f64;
        let has_bin_per_value = distinct_values.len() - index <= remaining_bin_count;
        if remaining_bin_count > 1 && (is_bin_full || has_bin_per_value) {
            edges.push(0.5 * (current.value + next.value));
            remaining_weight -= bin_weight;
            bin_weight = 0.0;
        }
    }
    edges
}

/// Returns the winsorized standard deviation about the class medians, or zero for a categorical `column`. `labels` is
/// sorted.
fn compute_within_class_std(column: &InputColumn, labels: &[u16]) -> f64 {
    let InputColumn::Number { raw, .. } = column else {
        return 0.0;
    };
    let mut deviations = Vec::new();
    let mut raw_values = raw.iter().copied();
    for class_labels in labels.chunk_by(u16::eq) {
        let class_values = raw_values.by_ref().take(class_labels.len());
        let mut values: Vec<f64> = class_values.filter(|value| !value.is_nan()).collect();
        if values.is_empty() {
            continue;
        }
        let median_index = values.len() / 2;
        let (_, &mut median, _) = values.select_nth_unstable_by(median_index, f64::total_cmp);
        deviations.extend(values.iter().map(|value| (value - median).abs()));
    }
    sort_by_f64_key(&mut deviations, |&deviation| deviation);
    let Some(&max_deviation) = deviations.get(deviations.len() * WINSORIZING_PERCENTILE / 100) else {
        return 0.0;
    };
    let clipped_deviations = deviations.iter().map(|deviation| deviation.min(max_deviation));
    let sum_of_squares: f64 = clipped_deviations.map(|deviation| deviation * deviation).sum();
    (sum_of_squares / deviations.len() as f64).sqrt()
}
