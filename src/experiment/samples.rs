//! The built-in tables.

use serde::Serialize;

use super::settings::Settings;
use crate::error::{Error, Result};
use crate::filter::FilterParams;
use crate::math::random::Seed;
use crate::preset::Preset;
use crate::rules::TrainingRows;
use crate::synthetic::Painting;
use crate::synthetic::{self, GeneratorParams};

/// A built-in table, which links refer to by name.
#[derive(Clone, Copy, Serialize, tsify::Tsify)]
pub struct Sample {
    /// The identifier in links.
    pub name: &'static str,
    /// The name shown in the page.
    pub title: &'static str,
    /// What the table demonstrates, and its credit.
    pub description: &'static str,
    #[serde(skip)]
    source: SampleSource,
    /// Changes the default settings for this sample.
    #[serde(skip)]
    configure: fn(&mut Settings),
}

#[derive(Clone, Copy)]
enum SampleSource {
    /// A generator with its default parameters.
    Simulated(fn(GeneratorParams, Seed) -> String, GeneratorParams),
    Painted,
    /// A CSV file's bytes. Empty on wasm32, where the page fetches `NAME.csv` on demand.
    File(&'static [u8]),
}

macro_rules! include_sample {
    ($name:literal) => {
        SampleSource::File(if cfg!(target_arch = "wasm32") {
            &[]
        } else {
            include_bytes!(concat!("../../samples/", $name, ".csv"))
        })
    };
}

/// All samples. The first is the page's default table.
pub const SAMPLES: [Sample; 14] = [
    Sample {
        name: "two-regions",
        title: "Two overlapping classes",
        description: "Simulated, after the first example of Sommer & Golz: each class lies in two regions that overlap the other's.",
        source: SampleSource::Simulated(
            synthetic::generate_two_regions,
            GeneratorParams {
                row_count: 2000,
                overlap: 0.5,
                feature_count: 2,
            },
        ),
        configure: |settings| settings.filter.threshold = Some(FilterParams::OVERLAP_THRESHOLD),
    },
    Sample {
        name: "iris",
        title: "Iris flowers",
        description: "Three species, measured by E. Anderson and published by R. A. Fisher. UCI Machine Learning Repository, CC BY 4.0.",
        source: include_sample!("iris"),
        configure: |_| {},
    },
    Sample {
        name: "wisconsin",
        title: "Wisconsin breast cancer",
        description: "Cell samples graded by W. Wolberg, University of Wisconsin Hospitals. UCI Machine Learning Repository, CC BY 4.0.",
        source: include_sample!("wisconsin"),
        configure: |settings| settings.rules.rows = Some(TrainingRows::All),
    },
    Sample {
        name: "half-ball",
        title: "Plane and half-ball",
        description: "Simulated, after Duch, Adamczak & Diercksen: a straight border with a half-circle on it, for trying different shapes of node.",
        source: SampleSource::Simulated(
            synthetic::generate_half_ball,
            GeneratorParams {
                row_count: 1400,
                overlap: 0.0,
                feature_count: 2,
            },
        ),
        configure: |settings| {
            settings.rules.shapes = vec!["all".to_owned()];
            settings.rules.target_accuracy = Some(0.98);
            settings.rules.rows = Some(TrainingRows::All);
        },
    },
    Sample {
        name: "balance",
        title: "Balance test (simulated)",
        description: "Simulated sway of 21 subjects, sober and after alcohol. It stands in for the recordings of Sommer & Golz, which are not public.",
        source: SampleSource::Simulated(
            synthetic::generate_balance_test,
            GeneratorParams {
                row_count: 810,
                overlap: 0.5,
                feature_count: 2,
            },
        ),
        configure: |settings| {
            settings.preset = Some(Preset::Paper);
            settings.signals.recording = Some("recording".to_owned());
            settings.table.group = Some("subject".to_owned());
        },
    },
    Sample {
        name: "one-gaussian",
        title: "Nothing to learn",
        description: "Simulated, after Sommer & Golz: both classes come from one Gaussian. Compare the training curve with the held-out one.",
        source: SampleSource::Simulated(
            synthetic::generate_one_gaussian,
            GeneratorParams {
                row_count: 200,
                overlap: 1.0,
                feature_count: 100,
            },
        ),
        configure: |settings| {
            settings.rules.target_accuracy = Some(0.96);
            settings.rules.rows = Some(TrainingRows::All);
        },
    },
    Sample {
        name: "spirals",
        title: "Spirals",
        description: "Simulated: two arms that no few rectangles can follow.",
        source: SampleSource::Simulated(
            synthetic::generate_spirals,
            GeneratorParams {
                row_count: 1000,
                overlap: 0.25,
                feature_count: 2,
            },
        ),
        configure: |_| {},
    },
    Sample {
        name: "moons",
        title: "Moons",
        description: "Simulated: two half circles, each reaching into the other.",
        source: SampleSource::Simulated(
            synthetic::generate_moons,
            GeneratorParams {
                row_count: 600,
                overlap: 0.3,
                feature_count: 2,
            },
        ),
        configure: |_| {},
    },
    Sample {
        name: "xor",
        title: "XOR",
        description: "Simulated: neither feature says anything alone, and together they say it all.",
        source: SampleSource::Simulated(
            synthetic::generate_xor,
            GeneratorParams {
                row_count: 600,
                overlap: 0.1,
                feature_count: 2,
            },
        ),
        configure: |_| {},
    },
    Sample {
        name: "painted",
        title: "Paint your own",
        description: "Points that you paint. They travel in the link.",
        source: SampleSource::Painted,
        configure: |settings| settings.table.numbers = vec!["x".to_owned(), "y".to_owned()],
    },
    Sample {
        name: "wine",
        title: "Wine cultivars",
        description: "Chemical analyses by M. Forina et al. UCI Machine Learning Repository, CC BY 4.0.",
        source: include_sample!("wine"),
        configure: |_| {},
    },
    Sample {
        name: "votes",
        title: "Congressional votes",
        description: "1984 votes from Congressional Quarterly, compiled by J. Schlimmer. UCI Machine Learning Repository, CC BY 4.0.",
        source: include_sample!("votes"),
        configure: |_| {},
    },
    Sample {
        name: "mushroom",
        title: "Mushrooms",
        description: "From the Audubon Society Field Guide, compiled by J. Schlimmer. UCI Machine Learning Repository, CC BY 4.0.",
        source: include_sample!("mushroom"),
        configure: |_| {},
    },
    Sample {
        name: "satellite",
        title: "Satellite images",
        description: "Landsat pixels and their ground cover, from A. Srinivasan. UCI Machine Learning Repository, CC BY 4.0.",
        source: include_sample!("satellite"),
        configure: |_| {},
    },
];

impl Sample {
    /// Returns the sample called `name`.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownName`] if there is no such sample.
    pub fn find(name: &str) -> Result<Self> {
        SAMPLES
            .into_iter()
            .find(|sample| sample.name == name)
            .ok_or_else(|| Error::UnknownName {
                kind: "sample",
                name: name.to_owned(),
                known: crate::text::join_list(SAMPLES.map(|sample| sample.name), "and"),
            })
    }

    /// The sample's default settings.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        (self.configure)(&mut settings);
        settings
    }

    /// Whether the rows are generated from the settings.
    pub fn is_simulated(&self) -> bool {
        !matches!(self.source, SampleSource::File(_))
    }

    /// Returns the generator's parameters under `settings`, or `None` if the sample has no generator.
    pub fn resolve_generator_params(&self, settings: &Settings) -> Result<Option<GeneratorParams>> {
        match self.source {
            SampleSource::Simulated(_, defaults) => settings.generator.resolve_params(defaults).map(Some),
            _ => Ok(None),
        }
    }

    /// The table as CSV.
    ///
    /// # Errors
    ///
    /// If a generator setting is out of range, or the painted points are malformed.
    pub fn bytes(&self, settings: &Settings) -> Result<Vec<u8>> {
        Ok(match self.source {
            SampleSource::Simulated(generate, defaults) => {
                generate(settings.generator.resolve_params(defaults)?, settings.seed("sample")).into()
            }
            SampleSource::Painted => Painting::parse(settings.generator.points.as_deref())?.to_csv().into(),
            SampleSource::File(bytes) => bytes.to_vec(),
        })
    }
}
