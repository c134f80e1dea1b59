//! Resolves the calls that only the whole program can: through a constant argument, and through a vtable.

use rustc_hash::FxHashMap;

use super::arguments::Arguments;
use super::findings::{Findings, OpenCall, PointerSource, keep_deepest_calls, sort_and_dedup};
use super::image::Image;
use super::results::{Call, Found, GapKind, Site, Target};
use super::taken::Taken;
use super::vtables::Vtables;
use crate::binary::functions::ObjectFunctionId;
use crate::binary::source::SourceLines;
use crate::id::IdVec;

/// A call with more targets stays open.
const MOST_TARGETS: usize = 256;

/// What was found of each function.
pub type AllFindings<'a> = IdVec<ObjectFunctionId, Findings<'a>>;

/// What all functions together say of each other.
struct Program<'f> {
    image: &'f Image<'f, 'f>,
    findings: &'f AllFindings<'f>,
    arguments: Arguments<'f>,
    vtables: Vtables<'f>,
}

/// The calls that take the place of the open ones at each site of a function.
type Resolved = FxHashMap<Site, Vec<Call<'static>>>;

pub fn resolve(image: &Image, all: &mut AllFindings, taken: &Taken, lines: Option<&SourceLines>) {
    let mut open_calls = all.iter().flat_map(|findings| &findings.open_calls);
    if open_calls.all(|open| open.source == PointerSource::Unknown) {
        return;
    }
    let mut program = Program {
        image,
        findings: all,
        arguments: Arguments::new(image, all, taken),
        vtables: Vtables::new(image, all, taken, lines),
    };
    let resolved: Vec<Resolved> = all.ids().map(|id| program.resolve_within(id)).collect();
    for (findings, sites) in all.iter_mut().zip(resolved) {
        if sites.is_empty() {
            continue;
        }
        let code = &mut findings.code;
        code.gaps.retain(|gap| {
            let is_indirect = matches!(gap.kind, GapKind::IndirectCall | GapKind::IndirectJump);
            !(is_indirect && sites.contains_key(&gap.site))
        });
        code.calls
            .retain(|call| !(call.target == Target::Unknown && sites.contains_key(&call.site)));
        code.calls.extend(sites.into_values().flatten());
        keep_deepest_calls(&mut code.calls);
    }
}

impl Program<'_> {
    /// The sites of a function at which every visit of the walk has known targets.
    fn resolve_within(&mut self, function: ObjectFunctionId) -> Resolved {
        let mut resolved = Resolved::default();
        let mut still_open = Vec::new();
        for open in &self.findings[function].open_calls {
            match self.calls(function, open) {
                Some(calls) => resolved.entry(open.call.site).or_default().extend(calls),
                None => still_open.push(open.call.site),
            }
        }
        for site in still_open {
            resolved.remove(&site);
        }
        resolved
    }

    fn calls(&mut self, caller: ObjectFunctionId, open: &OpenCall) -> Option<Vec<Call<'static>>> {
        let (pointers, found) = match open.source {
            PointerSource::Argument(register) => {
                (self.arguments.constants(caller, register)?, Found::Argument)
            }
            PointerSource::MemberOfArgument(register, offset) => (
                self.arguments.members(caller, register, offset)?,
                Found::Argument,
            ),
            PointerSource::Vtable(offset) => (self.vtables.targets(caller, offset)?, Found::Vtable),
            PointerSource::Unknown => return None,
        };
        let Call {
            site, depth, kind, ..
        } = open.call;
        let mut calls = Vec::new();
        for callee in self.functions(&pointers)? {
            calls.push(Call {
                site,
                depth,
                kind,
                target: Target::Function(callee),
                found,
            });
        }
        Some(calls)
    }

    /// The functions that some pointers lead to, if each is null or an ordinary function's start.
    fn functions(&self, pointers: &[u64]) -> Option<Vec<ObjectFunctionId>> {
        let image = self.image;
        let mut functions = Vec::new();
        for &pointer in pointers {
            if pointer == 0 && !image.is_function(0) {
                continue;
            }
            let pointer = image.beyond_trampoline(pointer);
            let id = image.function_starting_at(image.machine.location(pointer).address)?;
            if self.findings[id].summary.is_helper || image.extents[id].is_cold {
                return None;
            }
            functions.push(id);
        }
        sort_and_dedup(&mut functions);
        (1..=MOST_TARGETS)
            .contains(&functions.len())
            .then_some(functions)
    }
}
