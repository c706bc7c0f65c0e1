//! File input and output whose errors name the path.

use std::fs::{self, File};
use std::io::{Error as IoError, Read, stdin};
use std::path::Path;

use siftmap::{Error, Result, limits};
use tempfile::TempDir;

/// Starts the name of a directory for unfinished output.
const STAGING_PREFIX: &str = ".siftmap-";

pub fn add_path_context(path: &Path) -> impl Fn(IoError) -> IoError {
    move |error| IoError::new(error.kind(), format!("{}: {error}", path.display()))
}

/// Reads the file at `path`, or standard input if `path` is `-`.
pub fn read_input(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let reader: Box<dyn Read> = if path == Path::new("-") {
        Box::new(stdin())
    } else {
        let file = File::open(path).map_err(add_path_context(path))?;
        let size = file.metadata()?.len();
        limits::FILE_BYTES.check(size)?;
        bytes.reserve_exact(size as usize);
        Box::new(file)
    };
    // One byte over the limit is enough for the table reader to reject a stream.
    let max_bytes = limits::FILE_BYTES.max as u64 + 1;
    reader
        .take(max_bytes)
        .read_to_end(&mut bytes)
        .map_err(add_path_context(path))?;
    Ok(bytes)
}

/// Returns an error if `output_path` is the same file as `input_path`.
pub fn ensure_not_input_file(input_path: &Path, output_path: &Path) -> Result<()> {
    if let Ok(input) = input_path.canonicalize()
        && output_path.canonicalize().is_ok_and(|output| output == input)
    {
        let error = IoError::other("this is the file that is being read. Choose another output path.");
        return Err(add_path_context(output_path)(error).into());
    }
    Ok(())
}

/// Returns an error if `path` is a non-empty file for whose contents `is_own_output` is false.
pub fn ensure_replaceable(path: &Path, is_own_output: impl FnOnce(&[u8]) -> bool) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let contents = fs::read(path).map_err(add_path_context(path))?;
    if contents.is_empty() || is_own_output(&contents) {
        return Ok(());
    }
    Err(create_overwrite_error(
        path,
        "this file is not an earlier result of the same kind",
    ))
}

pub fn create_overwrite_error(path: &Path, cause: &str) -> Error {
    let error = IoError::other(format!(
        "{cause}. Choose another output path, or replace it with --force."
    ));
    add_path_context(path)(error).into()
}

/// Replaces the file at `path` atomically. A device or a pipe is written to directly.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write_atomically = || {
        if path.exists() && !path.is_file() {
            return fs::write(path, contents);
        }
        // A symbolic link stays, and its target is replaced.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let staging_directory = create_staging_directory(target.parent().unwrap_or(&target))?;
        let staged_path = staging_directory.path().join("output");
        fs::write(&staged_path, contents)?;
        if let Ok(metadata) = target.metadata() {
            fs::set_permissions(&staged_path, metadata.permissions())?;
        }
        fs::rename(staged_path, target)
    };
    Ok(write_atomically().map_err(add_path_context(path))?)
}

/// Creates a temporary directory in `parent`, from which files can be renamed into `parent`.
pub fn create_staging_directory(parent: &Path) -> std::io::Result<TempDir> {
    tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(parent)
}
