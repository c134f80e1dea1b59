//! The tasks of a linked file: from the calls that create them, from the kernels' tables, and by their names.

use wildmatch::WildMatch;

use super::creators::{Probes, SIZE_BYTES, member};
use super::reader::StartupReader;
use crate::binary::code::trace::{self, Seen, Sighting};
use crate::binary::code::{Analysis, Site};
use crate::binary::functions::ObjectFunctionId;
use crate::binary::processor::Processor;
use crate::frames::startup::{
    CodePlace, Creation, DataSymbol, Doubt, DoubtKind, StackSize, Startup,
};
use crate::settings::kernels::{Field, Kernel, TaskTable, Unit};

/// The most elements that are read of one table.
const MOST_ELEMENTS: usize = 4096;

impl<'a> StartupReader<'_, 'a, '_> {
    pub(super) fn add_tasks(&self, analysis: &Analysis<'_, 'a>, startup: &mut Startup) {
        let probes = self.probes(analysis);
        if !probes.origins.is_empty() {
            let mut sightings = trace::sightings(analysis, &probes.request);
            self.deduce_own_task(analysis, &probes, &mut sightings);
            for sighting in &sightings {
                if !is_bettered(sighting, &sightings, &probes) {
                    self.add_sighting(analysis, sighting, &probes, startup);
                }
            }
        }
        let mut present = Vec::new();
        for kernel in self.kernels.all() {
            let count = startup.tasks.len();
            add_tables(analysis, kernel, startup);
            self.add_named_tasks(kernel, startup);
            let mut creators = probes.origins.iter().map(|origin| origin.of.kernel);
            if creators.any(|other| other.name == kernel.name) || startup.tasks.len() > count {
                present.push(kernel);
            }
        }
        if !present.is_empty() {
            startup.scheduler = Some(self.kernels.scheduler(&present, self.processor));
            self.add_doubts(analysis, &probes, startup);
        }
    }

    /// Debug information often loses the function where a kernel creates its idle task by inlined code. If that is the
    /// only unknown function, and the only one of the kernel's own tasks that nothing creates, the two belong together.
    fn deduce_own_task(&self, analysis: &Analysis, probes: &Probes, sightings: &mut [Sighting]) {
        let created: Vec<_> = sightings
            .iter()
            .filter_map(|one| function_of(analysis, one))
            .collect();
        let mut unknown = sightings
            .iter_mut()
            .filter(|one| one.function == Seen::Unknown);
        let (Some(sighting), None) = (unknown.next(), unknown.next()) else {
            return;
        };
        let origin = probes.origins[sighting.probe];
        let own_tasks = origin
            .of
            .kernel
            .tasks
            .iter()
            .flat_map(|name| self.kernels.functions(name));
        let mut uncreated = own_tasks.filter(|task| !created.contains(task));
        let is_inlined = origin.copy.is_some();
        if is_inlined && let (Some(task), None) = (uncreated.next(), uncreated.next()) {
            sighting.function = Seen::Constant(analysis.address_of(Site::start_of(task)));
        }
    }

    fn add_sighting(
        &self,
        analysis: &Analysis,
        sighting: &Sighting,
        probes: &Probes,
        startup: &mut Startup,
    ) {
        let of = probes.origins[sighting.probe].of;
        let place = self.place(sighting.caller, sighting.site);
        if let Some(function) = function_of(analysis, sighting) {
            startup.tasks.push(Creation {
                function,
                size: stack_size(sighting.size, of.creator.unit, analysis),
                kernel: of.kernel.name.as_str().into(),
                place: Some(place.clone()),
            });
        }
        // One line may be several calls, and one call may have several sightings.
        let is_new = startup.doubts.iter().all(|doubt| doubt.place != place);
        if is_new && !matches!(sighting.function, Seen::Constant(_)) {
            let kind = DoubtKind::UnknownTask;
            startup.doubts.push(Doubt { kind, place });
        }
    }

