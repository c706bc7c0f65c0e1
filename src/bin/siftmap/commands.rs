//! The subcommands that compute a single result.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use siftmap::experiment::{Phase, Settings};
use siftmap::formats::{Export, create_result_columns, format_map_json, predict_table};
use siftmap::rules::{Network, TrainingRows};
use siftmap::table::{CsvTarget, DataSettings, Table, write_csv};
use siftmap::view::{FindingReport, Scene, SceneUpdate, describe_predictions};
use siftmap::{Error, Result};

use crate::files::{ensure_not_input_file, ensure_replaceable, read_input, write_file};
use crate::session::{Session, print_summary, run_with_progress};

pub fn run_audit(table_path: &Path, settings: Settings) -> Result<()> {
    let Session {
        experiment,
        mut scene,
        settings,
    } = Session::open_without_findings(read_input(table_path)?, settings)?;
    let training_masks = vec![vec![true; scene.row_count()]];
    let maps = run_with_progress("Map", async |pool| {
        experiment.fit_maps(&settings, pool, training_masks).await
    })?;
    scene.apply(
        SceneUpdate::from_maps(maps.into(), &experiment.opened, &settings)?,
        &settings,
    )?;
    Ok(writeln!(stdout(), "{:#}", list_findings(&scene))?)
}

/// Returns the findings of `scene` as a JSON array.
pub fn list_findings(scene: &Scene) -> serde_json::Value {
    serde_json::json!(Vec::from_iter(scene.iter_findings().map(FindingReport::to_record)))
}

pub fn run_filter(table_path: &Path, settings: Settings) -> Result<()> {
    if settings.table.no_label {
        return Err(Error::LabelRequired("The filter"));
    }
    let mut session = Session::open(read_input(table_path)?, settings)?;
    if !session.scene.is_labeled() {
        return Err(Error::LabelRequired("The filter"));
    }
    session.run_phase(Phase::Filter)?;
    let table = &session.experiment.opened.table;
    let mut columns = create_result_columns(&session.experiment, &session.scene.statuses, &session.settings);
    // `siftmap_verdict` is written only to replace the one in an earlier export, which would contradict the new columns.
    if table.find_column("siftmap_verdict").is_err() {
        columns.retain(|column| column.name != "verdict");
    }
    Ok(write_csv(
        table,
        0..table.row_count(),
        &columns,
        CsvTarget::Standard,
        stdout().lock(),
    )?)
}

/// Opens a table for `map` or `rules`, which default to all rows. Runs the filter if `--rows kept` is given.
fn open_session(table_path: &Path, mut settings: Settings) -> Result<Session> {
    settings.rules.rows.get_or_insert(TrainingRows::All);
    let mut session = Session::open(read_input(table_path)?, settings)?;
    if session.settings.uses_filter_for_rules() {
        session.run_phase(Phase::Filter)?;
    }
    Ok(session)
}

pub fn run_map(table_path: &Path, settings: Settings) -> Result<()> {
    let Session {
        experiment,
        scene,
        settings,
    } = open_session(table_path, settings)?;
    let training_masks = vec![scene.statuses.to_kept_mask()];
    let maps = run_with_progress("Map", async |pool| {
        experiment.fit_maps(&settings, pool, training_masks).await
    })?;
    let som = &maps[0];
    let summary = format!(
        "Quantization error {:.3}, topographic error {:.3}.",
        som.quantization_error, som.topographic_error
    );
    print_summary(&summary, &[]);
    Ok(stdout()
        .write_all(format_map_json(som, &experiment.opened.encoder, Some(&settings.cluster_map(som))).as_bytes())?)
}

pub fn run_rules(
    table_path: &Path,
    model_path: Option<PathBuf>,
    sql_path: Option<PathBuf>,
    should_force: bool,
    settings: Settings,
) -> Result<()> {
    if model_path.is_some() && model_path == sql_path {
        return Err(std::io::Error::other("--save and --sql need different files.").into());
    }
    let mut outputs = Vec::new();
    if let Some(path) = model_path {
        outputs.push((path, Export::Model));
    }
    if let Some(path) = sql_path {
        if !settings.rules.resolve_params(settings.preset())?.is_crisp() {
            return Err(Error::NotCrisp);
        }
        outputs.push((path, Export::Sql));
    }
    for (path, export) in &outputs {
        ensure_not_input_file(table_path, path)?;
        ensure_replaceable(path, |contents| should_force || is_earlier_output(*export, contents))?;
    }
    let mut session = open_session(table_path, settings)?;
    session.run_phase(Phase::Rules)?;
    for (path, export) in outputs {
        write_file(&path, export.to_bytes(&session.experiment, &session.settings)?)?;
    }
    Export::Rules.write(&session.experiment, &session.settings, stdout())
}

/// Whether `contents` is what `rules` writes for `export`: a model, or else an SQL expression.
fn is_earlier_output(export: Export, contents: &[u8]) -> bool {
    if export == Export::Model {
        return Network::from_json(contents).is_ok();
    }
    let text = String::from_utf8_lossy(contents);
    let code = Vec::from_iter(text.lines().filter(|line| !line.starts_with("--")));
    matches!(code[..], ["CASE", .., "END"])
        || matches!(code[..], [class] if class.starts_with('\'') && class.ends_with('\''))
}

pub fn run_predict(model_path: &Path, table_path: &Path, should_impute: bool, settings: &DataSettings) -> Result<()> {
    let network = Network::from_json(&read_input(model_path)?)?;
    let read_table = |settings: &DataSettings| Table::read(read_input(table_path)?, settings);
    let summary = predict_table(
        &network,
        read_table,
        settings,
        should_impute,
        CsvTarget::Standard,
        stdout().lock(),
    )?;
    print_summary(&describe_predictions(&summary, &network.classes), &summary.warnings);
    Ok(())
}

pub fn run_feature_extraction(table_path: &Path, settings: Settings) -> Result<()> {
    if settings.signals.recording.is_none() {
        return Err(Error::Signal(
            "name the column that tells them apart, with --recording.".to_owned(),
        ));
    }
    let session = Session::open(read_input(table_path)?, settings)?;
    let table = &session.experiment.opened.table;
    Ok(write_csv(
        table,
        0..table.row_count(),
        &[],
        CsvTarget::Standard,
        stdout().lock(),
    )?)
}
