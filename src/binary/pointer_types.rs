//! Which tables of functions the C++ code of a program can reach through a pointer, by the types in its DWARF.
//!
//! `device->ops->write(device)` needs a type such as `const Ops *`, whose struct has a pointer to a function at that
//! offset. Where a program has no such type, a call of that form is a virtual one. The function's parameters do not
//! matter, since the object may be left in an argument's register by chance.

use std::borrow::Cow;
use std::ops::Range;

use gimli::{AttributeValue, DebugInfoOffset, EndianSlice, RunTimeEndian};
use object::Object;
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::LAST_DROPPED_ADDRESS;
use super::layout::Layout;
use super::object_file::endian;

type Reader<'a> = EndianSlice<'a, RunTimeEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;
type Unit<'u, 'a> = gimli::UnitRef<'u, Reader<'a>>;
/// A type, by the place of its entry.
type TypeId = DebugInfoOffset;

/// What GCC and clang call the type of a vtable's entries.
const VTABLE_ENTRY: &[u8] = b"__vtbl_ptr_type";
/// The most types that are visited within one type. Damaged types may contain themselves.
const MOST_STEPS: usize = 10_000;

/// As much of a type as says where it has pointers to functions.
enum Type {
    Function {
        has_parameters: bool,
    },
    /// A pointer or a reference. It has no target if that is `void`.
    Pointer(Option<TypeId>),
    /// A typedef or a qualifier.
    Alias(TypeId),
    Array(TypeId),
    Struct {
        bytes: u64,
        members: Vec<Member>,
    },
}

/// A member of a struct, or a base class.
struct Member {
    offset: u64,
    of_type: TypeId,
}

/// The offsets `first + period * k` from some pointer, at which there may be pointers to functions.
#[derive(PartialEq, Eq, Hash)]
struct Offsets {
    first: u64,
    period: u64,
}

/// What the types of a program say. The default rules nothing out.
#[derive(Default)]
pub struct PointerTypes {
    /// The code whose types were read.
    described: Vec<Range<u64>>,
    in_tables: FxHashSet<Offsets>,
}

impl PointerTypes {
    pub fn read(layout: &Layout) -> Self {
        let file = layout.file;
        let Ok(sections) = gimli::DwarfSections::load(|id| match file.section_by_name(id.name()) {
            Some(section) => Ok::<_, object::Error>(layout.section_data(&section)),
            None => Ok(Cow::default()),
        }) else {
            return PointerTypes::default();
        };
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, endian(file)));
        Self::from_dwarf(&dwarf).unwrap_or_default()
    }

    /// Whether the code at `address` has no type for a table of its own with a function at `offset`.
    pub fn rules_out_table(&self, address: u64, offset: i64) -> bool {
        let Ok(offset) = u64::try_from(offset) else {
            return false;
        };
        let has_offset = |offsets: &Offsets| {
            offset >= offsets.first && (offset - offsets.first).is_multiple_of(offsets.period)
        };
        self.described.iter().any(|code| code.contains(&address))
            && !self.in_tables.iter().any(has_offset)
    }

    /// `None` if any of it is damaged or kept elsewhere, since the missing part might hold such a type.
    fn from_dwarf(dwarf: &gimli::Dwarf<Reader>) -> Option<Self> {
        let mut types = Types::default();
        let mut units = Vec::new();
        let mut headers = dwarf.units();
        while let Some(header) = headers.next().ok()? {
            let unit = dwarf.unit(header).ok()?;
            units.push(types.read_unit(unit.unit_ref(dwarf))?);
        }
        // After link-time optimization, code of any unit may have been inlined into C++.
        let are_mixed = units.iter().any(|unit| unit.refers_to_others);
        let mut found = PointerTypes::default();
        for unit in units {
            if !unit.is_cpp && !are_mixed {
                continue;
            }
            for &target in &unit.pointed_to {
                if !types.is_like_constructor(target) {
                    types.add_offsets(target, &mut found.in_tables)?;
                }
            }
            for &stored in &unit.stored {
                if let Some(&Type::Pointer(Some(target))) = types.bare(stored)
                    && types.is_like_constructor(target)
                {
                    types.add_offsets(target, &mut found.in_tables)?;
                }
            }
            // A unit of `-g1` has no types. One that GCC made at link time has them in other units.
            if unit.has_pointers || unit.refers_to_others {
                found.described.extend(unit.code);
            }
        }
        types.has_vtables.then_some(found)
    }
}

