//! An experiment on the command line, with progress and summaries on standard error.

use std::io::{Write, stderr};

use indicatif::{ProgressBar, ProgressStyle};
use siftmap::Result;
use siftmap::experiment::{Experiment, Opened, Phase, Settings};
use siftmap::math::Threads;
use siftmap::table::Table;
use siftmap::view::{Scene, SceneUpdate, TableView};

const PROGRESS_STEPS: u64 = 1000;
const MAX_PRINTED_FINDINGS: usize = 4;

pub struct Session {
    pub experiment: Experiment,
    pub scene: Scene,
    pub settings: Settings,
}

impl Session {
    /// Opens the table in `bytes`, and prints its summary and its first findings.
    pub fn open(bytes: Vec<u8>, settings: Settings) -> Result<Self> {
        let session = Self::open_without_findings(bytes, settings)?;
        let findings = &session.scene.table.findings;
        for finding in findings.iter().take(MAX_PRINTED_FINDINGS) {
            print_summary(&format!("  {}", finding.message), &[]);
        }
        if findings.len() > MAX_PRINTED_FINDINGS {
            print_summary("  `siftmap audit` lists more findings.", &[]);
        }
        Ok(session)
    }

    /// Opens the table in `bytes` and prints its summary. Invalid settings are rejected before any training.
    pub fn open_without_findings(bytes: Vec<u8>, settings: Settings) -> Result<Self> {
        settings.validate()?;
        let opened = Opened::new(Table::read(bytes, &settings.table)?, &settings)?;
        settings.resolve_map_params(opened.data.row_count(), &opened.pca)?;
        let mut scene = Scene::new(TableView::new(&opened));
        scene.apply_settings(&settings)?;
        let overview = &scene.table.overview;
        let mut warnings = Vec::from_iter(overview.describe_label_guess());
        warnings.extend(scene.summarize_labels().warnings);
        warnings.extend_from_slice(&overview.warnings);
        print_summary(&overview.summary, &warnings);
        Ok(Self {
            experiment: Experiment::new(opened),
            scene,
            settings,
        })
    }

    /// Runs `phase` and prints its summary.
    pub fn run_phase(&mut self, phase: Phase) -> Result<()> {
        let result = run_with_progress(&format!("{phase:?}"), async |pool| {
            self.experiment.run(phase, &self.settings, pool, |_| {}).await
        })?;
        let update = SceneUpdate::from_result(result, &self.experiment.opened, &self.settings)?;
        self.scene.apply(update, &self.settings)?;
        let report = self.scene.create_report();
        match phase {
            Phase::Filter if let Some(filter) = report.filter => print_summary(&filter.summary, &filter.warnings),
            Phase::Map if let Some(map) = report.map => print_summary(&map.summary, &[]),
            Phase::Rules if let Some(rules) = report.rules => {
                let method = report.score.map(|score| score.summary);
                let notes = rules.details.into_iter().chain(method).chain(rules.warnings);
                print_summary(&rules.summary, &Vec::from_iter(notes));
            }

            Phase::Compare if let Some(comparison) = report.comparison => print_summary(&comparison.summary, &[]),
            _ => {}
        }
        Ok(())
    }
}

/// Runs `task` on all cores under a progress bar, which is shown only on a terminal.
pub fn run_with_progress<T>(label: &str, task: impl AsyncFnOnce(&Threads) -> T) -> T {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%").expect("the progress template is valid");
    let bar = ProgressBar::new(PROGRESS_STEPS)
        .with_style(style)
        .with_message(label.to_owned());
    let on_progress = |fraction: f32| bar.set_position((PROGRESS_STEPS as f32 * fraction) as u64);
    let result = pollster::block_on(task(&Threads::new(&on_progress)));
    bar.finish_and_clear();
    result
}

/// Prints to standard error. A failure, such as a closed pipe, does not affect the results and is ignored.
pub fn print_summary(summary: &str, warnings: &[String]) {
    let mut text = format!("{summary}\n");
    for warning in warnings {
        text += &format!("  {warning}\n");
    }
    let _ = stderr().write_all(text.as_bytes());
}
