//! The links, cells and columns that several views share.

use std::sync::Arc;

use super::caveats;
use super::lookalikes::{Appearance, Lookalikes};
use crate::dotnet::Tier;
use crate::inlining::call_path::CallPath;
use crate::inlining::command::InlinesCommand;
use crate::inlining::inlines::Inlines;
use crate::inlining::jitted::JittedCode;
use crate::inlining::joined::TreeNode;
use crate::inlining::model::{DECIMAL, InlineCost, InlineUnit, Producer, Stage};
use crate::inlining::replay::coreclr::InlineOrder;
use crate::symbols::{PairingKey, file_name};
use crate::view::format::{count, counted};
use crate::view::{Column, Compared, Link, PaneId, Table, Tone, Value, ViewLink};

pub const PANE: PaneId = PaneId::new("inlines", "Inlines");

pub const NO_REMARKS: &str = "No inlining remarks are loaded, and only they have the compiler's decisions. The views size and code show what is in the code.";
const NO_DEBUG_INFO: &str = "No program or object with debug information is loaded. Build with -g, and name it or its folder.";
pub const NO_CODE: &str = "No program or object is loaded. Name one, or the folder that holds it.";

/// The reason of a call that its last remark calls a miss, and that is inlined in the code.
const INLINED_LATER: &str = "inlined later";

/// The reason of a copy that several calls share.
const MERGED: &str = "shared by several calls";

/// Why a view of inlined code has no row.
pub fn why_nothing_is_inlined(inlines: &Inlines) -> &'static str {
    let outputs = &inlines.outputs;
    let mut functions = outputs.functions.iter();
    if !outputs.has_debug_info {
        NO_DEBUG_INFO
    } else if outputs.has_losses || functions.all(|function| function.code.tree.is_none()) {
        "No usable debug information covers the code, so what is inlined is unknown."
    } else {
        "Nothing is inlined."
    }
}

/// The link to a node's row in the trees.
pub fn link(inlines: &Inlines, node: &TreeNode) -> Link {
    let link = ViewLink::new(PANE, "functions").row(inlines.trees.key(node));
    if inlines.hides(node.tree) {
        return Link::View(link.after(InlinesCommand::ShowEliminated(true)));
    }
    Link::View(link)
}

/// How many calls have a callee without a definition. For a named function, those in inlined bodies count too.
pub fn unavailable_count(inlines: &Inlines) -> u64 {
    if inlines.options.function.is_none() {
        return VerdictCounts::of(inlines).unavailable;
    }
    let mut count: u64 = 0;
    for &root in inlines.roots.iter() {
        let root = CallPath::of_root(root);
        let calls = inlines.forest.child_nodes(&root);
        count = count.saturating_add(inlines.forest.unit(&root).unavailable_among(calls));
    }
    count
}

/// What became of the decisions that were made for the shown roots.
#[derive(Default)]
pub struct VerdictCounts {
    pub inlined: u64,
    pub missed: u64,
    pub unavailable: u64,
}

impl VerdictCounts {
    pub fn of(inlines: &Inlines) -> Self {
        let mut counts = VerdictCounts::default();
        for path in inlines.decisions() {
            if inlines.trees.is_call_inlined(path) {
                counts.inlined += 1;
            } else if let Some(decision) = inlines.forest.decision(path)
                && decision.is_unavailable()
            {
                counts.unavailable += 1;
            } else {
                counts.missed += 1;
            }
        }
        counts
    }
}

/// The side of an LTO link that a node's remark is from, in a build that has one.
pub fn lto_stage(inlines: &Inlines, node: &TreeNode) -> Option<&'static str> {
    let unit = inlines.forest.unit(node.call.as_ref()?);
    if unit.stage == Stage::Link {
        return Some("after link");
    }
    (inlines.forest.has_link() && unit.awaits_link()).then_some("before link")
}

/// The source file that a node's unit was compiled from.
pub fn source_file<'a>(inlines: &'a Inlines, node: &TreeNode) -> Option<&'a Arc<str>> {
    let remarked = node
        .call
        .as_ref()
        .and_then(|path| inlines.forest.source_file(path));
    remarked.or_else(|| inlines.trees.code_tree(node.tree)?.unit.name.as_ref())
}

/// What people know a node's unit by: its source file, or else its dump.
pub fn unit_name<'a>(inlines: &'a Inlines, node: &TreeNode) -> Option<&'a Arc<str>> {
    source_file(inlines, node).or_else(|| Some(&inlines.forest.unit(node.call.as_ref()?).path))
}

/// The same without its folders, which may differ from build to build. It is empty if the unit is not known.
pub fn unit_file_name(inlines: &Inlines, node: &TreeNode) -> String {
    let unit = unit_name(inlines, node);
    unit.map_or("", |path| file_name(path)).to_owned()
}

