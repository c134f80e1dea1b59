//! Tests of tree building, of replay plans, and of carrying flips over to another build.

use super::call_key::CallKey;
use super::call_path::CallPath;
use super::command::InlinesCommand;
use super::inlines::Inlines;
use super::model::{DECIMAL, Decision, InlineUnit, Producer};
use super::options::Options;
use super::outputs::Outputs;
use super::reasons::Reason;
use super::tree_builder::InlineTreeBuilder;
use crate::symbols::{Name, Position};
use crate::view::SubjectCommand;

/// A remark on a call in `caller`, whose definition starts at line 10 of a file named for it.
struct TestRemark {
    caller: &'static str,
    callee: &'static str,
    line_offset: u32,
    is_inlined: bool,
}

fn inline(caller: &'static str, callee: &'static str, line_offset: u32) -> TestRemark {
    TestRemark {
        caller,
        callee,
        line_offset,
        is_inlined: true,
    }
}

fn miss(caller: &'static str, callee: &'static str, line_offset: u32) -> TestRemark {
    TestRemark {
        is_inlined: false,
        ..inline(caller, callee, line_offset)
    }
}

fn build(remarks: &[TestRemark]) -> Inlines {
    let mut builder = InlineTreeBuilder::new("remarks", Producer::Llvm);
    for remark in remarks {
        let at = |line: u32| Some(Position::parse(&format!("{}.c:{line}:3", remark.caller)));
        let caller = builder.function(remark.caller);
        builder.unit.functions[caller].position = at(10);
        let callee = builder.function(remark.callee);
        let mut decision = Decision::new(
            callee,
            caller,
            remark.is_inlined,
            builder.reasons.intern(""),
        );
        decision.position = at(10 + remark.line_offset);
        let site = format!("{}:{}:3", remark.caller, remark.line_offset);
        builder.add(decision, remark.is_inlined.then_some(site.as_str()));
    }
    Inlines::new(
        vec![builder.finish()],
        Outputs::default(),
        Vec::new(),
        &Options::default(),
    )
}

/// The first call along these names, starting with the function's.
fn path(inlines: &Inlines, names: &[&str]) -> CallPath {
    let forest = &inlines.forest;
    let mut path = inlines
        .trees
        .root(inlines.trees.named(names[0])[0])
        .call
        .unwrap();
    for name in &names[1..] {
        let mut children = forest.children(&path).into_iter();
        path = children
            .find(|child| forest.function(child).name.symbol() == *name)
            .unwrap();
    }
    path
}

fn flip(inlines: &Inlines, names: &[&str]) -> InlinesCommand {
    InlinesCommand::Set(inlines.plan.flip_of(&inlines.forest, &path(inlines, names)))
}

fn apply(command: &InlinesCommand, inlines: &Inlines) -> Inlines {
    command.apply(inlines).unwrap().next
}

fn lines(inlines: &Inlines) -> Vec<String> {
    let mut lines = Vec::new();
    for line in inlines.plan.llvm.lines.iter() {
        let action = if line.should_inline { "force" } else { "block" };
        lines.push(format!("{action} {} {}", line.callee, line.site));
    }
    lines
}

#[test]
fn an_inlined_callee_shares_its_tree_and_hides_its_misses() {
    let inlines = build(&[
        inline("g", "h", 1),
        miss("g", "big", 2),
        inline("f", "g", 1),
        inline("f", "g", 2),
    ]);
    let forest = &inlines.forest;
    assert_eq!(forest.units.first().unwrap().nodes.len(), 4);
    assert_eq!(forest.size(&path(&inlines, &["f"])), 4);
    assert_eq!(forest.children(&path(&inlines, &["f", "g"])).len(), 1);
    assert!(forest.is_inherited(&path(&inlines, &["f", "g", "h"])));
    assert!(!forest.is_inherited(&path(&inlines, &["g", "h"])));
}

#[test]
fn a_later_inline_does_not_change_a_tree_that_was_inherited() {
    let inlines = build(&[inline("f", "g", 1), inline("g", "h", 1)]);
    assert_eq!(inlines.forest.size(&path(&inlines, &["f"])), 1);
}

