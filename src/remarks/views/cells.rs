//! The cells, keys and notes that the views of remarks share.

use std::fmt::Write;

use crate::llvm::remarks::RemarkKind;
use crate::remarks::loops::{Loop, Verdict};
use crate::remarks::set::{Function, FunctionId, RemarkId};
use crate::remarks::subject::{Baseline, Item, Ranking, Remarks};
use crate::symbols::{Name, PairingKey};
use crate::view::format::counted;
use crate::view::{Column, Compared, InSentence, Table, Tone, Value};

pub const NO_LOOPS: &str = "No loop was reported. That takes -O2, or in Cargo.toml codegen-units = 1 under [profile.release].";
const MIXED_UNITS: &str =
    "A log mixes source files, so a loop's reason may be missing or another's.";
const NAMED_UNLIKE: &str =
    "Only one build names its loops' functions, so the loops cannot be paired.";

pub fn kind(kind: Option<RemarkKind>) -> Value {
    let (word, tone) = match kind {
        Some(RemarkKind::Passed) => ("passed", Tone::Good),
        Some(RemarkKind::Missed) => ("missed", Tone::Warning),
        Some(RemarkKind::Analysis) => ("analysis", Tone::Faint),
        Some(RemarkKind::Failure) => ("failure", Tone::Bad),
        None => return Value::Unknown,
    };
    Value::Code(word, word, tone)
}

pub fn verdict(verdict: Verdict) -> Value {
    let tone = match verdict {
        Verdict::Vectorized => Tone::Good,
        Verdict::Unreported => Tone::Bad,
        Verdict::NotVectorized | Verdict::Interleaved | Verdict::Partly => Tone::Warning,
    };
    Value::Code(verdict.code(), verdict.words(), tone)
}

/// The sign of whether the pass succeeded.
pub fn sign(remarks: &Remarks, item: Item) -> Value {
    let (sign, tone) = match item {
        Item::Loop(id) if remarks.loops[id].is_lost => ("!", Tone::Bad),
        Item::Loop(id) => match remarks.loops[id].verdict {
            Verdict::Vectorized => ("✓", Tone::Good),
            Verdict::Partly => ("~", Tone::Warning),
            _ => ("✗", Tone::Warning),
        },
        Item::Remark(id) => match remarks.set.remarks[id].key.kind {
            Some(RemarkKind::Passed) => ("✓", Tone::Good),
            Some(RemarkKind::Missed) => ("✗", Tone::Warning),
            Some(RemarkKind::Failure) => ("!", Tone::Bad),
            Some(RemarkKind::Analysis) | None => return Value::Blank,
        },
    };
    Value::toned(sign, tone)
}

/// An item in one line.
pub fn sentence(remarks: &Remarks, item: Item) -> String {
    let one = match item {
        Item::Remark(id) => return message_line(remarks, id),
        Item::Loop(id) => &remarks.loops[id],
    };
    match one.verdict {
        Verdict::Unreported => "not reported".to_owned(),
        verdict => format!("{}: {}", verdict.words(), one.outcome(&remarks.set)),
    }
}

/// The function that a loop is in, or else what is known of its place.
pub fn loop_owner(remarks: &Remarks, one: &Loop) -> String {
    if let Some(function) = one.function {
        return function_words(remarks, function);
    }
    if let Some(name) = &one.name {
        return name.brief();
    }
    match &one.nearest_position {
        Some(position) => format!("the code at {}", position.brief()),
        None => "unknown code".to_owned(),
    }
}

/// A message in one line, with the symbols in it made readable.
pub fn message_line(remarks: &Remarks, id: RemarkId) -> String {
    let lines = remarks.set.message(id).lines().map(str::trim);
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    readable(remarks, &lines.join(" "))
}

/// `text` with the short names of functions in place of their symbols, unless the user asked for those.
pub fn readable(remarks: &Remarks, text: &str) -> String {
    if remarks.raw_names {
        return text.to_owned();
    }
    let is_break = |character: char| {
        !character.is_ascii_alphanumeric() && !matches!(character, '_' | '$' | '.')
    };
    let mut readable = String::new();
    for piece in text.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break).trim_end_matches('.');
        if word.starts_with("_Z") || word.starts_with("_R") {
            readable.push_str(&Name::new(word).brief());
            readable.push_str(&piece[word.len()..]);
        } else {
            readable.push_str(piece);
        }
    }
    readable
}

