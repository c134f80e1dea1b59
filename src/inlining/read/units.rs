//! The translation units of a log, whose trees must not mix.
//!
//! A unit ends at the next compile's command, or else where the log turns to another main file. If compilers wrote at
//! the same time there is no such place. The log then stays whole, and `copies` tells each function's copies apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::{Copies, FunctionCopy, Namesake};
use super::logged::{DecisionLog, LoggedDecision, MainFileId};
use crate::inlining::model::{InlineFunctionId, InlineUnit, Stage};
use crate::inlining::tree_builder::InlineTreeBuilder;

/// The decisions between two boundaries.
struct Stretch<'a> {
    decisions: &'a [LoggedDecision],
    /// No line says that a unit starts here.
    is_start_inferred: bool,
}

pub fn into_units(log: DecisionLog) -> Vec<InlineUnit> {
    if log.decisions.is_empty() {
        return Vec::new();
    }
    let stretches = split(&log);
    let is_interleaved = alternates(&log.decisions) && log.stage != Stage::Link;
    if is_interleaved || cuts_a_unit(&stretches) {
        return vec![build(&log, &log.decisions, is_interleaved)];
    }
    let mut units = Vec::new();
    for (index, stretch) in stretches.iter().enumerate() {
        let is_end_inferred = stretches
            .get(index + 1)
            .is_some_and(|next| next.is_start_inferred);
        let mut unit = build(&log, stretch.decisions, false);
        unit.is_inferred |= stretch.is_start_inferred || is_end_inferred;
        units.push(unit);
    }
    units
}

fn split(log: &DecisionLog) -> Vec<Stretch<'_>> {
    let mut stretches = Vec::new();
    for mut rest in log.decisions.chunk_by(|_, next| !next.follows_boundary) {
        let mut is_start_inferred = false;
        while !rest.is_empty() {
            // A link works on many files at once.
            let length = match log.stage {
                Stage::Link => rest.len(),
                _ => length_of_first_file(rest),
            };
            let (decisions, after) = rest.split_at(length);
            stretches.push(Stretch {
                decisions,
                is_start_inferred,
            });
            is_start_inferred = true;
            rest = after;
        }
    }
    stretches
}

/// How many decisions precede the first that shows a second main file.
fn length_of_first_file(decisions: &[LoggedDecision]) -> usize {
    let first = decisions.iter().find_map(|logged| logged.main_file);
    decisions
        .iter()
        .position(|logged| logged.main_file.is_some() && logged.main_file != first)
        .unwrap_or(decisions.len())
}

/// Whether the log comes back to a main file that it had left, with no boundary in between.
fn alternates(decisions: &[LoggedDecision]) -> bool {
    let mut seen = FxHashSet::default();
    let mut latest = None;
    for logged in decisions {
        if logged.follows_boundary {
            seen = FxHashSet::default();
            latest = None;
        }
        if logged.main_file.is_none() || logged.main_file == latest {
            continue;
        }
        if !seen.insert(logged.main_file) {
            return true;
        }
        latest = logged.main_file;
    }
    false
}

/// Whether a stretch inlines a function whose own inlines all lie in an earlier one.
fn cuts_a_unit(stretches: &[Stretch]) -> bool {
    /// Where a function last got an inline.
    struct LatestInline {
        stretch: usize,
        home: Option<MainFileId>,
    }
    let mut latest = FxHashMap::<InlineFunctionId, LatestInline>::default();
    for (index, stretch) in stretches.iter().enumerate() {
        let mut callers = FxHashSet::default();
        for logged in stretch.decisions {
            let decision = &logged.decision;
            callers.insert(decision.caller);
            if !decision.is_inlined {
                continue;
            }
            if let Some(callee) = latest.get(&decision.callee)
                && callee.stretch < index
                && !callers.contains(&decision.callee)
            {
                let may_be_namesake = callee.home.is_some() && callee.home != logged.home;
                let is_start_sure = !stretch.is_start_inferred || logged.is_from_clang;
                if !(may_be_namesake && is_start_sure) {
                    return true;
                }
            }
            if logged.is_bottom_up {
                let inline = LatestInline {
                    stretch: index,
                    home: logged.home,
                };
                latest.insert(decision.caller, inline);
            }
        }
    }
    false
}

/// Builds the trees of decisions that may be several units'.
fn build(log: &DecisionLog, decisions: &[LoggedDecision], is_interleaved: bool) -> InlineUnit {
    let copies = Copies::of(decisions, log.stage, is_interleaved);
    let mut builder = InlineTreeBuilder::new(&log.path, log.producer);
    let mut functions = FxHashMap::<FunctionCopy, InlineFunctionId>::default();
    let mut function = |builder: &mut InlineTreeBuilder, copy: FunctionCopy| {
        let Namesake { symbol, .. } = copy.function;
        let known = functions.entry(copy);
        *known.or_insert_with(|| builder.add_function(log.names[symbol].clone()))
    };
    for (logged, call) in decisions.iter().zip(&copies.calls) {
        let mut decision = logged.decision.clone();
        // All calls of a function name its first copy, so that a retry finds the earlier attempt.
        decision.callee = function(&mut builder, call.callee.first());
        decision.caller = function(&mut builder, call.caller);
        let body = function(&mut builder, call.callee);
        if let Some(starts) = &logged.starts {
            for (function, start) in [
                (decision.callee, &starts.callee),
                (body, &starts.callee),
                (decision.caller, &starts.caller),
            ] {
                if start.is_some() {
                    builder.unit.functions[function].position.clone_from(start);
                }
            }
        }
        builder.add_with_body(decision, logged.site.as_deref(), body);
    }
    let mut unit = builder.finish();
    unit.stage = log.stage;
    // With `-flto`, GCC leaves its whole-unit inliner to the link.
    if log.stage == Stage::Compile && decisions.iter().any(|logged| !logged.is_bottom_up) {
        unit.stage = Stage::CompileToCode;
    }
    unit.is_inferred = copies.has_several_units;
    unit
}