#[test]
fn blocking_writes_a_line_for_each_instance_and_undoing_removes_them() {
    let inlines = build(&[inline("g", "h", 1), inline("f", "g", 2)]);
    let blocked = apply(&flip(&inlines, &["g", "h"]), &inlines);
    assert_eq!(lines(&blocked), ["block h g:1:3", "block h g:1:3 @ f:2:3"]);
    assert!(
        apply(&flip(&blocked, &["f", "g", "h"]), &blocked)
            .plan
            .is_empty()
    );
}

#[test]
fn a_block_holds_when_its_call_becomes_a_miss_or_vanishes() {
    let block = flip(
        &build(&[inline("f", "alpha", 1), inline("f", "beta", 2)]),
        &["f", "alpha"],
    );
    for next in [
        build(&[inline("f", "beta", 2), miss("f", "alpha", 1)]),
        build(&[inline("f", "beta", 2)]),
        build(&[]),
    ] {
        assert_eq!(lines(&apply(&block, &next)), ["block alpha f:1:3"]);
    }
}

#[test]
fn a_force_that_was_followed_stays_until_it_is_flipped_back() {
    let before = build(&[miss("f", "alpha", 1)]);
    let after = build(&[inline("f", "alpha", 1)]);
    let force = flip(&before, &["f", "alpha"]);
    let forced = apply(&force, &after);
    // No inline showed the line of the name, so there is one for each that it may be on.
    let sites = (1..=5).map(|offset| format!("force alpha f:{offset}:3"));
    assert_eq!(lines(&forced), Vec::from_iter(sites));
    let undo = flip(&forced, &["f", "alpha"]);
    assert!(undo.supersedes(&force));
    for next in [before, after, build(&[])] {
        assert!(apply(&undo, &apply(&force, &next)).plan.is_empty());
    }
}

#[test]
fn a_flip_follows_its_call_when_a_neighbour_shifts_to_its_site() {
    let block = flip(
        &build(&[inline("f", "alpha", 2), inline("f", "alpha", 1)]),
        &["f", "alpha"],
    );
    for next in [
        build(&[inline("f", "alpha", 2), inline("f", "alpha", 3)]),
        build(&[inline("f", "alpha", 2), miss("f", "alpha", 3)]),
    ] {
        assert_eq!(lines(&apply(&block, &next)), ["block alpha f:3:3"]);
    }
}

#[test]
fn a_flip_that_could_land_on_another_call_is_refused_by_name() {
    let block = flip(&build(&[inline("f", "alpha", 1)]), &["f", "alpha"]);
    let next = build(&[inline("f", "alpha", 1), inline("f", "alpha", 2)]);
    let error = block.apply(&next).err().unwrap();
    assert!(error.to_string().contains("the call of alpha in f"));
}

/// A build of one CoreCLR method, with an inline for each callee at its IL offset.
fn coreclr_build(calls: &[(&str, u32)]) -> Inlines {
    let mut unit = InlineUnit::new("dump", Producer::CoreClrXml(DECIMAL));
    let caller = unit.add_function(Name::new("Main"));
    unit.functions[caller].is_root = true;
    for &(name, offset) in calls {
        let callee = unit.add_function(Name::new(name));
        let mut decision = Decision::new(callee, caller, true, Reason::new(""));
        decision.offset = Some(offset);
        unit.add_leaf(None, decision);
    }
    unit.count_sizes();
    Inlines::new(
        vec![unit],
        Outputs::default(),
        Vec::new(),
        &Options::default(),
    )
}

#[test]
fn a_coreclr_block_holds_when_its_call_leaves_the_dump_but_a_target_does_not() {
    let before = coreclr_build(&[("A", 1), ("B", 7)]);
    let after = coreclr_build(&[("B", 7)]);
    let blocked = apply(&flip(&before, &["Main", "A"]), &after);
    assert_eq!(
        blocked
            .plan
            .verdict(&after.forest, &path(&after, &["Main", "B"])),
        Some(true)
    );
    let target =
        InlinesCommand::Target(CallKey::of(&before.forest, &path(&before, &["Main", "A"])));
    let error = target.apply(&after).err().unwrap();
    assert_eq!(
        error.to_string(),
        "the call of A in Main is not in this build"
    );
}
