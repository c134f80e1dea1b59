//! The trees of one unit, from a single pass over its entries.
//!
//! ```text
//! DW_TAG_subprogram            low_pc 0x1140, high_pc 0x11c2, name "audit"
//!   DW_TAG_lexical_block
//!     DW_TAG_inlined_subroutine  abstract_origin "checksum", ranges [0x1150, 0x1162) [0x1190, 0x11a4), call_line 21
//! ```

use std::ops::Range;
use std::sync::Arc;

use gimli::{Abbreviation, AttributeValue, EntriesRaw, UnitOffset};
use rustc_hash::FxHashMap;

use super::attribution::{Claim, attribute};
use super::code_map::{Fate, MappedCode};
use super::model::{CodeNode, CodeNodeId, CodeTree, SourceFunction};
use super::sources::{Damage, EntryPlace, OpenUnit, SharedSources, SourceTables};
use crate::binary::split_dwarf::DwarfBytes;
use crate::id::IdVec;
use crate::symbols::Position;

/// A tree, and the function that it is of.
pub struct FoundTree {
    /// The function's index. It is `None` for code that no symbol covers.
    pub function: Option<usize>,
    pub tree: CodeTree,
}

/// A tree whose entries are being read.
struct GrowingTree {
    function: Option<usize>,
    nodes: IdVec<CodeNodeId, CodeNode>,
    claims: Vec<Claim>,
}

/// An entry of a function or of a call, while the entries below it are read.
struct Scope {
    depth: isize,
    /// Its node in the last of the growing trees. An abstract or a dropped function has none, nor has anything in it.
    node: Option<CodeNodeId>,
}

/// The attributes of an entry that say what its code is, and where.
#[derive(Default)]
struct CodeAttributes<'a> {
    low: Option<AttributeValue<DwarfBytes<'a>>>,
    high: Option<AttributeValue<DwarfBytes<'a>>>,
    ranges: Option<AttributeValue<DwarfBytes<'a>>>,
    origin: Option<AttributeValue<DwarfBytes<'a>>>,
    call_file: Option<u64>,
    call_line: u32,
    call_column: u32,
}

/// The state of the pass over one unit.
struct UnitWalk<'a> {
    unit: OpenUnit<'a>,
    code: &'a MappedCode,
    tables: SourceTables<'a>,
    scopes: Vec<Scope>,
    /// There are several where GCC puts a nested function's entry within that of its holder.
    growing: Vec<GrowingTree>,
    grown: Vec<GrowingTree>,
    /// The ranges of the latest entry.
    ranges: Vec<Range<u64>>,
}

/// The trees of all functions of a unit whose code is in the file.
pub fn trees<'a>(
    unit: OpenUnit<'a>,
    shared: &'a SharedSources<'a>,
    code: &'a MappedCode,
) -> Result<Vec<FoundTree>, Damage> {
    let mut walk = UnitWalk {
        unit,
        code,
        tables: SourceTables::new(shared, unit),
        scopes: Vec::new(),
        growing: Vec::new(),
        grown: Vec::new(),
        ranges: Vec::new(),
    };
    walk.read_entries()?;
    let mut functions = walk.tables.unit.functions.iter();
    walk.tables.unit.has_declarations = functions.any(|function| function.position.is_some());
    if !walk.tables.unit.has_declarations && is_compile_unit(unit)? {
        walk.read_first_lines()?;
    }
    let unit = Arc::new(walk.tables.unit);
    let finish = |grown: GrowingTree| FoundTree {
        function: grown.function,
        tree: CodeTree {
            unit: unit.clone(),
            nodes: grown.nodes,
        },
    };
    Ok(walk.grown.into_iter().map(finish).collect())
}

/// The unit of a type, or of what `dwz` found in several units, points to a line table whose code it knows nothing of.
fn is_compile_unit(unit: OpenUnit) -> gimli::Result<bool> {
    let root = unit.entries.entry(unit.entries.header.root_offset())?;
    Ok(root.tag() == gimli::DW_TAG_compile_unit)
}

