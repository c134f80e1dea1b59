//! What a timer is called, and what it is about.

use crate::symbols::{Name, Position};
use crate::timing::functions::subject;
use crate::timing::tree::{TimerId, Tree};
use crate::view::Value;

/// `OptFunction parse`. The raw spelling keeps the symbol, for `--raw-names` and for searching.
pub fn label(tree: &Tree, timer: TimerId, with_detail: bool) -> Value {
    let (name, detail) = (tree.name(timer), tree.detail(timer));
    if !with_detail || detail.is_empty() {
        return if name.starts_with('_') {
            Name::new(name).into()
        } else {
            Value::text(name)
        };
    }
    match subject(tree, timer).filter(|symbol| symbol.starts_with(['_', '?'])) {
        Some(symbol) => Name::shown_as(
            &format!("{name} {detail}"),
            &format!("{name} {}", Name::new(symbol).brief()),
        )
        .into(),
        None => format!("{name} {detail}").into(),
    }
}

/// The argument of the command that shows its callers and callees.
pub fn focus(tree: &Tree, timer: TimerId, with_detail: bool) -> String {
    if with_detail {
        format!("{}\t{}", tree.name(timer), tree.detail(timer))
    } else {
        tree.name(timer).into()
    }
}

/// A symbol in the back end, a qualified name in the front end.
pub fn function_of(tree: &Tree, timer: TimerId) -> Option<Name> {
    let is_front_end = matches!(
        tree.name(timer),
        "InstantiateFunction" | "CodeGen Function" | "ParseFunctionDefinition" | "ParseTemplate"
    );
    subject(tree, timer)
        .or(is_front_end.then(|| tree.detail(timer)))
        .filter(|name| !name.is_empty())
        .map(Name::new)
}

pub fn position_of(tree: &Tree, timer: TimerId) -> Option<Position> {
    let position = Position::parse(
        tree.detail(timer)
            .split(" <Spelling=")
            .next()
            .unwrap_or_default(),
    );
    (tree.name(timer) == "Source" || position.line > 0).then_some(position)
}
