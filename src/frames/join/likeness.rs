//! Whether two records may be of one function, and how much speaks for it.

use std::cmp::Reverse;

use crate::frames::model::{Evidence, FrameRecord, SymbolBinding};
use crate::symbols::{Identity, Position, clone_kind, path_from_end};

/// A record, with what its name says of its function.
#[derive(Clone, Copy)]
pub struct IdentifiedRecord<'a> {
    pub record: &'a FrameRecord,
    pub identity: &'a Identity,
}

/// The line that a function is defined on. Inputs differ in the folders that they give, so those are left out.
#[derive(PartialEq, Eq, Hash)]
pub struct DefinitionLine<'a> {
    file_name: &'a str,
    line: u32,
}

pub fn definition_line(record: &FrameRecord) -> Option<DefinitionLine<'_>> {
    let position = record.best_position()?;
    (position.line > 0).then(|| DefinitionLine {
        file_name: position.file_name(),
        line: position.line,
    })
}

/// What comparing two records shows.
pub enum RecordLikeness {
    /// They cannot be of one function.
    Conflict,
    /// Nothing speaks for or against it.
    Unrelated,
    Alike(JoinScore),
}

/// What speaks for two records being of one function, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct JoinScore {
    is_same_symbol: bool,
    is_same_code_size: bool,
    is_same_stem: bool,
    is_same_line: bool,
    name_agreement: usize,
    /// How many parts at the end of their source files' paths agree.
    path_agreement: usize,
    size_difference: Reverse<Option<u64>>,
}

/// Compares a member of a group with a record that may join it.
pub fn likeness(member: IdentifiedRecord, candidate: IdentifiedRecord) -> RecordLikeness {
    let a = member.record;
    let b = candidate.record;
    let a_identity = member.identity;
    let b_identity = candidate.identity;
    let is_same_symbol = a.name == b.name || a.aliases.contains(&b.name);
    let is_same_stem = stem(&a.source) == stem(&b.source);
    let is_other_symbol =
        a_identity.exact.is_some() && b_identity.exact.is_some() && !is_same_symbol;
    let is_elsewhere = match (&a.position, &b.position) {
        (Some(a), Some(b)) => are_in_different_files(a, b),
        _ => !is_same_stem && are_unlinked_statics(a, b),
    };
    if is_other_symbol || is_elsewhere || are_different_clones(a, b) || is_overridden(a, b) {
        return RecordLikeness::Conflict;
    }
    let is_same_line = definition_line(a).is_some_and(|line| Some(line) == definition_line(b));
    let name_agreement = match a_identity.agreement(b_identity) {
        Some(agreement) => agreement,
        None if is_same_line || is_same_symbol => 0,
        None => return RecordLikeness::Unrelated,
    };
    let size_difference = Reverse(size(a, b).zip(size(b, a)).map(|(a, b)| a.abs_diff(b)));
    RecordLikeness::Alike(JoinScore {
        is_same_symbol,
        is_same_code_size: a.code_bytes.is_some() && a.code_bytes == b.code_bytes,
        is_same_stem,
        is_same_line,
        name_agreement,
        path_agreement: path_agreement(a, b),
        size_difference,
    })
}

/// A path without its extensions: `src/a` for `src/a.su`, `src/a.c.o` and `src/a.opt.yaml`.
pub fn stem(path: &str) -> &str {
    let name_start = path.rfind(['/', '\\']).map_or(0, |slash| slash + 1);
    match path[name_start..].find('.') {
        Some(dot) => &path[..name_start + dot],
        None => path,
    }
}

fn are_in_different_files(a: &Position, b: &Position) -> bool {
    if a.file_name() == b.file_name() {
        return false;
    }
    // An object file knows a static's translation unit, and not the header that it may be defined in.
    let have_lines = a.line > 0 && b.line > 0;
    have_lines || !(a.file.contains(".h") || b.file.contains(".h"))
}

/// Whether both are statics from inputs of a single unit each. A linked file holds every unit's.
fn are_unlinked_statics(member: &FrameRecord, candidate: &FrameRecord) -> bool {
    member.binding == SymbolBinding::Local
        && candidate.binding == SymbolBinding::Local
        && member.evidence != Evidence::Linked
}

fn are_different_clones(a: &FrameRecord, b: &FrameRecord) -> bool {
    let a = a.name.symbol();
    let b = b.name.symbol();
    let is_signature = |symbol: &str| symbol.contains('(') || symbol.contains(')');
    !is_signature(a) && !is_signature(b) && clone_kind(a) != clone_kind(b)
}

/// Whether `candidate` is a weak default, and `member` the other code that the linker took instead.
fn is_overridden(member: &FrameRecord, candidate: &FrameRecord) -> bool {
    member.evidence == Evidence::Linked
        && member.binding == SymbolBinding::Strong
        && candidate.binding == SymbolBinding::Weak
        && candidate.evidence == Evidence::Object
        && member.code_bytes != candidate.code_bytes
}

fn path_agreement(a: &FrameRecord, b: &FrameRecord) -> usize {
    let (Some(a), Some(b)) = (a.best_position(), b.best_position()) else {
        return 0;
    };
    let parts = path_from_end(&a.file).zip(path_from_end(&b.file));
    parts.take_while(|(a, b)| a == b).count()
}

/// The size of `record`. One that no compiler gave has the return address only if that of `other` has it.
fn size(record: &FrameRecord, other: &FrameRecord) -> Option<u64> {
    if record.bytes.is_some() {
        return record.bytes;
    }
    let unwound = record
        .unwound
        .filter(|unwound| !unwound.is_minimum || record.code.is_none());
    let in_code = record.code.as_ref().map(|code| code.bytes);
    let bytes = unwound.map(|unwound| unwound.bytes).or(in_code)?;
    if other.bytes.is_some() && !other.evidence.is_from_gcc() {
        return Some(bytes.saturating_sub(record.return_address.unwrap_or(0)));
    }
    Some(bytes)
}