impl<'a> UnitWalk<'a> {
    fn read_entries(&mut self) -> Result<(), Damage> {
        let mut entries = self.unit.entries.unit.entries_raw(None)?;
        loop {
            let depth = entries.next_depth();
            let offset = entries.next_offset();
            if let Some(abbreviation) = entries.read_abbreviation()? {
                self.close_scopes(depth);
                self.read_entry(&mut entries, abbreviation, offset, depth)?;
            }
            if entries.next_depth() <= 0 {
                break;
            }
        }
        self.close_scopes(0);
        // Only padding may follow the end of the root. Anything else shows that entries were overwritten.
        while !entries.is_empty() {
            if entries.read_abbreviation()?.is_some() {
                return Err(Damage("its entries end too early".into()));
            }
        }
        Ok(())
    }

    fn read_entry(
        &mut self,
        entries: &mut EntriesRaw<'a, DwarfBytes<'a>>,
        abbreviation: &Abbreviation,
        offset: UnitOffset,
        depth: isize,
    ) -> Result<(), Damage> {
        let holder = self.scopes.last().and_then(|scope| scope.node);
        let node = match (abbreviation.tag(), holder) {
            (gimli::DW_TAG_subprogram, _) => {
                let attributes = CodeAttributes::read(entries, abbreviation)?;
                self.start_tree(&attributes, offset)?
            }
            (gimli::DW_TAG_inlined_subroutine, Some(parent)) => {
                let attributes = CodeAttributes::read(entries, abbreviation)?;
                self.add_call(&attributes, offset, parent)?
            }
            _ => return Ok(entries.skip_attributes(abbreviation.attributes())?),
        };
        self.scopes.push(Scope { depth, node });
        Ok(())
    }

    /// Ends the scopes that an entry at `depth` is not within.
    fn close_scopes(&mut self, depth: isize) {
        while let Some(scope) = self.scopes.pop_if(|scope| scope.depth >= depth) {
            if scope.node == Some(CodeNodeId::ROOT)
                && let Some(tree) = self.growing.pop()
            {
                self.finish_tree(tree);
            }
        }
    }

    fn finish_tree(&mut self, mut tree: GrowingTree) {
        attribute(&mut tree.nodes, &mut std::mem::take(&mut tree.claims));
        // A copy of the exact length takes up to half the memory.
        tree.nodes = tree.nodes.to_vec().into();
        self.grown.push(tree);
    }

    /// Starts the tree of a function, unless it has no code in the file.
    fn start_tree(
        &mut self,
        attributes: &CodeAttributes<'a>,
        offset: UnitOffset,
    ) -> Result<Option<CodeNodeId>, Damage> {
        self.read_ranges(attributes)?;
        let MappedCode { map, functions } = self.code;
        if !self.ranges.iter().any(|range| map.holds(range)) {
            return Ok(None);
        }
        let source = self.tables.function(self.place(offset))?;
        let name = self.tables.unit.functions[source].name.symbol();
        let mut tree = GrowingTree {
            function: None,
            nodes: IdVec::default(),
            claims: Vec::new(),
        };
        let node = tree.nodes.push(CodeNode::new(source, CodeNodeId::ROOT));
        for range in self.ranges.drain(..) {
            match map.fate(&range, name, functions) {
                Fate::Dropped => continue,
                Fate::Unnamed => {}
                // Where a part has a symbol of its own, the function is the one that the first range is in.
                Fate::Function(function) => tree.function = tree.function.or(Some(function)),
            }
            tree.claims.push(Claim { range, node });
        }
        if tree.claims.is_empty() {
            return Ok(None);
        }
        self.growing.push(tree);
        Ok(Some(node))
    }

    fn add_call(
        &mut self,
        attributes: &CodeAttributes<'a>,
        offset: UnitOffset,
        parent: CodeNodeId,
    ) -> Result<Option<CodeNodeId>, Damage> {
        self.read_ranges(attributes)?;
        let callee = match attributes.origin {
            Some(origin) => self.tables.follow(self.unit, origin)?,
            None => self.place(offset),
        };
        let call = CodeNode {
            file: attributes
                .call_file
                .and_then(|index| self.tables.file(self.unit, index)),
            line: attributes.call_line,
            column: attributes.call_column,
            ..CodeNode::new(self.tables.function(callee)?, parent)
        };
        let Some(tree) = self.growing.last_mut() else {
            return Ok(None);
        };
        let node = tree.nodes.push(call);
        tree.claims
            .extend(self.ranges.drain(..).map(|range| Claim { range, node }));
        Ok(Some(node))
    }

