//! The kernels that a file may have, and its functions that they name.

use rustc_hash::FxHashMap;

use crate::binary::code::trace;
use crate::binary::functions::ObjectFunctionId;
use crate::binary::layout::Layout;
use crate::binary::processor::Processor;
use crate::frames::startup::Scheduler;
use crate::settings::Settings;
use crate::settings::kernels::{self, Core, Kernel};
use crate::symbols::without_clone_suffix;

/// The built-in and the stated kernels, beside one file.
pub struct Kernels<'k> {
    stated: &'k [Kernel],
    /// The functions for each name that some kernel has, with their clones.
    functions: FxHashMap<&'k str, Vec<ObjectFunctionId>>,
}

impl<'k> Kernels<'k> {
    pub fn new(layout: &Layout, settings: &'k Settings) -> Self {
        let all = settings.kernels.iter().chain(kernels::built_in());
        let names = all.flat_map(function_names).chain(trace::LIBRARY_FUNCTIONS);
        let mut functions: FxHashMap<_, _> = names.map(|name| (name, Vec::new())).collect();
        for (id, function) in layout.functions.entries() {
            for &name in &function.names {
                let name = if name.contains('.') {
                    without_clone_suffix(name)
                } else {
                    name
                };
                if let Some(known) = functions.get_mut(name)
                    && known.last() != Some(&id)
                {
                    known.push(id);
                }
            }
        }
        Kernels {
            stated: &settings.kernels,
            functions,
        }
    }

    /// The kernels that the file does not rule out. A stated one replaces the built-in one of its name.
    pub fn all(&self) -> impl Iterator<Item = &'k Kernel> {
        let built_in = kernels::built_in().iter();
        let all = self
            .stated
            .iter()
            .chain(built_in.filter(|kernel| !self.is_stated(kernel)));
        all.filter(|kernel| !self.has_any(&kernel.unless))
    }

    pub fn has_stated(&self) -> bool {
        !self.stated.is_empty()
    }

    fn is_stated(&self, kernel: &Kernel) -> bool {
        self.stated.iter().any(|stated| stated.name == kernel.name)
    }

    pub fn functions(&self, name: &str) -> impl Iterator<Item = ObjectFunctionId> + use<'_, 'k> {
        self.functions.get(name).into_iter().flatten().copied()
    }

    fn has_any(&self, names: &[String]) -> bool {
        names
            .iter()
            .any(|name| self.functions(name).next().is_some())
    }

    /// What the kernels that are `present` put on a task's stack. One may be a layer over another, so the most counts.
    pub fn scheduler(&self, present: &[&Kernel], processor: Processor) -> Scheduler {
        let core = core(processor);
        let mut scheduler = Scheduler::default();
        for kernel in present {
            let mut ports = kernel.ports.iter().filter(|port| port.core == core);
            let port = ports.find(|port| port.with.is_empty() || self.has_any(&port.with));
            let context = port.map(|port| port.context).or(kernel.context);
            scheduler.context = scheduler.context.max(context.map(|size| size.0));
            let unused = port.and_then(|port| port.unused).map_or(0, |size| size.0);
            scheduler.unused = scheduler.unused.max(unused);
            let mut callers = kernel
                .runs_under
                .iter()
                .flat_map(|name| self.functions(name));
            scheduler.runs_under = scheduler.runs_under.or(callers.next());
            for name in &kernel.exits {
                scheduler.exits.extend(self.functions(name));
            }
            scheduler.is_stated |= self.is_stated(kernel);
        }
        scheduler
    }
}

fn function_names(kernel: &Kernel) -> impl Iterator<Item = &str> {
    let attributes = &kernel.attributes;
    let mut names: Vec<&String> = kernel.creates.keys().collect();
    names.extend(
        kernel
            .creates
            .values()
            .flat_map(|creator| &creator.except_in),
    );
    names.extend(kernel.ports.iter().flat_map(|port| &port.with));
    names.extend(attributes.set_size.keys());
    names.extend(&kernel.runs_under);
    for list in [
        &kernel.unless,
        &kernel.tasks,
        &kernel.exits,
        &kernel.starts,
        &attributes.init,
        &attributes.others,
    ] {
        names.extend(list);
    }
    names.into_iter().map(String::as_str)
}

fn core(processor: Processor) -> Core {
    match processor {
        Processor::CortexM { has_fpu: false } => Core::CortexM,
        Processor::CortexM { has_fpu: true } => Core::CortexMFpu,
        Processor::Riscv { is_64, has_fpu } => match (is_64, has_fpu) {
            (false, false) => Core::Riscv32,
            (false, true) => Core::Riscv32Fpu,
            (true, false) => Core::Riscv64,
            (true, true) => Core::Riscv64Fpu,
        },
        Processor::Hosted => Core::Hosted,
        Processor::Avr { .. } | Processor::Other => Core::Other,
    }
}
