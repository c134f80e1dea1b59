//! The writing of a file in such a way that no reader ever sees half of it.

use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

/// Lets `write` fill a temporary file beside `path`, and then renames that to `path`.
pub fn atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    // A device or a pipe, such as /dev/stdout, must not be replaced.
    let is_special = path.metadata().is_ok_and(|metadata| !metadata.is_file());
    if is_special {
        return write(&mut File::create(path)?);
    }
    // Nor must a symbolic link, so the file that it leads to is written.
    let destination = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // Creating the file here gives it the usual permissions, and not the private ones of a temporary file.
    let mut temporary =
        tempfile::Builder::new().make_in(folder_of(&destination), |path| File::create_new(path))?;
    write_buffered(temporary.as_file_mut(), write)?;
    temporary.persist(destination)?;
    Ok(())
}

fn write_buffered(file: &mut File, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut buffered = BufWriter::new(file);
    write(&mut buffered)?;
    buffered.flush()
}

/// The folder that holds `path`, which is the current one for a bare name.
fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}
