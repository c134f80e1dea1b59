//! The folder that holds the recordings, and the renames that put a new one in place.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::database;
use crate::error::{Error, Result};
use crate::recording::{
    CURRENT, DATABASE, MANIFEST, MARKER, Manifest, PREVIOUS, RecordedBuild, Recording, TRIAL,
    holds_recordings,
};

const WORK: &str = "work";
const NEXT: &str = "next";

const MARKER_TEXT: &str = "\
passlens keeps the recordings of a build here. Name this folder to open the latest.
All of it can be deleted; the build does not need it.
";

/// A folder of recordings. No other passlens can write to it while this exists.
pub struct Folder {
    /// As the user spells it.
    pub path: PathBuf,
    /// For compilers, which run in other directories.
    absolute: PathBuf,
    _lock: File,
}

/// A recording that is being made. It is deleted unless it is put in place.
pub struct Stage {
    /// Absolute.
    pub path: PathBuf,
}

/// What came of recording a build.
pub struct Recorded {
    pub recording: Recording,
    /// How many units were compiled. The others were taken from the earlier recording.
    pub compiled: usize,
    /// How many units are only known from the earlier recording, since the build left them alone.
    pub left_alone: usize,
    /// What else the user should hear, each in the style of an error.
    pub warnings: Vec<String>,
}

/// The error for a file of the recording that cannot be written.
pub fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(format!("cannot write {}: {error}", path.display()))
}

impl Folder {
    /// Opens the folder, and makes it first if need be. One that holds anything else is refused.
    pub fn create(path: &Path) -> Result<Self> {
        if !holds_recordings(path) {
            fs::create_dir_all(path).map_err(cannot_write(path))?;
            let mut entries = path.read_dir().map_err(cannot_write(path))?;
            if entries.next().is_some() {
                return Err(Error::new(format!(
                    "{} holds other files than a recording; name a new or an empty folder",
                    path.display()
                )));
            }
            fs::write(path.join(MARKER), MARKER_TEXT).map_err(cannot_write(path))?;
            fs::write(path.join(".gitignore"), "*\n").map_err(cannot_write(path))?;
        }
        Folder::open(path)
    }

