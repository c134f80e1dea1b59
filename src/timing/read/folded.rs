//! Folded stacks, as flame graph tools take them: `main;parse;lex 50`. The weight is flat, and has no unit.

use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::timing::report::{Clock, Report};
use crate::timing::tree::NodeId;

/// Frames may hold spaces and end in digits, so only the last space counts.
fn split(line: &str) -> Option<(&str, f64)> {
    let (stack, weight) = line.trim().rsplit_once([' ', '\t'])?;
    Some((
        stack.trim_end(),
        weight.parse().ok().filter(|_| {
            weight
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.')
        })?,
    ))
}

/// The form is so loose that it must be what most of the file is made of.
pub fn probe(input: &Input) -> bool {
    let lines = || {
        scan::lines(input.text)
            .filter(|line| !line.trim().is_empty())
            .take(200)
    };
    let stacks = || {
        lines()
            .filter_map(split)
            .map(|(stack, _)| stack)
            .filter(|stack| !stack.starts_with(['#', '/', ';', '*']) && !stack.contains("; "))
    };
    let is_nested = stacks().any(|stack| stack.contains(';'));
    let is_named_so = input.path.contains(".folded") || input.path.contains(".collapsed");
    stacks().count() * 2 > lines().count() && (is_nested || is_named_so)
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Report>, Fault> {
    let mut report = Report::new("folded stacks", Clock::Wall);
    report.kind.is_samples = true;
    let (tree, mut has_two_weights) = (&mut report.tree, true);
    for (number, line) in input.lines() {
        let Some((stack, weight)) = split(line) else {
            if line.contains(';') && !line.starts_with(['#', '$']) {
                log.skip(
                    number,
                    "expected frames joined by `;`, a space and a weight",
                );
            }
            continue;
        };
        input
            .limits
            .check_nesting(stack.matches(';').count())
            .map_err(|message| Fault::line(number, message))?;
        has_two_weights &= split(stack).is_some();
        let (weight, mut node) = (report.kind.ticks(weight), NodeId::ROOT);
        for frame in stack.split(';') {
            let timer = tree.timer(frame, "");
            node = tree.child(node, timer);
            tree.add(node, weight, 0, 0);
        }
        tree.add(node, 0, weight, 0);
        log.records += 1;
    }
    if has_two_weights && log.records > 3 {
        log.warn(
            FileLocation::File,
            "every line ends in two numbers, as in a differential file; only the last is taken as the weight",
        );
    }
    report.total = Some(report.tree.total());
    Ok(vec![report])
}
