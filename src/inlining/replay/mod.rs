//! Replay files: what the user wants changed, written so that the compiler really does it.

pub mod coreclr;
mod lint_coreclr;
mod lint_llvm;
pub mod llvm;

use super::forest::Forest;
use super::model::Unit;

/// A replay file among the inputs.
pub enum Opened {
    Llvm(llvm::Plan),
    CoreClr(Vec<Unit>),
}

/// Something that the compiler would ignore, misread or refuse.
#[derive(Clone)]
pub struct Problem {
    pub line: usize,
    pub code: &'static str,
    pub message: String,
}

impl Problem {
    fn new(line: usize, code: &'static str, message: impl Into<String>) -> Self {
        Problem {
            line,
            code,
            message: message.into(),
        }
    }
}

/// Takes the bytes as they are, since that is how the compiler takes them.
pub fn lint(bytes: &[u8], forest: &Forest) -> Vec<Problem> {
    if bytes.contains(&0) {
        return vec![Problem::new(
            1,
            "encoding",
            "The file is UTF-16 or binary, and compilers read only 8-bit text. Save it as UTF-8.",
        )];
    }
    let text = String::from_utf8_lossy(bytes);
    let is_xml = text.contains("<Method") || text.contains("<InlineForest");
    let mut problems = if is_xml {
        lint_coreclr::lint(&text, forest)
    } else {
        lint_llvm::lint(&text, forest)
    };
    problems.sort_by_key(|problem| problem.line);
    problems
}