/// How many calls the remarks say were inlined into the chosen functions.
pub fn inlined_count(inlines: &Inlines) -> u64 {
    VerdictCounts::of(inlines).inlined
}

/// The compilation in a trace that a node belongs to.
pub fn jitted<'a>(inlines: &'a Inlines, node: &TreeNode) -> Option<&'a JittedCode> {
    inlines.forest.caller(node.call.as_ref()?).jitted.as_deref()
}

/// The name of that compilation's tier.
pub fn tier(inlines: &Inlines, node: &TreeNode) -> Option<&'static str> {
    jitted(inlines, node)?.tier.map(Tier::name)
}

/// Whether a call may be further down than it is shown.
pub fn is_parent_uncertain(inlines: &Inlines, node: &TreeNode) -> bool {
    let decision = inlines.trees.decision(node);
    decision.is_some_and(|decision| decision.is_parent_uncertain)
}

/// The key of a node's function, for a comparison.
pub fn function_key(inlines: &Inlines, node: &TreeNode) -> PairingKey {
    let mut key = PairingKey::of_name(inlines.trees.name(node));
    let Some(path) = &node.call else {
        return key;
    };
    // The decimal XML names a callee only if that was also compiled on its own, which a flip changes.
    if inlines.forest.unit(path).producer == Producer::CoreClrXml(DECIMAL)
        && path.node().is_some()
        && let Some(hash) = inlines.forest.function(path).method.hash
    {
        return PairingKey::of_text(&format!("{hash:08x}"));
    }
    if path.node().is_none()
        && let Some(tier) = jitted(inlines, node).and_then(|code| code.tier)
    {
        // Each tier is compared with itself, and the last with the only one of a run without tiers.
        let paired = if tier == Tier::Tier1 {
            Tier::FullOpts
        } else {
            tier
        };
        key.name.extend([" ", paired.name()]);
    }
    if path.node().is_none() && inlines.forest.unit(path).stage == Stage::Link {
        key.exact.push_str(" linked");
    }
    key
}

/// What happened to the call, or what the replay plan makes of it.
pub fn mark(inlines: &Inlines, node: &TreeNode) -> Value {
    if node.is_root() {
        return "".into();
    }
    let mut planned = None;
    if let Some(path) = &node.call {
        let method = inlines.plan.coreclr.methods.get(&path.root);
        if method.is_some_and(|method| method.under_study() == Some(path)) {
            return Value::toned("target", Tone::Warning);
        }
        planned = inlines.plan.verdict(&inlines.forest, path);
    }
    let is_uncertain = is_parent_uncertain(inlines, node);
    match (inlines.trees.is_inlined(node), planned) {
        (true, _) if is_uncertain => Value::toned("✓?", Tone::Good),
        (false, _) if is_uncertain => Value::toned("✗?", Tone::Bad),
        (true, Some(false)) => Value::toned("block", Tone::Warning),
        (false, Some(true)) => Value::toned("force", Tone::Warning),
        (true, _) if inlines.trees.is_inherited(node) => Value::toned("↳", Tone::Faint),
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
pub fn verdict(inlines: &Inlines, node: &TreeNode) -> Option<bool> {
    (!node.is_root()).then(|| inlines.trees.is_inlined(node))
}

/// A column of bytes that is added to a view of decisions. Unless they `are_known`, no limit can be put on them.
pub fn bytes_column(key: &'static str, title: &'static str, are_known: bool) -> Column {
    let column = Column::size(key, title).appended().hidden_if(!are_known);
    if are_known {
        column
    } else {
        column.compared(Compared::Not)
    }
}

/// How a function or a call looks in a tree.
pub fn appearance(inlines: &Inlines, node: &TreeNode) -> Appearance {
    let function = inlines
        .trees
        .function(node.tree)
        .filter(|_| inlines.outputs.programs > 1);
    let program = function.map(|function| &inlines.outputs.functions[function].output);
    Appearance {
        name: inlines.trees.name(node).clone(),
        caller: None,
        position: inlines.trees.position(node),
        origin: program.or(unit_name(inlines, node)).cloned(),
    }
}

/// How a call looks in a list that names both callee and caller.
fn appearance_with_caller(inlines: &Inlines, node: &TreeNode) -> Appearance {
    Appearance {
        caller: Some(inlines.trees.caller(node).clone()),
        ..appearance(inlines, node)
    }
}

/// Makes the cells that tell a call from the others of the build that look like it.
pub fn call_distinctions() -> impl Fn(&Inlines, &TreeNode) -> Option<Value> + Send + Sync {
    let distinctions = Lookalikes::lazily(|inlines: &Inlines| {
        let calls = inlines.listed_calls();
        calls
            .map(|node| appearance_with_caller(inlines, &node))
            .collect()
    });
    move |inlines, node| distinctions(inlines, appearance_with_caller(inlines, node))
}

/// Adds what every view says of a call: why it was decided so, on which side of an LTO link, and the caveats.
pub fn with_reasons<R: Send + Sync + 'static>(
    inlines: &Inlines,
    table: Table<Inlines, R>,
    node_of: fn(&R) -> Option<&TreeNode>,
) -> Table<Inlines, R> {
    let table = table
        .column(Column::data("reason"), move |inlines, row| {
            reason(inlines, node_of(row)?).map(Value::text)
        })
        .column(Column::data("cost"), move |inlines, row| {
            Some(cost(inlines, node_of(row)?)?.cost)
        })
        .column(Column::data("threshold"), move |inlines, row| {
            Some(cost(inlines, node_of(row)?)?.threshold)
        })
        .column(
            Column::text("lto", "LTO")
                .appended()
                .compared(Compared::Not)
                .filtered()
                .hidden_if(!inlines.forest.has_link()),
            move |inlines, row| lto_stage(inlines, node_of(row)?),
        )
        .notes(Tone::Warning, caveats::of(inlines));
    if !inlines.has_unit(InlineUnit::is_trace) {
        return table;
    }
    let mut tiers = inlines
        .forest
        .units
        .iter()
        .flat_map(InlineUnit::compilations)
        .map(|code| code.tier);
    let first = tiers.next();
    let has_one_tier = tiers.all(|tier| Some(tier) == first);
    table
        .column(
            Column::text("tier", "Tier")
                .appended()
                .filtered()
                .hidden_if(has_one_tier),
            move |inlines, row| tier(inlines, node_of(row)?),
        )
        .column(
            Column::data("parent_uncertain").appended(),
            move |inlines, row| {
                let call = node_of(row).filter(|node| !node.is_root())?;
                Some(is_parent_uncertain(inlines, call))
            },
        )
}

fn reason<'a>(inlines: &'a Inlines, node: &TreeNode) -> Option<&'a str> {
    if inlines.trees.is_late(node) {
        return Some(INLINED_LATER);
    }
    if inlines.trees.is_merged(node) {
        return Some(MERGED);
    }
    let text = inlines.trees.decision(node)?.reason.text();
    // A trace gives no reason for a success.
    (!text.is_empty() || jitted(inlines, node).is_none()).then_some(text)
}

