//! Frames by size, and how their sizes are spread.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Frames, gaps, roots, slots};
use crate::frames::model::{Qualifier, Record};
use crate::frames::program::Gap;
use crate::view::format::{count, counted};
use crate::view::{Column, Compared, Details, Line, Table, Tone, Value, View};

fn is_wrapper(frames: &Frames, function: usize) -> bool {
    let symbol = frames.program.functions[function].name.symbol();
    symbol.ends_with("_wrapper") && symbol.contains('#')
}

/// The largest first, without those that are folded under another.
pub fn functions(frames: &Frames) -> Vec<usize> {
    let all = &frames.program.functions;
    let mut listed: Vec<usize> = (0..all.len())
        .filter(|&index| frames.program.is_listed(index) && all[index].folded_under.is_none())
        .collect();
    rayon::slice::ParallelSliceMut::par_sort_by_key(&mut listed[..], |&index| {
        (Reverse(all[index].bytes), all[index].name.symbol())
    });
    listed
}

pub fn count_functions(frames: &Frames) -> usize {
    (0..frames.program.functions.len())
        .filter(|&index| frames.program.is_listed(index) && !is_wrapper(frames, index))
        .count()
}

pub fn list(frames: &Arc<Frames>) -> View {
    let (all, mut folded) = (
        &frames.program.functions,
        FxHashMap::<usize, Vec<usize>>::default(),
    );
    all.iter().enumerate().for_each(|(index, function)| {
        function
            .folded_under
            .into_iter()
            .for_each(|body| folded.entry(body).or_default().push(index))
    });
    let (listed, wrappers) = (
        functions(frames),
        (0..all.len())
            .filter(|&index| is_wrapper(frames, index))
            .count(),
    );
    let and_wrappers = if wrappers > 0 {
        format!(" and {}", counted(wrappers, "wrapper"))
    } else {
        String::new()
    };
    let unknown = listed
        .iter()
        .filter(|&&index| all[index].bytes.is_none())
        .count();
    let advice =
        "Compile with -fstack-size-section (clang) or -fstack-usage, or with -g for unwind tables.";
    let are_warnings = frames
        .program
        .records
        .iter()
        .all(|record| record.evidence.is_warning());

    let is_one_source = listed
        .windows(2)
        .all(|pair| all[pair[0]].evidence == all[pair[1]].evidence);
    let first = |frames: &Frames, index: usize, get: fn(&Record) -> Option<&str>| {
        frames
            .program
            .records_of(index)
            .find_map(get)
            .map(Value::text)
    };
    Table::new(frames, listed.clone())
        .summary(format!(
            "{}{and_wrappers}",
            counted(count_functions(frames), "function")
        ))
        .notes(
            Tone::Warning,
            (unknown * 2 > listed.len()).then(|| {
                format!(
                    "No size is known for {}. {advice}",
                    counted(unknown, "function")
                )
            }),
        )
        .notes(
            Tone::Faint,
            are_warnings.then_some("These come from warnings, which list only the offenders."),
        )
        .notes(Tone::Warning, frames.instrumentation())
        .flat_in_data()
        .coverage(frames.coverage())
        .column(Column::count("bytes", "Bytes").bar(), |frames, &index| {
            frames.program.functions[index].bytes
        })
        .column(Column::symbol("Function"), |frames, &index| {
            frames.program.functions[index].name.clone()
        })
        .column(
            Column::text("note", "Note").for_people().filtered(),
            |frames, &index| match &frames.program.functions[index] {
                function if function.gaps.contains(&Gap::DynamicFrame) => {
                    Value::toned("dynamic", Tone::Warning)
                }
                function if function.gaps.contains(&Gap::FramePointer) => {
                    Value::toned("at least", Tone::Warning)
                }
                _ if is_wrapper(frames, index) => Value::toned("wrapper", Tone::Faint),
                function => function
                    .folded_under
                    .map(|_| Value::toned("stub", Tone::Faint))
                    .into(),
            },
        )
        .column(
            Column::data("qualifier").compared(Compared::Exactly),
            |frames, &index| frames.program.qualifier(index).map(Qualifier::word),
        )
        .column(
            Column::count("depth", "Depth")
                .exact_if("bounded")
                .optional()
                .hidden_if(!frames.has_calls()),
            |frames, &index| frames.has_calls().then(|| frames.depth(index)),
        )
        .column(Column::minimum_mark().optional(), |frames, &index| {
            (frames.has_calls() && !frames.depths().is_bounded(index)).then_some("or more")
        })
        .column(Column::data("bounded"), |frames, &index| {
            frames.has_calls() && frames.depths().is_bounded(index)
        })
        .column(
            Column::text("thread", "Compiled on").optional().filtered(),
            move |frames, &index| first(frames, index, |record| record.thread.as_deref()),
        )
        .column(
            Column::text("location", "Where").optional().searched(),
            |frames, &index| frames.program.position(index).cloned(),
        )
        .column(
            Column::text("evidence", "From")
                .in_sentence(crate::view::InSentence::Omitted)
                .optional()
                .hidden_if(is_one_source),
            |frames, &index| frames.program.functions[index].evidence,
        )
        .column(Column::data("source"), move |frames, &index| {
            first(frames, index, |record| Some(&record.source))
        })
        .children(move |_, index| folded.get(index).cloned().unwrap_or_default())
        .key(|frames, &index| frames.key(index))
        .pairing_key(|frames, &index| frames.pairing_key(index))
        .link(|frames, &index| frames.has_calls().then(|| frames.link("calls", index)))
        .position(|frames, &index| frames.program.position(index).cloned())
        .details(|frames, &index| details(frames, index))
        .finish()
}

