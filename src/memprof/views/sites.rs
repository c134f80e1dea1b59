//! The Call sites view: each function's calls that the profile reaches, and its entries in the profile that reach none.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::with_option_keys;
use super::{call_text, context_text, frame_text, links};
use crate::memprof::matches::{Matches, PANE};
use crate::memprof::matching::AnnotatedCallId;
use crate::memprof::profile::{FunctionRecord, Profile, Site, StackId, full_stack_id};
use crate::symbols::{Name, PairingKey, Position, md5_id};
use crate::view::format::{count, counted};
use crate::view::{
    Column, Compared, Details, Finding, InSentence, Kind, Link, Table, Tone, Value, View,
};

/// A row of the Call sites view.
enum SiteRow {
    Function(Name, Box<FunctionSites>),
    Call(AnnotatedCallId),
    /// A call-site entry of the profile that no call fits.
    Entry(StackId),
}

/// What is listed below one function.
#[derive(Default)]
struct FunctionSites {
    calls: Vec<AnnotatedCallId>,
    unmatched: Vec<StackId>,
}

impl FunctionSites {
    fn count(&self) -> usize {
        self.calls.len() + self.unmatched.len()
    }
}

pub fn view(matches: &Arc<Matches>) -> View {
    let annotated = counted(matches.matching().calls.len(), "call");
    let matched_column = Column::text("matched", "Matched")
        .in_sentence(InSentence::TitledInTopRow)
        .compared(Compared::Exactly)
        .filtered()
        .hidden_if(!matches.has_ir());
    let table = Table::new(matches, function_rows(matches))
        .summary(format!("{annotated} of the IR annotated"))
        .when_empty("The profile has no call sites, and no allocation is matched.")
        .column(matched_column, matched)
        .column(Column::symbol("Function and its calls"), label)
        .column(
            Column::new(Kind::Id, "stack_ids", "Stack ids").optional(),
            stack_ids,
        )
        .children(|_, row| children(row))
        .key(key)
        .pairing_key(pairing_key)
        .function(calling_function)
        .position(position)
        .details(details);
    with_option_keys(table, matches).finish()
}

/// The Overview's line on how many of the view's calls and entries are matched.
pub fn finding(matches: &Matches) -> Option<Finding> {
    if !matches.has_ir() {
        return None;
    }
    let functions = sites_by_function(matches);
    let all: usize = functions.values().map(FunctionSites::count).sum();
    let matched = count(matches.matching().calls.len() as u64);
    let text = format!("{matched} of {} matched", counted(all, "call site"));
    (all > 0).then(|| Finding::new(Tone::Plain, text, Link::to_view(PANE, links::SITES)))
}

/// What is listed below each function, by its GUID.
fn sites_by_function(matches: &Matches) -> FxHashMap<u64, FunctionSites> {
    let profile = &matches.inputs.profile;
    let mut by_guid: FxHashMap<u64, FunctionSites> = FxHashMap::default();
    let mut matched_entries = FxHashSet::default();
    for (call, annotated) in matches.matching().calls.entries() {
        let guid = md5_id(call_text::function(matches, call).symbol());
        by_guid.entry(guid).or_default().calls.push(call);
        matched_entries.extend(&annotated.entries);
    }
    for (&guid, record) in &profile.records {
        by_guid.entry(guid).or_default().unmatched =
            unmatched_entries(profile, guid, record, &matched_entries);
    }
    by_guid
}

/// The functions that have anything to list, those with the most matched calls first.
fn function_rows(matches: &Matches) -> Vec<SiteRow> {
    let mut functions: Vec<(Name, FunctionSites)> = sites_by_function(matches)
        .into_iter()
        .filter(|(_, sites)| sites.count() > 0)
        .map(|(guid, sites)| (matches.inputs.name_or_guid(guid), sites))
        .collect();
    functions.sort_by_cached_key(|(name, sites)| {
        (
            Reverse(sites.calls.len()),
            Reverse(sites.count()),
            name.symbol().to_owned(),
        )
    });
    functions
        .into_iter()
        .map(|(name, sites)| SiteRow::Function(name, Box::new(sites)))
        .collect()
}

/// The call-site entries to list under a record's function, in order of position.
fn unmatched_entries(
    profile: &Profile,
    guid: u64,
    record: &FunctionRecord,
    matched: &FxHashSet<StackId>,
) -> Vec<StackId> {
    let mut entries = Vec::new();
    for entry in &record.calls {
        let Some(outermost) = profile.sites(entry.stack).last() else {
            continue;
        };
        // An entry is in the record of every function of its chain; it is listed once, under the outermost.
        let is_listed_elsewhere =
            outermost.guid != guid && profile.records.contains_key(&outermost.guid);
        if !is_listed_elsewhere && !matched.contains(&entry.stack) {
            entries.push(entry.stack);
        }
    }
    entries.sort_by_key(|&stack| profile.sites(stack).last());
    entries
}

