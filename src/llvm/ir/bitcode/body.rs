//! The FUNCTION block of one definition, of which the calls and their metadata are kept.
//!
//! A call names its callee by how many values ago that was defined. So every instruction that yields a value must be
//! counted, and one of an unknown kind is an error, since all callees after it might be wrong.

use rustc_hash::FxHashMap;

use super::constants::{self, Value};
use super::globals::{CONSTANTS_BLOCK_ID, Definition, Globals, METADATA_BLOCK_ID};
use super::metadata::{self, Node, NodeRef, StoredLocation};
use super::types::TypeKind;
use crate::llvm::bitstream::{Block, Damage, Entries, Entry};
use crate::llvm::ir::IrFunctionId;
use crate::symbols::Name;

const VALUE_SYMTAB_BLOCK_ID: u64 = 14;
const METADATA_ATTACHMENT_ID: u64 = 16;
const VST_CODE_ENTRY: u64 = 1;

const DECLAREBLOCKS: u64 = 1;
const BINOP: u64 = 2;
const CAST: u64 = 3;
const EXTRACTELT: u64 = 6;
const INSERTELT: u64 = 7;
const SHUFFLEVEC: u64 = 8;
const RET: u64 = 10;
const BR: u64 = 11;
const SWITCH: u64 = 12;
const INVOKE: u64 = 13;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const VAARG: u64 = 23;
const EXTRACTVAL: u64 = 26;
const INSERTVAL: u64 = 27;
const CMP2: u64 = 28;
const VSELECT: u64 = 29;
const INDIRECTBR: u64 = 31;
const DEBUG_LOC_AGAIN: u64 = 33;
const CALL: u64 = 34;
const DEBUG_LOC: u64 = 35;
const FENCE: u64 = 36;
const ATOMICRMW_OLD: u64 = 38;
const RESUME: u64 = 39;
const LOADATOMIC: u64 = 41;
const GEP: u64 = 43;
const STORE: u64 = 44;
const STOREATOMIC: u64 = 45;
const CMPXCHG: u64 = 46;
const LANDINGPAD: u64 = 47;
const CLEANUPRET: u64 = 48;
const CATCHRET: u64 = 49;
const CATCHPAD: u64 = 50;
const CLEANUPPAD: u64 = 51;
const CATCHSWITCH: u64 = 52;
const OPERAND_BUNDLE: u64 = 55;
const UNOP: u64 = 56;
const CALLBR: u64 = 57;
const FREEZE: u64 = 58;
const ATOMICRMW: u64 = 59;
const BLOCKADDR_USERS: u64 = 60;
const DEBUG_RECORD_VALUE: u64 = 61;
const DEBUG_RECORD_DECLARE_VALUE: u64 = 66;

// The bits of a call's second field.
const CALL_TAIL: u64 = 1;
const CALL_MUSTTAIL: u64 = 1 << 14;
const CALL_HAS_FAST_MATH_FLAGS: u64 = 1 << 17;

/// What is kept of one function's body.
pub struct Body<'a> {
    pub function: IrFunctionId,
    /// Every call but those of intrinsics, in order.
    pub calls: Vec<StoredCall>,
    /// The metadata that no other function uses.
    pub nodes: Vec<Node<'a>>,
    /// The definition's `!dbg` attachment.
    pub subprogram: NodeRef,
    pub has_tbaa: bool,
}

/// A call whose metadata is still to be followed.
pub struct StoredCall {
    /// Its place among the function's instructions.
    instruction: u64,
    /// The callee's value number.
    callee_number: usize,
    pub callee: Value,
    /// The name of the argument or instruction that is called, if it has one.
    pub value_name: Option<Name>,
    pub type_number: u64,
    pub is_tail: bool,
    pub location: Option<StoredLocation>,
    pub callsite: NodeRef,
    pub memprof: NodeRef,
}

/// A body while it is being read.
struct BodyReader<'a, 'g> {
    globals: &'g Globals<'a>,
    body: Body<'a>,
    /// The value number of the first of `constants`. The globals and the arguments come before.
    first_constant: usize,
    constants: Vec<Value>,
    /// How many instructions have yielded a value.
    results: usize,
    instructions: u64,
    latest_location: Option<StoredLocation>,
}

impl<'a> Body<'a> {
    pub fn read(definition: &Definition<'a>, globals: &Globals<'a>) -> Result<Self, Damage> {
        let mut reader = BodyReader {
            globals,
            body: Body {
                function: definition.function,
                calls: Vec::new(),
                nodes: Vec::new(),
                subprogram: NodeRef::default(),
                has_tbaa: false,
            },
            first_constant: globals.values.len() + definition.parameters,
            constants: Vec::new(),
            results: 0,
            instructions: 0,
            latest_location: None,
        };
        let mut entries = definition.block.entries(&globals.info);
        while let Some(entry) = entries.next_entry()? {
            match entry {
                Entry::Record => reader.read_record(&entries)?,
                Entry::Block(block) => reader.read_block(&block)?,
            }
        }
        Ok(reader.body)
    }
}

