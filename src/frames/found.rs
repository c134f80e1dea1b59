//! The roots that the linked files show: tasks, entries and handlers, with what the settings add to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lookup::NameIndex;
use super::model::RecordId;
use super::program::{FunctionId, Program};
use super::startup::{CodePlace, Creation, Doubt, DoubtKind, Interrupts, Scheduler, Startup};
use crate::binary::functions::ObjectFunctionId;
use crate::error::Error;
use crate::id::Id;
use crate::settings::{Settings, StatedBudget};

/// What starts a root. Roots are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RootKind {
    Task,
    Entry,
    Interrupt,
    /// Its address is taken.
    Callback,
    Other,
}

impl RootKind {
    /// Its name in reports.
    pub fn code(self) -> &'static str {
        match self {
            RootKind::Task => "task",
            RootKind::Entry => "entry",
            RootKind::Interrupt => "interrupt",
            RootKind::Callback => "callback",
            RootKind::Other => "other",
        }
    }
}

/// A task, or an entry or a handler of a main stack.
pub struct FoundRoot {
    pub function: FunctionId,
    pub kind: RootKind,
    /// The stack that the program gives it. A task that is created several times has the least.
    pub stack_bytes: Option<u64>,
    pub creations: Vec<Creation<FunctionId>>,
    /// The index of its program in [`FoundRoots::systems`].
    system: usize,
}

impl FoundRoot {
    /// The least of a task's constant sizes. Where it is also created with other sizes, it has at most this.
    pub fn least_constant_size(&self) -> Option<u64> {
        let sizes = self.creations.iter();
        sizes.filter_map(|creation| creation.size.constant()).min()
    }
}

/// What the roots of one linked file share.
pub struct System {
    file: Arc<str>,
    startup: Arc<Startup>,
    pub runs_under: Option<FunctionId>,
    /// The functions that its tasks return into.
    exits: Vec<FunctionId>,
    /// `None` if handlers do not run on its entry's stack.
    pub main_stack: Option<MainStack>,
}

/// The stack of an entry, on which handlers nest.
#[derive(Default)]
pub struct MainStack {
    /// How often each handler can be on the stack if nothing is known of its priority.
    pub handlers: BTreeMap<FunctionId, u64>,
    /// See [`Interrupts::never_nest`].
    pub never_nest: bool,
    /// What the processor pushes for each.
    pub frame_bytes: u64,
    /// The symbols that its size is from.
    pub budget: Option<StatedBudget>,
    /// Some vector leads to code that is no known function.
    pub has_unknown_handler: bool,
    /// The settings have added a handler, dropped one or given one a level.
    pub is_stated: bool,
}

impl System {
    pub fn scheduler(&self) -> Scheduler {
        self.startup.scheduler.clone().unwrap_or_default()
    }
}

/// All that was found, in all linked files.
#[derive(Default)]
pub struct FoundRoots {
    roots: BTreeMap<FunctionId, FoundRoot>,
    systems: Vec<System>,
    /// The entry points that have no main stack, as in a program under an operating system.
    plain_entries: FxHashSet<FunctionId>,
    /// Those that the settings do not answer.
    pub doubts: Vec<Doubt<FunctionId>>,
    /// The handlers at each stated priority level.
    pub levels: BTreeMap<i32, Vec<FunctionId>>,
    /// The bytes that the settings put on a root's stack, in place of a task's saved context.
    pub overheads: FxHashMap<FunctionId, u64>,
}

impl FoundRoots {
    pub fn new(program: &Program) -> Self {
        let mut found = FoundRoots::default();
        let mut owners = FxHashMap::default();
        for (first, record) in program.records.entries() {
            let Some(startup) = &record.startup else {
                continue;
            };
            if owners.is_empty() {
                for (id, function) in program.functions.entries() {
                    owners.extend(function.records.iter().map(|&record| (record, id)));
                }
            }
            let owner = |id: ObjectFunctionId| {
                owners
                    .get(&RecordId::from_index(first.index() + id.index()))
                    .copied()
            };
            found.add_system(&record.source, startup, &owner);
        }
        found
    }

