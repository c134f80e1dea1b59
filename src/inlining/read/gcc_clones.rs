//! The functions that GCC's clones were made from.
//!
//! Between its two inliners GCC may replace `int Queue::drain(int)` with `drain.isra`, which has neither scope nor
//! parameters. The verdicts on one call then come under two names.

use rustc_hash::FxHashMap;

use super::gcc_message::{GccMessage, GccNode};
use crate::symbols::signature::{Signature, last_part};
use crate::symbols::without_clone_suffix;

/// The name before a clone's suffix. A `.part` is no clone of the whole, since the rest of its function calls it.
fn stem_of_clone(name: &str) -> Option<&str> {
    let stem = without_clone_suffix(name);
    (stem.len() < name.len() && !name.contains(".part")).then_some(stem)
}

/// What a clone's name keeps of a function's.
fn stem_of_function(name: &str) -> &str {
    let name = name.split_once(" [with ").map_or(name, |(name, _)| name);
    let last = last_part(Signature::of(name).path);
    if last.starts_with("operator") {
        return last;
    }
    last.split_once('<').map_or(last, |(stem, _)| stem)
}

/// Whether a clone's stem is GCC's own for a constructor or a destructor, such as `__ct_base `.
fn is_special(stem: &str) -> bool {
    stem.starts_with("__ct") || stem.starts_with("__dt")
}

/// The full names in a log, by all that may tie a clone to them.
#[derive(Default)]
struct FullNames<'a> {
    stems: FxHashMap<&'a str, &'a str>,
    by_number: FxHashMap<(u32, &'a str), &'a str>,
    /// By the call's place and its caller.
    by_call: FxHashMap<(&'a str, &'a str), Vec<&'a str>>,
    by_place: FxHashMap<(&'a str, &'a str), &'a str>,
    /// `None` where several functions have the stem.
    by_stem: FxHashMap<&'a str, Option<&'a str>>,
}

impl<'a> FullNames<'a> {
    fn learn(&mut self, message: &GccMessage<'a>) {
        for node in [message.caller, message.callee] {
            if stem_of_clone(node.name).is_some() {
                continue;
            }
            let stem = *self
                .stems
                .entry(node.name)
                .or_insert_with(|| stem_of_function(node.name));
            if let Some(number) = node.number {
                self.by_number.insert((number, stem), node.name);
            }
            self.by_place.insert((message.place, stem), node.name);
            let only = self.by_stem.entry(stem).or_insert(Some(node.name));
            only.take_if(|name| *name != node.name);
        }
        if stem_of_clone(message.callee.name).is_none() {
            let callees = self
                .by_call
                .entry((message.place, message.caller.name))
                .or_default();
            if !callees.contains(&message.callee.name) {
                callees.push(message.callee.name);
            }
        }
    }

    /// The callee of an earlier verdict on the same call.
    fn callee_of(&self, message: &GccMessage<'a>, stem: &str) -> Option<&'a str> {
        let callees = self.by_call.get(&(message.place, message.caller.name))?;
        let fits = |name: &&str| {
            let own = self.stems[name];
            if is_special(stem) {
                // They alone have no return type.
                own.starts_with('~') == stem.starts_with("__dt")
                    && name.starts_with(Signature::of(name).path)
            } else {
                own == stem
            }
        };
        callees.iter().copied().rfind(fits)
    }

    fn guess(&self, node: GccNode<'a>, place: &'a str, stem: &'a str) -> Option<&'a str> {
        let numbered = node
            .number
            .and_then(|number| self.by_number.get(&(number, stem)));
        let name = numbered.or(self.by_place.get(&(place, stem))).copied();
        name.or_else(|| *self.by_stem.get(stem)?)
    }
}

/// Gives each clone the name of its function, where the messages show which that is.
pub fn name_clones(messages: &mut [GccMessage]) {
    let mut names = FullNames::default();
    for message in &*messages {
        names.learn(message);
    }
    // A clone is a caller before it is a callee, which shows best what it is.
    let mut known = FxHashMap::default();
    for message in &*messages {
        if let Some(stem) = stem_of_clone(message.callee.name)
            && let Some(name) = names.callee_of(message, stem)
        {
            known.insert(message.callee, name);
        }
    }
    for message in messages {
        let guess = |node, stem| {
            known
                .get(&node)
                .copied()
                .or_else(|| names.guess(node, message.place, stem))
        };
        let mut named = *message;
        if let Some(stem) = stem_of_clone(message.caller.name) {
            named.caller.name = guess(message.caller, stem).unwrap_or(message.caller.name);
        }
        if let Some(stem) = stem_of_clone(message.callee.name) {
            let name = names
                .callee_of(&named, stem)
                .or_else(|| guess(message.callee, stem));
            named.callee.name = name.unwrap_or(message.callee.name);
        }
        *message = named;
    }
}