impl<'a> BodyReader<'a, '_> {
    fn read_block(&mut self, block: &Block<'a>) -> Result<(), Damage> {
        let Globals {
            info,
            types,
            values,
            ..
        } = self.globals;
        match block.id {
            CONSTANTS_BLOCK_ID => constants::read(block, info, types, &mut self.constants),
            METADATA_BLOCK_ID => metadata::read(block, info, values, &mut self.body.nodes),
            VALUE_SYMTAB_BLOCK_ID => self.read_value_names(block),
            METADATA_ATTACHMENT_ID => self.read_attachments(block),
            _ => Ok(()),
        }
    }

    fn read_record(&mut self, entries: &Entries) -> Result<(), Damage> {
        let has_result = match entries.record.code {
            DECLAREBLOCKS | OPERAND_BUNDLE | BLOCKADDR_USERS => return Ok(()),
            DEBUG_RECORD_VALUE..=DEBUG_RECORD_DECLARE_VALUE => return Ok(()),
            DEBUG_LOC | DEBUG_LOC_AGAIN => return self.read_location(entries),
            CALL | INVOKE | CALLBR => self.read_call(entries)?,
            RET | BR | SWITCH | UNREACHABLE | INDIRECTBR | RESUME | CLEANUPRET | CATCHRET => false,
            STORE | STOREATOMIC | FENCE => false,
            BINOP | UNOP | CAST | CMP2 | VSELECT | PHI | FREEZE | VAARG => true,
            EXTRACTELT | INSERTELT | SHUFFLEVEC | EXTRACTVAL | INSERTVAL => true,
            ALLOCA | GEP | LOAD | LOADATOMIC | CMPXCHG | ATOMICRMW | ATOMICRMW_OLD => true,
            LANDINGPAD | CATCHPAD | CLEANUPPAD | CATCHSWITCH => true,
            _ => return Err(entries.damage("an instruction is of an unknown kind")),
        };
        self.instructions += 1;
        self.results += usize::from(has_result);
        Ok(())
    }

    /// A location follows the instruction that it belongs to.
    fn read_location(&mut self, entries: &Entries) -> Result<(), Damage> {
        if entries.record.code == DEBUG_LOC {
            self.latest_location = Some(StoredLocation {
                line: entries.field(0)? as u32,
                column: entries.field(1)? as u32,
                scope: NodeRef::optional(entries.field(2)?),
                inlined_at: NodeRef::optional(entries.field(3)?),
            });
        }
        if let Some(call) = self.body.calls.last_mut()
            && call.instruction + 1 == self.instructions
        {
            call.location = self.latest_location;
        }
        Ok(())
    }

    /// Returns whether the call yields a value.
    fn read_call(&mut self, entries: &Entries) -> Result<bool, Damage> {
        let code = entries.record.code;
        let flags = entries.field(1)?;
        // The attributes and the flags come first, then any destinations, and then the type and the callee.
        let type_field = match code {
            CALL if flags & CALL_HAS_FAST_MATH_FLAGS != 0 => 3,
            CALL => 2,
            INVOKE => 4,
            _ => (entries.field(3)? as usize).saturating_add(4),
        };
        let type_number = entries.field(type_field)?;
        let Some(TypeKind::Function { has_result, .. }) = self.globals.types.kind(type_number)
        else {
            return Err(entries.damage("a call has no function type"));
        };
        // The distance to a value that is defined further down is negative, in 32 bits.
        let next_number = self.first_constant + self.constants.len() + self.results;
        let distance = entries.field(type_field + 1)? as u32;
        let callee_number = (next_number as u32).wrapping_sub(distance) as usize;
        let callee = self.value(callee_number);
        if !matches!(callee, Value::Function(id) if self.globals.functions[id].is_intrinsic) {
            self.body.calls.push(StoredCall {
                instruction: self.instructions,
                callee_number,
                callee,
                value_name: None,
                type_number,
                is_tail: code == CALL && flags & (CALL_TAIL | CALL_MUSTTAIL) != 0,
                location: None,
                callsite: NodeRef::default(),
                memprof: NodeRef::default(),
            });
        }
        Ok(has_result)
    }

    fn value(&self, number: usize) -> Value {
        let value = match number.checked_sub(self.first_constant) {
            Some(index) => self.constants.get(index),
            None => self.globals.values.get(number),
        };
        value.copied().unwrap_or(Value::Other)
    }

    /// Finds the names of the values that are called. Most functions call none, and then the block is not read.
    fn read_value_names(&mut self, block: &Block) -> Result<(), Damage> {
        let mut names = FxHashMap::<u64, Option<Name>>::default();
        for call in &self.body.calls {
            if matches!(call.callee, Value::Other) {
                names.insert(call.callee_number as u64, None);
            }
        }
        if names.is_empty() {
            return Ok(());
        }
        let mut entries = block.entries(&self.globals.info);
        while entries.next_record()? {
            if entries.record.code == VST_CODE_ENTRY
                && let Some(name) = names.get_mut(&entries.field(0)?)
            {
                *name = Some(Name::new(&entries.record.text(1)));
            }
        }
        for call in &mut self.body.calls {
            call.value_name = names.get(&(call.callee_number as u64)).cloned().flatten();
        }
        Ok(())
    }

    /// A record holds pairs of a kind and a node. An instruction's has its place before them, and the function's not.
    fn read_attachments(&mut self, block: &Block) -> Result<(), Damage> {
        let kinds = &self.globals.kinds;
        let mut entries = block.entries(&self.globals.info);
        while entries.next_record()? {
            let (instruction, pairs) = entries.record.fields.as_rchunks();
            for &[kind, node] in pairs {
                let kind = Some(kind);
                let node = NodeRef::required(node);
                self.body.has_tbaa |= kind == kinds.tbaa;
                match *instruction {
                    [] if kind == kinds.dbg => self.body.subprogram = node,
                    [place] if kind == kinds.callsite => {
                        if let Some(call) = self.call_at(place) {
                            call.callsite = node;
                        }
                    }
                    [place] if kind == kinds.memprof => {
                        if let Some(call) = self.call_at(place) {
                            call.memprof = node;
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn call_at(&mut self, instruction: u64) -> Option<&mut StoredCall> {
        let calls = &mut self.body.calls;
        let index = calls.binary_search_by_key(&instruction, |call| call.instruction);
        calls.get_mut(index.ok()?)
    }
}
