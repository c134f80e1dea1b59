//! The Histogram view: how frame sizes are spread. Bins double in width, since sizes span orders of magnitude.

use std::sync::Arc;

use super::links::link_to;
use crate::frames::program::FunctionId;
use crate::frames::subject::Frames;
use crate::view::format::{count, counted};
use crate::view::{Column, Table, Value, View};

/// Sizes from 1 to this share a bin, since frames so small differ by little more than alignment.
const SMALLEST_BIN_END: u64 = 15;

/// A range of sizes with both its ends, and the functions whose frames are in it.
struct SizeBin {
    from: u64,
    to: u64,
    functions: Vec<FunctionId>,
}

/// A bin, or a function under it.
enum HistogramRow {
    Bin(SizeBin),
    Function(FunctionId),
}

impl HistogramRow {
    fn bin(&self) -> Option<&SizeBin> {
        match self {
            Self::Bin(bin) => Some(bin),
            Self::Function(_) => None,
        }
    }

    fn function(&self) -> Option<FunctionId> {
        match self {
            Self::Bin(_) => None,
            Self::Function(id) => Some(*id),
        }
    }
}

pub fn view(frames: &Arc<Frames>) -> View {
    let bins = bins(frames);
    let total: usize = bins.iter().map(|bin| bin.functions.len()).sum();
    Table::new(frames, bins.into_iter().map(HistogramRow::Bin))
        .summary(format!("{} of known size", counted(total, "frame")))
        .ordered_from(0)
        .column(Column::count("count", "Frames").bar(), |_, row| {
            row.bin()
                .map_or(Value::Blank, |bin| bin.functions.len().into())
        })
        .column(Column::percent("percent", "Share"), move |_, row| {
            row.bin().map_or(Value::Blank, |bin| {
                Value::share(bin.functions.len() as u64, total as u64)
            })
        })
        .column(Column::label("range", "Bytes"), label_cell)
        .column(
            Column::count("bytes", "Frame").for_people(),
            |frames, row| match row.function() {
                Some(function) => frames.function(function).bytes.into(),
                None => Value::Blank,
            },
        )
        .column(Column::data("from"), |_, row| row.bin().map(|bin| bin.from))
        .column(Column::data("to"), |_, row| row.bin().map(|bin| bin.to))
        .children(|_, row| match row {
            HistogramRow::Bin(bin) => bin
                .functions
                .iter()
                .copied()
                .map(HistogramRow::Function)
                .collect(),
            HistogramRow::Function(_) => Vec::new(),
        })
        .is_walked(|_, _| false)
        .link(|frames, row| Some(link_to(frames, "frames", row.function()?)))
        .finish()
}

/// The bins from the first to the last that holds a frame.
fn bins(frames: &Frames) -> Vec<SizeBin> {
    let empty = |from, to| SizeBin {
        from,
        to,
        functions: Vec::new(),
    };
    let mut bins = vec![empty(0, 0), empty(1, SMALLEST_BIN_END)];
    let mut end = SMALLEST_BIN_END;
    while end < u64::MAX {
        let from = end + 1;
        end += from;
        bins.push(empty(from, end));
    }
    for id in frames.functions_by_size() {
        let function = frames.function(id);
        if let Some(bytes) = function.bytes
            && !function.is_wrapper
        {
            let index = bins.partition_point(|bin| bin.to < bytes);
            bins[index].functions.push(id);
        }
    }
    while bins.last().is_some_and(|bin| bin.functions.is_empty()) {
        bins.pop();
    }
    bins.into_iter()
        .skip_while(|bin| bin.functions.is_empty())
        .collect()
}

fn label_cell(frames: &Frames, row: &HistogramRow) -> Value {
    match row {
        HistogramRow::Bin(bin) if bin.to == 0 => "0".into(),
        HistogramRow::Bin(bin) => format!("{} to {}", count(bin.from), count(bin.to)).into(),
        HistogramRow::Function(id) => frames.program.name(*id).clone().into(),
    }
}
