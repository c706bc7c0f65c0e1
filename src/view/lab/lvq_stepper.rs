//! The frames of the paper's LVQ1 runs.

use std::sync::Arc;

use super::Stepper;
use crate::dataset::{Dataset, MISSING};
use crate::error::Result;
use crate::experiment::{Opened, Settings};
use crate::filter::{FilterData, FilterStepper, Lvq};
use crate::math::{Matrix, sample_systematically};
use crate::preset::Preset;
use crate::text::{format_count, format_integer, format_significant, format_with_scale, quote_text};
use crate::view::decision_grid::DecisionGrid;
use crate::view::projection::PlaneTransform;
use crate::view::training_frame::{ErrorCurve, FrameData, PrototypeView, TrainingFrame};

/// The number of rows from which the purity of the Voronoi cells is estimated.
const PURITY_SAMPLE_SIZE: usize = 5000;
/// The number of leading features that the update rule shows.
const SHOWN_FEATURE_COUNT: usize = 2;

pub(super) struct LvqStepper {
    opened: Arc<Opened>,
    transform: PlaneTransform,
    stepper: FilterStepper,
    errors: ErrorCurve,
}

impl LvqStepper {
    pub fn new(opened: Arc<Opened>, settings: &Settings) -> Result<Self> {
        opened.require_label("The filter")?;
        let data = FilterData::new(opened.encode_features(), &opened.data.labels, opened.data.classes.len());
        let stepper = FilterStepper::new(data, &settings.filter.check(Preset::Paper)?, settings.seed("filter"));
        let errors = ErrorCurve::new("step", "training error (%)", stepper.current_run.step_count() as f64);
        Ok(Self {
            transform: PlaneTransform::new(&opened),
            opened,
            stepper,
            errors,
        })
    }

    /// Formats the latest update, in which `row` moved `prototype` from `previous_vector`, in the table's units.
    fn format_update_rule(&self, (row, prototype): (usize, usize), previous_vector: &[f32]) -> String {
        let run = &self.stepper.current_run;
        let scales = &self.opened.encoder.scales;
        let format_vector = |vector: &[f32]| {
            let values = vector.iter().zip(scales).take(SHOWN_FEATURE_COUNT);
            let texts = Vec::from_iter(
                values.map(|(&value, scale)| format_with_scale(scale.unstandardize(value), scale.std_dev)),
            );
            format!(
                "({}{})",
                texts.join(", "),
                if scales.len() > SHOWN_FEATURE_COUNT {
                    ", …"
                } else {
                    ""
                }
            )
        };
        let sign = if run.lvq.classes()[prototype] == self.opened.data.labels[row] {
            '+'
        } else {
            '−'
        };
        let previous = format_vector(previous_vector);
        format!(
            "w ← w {sign} η · (x − w)\n= {previous} {sign} {} · ({} − {previous})\n= {}",
            format_significant(run.get_learning_rate().into()),
            format_vector(self.opened.encode_rows(&[row]).row(0)),
            format_vector(run.lvq.prototypes().row(prototype))
        )
    }
}

impl Stepper for LvqStepper {
    fn step(&mut self, row_count: usize) -> Option<TrainingFrame> {
        let previous_prototypes = self.stepper.current_run.lvq.prototypes();
        let previous_step_count = self.stepper.current_run.completed_step_count();
        let last_update = if row_count > 0 {
            Some(self.stepper.step(row_count)?)
        } else {
            None
        };
        let single_update = last_update.filter(|_| row_count == 1);
        let run = &self.stepper.current_run;
        let (prototypes, error) = create_prototype_views(&run.lvq, &self.opened, &self.transform);
        self.errors.push(run.completed_step_count() as f64, 100.0 * error);
        // The first step of a later run has other prototypes than `previous_prototypes`.
        let update_rule = match single_update.filter(|_| run.completed_step_count() == previous_step_count + 1) {
            Some(update @ (_, prototype)) => self.format_update_rule(update, previous_prototypes.row(prototype)),
            None => format!(
                "w ← w ± η · (x − w), with η = {}\n+ if the row x and its nearest prototype w share a class, − if not",
                format_significant(run.get_learning_rate().into())
            ),
        };
        Some(TrainingFrame {
            caption: describe_filter_step(&self.stepper, single_update, &self.opened.data),
            update_rule,
            curves: vec![self.errors.clone()],
            rules: None,
            is_last: self.stepper.finished_run_count == self.stepper.run_count(),
            data: FrameData::Prototypes {
                prototypes,
                cells: assign_grid_cells(&run.lvq, &self.opened, &self.transform),
                last: single_update,
                weights: self.stepper.compute_weights(),
            },
        })
    }
}