/// The estimate that decided a call. That of a miss which was inlined later decided nothing.
pub fn cost(inlines: &Inlines, node: &TreeNode) -> Option<InlineCost> {
    let estimate = inlines.trees.decision(node)?.cost;
    estimate.filter(|_| !inlines.trees.is_late(node))
}

/// Why a call was decided as it was: `495 ≥ 337` where cost decided, and otherwise the reason.
pub fn why(inlines: &Inlines, node: &TreeNode) -> Option<String> {
    if node.is_root() && jitted(inlines, node).is_some_and(|code| code.is_flat) {
        return Some("flat: depth unknown".into());
    }
    let Some(estimate) = cost(inlines, node) else {
        return Some(reason(inlines, node)?.trim_end_matches(" attribute").into());
    };
    if estimate.is_of_last_call() {
        return Some("last call".into());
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
    let unit = inlines.forest.unit(path);
    if !unit.is_coreclr() || unit.is_trace() {
        return None;
    }
    inlines.method_plan(path.root).order(path)
}

/// How many calls were inlined and missed, and what is hidden: those without a definition, and `eliminated` trees.
pub fn summary(inlines: &Inlines, eliminated: usize) -> String {
    if inlines.has_remarks() && inlines.lacks_decisions() {
        return "Inlines unknown".into();
    }
    let VerdictCounts {
        inlined,
        mut missed,
        mut unavailable,
    } = VerdictCounts::of(inlines);
    if inlines.options.function.is_some() {
        unavailable = unavailable_count(inlines);
    }
    let mut hidden = Vec::new();
    if inlines.options.unavailable {
        missed = missed.saturating_add(unavailable);
    } else if unavailable > 0 {
        // The longer words would push the second count off a narrow screen.
        let words = if eliminated > 0 {
            "unavailable"
        } else {
            "with no definition"
        };
        hidden.push(format!("{} {words}", count(unavailable)));
    }
    if eliminated > 0 {
        hidden.push(format!("{} in no output", count(eliminated as u64)));
    }
    let mut summary = format!("{}, {} missed", counted(inlined, "inline"), count(missed));
    if !hidden.is_empty() {
        summary += &format!("; hidden: {}", hidden.join(", "));
    }
    summary
}
