//! Learners, and the pools that run them.

pub(super) mod learner;
pub(super) mod pool;
#[cfg(not(target_arch = "wasm32"))]
pub(super) mod threads;
