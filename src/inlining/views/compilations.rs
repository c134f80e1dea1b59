//! Each compilation in a trace of the .NET runtime, with its bytes of code and its time.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{caveats, cells, details, lookalikes};
use crate::inlining::call_path::CallPath;
use crate::inlining::inlines::Inlines;
use crate::inlining::jitted::JittedCode;
use crate::inlining::joined::TreeNode;
use crate::view::format::{counted, seconds, size};
use crate::view::{Column, Compared, Emphasis, InSentence, Kind, Shown, Table, Tone, Value, View};

/// The key of the column that holds the bytes of those compilations that no later tier has replaced.
pub const FINAL_BYTES: &str = "final_bytes";

const NO_TRACE: &str = "No trace of the .NET runtime is loaded. `passlens flags dotnet` prints the environment for one.";

pub fn view(inlines: &Arc<Inlines>) -> View {
    let mut paths: Vec<CallPath> = inlines
        .roots
        .iter()
        .map(|&root| CallPath::of_root(root))
        .collect();
    paths.retain(|path| inlines.forest.caller(path).jitted.is_some());
    let mut roots: Vec<TreeNode> = paths
        .iter()
        .map(|path| inlines.trees.of_call(path))
        .collect();
    roots.sort_by_key(|root| {
        Reverse(cells::jitted(inlines, root).map(|code| (code.is_final, code.code_bytes)))
    });

    let figure = |get: fn(&JittedCode) -> Value| {
        move |inlines: &Inlines, root: &TreeNode| cells::jitted(inlines, root).map(get)
    };
    let final_bytes = Column {
        shown: Shown::Nowhere,
        ..Column::size(FINAL_BYTES, "Code").compared(Compared::Not)
    };
    let top = lookalikes::Lookalikes::of(roots.iter().map(|root| cells::appearance(inlines, root)));
    let summary = summary(inlines, &roots);
    let is_empty = roots.is_empty();
    Table::new(inlines, roots)
        .summary(summary)
        .when_empty(NO_TRACE)
        .incomplete_if(is_empty)
        .notes(Tone::Warning, caveats::on_missing_methods(inlines))
        .column(
            Column::size("code_bytes", "Code").bar(),
            figure(|code| code.code_bytes.into()),
        )
        .column(
            Column::size("il_bytes", "IL")
                .optional()
                .in_sentence(InSentence::Omitted),
            figure(|code| code.il_bytes.into()),
        )
        .column(
            // Every method's time differs a little between runs, which would bury the code that changed.
            Column::new(Kind::Seconds, "time", "JIT time").compared(Compared::Alongside),
            figure(|code| code.seconds.into()),
        )
        .column(Column::symbol("Method"), |inlines, root| {
            inlines.trees.name(root).clone()
        })
        .column(lookalikes::column(), move |inlines, root| {
            top.distinction(&cells::appearance(inlines, root))
        })
        .column(Column::text("tier", "Tier").filtered(), cells::tier)
        .column(
            Column::data("is_final"),
            figure(|code| code.is_final.into()),
        )
        .column(
            final_bytes,
            figure(|code| {
                if code.is_final {
                    code.code_bytes.into()
                } else {
                    Value::Blank
                }
            }),
        )
        .column(Column::data("output"), |inlines, root| {
            cells::unit_name(inlines, root).map(|path| Value::text(path))
        })
        .key(|inlines, root| inlines.trees.key(root))
        .pairing_key(cells::function_key)
        .emphasis(|inlines, root| match cells::jitted(inlines, root) {
            Some(code) if !code.is_final => Emphasis::Dim,
            _ => Emphasis::Normal,
        })
        .link(|inlines, root| Some(cells::link(inlines, root)))
        .details(details::of)
        .finish()
}

fn summary(inlines: &Inlines, roots: &[TreeNode]) -> String {
    let mut bytes = 0;
    let mut time = 0.0;
    for code in roots.iter().filter_map(|root| cells::jitted(inlines, root)) {
        bytes += u64::from(code.code_bytes);
        time += code.seconds;
    }
    let compilations = counted(roots.len(), "compilation");
    format!("{} from {compilations}, in {}", size(bytes), seconds(time))
}