pub fn details(frames: &Frames, index: usize) -> Details {
    let (program, function) = (&frames.program, &frames.program.functions[index]);
    let mut details = Details::of(&function.name);
    let at_least = if function
        .gaps
        .iter()
        .any(|gap| matches!(gap, Gap::DynamicFrame | Gap::FramePointer))
    {
        "at least "
    } else {
        ""
    };
    let adjustment = if function.adjustment > 0 {
        format!(", and {} for the return address", function.adjustment)
    } else {
        String::new()
    };
    details.field(
        "Frame",
        function.bytes.map_or("unknown".into(), |bytes| {
            format!("{at_least}{}{adjustment}", counted(bytes, "byte"))
        }),
    );
    details.field_if(
        "Depth",
        frames.has_calls().then(|| roots::spell(frames, index)),
    );
    details.field_if("Defined at", program.position(index));
    for record in program.records_of(index) {
        let sizes = [
            record.bytes.map(|bytes| (bytes, record.evidence.code())),
            record
                .unwound
                .map(|unwound| (unwound.bytes, "unwind table")),
        ];
        sizes.into_iter().flatten().for_each(|(bytes, what)| {
            details.field("Source", format!("{bytes} by {what} in {}", record.source))
        });
        details.field_if(
            "Also named",
            record
                .aliases
                .iter()
                .map(|alias| alias.symbol().to_owned())
                .reduce(|a, b| a + ", " + &b),
        );
        details.field_if(
            "Compiled on",
            record
                .thread
                .as_ref()
                .map(|thread| format!("thread {thread}, which need not be the one that runs it")),
        );
        details.field_if(
            "Estimates",
            record.estimates.map(|(stub, call)| {
                format!("{stub} bytes for the call to it, {call} for its costliest call")
            }),
        );
    }
    for &gap in function
        .gaps
        .iter()
        .filter(|&&gap| gap != Gap::UnknownCalls || frames.has_calls())
    {
        details.say(
            Tone::Warning,
            format!("{}.", gaps::message(frames, (gap, index))),
        );
    }
    if is_wrapper(frames, index) {
        details.say(
            Tone::Faint,
            "An empty function that only makes the JIT compile the real one.",
        );
    }
    details.list("Slots", slots::lines(frames, index).into_iter());
    let path: Vec<Line> = if frames.has_calls() {
        roots::path_lines(frames, index)
    } else {
        Vec::new()
    };
    details.list("Worst path", path.into_iter());
    details
}

#[derive(Clone)]
enum Bin {
    /// Sizes from and to, and the frames between them.
    Range(u64, u64, Vec<usize>),
    Frame(usize),
}

/// Bins double in width, since sizes spread over orders of magnitude.
pub fn histogram(frames: &Arc<Frames>) -> View {
    let mut bins: Vec<Vec<usize>> = vec![Vec::new(); 65];
    for index in functions(frames)
        .into_iter()
        .filter(|&index| !is_wrapper(frames, index))
    {
        if let Some(bytes) = frames.program.functions[index].bytes {
            bins[bytes.checked_ilog2().map_or(0, |power| power.max(3) + 1) as usize].push(index);
        }
    }
    let total: usize = bins.iter().map(Vec::len).sum();
    let used = bins.iter().position(|bin| !bin.is_empty()).unwrap_or(65)
        ..=bins.iter().rposition(|bin| !bin.is_empty()).unwrap_or(0);
    let range = |(bin, members): (usize, Vec<usize>)| match bin {
        _ if !used.contains(&bin) => None,
        0 => Some(Bin::Range(0, 0, members)),
        1..4 => None,
        _ => Some(Bin::Range(
            if bin == 4 { 1 } else { 1 << (bin - 1) },
            u64::MAX >> (64 - bin),
            members,
        )),
    };
    let members = |bin: &Bin| {
        if let Bin::Range(.., members) = bin {
            Some(members.len())
        } else {
            None
        }
    };
    Table::new(frames, bins.into_iter().enumerate().filter_map(range))
        .summary(format!("{} of known size", counted(total, "frame")))
        .ordered_from(0)
        .column(Column::count("count", "Frames").bar(), move |_, bin| {
            members(bin).map_or(Value::Blank, Value::from)
        })
        .column(Column::percent("percent", "Share"), move |_, bin| {
            members(bin).map_or(Value::Blank, |count| {
                Value::share(count as u64, total as u64)
            })
        })
        .column(Column::label("range", "Bytes"), |frames, bin| match bin {
            Bin::Range(_, 0, _) => "0".into(),
            Bin::Range(from, to, _) => format!("{} to {}", count(*from), count(*to)).into(),
            Bin::Frame(index) => Value::from(frames.program.functions[*index].name.clone()),
        })
        .column(
            Column::count("bytes", "Frame").for_people(),
            |frames, bin| {
                if let Bin::Frame(index) = bin {
                    frames.program.functions[*index].bytes.into()
                } else {
                    Value::Blank
                }
            },
        )
        .column(Column::data("from"), |_, bin| {
            if let Bin::Range(from, ..) = bin {
                Some(*from)
            } else {
                None
            }
        })
        .column(Column::data("to"), |_, bin| {
            if let Bin::Range(_, to, _) = bin {
                Some(*to)
            } else {
                None
            }
        })
        .children(|_, bin| {
            if let Bin::Range(.., members) = bin {
                members.iter().copied().map(Bin::Frame).collect()
            } else {
                Vec::new()
            }
        })
        .is_walked(|_, _| false)
        .link(|frames, bin| {
            if let Bin::Frame(index) = bin {
                Some(frames.link("frames", *index))
            } else {
                None
            }
        })
        .finish()
}
