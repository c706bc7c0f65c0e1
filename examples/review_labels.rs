//! Prints the lines of a table whose labels are probably wrong, and then the rules that separate its classes.
//!
//! Usage: `cargo run --release --example review_labels -- samples/wisconsin.csv`

use siftmap::experiment::{Experiment, Opened, Phase, Settings};
use siftmap::math::Threads;
use siftmap::table::Table;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("expected the path of a table")?;
    let settings = Settings::default();
    let table = Table::read(std::fs::read(path)?, &settings.table)?;
    let mut experiment = Experiment::new(Opened::new(table, &settings)?);
    for phase in [Phase::Filter, Phase::Rules] {
        pollster::block_on(experiment.run(phase, &settings, &Threads::QUIET, |_| {}))?;
    }

    let opened = &experiment.opened;
    let weights = experiment.weights.as_ref().ok_or("the table has no label")?;
    for row in (0..opened.data.row_count()).filter(|&row| weights.is_likely_mislabeled[row]) {
        let suggested_class = &opened.data.classes[usize::from(weights.suggested_labels[row])];
        println!("line {}: probably {suggested_class}", opened.table.line_number(row));
    }
    print!("{}", experiment.learned()?.network.text());
    Ok(())
}
