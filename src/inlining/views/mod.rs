//! The views of the Inlines pane, and what else it offers as a subject.

mod baseline;
mod calls;
mod caveats;
mod cells;
mod code;
mod compilations;
mod details;
mod files;
mod findings;
mod groups;
mod headline;
mod lookalikes;
mod marks;
mod replay;
mod shortcuts;
mod size;
mod templates;
mod trees;

use std::path::Path;
use std::sync::Arc;

use super::command::InlinesCommand;
use super::inlines::Inlines;
use super::model::InlineUnit;
use super::series::{stepped_method, write_series};
use crate::error::{Error, Result};
use crate::view::format::counted;
use crate::view::{
    Aligned, Command, Export, Fact, FileName, FileWriter, Finding, Headline, IndexColumn, Mark,
    PageSection, Role, RowPosition, Subject, ViewDef,
};
pub use cells::PANE;
pub use code::Totals;

const TREES_SECTION: PageSection =
    PageSection::new("inlines", "Inlined here", RowPosition::Definition)
        .open()
        .index_columns(&[IndexColumn::largest("inlines", "Inlines", "inlines")]);

impl Subject for Inlines {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("functions", "Trees", trees::view)
            .roles(&[Role::Indexed])
            .on_function_page(TREES_SECTION)
            .when(|inlines| inlines.has_decisions() || inlines.outputs.has_debug_info),
        ViewDef::new("callees", "Inlined into", groups::callees)
            .roles(&[Role::Indexed])
            .when(Inlines::has_decisions),
        ViewDef::new("misses", "Misses", groups::misses).when(Inlines::has_decisions),
        ViewDef::new("calls", "Calls", calls::view)
            .tracked("Calls")
            .on_function_page(
                PageSection::new("inlines", "Calls to it", RowPosition::InItsFile).index_columns(
                    &[IndexColumn::sum("inlined_into", "Inlined", Some("inlined")).optional()],
                ),
            )
            .when(Inlines::has_decisions),
        ViewDef::new("size", "Size", size::view)
            .on_function_page(PageSection::new(
                "size",
                "Inlined copies",
                RowPosition::Start,
            ))
            .when(|inlines| inlines.outputs.has_debug_info),
        ViewDef::new("code", "Code", code::view)
            .tracked("Code")
            .on_function_page(
                PageSection::new("code", "Code", RowPosition::InItsFile).index_columns(&[
                    IndexColumn::sum("code_bytes", "Code", Some("code_bytes"))
                        .added_within("output")
                        .appended(),
                ]),
            )
            .when(|inlines| !inlines.outputs.is_empty()),
        ViewDef::new("compilations", "Compilations", compilations::view)
            .tracked("Compilations")
            .on_function_page(
                PageSection::new("compilations", "Compilations", RowPosition::InItsFile)
                    .index_columns(&[IndexColumn::sum(
                        "code_bytes",
                        "Code",
                        Some(compilations::FINAL_BYTES),
                    )
                    .added_within("output")
                    .appended()]),
            )
            .when(|inlines| inlines.has_decisions() && inlines.has_unit(InlineUnit::is_trace)),
        ViewDef::new("templates", "Templates", templates::view).when(templates::may_have_rows),
        ViewDef::new("files", "Files", files::view).when(|inlines| inlines.outputs.has_debug_info),
        // It has no tab, and puts the trees that Trees hides on their functions' pages.
        ViewDef::new("eliminated", "In no output", trees::eliminated)
            .on_function_page(PageSection {
                title: "In no output",
                ..TREES_SECTION
            })
            .when(|_| false),
        ViewDef::new("findings", "Lint", replay::problems)
            .roles(&[Role::Uncompared])
            .when(|inlines| inlines.problems.is_some()),
        ViewDef::new("replay", "Replay file", replay::view)
            .roles(&[Role::Uncompared])
            .when(|inlines| {
                (inlines.can_show_flips() && !inlines.has_only_traces()) || !inlines.plan.is_empty()
            }),
    ];

    const HOW_TO_FILL: &'static str = "\
Inlines shows what was inlined, its bytes and why, and writes replay files. To fill it:

  any       a program or an object that was built with -g
  clang     -gline-tables-only -fsave-optimization-record
              -mllvm -inline-cost-full
            or the messages of -Rpass=inline -Rpass-missed=inline
  rustc     the messages of -Cdebuginfo=1 -Cremark=inline
  gcc       the messages of -fopt-info-inline-all-internals
  .NET      env $(passlens flags dotnet) dotnet app.dll
            or DOTNET_JitInlineDumpXml=1, with a checked JIT";

    const EXPORTS: &'static [Export<Self>] = &[Export {
        name: "replay",
        write: Inlines::write_replay,
    }];

    fn is_empty(&self) -> bool {
        let has_inputs = self.has_remarks() || !self.outputs.is_empty();
        !has_inputs && self.problems.is_none() && self.plan.llvm.lines.is_empty()
    }

    /// A script gets the trees under their key, whatever was loaded.
    fn opening_view(&self) -> Option<&'static str> {
        let lists_trees =
            self.options.is_report && self.options.replay.is_none() && !self.outputs.is_empty();
        lists_trees.then_some("functions")
    }

    fn after_export(&self, path: &Path) -> Option<Command> {
        Some(Command::new(InlinesCommand::Exported(path.into())))
    }

    /// With a baseline, the replay file also puts back each decision that has flipped since.
    fn beside(self: &Arc<Self>, older: &[Arc<Self>]) -> Option<Self> {
        let baseline = older.last()?;
        match &self.options.replay {
            Some(replay) => replay
                .restores_baseline
                .then(|| baseline::restore(self, baseline)),
            None => self.reduced_to(baseline),
        }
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

    fn marks(self: &Arc<Self>, file: &FileName) -> Vec<Mark> {
        marks::of(self, file)
    }

    fn headline(&self) -> Option<Headline> {
        headline::headline(self)
    }

    fn unsaved_work(&self) -> Option<&'static str> {
        self.has_unexported_flips
            .then_some("The flips have not been exported (x does that).")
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
            let totals = code::Totals::of(self);
            return vec![
                ("unavailable", cells::unavailable_count(self).into()),
                (
                    "units_inferred",
                    self.has_unit(|unit| unit.is_inferred).into(),
                ),
                (
                    "caveats",
                    caveats::of(self)
                        .into_iter()
                        .chain(caveats::on_code(self))
                        .collect(),
                ),
                ("eliminated", trees::hidden_count(self).into()),
                ("total_bytes", totals.bytes.into()),
                (
                    "total_inlined_bytes",
                    totals.inlined.filter(|_| !self.outputs.has_losses).into(),
                ),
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
        // An empty build is refused, or accepted, as for any other pane.
        if self.has_remarks() != present.has_remarks() && !self.is_empty() && !present.is_empty() {
            return Err(Error::new(format!(
                "only one of {label} and this build has inlining remarks; name their programs alone to compare their code"
            )));
        }
        if self.has_remarks()
            && present.has_remarks()
            && self.lacks_decisions() != present.lacks_decisions()
        {
            return Err(Error::new(format!(
                "only one of {label} and this build was traced with the inlining events"
            )));
        }
        if let Some(caveat) = caveats::on_unlike_traces(self, present, label) {
            return Ok(Aligned {
                subject: None,
                caveat: Some(caveat),
            });
        }
        let reduced = self.reduced_to(present);
        let is_uneven = reduced.is_some() || present.is_reduced;
        let mut aligned = reduced.unwrap_or_else(|| self.clone());
        aligned.options.unavailable = present.options.unavailable;
        aligned.options.eliminated = present.options.eliminated;
        Ok(Aligned {
            subject: Some(aligned),
            caveat: is_uneven.then(|| {
                format!("{label} and this build differ in having a program or its debug information, so what only one has is left out.")
            }),
        })
    }
}
