//! The state of the Inlines pane: a build's trees and code, and the replay plan made for them.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::call_path::{CallPath, RootId};
use super::forest::Forest;
use super::inlined_functions::{self, InlinedFunction};
use super::joined::{Presence, TreeId, TreeNode, Trees};
use super::model::{Decision, InlineUnit};
use super::options::{Options, ReplayOptions};
use super::outputs::{OutputFunctionId, Outputs};
use super::replay::coreclr::{MethodPlan, check_replayable};
use super::replay::file::ReplayFile;
use super::replay::lint::lint;
use super::replay::llvm::LlvmPlan;
use super::replay::plan::{ReplayInvocation, ReplayPlan};
use super::replay::problem::LintProblem;
use super::series::{last_step, numbered, stepped_method};
use super::source_calls::SourceCalls;
use crate::error::{Error, Result};
use crate::id::IdVec;
use crate::lazy::Lazy;

/// The subject of the Inlines pane.
#[derive(Clone)]
pub struct Inlines {
    pub forest: Arc<Forest>,
    pub outputs: Arc<Outputs>,
    pub trees: Arc<Trees>,
    pub options: Options,
    /// The trees that `--function` leaves, in ascending order.
    pub chosen: Arc<Vec<TreeId>>,
    /// The roots of the remarks on those, in ascending order.
    pub roots: Arc<Vec<RootId>>,
    pub plan: ReplayPlan,
    /// The replay file that the build was compiled with, if it is a recording that has one.
    pub followed: Option<Arc<LlvmPlan>>,
    /// What the flips made from the command line, or an opened file, gave cause to say.
    pub warnings: Vec<String>,
    pub refusal: Option<Error>,
    /// Set if `--lint` was given.
    pub problems: Option<Vec<LintProblem>>,
    pub has_unexported_flips: bool,
    /// Some of what is known of its code is left out, since the build that it is compared with lacks that.
    pub is_reduced: bool,
    /// The inlines that the JIT made in each method.
    dumped_methods: Arc<Lazy<IdVec<RootId, Lazy<MethodPlan>>>>,
    inlined_functions: Arc<Lazy<Vec<InlinedFunction>>>,
    source_calls: Arc<Lazy<SourceCalls>>,
}

impl Inlines {
    pub fn new(
        units: Vec<InlineUnit>,
        outputs: Outputs,
        files: Vec<ReplayFile>,
        options: &Options,
    ) -> Self {
        let mut inlines = Inlines::of(Arc::new(Forest::new(units)), outputs, options);
        inlines.refusal = inlines.apply_options(files, options).err();
        inlines
    }

    fn of(forest: Arc<Forest>, outputs: Outputs, options: &Options) -> Self {
        let outputs = Arc::new(outputs);
        let trees = Trees::new(&forest, &outputs);
        let chosen = match &options.function {
            Some(name) => trees.named(name),
            None => trees.ids().collect(),
        };
        let roots: BTreeSet<RootId> = chosen
            .iter()
            .filter_map(|&tree| Some(trees.root(tree).call?.root))
            .collect();
        Inlines {
            forest,
            outputs,
            trees: Arc::new(trees),
            options: options.clone(),
            chosen: Arc::new(chosen),
            roots: Arc::new(roots.into_iter().collect()),
            plan: ReplayPlan::default(),
            followed: None,
            warnings: Vec::new(),
            refusal: None,
            problems: None,
            has_unexported_flips: false,
            is_reduced: false,
            dumped_methods: Arc::default(),
            inlined_functions: Arc::default(),
            source_calls: Arc::default(),
        }
    }

    /// The same build, knowing no more of its code than `other` does, if it knows more. Only then are the two alike
    /// enough to be compared.
    pub fn reduced_to(&self, other: &Inlines) -> Option<Self> {
        let outputs = if other.outputs.is_empty() && !self.outputs.is_empty() && self.has_remarks()
        {
            Outputs::default()
        } else if self.outputs.has_debug_info && !other.outputs.has_debug_info {
            self.outputs.without_trees()
        } else {
            return None;
        };
        Some(Inlines {
            plan: self.plan.clone(),
            followed: self.followed.clone(),
            warnings: self.warnings.clone(),
            refusal: self.refusal.clone(),
            is_reduced: true,
            ..Inlines::of(self.forest.clone(), outputs, &self.options)
        })
    }

