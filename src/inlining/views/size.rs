//! The inlined functions by their bytes over all copies. Each opens to where its copies are.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Totals;
use super::lookalikes::{self, Appearance, Lookalikes};
use super::shortcuts::with_shortcuts;
use super::{caveats, cells, details};
use crate::inlining::inlined_functions::InlinedFunction;
use crate::inlining::inlines::Inlines;
use crate::inlining::joined::{TreeNode, stem};
use crate::inlining::outputs::{CodePlace, OutputFunctionId};
use crate::inlining::site::is_mangled;
use crate::lazy::Lazy;
use crate::symbols::{Name, Position};
use crate::view::format::{count, counted, size};
use crate::view::{Column, Details, Line, Table, Tone, Value, View};

const PLAIN_NAMES: &str = "Some functions have neither a symbol nor a line here, so those of one name share a row. Add -fdebug-info-for-profiling, or use -g.";

/// Overloads look alike and share no line. Finding them takes names demangled, so only these top rows are searched.
const ROWS_COMPARED_BY_NAME: usize = 1000;

/// A row of the view.
enum SizeRow {
    /// An inlined function, by its index.
    Function(usize),
    Copy(TreeNode),
}

impl SizeRow {
    fn function<'a>(&self, inlines: &'a Inlines) -> Option<&'a InlinedFunction> {
        match self {
            SizeRow::Function(index) => inlines.inlined_functions().get(*index),
            SizeRow::Copy(_) => None,
        }
    }

    fn copy(&self) -> Option<&TreeNode> {
        match self {
            SizeRow::Function(_) => None,
            SizeRow::Copy(node) => Some(node),
        }
    }

    /// What `of_function` or `of_copy` says of the row, whichever it is.
    fn either<T>(
        &self,
        inlines: &Inlines,
        of_function: impl FnOnce(&InlinedFunction) -> T,
        of_copy: impl FnOnce(&TreeNode) -> T,
    ) -> T {
        match self {
            SizeRow::Function(index) => of_function(&inlines.inlined_functions()[*index]),
            SizeRow::Copy(node) => of_copy(node),
        }
    }

    /// The inlined function, or the function that holds the copy.
    fn name(&self, inlines: &Inlines) -> Name {
        self.either(
            inlines,
            |function| function.name.clone(),
            |node| inlines.trees.caller(node).clone(),
        )
    }

    fn position(&self, inlines: &Inlines) -> Option<Position> {
        self.either(inlines, definition, |node| inlines.trees.position(node))
    }
}

/// Where the function is defined, unless its row adds up several.
fn definition(function: &InlinedFunction) -> Option<Position> {
    match function.definitions.as_slice() {
        [only] => Some(only.clone()),
        _ => None,
    }
}

/// The warning on a row that adds up several functions, or that may.
fn namesakes(function: &InlinedFunction) -> Option<Value> {
    let text = match function.definitions.len() {
        0 if function.is_ambiguous && function.copies.len() > 1 => "may be several".into(),
        0 | 1 => return None,
        count => format!("{count} statics"),
    };
    Some(Value::toned(text, Tone::Warning))
}

/// Whether a row may hold several functions for want of a flag. Those that a compiler makes up never have a line.
fn may_be_several(inlines: &Inlines, function: &InlinedFunction) -> bool {
    let lacks_declarations = |place: &CodePlace| {
        let tree = inlines.outputs.tree(place.function);
        tree.is_some_and(|tree| !tree.unit.has_declarations)
    };
    function.is_ambiguous
        && function.definitions.is_empty()
        && function.copies.iter().any(lacks_declarations)
}

fn appearance(inlines: &Inlines, index: usize) -> Appearance {
    let function = &inlines.inlined_functions()[index];
    Appearance {
        name: function.name.clone(),
        caller: None,
        position: definition(function).filter(|_| index >= ROWS_COMPARED_BY_NAME),
        origin: None,
    }
}

