//! What the check of a replay file finds.

/// Something that the compiler would ignore, misread or refuse.
#[derive(Clone)]
pub struct LintProblem {
    pub line: usize,
    pub code: &'static str,
    pub message: String,
}

impl LintProblem {
    pub fn new(line: usize, code: &'static str, message: impl Into<String>) -> Self {
        LintProblem {
            line,
            code,
            message: message.into(),
        }
    }
}
