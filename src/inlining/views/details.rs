//! All that is known of one call.

use super::cells::{self, position};
use crate::inlining::forest::{CallPath, RootId};
use crate::inlining::inlines::Inlines;
use crate::inlining::model::{Decision, InlineCost, InlineFunction};
use crate::inlining::reasons;
use crate::view::format::{bar, counted, real};
use crate::view::{Details, Line, Tone};

const GAUGE_WIDTH: usize = 10;

/// One value of the `Data` that CoreCLR collected for an inline.
pub struct Datum {
    pub name: String,
    pub value: String,
    /// By how much it differs from the step before.
    pub change: Option<f64>,
}

pub fn data(inlines: &Inlines, path: &CallPath) -> Option<Vec<Datum>> {
    let forest = &inlines.forest;
    let values = forest.decision(path)?.data.as_deref()?.split(',');
    let previous = previous_step(inlines, &path.ancestor(0));
    let mut data = Vec::new();
    for (name, value) in forest.unit(path).schema.iter().zip(values) {
        if name.is_empty() {
            continue;
        }
        let value = value.trim();
        data.push(Datum {
            name: name.clone(),
            value: value.into(),
            change: previous.and_then(|method| change_since(method, name, value)),
        });
    }
    Some(data)
}

/// The same method with one inline fewer, in any loaded dump.
fn previous_step<'a>(inlines: &'a Inlines, root: &CallPath) -> Option<&'a InlineFunction> {
    let forest = &inlines.forest;
    // An unoptimized tier lists no calls, and its measures are not those of step 0.
    let is_previous = |other: &CallPath| {
        forest.size(other) + 1 == forest.size(root) && !forest.child_nodes(other).is_empty()
    };
    let mut listings = forest.listings(forest.caller(root).method);
    Some(forest.caller(&listings.find(is_previous)?))
}

/// By how much a value has changed since the step before. Only the method's own measures are comparable.
fn change_since(previous: &InlineFunction, name: &str, value: &str) -> Option<f64> {
    let measure = if name == "Version" {
        "InlineCount"
    } else {
        name
    };
    let (_, before) = previous
        .measures
        .iter()
        .find(|(known, _)| *known == measure)?;
    Some(value.parse::<f64>().ok()? - *before as f64)
}

/// Warns if the inline under study is not the one that the JIT collects data for by default.
fn warn_of_target(details: &mut Details, inlines: &Inlines, root: RootId) {
    let method = inlines.method_plan(root);
    let Some((target, last)) = method.under_study().zip(method.kept.last()) else {
        return;
    };
    if target == last {
        return;
    }
    let describe = |path| {
        let site = cells::site(inlines, path).unwrap_or_default();
        format!("{} ({site})", inlines.forest.function(path).name.brief())
    };
    let role = if inlines.plan.coreclr.methods.contains_key(&root) {
        "The inline under study"
    } else {
        "The last step's inline"
    };
    let text = format!(
        "{role} is {}, but the JIT's last is {}. Without a flag, Data describes that one.",
        describe(target),
        describe(last)
    );
    details.say(Tone::Warning, text);
}

fn add_verdict(details: &mut Details, decision: &Decision) {
    let reason = decision.reason.text();
    let why = format!("{reason}. {}", reasons::meaning(reason));
    details.push(if decision.is_inlined {
        Line::new(format!("Inlined: {why}"), Tone::Plain).lead("✓ ", Tone::Good)
    } else {
        Line::new(format!("Not inlined: {why}"), Tone::Plain).lead("✗ ", Tone::Bad)
    });
    if let Some(estimate) = decision.cost {
        let InlineCost { cost, threshold } = estimate;
        let gauge = bar(cost as f64 / threshold.max(1) as f64, GAUGE_WIDTH).replace(' ', "·");
        let mut text = format!("{gauge} {cost} against a threshold of {threshold}");
        if estimate.is_of_last_call() {
            text += "; the last call to a static function gets a bonus of 15,000";
        }
        details.field("Cost", text);
    }
}

/// Adds where the call was decided, its site, and its order.
fn add_site(details: &mut Details, inlines: &Inlines, path: &CallPath, decision: &Decision) {
    let forest = &inlines.forest;
    if forest.is_inherited(path) {
        let caller = &forest.unit(path).functions[decision.caller];
        let link = forest
            .origin(path)
            .map(|origin| cells::link(inlines, origin));
        let text = format!("Inherited: decided in {}", caller.name.brief());
        details.push(Line {
            function: Some(caller.name.clone()),
            ..Line::new(text, Tone::Plain)
                .link(link)
                .at(caller.position.clone())
        });
    }
    if let Some(mut site) = forest.site(path).or_else(|| cells::site(inlines, path)) {
        if decision.is_site_inferred {
            site += " (inferred)";
        }
        details.field("Site", site);
    }
    if let Some(order) = cells::order(inlines, path) {
        details.field(
            "Order",
            format!(
                "{} depth first, {} breadth first",
                order.depth_first, order.breadth_first
            ),
        );
    }
}

fn datum_line(datum: Datum) -> Line {
    let mut text = datum.value;
    if let Some(change) = datum.change {
        let sign = if change < 0.0 { "" } else { "+" };
        text += &format!(" ({sign}{} from the step before)", real(change));
    }
    Line::item(datum.name, text)
}

pub fn of(inlines: &Inlines, path: &CallPath) -> Details {
    let forest = &inlines.forest;
    let function = forest.function(path);
    let mut details = Details::titled(function.name.readable());
    if let Some(decision) = forest.decision(path) {
        add_verdict(&mut details, decision);
        add_site(&mut details, inlines, path, decision);
    } else {
        let calls = counted(forest.size(path), "call");
        details.field("Inlines", format!("{calls}, inherited ones too"));
    }
    let unit = forest.unit(path);
    let inferred = if unit.is_inferred { " (inferred)" } else { "" };
    details.field("Unit", format!("{}{inferred}", forest.unit_name(path)));
    details.field_if("LTO", cells::lto_stage(inlines, path));
    if forest.unit(path).is_coreclr() {
        warn_of_target(&mut details, inlines, path.root);
    }
    details.field_if("At", position(inlines, path));
    details.field("Id", forest.id(path));
    details.field_if(
        "Token",
        function.method.token.map(|token| format!("{token:08x}")),
    );
    details.field_if(
        "Hash",
        function.method.hash.map(|hash| format!("{hash:08x}")),
    );
    details.list(
        "Measures",
        function
            .measures
            .iter()
            .map(|(name, value)| Line::item(*name, value.to_string())),
    );
    let data = data(inlines, path).unwrap_or_default();
    details.list("Data", data.into_iter().map(datum_line));
    details
}
