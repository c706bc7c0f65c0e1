//! The kinds of problem that an audit reports.

/// A problem in a table. A `feature` indexes the dataset's columns; where it is optional, `None` denotes the label.
#[derive(Clone, Debug)]
pub enum Finding {
    /// Rows that equal an earlier row in all features and the label. `originals` has that row for each of `copies`.
    Duplicates { copies: Vec<usize>, originals: Vec<usize> },
    /// Rows that have equal features but different labels.
    ConflictingDuplicates { rows: Vec<usize> },
    /// Values far outside `range`, which holds the other values. Multiplying them by 10^`exponent` would bring them into it.
    Outliers {
        feature: usize,
        rows: Vec<usize>,
        range: [f64; 2],
        exponent: Option<i32>,
    },
    /// Rows far from every unit of the map.
    FarRows { rows: Vec<usize> },
    /// A value that probably means "missing".
    MissingCode { feature: Option<usize>, rows: Vec<usize> },
    /// A rare level that nearly equals the frequent level `intended_level`.
    Spelling {
        feature: Option<usize>,
        rows: Vec<usize>,
        intended_level: String,
    },
    /// Features that alone predict the label, with this mean recall over the classes.
    Leak {
        features: Vec<usize>,
        balanced_accuracy: f64,
    },
}
