//! The Frames subject: a program, its roots and its depths.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::additions::{self, Addition, Stacks};
use super::copies::Copies;
use super::depth::{Depths, PathFrame};
use super::found::{FoundRoots, MainStack, RootKind};
use super::inlined::IndirectCallId;
use super::lookup::NameIndex;
use super::options::Sizes;
use super::pointers::Pointers;
use super::program::{FunctionId, GapReason, Program, ProgramFunction};
use super::reach::{self, Counts};
use super::roots::{ChosenRoots, RootLookup};
use super::statements;
use super::unstated::Unstated;
use crate::id::{Id, IdVec};
use crate::lazy::Lazy;
use crate::settings::{ListChange, Settings, Version};
use crate::symbols::Position;
use crate::view::PaneId;

pub const PANE: PaneId = PaneId::new("frames", "Frames");

/// The symbols by which a sanitizer's or profiler's runtime shows in a binary.
const RUNTIME_SYMBOLS: [&str; 4] = [
    "__memprof_init",
    "__asan_init",
    "__msan_init",
    "__tsan_init",
];

/// The settings as the file has them, and what the user has picked in the explorer since.
#[derive(Clone)]
pub struct Picks {
    pub saved: Arc<Settings>,
    /// By their keys under `indirect_calls`.
    pub changes: BTreeMap<String, ListChange>,
}

/// The stack frames of one build.
pub struct Frames {
    pub program: Program,
    pub unstated: Arc<Unstated>,
    pub picks: Picks,
    /// The settings with the picks.
    pub settings: Settings,
    pub roots: ChosenRoots,
    pub found: FoundRoots,
    /// The found roots are listed beside those that the user names.
    pub lists_found: bool,
    /// The found roots must fit their stacks.
    pub checks_stacks: bool,
    /// Saved context and handlers are added to depths. The sizes of one table are kept as that table has them.
    pub counts_context: bool,
    /// The bytes that the settings file adds to every root's depth.
    pub interrupt_overhead: u64,
    pub checks_budgets: bool,
    pub copies: Copies,
    depths: Lazy<Depths>,
    nearest_reasons: Lazy<IdVec<FunctionId, Vec<GapReason>>>,
    gap_counts: Lazy<Counts>,
}

impl Frames {
    /// Adds to `warnings` for each entry of the settings that matches nothing.
    pub fn new(
        mut program: Program,
        unstated: Arc<Unstated>,
        picks: Picks,
        warnings: &mut Vec<String>,
    ) -> Self {
        let mut settings = Settings::clone(&picks.saved);
        for (function, change) in &picks.changes {
            settings.change_targets(function, change);
        }
        let options = &unstated.options;
        let checks_budgets = options.checks_budgets || options.has_checks();
        let applies_settings = program.has_calls || checks_budgets;
        let mut names = NameIndex::new();
        let mut found = FoundRoots::new(&program);
        if applies_settings {
            statements::apply(&mut program, &mut names, &settings, warnings);
            found.apply(&program, &names, &settings, warnings);
            found.drop_never_called(&program, &names, &settings);
        }
        let lookup = RootLookup {
            program: &program,
            names: &names,
            found: &found,
        };
        let mut stated = ChosenRoots::default();
        if applies_settings {
            stated = ChosenRoots::of_settings(lookup, &settings, warnings);
        }
        let roots = ChosenRoots::new(lookup, stated, options);
        // Scripts for the first release rely on the roots of options and of version 1 being the only ones.
        let are_only_named =
            roots.are_named || (settings.version == Version::One && !roots.list.is_empty());
        Frames {
            lists_found: options.root.is_empty() && (options.check_stacks || !are_only_named),
            checks_stacks: options.check_stacks,
            counts_context: options.sizes == Sizes::Best,
            roots,
            found,
            copies: Copies::of(&program),
            program,
            interrupt_overhead: settings.interrupt_overhead.map_or(0, |size| size.0),
            checks_budgets,
            nearest_reasons: Lazy::new(),
            gap_counts: Lazy::new(),
            depths: Lazy::new(),
            settings,
            picks,
            unstated,
        }
    }

    /// The same build with other picks.
    pub fn with_picks(&self, picks: Picks) -> Self {
        let mut program = self.program.clone();
        let kept = self
            .unstated
            .functions
            .get_or_init(|| self.program.functions.clone());
        program.functions = kept.clone();
        Frames::new(program, self.unstated.clone(), picks, &mut Vec::new())
    }