    fn add_system(&mut self, file: &Arc<str>, startup: &Arc<Startup>, owner: &Owner) {
        let system = self.systems.len();
        let place = |place: &CodePlace<ObjectFunctionId>| {
            Some(CodePlace {
                function: owner(place.function)?,
                site: place.site.clone(),
            })
        };
        for task in &startup.tasks {
            if let Some(function) = owner(task.function) {
                self.add(function, RootKind::Task, system)
                    .creations
                    .push(Creation {
                        function,
                        size: task.size,
                        kernel: task.kernel.clone(),
                        place: task.place.as_ref().and_then(place),
                    });
            }
        }
        for root in self.roots.values_mut().filter(|root| root.system == system) {
            let mut sizes = root.creations.iter().map(|creation| creation.size);
            if sizes.all(|size| size.constant().is_some()) {
                root.stack_bytes = root.least_constant_size();
            }
        }
        for doubt in &startup.doubts {
            if let Some(place) = place(&doubt.place) {
                let kind = doubt.kind;
                self.doubts.push(Doubt { kind, place });
            }
        }
        let entry = startup.entry.and_then(owner);
        let main_stack = startup
            .interrupts
            .as_ref()
            .map(|interrupts| main_stack(startup, interrupts, owner));
        match &main_stack {
            Some(main_stack) => {
                let bytes = main_stack
                    .budget
                    .as_ref()
                    .and_then(|budget| startup.symbols.bytes(budget).ok());
                if let Some(entry) = entry {
                    self.add(entry, RootKind::Entry, system).stack_bytes = bytes;
                }
                for &handler in main_stack.handlers.keys() {
                    self.add_handler(handler, system, bytes);
                }
            }
            None => self.plain_entries.extend(entry),
        }
        let scheduler = startup.scheduler.clone().unwrap_or_default();
        self.systems.push(System {
            file: file.clone(),
            startup: startup.clone(),
            runs_under: scheduler.runs_under.and_then(owner),
            exits: scheduler.exits.into_iter().filter_map(owner).collect(),
            main_stack,
        });
    }

    /// A function that is found twice keeps its first kind.
    fn add(&mut self, function: FunctionId, kind: RootKind, system: usize) -> &mut FoundRoot {
        self.roots.entry(function).or_insert(FoundRoot {
            function,
            kind,
            stack_bytes: None,
            creations: Vec::new(),
            system,
        })
    }

    fn add_handler(&mut self, function: FunctionId, system: usize, main_bytes: Option<u64>) {
        let root = self.add(function, RootKind::Interrupt, system);
        if root.kind == RootKind::Interrupt {
            root.stack_bytes = main_bytes;
        }
    }

    /// Adds what the settings say of tasks and handlers. An entry that matches nothing adds a warning.
    pub fn apply(
        &mut self,
        program: &Program,
        names: &NameIndex,
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) {
        let mut find = |key: &str, name: &str| {
            let found = names.find_stated(program, name, settings.version);
            if found.is_empty() {
                warnings.push(format!("{key}: {}", names.no_such_function(program, name)));
            }
            found
        };
        for (name, tasks) in &settings.creates {
            let tasks: Vec<_> = tasks.iter().map(|task| find("creates", task)).collect();
            let creators = find("creates", name);
            // With one task misspelt the list is not complete.
            if !tasks.iter().any(Vec::is_empty) {
                self.doubts.retain(|doubt| {
                    matches!(doubt.kind, DoubtKind::UnnamedHandler(_))
                        || !creators.contains(&doubt.place.function)
                });
            }
            for task in tasks.concat() {
                if let Some(system) = self.system_index(program, task) {
                    self.add(task, RootKind::Task, system);
                }
            }
        }
        for (&level, handlers) in &settings.priorities {
            for name in handlers {
                let mut handlers = find("priorities", name);
                if settings.version.is_glob(name) {
                    handlers.retain(|&id| self.kind(id) == Some(RootKind::Interrupt));
                }
                for handler in handlers {
                    self.add_stated_handler(program, handler, level);
                }
            }
        }
        for (name, size) in &settings.overhead {
            for root in find("overhead", name) {
                let known = self.overheads.entry(root).or_default();
                *known = size.0.max(*known);
            }
        }
    }

