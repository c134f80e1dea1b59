//! The name of a call that survives a rebuild.
//!
//! A call's id counts its siblings in the order of the compiler's decisions, which a flip itself changes. A key names
//! the functions instead, and tells several calls of one callee apart by their order in the source.

use std::sync::Arc;

use super::call_path::{CallPath, RootId};
use super::forest::Forest;
use super::model::{InlineFunction, MethodId};
use super::site::without_discriminator;
use crate::error::Error;
use crate::id::Id;
use crate::symbols::Name;

/// A function, or a call in its tree, in terms that hold no part of a build.
#[derive(Clone, PartialEq)]
pub struct CallKey {
    caller: FunctionKey,
    /// Set where several roots share the caller's symbol.
    origin: Option<RootOrigin>,
    steps: Vec<StepKey>,
}

/// What a key stands for in some build.
pub enum KeyMatch {
    Found(CallPath),
    /// The build does not mention the call. A blocked call is in no list of successes, for example.
    Absent,
    /// The build has calls that may or may not be the one meant.
    Ambiguous,
}

/// A function's symbol, with CoreCLR's token and hash.
#[derive(Clone, PartialEq)]
struct FunctionKey {
    name: Name,
    method: MethodId,
}

/// What tells apart the roots of one symbol.
#[derive(Clone, PartialEq)]
struct RootOrigin {
    unit: Arc<str>,
    source_file: Option<String>,
    /// Which of the unit's roots for the function it is: a tier of a method, or a copy in a log of parallel compiles.
    copy: usize,
}

/// One call on the way down from the caller.
#[derive(Clone, PartialEq)]
struct StepKey {
    callee: FunctionKey,
    /// The sites of all calls of this callee under the same parent, in the order of the source.
    sites: Vec<SiteKey>,
    /// Which of those it is.
    index: usize,
}

/// Where a call is within the function that holds it. Unlike LLVM's site, it is the same for an inline and a miss.
#[derive(Clone, Copy, PartialEq)]
enum SiteKey {
    Source { line_offset: u32, column: u32 },
    IlOffset(u32),
    Unknown,
}

impl CallKey {
    pub fn of(forest: &Forest, path: &CallPath) -> Self {
        let caller = FunctionKey::of(forest.caller(path));
        let is_shared = caller.roots_in(forest).len() > 1;
        let depths = 1..=path.steps.len();
        CallKey {
            caller,
            origin: is_shared.then(|| RootOrigin::of(forest, path)),
            steps: depths
                .map(|depth| StepKey::of(forest, &path.ancestor(depth)))
                .collect(),
        }
    }

    /// Looks for the call in a build, which may be another than the one that the key was made in.
    pub fn find(&self, forest: &Forest) -> KeyMatch {
        let mut found = self.find_caller(forest);
        for step in &self.steps {
            let KeyMatch::Found(parent) = &found else {
                break;
            };
            found = step.find(forest, parent);
        }
        found
    }

    pub fn find_caller(&self, forest: &Forest) -> KeyMatch {
        let mut roots = self.caller.roots_in(forest);
        if let Some(origin) = &self.origin {
            roots.retain(|root| origin.fits(&RootOrigin::of(forest, root)));
        }
        match roots.as_slice() {
            [] => KeyMatch::Absent,
            [root] => KeyMatch::Found(root.clone()),
            _ => KeyMatch::Ambiguous,
        }
    }

    /// The call in a build, or an error that names callee and caller.
    pub fn require(&self, forest: &Forest) -> Result<CallPath, Error> {
        match self.find(forest) {
            KeyMatch::Found(path) => Ok(path),
            KeyMatch::Absent => Err(Error::new(format!(
                "{} is not in this build",
                self.describe()
            ))),
            KeyMatch::Ambiguous => Err(Error::new(format!(
                "{} cannot be told from others like it in this build",
                self.describe()
            ))),
        }
    }

    /// Whether an edit has shifted the call that was found at `path`, or one of those above it.
    pub fn has_moved(&self, forest: &Forest, path: &CallPath) -> bool {
        self.steps.iter().zip(1..).any(|(step, depth)| {
            let before = step.sites[step.index];
            let after = SiteKey::of(forest, &path.ancestor(depth));
            before != after && before != SiteKey::Unknown && after != SiteKey::Unknown
        })
    }

    /// The callee's name, or the function's own if this is the key of a root.
    pub fn name(&self) -> &Name {
        match self.steps.last() {
            Some(step) => &step.callee.name,
            None => &self.caller.name,
        }
    }

