//! Integration tests of the crate and the command. They form one crate, so that it is linked once.

mod audit;
mod column_types;
mod command;
mod common;
mod decisions;
mod evaluation;
mod explanation;
mod filter;
mod fingerprints;
mod formats;
mod generalization;
mod hand_ins;
mod label_noise;
mod lessons;
mod maps;
mod papers;
mod prediction;
mod projects;
mod rules;
mod table_parsing;
mod training_stepper;
mod workbooks;
