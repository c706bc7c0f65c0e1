//! Fixtures and helpers that the integration tests share.

use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;
use siftmap::Result;
use siftmap::experiment::{Experiment, Opened, Phase, Sample, Settings};
use siftmap::formats::{Link, predict_table};
use siftmap::math::Threads;
use siftmap::math::random::{Rng, Seed};
use siftmap::rules::{FittedNetwork, Network};
use siftmap::table::{CsvTarget, DataSettings, Table};
use siftmap::view::{Scene, SceneUpdate, TableView};

/// Parses settings in link syntax, such as `preset=paper&filter.runs=5`.
pub fn parse_settings(query: &str) -> Settings {
    Link::decode(&format!("file=none&{query}")).unwrap().settings
}

/// Returns the CSV of the sample `name`.
pub fn load_sample(name: &str) -> String {
    generate_sample(name, "")
}

/// Returns the CSV of the sample `name` under the settings in `query`.
pub fn generate_sample(name: &str, query: &str) -> String {
    String::from_utf8(Sample::find(name).unwrap().bytes(&parse_settings(query)).unwrap()).unwrap()
}

/// Returns `csv` with the predictions of `network` added.
pub fn predict_csv(network: &Network, csv: &str, should_impute: bool) -> Result<Vec<u8>> {
    let read_table = |settings: &DataSettings| Table::read(csv.as_bytes(), settings);
    let mut output = Vec::new();
    predict_table(
        network,
        read_table,
        &DataSettings::default(),
        should_impute,
        CsvTarget::Standard,
        &mut output,
    )?;
    Ok(output)
}

/// Returns a configuration that generates the same `case_count` cases on every run.
pub fn create_proptest_config(case_count: u32) -> ProptestConfig {
    ProptestConfig {
        cases: case_count,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn try_open(bytes: impl AsRef<[u8]>, query: &str) -> Result<Opened> {
    let settings = parse_settings(query);
    Opened::new(Table::read(bytes.as_ref(), &settings.table)?, &settings)
}

/// An experiment with a scene that shows its results.
pub struct TestExperiment {
    pub experiment: Experiment,
    pub scene: Scene,
    pub settings: Settings,
}

impl TestExperiment {
    pub fn open(bytes: impl AsRef<[u8]>, query: &str) -> Self {
        Self::open_with_settings(bytes, parse_settings(query))
    }

    pub fn open_with_settings(bytes: impl AsRef<[u8]>, settings: Settings) -> Self {
        let opened = Opened::new(Table::read(bytes.as_ref(), &settings.table).unwrap(), &settings).unwrap();
        Self {
            scene: Scene::new(TableView::new(&opened)),
            experiment: Experiment::new(opened),
            settings,
        }
    }

    pub fn run_phases(mut self, phases: &[Phase]) -> Self {
        for &phase in phases {
            let result =
                pollster::block_on(self.experiment.run(phase, &self.settings, &Threads::QUIET, |_| {})).unwrap();
            let update = SceneUpdate::from_result(result, &self.experiment.opened, &self.settings).unwrap();
            self.scene.apply(update, &self.settings).unwrap();
        }
        self
    }

    /// Opens a table and runs the filter.
    pub fn run_filter(bytes: impl AsRef<[u8]>, query: &str) -> Self {
        Self::open(bytes, query).run_phases(&[Phase::Filter])
    }

    /// Opens a table and fits rules to all rows.
    pub fn fit_rules(bytes: impl AsRef<[u8]>, query: &str) -> Self {
        Self::open(bytes, &format!("rules.rows=all&{query}")).run_phases(&[Phase::Rules])
    }

    pub fn weights(&self) -> &[f32] {
        &self.experiment.weights.as_ref().unwrap().weights
    }

    pub fn fitted_network(&self) -> &FittedNetwork {
        self.experiment.learned().unwrap()
    }

    /// The fraction of the rows of the class `class_name` that are kept.
    pub fn class_kept_fraction(&self, class_name: &str) -> f64 {
        let class = self.scene.classes().iter().position(|name| name == class_name).unwrap();
        let counts = &self.scene.create_filter_report().unwrap().removals[class];
        1.0 - counts.removed_count as f64 / counts.row_count as f64
    }

    /// The fraction of all rows that are kept.
    pub fn kept_fraction(&self) -> f64 {
        self.scene.create_filter_report().unwrap().kept_count as f64 / self.scene.row_count() as f64
    }
}

/// Generates Gaussian blobs as CSV. Each of `blobs` is a class name, a row count, a center and a standard deviation.
pub fn generate_blobs(seed: u32, blobs: &[(&str, usize, &[f64], f64)]) -> String {
    let mut rng = Seed::new(seed).to_rng();
    let (_, _, first_center, _) = blobs[0];
    let mut csv: String = (0..first_center.len()).map(|feature| format!("f{feature},")).collect();
    csv += "class\n";
    for &(class_name, row_count, center, std_dev) in blobs {
        for _ in 0..row_count {
            for mean in center {
                csv += &format!("{:.3},", mean + std_dev * rng.sample_standard_normal());
            }
            csv += &format!("{class_name}\n");
        }
    }
    csv
}

/// Generates CSV with `header` and `row_count` lines from `generate_line`.
pub fn generate_csv(
    seed: u32,
    header: &str,
    row_count: usize,
    mut generate_line: impl FnMut(&mut Rng) -> String,
) -> String {
    let mut rng = Seed::new(seed).to_rng();
    let lines = (0..row_count).map(|_| generate_line(&mut rng) + "\n");
    format!("{header}\n{}", String::from_iter(lines))
}

pub fn compute_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

/// Returns the cells of the column `name` in `csv`.
pub fn read_column(csv: impl AsRef<[u8]>, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_ref());
    let index = reader
        .headers()
        .unwrap()
        .iter()
        .position(|heading| heading == name)
        .unwrap();
    reader
        .records()
        .map(|record| record.unwrap()[index].to_owned())
        .collect()
}