/// The key of a function's row.
pub fn key(function: &InlinedFunction) -> String {
    match definition(function).filter(|_| function.is_ambiguous) {
        Some(position) => format!("{} {}", function.name.symbol(), position.brief()),
        None => function.name.symbol().into(),
    }
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    inlines.trees.prepare(&inlines.chosen);
    let functions = inlines.inlined_functions();
    let has_plain_names = functions
        .iter()
        .any(|function| may_be_several(inlines, function));
    let distinctions = Lookalikes::lazily(|inlines: &Inlines| {
        let indices = 0..inlines.inlined_functions().len();
        indices.map(|index| appearance(inlines, index)).collect()
    });
    let stems = Lazy::new();
    let table = Table::new(inlines, (0..functions.len()).map(SizeRow::Function))
        .summary(Totals::of(inlines).summary())
        .when_empty(cells::why_nothing_is_inlined(inlines))
        .incomplete_if(!inlines.outputs.has_whole_trees())
        .notes(Tone::Warning, caveats::on_code(inlines))
        .notes(Tone::Faint, caveats::on_spare_objects(inlines))
        .notes(Tone::Faint, has_plain_names.then_some(PLAIN_NAMES))
        .column(Column::size("bytes", "Bytes").bar(), |inlines, row| {
            row.either(
                inlines,
                |function| Some(function.bytes),
                |node| inlines.trees.bytes(node),
            )
        })
        .column(
            Column::size("self_bytes", "Own").optional(),
            |inlines, row| {
                row.either(
                    inlines,
                    |function| Some(function.self_bytes),
                    |node| inlines.trees.self_bytes(node),
                )
            },
        )
        .column(Column::count("copies", "Copies"), |inlines, row| {
            row.either(
                inlines,
                |function| function.copies.len().into(),
                |_| Value::Blank,
            )
        })
        .column(
            Column::symbol("Inlined function, and where"),
            |inlines, row| row.name(inlines),
        )
        .column(lookalikes::column(), move |inlines, row| match row {
            SizeRow::Function(index) => namesakes(&inlines.inlined_functions()[*index])
                .or_else(|| distinctions(inlines, appearance(inlines, *index))),
            SizeRow::Copy(node) => way_in(inlines, node),
        })
        .column(
            Column::text("location", "Where").optional().filtered(),
            |inlines, row| row.position(inlines),
        )
        .column(Column::renumbered_id().hidden_if(true), |inlines, row| {
            Some(inlines.trees.id(row.copy()?))
        })
        .children(copies)
        .has_children(|_, row| row.copy().is_none())
        .is_walked(|inlines, _| inlines.options.expand)
        .is_indexed(move |inlines, row| {
            // A plain name would hide the function that has it, from whoever looks for that by its plain name.
            let is_known = |name| {
                stems
                    .get_or_init_serially(|| known_stems(inlines))
                    .contains(&stem(name))
            };
            row.function(inlines)
                .is_some_and(|function| !function.is_ambiguous || !is_known(&function.name))
        })
        .key(|inlines, row| row.either(inlines, key, |node| inlines.trees.key(node)))
        .link(|inlines, row| Some(cells::link(inlines, row.copy()?)))
        .position(|inlines, row| row.position(inlines))
        .details(|inlines, row| {
            row.either(
                inlines,
                |function| function_details(inlines, function),
                |node| copy_details(inlines, node),
            )
        });
    with_shortcuts(inlines, table, SizeRow::copy).finish()
}

/// The own names of all functions that are known by more than that.
fn known_stems(inlines: &Inlines) -> FxHashSet<String> {
    let in_outputs = inlines
        .outputs
        .functions
        .iter()
        .map(|function| &function.code.name);
    let inlined = inlines
        .inlined_functions()
        .iter()
        .map(|function| &function.name);
    let remarked = inlines
        .forest
        .units
        .iter()
        .flat_map(|unit| &unit.functions)
        .map(|function| &function.name);
    let names: FxHashSet<&Name> = in_outputs.chain(inlined).chain(remarked).collect();
    let says_more = |name: &&Name| {
        is_mangled(name.symbol()) || name.symbol().contains("::") || name.symbol().contains(' ')
    };
    names.into_iter().filter(says_more).map(stem).collect()
}