    /// Opens a folder of recordings, which may also be named by one of the recordings in it.
    pub fn open(path: &Path) -> Result<Self> {
        let path = Folder::around(path)?;
        let lock = File::open(path.join(MARKER)).map_err(cannot_write(path))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::new(format!(
                "another passlens is writing to {}; wait until it has ended",
                path.display()
            )));
        }
        Ok(Folder {
            path: path.to_owned(),
            absolute: path.canonicalize().map_err(cannot_write(path))?,
            _lock: lock,
        })
    }

    /// `path` if it holds recordings, or the folder of which it is the latest recording or the trial.
    pub fn around(path: &Path) -> Result<&Path> {
        if holds_recordings(path) {
            return Ok(path);
        }
        if (path.ends_with(CURRENT) || path.ends_with(TRIAL))
            && let Some(parent) = path.parent()
            && holds_recordings(parent)
        {
            return Ok(parent);
        }
        Err(Error::new(format!(
            "{} is not the folder of a recording; `passlens record` makes one",
            path.display()
        )))
    }

    pub fn current(&self) -> Result<Option<Recording>> {
        Recording::read_if_there(&self.path.join(CURRENT))
    }

    /// A folder for scratch files, which is made if need be. The path is absolute.
    pub(super) fn work(&self, name: &str) -> Result<PathBuf> {
        let path = self.absolute.join(WORK).join(name);
        fs::create_dir_all(&path).map_err(cannot_write(&path))?;
        Ok(path)
    }

    /// The same, without what an earlier run has left in it.
    pub(super) fn empty_work(&self, name: &str) -> Result<PathBuf> {
        remove(&self.absolute.join(WORK).join(name))?;
        self.work(name)
    }

    /// Where the next recording of the folder at `path` is made.
    pub(super) fn stage_path(path: &Path) -> PathBuf {
        path.join(WORK).join(NEXT)
    }

    pub(super) fn stage(&self) -> Result<Stage> {
        let path = self.empty_work(NEXT)?;
        Ok(Stage { path })
    }

    /// Makes the stage the latest recording. If it has the very units of that, the previous one stays the previous.
    pub(super) fn put_current(&self, stage: Stage, manifest: Manifest) -> Result<Recording> {
        stage.write_manifest(&manifest)?;
        let current = self.current().ok().flatten();
        if current.is_some_and(|current| current.manifest.units == manifest.units) {
            self.discard(CURRENT)?;
        } else {
            self.discard(TRIAL)?;
            self.make_room()?;
        }
        let path = self.put(&stage.path, CURRENT)?;
        Ok(Recording { path, manifest })
    }

    pub(super) fn put_trial(&self, stage: Stage, manifest: Manifest) -> Result<Recording> {
        stage.write_manifest(&manifest)?;
        self.discard(TRIAL)?;
        let path = self.put(&stage.path, TRIAL)?;
        Ok(Recording { path, manifest })
    }

    /// Makes the trial the latest recording.
    pub fn keep_trial(&self) -> Result<()> {
        let trial = self.path.join(TRIAL);
        if !trial.is_dir() {
            let folder = self.path.display();
            return Err(Error::new(format!("{folder} has no trial to keep")));
        }
        self.make_room()?;
        self.put(&trial, CURRENT)?;
        Ok(())
    }

    pub fn discard_trial(&self) -> Result<()> {
        self.discard(TRIAL)
    }

    /// Makes the latest recording the previous one.
    fn make_room(&self) -> Result<()> {
        let current = self.path.join(CURRENT);
        if current.exists() {
            self.discard(PREVIOUS)?;
            self.put(&current, PREVIOUS)?;
        }
        Ok(())
    }

    fn put(&self, from: &Path, name: &str) -> Result<PathBuf> {
        let to = self.path.join(name);
        fs::rename(from, &to).map_err(cannot_write(&to))?;
        Ok(to)
    }

    /// Takes a recording away with one rename, so that half of it is never seen. `drop` deletes it.
    fn discard(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        if !path.exists() {
            return Ok(());
        }
        let aside = self.work("discarded")?.join(name);
        remove(&aside)?;
        fs::rename(&path, aside).map_err(cannot_write(&path))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // What is left only takes room, and the next run tries again.
        let _ = remove(&self.absolute.join(WORK).join("discarded"));
    }
}

impl Stage {
    fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        if !matches!(manifest.build, RecordedBuild::Cargo(_)) {
            self.write_json(DATABASE, &database::entries_of(&manifest.units))?;
        }
        self.write_json(MANIFEST, manifest)
    }

    fn write_json(&self, name: &str, value: &impl serde::Serialize) -> Result<()> {
        write_json(&self.path.join(name), value)
    }

    /// Adds a copy of a file of the build's, if there is one.
    pub fn copy_if_there(&self, file: &Path) -> Result<()> {
        if let Some(name) = file.file_name()
            && file.is_file()
        {
            let to = self.path.join(name);
            fs::copy(file, &to).map_err(cannot_write(&to))?;
        }
        Ok(())
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        // The next run empties it anyway.
        let _ = remove(&self.path);
    }
}

pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    let write = || fs::write(path, serde_json::to_vec_pretty(value)?);
    write().map_err(cannot_write(path))
}

/// Deletes a folder with all in it, if it is there.
pub fn remove(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(cannot_write(folder)(error)),
        _ => Ok(()),
    }
}

/// Gives the folder `to` the files of `from`. They are hard links, where the file system has those.
pub fn link_files(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let link = to.join(entry.file_name());
        if entry.file_type()?.is_file() && fs::hard_link(entry.path(), &link).is_err() {
            fs::copy(entry.path(), link)?;
        }
    }
    Ok(())
}
