//! What the machine code and the debug information of an object or a program add to the records of its functions.

use std::cmp::Reverse;
use std::sync::Arc;

use object::{Object, ObjectSymbol, SectionIndex, SymbolSection};
use rustc_hash::FxHashMap;

use super::startup::StartupReader;
use crate::binary::code::{self, Call, CallKind, Found, FunctionCode, Gap, GapKind, Site, Target};
use crate::binary::container::{Container, coff};
use crate::binary::functions::{Address, ObjectFunctionId};
use crate::binary::layout::Layout;
use crate::binary::source::{SourceFrame, SourceLines};
use crate::frames::model::{
    CallInCode, CallSite, CallTarget, CodeFrame, CodeGap, FrameRecord, RecordedCall,
};
use crate::id::{Id, IdVec};
use crate::settings::Settings;
use crate::symbols::Name;

pub fn add(
    layout: &Layout,
    lines: Option<&SourceLines>,
    settings: &Settings,
    records: &mut IdVec<ObjectFunctionId, FrameRecord>,
) {
    for id in layout.functions.ids() {
        records[id].defined_at = lines.and_then(|lines| lines.position(id));
        if !layout.functions[id].has_symbol() {
            records[id].name = name_without_symbol(layout, lines, id);
        }
    }
    let is_linked = !layout.is_relocatable();
    let startup = is_linked.then(|| StartupReader::new(layout, lines, settings));
    let starters = startup
        .as_ref()
        .map(StartupReader::starters)
        .unwrap_or_default();
    let Some(mut analysis) = code::analyse(layout, lines, &starters) else {
        return;
    };
    if let (Some(startup), Some(first)) = (startup, records.first_mut()) {
        first.startup = Some(Arc::new(startup.read(&mut analysis)));
    }
    let mut functions = analysis.functions;
    if layout.container == Container::Coff {
        add_calls_of_funclets(layout, &mut functions);
    }
    let mut reader = CodeReader {
        chains: lines
            .map(|lines| chains(lines, &functions))
            .unwrap_or_default(),
        names: FxHashMap::default(),
        in_rom: names_in_rom(layout, &functions),
    };
    for (id, function) in layout.functions.ids().zip(functions) {
        records[id].code = Some(reader.frame(id, &function));
        let calls = distinct_calls(function.calls).into_iter();
        records[id].calls = Some(calls.map(|call| reader.call(id, call)).collect());
    }
}

/// The name that the debug information has for a function, or else its address.
fn name_without_symbol(layout: &Layout, lines: Option<&SourceLines>, id: ObjectFunctionId) -> Name {
    let described = lines.and_then(|lines| lines.chain(Site::start_of(id)).pop());
    match described {
        Some(frame) if !frame.function.is_empty() => Name::new(&frame.function),
        _ => name_of_address(layout.functions[id].start.offset),
    }
}

fn name_of_address(address: u64) -> Name {
    Name::new(&format!("code at {address:#x}"))
}

/// Lets each function call its exception handlers, which Windows runs on top of its frame.
fn add_calls_of_funclets(layout: &Layout, functions: &mut IdVec<ObjectFunctionId, FunctionCode>) {
    let mut by_name = FxHashMap::<&str, Vec<ObjectFunctionId>>::default();
    for (id, function) in layout.functions.entries() {
        for name in &function.names {
            by_name.entry(name).or_default().push(id);
        }
    }
    for (id, function) in layout.functions.entries() {
        let owners = function.names.iter().filter_map(|name| {
            let namesakes = by_name.get(coff::owner_of_funclet(name)?)?;
            // Of static namesakes it is the one that the handler follows.
            let before = namesakes.partition_point(|&owner| owner < id);
            Some(namesakes[before.saturating_sub(1)])
        });
        for owner in owners {
            let depth = functions[owner].bytes;
            functions[owner].calls.push(Call {
                site: Site::start_of(owner),
                depth,
                kind: CallKind::Call,
                target: Target::Function(id),
                found: Found::Direct,
            });
        }
    }
}

/// The names that a linker script gives to addresses outside the file, as ESP-IDF's do to the routines in a chip's ROM.
fn names_in_rom<'a>(layout: &Layout<'a>, functions: &[FunctionCode]) -> FxHashMap<u64, &'a str> {
    let mut calls = functions.iter().flat_map(|function| &function.calls);
    if !calls.any(|call| matches!(call.target, Target::Address(_))) {
        return FxHashMap::default();
    }
    let symbols = layout.file.symbols();
    let absolute =
        symbols.filter(|symbol| symbol.section() == SymbolSection::Absolute && symbol.is_global());
    let address = |value| Address::in_section(layout.file, SectionIndex(0), value).offset;
    absolute
        .filter_map(|symbol| Some((address(symbol.address()), symbol.name().ok()?)))
        .collect()
}

