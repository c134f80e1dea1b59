//! What the settings file states about the program: sizes, calls, recursion limits and roots.

use rustc_hash::FxHashSet;

use super::lookup::NameIndex;
use super::program::{FunctionId, Gap, Program, ProgramFunction, SizeSource};
use super::roots::StackRoot;
use crate::settings::Settings;
use crate::symbols::Name;

/// No more warnings than this are shown of one file, so no near names are sought for more.
const MOST_WARNINGS: usize = 20;

/// Applies `settings` to `program`, and returns the roots that they name. An entry that matches nothing adds a warning.
pub fn apply(
    program: &mut Program,
    names: &mut NameIndex,
    settings: &Settings,
    warnings: &mut Vec<String>,
) -> Vec<StackRoot> {
    add_outside_targets(program, names, settings);
    let mut editor = ProgramEditor {
        program,
        names,
        settings,
        warnings,
    };
    editor.set_sizes();
    editor.add_indirect_calls();
    editor.remove_calls();
    editor.limit_recursion();
    editor.roots()
}

/// Adds the functions that are given both as a target and with a size. Such a name is no misspelling: a library's
/// callbacks are in none of its files.
fn add_outside_targets(program: &mut Program, names: &mut NameIndex, settings: &Settings) {
    let targets: FxHashSet<&String> = settings.indirect_calls.values().flatten().collect();
    let outside: Vec<&String> = settings
        .sizes
        .keys()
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

/// A program while the settings are applied to it.
struct ProgramEditor<'a> {
    program: &'a mut Program,
    names: &'a NameIndex,
    settings: &'a Settings,
    warnings: &'a mut Vec<String>,
}

impl ProgramEditor<'_> {
    /// The functions that `name` stands for. If there are none, it warns of the entry under `key`.
    fn find(&mut self, key: &str, name: &str) -> Vec<FunctionId> {
        let found = self.names.find(self.program, name);
        if found.is_empty() && self.warnings.len() < MOST_WARNINGS {
            let error = self.names.no_such_function(self.program, name);
            self.warnings.push(format!("{key}: {error}"));
        }
        found
    }

    fn set_sizes(&mut self) {
        for (name, size) in &self.settings.sizes {
            for id in self.find("sizes", name) {
                let function = &mut self.program.functions[id];
                let had_size = function.bytes.is_some();
                function.gaps.retain(|&gap| {
                    gap == Gap::IndirectCall || (gap == Gap::UnknownCalls && had_size)
                });
                function.bytes = Some(size.0);
                function.size_source = Some(SizeSource::Settings);
                function.adjustment = 0;
                function.is_stated = true;
            }
        }
    }

    fn add_indirect_calls(&mut self) {
        for (name, targets) in &self.settings.indirect_calls {
            let found: Vec<_> = targets
                .iter()
                .map(|target| self.find("indirect_calls", target))
                .collect();
            // With one target misspelt the list is not complete, and no bound may rest on it.
            let is_complete = !found.iter().any(Vec::is_empty);
            for id in self.find("indirect_calls", name) {
                let function = &mut self.program.functions[id];
                if is_complete {
                    function.gaps.retain(|&gap| gap != Gap::IndirectCall);
                }
                function.callees.extend(found.iter().flatten());
                function.is_stated = true;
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
                function.callees.retain(|callee| !callees.contains(callee));
                function.is_stated = true;
            }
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

    fn roots(&mut self) -> Vec<StackRoot> {
        let mut roots = Vec::new();
        for (name, size) in &self.settings.roots {
            let budget = size.map(|size| size.0);
            for function in self.find("roots", name) {
                roots.push(StackRoot { function, budget });
            }
        }
        roots
    }
}