    /// The functions as they were before the settings were applied.
    pub fn unstated_functions(&self) -> &IdVec<FunctionId, ProgramFunction> {
        self.unstated
            .functions
            .get()
            .unwrap_or(&self.program.functions)
    }

    /// The calls through pointers in `function` whose targets the code does not show.
    pub fn unstated_calls(
        &self,
        function: FunctionId,
    ) -> impl Iterator<Item = IndirectCallId> + use<> {
        // The settings may have added the function.
        let known = self.unstated_functions().get(function.index());
        let count = known.map_or(0, |known| known.indirect_calls.len());
        (0..count).map(move |index| IndirectCallId { function, index })
    }

    /// What the object files show of pointers to functions. The first call searches them, which is slow.
    pub fn pointers(&self) -> &Pointers {
        let Unstated {
            pointers, files, ..
        } = &*self.unstated;
        pointers.get_or_init(|| Pointers::find(&self.program, files))
    }

    /// Whether a function is run by the hardware, a kernel or the C library, and not by a call of the program.
    pub fn is_started_by_system(&self, function: FunctionId) -> bool {
        self.kind(function) < RootKind::Callback || self.found.is_task_exit(function)
    }

    pub fn function(&self, function: FunctionId) -> &ProgramFunction {
        &self.program.functions[function]
    }

    pub fn position(&self, function: FunctionId) -> Option<Position> {
        self.program.position(function).cloned()
    }

    pub fn has_calls(&self) -> bool {
        self.program.has_calls
    }

    /// Whether any call through a pointer is left to the settings.
    pub fn has_pointer_calls(&self) -> bool {
        let mut functions = self.unstated_functions().iter();
        functions.any(|function| !function.indirect_calls.is_empty())
    }

    pub fn has_machine_code(&self) -> bool {
        self.has_calls() && !self.unstated.files.is_empty()
    }

    pub fn has_slots(&self) -> bool {
        self.program
            .records
            .iter()
            .any(|record| !record.slots.is_empty())
    }

