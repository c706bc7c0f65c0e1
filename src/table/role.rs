//! The roles that a column can have.

use serde::{Deserialize, Serialize};

/// How a column is used in training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The class of each row.
    Label,
    /// A numeric feature.
    Number,
    /// A categorical feature.
    Category,
    /// Rows with equal values are assigned to the same cross-validation fold.
    Group,
    /// Displayed and exported, but ignored in training.
    Ignored,
}