    fn apply_options(&mut self, files: Vec<ReplayFile>, options: &Options) -> Result<()> {
        if let Some(name) = &options.function
            && self.chosen.is_empty()
        {
            let mut message = format!(
                "no function named `{name}` has inlining decisions; `passlens search` finds names"
            );
            if self.outputs.has_debug_info {
                message +=
                    ", and `--view size --filter NAME --expand` the copies of an inlined one";
            }
            return Err(Error::new(message));
        }
        for file in files {
            if let ReplayFile::Followed(plan) = &file {
                self.followed = Some(Arc::new(plan.clone()));
            }
            self.warnings.extend(self.plan.adopt(&self.forest, file)?);
        }
        let Some(replay) = &options.replay else {
            return Ok(());
        };
        if self.has_only_traces()
            && let Some(unit) = self.forest.units.first()
        {
            check_replayable(unit)?;
        }
        if let Some(path) = &replay.lint {
            let bytes = std::fs::read(path)
                .map_err(|error| Error::new(format!("{}: {error}", path.display())))?;
            self.problems = Some(lint(&bytes, &self.forest));
            return Ok(());
        }
        let warnings = self.plan_from_options(replay)?;
        self.warnings.extend(warnings);
        let has_flips = !replay.force.is_empty() || !replay.block.is_empty();
        if !has_flips && self.plan.is_empty() && !replay.restores_baseline {
            return Err(Error::new(
                "nothing to replay; give --force, --block, --target, --step, --series, --baseline or --lint",
            ));
        }
        Ok(())
    }

    /// Puts the step, the flips and the targets of the command line into the plan, and returns warnings.
    fn plan_from_options(&mut self, replay: &ReplayOptions) -> Result<Vec<String>> {
        let forest = &*self.forest;
        let mut warnings = Vec::new();
        if replay.step.is_some() || replay.series {
            let method = stepped_method(forest, &self.roots)?;
            warnings = self.plan.coreclr.step(
                forest,
                method,
                replay.step.unwrap_or_else(|| last_step(forest, method)),
            )?;
        }
        for id in &replay.block {
            warnings.extend(self.plan.set(forest, &forest.find(id)?, false)?);
        }
        for id in &replay.force {
            warnings.extend(self.plan.set(forest, &forest.find(id)?, true)?);
        }
        let targets: Result<BTreeSet<CallPath>> =
            replay.target.iter().map(|id| forest.find(id)).collect();
        let mut targeted_roots = BTreeSet::new();
        for target in targets? {
            if !targeted_roots.insert(target.root) {
                return Err(Error::new(format!(
                    "two targets in {}; the JIT collects data for one inline a method",
                    forest.caller(&target).name.readable()
                )));
            }
            warnings.extend(self.plan.target(forest, &target)?);
        }
        Ok(warnings)
    }

    pub fn has_unit(&self, test: impl Fn(&InlineUnit) -> bool) -> bool {
        self.forest.units.iter().any(test)
    }

    /// Whether all decisions are from the shipping .NET runtime.
    pub fn has_only_traces(&self) -> bool {
        self.has_remarks() && !self.has_unit(|unit| !unit.is_trace())
    }

    /// Whether the inputs cannot say what the compiler decided, as a trace without inlining events cannot.
    pub fn lacks_decisions(&self) -> bool {
        !self.has_remarks() || !self.has_unit(|unit| !unit.gaps.lacks_decisions)
    }

    pub fn has_remarks(&self) -> bool {
        !self.forest.roots.is_empty()
    }

    /// Debug information alone has no misses, so there a call that flipped cannot be told from one that came or went.
    pub fn can_show_flips(&self) -> bool {
        self.has_remarks() || self.outputs.is_empty()
    }

    /// Whether there are decisions to look at. `passlens replay` shows only its file.
    pub fn has_decisions(&self) -> bool {
        self.options.replay.is_none() && self.has_remarks()
    }

    /// Whether the views show this call. Those without a definition are hidden unless asked for.
    pub fn is_listed(&self, node: &TreeNode) -> bool {
        let is_unavailable = self
            .trees
            .decision(node)
            .is_some_and(Decision::is_unavailable);
        self.options.unavailable || !is_unavailable || node.is_copy()
    }

