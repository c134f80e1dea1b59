//! The inliner's remarks in a file from `-fsave-optimization-record`.

use std::mem;

use super::concatenated::Concatenation;
use super::llvm_message::{self, InlinerMessage};
use crate::inlining::model::{Decision, InlineUnit, Producer, Stage, number_units};
use crate::inlining::tree_builder::InlineTreeBuilder;
use crate::input::Log;
use crate::llvm::remarks::{Remark, RemarkKind};
use crate::loading::{Part, RemarkReader, UnknownForm};
use crate::symbols::file_name;

/// A remark of another pass is parsed too if it names a callee.
pub const PASSES: &[&str] = &["inline", "always-inline"];

/// Concatenated files have no markers between units, but nothing is inlined once one of these passes has run.
const CODE_GENERATION_PASSES: &[&str] = &[
    "asm-printer",
    "prologepilog",
    "prolog-epilog",
    "regalloc",
    "annotation-remarks",
];

/// The passes that name a callee and a caller for another purpose.
const OTHER_PASSES_ON_CALLS: &[&str] = &["inline-cost", "memprof-context-disambiguation"];

pub fn start(path: &str) -> Box<dyn RemarkReader> {
    Box::new(YamlInlineRemarks {
        open: start_unit(path),
        concatenation: Concatenation::default(),
        done: Vec::new(),
    })
}

/// Only the name that the driver gives a link's remarks tells them from a compile's.
fn start_unit(path: &str) -> InlineTreeBuilder {
    let mut builder = InlineTreeBuilder::new(path, Producer::Llvm);
    let name = file_name(path);
    if ["opt.ld.", ".thin.", ".lto.opt."]
        .iter()
        .any(|mark| name.contains(mark))
    {
        builder.unit.stage = Stage::Link;
    }
    builder
}

/// The reader of one YAML file.
struct YamlInlineRemarks {
    open: InlineTreeBuilder,
    concatenation: Concatenation,
    done: Vec<InlineUnit>,
}

impl YamlInlineRemarks {
    fn end_unit(&mut self) {
        if self.open.unit.decisions.is_empty() {
            return;
        }
        let next = start_unit(&self.open.unit.path);
        let builder = mem::replace(&mut self.open, next);
        let mut concatenation = mem::take(&mut self.concatenation);
        concatenation.end_visit();
        if concatenation.has_several_units && builder.unit.stage != Stage::Link {
            self.done.extend(concatenation.into_units(&builder.unit));
        } else {
            self.done.push(builder.finish());
        }
    }

    fn add(&mut self, remark: &Remark, message: &InlinerMessage) {
        let builder = &mut self.open;
        // With `-annotate-inline-phase`, the pass says the stage.
        if remark.pass.starts_with("postlink") {
            builder.unit.stage = Stage::Link;
        }
        let callee = builder.function(message.callee);
        let caller = builder.function(message.caller);
        for (function, key) in [(callee, "Callee"), (caller, "Caller")] {
            let known = &mut builder.unit.functions[function].position;
            if let Some(argument) = remark.argument(key)
                && let Some(start) = &argument.position
                && known.as_ref() != Some(start)
            {
                self.concatenation.define(function, known.as_ref(), start);
                *known = Some(start.clone());
            }
        }
        let reason = builder.reasons.intern(message.reason);
        let mut decision = Decision::new(callee, caller, message.is_inlined, reason);
        decision.cost = message.cost;
        decision.position = remark.position.clone();
        self.concatenation.add(&decision, message.site);
        builder.add(decision, message.site);
    }
}

impl RemarkReader for YamlInlineRemarks {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        if CODE_GENERATION_PASSES.contains(&remark.pass) {
            if self.open.unit.stage == Stage::Compile {
                self.open.unit.stage = Stage::CompileToCode;
            }
            self.end_unit();
        }
        if remark.arguments.is_empty()
            || remark.kind == Some(RemarkKind::Analysis)
            || OTHER_PASSES_ON_CALLS.contains(&remark.pass)
        {
            return Ok(());
        }
        if !llvm_message::is_decision_name(remark.name) && !llvm_message::is_inliner(remark.pass) {
            if remark.argument("Callee").is_some() && remark.argument("Caller").is_some() {
                return Err(UnknownForm(
                    "it names a callee and a caller, but its pass is no known inliner",
                ));
            }
            return Ok(());
        }
        let message = llvm_message::from_fields(remark)
            .or_else(|| llvm_message::from_wording(remark))
            .ok_or(UnknownForm("its message is of no known form"))?;
        self.add(remark, &message);
        Ok(())
    }

    fn finish(mut self: Box<Self>, log: &mut Log) -> Part {
        self.end_unit();
        let mut units = self.done;
        number_units(&mut units);
        log.records += units.iter().map(|unit| unit.decisions.len()).sum::<usize>();
        Part::new(units)
    }
}
