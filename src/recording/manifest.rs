//! `passlens-recording.json`: the commands of a recording, and what became of each.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The version of the format. A later passlens must still read this one, since users keep their recordings.
const VERSION: u32 = 1;

/// What a recording was made from, and how.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub build: RecordedBuild,
    /// The build's command failed, so it may never have come to some units.
    pub build_failed: bool,
    pub compilers: Vec<Compiler>,
    pub units: Vec<Unit>,
}

/// Where the commands of a recording came from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum RecordedBuild {
    /// A `compile_commands.json`.
    Database {
        file: PathBuf,
    },
    /// A command whose compilers passlens stood in for.
    Command(BuildCommand),
    Cargo(BuildCommand),
}

/// A command as a build or the user gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuildCommand {
    pub directory: PathBuf,
    /// The program comes first.
    pub arguments: Vec<String>,
    /// Only the variables that change what a compiler does, so that a recording holds no secrets.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub environment: BTreeMap<String, String>,
}

/// A C or C++ compiler, and what it was found to take.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Compiler {
    pub program: PathBuf,
    /// A digest of the program's size and time, which tells when it has been replaced.
    pub stamp: String,
    pub family: Family,
    /// Those of the flags that fill the panes that it takes.
    pub flags: Vec<String>,
}

/// The kinds of compiler that take GCC's command line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Gcc,
    Clang,
}

/// One source file or crate, compiled once.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// The path of its folder within the recording, such as `src/parse.c`.
    pub name: String,
    /// As the command spells it.
    pub source: String,
    /// What the build itself makes of it. It tells apart two compiles of one source.
    pub output: Option<String>,
    /// A digest of that output, where passlens has seen the build make it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_digest: Option<String>,
    pub command: BuildCommand,
    /// The header that the build has precompiled for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precompiled_header: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Changes::is_none")]
    pub changes: Changes,
    /// A digest of the compiler and of all that it was told.
    pub command_digest: Option<String>,
    /// A digest of the sizes and times of the files that it read. `None` if one changed during the compile.
    pub inputs_digest: Option<String>,
    pub milliseconds: u64,
    /// Why it has no dumps.
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub caveats: BTreeSet<Caveat>,
}

/// What a trial makes a unit's compiler do otherwise than the build does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub flags: Vec<String>,
    /// Whether it is given the recording's replay file.
    pub follows_flips: bool,
}

/// A way in which a recorded unit is not what the build makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Caveat {
    WithoutLto,
    WithoutProfile,
    WithoutPrecompiledHeader,
    OutOfDate,
}

impl Caveat {
    /// What to tell the user, after a count of units.
    pub fn explanation(self) -> &'static str {
        match self {
            Caveat::WithoutLto => {
                "recorded without the build's LTO, so nothing is inlined across units; open the linked program for its real frames and sizes"
            }
            Caveat::WithoutProfile => {
                "recorded without the profile of -fprofile-use, which GCC finds by the name of the build's own object"
            }
            Caveat::WithoutPrecompiledHeader => {
                "recorded with the precompiled header read as text, so compile times are longer than in the build"
            }
            Caveat::OutOfDate => "changed since being recorded, and left so because of --unit",
        }
    }

    /// Whether the recorded code may differ from the build's.
    pub fn changes_code(self) -> bool {
        self != Caveat::WithoutPrecompiledHeader
    }
}

impl BuildCommand {
    /// The absolute path of a file as the command spells it, without `.` and `..`.
    pub fn resolve(&self, file: &str) -> PathBuf {
        let mut path = PathBuf::new();
        for component in self.directory.join(file).components() {
            if component == Component::ParentDir {
                path.pop();
            } else {
                path.push(component);
            }
        }
        path
    }
}

impl Changes {
    pub fn is_none(&self) -> bool {
        *self == Changes::default()
    }
}

impl Unit {
    /// A unit that has no name yet, and has not been compiled.
    pub fn new(command: BuildCommand, source: String, output: Option<String>) -> Self {
        Unit {
            name: String::new(),
            source,
            output,
            output_digest: None,
            command,
            precompiled_header: None,
            changes: Changes::default(),
            command_digest: None,
            inputs_digest: None,
            milliseconds: 0,
            error: None,
            caveats: BTreeSet::new(),
        }
    }

    /// The absolute path of its source file, without `.` and `..`.
    pub fn source_path(&self) -> PathBuf {
        self.resolve(&self.source)
    }

    pub fn resolve(&self, file: &str) -> PathBuf {
        self.command.resolve(file)
    }

    /// The last part of its name, with which the names of its files start.
    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// The name of the object file that a C or C++ compiler makes of it.
    pub fn object_name(&self) -> String {
        format!("{}.o", self.file_name())
    }

    /// The name of the file that holds its compiler's messages.
    pub fn log_name(&self) -> String {
        format!("{}.log", self.file_name())
    }

    /// The name of the file that lists what its compiler read, as a rule for make.
    pub fn depfile_name(&self) -> String {
        format!("{}.d", self.file_name())
    }

    /// A recording may come from anyone, and its names must not lead out of its folder.
    fn has_safe_name(&self) -> bool {
        let mut components = Path::new(&self.name).components();
        !self.name.is_empty() && components.all(|part| matches!(part, Component::Normal(_)))
    }
}

/// The one key that every version has.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Manifest {
    pub fn new(build: RecordedBuild) -> Self {
        Manifest {
            version: VERSION,
            build,
            build_failed: false,
            compilers: Vec::new(),
            units: Vec::new(),
        }
    }

    pub fn read(file: &Path) -> Result<Self> {
        let unusable = |reason: &dyn Display| Error::new(format!("{}: {reason}", file.display()));
        let text = std::fs::read_to_string(file).map_err(|error| unusable(&error))?;
        Manifest::parse(&text).map_err(|error| unusable(&error))
    }

    fn parse(text: &str) -> Result<Self> {
        let damaged = |error: serde_json::Error| Error::new(format!("it is damaged: {error}"));
        let Versioned { version } = serde_json::from_str(text).map_err(damaged)?;
        if version != VERSION {
            return Err(Error::new(format!(
                "it is a recording of version {version}, and this passlens reads version {VERSION}; upgrade passlens"
            )));
        }
        let manifest: Manifest = serde_json::from_str(text).map_err(damaged)?;
        if let Some(unit) = manifest.units.iter().find(|unit| !unit.has_safe_name()) {
            return Err(Error::new(format!(
                "it is damaged: the unit `{}` lies outside the recording",
                unit.name
            )));
        }
        Ok(manifest)
    }

    /// The folder that the build ran in.
    pub fn build_directory(&self) -> &Path {
        match &self.build {
            RecordedBuild::Database { file } => file.parent().unwrap_or(file),
            RecordedBuild::Command(command) | RecordedBuild::Cargo(command) => &command.directory,
        }
    }

    pub fn failed_units(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(|unit| unit.error.is_some())
    }

    /// How many units have each caveat.
    pub fn caveats(&self) -> BTreeMap<Caveat, usize> {
        let mut counts = BTreeMap::new();
        for &caveat in self.units.iter().flat_map(|unit| &unit.caveats) {
            *counts.entry(caveat).or_default() += 1;
        }
        counts
    }
}
