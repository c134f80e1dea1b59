//! What a module has outside the bodies of its functions.

use std::sync::Arc;

use super::allowance::Allowance;
use super::constants::{self, Value};
use super::container::StoredModule;
use super::metadata::{self, AttachmentKinds, Node};
use super::types::{TypeKind, Types};
use crate::id::IdVec;
use crate::llvm::bitstream::{BLOCKINFO_BLOCK_ID, Block, BlockInfo, Damage, Entries, Entry};
use crate::llvm::ir::{IrFunctionId, Linkage};
use crate::symbols::Name;

const PARAMATTR_GROUP_BLOCK_ID: u64 = 10;
pub const CONSTANTS_BLOCK_ID: u64 = 11;
const FUNCTION_BLOCK_ID: u64 = 12;
pub const METADATA_BLOCK_ID: u64 = 15;
const TYPE_BLOCK_ID: u64 = 17;
const GLOBALVAL_SUMMARY_BLOCK_ID: u64 = 20;
const METADATA_KIND_BLOCK_ID: u64 = 22;
const FULL_LTO_GLOBALVAL_SUMMARY_BLOCK_ID: u64 = 24;

const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const GLOBALVAR: u64 = 7;
const FUNCTION: u64 = 8;
const ALIAS: u64 = 14;
const SOURCE_FILENAME: u64 = 16;
const IFUNC: u64 = 18;

/// Since LLVM 5, value numbers are relative and names are in the string table.
const KNOWN_VERSION: u64 = 2;

// The record of every global starts with the offset and the size of its name. These fields follow.
const FUNCTION_TYPE: usize = 2;
const FUNCTION_IS_PROTOTYPE: usize = 4;
const FUNCTION_LINKAGE: usize = 5;
const FUNCTION_UNNAMED_ADDR: usize = 11;
const GLOBALVAR_UNNAMED_ADDR: usize = 10;
const ALIAS_ALIASEE: usize = 4;
const ALIAS_UNNAMED_ADDR: usize = 9;

const LOCAL_UNNAMED_ADDR: u64 = 2;

const LINKAGE_INTERNAL: u64 = 3;
const LINKAGE_PRIVATE: u64 = 9;
const LINKAGE_AVAILABLE_EXTERNALLY: u64 = 12;
const LINKAGE_WEAK_ANY: u64 = 16;
const LINKAGE_LINK_ONCE_ODR: u64 = 19;

/// A group of attributes has its own number and that of a parameter, and then first those without a value.
const FIELDS_BEFORE_ATTRIBUTES: usize = 2;
const ENUM_ATTRIBUTE: u64 = 0;
const ATTR_KIND_OPTIMIZE_NONE: u64 = 37;

/// A module without the bodies of its functions.
#[derive(Default)]
pub struct Globals<'a> {
    pub info: BlockInfo,
    pub triple: String,
    pub source_name: String,
    pub types: Types,
    /// The globals and then the constants, by their value numbers.
    pub values: Vec<Value>,
    pub functions: IdVec<IrFunctionId, StoredFunction>,
    pub others: Vec<OtherGlobal>,
    pub nodes: Vec<Node<'a>>,
    pub kinds: AttachmentKinds,
    /// Whether something is `local_unnamed_addr` or `optnone`; see `Module::is_unoptimized`.
    pub is_past_optimizer: bool,
    /// Whether it has a summary for LTO.
    pub has_summary: bool,
    /// The block of each function that has a body, in the order of `functions`.
    bodies: Vec<Block<'a>>,
    /// How many globals without a name there were so far. The text numbers them.
    unnamed: usize,
}

/// A FUNCTION record.
pub struct StoredFunction {
    pub name: Name,
    pub is_defined: bool,
    pub is_intrinsic: bool,
    pub linkage: Linkage,
    pub signature: Arc<str>,
    parameters: usize,
}

/// A variable, an alias or an ifunc.
pub struct OtherGlobal {
    pub name: Name,
    /// The number of the value that an alias stands for.
    pub aliasee: Option<u64>,
}

/// A function whose body has not been read yet.
pub struct Definition<'a> {
    pub function: IrFunctionId,
    pub parameters: usize,
    pub block: Block<'a>,
}

/// Whether the module in `block` has a summary for LTO. Its other blocks are not read.
pub fn has_summary(block: &Block) -> bool {
    let info = BlockInfo::default();
    let mut entries = block.entries(&info);
    while let Ok(Some(entry)) = entries.next_entry() {
        if matches!(entry, Entry::Block(inner) if is_summary(&inner)) {
            return true;
        }
    }
    false
}

fn is_summary(block: &Block) -> bool {
    matches!(
        block.id,
        GLOBALVAL_SUMMARY_BLOCK_ID | FULL_LTO_GLOBALVAL_SUMMARY_BLOCK_ID
    )
}

impl<'a> Globals<'a> {
    pub fn read(stored: &StoredModule<'a>, allowance: &mut Allowance) -> Result<Self, Damage> {
        let mut globals = Globals::default();
        // The module's own records come under no BLOCKINFO block, since that lies within it.
        let no_info = BlockInfo::default();
        let mut entries = stored.block.entries(&no_info);
        while let Some(entry) = entries.next_entry()? {
            match entry {
                Entry::Block(block) => globals.read_block(block, allowance)?,
                Entry::Record => globals.read_record(&entries, stored.string_table, allowance)?,
            }
        }
        Ok(globals)
    }

    pub fn is_only_summary(&self) -> bool {
        self.has_summary && self.types.is_empty()
    }

