//! Which of the marks in files of one name are in the file that was asked for.
//!
//! Inputs spell one file differently: `a.c`, `../src/a.c`, `/ci/src/a.c`. They also spell different files alike. The
//! file system decides wherever it can. Where it cannot, two paths that may be of one file count as one only if both
//! have the same function on the same line. Where one path means several files, each mark goes by its function. Marks
//! that are left in doubt are counted, and not shown.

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

    /// The file of a row. A row does not say which input it is from, but the marks of its function may.
    pub(super) fn of_row(
        at: &Position,
        function: Option<&Name>,
        marks: &[Mark],
        locator: &mut Locator,
    ) -> Self {
        let mut witnesses: Vec<&Mark> = marks.iter().collect();
        witnesses.retain(|mark| mark.input.is_some() && mark.position.file == at.file);
        let is_of_row = |mark: &&Mark| {
            let is_near = mark.is_definition || mark.position.line == at.line;
            is_near && function.is_some() && mark.function.as_ref() == function
        };
        let is_on_line = |mark: &&Mark| mark.position.line == at.line;
        if witnesses.iter().any(is_of_row) {
            witnesses.retain(is_of_row);
            // Static functions of one name differ at least in their lines.
            if witnesses.iter().any(is_on_line) {
                witnesses.retain(is_on_line);
            }
        } else if let Whereabouts::Several(_) = locator.locate(&at.file, None) {
            witnesses.clear();
        }
        let inputs: FxHashSet<_> = witnesses.iter().map(|mark| mark.input.as_deref()).collect();
        let mut places = Vec::new();
        for input in inputs {
            places.push(locator.locate(&at.file, input));
        }
        places.dedup();
        match witnesses.first() {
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

/// The marks under one path that leads to one place.
struct Group {
    file: Arc<str>,
    whereabouts: Whereabouts,
    /// The path means several files, and the inputs of these marks do not say which.
    is_mixed: bool,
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
    let mut mixed = Vec::new();
    let mut defined_elsewhere = FxHashSet::default();
    for group in groups(marks, locator) {
        match kinship(&wanted.file, &joined.whereabouts, &group) {
            Kinship::Different => defined_elsewhere.extend(definitions(&group.marks)),
            _ if group.is_mixed => mixed.push(group),
            Kinship::Same => joined.marks.extend(group.marks),
            Kinship::Perhaps => doubtful.push(group),
        }
    }
    if doubtful.is_empty() && mixed.is_empty() {
        return joined;
    }

    let landmarks: FxHashSet<_> = joined.marks.iter().filter_map(landmark).collect();
    for group in doubtful {
        // An earlier group may have shown where the file is.
        let is_other = kinship(&wanted.file, &joined.whereabouts, &group) == Kinship::Different;
        let mut own = group.marks.iter().filter_map(landmark);
        if !is_other && own.any(|landmark| landmarks.contains(&landmark)) {
            if joined.whereabouts.path().is_none() && group.whereabouts.path().is_some() {
                joined.whereabouts = group.whereabouts;
            }
            joined.marks.extend(group.marks);
            continue;
        }
        defined_elsewhere.extend(definitions(&group.marks));
        if !is_other {
            *joined.in_doubt.entry(group.file).or_default() += group.marks.len();
        }
    }
    for group in mixed {
        joined.take_from_mixed(group, &defined_elsewhere);
    }
    joined
}

impl JoinedFile {
    /// Takes the marks that lie in a function which this file defines, and none of its namesakes does.
    fn take_from_mixed(&mut self, group: Group, defined_elsewhere: &FxHashSet<Name>) {
        let defined_here: FxHashSet<Name> = definitions(&self.marks).collect();
        for mark in group.marks {
            let holder = mark.function.as_ref().filter(|_| !mark.is_call);
            let is_here = holder.is_some_and(|name| defined_here.contains(name));
            let is_elsewhere = holder.is_some_and(|name| defined_elsewhere.contains(name));
            if is_here == is_elsewhere {
                *self.in_doubt.entry(group.file.clone()).or_default() += 1;
            } else if is_here {
                self.marks.push(mark);
            }
        }
    }
}

/// A function on a line, which two different files are most unlikely to share.
fn landmark(mark: &Mark) -> Option<(u32, Name)> {
    Some((mark.position.line, mark.function.clone()?))
}

fn definitions(marks: &[Mark]) -> impl Iterator<Item = Name> {
    let defining = marks.iter().filter(|mark| mark.is_definition);
    defining.filter_map(|mark| mark.function.clone())
}

fn groups(marks: Vec<Mark>, locator: &mut Locator) -> Vec<Group> {
    let mut by_name = BTreeMap::<NamedFile, Vec<Mark>>::new();
    for mark in marks {
        by_name.entry(NamedFile::of(&mark)).or_default().push(mark);
    }
    let mut by_place = BTreeMap::<(Arc<str>, Whereabouts), Vec<Mark>>::new();
    for (NamedFile { file, input }, marks) in by_name {
        let whereabouts = locator.locate(&file, input.as_deref());
        by_place
            .entry((file, whereabouts))
            .or_default()
            .extend(marks);
    }
    let files: Vec<Arc<str>> = by_place.keys().map(|(file, _)| file.clone()).collect();
    let mut groups = Vec::new();
    for ((file, whereabouts), marks) in by_place {
        let other_places = files.iter().filter(|&other| *other == file).count() - 1;
        let is_mixed = match whereabouts {
            Whereabouts::Several(_) => true,
            Whereabouts::Missing(None) => other_places > 1,
            _ => false,
        };
        groups.push(Group {
            file,
            whereabouts,
            is_mixed,
            marks,
        });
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
