//! An experiment as a URL fragment. The keys are the serialized field names of [`Settings`], so a new setting needs no
//! change here.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::table_ref::TableRef;
use crate::error::{Error, Result};
use crate::experiment::{SAMPLES, Settings, flatten_json, set_json_value};
use crate::text::{format_integer, quote_text};

/// Version 2 differs from 1 only in the rows and the label that a file is read with, to which row decisions refer. A link
/// without decisions is written as version 1.
const LATEST_VERSION: u32 = 2;
/// The releases that wrote only version 1.
const VERSION_1_RELEASES: [&str; 2] = ["0.1.0", "0.2.0"];
const RELEASE: &str = env!("CARGO_PKG_VERSION");
const ESCAPED_BYTES: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b':')
    .remove(b'/');
/// Bounds the time spent on decoding. There are far fewer settings.
const MAX_KEY_COUNT: usize = 200;
/// The keys that are not settings.
const RESERVED_KEYS: [&str; 8] = ["n", "release", "result", "v", "sample", "file", "url", "data"];

/// The contents of a link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
pub struct Link {
    /// The table.
    pub table: TableRef,
    /// The table's default settings with the link's own applied.
    pub settings: Settings,
    /// The fingerprint of the sender's results.
    pub fingerprint: Option<String>,
    /// The release that computed the results, if it differs from this one.
    pub other_release: Option<String>,
}

impl Link {
    /// The longest URL that every browser opens, in characters. Firefox has the lowest limit.
    pub const MAX_SHARED_LENGTH: usize = 1 << 20;
    /// The longest fragment that is decoded, in characters.
    pub const MAX_LENGTH: usize = 2_000_000;

    /// A link without a fingerprint.
    pub fn new(table: TableRef, settings: Settings) -> Self {
        Self {
            table,
            settings,
            fingerprint: None,
            other_release: None,
        }
    }

    /// Encodes the table and the non-default settings as a fragment, without its `#`.
    pub fn encode(&self) -> Result<String> {
        let (table_key, table_value) = match &self.table {
            TableRef::Sample(name) => ("sample", name),
            TableRef::File(hash) => ("file", hash),
            TableRef::Url(url) => ("url", url),
            TableRef::Data(text) => ("data", text),
        };
        let version = if self.has_file_decisions() && !self.settings.table.version_1 {
            LATEST_VERSION
        } else {
            1
        };
        let mut pairs = vec![
            format!("v={version}"),
            format!("{table_key}={}", escape_text(table_value)),
        ];
        pairs.extend(self.encode_changes(&self.table.default_settings()?));
        Ok(pairs.join("&"))
    }

    /// Returns `key=value` for each setting that differs from `baseline`, for display.
    pub fn list_changes(&self, baseline: &Settings) -> Vec<String> {
        self.encode_changes(baseline)
            .iter()
            .map(|pair| unescape_text(pair))
            .collect()
    }

    fn encode_changes(&self, baseline: &Settings) -> Vec<String> {
        let baseline = baseline.to_json();
        let mut pairs = Vec::new();
        for (pointer, value) in flatten_json(&self.settings.to_json()) {
            if baseline.pointer(&pointer) != Some(value) {
                pairs.push(format!("{}={}", to_link_key(&pointer), format_value(value)));
            }
        }
        pairs
    }

    /// Like [`Link::encode`], with the release, the fingerprint and a length prefix that reveals truncation.
    pub fn encode_for_sharing(&self) -> Result<String> {
        let mut pairs = vec![format!(
            "release={}",
            escape_text(self.other_release.as_deref().unwrap_or(RELEASE))
        )];
        if let Some(fingerprint) = &self.fingerprint {
            pairs.push(format!("result={}", escape_text(fingerprint)));
        }
        pairs.push(self.encode()?);
        let body = pairs.join("&");
        Ok(format!("n={}&{body}", body.len()))
    }

    /// Decodes a URL or its fragment.
    ///
    /// # Errors
    ///
    /// If the fragment is longer than [`Link::MAX_LENGTH`], or as for [`Link::decode_stored`].
    pub fn decode(url: &str) -> Result<Self> {
        let url = url.trim();
        let fragment = url.split_once('#').map_or(url, |(_, fragment)| fragment);
        if fragment.len() > Self::MAX_LENGTH {
            return Err(Error::Link(format!(
                "it is longer than {} characters",
                format_integer(Self::MAX_LENGTH)
            )));
        }
        Self::decode_stored(fragment)
    }

    /// Decodes a fragment of any length, such as one from a project with many row overrides.
    ///
    /// # Errors
    ///
    /// If the fragment is truncated, has another format version, or has an unknown key or an invalid value.
    pub fn decode_stored(fragment: &str) -> Result<Self> {
        check_length_prefix(fragment)?;
        let query = Query::parse(fragment)?;
        let version_text = query.get("v").unwrap_or(LATEST_VERSION.to_string());
        let Ok(version @ 1..=LATEST_VERSION) = version_text.parse() else {
            let version = quote_text(&version_text);
            return Err(Error::Link(format!(
                "it is of version {version}, and this release reads versions up to {LATEST_VERSION}"
            )));
        };
        let table = query.decode_table()?;
        let mut link = Self {
            settings: query.decode_settings(&table.default_settings()?)?,
            table,
            fingerprint: query.get("result"),
            other_release: query.get("release").filter(|release| release != RELEASE),
        };
        let is_version_1_release = link
            .other_release
            .as_deref()
            .is_some_and(|release| VERSION_1_RELEASES.contains(&release));
        if version == 1 && (link.has_file_decisions() || (is_version_1_release && link.is_of_file())) {
            link.settings.table.version_1 = true;
        }
        Ok(link)
    }

