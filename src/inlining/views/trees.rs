//! Each function's inline tree, with the bytes of each node, and with failed attempts in place.

use std::cmp::Reverse;
use std::sync::Arc;

use super::cells::{self, mark, mark_column, why, with_reasons};
use super::code::Totals;
use super::lookalikes::{self, Lookalikes};
use super::shortcuts::{ELIMINATED, with_shortcuts};
use super::{caveats, details};
use crate::inlining::call_path::CallPath;
use crate::inlining::command::InlinesCommand;
use crate::inlining::inlines::Inlines;
use crate::inlining::joined::{Presence, TreeNode};
use crate::inlining::model::{InlineUnit, Producer};
use crate::inlining::replay::coreclr::InlineOrder;
use crate::symbols::PairingKey;
use crate::view::format::count;
use crate::view::{Column, Compared, Emphasis, InSentence, Need, Table, Tone, Value, View};

/// A call is compared with its siblings each time that it is drawn, so more than this many go without distinctions.
const MOST_SIBLINGS_COMPARED: usize = 300;

/// A printed table leaves out a copy that no remark speaks of, if its function is over this many times its size.
const MINOR_RATIO: u64 = 20;

const BEYOND_OWN_CALLS: &str =
    "Those are its own calls. The column Inlines also counts all that came along within them.";

const UNCERTAIN_PARENTS: &str =
    "A call marked ? is somewhere within its parent, but may be further down.";

const APPROXIMATE_NESTING: &str = "GCC gives no chain of call sites, so its nesting is approximate. A program built with -g settles it.";

/// The builder of a view of trees.
type TreeTable = Table<Inlines, TreeNode>;

/// The rows below a row. A report leaves out inherited subtrees, unless it is asked for them.
fn children(inlines: &Inlines, node: &TreeNode) -> Vec<TreeNode> {
    let lists_inherited = inlines.options.expand || !inlines.options.is_report;
    let mut children = inlines.trees.children(node);
    children.retain(|child| {
        inlines.is_listed(child) && (lists_inherited || inlines.trees.leads_to_own(child))
    });
    children
}

/// The roots of the trees that have something to show, and that Trees hides or does not. The largest is first.
fn roots(inlines: &Inlines, are_hidden: bool) -> Vec<TreeNode> {
    let mut chosen = inlines.chosen.to_vec();
    chosen.retain(|&tree| inlines.hides(tree) == are_hidden);
    inlines.trees.prepare(&chosen);
    let mut roots: Vec<TreeNode> = chosen
        .into_iter()
        .map(|tree| inlines.trees.root(tree))
        .collect();
    roots.retain(|root| {
        let is_dumped = root
            .call
            .as_ref()
            .is_some_and(|path| inlines.forest.caller(path).is_root);
        let is_asked_for =
            inlines.options.function.is_some() && inlines.trees.code_tree(root.tree).is_some();
        is_dumped
            || is_asked_for
            || inlines.trees.size(root) > 0
            || !children(inlines, root).is_empty()
    });
    roots.sort_by_cached_key(|root| {
        (
            inlines.trees.is_spare(root.tree),
            Reverse(inlines.trees.size(root)),
        )
    });
    roots
}

/// How many trees are hidden because their functions are in no output.
pub fn hidden_count(inlines: &Inlines) -> usize {
    roots(inlines, true).len()
}

