//! An experiment and its results in one ZIP archive.

use std::io::{Cursor, Read, Write};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::link::Link;
use super::table_ref::TableRef;
use crate::error::{Error, Result};
use crate::evaluate::{Comparison, CvScore, GrowthPoint, SweepPoint, ValidatedNetwork};
use crate::experiment::{PhaseResult, Sample};
use crate::filter::{NoiseEstimate, PAPER_THRESHOLD, RowWeights};
use crate::limits;
use crate::map::Som;
use crate::preset::Preset;
use crate::rules::{FittedNetwork, Network};

const FORMAT_NAME: &str = "siftmap-project";
const FORMAT_VERSION: u32 = 1;
const HEADER_ENTRY: &str = "project.json";
const TABLE_ENTRY: &str = "table";
const RESULTS_ENTRY: &str = "results.json";
const MODEL_ENTRY: &str = "model.json";
/// The offset of the first entry's name in a ZIP archive: the size of a local file header.
const FIRST_ENTRY_NAME_OFFSET: usize = 30;
/// A low deflate level, because the table may be hundreds of megabytes.
const COMPRESSION_LEVEL: i64 = 2;
/// The default threshold of stored `auto` weights that have none of their own.
const IMPLIED_AUTO_THRESHOLD: f64 = 0.25;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// The contents of a project file.
pub struct Project {
    /// The table's name.
    pub name: String,
    /// The settings, including the row overrides.
    pub link: Link,
    /// The table's file, byte for byte.
    pub table: Vec<u8>,
    /// The results that were up to date when the project was saved.
    pub results: Vec<PhaseResult>,
}

/// The schema of [`HEADER_ENTRY`].
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    format: String,
    version: u32,
    name: String,
    link: String,
}

/// The schema of [`RESULTS_ENTRY`].
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredResults {
    filter: Option<StoredWeights>,
    maps: Option<Arc<Vec<Som>>>,
    /// The training accuracy of the network in [`MODEL_ENTRY`].
    accuracy: Option<f64>,
    score: Option<CvScore>,
    growth: Option<Vec<GrowthPoint>>,
    comparison: Option<Comparison>,
    sweep: Option<Vec<SweepPoint>>,
}

#[derive(Serialize, Deserialize)]
struct StoredWeights {
    /// `None` represents NaN, which JSON lacks.
    weights: Vec<Option<f32>>,
    #[serde(rename = "suggested")]
    suggested_labels: Vec<u16>,
    #[serde(rename = "outvoted")]
    is_likely_mislabeled: Vec<bool>,
    /// Absent from the projects of releases up to 0.2.0, as is `noise`.
    default_threshold: Option<f64>,
    noise: Option<NoiseEstimate>,
}

impl Project {
    /// Returns the project file.
    pub fn write(self) -> Result<Vec<u8>> {
        let header = Header {
            format: FORMAT_NAME.to_owned(),
            version: FORMAT_VERSION,
            name: self.name,
            link: self.link.encode_for_sharing()?,
        };
        let (results, model_json) = StoredResults::from_results(self.results);
        let mut entries = vec![
            (HEADER_ENTRY, to_json(&header)),
            (TABLE_ENTRY, self.table),
            (RESULTS_ENTRY, to_json(&results)),
        ];
        if let Some(json) = model_json {
            entries.push((MODEL_ENTRY, json.into_bytes()));
        }
        Ok(write_zip(entries)?)
    }

    /// Reads a project file. Returns `None` if `bytes` is another kind of file.
    ///
    /// # Errors
    ///
    /// If the file is corrupt, too large, or from a later format version.
    pub fn read(bytes: &[u8]) -> Result<Option<Self>> {
        if !is_project(bytes) {
            return Ok(None);
        }
        let mut archive =
            ZipArchive::new(Cursor::new(bytes)).map_err(|_| Error::Project("it is damaged or cut short".to_owned()))?;
        let declared_size = archive.decompressed_size().unwrap_or(0);
        limits::UNCOMPRESSED_BYTES.check(declared_size.try_into().unwrap_or(u64::MAX))?;
        let header = read_header(&mut archive)?;
        let table = read_entry(&mut archive, TABLE_ENTRY)
            .ok_or(Error::Project("its table is damaged or missing".to_owned()))?;
        let mut link = Link::decode_stored(&header.link)?;
        if !matches_sample(&link, &table) {
            link.table = TableRef::from_file(&table);
        }
        // Results can be recomputed, so unreadable ones are dropped.
        let stored: StoredResults = read_json_entry(&mut archive, RESULTS_ENTRY).unwrap_or_default();
        let network = read_entry(&mut archive, MODEL_ENTRY).and_then(|json| Network::from_json(&json).ok());
        Ok(Some(Self {
            name: header.name,
            results: stored.into_results(network, link.settings.preset()),
            link,
            table,
        }))
    }
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("stored values have string keys only")
}

fn write_zip(entries: Vec<(&str, Vec<u8>)>) -> std::io::Result<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(
            name,
            SimpleFileOptions::default().compression_level(Some(COMPRESSION_LEVEL)),
        )?;
        writer.write_all(&bytes)?;
    }
    Ok(writer.finish()?.into_inner())
}

