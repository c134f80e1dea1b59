//! A module's metadata nodes, parsed only when a call or a definition refers to them.
//!
//! Most of a module with full debug information is never parsed. An operand here is either a reference such as `!7`
//! or a node written in place, such as `!{i64 1}`.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::module::{
    ContextSize, DebugLocation, DebugLocationId, Mib, Subprogram, SubprogramId, source_path,
};
use super::syntax::{ListItems, unquote};
use crate::id::IdVec;
use crate::input::scan;

/// How many nested scopes are climbed. No real nesting is this deep, and a damaged file may loop.
const MAX_SCOPE_DEPTH: usize = 10_000;

/// How many locations of an inline chain may be written in place. A chain that is longer than the module's count of
/// numbered nodes by more than this is taken for a loop.
const MAX_UNNUMBERED_LOCATIONS: usize = 64;

/// The address of a node's text. Unlike a number, it also identifies a node that is written in place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct NodeAddress(usize);

impl NodeAddress {
    fn of(node: &str) -> Self {
        NodeAddress(node.as_ptr().addr())
    }
}

/// The text of a module's metadata nodes, and what has been parsed from it so far.
#[derive(Default)]
pub struct MetadataNodes<'a> {
    by_number: FxHashMap<u32, &'a str>,
    pub locations: IdVec<DebugLocationId, DebugLocation>,
    pub subprograms: IdVec<SubprogramId, Subprogram>,
    /// Whether some operand has referred to a node that the file does not define.
    pub has_undefined_nodes: bool,
    location_ids: FxHashMap<NodeAddress, DebugLocationId>,
    subprogram_of_scope: FxHashMap<NodeAddress, SubprogramId>,
    file_paths: FxHashMap<NodeAddress, Arc<str>>,
}

/// A `DILocation` whose `inlinedAt` operand is still to be followed.
struct ParsedLocation<'a> {
    address: NodeAddress,
    subprogram: SubprogramId,
    line: u32,
    column: u32,
    inlined_at: Option<&'a str>,
}

impl<'a> MetadataNodes<'a> {
    /// Remembers the node on a line `!7 = ...`. Named metadata is passed over.
    pub fn define(&mut self, line: &'a str) {
        if let Some((number, rest)) = scan::number(&line[1..]) {
            let node = rest.trim_start_matches([' ', '=']);
            self.by_number.insert(number, node);
        }
    }

    /// Whether the module has the flag without which LLVM drops its debug information.
    pub fn has_debug_info_version(&self) -> bool {
        self.by_number.values().any(|node| {
            node.starts_with("!{i32 ") && node.contains("!\"Debug Info Version\", i32 3")
        })
    }