/// What is kept of one unit, besides its types.
#[derive(Default)]
struct UnitSummary {
    is_cpp: bool,
    has_pointers: bool,
    refers_to_others: bool,
    pointed_to: Vec<TypeId>,
    /// The types of members and of global variables.
    stored: Vec<TypeId>,
    code: Vec<Range<u64>>,
}

/// An entry whose children are being read.
#[derive(Clone, Copy)]
struct Parent {
    id: TypeId,
    is_in_std: bool,
}

/// The types of all units.
#[derive(Default)]
struct Types {
    by_id: FxHashMap<TypeId, Type>,
    has_vtables: bool,
}

impl Types {
    fn read_unit(&mut self, unit: Unit) -> Option<UnitSummary> {
        let mut summary = UnitSummary::default();
        let mut ranges = unit.unit_ranges().ok()?;
        while let Some(range) = ranges.next().ok()? {
            if range.begin > LAST_DROPPED_ADDRESS {
                summary.code.push(range.begin..range.end);
            }
        }
        let mut parents: Vec<Parent> = Vec::new();
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs().ok()? {
            parents.truncate(usize::try_from(entry.depth()).ok()?);
            let parent = parents.last().copied();
            let opens_std = entry.tag() == gimli::DW_TAG_namespace && is_named(unit, entry, b"std");
            let this = Parent {
                id: entry.offset().to_debug_info_offset(&unit.header)?,
                is_in_std: opens_std || parent.is_some_and(|parent| parent.is_in_std),
            };
            parents.push(this);
            if let Some(AttributeValue::Language(language)) =
                entry.attr_value(gimli::DW_AT_language)
            {
                summary.is_cpp = language
                    .static_string()
                    .is_some_and(|name| name.contains("C_plus_plus"));
            }
            if let Some(AttributeValue::DebugInfoRef(_)) =
                entry.attr_value(gimli::DW_AT_abstract_origin)
            {
                summary.refers_to_others = true;
            }
            let of_type = match entry.attr_value(gimli::DW_AT_type) {
                None => None,
                Some(AttributeValue::UnitRef(offset)) => offset.to_debug_info_offset(&unit.header),
                Some(AttributeValue::DebugInfoRef(id)) => Some(id),
                Some(_) => return None,
            };
            if entry.attr_value(gimli::DW_AT_signature).is_some() {
                return None;
            }
            if let Some(found) = self.type_of(unit, entry, of_type, this) {
                if let Type::Pointer(target) = found {
                    summary.has_pointers = true;
                    summary.pointed_to.extend(target);
                }
                self.by_id.insert(this.id, found);
            } else if let (Some(parent), Some(of_type)) = (parent, of_type) {
                self.add_child(parent.id, entry, of_type);
                let is_global = entry.depth() == 1 || entry.has_attr(gimli::DW_AT_external);
                match entry.tag() {
                    gimli::DW_TAG_member => summary.stored.push(of_type),
                    gimli::DW_TAG_variable if is_global => summary.stored.push(of_type),
                    _ => {}
                }
            }
        }
        Some(summary)
    }

