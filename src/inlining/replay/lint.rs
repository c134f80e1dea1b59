//! The check of a replay file for either compiler.

use super::problem::LintProblem;
use super::{lint_coreclr, lint_llvm};
use crate::inlining::forest::Forest;

/// Lists the problems of a file by line. It takes the bytes undecoded, as the compiler does.
pub fn lint(bytes: &[u8], forest: &Forest) -> Vec<LintProblem> {
    if bytes.contains(&0) {
        return vec![LintProblem::new(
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
