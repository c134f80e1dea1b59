//! The marks of the source view: each function's code, each inlined copy with its bytes, and each decision.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{cells, code, details};
use crate::binary::inlined::{CodeNodeId, CodeTree};
use crate::inlining::call_path::CallPath;
use crate::inlining::inlines::Inlines;
use crate::inlining::joined::{TreeNode, stem};
use crate::inlining::outputs::{CodePlace, OutputFunction, OutputFunctionId};
use crate::symbols::Name;
use crate::view::format::{count, size};
use crate::view::{Details, FileName, Link, Mark, MarkKind, MarkedRow, Prominence, Tone};

const CODE: MarkKind = MarkKind::new("code", Tone::Plain, Prominence::Usual).several("copies");
const INLINED: MarkKind = MarkKind::new("inlined", Tone::Good, Prominence::Usual).sign("✓");
const MISSED: MarkKind = MarkKind::new("missed", Tone::Bad, Prominence::Foremost).sign("✗");

/// A function's row in Code.
struct CodeRow {
    inlines: Arc<Inlines>,
    function: OutputFunctionId,
}

/// A call's row in Trees.
struct CallRow {
    inlines: Arc<Inlines>,
    call: Call,
    /// For a missed call, the size of the function that it calls.
    callee_bytes: Option<u64>,
}

/// A call as one side knows it. Finding its node in the joined trees is slow, and waits until the mark is shown.
enum Call {
    Copy(CodePlace),
    Decision(CallPath),
}

/// The marks of one file, while they are gathered.
struct Marks<'a> {
    inlines: &'a Arc<Inlines>,
    file: &'a FileName,
    /// The instances of a template have callees of their own, which share a stem, and so a mark.
    stems: FxHashMap<Name, Arc<str>>,
    /// The bytes of each function of the outputs, unless its namesakes have other sizes.
    sizes: FxHashMap<&'a Name, Option<u64>>,
    marks: Vec<Mark>,
}

pub fn of(inlines: &Arc<Inlines>, file: &FileName) -> Vec<Mark> {
    let mut marks = Marks {
        inlines,
        file,
        stems: FxHashMap::default(),
        sizes: sizes_by_name(inlines),
        marks: Vec::new(),
    };
    marks.add_code(&inlines.output_functions());
    // A file that no program has anything of is still shown with the code of its object.
    if marks.marks.is_empty() {
        marks.add_code(&inlines.listed_functions());
    }
    for path in inlines.decisions() {
        marks.add_decision(path);
    }
    marks.marks
}

fn sizes_by_name(inlines: &Inlines) -> FxHashMap<&Name, Option<u64>> {
    let mut sizes = FxHashMap::default();
    for OutputFunction { code, .. } in inlines.outputs.functions.iter() {
        let known = sizes.entry(&code.name).or_insert(code.bytes);
        if *known != code.bytes {
            *known = None;
        }
    }
    sizes
}

