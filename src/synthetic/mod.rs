//! Synthetic datasets: seeded generators and painted points.

mod balance_test;
mod generators;
mod painting;
mod settings;

pub use balance_test::generate_balance_test;
pub use generators::{
    generate_half_ball, generate_moons, generate_one_gaussian, generate_spirals, generate_two_regions, generate_xor,
};
pub use painting::Painting;
pub use settings::{GeneratorParams, GeneratorSettings};