    /// A warning, if the binary holds the runtime of a sanitizer or profiler.
    pub fn instrumentation_warning(&self) -> Option<&'static str> {
        let is_instrumented = self
            .program
            .records
            .iter()
            .any(|record| RUNTIME_SYMBOLS.contains(&record.name.symbol()));
        is_instrumented
            .then_some("The binary is instrumented: its frames are not those of the real build.")
    }

    pub fn depths(&self) -> &Depths {
        self.depths
            .get_or_init_serially(|| Depths::new(&self.program))
    }

    /// The bytes of the worst path from `function`.
    pub fn depth(&self, function: FunctionId) -> u64 {
        self.depths().bytes(function)
    }

    pub fn depth_with_interrupts(&self, root: FunctionId) -> u64 {
        let added = additions::sum(&self.additions(root));
        self.depth(root).saturating_add(added)
    }

    /// What the stack of `root` holds besides its worst path.
    pub fn additions(&self, root: FunctionId) -> Vec<Addition> {
        let stacks = Stacks {
            program: &self.program,
            depths: self.depths(),
            found: &self.found,
            counts_context: self.counts_context,
            interrupt_overhead: self.interrupt_overhead,
        };
        additions::of(&stacks, root)
    }

    /// What the settings alone add to the depth of `root`.
    pub fn stated_overhead(&self, root: FunctionId) -> u64 {
        let own = self.found.overheads.get(&root);
        own.copied().unwrap_or(self.interrupt_overhead)
    }

    /// The main stack that starts at `root`, if its handlers count towards the depth.
    pub fn main_stack(&self, root: FunctionId) -> Option<&MainStack> {
        let found = self.found.get(root)?;
        let main_stack = self.found.system(found).main_stack.as_ref();
        main_stack.filter(|_| found.kind == RootKind::Entry && self.counts_context)
    }

    /// Whether `root` is a task or an entry whose depth leaves out what interrupts put on its stack.
    pub fn lacks_context(&self, root: FunctionId) -> bool {
        let Some(found) = self.found.get(root) else {
            return false;
        };
        let is_counted = match found.kind {
            RootKind::Task => {
                self.counts_context && self.found.system(found).scheduler().context.is_some()
            }
            RootKind::Entry => self.counts_context,
            _ => true,
        };
        !is_counted && self.interrupt_overhead == 0 && !self.found.overheads.contains_key(&root)
    }

    /// `root`, and the handlers that run on its stack.
    pub fn sharers(&self, root: FunctionId) -> impl Iterator<Item = FunctionId> {
        let handlers = self
            .main_stack(root)
            .into_iter()
            .flat_map(|main| main.handlers.keys());
        std::iter::once(root).chain(handlers.copied())
    }

    /// Every function that can run on the stack of one of `roots`, the nearest first.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        let starts = roots.into_iter().flat_map(|root| self.sharers(root));
        let mut seen = FxHashSet::default();
        let mut reached: Vec<_> = starts.filter(|&start| seen.insert(start)).collect();
        let mut index = 0;
        while let Some(&caller) = reached.get(index) {
            let callees = self.function(caller).callees();
            reached.extend(callees.filter(|&callee| seen.insert(callee)));
            index += 1;
        }
        reached
    }

    /// Whether [`Frames::depth_with_interrupts`] is a bound.
    pub fn is_root_bounded(&self, root: FunctionId) -> bool {
        self.main_stack(root)
            .is_none_or(|main| !main.has_unknown_handler)
            && self.sharers(root).all(|function| self.is_bounded(function))
    }

    pub fn kind(&self, function: FunctionId) -> RootKind {
        let origin = self.program.wasm_origin(function);
        if let Some(found) = self.found.get(function) {
            found.kind
        } else if self.found.is_plain_entry(function)
            || self.program.name(function).symbol() == "main"
            || origin.is_some_and(|origin| origin.is_entry)
        {
            RootKind::Entry
        } else if self
            .program
            .code(function)
            .is_some_and(|code| code.is_taken)
        {
            RootKind::Callback
        } else {
            RootKind::Other
        }
    }

    /// The stack that the program gives `root`.
    pub fn stack_bytes(&self, root: FunctionId) -> Option<u64> {
        match self.found.get(root) {
            Some(found) => found.stack_bytes,
            None => self.program.wasm_origin(root)?.stack_bytes,
        }
    }

    pub fn is_bounded(&self, function: FunctionId) -> bool {
        self.depths().is_bounded(function)
    }

    pub fn rests_on_settings(&self, root: FunctionId) -> bool {
        let found = self.found.get(root);
        self.stated_overhead(root) > 0
            || self.found.overheads.contains_key(&root)
            || found.is_some_and(|found| self.found.system(found).scheduler().is_stated)
            || self.main_stack(root).is_some_and(|main| main.is_stated)
            || self
                .sharers(root)
                .any(|function| self.depths().rests_on_settings(function))
    }

    pub fn worst_path(&self, root: FunctionId) -> Vec<PathFrame> {
        self.depths().path(root)
    }

    /// Why the depth from `root` is no bound, the nearest reason first.
    pub fn reasons(&self, root: FunctionId) -> Vec<GapReason> {
        reach::reasons(&self.program, self.depths(), root)
    }

    /// The reasons of `root`, and then those of the handlers that run on its stack.
    pub fn root_reasons(&self, root: FunctionId) -> Vec<GapReason> {
        let mut named = FxHashSet::default();
        let all = self
            .sharers(root)
            .flat_map(|function| self.reasons(function));
        all.filter(|&reason| named.insert(self.depths().identify(reason)))
            .collect()
    }

    /// The first of [`Frames::reasons`], for a caller that asks this of every root.
    pub fn nearest_reasons(&self, root: FunctionId) -> &[GapReason] {
        let depths = self.depths();
        let find = || reach::nearest_reasons(&self.program, depths);
        &self.nearest_reasons.get_or_init_serially(find)[root]
    }

    /// How many [`Frames::reasons`] there are, for a caller that asks this of every root.
    pub fn reason_count(&self, root: FunctionId) -> usize {
        let depths = self.depths();
        let counts = self
            .gap_counts
            .get_or_init(|| Counts::of_gaps(&self.program, depths));
        counts.get(depths, root)
    }

    /// The linked files that hold `functions`, in words.
    pub fn programs_of(&self, functions: impl IntoIterator<Item = FunctionId>) -> Option<String> {
        let files: Vec<&str> = functions
            .into_iter()
            .filter_map(|id| self.program.linked_file(id))
            .map(|file| &**file)
            .collect();
        (!files.is_empty()).then(|| files.join(", "))
    }

    /// The linked file of `function`, if there are several to tell apart.
    pub fn distinguishing_program(&self, function: FunctionId) -> Option<&str> {
        let file = self.program.linked_file(function)?;
        self.copies.has_several_programs.then_some(&**file)
    }
}
