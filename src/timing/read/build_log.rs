//! Which source file a report in a build log is of.
//!
//! No report names its source file. The only hint is the command before it, and under `make -j` that hint is wrong.

use crate::symbols::is_main_file;

/// The advice that ends a message about reports that are mixed up.
pub const KEEP_JOBS_APART: &str =
    "if jobs ran in parallel, keep their output apart with make -O or -j1";

/// The compilations that a log has announced, and whose reports have not come yet.
#[derive(Default)]
pub struct AnnouncedSources {
    pending: Vec<String>,
    /// Set once two compilations have been under way together. No later hint can be trusted.
    is_parallel: bool,
}

impl AnnouncedSources {
    pub fn read_line(&mut self, line: &str) {
        let sources = compiler_command_sources(line);
        if !sources.is_empty() {
            self.pending.extend(sources.into_iter().map(String::from));
        } else if let Some(source) = progress_line_target(line).or_else(|| cargo_crate(line)) {
            self.pending.push(source.into());
        }
    }

    /// Takes note that the reports themselves show jobs running together.
    pub fn distrust(&mut self) {
        self.is_parallel = true;
    }

    /// Ends a report, and returns the source file or crate that it is of, if that is certain.
    pub fn finish_report(&mut self) -> Option<String> {
        self.is_parallel |= self.pending.len() > 1;
        let last = self.pending.pop();
        self.pending.clear();
        if self.is_parallel { None } else { last }
    }
}

/// The `a.c` and `b.c` of `cc -c a.c b.c`.
fn compiler_command_sources(line: &str) -> Vec<&str> {
    if !line.contains(" -c ") && !line.contains(" -ftime-report") {
        return Vec::new();
    }
    let is_source = |word: &&str| is_main_file(word);
    let mut sources: Vec<&str> = line.split_whitespace().filter(is_source).collect();
    sources.dedup();
    sources
}

/// The `a.c.o` of `[1/9] Building C object a.c.o`.
fn progress_line_target(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("] Building ")?;
    rest.split_whitespace().next_back()
}

/// The `serde` of `Compiling serde v1.0.0`.
fn cargo_crate(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix("Compiling ")?;
    rest.split_whitespace().next()
}
