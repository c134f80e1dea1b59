//! Textual LLVM IR, from `-S -emit-llvm`, `llvm-dis` or `-print-module-scope`.
//!
//! Only functions, calls and their metadata are scanned. All else is passed over, so that a new release's syntax
//! rarely matters.

mod link;
mod metadata;
mod scanner;
mod syntax;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::link::{FunctionRef, Program};
use crate::input::{Fault, Input, Log, scan};
use crate::symbols::{Name, Position};

#[derive(Default)]
pub struct Module {
    pub path: Arc<str>,
    pub triple: String,
    /// It seems to be straight from the front end, with inlining still to come.
    pub is_unoptimized: bool,
    /// Declarations and definitions, in file order.
    pub functions: Vec<Function>,
    pub by_name: FxHashMap<Name, usize>,
    /// Every call but those of intrinsics, in file order.
    pub calls: Vec<Call>,
    /// Empty without the `Debug Info Version` flag, since LLVM then drops them on loading.
    pub locations: Vec<Location>,
    pub subprograms: Vec<Subprogram>,
}

pub struct Function {
    pub name: Name,
    pub is_defined: bool,
    pub linkage: Linkage,
    /// The type, spelled `ptr(i64,ptr)`.
    pub signature: Arc<str>,
    pub calls: Range<usize>,
    pub subprogram: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Linkage {
    Local,
    /// Gives way to a strong definition.
    Weak,
    Strong,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callee {
    /// The call's type is the function's.
    Direct(usize),
    /// Reached through an alias, or with another type. LLVM's passes do not count this as direct.
    Cast(usize),
    Indirect,
    Assembly,
}

impl Callee {
    pub fn function(self) -> Option<usize> {
        if let Callee::Direct(function) | Callee::Cast(function) = self {
            Some(function)
        } else {
            None
        }
    }
}

pub struct Call {
    pub callee: Callee,
    /// The alias or named value that is called, if any.
    pub alias: Option<Name>,
    pub is_tail: bool,
    pub location: Option<u32>,
    /// `!callsite`: stack ids, innermost first.
    pub stack_ids: Box<[u64]>,
    /// `!memprof`
    pub mibs: Box<[Mib]>,
}

pub struct Mib {
    pub stack_ids: Vec<u64>,
    pub is_cold: bool,
    /// Full context hashes with their bytes, if compiled with `-memprof-report-hinted-sizes`.
    pub sizes: Vec<(u64, u64)>,
}

#[derive(Clone, Copy)]
pub struct Location {
    pub subprogram: u32,
    pub line: u32,
    pub column: u32,
    /// Always an earlier location, so a chain cannot loop.
    pub inlined_at: Option<u32>,
}

pub struct Subprogram {
    /// The linkage name, or the short name where there is none.
    pub name: Name,
    pub short_name: Box<str>,
    pub has_linkage_name: bool,
    pub file: Arc<str>,
    pub line: u32,
}

impl Module {
    pub fn definitions(&self) -> impl Iterator<Item = (usize, &Function)> {
        self.functions
            .iter()
            .enumerate()
            .filter(|(_, function)| function.is_defined)
    }

    /// The call's location and those that it was inlined at, innermost first.
    pub fn chain(&self, call: &Call) -> impl Iterator<Item = Location> + use<'_> {
        let get = |id: Option<u32>| id.map(|id| self.locations[id as usize]);
        std::iter::successors(get(call.location), move |location| get(location.inlined_at))
    }

    pub fn subprogram(&self, location: Location) -> &Subprogram {
        &self.subprograms[location.subprogram as usize]
    }

    /// The line as profiles count it: from the function's first, in 16 bits.
    pub fn line_offset(&self, location: Location) -> u32 {
        location.line.wrapping_sub(self.subprogram(location).line) & 0xffff
    }

    pub fn position(&self, location: Location) -> Position {
        Position {
            file: self.subprogram(location).file.clone(),
            line: location.line,
            column: location.column,
        }
    }

    pub fn callee_name(&self, call: &Call) -> Option<&Name> {
        call.callee
            .function()
            .map(|function| &self.functions[function].name)
    }
}

pub fn probe(input: &Input) -> bool {
    let starts = |start: &'static str, then: &'static str| {
        input.has_line(start, |line| {
            line.trim_start().starts_with(start) && line.contains(then)
        })
    };
    starts("; ModuleID = ", "'")
        || starts("target triple = ", "\"")
        || input.has_line("define ", |line| syntax::function_header(line).is_some())
}

/// A log of `-print-module-scope` may hold several modules.
pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Module>, Fault> {
    let text = input.text;
    let headers = scan::lines_with(text, "; ModuleID = ").filter(|line| line.starts_with(';'));
    let mut starts: Vec<usize> = std::iter::once(0)
        .chain(headers.skip(1).map(|line| scan::offset_in(text, line)))
        .collect();
    starts.push(text.len());
    let module = |(index, bounds): (usize, &[usize])| {
        let path = if starts.len() > 2 {
            format!("{}#{}", input.path, index + 1).into()
        } else {
            input.path.into()
        };
        Module {
            path,
            ..scanner::scan(text, &text[bounds[0]..bounds[1]], log)
        }
    };
    Ok(starts.windows(2).enumerate().map(module).collect())
}
