//! Which source file a report in a build log is of.
//!
//! No report names its source file. The only hint is the command before it, and under `make -j` that hint is wrong.

const SOURCE_EXTENSIONS: [&str; 8] = [".c", ".cc", ".cpp", ".cxx", ".m", ".mm", ".C", ".f90"];

/// The compilations that a log has announced, and whose reports have not come yet.
#[derive(Default)]
pub struct AnnouncedSources {
    pending: Vec<String>,
    /// Set once two compilations have been under way together. No later hint can be trusted.
    is_parallel: bool,
}

impl AnnouncedSources {
    pub fn read_line(&mut self, line: &str) {
        let source = compiler_command_source(line)
            .or_else(|| progress_line_target(line))
            .or_else(|| cargo_crate(line));
        if let Some(source) = source {
            self.pending.push(source.into());
        }
    }

    /// Ends a report, and returns the source file or crate that it is of, if that is certain.
    pub fn finish_report(&mut self) -> Option<String> {
        self.is_parallel |= self.pending.len() > 1;
        let last = self.pending.pop();
        self.pending.clear();
        if self.is_parallel { None } else { last }
    }
}

/// The `a.c` of `cc -c a.c`.
fn compiler_command_source(line: &str) -> Option<&str> {
    if !line.contains(" -c ") && !line.contains(" -ftime-report") {
        return None;
    }
    line.split_whitespace().rfind(|word| {
        let mut extensions = SOURCE_EXTENSIONS.iter();
        extensions.any(|extension| word.ends_with(extension))
    })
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
