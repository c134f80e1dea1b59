//! A recording as it lies on disk. `record/` writes it, and the workspace reads it like any other folder of dumps.
//!
//! ```text
//! .passlens/
//!   passlens-recordings.txt      marks the folder
//!   current/                     the latest recording, and all that is read when the folder is named
//!     passlens-recording.json    its commands, and what became of each
//!     src/parse.c/               one unit's object, dumps and messages
//!   previous/                    the recording before it
//!   trial/                       the latest one with some units compiled otherwise
//!   work/                        what is being compiled, and cargo's target folder
//! ```
//!
//! A recording is never changed. A new one is made under `work/`, with hard links to the units that stay, and is then
//! renamed into place.

mod manifest;

use std::path::{Path, PathBuf};

pub use manifest::{
    BuildCommand, Caveat, Changes, Compiler, Family, Manifest, RecordedBuild, Unit,
};

use crate::error::Result;

/// Where a recording goes unless the user names a folder.
pub const USUAL_FOLDER: &str = ".passlens";
pub const MARKER: &str = "passlens-recordings.txt";
pub const CURRENT: &str = "current";
pub const PREVIOUS: &str = "previous";
pub const TRIAL: &str = "trial";
pub const MANIFEST: &str = "passlens-recording.json";
/// The replay file that some units of a recording were compiled with.
pub const FLIPS: &str = "flips.txt";
/// The build's own commands, in the form that other tools read.
pub const DATABASE: &str = "compile_commands.json";

/// Whether `folder` holds a recording, with those before and after it.
pub fn holds_recordings(folder: &Path) -> bool {
    folder.join(MARKER).is_file()
}

/// Whether `file` is the replay file that a recording was compiled with.
pub fn is_followed_replay(file: &Path) -> bool {
    file.ends_with(FLIPS) && file.with_file_name(MANIFEST).is_file()
}

/// One recording or trial.
#[derive(Clone)]
pub struct Recording {
    /// The folder that holds the manifest, such as `.passlens/current`.
    pub path: PathBuf,
    pub manifest: Manifest,
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Recording {
            path: path.to_owned(),
            manifest: Manifest::read(&path.join(MANIFEST))?,
        })
    }

    /// The recording at `path`, or `None` if none was made there.
    pub fn read_if_there(path: &Path) -> Result<Option<Self>> {
        if !path.join(MANIFEST).exists() {
            return Ok(None);
        }
        Recording::read(path).map(Some)
    }

    pub fn is_trial(&self) -> bool {
        self.path.ends_with(TRIAL)
    }

    pub fn folder_of(&self, unit: &Unit) -> PathBuf {
        self.path.join(&unit.name)
    }

    /// The unit whose folder holds `file`, which must be spelled from `path`.
    pub fn unit_holding(&self, file: &Path) -> Option<&Unit> {
        let name = file.parent()?.strip_prefix(&self.path).ok()?;
        let mut units = self.manifest.units.iter();
        units.find(|unit| Path::new(&unit.name) == name)
    }
}
