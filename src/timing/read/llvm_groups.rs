//! The nesting of LLVM's timer groups into one tree. The groups overlap, and must not be summed.

use std::collections::BTreeMap;

use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportProducer};
use crate::timing::tree::TimerNodeId;

/// In LLVM 14 these two passes include other rows of their own group.
const INLINER_WRAPPER: &str = "ModuleInlinerWrapperPass";
const DEVIRTUALISATION_WRAPPER: &str = "DevirtSCCRepeatedPass";

/// A group of timers, which LLVM prints as one table. A group's parent is always in one that is listed before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LlvmGroup {
    /// The whole compile, in one row or in four.
    Clang,
    /// Parts of the one row.
    Ungrouped,
    IrParsing,
    Passes,
    InstructionSelection,
    RegisterAllocation,
    Dwarf,
    /// They are inside the passes that asked for them.
    Analyses,
    /// A group that we do not know.
    Other,
}

/// A time by both clocks, in ticks.
#[derive(Clone, Copy, Default)]
pub struct ClockTimes {
    pub wall: u64,
    pub cpu: u64,
}

impl ClockTimes {
    pub fn get(self, clock: Clock) -> u64 {
        match clock {
            Clock::Wall => self.wall,
            Clock::Cpu => self.cpu,
        }
    }

    fn add(&mut self, other: ClockTimes) {
        self.wall = self.wall.saturating_add(other.wall);
        self.cpu = self.cpu.saturating_add(other.cpu);
    }
}

/// The timers of one run of a tool.
#[derive(Default)]
pub struct LlvmRun {
    timers: BTreeMap<(LlvmGroup, String), ClockTimes>,
    /// The printed `Total` rows. Rounded rows add up to something else.
    totals: BTreeMap<LlvmGroup, ClockTimes>,
}

impl LlvmRun {
    pub fn is_empty(&self) -> bool {
        self.timers.is_empty()
    }

    /// Adds to a timer. Instances of one pass, marked ` #2`, are added up.
    pub fn add(&mut self, group: LlvmGroup, name: &str, times: ClockTimes) {
        let name = match name.rsplit_once(" #") {
            Some((pass, number)) if number.parse::<u32>().is_ok() => pass,
            _ => name,
        };
        let sum = self.timers.entry((group, name.into())).or_default();
        sum.add(times);
    }

    pub fn add_total(&mut self, group: LlvmGroup, times: ClockTimes) {
        self.totals.entry(group).or_default().add(times);
    }

    /// A report for each clock that the run has.
    pub fn into_reports(self, source: Option<String>) -> Vec<TimeReport> {
        let mut reports = vec![self.report(Clock::Wall)];
        if self.timers.values().any(|times| times.cpu > 0) {
            reports.push(self.report(Clock::Cpu));
        }
        for report in &mut reports {
            report.source = source.clone();
        }
        reports
    }

    fn has_group(&self, wanted: LlvmGroup) -> bool {
        self.timers.keys().any(|(group, _)| *group == wanted)
    }

    fn is_of_clang(&self) -> bool {
        self.has_group(LlvmGroup::Clang) || self.has_group(LlvmGroup::Ungrouped)
    }

    fn report(&self, clock: Clock) -> TimeReport {
        let tool = if self.is_of_clang() { "clang" } else { "LLVM" };
        let mut report = TimeReport::new(ReportProducer::with_output(tool, "report"), clock);
        let mut placed = Vec::new();
        for (&(group, ref name), times) in &self.timers {
            let time = times.get(clock);
            match parent_of(group, name, &placed) {
                Some(parent) => {
                    let node = report.add_below(parent, name, time);
                    placed.push(PlacedTimer { group, name, node });
                }
                None => report.add_overlapping(name, time),
            }
        }
        report.tree.derive_flat_times();
        let is_cut_off = self.is_of_clang() && !self.has_group(LlvmGroup::Clang);
        if !is_cut_off && !placed.is_empty() {
            let printed = self.printed_total(clock);
            report.total = Some(printed.unwrap_or_else(|| report.tree.total()));
        }
        report
    }

    /// The sum of the outermost groups' `Total` rows, unless that counts some time twice.
    fn printed_total(&self, clock: Clock) -> Option<u64> {
        let total_of = |group| Some(self.totals.get(&group)?.get(clock));
        if self.is_of_clang() {
            return total_of(LlvmGroup::Clang);
        }
        let wrapper = (LlvmGroup::Passes, INLINER_WRAPPER.into());
        if self.timers.contains_key(&wrapper) {
            return None;
        }
        [LlvmGroup::Passes, LlvmGroup::IrParsing]
            .into_iter()
            .filter_map(total_of)
            .reduce(u64::saturating_add)
    }
}

/// A timer that has its node in the tree.
struct PlacedTimer<'a> {
    group: LlvmGroup,
    name: &'a str,
    node: TimerNodeId,
}

/// The node that a timer ran within, or `None` if the timer has no place in the tree.
fn parent_of(group: LlvmGroup, name: &str, placed: &[PlacedTimer]) -> Option<TimerNodeId> {
    match group {
        LlvmGroup::Clang | LlvmGroup::IrParsing => Some(TimerNodeId::ROOT),
        LlvmGroup::Ungrouped => {
            let whole_compile = find_node(placed, LlvmGroup::Clang, |name| {
                name == "Clang front-end timer"
            });
            Some(whole_compile.unwrap_or(TimerNodeId::ROOT))
        }
        LlvmGroup::Passes => parent_of_pass(name, placed),
        LlvmGroup::InstructionSelection => find_node(placed, LlvmGroup::Passes, |name| {
            name.ends_with("Instruction Selection")
                || (name.ends_with("-isel") && name != "finalize-isel")
        }),
        LlvmGroup::RegisterAllocation => find_node(placed, LlvmGroup::Passes, |name| {
            name.ends_with("Register Allocator") || name == "greedy"
        }),
        LlvmGroup::Dwarf => find_node(placed, LlvmGroup::Passes, |name| {
            name.ends_with("Assembly Printer") || name.ends_with("asm-printer")
        }),
        LlvmGroup::Analyses | LlvmGroup::Other => None,
    }
}

fn parent_of_pass(pass: &str, placed: &[PlacedTimer]) -> Option<TimerNodeId> {
    if matches!(pass, INLINER_WRAPPER | DEVIRTUALISATION_WRAPPER) {
        return None;
    }
    // A stage has one name in text and another in JSON.
    let stage_names = if is_of_optimizer(pass) {
        ["Optimizer", "optimizer"]
    } else {
        ["Machine code generation", "codegen"]
    };
    if let Some(stage) = find_node(placed, LlvmGroup::Clang, |name| stage_names.contains(&name)) {
        return Some(stage);
    }
    let back_end = find_node(placed, LlvmGroup::Ungrouped, |name| {
        name == "Code Generation Time"
    });
    Some(back_end.unwrap_or(TimerNodeId::ROOT))
}

fn find_node(
    placed: &[PlacedTimer],
    group: LlvmGroup,
    is_wanted: impl Fn(&str) -> bool,
) -> Option<TimerNodeId> {
    placed
        .iter()
        .find(|timer| timer.group == group && is_wanted(timer.name))
        .map(|timer| timer.node)
}

/// Whether a pass is the optimizer's. Clang 22 lists all passes in one group. The optimizer's go by their C++ class
/// names, and the code generator's by a description or a command-line word.
fn is_of_optimizer(pass: &str) -> bool {
    let class = pass.split('<').next().unwrap_or(pass);
    class.starts_with(char::is_uppercase) && !class.contains(' ')
}
