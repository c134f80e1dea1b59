//! The files and lines of functions and of places in their code, from DWARF.
//!
//! Each call opens the debug information anew, and parses only the units that it needs. So ask for all places at once.

use std::borrow::Cow;

use gimli::{AttributeValue, EndianSlice, RunTimeEndian};
use object::Object;
use rustc_hash::FxHashSet;

use super::elf::endian;
use super::functions::{ElfFunctionId, Site};
use super::layout::Layout;
use crate::symbols::Position;

/// One function of the chain at a place, and the position within it.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceFrame {
    /// The linkage name, or the plain one where there is none. It is empty for assembly that has only a line table.
    pub function: String,
    pub position: Position,
}

/// An index of debug information by address.
type Index<'a> = addr2line::Context<EndianSlice<'a, RunTimeEndian>>;

/// Where each of `functions` is defined, if the debug information says.
pub fn positions(layout: &Layout, functions: &[ElfFunctionId]) -> Vec<Option<Position>> {
    ask(layout, functions, |index, &part| {
        let (mut chain, declared) = chain(layout, index, Site { part, offset: 0 })?;
        let position = chain.pop()?.position;
        Some(Position {
            line: declared.unwrap_or(position.line),
            column: 0,
            ..position
        })
    })
}

/// For each of `sites`, the functions that are inlined there, innermost first, and last the one that holds them.
///
/// A chain is empty if the debug information does not cover the site.
pub fn chains(layout: &Layout, sites: &[Site]) -> Vec<Vec<SourceFrame>> {
    ask(layout, sites, |index, &site| {
        chain(layout, index, site).unwrap_or_default().0
    })
}

/// Those of `functions` that have a C++ name, or whose unit the debug information says is C++.
pub fn written_in_cpp(layout: &Layout, functions: &[ElfFunctionId]) -> FxHashSet<ElfFunctionId> {
    let is_mangled = |&id: &ElfFunctionId| {
        let name = layout.functions[id].names[0];
        // Rust's older names look the same, but end in a hash.
        name.starts_with("_Z") && !name.contains("17h")
    };
    let (mut found, others): (Vec<_>, Vec<_>) = functions.iter().copied().partition(is_mangled);
    let languages = ask(layout, &others, |index, &id| {
        let mut frames = index
            .find_frames(layout.functions[id].start.offset)
            .skip_all_loads()
            .ok()?;
        frames.next().ok()??.function?.language
    });
    for (id, language) in others.into_iter().zip(languages) {
        if language
            .and_then(|language| language.static_string())
            .is_some_and(|name| name.contains("C_plus_plus"))
        {
            found.push(id);
        }
    }
    found.into_iter().collect()
}

/// Answers each question from the debug information, or without any gives the default.
fn ask<Question, Answer: Default>(
    layout: &Layout,
    questions: &[Question],
    answer: impl Fn(&Index, &Question) -> Answer,
) -> Vec<Answer> {
    let file = layout.file;
    // Before linking, the addresses and the strings in debug sections are not filled in.
    if !questions.is_empty()
        && !layout.is_relocatable()
        && file.section_by_name(".debug_info").is_some()
    {
        let sections = gimli::DwarfSections::load(|id| match file.section_by_name(id.name()) {
            Some(section) => Ok::<_, object::Error>(layout.section_data(&section)),
            None => Ok(Cow::default()),
        });
        if let Ok(sections) = sections
            && let Ok(index) =
                Index::from_dwarf(sections.borrow(|bytes| EndianSlice::new(bytes, endian(file))))
        {
            return questions
                .iter()
                .map(|question| answer(&index, question))
                .collect();
        }
    }
    questions.iter().map(|_| Answer::default()).collect()
}

/// The chain at a site, and the line that its last function is declared on.
fn chain(layout: &Layout, index: &Index, site: Site) -> Option<(Vec<SourceFrame>, Option<u32>)> {
    let function = &layout.functions[site.part];
    let address = function.start.offset.checked_add(site.offset.into())?;
    let mut frames = index.find_frames(address).skip_all_loads().ok()?;
    let mut chain = Vec::new();
    let mut outermost = None;
    while let Some(frame) = frames.next().ok()? {
        let location = frame.location?;
        let name = frame
            .function
            .as_ref()
            .and_then(|function| function.raw_name().ok());
        outermost = frame.dw_die_offset;
        chain.push(SourceFrame {
            function: name.unwrap_or_default().into_owned(),
            position: Position::new(
                location.file?,
                location.line.unwrap_or(0),
                location.column.unwrap_or(0),
            ),
        });
    }
    let Some(mut offset) = outermost else {
        return Some((chain, None));
    };
    let unit = index.find_dwarf_and_unit(address).skip_all_loads()?;
    // A discarded function's entry stays at address 0, where it may cover real code.
    let starts_at_zero = unit
        .die_ranges(&unit.entry(offset).ok()?)
        .ok()?
        .next()
        .ok()?
        .is_some_and(|range| range.begin <= 1);
    let name = &chain.last()?.function;
    if starts_at_zero
        && !function
            .names
            .iter()
            .any(|symbol| symbol.contains(name.as_str()))
    {
        return None;
    }
    // An instance refers to its definition, and that to its declaration.
    for _ in 0..3 {
        let entry = unit.entry(offset).ok()?;
        if let Some(line) = entry
            .attr_value(gimli::DW_AT_decl_line)
            .and_then(|line| line.udata_value())
        {
            return Some((chain, Some(line as u32)));
        }
        match entry
            .attr_value(gimli::DW_AT_abstract_origin)
            .or(entry.attr_value(gimli::DW_AT_specification))
        {
            Some(AttributeValue::UnitRef(next)) => offset = next,
            _ => break,
        }
    }
    Some((chain, None))
}