    pub fn has_caller_of(&self, other: &CallKey) -> bool {
        self.caller == other.caller && self.origin == other.origin
    }

    /// Names callee and caller for the user.
    pub fn describe(&self) -> String {
        format!(
            "the call of {} in {}",
            self.name().brief(),
            self.caller.name.brief()
        )
    }
}

impl FunctionKey {
    fn of(function: &InlineFunction) -> Self {
        FunctionKey {
            name: function.name.clone(),
            method: function.method,
        }
    }

    /// A method that has a hash is known by that, since a dump may or may not give its name.
    fn fits(&self, function: &InlineFunction) -> bool {
        self.method == function.method
            && (self.method.hash.is_some() || self.name.symbol() == function.name.symbol())
    }

    fn roots_in(&self, forest: &Forest) -> Vec<CallPath> {
        forest
            .root_paths()
            .filter(|root| self.fits(forest.caller(root)))
            .collect()
    }

    /// The calls of this function directly under `parent`, in the order of the source.
    fn calls_under(&self, forest: &Forest, parent: &CallPath) -> Vec<CallPath> {
        let mut calls = forest.children(parent);
        calls.retain(|call| self.fits(forest.function(call)));
        calls.sort_by_key(|call| {
            let decision = forest.decision(call)?;
            let position = decision.position.as_ref().map(|at| (at.line, at.column));
            let site = decision.site.as_deref().map(without_discriminator);
            Some((position, decision.offset, site))
        });
        calls
    }
}

impl RootOrigin {
    fn of(forest: &Forest, path: &CallPath) -> Self {
        let position = forest.caller(path).position.as_ref();
        let function = FunctionKey::of(forest.caller(path));
        let unit = &forest.roots[path.root].unit;
        let earlier = (0..path.root.index()).rev().map(RootId::from_index);
        let copies = earlier
            .take_while(|&root| forest.roots[root].unit == *unit)
            .filter(|&root| function.fits(forest.caller(&CallPath::of_root(root))));
        RootOrigin {
            copy: copies.count(),
            unit: forest.unit(path).path.clone(),
            source_file: position.map(|at| at.file.to_string()),
        }
    }

    /// The units of a log are numbered by their order, so the source file has to agree too where it is known.
    fn fits(&self, other: &RootOrigin) -> bool {
        let are_files_known = self.source_file.is_some() && other.source_file.is_some();
        self.unit == other.unit
            && self.copy == other.copy
            && (!are_files_known || self.source_file == other.source_file)
    }
}

impl StepKey {
    fn of(forest: &Forest, path: &CallPath) -> Self {
        let callee = FunctionKey::of(forest.function(path));
        let calls = callee.calls_under(forest, &path.parent());
        StepKey {
            callee,
            sites: calls.iter().map(|call| SiteKey::of(forest, call)).collect(),
            index: calls.iter().position(|call| call == path).unwrap_or(0),
        }
    }

    fn find(&self, forest: &Forest, parent: &CallPath) -> KeyMatch {
        let mut calls = self.callee.calls_under(forest, parent);
        // As many calls as before are taken to be the same calls, wherever an edit has shifted them.
        if calls.len() == self.sites.len() {
            return KeyMatch::Found(calls.swap_remove(self.index));
        }
        let own = self.sites[self.index];
        let sites: Vec<SiteKey> = calls.iter().map(|call| SiteKey::of(forest, call)).collect();
        // A method's hash covers its IL, so an offset cannot have come to mean another call.
        if let SiteKey::IlOffset(_) = own {
            calls.retain(|call| SiteKey::of(forest, call) == own);
            return match calls.as_slice() {
                [] => KeyMatch::Absent,
                [call] => KeyMatch::Found(call.clone()),
                _ => KeyMatch::Ambiguous,
            };
        }
        // A call was added or removed, so the one that has this site may be a neighbour that has shifted there.
        let are_all_others = sites
            .iter()
            .all(|site| *site != own && self.sites.contains(site));
        if are_all_others {
            KeyMatch::Absent
        } else {
            KeyMatch::Ambiguous
        }
    }
}

impl SiteKey {
    fn of(forest: &Forest, path: &CallPath) -> Self {
        let Some(decision) = forest.decision(path) else {
            return SiteKey::Unknown;
        };
        if let Some(offset) = decision.offset {
            return SiteKey::IlOffset(offset);
        }
        match (
            &decision.position,
            &forest.function(&path.parent()).position,
        ) {
            (Some(call), Some(start)) => SiteKey::Source {
                line_offset: call.line.wrapping_sub(start.line),
                column: call.column,
            },
            _ => SiteKey::Unknown,
        }
    }
}
