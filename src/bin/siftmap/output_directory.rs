//! The directory of `run --out`. Its files are replaced together, and only if they are earlier results.

use std::fs::{self, File};
use std::path::Path;

use siftmap::experiment::Settings;
use siftmap::formats::{Export, Project};
use siftmap::table::{DataSettings, XlsxWriter};
use siftmap::view::SceneUpdate;
use siftmap::{Error, Result, plot};

use crate::files::{add_path_context, create_overwrite_error, create_staging_directory, ensure_not_input_file};
use crate::session::{Session, print_summary};

const PROJECT_FILE: &str = "project.siftmap";
const WORKBOOK_FILES: [(&str, Export); 2] = [("rows.xlsx", Export::AllRows), ("corrected.xlsx", Export::Corrected)];
const REPORT_FILE: &str = "report.html";
const EXPORT_FILES: [(&str, Export); 7] = [
    ("corrected.csv", Export::Corrected),
    ("changes.csv", Export::Changes),
    ("rows.csv", Export::AllRows),
    ("map.json", Export::Map),
    ("rules.txt", Export::Rules),
    ("model.json", Export::Model),
    ("rules.sql", Export::Sql),
];
/// The width at which figures are laid out, in CSS pixels.
const FIGURE_WIDTH: f32 = 560.0;

/// Returns the name of every file that a run can write.
fn list_output_names(session: &Session) -> Vec<String> {
    let figures = plot::list_report_figures(&session.scene)
        .into_iter()
        .map(|(stem, ..)| format!("{stem}.svg"));
    let exports = EXPORT_FILES
        .map(|(name, _)| name)
        .into_iter()
        .chain(WORKBOOK_FILES.map(|(name, _)| name))
        .chain([REPORT_FILE, PROJECT_FILE]);
    figures.chain(exports.map(str::to_owned)).collect()
}

/// Creates `directory`, and checks that a run of `session` on the file `table` would destroy nothing in it.
pub fn prepare_directory(
    directory: &Path,
    input_path: &Path,
    session: &Session,
    table: &[u8],
    should_force: bool,
) -> Result<()> {
    let paths = Vec::from_iter(list_output_names(session).iter().map(|name| directory.join(name)));
    for path in &paths {
        ensure_not_input_file(input_path, path)?;
    }
    fs::create_dir_all(directory).map_err(add_path_context(directory))?;
    let Some(existing_path) = paths.iter().find(|path| path.exists() && !should_force) else {
        return Ok(());
    };
    let project_path = directory.join(PROJECT_FILE);
    let project = fs::read(&project_path)
        .ok()
        .and_then(|bytes| Project::read(&bytes).ok()?);
    let Some(project) = project else {
        return Err(create_overwrite_error(
            existing_path,
            "this file is not from an earlier run",
        ));
    };
    let Settings {
        overrides,
        table: DataSettings { missing, replace, .. },
        ..
    } = &project.link.settings;
    let has_decisions = !overrides.is_empty() || !missing.is_empty() || !replace.is_empty();
    let new = &session.settings;
    let keeps_fixes = missing.iter().all(|code| new.table.missing.contains(code))
        && replace.iter().all(|entry| new.table.replace.contains(entry));
    let keeps_overrides = overrides.is_empty() || *overrides == new.overrides;
    if has_decisions && !(keeps_fixes && keeps_overrides && project.table == table) {
        return Err(create_overwrite_error(
            &project_path,
            "this project has other decisions",
        ));
    }
    Ok(())
}

/// Writes every result of `session`, and removes the outputs of an earlier run that this one lacks.
pub fn write_directory(directory: &Path, session: &mut Session, project: Project) -> Result<()> {
    let staging_directory = create_staging_directory(directory).map_err(add_path_context(directory))?;
    let staging_path = staging_directory.path();
    write_files(staging_path, session, project).map_err(|error| match error {
        Error::Io(error) => add_path_context(directory)(error).into(),
        error => error,
    })?;
    for name in list_output_names(session) {
        let path = directory.join(&name);
        if staging_path.join(&name).exists() {
            fs::rename(staging_path.join(&name), &path).map_err(add_path_context(&path))?;
        } else if path.exists() {
            fs::remove_file(&path).map_err(add_path_context(&path))?;
        }
    }
    Ok(())
}

fn write_files(directory: &Path, session: &mut Session, project: Project) -> Result<()> {
    let Session {
        experiment,
        scene,
        settings,
    } = session;
    let is_crisp = experiment.learned()?.network.rule_set.is_crisp();
    for (file_name, export) in EXPORT_FILES {
        if export != Export::Sql || is_crisp {
            fs::write(directory.join(file_name), export.to_bytes(experiment, settings)?)?;
        }
    }
    scene.apply(SceneUpdate::from_decision_grid(experiment, None)?, settings)?;
    for (stem, _, figure) in plot::list_report_figures(scene) {
        if let Some(svg) = figure.render_svg(scene, FIGURE_WIDTH) {
            fs::write(directory.join(format!("{stem}.svg")), svg)?;
        }
    }
    fs::write(
        directory.join(REPORT_FILE),
        plot::render_html_report(scene, &project.name, settings, &[]),
    )?;
    fs::write(directory.join(PROJECT_FILE), project.write()?)?;
    for (file_name, export) in WORKBOOK_FILES {
        write_workbook(&directory.join(file_name), export, session)?;
    }
    Ok(())
}

/// Rows that a workbook cannot hold give a message and no file.
fn write_workbook(
    path: &Path,
    export: Export,
    Session {
        experiment, settings, ..
    }: &Session,
) -> Result<()> {
    // A buffered writer would drop the error of its last write.
    let mut writer = XlsxWriter::new(File::create(path)?)?;
    let result = export.write_typed_rows(experiment, settings, |rows| writer.write_rows(rows));
    match result.and_then(|()| writer.finish()) {
        Err(error @ Error::XlsxExport(_)) => {
            fs::remove_file(path)?;
            print_summary(&error.to_string(), &[]);
            Ok(())
        }
        result => result,
    }
}
