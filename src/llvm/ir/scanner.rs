//! The scanner of one module: a pass over its lines, after which the references between them are resolved.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::metadata::MetadataNodes;
use super::module::{IrCall, IrCallee, IrFunction, IrFunctionId, Linkage, Module};
use super::syntax::{self, CalledOperand};
use crate::input::{FileLocation, Log, scan};
use crate::symbols::Name;

/// How many words after a global's name are searched for `alias`. The keyword comes early, and the rest of the line
/// may be megabytes of data.
const MAX_WORDS_TO_ALIAS_KEYWORD: usize = 9;

/// How many aliases of aliases are followed. In a damaged file they may loop.
const MAX_ALIAS_DEPTH: usize = 15;

/// Scans the module in `text`. That is a slice of `file`, by which lines are numbered.
pub fn scan_module(file: &str, text: &str, log: &mut Log) -> Module {
    let first_line = scan::line_number(file, text);
    let mut scanner = ModuleScanner::default();
    for (number, line) in (first_line..).zip(scan::lines(text)) {
        if scanner.read_line(line.trim_ascii()).is_err() {
            log.skip(number, "this call or function header is not valid IR");
        }
    }
    scanner.resolve_calls_and_debug_info();

    if scanner.current_function.is_some() || scanner.metadata.has_undefined_nodes {
        let last_line = first_line + scan::count_lines(text.trim_end());
        log.warn(
            FileLocation::Line(last_line),
            "the module is cut off or incomplete; calls whose metadata is missing have no location and cannot match",
        );
    }
    let mut module = scanner.module;
    module.is_unoptimized |= seems_unoptimized(text);
    log.records += module.definitions().count();
    module
}

/// Whether a module's text seems to be from an optimizing build, but from before the optimizer ran.
///
/// The optimizer marks nearly every function `local_unnamed_addr`, and the front end none. At -O0, where functions
/// are `optnone` and there is no `!tbaa`, there is no inlining to come.
fn seems_unoptimized(text: &str) -> bool {
    let has = |word: &str| scan::after(text, word).is_some();
    !has("local_unnamed_addr") && !has("optnone") && has("!tbaa")
}

/// The error for a line that starts as a call or a function header, but is not one.
struct InvalidLine;

/// A call whose callee and metadata may be defined further down.
struct UnresolvedCall<'a> {
    operand: CalledOperand<'a>,
    signature: Arc<str>,
    is_tail: bool,
    /// The text that holds the attachments.
    attachments: &'a str,
}

/// The function types of a module, each held once, so that they can be compared by address.
#[derive(Default)]
struct Signatures {
    known: FxHashSet<Arc<str>>,
}

impl Signatures {
    fn intern(&mut self, signature: &str) -> Arc<str> {
        if let Some(known) = self.known.get(signature) {
            return known.clone();
        }
        let signature: Arc<str> = signature.into();
        self.known.insert(signature.clone());
        signature
    }
}

/// A module while it is being read.
#[derive(Default)]
struct ModuleScanner<'a> {
    module: Module,
    metadata: MetadataNodes<'a>,
    functions_by_name: FxHashMap<Name, IrFunctionId>,
    /// One for each call that the module will have, in the same order.
    unresolved_calls: Vec<UnresolvedCall<'a>>,
    /// Each definition that has a `!dbg` attachment, with its operand.
    unresolved_subprograms: Vec<(IrFunctionId, &'a str)>,
    /// For each alias, the name that it stands for.
    aliases: FxHashMap<Cow<'a, str>, Cow<'a, str>>,
    signatures: Signatures,
    /// The type of the call being read. It is kept here to spare an allocation for each call.
    signature_buffer: String,
    /// The definition whose body is being read.
    current_function: Option<IrFunctionId>,
    /// Whether the latest instruction is the last of `unresolved_calls`.
    is_after_call: bool,
}

impl<'a> ModuleScanner<'a> {
    fn read_line(&mut self, line: &'a str) -> Result<(), InvalidLine> {
        let Some(first_byte) = line.bytes().next() else {
            return Ok(());
        };
        match first_byte {
            b'!' => self.metadata.define(line),
            b'@' => self.read_global(line),
            // Only a module that is meant for LTO has a summary.
            b'^' => self.module.is_unoptimized = true,
            b'}' => self.current_function = None,
            b'd' if line.starts_with("define ") || line.starts_with("declare ") => {
                self.read_function_header(line)?;
            }
            b's' if line.starts_with("source_filename") => {
                let (_, name) = line.split_once('=').unwrap_or_default();
                self.module.source_name = syntax::unquote(name.trim_ascii()).into();
            }
            b't' if line.starts_with("target triple") => {
                self.module.triple = line.split('"').nth(1).unwrap_or_default().into();
            }
            // An invoke has its attachments on its second line.
            b't' if self.is_after_call && line.starts_with("to label ") => {
                if let Some(call) = self.unresolved_calls.last_mut() {
                    call.attachments = line;
                }
            }
            _ => self.read_instruction(line)?,
        }
        Ok(())
    }

    fn read_function_header(&mut self, line: &'a str) -> Result<(), InvalidLine> {
        self.current_function = None;
        let header = syntax::function_header(line).ok_or(InvalidLine)?;
        let function = self.declare(&header.name, &header.signature, header.linkage);
        if header.is_definition {
            self.module.functions[function].is_defined = true;
            self.current_function = Some(function);
            if let Some(operand) = syntax::attachment(header.attachments, "!dbg ") {
                self.unresolved_subprograms.push((function, operand));
            }
        }
        Ok(())
    }

