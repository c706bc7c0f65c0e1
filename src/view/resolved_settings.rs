//! Settings as the algorithms resolve them, for the page's controls.

use serde::Serialize;

use crate::dataset::{DEFAULT_BAND_COUNT, DEFAULT_SAMPLE_RATE_HZ, DEFAULT_SEGMENT_SECONDS};
use crate::experiment::Settings;
use crate::filter::{FilterParams, FilterSettings};
use crate::map::SomAlgorithm;
use crate::preset::Preset;
use crate::rules::{RuleParams, RuleSettings, Shape, TrainingRows};

/// The effective values of the settings, and the defaults that the controls show as placeholders.
#[derive(Serialize, tsify::Tsify)]
pub struct ResolvedSettings {
    /// The effective seed.
    pub seed: u32,
    /// The effective node shapes; the preset's if the setting is invalid.
    pub shapes: Vec<Shape>,
    /// The effective training rows of the rules.
    pub training_rows: TrainingRows,
    /// The preset's filter parameters.
    pub default_filter: FilterParams,
    /// The filter parameters of the `paper` preset, whose runs the lab shows.
    pub paper_filter: FilterParams,
    /// The effective training algorithm of the map.
    pub map_algorithm: SomAlgorithm,
    /// The preset's rule parameters.
    pub default_rules: RuleParams,
    /// The default sampling rate of recordings, in hertz.
    pub default_sampling_rate: f64,
    /// The default segment length of recordings, in seconds.
    pub default_segment_seconds: f64,
    /// The default number of frequency bands.
    pub default_band_count: usize,
    /// The threshold that also removes the rows where classes overlap.
    pub overlap_threshold: f64,
    /// Every node shape.
    pub all_shapes: Vec<Shape>,
}

impl ResolvedSettings {
    /// Resolves `settings` under their preset.
    pub fn new(settings: &Settings) -> Self {
        let preset = settings.preset();
        let default_rules = RuleSettings::default()
            .resolve_params(preset)
            .expect("the default rule settings are valid");
        let get_default_filter = |preset| {
            FilterSettings::default()
                .check(preset)
                .expect("the default filter settings are valid")
        };
        // Resolved alone, so that an error in another rule setting does not hide the shapes.
        let shape_settings = RuleSettings {
            shapes: settings.rules.shapes.clone(),
            explain: settings.rules.explain.clone(),
            ..RuleSettings::default()
        };
        Self {
            seed: settings.seed.unwrap_or(Settings::DEFAULT_SEED),
            shapes: shape_settings
                .resolve_params(preset)
                .unwrap_or_else(|_| default_rules.clone())
                .shapes,
            training_rows: settings.rules.rows.unwrap_or(TrainingRows::Kept),
            default_filter: get_default_filter(preset),
            paper_filter: get_default_filter(Preset::Paper),
            map_algorithm: settings.map.resolve_algorithm(preset),
            default_rules,
            default_sampling_rate: DEFAULT_SAMPLE_RATE_HZ,
            default_segment_seconds: DEFAULT_SEGMENT_SECONDS,
            default_band_count: DEFAULT_BAND_COUNT,
            overlap_threshold: FilterParams::OVERLAP_THRESHOLD,
            all_shapes: Shape::ALL.to_vec(),
        }
    }
}
