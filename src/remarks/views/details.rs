//! The text beside a loop or a remark.

use super::cells;
use crate::llvm::remarks::RemarkKind;
use crate::remarks::advice::{self, Advice};
use crate::remarks::calls::{self, MissedCall};
use crate::remarks::loop_advice::{CALL_IN_LOOP, LOOP_ADVICE};
use crate::remarks::loops::{Loop, Verdict, gives_reason, without_verdict};
use crate::remarks::pass_advice::PASS_ADVICE;
use crate::remarks::set::{RelatedPlace, RemarkId};
use crate::remarks::subject::{Item, Remarks};
use crate::symbols::{Name, Position};
use crate::view::format::{count, counted};
use crate::view::{Details, Line, Tone};

const UNREPORTED: &str = "The baseline vectorized this loop, and this build does not say that it still is. It may \
    stay scalar without a word, be inlined elsewhere, or be gone. The position is the baseline's.";
const WITHOUT_VERDICT: &str = "The inputs have no verdict on this loop, so the position may be that of a statement \
    within it.";

pub fn of_item(remarks: &Remarks, item: Item) -> Details {
    match item {
        Item::Loop(id) => of_loop(remarks, &remarks.loops[id], item),
        Item::Remark(id) => of_remark(remarks, id),
    }
}

/// The advice on a remark, or on the reason of a loop.
pub fn advice_on(remarks: &Remarks, item: Item) -> Option<&'static Advice> {
    let id = match item {
        Item::Loop(id) => return remarks.loops[id].advice,
        Item::Remark(id) => id,
    };
    let remark = &remarks.set.remarks[id];
    let list = match remark.key.kind {
        Some(RemarkKind::Passed) => return None,
        Some(RemarkKind::Failure) => PASS_ADVICE,
        _ if remark.is_of_loop => LOOP_ADVICE,
        _ => PASS_ADVICE,
    };
    Some(&list[advice::index_in(list, remarks.set.message(id))?])
}

/// `position` tells the language, where the advice is on one place.
pub fn add_advice(details: &mut Details, advice: Option<&Advice>, position: Option<&Position>) {
    if let Some(advice) = advice {
        details.field("Meaning", advice.meaning);
        details.field("Try", advice.remedy_at(position));
    }
}

fn of_loop(remarks: &Remarks, one: &Loop, item: Item) -> Details {
    let reason = one.main_remark.filter(|_| one.is_missed());
    let title = match reason {
        Some(id) => {
            let message = cells::message_line(remarks, id);
            let reason = first_sentence(without_verdict(&message));
            format!("{}: {reason}", one.verdict.words())
        }
        None => cells::sentence(remarks, item),
    };
    let mut details = Details::titled(&title);
    if let Some(position) = reason.and_then(|id| remarks.set.position_of(id))
        && one.position.as_ref() != Some(&position)
    {
        details.push(Line::field("Obstacle at", position.brief()).at(Some(position)));
    }
    if let Some(id) = reason
        && one.advice == Some(&CALL_IN_LOOP)
    {
        for call in calls::not_inlined_at(&remarks.set, id) {
            details.push(call_line(remarks, call));
        }
    }
    if one.verdict == Verdict::Unreported {
        details.say(Tone::Bad, UNREPORTED);
    } else if one.is_lost {
        details.say(Tone::Bad, "The baseline vectorized this loop.");
    } else if one.copy_count().is_none() {
        details.say(Tone::Warning, WITHOUT_VERDICT);
    }
    add_advice(&mut details, one.advice, one.position.as_ref());
    add_whereabouts(&mut details, remarks, item);
    if one.copy_count() > Some(1) {
        let (vectorized, scalar) = (count(one.copies.vectorized), count(one.copies.scalar));
        details.field(
            "Copies",
            format!("{vectorized} vectorized, {scalar} scalar"),
        );
    }
    let mut said: Vec<RemarkId> = one.remarks.clone();
    said.retain(|&id| gives_reason(remarks.set.message(id)));
    let line_of = |id: RemarkId| {
        let position = remarks.set.position_of(id);
        let place = position
            .as_ref()
            .map_or(String::new(), |at| at.brief() + "  ");
        let message = cells::message_line(remarks, id);
        let line = Line::new(without_verdict(&message), Tone::Plain);
        line.lead(place, Tone::Faint).at(position)
    };
    details.list("All that the compiler said", said.into_iter().map(line_of));
    details
}

fn first_sentence(text: &str) -> &str {
    text.split_once(". ").map_or(text, |(first, _)| first)
}

fn call_line(remarks: &Remarks, call: MissedCall) -> Line {
    let mut text = cells::readable(remarks, call.callee);
    if let Some(advice) = advice_on(remarks, Item::Remark(call.remark)) {
        text += &format!(" ({})", advice.title);
    }
    Line {
        function: Some(Name::new(call.callee)),
        ..Line::field("Not inlined", text)
    }
}

fn of_remark(remarks: &Remarks, id: RemarkId) -> Details {
    let (set, item) = (&remarks.set, Item::Remark(id));
    let remark = &set.remarks[id];
    let message = cells::readable(remarks, set.message(id));
    let mut lines = message.trim().lines();
    let mut details = Details::titled(lines.next().unwrap_or_default());
    for line in lines {
        details.say(Tone::Plain, line);
    }
    add_advice(
        &mut details,
        advice_on(remarks, item),
        remarks.position(item).as_ref(),
    );
    let kind = cells::kind(remark.key.kind);
    let mut origin = vec![
        remarks.pass(item).unwrap_or_default(),
        kind.words(),
        set.strings.get(remark.key.reason),
    ];
    origin.retain(|word| !word.is_empty());
    if !origin.is_empty() {
        details.field("Pass", origin.join(", "));
    }
    add_whereabouts(&mut details, remarks, item);
    if remark.count > 1 {
        details.field("Made", counted(remark.count, "time"));
    }
    let line_of = |related: &RelatedPlace| {
        let position = set.position(related.place);
        Line::item(set.strings.get(related.role), position.brief()).at(Some(position))
    };
    details.list(
        "It also speaks of",
        remarks.related_to(id).iter().map(line_of),
    );
    details
}

fn add_whereabouts(details: &mut Details, remarks: &Remarks, item: Item) {
    if let Some(position) = remarks.position(item) {
        details.push(Line::field("At", position.to_string()).at(Some(position)));
    }
    let function = remarks.function(item);
    match remarks.name(item) {
        Some(name) => details.push(Line {
            function: Some(name.clone()),
            ..Line::field("In", name.readable())
        }),
        None => details.field_if("In", function.map(|id| cells::function_words(remarks, id))),
    }
    details.field_if("Hotness", remarks.hotness(item).map(count));
    let samples = remarks.samples_in(function).map(count);
    details.field_if(
        "Samples",
        samples.map(|samples| samples + " in the whole function"),
    );
}
