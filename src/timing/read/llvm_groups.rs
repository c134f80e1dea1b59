//! Makes one tree of LLVM's timer groups, which overlap and must not be summed.

use std::collections::BTreeMap;

use crate::timing::report::{Aside, Clock, Report};
use crate::timing::sums::Sum;
use crate::timing::tree::NodeId;

/// In the order that they are placed: a group's parent is always in an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// The whole compile, in one row or in four.
    Clang,
    /// Parts of the one row.
    Ungrouped,
    IrParsing,
    Passes,
    InstructionSelection,
    RegisterAllocation,
    Dwarf,
    /// Analyses, which are inside the passes that asked for them, and groups that we do not know.
    Other,
}

/// One run of a tool: wall and CPU time for each timer.
#[derive(Default)]
pub struct Run {
    timers: BTreeMap<(Group, String), [u64; 2]>,
    /// The printed `Total` rows. Rounded rows add up to something else.
    totals: BTreeMap<Group, [u64; 2]>,
}

impl Run {
    pub fn is_empty(&self) -> bool {
        self.timers.is_empty()
    }

    /// Instances of one pass, marked ` #2`, are added up.
    pub fn add(&mut self, group: Group, name: &str, clock: Clock, time: u64) {
        let name = name
            .rsplit_once(" #")
            .filter(|(_, number)| number.parse::<u32>().is_ok())
            .map_or(name, |(name, _)| name);
        let sum = &mut self.timers.entry((group, name.into())).or_default()[clock as usize];
        *sum = sum.saturating_add(time);
    }

    pub fn add_total(&mut self, group: Group, times: [u64; 2]) {
        self.totals
            .entry(group)
            .or_default()
            .iter_mut()
            .zip(times)
            .for_each(|(sum, time)| *sum = sum.saturating_add(time));
    }

    pub fn reports(self, unit: Option<String>) -> Vec<Report> {
        let has_cpu = self
            .timers
            .values()
            .any(|times| times[Clock::Cpu as usize] > 0);
        [Clock::Wall]
            .into_iter()
            .chain(has_cpu.then_some(Clock::Cpu))
            .map(|clock| Report {
                unit: unit.clone(),
                ..self.report(clock)
            })
            .collect()
    }

    fn report(&self, clock: Clock) -> Report {
        let is_clang = self.timers.keys().any(|key| key.0 <= Group::Ungrouped);
        let mut report = Report::new(
            if is_clang {
                "clang report"
            } else {
                "LLVM report"
            },
            clock,
        );
        let mut placed: Vec<(Group, &str, NodeId)> = Vec::new();
        for ((group, name), times) in &self.timers {
            let find = |group: Group, test: &dyn Fn(&str) -> bool| {
                placed
                    .iter()
                    .find(|row| row.0 == group && test(row.1))
                    .map(|row| row.2)
            };
            let parent = match group {
                Group::Clang | Group::IrParsing => Some(NodeId::ROOT),
                Group::Ungrouped => find(Group::Clang, &|name| name == "Clang front-end timer")
                    .or(Some(NodeId::ROOT)),
                // In LLVM 14 these two include other rows of their own group.
                Group::Passes
                    if ["ModuleInlinerWrapperPass", "DevirtSCCRepeatedPass"]
                        .contains(&name.as_str()) =>
                {
                    None
                }
                Group::Passes => {
                    let stage = if is_of_optimizer(name) {
                        ["Optimizer", "optimizer"]
                    } else {
                        ["Machine code generation", "codegen"]
                    };
                    find(Group::Clang, &|name| stage.contains(&name))
                        .or_else(|| find(Group::Ungrouped, &|name| name == "Code Generation Time"))
                        .or(Some(NodeId::ROOT))
                }
                Group::InstructionSelection => find(Group::Passes, &|name| {
                    name.ends_with("Instruction Selection")
                        || (name.ends_with("-isel") && name != "finalize-isel")
                }),
                Group::RegisterAllocation => find(Group::Passes, &|name| {
                    name.ends_with("Register Allocator") || name == "greedy"
                }),
                Group::Dwarf => find(Group::Passes, &|name| {
                    name.ends_with("Assembly Printer") || name.ends_with("asm-printer")
                }),
                Group::Other => None,
            };
            let time = times[clock as usize];
            match parent {
                Some(parent) => placed.push((*group, name, report.add_below(parent, name, time))),
                None => report.put_aside(
                    Aside::Overlapping,
                    name,
                    Sum {
                        cumulative: Some(time),
                        ..Sum::default()
                    },
                ),
            }
        }
        report.tree.derive_flat_times();
        let is_cut = is_clang && !self.timers.keys().any(|key| key.0 == Group::Clang);
        let outermost: &[Group] = if is_clang {
            &[Group::Clang]
        } else {
            &[Group::Passes, Group::IrParsing]
        };
        let printed = outermost
            .iter()
            .filter_map(|group| Some(self.totals.get(group)?[clock as usize]))
            .reduce(u64::saturating_add);
        let has_wrappers = !is_clang
            && self
                .timers
                .contains_key(&(Group::Passes, "ModuleInlinerWrapperPass".into()));
        report.total = printed
            .filter(|_| !has_wrappers)
            .or(Some(report.tree.total()))
            .filter(|_| !is_cut && !placed.is_empty());
        report
    }
}

/// Clang 22 lists all passes in one group. The optimizer's go by their C++ class names, and the code generator's by
/// a description or a command-line word.
fn is_of_optimizer(name: &str) -> bool {
    let class = name.split('<').next().unwrap_or(name);
    class.starts_with(char::is_uppercase) && !class.contains(' ')
}
