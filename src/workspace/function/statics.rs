//! Tells functions of one symbol apart by the files that define them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::joined::JoinedFunction;
use super::mentions::{Mention, SectionViews};
use crate::id::Id;
use crate::symbols::{Name, path_from_end, without_clone_suffix};
use crate::view::RowPosition;

/// Makes one function for each file that defines the name. Copies of an inline function have one file, their header.
pub fn split(mut function: JoinedFunction, sections: &SectionViews) -> Vec<JoinedFunction> {
    if definitions(&function, sections).count() > 1 {
        let files: Vec<Option<Arc<str>>> = function
            .mentions
            .iter()
            .map(|mention| file_of(mention, sections))
            .collect();
        let defining = defining_files(&function.mentions, &files, sections);
        if defining.len() > 1 {
            return split_among(function, &files, &defining, sections);
        }
    }
    function.file = first_defining_file(&function, sections);
    vec![function]
}

fn definitions<'a>(
    function: &'a JoinedFunction,
    sections: &'a SectionViews,
) -> impl Iterator<Item = &'a Mention> {
    function
        .mentions
        .iter()
        .filter(|mention| mention.is_definition(sections))
}

/// The function's file according to the first section that gives one.
fn first_defining_file(function: &JoinedFunction, sections: &SectionViews) -> Option<Arc<str>> {
    let (_, position) = definitions(function, sections)
        .filter_map(|mention| Some((mention.section, mention.position(sections)?)))
        .min_by_key(|(section, _)| *section)?;
    Some(position.file)
}

/// The file that a row places its function in.
fn file_of(mention: &Mention, sections: &SectionViews) -> Option<Arc<str>> {
    let section = &sections[mention.section];
    if section.page_section.row_position == RowPosition::Unrelated {
        return None;
    }
    let file = mention.position(sections)?.file;
    // A view may know more of the path than the compiler recorded.
    match section.view.rows.pairing_key(mention.row) {
        Some(key) if key.path.ends_with(&*file) => Some(key.path.into()),
        _ => Some(file),
    }
}

/// The defining files according to the first of the sections that know the most. `files` has one for each mention.
fn defining_files<'a>(
    mentions: &[Mention],
    files: &'a [Option<Arc<str>>],
    sections: &SectionViews,
) -> DefiningFiles<'a> {
    let mut by_section = vec![DefiningFiles::default(); sections.len()];
    for (mention, file) in mentions.iter().zip(files) {
        if let Some(file) = file
            && mention.is_definition(sections)
        {
            by_section[mention.section.index()].add(file);
        }
    }
    // Of equals, `max_by_key` takes the last.
    by_section
        .into_iter()
        .rev()
        .max_by_key(DefiningFiles::len)
        .unwrap_or_default()
}

/// Gives each mention to the functions of its file. One in none of the defining files goes to those that are defined
/// under its very symbol, as LTO's renamed statics are, or else to all.
fn split_among(
    mut function: JoinedFunction,
    files: &[Option<Arc<str>>],
    defining: &DefiningFiles,
    sections: &SectionViews,
) -> Vec<JoinedFunction> {
    let mentions = std::mem::take(&mut function.mentions);
    function.has_namesakes = true;
    let mut statics = vec![function; defining.len()];
    for file in defining.by_ending.values() {
        statics[file.index].file = Some(file.path.into());
    }
    let name = |mention: &Mention| sections[mention.section].view.function(mention.row);
    let mut by_name = FxHashMap::<Option<Name>, BTreeSet<usize>>::default();
    for (mention, file) in mentions.iter().zip(files) {
        if let Some(file) = file
            && mention.is_definition(sections)
        {
            by_name
                .entry(name(mention))
                .or_default()
                .extend(defining.find(file));
        }
    }
    for (mut mention, file) in mentions.into_iter().zip(files) {
        let mut owners = match file {
            Some(file) => defining.find(file).collect(),
            None => Vec::new(),
        };
        // A symbol without a suffix may be any of them before it was renamed.
        if owners.is_empty()
            && let Some(own) = name(&mention)
            && without_clone_suffix(own.symbol()) != own.symbol()
        {
            owners.extend(by_name.get(&Some(own)).into_iter().flatten());
        }
        if owners.is_empty() {
            owners.extend(0..statics.len());
        }
        mention.is_shared |= owners.len() > 1;
        for owner in owners {
            statics[owner].mentions.push(mention);
        }
    }
    statics
}

/// The different files that define one name. Two paths are of one file if one is the end of the other.
#[derive(Clone, Default)]
struct DefiningFiles<'a> {
    /// The keys are the parts of the paths from the end, so that all with one ending stand together.
    by_ending: BTreeMap<Vec<&'a str>, DefiningFile<'a>>,
}

/// One of [`DefiningFiles`].
#[derive(Clone)]
struct DefiningFile<'a> {
    /// The number of files that were added before it.
    index: usize,
    path: &'a str,
}

impl<'a> DefiningFiles<'a> {
    fn len(&self) -> usize {
        self.by_ending.len()
    }

    /// The indices of the files whose path is the end of `path`, or the other way round.
    fn find(&self, path: &'a str) -> impl Iterator<Item = usize> {
        let parts: Vec<&str> = path_from_end(path).collect();
        let shorter: Vec<&DefiningFile> = (1..parts.len())
            .filter_map(|length| self.by_ending.get(&parts[..length]))
            .collect();
        let equal_or_longer = self
            .by_ending
            .range(parts.clone()..)
            .take_while(move |(ending, _)| ending.starts_with(&parts))
            .map(|(_, file)| file);
        shorter
            .into_iter()
            .chain(equal_or_longer)
            .map(|file| file.index)
    }

    fn add(&mut self, path: &'a str) {
        if self.find(path).next().is_none() {
            let file = DefiningFile {
                index: self.len(),
                path,
            };
            self.by_ending.insert(path_from_end(path).collect(), file);
        }
    }
}
