//! The state of the whole profile, in numbers and in sentences.

use super::{Matches, causes, contexts};
use crate::memprof::explain::{Cause, Verdict};
use crate::memprof::options::Temperature;
use crate::view::format::{count, counted, real, seconds, share, size};
use crate::view::{Finding, Link, Tone, Value};

/// Bytes, each distinct context counted once.
#[derive(Default)]
pub struct Shares {
    pub all: u64,
    pub matched: u64,
    /// All but those known to come from something other than `operator new`.
    pub hintable: u64,
    cold: u64,
    matched_cold: u64,
    stale: u64,
    matched_contexts: usize,
    stale_contexts: usize,
    cold_contexts: usize,
}

impl Shares {
    pub fn of(matches: &Matches) -> Self {
        let mut shares = Shares::default();
        for (index, &verdict) in matches.explanation().verdicts.entries() {
            let add = |sum: &mut u64, applies: bool| {
                *sum = sum.saturating_add(matches.bytes_of(applies.then_some(index)))
            };
            let (is_matched, is_stale) = (
                matches.is_matched(index),
                matches!(verdict, Verdict::Stale(..)),
            );
            let is_cold = matches.temperature(index) == Temperature::Cold;
            add(&mut shares.all, true);
            add(&mut shares.matched, is_matched);
            add(
                &mut shares.hintable,
                !matches!(verdict, Verdict::Unmatched(Cause::NotAllocation, _)),
            );
            add(&mut shares.cold, is_cold);
            add(&mut shares.matched_cold, is_cold && is_matched);
            add(&mut shares.stale, is_stale);
            shares.matched_contexts += usize::from(is_matched);
            shares.stale_contexts += usize::from(is_stale);
            shares.cold_contexts += usize::from(is_cold);
        }
        shares
    }

    pub fn facts(&self, has_ir: bool) -> Vec<(&'static str, Value)> {
        let if_tried = |value: Value| if has_ir { value } else { Value::Unknown };
        vec![
            ("bytes", self.all.into()),
            ("cold_bytes", self.cold.into()),
            ("hintable_bytes", if_tried(self.hintable.into())),
            ("matched_bytes", if_tried(self.matched.into())),
            ("matched_cold_bytes", if_tried(self.matched_cold.into())),
            ("stale_bytes", if_tried(self.stale.into())),
            (
                "matched_percent",
                if_tried(Value::share(self.matched, self.all)),
            ),
            (
                "matched_cold_percent",
                if_tried(Value::share(self.matched_cold, self.cold)),
            ),
            (
                "matched_hintable_percent",
                if_tried(Value::share(self.matched, self.hintable)),
            ),
        ]
    }
}

pub fn headline(matches: &Matches) -> String {
    let (shares, contexts) = (
        Shares::of(matches),
        counted(matches.inputs.contexts.len(), "context"),
    );
    if !matches.has_ir() {
        return format!(
            "{contexts}, {}; {} of it cold",
            size(shares.all),
            size(shares.cold)
        );
    }
    let cold = if shares.cold > 0 {
        format!(", {} of cold", share(shares.matched_cold, shares.cold))
    } else {
        String::new()
    };
    let salvage = if matches.options.salvage {
        " (salvage on)"
    } else {
        ""
    };
    format!(
        "{} of {contexts} matched: {} of bytes{cold}{salvage}",
        count(shares.matched_contexts as u64),
        share(shares.matched, shares.all)
    )
}

/// A profile does not record how long the run took; its longest lifetime is the evidence.
pub fn too_short(matches: &Matches) -> Option<String> {
    let lifetimes = matches
        .inputs
        .contexts
        .iter()
        .map(|context| context.counters.lifetime_ms())
        .filter(|lifetime| lifetime.is_finite());
    let (longest, needed) = (
        f64::from(lifetimes.reduce(f32::max)?) / 1e3,
        matches.options.cold_lifetime,
    );
    (longest < f64::from(needed)).then(|| {
        format!(
            "Nothing is cold: the run seems shorter than the {needed} s lifetime threshold (longest lifetime {}). L sets it.",
            seconds(longest)
        )
    })
}

