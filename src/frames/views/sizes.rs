//! The By size view: every function, the largest frame first.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::comparing::coverage;
use super::details::function_details;
use super::links::{link_to, pairing_key, row_key};
use super::{programs, stack_words};
use crate::frames::model::Qualifier;
use crate::frames::program::{FunctionId, Gap, SizeSource};
use crate::frames::subject::Frames;
use crate::view::format::counted;
use crate::view::{Column, Compared, InSentence, Table, Tone, Value, View};

/// The table of this view, while it is built.
type SizeTable = Table<Frames, FunctionId>;

pub fn view(frames: &Arc<Frames>) -> View {
    let listed = frames.functions_by_size();
    let folded = folded_by_body(frames);
    let table = Table::new(frames, listed.iter().copied()).summary(summary(frames));
    let table = with_notes(table, frames, &listed);
    with_columns(table, frames, &listed)
        .flat_in_data()
        .coverage(coverage(frames))
        .children(move |_, id| folded.get(id).cloned().unwrap_or_default())
        .key(|frames, &id| row_key(frames, id))
        .pairing_key(|frames, &id| pairing_key(frames, id))
        .link(|frames, &id| frames.has_calls().then(|| link_to(frames, "calls", id)))
        .position(|frames, &id| frames.position(id))
        .details(|frames, &id| function_details(frames, id))
        .finish()
}

/// WAMR's stubs and wrappers, by the function that they belong to.
fn folded_by_body(frames: &Frames) -> FxHashMap<FunctionId, Vec<FunctionId>> {
    let mut folded = FxHashMap::<_, Vec<_>>::default();
    for (id, function) in frames.program.functions.entries() {
        if let Some(body) = function.folded_under {
            folded.entry(body).or_default().push(id);
        }
    }
    folded
}

fn summary(frames: &Frames) -> String {
    let mut summary = counted(frames.function_count(), "function");
    let wrappers = frames
        .program
        .functions
        .iter()
        .filter(|function| function.is_wrapper)
        .count();
    if wrappers > 0 {
        summary += &format!(" and {}", counted(wrappers, "wrapper"));
    }
    summary
}

fn with_notes(mut table: SizeTable, frames: &Frames, listed: &[FunctionId]) -> SizeTable {
    table = table
        .notes(Tone::Faint, stack_words::note(frames))
        .notes(Tone::Warning, stack_words::warning(frames));
    let unknown = listed
        .iter()
        .filter(|&&id| frames.function(id).bytes.is_none())
        .count();
    if unknown * 2 > listed.len() && !frames.program.is_of_shadow_stack() {
        let functions = counted(unknown, "function");
        let advice = "Compile with -fstack-size-section (clang) or -fstack-usage, or with -g for unwind tables.";
        table = table.note(
            Tone::Warning,
            format!("No size is known for {functions}. {advice}"),
        );
    }
    if frames
        .program
        .records
        .iter()
        .all(|record| record.evidence.is_warning())
    {
        table = table.note(
            Tone::Faint,
            "These come from warnings, which list only the offenders.",
        );
    }
    table.notes(Tone::Warning, frames.instrumentation_warning())
}

fn with_columns(table: SizeTable, frames: &Frames, listed: &[FunctionId]) -> SizeTable {
    let is_one_source = listed
        .windows(2)
        .all(|pair| source_code(frames, pair[0]) == source_code(frames, pair[1]));
    let depth = Column::count("depth", "Depth")
        .exact_if("bounded")
        .optional()
        .hidden_if(!frames.has_calls());
    let evidence = Column::text("evidence", "From")
        .in_sentence(InSentence::Omitted)
        .optional()
        .hidden_if(is_one_source);
    table
        .column(
            Column::count("bytes", "Bytes").exact_if("exact").bar(),
            |frames, &id| frames.function(id).bytes,
        )
        .column(Column::symbol("Function"), |frames, &id| {
            frames.program.name(id).clone()
        })
        .column(
            Column::text("note", "Note").for_people().filtered(),
            note_cell,
        )
        .column(
            Column::data("qualifier").compared(Compared::Exactly),
            |frames, &id| frames.program.qualifier(id).map(Qualifier::word),
        )
        .column(depth, |frames, &id| {
            frames.has_calls().then(|| greatest_depth(frames, id))
        })
        .column(Column::minimum_mark().optional(), |frames, &id| {
            (frames.has_calls() && !is_bounded_everywhere(frames, id)).then_some("or more")
        })
        .column(Column::data("bounded"), |frames, &id| {
            frames.has_calls() && is_bounded_everywhere(frames, id)
        })
        .column(
            Column::text("thread", "Compiled on").optional().filtered(),
            thread_cell,
        )
        .column(
            Column::text("location", "Where").optional().searched(),
            |frames, &id| frames.position(id),
        )
        .column(evidence, |frames, &id| source_code(frames, id))
        .column(Column::data("source"), |frames, &id| {
            let record = frames.program.records_of(id).next();
            record.map(|record| Value::text(&record.source))
        })
        .column(
            Column::data("exact").appended().compared(Compared::Exactly),
            |frames, &id| {
                let function = frames.function(id);
                function.bytes.is_some() && !function.is_size_a_minimum()
            },
        )
        .column(programs::column(frames), |frames, &id| {
            frames.programs_of(frames.copies.all(id))
        })
        .column(
            Column::data("bytes_in_code")
                .appended()
                .compared(Compared::Not),
            |frames, &id| frames.program.code(id).map(|code| code.bytes),
        )
        .column(
            Column::data("bytes_reported")
                .appended()
                .compared(Compared::Not),
            |frames, &id| {
                frames
                    .program
                    .records_of(id)
                    .find_map(|record| record.bytes)
            },
        )
}

/// A row stands for all copies of its function, whose callees may differ.
fn greatest_depth(frames: &Frames, id: FunctionId) -> u64 {
    frames
        .copies
        .all(id)
        .map(|copy| frames.depth(copy))
        .max()
        .unwrap_or(0)
}

fn is_bounded_everywhere(frames: &Frames, id: FunctionId) -> bool {
    frames.copies.all(id).all(|copy| frames.is_bounded(copy))
}

fn source_code(frames: &Frames, id: FunctionId) -> Option<&'static str> {
    frames.function(id).size_source.map(SizeSource::code)
}

fn thread_cell(frames: &Frames, &id: &FunctionId) -> Option<Value> {
    frames
        .program
        .records_of(id)
        .find_map(|record| record.thread.as_deref())
        .map(Value::text)
}

fn note_cell(frames: &Frames, &id: &FunctionId) -> Value {
    let function = frames.function(id);
    if function.gaps.contains(&Gap::DynamicFrame) {
        Value::toned("dynamic", Tone::Warning)
    } else if function.is_size_a_minimum() {
        Value::toned("at least", Tone::Warning)
    } else if frames.program.ignores_assembly(id) {
        Value::toned("without asm", Tone::Warning)
    } else if function.is_dropped {
        Value::toned("not linked", Tone::Faint)
    } else if function.is_wrapper {
        Value::toned("wrapper", Tone::Faint)
    } else if function.folded_under.is_some() {
        Value::toned("stub", Tone::Faint)
    } else {
        Value::Blank
    }
}
