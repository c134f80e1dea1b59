//! The state of the Inlines pane: a build's trees, and the replay plan made for them.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::forest::{CallPath, Forest, RootId};
use super::model::{Decision, InlineUnit};
use super::options::{Options, ReplayOptions};
use super::replay::coreclr::MethodPlan;
use super::replay::file::ReplayFile;
use super::replay::lint::lint;
use super::replay::plan::{ReplayInvocation, ReplayPlan};
use super::replay::problem::LintProblem;
use super::series::{last_step, numbered, stepped_method};
use crate::error::{Error, Result};
use crate::id::IdVec;
use crate::lazy::Lazy;

/// The subject of the Inlines pane.
#[derive(Clone)]
pub struct Inlines {
    pub forest: Arc<Forest>,
    pub options: Options,
    /// The roots to show, in ascending order.
    pub roots: Arc<Vec<RootId>>,
    pub plan: ReplayPlan,
    /// What the flips made from the command line, or an opened file, gave cause to say.
    pub warnings: Vec<String>,
    pub refusal: Option<Error>,
    /// Set if `--lint` was given.
    pub problems: Option<Vec<LintProblem>>,
    pub has_unexported_flips: bool,
    /// The inlines that the JIT made in each method.
    dumped_methods: Arc<Lazy<IdVec<RootId, Lazy<MethodPlan>>>>,
}

impl Inlines {
    pub fn new(units: Vec<InlineUnit>, files: Vec<ReplayFile>, options: &Options) -> Self {
        let forest = Forest::new(units);
        let roots = match &options.function {
            Some(name) => forest.roots_named(name),
            None => forest.roots.ids().collect(),
        };
        let mut inlines = Inlines {
            forest: Arc::new(forest),
            options: options.clone(),
            roots: Arc::new(roots),
            plan: ReplayPlan::default(),
            warnings: Vec::new(),
            refusal: None,
            problems: None,
            has_unexported_flips: false,
            dumped_methods: Arc::default(),
        };
        inlines.refusal = inlines.apply_options(files, options).err();
        inlines
    }

    fn apply_options(&mut self, files: Vec<ReplayFile>, options: &Options) -> Result<()> {
        if let Some(name) = &options.function
            && self.roots.is_empty()
        {
            return Err(Error::new(format!(
                "no function named `{name}` has inlining decisions; `passlens search` finds names"
            )));
        }
        for file in files {
            self.warnings.extend(self.plan.adopt(&self.forest, file)?);
        }
        let Some(replay) = &options.replay else {
            return Ok(());
        };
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

    pub fn has_trees(&self) -> bool {
        self.options.replay.is_none() && !self.forest.roots.is_empty()
    }

    /// Whether the views show this call. Those without a definition are hidden unless asked for.
    pub fn is_listed(&self, path: &CallPath) -> bool {
        self.options.unavailable
            || !self
                .forest
                .decision(path)
                .is_some_and(Decision::is_unavailable)
    }

    /// Every decision made for the roots that are shown.
    pub fn decisions(&self) -> impl Iterator<Item = &CallPath> {
        self.forest
            .decisions()
            .iter()
            .filter(|path| self.roots.binary_search(&path.root).is_ok())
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
            if self
                .invocation()
                .flags
                .iter()
                .any(|flag| flag.contains(' '))
            {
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
        let is_series = self
            .options
            .replay
            .as_ref()
            .is_some_and(|replay| replay.series);
        if is_series
            && let Some(path) = self.written_file()
            && let Ok(method) = stepped_method(&self.forest, &self.roots)
        {
            let steps = 0..=last_step(&self.forest, method);
            return steps.map(|step| numbered(path, step)).collect();
        }
        Vec::new()
    }
}
