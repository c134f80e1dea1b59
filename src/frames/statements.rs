//! Applies the settings file to the program.

use super::program::{Function, Gap, Program};
use crate::settings::Settings;
use crate::symbols::Name;

/// A function, and the stack that it has.
pub type Root = (usize, Option<u64>);

/// Returns the roots, and a warning for each entry that matches nothing.
pub fn apply(program: &mut Program, settings: &Settings) -> (Vec<Root>, Vec<String>) {
    let mut warnings = Vec::new();
    let mut find = |program: &Program, key: &str, name: &str| {
        let found = program.find(name);
        warnings.extend(
            found
                .is_empty()
                .then(|| format!("{key}: {}", program.no_such(name))),
        );
        found
    };
    for (name, size) in &settings.sizes {
        // A library's callbacks are in none of its files. A name given both as a target and with a size is no misspelling.
        if program.find(name).is_empty()
            && settings
                .indirect_calls
                .iter()
                .any(|(_, targets)| targets.contains(name))
        {
            program.functions.push(Function {
                is_stated: true,
                ..Function::new(Name::new(name), Vec::new())
            });
        }
        for index in find(program, "sizes", name) {
            let function = &mut program.functions[index];
            function.gaps.retain(|gap| {
                *gap == Gap::IndirectCall || (*gap == Gap::UnknownCalls && function.bytes.is_some())
            });
            (
                function.bytes,
                function.evidence,
                function.adjustment,
                function.is_stated,
            ) = (Some(size.0), Some("settings"), 0, true);
        }
    }
    for (name, targets) in &settings.indirect_calls {
        let found: Vec<Vec<usize>> = targets
            .iter()
            .map(|target| find(program, "indirect_calls", target))
            .collect();
        for index in find(program, "indirect_calls", name) {
            let function = &mut program.functions[index];
            // With one target misspelt the list is not complete, and no bound may rest on it.
            function
                .gaps
                .retain(|gap| *gap != Gap::IndirectCall || found.iter().any(Vec::is_empty));
            function.callees.extend(found.iter().flatten());
            function.is_stated = true;
        }
    }
    for (name, callees) in &settings.never_calls {
        let callees: Vec<usize> = callees
            .iter()
            .flat_map(|callee| find(program, "never_calls", callee))
            .collect();
        for index in find(program, "never_calls", name) {
            program.functions[index]
                .callees
                .retain(|callee| !callees.contains(callee));
            program.functions[index].is_stated = true;
        }
    }
    for (name, limit) in &settings.recursion {
        for index in find(program, "recursion", name) {
            (
                program.functions[index].recursion_limit,
                program.functions[index].is_stated,
            ) = (Some(limit.get()), true);
        }
    }
    let roots = settings
        .roots
        .iter()
        .flat_map(|(name, budget)| {
            find(program, "roots", name)
                .into_iter()
                .map(|root| (root, budget.map(|size| size.0)))
        })
        .collect();
    (roots, warnings)
}
