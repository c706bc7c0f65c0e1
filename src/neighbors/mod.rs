//! Nearest-prototype search on quantized rows, and k-means clustering that uses it.

mod cluster_index;
mod codebook;
mod kmeans;
mod quantized;
mod search;
mod tiled_codebook;
mod top_k;

pub use codebook::Codebook;
pub use kmeans::fit_kmeans;
pub use quantized::QuantizedMatrix;
pub use search::{find_nearest, find_nearest_quantized, find_two_nearest};