/// Whether a row of the tree is marked `?`. Only a trace leaves parents in doubt, so other trees are not walked.
fn has_uncertain_parent(inlines: &Inlines, root: &TreeNode) -> bool {
    let is_traced = root
        .call
        .as_ref()
        .is_some_and(|path| inlines.forest.unit(path).is_trace());
    if !is_traced {
        return false;
    }
    let mut pending = children(inlines, root);
    while let Some(node) = pending.pop() {
        if cells::is_parent_uncertain(inlines, &node) {
            return true;
        }
        pending.extend(children(inlines, &node));
    }
    false
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    let roots = roots(inlines, false);
    let is_gcc = |root: &TreeNode| {
        root.call
            .as_ref()
            .is_some_and(|path| inlines.forest.unit(path).producer == Producer::Gcc)
    };
    let is_approximate = roots
        .iter()
        .any(|root| is_gcc(root) && inlines.trees.code_tree(root.tree).is_none());
    let has_uncertain_parents = roots.iter().any(|root| has_uncertain_parent(inlines, root));
    let summary = if inlines.has_remarks() {
        cells::summary(inlines, hidden_count(inlines))
    } else {
        Totals::of(inlines).summary()
    };
    let is_larger_than_its_calls = inlines.options.function.is_some()
        && inlines.has_remarks()
        && roots
            .iter()
            .map(|root| inlines.trees.size(root))
            .sum::<u64>()
            > cells::inlined_count(inlines);
    let mut table = table(inlines, roots)
        .summary(summary)
        .when_empty(why_empty(inlines))
        .incomplete_if(inlines.lacks_decisions() && !inlines.outputs.has_whole_trees())
        .notes(Tone::Warning, caveats::on_code(inlines))
        .notes(Tone::Faint, caveats::on_left_out_events(inlines))
        .notes(
            Tone::Faint,
            is_larger_than_its_calls.then_some(BEYOND_OWN_CALLS),
        )
        .notes(
            Tone::Faint,
            has_uncertain_parents.then_some(UNCERTAIN_PARENTS),
        )
        .notes(Tone::Faint, is_approximate.then_some(APPROXIMATE_NESTING));
    let mut presences = inlines
        .chosen
        .iter()
        .map(|&tree| inlines.trees.presence(tree));
    if presences.any(|presence| presence == Presence::Eliminated) {
        table = table.command(
            ELIMINATED,
            InlinesCommand::ShowEliminated(!inlines.options.eliminated),
        );
    }
    table.finish()
}

/// The trees that [`view`] hides.
pub fn eliminated(inlines: &Arc<Inlines>) -> View {
    table(inlines, roots(inlines, true))
        .summary("The trees of functions that are in no output")
        .link(|inlines, node| Some(cells::link(inlines, node)))
        .finish()
}

fn why_empty(inlines: &Inlines) -> &'static str {
    if inlines.has_remarks() {
        "Nothing is inlined."
    } else if inlines.outputs.has_debug_info {
        cells::why_nothing_is_inlined(inlines)
    } else if inlines.outputs.has_wasm {
        "The trees of WebAssembly come only from remarks, and none are loaded; the view code has each function's bytes."
    } else {
        "No remarks and no debug information are loaded. Build with -g for the trees; the view code has each function's bytes."
    }
}

fn table(inlines: &Arc<Inlines>, roots: Vec<TreeNode>) -> TreeTable {
    let is_single = roots.len() == 1;
    let top = Lookalikes::of(roots.iter().map(|root| cells::appearance(inlines, root)));
    let mut bytes = Column::size("bytes", "Bytes")
        .for_people()
        .in_sentence(InSentence::Omitted)
        .compared(Compared::Alongside);
    bytes.need = Need::IfRoom;
    let table = Table::new(inlines, roots)
        .open_levels(usize::from(is_single))
        .column(
            Column::count("size", "Inlines").bar().for_people(),
            size_cell,
        )
        .column(bytes.hidden_if(!has_bytes(inlines)), bytes_cell)
        .column(mark_column(), mark)
        .column(Column::symbol("Function"), |inlines, node| {
            inlines.trees.name(node).clone()
        })
        .column(lookalikes::column(), move |inlines, node| {
            distinction(inlines, &top, node)
        })
        .column(
            Column::text("why", "Cost or reason")
                .for_people()
                .filtered(),
            why,
        );
    let table = with_order_columns(inlines, table)
        .column(
            Column::renumbered_id()
                .optional()
                .filtered()
                .hidden_if(!inlines.options.is_report || !inlines.has_remarks()),
            |inlines, node| inlines.trees.id(node),
        )
        .column(
            Column::text("where", "Where").for_people().optional(),
            |inlines, node| match inlines.trees.position(node) {
                Some(position) => Some(Value::from(position)),
                None => cells::site(inlines, node.call.as_ref()?).map(Value::from),
            },
        );
    let table = with_data_columns(table)
        .children(children)
        .is_walked(|inlines, node| inlines.options.expand || inlines.trees.leads_to_own(node))
        .is_indexed(|_, node| node.is_root())
        .is_minor(is_minor)
        .key(|inlines, node| inlines.trees.key(node))
        .pairing_key(pairing_key)
        .emphasis(emphasis)
        .position(|inlines, node| inlines.trees.position(node))
        .details(details::of);
    let mut table = with_reasons(inlines, table, |node| Some(node));
    if inlines.can_show_flips() {
        table = table.counts_flips();
    }
    with_shortcuts(inlines, with_appended_columns(inlines, table), |node| {
        Some(node)
    })
}

