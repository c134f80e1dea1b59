use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Options, Sizes};
use crate::symbols::{Name, Position};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Qualifier {
    Static,
    /// The stack pointer moves in the body, but the size is a true maximum.
    Bounded,
    /// A variable-length array or `alloca`: the size is only the fixed part.
    Dynamic,
}

impl Qualifier {
    pub fn parse(word: &str) -> Option<Self> {
        [Qualifier::Static, Qualifier::Bounded, Qualifier::Dynamic]
            .into_iter()
            .find(|qualifier| qualifier.word() == word)
    }

    pub fn word(self) -> &'static str {
        ["static", "dynamic,bounded", "dynamic"][self as usize]
    }
}

/// Where a size comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    GccStackUsage,
    LlvmStackUsage,
    WamrLog,
}

impl Evidence {
    pub fn code(self) -> &'static str {
        ["gcc-su", "llvm-su", "wamr-log"][self as usize]
    }
}

/// One statement of a frame's size.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: Name,
    pub bytes: Option<u64>,
    pub evidence: Evidence,
    /// The input that it was read from.
    pub source: Arc<str>,
    pub qualifier: Option<Qualifier>,
    pub position: Option<Position>,
    /// The WAMR thread that compiled the function.
    pub thread: Option<Box<str>>,
    /// WAMR's estimates for the stub's call to this body, and for the costliest call out of it.
    pub estimates: Option<(u64, u64)>,
}

impl Record {
    pub fn new(name: Name, bytes: impl Into<Option<u64>>, evidence: Evidence, source: &Arc<str>) -> Self {
        let (bytes, source) = (bytes.into(), source.clone());
        Record { name, bytes, evidence, source, qualifier: None, position: None, thread: None, estimates: None }
    }
}

pub struct Frames {
    /// Largest first.
    pub records: Vec<Record>,
    /// The wrappers folded under each function.
    pub folded: FxHashMap<usize, Vec<usize>>,
    /// The rest.
    pub functions: Vec<usize>,
}

impl Frames {
    pub fn new(mut records: Vec<Record>, options: Options) -> Self {
        if options.sizes == Sizes::Unwind {
            records.iter_mut().for_each(|record| record.bytes = None);
        }
        records.sort_by(|a, b| b.bytes.cmp(&a.bytes).then_with(|| a.name.symbol().cmp(b.name.symbol())));
        let jitted = records.iter().enumerate().filter(|(_, record)| record.evidence == Evidence::WamrLog);
        let bodies: FxHashMap<_, _> =
            jitted.map(|(index, record)| ((&record.source, record.name.symbol()), index)).collect();
        let (mut folded, mut functions) = (FxHashMap::<usize, Vec<usize>>::default(), Vec::new());
        for (index, record) in records.iter().enumerate() {
            match record.name.symbol().strip_suffix("_wrapper").and_then(|symbol| bodies.get(&(&record.source, symbol)))
            {
                Some(&body) => folded.entry(body).or_default().push(index),
                None => functions.push(index),
            }
        }
        Frames { records, folded, functions }
    }
}
