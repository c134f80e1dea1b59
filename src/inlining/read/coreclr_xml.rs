//! CoreCLR's `JitInlineDumpXml`. Tokens and hashes are decimal in the 2016 dialect and hex in today's.
//!
//! ```text
//! <Method>
//!   <Token>06000008</Token> <Hash>5fa5fdb1</Hash> <Name>Demo:Area()</Name>
//!   <Inlines>
//!     <Inline> <Token>06000001</Token> <Hash>015f4f09</Hash> <Offset>0</Offset> <Reason>profitable inline</Reason>
//! ```
//!
//! The JIT writes to stderr among the program's output and closes the document only at shutdown, so this is seldom
//! well-formed XML. Known tags are picked out and all else is passed over.

use rustc_hash::FxHashMap;

use crate::inlining::model::{
    Decision, InlineFunction, InlineUnit, MethodId, NO_OFFSET, Producer, radix,
};
use crate::inlining::reasons::{Reason, ReasonTable};
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::symbols::Name;

/// The elements of a method that hold a number worth showing.
const MEASURES: [&str; 6] = [
    "InlineCount",
    "HotSize",
    "ColdSize",
    "JitTime",
    "SizeEstimate",
    "TimeEstimate",
];

/// Whether the input is a dump or a replay file, which have the same elements.
pub fn is_forest(input: &Input) -> bool {
    let has = |tag: &str| input.has(tag);
    has("<InlineForest") || (has("<Method>") && has("<Token>") && has("<Inlines"))
}

pub fn probe(input: &Input) -> bool {
    is_forest(input)
        && ["<Reason>", "<InlineCount>", "<Policy>"]
            .iter()
            .any(|tag| input.has(tag))
        && !input.has("<CollectData>")
}

/// The state of reading one dump.
struct XmlDumpReader {
    unit: InlineUnit,
    radix: u32,
    reasons: ReasonTable,
    method: Option<OpenMethod>,
}

/// A `Method` element that has not been closed. It joins the unit only once it is known to be whole.
struct OpenMethod {
    line: usize,
    function: InlineFunction,
    calls: Vec<DumpedCall>,
    /// The indices in `calls` of the open elements.
    open_calls: Vec<usize>,
    is_damaged: bool,
}

/// An `Inline` or `FailedInline` element.
struct DumpedCall {
    /// An index into the method's calls.
    parent: Option<usize>,
    callee: InlineFunction,
    is_inlined: bool,
    reason: Reason,
    offset: Option<u32>,
    data: Option<Box<str>>,
    is_flagged: bool,
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<InlineUnit>, Fault> {
    let radix = radix(input.text);
    let mut reader = XmlDumpReader {
        unit: InlineUnit::new(input.path, Producer::CoreClrXml(radix)),
        radix,
        reasons: ReasonTable::default(),
        method: None,
    };
    for (number, line) in input.lines() {
        let elements = line
            .split('<')
            .skip(1)
            .filter_map(|piece| piece.split_once('>'));
        for (tag, value) in elements {
            reader.read_element(number, tag, value, log);
            let depth = reader
                .method
                .as_ref()
                .map_or(0, |method| method.open_calls.len());
            input
                .limits
                .check_nesting(depth, FileLocation::Line(number))?;
        }
    }
    if reader.method.is_none()
        && input.text.contains("<InlineForest")
        && !input.text.contains("</InlineForest>")
    {
        log.warn(
            input.end(),
            "the dump ends early; methods compiled after this are missing",
        );
    }
    reader.drop_open_method(log);
    let mut unit = reader.unit;
    name_inlinees(&mut unit.functions);
    unit.count_sizes();
    Ok(vec![unit])
}

/// The 2016 dialect does not name inlinees, but they may have been compiled on their own too.
fn name_inlinees(functions: &mut [InlineFunction]) {
    let is_named = |function: &InlineFunction| !function.name.symbol().is_empty();
    let names: FxHashMap<MethodId, Name> = functions
        .iter()
        .filter(|function| is_named(function))
        .map(|function| (function.method, function.name.clone()))
        .collect();
    for function in functions {
        if is_named(function) {
            continue;
        }
        function.name = match (names.get(&function.method), function.method.token) {
            (Some(name), _) => name.clone(),
            (None, None | Some(0)) => Name::new("<unknown>"),
            (None, Some(token)) => Name::new(&format!("method {token:08x}")),
        };
    }
}

impl XmlDumpReader {
    fn read_element(&mut self, line: usize, tag: &str, value: &str, log: &mut Log) {
        let (name, _) = scan::word(tag);
        match name {
            "Method" => {
                self.drop_open_method(log);
                self.method = Some(OpenMethod {
                    line,
                    function: InlineFunction::new(Name::new("")),
                    calls: Vec::new(),
                    open_calls: Vec::new(),
                    is_damaged: false,
                });
            }
            "/Method" => {
                let is_whole =
                    |method: &mut OpenMethod| method.open_calls.is_empty() && !method.is_damaged;
                if let Some(method) = self.method.take_if(is_whole) {
                    method.add_to(&mut self.unit);
                    log.records += 1;
                }
            }
            "DataSchema" => {
                self.unit.schema = value
                    .split(',')
                    .map(|name| name.trim().to_owned())
                    .collect()
            }
            _ => {
                if let Some(method) = &mut self.method {
                    let outcome =
                        method.read_element(tag, value.trim(), self.radix, &mut self.reasons);
                    method.is_damaged |= outcome.is_none();
                }
            }
        }
    }