    /// Adds a function that has no body yet.
    fn declare(&mut self, symbol: &str, signature: &str, linkage: Linkage) -> IrFunctionId {
        let name = Name::new(symbol);
        let next_call = self.unresolved_calls.len();
        let function = self.module.functions.push(IrFunction {
            name: name.clone(),
            is_defined: false,
            linkage,
            signature: self.signatures.intern(signature),
            calls: next_call..next_call,
            subprogram: None,
        });
        self.functions_by_name.insert(name, function);
        function
    }

    /// Reads a line `@name = ...`. Only aliases are kept.
    fn read_global(&mut self, line: &'a str) {
        let (name, rest) = syntax::identifier(&line[1..]);
        let mut first_words = rest.split(' ').take(MAX_WORDS_TO_ALIAS_KEYWORD);
        if first_words.any(|word| word == "alias")
            && let Some((_, after_sigil)) = rest.split_once('@')
        {
            let (aliasee, _) = syntax::identifier(after_sigil);
            self.aliases.insert(name, aliasee);
        }
    }

    /// Reads a line that may be an instruction. Only calls are kept, and not those of intrinsics.
    fn read_instruction(&mut self, line: &'a str) -> Result<(), InvalidLine> {
        let Some(caller) = self.current_function else {
            return Ok(());
        };
        self.is_after_call = false;
        let Some(start) = syntax::call_start(line) else {
            return Ok(());
        };
        let (operand, attachments) =
            syntax::called_operand(start.rest, &mut self.signature_buffer).ok_or(InvalidLine)?;
        if operand.is_intrinsic() {
            return Ok(());
        }
        self.unresolved_calls.push(UnresolvedCall {
            operand,
            signature: self.signatures.intern(&self.signature_buffer),
            is_tail: start.is_tail,
            attachments,
        });
        self.module.functions[caller].calls.end = self.unresolved_calls.len();
        self.is_after_call = true;
        Ok(())
    }

    /// Completes the module, once all of its lines are read.
    fn resolve_calls_and_debug_info(&mut self) {
        let has_debug_info = self.metadata.has_debug_info_version();
        for unresolved in std::mem::take(&mut self.unresolved_calls) {
            let mut call = self.resolve_call(&unresolved);
            if !has_debug_info {
                call.location = None;
            }
            self.module.calls.push(call);
        }
        if has_debug_info {
            for &(function, operand) in &self.unresolved_subprograms {
                self.module.functions[function].subprogram = self.metadata.subprogram(operand);
            }
            self.module.locations = std::mem::take(&mut self.metadata.locations);
            self.module.subprograms = std::mem::take(&mut self.metadata.subprograms);
        }
    }

    fn resolve_call(&mut self, call: &UnresolvedCall<'a>) -> IrCall {
        let callee = match &call.operand {
            CalledOperand::Global(name) => self.resolve_global(name, &call.signature),
            CalledOperand::Value(_) => IrCallee::Indirect,
            CalledOperand::Assembly => IrCallee::Assembly,
        };
        let mut resolved = IrCall {
            callee,
            alias: self.alias_name(&call.operand, callee),
            is_tail: call.is_tail,
            location: None,
            stack_ids: Box::default(),
            mibs: Box::default(),
        };
        if let Some(operand) = syntax::attachment(call.attachments, "!dbg ") {
            resolved.location = self.metadata.location(operand);
        }
        if let Some(operand) = syntax::attachment(call.attachments, "!callsite ") {
            resolved.stack_ids = self.metadata.integers(operand).into();
        }
        if let Some(operand) = syntax::attachment(call.attachments, "!memprof ") {
            resolved.mibs = self.metadata.mibs(operand);
        }
        resolved
    }

    /// What a call of `@name` with this type reaches. A function that the module never declares is added to it.
    fn resolve_global(&mut self, name: &str, signature: &Arc<str>) -> IrCallee {
        if let Some(&function) = self.functions_by_name.get(name) {
            if Arc::ptr_eq(&self.module.functions[function].signature, signature) {
                return IrCallee::Direct(function);
            }
            return IrCallee::Cast(function);
        }
        let aliasee = self.follow_aliases(name);
        if let Some(&function) = self.functions_by_name.get(aliasee) {
            return IrCallee::Cast(function);
        }
        let undeclared = aliasee.to_owned();
        IrCallee::Cast(self.declare(&undeclared, "", Linkage::Strong))
    }

    /// The name that `name` stands for in the end, which is `name` itself if that is no alias.
    fn follow_aliases<'n>(&'n self, mut name: &'n str) -> &'n str {
        for _ in 0..MAX_ALIAS_DEPTH {
            match self.aliases.get(name) {
                Some(aliasee) => name = aliasee,
                None => break,
            }
        }
        name
    }

    /// The name by which a call refers to its callee, if that is an alias or a named value.
    fn alias_name(&self, operand: &CalledOperand<'a>, callee: IrCallee) -> Option<Name> {
        match (operand, callee) {
            (CalledOperand::Global(name), IrCallee::Cast(_)) if self.aliases.contains_key(name) => {
                Some(Name::new(name))
            }
            (CalledOperand::Value(Some(name)), _) => Some(Name::new(name)),
            _ => None,
        }
    }
}
