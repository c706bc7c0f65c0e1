//! Fitting one axis-aligned box (a conjunction of crisp conditions) to per-row gains. Shared by all optimizers.

mod bins;
mod bitset;
mod level_bins;
mod rule_search;
mod thresholds;

pub(super) use bins::BinnedData;
pub(super) use bitset::{bitset_from_fn, bitset_from_range, copy_masked_bits, intersect_all};
pub(super) use rule_search::{BinCondition, RuleObjective, convert_from_terms, convert_to_terms};
pub(super) use thresholds::refine_thresholds;
