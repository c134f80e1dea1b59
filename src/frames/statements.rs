//! What the settings file states about the program: sizes, calls and recursion limits.

use rustc_hash::FxHashSet;

use super::inlined::{IndirectCallId, InlinedCalls};
use super::lookup::NameIndex;
use super::model::CallInCode;
use super::program::{
    CallDepths, FunctionId, Gap, Program, ProgramCall, ProgramFunction, SizeSource,
};
use crate::settings::Settings;
use crate::symbols::Name;

/// No more warnings than this are shown of one file, so no near names are sought for more.
pub const MOST_WARNINGS: usize = 20;

/// Applies `settings` to `program`. An entry that matches nothing adds a warning.
pub fn apply(
    program: &mut Program,
    names: &mut NameIndex,
    settings: &Settings,
    warnings: &mut Vec<String>,
) {
    add_outside_targets(program, names, settings);
    let mut editor = ProgramEditor {
        program,
        names,
        settings,
        warnings,
        sized: FxHashSet::default(),
    };
    editor.set_sizes();
    editor.add_indirect_calls();
    editor.remove_calls();
    editor.remove_never_called();
    editor.limit_recursion();
}

/// Adds the functions that are given both as a target and with a size. Such a name is no misspelling: a library's
/// callbacks are in none of its files.
fn add_outside_targets(program: &mut Program, names: &mut NameIndex, settings: &Settings) {
    let targets: FxHashSet<&String> = settings.indirect_calls.values().flatten().collect();
    let outside: Vec<&String> = settings
        .sizes
        .keys()
        .filter(|name| !settings.version.is_glob(name))
        .filter(|name| targets.contains(name) && names.find(program, name).is_empty())
        .collect();
    for name in outside {
        program.functions.push(ProgramFunction {
            is_stated: true,
            ..ProgramFunction::new(Name::new(name), Vec::new())
        });
        *names = NameIndex::new();
    }
}

fn add_targets(
    function: &mut ProgramFunction,
    targets: &[FunctionId],
    in_code: Option<CallInCode>,
) {
    for &callee in targets {
        function.calls.push(ProgramCall {
            callee,
            in_code,
            is_stated: true,
        });
    }
    function.is_stated = true;
}

/// A program while the settings are applied to it.
struct ProgramEditor<'a> {
    program: &'a mut Program,
    names: &'a NameIndex,
    settings: &'a Settings,
    warnings: &'a mut Vec<String>,
    /// The functions that have a stated size.
    sized: FxHashSet<FunctionId>,
}

