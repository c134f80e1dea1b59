//! Which roots and functions the views of Frames list, and in what order.

use std::cmp::Reverse;
use std::hash::Hash;

use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashSet;

use super::found::RootKind;
use super::program::FunctionId;
use super::roots::StackRoot;
use super::subject::Frames;

impl Frames {
    /// The roots that the user named, and those that were found. Only these can have a verdict.
    pub fn judged_roots(&self) -> Vec<StackRoot> {
        let mut roots = self.roots.list.clone();
        for found in self.found.iter() {
            if self.lists_found && self.roots.get(found.function).is_none() {
                roots.push(StackRoot {
                    function: found.function,
                    budget: None,
                });
            }
        }
        if self.judges_uncalled() {
            let uncalled = self.uncalled_roots();
            roots.extend(uncalled.filter(|root| self.roots.get(root.function).is_none()));
        }
        roots
    }

    /// Whether every function that nothing calls is checked. Any of them may start on a module's shadow stack.
    fn judges_uncalled(&self) -> bool {
        self.checks_stacks && self.lists_found && self.program.is_of_shadow_stack()
    }

    fn uncalled_roots(&self) -> impl Iterator<Item = StackRoot> {
        let mut uncalled = self.depths().uncalled(&self.program);
        uncalled.retain(|&function| self.found.get(function).is_none());
        let distinct = self.without_equal_copies(uncalled).into_iter();
        distinct.map(|function| StackRoot {
            function,
            budget: None,
        })
    }

    /// The judged roots and, if the user named none, the functions that nothing calls.
    ///
    /// Those that were found come first, by their kinds. Then the deepest are first.
    pub fn roots_by_depth(&self) -> Vec<StackRoot> {
        let mut roots = self.judged_roots();
        if self.roots.list.is_empty() && !self.roots.are_named && !self.judges_uncalled() {
            roots.extend(self.uncalled_roots());
        }
        roots.sort_by_cached_key(|&StackRoot { function, .. }| {
            (
                self.found.kind(function).unwrap_or(RootKind::Other),
                Reverse(self.depth_with_interrupts(function)),
                self.program.name(function).symbol(),
            )
        });
        roots
    }

    pub fn deepest_root(&self) -> Option<FunctionId> {
        let roots = self.roots_by_depth().into_iter().map(|root| root.function);
        roots.min_by_key(|&root| Reverse(self.depth_with_interrupts(root)))
    }

    /// The defined functions that are not folded under another, the largest first. Copies are listed once.
    pub fn functions_by_size(&self) -> Vec<FunctionId> {
        let functions = &self.program.functions;
        // The keys are sorted with the ids, since fetching them anew for each comparison misses the cache.
        let mut listed: Vec<_> = self
            .program
            .definitions()
            .filter(|&id| functions[id].folded_under.is_none() && self.copies.first(id) == id)
            .map(|id| {
                (
                    Reverse(functions[id].bytes),
                    functions[id].name.symbol(),
                    id,
                )
            })
            .collect();
        listed.par_sort_unstable();
        listed.into_iter().map(|(_, _, id)| id).collect()
    }

    /// How many functions are defined, not counting copies and WAMR's wrappers.
    pub fn function_count(&self) -> usize {
        self.program
            .definitions()
            .filter(|&id| !self.function(id).is_wrapper && self.copies.first(id) == id)
            .count()
    }

    /// Leaves out each function that has the same depth as an earlier copy of it in another program.
    pub fn without_equal_copies(&self, mut functions: Vec<FunctionId>) -> Vec<FunctionId> {
        if self.copies.has_several_programs {
            let mut seen = FxHashSet::default();
            functions.retain(|&id| seen.insert(self.copy_and_depth(id)));
        }
        functions
    }

    /// The copies of `function` that [`Frames::without_equal_copies`] keeps one of.
    pub fn equal_copies(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        let wanted = self.copy_and_depth(function);
        self.copies
            .all(function)
            .filter(move |&id| self.copy_and_depth(id) == wanted)
    }

    fn copy_and_depth(&self, id: FunctionId) -> impl Eq + Hash + use<> {
        let depth = (self.depth(id), self.is_bounded(id));
        // Two programs may give one function stacks of different sizes.
        (self.copies.first(id), depth, self.stack_bytes(id))
    }
}
