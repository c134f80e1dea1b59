//! GCC's decisions, from the messages of `-fopt-info-inline` and `-Winline`.
//!
//! GCC may speak of one call four times: in its early inliner, in the whole-unit one, when it copies the body, and in a
//! warning. Only the last verdict holds. There is no chain of call sites, so nesting is approximate.

use rustc_hash::{FxHashMap, FxHashSet};

use super::gcc_clones::name_clones;
use super::gcc_link::mark_links;
use super::gcc_message::{self, GccMessage, GccNode, MessageKind};
use super::logged::DecisionLog;
use super::units::into_units;
use crate::inlining::model::{InlineUnit, Producer, Stage, Standing, number_units};
use crate::input::{Fault, Input, Log};
use crate::symbols::Position;

pub use super::gcc_message::probe;

/// A call in the source, wherever it has been copied to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SourceCall<'a> {
    place: &'a str,
    callee: &'a str,
}

/// The verdicts on one call so far. A number is an index into the log's decisions.
#[derive(Default)]
struct Verdicts<'a> {
    early_misses: Vec<usize>,
    /// Those of the whole-unit inliner, by caller.
    misses: FxHashMap<&'a str, Vec<usize>>,
    is_missed: bool,
    is_inlined: bool,
    /// For each caller, the inlines that have been reported and whose copying has not.
    announced: FxHashMap<&'a str, usize>,
}

/// The state of turning messages into decisions.
struct GccReader<'a> {
    log: DecisionLog,
    calls: FxHashMap<SourceCall<'a>, Verdicts<'a>>,
    /// The whole-unit inliner goes on working in a node that it has inlined, and still names it as the caller.
    inlined_into: FxHashMap<GccNode<'a>, GccNode<'a>>,
    /// The functions that were inlined somewhere after the early inliner.
    inlined: FxHashSet<&'a str>,
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<InlineUnit>, Fault> {
    let mut messages = gcc_message::read(input, log);
    mark_links(&mut messages, input.path);
    let mut links: Vec<GccMessage> = messages
        .extract_if(.., |message| message.is_from_link)
        .collect();
    let mut units = units_of(&mut messages, input.path, Stage::Compile);
    units.extend(units_of(&mut links, input.path, Stage::Link));
    log.records += units.iter().map(|unit| unit.decisions.len()).sum::<usize>();
    number_units(&mut units);
    Ok(units)
}

/// The units of the messages of all compiles, or of all links.
fn units_of(messages: &mut [GccMessage], path: &str, stage: Stage) -> Vec<InlineUnit> {
    name_clones(messages);
    let mut reader = GccReader {
        log: DecisionLog::new(path, Producer::Gcc, stage),
        calls: FxHashMap::default(),
        inlined_into: FxHashMap::default(),
        inlined: FxHashSet::default(),
    };
    for &message in &*messages {
        reader.read_message(message);
    }
    reader.overrule_deleted_calls();
    let decisions = &reader.log.decisions;
    let inlines = decisions
        .iter()
        .filter(|logged| logged.decision.is_inlined)
        .count();
    let stated_inlines = messages
        .iter()
        .map(|message| message.stated_inlines)
        .fold(0, usize::saturating_add);
    let has_internals = messages
        .iter()
        .any(|message| message.kind == MessageKind::Copied);
    let mut units = into_units(reader.log);
    for unit in &mut units {
        unit.lacks_some_inlines = !has_internals && stated_inlines > inlines;
    }
    units
}

impl<'a> GccReader<'a> {
    fn read_message(&mut self, mut message: GccMessage<'a>) {
        if message.follows_boundary {
            self.log.mark_boundary();
        }
        let is_early = message.kind.is_early();
        // The numbers are another unit's from here on.
        if (is_early || message.follows_boundary) && !self.inlined_into.is_empty() {
            self.inlined_into = FxHashMap::default();
        }
        message.caller = self.outermost(message.caller);
        let call = SourceCall {
            // A link places a call only when it copies the body.
            place: if message.is_from_link {
                ""
            } else {
                message.place
            },
            callee: message.callee.name,
        };
        let mut verdicts = self.calls.remove(&call).unwrap_or_default();
        if self.is_news(&message, &mut verdicts) {
            self.overrule(&message, &mut verdicts);
            self.add(&message, &mut verdicts);
        }
        self.calls.insert(call, verdicts);
    }

