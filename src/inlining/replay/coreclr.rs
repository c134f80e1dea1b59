//! Files for `JitInlineReplayFile`. The JIT inlines exactly what is listed, and collects data for one inline a method.
//!
//! Its reader is no XML parser: it wants one element on a line, in a fixed order, and always skips the line after
//! `Offset`. So every inline gets a `CollectData` line, flagged or not.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use crate::inlining::forest::{CallPath, Forest};
use crate::inlining::model::{MethodId, Producer, Unit};

/// One method's inlines. Places sort in depth-first order, which is the order that the JIT works in.
#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    pub kept: BTreeSet<CallPath>,
    pub target: Option<CallPath>,
}

impl Choice {
    /// As the JIT decided.
    pub fn of_dump(forest: &Forest, root: usize) -> Self {
        let is_inlined = |place: &CallPath| forest.is_inlined(place);
        Choice {
            kept: forest
                .descend(&CallPath::of_root(root), is_inlined)
                .collect(),
            target: None,
        }
    }

    pub fn breadth_first(&self) -> Vec<&CallPath> {
        let mut order: Vec<&CallPath> = self.kept.iter().collect();
        order.sort_by_key(|place| place.steps.len());
        order
    }

    /// The chosen one, or else the last in breadth-first order.
    pub fn under_study(&self) -> Option<&CallPath> {
        self.target.as_ref().or_else(|| self.breadth_first().pop())
    }
}

/// By root.
#[derive(Clone, Default, PartialEq)]
pub struct Plan(pub BTreeMap<usize, Choice>);

fn identity(unit: &Unit, node: u32) -> (MethodId, Option<u32>) {
    (
        unit.callee(node).method,
        unit.decision(node)
            .call_offset
            .or(unit.decision(node).offset),
    )
}

/// The reader takes the first entry that fits, for each of several equal calls.
fn has_twin(forest: &Forest, place: &CallPath) -> bool {
    (0..place.steps.len()).any(|depth| {
        let (unit, own) = (forest.unit(place), place.steps[depth].1);
        forest
            .child_nodes(&place.ancestor(depth))
            .iter()
            .any(|&other| other != own && identity(unit, other) == identity(unit, own))
    })
}

impl Plan {
    fn choice(&mut self, forest: &Forest, place: &CallPath) -> Result<&mut Choice, String> {
        if forest.unit(place).producer == Producer::CoreClrText {
            return Err(
                "A text tree has no hashes, so it cannot give a replay file. Load the XML dump."
                    .into(),
            );
        }
        Ok(self
            .0
            .entry(place.root)
            .or_insert_with(|| Choice::of_dump(forest, place.root)))
    }

    /// Keeping a call keeps its ancestors, and dropping one drops all below it.
    pub fn set(
        &mut self,
        forest: &Forest,
        place: &CallPath,
        keeps: bool,
    ) -> Result<Vec<String>, String> {
        let decision = forest
            .decision(place)
            .ok_or("That is a method; choose one of its calls.")?;
        let choice = self.choice(forest, place)?;
        if keeps {
            choice
                .kept
                .extend((1..=place.steps.len()).map(|depth| place.ancestor(depth)));
        } else {
            choice.kept.retain(|other| !other.is_within(place));
            choice.target.take_if(|target| target.is_within(place));
        }
        let refused = (keeps && !decision.is_inlined).then(|| {
            format!(
                "The JIT refused this ({}). Replay overrides only its judgement of profit.",
                decision.reason
            )
        });
        Ok(refused
            .into_iter()
            .chain(
                has_twin(forest, place).then(|| {
                    "An equal call beside it has the same key, and goes the same way.".into()
                }),
            )
            .collect())
    }

    pub fn target(&mut self, forest: &Forest, place: &CallPath) -> Result<Vec<String>, String> {
        if has_twin(forest, place) {
            return Err(format!(
                "{} cannot be the target: the JIT cannot tell it from a sibling with the same token, hash and offset.",
                forest.id(place)
            ));
        }
        let warnings = self.set(forest, place, true)?;
        self.choice(forest, place)?.target = Some(place.clone());
        Ok(warnings)
    }

    pub fn step(
        &mut self,
        forest: &Forest,
        root: usize,
        count: usize,
    ) -> Result<Vec<String>, String> {
        let whole = Choice::of_dump(forest, root);
        let order = whole.breadth_first();
        let kept = order.get(..count).ok_or_else(|| {
            format!(
                "There is no step {count}: {} has {} inlines.",
                forest.caller(&CallPath::of_root(root)).name.brief(),
                order.len()
            )
        })?;
        *self.choice(forest, &CallPath::of_root(root))? = Choice {
            kept: kept.iter().copied().cloned().collect(),
            target: None,
        };
        kept.last()
            .map_or(Ok(Vec::new()), |last| self.target(forest, last))
    }