/// A function in few words, or what is known of one that has no name.
pub fn function_words(remarks: &Remarks, function: FunctionId) -> String {
    match &remarks.set.functions[function] {
        Function::Named(name) if remarks.raw_names => name.symbol().to_owned(),
        Function::Named(name) => name.brief(),
        Function::DefinedAt(place) => {
            format!("the function at {}", remarks.set.position(*place).brief())
        }
    }
}

/// The column that tells people the function, where something else is the label.
pub fn function_column() -> Column {
    Column::text("function", "Function")
        .for_people()
        .filtered()
        .optional()
        .in_sentence(InSentence::Omitted)
}

pub fn location_column() -> Column {
    Column::text("location", "At")
        .filtered()
        .in_sentence(InSentence::Titled)
}

/// The column that gives programs the function as `symbol` and `name`.
pub fn symbol_column() -> Column {
    Column::symbol("Function").hidden_if(true)
}

/// Adds the columns of hotness and samples, which people see only if some row has them.
pub fn with_heat<Row: Send + Sync + 'static>(
    remarks: &Remarks,
    table: Table<Remarks, Row>,
    hotness: fn(&Remarks, &Row) -> Option<u64>,
    samples: fn(&Remarks, &Row) -> Option<u64>,
) -> Table<Remarks, Row> {
    let column = |key, title, ranking, is_known: bool| {
        let mut column = Column::count(key, title)
            .compared(Compared::Not)
            .hidden_if(!is_known);
        column.bar = remarks.ranking() == ranking;
        if column.bar {
            column
        } else {
            column.optional()
        }
    };
    table
        .column(
            column("hotness", "Hotness", Ranking::Hotness, remarks.has_hotness),
            hotness,
        )
        .column(
            column(
                "samples",
                "Samples",
                Ranking::Samples,
                remarks.samples.is_some(),
            ),
            samples,
        )
}

/// What names an item across reloads.
pub fn key(remarks: &Remarks, item: Item) -> String {
    let mut key = remarks.name(item).map_or("", Name::symbol).to_owned();
    if let Some(position) = remarks.position(item) {
        let _ = write!(key, " {position}");
    }
    let remark = match item {
        Item::Remark(id) => Some(id),
        Item::Loop(id) if remarks.name(item).is_none() => remarks.loops[id].main_remark,
        Item::Loop(_) => None,
    };
    // Loops without a function may share their position.
    if let Some(id) = remark {
        let place = remarks.set.position_of(id).map_or(0, |at| at.line);
        let _ = write!(key, " {place} {}", remarks.set.message(id));
    }
    key
}

/// What finds an item in another build. A loop is the same one whatever became of it.
pub fn pairing_key(remarks: &Remarks, item: Item) -> PairingKey {
    let position = remarks.position(item);
    let mut key = remarks
        .name(item)
        .map(PairingKey::of_name)
        .unwrap_or_default();
    // Without this, the only loop of a log would be paired with any other.
    key.name.push('\t');
    key.name
        .push_str(position.as_ref().map_or("", |at| at.file_name()));
    if let Item::Remark(id) = item {
        key.name.push('\t');
        key.name
            .push_str(&PairingKey::of_text(&message_line(remarks, id)).name);
    }
    // Such loops have no order in the source, so one whose reason stayed the same is taken to be the same.
    if let Item::Loop(id) = item
        && let one = &remarks.loops[id]
        && one.has_shared_position()
    {
        let line = position.as_ref().map_or(0, |at| at.line);
        let reason = one.is_missed().then(|| one.outcome(&remarks.set));
        key.tie_breaker = format!("{line} {}", reason.unwrap_or_default());
    }
    key.at(position)
}

/// What to know of the remarks before trusting any view of them.
pub fn notes(remarks: &Remarks) -> Vec<String> {
    let mut notes = Vec::new();
    if remarks.set.files.is_empty() {
        notes.push("No remark has a position; compile with -g or -gline-tables-only.".to_owned());
    }
    if remarks.set.has_mixed_units {
        notes.push(MIXED_UNITS.to_owned());
    }
    if remarks.baseline == Baseline::NamedUnlike {
        notes.push(NAMED_UNLIKE.to_owned());
    }
    if remarks.repeated_in_logs > 0 {
        let repeated = counted(remarks.repeated_in_logs, "remark");
        notes.push(format!(
            "Counted once: {repeated} that both a log and a record have."
        ));
    }
    notes
}

/// The end of a summary, which says what the rows are ranked by.
pub fn order_words(remarks: &Remarks) -> &'static str {
    match remarks.ranking() {
        Ranking::Hotness => " · hottest first",
        Ranking::Samples => " · by samples",
        Ranking::Plain => "",
    }
}
