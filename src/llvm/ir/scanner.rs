//! One pass over a module's lines, and then the references between what it found.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::metadata::Metadata;
use super::syntax::{self, Target};
use super::{Call, Callee, Function, Linkage, Module};
use crate::input::{FileLocation, Log, scan};
use crate::symbols::Name;

/// A call whose callee and metadata may still lie ahead.
struct Pending<'a> {
    target: Target<'a>,
    signature: Arc<str>,
    is_tail: bool,
    /// The text that holds the attachments.
    tail: &'a str,
}

#[derive(Default)]
struct Scanner<'a> {
    module: Module,
    metadata: Metadata<'a>,
    pending: Vec<Pending<'a>>,
    /// Each definition's `!dbg`.
    attached: Vec<(usize, &'a str)>,
    aliases: FxHashMap<Cow<'a, str>, Cow<'a, str>>,
    signatures: FxHashSet<Arc<str>>,
    /// The definition whose body is being read.
    open: Option<usize>,
}

/// `text` is a slice of `file`, by which lines are numbered.
pub fn scan(file: &str, text: &str, log: &mut Log) -> Module {
    let mut scanner = Scanner::default();
    let (mut signature, mut awaits_labels) = (String::new(), false);
    for (number, line) in (scan::line_number(file, text)..).zip(scan::lines(text)) {
        let line = line.trim_ascii();
        let is_good = match line.as_bytes().first() {
            Some(b'!') => {
                scanner.metadata.define(line);
                true
            }
            Some(b'@') => {
                scanner.alias(line);
                true
            }
            Some(b'd') if line.starts_with("define ") || line.starts_with("declare ") => {
                scanner.header(line).is_some()
            }
            Some(b't') if line.starts_with("target triple") => {
                scanner.module.triple = line.split('"').nth(1).unwrap_or_default().into();
                true
            }
            Some(b'}') => {
                scanner.open = None;
                true
            }
            // An invoke has its attachments on its second line.
            Some(b't') if awaits_labels && line.starts_with("to label ") => {
                scanner
                    .pending
                    .last_mut()
                    .into_iter()
                    .for_each(|call| call.tail = line);
                true
            }
            Some(_) if scanner.open.is_some() => {
                let before = scanner.pending.len();
                let is_good = syntax::after_call_keyword(line)
                    .is_none_or(|call| scanner.call(call, &mut signature).is_some());
                awaits_labels = scanner.pending.len() > before;
                is_good
            }
            _ => true,
        };
        if !is_good {
            log.skip(number, "this call or function header is not valid IR");
        }
    }
    let is_cut = scanner.open.is_some();
    let (mut module, missing) = scanner.finish();
    // The optimizer marks nearly every function so, and the front end none. At -O0 there is no inlining to come.
    let lacks = |word: &str| scan::after(text, word).is_none();
    module.is_unoptimized = lacks("local_unnamed_addr") && lacks("optnone") && !lacks("!tbaa");
    if is_cut || missing > 0 {
        let last =
            FileLocation::Line(scan::line_number(file, text) + scan::count_lines(text.trim_end()));
        log.warn(
            last,
            "the module is cut off or incomplete; calls whose metadata is missing have no location and cannot match",
        );
    }
    log.records += module.definitions().count();
    module
}

impl<'a> Scanner<'a> {
    fn intern(&mut self, signature: &str) -> Arc<str> {
        self.signatures.get(signature).cloned().unwrap_or_else(|| {
            let signature: Arc<str> = signature.into();
            self.signatures.insert(signature.clone());
            signature
        })
    }

    fn add_function(
        &mut self,
        name: &str,
        signature: &str,
        is_defined: bool,
        linkage: Linkage,
    ) -> usize {
        let (name, signature, index) = (
            Name::new(name),
            self.intern(signature),
            self.module.functions.len(),
        );
        let calls = self.pending.len()..self.pending.len();
        self.module.by_name.insert(name.clone(), index);
        self.module.functions.push(Function {
            name,
            is_defined,
            linkage,
            signature,
            calls,
            subprogram: None,
        });
        index
    }

