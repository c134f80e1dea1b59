//! The lines that `opt` prints, in its order.
//!
//! They follow `MemProfUsePass::run` in LLVM's `lib/Transforms/Instrumentation/MemProfUse.cpp`, and the reports of
//! hinted sizes in `lib/Analysis/MemoryProfileInfo.cpp`.

use std::collections::BTreeSet;
use std::io::{Result, Write};

use rustc_hash::FxHashMap;

use super::hinting::Hinting;
use super::inputs::MatchInputs;
use super::matching::{AnnotatedCall, Matching};
use super::module_frames::ModuleFrames;
use super::options::Options;
use super::profile::Profile;
use super::treatment::Treatment;
use crate::llvm::ir::{Module, module_entries};
use crate::symbols::md5_id;
use crate::view::format::inert;

pub fn write(
    out: &mut dyn Write,
    inputs: &MatchInputs,
    matching: &Matching,
    options: &Options,
) -> Result<()> {
    let mut unwritten: &[AnnotatedCall] = &matching.calls;
    for (id, module) in module_entries(&inputs.modules) {
        let count = unwritten.partition_point(|call| call.module == id);
        let (calls, later) = unwritten.split_at(count);
        unwritten = later;
        write_functions(out, module, calls, options)?;
        write_matched_contexts(out, calls, &inputs.profile, matching.frames_in(id), options)?;
        write_matched_call_sites(out, calls)?;
    }
    Ok(())
}

/// Writes what LLVM prints while it goes through a module's functions.
fn write_functions(
    out: &mut dyn Write,
    module: &Module,
    calls: &[AnnotatedCall],
    options: &Options,
) -> Result<()> {
    let mut calls = calls.iter().peekable();
    for (function, definition) in module.definitions() {
        if options.print_function_guids {
            let symbol = definition.name.symbol();
            let guid = md5_id(symbol);
            writeln!(out, "MemProf: Function GUID {guid} is {}", inert(symbol))?;
        }
        while let Some(call) = calls.next_if(|call| call.function == function) {
            if options.report_hinted_sizes
                && let Some(hinting) = &call.hinting
            {
                write_hinted_sizes(out, hinting)?;
            }
        }
    }
    Ok(())
}

fn write_hinted_sizes(out: &mut dyn Write, hinting: &Hinting) -> Result<()> {
    for &position in &hinting.reported {
        let context = &hinting.contexts[position];
        let id = context.full_stack_id;
        let code = context.treatment.code();
        write!(out, "MemProf hinting: Total size for ")?;
        match context.treatment {
            Treatment::Single | Treatment::Dominant => write!(
                out,
                "full allocation context hash {id} and {code} alloc type {}",
                hinting.word()
            )?,
            Treatment::Discarded { cold_percent } => write!(
                out,
                "{code} non-cold full allocation context hash {id} for {cold_percent:5.2}% cold bytes"
            )?,
            _ => write!(out, "{code} non-cold full allocation context hash {id}")?,
        }
        writeln!(out, ": {}", context.alloc.counters.bytes)?;
    }
    Ok(())
}

/// Writes a line for each context and each length of inline chain that it was matched with.
fn write_matched_contexts(
    out: &mut dyn Write,
    calls: &[AnnotatedCall],
    profile: &Profile,
    frames: &ModuleFrames,
    options: &Options,
) -> Result<()> {
    let mut first_matches = FxHashMap::default();
    let mut lines = BTreeSet::new();
    for call in calls {
        for context in call.contexts() {
            first_matches
                .entry(context.full_stack_id)
                .or_insert(context);
            lines.insert((context.full_stack_id, call.stack_ids.len()));
        }
    }
    for (id, frame_count) in lines {
        let context = first_matches[&id];
        let word = context.temperature.word();
        let bytes = context.alloc.counters.bytes;
        write!(
            out,
            "MemProf {word} context with id {id} has total profiled size {bytes} is matched with {frame_count} frames"
        )?;
        if options.print_matched_alloc_stack {
            write!(out, " and call stack")?;
            for stack_id in frames.stack_ids(profile.stack(context.alloc.stack)) {
                write!(out, " {stack_id}")?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

fn write_matched_call_sites(out: &mut dyn Write, calls: &[AnnotatedCall]) -> Result<()> {
    let chains: BTreeSet<_> = calls
        .iter()
        .filter(|call| call.hinting.is_none())
        .map(|call| &call.stack_ids)
        .collect();
    for chain in chains {
        write!(out, "MemProf callsite match for inline call stack")?;
        for stack_id in chain {
            write!(out, " {stack_id}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
