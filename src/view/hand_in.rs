//! The table of students' hand-ins: who sent each link, what it changes, its scores, and whether they replay.

use serde::{Deserialize, Serialize};

use super::result_table::ResultTable;
use crate::experiment::{Experiment, Settings};
use crate::formats::{Link, TableRef};
use crate::text::{format_integer, truncate_text};

const HEADINGS: [&str; 12] = [
    "number",
    "student",
    "answer",
    "matches",
    "error",
    "changes",
    "same_as",
    "noise_rate",
    "rows_set_aside",
    "topographic_error",
    "accuracy",
    "conditions",
];
/// A fragment that contains one of these is a link to an experiment.
const TABLE_KEYS: [&str; 4] = ["sample=", "file=", "url=", "data="];
/// Characters that end a link in running text. The encoder escapes all of them.
const LINK_DELIMITERS: &str = "<>\"";
/// Punctuation after a link, which belongs to the surrounding text unless the link's length prefix covers it.
const TRAILING_PUNCTUATION: [char; 7] = ['.', ',', ';', ')', ']', '!', '?'];
/// A longer change, such as painted points, is truncated.
const MAX_CHANGE_LENGTH: usize = 60;

/// The results of replaying one link.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct HandInScores {
    fingerprint: String,
    noise_rate: Option<f64>,
    removed_count: usize,
    topographic_error: Option<f64>,
    accuracy: Option<f64>,
    term_count: Option<usize>,
}

/// One link with the outcome of its replay.
#[derive(Clone, Debug, Deserialize, tsify::Tsify)]
pub struct HandIn {
    /// The link as it was handed in.
    pub url: String,
    /// `None` if the link could not be replayed.
    pub scores: Option<HandInScores>,
    /// Why it could not be replayed.
    pub error: Option<String>,
}

impl HandInScores {
    /// Summarizes the results that `experiment` has under `settings`.
    pub fn new(experiment: &Experiment, settings: &Settings) -> Self {
        let network = experiment.validated_network().ok();
        let statuses = experiment
            .compute_row_statuses(settings)
            .map_or_default(|statuses| statuses.statuses);
        Self {
            fingerprint: experiment.fingerprint(),
            noise_rate: experiment
                .weights
                .as_ref()
                .and_then(|weights| Some(weights.noise.as_ref()?.rate.estimate)),
            removed_count: statuses.iter().filter(|status| !status.is_kept()).count(),
            topographic_error: experiment.maps.first().map(|som| som.topographic_error),
            accuracy: network.and_then(|network| Some(network.score.as_ref()?.metrics.accuracy)),
            term_count: network.map(|network| network.fitted.network.rule_set.term_count()),
        }
    }

    fn to_cells(&self) -> [String; 5] {
        let format_fraction = |fraction: Option<f64>| fraction.map_or_default(|fraction| format!("{fraction:.3}"));
        [
            format_fraction(self.noise_rate),
            self.removed_count.to_string(),
            format_fraction(self.topographic_error),
            format_fraction(self.accuracy),
            self.term_count.map_or_default(|count| count.to_string()),
        ]
    }
}

/// Returns the links in `text`. If most of its lines are single words, it is a list, and each such line counts as a link even if
/// it is damaged.
pub fn extract_links(text: &str) -> Vec<String> {
    let lines = Vec::from_iter(
        text.trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty()),
    );
    let is_list = 2 * lines
        .iter()
        .filter(|line| is_link(line) && !line.contains(char::is_whitespace))
        .count()
        > lines.len();
    let mut links = Vec::new();
    for line in lines {
        let words = line.split(|character: char| character.is_whitespace() || LINK_DELIMITERS.contains(character));
        let line_links = Vec::from_iter(words.filter(|word| is_link(word)).map(trim_punctuation));
        if line_links.is_empty() && is_list {
            links.push(line.to_owned());
        }
        links.extend(line_links);
    }
    links
}

fn is_link(word: &str) -> bool {
    word.split_once('#')
        .is_some_and(|(_, fragment)| fragment.starts_with("n=") || TABLE_KEYS.iter().any(|key| fragment.contains(key)))
}

fn trim_punctuation(word: &str) -> String {
    let word = word.trim_start_matches(['(', '[']);
    let declared_length = word.split_once("#n=").and_then(|(address, fragment)| {
        let (length, _) = fragment.split_once('&')?;
        length
            .parse::<usize>()
            .ok()?
            .checked_add(address.len() + "#n=&".len() + length.len())
    });
    let (link, remainder) = declared_length
        .and_then(|length| word.split_at_checked(length))
        .unwrap_or(("", word));
    format!("{link}{}", remainder.trim_end_matches(TRAILING_PUNCTUATION))
}

/// Returns a row for each of `hand_ins`. Changes are relative to `exercise` or, without one, to each table's defaults.
pub fn tabulate_hand_ins(hand_ins: &[HandIn], exercise: Option<&Link>) -> ResultTable {
    let links = Vec::from_iter(hand_ins.iter().map(|hand_in| Link::decode(&hand_in.url).ok()));
    let experiments = Vec::from_iter(links.iter().map(|link| link.as_ref().map(Link::without_display)));
    let mut rows = Vec::new();
    for (index, (hand_in, link)) in hand_ins.iter().zip(&links).enumerate() {
        let display = link.as_ref().map_or_default(|link| link.settings.display.clone());
        let is_match = link
            .as_ref()
            .zip(hand_in.scores.as_ref())
            .and_then(|(link, scores)| link.matches(&scores.fingerprint));
        let duplicate_indices = (0..links.len())
            .filter(|&other| other != index && link.is_some() && experiments[other] == experiments[index]);
        let mut cells = vec![
            format_integer(index + 1),
            display.student.unwrap_or_default(),
            display.answer.unwrap_or_default(),
            is_match.map_or_default(|is_match| is_match.to_string()),
            hand_in.error.clone().unwrap_or_default(),
            experiments[index]
                .as_ref()
                .map_or_default(|link| describe_changes(link, exercise)),
            Vec::from_iter(duplicate_indices.map(|other| format_integer(other + 1))).join(" "),
        ];
        cells.extend(hand_in.scores.as_ref().map_or_default(HandInScores::to_cells));
        rows.push(cells);
    }
    ResultTable::new("Hand-ins", &HEADINGS, rows)
}

fn describe_changes(link: &Link, exercise: Option<&Link>) -> String {
    let baseline = exercise.map_or_else(
        || link.table.default_settings().unwrap_or_default(),
        |exercise| exercise.without_display().settings,
    );
    let mut changes = link.list_changes(&baseline);
    if exercise.is_none_or(|exercise| exercise.table != link.table) {
        let table = match &link.table {
            TableRef::Sample(name) => format!("sample={name}"),
            _ => "own table".to_owned(),
        };
        changes.insert(0, table);
    }
    Vec::from_iter(changes.iter().map(|change| truncate_text(change, MAX_CHANGE_LENGTH))).join("; ")
}
