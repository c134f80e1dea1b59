//! The links, cells and columns that several views share.

use super::caveats;
use super::lookalikes::{Appearance, Lookalikes};
use crate::inlining::forest::CallPath;
use crate::inlining::inlines::Inlines;
use crate::inlining::model::{DECIMAL, Decision, InlineCost, Producer, Stage};
use crate::inlining::replay::coreclr::InlineOrder;
use crate::lazy::Lazy;
use crate::symbols::{PairingKey, Position};
use crate::view::format::{count, counted};
use crate::view::{Column, Compared, Link, PaneId, Table, Tone, Value};

pub const PANE: PaneId = PaneId::new("inlines", "Inlines");

/// The link to a call's row in the trees.
pub fn link(inlines: &Inlines, path: &CallPath) -> Link {
    Link::to_row(PANE, "functions", inlines.forest.id(path))
}

/// Where the call is, or for a root where the function is.
pub fn position(inlines: &Inlines, path: &CallPath) -> Option<Position> {
    match inlines.forest.decision(path) {
        Some(decision) => decision.position.clone(),
        None => inlines.forest.caller(path).position.clone(),
    }
}

/// How many calls have a callee without a definition. For a named function, those in inlined bodies count too.
pub fn unavailable_count(inlines: &Inlines) -> u64 {
    let own = own_count(inlines, Decision::is_unavailable);
    if inlines.options.function.is_none() {
        return own;
    }
    let mut count: u64 = 0;
    for &root in inlines.roots.iter() {
        let root = CallPath::of_root(root);
        let calls = inlines.forest.child_nodes(&root);
        count = count.saturating_add(inlines.forest.unit(&root).unavailable_among(calls));
    }
    count
}

/// How many of the decisions made for the shown roots pass a test.
fn own_count(inlines: &Inlines, test: impl Fn(&Decision) -> bool) -> u64 {
    let decisions = inlines
        .decisions()
        .filter_map(|path| inlines.forest.decision(path));
    decisions.filter(|decision| test(decision)).count() as u64
}

/// The side of an LTO link that a path's tree is from, in a build that has one.
pub fn lto_stage(inlines: &Inlines, path: &CallPath) -> Option<&'static str> {
    let unit = inlines.forest.unit(path);
    if unit.stage == Stage::Link {
        return Some("after link");
    }
    (inlines.forest.has_link() && unit.awaits_link()).then_some("before link")
}

/// The key of the function at the end of a path, for a comparison.
pub fn function_key(inlines: &Inlines, path: &CallPath) -> PairingKey {
    let function = inlines.forest.function(path);
    // The decimal XML names a callee only if that was also compiled on its own, which a flip changes.
    if inlines.forest.unit(path).producer == Producer::CoreClrXml(DECIMAL)
        && path.node().is_some()
        && let Some(hash) = function.method.hash
    {
        return PairingKey::of_text(&format!("{hash:08x}"));
    }
    let mut key = PairingKey::of_name(&function.name);
    if path.node().is_none() && inlines.forest.unit(path).stage == Stage::Link {
        key.exact.push_str(" linked");
    }
    key
}

/// The successful inlines below a call or a root.
pub fn size(inlines: &Inlines, path: &CallPath) -> u64 {
    inlines.forest.size(path)
}

/// What happened to the call, or what the replay plan makes of it.
pub fn mark(inlines: &Inlines, path: &CallPath) -> Value {
    let forest = &inlines.forest;
    let Some(decision) = forest.decision(path) else {
        return "".into();
    };
    if let Some(method) = inlines.plan.coreclr.methods.get(&path.root)
        && method.under_study() == Some(path)
    {
        return Value::toned("target", Tone::Warning);
    }
    match (decision.is_inlined, inlines.plan.verdict(forest, path)) {
        (true, Some(false)) => Value::toned("block", Tone::Warning),
        (false, Some(true)) => Value::toned("force", Tone::Warning),
        (true, _) if forest.is_inherited(path) => Value::toned("↳", Tone::Faint),
        (true, _) => Value::toned("✓", Tone::Good),
        (false, _) => Value::toned("✗", Tone::Bad),
    }
}

/// The column of marks. A flip that is only planned is no change since the baseline, so it just follows `inlined`.
pub fn mark_column() -> Column {
    Column::sign().compared(Compared::Alongside)
}

/// The column that tells programs whether a call was inlined.
pub fn verdict_column(key: &'static str) -> Column {
    Column::data(key).compared(Compared::AsVerdict)
}