/// Returns the prototypes, and the fraction of the sampled rows whose nearest prototype is of another class.
fn create_prototype_views(lvq: &Lvq, opened: &Opened, transform: &PlaneTransform) -> (Vec<PrototypeView>, f64) {
    let labels = &opened.data.labels;
    let classes = lvq.classes();
    let sample = sample_systematically(labels.len(), PURITY_SAMPLE_SIZE);
    let rows: Vec<usize> = sample.filter(|&row| labels[row] != MISSING).collect();
    let mut row_counts = vec![0; classes.len()];
    let mut match_counts = vec![0; classes.len()];
    for (&row, cell) in rows.iter().zip(lvq.assign_cells(&opened.encode_rows(&rows))) {
        let cell = usize::from(cell);
        row_counts[cell] += 1;
        if labels[row] == classes[cell] {
            match_counts[cell] += 1;
        }
    }
    let prototypes = lvq.prototypes();
    let views = prototypes.rows().enumerate().map(|(cell, vector)| PrototypeView {
        position: transform.project(opened, vector),
        class: classes[cell],
        purity: (row_counts[cell] > 0).then(|| match_counts[cell] as f32 / row_counts[cell] as f32),
    });
    (
        views.collect(),
        1.0 - f64::from(match_counts.iter().sum::<i32>()) / rows.len().max(1) as f64,
    )
}

/// Returns the nearest prototype for each grid cell. Works one grid row at a time, which bounds the memory for wide tables.
fn assign_grid_cells(lvq: &Lvq, opened: &Opened, transform: &PlaneTransform) -> Vec<u16> {
    let centers = (0..DecisionGrid::RESOLUTION).map(|index| (index as f32 + 0.5) / DecisionGrid::RESOLUTION as f32);
    let mut cells = Vec::new();
    for y in centers.clone() {
        let features = centers
            .clone()
            .flat_map(|x| transform.unproject(opened, [x, y]))
            .collect();
        cells.extend(lvq.assign_cells(&Matrix::new(opened.encoder.scales.len(), features)));
    }
    cells
}

fn describe_filter_step(stepper: &FilterStepper, update: Option<(usize, usize)>, data: &Dataset) -> String {
    let prototype_classes = stepper.current_run.lvq.classes();
    let completed_step_count = stepper.current_run.completed_step_count();
    let step_count = stepper.current_run.step_count();
    let is_run_finished = completed_step_count == step_count;
    let run_number = if is_run_finished {
        stepper.finished_run_count
    } else {
        stepper.finished_run_count + 1
    };
    let run = format!("Run {run_number} of {}", stepper.run_count());
    if completed_step_count == 0 {
        return format!(
            "{run}: {} start on rows drawn at random.",
            format_count(prototype_classes.len(), "prototype")
        );
    }
    if is_run_finished {
        return format!("{run} is over: each row's weight takes in its class's share of its cell.");
    }
    let step = format!("{run}, step {}", format_integer(completed_step_count as usize));
    let Some((row, prototype)) = update else {
        return format!("{step} of {}.", format_integer(step_count as usize));
    };
    let label = data.labels[row];
    let class = quote_text(&data.classes[usize::from(label)]);
    if label == prototype_classes[prototype] {
        format!("{step}: a row of {class} pulls its nearest prototype, which is of its class.")
    } else {
        format!("{step}: a row of {class} pushes its nearest prototype, which is of another class.")
    }
}
