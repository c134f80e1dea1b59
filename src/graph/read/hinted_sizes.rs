//! What `-memprof-report-hinted-sizes` prints, when compiling and again after cloning.
//!
//! ```text
//! MemProf hinting: Total size for full allocation context hash 123 and single alloc type cold: 4096
//! MemProf hinting: Total size for pruned non-cold full allocation context hash 124: 64
//! MemProf hinting: Cold full allocation context 125 with total size 512 is NotColdCold after cloning (context id 2)
//! ```

use std::sync::Arc;

use crate::input::{Fault, Input, Log, scan};

const MARKER: &str = "MemProf hinting: ";

#[derive(Clone, Debug)]
pub struct HintLine {
    /// With its bytes. A build without size information prints neither.
    pub hash: Option<(u64, u64)>,
    pub is_cold: bool,
    pub is_hinted_cold: bool,
    /// `cloning`, or the word that says why it was decided when compiling.
    pub decided_by: &'static str,
    pub context_id: Option<u32>,
    pub path: Arc<str>,
}

pub fn probe(input: &Input) -> bool {
    input.has_line(MARKER, |line| {
        scan::after(line, MARKER)
            .and_then(|text| parse(text, &"".into()))
            .is_some()
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<HintLine>, Fault> {
    let (mut lines, path) = (Vec::new(), input.path.into());
    for (number, line) in input.lines() {
        match line
            .split_once(MARKER)
            .map(|(_, text)| parse(text.trim_end(), &path))
        {
            Some(Some(line)) => lines.push(line),
            Some(None) => log.skip(number, "a hinting line of no known form"),
            None => {}
        }
    }
    log.records += lines.len();
    Ok(lines)
}

fn number_after<T: std::str::FromStr>(text: &str, words: &str) -> Option<T> {
    Some(scan::number(text.split_once(words)?.1)?.0)
}

fn parse(text: &str, path: &Arc<str>) -> Option<HintLine> {
    if text.starts_with("Total size for ") {
        let reasons = [
            "single",
            "dominant",
            "indistinguishable",
            "pruned",
            "ignored",
            "discarded",
        ];
        let decided_by = reasons.into_iter().find(|reason| text.contains(reason))?;
        let (hash, bytes) = (
            number_after(text, "context hash ")?,
            text.rsplit_once(": ")?.1.trim().parse().ok()?,
        );
        let is_cold = text.contains("alloc type cold");
        return Some(HintLine {
            hash: Some((hash, bytes)),
            is_cold,
            is_hinted_cold: is_cold,
            decided_by,
            context_id: None,
            path: path.clone(),
        });
    }
    let (before, after) = text.split_once(" after cloning")?;
    let hint = after
        .strip_prefix(" marked ")
        .map_or(before.rsplit_once(" is ")?.1, |marked| scan::word(marked).0);
    let hash =
        number_after(before, "full allocation context ").zip(number_after(before, "total size "));
    let context_id = number_after(after, "context id ").filter(|_| after.trim_end().ends_with(')'));
    Some(HintLine {
        hash,
        is_cold: text.starts_with("Cold "),
        is_hinted_cold: hint == "Cold",
        decided_by: "cloning",
        context_id,
        path: path.clone(),
    })
}