    fn place(&self, offset: UnitOffset) -> EntryPlace<'a> {
        EntryPlace {
            unit: self.unit,
            offset,
        }
    }

    /// Puts an entry's ranges into `self.ranges`, without the empty ones.
    fn read_ranges(&mut self, attributes: &CodeAttributes<'a>) -> gimli::Result<()> {
        let unit = self.unit.entries;
        self.ranges.clear();
        if let Some(list) = attributes.ranges
            && let Some(mut list) = unit.attr_ranges(list)?
        {
            while let Some(range) = list.next()? {
                self.ranges.push(range.begin..range.end);
            }
        } else if let (Some(low), Some(high)) = (attributes.low, attributes.high)
            && let Some(start) = unit.attr_address(low)?
        {
            let end = match unit.attr_address(high)? {
                Some(end) => Some(end),
                None => high
                    .udata_value()
                    .and_then(|length| start.checked_add(length)),
            };
            if let Some(end) = end {
                self.ranges.push(start..end);
            }
        }
        self.ranges.retain(|range| !range.is_empty());
        Ok(())
    }

    /// Takes from the line table what `-gline-tables-only` leaves out: where each function starts, and the functions
    /// that nothing was inlined into, which get no entry at all.
    fn read_first_lines(&mut self) -> gimli::Result<()> {
        let Some(program) = self.unit.lines.line_program.clone() else {
            return Ok(());
        };
        let mut first_lines = FxHashMap::<usize, Position>::default();
        let mut rows = program.rows();
        // The rows of a dropped sequence count up from 0, and may pass real addresses.
        let mut is_sequence_kept = None;
        while let Some((_, row)) = rows.next_row()? {
            if row.end_sequence() {
                is_sequence_kept = None;
                continue;
            }
            let function = self.code.map.function_starting_at(row.address());
            if *is_sequence_kept.get_or_insert(function.is_some())
                && let Some(function) = function
                && let Some(line) = row.line()
                && let Some(file) = self.tables.file(self.unit, row.file_index())
            {
                first_lines.entry(function).or_insert_with(|| Position {
                    file: self.tables.unit.files[file].clone(),
                    line: line.get() as u32,
                    column: 0,
                });
            }
        }
        for tree in &self.grown {
            let source = tree.nodes[CodeNodeId::ROOT].function;
            let position = tree
                .function
                .and_then(|function| first_lines.remove(&function));
            self.tables.unit.functions[source].position = position;
        }
        for (function, position) in first_lines {
            self.add_bare_tree(function, position);
        }
        Ok(())
    }

    fn add_bare_tree(&mut self, index: usize, position: Position) {
        let function = &self.code.functions[index];
        let Some(bytes) = function.bytes.and_then(|bytes| u32::try_from(bytes).ok()) else {
            return;
        };
        let source = self.tables.unit.functions.push(SourceFunction {
            name: function.name.clone(),
            is_ambiguous: false,
            position: Some(position),
        });
        let root = CodeNode {
            bytes,
            self_bytes: bytes,
            ..CodeNode::new(source, CodeNodeId::ROOT)
        };
        self.grown.push(GrowingTree {
            function: Some(index),
            nodes: vec![root].into(),
            claims: Vec::new(),
        });
    }
}

impl<'a> CodeAttributes<'a> {
    fn read(
        entries: &mut EntriesRaw<'a, DwarfBytes<'a>>,
        abbreviation: &Abbreviation,
    ) -> gimli::Result<Self> {
        let mut found = CodeAttributes::default();
        for &specification in abbreviation.attributes() {
            let attribute = entries.read_attribute(specification)?;
            let number = || attribute.udata_value().unwrap_or(0) as u32;
            match attribute.name() {
                gimli::DW_AT_low_pc => found.low = Some(attribute.value()),
                gimli::DW_AT_high_pc => found.high = Some(attribute.value()),
                gimli::DW_AT_ranges => found.ranges = Some(attribute.value()),
                gimli::DW_AT_abstract_origin => found.origin = Some(attribute.value()),
                gimli::DW_AT_call_file => found.call_file = attribute.udata_value(),
                gimli::DW_AT_call_line => found.call_line = number(),
                gimli::DW_AT_call_column => found.call_column = number(),
                _ => {}
            }
        }
        Ok(found)
    }
}
