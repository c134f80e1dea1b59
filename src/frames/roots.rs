//! The roots that the user names, on the command line or in the settings file.

use rustc_hash::FxHashMap;

use super::lookup::NameIndex;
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
    /// The index of each function in `list`.
    indices: FxHashMap<FunctionId, usize>,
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
        names: &NameIndex,
        stated: &[StackRoot],
        settings: &Settings,
        options: &Options,
    ) -> Self {
        let mut chosen = ChosenRoots {
            are_named: !options.root.is_empty() || !options.budget.is_empty(),
            ..ChosenRoots::default()
        };
        let mut of_settings = ChosenRoots::default();
        for root in stated {
            let known = of_settings.entry(root.function);
            // Two names may stand for one function.
            known.budget = known.budget.into_iter().chain(root.budget).min();
        }
        for name in &options.root {
            for function in chosen.find(program, names, name) {
                chosen.entry(function).budget =
                    of_settings.get(function).and_then(|root| root.budget);
            }
        }
        let mut of_options = FxHashMap::default();
        for budget in &options.budget {
            for function in chosen.find(program, names, &budget.name) {
                let least = of_options.entry(function).or_insert(budget.bytes);
                *least = budget.bytes.min(*least);
                chosen.entry(function).budget = Some(*least);
            }
        }
        if options.root.is_empty() {
            chosen.has_lost_budget = settings.roots.iter().any(|(name, budget)| {
                budget.is_some()
                    && names
                        .find_stated(program, name, settings.version)
                        .is_empty()
            });
            for root in of_settings.list {
                if chosen.get(root.function).is_none() {
                    chosen.entry(root.function).budget = root.budget;
                }
            }
        }
        chosen
    }

    pub fn get(&self, function: FunctionId) -> Option<&StackRoot> {
        self.indices.get(&function).map(|&index| &self.list[index])
    }

    /// The root at `function`, which is added without a budget if it is new.
    fn entry(&mut self, function: FunctionId) -> &mut StackRoot {
        let index = *self.indices.entry(function).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(StackRoot {
                function,
                budget: None,
            });
        }
        &mut self.list[index]
    }

    /// The functions that a name in the options stands for. If there are none, the options are refused.
    fn find(&mut self, program: &Program, names: &NameIndex, name: &str) -> Vec<FunctionId> {
        let found = names.find(program, name);
        if found.is_empty() && self.refusal.is_none() {
            self.refusal = Some(names.no_such_function(program, name));
        }
        found
    }
}
