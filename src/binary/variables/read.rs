//! Reads the entries of each unit into [`Variables`].

use std::hash::BuildHasher;
use std::ops::Range;

use gimli::{AttributeValue, EndianSlice, Expression, Operation, RunTimeEndian};
use rustc_hash::FxBuildHasher;

use super::types::{Function, Member, Struct, Type, TypeId};
use super::{DescribedFunction, DwarfRegister, Local, Storage, Variables};
use crate::binary::functions::LAST_DROPPED_ADDRESS;
use crate::symbols::StringId;

type Reader<'a> = EndianSlice<'a, RunTimeEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

/// Adds every unit, each as far as it can be read.
pub fn add_units(dwarf: &gimli::Dwarf<Reader>, variables: &mut Variables) {
    let mut headers = dwarf.units();
    while let Ok(Some(header)) = headers.next() {
        let Ok(unit) = dwarf.unit(header) else {
            continue;
        };
        let mut reader = UnitReader {
            unit: unit.unit_ref(dwarf),
            variables,
            parents: Vec::new(),
            namings: Vec::new(),
        };
        reader.read();
        reader.name_structs();
    }
}

/// What the offsets of a function's variables count from.
#[derive(Clone, Copy)]
enum FrameBase {
    Caller,
    Register(DwarfRegister),
}

/// The function with code that an entry is in.
#[derive(Clone, Copy)]
struct Enclosing {
    index: usize,
    frame_base: Option<FrameBase>,
}

/// An entry whose children are being read.
struct Parent {
    id: TypeId,
    /// See [`Struct::path`]. Only namespaces and classes have one.
    path: Option<u64>,
    function: Option<Enclosing>,
    /// The code that its variables live in, if it is a function or a block.
    code: Vec<Range<u64>>,
}

/// The reader of one unit.
struct UnitReader<'u, 'a> {
    unit: gimli::UnitRef<'u, Reader<'a>>,
    variables: &'u mut Variables,
    parents: Vec<Parent>,
    /// The name of each typedef, with the type that it names.
    namings: Vec<(StringId, TypeId)>,
}