impl ProgramEditor<'_> {
    /// The functions that `name` stands for. If there are none, it warns of the entry under `key`.
    fn find(&mut self, key: &str, name: &str) -> Vec<FunctionId> {
        let found = self
            .names
            .find_stated(self.program, name, self.settings.version);
        if found.is_empty() && self.warnings.len() < MOST_WARNINGS {
            let error = self.names.no_such_function(self.program, name);
            self.warnings.push(format!("{key}: {error}"));
        }
        found
    }

    fn set_sizes(&mut self) {
        for (name, size) in &self.settings.sizes {
            for id in self.find("sizes", name) {
                self.set_size(id, name, size.0);
            }
        }
    }

    /// A stated size never lowers the one that the inputs show, and says nothing of the calls in them.
    fn set_size(&mut self, id: FunctionId, name: &str, bytes: u64) {
        self.sized.insert(id);
        let function = &mut self.program.functions[id];
        function.gaps.retain(|gap| !gap.is_of_size());
        function.is_stated = true;
        if bytes >= function.cost() {
            function.bytes = Some(bytes);
            function.size_source = Some(SizeSource::Settings);
            function.adjustment = 0;
            function.call_depths = CallDepths::WholeFrame;
        } else if Some(bytes) < function.bytes && self.warnings.len() < MOST_WARNINGS {
            let shown = function.cost();
            self.warnings.push(format!(
                "sizes: `{name}` takes {shown} bytes by the inputs, so that counts instead of {bytes}"
            ));
        }
    }

    /// Gives each call through a pointer the targets of the function that holds it, and of all that are inlined there.
    fn add_indirect_calls(&mut self) {
        if self.settings.indirect_calls.is_empty() {
            return;
        }
        let inlined = InlinedCalls::of(&self.program.functions);
        let mut closed = FxHashSet::default();
        let mut doubted = FxHashSet::default();
        for (name, targets) in &self.settings.indirect_calls {
            let found: Vec<_> = targets
                .iter()
                .map(|target| self.find("indirect_calls", target))
                .collect();
            // With one target misspelt the list is not complete, and no bound may rest on it.
            let is_complete = !found.iter().any(Vec::is_empty);
            let targets = found.concat();
            let mut calls = inlined.written_in(name);
            let is_glob = self.settings.version.is_glob(name)
                && calls.is_empty()
                && self.names.find(self.program, name).is_empty();
            if is_glob {
                calls = inlined.written_in_any(name);
            }
            // A function that is inlined everywhere has no symbol, and is no misspelling.
            let functions = if calls.is_empty() {
                self.find("indirect_calls", name)
            } else if is_glob {
                self.names
                    .find_stated(self.program, name, self.settings.version)
            } else {
                self.names.find(self.program, name)
            };
            for function in functions {
                let count = self.program.functions[function].indirect_calls.len();
                // A glob also matches functions that have nothing to do with pointers.
                if is_glob && count == 0 && self.shows_all_calls(function) {
                    continue;
                }
                calls.extend((0..count).map(|index| IndirectCallId { function, index }));
                self.add_targets_of_whole(function, &targets, is_complete);
            }
            for &call in &calls {
                let function = &mut self.program.functions[call.function];
                let in_code = function.indirect_calls[call.index].in_code;
                add_targets(function, &targets, in_code);
            }
            if is_complete {
                closed.extend(calls);
            } else {
                doubted.extend(calls);
            }
        }
        self.close_calls(&(&closed - &doubted));
    }

    fn shows_all_calls(&self, id: FunctionId) -> bool {
        let mut gaps = self.program.functions[id].gaps.iter();
        self.program.is_defined(id)
            && !gaps.any(|&gap| gap.hides_code() || gap == Gap::UnknownCalls)
    }

    /// Adds `targets` to a function whose calls through pointers are not all in sight.
    fn add_targets_of_whole(&mut self, id: FunctionId, targets: &[FunctionId], is_complete: bool) {
        let function = &mut self.program.functions[id];
        if function.indirect_calls.is_empty() || function.gaps.iter().any(|gap| gap.hides_code()) {
            add_targets(function, targets, None);
        }
        if is_complete && self.sized.contains(&id) {
            function.gaps.retain(|gap| !gap.hides_code());
        }
    }

    fn close_calls(&mut self, closed: &FxHashSet<IndirectCallId>) {
        for id in self.program.functions.ids() {
            let function = &mut self.program.functions[id];
            if !function.is_stated {
                continue;
            }
            function.merge_calls();
            let calls = std::mem::take(&mut function.indirect_calls);
            for (index, call) in calls.into_iter().enumerate() {
                let call_id = IndirectCallId {
                    function: id,
                    index,
                };
                if !closed.contains(&call_id) {
                    function.indirect_calls.push(call);
                }
            }
            if function.indirect_calls.is_empty() {
                function.gaps.retain(|&gap| gap != Gap::IndirectCall);
            }
        }
    }

    fn remove_calls(&mut self) {
        for (name, callees) in &self.settings.never_calls {
            let callees: FxHashSet<_> = callees
                .iter()
                .flat_map(|callee| self.find("never_calls", callee))
                .collect();
            for id in self.find("never_calls", name) {
                let function = &mut self.program.functions[id];
                function
                    .calls
                    .retain(|call| !callees.contains(&call.callee));
                function.is_stated = true;
            }
        }
    }

    fn remove_never_called(&mut self) {
        let names = self.settings.never_called.iter();
        let never_called: FxHashSet<_> = names
            .flat_map(|name| self.find("never_called", name))
            .collect();
        if never_called.is_empty() {
            return;
        }
        for &id in &never_called {
            self.program.functions[id].is_never_called = true;
        }
        for function in self.program.functions.iter_mut() {
            let count = function.calls.len();
            function
                .calls
                .retain(|call| !never_called.contains(&call.callee));
            function.is_stated |= function.calls.len() < count;
        }
    }

    fn limit_recursion(&mut self) {
        for (name, limit) in &self.settings.recursion {
            for id in self.find("recursion", name) {
                let function = &mut self.program.functions[id];
                function.recursion_limit = Some(limit.get());
                function.is_stated = true;
            }
        }
    }
}
