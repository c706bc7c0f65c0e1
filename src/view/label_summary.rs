//! The class sizes, with notes on rows and classes that cannot be learned from.

use serde::Serialize;

use crate::dataset::count_codes;
use crate::text::{format_count, join_truncated, quote_text, select_plural};

/// The state of the labels.
#[derive(Serialize, tsify::Tsify)]
pub struct LabelSummary {
    /// The number of rows in each class.
    pub class_sizes: Vec<usize>,
    /// Notes on unlabeled rows and on classes with one row.
    pub warnings: Vec<String>,
}

impl LabelSummary {
    pub(super) fn new(labels: &[u16], classes: &[String]) -> Self {
        let class_sizes = count_codes(labels, classes.len());
        let mut warnings = Vec::new();
        let unlabeled_count = labels.len() - class_sizes.iter().sum::<usize>();
        if unlabeled_count > 0 && !classes.is_empty() {
            let subject = format_count(unlabeled_count, "row");
            let verb = select_plural(unlabeled_count, "has no label; it is", "have no label; they are");
            warnings.push(format!(
                "{subject} {verb} kept and given a suggested class, but not learned from."
            ));
        }
        let singletons = classes.iter().zip(&class_sizes).filter(|&(_, &size)| size == 1);
        let names = Vec::from_iter(singletons.map(|(class, _)| quote_text(class)));
        if !names.is_empty() {
            warnings.push(format!(
                "Only one row has the class {}, which is too few to judge or to test.",
                join_truncated(names)
            ));
        }
        Self { class_sizes, warnings }
    }
}