    fn add_named_tasks(&self, kernel: &Kernel, startup: &mut Startup) {
        let names = kernel.tasks.iter();
        for function in names.flat_map(|name| self.kernels.functions(name)) {
            let is_part = self.layout.functions[function].names[0].ends_with(".cold");
            if !is_part && startup.tasks.iter().all(|task| task.function != function) {
                startup.tasks.push(Creation {
                    function,
                    size: StackSize::Unknown,
                    kernel: kernel.name.as_str().into(),
                    place: None,
                });
            }
        }
    }

    /// Notes the ways in which a task may be created without a call that is in sight.
    fn add_doubts(&self, analysis: &Analysis, probes: &Probes, startup: &mut Startup) {
        let mut add = |kind, function: ObjectFunctionId| {
            let site = None;
            let place = CodePlace { function, site };
            startup.doubts.push(Doubt { kind, place });
        };
        for &creator in &probes.defined {
            if self.processor != Processor::Hosted && analysis.is_entered_otherwise(creator) {
                add(DoubtKind::CreatorTaken, creator);
            }
        }
        let has_no_creator = probes.origins.is_empty() && self.lines.is_none();
        if let Some(creator) = probes.undescribed {
            add(DoubtKind::Optimized, creator);
        } else if has_no_creator && let Some(entry) = startup.entry {
            add(DoubtKind::Optimized, entry);
        }
    }
}

fn function_of(analysis: &Analysis, sighting: &Sighting) -> Option<ObjectFunctionId> {
    match sighting.function {
        Seen::Constant(pointer) | Seen::Initial(pointer) => analysis.function_of(pointer),
        Seen::Unknown => None,
    }
}

/// Whether another probe of the same inlined copy has the size that this one lacks.
fn is_bettered(sighting: &Sighting, all: &[Sighting], probes: &Probes) -> bool {
    let copy = |sighting: &Sighting| probes.origins[sighting.probe].copy;
    let is_better = |other: &Sighting| {
        other.probe != sighting.probe
            && copy(other) == copy(sighting)
            && other.function == sighting.function
            && other.size != Seen::Unknown
    };
    copy(sighting).is_some() && sighting.size == Seen::Unknown && all.iter().any(is_better)
}

fn stack_size(seen: Seen, unit: Unit, analysis: &Analysis) -> StackSize {
    let unit = unit.bytes(analysis.word());
    match seen {
        Seen::Constant(0) => StackSize::Default,
        Seen::Constant(count) => count
            .checked_mul(unit)
            .map_or(StackSize::Unknown, StackSize::Bytes),
        Seen::Initial(count) => StackSize::Variable(count.saturating_mul(unit)),
        Seen::Unknown => StackSize::Unknown,
    }
}

fn add_tables(analysis: &Analysis, kernel: &Kernel, startup: &mut Startup) {
    for (glob, table) in &kernel.tables {
        let glob = WildMatch::new(glob);
        for symbol in &startup.symbols.0 {
            if symbol.size > 0 && glob.matches(&symbol.name) {
                startup
                    .tasks
                    .extend(table_tasks(analysis, kernel, table, symbol));
            }
        }
    }
}

/// The kernel only reads such a table, even where it lies in writable memory.
fn table_tasks(
    analysis: &Analysis,
    kernel: &Kernel,
    table: &TaskTable,
    symbol: &DataSymbol,
) -> Vec<Creation> {
    let word = analysis.word();
    let stride = table
        .stride
        .map_or(symbol.size, |stride| stride.get().into());
    let elements =
        (symbol.value..symbol.value.saturating_add(symbol.size)).step_by(stride as usize);
    let mut tasks = Vec::new();
    for element in elements.take(MOST_ELEMENTS) {
        let read = |field: Field, usual_bytes| {
            let member = member(field, word, usual_bytes);
            analysis.initial(element.checked_add(member.offset)?, member.bytes)
        };
        let pointer = read(table.entry_at, word).filter(|&pointer| pointer != 0);
        if let Some(function) = pointer.and_then(|pointer| analysis.function_of(pointer)) {
            let size = table.size_at.and_then(|field| read(field, SIZE_BYTES));
            tasks.push(Creation {
                function,
                size: stack_size(
                    size.map_or(Seen::Unknown, Seen::Constant),
                    table.unit,
                    analysis,
                ),
                kernel: kernel.name.as_str().into(),
                place: None,
            });
        }
    }
    tasks
}
