//! The two-class problem of one class against all others.

use crate::dataset::{Dataset, MISSING};
use crate::error::{Error, Result};
use crate::text::join_truncated;

/// The labels of a one-vs-rest problem.
#[derive(Clone, Copy)]
pub struct OneVsRest {
    pub class: u16,
    /// The other class of two, or else a class that is appended to the table's.
    pub rest_class: u16,
}

impl OneVsRest {
    /// # Errors
    ///
    /// [`Error::UnknownName`] if `classes` does not contain `class_name`.
    pub fn new(classes: &[String], class_name: &str) -> Result<Self> {
        let Some(class) = classes.iter().position(|name| name == class_name) else {
            return Err(Error::UnknownName {
                kind: "class",
                name: class_name.to_owned(),
                known: join_truncated(classes.to_vec()),
            });
        };
        let rest_class = if classes.len() == 2 { 1 - class } else { classes.len() };
        Ok(Self {
            class: class as u16,
            rest_class: rest_class as u16,
        })
    }

    /// Replaces every label other than `class` with `rest_class`.
    pub fn merge_labels(self, labels: &mut [u16]) {
        for label in labels {
            if ![self.class, MISSING].contains(label) {
                *label = self.rest_class;
            }
        }
    }

    /// Merges the labels of `data`, and names the class of the rest if it is new. Class indices are unchanged.
    pub fn merge_classes(self, data: &mut Dataset) {
        self.merge_labels(&mut data.labels);
        if usize::from(self.rest_class) == data.classes.len() {
            data.classes
                .push(format!("not {}", data.classes[usize::from(self.class)]));
        }
    }
}
