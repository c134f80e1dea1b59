//! Plans for `JitInlineReplayFile`. The JIT inlines exactly what is listed, and collects data for one inline a method.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::inlining::call_path::{CallPath, RootId};
use crate::inlining::forest::Forest;
use crate::inlining::model::{HEX, InlineFunction, InlineNodeId, InlineUnit, Producer};
use crate::lazy::Lazy;

/// The inlines that one method is to have.
#[derive(Clone, Default)]
pub struct MethodPlan {
    /// Paths sort in depth-first order, which is the order that the JIT works in.
    pub kept: BTreeSet<CallPath>,
    pub target: Option<CallPath>,
    /// Worked out from `kept`. `list_method` forgets it, since every change goes through there.
    numbering: Arc<Lazy<Numbering>>,
}

/// The numbers of a CoreCLR inline within its method, from 1.
#[derive(Clone, Copy)]
pub struct InlineOrder {
    /// In the order that the JIT works.
    pub depth_first: usize,
    /// In the order that steps add inlines.
    pub breadth_first: usize,
}

/// The order of all inlines that a method keeps.
struct Numbering {
    orders: FxHashMap<CallPath, InlineOrder>,
    last_breadth_first: Option<CallPath>,
}

impl MethodPlan {
    /// The inlines that the JIT made.
    pub fn of_dump(forest: &Forest, root: RootId) -> Self {
        let inlines = forest.descend(&CallPath::of_root(root), |path| forest.is_inlined(path));
        MethodPlan {
            kept: inlines.collect(),
            ..MethodPlan::default()
        }
    }

    pub fn breadth_first(&self) -> Vec<&CallPath> {
        let mut order: Vec<&CallPath> = self.kept.iter().collect();
        order.sort_by_key(|path| path.steps.len());
        order
    }

    /// The inline to collect data for: the target, or else the last in breadth-first order.
    pub fn under_study(&self) -> Option<&CallPath> {
        let last = || self.numbering().last_breadth_first.as_ref();
        self.target.as_ref().or_else(last)
    }

    pub fn order(&self, path: &CallPath) -> Option<InlineOrder> {
        self.numbering().orders.get(path).copied()
    }

    fn numbering(&self) -> &Numbering {
        self.numbering.get_or_init_serially(|| {
            let mut by_depth: Vec<(usize, &CallPath)> = (1..).zip(&self.kept).collect();
            by_depth.sort_by_key(|(_, path)| path.steps.len());
            let mut orders = FxHashMap::default();
            for (breadth_first, &(depth_first, path)) in (1..).zip(&by_depth) {
                orders.insert(
                    path.clone(),
                    InlineOrder {
                        depth_first,
                        breadth_first,
                    },
                );
            }
            Numbering {
                orders,
                last_breadth_first: by_depth.last().map(|&(_, path)| path.clone()),
            }
        })
    }
}

/// The contents of a replay file for CoreCLR.
#[derive(Clone, Default)]
pub struct CoreClrPlan {
    pub methods: BTreeMap<RootId, MethodPlan>,
}

/// Whether the call or an ancestor has a sibling with its token, hash and offset. The JIT's reader takes the first
/// entry that fits for each of them.
pub fn has_equal_sibling(forest: &Forest, path: &CallPath) -> bool {
    let unit = forest.unit(path);
    let key = |node| {
        (
            unit.callee(node).method,
            unit.decision(node).lookup_offset(),
        )
    };
    path.steps.iter().enumerate().any(|(depth, step)| {
        let siblings = forest.child_nodes(&path.ancestor(depth));
        siblings
            .iter()
            .any(|&other| other != step.node && key(other) == key(step.node))
    })
}

/// Fails for the decisions in a trace.
pub fn check_replayable(unit: &InlineUnit) -> Result<()> {
    if unit.is_trace() {
        return Err(Error::new(
            "the shipping .NET runtime has no replay; mark the callee [MethodImpl] with AggressiveInlining or NoInlining, and trace again",
        ));
    }
    Ok(())
}

impl CoreClrPlan {
    /// The plan of the method that holds `path`. A method that is not listed yet starts with the inlines of the dump.
    pub fn list_method(&mut self, forest: &Forest, path: &CallPath) -> Result<&mut MethodPlan> {
        check_replayable(forest.unit(path))?;
        if forest.unit(path).producer == Producer::CoreClrText {
            return Err(Error::new(
                "a text tree has no hashes, so it cannot give a replay file; load the XML dump",
            ));
        }
        let entry = self.methods.entry(path.root);
        let method = entry.or_insert_with(|| MethodPlan::of_dump(forest, path.root));
        method.numbering = Arc::default();
        Ok(method)
    }

