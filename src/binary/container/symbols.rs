//! The functions and variables of a file whose symbols have no sizes.
//!
//! Each lasts until something else starts. A function's padding is then taken off, unless an unwind table has its end.

use std::collections::{BTreeMap, BTreeSet};

use object::{File, Object, ObjectSection, SectionKind};
use rayon::prelude::*;

use super::macho;
use super::padding::{self, CodeEnd};
use crate::binary::functions::{Address, CodeSymbols, NO_SYMBOL, ObjectFunction, Variable};

/// A symbol that names a function or a variable.
pub struct Definition<'a> {
    pub name: &'a str,
    pub start: Address,
    pub is_function: bool,
    pub is_local: bool,
    pub is_weak: bool,
    /// For a local symbol, its source file.
    pub file: Option<&'a str>,
}

/// What a container says of where things lie.
#[derive(Default)]
pub struct Listing<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// Where functions start, be it with a symbol or without.
    pub function_starts: Vec<Address>,
    /// Where anything else starts that has no definition.
    pub boundaries: Vec<Address>,
    /// The length of each run of code that an unwind table describes.
    pub described_code: BTreeMap<Address, u64>,
    /// The length of each run of data within code.
    pub data_in_code: BTreeMap<Address, u64>,
    /// Some functions have lost their symbols.
    pub is_stripped: bool,
}

/// A section that is loaded.
struct Span<'a> {
    end: u64,
    /// Those of a dSYM's code are missing.
    bytes: &'a [u8],
    is_code: bool,
}

/// The sections of a file, by their starts.
pub struct Spans<'a>(BTreeMap<Address, Span<'a>>);

impl<'a> Spans<'a> {
    pub fn of(file: &File<'a>) -> Self {
        let has_bytes = !macho::is_dsym(file);
        let mut spans = BTreeMap::new();
        for section in file.sections().filter(|section| section.size() > 0) {
            let span = Span {
                end: section.address().saturating_add(section.size()),
                bytes: section.data().ok().filter(|_| has_bytes).unwrap_or(&[]),
                is_code: holds_code(&section),
            };
            let start = Address::in_section(file, section.index(), section.address());
            spans.insert(start, span);
        }
        Spans(spans)
    }

    fn holding(&self, address: Address) -> Option<(u64, &Span<'a>)> {
        let (start, span) = self.0.range(..=address).next_back()?;
        (start.space == address.space && address.offset < span.end).then_some((start.offset, span))
    }

    pub fn is_code(&self, address: Address) -> bool {
        self.holding(address).is_some_and(|(_, span)| span.is_code)
    }

    /// The bytes from an address to the end of its section.
    pub fn bytes_from(&self, address: Address) -> &'a [u8] {
        self.holding(address)
            .and_then(|(start, span)| span.bytes.get((address.offset - start) as usize..))
            .unwrap_or_default()
    }
}

/// Whether a section of a Mach-O or a COFF file has instructions.
pub fn holds_code(section: &object::Section) -> bool {
    section.kind() == SectionKind::Text || macho::has_instructions(section)
}

impl<'a> Listing<'a> {
    /// Gives each definition its size.
    pub fn measure(mut self, file: &File<'a>, spans: &Spans) -> CodeSymbols<'a> {
        self.add_nameless_functions(spans);
        let starts = self.definitions.iter().map(|definition| definition.start);
        self.boundaries.extend(starts);
        self.boundaries.sort_unstable();
        let mut by_address = BTreeMap::new();
        let mut variables = Vec::new();
        for definition in &self.definitions {
            // A linker's marks, such as the one on Mach-O's header, lie outside their sections.
            let Some(room) = self.room(definition.start, spans) else {
                continue;
            };
            if definition.is_function {
                add_function(&mut by_address, definition, room);
            } else {
                variables.push(Variable {
                    name: definition.name,
                    start: definition.start,
                    size: room,
                });
            }
        }
        let mut functions: Vec<ObjectFunction> = by_address.into_values().collect();
        let ends: Vec<CodeEnd> = functions
            .par_iter()
            .map(|function| self.code_end(file, spans, function.start, function.size))
            .collect();
        for (function, end) in functions.iter_mut().zip(ends) {
            if let Some(offset) = end.tables {
                let tables = function
                    .start
                    .with_offset(function.start.offset + offset as u64);
                self.data_in_code
                    .insert(tables, function.size - offset as u64);
            }
            function.size = end.length as u64;
        }
        CodeSymbols {
            functions: functions.into(),
            data_marks: self.data_marks(),
            variables,
            is_stripped: self.is_stripped,
        }
    }

    /// `strip` takes the names of static functions, and lld drops some of those that GCC wrote.
    fn add_nameless_functions(&mut self, spans: &Spans) {
        let named: BTreeSet<Address> = self.definitions.iter().map(|one| one.start).collect();
        for &start in &self.function_starts {
            if !named.contains(&start) && spans.is_code(start) {
                self.definitions.push(Definition {
                    name: NO_SYMBOL,
                    start,
                    is_function: true,
                    is_local: true,
                    is_weak: false,
                    file: None,
                });
            }
        }
    }

    /// The bytes from an address to the next boundary, or to the end of its section.
    fn room(&self, start: Address, spans: &Spans) -> Option<u64> {
        let (_, span) = spans.holding(start)?;
        let next = self.boundaries.partition_point(|&other| other <= start);
        let end = match self.boundaries.get(next) {
            Some(next) if next.space == start.space => next.offset.min(span.end),
            _ => span.end,
        };
        Some(end - start.offset)
    }

    /// Where a function ends within the `room` bytes at its `start`.
    fn code_end(&self, file: &File, spans: &Spans, start: Address, room: u64) -> CodeEnd {
        let Some(bytes) = spans.bytes_from(start).get(..room as usize) else {
            return CodeEnd {
                length: room as usize,
                tables: None,
            };
        };
        let within = start..start.with_offset(start.offset + room);
        let mut tables = Vec::new();
        for (table, &length) in self.data_in_code.range(within.clone()) {
            let offset = (table.offset - start.offset) as usize;
            tables.push(offset..offset.saturating_add(length as usize));
        }
        let mut end = padding::code_end(file.architecture(), bytes, &tables);
        // A compiler may end a function with a `nop` or an `int3` of its own.
        if end.tables.is_none()
            && self.described_code.contains_key(&start)
            && let Some((last, &length)) = self.described_code.range(within).next_back()
        {
            end.length = (last.offset - start.offset)
                .saturating_add(length)
                .min(room) as usize;
        }
        end
    }

    fn data_marks(&self) -> BTreeMap<Address, bool> {
        let mut marks = BTreeMap::new();
        for (&start, &length) in &self.data_in_code {
            marks.insert(start, true);
            marks.insert(
                start.with_offset(start.offset.saturating_add(length)),
                false,
            );
        }
        marks
    }
}

fn add_function<'a>(
    by_address: &mut BTreeMap<Address, ObjectFunction<'a>>,
    definition: &Definition<'a>,
    size: u64,
) {
    let function = by_address
        .entry(definition.start)
        .or_insert(ObjectFunction {
            names: Vec::new(),
            start: definition.start,
            size,
            is_local: true,
            is_weak: true,
            is_thumb: false,
            file: definition.file,
        });
    if let Err(index) = function.names.binary_search(&definition.name) {
        function.names.insert(index, definition.name);
    }
    function.is_local &= definition.is_local;
    function.is_weak &= definition.is_weak || definition.is_local;
    if !function.is_local {
        function.file = None;
    }
}
