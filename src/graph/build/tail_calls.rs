//! The search for tail calls that hid frames from the profile. It follows `findProfiledCalleeThroughTailCalls`.

use rustc_hash::FxHashMap;

use super::draft::CallRef;
use crate::llvm::ir::{FunctionRef, LinkedModules};

/// The default of `-memprof-tail-call-search-depth`. It also bounds the recursion here.
const SEARCH_DEPTH: usize = 5;

/// The chains of tail calls that lead from one function to another.
#[derive(Clone)]
pub enum TailChains<'a> {
    None,
    /// Innermost call first.
    One(Vec<CallRef<'a>>),
    Several,
}

/// The arguments of one search.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TailQuery {
    from: FunctionRef,
    to: FunctionRef,
    depth: usize,
}

/// A searcher that remembers its results, since a plain search takes time exponential in the depth.
pub struct TailCallSearch<'a, 'p> {
    program: &'p LinkedModules<'a>,
    known: FxHashMap<TailQuery, TailChains<'a>>,
}

impl<'a, 'p> TailCallSearch<'a, 'p> {
    pub fn new(program: &'p LinkedModules<'a>) -> Self {
        TailCallSearch {
            program,
            known: FxHashMap::default(),
        }
    }

    pub fn chains(&mut self, from: FunctionRef, to: FunctionRef) -> TailChains<'a> {
        self.search(TailQuery { from, to, depth: 1 })
    }

    fn search(&mut self, query: TailQuery) -> TailChains<'a> {
        if query.depth > SEARCH_DEPTH {
            return TailChains::None;
        }
        if let Some(known) = self.known.get(&query) {
            return known.clone();
        }
        let mut found = TailChains::None;
        for call in self
            .program
            .calls(query.from)
            .iter()
            .filter(|call| call.is_tail)
        {
            let Some(callee) = self.program.callee(query.from, call) else {
                continue;
            };
            let onwards = if callee == query.to {
                TailChains::One(Vec::new())
            } else {
                self.search(TailQuery {
                    from: callee,
                    depth: query.depth + 1,
                    ..query
                })
            };
            match (&found, onwards) {
                (_, TailChains::None) => {}
                (TailChains::None, TailChains::One(mut chain)) => {
                    chain.push(CallRef {
                        function: query.from,
                        call,
                    });
                    found = TailChains::One(chain);
                }
                _ => found = TailChains::Several,
            }
        }
        self.known.insert(query, found.clone());
        found
    }
}
