//! The inliner's remarks in a log, from `-Rpass=inline`, `-pass-remarks=inline`, lld or rustc's `-Cremark=inline`.

use super::llvm_message;
use super::llvm_replay::is_replay_line;
use super::logged::DecisionLog;
use super::units::into_units;
use crate::inlining::model::{Producer, Stage, number_units};
use crate::input::{Input, Log};
use crate::llvm::remarks::{self, Remark, RemarkKind};
use crate::loading::{Part, RemarkReader, UnknownForm};

const UNKNOWN_FORM: &str = "an inlining remark that is cut off or of no known form";

/// Whether a remark is meant to report a decision, whether or not its wording is known.
fn is_decision(remark: &Remark) -> bool {
    // Up to LLVM 5, an analysis says that a callee "can be inlined into" its caller.
    if remark.kind == Some(RemarkKind::Analysis) || remark.message.contains(" can be inlined into ")
    {
        return false;
    }
    let is_of_inliner =
        llvm_message::is_inliner(remark.pass) || llvm_message::has_verb(remark.message);
    is_of_inliner && !is_replay_line(remark.source)
}

pub fn probe(input: &Input) -> bool {
    let is_decision_line =
        |line: &str| remarks::text::parse(line).is_some_and(|remark| is_decision(&remark));
    [" inlined into ", "inline]", " callee '"]
        .iter()
        .any(|words| input.has_line(words, is_decision_line))
}

pub fn start(path: &str) -> Box<dyn RemarkReader> {
    Box::new(TextInlineRemarks {
        compiles: DecisionLog::new(path, Producer::Llvm, Stage::Compile),
        links: DecisionLog::new(path, Producer::Llvm, Stage::Link),
        line: 0,
        torn_lines: Vec::new(),
    })
}

/// The reader of one log.
struct TextInlineRemarks {
    compiles: DecisionLog,
    links: DecisionLog,
    /// The number of the latest line.
    line: usize,
    /// The lines that hold the message of a remark without its start.
    torn_lines: Vec<usize>,
}

impl RemarkReader for TextInlineRemarks {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        self.line += 1;
        if !is_decision(remark) {
            self.compiles.pass_over_diagnostic();
            return Ok(());
        }
        let message = llvm_message::from_wording(remark).ok_or(UnknownForm(UNKNOWN_FORM))?;
        let log = if remark.is_from_linker {
            &mut self.links
        } else {
            &mut self.compiles
        };
        let position = remark.position.clone();
        let logged = log.add(
            message.callee,
            message.caller,
            message.is_inlined,
            message.reason,
            position,
        );
        logged.decision.cost = message.cost;
        logged.site = message.site.map(Box::from);
        logged.is_from_clang = remark.source.contains(" [-Rpass");
        Ok(())
    }

    fn read_other_line(&mut self, line: &str) {
        self.line += 1;
        if line.contains(" inlined into '") && line.contains("(cost=") && !is_replay_line(line) {
            self.torn_lines.push(self.line);
        }
        self.compiles.read_other_line(line);
        self.links.read_other_line(line);
    }

    fn finish(self: Box<Self>, log: &mut Log) -> Part {
        for line in self.torn_lines {
            log.skip(line, UNKNOWN_FORM);
        }
        log.records += self.compiles.decisions.len() + self.links.decisions.len();
        let mut units = into_units(self.compiles);
        units.extend(into_units(self.links));
        number_units(&mut units);
        Part::new(units)
    }
}
