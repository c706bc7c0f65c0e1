//! Tooltip text that several figures use.

use crate::math::sort_by_f64_key;
use crate::text::{format_count, format_integer, truncate_text};

/// Maximum number of characters of a class name in a tooltip.
pub(super) const MAX_CLASS_NAME_LENGTH: usize = 40;
/// Maximum number of characters of an axis title in a tooltip.
pub(super) const MAX_AXIS_TITLE_LENGTH: usize = 50;
/// Maximum number of classes that a tooltip lists.
const MAX_LISTED_CLASSES: usize = 5;

/// Formats the total of `class_counts` ("12 rows"), followed by a line for each of the most frequent classes.
pub(super) fn format_class_counts(class_counts: &[usize], class_names: &[String]) -> String {
    let mut classes: Vec<usize> = (0..class_names.len())
        .filter(|&class| class_counts[class] > 0)
        .collect();
    sort_by_f64_key(&mut classes, |&class| -(class_counts[class] as f64));
    let mut text = format_count(class_counts.iter().sum(), "row");
    for class in classes.into_iter().take(MAX_LISTED_CLASSES) {
        let name = truncate_text(&class_names[class], MAX_CLASS_NAME_LENGTH);
        text += &format!("\n{} {name}", format_integer(class_counts[class]));
    }
    text
}
