//! Finds the flags that a subcommand accepts, since all share the settings, but does not read.

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

/// The table flags that say how a file is parsed. They are the only ones that `predict` reads.
const PARSING_FLAGS: [&str; 8] = [
    "sheet",
    "encoding",
    "separator",
    "decimal",
    "header",
    "keep-totals",
    "missing",
    "replace",
];

/// Returns a notice for each flag in `matches` that has no effect.
pub fn describe_unused_flags(command: &Command, matches: &ArgMatches) -> Vec<String> {
    let Some((name, matches)) = matches.subcommand() else {
        return Vec::new();
    };
    let arguments = command
        .find_subcommand(name)
        .into_iter()
        .flat_map(Command::get_arguments);
    let given_arguments = arguments.filter(|argument| is_given(matches, argument.get_id().as_str()));
    let notices = given_arguments.filter_map(|argument| {
        let reason = find_unused_reason(name, argument, matches)?;
        Some(format!("--{} has no effect {reason}.", argument.get_long()?))
    });
    notices.collect()
}

fn is_given(matches: &ArgMatches, id: &str) -> bool {
    matches.value_source(id) == Some(ValueSource::CommandLine)
}

/// Whether any value of the flag `id` is one of `values`.
fn has_value(matches: &ArgMatches, id: &str, values: &[&str]) -> bool {
    let mut given_values = matches.get_raw(id).into_iter().flatten();
    given_values.any(|given| values.iter().any(|value| given.eq_ignore_ascii_case(value)))
}

/// Returns why `subcommand` does not read `argument`, or `None` if it does.
fn find_unused_reason(subcommand: &str, argument: &Arg, matches: &ArgMatches) -> Option<String> {
    let flag = argument.get_long()?;
    let heading = argument.get_help_heading().unwrap_or_default();
    let is_read = match (subcommand, heading) {
        // A link or a project can supply the settings that a flag depends on.
        ("run" | "check", _) => return None,
        ("predict", "Table") => PARSING_FLAGS.contains(&flag),
        ("filter" | "features", "Map" | "Rules") | ("features", "Filter") | ("audit", "Filter" | "Rules") => false,
        ("rules", "Map") if !is_given(matches, "no_label") => {
            return Some("on `rules`, unless the table has no label".to_owned());
        }
        ("map", "Rules") => flag == "rows",
        _ => true,
    };
    let reason = match (heading, flag) {
        _ if !is_read => return Some(format!("on `{subcommand}`")),
        ("Filter", _) if subcommand != "filter" && !has_value(matches, "rows", &["kept"]) => "without --rows kept",
        ("Signals", _) if !is_given(matches, "recording") => "without --recording",
        (_, "map-learning-rate")
            if !has_value(matches, "training", &["online"]) && !has_value(matches, "preset", &["paper"]) =>
        {
            "without online training"
        }
        (_, "rotate") if !has_value(matches, "shapes", &["all", "bicentral"]) => "without bicentral nodes",
        (_, "norm") if !has_value(matches, "shapes", &["all", "conical", "norm-difference"]) => {
            "without conical or norm-difference nodes"
        }
        (_, "bins" | "flip") if is_given(matches, "no_label") => "without a label",
        _ => return None,
    };
    Some(reason.to_owned())
}
