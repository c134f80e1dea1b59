//! What a timer is called, and what it is about.

use crate::symbols::signature::brief;
use crate::symbols::{Name, PairingKey, Position, file_name};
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

/// The part of a timer's label that tells it from its neighbours: a header's name, a template, a function or a pass.
pub fn gist(tree: &TimerTree, timer: TimerId, key: TimerKey) -> String {
    let name = tree.name(timer);
    let detail = tree.detail(timer);
    if key == TimerKey::Name || detail.is_empty() {
        return Name::new(name).brief();
    }
    if timer_names::is_working_pass(name) {
        return tree.pass_name(timer).to_owned();
    }
    if let Some(position) = position_of(tree, timer) {
        return position.brief();
    }
    if let Some(function) = function_of(tree, timer) {
        return function.brief();
    }
    // The detail of a timer for the whole unit is its path, or no name at all.
    if detail.starts_with(['[', '(']) || file_name(detail) != detail && !detail.contains('<') {
        return name.to_owned();
    }
    brief(detail)
}

/// What a comparison pairs a row by. `timer` is the row's own, unless the row stands for several.
pub fn pairing_key(tree: &TimerTree, timer: Option<TimerId>, label: &Value) -> PairingKey {
    // One build may spell a Windows path in another case, or with the other slash.
    if let Some(timer) = timer
        && timer_names::is_header(tree.name(timer))
    {
        let mut key = PairingKey::of_path(tree.detail(timer));
        key.name.insert_str(0, tree.name(timer));
        return key;
    }
    let position = timer.and_then(|timer| position_of(tree, timer));
    let key = match (label, &position) {
        (Value::Name(name), _) => PairingKey::of_name(name),
        // A path may hold blanks, so one that is known is taken out whole.
        (_, Some(at)) => PairingKey::of_text(&label.words().replace(&*at.file, at.file_name())),
        (_, None) => PairingKey::of_text(label.words()),
    };
    key.at(position)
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
