//! Tells functions of one symbol apart by the files that define them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::join::Function;
use super::mentions::{Mention, Shelf};
use crate::symbols::path_from_end;
use crate::view::RowPosition;

/// Files by their paths from the end, so that all with one ending stand together.
#[derive(Clone, Default)]
struct Homes<'a>(BTreeMap<Vec<&'a str>, (usize, &'a str)>);

impl<'a> Homes<'a> {
    /// The numbers of those whose path is the end of this one, or the other way round.
    fn find(&self, file: &'a str) -> impl Iterator<Item = usize> {
        let parts: Vec<_> = path_from_end(file).collect();
        let shorter: Vec<_> = (1..parts.len())
            .filter_map(|length| self.0.get(&parts[..length]))
            .collect();
        let longer = self
            .0
            .range(parts.clone()..)
            .take_while(move |(home, _)| home.starts_with(&parts));
        shorter
            .into_iter()
            .chain(longer.map(|(_, home)| home))
            .map(|home| home.0)
    }

    fn add(&mut self, file: &'a str) {
        if self.find(file).next().is_none() {
            self.0
                .insert(path_from_end(file).collect(), (self.0.len(), file));
        }
    }
}

/// One function for each file that defines the name. Copies of an inline function have one file, their header.
pub fn split(function: Function, shelves: &[Shelf]) -> Vec<Function> {
    let defines = |it: &Mention| {
        !it.is_shared && shelves[it.shelf].page_section.row_position == RowPosition::Definition
    };
    let position = |mention: &Mention| shelves[mention.shelf].view.rows.position(mention.row);
    let file_of = |mention: &Mention| -> Option<Arc<str>> {
        let Shelf {
            view, page_section, ..
        } = &shelves[mention.shelf];
        let file = position(mention)
            .filter(|_| page_section.row_position != RowPosition::Unrelated)?
            .file;
        // A view may know more of the path than the compiler recorded.
        let fuller = view
            .rows
            .pairing_key(mention.row)
            .filter(|pairing_key| pairing_key.path.ends_with(&*file));
        Some(fuller.map_or(file, |pairing_key| pairing_key.path.into()))
    };
    let may_be_several = function
        .mentions
        .iter()
        .filter(|it| defines(it))
        .nth(1)
        .is_some();
    let files: Vec<_> = function
        .mentions
        .iter()
        .filter(|_| may_be_several)
        .map(file_of)
        .collect();
    let mut homes = vec![Homes::default(); shelves.len()];
    for (mention, file) in function
        .mentions
        .iter()
        .zip(&files)
        .filter(|(mention, _)| defines(mention))
    {
        file.iter().for_each(|file| homes[mention.shelf].add(file));
    }
    let homes = homes
        .into_iter()
        .rev()
        .max_by_key(|homes| homes.0.len())
        .unwrap_or_default();
    if homes.0.len() < 2 {
        let definitions = function.mentions.iter().filter(|it| defines(it));
        let first = definitions
            .filter_map(|it| Some((it.shelf, position(it)?.file)))
            .min_by_key(|it| it.0);
        return vec![Function {
            file: first.map(|it| it.1),
            ..function
        }];
    }
    let mut statics = vec![
        Function {
            has_namesakes: true,
            mentions: Vec::new(),
            ..function.clone()
        };
        homes.0.len()
    ];
    homes
        .0
        .values()
        .for_each(|&(home, file)| statics[home].file = Some(file.into()));
    for (&mention, file) in function.mentions.iter().zip(&files) {
        let mut owners: Vec<_> = file.iter().flat_map(|file| homes.find(file)).collect();
        if owners.is_empty() {
            owners.extend(0..statics.len());
        }
        let is_shared = mention.is_shared || owners.len() > 1;
        owners.into_iter().for_each(|owner| {
            statics[owner].mentions.push(Mention {
                is_shared,
                ..mention
            })
        });
    }
    statics
}