    /// Keeps or drops an inline, and returns warnings. Keeping it keeps its ancestors; dropping it drops all below.
    pub fn set(&mut self, forest: &Forest, path: &CallPath, keeps: bool) -> Result<Vec<String>> {
        let Some(decision) = forest.decision(path) else {
            return Err(Error::new("that is a method; choose one of its calls"));
        };
        let method = self.list_method(forest, path)?;
        if keeps {
            method
                .kept
                .extend((1..=path.steps.len()).map(|depth| path.ancestor(depth)));
        } else {
            // All that lies within a path sorts directly after it.
            while let Some(next) = method.kept.range(path..).next().cloned()
                && next.is_within(path)
            {
                method.kept.remove(&next);
            }
            method.target.take_if(|target| target.is_within(path));
        }
        let mut warnings = Vec::new();
        if keeps && !decision.is_inlined {
            let reason = decision.reason.text();
            warnings.push(format!(
                "The JIT refused this ({reason}). Replay overrides its judgement of size and profit, but not what makes an inline illegal."
            ));
        }
        if has_equal_sibling(forest, path) {
            warnings
                .push("An equal call beside it has the same key, and goes the same way.".into());
        }
        Ok(warnings)
    }

    /// Keeps an inline and has data collected for it.
    pub fn target(&mut self, forest: &Forest, path: &CallPath) -> Result<Vec<String>> {
        if has_equal_sibling(forest, path) {
            return Err(Error::new(format!(
                "{} cannot be the target: the JIT cannot tell it from a sibling with the same token, hash and offset",
                forest.id(path)
            )));
        }
        let warnings = self.set(forest, path, true)?;
        self.list_method(forest, path)?.target = Some(path.clone());
        Ok(warnings)
    }

    /// Keeps a method's first `count` inlines in breadth-first order, and makes the last of them the target.
    pub fn step(&mut self, forest: &Forest, root: RootId, count: usize) -> Result<Vec<String>> {
        let whole = MethodPlan::of_dump(forest, root);
        let order = whole.breadth_first();
        let root = CallPath::of_root(root);
        let Some(kept) = order.get(..count) else {
            let name = forest.caller(&root).name.brief();
            return Err(Error::new(format!(
                "there is no step {count}: {name} has {} inlines",
                order.len()
            )));
        };
        *self.list_method(forest, &root)? = MethodPlan {
            kept: kept.iter().copied().cloned().collect(),
            ..MethodPlan::default()
        };
        match kept.last() {
            Some(last) => self.target(forest, last),
            None => Ok(Vec::new()),
        }
    }

    /// Takes over an existing file. Returns how many of its entries are in no loaded dump.
    pub fn adopt(&mut self, forest: &Forest, file: &InlineUnit) -> Result<usize> {
        let mut unknown = 0;
        for method in file.functions.iter().filter(|function| function.is_root) {
            match forest.fullest_listing(method.method) {
                Some(root) => unknown += self.adopt_method(forest, root, file, method)?,
                None => unknown += 1,
            }
        }
        Ok(unknown)
    }

    fn adopt_method(
        &mut self,
        forest: &Forest,
        root: CallPath,
        file: &InlineUnit,
        method: &InlineFunction,
    ) -> Result<usize> {
        let mut unknown = 0;
        let mut plan = MethodPlan::default();
        let mut pending = vec![(root.clone(), &method.children)];
        while let Some((parent, entries)) = pending.pop() {
            for &entry in entries {
                if !file.decision(entry).is_inlined {
                    continue;
                }
                let Some(path) = find_entry(forest, &parent, file, entry) else {
                    unknown += 1;
                    continue;
                };
                if file.decision(entry).is_flagged {
                    if plan.target.is_some() {
                        let name = forest.caller(&path).name.brief();
                        return Err(Error::new(format!(
                            "{} flags two targets in {name}; the JIT would assert",
                            file.path
                        )));
                    }
                    plan.target = Some(path.clone());
                }
                plan.kept.insert(path.clone());
                pending.push((path, &file.node(entry).children));
            }
        }
        self.methods.insert(root.root, plan);
        Ok(unknown)
    }

    /// What to know of the file as a whole.
    pub fn cautions(&self, forest: &Forest) -> Vec<String> {
        let lacks_call_offset = |path: &CallPath| {
            forest.unit(path).producer == Producer::CoreClrXml(HEX)
                && forest
                    .decision(path)
                    .is_some_and(|call| call.call_offset.is_none())
        };
        let mut cautions = Vec::new();
        if !self.methods.is_empty() {
            cautions
                .push("The JIT inlines nothing into methods that the file does not list.".into());
        }
        if self
            .methods
            .values()
            .flat_map(|method| &method.kept)
            .any(lacks_call_offset)
        {
            cautions.push("Today's JIT dumps a statement's offset but, going by its source, looks a call up by the call's. Load the JitDump text too, and both are written.".into());
        }
        cautions
    }
}

/// The call under `parent` that an entry of a replay file stands for.
fn find_entry(
    forest: &Forest,
    parent: &CallPath,
    file: &InlineUnit,
    entry: InlineNodeId,
) -> Option<CallPath> {
    let offset = file.decision(entry).offset;
    forest.children(parent).into_iter().find(|path| {
        let has_offset = forest.decision(path).is_some_and(|call| {
            call.offset == offset || (offset.is_some() && call.call_offset == offset)
        });
        has_offset && forest.function(path).method == file.callee(entry).method
    })
}
