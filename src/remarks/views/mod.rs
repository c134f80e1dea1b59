//! The views of the Remarks pane.

mod cells;
mod details;
mod findings;
mod grouping;
mod groups;
mod list;
mod loops;
mod marks;

use std::sync::Arc;

use super::pane::{ALL_VIEW, LOOPS_VIEW, PASSES_VIEW};
use super::regression;
use super::subject::{Gate, Remarks};
use crate::error::Error;
use crate::view::{
    Fact, FileName, Finding, Headline, Mark, PageSection, Role, RowPosition, Subject, ViewDef,
};

impl Subject for Remarks {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new(LOOPS_VIEW, "Loops", loops::view)
            .tracked("Loops")
            .on_function_page(PageSection::new("loops", "Loops", RowPosition::InItsFile))
            .when(|remarks| !remarks.loops.is_empty()),
        ViewDef::new(PASSES_VIEW, "By pass", groups::by_pass),
        ViewDef::new("functions", "By function", groups::by_function),
        ViewDef::new("files", "By file", groups::by_file).roles(&[Role::Indexed]),
        ViewDef::new(ALL_VIEW, "All", list::view)
            .roles(&[Role::Reported])
            .on_function_page(PageSection::new(
                "remarks",
                "Remarks",
                RowPosition::InItsFile,
            )),
    ];

    const HOW_TO_FILL: &'static str = "\
Remarks shows what each pass did, and why a loop is not vectorized. To fill it:

  clang     -gline-tables-only -fsave-optimization-record
            or the messages of -Rpass=. -Rpass-missed=. -Rpass-analysis=.
  rustc     the messages of -Cdebuginfo=1 -Cremark=all -Ccodegen-units=1
  gcc       the messages of -fopt-info-vec-all

A CPU profile in folded stacks puts the hottest functions first.";

    fn is_empty(&self) -> bool {
        self.set.remarks.is_empty()
    }

    fn facts(&self) -> Vec<Fact> {
        findings::facts(self)
    }

    fn marks(self: &Arc<Self>, file: &FileName) -> Vec<Mark> {
        marks::of(self, file)
    }

    fn headline(&self) -> Option<Headline> {
        Some(findings::headline(self))
    }

    fn findings(&self) -> Vec<Finding> {
        findings::findings(self)
    }

    fn refusal(&self) -> Option<Error> {
        let message = "--keep-vectorized needs an earlier build: --baseline PATH, or --run PATH";
        (self.gate == Gate::LacksBaseline).then(|| Error::new(message))
    }

    fn failed_checks(&self) -> Vec<String> {
        regression::failed_checks(self)
    }

    fn beside(self: &Arc<Self>, older: &[Arc<Self>]) -> Option<Self> {
        Some(regression::beside(self, older.last()?, loops::view))
    }
}