fn is_project(bytes: &[u8]) -> bool {
    match ZipArchive::new(Cursor::new(bytes)) {
        Ok(archive) => archive.index_for_name(HEADER_ENTRY).is_some(),
        // A truncated archive has no central directory, but still has its first entry's name.
        Err(_) => bytes
            .get(FIRST_ENTRY_NAME_OFFSET..)
            .is_some_and(|name| name.starts_with(HEADER_ENTRY.as_bytes())),
    }
}

/// Returns `None` if the entry is missing or damaged.
fn read_entry(archive: &mut Archive, name: &str) -> Option<Vec<u8>> {
    let entry = archive.by_name(name).ok()?;
    // The declared size is untrusted input.
    let declared_size = entry.size().min(limits::UNCOMPRESSED_BYTES.max as u64);
    let mut bytes = Vec::new();
    entry.take(declared_size + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() as u64 == declared_size).then_some(bytes)
}

fn read_json_entry<T: DeserializeOwned>(archive: &mut Archive, name: &str) -> Option<T> {
    serde_json::from_slice(&read_entry(archive, name)?).ok()
}

fn read_header(archive: &mut Archive) -> Result<Header> {
    let header = read_json_entry::<Header>(archive, HEADER_ENTRY).filter(|header| header.format == FORMAT_NAME);
    let header = header.ok_or(Error::Project("it is damaged, or not Siftmap's".to_owned()))?;
    if header.version > FORMAT_VERSION {
        return Err(Error::Project(format!(
            "it comes from a newer release (format version {}; this release reads version {FORMAT_VERSION})",
            header.version
        )));
    }
    Ok(header)
}

/// Whether `link` names a sample whose rows, in this release, are `table`. Otherwise the stored rows take precedence.
fn matches_sample(link: &Link, table: &[u8]) -> bool {
    let TableRef::Sample(name) = &link.table else {
        return false;
    };
    let Ok(sample) = Sample::find(name) else { return false };
    !sample.is_simulated() || sample.bytes(&link.settings).is_ok_and(|bytes| bytes == table)
}

impl StoredResults {
    /// Also returns the network's model file, if `results` has a network.
    fn from_results(results: Vec<PhaseResult>) -> (Self, Option<String>) {
        let mut stored = Self::default();
        let mut model_json = None;
        for result in results {
            match result {
                PhaseResult::Weights(weights) => {
                    stored.filter = Some(StoredWeights::from_weights(Arc::unwrap_or_clone(weights)))
                }
                PhaseResult::Maps(maps) => stored.maps = Some(maps),
                PhaseResult::Rules(rules) => {
                    stored.accuracy = Some(rules.fitted.accuracy);
                    stored.score = rules.score.clone();
                    stored.growth = Some(rules.growth.clone());
                    model_json = Some(rules.fitted.network.to_json());
                }
                PhaseResult::Comparison(comparison) => stored.comparison = Some(comparison),
                PhaseResult::Sweep(sweep) => stored.sweep = Some(sweep),
            }
        }
        (stored, model_json)
    }

    fn into_results(self, network: Option<Network>, preset: Preset) -> Vec<PhaseResult> {
        let fitted = network.zip(self.accuracy).map(|(network, accuracy)| FittedNetwork {
            network,
            accuracy,
            predictions: Vec::new(),
        });
        let rules = fitted.map(|fitted| ValidatedNetwork {
            fitted,
            score: self.score,
            growth: self.growth.unwrap_or_default(),
        });
        let results = [
            self.filter
                .map(|weights| PhaseResult::Weights(Arc::new(weights.into_weights(preset)))),
            self.maps.map(PhaseResult::Maps),
            rules.map(|rules| PhaseResult::Rules(rules.into())),
            self.comparison.map(PhaseResult::Comparison),
            self.sweep.map(PhaseResult::Sweep),
        ];
        results.into_iter().flatten().collect()
    }
}

impl StoredWeights {
    fn from_weights(rows: RowWeights) -> Self {
        Self {
            weights: rows
                .weights
                .into_iter()
                .map(|weight| (!weight.is_nan()).then_some(weight))
                .collect(),
            suggested_labels: rows.suggested_labels,
            is_likely_mislabeled: rows.is_likely_mislabeled,
            default_threshold: Some(rows.default_threshold),
            noise: rows.noise,
        }
    }

    fn into_weights(self, preset: Preset) -> RowWeights {
        let implied_threshold = match preset {
            Preset::Auto => IMPLIED_AUTO_THRESHOLD,
            Preset::Paper => PAPER_THRESHOLD,
        };
        RowWeights {
            weights: self
                .weights
                .into_iter()
                .map(|weight| weight.unwrap_or(f32::NAN))
                .collect(),
            suggested_labels: self.suggested_labels,
            is_likely_mislabeled: self.is_likely_mislabeled,
            default_threshold: self.default_threshold.unwrap_or(implied_threshold),
            noise: self.noise,
        }
    }
}