    /// Whether Trees leaves out a tree, because its function is in no output. One that `--function` names is left out
    /// only beside a copy that is in one.
    pub fn hides(&self, tree: TreeId) -> bool {
        let is_eliminated = |&tree: &TreeId| self.trees.presence(tree) == Presence::Eliminated;
        if self.options.eliminated || !is_eliminated(&tree) {
            return false;
        }
        let name = |tree| self.trees.caller(&self.trees.root(tree));
        let mut in_output = self.chosen.iter().filter(|other| !is_eliminated(other));
        self.options.function.is_none() || in_output.any(|&other| name(other) == name(tree))
    }

    pub fn shows_root(&self, root: RootId) -> bool {
        self.roots.binary_search(&root).is_ok()
    }

    /// Every decision made for the roots that are shown.
    pub fn decisions(&self) -> impl Iterator<Item = &CallPath> {
        let decisions = self.forest.decisions().iter();
        decisions.filter(|path| self.shows_root(path.root))
    }

    /// The nodes of those decisions that the views list.
    pub fn listed_calls(&self) -> impl Iterator<Item = TreeNode> {
        let nodes = self.decisions().map(|path| self.trees.of_call(path));
        nodes.filter(|node| self.is_listed(node))
    }

    /// The functions that sums are made of: those that are listed, but for spare ones that were not asked for.
    pub fn output_functions(&self) -> Vec<OutputFunctionId> {
        let mut functions = self.listed_functions();
        if self.options.function.is_none() {
            functions.retain(|&id| !self.outputs.functions[id].is_spare);
        }
        functions
    }

    /// The functions of the outputs that `--function` leaves, in ascending order.
    pub fn listed_functions(&self) -> Vec<OutputFunctionId> {
        let mut functions: Vec<_> = self
            .chosen
            .iter()
            .filter_map(|&tree| self.trees.function(tree))
            .collect();
        functions.sort_unstable();
        functions
    }

    /// What is inlined into the functions that count, the function with the most bytes first.
    pub fn inlined_functions(&self) -> &[InlinedFunction] {
        self.inlined_functions.get_or_init_serially(|| {
            inlined_functions::collect(&self.trees, self.output_functions())
        })
    }

    /// The calls that stand in each source file.
    pub fn source_calls(&self) -> &SourceCalls {
        self.source_calls.get_or_init_serially(|| {
            SourceCalls::of(&self.trees, self.output_functions(), &self.roots)
        })
    }

    /// A CoreCLR method's inlines as planned, or else as they were.
    pub fn method_plan(&self, root: RootId) -> &MethodPlan {
        if let Some(method) = self.plan.coreclr.methods.get(&root) {
            return method;
        }
        let dumped = self
            .dumped_methods
            .get_or_init_serially(|| self.forest.roots.iter().map(|_| Lazy::new()).collect());
        dumped[root].get_or_init_serially(|| MethodPlan::of_dump(&self.forest, root))
    }

    pub fn all_warnings(&self) -> Vec<String> {
        let mut warnings = self.warnings.clone();
        warnings.extend(self.plan.coreclr.cautions(&self.forest));
        if !self.plan.llvm.lines.is_empty() && self.plan.llvm.is_for_rustc(&self.forest) {
            warnings.push("With several codegen units, rustc may inline a missed call later. Compile with -Ccodegen-units=1 both times.".into());
            let flags = self.invocation().flags;
            if flags.iter().any(|flag| flag.contains(' ')) {
                warnings.push(
                    "rustc splits -Cllvm-args at blanks, so move the file to a path that has none."
                        .into(),
                );
            }
        }
        warnings
    }

    pub fn write_replay(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.plan.is_empty() && self.options.replay.is_none() {
            return Err(io::Error::other(
                "nothing is flipped yet; Space flips the selected call",
            ));
        }
        self.plan.write(&self.forest, out)
    }

    /// How to make the compiler follow the file that `--write` names.
    pub fn invocation(&self) -> ReplayInvocation {
        let file = self
            .series_files()
            .pop()
            .or_else(|| self.written_file().cloned());
        self.plan.invocation(&self.forest, file.as_deref())
    }

    fn written_file(&self) -> Option<&PathBuf> {
        self.options.replay.as_ref()?.write.as_ref()
    }

    /// The files that `--series` writes, from step 0 on.
    pub fn series_files(&self) -> Vec<PathBuf> {
        if let Some(replay) = &self.options.replay
            && replay.series
            && let Some(path) = &replay.write
            && let Ok(method) = stepped_method(&self.forest, &self.roots)
        {
            let steps = 0..=last_step(&self.forest, method);
            return steps.map(|step| numbered(path, step)).collect();
        }
        Vec::new()
    }
}