fn copies(inlines: &Inlines, row: &SizeRow) -> Vec<SizeRow> {
    let mut places = row
        .function(inlines)
        .map_or(Vec::new(), |function| function.copies.clone());
    places.sort_by_key(|&place| Reverse(inlines.outputs.bytes(place)));
    let copy = |place| SizeRow::Copy(inlines.trees.at(place));
    places.into_iter().map(copy).collect()
}

/// The inlines that a copy came in through, the outermost first.
fn chain(inlines: &Inlines, node: &TreeNode) -> Vec<TreeNode> {
    let upwards = std::iter::successors(Some(inlines.trees.parent(node)), |node| {
        Some(inlines.trees.parent(node))
    });
    let mut chain: Vec<TreeNode> = upwards.take_while(|node| !node.is_root()).collect();
    chain.reverse();
    chain
}

/// What tells the copies in one function apart: its own line that brought each in.
fn way_in(inlines: &Inlines, node: &TreeNode) -> Option<Value> {
    let position = inlines.trees.position(chain(inlines, node).first()?)?;
    Some(Value::toned(
        format!("from line {}", position.line),
        Tone::Faint,
    ))
}

fn copy_details(inlines: &Inlines, node: &TreeNode) -> Details {
    let trees = &inlines.trees;
    let mut details = details::of(inlines, node);
    let mut holders = chain(inlines, node);
    holders.insert(0, trees.root(node.tree));
    let calls = holders.iter().skip(1).chain([node]);
    let line = |(holder, call): (&TreeNode, &TreeNode)| {
        let position = trees.position(call);
        Line::function(
            trees.name(holder),
            position.as_ref().map(Position::brief).unwrap_or_default(),
        )
        .link(cells::link(inlines, call))
        .at(position)
    };
    let lines: Vec<Line> = holders.iter().zip(calls).map(line).collect();
    details.list("Inlined through", lines.into_iter());
    details
}

fn function_details(inlines: &Inlines, function: &InlinedFunction) -> Details {
    let outputs = &inlines.outputs;
    let mut details = Details::titled(function.name.readable());
    let copies = function.copies.len() as u64;
    details.field(
        "Code",
        format!(
            "{}, of which {} its own",
            details::bytes(function.bytes),
            count(function.self_bytes)
        ),
    );
    let sizes = || {
        function
            .copies
            .iter()
            .filter_map(|&place| outputs.bytes(place))
    };
    match (sizes().min(), sizes().max()) {
        (Some(least), Some(most)) if least < most => {
            details.field(
                "Copies",
                format!(
                    "{}, from {} to {}",
                    count(copies),
                    count(least),
                    details::bytes(most)
                ),
            );
        }
        _ => details.field("Copies", count(copies)),
    }
    for position in &function.definitions {
        details.push(Line::field("Defined", position.to_string()).at(Some(position.clone())));
    }
    if function.definitions.len() > 1 {
        details.say(
            Tone::Warning,
            "Static functions of several files have this symbol, and the row adds them up.",
        );
    }

    let mut by_holder = FxHashMap::<OutputFunctionId, Vec<CodePlace>>::default();
    for &place in &function.copies {
        by_holder.entry(place.function).or_default().push(place);
    }
    let mut holders: Vec<Vec<CodePlace>> = by_holder.into_values().collect();
    holders.sort_by_cached_key(|places| {
        (
            Reverse(outputs.bytes_once(places.iter().copied())),
            places[0],
        )
    });
    let line = |places: &Vec<CodePlace>| {
        let first = inlines.trees.at(places[0]);
        let mut trail = size(outputs.bytes_once(places.iter().copied()));
        if places.len() > 1 {
            trail = format!("{}× {trail}", count(places.len() as u64));
        }
        Line::function(inlines.trees.caller(&first), trail)
            .link(cells::link(inlines, &first))
            .at(inlines.trees.position(&first))
    };
    details.list(
        format!("Inlined into {}", counted(holders.len(), "function")),
        holders.iter().map(line),
    );
    details
}
