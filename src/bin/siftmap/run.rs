//! `siftmap run`: a whole experiment from a table, a project or a link.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use siftmap::experiment::{Phase, PhaseKind, PhaseResult, Sample, Settings};
use siftmap::formats::{Link, Project, TableRef};
use siftmap::view::describe_fingerprint_match;
use siftmap::{Error, Result};

use crate::commands::list_findings;
use crate::files::read_input;
use crate::output_directory::{prepare_directory, write_directory};
use crate::session::{Session, print_summary};

#[derive(clap::Args)]
pub struct RunArgs {
    /// A table file, a project file, or a link copied from the page
    #[arg(value_name = "TABLE|PROJECT|LINK")]
    source: String,
    /// The file that a link refers to, or a copy of the file at its URL
    #[arg(long = "file", value_name = "TABLE")]
    linked_file: Option<PathBuf>,
    /// Write the exports, the figures and a project into this directory
    #[arg(long = "out", value_name = "DIR")]
    output_directory: Option<PathBuf>,
    /// Replace files in that directory that are not earlier results, and a project with other decisions
    #[arg(long, requires = "output_directory")]
    force: bool,
    /// Also test whether filtering helps, by cross-validation
    #[arg(long)]
    compare: bool,
    /// Also run the filter with different numbers of prototypes
    #[arg(long)]
    sweep: bool,
    #[command(flatten)]
    settings: Settings,
}

pub fn run_experiment(args: &RunArgs) -> Result<()> {
    let Project {
        name,
        link,
        table,
        results,
    } = args.load_project()?;

    let table_copy = args.output_directory.is_some().then(|| table.clone());
    let mut session = Session::open(table, link.settings.merge(&args.settings))?;
    if let Some(directory) = &args.output_directory
        && let Some(table) = &table_copy
    {
        let input_path = args.linked_file.as_deref().unwrap_or(args.source.as_ref());
        prepare_directory(directory, input_path, &session, table, args.force)?;
    }
    if args.linked_file.is_some() && !(args.is_link() && matches!(link.table, TableRef::File(_) | TableRef::Url(_))) {
        print_summary("--file has no effect, since the source holds its table.", &[]);
    }
    let restored_phases: Vec<Phase> = results.iter().map(PhaseResult::phase).collect();
    session.experiment.restore(results, &link.settings);
    for phase in Phase::ALL {
        if args.is_requested(phase) || restored_phases.contains(&phase) {
            match session.run_phase(phase) {
                Err(error @ Error::TooFewRowsToSplit) => print_summary(&error.to_string(), &[]),
                result => result?,
            }
        }
    }

    let fingerprint = session.experiment.fingerprint();
    // Restored results always match their own fingerprint, so a match would prove nothing.
    if restored_phases.is_empty()
        && let Some(message) = describe_fingerprint_match(&link, &fingerprint)
    {
        print_summary(&message, &[]);
    }
    let is_match = link.matches(&fingerprint).filter(|_| restored_phases.is_empty());
    let link = Link {
        fingerprint: Some(fingerprint.clone()),
        other_release: link.other_release.filter(|_| session.experiment.has_restored_results()),
        ..Link::new(link.table, session.settings.clone())
    };
    let mut report = serde_json::json!(session.scene.create_report());
    report["findings"] = list_findings(&session.scene);
    report["matches"] = is_match.into();
    report["fingerprint"] = fingerprint.into();
    report["link"] = format!("#{}", link.encode_for_sharing()?).into();
    if let Some(directory) = &args.output_directory
        && let Some(table) = table_copy
    {
        let results = session.experiment.get_current_results(&session.settings);
        write_directory(
            directory,
            &mut session,
            Project {
                name,
                link,
                table,
                results,
            },
        )?;
    }
    Ok(writeln!(stdout(), "{report:#}")?)
}

impl RunArgs {
    fn is_requested(&self, phase: Phase) -> bool {
        match phase {
            Phase::Compare => self.compare,
            Phase::Sweep => self.sweep,
            _ => phase.kind() == PhaseKind::Primary,
        }
    }

    /// Loads `source`, of whichever kind, as a project.
    fn load_project(&self) -> Result<Project> {
        if self.is_link() {
            self.load_link()
        } else {
            self.load_file(Path::new(&self.source))
        }
    }

    fn is_link(&self) -> bool {
        !Path::new(&self.source).exists() && (self.source.contains('#') || self.source.contains("://"))
    }

    fn load_file(&self, path: &Path) -> Result<Project> {
        let bytes = read_input(path)?;
        let Some(mut project) = Project::read(&bytes)? else {
            return Ok(Project {
                name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                link: Link::new(TableRef::from_file(&bytes), Settings::default()),
                table: bytes,
                results: Vec::new(),
            });
        };
        // A flag such as `--seed` changes the rows of a simulated sample.
        if let TableRef::Sample(name) = &project.link.table {
            let sample = Sample::find(name)?;
            if sample.is_simulated() {
                project.table = sample.bytes(&project.link.settings.merge(&self.settings))?;
            }
        }
        Ok(project)
    }

    fn load_link(&self) -> Result<Project> {
        let link = Link::decode(&self.source)?;
        let table = load_linked_table(
            &link.table,
            &link.settings.merge(&self.settings),
            self.linked_file.as_deref(),
        )?;
        let name = if let TableRef::Sample(name) = &link.table {
            name.clone()
        } else {
            "table".to_owned()
        };
        Ok(Project {
            name,
            link,
            table,
            results: Vec::new(),
        })
    }
}

/// Returns the file that `table` refers to. One that the link does not hold is read from `linked_file`.
pub fn load_linked_table(table: &TableRef, settings: &Settings, linked_file: Option<&Path>) -> Result<Vec<u8>> {
    let require_file = |description: &str| {
        linked_file.ok_or(Error::Link(format!(
            "it stands for {description}. Give that with --file"
        )))
    };
    match table {
        TableRef::Sample(name) => Sample::find(name)?.bytes(settings),
        TableRef::Data(text) => TableRef::decompress(text),
        TableRef::Url(_) => read_input(require_file("a hosted table, which the command does not download")?),
        TableRef::File(_) => {
            let path = require_file("the sender's own file")?;
            let bytes = read_input(path)?;
            table.check_file(&TableRef::from_file(&bytes), &path.display().to_string())?;
            Ok(bytes)
        }
    }
}
