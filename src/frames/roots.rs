//! The roots that the user names, on the command line or in the settings file.

use super::options::Options;
use super::program::{FunctionId, Program};
use crate::error::Error;
use crate::settings::Settings;

/// A function that a stack starts at.
#[derive(Clone, Copy)]
pub struct StackRoot {
    pub function: FunctionId,
    /// The bytes of stack that it has.
    pub budget: Option<u64>,
}

/// The roots that the user named, and what could not be found of them.
#[derive(Default)]
pub struct ChosenRoots {
    pub list: Vec<StackRoot>,
    /// The options ask for roots by name, even if this build, a baseline, has none of them.
    pub are_named: bool,
    /// The error for the first name in the options that stands for no function.
    pub refusal: Option<Error>,
    /// A root of the settings file is not in the program, so its budget cannot be judged.
    pub has_lost_budget: bool,
}

impl ChosenRoots {
    /// `stated` are the roots of the settings file. `--root` replaces them, and `--budget` adds to them.
    pub fn new(
        program: &Program,
        stated: &[StackRoot],
        settings: &Settings,
        options: &Options,
    ) -> Self {
        let mut chosen = ChosenRoots {
            are_named: !options.root.is_empty() || !options.budget.is_empty(),
            ..ChosenRoots::default()
        };
        for name in &options.root {
            chosen.add(program, name, None, stated);
        }
        for budget in &options.budget {
            chosen.add(program, &budget.name, Some(budget.bytes), stated);
        }
        if options.root.is_empty() {
            chosen.has_lost_budget = settings
                .roots
                .iter()
                .any(|(name, budget)| budget.is_some() && program.find(name).is_empty());
            let others: Vec<_> = stated
                .iter()
                .filter(|root| chosen.get(root.function).is_none())
                .collect();
            chosen.list.extend(others);
        }
        chosen
    }

    pub fn get(&self, function: FunctionId) -> Option<&StackRoot> {
        self.list.iter().find(|root| root.function == function)
    }

    fn add(&mut self, program: &Program, name: &str, budget: Option<u64>, stated: &[StackRoot]) {
        let found = program.find(name);
        if found.is_empty() && self.refusal.is_none() {
            self.refusal = Some(program.no_such_function(name));
        }
        for function in found {
            let known = self
                .list
                .iter()
                .chain(stated)
                .find(|root| root.function == function);
            let budget = budget.or(known.and_then(|root| root.budget));
            self.list.retain(|root| root.function != function);
            self.list.push(StackRoot { function, budget });
        }
    }
}
