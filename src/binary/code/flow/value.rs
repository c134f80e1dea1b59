//! The values that the search for pointers to functions works with, and what it knows of the whole file.

use std::collections::BTreeMap;
use std::ops::Range;

use object::{Architecture, Object, ObjectKind, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashSet;

use super::results::Taker;
use crate::binary::code::image::Image;
use crate::binary::code::ops::{REGISTERS, Register};
use crate::binary::code::results::{Site, Target};
use crate::binary::functions::ObjectFunctionId;
use crate::binary::variables::{DescribedFunction, DwarfRegister, Field, Leaf, TypeId, Variables};
use crate::symbols::StringId;

/// Something that an address moves from or to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    /// Whatever cannot be followed.
    Unknown,
    /// A pointer to a function. Nothing moves to it.
    Function(u64),
    Field(Field),
    /// An index in [`Context::symbols`].
    Variable(usize),
    /// An argument in a register.
    Parameter(ObjectFunctionId, Register),
    /// An argument at an offset from the caller's stack pointer.
    StackParameter(ObjectFunctionId, i64),
    Result(ObjectFunctionId),
    /// What a conditional move leaves in its register.
    Either(Site),
    Vtable(i64, Option<StringId>),
    /// A call. Nothing moves from it.
    Call(Site),
}

/// What a register or a stack slot holds on one path.
#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Unknown,
    /// A constant that is not made as addresses are, whatever lies at that address.
    Number(u64),
    /// A constant that may be an address.
    Constant(u64),
    /// An address plus an unknown index.
    Indexed(u64),
    /// An offset from the caller's stack pointer.
    Stack(i64),
    StackIndexed(i64),
    /// A pointer into data of a known type.
    Pointer {
        to: TypeId,
        /// The type that it had before it was cast.
        cast_from: Option<TypeId>,
        offset: i64,
    },
    /// A pointer into the vtable of a class.
    Vtable {
        class: TypeId,
        offset: i64,
    },
    /// Whatever a node holds, which may point to a function of a known type.
    Held {
        node: Node,
        of_type: Option<TypeId>,
    },
}

impl Value {
    pub fn held(node: Node) -> Self {
        Value::Held {
            node,
            of_type: None,
        }
    }

    /// Whether two values are the same, whatever types they have been given.
    pub fn is_copy_of(self, other: Value) -> bool {
        match (self, other) {
            (Value::Held { node, .. }, Value::Held { node: other, .. }) => node == other,
            _ => self == other,
        }
    }

    /// The type of the function that it points to, if it is held in something that has a type.
    pub fn function_type(self) -> Option<TypeId> {
        match self {
            Value::Held { of_type, .. } => of_type,
            _ => None,
        }
    }

    pub fn number(self) -> Option<u64> {
        match self {
            Value::Number(number) | Value::Constant(number) => Some(number),
            _ => None,
        }
    }
}

/// The registers and the frame on one path.
#[derive(Clone)]
pub struct State {
    pub registers: [Value; REGISTERS],
    pub slots: BTreeMap<i64, Value>,
}

impl State {
    pub fn get(&self, register: Register) -> Value {
        self.registers[usize::from(register.0)]
    }

    pub fn set(&mut self, register: Register, value: Value) {
        self.registers[usize::from(register.0)] = value;
    }
}

/// What one function, or the data of the file, does with pointers.
#[derive(Default)]
pub struct Facts<'a> {
    /// Each is from a node to a node.
    pub moves: FxHashSet<(Node, Node)>,
    pub taken: Vec<(u64, Taker)>,
    /// The functions that the relocations of instructions name, each with the function that has the instruction.
    pub relocated: Vec<(Target<'a>, ObjectFunctionId)>,
    /// The type of the pointer at each call where that is known.
    pub call_types: Vec<(Site, TypeId)>,
}

/// A variable that has a symbol.
pub struct DataSymbol<'a> {
    pub addresses: Range<u64>,
    pub name: &'a str,
    pub of_type: Option<TypeId>,
}

