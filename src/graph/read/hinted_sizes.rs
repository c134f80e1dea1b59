//! What `-memprof-report-hinted-sizes` prints, when compiling and again after cloning.
//!
//! ```text
//! MemProf hinting: Total size for full allocation context hash 123 and single alloc type cold: 4096
//! MemProf hinting: Total size for pruned non-cold full allocation context hash 124: 64
//! MemProf hinting: Cold full allocation context 125 with total size 512 is NotColdCold after cloning (context id 2)
//! ```

use std::str::FromStr;
use std::sync::Arc;

use crate::graph::context_ids::ContextId;
use crate::input::{Fault, Input, Log, scan};
use crate::llvm::ir::ContextSize;

const MARKER: &str = "MemProf hinting: ";

/// One line of the report, which says what hint one context got.
#[derive(Clone, Debug)]
pub struct HintLine {
    /// A build without size information prints neither hash nor bytes.
    pub size: Option<ContextSize>,
    /// The profile has the context as cold.
    pub is_cold: bool,
    pub is_hinted_cold: bool,
    pub decided_by: DecidedBy,
    pub context_id: Option<ContextId>,
    pub path: Arc<str>,
}

/// What decided a context's hint: cloning, or one of the reasons that LLVM gives when compiling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecidedBy {
    Cloning,
    Single,
    Dominant,
    Indistinguishable,
    Pruned,
    Ignored,
    Discarded,
}

impl DecidedBy {
    const WHEN_COMPILING: [DecidedBy; 6] = [
        DecidedBy::Single,
        DecidedBy::Dominant,
        DecidedBy::Indistinguishable,
        DecidedBy::Pruned,
        DecidedBy::Ignored,
        DecidedBy::Discarded,
    ];

    /// The word for it in LLVM's message.
    pub fn word(self) -> &'static str {
        match self {
            DecidedBy::Cloning => "cloning",
            DecidedBy::Single => "single",
            DecidedBy::Dominant => "dominant",
            DecidedBy::Indistinguishable => "indistinguishable",
            DecidedBy::Pruned => "pruned",
            DecidedBy::Ignored => "ignored",
            DecidedBy::Discarded => "discarded",
        }
    }
}

pub fn probe(input: &Input) -> bool {
    input.has_line(MARKER, |line| {
        scan::after(line, MARKER).is_some_and(|text| parse(text, &"".into()).is_some())
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<HintLine>, Fault> {
    let path = input.path.into();
    let mut hints = Vec::new();
    for (number, line) in input.lines() {
        let Some((_, text)) = line.split_once(MARKER) else {
            continue;
        };
        match parse(text.trim_end(), &path) {
            Some(hint) => hints.push(hint),
            None => log.skip(number, "a hinting line of no known form"),
        }
    }
    log.records += hints.len();
    Ok(hints)
}

fn parse(text: &str, path: &Arc<str>) -> Option<HintLine> {
    if text.starts_with("Total size for ") {
        parse_when_compiling(text, path)
    } else {
        parse_after_cloning(text, path)
    }
}

fn parse_when_compiling(text: &str, path: &Arc<str>) -> Option<HintLine> {
    let decided_by = DecidedBy::WHEN_COMPILING
        .into_iter()
        .find(|reason| text.contains(reason.word()))?;
    let (_, bytes) = text.rsplit_once(": ")?;
    let size = ContextSize {
        full_stack_id: number_after(text, "context hash ")?,
        bytes: bytes.trim().parse().ok()?,
    };
    let is_cold = text.contains("alloc type cold");
    Some(HintLine {
        size: Some(size),
        is_cold,
        is_hinted_cold: is_cold,
        decided_by,
        context_id: None,
        path: path.clone(),
    })
}

fn parse_after_cloning(text: &str, path: &Arc<str>) -> Option<HintLine> {
    let (before, after) = text.split_once(" after cloning")?;
    let (_, mut hint) = before.rsplit_once(" is ")?;
    if let Some(marked) = after.strip_prefix(" marked ") {
        (hint, _) = scan::word(marked);
    }
    // Without its parenthesis the line was cut off, perhaps within the id.
    let context_id = if after.trim_end().ends_with(')') {
        number_after(after, "context id ").map(ContextId)
    } else {
        None
    };
    Some(HintLine {
        size: size_after_cloning(before),
        is_cold: text.starts_with("Cold "),
        is_hinted_cold: hint == "Cold",
        decided_by: DecidedBy::Cloning,
        context_id,
        path: path.clone(),
    })
}

fn size_after_cloning(text: &str) -> Option<ContextSize> {
    Some(ContextSize {
        full_stack_id: number_after(text, "full allocation context ")?,
        bytes: number_after(text, "total size ")?,
    })
}

fn number_after<T: FromStr>(text: &str, words: &str) -> Option<T> {
    let (_, rest) = text.split_once(words)?;
    let (number, _) = scan::number(rest)?;
    Some(number)
}
