//! Seeded random numbers that are identical on every platform.
//!
//! Indices are drawn as `u32` and transcendental functions come from libm, because the width of `usize` and the results
//! of the standard library's functions depend on the platform.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::statistics::find_weighted_quantile;

/// Identifies one stream of random numbers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Seed(u64);

impl Seed {
    /// Creates the root seed of an experiment.
    pub fn new(seed: u32) -> Self {
        Self(seed.into())
    }

    /// Derives an independent seed by hashing `name`.
    pub fn derive_named(self, name: &str) -> Self {
        Self(xxh3_64_with_seed(name.as_bytes(), self.0))
    }

    /// Derives an independent seed by hashing `index`.
    pub fn derive_indexed(self, index: usize) -> Self {
        Self(xxh3_64_with_seed(&(index as u64).to_le_bytes(), self.0))
    }

    /// Creates a generator at the start of this seed's stream.
    pub fn to_rng(self) -> Rng {
        Rng(Pcg32::seed_from_u64(self.0))
    }
}

/// A pseudorandom number generator (PCG32).
#[derive(Clone, Debug)]
pub struct Rng(Pcg32);

impl Rng {
    /// Draws uniformly from `0..count`.
    ///
    /// # Panics
    ///
    /// If `count` is zero.
    pub fn sample_uniform_index(&mut self, count: usize) -> usize {
        self.0.random_range(0..count as u32) as usize
    }

    /// Draws uniformly from `0.0..1.0`.
    pub fn sample_uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// Draws uniformly from `low..high`.
    pub fn sample_uniform_range(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.sample_uniform()
    }

    /// Draws from the standard normal distribution with the Box-Muller transform.
    pub fn sample_standard_normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.sample_uniform())).sqrt();
        let angle = TAU * self.sample_uniform();
        radius * libm::cos(angle)
    }

    /// Draws one of `items` uniformly.
    ///
    /// # Panics
    ///
    /// If `items` is empty.
    pub fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.sample_uniform_index(items.len())]
    }

    /// Draws an index with probability proportional to `weights[index]`. Returns 0 if all weights are zero.
    pub fn sample_weighted_index(&mut self, weights: &[f32]) -> usize {
        find_weighted_quantile(weights, self.sample_uniform())
    }

    /// Shuffles `items` in place.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }

    /// Returns at most `max_count` of `items` in random order, by a partial Fisher-Yates shuffle.
    #[inline(never)]
    pub fn sample_without_replacement<T>(&mut self, mut items: Vec<T>, max_count: usize) -> Vec<T> {
        let sample_size = max_count.min(items.len());
        for index in 0..sample_size {
            let offset = self.sample_uniform_index(items.len() - index);
            items.swap(index, index + offset);
        }
        items.truncate(sample_size);
        items
    }
}
