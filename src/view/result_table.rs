//! Tables of formatted results, which the page and the HTML report both show.

use serde::{Deserialize, Serialize};

use super::evaluation_report::ComparisonReport;
use super::filter_report::FilterReport;
use super::map_report::MapReport;
use crate::error::Result;
use crate::evaluate::ClassificationReport;
use crate::table::{CsvTarget, Table, write_csv};
use crate::text::{format_integer, format_percent};

/// A table of text cells. The first cell of each row is that row's heading.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct ResultTable {
    /// The table's accessible name.
    pub title: String,
    /// The column headings.
    pub headings: Vec<String>,
    /// The rows, each with one cell for each heading.
    pub rows: Vec<Vec<String>>,
}

impl ResultTable {
    /// A table whose `rows` each have one cell for each of `headings`.
    pub fn new(title: &str, headings: &[&str], rows: Vec<Vec<String>>) -> Self {
        Self {
            title: title.to_owned(),
            headings: headings.iter().map(|&heading| heading.to_owned()).collect(),
            rows,
        }
    }

    /// Writes the table as CSV for `target`.
    pub fn write_csv(&self, target: CsvTarget, output: impl std::io::Write) -> Result<()> {
        let table = Table::from_rows(std::iter::once(&self.headings).chain(&self.rows).cloned())?;
        Ok(write_csv(&table, 0..table.row_count(), &[], target, output)?)
    }

    /// The removal counts, with one row for each of `classes`, in order.
    pub fn from_removals(report: &FilterReport, classes: &[String]) -> Self {
        let rows = classes.iter().zip(&report.removals).map(|(class, counts)| {
            let kept_percent = match counts.row_count {
                0 => String::new(),
                row_count => format_percent(1.0 - counts.removed_count as f64 / row_count as f64),
            };
            vec![
                class.clone(),
                format_integer(counts.row_count),
                format_integer(counts.mislabeled_count),
                format_integer(counts.possibly_mislabeled_count),
                format_integer(counts.overlap_count),
                kept_percent,
            ]
        });
        Self::new(
            "Losses by class",
            &["Class", "Rows", "Probably wrong", "Possibly wrong", "Overlap", "Kept"],
            rows.collect(),
        )
    }

    /// The quality measures, with one row for each map. Class measures are included only if `is_labeled`.
    pub fn from_map_quality(report: &MapReport, is_labeled: bool) -> Self {
        let mut headings = vec!["Map of", "Rows"];
        if is_labeled {
            headings.extend(["Cell purity", "Mixed cells", "Class border"]);
        }
        headings.extend(["Empty cells", "Quantization error", "Topographic error"]);
        let rows = report
            .qualities
            .iter()
            .zip(["All rows", "Kept rows"])
            .map(|(quality, name)| {
                let mut cells = vec![name.to_owned(), format_integer(quality.row_count)];
                if is_labeled {
                    cells.extend([
                        format_percent(quality.purity),
                        format_integer(quality.mixed_unit_count),
                        format_integer(quality.boundary_edge_count),
                    ]);
                }
                cells.extend([
                    format_integer(quality.empty_unit_count),
                    format!("{:.3}", quality.quantization_error),
                    format_percent(quality.topographic_error),
                ]);
                cells
            });
        Self::new("Quality of the maps", &headings, rows.collect())
    }

    /// The clusters of the map, with one row for each.
    pub fn from_clusters(report: &MapReport) -> Self {
        let rows = report.clusters.iter().zip(1_usize..).map(|(cluster, number)| {
            vec![
                number.to_string(),
                format_integer(cluster.row_count),
                cluster.conditions.join(", "),
                cluster.class_mix.clone(),
            ]
        });
        let has_classes = report.clusters.iter().any(|cluster| !cluster.class_mix.is_empty());
        Self::new(
            "Clusters",
            &[
                "Cluster",
                "Rows",
                "Conditions",
                if has_classes { "Classes" } else { "" },
            ],
            rows.collect(),
        )
    }

    /// The accuracies with and without the filter, with one row for each classifier and one for the baseline.
    pub fn from_comparison(report: &ComparisonReport) -> Self {
        let mut rows = Vec::from_iter(report.classifiers.iter().map(|scores| {
            vec![
                scores.classifier.clone(),
                format_accuracy(&scores.unfiltered),
                format_accuracy(&scores.filtered),
            ]
        }));
        rows.push(vec![
            "Commonest class".to_owned(),
            format_accuracy(&report.baseline),
            String::new(),
        ]);
        Self::new(
            "Accuracy with and without the filter",
            &["Classifier", "Learning from all rows", "From the kept rows"],
            rows,
        )
    }
}

fn format_accuracy(metrics: &ClassificationReport) -> String {
    format!(
        "{} ± {:.1}",
        format_percent(metrics.accuracy),
        100.0 * metrics.accuracy_std
    )
}
