//! Recognises virtual calls, and finds their targets.
//!
//! In machine code `shape->draw()` cannot be told from `device->ops->write(device)`, whose table is made by hand and may
//! be filled at run time. So a call is resolved only where its table is shown to be a vtable, or to be read-only.

use rustc_hash::{FxHashMap, FxHashSet};

use super::findings::PointerSource;
use super::image::Image;
use super::machine::Machine;
use super::open_calls::AllFindings;
use super::state::{Identity, NO_IDENTITY, State};
use super::taken::Taken;
use super::value::StackPlace;
use crate::binary::functions::ObjectFunctionId;
use crate::binary::pointer_types::PointerTypes;
use crate::binary::source::SourceLines;

/// Where a value with an identity came from, as far as a virtual call needs it.
#[derive(Clone, Copy)]
pub enum Origin {
    /// The word at an offset from another value.
    Load(Identity, i64),
    /// Another value plus a constant.
    Sum(Identity, i64),
}

/// The origins of one function's values.
#[derive(Default)]
pub struct Origins(FxHashMap<Identity, Origin>);

impl Origins {
    pub fn insert(&mut self, identity: Identity, origin: Origin) {
        if identity != NO_IDENTITY {
            self.0.insert(identity, origin);
        }
    }

    pub fn has(&self, identity: Identity) -> bool {
        self.0.contains_key(&identity)
    }

    /// The offset in the table, if a call's target was loaded through the first word of the object that it passes.
    pub fn vtable_offset(
        &self,
        target: Identity,
        state: &State,
        top: StackPlace,
        machine: &Machine,
    ) -> Option<i64> {
        let Origin::Load(mut table, mut offset) = *self.0.get(&target)? else {
            return None;
        };
        if let Origin::Sum(base, more) = *self.0.get(&table)? {
            table = base;
            offset = offset.checked_add(more)?;
        }
        let Origin::Load(object, 0) = *self.0.get(&table)? else {
            return None;
        };
        // The address for a large result may come first.
        let mut candidates = machine.traced_arguments().take(2);
        let is_passed = candidates.any(|register| state.argument(register, top).identity == object);
        (object != NO_IDENTITY && is_passed).then_some(offset)
    }
}

/// What a program shows about the targets of the calls that look virtual.
pub struct Vtables<'f> {
    image: &'f Image<'f, 'f>,
    taken: &'f Taken,
    /// The functions with such calls that are written in C++.
    in_cpp: FxHashSet<ObjectFunctionId>,
    types: PointerTypes,
    /// The functions at each offset that has been asked for.
    methods: FxHashMap<i64, Vec<u64>>,
}

impl<'f> Vtables<'f> {
    pub fn new(
        image: &'f Image<'f, 'f>,
        all: &AllFindings,
        taken: &'f Taken,
        lines: Option<&SourceLines>,
    ) -> Self {
        let mut in_cpp = FxHashSet::default();
        for (id, findings) in all.entries() {
            let mut calls = findings.open_calls.iter();
            if calls.any(|open| matches!(open.source, PointerSource::Vtable(_)))
                && is_cpp(image, id, lines)
            {
                in_cpp.insert(id);
            }
        }
        let has_other_pointers = !taken.movable.is_empty() || !taken.in_tables.is_empty();
        let types = if has_other_pointers && !in_cpp.is_empty() {
            PointerTypes::read(image.layout)
        } else {
            PointerTypes::default()
        };
        Vtables {
            image,
            taken,
            in_cpp,
            types,
            methods: FxHashMap::default(),
        }
    }

    /// What a call in `caller` can reach through an offset of its object's table.
    pub fn targets(&mut self, caller: ObjectFunctionId, offset: i64) -> Option<Vec<u64>> {
        let image = self.image;
        if !self.in_cpp.contains(&caller) {
            return None;
        }
        let address = image.extents[caller].range.start;
        let is_surely_virtual = self.types.rules_out_table(address, offset);
        if !is_surely_virtual && !self.taken.movable.is_empty() {
            return None;
        }
        let methods = self
            .methods
            .entry(offset)
            .or_insert_with(|| methods(image, offset));
        let mut targets = methods.clone();
        if !is_surely_virtual {
            targets.extend(&self.taken.in_tables);
        }
        Some(targets)
    }
}

/// Whether a symbol is that of a vtable, or of one that is used while an object is constructed.
pub fn is_vtable_symbol(name: &str) -> bool {
    name.starts_with("_ZTV") || name.starts_with("_ZTC")
}

/// Whether a function has a C++ name, or its unit is written in C++.
fn is_cpp(image: &Image, function: ObjectFunctionId, lines: Option<&SourceLines>) -> bool {
    let name = image.layout.functions[function].names[0];
    // Rust's older names look the same, but end in a hash.
    let is_mangled = name.starts_with("_Z") && !name.contains("17h");
    is_mangled || lines.is_some_and(|lines| lines.is_cpp(function))
}

/// The functions at an offset of every vtable.
fn methods(image: &Image, offset: i64) -> Vec<u64> {
    let word = u64::from(image.machine.word);
    let function_at = |address: u64| {
        let pointer = image.initial(address, word as u8)?;
        // Firmware may have its reset code at address 0, but in a vtable a zero is an offset or an empty slot.
        (pointer != 0 && image.is_function(pointer)).then_some(pointer)
    };
    let mut methods = Vec::new();
    for vtable in &image.vtables {
        let Some(region) = image.region(vtable.start) else {
            continue;
        };
        let end = vtable.end.min(region.end());
        // A symbol holds a table for each base class. Each follows an offset and a type, which are no functions.
        for start in (vtable.start.saturating_add(2 * word)..end).step_by(word as usize) {
            if function_at(start - word).is_some() || function_at(start - 2 * word).is_some() {
                continue;
            }
            let slot = start.wrapping_add_signed(offset);
            if (start..end).contains(&slot) {
                methods.extend(function_at(slot));
            }
        }
    }
    methods
}
