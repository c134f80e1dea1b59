//! The roots that the user names, on the command line or in the settings file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::found::FoundRoots;
use super::lookup::NameIndex;
use super::options::{NamedBudget, Options};
use super::program::{FunctionId, Program};
use super::statements::MOST_WARNINGS;
use crate::error::Error;
use crate::settings::{Settings, StatedBudget, Version};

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
    /// A budget of the settings file is a symbol that gives no size.
    pub has_lost_symbol: bool,
    /// The roots whose budgets are symbols or are from version 2, so that no older script can depend on their verdicts.
    counting_found: FxHashSet<FunctionId>,
}

/// What names and budgets are looked up in.
#[derive(Clone, Copy)]
pub struct RootLookup<'l> {
    pub program: &'l Program,
    pub names: &'l NameIndex,
    pub found: &'l FoundRoots,
}

impl ChosenRoots {
    /// The roots of the settings file. An entry that matches nothing adds a warning.
    pub fn of_settings(
        lookup: RootLookup,
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) -> Self {
        let RootLookup {
            program,
            names,
            found,
        } = lookup;
        let mut chosen = ChosenRoots::default();
        for (name, budgets) in &settings.roots {
            let functions = names.find_stated(program, name, settings.version);
            if functions.is_empty() {
                chosen.has_lost_budget |= !budgets.is_empty();
                if warnings.len() < MOST_WARNINGS {
                    warnings.push(format!("roots: {}", names.no_such_function(program, name)));
                }
            }
            for function in functions {
                chosen.entry(function);
                for budget in budgets {
                    match found.budget_bytes(program, function, budget) {
                        Ok(bytes) => {
                            chosen.limit(function, bytes, settings.version != Version::One)
                        }
                        Err(error) => {
                            chosen.has_lost_symbol = true;
                            warnings.push(format!("roots: {error}"));
                        }
                    }
                }
            }
        }
        chosen
    }

    /// `--root` replaces the `stated` roots of the settings file, and `--budget` adds to them.
    pub fn new(lookup: RootLookup, stated: ChosenRoots, options: &Options) -> Self {
        let RootLookup {
            program,
            names,
            found,
        } = lookup;
        let mut chosen = ChosenRoots {
            are_named: !options.root.is_empty() || !options.budget.is_empty(),
            has_lost_budget: stated.has_lost_budget && options.root.is_empty(),
            has_lost_symbol: stated.has_lost_symbol,
            ..ChosenRoots::default()
        };
        for name in &options.root {
            for function in chosen.find(program, names, name) {
                chosen.entry(function);
            }
        }
        for NamedBudget { name, budget } in &options.budget {
            for function in chosen.find(program, names, name) {
                match found.budget_bytes(program, function, budget) {
                    Ok(bytes) => {
                        chosen.limit(function, bytes, !matches!(budget, StatedBudget::Bytes(_)))
                    }
                    Err(error) => chosen.refusal = chosen.refusal.or(Some(error)),
                }
            }
        }
        for root in &stated.list {
            let is_listed = options.root.is_empty() || chosen.get(root.function).is_some();
            if is_listed
                && chosen.entry(root.function).budget.is_none()
                && let Some(bytes) = root.budget
            {
                chosen.limit(root.function, bytes, stated.counts_found(root.function));
            }
        }
        chosen
    }

    /// Whether the budget of a root is checked with the saved context and the handlers that were found.
    pub fn counts_found(&self, function: FunctionId) -> bool {
        self.counting_found.contains(&function)
    }

    /// Gives a root a budget, unless it has a smaller one. Two names may stand for one function.
    fn limit(&mut self, function: FunctionId, bytes: u64, counts_found: bool) {
        let budget = &mut self.entry(function).budget;
        *budget = Some(budget.map_or(bytes, |known| known.min(bytes)));
        if counts_found {
            self.counting_found.insert(function);
        }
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