    /// Whether the sender's results have `fingerprint`; `None` if the link has none, or is from another release.
    pub fn matches(&self, fingerprint: &str) -> Option<bool> {
        let expected = self.fingerprint.as_ref().filter(|_| self.other_release.is_none())?;
        Some(expected == fingerprint)
    }

    /// Returns the table and the settings that affect results.
    pub fn without_display(&self) -> Self {
        Self::new(
            self.table.clone(),
            Settings {
                display: Default::default(),
                ..self.settings.clone()
            },
        )
    }

    fn is_of_file(&self) -> bool {
        !matches!(self.table, TableRef::Sample(_))
    }

    fn has_file_decisions(&self) -> bool {
        self.is_of_file() && !self.settings.overrides.is_empty()
    }
}

/// Rejects a fragment that is shorter than the length declared in its leading `n=LENGTH`.
fn check_length_prefix(fragment: &str) -> Result<()> {
    let Some(prefixed) = fragment.strip_prefix("n=") else {
        return Ok(());
    };
    let (length, body) = prefixed.split_once('&').unwrap_or((prefixed, ""));
    if length.parse().is_ok_and(|length: usize| body.len() >= length.max(1)) {
        return Ok(());
    }
    Err(Error::Link(
        "it has been cut short. Ask for the whole link again".to_owned(),
    ))
}

/// A fragment's keys with their percent-encoded values.
struct Query<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Query<'a> {
    /// A key without a value means `true`.
    fn parse(fragment: &'a str) -> Result<Self> {
        let pairs = fragment.split('&').filter(|pair| !pair.is_empty());
        let pairs = Vec::from_iter(pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "true"))));
        if pairs.len() > MAX_KEY_COUNT {
            return Err(Error::Link("it has more keys than there are settings".to_owned()));
        }
        Ok(Self(pairs))
    }

    /// Returns the last value of `key`, percent-decoded.
    fn get(&self, key: &str) -> Option<String> {
        let (_, value) = self.0.iter().rfind(|(other, _)| *other == key)?;
        Some(unescape_text(value))
    }

    fn decode_table(&self) -> Result<TableRef> {
        let candidates = [
            self.get("sample").map(TableRef::Sample),
            self.get("file").map(TableRef::File),
            self.get("url").map(TableRef::Url),
            self.get("data").map(TableRef::Data),
        ];
        let mut tables = Vec::from_iter(candidates.into_iter().flatten());
        if tables.len() > 1 {
            return Err(Error::Link("it names two tables".to_owned()));
        }
        Ok(tables.pop().unwrap_or(TableRef::Sample(SAMPLES[0].name.to_owned())))
    }

    fn decode_settings(&self, defaults: &Settings) -> Result<Settings> {
        let mut settings = defaults.to_json();
        let pointers: Vec<String> = flatten_json(&settings)
            .into_iter()
            .map(|(pointer, _)| pointer)
            .collect();
        for &(key, text) in self.0.iter().filter(|(key, _)| !RESERVED_KEYS.contains(key)) {
            let Some(pointer) = pointers.iter().find(|pointer| to_link_key(pointer) == key) else {
                return Err(Error::Link(format!("{} is not a setting", quote_text(key))));
            };
            let Some(value) = parse_value(pointer, text) else {
                let text = quote_text(&unescape_text(text));
                return Err(Error::Link(format!("{text} is not a value that {key} can have")));
            };
            set_json_value(&mut settings, pointer, value);
        }
        serde_json::from_value(settings).map_err(|error| Error::Link(error.to_string()))
    }
}

/// Converts `/filter/runs` to `filter.runs`. Table and display settings have no prefix.
fn to_link_key(pointer: &str) -> String {
    let path = pointer
        .strip_prefix("/table")
        .or(pointer.strip_prefix("/page"))
        .unwrap_or(pointer);
    path[1..].replace('/', ".")
}

fn escape_text(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED_BYTES).to_string()
}

fn unescape_text(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn format_value(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => escape_text(text),
        Value::Array(items) => items.iter().map(format_value).collect::<Vec<_>>().join(","),
        scalar => scalar.to_string(),
    }
}

/// Parses `text` as the first JSON type that the setting at `pointer` accepts. Links carry no type information.
fn parse_value(pointer: &str, text: &str) -> Option<Value> {
    let items = text.split(',').filter(|item| !item.is_empty());
    let candidates = [
        text.is_empty().then_some(Value::Null),
        parse_scalar(text),
        Some(Value::String(unescape_text(text))),
        items.clone().map(parse_scalar).collect(),
        Some(items.map(unescape_text).collect()),
    ];
    candidates.into_iter().flatten().find(|candidate| {
        let mut settings = Settings::default().to_json();
        set_json_value(&mut settings, pointer, candidate.clone());
        serde_json::from_value::<Settings>(settings).is_ok()
    })
}

/// Parses a number or a boolean. Accepts float spellings that JSON does not, such as `.5`.
fn parse_scalar(text: &str) -> Option<Value> {
    match text.parse::<f64>() {
        Ok(number) if text.parse::<u64>().is_err() => Number::from_f64(number).map(Value::Number),
        _ => serde_json::from_str(text)
            .ok()
            .filter(|value: &Value| value.is_number() || value.is_boolean()),
    }
}