    fn drop_open_method(&mut self, log: &mut Log) {
        if let Some(method) = self.method.take() {
            let name = method.function.name.symbol();
            log.skip(
                method.line,
                format!("the method {name} is cut off or damaged").replace("  ", " "),
            );
        }
    }
}

impl OpenMethod {
    /// Takes in an element within the method. Returns `None` if the element cannot be right.
    fn read_element(
        &mut self,
        tag: &str,
        value: &str,
        radix: u32,
        reasons: &mut ReasonTable,
    ) -> Option<()> {
        let (name, _) = scan::word(tag);
        let open = self.open_calls.last().copied();
        match name {
            "Inline" | "FailedInline" => {
                self.open_calls.push(self.calls.len());
                self.calls.push(DumpedCall {
                    parent: open,
                    callee: InlineFunction::new(Name::new("")),
                    is_inlined: name == "Inline" && !tag.contains("\"false\""),
                    reason: reasons.intern(""),
                    offset: None,
                    data: None,
                    is_flagged: false,
                });
            }
            "/Inline" | "/FailedInline" => {
                self.open_calls.pop()?;
            }
            "Token" => {
                self.innermost().method.token = Some(u32::from_str_radix(value, radix).ok()?)
            }
            "Hash" => self.innermost().method.hash = Some(u32::from_str_radix(value, radix).ok()?),
            "Name" => self.innermost().name = Name::new(value),
            _ => match open {
                Some(call) => self.calls[call].read_field(name, value, reasons)?,
                None => self.read_measure(name, value),
            },
        }
        Some(())
    }

    /// The callee of the innermost open call, or else the method itself.
    fn innermost(&mut self) -> &mut InlineFunction {
        match self.open_calls.last() {
            Some(&call) => &mut self.calls[call].callee,
            None => &mut self.function,
        }
    }

    fn read_measure(&mut self, name: &str, value: &str) {
        if let Some(measure) = MEASURES.into_iter().find(|measure| *measure == name)
            && let Ok(value) = value.parse()
        {
            self.function.measures.push((measure, value));
        }
    }

    fn add_to(mut self, unit: &mut InlineUnit) {
        self.function.is_root = true;
        let caller = unit.functions.push(self.function);
        let mut nodes = Vec::with_capacity(self.calls.len());
        for call in self.calls {
            let callee = unit.functions.push(call.callee);
            let decision = Decision {
                offset: call.offset,
                data: call.data,
                is_flagged: call.is_flagged,
                ..Decision::new(callee, caller, call.is_inlined, call.reason)
            };
            let parent = call.parent.map(|parent| nodes[parent]);
            nodes.push(unit.add_leaf(parent, decision));
        }
    }
}

impl DumpedCall {
    /// Takes in an element that describes the call. Returns `None` if its value cannot be right.
    fn read_field(&mut self, name: &str, value: &str, reasons: &mut ReasonTable) -> Option<()> {
        match name {
            "Offset" => {
                let offset = value.parse().ok()?;
                self.offset = (offset != NO_OFFSET).then_some(offset);
            }
            "Reason" => self.reason = reasons.intern(value),
            "Data" => self.data = Some(value.into()),
            "CollectData" => self.is_flagged = value == "1",
            _ => {}
        }
        Some(())
    }
}
