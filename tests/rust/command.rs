//! The `siftmap` command, run as a subprocess.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::common::{load_sample, read_column};

struct CommandOutput {
    is_success: bool,
    stdout: String,
    stderr: String,
}

fn spawn_command(thread_count: usize, args: &[&str]) -> CommandOutput {
    let mut command = Command::new(env!("CARGO_BIN_EXE_siftmap"));
    let output = command
        .args(args)
        .env("RAYON_NUM_THREADS", thread_count.to_string())
        .output()
        .unwrap();
    CommandOutput {
        is_success: output.status.success(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Asserts that the command succeeds, and returns its standard output.
pub fn run_command(args: &[&str]) -> String {
    let output = spawn_command(2, args);
    assert!(output.is_success, "{args:?}: {}", output.stderr);
    output.stdout
}

pub fn parse_json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn create_temp_file(contents: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    file
}

#[test]
fn filter_preserves_rows_and_is_idempotent() {
    let csv = run_command(&["filter", "samples/wisconsin.csv", "--threshold", "0.5"]);
    assert_eq!(csv.lines().count(), 700);
    for (output_line, input_line) in csv.lines().zip(load_sample("wisconsin").lines()) {
        assert!(output_line.starts_with(input_line), "{output_line}");
    }
    for (weight, is_kept) in read_column(&csv, "siftmap_weight")
        .iter()
        .zip(read_column(&csv, "siftmap_kept"))
    {
        assert_eq!(is_kept, (weight.parse::<f64>().unwrap() >= 0.5).to_string());
    }

    let file = create_temp_file(&csv);
    assert_eq!(
        run_command(&["filter", file.path().to_str().unwrap(), "--threshold", "0.5"]),
        csv
    );
}

#[test]
fn map_codebook_is_in_original_units() {
    let args = [
        "map",
        "samples/iris.csv",
        "--width=1",
        "--height=1",
        "--lattice=rectangular",
    ];
    let map = parse_json(&run_command(&args));
    assert_eq!(map["lattice"], "rectangular");
    assert_eq!(map["features"][0], "sepal length (cm)");
    assert!((map["codebook"][0][0].as_f64().unwrap() - 5.84).abs() < 0.15);

    let map = parse_json(&run_command(&[
        "map",
        "samples/votes.csv",
        "--preset=paper",
        "--rows=kept",
    ]));
    assert_eq!(map["features"][1], "handicapped-infants=y");
    assert_eq!(map["codebook"].as_array().unwrap().len(), 600);
}

#[test]
fn saved_model_matches_run_exports() {
    let directory = tempfile::tempdir().unwrap();
    let get_path = |name: &str| directory.path().join(name).to_str().unwrap().to_owned();
    let read_file = |name: &str| fs::read_to_string(get_path(name)).unwrap();
    let model_path = get_path("saved.json");
    let sql_path = get_path("saved.sql");
    let rule_text = run_command(&[
        "rules",
        "samples/wine.csv",
        "--rows=kept",
        "--save",
        &model_path,
        "--sql",
        &sql_path,
    ]);
    let report = parse_json(&run_command(&["run", "samples/wine.csv", "--out", &get_path("out")]));

    assert_eq!(read_file("out/rules.txt"), rule_text);
    assert_eq!(read_file("out/model.json"), read_file("saved.json"));
    assert_eq!(read_file("out/rules.sql"), read_file("saved.sql"));
    assert!(report["score"]["confusion"]["accuracy"].as_f64().unwrap() > 0.85);
    assert!(read_file("out/map-kept.svg").starts_with("<svg"));
    let predictions = run_command(&["predict", &model_path, "samples/wine.csv"]);
    assert_eq!(
        read_column(predictions, "siftmap_predicted"),
        read_column(read_file("out/rows.csv"), "siftmap_predicted")
    );
}

#[test]
fn fingerprint_depends_on_seed_but_not_on_thread_count() {
    let compute_fingerprint = |thread_count, link| {
        let report = parse_json(&spawn_command(thread_count, &["run", link]).stdout);
        report["fingerprint"].as_str().unwrap().to_owned()
    };
    let expected = compute_fingerprint(1, "#sample=iris&rules.shapes=all");
    assert_eq!(compute_fingerprint(5, "#sample=iris&rules.shapes=all"), expected);
    assert_ne!(compute_fingerprint(1, "#sample=iris&rules.shapes=all&seed=2"), expected);
}

#[test]
fn features_writes_one_row_per_segment() {
    let mut csv = "take,time,sway,class\n".to_owned();
    for index in 0..1000 {
        let class = if index < 500 { "rest" } else { "walk" };
        csv += &format!("r{},{},{},{class}\n", index / 250, index % 250, (index * index) % 17);
    }
    let file = create_temp_file(&csv);
    let path = file.path().to_str().unwrap();
    let features = run_command(&[
        "features",
        path,
        "--recording=take",
        "--rate=50",
        "--segment=2",
        "--bands=3",
    ]);
    assert_eq!(
        read_column(&features, "take"),
        ["r0", "r0", "r1", "r1", "r2", "r2", "r3", "r3"]
    );
    let column_count = features.lines().next().unwrap().split(',').count();
    assert_eq!(column_count, 2 + 3 + 2, "the `time` column must not become a channel");
}

#[test]
fn error_is_one_line_with_nonzero_exit_code() {
    let file = create_temp_file(&load_sample("iris"));
    let path = file.path().to_str().unwrap();
    let cases: [(&[&str], &str); 7] = [
        (&["filter", "no-such.csv"], "no-such.csv"),
        (&["filter", path, "--runs", "0"], "from 1 to 10000, but is 0"),
        (&["filter", path, "--no-label"], "needs a label"),
        (&["map", path, "--width", "wide"], "invalid value 'wide'"),
        (&["rules", path, "--shapes", "round"], "no shape “round”"),
        (&["rules", path, "--save", path], "the file that is being read"),
        (&["predict", path, path], "not a Siftmap model"),
    ];
    for (args, expected_message) in cases {
        let output = spawn_command(2, args);
        assert!(!output.is_success, "{args:?}");
        assert_eq!(output.stdout, "");
        assert_eq!(output.stderr.lines().count(), 1, "{}", output.stderr);
        assert!(output.stderr.contains(expected_message), "{}", output.stderr);
    }
    assert_eq!(fs::read_to_string(path).unwrap(), load_sample("iris"));
}

#[test]
fn output_directory_loses_stale_results_but_no_decisions_or_foreign_files() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().to_str().unwrap();
    fs::write(directory.path().join("rows.csv"), "my own rows").unwrap();
    assert!(!spawn_command(2, &["run", "#sample=iris", "--out", path]).is_success);
    assert_eq!(fs::read(directory.path().join("rows.csv")).unwrap(), b"my own rows");

    run_command(&["run", "#sample=iris", "--out", path, "--force"]);
    assert!(directory.path().join("rules.sql").exists());
    run_command(&["run", "#sample=iris&rules.shapes=gaussian&rows.remove=1", "--out", path]);
    assert!(!directory.path().join("rules.sql").exists());

    let output = spawn_command(2, &["run", "#sample=iris", "--out", path]);
    assert!(!output.is_success);
    assert!(output.stderr.contains("other decisions"), "{}", output.stderr);
}

#[test]
fn save_does_not_replace_another_table() {
    let other_table = create_temp_file("a,b\n1,2\n");
    let output = spawn_command(
        2,
        &[
            "rules",
            "samples/iris.csv",
            "--save",
            other_table.path().to_str().unwrap(),
        ],
    );
    assert!(!output.is_success);
    assert_eq!(fs::read(&other_table).unwrap(), b"a,b\n1,2\n");
}

#[test]
fn flag_without_effect_is_reported() {
    let output = spawn_command(2, &["rules", "samples/iris.csv", "--threshold", "0.9"]);
    assert!(output.stderr.contains("--threshold has no effect"), "{}", output.stderr);
}

#[test]
fn closed_pipes_are_not_errors() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    for subcommand in ["filter", "run"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_siftmap"));
        command.args([subcommand, "samples/iris.csv"]);
        command.stdout(writer.try_clone().unwrap());
        command.stderr(writer.try_clone().unwrap());
        assert!(command.status().unwrap().success(), "{subcommand}");
    }
}
