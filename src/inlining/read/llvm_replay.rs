//! A file for `-cgscc-inline-replay`, opened to be edited further.
//!
//! ```text
//! replay: '_Z6costlyi' will not be inlined into '_Z3topii' at callsite wrapper:1:10 @ top:5:8;
//! ```

use crate::inlining::replay::file::ReplayFile;
use crate::inlining::replay::llvm::{LINE_COLUMN_MARK, LlvmPlan};
use crate::inlining::replay::llvm_lines::{ReplayLine, ReplayLines};
use crate::input::{Fault, Input, Log};

/// Whether a line is one of a replay file. It may imitate a remark, but gives no cost.
pub fn is_replay_line(line: &str) -> bool {
    let has_cost = line.contains("(cost=") && !line.contains("' will not be inlined");
    !has_cost && ReplayLine::parse(line).is_some()
}

pub fn probe(input: &Input) -> bool {
    input.has_line(" at callsite ", is_replay_line)
}

pub fn read(input: &Input, log: &mut Log) -> Result<ReplayFile, Fault> {
    let mut lines = ReplayLines::default();
    for (number, text) in input.lines().filter(|(_, text)| !text.trim().is_empty()) {
        match ReplayLine::parse(text) {
            Some(line) => lines.extend([line]),
            None => log.skip(number, "LLVM would refuse this line of a replay file"),
        }
    }
    log.records += lines.len();
    Ok(ReplayFile::Llvm(LlvmPlan {
        lines,
        ignores_discriminators: input.text.contains(LINE_COLUMN_MARK),
    }))
}