    fn header(&mut self, line: &'a str) -> Option<()> {
        self.open = None;
        let header = syntax::function_header(line)?;
        let index = self.add_function(
            &header.name,
            &header.signature,
            header.is_defined,
            header.linkage,
        );
        if header.is_defined {
            self.open = Some(index);
            self.attached
                .extend(syntax::attachment(header.tail, "!dbg ").map(|operand| (index, operand)));
        }
        Some(())
    }

    fn alias(&mut self, line: &'a str) {
        let (name, rest) = syntax::identifier(&line[1..]);
        // The keyword comes early; the rest of the line may be megabytes of data.
        if rest.split(' ').take(9).any(|word| word == "alias")
            && let Some((_, aliasee)) = rest.split_once('@')
        {
            self.aliases.insert(name, syntax::identifier(aliasee).0);
        }
    }

    fn call(&mut self, (text, is_tail): (&'a str, bool), signature: &mut String) -> Option<()> {
        let (target, tail) = syntax::call(text, signature)?;
        if !matches!(&target, Target::Named(name) if name.starts_with("llvm.")) {
            let signature = self.intern(signature);
            self.pending.push(Pending {
                target,
                signature,
                is_tail,
                tail,
            });
            self.module.functions[self.open?].calls.end = self.pending.len();
        }
        Some(())
    }

    fn callee(&mut self, call: &Pending<'a>) -> Callee {
        let name = match &call.target {
            Target::Named(name) => name,
            Target::Value(_) => return Callee::Indirect,
            Target::Assembly => return Callee::Assembly,
        };
        match self.module.by_name.get(&**name) {
            Some(&index)
                if Arc::ptr_eq(&self.module.functions[index].signature, &call.signature) =>
            {
                Callee::Direct(index)
            }
            Some(&index) => Callee::Cast(index),
            None => {
                let aliasee = std::iter::successors(Some(name), |name| self.aliases.get(*name))
                    .take(16)
                    .last()
                    .unwrap_or(name)
                    .clone();
                let known = self.module.by_name.get(&*aliasee).copied();
                Callee::Cast(
                    known
                        .unwrap_or_else(|| self.add_function(&aliasee, "", false, Linkage::Strong)),
                )
            }
        }
    }

    /// Returns the module, and how many metadata nodes it lacks.
    fn finish(mut self) -> (Module, usize) {
        let has_debug_info = self.metadata.has_debug_info_version();
        for call in std::mem::take(&mut self.pending) {
            let location = syntax::attachment(call.tail, "!dbg ")
                .and_then(|operand| self.metadata.location(operand));
            let callee = self.callee(&call);
            let alias = match &call.target {
                Target::Named(name)
                    if matches!(callee, Callee::Cast(_)) && self.aliases.contains_key(name) =>
                {
                    Some(Name::new(name))
                }
                Target::Value(name) => name.as_deref().map(Name::new),
                _ => None,
            };
            let stack_ids = syntax::attachment(call.tail, "!callsite ")
                .map(|list| self.metadata.integers(list).into())
                .unwrap_or_default();
            let mibs = syntax::attachment(call.tail, "!memprof ")
                .map(|list| self.metadata.mibs(list))
                .unwrap_or_default();
            let location = location.filter(|_| has_debug_info);
            self.module.calls.push(Call {
                callee,
                alias,
                is_tail: call.is_tail,
                location,
                stack_ids,
                mibs,
            });
        }
        if has_debug_info {
            for (function, operand) in self.attached {
                self.module.functions[function].subprogram = self.metadata.subprogram(operand);
            }
            (self.module.locations, self.module.subprograms) =
                (self.metadata.locations, self.metadata.subprograms);
        }
        (self.module, self.metadata.missing)
    }
}
