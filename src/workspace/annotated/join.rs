//! Which of the marks in files of one name are in the file that was asked for.
//!
//! Inputs spell one file differently: `a.c`, `../src/a.c`, `/ci/src/a.c`. They also spell different files alike. The
//! file system decides wherever it can. Where it cannot, two paths that may be of one file count as one only if both
//! have the same function on the same line. Marks that are left in doubt are counted, and not shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::locate::{Locator, Whereabouts};
use crate::symbols::{Name, Position, is_same_file, normalise_path};
use crate::view::Mark;

/// A source file as one input names it. It holds nothing of a build, so it can outlive one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NamedFile {
    pub file: Arc<str>,
    /// The path of the input, if that is known.
    pub input: Option<Arc<str>>,
}

impl NamedFile {
    fn of(mark: &Mark) -> Self {
        NamedFile {
            file: mark.position.file.clone(),
            input: mark.input.clone(),
        }
    }

    /// The file of a row. A row does not say which input it is from, but the marks at its position do.
    pub(super) fn of_row(
        at: &Position,
        function: Option<&Name>,
        marks: &[Mark],
        locator: &mut Locator,
    ) -> Self {
        let is_there =
            |mark: &&Mark| mark.position.line == at.line && mark.position.file == at.file;
        let is_of_function =
            |mark: &&Mark| function.is_some() && mark.function.as_ref() == function;
        let mut there: Vec<&Mark> = marks.iter().filter(is_there).collect();
        there.retain(|mark| mark.input.is_some());
        if there.iter().any(is_of_function) {
            there.retain(is_of_function);
        }
        let inputs: FxHashSet<_> = there.iter().map(|mark| mark.input.as_deref()).collect();
        let mut places = Vec::new();
        for input in inputs {
            places.push(locator.locate(&at.file, input));
        }
        places.dedup();
        match there.first() {
            Some(mark) if places.len() == 1 => NamedFile::of(mark),
            _ => NamedFile {
                file: at.file.clone(),
                input: None,
            },
        }
    }
}

/// One source file with its marks.
pub struct JoinedFile {
    pub whereabouts: Whereabouts,
    pub marks: Vec<Mark>,
    /// For each path that may be of this file or of another, how many marks it has.
    pub in_doubt: BTreeMap<Arc<str>, usize>,
}

/// The marks that one input gives under one path.
struct Group {
    file: Arc<str>,
    whereabouts: Whereabouts,
    marks: Vec<Mark>,
}

/// Whether two paths are of one file.
#[derive(PartialEq)]
enum Kinship {
    Same,
    Perhaps,
    Different,
}

pub fn join(wanted: &NamedFile, marks: Vec<Mark>, locator: &mut Locator) -> JoinedFile {
    let mut joined = JoinedFile {
        whereabouts: locator.locate(&wanted.file, wanted.input.as_deref()),
        marks: Vec::new(),
        in_doubt: BTreeMap::new(),
    };
    let mut doubtful = Vec::new();
    for group in groups(marks, locator) {
        match kinship(&wanted.file, &joined.whereabouts, &group) {
            Kinship::Same => joined.marks.extend(group.marks),
            Kinship::Perhaps => doubtful.push(group),
            Kinship::Different => {}
        }
    }
    if doubtful.is_empty() {
        return joined;
    }
    let landmarks: FxHashSet<_> = joined.marks.iter().filter_map(landmark).collect();
    for group in doubtful {
        let mut own = group.marks.iter().filter_map(landmark);
        let may_be_same = kinship(&wanted.file, &joined.whereabouts, &group) != Kinship::Different;
        if may_be_same && own.any(|landmark| landmarks.contains(&landmark)) {
            if joined.whereabouts.path().is_none() && group.whereabouts.path().is_some() {
                joined.whereabouts = group.whereabouts;
            }
            joined.marks.extend(group.marks);
        } else if may_be_same {
            *joined.in_doubt.entry(group.file).or_default() += group.marks.len();
        }
    }
    joined
}

/// A function on a line, which two different files are most unlikely to share.
fn landmark(mark: &Mark) -> Option<(u32, Name)> {
    Some((mark.position.line, mark.function.clone()?))
}

fn groups(marks: Vec<Mark>, locator: &mut Locator) -> Vec<Group> {
    let mut by_name = BTreeMap::<NamedFile, Vec<Mark>>::new();
    for mark in marks {
        by_name.entry(NamedFile::of(&mark)).or_default().push(mark);
    }
    let mut groups: Vec<Group> = Vec::new();
    for (NamedFile { file, input }, marks) in by_name {
        let whereabouts = locator.locate(&file, input.as_deref());
        // Where each input may mean another file, each must show for itself which one it means.
        let is_ambiguous = matches!(whereabouts, Whereabouts::Several(_));
        match groups.last_mut() {
            Some(last) if last.file == file && last.whereabouts == whereabouts && !is_ambiguous => {
                last.marks.extend(marks);
            }
            _ => groups.push(Group {
                file,
                whereabouts,
                marks,
            }),
        }
    }
    groups
}

fn kinship(file: &str, whereabouts: &Whereabouts, other: &Group) -> Kinship {
    use Whereabouts::{Found, Guessed, Missing, Several};
    let file = normalise_path(file);
    let other_file = normalise_path(&other.file);
    let ends_alike = is_same_file(&file, &other_file);
    match (whereabouts, &other.whereabouts) {
        (Found(path), Found(other)) if path == other => Kinship::Same,
        (Missing(Some(folder)), Missing(Some(other))) if folder != other => perhaps_if(ends_alike),
        (Guessed(_), Guessed(_)) | (Missing(_), Missing(_)) if file == other_file => Kinship::Same,
        (Found(path) | Guessed(path), Found(other) | Guessed(other)) => perhaps_if(path == other),
        (Found(path) | Guessed(path), Several(paths))
        | (Several(paths), Found(path) | Guessed(path)) => perhaps_if(paths.contains(path)),
        _ => perhaps_if(ends_alike),
    }
}

fn perhaps_if(is_possible: bool) -> Kinship {
    if is_possible {
        Kinship::Perhaps
    } else {
        Kinship::Different
    }
}
