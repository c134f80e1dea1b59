//! The functions whose addresses are taken. A call through a pointer may reach them, with any arguments.

use std::ops::Range;

use object::Object;
use rustc_hash::FxHashSet;

use super::image::{Image, Region};
use super::open_calls::AllFindings;
use super::value::{Choice, Value, Values};
use crate::binary::container;

/// What one function does with the constant pointers to functions that it has.
#[derive(Default)]
pub struct PointerUses {
    /// They were put into a register.
    made: Vec<u64>,
    /// They were called or compared, which is reason enough to make them.
    used: Vec<u64>,
    /// They were stored or passed on.
    escaped: Vec<u64>,
}

impl PointerUses {
    pub fn note_made(&mut self, constant: u64, image: &Image) {
        if image.is_function(constant) {
            self.made.push(constant);
        }
    }

    pub fn note_used(&mut self, constant: u64, image: &Image) {
        if image.is_function(constant) {
            self.used.push(constant);
        }
    }

    pub fn note_escaped(&mut self, value: Value, values: &Values) {
        let pointers = match &value {
            Value::Constant(pointer) => std::slice::from_ref(pointer),
            Value::Choice(id) => match &values.choices[*id] {
                Choice::List(pointers) => pointers,
                // Its entries are in the data, and are taken there.
                Choice::Table(_) => return,
            },
            _ => return,
        };
        for &pointer in pointers {
            if values.image.is_function(pointer) {
                self.escaped.push(pointer);
            }
        }
    }

    /// The pointers that other code may get hold of.
    pub fn taken(&mut self) -> Vec<u64> {
        self.used.sort_unstable();
        let mut taken = std::mem::take(&mut self.escaped);
        for pointer in &self.made {
            if self.used.binary_search(pointer).is_err() {
                taken.push(*pointer);
            }
        }
        taken
    }
}

/// The pointers to functions that a whole program has, by where they are.
#[derive(Default)]
pub struct Taken {
    /// Those that code takes, that a variable starts with, or that other files can get. They may be in any memory.
    pub movable: FxHashSet<u64>,
    /// Those in read-only data of the program's own making.
    pub in_tables: FxHashSet<u64>,
    /// Those in vtables, the arrays of constructors, and the table of interrupt vectors.
    in_known_tables: FxHashSet<u64>,
    only_exported: FxHashSet<u64>,
}

impl Taken {
    pub fn new(image: &Image, all: &AllFindings) -> Self {
        let mut taken = Taken::default();
        for findings in all {
            taken.movable.extend(&findings.taken);
        }
        taken.movable.extend(image.trampolines.values());
        for region in &image.regions {
            for data in data_of(image, region) {
                taken.add_data(image, region, data);
            }
        }
        for pointer in container::exports(image.layout.file) {
            if image.is_function(pointer) {
                if !taken.has(pointer) {
                    taken.only_exported.insert(pointer);
                }
                taken.movable.insert(pointer);
            }
        }
        taken
    }

    /// Whether the file itself takes a pointer, and does not merely export it.
    pub fn has_within(&self, pointer: u64) -> bool {
        self.has(pointer) && !self.only_exported.contains(&pointer)
    }

    pub fn has(&self, pointer: u64) -> bool {
        self.movable.contains(&pointer)
            || self.in_tables.contains(&pointer)
            || self.in_known_tables.contains(&pointer)
    }

    fn add_data(&mut self, image: &Image, region: &Region, data: Range<u64>) {
        let word = u64::from(image.machine.word);
        let entry = image.layout.file.entry();
        // A run of pointers to functions and of nulls. The one that holds the entry point is the table of vectors.
        let mut run = Vec::new();
        for address in image.pointer_places(data) {
            match image.initial_in(region, address, word as u8) {
                Some(0) => {}
                Some(pointer) if !image.is_function(pointer) => self.add_run(&mut run, entry),
                Some(pointer) if image.is_in_vtable(address) || image.is_in_init_array(address) => {
                    self.in_known_tables.insert(pointer);
                }
                Some(pointer) if region.is_constant => run.push(pointer),
                Some(pointer) => {
                    self.movable.insert(pointer);
                }
                None => self.add_run(&mut run, entry),
            }
        }
        self.add_run(&mut run, entry);
    }

    fn add_run(&mut self, run: &mut Vec<u64>, entry: u64) {
        // Whatever stands before the entry point belongs to another table.
        if let Some(reset) = run.iter().position(|&pointer| pointer == entry) {
            self.in_known_tables.extend(run.drain(reset..));
        }
        for pointer in run.drain(..) {
            self.in_tables.insert(pointer);
        }
    }
}

/// The parts of a section that may hold the program's pointers. A function's literals count when it loads them.
pub fn data_of(image: &Image, region: &Region) -> Vec<Range<u64>> {
    /// These are for the loader and the unwinder.
    const NOT_OF_THE_PROGRAM: [&str; 7] = [
        ".dyn",
        ".rel",
        ".gnu.",
        ".hash",
        ".eh_frame",
        ".ARM.ex",
        ".gcc_except_table",
    ];
    let is_for_tools = NOT_OF_THE_PROGRAM
        .iter()
        .any(|start| region.name.starts_with(start));
    if is_for_tools && region.is_constant {
        return Vec::new();
    }
    if region.is_code && image.machine.quirks.has_unmarked_data {
        let is_here = |object: &&Range<u64>| (region.start..region.end()).contains(&object.start);
        let objects = image.objects.iter().filter(is_here);
        return objects
            .map(|object| object.start..object.end.min(region.end()))
            .collect();
    }
    let mut parts = Vec::new();
    let mut start = region.start;
    if region.is_code {
        let first = image
            .extents
            .partition_point(|extent| extent.range.start < region.start);
        for extent in image.extents.iter().skip(first) {
            if extent.range.start >= region.end() {
                break;
            }
            parts.push(start..extent.range.start);
            start = start.max(extent.range.end);
        }
        // A function with no size seems to last until the next one, over any data between them.
        for object in &image.objects {
            if (region.start..region.end()).contains(&object.start)
                && image.function_at(object.start).is_some()
            {
                parts.push(object.start..object.end.min(region.end()));
            }
        }
    }
    parts.push(start..region.end());
    parts
}