fn too_dense(matches: &Matches) -> Option<String> {
    let (contexts, options) = (&matches.inputs.contexts, &matches.options);
    let long_lived = contexts
        .iter()
        .filter(|it| options.lives_long(&it.counters));
    let least = long_lived
        .map(|context| context.counters.density())
        .reduce(f32::min)?;
    (least >= options.cold_density).then(|| {
        format!(
            "Nothing is cold: what lives long has a density of {} or more, against {}. D sets it.",
            real(least.into()),
            options.cold_density
        )
    })
}

/// The runtime unwinds by frame pointers. Without them all callers merge, and every context matches.
fn lacks_callers(matches: &Matches) -> Option<String> {
    let (profile, contexts) = (&matches.inputs.profile, &matches.inputs.contexts);
    let is_flat = |stack| {
        profile
            .stack(stack)
            .iter()
            .filter(|&&frame| !profile.frame(frame).is_inline)
            .count()
            == 1
    };
    (contexts.len() > 4 && contexts.iter().all(|context| is_flat(context.stack)))
        .then(|| "No stack has a caller: profile a build with -fno-omit-frame-pointer.".into())
}

/// Why the profile may be of no use as it is.
fn doubts(matches: &Matches) -> impl Iterator<Item = String> {
    [
        lacks_callers(matches),
        too_short(matches),
        too_dense(matches),
    ]
    .into_iter()
    .flatten()
}

/// What to know before reading any view.
pub fn notes(matches: &Matches) -> Vec<String> {
    let no_ir = (!matches.has_ir())
        .then(|| "No IR is loaded, so nothing is matched. Add the program's .ll files.".to_owned());
    no_ir
        .into_iter()
        .chain(doubts(matches))
        .chain(matches.inputs.notes.iter().cloned())
        .collect()
}

pub fn change(before: &Matches, after: &Matches) -> String {
    let (old, new) = (Shares::of(before), Shares::of(after));
    if before.options.salvage != after.options.salvage {
        let state = if after.options.salvage { "on" } else { "off" };
        let (matched, stale) = (new.matched_contexts, new.stale_contexts);
        return format!(
            "Salvage {state}: {matched} matched (was {}), {stale} with a stale caller (was {}).",
            old.matched_contexts, old.stale_contexts
        );
    }
    let hot = after
        .inputs
        .contexts
        .ids()
        .filter(|&context| after.temperature(context) == Temperature::Hot)
        .count();
    format!(
        "{} cold, {} (was {}, {}); {hot} hot.",
        counted(new.cold_contexts, "context"),
        size(new.cold),
        old.cold_contexts,
        size(old.cold)
    )
}

pub fn findings(matches: &Matches) -> Vec<Finding> {
    let shares = Shares::of(matches);
    let tone = match shares.matched {
        _ if !matches.has_ir() => Tone::Plain,
        0 if shares.hintable > 0 => Tone::Bad,
        matched if matched == shares.hintable => Tone::Good,
        _ => Tone::Warning,
    };
    let mut findings = vec![Finding::new(
        tone,
        headline(matches),
        Link::to_view(crate::memprof::PANE, "contexts"),
    )];
    let groups = causes::groups(matches);
    if let Some(group) = groups
        .iter()
        .filter(|group| !group.is_stale)
        .min_by_key(|group| group.cause == Cause::NotAllocation)
    {
        let text = format!(
            "Largest miss: {} in {} ({})",
            size(group.bytes),
            counted(group.contexts.len(), "context"),
            group.cause.title()
        );
        findings.push(Finding::new(
            if group.cause == Cause::NotAllocation {
                Tone::Plain
            } else {
                Tone::Warning
            },
            text,
            group.link(),
        ));
    }
    if let Some(group) = groups.iter().find(|group| group.is_stale) {
        let text = format!(
            "LLVM calls {} matched although a caller is gone",
            counted(shares.stale_contexts, "context")
        );
        findings.push(Finding::new(Tone::Warning, text, group.link()));
    }
    findings.extend(doubts(matches).map(|text| {
        Finding::new(
            Tone::Warning,
            text,
            Link::to_view(crate::memprof::PANE, "plot"),
        )
    }));
    if let Some(context) = matches
        .inputs
        .contexts
        .ids()
        .find(|&context| matches.temperature(context) == Temperature::Cold)
    {
        let text = format!(
            "Largest cold context: {} in {}",
            size(matches.bytes_of([context])),
            contexts::allocator(matches, context).brief()
        );
        findings.push(Finding::new(
            Tone::Plain,
            text,
            contexts::link(matches, context),
        ));
    }
    findings
}
