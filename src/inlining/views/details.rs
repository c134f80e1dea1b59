//! All that is known of one call.

use super::cells;
use crate::inlining::call_path::{CallPath, RootId};
use crate::inlining::inlines::Inlines;
use crate::inlining::joined::{Presence, TreeNode};
use crate::inlining::model::{Decision, InlineCost, InlineFunction};
use crate::inlining::reasons;
use crate::view::format::{bar, count, counted, real, seconds};
use crate::view::{Details, Line, Tone};

const GAUGE_WIDTH: usize = 10;

pub const NO_INSTRUCTION: &str = "none; no instruction is attributed to it";

const IN_NO_OUTPUT: &str = "In no output: it was inlined wherever it is called, or the linker dropped it or kept another unit's copy.";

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
    let mut why = if reason.is_empty() {
        "no reason is given.".into()
    } else {
        format!("{reason}. {}", reasons::meaning(reason))
    };
    if decision.holds_everywhere {
        why += " That holds wherever it is called.";
    }
    details.push(if decision.is_inlined {
        Line::new(format!("Inlined: {why}"), Tone::Plain).lead("✓ ", Tone::Good)
    } else {
        Line::new(format!("Not inlined: {why}"), Tone::Plain).lead("✗ ", Tone::Bad)
    });
    if decision.is_parent_uncertain {
        details.say(
            Tone::Warning,
            "Its parent is uncertain. It may be a call of one of the inlines listed before it.",
        );
    }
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
fn add_site(
    details: &mut Details,
    inlines: &Inlines,
    node: &TreeNode,
    path: &CallPath,
    decision: &Decision,
) {
    let forest = &inlines.forest;
    if inlines.trees.is_inherited(node) {
        let caller = &forest.unit(path).functions[decision.caller];
        let link = forest
            .origin(path)
            .map(|origin| cells::link(inlines, &inlines.trees.of_call(origin)));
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

/// Adds the verdict on a call, with its reason where a remark gives one.
fn add_call(details: &mut Details, inlines: &Inlines, node: &TreeNode) {
    let inlined = |text: String| Line::new(text, Tone::Plain).lead("✓ ", Tone::Good);
    let Some((path, decision)) = node.call.as_ref().zip(inlines.trees.decision(node)) else {
        let remedy = if inlines.trees.is_merged(node) {
            "The compiler merged this code of several calls, so it has no line and no remark of its own."
        } else if inlines.has_remarks() {
            "No remark says why, as none does for rustc's own inliner."
        } else {
            "Load the build's remarks to see why, and to flip it."
        };
        details.push(inlined(format!(
            "Inlined, by the debug information. {remedy}"
        )));
        return;
    };
    if inlines.trees.is_late(node) {
        let reason = decision.reason.text();
        details.push(inlined(format!(
            "Inlined later, by the debug information. Its last remark is of a miss: {reason}."
        )));
        return;
    }
    add_verdict(details, decision);
    add_site(details, inlines, node, path, decision);
}

/// Adds the bytes that a node became, or says why there are none.
fn add_code(details: &mut Details, inlines: &Inlines, node: &TreeNode) {
    let trees = &inlines.trees;
    match (trees.bytes(node), trees.self_bytes(node)) {
        (Some(0), _) => details.field("Code", NO_INSTRUCTION),
        (Some(all), Some(own)) if own < all => {
            details.field(
                "Code",
                format!("{}, of which {} its own", bytes(all), count(own)),
            );
        }
        (Some(all), _) => details.field("Code", bytes(all)),
        (None, _) if node.is_root() && trees.presence(node.tree) == Presence::Eliminated => {
            details.say(Tone::Faint, IN_NO_OUTPUT)
        }
        (None, _) => {}
    }
    if let Some(all) = trees.bytes_of_decision(node)
        && Some(all) != trees.bytes(node)
    {
        details.field(
            "All copies",
            format!("{}, wherever this decision was inherited", bytes(all)),
        );
    }
    if node.is_root()
        && let Some(function) = trees.function(node.tree)
    {
        let function = &inlines.outputs.functions[function];
        let cold = function.code.cold_bytes;
        details.field_if("Cold part", (cold > 0).then(|| bytes(cold)));
        let spare = if function.is_spare {
            ", which is in no loaded program"
        } else {
            ""
        };
        details.field("Output", format!("{}{spare}", function.output));
    }
}

/// Adds what a trace says of the compilation that a node is in.
fn add_compilation(details: &mut Details, inlines: &Inlines, node: &TreeNode) {
    details.field_if("Tier", cells::tier(inlines, node));
    let Some(code) = cells::jitted(inlines, node).filter(|_| node.is_root()) else {
        return;
    };
    let il_bytes = count(code.il_bytes.into());
    details.field(
        "Code",
        format!("{}, from {il_bytes} of IL", bytes(code.code_bytes.into())),
    );
    details.field("JIT time", seconds(code.seconds));
    if code.is_flat {
        details.say(
            Tone::Warning,
            "The runtime gave no tree, so the inlines are a flat list, and their depth is unknown.",
        );
    }
    if code.tier.is_some_and(|tier| !tier.is_optimized()) {
        details.say(Tone::Faint, "The JIT tries no inlining at this tier.");
    }
}

/// An exact number of bytes, where a column has it rounded.
pub fn bytes(number: u64) -> String {
    counted(number, "byte")
}

pub fn of(inlines: &Inlines, node: &TreeNode) -> Details {
    let trees = &inlines.trees;
    let mut details = Details::titled(trees.name(node).readable());
    if node.is_root() {
        let inherited = if node.call.is_some() && cells::jitted(inlines, node).is_none() {
            ", inherited ones too"
        } else {
            ""
        };
        let unit = node.call.as_ref().map(|path| inlines.forest.unit(path));
        if !unit.is_some_and(|unit| unit.gaps.lacks_decisions) {
            details.field("Inlines", counted(trees.size(node), "call") + inherited);
        }
    } else {
        add_call(&mut details, inlines, node);
    }
    add_code(&mut details, inlines, node);
    add_compilation(&mut details, inlines, node);
    if let Some(unit) = cells::unit_name(inlines, node) {
        let is_inferred = node
            .call
            .as_ref()
            .is_some_and(|path| inlines.forest.unit(path).is_inferred);
        details.field(
            "Unit",
            format!("{unit}{}", if is_inferred { " (inferred)" } else { "" }),
        );
    }
    details.field_if("LTO", cells::lto_stage(inlines, node));
    if let Some(path) = &node.call
        && inlines.forest.unit(path).is_coreclr()
    {
        warn_of_target(&mut details, inlines, path.root);
    }
    details.field_if("At", trees.position(node));
    details.field("Id", trees.id(node));
    if let Some(path) = &node.call {
        add_method(&mut details, inlines, path);
    }
    details
}

/// Adds what only CoreCLR says of a method.
fn add_method(details: &mut Details, inlines: &Inlines, path: &CallPath) {
    let function = inlines.forest.function(path);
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
}
