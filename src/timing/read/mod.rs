pub mod folded;
pub mod gcc;
mod llvm_groups;
pub mod llvm_json;
pub mod llvm_text;
pub mod mlir;
pub mod rustc;
mod spans;
pub mod subzero;
pub mod trace;
mod trace_events;

use super::report::ticks;

/// No report names its source file. The only hint is the command before it, and under `make -j` that hint is wrong.
#[derive(Default)]
struct Commands {
    unanswered: Vec<String>,
    is_parallel: bool,
}

impl Commands {
    fn see(&mut self, line: &str) {
        let is_source = |word: &&str| {
            [".c", ".cc", ".cpp", ".cxx", ".m", ".mm", ".C", ".f90"]
                .iter()
                .any(|extension| word.ends_with(extension))
        };
        let compiled = || {
            line.split_whitespace()
                .rfind(is_source)
                .filter(|_| line.contains(" -c ") || line.contains(" -ftime-report"))
        };
        let built = || {
            line.split_once("] Building ")
                .and_then(|(_, rest)| rest.split_whitespace().next_back())
        };
        let crate_name = || {
            line.trim_start()
                .strip_prefix("Compiling ")?
                .split_whitespace()
                .next()
        };
        if let Some(name) = compiled().or_else(built).or_else(crate_name) {
            self.unanswered.push(name.into());
        }
    }

    /// The unit that the report now ending is of, if that can be told.
    fn answer(&mut self) -> Option<String> {
        self.is_parallel |= self.unanswered.len() > 1;
        self.unanswered
            .drain(..)
            .next_back()
            .filter(|_| !self.is_parallel)
    }
}

/// Seconds as printed. A negative time, as MLIR's `Rest` can be, counts as none.
fn seconds(text: &str) -> Option<u64> {
    text.parse()
        .ok()
        .filter(|seconds: &f64| seconds.is_finite())
        .map(ticks)
}

/// Takes `0.0305 ( 17.6%)` off the front of a row.
fn timed_cell(row: &str) -> Option<(u64, &str)> {
    if let Some(rest) = row.trim_start().strip_prefix("-----") {
        return Some((0, rest));
    }
    let (time, rest) = row.split_once('(')?;
    Some((
        seconds(time.trim())?,
        rest.split_once("%)")
            .filter(|(share, _)| share.len() < 12)?
            .1,
    ))
}