/// The inlined functions at each place that has them.
type Chains = FxHashMap<Site, Arc<[SourceFrame]>>;

/// The chains at every gap and every call through a pointer. Other calls are too many, and their lines are not shown.
fn chains(lines: &SourceLines, functions: &[FunctionCode]) -> Chains {
    let mut sites = Vec::new();
    for function in functions {
        sites.extend(function.gaps.iter().map(|gap| gap.site));
        for call in &function.calls {
            if in_code(call).is_through_pointer() && sites.last() != Some(&call.site) {
                sites.push(call.site);
            }
        }
    }
    sites.sort_unstable();
    sites.dedup();
    let mut chains = Chains::default();
    for site in sites {
        let chain = lines.chain(site);
        if !chain.is_empty() {
            chains.insert(site, chain.into());
        }
    }
    chains
}

/// Of the calls that reach one target in one way, keeps the deepest. Those without a target are all kept.
fn distinct_calls(mut calls: Vec<Call>) -> Vec<Call> {
    fn identity<'a>(call: &Call<'a>) -> impl Ord + use<'a> {
        let site = (call.target == Target::Unknown).then_some(call.site);
        (call.target, site, call.kind, call.found)
    }
    calls.sort_by_key(|call| (identity(call), Reverse(call.depth)));
    calls.dedup_by_key(|call| identity(call));
    calls
}

fn in_code(call: &Call) -> CallInCode {
    CallInCode {
        depth: call.depth,
        kind: call.kind,
        found: call.found,
    }
}

/// The translator of the analysis's results into records.
struct CodeReader<'a> {
    chains: Chains,
    /// One name for all calls of a symbol.
    names: FxHashMap<&'a str, Name>,
    in_rom: FxHashMap<u64, &'a str>,
}

impl<'a> CodeReader<'a> {
    fn frame(&self, id: ObjectFunctionId, function: &FunctionCode) -> CodeFrame {
        let mut gaps = Vec::new();
        for &Gap { site, kind } in &function.gaps {
            // These are among the calls.
            if !matches!(kind, GapKind::IndirectCall | GapKind::IndirectJump) {
                gaps.push(CodeGap {
                    kind,
                    site: self.site(id, site),
                });
            }
        }
        let mut pointer_calls: Vec<(Site, CallSite)> = Vec::new();
        for call in &function.calls {
            let is_new = pointer_calls.last().is_none_or(|last| last.0 != call.site);
            if is_new && in_code(call).is_through_pointer() {
                pointer_calls.push((call.site, self.site(id, call.site)));
            }
        }
        let distance = |other: &ObjectFunctionId| other.index() as isize - id.index() as isize;
        let depths = function.calls.iter().map(|call| call.depth);
        CodeFrame {
            bytes: depths.fold(function.bytes, u64::max),
            gaps,
            pointer_calls,
            followed: function.followed.iter().map(distance).collect(),
            is_fragment: function.is_fragment,
            is_taken: function.is_taken,
        }
    }

    fn call(&mut self, caller: ObjectFunctionId, call: Call<'a>) -> RecordedCall {
        let target = match call.target {
            Target::Function(id) => CallTarget::sibling(caller.index(), id.index()),
            Target::Symbol(symbol) => {
                let name = self.names.entry(symbol);
                CallTarget::Symbol(name.or_insert_with(|| Name::new(symbol)).clone())
            }
            Target::Address(address) => CallTarget::Symbol(match self.in_rom.get(&address) {
                Some(symbol) => Name::new(symbol),
                None => name_of_address(address),
            }),
            Target::Unknown => CallTarget::Indirect,
        };
        RecordedCall {
            target,
            site: Some(self.site(caller, call.site)),
            in_code: Some(in_code(&call)),
        }
    }

    fn site(&self, function: ObjectFunctionId, site: Site) -> CallSite {
        match self.chains.get(&site) {
            Some(chain) => CallSite::Inlined(chain.clone()),
            None if site.part == function => CallSite::Offset(site.offset),
            None => CallSite::ColdOffset(site.offset),
        }
    }
}
