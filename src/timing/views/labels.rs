//! What a timer is called, and what it is about.

use crate::symbols::{Name, Position};
use crate::timing::timer_names;
use crate::timing::tree::{TimerId, TimerKey, TimerTree};
use crate::view::Value;

/// A label such as `OptFunction parse`. Its raw form keeps the symbol, for `--raw-names` and for searching.
pub fn timer_label(tree: &TimerTree, timer: TimerId, key: TimerKey) -> Value {
    let name = tree.name(timer);
    let detail = tree.detail(timer);
    if key == TimerKey::Name || detail.is_empty() {
        // The frames of folded stacks may be mangled symbols.
        if name.starts_with('_') {
            return Name::new(name).into();
        }
        return Value::text(name);
    }
    let raw = format!("{name} {detail}");
    match tree.compiled_symbol(timer) {
        Some(symbol) if symbol.starts_with(['_', '?']) => {
            let readable = format!("{name} {}", Name::new(symbol).brief());
            Name::shown_as(&raw, &readable).into()
        }
        _ => raw.into(),
    }
}

/// The function that a timer worked on: a symbol in the back end, and a qualified name in the front end.
pub fn function_of(tree: &TimerTree, timer: TimerId) -> Option<Name> {
    let function = match tree.compiled_symbol(timer) {
        Some(symbol) => symbol,
        None if timer_names::is_front_end_function(tree.name(timer)) => tree.detail(timer),
        None => return None,
    };
    if function.is_empty() {
        return None;
    }
    Some(Name::new(function))
}

/// The header or the place in the source that a timer's detail names.
pub fn position_of(tree: &TimerTree, timer: TimerId) -> Option<Position> {
    let position = Position::parse(timer_names::without_macro_spelling(tree.detail(timer)));
    let is_position = timer_names::is_header(tree.name(timer)) || position.line > 0;
    is_position.then_some(position)
}
