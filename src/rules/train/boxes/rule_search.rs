//! Coordinate ascent on the conditions of one rule, which maximizes the total gain of the covered rows.
//!
//! With the other conditions fixed, the best condition on a feature is exact: the range of bins (or set of categories)
//! with the highest total gain. Iteration ends when no change, addition or removal of one condition improves the rule.

use std::ops::Range;
use std::rc::Rc;

use fixedbitset::FixedBitSet;

use super::bins::{BIN_COUNT, BinnedData, MISSING_BIN, contains_bin};
use super::bitset::intersect_all;
use crate::math::simd::{F32x4, horizontal_sum};
use crate::math::sort_by_f64_key;
use crate::rules::model::Term;

/// Upper bound on the coordinate passes of one fit.
const MAX_PASSES: usize = 3;
/// Net gain that a condition must exceed, so that rounding errors do not add conditions.
const MIN_NET_GAIN: f32 = 1e-3;
/// Complexity of an interval with two finite bounds. A single bound has complexity 1.
const TWO_SIDED_COMPLEXITY: f32 = 1.4;
/// Complexity of each listed category after the first.
const EXTRA_CATEGORY_COMPLEXITY: f32 = 0.15;
/// Among more categories than this, some gain by chance. Each listed one then costs a further
/// `SELECTION_COST_FACTOR * ln(categories / MAX_FREE_LEVEL_COUNT)` errors.
const MAX_FREE_LEVEL_COUNT: f32 = 8.0;
const SELECTION_COST_FACTOR: f32 = 0.6;

/// The total gain of the rows in each bin.
type Histogram = [f32; BIN_COUNT];

/// A condition on one binned feature.
#[derive(Clone)]
pub(crate) struct BinCondition {
    feature: usize,
    /// The bins that satisfy the condition.
    mask: u64,
    /// The multiplier of the term cost.
    pub complexity: f32,
    /// The rows that satisfy the condition.
    pub coverage: Rc<FixedBitSet>,
}

impl BinCondition {
    fn new(binned: &BinnedData, feature: usize, mask: u64, complexity: f32) -> Self {
        Self {
            feature,
            mask,
            complexity,
            coverage: Rc::new(binned.compute_coverage(feature, mask)),
        }
    }

    /// Returns a condition that covers the bin of `row`. On a numeric feature it also covers `lower_margin` bins below
    /// and `upper_margin` bins above; the margins shrink in proportion if the feature has fewer bins than the maximum.
    pub fn from_row(binned: &BinnedData, feature: usize, row: usize, lower_margin: usize, upper_margin: usize) -> Self {
        let feature_bins = &binned.features[feature];
        let bin = usize::from(binned.bins_by_feature[feature][row]);
        let mut bins = bin..bin + 1;
        if feature_bins.is_numeric() && bin != MISSING_BIN {
            let bin_count = feature_bins.bin_count;
            bins.start = bin.saturating_sub(lower_margin * bin_count / MISSING_BIN);
            bins.end = (bin + 1 + upper_margin * bin_count / MISSING_BIN).min(bin_count);
        }
        Self::new(binned, feature, create_range_mask(bins), 1.0)
    }
}

/// Converts `conditions` to terms in the inputs' units, sorted by input index.
pub(crate) fn convert_to_terms(binned: &BinnedData, conditions: &[BinCondition]) -> Vec<Term> {
    let mut terms: Vec<Term> = conditions
        .iter()
        .map(|condition| binned.features[condition.feature].to_term(condition.mask))
        .collect();
    sort_by_f64_key(&mut terms, |term| term.input as f64);
    terms
}

/// Returns the conditions that approximate the crisp `terms`, apart from terms on inputs that `binned` lacks.
pub(crate) fn convert_from_terms(binned: &BinnedData, terms: &[Term]) -> Vec<BinCondition> {
    let conditions = terms.iter().filter_map(|term| {
        let feature = binned.features.iter().position(|feature| feature.input == term.input)?;
        let mask = binned.features[feature].to_mask(&term.condition);
        Some(BinCondition::new(binned, feature, mask, 1.0))
    });
    conditions.collect()
}

