//! Sorting by floating-point keys.

/// The sign bit of an `f64`.
const SIGN_BIT: u64 = 1 << 63;

/// Stably sorts `items` in ascending order of `get_key`.
///
/// The standard library's sorts are monomorphized at each call site, which enlarges the WASM module. All callers of
/// this function share one instantiation.
pub fn sort_by_f64_key<T>(items: &mut Vec<T>, get_key: impl Fn(&T) -> f64) {
    let mut indexed_keys: Vec<(u64, u32)> = items
        .iter()
        .map(|item| to_total_order_key(get_key(item)))
        .zip(0..)
        .collect();
    indexed_keys.sort_unstable();
    let mut unsorted: Vec<Option<T>> = items.drain(..).map(Some).collect();
    items.extend(
        indexed_keys
            .iter()
            .filter_map(|&(_, index)| unsorted[index as usize].take()),
    );
}

/// Maps `value` to an integer whose order is that of [`f64::total_cmp`].
pub fn to_total_order_key(value: f64) -> u64 {
    if value.is_sign_negative() {
        !value.to_bits()
    } else {
        value.to_bits() | SIGN_BIT
    }
}