    /// The whole-unit inliner speaks of every call that is left, so an early miss that it passed over was deleted.
    fn overrule_deleted_calls(&mut self) {
        let decisions = &mut self.log.decisions;
        let Some(last) = decisions.iter().rposition(|logged| !logged.is_bottom_up) else {
            return;
        };
        // Warnings alone do not show that it reported its misses.
        if !self.calls.values().any(|verdicts| verdicts.is_missed) {
            return;
        }
        let all_verdicts = self.calls.values();
        for &index in all_verdicts.flat_map(|verdicts| &verdicts.early_misses) {
            let decision = &mut decisions[index].decision;
            if index < last && decision.callee != decision.caller {
                decision.standing = Standing::Overruled;
            }
        }
    }

    /// The function that a node is now part of.
    fn outermost(&mut self, node: GccNode<'a>) -> GccNode<'a> {
        let mut outer = node;
        let mut passed = Vec::new();
        while let Some(next) = self.inlined_into.remove(&outer) {
            passed.push(outer);
            outer = next;
        }
        // The next search need not walk the chain again.
        for inner in passed {
            self.inlined_into.insert(inner, outer);
        }
        outer
    }

    /// Whether a message says more than the earlier ones on its call.
    fn is_news(&self, message: &GccMessage<'a>, verdicts: &mut Verdicts<'a>) -> bool {
        let caller = message.caller.name;
        match message.kind {
            MessageKind::Copied => match verdicts.announced.get_mut(caller) {
                Some(count) if *count > 0 => {
                    *count -= 1;
                    false
                }
                // An inline within an inlined body is copied under the outer function's name.
                _ => {
                    let is_nested = message.is_from_link && self.may_be_nested(verdicts);
                    (verdicts.misses.contains_key(caller) && !is_nested)
                        || (verdicts.is_missed && !verdicts.is_inlined)
                }
            },
            MessageKind::Warning => !verdicts.is_missed,
            _ => true,
        }
    }

    /// Whether the callee was inlined into a function that was then inlined itself.
    fn may_be_nested(&self, verdicts: &Verdicts<'a>) -> bool {
        verdicts
            .announced
            .keys()
            .any(|caller| self.inlined.contains(caller))
    }

    /// Marks the misses that this message takes back.
    fn overrule(&mut self, message: &GccMessage<'a>, verdicts: &mut Verdicts<'a>) {
        let mut overruled = Vec::new();
        if !message.kind.is_early() {
            overruled.append(&mut verdicts.early_misses);
        }
        if message.kind == MessageKind::Copied {
            let is_gone = |caller: &&str, _: &mut _| {
                *caller == message.caller.name || self.inlined.contains(caller)
            };
            for (_, misses) in verdicts.misses.extract_if(is_gone) {
                overruled.extend(misses);
            }
        }
        for index in overruled {
            self.log.decisions[index].decision.standing = Standing::Overruled;
        }
    }

    fn add(&mut self, message: &GccMessage<'a>, verdicts: &mut Verdicts<'a>) {
        let is_early = message.kind.is_early();
        let GccMessage { callee, caller, .. } = *message;
        let index = self.log.decisions.len();
        let mut is_inlined = false;
        match message.kind {
            MessageKind::EarlyMiss => verdicts.early_misses.push(index),
            MessageKind::Miss => {
                verdicts.is_missed = true;
                verdicts.misses.entry(caller.name).or_default().push(index);
            }
            MessageKind::Warning => {}
            MessageKind::EarlyInline | MessageKind::Inline => {
                is_inlined = true;
                verdicts.is_inlined = true;
                *verdicts.announced.entry(caller.name).or_default() += 1;
            }
            MessageKind::Copied => is_inlined = true,
        }
        if is_inlined && !is_early {
            self.inlined.insert(callee.name);
        }
        if message.kind == MessageKind::Inline && callee != caller {
            self.inlined_into.insert(callee, caller);
        }
        let position = Some(Position::parse(message.place)).filter(|position| position.line > 0);
        let logged = self.log.add(
            callee.name,
            caller.name,
            is_inlined,
            message.reason,
            position,
        );
        logged.is_bottom_up = is_early;
    }
}
