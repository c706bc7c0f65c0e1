//! Builds lists of indices and selects items by index.

/// 2⁶⁴ divided by the golden ratio: the multiplier of Fibonacci hashing.
const FIBONACCI_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
/// Keeps the high 24 bits of a Fibonacci hash, which are the best mixed.
const HASH_SHIFT: u32 = 40;
/// Indices per chunk of [`split_index_range`], so that a chunk and its rows fit in the CPU cache.
const INDEX_CHUNK_SIZE: usize = 32_768;

/// Returns at most `max_count` ascending indices from `0..count`, one from each of as many equal intervals.
pub fn sample_systematically(count: usize, max_count: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let sample_size = count.min(max_count);
    (0..sample_size).map(move |interval| {
        let interval = interval as u64;
        let start = interval * count as u64 / sample_size as u64;
        let end = (interval + 1) * count as u64 / sample_size as u64;
        // A hashed offset avoids aliasing with periodic row orders, such as alternating classes.
        let hash = interval.wrapping_mul(FIBONACCI_MULTIPLIER) >> HASH_SHIFT;
        (start + hash % (end - start)) as usize
    })
}

/// Splits `0..count` into cache-sized chunks of consecutive indices.
pub fn split_index_range(count: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..count)
        .step_by(INDEX_CHUNK_SIZE)
        .map(move |start| (start..count.min(start + INDEX_CHUNK_SIZE)).collect())
}

/// Returns the indices at which `mask` is `true`.
pub fn find_true_indices(mask: impl IntoIterator<Item = bool>) -> Vec<usize> {
    mask.into_iter()
        .enumerate()
        .filter_map(|(index, is_set)| is_set.then_some(index))
        .collect()
}

/// Partitions `indices` into `group_count` groups by `keys[index]`, preserving their order.
///
/// # Panics
///
/// If a key is not less than `group_count`.
#[inline(never)]
pub fn group_by_key(indices: &[usize], keys: &[u16], group_count: usize) -> Vec<Vec<usize>> {
    // Twice the mean group size avoids most reallocations.
    let mut groups: Vec<Vec<usize>> = (0..group_count)
        .map(|_| Vec::with_capacity(2 * indices.len() / group_count))
        .collect();
    for &index in indices {
        groups[usize::from(keys[index])].push(index);
    }
    groups
}

/// Returns clones of the `items` at `indices`.
#[inline(never)]
pub fn gather<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}

/// Applies `transform` to a `chunk` of one to four items, repeating the last item to fill a four-wide kernel.
#[inline(always)]
pub(crate) fn pad_to_four<T: Copy, U>(chunk: &[T], transform: impl Fn(T) -> U) -> [U; 4] {
    std::array::from_fn(|index| transform(chunk[index.min(chunk.len() - 1)]))
}
