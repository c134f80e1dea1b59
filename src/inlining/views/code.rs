//! Each function of the outputs, with its bytes of code.

use std::cmp::Reverse;
use std::sync::Arc;

use super::lookalikes::{self, Appearance, Lookalikes};
use super::{caveats, cells, details};
use crate::binary::inlined::{CodeFunction, CodeTree};
use crate::inlining::inlines::Inlines;
use crate::inlining::joined::TreeNode;
use crate::inlining::outputs::{CodePlace, OutputFunctionId};
use crate::view::format::{counted, share, size};
use crate::view::{Column, Compared, Details, Emphasis, Line, Table, Tone, Value, View};

/// Code without debug information is not mentioned if the whole is this many times its size. Start-up code never has any.
const NEGLIGIBLE_RATIO: u64 = 20;

/// The code of all functions that are shown.
pub struct Totals {
    pub functions: usize,
    /// `None` if no output is loaded.
    pub bytes: Option<u64>,
    /// `None` without debug information.
    pub inlined: Option<u64>,
    /// The bytes that no debug information covers.
    pub uncovered: u64,
}

impl Totals {
    pub fn of(inlines: &Inlines) -> Self {
        let outputs = &inlines.outputs;
        let functions = inlines.output_functions();
        let mut bytes: u64 = 0;
        let mut inlined: u64 = 0;
        let mut uncovered: u64 = 0;
        for &id in &functions {
            let own = outputs.bytes(CodePlace::root(id)).unwrap_or(0);
            bytes = bytes.saturating_add(own);
            match outputs.tree(id) {
                Some(tree) => inlined += tree.inlined_bytes(),
                None => uncovered = uncovered.saturating_add(own),
            }
        }
        Totals {
            functions: functions.len(),
            bytes: (!outputs.is_empty()).then_some(bytes),
            inlined: outputs.has_debug_info.then_some(inlined),
            uncovered,
        }
    }

    pub fn summary(&self) -> String {
        let Some(bytes) = self.bytes else {
            return String::new();
        };
        let mut summary = format!("{} in {}", size(bytes), counted(self.functions, "function"));
        if let Some(inlined) = self.inlined {
            summary += &format!(", {} of it inlined", share(inlined, bytes));
            if self.uncovered > bytes / NEGLIGIBLE_RATIO {
                summary += &format!(
                    "; {} has no debug information",
                    share(self.uncovered, bytes)
                );
            }
        }
        summary
    }
}

fn code<'a>(inlines: &'a Inlines, id: &OutputFunctionId) -> &'a CodeFunction {
    &inlines.outputs.functions[*id].code
}

fn root(inlines: &Inlines, id: &OutputFunctionId) -> TreeNode {
    inlines.trees.at(CodePlace::root(*id))
}

fn appearance(inlines: &Inlines, id: &OutputFunctionId) -> Appearance {
    Appearance {
        name: code(inlines, id).name.clone(),
        position: code(inlines, id).position(),
        ..cells::appearance(inlines, &root(inlines, id))
    }
}

/// The key of a function's row.
pub fn key(inlines: &Inlines, id: &OutputFunctionId) -> String {
    inlines.trees.key(&root(inlines, id))
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    let outputs = &inlines.outputs;
    let mut functions = inlines.listed_functions();
    functions.sort_by_key(|&id| {
        (
            outputs.functions[id].is_spare,
            Reverse(outputs.bytes(CodePlace::root(id))),
        )
    });
    let mut inlined = Column::size("inlined_bytes", "Inlined")
        .optional()
        .hidden_if(!outputs.has_debug_info);
    if !outputs.has_whole_trees() {
        inlined = inlined.compared(Compared::Not);
    }
    let distinctions = Lookalikes::lazily(|inlines: &Inlines| {
        let functions = inlines.listed_functions();
        functions.iter().map(|id| appearance(inlines, id)).collect()
    });
    Table::new(inlines, functions)
        .summary(Totals::of(inlines).summary())
        .when_empty(cells::NO_CODE)
        .incomplete_if(outputs.is_empty())
        .notes(Tone::Warning, caveats::on_code(inlines))
        .notes(Tone::Faint, caveats::on_spare_objects(inlines))
        .column(Column::size("code_bytes", "Code").bar(), |inlines, &id| {
            inlines.outputs.bytes(CodePlace::root(id))
        })
        .column(inlined, |inlines, &id| {
            inlines.outputs.tree(id).map(CodeTree::inlined_bytes)
        })
        .column(Column::symbol("Function"), |inlines, id| {
            code(inlines, id).name.clone()
        })
        .column(lookalikes::column(), move |inlines, id| {
            distinctions(inlines, appearance(inlines, id))
        })
        .column(
            Column::text("location", "Where").optional().filtered(),
            |inlines, id| code(inlines, id).position(),
        )
        .column(Column::data("cold_bytes"), |inlines, id| {
            code(inlines, id).cold_bytes
        })
        .column(Column::data("output").filtered(), |inlines, &id| {
            Value::text(&inlines.outputs.functions[id].output)
        })
        .column(Column::data("is_counted"), |inlines, &id| {
            !inlines.outputs.functions[id].is_spare
        })
        .key(key)
        .emphasis(|inlines, &id| {
            if inlines.outputs.functions[id].is_spare {
                Emphasis::Dim
            } else {
                Emphasis::Normal
            }
        })
        .link(|inlines, id| {
            let root = root(inlines, id);
            (inlines.trees.size(&root) > 0).then(|| cells::link(inlines, &root))
        })
        .position(|inlines, id| code(inlines, id).position())
        .details(function_details)
        .finish()
}

pub fn function_details(inlines: &Inlines, id: &OutputFunctionId) -> Details {
    let trees = &inlines.trees;
    let root = root(inlines, id);
    let mut details = details::of(inlines, &root);
    let aliases = code(inlines, id).aliases.iter();
    details.list(
        "Also named",
        aliases.map(|name| Line::item(name.symbol(), "")),
    );
    let mut copies = trees.children(&root);
    copies.retain(|node| trees.bytes(node) > Some(0));
    copies.sort_by_key(|node| Reverse(trees.bytes(node)));
    let line = |node: &TreeNode| {
        Line::function(trees.name(node), size(trees.bytes(node).unwrap_or(0)))
            .link(cells::link(inlines, node))
            .at(trees.position(node))
    };
    details.list("Inlined here", copies.iter().map(line));
    details
}
