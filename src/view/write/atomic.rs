//! The writing of a file in such a way that no reader ever sees half of it.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Result, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use super::streams::{is_standard_error, is_standard_output};

/// How the names of the temporary files start.
const TEMPORARY_PREFIX: &str = ".passlens-tmp";
/// The folders whose entries stand for files that the shell has opened.
const DESCRIPTOR_FOLDERS: [&str; 2] = ["/dev/fd", "/proc/self/fd"];

/// Lets `write` fill a temporary file beside `path`, and then renames that to `path`.
///
/// In all else it is like a redirection: streams and links are written through, and a file keeps its mode.
pub fn atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if is_standard_output(path) {
        return write_buffered(io::stdout(), write);
    }
    if is_standard_error(path) {
        return write_buffered(io::stderr(), write);
    }
    if DESCRIPTOR_FOLDERS
        .iter()
        .any(|folder| path.starts_with(folder))
    {
        return write_buffered(File::options().append(true).open(path)?, write);
    }
    let old = path.metadata().ok();
    // A device, a pipe, a file with other names and a link that leads nowhere yet must not be replaced.
    let is_irreplaceable = match &old {
        Some(old) => !old.is_file() || old.nlink() > 1,
        None => path.is_symlink(),
    };
    if is_irreplaceable {
        return write_buffered(File::create(path)?, write);
    }
    let destination = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // Creating the file here gives it the usual permissions, and not the private ones of a temporary file.
    let made = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder_of(&destination), |path| File::create_new(path));
    let temporary = match made {
        // The file may be writable although its folder is not.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            return write_buffered(File::create(path)?, write);
        }
        made => made?,
    };
    if let Some(old) = old {
        // Only a privileged user may give a file away.
        let _ = fchown(temporary.as_file(), Some(old.uid()), Some(old.gid()));
        temporary.as_file().set_permissions(old.permissions())?;
    }
    write_buffered(temporary.as_file(), write)?;
    temporary.persist(destination)?;
    Ok(())
}

/// Whether `path` is that of a file which [`atomically`] is filling.
pub fn is_temporary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes()
        .starts_with(TEMPORARY_PREFIX.as_bytes())
}

fn write_buffered(
    file: impl Write,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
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