/// The objective that one rule is fitted to.
pub(crate) struct RuleObjective<'a> {
    binned: &'a BinnedData,
    /// The rows whose coverage affects the objective.
    affected_rows: &'a FixedBitSet,
    /// The gain from covering each row; negative for a loss.
    gains: &'a [f32],
    /// The multiplier of positive gains. Above 1, the fitted rule is wider than the optimum.
    positive_gain_factor: f32,
    /// The cost of a condition of complexity 1.
    term_cost: f32,
}

/// A mask for one feature, before the term cost is applied.
struct MaskCandidate {
    mask: u64,
    complexity: f32,
    /// The negated total gain of the rows that the mask excludes.
    avoided_loss: f32,
}

/// A condition whose coverage has not been computed.
struct ConditionCandidate {
    feature: usize,
    mask: u64,
    complexity: f32,
    /// The avoided loss minus the cost of the condition.
    net_gain: f32,
}

/// The features on which a coordinate pass searches for the replacement of a condition.
#[derive(Clone, Copy)]
enum SearchScope {
    SameFeature,
    AllFeatures,
}

impl<'a> RuleObjective<'a> {
    pub fn new(binned: &'a BinnedData, affected_rows: &'a FixedBitSet, gains: &'a [f32], term_cost: f32) -> Self {
        Self {
            binned,
            affected_rows,
            gains,
            positive_gain_factor: 1.0,
            term_cost,
        }
    }

    /// Reoptimizes each of `conditions` on its own feature, or removes it.
    pub fn refit_conditions(&self, conditions: &mut Vec<BinCondition>) {
        self.run_coordinate_pass(conditions, SearchScope::SameFeature);
    }

    /// Fits `conditions` twice: first with positive gains multiplied by `positive_gain_factor`, to leave the current
    /// local optimum, and then with the true gains.
    pub fn fit_with_warm_start(&self, conditions: &mut Vec<BinCondition>, positive_gain_factor: f32) {
        let biased_objective = Self {
            positive_gain_factor,
            ..*self
        };
        biased_objective.fit_conditions(conditions);
        self.fit_conditions(conditions);
    }

    /// Replaces, removes and adds conditions until a pass changes none, for at most [`MAX_PASSES`] passes.
    pub fn fit_conditions(&self, conditions: &mut Vec<BinCondition>) {
        for pass in 0..MAX_PASSES {
            // A search of all features would discard a single initial condition, and with it the starting point.
            let scope = if pass == 0 && conditions.len() <= 1 {
                SearchScope::SameFeature
            } else {
                SearchScope::AllFeatures
            };
            let mut has_changed = self.run_coordinate_pass(conditions, scope);
            while let Some(candidate) = self.search_all_features(conditions) {
                conditions.push(self.create_condition(&candidate));
                has_changed = true;
            }
            if !has_changed {
                break;
            }
        }
    }

    /// Replaces each condition with the best one in `scope`, or removes it. Returns whether any condition changed.
    fn run_coordinate_pass(&self, conditions: &mut Vec<BinCondition>, scope: SearchScope) -> bool {
        let mut has_changed = false;
        for _ in 0..conditions.len() {
            let previous = conditions.remove(0);
            let replacement = match scope {
                SearchScope::SameFeature => self.search_feature(previous.feature, conditions),
                SearchScope::AllFeatures => self.search_all_features(conditions),
            };
            match replacement {
                Some(candidate) if candidate.feature == previous.feature && candidate.mask == previous.mask => {
                    conditions.push(BinCondition {
                        complexity: candidate.complexity,
                        ..previous
                    });
                }
                Some(candidate) => {
                    conditions.push(self.create_condition(&candidate));
                    has_changed = true;
                }
                None => has_changed = true,
            }
        }
        has_changed
    }

    fn create_condition(&self, candidate: &ConditionCandidate) -> BinCondition {
        BinCondition::new(self.binned, candidate.feature, candidate.mask, candidate.complexity)
    }