    /// The text of the node that an operand stands for.
    fn node(&mut self, operand: &'a str) -> Option<&'a str> {
        let Some((number, _)) = operand.strip_prefix('!').and_then(scan::number) else {
            let in_place = without_distinct(operand);
            return in_place.starts_with('!').then_some(in_place);
        };
        let Some(&node) = self.by_number.get(&number) else {
            self.has_undefined_nodes = true;
            return None;
        };
        Some(without_distinct(node))
    }

    /// The items of a tuple `!{...}`. Any other operand has none.
    fn tuple(&mut self, operand: &'a str) -> ListItems<'a> {
        let node = self.node(operand).unwrap_or_default();
        ListItems::new(node.strip_prefix("!{").unwrap_or_default())
    }

    /// The `i64` items of a tuple. IR writes them signed, though they are hashes and sizes.
    pub fn integers(&mut self, operand: &'a str) -> Vec<u64> {
        self.tuple(operand)
            .filter_map(|item| item.strip_prefix("i64 ")?.parse::<i128>().ok())
            .map(|integer| integer as u64)
            .collect()
    }

    /// The entries of a `!memprof` attachment.
    pub fn mibs(&mut self, operand: &'a str) -> Box<[Mib]> {
        let entries = self.tuple(operand);
        entries.filter_map(|entry| self.mib(entry)).collect()
    }

    /// Parses `!{stack, !"cold", size...}`, where each size is a pair of a full stack id and bytes.
    fn mib(&mut self, operand: &'a str) -> Option<Mib> {
        let mut items = self.tuple(operand);
        let stack_ids = self.integers(items.next()?);
        let is_cold = items.next()? == "!\"cold\"";
        let mut sizes = Vec::new();
        for item in items {
            if let [full_stack_id, bytes] = self.integers(item)[..] {
                sizes.push(ContextSize {
                    full_stack_id,
                    bytes,
                });
            }
        }
        Some(Mib {
            stack_ids,
            is_cold,
            sizes,
        })
    }

    /// Adds a `DILocation` and those that it was inlined at. Returns `None` if any of them is damaged or undefined.
    pub fn location(&mut self, operand: &'a str) -> Option<DebugLocationId> {
        // Walk outwards, to the end of the chain or to a location that is known already.
        let mut new_locations = Vec::new();
        let mut known_outer = None;
        let mut next = Some(operand);
        while let Some(operand) = next {
            let node = self.node(operand)?;
            if let Some(&id) = self.location_ids.get(&NodeAddress::of(node)) {
                known_outer = Some(id);
                break;
            }
            if new_locations.len() > self.by_number.len() + MAX_UNNUMBERED_LOCATIONS {
                // The chain loops. Forget this node of it, so that the next call does not walk it again.
                self.by_number
                    .retain(|_, other| !std::ptr::eq(without_distinct(other), node));
                return None;
            }
            let parsed = self.parse_location(node)?;
            next = parsed.inlined_at;
            new_locations.push(parsed);
        }

        // Add them from the outermost inwards, since each needs the id of the one that it was inlined at.
        let mut latest = known_outer;
        for parsed in new_locations.into_iter().rev() {
            let id = self.locations.push(DebugLocation {
                subprogram: parsed.subprogram,
                line: parsed.line,
                column: parsed.column,
                inlined_at: latest,
            });
            self.location_ids.insert(parsed.address, id);
            latest = Some(id);
        }
        latest
    }

    fn parse_location(&mut self, node: &'a str) -> Option<ParsedLocation<'a>> {
        let mut line = 0;
        let mut column = 0;
        let mut scope = "";
        let mut inlined_at = None;
        for (key, value) in fields(node) {
            match key {
                "line" => line = value.parse().ok()?,
                "column" => column = value.parse().ok()?,
                "scope" => scope = value,
                "inlinedAt" if value != "null" => inlined_at = Some(value),
                _ => {}
            }
        }
        Some(ParsedLocation {
            address: NodeAddress::of(node),
            subprogram: self.subprogram(scope)?,
            line,
            column,
            inlined_at,
        })
    }

    /// The subprogram that a scope is, or that it lies in as a lexical block.
    pub fn subprogram(&mut self, scope: &'a str) -> Option<SubprogramId> {
        let innermost = self.node(scope)?;
        let mut node = innermost;
        for _ in 0..MAX_SCOPE_DEPTH {
            let id = if let Some(&id) = self.subprogram_of_scope.get(&NodeAddress::of(node)) {
                id
            } else if node.starts_with("!DISubprogram") {
                self.add_subprogram(node)
            } else {
                node = self.node(field(node, "scope")?)?;
                continue;
            };
            self.subprogram_of_scope
                .insert(NodeAddress::of(innermost), id);
            return Some(id);
        }
        None
    }

    fn add_subprogram(&mut self, node: &'a str) -> SubprogramId {
        let mut short_name = Cow::from("");
        let mut linkage_name = Cow::from("");
        let mut file_node = None;
        let mut line = 0;
        for (key, value) in fields(node) {
            match key {
                "name" => short_name = unquote(value),
                "linkageName" => linkage_name = unquote(value),
                "file" => file_node = self.node(value),
                "line" => line = value.parse().unwrap_or(0),
                _ => {}
            }
        }
        let file = self.file_path(file_node.unwrap_or_default());
        let subprogram = Subprogram::new(&short_name, &linkage_name, file, line);
        let id = self.subprograms.push(subprogram);
        self.subprogram_of_scope.insert(NodeAddress::of(node), id);
        id
    }

    /// The path that a `DIFile` gives. All subprograms of one file share it.
    fn file_path(&mut self, node: &str) -> Arc<str> {
        self.file_paths
            .entry(NodeAddress::of(node))
            .or_insert_with(|| parse_file_path(node))
            .clone()
    }
}

fn parse_file_path(node: &str) -> Arc<str> {
    let name = unquote(field(node, "filename").unwrap_or_default());
    let directory = unquote(field(node, "directory").unwrap_or_default());
    source_path(&directory, &name)
}

fn without_distinct(node: &str) -> &str {
    node.trim_start_matches("distinct ")
}

/// The keys and values of a node such as `!DILocation(line: 4, scope: !5)`.
fn fields(node: &str) -> impl Iterator<Item = (&str, &str)> {
    let (_, list) = node.split_once('(').unwrap_or_default();
    ListItems::new(list)
        .filter_map(|item| item.split_once(':'))
        .map(|(key, value)| (key, value.trim_ascii()))
}

fn field<'a>(node: &'a str, wanted: &str) -> Option<&'a str> {
    fields(node)
        .find(|(key, _)| *key == wanted)
        .map(|(_, value)| value)
}
