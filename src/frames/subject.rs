//! The Frames subject: a program, its roots and its depths.

use std::cmp::Reverse;

use rayon::slice::ParallelSliceMut;

use super::depth::Depths;
use super::options::Options;
use super::program::{FunctionId, GapReason, Program, ProgramFunction};
use super::roots::{ChosenRoots, StackRoot};
use super::statements;
use crate::lazy::Lazy;
use crate::settings::Settings;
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

/// The stack frames of one build.
pub struct Frames {
    pub program: Program,
    pub roots: ChosenRoots,
    /// The bytes that the settings file adds to every root's depth.
    pub interrupt_overhead: u64,
    pub checks_budgets: bool,
    depths: Lazy<Depths>,
}

impl Frames {
    /// Adds to `warnings` for each entry of the settings that matches nothing.
    pub fn new(
        mut program: Program,
        settings: &Settings,
        options: &Options,
        warnings: &mut Vec<String>,
    ) -> Self {
        let stated = if program.has_calls || options.checks_budgets {
            statements::apply(&mut program, settings, warnings)
        } else {
            Vec::new()
        };
        Frames {
            roots: ChosenRoots::new(&program, &stated, settings, options),
            program,
            interrupt_overhead: settings.interrupt_overhead.map_or(0, |size| size.0),
            checks_budgets: options.checks_budgets,
            depths: Lazy::new(),
        }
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
        self.depths().bytes(&self.program, function)
    }

    pub fn depth_with_interrupts(&self, root: FunctionId) -> u64 {
        self.depth(root).saturating_add(self.interrupt_overhead)
    }

    pub fn is_bounded(&self, function: FunctionId) -> bool {
        self.depths().is_bounded(function)
    }

    pub fn rests_on_settings(&self, root: FunctionId) -> bool {
        self.interrupt_overhead > 0 || self.depths().rests_on_settings(root)
    }

    pub fn worst_path(&self, root: FunctionId) -> Vec<FunctionId> {
        self.depths().path(&self.program, root)
    }

    /// Why the depth from `root` is no bound, the nearest reason first.
    pub fn reasons(&self, root: FunctionId) -> Vec<GapReason> {
        self.depths().reasons(&self.program, root)
    }

    /// The roots that the user named, or else the functions that nothing calls, the deepest first.
    pub fn roots_by_depth(&self) -> Vec<StackRoot> {
        let mut roots = self.roots.list.clone();
        if roots.is_empty() && !self.roots.are_named {
            for function in self.depths().uncalled() {
                if self.program.is_defined(function) {
                    roots.push(StackRoot {
                        function,
                        budget: None,
                    });
                }
            }
        }
        roots.sort_by_key(|root| {
            (
                Reverse(self.depth(root.function)),
                self.program.name(root.function).symbol(),
            )
        });
        roots
    }

    /// The defined functions that are not folded under another, the largest first.
    pub fn functions_by_size(&self) -> Vec<FunctionId> {
        let functions = &self.program.functions;
        let mut listed: Vec<_> = self
            .program
            .definitions()
            .filter(|&id| functions[id].folded_under.is_none())
            .collect();
        listed.par_sort_by_key(|&id| (Reverse(functions[id].bytes), functions[id].name.symbol()));
        listed
    }

    /// How many functions are defined, not counting WAMR's wrappers.
    pub fn function_count(&self) -> usize {
        self.program
            .definitions()
            .filter(|&id| !self.function(id).is_wrapper)
            .count()
    }
}