impl<'a> UnitReader<'_, 'a> {
    fn read(&mut self) -> Option<()> {
        let mut entries = self.unit.unit.entries();
        while let Some(entry) = entries.next_dfs().ok()? {
            self.parents.truncate(usize::try_from(entry.depth()).ok()?);
            let mut this = Parent {
                id: entry.offset().to_debug_info_offset(&self.unit.header)?,
                function: self.parents.last().and_then(|parent| parent.function),
                code: Vec::new(),
                path: None,
            };
            self.add_to_parent(entry);
            if let Some(found) = self.type_of(entry, this.id) {
                self.variables.types.by_id.insert(this.id, found);
            }
            match entry.tag() {
                gimli::DW_TAG_namespace
                | gimli::DW_TAG_structure_type
                | gimli::DW_TAG_class_type => {
                    this.path = self.path(entry);
                }
                gimli::DW_TAG_subprogram => self.start_function(entry, &mut this),
                gimli::DW_TAG_lexical_block | gimli::DW_TAG_inlined_subroutine => {
                    this.code = self.ranges(entry);
                }
                gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                    self.add_variable(entry, this.id);
                }
                _ => {}
            }
            self.parents.push(this);
        }
        Some(())
    }

    /// Gives the struct in `typedef struct { ... } Name` that name.
    fn name_structs(&mut self) {
        for &(name, id) in &self.namings {
            if let Some(Type::Struct(found)) = self.variables.types.by_id.get_mut(&id) {
                found.name.get_or_insert(name);
            }
        }
    }

    fn reference(&self, entry: &Entry<'a>, attribute: gimli::DwAt) -> Option<TypeId> {
        match entry.attr_value(attribute)? {
            AttributeValue::UnitRef(offset) => offset.to_debug_info_offset(&self.unit.header),
            AttributeValue::DebugInfoRef(id) => Some(id),
            // It is kept in a type unit or in another file. No entry has this place, so the type is unknown.
            _ => Some(gimli::DebugInfoOffset(0)),
        }
    }

    /// The entry that this one is an instance or the definition of.
    fn origin(&self, entry: &Entry<'a>) -> Option<TypeId> {
        self.reference(entry, gimli::DW_AT_abstract_origin)
            .or_else(|| self.reference(entry, gimli::DW_AT_specification))
    }

    fn name(&mut self, entry: &Entry<'a>) -> Option<StringId> {
        let name = entry.attr_value(gimli::DW_AT_name)?;
        let name = self.unit.attr_string(name).ok()?;
        Some(self.variables.types.names.intern(&name.to_string_lossy()))
    }

    fn ranges(&self, entry: &Entry<'a>) -> Vec<Range<u64>> {
        let mut code = Vec::new();
        if let Ok(mut ranges) = self.unit.die_ranges(entry) {
            while let Ok(Some(range)) = ranges.next() {
                code.push(range.begin..range.end);
            }
        }
        code
    }

    fn type_of(&mut self, entry: &Entry<'a>, id: TypeId) -> Option<Type> {
        let of_type = self.reference(entry, gimli::DW_AT_type);
        Some(match entry.tag() {
            gimli::DW_TAG_base_type | gimli::DW_TAG_enumeration_type => Type::Scalar {
                bytes: number(entry, gimli::DW_AT_byte_size)?,
                is_float: entry.attr_value(gimli::DW_AT_encoding)
                    == Some(AttributeValue::Encoding(gimli::DW_ATE_float)),
            },
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type => Type::Pointer(of_type),
            gimli::DW_TAG_typedef => {
                let name = self.name(entry);
                self.namings.extend(name.zip(of_type));
                Type::Alias(of_type)
            }
            gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type
            | gimli::DW_TAG_atomic_type => Type::Alias(of_type),
            gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                Type::Alias(of_type.or(self.origin(entry)))
            }
            gimli::DW_TAG_array_type => Type::Array {
                element: of_type?,
                count: Some(1),
            },
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                Type::Struct(self.start_struct(entry, id))
            }
            gimli::DW_TAG_subprogram if let Some(origin) = self.origin(entry) => {
                Type::Alias(Some(origin))
            }
            // An assembler describes its functions too, but knows no types.
            gimli::DW_TAG_subprogram if self.is_in_assembly() => return None,
            gimli::DW_TAG_subprogram | gimli::DW_TAG_subroutine_type => Type::Function(Function {
                result: of_type,
                parameters: Vec::new(),
                takes_more: false,
            }),
            _ => return None,
        })
    }

    fn is_in_assembly(&self) -> bool {
        let name = self.unit.name.map_or(&[][..], |name| name.slice());
        name.ends_with(b".S") || name.ends_with(b".s")
    }

    /// The hash of an entry's name with all its scopes.
    fn path(&mut self, entry: &Entry<'a>) -> Option<u64> {
        let outer = self.parents.last()?.path;
        Some(FxBuildHasher.hash_one((outer, self.name(entry)?)))
    }

    fn start_struct(&mut self, entry: &Entry<'a>, id: TypeId) -> Struct {
        let mut found = Struct {
            name: self.name(entry),
            path: self.path(entry),
            bytes: number(entry, gimli::DW_AT_byte_size),
            ..Struct::default()
        };
        let declaration = self.origin(entry);
        let types = &mut self.variables.types;
        if let Some(Type::Struct(declared)) = declaration.and_then(|id| types.by_id.get(&id)) {
            found.name = declared.name;
            found.path = declared.path;
        }
        if let (Some(path), Some(_)) = (found.path, found.bytes) {
            types.definitions.entry(path).or_insert(id);
        }
        found
    }

    /// Adds a member, a parameter or a dimension to the type that it belongs to.
    fn add_to_parent(&mut self, entry: &Entry<'a>) -> Option<()> {
        let parent = self.parents.last()?.id;
        let of_type = self.reference(entry, gimli::DW_AT_type);
        let slot = self.vtable_index(entry);
        let mut name = None;
        if entry.tag() == gimli::DW_TAG_member || slot.is_some() {
            name = self.name(entry);
        }
        match (self.variables.types.by_id.get_mut(&parent)?, entry.tag()) {
            (Type::Function(function), gimli::DW_TAG_formal_parameter) => {
                function.parameters.push(of_type?);
            }
            (Type::Function(function), gimli::DW_TAG_unspecified_parameters) => {
                function.takes_more = true;
            }
            (Type::Array { count, .. }, gimli::DW_TAG_subrange_type) => {
                *count = count.zip(length(entry)).and_then(|(a, b)| a.checked_mul(b));
            }
            (Type::Struct(class), gimli::DW_TAG_subprogram) => class.methods.push((slot?, name?)),
            (Type::Struct(found), gimli::DW_TAG_member | gimli::DW_TAG_inheritance) => {
                let is_static = entry.has_attr(gimli::DW_AT_declaration);
                let is_bit_field = entry.has_attr(gimli::DW_AT_bit_size);
                if !is_static && !is_bit_field {
                    let offset = member_offset(entry, self.unit.encoding())?;
                    let of_type = of_type?;
                    found.members.push(Member {
                        name,
                        offset,
                        of_type,
                    });
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Where a virtual function is in its vtable. A destructor takes two slots, which compilers do not tell.
    fn vtable_index(&self, entry: &Entry<'a>) -> Option<u64> {
        let place = entry.attr_value(gimli::DW_AT_vtable_elem_location)?;
        let name = entry.attr_value(gimli::DW_AT_name)?;
        if self.unit.attr_string(name).ok()?.starts_with(b"~") {
            return None;
        }
        match only_operation(place.exprloc_value()?, self.unit.encoding())? {
            Operation::UnsignedConstant { value } => Some(value),
            _ => None,
        }
    }

    fn start_function(&mut self, entry: &Entry<'a>, this: &mut Parent) {
        this.function = None;
        this.code = self.ranges(entry);
        let is_dropped = |range: &Range<u64>| range.start <= LAST_DROPPED_ADDRESS;
        if this.code.iter().all(is_dropped) {
            // Only in C is the name the symbol, and there functions are at the top.
            if entry.depth() == 1
                && let Some(name) = self.name(entry)
            {
                self.variables.functions_by_name.insert(name, this.id);
            }
            return;
        }
        let index = self.variables.functions.len();
        self.variables.functions.push(DescribedFunction {
            of_type: this.id,
            locals: Vec::new(),
        });
        for range in &this.code {
            self.variables.function_starts.insert(range.start, index);
        }
        let base = entry.attr_value(gimli::DW_AT_frame_base);
        let base =
            base.and_then(|base| only_operation(base.exprloc_value()?, self.unit.encoding()));
        let frame_base = match base {
            Some(Operation::CallFrameCFA) => Some(FrameBase::Caller),
            Some(Operation::Register { register }) => Some(FrameBase::Register(register.0)),
            _ => None,
        };
        this.function = Some(Enclosing { index, frame_base });
    }

    fn add_variable(&mut self, entry: &Entry<'a>, id: TypeId) -> Option<()> {
        let location = entry.attr_value(gimli::DW_AT_location)?;
        let Some(expression) = location.exprloc_value() else {
            let mut places = self.unit.attr_locations(location).ok()??;
            while let Some(place) = places.next().ok()? {
                self.add_local(place.data, place.range.begin..place.range.end, id);
            }
            return Some(());
        };
        if let Some(address) = self.fixed_address(expression) {
            // What the linker dropped stays at address 0.
            if address != 0 {
                self.variables.globals_by_address.insert(address, id);
            }
            let name = self.name(entry)?;
            self.variables.globals_by_name.insert(name, id);
            return Some(());
        }
        let scope = self.parents.iter().rfind(|parent| !parent.code.is_empty());
        for code in scope?.code.clone() {
            self.add_local(expression, code, id);
        }
        Some(())
    }

    /// The address of a global or static variable.
    fn fixed_address(&self, expression: Expression<Reader<'a>>) -> Option<u64> {
        let mut operations = expression.operations(self.unit.encoding());
        let start = match operations.next().ok()?? {
            Operation::Address { address } => address,
            Operation::AddressIndex { index } => self.unit.address(index).ok()?,
            _ => return None,
        };
        match operations.next().ok()? {
            None => Some(start),
            // LLVM merges variables, so that one register reaches them all.
            Some(Operation::PlusConstant { value }) => start.checked_add(value),
            Some(_) => None,
        }
    }

    fn add_local(
        &mut self,
        expression: Expression<Reader<'a>>,
        code: Range<u64>,
        of_type: TypeId,
    ) -> Option<()> {
        let function = self.parents.last()?.function?;
        let storage = match only_operation(expression, self.unit.encoding())? {
            Operation::Register { register } => Storage::Register(register.0),
            Operation::RegisterOffset {
                register, offset, ..
            } => Storage::Memory(register.0, offset),
            Operation::FrameOffset { offset } => match function.frame_base? {
                FrameBase::Caller => Storage::Frame(offset),
                FrameBase::Register(register) => Storage::Memory(register, offset),
            },
            _ => return None,
        };
        self.variables.functions[function.index].locals.push(Local {
            code,
            storage,
            of_type,
        });
        Some(())
    }
}

fn only_operation(
    expression: Expression<Reader<'_>>,
    encoding: gimli::Encoding,
) -> Option<Operation<Reader<'_>>> {
    let mut operations = expression.operations(encoding);
    let first = operations.next().ok()??;
    operations.next().ok()?.is_none().then_some(first)
}

/// Where a member is in its struct. A virtual base has no fixed place.
fn member_offset(entry: &Entry, encoding: gimli::Encoding) -> Option<u64> {
    let Some(location) = entry.attr_value(gimli::DW_AT_data_member_location) else {
        // It is a member of a union.
        return Some(0);
    };
    if let Some(offset) = location.udata_value() {
        return Some(offset);
    }
    match only_operation(location.exprloc_value()?, encoding)? {
        Operation::PlusConstant { value } => Some(value),
        _ => None,
    }
}

/// The number of elements in one dimension of an array.
fn length(entry: &Entry) -> Option<u64> {
    let from_bound = || number(entry, gimli::DW_AT_upper_bound)?.checked_add(1);
    number(entry, gimli::DW_AT_count).or_else(from_bound)
}

fn number(entry: &Entry, attribute: gimli::DwAt) -> Option<u64> {
    entry.attr_value(attribute)?.udata_value()
}
