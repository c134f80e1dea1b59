//! The views of the Inlines pane, and what else it offers as a subject.

mod baseline;
mod calls;
mod caveats;
mod cells;
mod details;
mod findings;
mod groups;
mod headline;
mod lookalikes;
mod replay;
mod shortcuts;
mod trees;

use std::path::Path;
use std::sync::Arc;

use super::command::InlinesCommand;
use super::inlines::Inlines;
use super::series::{stepped_method, write_series};
use crate::error::{Error, Result};
use crate::view::format::counted;
use crate::view::{
    Aligned, Command, Export, Fact, FileWriter, Finding, Headline, IndexColumn, PageSection, Role,
    RowPosition, Subject, ViewDef,
};
pub use cells::PANE;

impl Subject for Inlines {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("functions", "Trees", trees::view)
            .roles(&[Role::Indexed])
            .on_function_page(
                PageSection::new("inlines", "Inlined here", RowPosition::Definition)
                    .open()
                    .index_columns(&[IndexColumn::largest("inlines", "Inlines", "inlines")]),
            )
            .when(Inlines::has_trees),
        ViewDef::new("callees", "Inlined into", groups::callees)
            .roles(&[Role::Indexed])
            .when(Inlines::has_trees),
        ViewDef::new("misses", "Misses", groups::misses).when(Inlines::has_trees),
        ViewDef::new("calls", "Calls", calls::view)
            .tracked("Calls")
            .on_function_page(
                PageSection::new("inlines", "Calls to it", RowPosition::InItsFile).index_columns(
                    &[IndexColumn::sum("inlined_into", "Inlined", Some("inlined")).optional()],
                ),
            )
            .when(Inlines::has_trees),
        ViewDef::new("findings", "Lint", replay::problems)
            .roles(&[Role::Uncompared])
            .when(|inlines| inlines.problems.is_some()),
        ViewDef::new("replay", "Replay file", replay::view).roles(&[Role::Uncompared]),
    ];

    const HOW_TO_FILL: &'static str = "\
Inlines shows what was inlined and why not, and writes replay files. To fill it:

  clang     -gline-tables-only -fsave-optimization-record
              -mllvm -inline-cost-full
            or the messages of -Rpass=inline -Rpass-missed=inline
  rustc     the messages of -Cdebuginfo=1 -Cremark=inline
  gcc       the messages of -fopt-info-inline-all-internals
  CoreCLR   DOTNET_JitInlineDumpXml=1, with a checked JIT";

    const EXPORTS: &'static [Export<Self>] = &[Export {
        name: "replay",
        write: Inlines::write_replay,
    }];

    fn is_empty(&self) -> bool {
        self.forest.roots.is_empty() && self.problems.is_none() && self.plan.llvm.lines.is_empty()
    }

    fn after_export(&self, path: &Path) -> Option<Command> {
        Some(Command::new(InlinesCommand::Exported(path.into())))
    }

    /// With a baseline, the replay file also puts back each decision that has flipped since.
    fn beside(self: &Arc<Self>, older: &[Arc<Self>]) -> Option<Self> {
        if !self.options.replay.as_ref()?.restores_baseline {
            return None;
        }
        Some(baseline::restore(self, older.last()?))
    }

    fn write_files(&self, writer: &dyn FileWriter) -> Result<()> {
        let Some(replay) = &self.options.replay else {
            return Ok(());
        };
        let Some(path) = &replay.write else {
            return Ok(());
        };
        if replay.series {
            let method = stepped_method(&self.forest, &self.roots)?;
            write_series(&self.forest, &self.plan, method, path, writer)
        } else {
            writer.write_file(path, &|out| self.write_replay(out))
        }
    }

    fn headline(&self) -> Option<Headline> {
        headline::headline(self)
    }

    fn has_unsaved_work(&self) -> bool {
        self.has_unexported_flips
    }

    fn refusal(&self) -> Option<Error> {
        self.refusal.clone()
    }

    fn failed_checks(&self) -> Vec<String> {
        match &self.problems {
            Some(problems) if !problems.is_empty() => vec![format!(
                "the replay file has {}",
                counted(problems.len(), "problem")
            )],
            _ => Vec::new(),
        }
    }

    fn facts(&self) -> Vec<Fact> {
        if self.options.replay.is_none() {
            return vec![
                ("unavailable", cells::unavailable_count(self).into()),
                (
                    "units_inferred",
                    self.has_unit(|unit| unit.is_inferred).into(),
                ),
                ("caveats", caveats::of(self).into_iter().collect()),
            ];
        }
        let invocation = self.invocation();
        vec![
            ("flags", invocation.flags.into_iter().collect()),
            ("environment", invocation.environment.into_iter().collect()),
            ("warnings", self.all_warnings().into_iter().collect()),
            (
                "series",
                self.series_files()
                    .iter()
                    .map(|path| path.display().to_string())
                    .collect(),
            ),
        ]
    }

    fn findings(&self) -> Vec<Finding> {
        findings::of(self)
    }

    fn align(&self, present: &Self, label: &str) -> Result<Aligned<Self>> {
        if let Some(own) = self.forest.units.first()
            && let Some(other) = present.forest.units.first()
            && own.producer.compiler() != other.producer.compiler()
        {
            return Err(Error::new(format!(
                "{label} holds {}'s decisions, and this build {}'s, whose calls are named otherwise",
                own.producer.compiler(),
                other.producer.compiler()
            )));
        }
        let mut aligned = self.clone();
        aligned.options.unavailable = present.options.unavailable;
        Ok(Aligned {
            subject: Some(aligned),
            caveat: None,
        })
    }
}
