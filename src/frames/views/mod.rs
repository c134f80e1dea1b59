//! The views of Frames, and its implementation of [`Subject`].

mod added;
mod call_words;
mod calls;
mod comparing;
mod details;
mod findings;
mod gaps;
mod headline;
mod histogram;
mod links;
mod marks;
mod programs;
mod reasons;
mod root_data;
mod root_notes;
mod roots;
mod scale;
mod sizes;
mod slot_layout;
mod slots;
mod stack_words;
mod suggestion;
mod taken;
mod targets;
mod worst_path;

use std::sync::Arc;

use super::allowances::allowances;
use super::options::StackKind;
use super::subject::Frames;
use super::{budgets, picking};
use crate::error::{Error, Result};
use crate::view::{
    Aligned, Command, Export, Fact, FileName, Finding, Headline, IndexColumn, Mark, PageSection,
    Role, RowPosition, Subject, ViewDef,
};

/// The name of the output that is a settings file with the gaps in it.
pub const SUGGESTION: &str = "suggestion";

impl Subject for Frames {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("frames", "By size", sizes::view)
            .roles(&[Role::Reported, Role::Indexed])
            .tracked("Frames")
            .on_function_page(
                PageSection::new("frames", "Frame", RowPosition::Definition).index_columns(&[
                    IndexColumn::largest("frame", "Frame", "bytes"),
                    IndexColumn::largest("depth", "Depth", "depth").optional(),
                ]),
            ),
        ViewDef::new("paths", "Paths", roots::of_every_function)
            .when(|_| false)
            .on_function_page(
                PageSection::new("depth", "Worst path", RowPosition::InItsFile).open(),
            ),
        ViewDef::new("roots", "Roots", roots::view)
            .tracked("Depths")
            .when(Frames::has_calls),
        ViewDef::new("calls", "Calls", calls::view).when(Frames::has_calls),
        ViewDef::new("gaps", "Gaps", gaps::view).when(Frames::has_calls),
        ViewDef::new("targets", "Targets", targets::view)
            .roles(&[Role::Uncompared])
            .when(Frames::has_pointer_calls),
        ViewDef::new("taken", "Taken", taken::view).when(Frames::has_machine_code),
        ViewDef::new("slots", "Slots", slots::view)
            .on_function_page(PageSection::new("slots", "Slots", RowPosition::InItsFile))
            .when(Frames::has_slots),
        ViewDef::new("histogram", "Histogram", histogram::view),
    ];

    const HOW_TO_FILL: &'static str = "\
Frames shows how much stack each function takes, and how deep the stack can get. To fill it:

  any program   open it unstripped: ELF, Mach-O (not just its dSYM) or PE
  gcc           -fstack-usage -fcallgraph-info=su
  clang         -fstack-size-section, or -fstack-usage; for slots
                -g -Rpass-analysis=stack-frame-layout
  rustc         -Z emit-stack-sizes, or -C remark=prologepilog
  WebAssembly   open the .wasm, or its objects, for the shadow stack
  WAMR          wamrc --stack-usage=FILE, or the log of -v=5, and the .wasm";

    const DRAFTS: &'static [Export<Self>] = &[Export {
        name: SUGGESTION,
        write: suggestion::write,
    }];

    fn unsaved_work(&self) -> Option<&'static str> {
        let has_picks = !self.picks.changes.is_empty();
        has_picks.then_some("The picks have not been saved (w in Targets).")
    }

    fn save(&self) -> Result<Command> {
        picking::save(self)
    }

    fn is_empty(&self) -> bool {
        self.program.records.is_empty()
    }

    fn refusal(&self) -> Option<Error> {
        let stack = self.program.stack.as_ref();
        match self.unstated.options.stack {
            Some(StackKind::Shadow) if stack.is_none() => Some(Error::new(
                "--stack shadow needs a WebAssembly module or object among the inputs",
            )),
            Some(StackKind::Native) if stack.is_some() && self.is_empty() => Some(Error::new(
                "no input describes the native stack; add WAMR's log, or the file of wamrc --stack-usage",
            )),
            _ => {
                let error = self.roots.refusal.clone()?;
                if stack.is_some_and(|stack| stack.has_other)
                    && let Some(note) = stack_words::note(self)
                {
                    return Some(Error::new(format!("{error}. {note}")));
                }
                Some(error)
            }
        }
    }

    fn failed_checks(&self) -> Vec<String> {
        if !self.checks_budgets {
            return Vec::new();
        }
        let failures = budgets::failures(self);
        let mut messages: Vec<String> = failures
            .into_iter()
            .map(|failure| failure.message)
            .collect();
        if self.roots.has_lost_budget {
            messages.push("a budget of the settings file names no function of the program".into());
        }
        if self.roots.has_lost_symbol {
            messages.push("a budget of the settings file names no symbol that gives a size".into());
        }
        if self.checks_stacks {
            let doubts = self.found.doubts.iter();
            messages.extend(doubts.map(|doubt| added::doubt_message(self, doubt)));
            messages.extend(super::omissions::messages(self));
            if self.found.is_empty() && !self.program.is_of_shadow_stack() {
                messages
                    .push("no task and no vector table was found, so no stack is checked".into());
            }
        }
        messages
    }

    fn unchecked_failures(&self) -> Vec<String> {
        if !self.checks_budgets {
            return Vec::new();
        }
        let mut failures = budgets::unchecked_overflows(self);
        failures.extend(budgets::unchecked_unknowns(self));
        failures
            .iter()
            .map(|failure| format!("{}; only --check-stacks fails for that", failure.message))
            .collect()
    }

    fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        if self.program.stack.is_some() {
            let kind = self.program.stack_kind();
            facts.push(("stack", kind.map(StackKind::code).into()));
        }
        if !self.checks_budgets {
            return facts;
        }
        facts.extend([
            ("return_address", self.program.return_address.into()),
            ("allowances", allowances(self).into_iter().collect()),
            ("unknown_roots", added::doubts_data(self)),
        ]);
        facts
    }

    fn align(&self, present: &Self, label: &str) -> Result<Aligned<Self>> {
        let caveat = comparing::caveat(self, present, label)?;
        // Every build has the present one's settings, and so its picks.
        let has_other_settings = self.settings.indirect_calls != present.settings.indirect_calls;
        let subject = has_other_settings.then(|| self.with_picks(present.picks.clone()));
        Ok(Aligned { subject, caveat })
    }

    fn marks(self: &Arc<Self>, file: &FileName) -> Vec<Mark> {
        marks::of(self, file)
    }

    fn headline(&self) -> Option<Headline> {
        headline::headline(self)
    }

    fn findings(&self) -> Vec<Finding> {
        findings::findings(self)
    }
}