fn children(row: &SiteRow) -> Vec<SiteRow> {
    let SiteRow::Function(_, sites) = row else {
        return Vec::new();
    };
    let calls = sites.calls.iter().copied().map(SiteRow::Call);
    let entries = sites.unmatched.iter().copied().map(SiteRow::Entry);
    calls.chain(entries).collect()
}

fn matched(matches: &Matches, row: &SiteRow) -> Value {
    if !matches.has_ir() {
        return Value::Unknown;
    }
    match row {
        SiteRow::Function(_, sites) => format!("{} of {}", sites.calls.len(), sites.count()).into(),
        SiteRow::Call(call) => {
            call_text::hint(matches, *call).unwrap_or_else(|| Value::toned("✓ call", Tone::Good))
        }
        SiteRow::Entry(_) => Value::toned("✗ no", Tone::Bad),
    }
}

fn label(matches: &Matches, row: &SiteRow) -> Value {
    match row {
        SiteRow::Function(name, _) => name.clone().into(),
        SiteRow::Call(call) => call_label(matches, *call).into(),
        SiteRow::Entry(stack) => entry_label(matches, *stack).into(),
    }
}

/// The call's site in the function that makes it, and its callee.
fn call_label(matches: &Matches, call: AnnotatedCallId) -> String {
    let chain =
        call_text::module(matches, call).inline_chain(call_text::instruction(matches, call));
    let site = match chain.last() {
        Some(outermost) => matches
            .inputs
            .site_of(matches.call(call).module, outermost)
            .to_string(),
        None => String::new(),
    };
    match call_text::callee(matches, call) {
        Some(callee) => format!("{site} {}", callee.brief()),
        None => format!("{site} (indirect)"),
    }
}

/// The entry's site in its outermost function, and the function that was inlined there.
fn entry_label(matches: &Matches, stack: StackId) -> Option<String> {
    let (&outermost, inlined) = matches.inputs.profile.stack(stack).split_last()?;
    let site = matches.site(outermost);
    let Some(&callee) = inlined.last() else {
        return Some(site.to_string());
    };
    let callee = matches.inputs.name_or_guid(matches.site(callee).guid);
    Some(format!("{site} {}", callee.brief()))
}

fn stack_ids(matches: &Matches, row: &SiteRow) -> Value {
    match row {
        SiteRow::Function(..) => Value::Unknown,
        SiteRow::Call(call) => Value::ids(&matches.call(*call).stack_ids),
        SiteRow::Entry(stack) => {
            let sites = matches.inputs.profile.sites(*stack);
            sites.map(Site::stack_id).map(Value::Id).collect()
        }
    }
}

fn key(matches: &Matches, row: &SiteRow) -> String {
    match row {
        SiteRow::Function(name, _) => name.symbol().into(),
        SiteRow::Call(call) => call_text::key(matches, *call),
        SiteRow::Entry(stack) => full_stack_id(matches.inputs.profile.sites(*stack)).to_string(),
    }
}

fn pairing_key(matches: &Matches, row: &SiteRow) -> PairingKey {
    match row {
        SiteRow::Function(name, _) => PairingKey::of_name(name),
        SiteRow::Call(call) => call_text::callee(matches, *call)
            .map(PairingKey::of_name)
            .unwrap_or_default()
            .at(call_text::position(matches, *call)),
        SiteRow::Entry(stack) => context_text::stack_pairing_key(matches, *stack),
    }
}

fn calling_function(matches: &Matches, row: &SiteRow) -> Option<Name> {
    match row {
        SiteRow::Call(call) => Some(call_text::function(matches, *call).clone()),
        SiteRow::Function(..) | SiteRow::Entry(_) => None,
    }
}

fn position(matches: &Matches, row: &SiteRow) -> Option<Position> {
    match row {
        SiteRow::Function(name, _) => matches
            .explanation()
            .code
            .function_position(md5_id(name.symbol())),
        SiteRow::Call(call) => call_text::position(matches, *call),
        SiteRow::Entry(stack) => {
            let outermost = matches.inputs.profile.stack(*stack).last()?;
            frame_text::position(matches, *outermost)
        }
    }
}

fn details(matches: &Matches, row: &SiteRow) -> Details {
    match row {
        SiteRow::Function(name, sites) => function_details(name, sites),
        SiteRow::Call(call) => call_text::details(matches, *call),
        SiteRow::Entry(stack) => entry_details(matches, *stack),
    }
}

fn function_details(name: &Name, sites: &FunctionSites) -> Details {
    let calls = counted(sites.calls.len(), "call");
    let entries = counted(sites.unmatched.len(), "call site");
    let mut details = Details::of(name);
    details.say(
        Tone::Plain,
        format!("{calls} matched; {entries} of the profile fit no call."),
    );
    details
}

fn entry_details(matches: &Matches, stack: StackId) -> Details {
    let title = if matches.has_ir() {
        "A call site of the profile that no call fits"
    } else {
        "A call site of the profile"
    };
    let mut details = Details::titled(title);
    for &frame in matches.inputs.profile.stack(stack) {
        details.push(frame_text::line(matches, frame));
        details.say(Tone::Faint, format!("  {}", matches.site(frame).stack_id()));
    }
    details
}
