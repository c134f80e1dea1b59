//! Folded stacks, as flame graph tools take them: `main;parse;lex 50`. The weight is flat, and has no unit.

use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::llvm::ir;
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportProducer, TimeUnit};
use crate::timing::tree::{TimerNodeId, TimerTree};

/// How many lines the probe looks at.
const PROBED_LINES: usize = 200;

/// In a file of no more lines than this, every stack may end in a number by chance.
const FEW_LINES: usize = 3;

/// One line of the format.
struct FoldedStack<'a> {
    /// The frames, joined by `;`.
    frames: &'a str,
    weight: f64,
}

/// Whether most of the file is folded stacks. The form is so loose that a few such lines prove nothing.
pub fn probe(input: &Input) -> bool {
    let mut line_count = 0;
    let mut stack_count = 0;
    let mut is_nested = false;
    let lines = scan::lines(input.text).filter(|line| !is_blank_or_comment(line));
    for line in lines.take(PROBED_LINES) {
        line_count += 1;
        if let Some(stack) = parse_line(line)
            && !is_code_or_prose(stack.frames)
        {
            stack_count += 1;
            is_nested |= stack.frames.contains(';');
        }
    }
    let is_named_so = input.path.contains(".folded") || input.path.contains(".collapsed");
    // The globals of IR end in `align 4`, and their strings may hold a `;`.
    stack_count * 2 > line_count && (is_nested || is_named_so) && !ir::probe(input)
}

fn is_blank_or_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with('#') || line.starts_with("// ")
}

fn is_code_or_prose(frames: &str) -> bool {
    frames.starts_with(['/', ';', '*']) || frames.contains("; ") || frames.ends_with(", align")
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    let mut report = TimeReport::new(ReportProducer::new("folded stacks"), Clock::Wall);
    report.kind.unit = TimeUnit::Samples;
    let mut has_two_weights = true;
    for (number, line) in input.lines() {
        if is_blank_or_comment(line) || line.starts_with("$ ") {
            continue;
        }
        let Some(stack) = parse_line(line) else {
            if line.contains(';') {
                log.skip(
                    number,
                    "expected frames joined by `;`, a space and a weight",
                );
            }
            continue;
        };
        if stack.frames.ends_with(':') && stack.frames.contains(' ') && !stack.frames.contains(';')
        {
            log.skip(
                number,
                "this seems to be a caption with a number, and no stack",
            );
            continue;
        }
        input.limits.check_nesting(
            stack.frames.matches(';').count(),
            FileLocation::Line(number),
        )?;
        has_two_weights &= parse_line(stack.frames).is_some();
        let ticks = report.kind.ticks(stack.weight);
        add_stack(&mut report.tree, stack.frames, ticks);
        log.records += 1;
    }
    if has_two_weights && log.records > FEW_LINES {
        log.warn(
            FileLocation::File,
            "every line ends in two numbers, as in a differential file; only the last is taken as the weight",
        );
    }
    report.total = Some(report.tree.total());
    Ok(vec![report])
}

fn parse_line(line: &str) -> Option<FoldedStack<'_>> {
    // This spares most lines of other files the search below.
    if !line
        .trim_end()
        .ends_with(|last: char| last.is_ascii_digit() || last == '.')
    {
        return None;
    }
    // Frames may hold spaces and end in digits, so only the last space counts.
    let (frames, weight) = line.trim().rsplit_once([' ', '\t'])?;
    let is_decimal = |byte: u8| byte.is_ascii_digit() || byte == b'.';
    if !weight.bytes().all(is_decimal) {
        return None;
    }
    Some(FoldedStack {
        frames: frames.trim_end(),
        weight: weight.parse().ok()?,
    })
}

fn add_stack(tree: &mut TimerTree, frames: &str, ticks: u64) {
    let mut node = TimerNodeId::ROOT;
    for frame in frames.split(';') {
        node = tree.named_child(node, frame);
        tree[node].add_time(ticks);
    }
    tree[node].add_flat(ticks);
}
