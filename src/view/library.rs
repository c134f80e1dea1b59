//! The rows that are about the code of the system or of a library, which the user can hide in any view.
//!
//! A subject declares nothing for this. It follows from a row's function, its position and its label.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{RowId, View};
use crate::symbols::{is_library_function, is_library_name, is_library_path};

/// The project's code is looked for in so many rows below a library's, since a lazy tree may be endless.
const MOST_ROWS_SEARCHED: usize = 2000;

/// Whose code a row is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CodeOwner {
    Project,
    Library,
    /// The row is a heading, a pass or the like.
    Nobody,
}

impl CodeOwner {
    pub fn of(view: &View, row: RowId) -> Self {
        let function = view.subject_function(row);
        if function.as_ref().is_some_and(is_library_function) {
            return CodeOwner::Library;
        }
        // Below another function, a position is that of the call, which may lead from a library into the project.
        let parent = view.rows.parent(row);
        let caller = parent.and_then(|parent| view.subject_function(parent));
        if function.is_some() && caller.is_some() && caller != function {
            return CodeOwner::Project;
        }
        match view.rows.position(row) {
            Some(at) if is_library_path(&at.file) => CodeOwner::Library,
            Some(_) => CodeOwner::Project,
            None if function.is_some() => CodeOwner::Project,
            None if !view.is_prose() && names_library_type(&view.label(row)) => CodeOwner::Library,
            None => CodeOwner::Nobody,
        }
    }
}

/// Whether the first qualified name in a label such as `InstantiateClass std::vector<int>` is the library's.
fn names_library_type(label: &str) -> bool {
    let before_arguments = label.split('<').next().unwrap_or_default();
    let mut words = before_arguments.split(' ');
    words
        .find(|word| word.contains("::"))
        .is_some_and(is_library_name)
}

/// The rows of one view that are hidden as library code.
pub struct HiddenRows {
    on_top: FxHashSet<RowId>,
    /// The answers so far for rows below the top level.
    below: Mutex<FxHashMap<RowId, bool>>,
}

impl HiddenRows {
    /// Judges the top level at once, which may be slow.
    pub fn new(view: &View) -> Self {
        let top = view.rows.children(None).par_iter().copied();
        HiddenRows {
            on_top: top.filter(|&row| should_hide(view, row)).collect(),
            below: Mutex::default(),
        }
    }

    /// How many rows of the top level are hidden.
    pub fn count_on_top(&self) -> usize {
        self.on_top.len()
    }

    pub fn contains(&self, view: &View, row: RowId) -> bool {
        if view.rows.parent(row).is_none() {
            return self.on_top.contains(&row);
        }
        let answers = || self.below.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&answer) = answers().get(&row) {
            return answer;
        }
        let answer = should_hide(view, row);
        answers().insert(row, answer);
        answer
    }
}

/// A library's row stays if it is the way to the project's code, as `std::thread` is to a thread's function.
///
/// That does not hold for the top level of a list, whose rows only open to show more about themselves.
fn should_hide(view: &View, row: RowId) -> bool {
    let is_listed = view.rows.parent(row).is_none() && !view.is_call_tree;
    CodeOwner::of(view, row) == CodeOwner::Library && (is_listed || !leads_to_project(view, row))
}

fn leads_to_project(view: &View, row: RowId) -> bool {
    // What a system header defines is the system's, though a bare name such as `atexit` does not show it.
    let is_file = view.rows.position(row).is_some() && view.subject_function(row).is_none();
    let is_own = |child: RowId| {
        if is_file {
            let position = view.rows.position(child);
            position.is_some_and(|at| !is_library_path(&at.file))
        } else {
            CodeOwner::of(view, child) == CodeOwner::Project
        }
    };
    let mut pending = VecDeque::from([row]);
    let mut searched = 0;
    while let Some(parent) = pending.pop_front()
        && searched < MOST_ROWS_SEARCHED
    {
        if !view.rows.is_walked(parent) {
            continue;
        }
        for &child in view.rows.children(Some(parent)) {
            if is_own(child) {
                return true;
            }
            searched += 1;
            pending.push_back(child);
        }
    }
    false
}