/// Whether a call was inlined. A root is no call, and has no verdict.
pub fn verdict(inlines: &Inlines, path: &CallPath) -> Option<bool> {
    let decision = inlines.forest.decision(path)?;
    Some(decision.is_inlined)
}

/// How a function or a call looks in a tree.
pub fn appearance(inlines: &Inlines, path: &CallPath) -> Appearance {
    Appearance {
        name: inlines.forest.function(path).name.clone(),
        caller: None,
        position: position(inlines, path),
        origin: Some(inlines.forest.unit_name(path).clone()),
    }
}

/// How a call looks in a list that names both callee and caller.
pub fn appearance_with_caller(inlines: &Inlines, path: &CallPath) -> Appearance {
    Appearance {
        caller: Some(inlines.forest.caller(path).name.clone()),
        ..appearance(inlines, path)
    }
}

/// Makes the cells that tell a call from the others of the build that look like it.
pub fn call_distinctions() -> impl Fn(&Inlines, &CallPath) -> Option<Value> + Send + Sync {
    let lookalikes = Lazy::new();
    move |inlines, path| {
        let all = || {
            let listed = inlines.decisions().filter(|path| inlines.is_listed(path));
            Lookalikes::of(listed.map(|path| appearance_with_caller(inlines, path)))
        };
        let own = appearance_with_caller(inlines, path);
        lookalikes.get_or_init_serially(all).distinction(&own)
    }
}

/// Adds what every view says of a call: why it was decided so, on which side of an LTO link, and the caveats.
pub fn with_reasons<R: Send + Sync + 'static>(
    inlines: &Inlines,
    table: Table<Inlines, R>,
    call_of: fn(&R) -> Option<&CallPath>,
) -> Table<Inlines, R> {
    let cost = move |inlines: &Inlines, row: &R| inlines.forest.decision(call_of(row)?)?.cost;
    table
        .column(Column::data("reason"), move |inlines, row| {
            let decision: &Decision = inlines.forest.decision(call_of(row)?)?;
            Some(Value::text(decision.reason.text()))
        })
        .column(Column::data("cost"), move |inlines, row| {
            Some(cost(inlines, row)?.cost)
        })
        .column(Column::data("threshold"), move |inlines, row| {
            Some(cost(inlines, row)?.threshold)
        })
        .column(
            Column::text("lto", "LTO")
                .appended()
                .compared(Compared::Not)
                .filtered()
                .hidden_if(!inlines.forest.has_link()),
            move |inlines, row| lto_stage(inlines, call_of(row)?),
        )
        .notes(Tone::Warning, caveats::of(inlines))
}

/// Why a call was decided as it was: `495 ≥ 337` where cost decided, and otherwise the reason.
pub fn why(inlines: &Inlines, path: &CallPath) -> Option<String> {
    let decision = inlines.forest.decision(path)?;
    let Some(estimate) = decision.cost else {
        return Some(decision.reason.text().trim_end_matches(" attribute").into());
    };
    if estimate.is_of_last_call() {
        return Some("last call to a static function".into());
    }
    let InlineCost { cost, threshold } = estimate;
    let relation = if cost < threshold { '<' } else { '≥' };
    Some(format!("{cost} {relation} {threshold}"))
}

/// The call's own frame, or its IL offset.
pub fn site(inlines: &Inlines, path: &CallPath) -> Option<String> {
    let decision = inlines.forest.decision(path)?;
    match &decision.site {
        Some(site) => Some(site.to_string()),
        None => Some(format!("IL {}", decision.offset?)),
    }
}

pub fn order(inlines: &Inlines, path: &CallPath) -> Option<InlineOrder> {
    if !inlines.forest.unit(path).is_coreclr() {
        return None;
    }
    inlines.method_plan(path.root).order(path)
}

pub fn summary(inlines: &Inlines) -> String {
    let inlined = own_count(inlines, |decision| decision.is_inlined);
    let mut missed = own_count(inlines, |decision| {
        !decision.is_inlined && !decision.is_unavailable()
    });
    let mut hidden = unavailable_count(inlines);
    if inlines.options.unavailable {
        missed = missed.saturating_add(hidden);
        hidden = 0;
    }
    let mut summary = format!("{}, {} missed", counted(inlined, "inline"), count(missed));
    if hidden > 0 {
        summary += &format!("; hidden: {} with no definition", count(hidden));
    }
    summary
}