    /// Drops the roots that the settings say never run. A task is seen to be created, so a glob does not drop it.
    pub fn drop_never_called(&mut self, program: &Program, names: &NameIndex, settings: &Settings) {
        let runs = |function: FunctionId| !program.functions[function].is_never_called;
        let mut named = FxHashSet::default();
        for name in &settings.never_called {
            if !settings.version.is_glob(name) {
                named.extend(names.find_stated(program, name, settings.version));
            }
        }
        self.roots.retain(|function, root| match root.kind {
            RootKind::Task => !named.contains(function),
            _ => runs(*function),
        });
        for system in &mut self.systems {
            let Some(main_stack) = &mut system.main_stack else {
                continue;
            };
            let count = main_stack.handlers.len();
            main_stack.handlers.retain(|&function, _| runs(function));
            main_stack.is_stated |= main_stack.handlers.len() < count;
        }
    }

    /// A handler that the program installs as it runs is in no table, so naming it makes it one.
    fn add_stated_handler(&mut self, program: &Program, handler: FunctionId, level: i32) {
        let Some(index) = self.system_index(program, handler) else {
            return;
        };
        self.levels.entry(level).or_default().push(handler);
        let system = &mut self.systems[index];
        let main_stack = system.main_stack.get_or_insert_with(|| MainStack {
            frame_bytes: system.startup.frame_bytes,
            ..MainStack::default()
        });
        main_stack.handlers.entry(handler).or_insert(1);
        main_stack.is_stated = true;
        let entries = self.plain_entries.iter().copied();
        let entries: Vec<_> = entries
            .filter(|&entry| self.system_index(program, entry) == Some(index))
            .collect();
        for entry in entries {
            self.add(entry, RootKind::Entry, index);
        }
        let entry = self
            .iter()
            .find(|root| root.system == index && root.kind == RootKind::Entry);
        self.add_handler(handler, index, entry.and_then(|entry| entry.stack_bytes));
    }

    fn system_index(&self, program: &Program, function: FunctionId) -> Option<usize> {
        let file = program.linked_file(function)?;
        self.systems.iter().position(|system| system.file == *file)
    }

    pub fn iter(&self) -> impl Iterator<Item = &FoundRoot> {
        self.roots.values()
    }

    pub fn get(&self, function: FunctionId) -> Option<&FoundRoot> {
        self.roots.get(&function)
    }

    pub fn kind(&self, function: FunctionId) -> Option<RootKind> {
        Some(self.get(function)?.kind)
    }

    pub fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    pub fn system(&self, root: &FoundRoot) -> &System {
        &self.systems[root.system]
    }

    /// Whether `function` is in a program whose processor runs handlers on a main stack.
    pub fn is_firmware(&self, program: &Program, function: FunctionId) -> bool {
        self.system_index(program, function)
            .is_some_and(|index| self.systems[index].startup.has_main_stack)
    }

    pub fn is_task_exit(&self, function: FunctionId) -> bool {
        let mut systems = self.systems.iter();
        systems.any(|system| system.exits.contains(&function))
    }

    pub fn is_plain_entry(&self, function: FunctionId) -> bool {
        self.plain_entries.contains(&function)
    }

    /// The bytes of a budget, by the symbols of the linked file that holds its root.
    pub fn budget_bytes(
        &self,
        program: &Program,
        root: FunctionId,
        budget: &StatedBudget,
    ) -> Result<u64, Error> {
        match self.system_index(program, root) {
            Some(index) => self.systems[index].startup.symbols.bytes(budget),
            None => Startup::default().symbols.bytes(budget),
        }
    }
}

/// A lookup from the functions of one linked file to those of the program.
type Owner<'o> = dyn Fn(ObjectFunctionId) -> Option<FunctionId> + 'o;

fn main_stack(startup: &Startup, interrupts: &Interrupts, owner: &Owner) -> MainStack {
    let mut handlers = BTreeMap::new();
    for handler in &interrupts.handlers {
        if let Some(function) = owner(handler.function) {
            let times = handlers.entry(function).or_insert(0);
            // Once a handler has halted the program, it does not matter how deep others go.
            *times = if handler.halts { 1 } else { *times + 1 };
        }
    }
    let mut doubts = startup.doubts.iter();
    MainStack {
        handlers,
        never_nest: interrupts.never_nest,
        frame_bytes: startup.frame_bytes,
        budget: interrupts.budget.clone(),
        is_stated: false,
        has_unknown_handler: doubts.any(|doubt| matches!(doubt.kind, DoubtKind::UnnamedHandler(_))),
    }
}