/// Adds CoreCLR's two orders of a method's inlines.
fn with_order_columns(inlines: &Inlines, table: TreeTable) -> TreeTable {
    let lacks_coreclr = !inlines.has_unit(|unit| unit.is_coreclr() && !unit.is_trace());
    let column = |key, title| {
        Column::count(key, title)
            .compared(Compared::Not)
            .hidden_if(lacks_coreclr)
    };
    let cell = |number: fn(InlineOrder) -> Value| {
        move |inlines: &Inlines, node: &TreeNode| {
            let order = node
                .call
                .as_ref()
                .and_then(|path| cells::order(inlines, path));
            order.map_or(Value::Blank, number)
        }
    };
    table
        .column(
            column("depth_first", "DFS"),
            cell(|order| order.depth_first.into()),
        )
        .column(
            column("breadth_first", "BFS"),
            cell(|order| order.breadth_first.into()),
        )
}

/// Adds the columns that only JSON and CSV have.
fn with_data_columns(table: TreeTable) -> TreeTable {
    let hex = |number: Option<u32>| number.map(|number| format!("{number:08x}"));
    table
        .column(Column::data("location"), |inlines, node| {
            inlines.trees.position(node)
        })
        .column(Column::data("site"), |inlines, node| {
            inlines
                .trees
                .decision(node)?
                .site
                .as_deref()
                .map(Value::text)
        })
        .column(Column::data("site_inferred"), |inlines, node| {
            Some(inlines.trees.decision(node)?.is_site_inferred)
        })
        .column(Column::data("offset"), |inlines, node| {
            inlines.trees.decision(node)?.offset
        })
        .column(Column::data("token"), move |inlines, node| {
            hex(inlines.forest.function(node.call.as_ref()?).method.token)
        })
        .column(Column::data("hash"), move |inlines, node| {
            hex(inlines.forest.function(node.call.as_ref()?).method.hash)
        })
        .column(cells::verdict_column("inlined"), cells::verdict)
        .column(Column::data("inherited"), |inlines, node| {
            (!node.is_root()).then(|| inlines.trees.is_inherited(node))
        })
        .column(
            Column::count("inlines", "Inlines").hidden_if(true),
            known_size,
        )
        .column(Column::data("data"), data_cell)
        .column(Column::data("unit"), |inlines, node| {
            Some(Value::text(&inlines.forest.unit(root_path(node)?).path))
        })
}

/// Adds the columns for programs that came after the first release.
fn with_appended_columns(inlines: &Inlines, table: TreeTable) -> TreeTable {
    let outputs = &inlines.outputs;
    let bytes = cells::bytes_column("bytes", "Bytes", has_bytes(inlines));
    let self_bytes = cells::bytes_column("self_bytes", "Own bytes", outputs.has_whole_trees());
    table
        .column(Column::data("unit_inferred").appended(), |inlines, node| {
            Some(inlines.forest.unit(root_path(node)?).is_inferred)
        })
        .column(Column::data("source").appended(), |inlines, node| {
            let source = cells::source_file(inlines, node).filter(|_| node.is_root())?;
            Some(Value::text(source))
        })
        .column(bytes.hidden_if(true), bytes_cell)
        .column(self_bytes.hidden_if(true), self_bytes_cell)
        .column(Column::data("in_output").appended(), |inlines, node| {
            let presence = inlines.trees.presence(node.tree);
            (node.is_root() && presence != Presence::Unknown)
                .then_some(presence != Presence::Eliminated)
        })
}

/// The tree of remarks of a root.
fn root_path(node: &TreeNode) -> Option<&CallPath> {
    node.call.as_ref().filter(|_| node.is_root())
}

