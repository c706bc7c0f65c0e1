//! The `siftmap` command: argument parsing and dispatch to the code that the page also runs.

mod check;
mod commands;
mod files;
mod output_directory;
mod run;
mod session;
mod unused_flags;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use siftmap::Error;
use siftmap::experiment::Settings;
use siftmap::table::DataSettings;

use crate::session::print_summary;

/// Which rows of a labelled table to doubt, how its classes lie, and the few rules that separate them.
#[derive(Parser)]
#[command(name = "siftmap", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print copied rows, outliers, codes for missing, stray spellings and leaks, as JSON
    Audit {
        /// The table's file, or - for standard input
        table: PathBuf,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print every row as CSV, with its weight, whether it is kept, and the class suggested for it
    Filter {
        /// The table's file, or - for standard input
        table: PathBuf,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print a self-organizing map as JSON
    Map {
        /// The table's file, or - for standard input
        table: PathBuf,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print the rules that separate the classes or, with --no-label, describe the clusters
    Rules {
        /// The table's file, or - for standard input
        table: PathBuf,
        /// Save the network as JSON, for `predict`
        #[arg(long, value_name = "MODEL")]
        save: Option<PathBuf>,
        /// Save crisp rules as a CASE expression in SQL
        #[arg(long, value_name = "FILE")]
        sql: Option<PathBuf>,
        /// Replace those files even if they are not earlier results
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print every row as CSV, with the class that a saved network gives it
    Predict {
        /// A file saved by `rules --save` or exported from the page
        model: PathBuf,
        /// The table's file, or - for standard input
        table: PathBuf,
        /// First impute missing values and absent columns from the rest of each row
        #[arg(long)]
        fill: bool,
        #[command(flatten)]
        settings: DataSettings,
    },
    /// Run all three phases as the page does, and print the fingerprint and scores as JSON
    Run(run::RunArgs),
    /// Replay the links that students hand in, and print a row of CSV for each
    Check(check::CheckArgs),
    /// Print the features of a table of recordings as CSV, one row for each segment
    Features {
        /// The table's file, or - for standard input
        table: PathBuf,
        #[command(flatten)]
        settings: Settings,
    },
}

/// The exit code for invalid arguments.
const USAGE_EXIT_CODE: u8 = 2;

fn main() -> ExitCode {
    let parse_arguments = || {
        let matches = Cli::command().try_get_matches()?;
        Ok((Cli::from_arg_matches(&matches)?, matches))
    };
    let (cli, matches) = match parse_arguments() {
        Ok(parsed) => parsed,
        Err(error) => return report_usage_error(&error),
    };
    for warning in unused_flags::describe_unused_flags(&Cli::command(), &matches) {
        print_summary(&warning, &[]);
    }
    let result = match cli.command {
        Command::Audit { table, settings } => commands::run_audit(&table, settings),
        Command::Filter { table, settings } => commands::run_filter(&table, settings),
        Command::Map { table, settings } => commands::run_map(&table, settings),
        Command::Rules {
            table,
            save,
            sql,
            force,
            settings,
        } => commands::run_rules(&table, save, sql, force, settings),
        Command::Predict {
            model,
            table,
            fill,
            settings,
        } => commands::run_predict(&model, &table, fill, &settings),
        Command::Check(args) => check::check_links(&args),
        Command::Run(args) => run::run_experiment(&args),
        Command::Features { table, settings } => commands::run_feature_extraction(&table, settings),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` may close the pipe early.
        Err(Error::Io(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            print_summary(&format!("siftmap: {error}"), &[]);
            ExitCode::FAILURE
        }
    }
}

/// Prints the first paragraph of clap's message on one line. Help and version requests are printed in full.
fn report_usage_error(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.exit();
    }
    let message = error.to_string();
    let cause = message
        .split("\n\n")
        .next()
        .unwrap_or_default()
        .trim_start_matches("error: ");
    let cause = Vec::from_iter(cause.split_whitespace()).join(" ");
    print_summary(&format!("siftmap: {cause}. See --help."), &[]);
    ExitCode::from(USAGE_EXIT_CODE)
}
