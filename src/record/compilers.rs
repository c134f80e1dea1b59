//! Finds out which compiler a program is, and which of the flags that fill the panes it takes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::command_line::LAUNCHERS;
use super::flags::{CLANG_FLAGS, GCC_FLAGS, older_spelling};
use super::inputs::stamp_of;
use super::process::{self, Group};
use crate::error::{Error, Result};
use crate::recording::{Compiler, Family};
use crate::task::Cancel;

/// The bits of a file's mode that let its owner, its group or others run it.
const EXECUTABLE_BITS: u32 = 0o111;

/// The folders in which programs are looked for.
pub fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect()
}

pub fn join_search_path(folders: &[PathBuf]) -> Result<OsString> {
    std::env::join_paths(folders)
        .map_err(|_| Error::new("a folder with a colon in its path cannot be put on PATH"))
}

pub fn is_program(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & EXECUTABLE_BITS != 0)
}

/// The compiler that a command in `directory` means by `program`. The path keeps its links, since a compiler acts on
/// the name that it is called by.
pub fn find(program: &str, directory: &Path, search_path: &[PathBuf]) -> Option<PathBuf> {
    let named = directory.join(program);
    if program.contains('/') && !is_disguise(&named) {
        return is_program(&named).then_some(named);
    }
    let name = named.file_name()?;
    let mut candidates = search_path
        .iter()
        .map(|folder| directory.join(folder).join(name));
    candidates.find(|path| is_program(path) && !is_disguise(path))
}

/// Whether it is a link to ccache or the like, or to passlens, which only pass the command on.
fn is_disguise(path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else {
        return false;
    };
    let mut names = LAUNCHERS.iter().chain(&["passlens"]);
    names.any(|name| real.ends_with(name))
}

/// A command for a compiler that has nothing to read, and whose messages are in English.
pub fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env("LC_ALL", "C")
        // A script may call ccache, which knows nothing of some dumps.
        .env("CCACHE_DISABLE", "1")
        .env_remove("DEPENDENCIES_OUTPUT")
        .env_remove("SUNPRO_DEPENDENCIES")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

/// Asks a compiler what it is, by having it compile an empty file in `scratch`.
pub struct Probe<'a> {
    pub program: &'a Path,
    pub scratch: &'a Path,
    pub cancel: &'a Cancel,
}

impl Probe<'_> {
    pub fn compiler(&self) -> Result<Compiler> {
        let program = self.program.display();
        let family = self
            .family()
            .map_err(|error| Error::new(format!("{program} cannot be run: {error}")))?
            .ok_or_else(|| Error::new(format!("{program} is neither gcc nor clang")))?;
        let wanted = match family {
            Family::Gcc => GCC_FLAGS,
            Family::Clang => CLANG_FLAGS,
        };
        let mut taken = wanted.to_vec();
        if !self.takes(wanted) {
            taken.clear();
            for &flag in wanted {
                let mut spellings = std::iter::once(flag).chain(older_spelling(flag));
                taken.extend(spellings.find(|spelling| self.takes(&[spelling])));
            }
        }
        Ok(Compiler {
            program: self.program.to_owned(),
            stamp: stamp_of(self.program),
            family,
            flags: words(&taken).map(String::from).collect(),
        })
    }

    fn family(&self) -> io::Result<Option<Family>> {
        let file = self.scratch.join("macros");
        let mut command = self.command();
        command.args(["-E", "-dM"]).stdout(File::create(&file)?);
        process::run(&mut command, Group::Own, self.cancel)?;
        let macros = String::from_utf8_lossy(&fs::read(file)?).into_owned();
        // clang defines the macros of GCC too.
        Ok(if macros.contains("#define __clang__ ") {
            Some(Family::Clang)
        } else if macros.contains("#define __GNUC__ ") {
            Some(Family::Gcc)
        } else {
            None
        })
    }

    fn takes(&self, flags: &[&str]) -> bool {
        let mut command = self.command();
        command
            .args(["-Werror", "-c", "-o", "probe.o"])
            .args(words(flags));
        let status = process::run(&mut command, Group::Own, self.cancel);
        status.is_ok_and(|status| status.success())
    }

    fn command(&self) -> Command {
        let mut command = command(self.program);
        command
            .current_dir(self.scratch)
            .args(["-x", "c", "/dev/null"]);
        command
    }
}

fn words<'a>(flags: &'a [&str]) -> impl Iterator<Item = &'a str> {
    flags.iter().flat_map(|flag| flag.split(' '))
}
