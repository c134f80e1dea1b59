//! Tells whether the files that a compiler read are still as they were, by their sizes and times as make does.

use std::collections::BTreeSet;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::recording::Unit;

/// So many hex digits of a hash are kept.
const DIGEST_LENGTH: usize = 24;

/// A hash of several texts.
#[derive(Default)]
pub struct Digest(blake3::Hasher);

impl Digest {
    pub fn add(&mut self, text: &str) {
        self.0.update(text.as_bytes());
        self.0.update(b"\0");
    }

    pub fn finish(&self) -> String {
        self.0.finalize().to_hex()[..DIGEST_LENGTH].to_owned()
    }
}

/// What changes whenever a file does.
pub fn stamp_of(path: &Path) -> String {
    match path.metadata() {
        // The time of /dev/null is of no meaning.
        Ok(file) if file.is_file() => {
            format!("{} {}.{}", file.len(), file.mtime(), file.mtime_nsec())
        }
        _ => String::new(),
    }
}

pub fn digest_of_contents(path: &Path) -> Option<String> {
    let mut digest = Digest::default();
    let file = File::open(path).ok().filter(|_| path.is_file())?;
    digest.0.update_reader(file).ok()?;
    Some(digest.finish())
}

/// The lines in which rustc lists the variables that a crate read, such as `MODE=fast`.
pub fn variables_read(unit: &Unit, folder: &Path) -> BTreeSet<String> {
    let rules = std::fs::read_to_string(folder.join(unit.depfile_name())).unwrap_or_default();
    let lines = rules
        .lines()
        .filter_map(|line| line.strip_prefix("# env-dep:"));
    lines.map(String::from).collect()
}

/// The files that a unit's compiler read.
pub struct Inputs(Vec<PathBuf>);

impl Inputs {
    /// Reads the list in the unit's folder. Plain assembly has none, and depends on its source alone.
    pub fn of(unit: &Unit, folder: &Path) -> Self {
        let rule = std::fs::read(folder.join(unit.depfile_name())).unwrap_or_default();
        let mut names = prerequisites(&String::from_utf8_lossy(&rule));
        names.push(unit.source.clone());
        // The compiler does not list a profile that an option names.
        for argument in &unit.command.arguments {
            if argument.starts_with("-fprofile-") || argument.contains("-profile-use=") {
                names.extend(argument.split_once('=').map(|(_, file)| file.to_owned()));
            }
        }
        Inputs(
            names
                .iter()
                .map(|name| unit.command.directory.join(name))
                .collect(),
        )
    }

    pub fn digest(&self) -> String {
        let mut digest = Digest::default();
        for path in &self.0 {
            digest.add(&stamp_of(path));
        }
        digest.finish()
    }

    /// The digest for a compile that has just ended. `None` if a file was saved meanwhile, and may have been read before.
    pub fn digest_since(&self, started: SystemTime) -> Option<String> {
        let meanwhile = started..=SystemTime::now();
        let is_newer = |path: &PathBuf| {
            let Ok(file) = path.metadata() else {
                return false;
            };
            file.is_file() && file.modified().is_ok_and(|time| meanwhile.contains(&time))
        };
        if self.0.iter().any(is_newer) {
            return None;
        }
        Some(self.digest())
    }
}

/// Whether the unit, whose files are in `folder`, would be compiled from the same files today.
pub fn are_unchanged(unit: &Unit, folder: &Path) -> bool {
    unit.inputs_digest == Some(Inputs::of(unit, folder).digest())
}

/// The files after the colon of the first rule for make.
fn prerequisites(rules: &str) -> Vec<String> {
    let joined = rules.replace("\\\n", " ");
    let rule = joined.lines().next().unwrap_or_default();
    let Some((_targets, files)) = rule.split_once(": ") else {
        return Vec::new();
    };
    // A NUL stands for an escaped blank until the names are split.
    let files = files
        .replace("\\ ", "\0")
        .replace("\\#", "#")
        .replace("$$", "$");
    files
        .split_ascii_whitespace()
        .map(|file| file.replace('\0', " "))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_gives_its_files_with_their_blanks() {
        let rules = "out/a.o: my\\ src/a.c \\\n a$$.h b\\#.h\n\nb\\#.h:\n";
        assert_eq!(prerequisites(rules), ["my src/a.c", "a$.h", "b#.h"]);
    }
}
