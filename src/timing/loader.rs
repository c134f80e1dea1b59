//! The formats that Timing reads, and how its pane is made of them.

use std::sync::Arc;

use super::build_times::{BuildTimes, InputReports};
use super::collector::ReportCollector;
use super::options::Options;
use super::read;
use super::read::jit_text::JitSummaries;
use super::report::TimeReport;
use super::steps::BuildSteps;
use super::subject::Timing;
use super::tree::HeaderPaths;
use super::unit::ReportFile;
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
    Format::log("jit-time-csv", read::jit_csv::probe, |input, log| {
        read::jit_csv::read(input, log).map(Part::new)
    }),
    Format::log("jit-time-report", read::jit_text::probe, |input, log| {
        read::jit_text::read(input, log).map(Part::new)
    }),
    Format::jit_trace(|trace, _| Part::new(read::jit_trace::read(trace))).supplementary(),
    Format::log("folded", read::folded::probe, |input, log| {
        read::folded::read(input, log).map(Part::new)
    }),
    Format::document("time-trace", read::trace::probe, |input, log| {
        read::trace::read(input, log).map(Part::new)
    })
    .in_runs(read::trace::IN_RUNS),
    Format::document("ninja-log", read::ninja_log::probe, |input, log| {
        read::ninja_log::read(input, log).map(Part::new)
    }),
    Format::document("cargo-timings", read::cargo_timings::probe, |input, log| {
        read::cargo_timings::read(input, log).map(Part::new)
    }),
];

pub fn loader(options: &Options, raw_names: bool, role: BuildRole) -> Box<dyn Loader> {
    let mut options = options.clone();
    if role == BuildRole::Older {
        // It is narrowed later like the present build, as far as it can be.
        options.unit = None;
        options.within = None;
    }
    let header_paths = if raw_names {
        HeaderPaths::Raw
    } else {
        HeaderPaths::Normalised
    };
    Box::new(TimingLoader {
        options,
        raw_names,
        collector: ReportCollector::new(header_paths),
    })
}

/// The loader of Timing. It sums the reports up as they are read, so that memory does not grow with their number.
struct TimingLoader {
    options: Options,
    raw_names: bool,
    collector: ReportCollector,
}

impl Loader for TimingLoader {
    fn receive(&self, part: Part, input: &Input, origin: Option<&Origin>) -> Option<Part> {
        let reports = match part.downcast::<Vec<TimeReport>>() {
            Ok(reports) => reports,
            Err(other) => return Some(other),
        };
        let file = origin.map(|origin| ReportFile {
            origin: origin.clone(),
            limits: input.limits,
        });
        self.collector.add(InputReports {
            reports,
            path: input.path.into(),
            file,
        });
        None
    }

    fn finish(self: Box<Self>, parts: &mut Parts, _build: &mut ReadBuild) -> Arc<dyn Pane> {
        let mut build = self.collector.finish();
        add_jit_summaries(&mut build, parts.take());
        let mut timing = Timing::new(build, &self.options, self.raw_names);
        timing.steps = Arc::new(BuildSteps::new(parts.take()));
        pane::<Timing>(timing)
    }
}

/// Adds the .NET JIT's text reports, but for those that only repeat the sums of a CSV file.
fn add_jit_summaries(build: &mut BuildTimes, files: Vec<JitSummaries>) {
    let csv = read::jit_csv::kind();
    let csv_units = build.units.iter().filter(|unit| unit.kind == csv);
    let totals: Vec<u64> = csv_units.filter_map(|unit| unit.total).collect();
    for file in files {
        if !totals.iter().any(|&total| file.have_total(total)) {
            build.add_input(&InputReports {
                reports: file.reports,
                path: file.path,
                file: None,
            });
        }
    }
}