/// The file, as the search sees it.
pub struct Context<'c, 'a> {
    pub image: &'c Image<'c, 'a>,
    pub variables: &'c Variables,
    /// In order of address.
    pub symbols: Vec<DataSymbol<'a>>,
    pub is_position_independent: bool,
    /// One instruction can hold a whole address.
    pub has_absolute_immediates: bool,
    /// The register that a pointer is returned in.
    pub result: Register,
}

impl<'c, 'a> Context<'c, 'a> {
    pub fn new(image: &'c Image<'c, 'a>, variables: &'c Variables) -> Self {
        let file = image.layout.file;
        let mut symbols = Vec::new();
        for symbol in file.symbols() {
            if symbol.kind() == SymbolKind::Data && symbol.size() > 0 && !symbol.is_common() {
                let section = image.section_start(symbol.section_index());
                let start = section.wrapping_add(symbol.address());
                let name = symbol.name().unwrap_or_default();
                symbols.push(DataSymbol {
                    addresses: start..start.saturating_add(symbol.size()),
                    name,
                    of_type: variables.global(start, name),
                });
            }
        }
        for variable in &image.layout.variables {
            let start = image.address(variable.start);
            symbols.push(DataSymbol {
                addresses: start..start.saturating_add(variable.size),
                name: variable.name,
                of_type: variables.global(start, variable.name),
            });
        }
        symbols.sort_by_key(|symbol| (symbol.addresses.start, symbol.of_type.is_some()));
        let is_x86 = file.architecture() == Architecture::X86_64;
        let is_position_independent = file.kind() == ObjectKind::Dynamic;
        Context {
            image,
            variables,
            symbols,
            is_position_independent,
            has_absolute_immediates: !is_position_independent
                && file.architecture() != Architecture::Arm,
            result: if is_x86 {
                Register(0)
            } else {
                image.machine.arguments[0]
            },
        }
    }

    pub fn register(&self, number: DwarfRegister) -> Option<Register> {
        self.image.machine.dwarf_register(number)
    }

    /// The function that a pointer leads to. A symbol of another file may turn out to be data.
    pub fn function(&self, pointer: u64) -> Option<Target<'a>> {
        let image = self.image;
        let address = image.machine.location(pointer).address;
        if let Some(id) = image.function_starting_at(address) {
            let is_entry = pointer != 0 && image.is_function(pointer) && !image.extents[id].is_cold;
            return is_entry.then_some(Target::Function(id));
        }
        let address = image.beyond_stub(address);
        let name = image.external(address).filter(|name| !name.is_empty())?;
        Some(Target::Symbol(name))
    }

    /// A constant that the file itself holds. Only the loader gives the address of an import, which is made up here.
    pub fn constant(&self, number: u64) -> Value {
        if !self.image.is_relocatable && self.image.external(number).is_some() {
            return Value::Number(number);
        }
        Value::Constant(number)
    }

    /// The word at an address, as a constant.
    pub fn word(&self, address: u64, number: u64) -> Value {
        if self.image.loaded_words.contains_key(&address) {
            return Value::Constant(number);
        }
        self.constant(number)
    }

    pub fn described(&self, function: ObjectFunctionId) -> Option<&'c DescribedFunction> {
        let layout = self.image.layout;
        let start = self.variables.address(layout, Site::start_of(function));
        self.variables.function(start)
    }

    /// The index of the variable that holds an address.
    pub fn symbol_at(&self, address: u64) -> Option<usize> {
        let symbols = &self.symbols;
        let after = symbols.partition_point(|symbol| symbol.addresses.start <= address);
        let index = after.checked_sub(1)?;
        symbols[index].addresses.contains(&address).then_some(index)
    }

    /// What the type of a variable has at an address.
    pub fn leaf_in(&self, symbol: usize, address: u64) -> Option<Leaf> {
        let symbol = &self.symbols[symbol];
        let offset = address - symbol.addresses.start;
        self.variables.types.leaf(symbol.of_type?, offset)
    }
}