    /// Pairs the functions that have a body with their blocks. `module` is the block around those.
    pub fn definitions(&self, module: &Block) -> Result<Vec<Definition<'a>>, Damage> {
        let defined = self.functions.entries().filter(|(_, one)| one.is_defined);
        if defined.clone().count() != self.bodies.len() {
            return Err(module.damage("the module has not one body for each definition"));
        }
        let pairs = defined.zip(&self.bodies);
        let definitions = pairs.map(|((function, stored), &block)| Definition {
            function,
            parameters: stored.parameters,
            block,
        });
        Ok(definitions.collect())
    }

    fn read_block(&mut self, block: Block<'a>, allowance: &mut Allowance) -> Result<(), Damage> {
        let info = &self.info;
        match block.id {
            BLOCKINFO_BLOCK_ID => self.info = BlockInfo::read(&block)?,
            TYPE_BLOCK_ID => self.types = Types::read(&block, info, allowance)?,
            PARAMATTR_GROUP_BLOCK_ID => self.is_past_optimizer |= has_optnone(&block, info)?,
            CONSTANTS_BLOCK_ID => constants::read(&block, info, &self.types, &mut self.values)?,
            METADATA_KIND_BLOCK_ID => self.kinds = AttachmentKinds::read(&block, info)?,
            METADATA_BLOCK_ID => metadata::read(&block, info, &self.values, &mut self.nodes)?,
            FUNCTION_BLOCK_ID => self.bodies.push(block),
            _ => self.has_summary |= is_summary(&block),
        }
        Ok(())
    }

    fn read_record(
        &mut self,
        entries: &Entries,
        string_table: &[u8],
        allowance: &mut Allowance,
    ) -> Result<(), Damage> {
        let record = &entries.record;
        match record.code {
            VERSION if entries.field(0)? != KNOWN_VERSION => {
                return Err(entries.damage("the module's version is unknown"));
            }
            TRIPLE => self.triple = record.text(0),
            SOURCE_FILENAME => self.source_name = record.text(0),
            // In a file that has only a summary, the globals have no types.
            FUNCTION if self.types.is_empty() => {}
            FUNCTION | GLOBALVAR | ALIAS | IFUNC => {
                let name = self.read_name(&record.fields, string_table, allowance);
                let name = name.ok_or(entries.damage("a name lies outside the string table"))?;
                self.add_global(entries, name)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn read_name(
        &mut self,
        fields: &[u64],
        table: &[u8],
        allowance: &mut Allowance,
    ) -> Option<Name> {
        let &[offset, size] = fields.first_chunk()?;
        let symbol = table.get(offset as usize..)?.get(..size as usize)?;
        if symbol.is_empty() {
            self.unnamed += 1;
            return Some(Name::new(&(self.unnamed - 1).to_string()));
        }
        allowance.spend(symbol.len())?;
        Some(Name::new(&String::from_utf8_lossy(symbol)))
    }

    fn add_global(&mut self, entries: &Entries, name: Name) -> Result<(), Damage> {
        let record = &entries.record;
        let unnamed_addr = match record.code {
            FUNCTION => record.fields.get(FUNCTION_UNNAMED_ADDR),
            GLOBALVAR => record.fields.get(GLOBALVAR_UNNAMED_ADDR),
            ALIAS => record.fields.get(ALIAS_UNNAMED_ADDR),
            _ => None,
        };
        self.is_past_optimizer |= unnamed_addr == Some(&LOCAL_UNNAMED_ADDR);
        if record.code == FUNCTION {
            let function = self.functions.push(self.read_function(entries, name)?);
            self.values.push(Value::Function(function));
            return Ok(());
        }
        let mut aliasee = None;
        if record.code == ALIAS {
            aliasee = Some(entries.field(ALIAS_ALIASEE)?);
        }
        self.values.push(Value::OtherGlobal(self.others.len()));
        self.others.push(OtherGlobal { name, aliasee });
        Ok(())
    }

    fn read_function(&self, entries: &Entries, name: Name) -> Result<StoredFunction, Damage> {
        let untyped = || entries.damage("a function has no function type");
        let stored_type = self.types.get(entries.field(FUNCTION_TYPE)?);
        let stored_type = stored_type.ok_or_else(untyped)?;
        let TypeKind::Function { parameters, .. } = stored_type.kind else {
            return Err(untyped());
        };
        let linkage = match entries.field(FUNCTION_LINKAGE)? {
            LINKAGE_INTERNAL | LINKAGE_PRIVATE => Linkage::Local,
            LINKAGE_AVAILABLE_EXTERNALLY | LINKAGE_WEAK_ANY..=LINKAGE_LINK_ONCE_ODR => {
                Linkage::Weak
            }
            _ => Linkage::Strong,
        };
        Ok(StoredFunction {
            is_intrinsic: name.symbol().starts_with("llvm."),
            name,
            is_defined: entries.field(FUNCTION_IS_PROTOTYPE)? == 0,
            linkage,
            signature: stored_type.spelling.clone(),
            parameters,
        })
    }
}

fn has_optnone(block: &Block, info: &BlockInfo) -> Result<bool, Damage> {
    let mut entries = block.entries(info);
    while entries.next_record()? {
        let attributes = entries.record.fields.get(FIELDS_BEFORE_ATTRIBUTES..);
        let (pairs, _) = attributes.unwrap_or_default().as_chunks();
        let mut without_value = pairs.iter().take_while(|[form, _]| *form == ENUM_ATTRIBUTE);
        if without_value.any(|[_, kind]| *kind == ATTR_KIND_OPTIMIZE_NONE) {
            return Ok(true);
        }
    }
    Ok(false)
}
