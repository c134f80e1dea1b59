//! The METADATA blocks of a module and of its functions, of whose nodes only the few useful fields are kept.

use super::constants::Value;
use crate::llvm::bits::Bits;
use crate::llvm::bitstream::{Block, BlockInfo, Damage, Entries, Record};

const VALUE: u64 = 2;
const NODE: u64 = 3;
const NAME: u64 = 4;
const DISTINCT_NODE: u64 = 5;
const KIND: u64 = 6;
const LOCATION: u64 = 7;
const NAMED_NODE: u64 = 10;
const FILE: u64 = 16;
const SUBPROGRAM: u64 = 21;
const LEXICAL_BLOCK: u64 = 22;
const LEXICAL_BLOCK_FILE: u64 = 23;
const STRINGS: u64 = 35;
const GLOBAL_DECL_ATTACHMENT: u64 = 36;
const INDEX_OFFSET: u64 = 38;
const INDEX: u64 = 39;

/// The only version of debug information that LLVM keeps on loading.
const DEBUG_METADATA_VERSION: u64 = 3;

/// The width of the chunks of a string's length.
const LENGTH_WIDTH: u32 = 6;

/// A reference to a node, or to none. The nodes of a function are numbered after those of its module.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct NodeRef(u32);

impl NodeRef {
    /// From a field that holds 0 for none, or else the node's number plus 1.
    pub fn optional(field: u64) -> Self {
        NodeRef(u32::try_from(field).unwrap_or(u32::MAX))
    }

    /// From a field that holds the node's number.
    pub fn required(field: u64) -> Self {
        NodeRef::optional(field.saturating_add(1))
    }

    pub fn number(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

/// A `DILocation`, be it a node or a record after an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StoredLocation {
    pub line: u32,
    pub column: u32,
    pub scope: NodeRef,
    pub inlined_at: NodeRef,
}

/// A `DISubprogram`.
#[derive(Clone, Copy)]
pub struct StoredSubprogram {
    pub name: NodeRef,
    pub linkage_name: NodeRef,
    pub file: NodeRef,
    pub line: u32,
}

/// One piece of metadata.
pub enum Node<'a> {
    Text(&'a [u8]),
    Value(Value),
    Tuple(Box<[NodeRef]>),
    Location(StoredLocation),
    Subprogram(StoredSubprogram),
    LexicalBlock { scope: NodeRef },
    File { name: NodeRef, directory: NodeRef },
    Other,
}

/// Appends the nodes of a METADATA block. `values` are the module's, which hold every constant that metadata uses.
pub fn read<'a>(
    block: &Block<'a>,
    info: &BlockInfo,
    values: &[Value],
    nodes: &mut Vec<Node<'a>>,
) -> Result<(), Damage> {
    let mut entries = block.entries(info);
    while entries.next_record()? {
        match entries.record.code {
            NAME | KIND | NAMED_NODE | GLOBAL_DECL_ATTACHMENT | INDEX_OFFSET | INDEX => {}
            STRINGS => {
                let read = read_strings(&entries.record, nodes);
                read.ok_or(entries.damage("the metadata's strings overrun their record"))?;
            }
            _ => nodes.push(read_node(&entries, values)?),
        }
    }
    Ok(())
}

/// The record's blob holds the lengths of all strings as a bitstream, and then their characters.
fn read_strings<'a>(record: &Record<'a>, nodes: &mut Vec<Node<'a>>) -> Option<()> {
    let &[count, start] = &record.fields[..] else {
        return None;
    };
    let (lengths, mut characters) = record.blob.split_at_checked(start.try_into().ok()?)?;
    let mut lengths = Bits::new(lengths);
    if !lengths.has_room_for(count, LENGTH_WIDTH) {
        return None;
    }
    for _ in 0..count {
        let length = lengths.vbr(LENGTH_WIDTH) as usize;
        nodes.push(Node::Text(characters.split_off(..length)?));
    }
    Some(())
}

fn read_node<'a>(entries: &Entries, values: &[Value]) -> Result<Node<'a>, Damage> {
    let reference = |index| entries.field(index).map(NodeRef::optional);
    Ok(match entries.record.code {
        VALUE => {
            let value = values.get(entries.field(1)? as usize);
            Node::Value(value.copied().unwrap_or(Value::Other))
        }
        NODE | DISTINCT_NODE => {
            let operands = entries.record.fields.iter();
            Node::Tuple(operands.map(|&field| NodeRef::optional(field)).collect())
        }
        LOCATION => Node::Location(StoredLocation {
            line: entries.field(1)? as u32,
            column: entries.field(2)? as u32,
            scope: NodeRef::required(entries.field(3)?),
            inlined_at: reference(4)?,
        }),
        SUBPROGRAM => Node::Subprogram(StoredSubprogram {
            name: reference(2)?,
            linkage_name: reference(3)?,
            file: reference(4)?,
            line: entries.field(5)? as u32,
        }),
        LEXICAL_BLOCK | LEXICAL_BLOCK_FILE => Node::LexicalBlock {
            scope: reference(1)?,
        },
        FILE => Node::File {
            name: reference(1)?,
            directory: reference(2)?,
        },
        _ => Node::Other,
    })
}

/// The numbers that a module gives the kinds of attachment that matter here.
#[derive(Default)]
pub struct AttachmentKinds {
    pub dbg: Option<u64>,
    pub tbaa: Option<u64>,
    pub memprof: Option<u64>,
    pub callsite: Option<u64>,
}

impl AttachmentKinds {
    pub fn read(block: &Block, info: &BlockInfo) -> Result<Self, Damage> {
        let mut kinds = AttachmentKinds::default();
        let mut entries = block.entries(info);
        while entries.next_record()? {
            let number = Some(entries.field(0)?);
            match &*entries.record.text(1) {
                "dbg" => kinds.dbg = number,
                "tbaa" => kinds.tbaa = number,
                "memprof" => kinds.memprof = number,
                "callsite" => kinds.callsite = number,
                _ => {}
            }
        }
        Ok(kinds)
    }
}

/// The nodes that one function can refer to.
#[derive(Clone, Copy)]
pub struct VisibleNodes<'a> {
    pub of_module: &'a [Node<'a>],
    pub own: &'a [Node<'a>],
}

impl<'a> VisibleNodes<'a> {
    pub fn get(self, reference: NodeRef) -> Option<&'a Node<'a>> {
        let number = reference.number()?;
        let own = || self.own.get(number - self.of_module.len());
        self.of_module.get(number).or_else(own)
    }

    /// The characters of a string. Anything else has none.
    pub fn text(self, reference: NodeRef) -> &'a [u8] {
        match self.get(reference) {
            Some(Node::Text(text)) => text,
            _ => &[],
        }
    }

    /// The operands of a tuple. Anything else has none.
    pub fn tuple(self, reference: NodeRef) -> &'a [NodeRef] {
        match self.get(reference) {
            Some(Node::Tuple(operands)) => operands,
            _ => &[],
        }
    }

    /// Whether the module has the flag without which LLVM drops its debug information.
    pub fn has_debug_info_version(self) -> bool {
        self.of_module.iter().any(|node| match node {
            Node::Tuple(operands) => self.is_debug_info_version(operands),
            _ => false,
        })
    }

    fn is_debug_info_version(self, operands: &[NodeRef]) -> bool {
        let &[_behaviour, key, value] = operands else {
            return false;
        };
        self.text(key) == b"Debug Info Version"
            && matches!(
                self.get(value),
                Some(Node::Value(Value::Narrow(DEBUG_METADATA_VERSION)))
            )
    }
}
