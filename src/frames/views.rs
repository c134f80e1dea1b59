use std::sync::Arc;

use super::model::{Evidence, Frames, Qualifier, Record};
use crate::view::format::{count, counted};
use crate::view::{Column, Details, Finding, Link, PaneId, Role, Subject, Table, Tone, Value, View, ViewDef};

impl Subject for Frames {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("frames", "By size", by_size).roles(&[Role::Reported, Role::Indexed, Role::Joined]),
        ViewDef::new("histogram", "Histogram", histogram),
    ];

    const HOW_TO_FILL: &'static str = "\
Frames shows how much stack each function takes. To fill it:

  gcc, clang   add -fstack-usage, and open the build directory
  WAMR         run iwasm --llvm-jit -v=5, and open its log";

    fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    fn findings(&self) -> Vec<Finding> {
        let link = |record: &Record| Link::to(PaneId::Frames, "frames").row(key(record));
        let largest = self.records.first().and_then(|record| {
            let text = format!(
                "Largest of {}: {} bytes in {}",
                counted(self.records.iter().filter(|record| !is_wrapper(record)).count(), "frame"),
                count(record.bytes?),
                record.name.brief()
            );
            Some(Finding::new(Tone::Plain, text, link(record)))
        });
        let dynamic: Vec<_> =
            self.records.iter().filter(|record| record.qualifier == Some(Qualifier::Dynamic)).collect();
        let unbounded = dynamic.first().map(|record| {
            let text =
                format!("{} can grow at run time, such as {}", counted(dynamic.len(), "frame"), record.name.brief());
            Finding::new(Tone::Warning, text, link(record))
        });
        largest.into_iter().chain(unbounded).collect()
    }
}

fn key(record: &Record) -> String {
    format!("{} in {}", record.name.symbol(), record.source)
}

fn is_wrapper(record: &Record) -> bool {
    record.evidence == Evidence::WamrLog && record.name.symbol().ends_with("_wrapper")
}

fn by_size(frames: &Arc<Frames>) -> View {
    let wrappers = frames.records.iter().filter(|record| is_wrapper(record)).count();
    let and_wrappers = if wrappers > 0 { format!(" and {}", counted(wrappers, "wrapper")) } else { String::new() };
    Table::new(frames, frames.functions.clone())
        .summary(format!("{}{and_wrappers}", counted(frames.records.len() - wrappers, "function")))
        .flat_in_data()
        .column(Column::count("bytes", "Bytes").bar(), |frames, &index| frames.records[index].bytes)
        .column(Column::symbol("Function"), |frames, &index| frames.records[index].name.clone())
        .column(Column::text("note", "Note").for_people().searched(), |frames, &index| match &frames.records[index] {
            record if record.qualifier == Some(Qualifier::Dynamic) => Value::toned("dynamic", Tone::Warning),
            record if is_wrapper(record) => Value::toned("wrapper", Tone::Faint),
            _ => Value::Unknown,
        })
        .column(Column::data("qualifier"), |frames, &index| frames.records[index].qualifier.map(Qualifier::word))
        .column(Column::text("thread", "Compiled on").optional().searched(), |frames, &index| {
            frames.records[index].thread.as_deref().map(Value::text)
        })
        .column(Column::text("location", "Where").optional().searched(), |frames, &index| {
            frames.records[index].position.clone()
        })
        .column(Column::data("evidence"), |frames, &index| frames.records[index].evidence.code())
        .column(Column::data("source"), |frames, &index| Value::text(&frames.records[index].source))
        .children(|frames, index| frames.folded.get(index).cloned().unwrap_or_default())
        .key(|frames, &index| key(&frames.records[index]))
        .position(|frames, &index| frames.records[index].position.clone())
        .details(|frames, &index| details(&frames.records[index]))
        .finish()
}

fn details(record: &Record) -> Details {
    let mut details = Details::of(&record.name);
    let at_least = if record.qualifier == Some(Qualifier::Dynamic) { "at least " } else { "" };
    details
        .field("Frame", record.bytes.map_or("unknown".into(), |bytes| format!("{at_least}{}", counted(bytes, "byte"))));
    details.field_if("Defined at", record.position.as_ref());
    details.field("Read from", &record.source);
    details.field_if(
        "Compiled on",
        record.thread.as_ref().map(|thread| format!("thread {thread}, which need not be the one that runs it")),
    );
    details.field_if(
        "Estimates",
        record.estimates.map(|(stub, call)| format!("{stub} bytes for the call to it, {call} for its costliest call")),
    );
    match record.qualifier {
        Some(Qualifier::Dynamic) => {
            details.say(Tone::Warning, "It grows at run time, by alloca or a variable-length array.")
        }
        Some(Qualifier::Bounded) => {
            details.say(Tone::Faint, "The stack pointer moves in the body, but never beyond this size.")
        }
        _ if is_wrapper(record) => {
            details.say(Tone::Faint, "An empty function that only makes the JIT compile the real one.")
        }
        _ => {}
    }
    details
}

#[derive(Clone)]
enum Bin {
    /// Sizes from and to, and the frames between them.
    Range(u64, u64, Vec<usize>),
    Frame(usize),
}

/// Bins double in width, since sizes spread over orders of magnitude.
fn histogram(frames: &Arc<Frames>) -> View {
    let mut bins: Vec<Vec<usize>> = vec![Vec::new(); 65];
    for &index in frames.functions.iter().filter(|&&index| !is_wrapper(&frames.records[index])) {
        if let Some(bytes) = frames.records[index].bytes {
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
        _ => Some(Bin::Range(if bin == 4 { 1 } else { 1 << (bin - 1) }, u64::MAX >> (64 - bin), members)),
    };
    let members = |bin: &Bin| if let Bin::Range(.., members) = bin { Some(members.len()) } else { None };
    Table::new(frames, bins.into_iter().enumerate().filter_map(range))
        .summary(format!("{} by size", counted(total, "frame")))
        .column(Column::count("count", "Frames").bar(), move |_, bin| members(bin).map_or(Value::Blank, Value::from))
        .column(Column::percent("percent", "Share"), move |_, bin| {
            members(bin).map_or(Value::Blank, |count| Value::share(count as u64, total as u64))
        })
        .column(Column::label("range", "Bytes"), |frames, bin| match bin {
            Bin::Range(_, 0, _) => "0".into(),
            Bin::Range(from, to, _) => format!("{} to {}", count(*from), count(*to)).into(),
            Bin::Frame(index) => Value::from(frames.records[*index].name.clone()),
        })
        .column(Column::count("bytes", "Frame").for_people(), |frames, bin| {
            if let Bin::Frame(index) = bin { frames.records[*index].bytes.into() } else { Value::Blank }
        })
        .column(Column::data("from"), |_, bin| if let Bin::Range(from, ..) = bin { Some(*from) } else { None })
        .column(Column::data("to"), |_, bin| if let Bin::Range(_, to, _) = bin { Some(*to) } else { None })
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
                Some(Link::to(PaneId::Frames, "frames").row(key(&frames.records[*index])))
            } else {
                None
            }
        })
        .finish()
}