    fn type_of<'a>(
        &mut self,
        unit: Unit<'_, 'a>,
        entry: &Entry<'a>,
        of_type: Option<TypeId>,
        this: Parent,
    ) -> Option<Type> {
        match entry.tag() {
            gimli::DW_TAG_pointer_type if is_named(unit, entry, VTABLE_ENTRY) => {
                self.has_vtables = true;
                None
            }
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type
            | gimli::DW_TAG_ptr_to_member_type => Some(Type::Pointer(of_type)),
            gimli::DW_TAG_subroutine_type => Some(Type::Function {
                has_parameters: false,
            }),
            gimli::DW_TAG_typedef
            | gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type
            | gimli::DW_TAG_atomic_type => of_type.map(Type::Alias),
            gimli::DW_TAG_array_type => of_type.map(Type::Array),
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                if this.is_in_std && is_callable_wrapper(unit, entry) {
                    return None;
                }
                Some(Type::Struct {
                    bytes: number(entry, gimli::DW_AT_byte_size).unwrap_or(0),
                    members: Vec::new(),
                })
            }
            _ => None,
        }
    }

    fn add_child(&mut self, parent: TypeId, entry: &Entry, of_type: TypeId) {
        match (self.by_id.get_mut(&parent), entry.tag()) {
            (Some(Type::Function { has_parameters }), gimli::DW_TAG_formal_parameter) => {
                *has_parameters = true;
            }
            (
                Some(Type::Struct { members, .. }),
                gimli::DW_TAG_member | gimli::DW_TAG_inheritance,
            ) => {
                let is_static = entry.attr_value(gimli::DW_AT_declaration).is_some();
                if !is_static {
                    let offset = number(entry, gimli::DW_AT_data_member_location).unwrap_or(0);
                    members.push(Member { offset, of_type });
                }
            }
            _ => {}
        }
    }

    /// A type without its typedefs and qualifiers.
    fn bare(&self, mut id: TypeId) -> Option<&Type> {
        for _ in 0..MOST_STEPS {
            match self.by_id.get(&id)? {
                Type::Alias(next) => id = *next,
                bare => return Some(bare),
            }
        }
        None
    }

    /// Whether a type is a pointer to a function without parameters.
    ///
    /// Most start-up code has a local pointer to these, to run the constructors. No call through an object uses that.
    fn is_like_constructor(&self, id: TypeId) -> bool {
        let Some(&Type::Pointer(Some(function))) = self.bare(id) else {
            return false;
        };
        matches!(
            self.bare(function),
            Some(Type::Function {
                has_parameters: false
            })
        )
    }

    /// Adds where pointers to functions lie from a pointer to `target`, which may be the start of an array.
    fn add_offsets(&self, target: TypeId, found: &mut FxHashSet<Offsets>) -> Option<()> {
        let period = match self.bare(target) {
            Some(Type::Struct { bytes, .. }) => (*bytes).max(1),
            _ => 1,
        };
        let mut pending = vec![(target, Offsets { first: 0, period })];
        for _ in 0..MOST_STEPS {
            let Some((id, offsets)) = pending.pop() else {
                return Some(());
            };
            match self.bare(id) {
                Some(&Type::Pointer(Some(to)))
                    if matches!(self.bare(to), Some(Type::Function { .. })) =>
                {
                    found.insert(offsets);
                }
                Some(&Type::Array(element)) => pending.push((
                    element,
                    Offsets {
                        period: 1,
                        ..offsets
                    },
                )),
                Some(Type::Struct { members, .. }) => {
                    for member in members {
                        let first = offsets.first.saturating_add(member.offset);
                        pending.push((member.of_type, Offsets { first, ..offsets }));
                    }
                }
                _ => {}
            }
        }
        None
    }
}

fn name<'a>(unit: Unit<'_, 'a>, entry: &Entry<'a>) -> Option<&'a [u8]> {
    let name = unit
        .attr_string(entry.attr_value(gimli::DW_AT_name)?)
        .ok()?;
    Some(name.slice())
}

fn is_named<'a>(unit: Unit<'_, 'a>, entry: &Entry<'a>, wanted: &[u8]) -> bool {
    name(unit, entry) == Some(wanted)
}

/// Whether a class is `std::function` or its base, which have pointers to functions but are no tables.
fn is_callable_wrapper<'a>(unit: Unit<'_, 'a>, entry: &Entry<'a>) -> bool {
    name(unit, entry)
        .is_some_and(|name| name.starts_with(b"function<") || name == b"_Function_base")
}

fn number(entry: &Entry, attribute: gimli::DwAt) -> Option<u64> {
    entry.attr_value(attribute)?.udata_value()
}
