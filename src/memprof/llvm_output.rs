//! The lines that `opt` prints, in its order.

use std::collections::BTreeSet;
use std::io::{Result, Write};

use rustc_hash::FxHashMap;

use super::hinting::{Fate, Hinting, Member};
use super::inputs::MatchInputs;
use super::matching::{Annotated, Matching};
use super::options::Options;
use crate::llvm::ir::module_entries;
use crate::symbols::md5_id;
use crate::view::format::inert;

pub fn write(
    out: &mut dyn Write,
    inputs: &MatchInputs,
    matching: &Matching,
    options: &Options,
) -> Result<()> {
    let mut rest = &matching.calls[..];
    for (index, module) in module_entries(&inputs.modules) {
        let calls = rest
            .split_off(..rest.partition_point(|call| call.module == index))
            .unwrap_or_default();
        let mut unwritten = calls.iter().peekable();
        for (function, definition) in module.definitions() {
            if options.print_function_guids {
                let symbol = definition.name.symbol();
                writeln!(
                    out,
                    "MemProf: Function GUID {} is {}",
                    md5_id(symbol),
                    inert(symbol)
                )?;
            }
            while let Some(call) = unwritten.next_if(|call| call.function == function) {
                call.hinting
                    .iter()
                    .filter(|_| options.report_hinted_sizes)
                    .try_for_each(|hinting| hinted_sizes(out, hinting))?;
            }
        }
        let spelling = matching.spelling(index);
        let stack_of = |member: &Member| {
            inputs
                .profile
                .stack(member.alloc.stack)
                .iter()
                .map(|&frame| spelling.id(frame))
                .collect()
        };
        match_info(out, calls, options, stack_of)?;
    }
    Ok(())
}

fn hinted_sizes(out: &mut dyn Write, hinting: &Hinting) -> Result<()> {
    for member in hinting
        .reported
        .iter()
        .map(|&index| &hinting.members[index])
    {
        let (id, code) = (member.id, member.fate.code());
        write!(out, "MemProf hinting: Total size for ")?;
        match member.fate {
            Fate::Single | Fate::Dominant => {
                write!(
                    out,
                    "full allocation context hash {id} and {code} alloc type {}",
                    hinting.word()
                )
            }
            Fate::Discarded(percent) => {
                write!(
                    out,
                    "{code} non-cold full allocation context hash {id} for {percent:5.2}% cold bytes"
                )
            }
            _ => write!(out, "{code} non-cold full allocation context hash {id}"),
        }?;
        writeln!(out, ": {}", member.alloc.counters.bytes)?;
    }
    Ok(())
}

fn match_info(
    out: &mut dyn Write,
    calls: &[Annotated],
    options: &Options,
    stack_of: impl Fn(&Member) -> Vec<u64>,
) -> Result<()> {
    let (mut first_matches, mut contexts, mut call_sites) =
        (FxHashMap::default(), BTreeSet::new(), BTreeSet::new());
    for call in calls {
        call_sites.extend(call.hinting.is_none().then_some(&call.stack_ids));
        for member in call.hinting.iter().flat_map(|hinting| &hinting.members) {
            first_matches.entry(member.id).or_insert(member);
            contexts.insert((member.id, call.stack_ids.len()));
        }
    }
    let spell = |ids: &[u64]| ids.iter().map(|id| format!(" {id}")).collect::<String>();
    for (id, frames) in contexts {
        let (word, bytes) = (
            first_matches[&id].temperature.word(),
            first_matches[&id].alloc.counters.bytes,
        );
        let stack = if options.print_matched_alloc_stack {
            format!(" and call stack{}", spell(&stack_of(first_matches[&id])))
        } else {
            String::new()
        };
        writeln!(
            out,
            "MemProf {word} context with id {id} has total profiled size {bytes} is matched with {frames} frames{stack}"
        )?;
    }
    call_sites.into_iter().try_for_each(|ids| {
        writeln!(
            out,
            "MemProf callsite match for inline call stack{}",
            spell(ids)
        )
    })
}
