//! GCC's `.ci` files, from `-fcallgraph-info=su`.
//!
//! ```text
//! graph: { title: "a.c"
//! node: { title: "a.c:helper" label: "helper\na.c:4:21\n96 bytes (static)" }
//! node: { title: "fill" label: "fill\na.h:9:6" shape : ellipse }
//! edge: { sourcename: "a.c:helper" targetname: "fill" label: "a.c:4:51" }
//! ```
//!
//! Backslashes in a path are not escaped, so a label is searched and never split at every `\n`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::frames::model::{Binding, Call, Evidence, Qualifier, Record, Target};
use crate::input::{Fault, Input, Log};
use crate::symbols::{Name, Position};

const START: &str = "graph: { title: \"";

pub fn probe(input: &Input) -> bool {
    input.has_line(START, |line| line.trim_start().starts_with(START))
}

fn node<'a>(text: &'a str, unit: &str, source: &Arc<str>) -> Option<(&'a str, Record)> {
    let (title, label) = text.strip_suffix("\" }")?.split_once("\" label: \"")?;
    let (place, size) = label
        .split_once(" bytes (")
        .and_then(|(before, after)| Some((before.rsplit_once("\\n")?, after)))
        .map_or((label, None), |((place, bytes), after)| {
            (place, Some((bytes, after)))
        });
    let local = title
        .strip_prefix(unit)
        .and_then(|rest| rest.strip_prefix(':'));
    let bytes = size.map_or(Some(None), |(bytes, _)| bytes.parse().ok().map(Some))?;
    let record = Record {
        binding: if local.is_some() {
            Binding::LocalOrWeak
        } else {
            Binding::Strong
        },
        qualifier: size.and_then(|(_, rest)| Qualifier::parse(rest.split(')').next()?)),
        position: place
            .split_once("\\n")
            .map(|(_, place)| Position::parse(place.split("\\n0 dynamic").next().unwrap_or(place))),
        calls: Some(Vec::new()),
        ..Record::new(
            Name::new(local.unwrap_or(title)),
            bytes,
            Evidence::CallGraphInfo,
            source,
        )
    };
    Some((title, record))
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Record>, Fault> {
    let (source, mut records) = (Arc::from(input.path), Vec::<Record>::new());
    let (mut unit, mut first, mut indices, mut edges) = (None, 0, FxHashMap::default(), Vec::new());
    for (number, line) in input.lines().map(|(number, line)| (number, line.trim())) {
        if let Some(title) = line.strip_prefix(START) {
            records[first..]
                .iter_mut()
                .for_each(|record| record.calls = None);
            unit = Some(title.trim_end_matches('"'));
        } else if let Some(text) = line
            .strip_prefix("node: { title: \"")
            .filter(|text| !text.ends_with("ellipse }"))
        {
            match node(text, unit.unwrap_or_default(), &source) {
                Some((title, record)) => {
                    indices.insert(title, records.len());
                    records.push(record);
                }
                None => log.skip(number, "expected a node with a title and a label"),
            }
        } else if let Some(text) = line.strip_prefix("edge: { sourcename: \"") {
            edges.push((number, text));
        } else if let Some(unit) = unit.take_if(|_| line == "}") {
            for (number, text) in edges.drain(..) {
                let (caller, rest) = text.split_once("\" targetname: \"").unwrap_or((text, ""));
                let (Some(&caller), Some(rest)) = (
                    indices.get(caller.trim_end_matches('"')),
                    rest.strip_suffix("\" }"),
                ) else {
                    log.skip(number, "expected an edge from a function defined here");
                    indices
                        .get(text.split('"').next().unwrap_or_default())
                        .into_iter()
                        .for_each(|&caller| records[caller].calls = None);
                    continue;
                };
                let (callee, at) = rest
                    .split_once("\" label: \"")
                    .map_or((rest, None), |(callee, at)| {
                        (callee, Some(Ok(Position::parse(at))))
                    });
                let target = match indices.get(callee) {
                    Some(&index) => Target::Sibling(index as isize - caller as isize),
                    None if callee == "__indirect_call" => Target::Indirect,
                    None => Target::Symbol(Name::new(
                        callee
                            .strip_prefix(unit)
                            .and_then(|rest| rest.strip_prefix(':'))
                            .unwrap_or(callee),
                    )),
                };
                records[caller].calls.iter_mut().for_each(|calls| {
                    calls.push(Call {
                        target: target.clone(),
                        at: at.clone(),
                    })
                });
            }
            (first, indices) = (records.len(), FxHashMap::default());
        }
    }
    if unit.is_some() {
        // Any of its functions may have lost calls, and would look bounded.
        records[first..]
            .iter_mut()
            .for_each(|record| record.calls = None);
        log.warn(
            input.end(),
            "the graph is cut off; its sizes are used and its calls are not",
        );
    }
    log.records += records.len();
    Ok(records)
}
