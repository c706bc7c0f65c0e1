//! `siftmap check`: replays the links that students hand in.

use std::io::stdout;
use std::path::PathBuf;

use siftmap::experiment::{Experiment, Opened, Phase};
use siftmap::formats::{Link, TableRef};
use siftmap::table::{CsvTarget, Table};
use siftmap::view::{HandIn, HandInScores, extract_links, tabulate_hand_ins};
use siftmap::{Error, Result};

use crate::files::read_input;
use crate::run::load_linked_table;
use crate::session::run_with_progress;

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A file with a link on each line, or a text that contains links; - for standard input
    #[arg(value_name = "FILE")]
    links_file: PathBuf,
    /// The link that the students started from, to list their changes against
    #[arg(long, value_name = "LINK")]
    exercise: Option<String>,
    /// The file that the links refer to, or a copy of the file at their URL
    #[arg(long = "file", value_name = "TABLE")]
    linked_file: Option<PathBuf>,
}

pub fn check_links(args: &CheckArgs) -> Result<()> {
    let mut exercise = args.exercise.as_deref().map(Link::decode).transpose()?;
    // The students' links refer to an exercise's embedded table by its hash.
    let mut exercise_table = None;
    if let Some(Link { table, .. }) = &mut exercise
        && let TableRef::Data(text) = table
    {
        let bytes = TableRef::decompress(text)?;
        *table = TableRef::from_file(&bytes);
        exercise_table = Some(bytes);
    }
    let urls = extract_links(&String::from_utf8_lossy(&read_input(&args.links_file)?));
    if urls.is_empty() {
        return Err(std::io::Error::other(format!("{} has no links.", args.links_file.display())).into());
    }
    let mut hand_ins = Vec::new();
    for (index, url) in urls.iter().enumerate() {
        let result = replay_link(
            url,
            args,
            exercise_table.as_deref(),
            &format!("Link {} of {}", index + 1, urls.len()),
        );
        hand_ins.push(HandIn {
            url: url.clone(),
            error: result.as_ref().err().map(Error::to_string),
            scores: result.ok(),
        });
    }
    tabulate_hand_ins(&hand_ins, exercise.as_ref()).write_csv(CsvTarget::Escaped, stdout().lock())
}

fn replay_link(
    url: &str,
    args: &CheckArgs,
    exercise_table: Option<&[u8]>,
    progress_label: &str,
) -> Result<HandInScores> {
    let Link { table, settings, .. } = Link::decode(url)?;
    settings.validate()?;
    let bytes = match exercise_table.filter(|bytes| TableRef::from_file(bytes) == table) {
        Some(bytes) => bytes.to_vec(),
        None => load_linked_table(&table, &settings, args.linked_file.as_deref())?,
    };
    let mut experiment = Experiment::new(Opened::new(Table::read(bytes, &settings.table)?, &settings)?);
    for phase in [Phase::Filter, Phase::Map, Phase::Rules] {
        run_with_progress(progress_label, async |pool| {
            experiment.run(phase, &settings, pool, |_| {}).await
        })?;
    }
    Ok(HandInScores::new(&experiment, &settings))
}
