//! Metadata nodes, parsed only when a call refers to them. Most of a module with full debug information never is.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::syntax::{Items, unquote};
use super::{Location, Mib, Subprogram};
use crate::input::scan;
use crate::symbols::Name;

#[derive(Default)]
pub struct Metadata<'a> {
    nodes: FxHashMap<u32, &'a str>,
    pub locations: Vec<Location>,
    pub subprograms: Vec<Subprogram>,
    /// References to nodes that the file does not define.
    pub missing: usize,
    /// These are keyed by the address of the node's text, which also identifies a node written in place.
    location_ids: FxHashMap<usize, u32>,
    scope_ids: FxHashMap<usize, u32>,
    files: FxHashMap<usize, Arc<str>>,
}

fn fields(node: &str) -> impl Iterator<Item = (&str, &str)> {
    Items(node.split_once('(').map_or("", |(_, list)| list))
        .filter_map(|item| item.split_once(':'))
        .map(|(key, value)| (key, value.trim_ascii()))
}

fn field<'a>(node: &'a str, wanted: &str) -> Option<&'a str> {
    fields(node)
        .find(|(key, _)| *key == wanted)
        .map(|(_, value)| value)
}

impl<'a> Metadata<'a> {
    /// Takes a line `!7 = ...`.
    pub fn define(&mut self, line: &'a str) {
        if let Some((id, rest)) = scan::number(&line[1..]) {
            self.nodes.insert(id, rest.trim_start_matches([' ', '=']));
        }
    }

    pub fn has_debug_info_version(&self) -> bool {
        self.nodes.values().any(|node| {
            node.starts_with("!{i32 ") && node.contains("!\"Debug Info Version\", i32 3")
        })
    }

    fn resolve(&mut self, operand: &'a str) -> Option<&'a str> {
        let node = match operand.strip_prefix('!').and_then(scan::number) {
            Some((id, _)) => self.nodes.get(&id).copied(),
            None => {
                return Some(operand.trim_start_matches("distinct "))
                    .filter(|node| node.starts_with('!'));
            }
        };
        self.missing += usize::from(node.is_none());
        node.map(|node| node.trim_start_matches("distinct "))
    }

    fn tuple(&mut self, operand: &'a str) -> Items<'a> {
        Items(
            self.resolve(operand)
                .and_then(|node| node.strip_prefix("!{"))
                .unwrap_or_default(),
        )
    }

    /// IR writes them signed.
    pub fn integers(&mut self, operand: &'a str) -> Vec<u64> {
        self.tuple(operand)
            .filter_map(|item| item.strip_prefix("i64 ")?.parse::<i128>().ok())
            .map(|integer| integer as u64)
            .collect()
    }

    pub fn mibs(&mut self, operand: &'a str) -> Box<[Mib]> {
        let list = self.tuple(operand);
        let mib = |operand| {
            let mut items = self.tuple(operand);
            let (stack_ids, is_cold) = (self.integers(items.next()?), items.next()? == "!\"cold\"");
            let sizes = items
                .filter_map(|pair| <[u64; 2]>::try_from(self.integers(pair)).ok())
                .map(Into::into)
                .collect();
            Some(Mib {
                stack_ids,
                is_cold,
                sizes,
            })
        };
        list.filter_map(mib).collect()
    }

    pub fn location(&mut self, operand: &'a str) -> Option<u32> {
        let (mut unread, mut outer, mut next) = (Vec::new(), None, Some(operand));
        while let Some(operand) = next.take() {
            let node = self.resolve(operand)?;
            outer = self.location_ids.get(&node.as_ptr().addr()).copied();
            if outer.is_some() {
                break;
            }
            if unread.len() > self.nodes.len() + 64 {
                // A loop: forget the nodes on it, so that the next call does not walk it again.
                self.nodes
                    .retain(|_, known| !std::ptr::eq(known.trim_start_matches("distinct "), node));
                return None;
            }
            let (mut line, mut column, mut scope) = (0, 0, "");
            for (key, value) in fields(node) {
                match key {
                    "line" => line = value.parse().ok()?,
                    "column" => column = value.parse().ok()?,
                    "scope" => scope = value,
                    "inlinedAt" if value != "null" => next = Some(value),
                    _ => {}
                }
            }
            unread.push((
                node,
                Location {
                    subprogram: self.subprogram(scope)?,
                    line,
                    column,
                    inlined_at: None,
                },
            ));
        }
        for (node, location) in unread.into_iter().rev() {
            self.locations.push(Location {
                inlined_at: outer,
                ..location
            });
            outer = Some(
                *self
                    .location_ids
                    .entry(node.as_ptr().addr())
                    .or_insert(self.locations.len() as u32 - 1),
            );
        }
        outer
    }

    /// Climbs from a scope through its lexical blocks.
    pub fn subprogram(&mut self, scope: &'a str) -> Option<u32> {
        let first = self.resolve(scope)?;
        let mut node = first;
        // No real nesting is this deep, and a damaged file may loop.
        for _ in 0..10_000 {
            let id = match self.scope_ids.get(&node.as_ptr().addr()) {
                Some(&id) => id,
                None if node.starts_with("!DISubprogram") => self.add_subprogram(node),
                None => {
                    node = self.resolve(field(node, "scope")?)?;
                    continue;
                }
            };
            self.scope_ids
                .extend([(first.as_ptr().addr(), id), (node.as_ptr().addr(), id)]);
            return Some(id);
        }
        None
    }

    fn add_subprogram(&mut self, node: &'a str) -> u32 {
        let (mut short_name, mut linkage_name, mut file, mut line) =
            ("".into(), "".into(), None, 0);
        for (key, value) in fields(node) {
            match key {
                "name" => short_name = unquote(value),
                "linkageName" => linkage_name = unquote(value),
                "file" => file = self.resolve(value),
                "line" => line = value.parse().unwrap_or(0),
                _ => {}
            }
        }
        let file = file.unwrap_or_default();
        let file = self.files.entry(file.as_ptr().addr()).or_insert_with(|| {
            let [name, directory] =
                ["filename", "directory"].map(|key| unquote(field(file, key).unwrap_or_default()));
            let path = std::path::Path::new(&*directory).join(&*name);
            crate::symbols::normalise_path(&path.to_string_lossy()).into()
        });
        let has_linkage_name = !linkage_name.is_empty();
        let name = Name::new(if has_linkage_name {
            &linkage_name
        } else {
            &short_name
        });
        self.subprograms.push(Subprogram {
            name,
            short_name: short_name.into(),
            has_linkage_name,
            file: file.clone(),
            line,
        });
        self.subprograms.len() as u32 - 1
    }
}