    /// Takes over an existing file. Returns how many of its entries are in no loaded dump.
    pub fn adopt(&mut self, forest: &Forest, file: &Unit) -> Result<usize, String> {
        let mut unknown = 0;
        for method in file.functions.iter().filter(|function| function.is_root) {
            let Some(root) = (0..forest.roots.len())
                .find(|&root| forest.caller(&CallPath::of_root(root)).method == method.method)
            else {
                unknown += 1;
                continue;
            };
            let (mut choice, mut pending) = (
                Choice::default(),
                vec![(CallPath::of_root(root), &method.children)],
            );
            while let Some((parent, entries)) = pending.pop() {
                for &entry in entries
                    .iter()
                    .filter(|&&entry| file.decision(entry).is_inlined)
                {
                    let offset = file.decision(entry).offset;
                    let fits = |place: &CallPath| {
                        forest.function(place).method == file.callee(entry).method
                            && forest.decision(place).is_some_and(|call| {
                                call.offset == offset
                                    || (offset.is_some() && call.call_offset == offset)
                            })
                    };
                    let Some(place) = forest.children(&parent).into_iter().find(fits) else {
                        unknown += 1;
                        continue;
                    };
                    if file.decision(entry).is_flagged
                        && choice.target.replace(place.clone()).is_some()
                    {
                        return Err(format!(
                            "{} flags two targets in {}; the JIT would assert.",
                            file.path,
                            forest.caller(&place).name.brief()
                        ));
                    }
                    choice.kept.insert(place.clone());
                    pending.push((place, &file.node(entry).children));
                }
            }
            self.0.insert(root, choice);
        }
        Ok(unknown)
    }

    /// What to know of the file as a whole.
    pub fn cautions(&self, forest: &Forest) -> Vec<String> {
        let lacks_call_offsets = |place: &CallPath| {
            forest.unit(place).producer == Producer::CoreClrXml(16)
                && forest
                    .decision(place)
                    .is_some_and(|call| call.call_offset.is_none())
        };
        let offsets = "Today's JIT dumps a statement's offset but, going by its source, looks a call up by the call's. Load the JitDump text too, and both are written.";
        let unlisted = "The JIT inlines nothing into methods that the file does not list.";
        let cautions = [
            (!self.0.is_empty(), unlisted),
            (
                self.0
                    .values()
                    .flat_map(|choice| &choice.kept)
                    .any(lacks_call_offsets),
                offsets,
            ),
        ];
        cautions
            .into_iter()
            .filter(|caution| caution.0)
            .map(|caution| caution.1.into())
            .collect()
    }

    pub fn write(&self, forest: &Forest, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "<?xml version=\"1.0\"?>\n<InlineForest>\n<Methods>")?;
        for (&root, choice) in &self.0 {
            if let Some(target) = choice
                .under_study()
                .filter(|target| has_twin(forest, target))
            {
                return Err(io::Error::other(format!(
                    "the last inline, {}, cannot be told from a sibling; choose another target",
                    forest.id(target)
                )));
            }
            write_method(forest, &CallPath::of_root(root), choice, out)?;
        }
        writeln!(out, "</Methods>\n</InlineForest>")
    }
}

fn write_method(
    forest: &Forest,
    root: &CallPath,
    choice: &Choice,
    out: &mut dyn Write,
) -> io::Result<()> {
    let is_hex = forest.unit(root).producer == Producer::CoreClrXml(16);
    let identify = |place: &CallPath, pad: &str| {
        let MethodId { token, hash } = forest.function(place).method;
        let [token, hash] = [token, hash].map(|number| {
            if is_hex {
                format!("{:08x}", number.unwrap_or(0))
            } else {
                number.unwrap_or(0).to_string()
            }
        });
        format!("{pad}  <Token>{token}</Token>\n{pad}  <Hash>{hash}</Hash>")
    };
    // The reader takes 255 bytes of a line, so indentation must stop somewhere.
    let pad = |depth: usize| " ".repeat(4 * depth.min(40));
    let (target, places): (_, Vec<&CallPath>) = (
        choice.under_study(),
        std::iter::once(root).chain(&choice.kept).collect(),
    );
    for (index, &place) in places.iter().enumerate() {
        let (depth, next_depth) = (
            place.steps.len(),
            places.get(index + 1).map_or(0, |next| next.steps.len()),
        );
        let (here, has_children) = (pad(depth), next_depth > depth);
        let head = |offset: Option<u32>, is_flagged: bool| {
            let (offset, flag) = (offset.unwrap_or(u32::MAX), u8::from(is_flagged));
            format!(
                "{here}<Inline>\n{}\n{here}  <Offset>{offset}</Offset>\n{here}  <CollectData>{flag}</CollectData>",
                identify(place, &here)
            )
        };
        match forest.decision(place) {
            None => writeln!(out, "<Method>\n{}", identify(place, ""))?,
            Some(call) => {
                writeln!(
                    out,
                    "{}",
                    head(call.call_offset.or(call.offset), Some(place) == target)
                )?;
                // A candidate is looked up by its call's offset, and an ancestor by its statement's.
                if has_children && call.call_offset.is_some() && call.call_offset != call.offset {
                    writeln!(
                        out,
                        "{here}  <Inlines />\n{here}</Inline>\n{}",
                        head(call.offset, false)
                    )?;
                }
            }
        }
        writeln!(
            out,
            "{here}  {}",
            if has_children {
                "<Inlines>"
            } else {
                "<Inlines />"
            }
        )?;
        for closing in (next_depth..=depth).rev().filter(|_| !has_children) {
            let inner = if closing < depth {
                format!("{}  </Inlines>\n", pad(closing))
            } else {
                String::new()
            };
            writeln!(
                out,
                "{inner}{}</{}>",
                pad(closing),
                if closing == 0 { "Method" } else { "Inline" }
            )?;
        }
    }
    Ok(())
}
