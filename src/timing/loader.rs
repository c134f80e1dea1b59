//! The formats that Timing reads, and how its pane is made of them.

use std::sync::Arc;

use super::collector::Collector;
use super::report::Report;
use super::views::Timing;
use super::{Options, read};
use crate::input::{Input, Origin};
use crate::loading::{BuildRole, Format, Loader, Part, Parts, Purpose, ReadBuild};
use crate::view::{Pane, pane};

pub const FORMATS: &[Format] = &[
    Format::log("subzero", read::subzero::probe, |input, log| {
        read::subzero::read(input, log).map(Part::new)
    }),
    Format::log("gcc-time-report", read::gcc::probe, |input, log| {
        read::gcc::read(input, log).map(Part::new)
    })
    .purpose(Purpose::ReportAmongWarnings),
    Format::log("llvm-time-report", read::llvm_text::probe, |input, log| {
        read::llvm_text::read(input, log).map(Part::new)
    })
    .purpose(Purpose::ReportAmongWarnings),
    Format::log("llvm-time-json", read::llvm_json::probe, |input, log| {
        read::llvm_json::read(input, log).map(Part::new)
    }),
    Format::log("rustc-time-passes", read::rustc::probe, |input, log| {
        read::rustc::read(input, log).map(Part::new)
    }),
    Format::log("mlir-timing", read::mlir::probe, |input, log| {
        read::mlir::read(input, log).map(Part::new)
    }),
    Format::log("folded", read::folded::probe, |input, log| {
        read::folded::read(input, log).map(Part::new)
    }),
    Format::document("time-trace", read::trace::probe, |input, log| {
        read::trace::read(input, log).map(Part::new)
    }),
];

pub fn loader(options: &Options, raw_names: bool, role: BuildRole) -> Box<dyn Loader> {
    let mut options = options.clone();
    if role == BuildRole::Older {
        // It is narrowed later like the present build, as far as it can be.
        options.unit = None;
        options.within = None;
    }
    Box::new(TimingLoader {
        options,
        collector: Collector::new(raw_names),
    })
}

/// Sums the reports up as they are read, so that memory does not grow with the number of traces.
struct TimingLoader {
    options: Options,
    collector: Collector,
}

impl Loader for TimingLoader {
    fn receive(&self, part: Part, input: &Input, origin: Option<&Origin>) -> Option<Part> {
        match part.downcast::<Vec<Report>>() {
            Ok(reports) => {
                self.collector.add(reports, input, origin);
                None
            }
            Err(other) => Some(other),
        }
    }

    fn finish(self: Box<Self>, _parts: &mut Parts, _build: &mut ReadBuild) -> Arc<dyn Pane> {
        pane::<Timing>(Timing::new(self.collector.finish(), &self.options))
    }
}
