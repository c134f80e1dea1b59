//! The flips of the Inlines pane as a trial needs them, and what the compiler then made of each.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::inlines::Inlines;
use super::replay::llvm::{LINE_COLUMN_MARK, lines_for, llvm_options};
use super::replay::llvm_lines::ReplayLine;
use super::replay::obedience::{is_obeyed, obeyed_cell};
use super::views::Totals;
use crate::error::{Error, Result};
use crate::symbols::Name;
use crate::view::{Column, Pane, Table, View};

/// All that the user has flipped.
#[derive(Clone, Default)]
pub struct Flips {
    /// The replay file for LLVM.
    pub text: String,
    /// The dumps of the units that hold a function which the file names.
    pub dumps: Vec<Arc<str>>,
    /// What to know before trusting the result.
    pub warnings: Vec<String>,
    calls: Vec<FlippedCall>,
}

/// One flip. It may take several lines of the file.
#[derive(Clone)]
struct FlippedCall {
    /// As the user gave it on the command line.
    id: Option<String>,
    lines: Vec<ReplayLine>,
}

/// Whether the compiler obeyed each flip.
#[derive(Default)]
pub struct FlipOutcomes(Vec<FlipOutcome>);

/// What became of one flip.
#[derive(Clone)]
struct FlipOutcome {
    id: Option<String>,
    line: ReplayLine,
    is_obeyed: Option<bool>,
}

fn inlines_of(pane: &dyn Pane) -> Option<Arc<Inlines>> {
    pane.subject().downcast().ok()
}

/// The options that make LLVM follow the replay file with this text, once that is written to `file`.
pub fn replay_options(text: &str, file: &Path) -> Vec<String> {
    llvm_options(&file.to_string_lossy(), text.contains(LINE_COLUMN_MARK))
}

/// The bytes of all code in a build, if it has objects or programs.
pub fn code_bytes(pane: &dyn Pane) -> Option<u64> {
    Totals::of(&*inlines_of(pane)?).bytes
}

/// The dumps that hold the tree or the code of a function.
pub fn dumps_with(pane: &dyn Pane, function: &Name) -> Vec<Arc<str>> {
    let Some(inlines) = inlines_of(pane) else {
        return Vec::new();
    };
    let dumps = dumps_of_callers(&inlines, |symbol| symbol == function.symbol());
    if !dumps.is_empty() {
        return dumps;
    }
    let functions = inlines.outputs.functions.iter();
    functions
        .filter(|output| output.code.names().any(|name| name == function))
        .map(|output| output.output.clone())
        .collect()
}

fn dumps_of_callers(inlines: &Inlines, is_wanted: impl Fn(&str) -> bool) -> Vec<Arc<str>> {
    let forest = &inlines.forest;
    let roots = forest.root_paths();
    let mut dumps: Vec<Arc<str>> = roots
        .filter(|root| is_wanted(forest.caller(root).name.symbol()))
        .map(|root| forest.unit(&root).path.clone())
        .collect();
    dumps.dedup();
    dumps
}

impl Flips {
    /// The flips of the Inlines pane, from its keys, its options and the replay files that it has opened.
    pub fn of(pane: &dyn Pane) -> Result<Self> {
        let Some(inlines) = inlines_of(pane) else {
            return Ok(Flips::default());
        };
        let (forest, plan) = (&inlines.forest, &inlines.plan);
        let mut calls = Vec::new();
        for flip in plan.flips() {
            calls.push(FlippedCall {
                id: None,
                lines: flip.lines.clone(),
            });
        }
        if let Some(options) = &inlines.options.replay {
            for (ids, should_inline) in [(&options.force, true), (&options.block, false)] {
                for id in ids {
                    calls.push(FlippedCall {
                        id: Some(id.clone()),
                        lines: lines_for(forest, &forest.find(id)?, should_inline)
                            .unwrap_or_default(),
                    });
                }
            }
        }
        let mut text = Vec::new();
        plan.llvm
            .write(&mut text)
            .map_err(|error| Error::new(error.to_string()))?;
        let callers: FxHashSet<&str> = plan
            .llvm
            .lines
            .iter()
            .map(|line| line.caller.as_str())
            .collect();
        Ok(Flips {
            text: String::from_utf8_lossy(&text).into_owned(),
            dumps: dumps_of_callers(&inlines, |symbol| callers.contains(symbol)),
            warnings: inlines.all_warnings(),
            calls,
        })
    }

    /// `pane` is the Inlines pane of a build that was compiled with these flips.
    pub fn outcomes(&self, pane: &dyn Pane) -> FlipOutcomes {
        let Some(inlines) = inlines_of(pane) else {
            return FlipOutcomes::default();
        };
        let ignores_discriminators = self.text.contains(LINE_COLUMN_MARK);
        let outcome = |call: &FlippedCall| {
            Some(FlipOutcome {
                id: call.id.clone(),
                line: call.lines.first()?.clone(),
                is_obeyed: is_obeyed(&inlines.forest, &call.lines, ignores_discriminators),
            })
        };
        FlipOutcomes(self.calls.iter().filter_map(outcome).collect())
    }
}

impl FlipOutcomes {
    /// A clause for each flip that was not seen to be obeyed.
    pub fn complaints(&self) -> Vec<String> {
        let mut complaints = Vec::new();
        for FlipOutcome {
            line, is_obeyed, ..
        } in &self.0
        {
            let callee = Name::new(&line.callee).brief();
            let caller = Name::new(&line.caller).brief();
            complaints.push(match is_obeyed {
                Some(true) => continue,
                Some(false) if line.should_inline => {
                    format!("{callee} was still not inlined into {caller}")
                }
                Some(false) => format!("{callee} was inlined into {caller} all the same"),
                None => format!("the remarks do not show what became of {callee} in {caller}"),
            });
        }
        complaints
    }

    /// What became of the flips, in whole sentences. `None` if there are none.
    pub fn summary(&self) -> Option<String> {
        let complaints = self.complaints();
        let sentence = match (self.0.len(), complaints.len()) {
            (0, _) => return None,
            (1, 0) => "The flip was obeyed.".into(),
            (all, 0) => format!("All {all} flips were obeyed."),
            (1, _) => format!("The flip did not take: {}.", complaints.join("; ")),
            (all, lost) => format!(
                "{} of {all} flips were obeyed: {}.",
                all - lost,
                complaints.join("; ")
            ),
        };
        Some(sentence)
    }

    pub fn view(&self) -> View {
        let action = |line: &ReplayLine| if line.should_inline { "force" } else { "block" };
        Table::new(&Arc::new(()), self.0.clone())
            .column(Column::text("id", "Id"), |_, flip| flip.id.clone())
            .column(Column::text("action", "Flip"), move |_, flip| {
                action(&flip.line)
            })
            .column(Column::text("verdict", "Obeyed").for_people(), |_, flip| {
                obeyed_cell(flip.is_obeyed)
            })
            .column(Column::data("obeyed"), |_, flip| flip.is_obeyed)
            .column(Column::symbol("Callee"), |_, flip| {
                Name::new(&flip.line.callee)
            })
            .column(Column::text("into", "Into").for_people(), |_, flip| {
                Name::new(&flip.line.caller).brief()
            })
            .column(Column::data("caller"), |_, flip| {
                Name::new(&flip.line.caller)
            })
            .finish()
    }
}