impl Marks<'_> {
    fn add_code(&mut self, functions: &[OutputFunctionId]) {
        let inlines = self.inlines;
        for &function in functions {
            let Some(tree) = inlines.outputs.tree(function) else {
                continue;
            };
            self.add_function(function);
            for node in tree.calls().filter(|&node| tree.nodes[node].bytes > 0) {
                self.add_copy(tree, CodePlace { function, node });
            }
        }
    }

    fn add_function(&mut self, function: OutputFunctionId) {
        let outputs = &self.inlines.outputs;
        let output = &outputs.functions[function];
        let Some(position) = output.code.position().filter(|at| self.file.holds(at)) else {
            return;
        };
        let row = CodeRow {
            inlines: self.inlines.clone(),
            function,
        };
        let bytes = outputs.bytes(CodePlace::root(function));
        self.marks.push(Mark {
            input: Some(output.output.clone()),
            amount: bytes.map(|bytes| bytes as f64),
            ..Mark::new(&CODE, position, row).defining(&output.code.name)
        });
    }

    fn add_copy(&mut self, tree: &CodeTree, place: CodePlace) {
        let Some(position) = tree.position(place.node).filter(|at| self.file.holds(at)) else {
            return;
        };
        let callee = &tree.function(place.node).name;
        let bytes = f64::from(tree.nodes[place.node].bytes);
        let row = CallRow {
            inlines: self.inlines.clone(),
            call: Call::Copy(place),
            callee_bytes: None,
        };
        let mut mark = Mark {
            input: Some(
                self.inlines.outputs.functions[place.function]
                    .output
                    .clone(),
            ),
            about: self.stem(callee),
            function: Some(callee.clone()),
            is_call: true,
            amount: Some(bytes),
            ..Mark::new(&INLINED, position, row)
        };
        // A lambda or a macro puts a call on the line of another that it was inlined into.
        let own = &tree.nodes[place.node];
        for outer in tree.ancestors(place.node) {
            let call = &tree.nodes[outer];
            if outer == CodeNodeId::ROOT || (call.file, call.line) != (own.file, own.line) {
                continue;
            }
            if call.column == own.column && self.stem(&tree.function(outer).name) == mark.about {
                // The call is recursive, so this very mark has the bytes already.
                return;
            }
            mark.overlap = bytes;
        }
        self.marks.push(mark);
    }

    fn add_decision(&mut self, path: &CallPath) {
        let inlines = self.inlines;
        let Some(decision) = inlines.forest.decision(path) else {
            return;
        };
        let Some(position) = decision.position.as_ref().filter(|at| self.file.holds(at)) else {
            return;
        };
        let kind = if inlines.trees.is_call_inlined(path) {
            &INLINED
        } else if inlines.options.unavailable || !decision.is_unavailable() {
            &MISSED
        } else {
            return;
        };
        let callee = &inlines.forest.function(path).name;
        let callee_bytes = match self.sizes.get(callee) {
            Some(&bytes) if *kind == MISSED => bytes,
            _ => None,
        };
        let row = CallRow {
            inlines: inlines.clone(),
            call: Call::Decision(path.clone()),
            callee_bytes,
        };
        let about = self.stem(callee);
        self.marks.push(Mark {
            input: Some(inlines.forest.unit(path).path.clone()),
            about,
            function: Some(callee.clone()),
            is_call: true,
            ..Mark::new(kind, position.clone(), row)
        });
    }

    fn stem(&mut self, name: &Name) -> Arc<str> {
        let known = self.stems.entry(name.clone());
        known.or_insert_with(|| stem(name).into()).clone()
    }
}

impl MarkedRow for CodeRow {
    fn text(&self) -> String {
        let outputs = &self.inlines.outputs;
        let mut text = outputs.functions[self.function].code.name.brief();
        if let Some(bytes) = outputs.bytes(CodePlace::root(self.function)) {
            text += &format!(": {} bytes", count(bytes));
        }
        let inlined = outputs.tree(self.function).map(CodeTree::inlined_bytes);
        if let Some(inlined) = inlined.filter(|&bytes| bytes > 0) {
            text += &format!(", {} of them inlined", count(inlined));
        }
        text
    }

    fn link(&self) -> Link {
        let key = code::key(&self.inlines, &self.function);
        Link::to_row(cells::PANE, "code", key)
    }

    fn details(&self) -> Details {
        code::function_details(&self.inlines, &self.function)
    }
}

impl CallRow {
    fn node(&self) -> TreeNode {
        match &self.call {
            Call::Copy(place) => self.inlines.trees.at(*place),
            Call::Decision(path) => self.inlines.trees.of_call(path),
        }
    }
}

impl MarkedRow for CallRow {
    fn text(&self) -> String {
        let node = self.node();
        let callee = self.inlines.trees.name(&node);
        let mut text = callee.brief();
        if let Some(why) = cells::why(&self.inlines, &node) {
            let estimate = cells::cost(&self.inlines, &node);
            let is_by_cost = estimate.is_some_and(|estimate| !estimate.is_of_last_call());
            text += if is_by_cost { ": cost " } else { ": " };
            text += &why;
        }
        if let Some(bytes) = self.callee_bytes {
            text += &format!(" · its code has {}", size(bytes));
        }
        text
    }

    fn link(&self) -> Link {
        cells::link(&self.inlines, &self.node())
    }

    fn details(&self) -> Details {
        details::of(&self.inlines, &self.node())
    }
}