    /// Calls `visit` with the index and the gain of each affected row that satisfies all `conditions`.
    #[inline]
    fn visit_covered_rows(&self, conditions: &[BinCondition], mut visit: impl FnMut(usize, f32)) {
        let coverages = conditions.iter().map(|condition| &*condition.coverage);
        for row in intersect_all(self.affected_rows, coverages).ones() {
            let gain = self.gains[row];
            visit(
                row,
                if gain > 0.0 {
                    gain * self.positive_gain_factor
                } else {
                    gain
                },
            );
        }
    }

    /// Returns the best condition on `feature` to add to `fixed_conditions`.
    fn search_feature(&self, feature: usize, fixed_conditions: &[BinCondition]) -> Option<ConditionCandidate> {
        let bins = &self.binned.bins_by_feature[feature];
        let mut histogram = [0.0; BIN_COUNT];
        self.visit_covered_rows(fixed_conditions, |row, gain| add_gain(&mut histogram, bins[row], gain));
        self.search_histogram(feature, &histogram)
    }

    /// Returns the best condition to add to `fixed_conditions`, on any feature that they do not use.
    #[inline(never)]
    fn search_all_features(&self, fixed_conditions: &[BinCondition]) -> Option<ConditionCandidate> {
        let feature_count = self.binned.feature_count();
        let mut histograms: Vec<Histogram> = vec![[0.0; BIN_COUNT]; feature_count];
        self.visit_covered_rows(fixed_conditions, |row, gain| {
            let bins = &self.binned.bins_by_row[row * feature_count..][..feature_count];
            for (histogram, &bin) in histograms.iter_mut().zip(bins) {
                add_gain(histogram, bin, gain);
            }
        });
        let mut best: Option<ConditionCandidate> = None;
        for (feature, histogram) in histograms.iter().enumerate() {
            let min_net_gain = best.as_ref().map_or(0.0, |best| best.net_gain);
            let is_used = fixed_conditions.iter().any(|condition| condition.feature == feature);
            if is_used || compute_total_loss(histogram) - self.term_cost <= min_net_gain {
                continue;
            }
            if let Some(candidate) = self.search_histogram(feature, histogram)
                && candidate.net_gain > min_net_gain
            {
                best = Some(candidate);
            }
        }
        best
    }

    /// Returns the best condition on `feature`, or `None` if no condition gains more than it costs.
    fn search_histogram(&self, feature: usize, histogram: &Histogram) -> Option<ConditionCandidate> {
        let feature_bins = &self.binned.features[feature];
        let masks: &[MaskCandidate] = if feature_bins.is_numeric() {
            &find_interval_masks(histogram, feature_bins.bin_count)
        } else {
            &find_category_masks(histogram, &feature_bins.level_counts, self.term_cost)
        };
        masks
            .iter()
            .map(|candidate| ConditionCandidate {
                feature,
                mask: candidate.mask,
                complexity: candidate.complexity,
                net_gain: candidate.avoided_loss - candidate.complexity * self.term_cost,
            })
            .filter(|candidate| candidate.net_gain > MIN_NET_GAIN && candidate.mask != 0)
            .reduce(max_by_net_gain)
    }
}

/// Returns the sum of the negative bins, negated: an upper bound on the loss that any condition avoids.
fn compute_total_loss(histogram: &Histogram) -> f32 {
    let (chunks, _) = histogram.as_chunks();
    let losses = chunks
        .iter()
        .map(|&chunk| F32x4::from_array(chunk).fast_min(F32x4::ZERO));
    -horizontal_sum(losses.fold(F32x4::ZERO, |sum, loss| sum + loss))
}

#[inline(always)]
fn add_gain(histogram: &mut Histogram, bin: u8, gain: f32) {
    // The remainder lets the compiler omit the bounds check.
    histogram[usize::from(bin) % BIN_COUNT] += gain;
}

/// Returns `first` on a tie.
fn max_by_net_gain(first: ConditionCandidate, second: ConditionCandidate) -> ConditionCandidate {
    if second.net_gain > first.net_gain {
        second
    } else {
        first
    }
}

fn create_range_mask(bins: Range<usize>) -> u64 {
    ((1_u128 << bins.end) - (1_u128 << bins.start)) as u64
}

