//! Finds the pointers to functions that the data of a file starts with, and those that only a relocation names.

use std::ops::Range;

use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};

use super::results::Taker;
use super::value::{Context, Facts, Node, Value};
use crate::binary::code::image::Region;
use crate::binary::code::results::Target;
use crate::binary::code::taken::data_of;
use crate::binary::variables::Pointee;
use crate::symbols::Name;

/// The most tables that are taken to overlap in a vtable, where zeros leave their starts in doubt.
const MOST_STARTS: usize = 4;

pub fn scan<'a>(context: &Context<'_, 'a>) -> Facts<'a> {
    let mut scan = Scan {
        context,
        facts: Facts::default(),
    };
    for region in &context.image.regions {
        // Code that loads from the global offset table takes the address, or only calls it.
        if !region.name.starts_with(".got") && !region.name.starts_with(".plt") {
            for data in data_of(context.image, region) {
                scan.add_data(region, data);
            }
        }
        if region.is_code && context.image.is_relocatable {
            scan.add_relocations(region);
        }
    }
    for vtable in &context.image.vtables {
        scan.add_vtable(vtable);
    }
    scan.facts
}

/// The search through the data of one file.
struct Scan<'c, 'a> {
    context: &'c Context<'c, 'a>,
    facts: Facts<'a>,
}

impl Scan<'_, '_> {
    fn add_data(&mut self, region: &Region, data: Range<u64>) {
        let image = self.context.image;
        let word = image.machine.word;
        // The table of interrupt vectors has the stack pointer and the entry point, and then only handlers and nulls.
        let mut is_in_vectors = false;
        for address in image.pointer_places(data) {
            let stored = image.initial_in(region, address, word).unwrap_or(0);
            let pointer = image.beyond_trampoline(stored);
            let is_address = matches!(self.context.word(address, pointer), Value::Constant(_));
            if !is_address || self.context.function(pointer).is_none() {
                is_in_vectors &= pointer == 0;
                continue;
            }
            let symbol = self.context.symbol_at(address);
            let start = symbol.map_or(region.start, |index| {
                self.context.symbols[index].addresses.start
            });
            is_in_vectors &= start != address;
            is_in_vectors |=
                pointer == image.layout.file.entry() && address - start == u64::from(word);
            if is_in_vectors || image.is_in_init_array(address) || region.name == ".dynamic" {
                self.facts.taken.push((pointer, Taker::System));
            } else if let Some(symbol) = symbol {
                self.add_variable(symbol, address, pointer);
            } else {
                let taker = Taker::Data(Name::new(region.name));
                self.facts.taken.push((pointer, taker));
                self.facts
                    .moves
                    .insert((Node::Function(pointer), Node::Unknown));
            }
        }
    }

    fn add_variable(&mut self, index: usize, address: u64, pointer: u64) {
        let context = self.context;
        let symbol = &context.symbols[index];
        let leaf = context.leaf_in(index, address);
        if leaf.is_some_and(|leaf| leaf.pointee == Pointee::Nothing) {
            return;
        }
        let taker = Taker::Data(Name::new(symbol.name));
        self.facts.taken.push((pointer, taker));
        if context.image.is_in_vtable(address) {
            return;
        }
        let from = Node::Function(pointer);
        let field = leaf.and_then(|leaf| leaf.field).map(Node::Field);
        self.facts
            .moves
            .insert((from, field.unwrap_or(Node::Variable(index))));
        if symbol.of_type.is_none() {
            // Code with types reads it as a member, which is another holder.
            self.facts.moves.insert((from, Node::Unknown));
        }
    }

    /// A symbol holds a table for each base class. Each follows an offset and a type, which are no functions.
    fn add_vtable(&mut self, vtable: &Range<u64>) {
        let image = self.context.image;
        let word = u64::from(image.machine.word);
        let end = image.region(vtable.start).map_or(0, |region| region.end());
        let words: Vec<u64> = (vtable.start..vtable.end.min(end))
            .step_by(word as usize)
            .map(|address| image.initial(address, word as u8).unwrap_or(0))
            .collect();
        let mut starts = Vec::new();
        let mut words_since_function = 0;
        for (index, &pointer) in words.iter().enumerate() {
            if words_since_function >= 2 && starts.len() < MOST_STARTS {
                starts.push(index);
            }
            let target = self.context.function(pointer);
            let Some(target) = target.filter(|&target| !is_type(target)) else {
                words_since_function += 1;
                // A zero may also be the empty slot of an abstract class's destructor.
                if pointer != 0 {
                    starts.clear();
                }
                continue;
            };
            words_since_function = 0;
            for start in &starts {
                self.add_slot(pointer, target, ((index - start) as u64 * word) as i64);
            }
        }
    }

    fn add_slot(&mut self, pointer: u64, target: Target, offset: i64) {
        let context = self.context;
        let from = Node::Function(pointer);
        self.facts.moves.insert((from, Node::Vtable(offset, None)));
        let symbols = match &target {
            Target::Function(id) => &context.image.layout.functions[*id].names[..],
            Target::Symbol(symbol) => std::slice::from_ref(symbol),
            _ => &[],
        };
        for symbol in symbols {
            let brief = Name::new(symbol).brief();
            let method = brief.rsplit("::").next().unwrap_or_default();
            if let Some(name) = context.variables.types.names.find(method) {
                self.facts
                    .moves
                    .insert((from, Node::Vtable(offset, Some(name))));
            }
        }
    }

    /// Adds the functions that an object file's instructions name in halves, as `movw` and `movt` do.
    fn add_relocations(&mut self, region: &Region) -> Option<()> {
        let image = self.context.image;
        let file = image.layout.file;
        for (offset, relocation) in file.section_by_index(region.index).ok()?.relocations() {
            let place = region.start.wrapping_add(offset);
            if let RelocationTarget::Symbol(index) = relocation.target()
                && image.unknown_bytes.contains_key(&place)
                && let Ok(symbol) = file.symbol_by_index(index)
                && let Some(taker) = image.function_at(place)
                && !symbol.name().is_ok_and(|name| name.starts_with(".L"))
            {
                let target = match symbol.section_index() {
                    Some(section) => {
                        let start = image
                            .section_start(Some(section))
                            .wrapping_add(symbol.address());
                        self.context
                            .function(start.wrapping_add_signed(relocation.addend()))
                    }
                    None => symbol.name().ok().map(Target::Symbol),
                };
                if let Some(target) = target {
                    self.facts.relocated.push((target, taker));
                }
            }
        }
        Some(())
    }
}

/// Whether a symbol of another file is the description of a type, which stands before a table.
fn is_type(target: Target) -> bool {
    matches!(target, Target::Symbol(name) if name.starts_with("_ZTI"))
}
