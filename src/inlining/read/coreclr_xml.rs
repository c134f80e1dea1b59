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

use crate::inlining::model::{Decision, InlineFunction, InlineUnit, MethodId, Producer, radix};
use crate::inlining::reasons::Reason;
use crate::input::{Fault, Input, Log, scan};
use crate::symbols::Name;

const MEASURES: [&str; 6] = [
    "InlineCount",
    "HotSize",
    "ColdSize",
    "JitTime",
    "SizeEstimate",
    "TimeEstimate",
];

pub fn is_forest(input: &Input) -> bool {
    let has = |tag: &str| scan::after(input.text, tag).is_some();
    has("<InlineForest") || (has("<Method>") && has("<Token>") && has("<Inlines"))
}

pub fn probe(input: &Input) -> bool {
    is_forest(input)
        && ["<Reason>", "<InlineCount>", "<Policy>"]
            .iter()
            .any(|tag| input.text.contains(tag))
        && !input.text.contains("<CollectData>")
}

struct Reader {
    unit: InlineUnit,
    /// The open method: its line, and the first function, decision and node that belong to it.
    method: Option<(usize, usize, usize)>,
    path: Vec<u32>,
    is_damaged: bool,
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<InlineUnit>, Fault> {
    let radix = radix(input.text);
    let mut reader = Reader {
        unit: InlineUnit::new(input.path, Producer::CoreClrXml(radix)),
        method: None,
        path: Vec::new(),
        is_damaged: false,
    };
    for (number, line) in input.lines() {
        for (tag, value) in line
            .split('<')
            .skip(1)
            .filter_map(|piece| piece.split_once('>'))
        {
            match scan::word(tag).0 {
                "Method" => {
                    reader.drop_open_method(log);
                    let function = reader.unit.add_function(Name::new(""));
                    reader.unit.functions[function].is_root = true;
                    reader.method = Some((number, function, reader.unit.nodes.len()));
                }
                "/Method" if reader.path.is_empty() && !reader.is_damaged => {
                    log.records += usize::from(reader.method.take().is_some())
                }
                "DataSchema" => {
                    reader.unit.schema = value
                        .split(',')
                        .map(|name| name.trim().to_owned())
                        .collect()
                }
                name => {
                    reader.is_damaged |= reader.element(name, tag, value.trim(), radix).is_none()
                }
            }
            input
                .limits
                .check_nesting(reader.path.len())
                .map_err(|message| Fault::line(number, message))?;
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
    // The 2016 dialect does not name inlinees, but they may have been compiled on their own too.
    let is_named = |function: &&InlineFunction| !function.name.symbol().is_empty();
    let names: FxHashMap<MethodId, Name> = unit
        .functions
        .iter()
        .filter(is_named)
        .map(|function| (function.method, function.name.clone()))
        .collect();
    for function in unit
        .functions
        .iter_mut()
        .filter(|function| function.name.symbol().is_empty())
    {
        let by_token = || {
            Name::new(
                &function
                    .method
                    .token
                    .filter(|&token| token != 0)
                    .map_or("<unknown>".into(), |token| format!("method {token:08x}")),
            )
        };
        function.name = names
            .get(&function.method)
            .cloned()
            .unwrap_or_else(by_token);
    }
    unit.count_sizes();
    Ok(vec![unit])
}

impl Reader {
    fn drop_open_method(&mut self, log: &mut Log) {
        if let Some((line, function, node)) = self.method.take() {
            let name = self.unit.functions[function].name.symbol();
            log.skip(
                line,
                format!("the method {name} is cut off or damaged").replace("  ", " "),
            );
            self.unit.functions.truncate(function);
            self.unit.nodes.truncate(node);
            self.unit.decisions.truncate(node);
        }
        (self.path, self.is_damaged) = Default::default();
    }

    /// `None` if the element cannot be right.
    fn element(&mut self, name: &str, tag: &str, value: &str, radix: u32) -> Option<()> {
        let (Some((_, method, _)), unit) = (self.method, &mut self.unit) else {
            return Some(());
        };
        let open = self.path.last().copied();
        let function =
            &mut unit.functions[open.map_or(method, |node| unit.decisions[node as usize].callee)];
        match (name, open.map(|node| &mut unit.decisions[node as usize])) {
            ("Inline" | "FailedInline", _) => {
                let (callee, is_inlined) = (
                    unit.add_function(Name::new("")),
                    name == "Inline" && !tag.contains("\"false\""),
                );
                self.path.push(unit.add_leaf(
                    open,
                    Decision {
                        callee,
                        caller: method,
                        is_inlined,
                        ..Decision::default()
                    },
                ));
            }
            ("/Inline" | "/FailedInline", _) => drop(self.path.pop()?),
            ("Token", _) => function.method.token = Some(u32::from_str_radix(value, radix).ok()?),
            ("Hash", _) => function.method.hash = Some(u32::from_str_radix(value, radix).ok()?),
            ("Name", _) => function.name = Name::new(value),
            ("Offset", Some(decision)) => {
                decision.offset = Some(value.parse().ok()?).filter(|&offset| offset != u32::MAX)
            }
            ("Reason", Some(decision)) => decision.reason = Reason::new(value),
            ("Data", Some(decision)) => decision.data = Some(value.into()),
            ("CollectData", Some(decision)) => decision.is_flagged = value == "1",
            (_, None) => function.measures.extend(
                MEASURES
                    .into_iter()
                    .find(|measure| *measure == name)
                    .zip(value.parse().ok()),
            ),
            _ => {}
        }
        Some(())
    }
}