/// The total gain of the bins `start..end`.
#[derive(Clone, Copy, Default)]
struct RangeGain {
    start: usize,
    end: usize,
    gain: f32,
}

/// Returns the best upper bound, the best lower bound and the best two-sided interval (a maximum subarray). Ties go to
/// the widest range. Each mask includes [`MISSING_BIN`] if its gain is positive.
fn find_interval_masks(histogram: &Histogram, bin_count: usize) -> [MaskCandidate; 3] {
    let mut prefix = RangeGain::default();
    let mut max_prefix = prefix;
    let mut min_prefix = prefix;
    let mut max_range = prefix;
    for gain in &histogram[..bin_count] {
        prefix.end += 1;
        prefix.gain += gain;
        if prefix.gain >= max_prefix.gain {
            max_prefix = prefix;
        }
        let range = RangeGain {
            start: min_prefix.end,
            end: prefix.end,
            gain: prefix.gain - min_prefix.gain,
        };
        if range.gain >= max_range.gain {
            max_range = range;
        }
        if prefix.gain < min_prefix.gain {
            min_prefix = prefix;
        }
    }
    let total_gain = prefix.gain;
    let includes_missing = histogram[MISSING_BIN] > 0.0;
    let missing_mask = if includes_missing { 1 << MISSING_BIN } else { 0 };
    let avoided_missing_loss = if includes_missing { 0.0 } else { -histogram[MISSING_BIN] };
    [
        MaskCandidate {
            mask: create_range_mask(0..max_prefix.end) | missing_mask,
            complexity: 1.0,
            avoided_loss: max_prefix.gain - total_gain + avoided_missing_loss,
        },
        MaskCandidate {
            mask: create_range_mask(min_prefix.end..bin_count) | missing_mask,
            complexity: 1.0,
            avoided_loss: avoided_missing_loss - min_prefix.gain,
        },
        MaskCandidate {
            mask: create_range_mask(max_range.start..max_range.end) | missing_mask,
            complexity: TWO_SIDED_COMPLEXITY,
            avoided_loss: max_range.gain - total_gain + avoided_missing_loss,
        },
    ]
}

/// Returns the best mask that lists the included categories, and the best mask that lists the excluded ones. `level_counts`
/// has the number of categories in each bin.
fn find_category_masks(histogram: &Histogram, level_counts: &[f32], term_cost: f32) -> [MaskCandidate; 2] {
    let bins = (0..level_counts.len()).chain([MISSING_BIN]);
    let relative_level_count = level_counts.iter().sum::<f32>() / MAX_FREE_LEVEL_COUNT;
    let selection_cost = SELECTION_COST_FACTOR * libm::logf(relative_level_count.max(1.0));
    let level_complexity = EXTRA_CATEGORY_COMPLEXITY + selection_cost / term_cost;
    let get_complexity = |bin: usize| level_complexity * level_counts.get(bin).unwrap_or(&1.0);
    let mut included_mask = 0_u64;
    let mut excluded_mask = 0_u64;
    for bin in bins.clone() {
        let listing_cost = get_complexity(bin) * term_cost;
        if histogram[bin] > listing_cost {
            included_mask |= 1 << bin;
        } else if -histogram[bin] > listing_cost {
            excluded_mask |= 1 << bin;
        }
    }
    let create_candidate = |mask: u64, listed_mask: u64| {
        let listed_bins = bins.clone().filter(|&bin| contains_bin(listed_mask, bin));
        let excluded_bins = bins.clone().filter(|&bin| !contains_bin(mask, bin));
        MaskCandidate {
            mask,
            complexity: 1.0 - EXTRA_CATEGORY_COMPLEXITY + listed_bins.map(get_complexity).sum::<f32>(),
            avoided_loss: excluded_bins.map(|bin| -histogram[bin]).sum(),
        }
    };
    let full_mask = create_range_mask(0..level_counts.len()) | 1 << MISSING_BIN;
    [
        create_candidate(included_mask, included_mask),
        create_candidate(full_mask & !excluded_mask, excluded_mask),
    ]
}