/// What tells a row from its siblings. `top` are the rows of the top level.
fn distinction(inlines: &Inlines, top: &Lookalikes, node: &TreeNode) -> Option<Value> {
    let own = cells::appearance(inlines, node);
    if node.is_root() {
        return top.distinction(&own);
    }
    let parent = inlines.trees.parent(node);
    if inlines.trees.breadth(&parent) > MOST_SIBLINGS_COMPARED {
        return None;
    }
    // Siblings are all of one unit, even where their remarks are from several.
    let look = |sibling: &TreeNode| lookalikes::Appearance {
        origin: own.origin.clone(),
        ..cells::appearance(inlines, sibling)
    };
    Lookalikes::of(children(inlines, &parent).iter().map(look)).distinction(&own)
}

/// The inlines below a node, unless a trace leaves that open.
fn known_size(inlines: &Inlines, node: &TreeNode) -> Option<u64> {
    let is_unknown = match &node.call {
        Some(path) if node.is_root() => inlines.forest.unit(path).gaps.lacks_decisions,
        _ => {
            inlines.trees.is_inlined(node)
                && cells::jitted(inlines, node).is_some_and(|code| code.is_flat)
        }
    };
    (!is_unknown).then(|| inlines.trees.size(node))
}

/// A function's inlines, or faintly how many more a call brings along.
fn size_cell(inlines: &Inlines, node: &TreeNode) -> Value {
    let Some(size) = known_size(inlines, node) else {
        return if node.is_root() {
            Value::Unknown
        } else {
            Value::toned("", Tone::Faint)
        };
    };
    if node.is_root() {
        Value::from(size)
    } else if size > 0 {
        Value::toned(format!("+{}", count(size)), Tone::Faint)
    } else {
        Value::toned("", Tone::Faint)
    }
}

fn has_bytes(inlines: &Inlines) -> bool {
    !inlines.outputs.is_empty() || inlines.has_unit(InlineUnit::is_trace)
}

/// The bytes of a node. They are unknown, and not just absent, where other trees have theirs.
fn bytes_cell(inlines: &Inlines, node: &TreeNode) -> Value {
    if let Some(code) = cells::jitted(inlines, node) {
        return if node.is_root() {
            code.code_bytes.into()
        } else {
            Value::Blank
        };
    }
    if let Some(bytes) = inlines.trees.bytes(node) {
        return bytes.into();
    }
    let should_have_bytes = if node.is_root() {
        !inlines.outputs.is_empty()
    } else {
        inlines.outputs.has_debug_info && inlines.trees.is_inlined(node)
    };
    if should_have_bytes && inlines.trees.presence(node.tree) != Presence::Eliminated {
        Value::Unknown
    } else {
        Value::Blank
    }
}

fn self_bytes_cell(inlines: &Inlines, node: &TreeNode) -> Value {
    match bytes_cell(inlines, node) {
        Value::Blank => Value::Blank,
        _ => inlines.trees.self_bytes(node).into(),
    }
}

fn is_minor(inlines: &Inlines, node: &TreeNode) -> bool {
    let bytes = |node: &TreeNode| inlines.trees.bytes(node).unwrap_or(0);
    node.call.is_none()
        && !inlines.options.expand
        && !inlines.has_remarks()
        && bytes(node) * MINOR_RATIO < bytes(&inlines.trees.root(node.tree))
}

fn emphasis(inlines: &Inlines, node: &TreeNode) -> Emphasis {
    let trees = &inlines.trees;
    let is_unused = trees.presence(node.tree) == Presence::Eliminated || trees.is_spare(node.tree);
    let is_empty = node.call.is_none() && trees.bytes(node) == Some(0);
    if trees.is_inherited(node) || (is_unused && node.is_root()) || is_empty {
        Emphasis::Dim
    } else {
        Emphasis::Normal
    }
}

fn data_cell(inlines: &Inlines, node: &TreeNode) -> Option<Value> {
    let record = |datum: details::Datum| {
        Value::Record(vec![
            ("name", datum.name.into()),
            ("value", datum.value.into()),
            ("change", datum.change.into()),
        ])
    };
    let data = details::data(inlines, node.call.as_ref()?)?;
    Some(data.into_iter().map(record).collect())
}

fn pairing_key(inlines: &Inlines, node: &TreeNode) -> PairingKey {
    let mut key = cells::function_key(inlines, node).at(inlines.trees.position(node));
    key.tie_breaker = cells::unit_file_name(inlines, node);
    if let Some(decision) = inlines.trees.decision(node)
        && let Some(offset) = decision.offset
    {
        key.order.push(offset);
    }
    key
}
