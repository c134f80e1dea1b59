//! Tests of building, scoping, drawing and commands, on a few lines of IR.

use std::sync::Arc;

use super::alloc_types::AllocTypes;
use super::command::{GraphCommand, StageKey};
use super::context_ids::ContextId;
use super::keys::AllocationKey;
use super::lanes;
use super::missed::CloningResult;
use super::model::{AllocId, Blocker};
use super::options::Options;
use super::read::{dot, hinted_sizes};
use super::scope::{Extent, GraphScope};
use super::stage_name::StageName;
use super::stages::{StageInputs, Stages};
use super::subject::Graphs;
use super::write_dot::DotLabels;
use crate::input::{Input, Log};
use crate::llvm::ir;
use crate::memprof::{self, MatchInputs, Matches};
use crate::view::{Emphasis, SubjectCommand};

/// `make` allocates. It is called by `keep`, whose context is cold, and by `discard`, whose context is not.
const MAKE: &str = r#"
define ptr @make() {
  %1 = call ptr @_Znam(i64 8), !memprof !0, !callsite !5
  ret ptr %1
}
define void @keep() {
  %1 = call ptr @make(), !callsite !6
  ret void
}
define void @discard() {
  %1 = call ptr @make(), !callsite !7
  ret void
}
!0 = !{!1, !3}
!1 = !{!2, !"cold", !8}
!2 = !{i64 10, i64 20}
!3 = !{!4, !"notcold", !9}
!4 = !{i64 10, i64 30}
!5 = !{i64 10}
!6 = !{i64 20}
!7 = !{i64 30}
!8 = !{i64 111, i64 4096}
!9 = !{i64 222, i64 64}
"#;

/// Another allocation, which takes the first ids when it stands before `MAKE`.
const OTHER: &str = r#"
define ptr @other() {
  %1 = call ptr @_Znam(i64 8), !memprof !20, !callsite !25
  ret ptr %1
}
!20 = !{!21, !23}
!21 = !{!22, !"cold"}
!22 = !{i64 40, i64 50}
!23 = !{!24, !"notcold"}
!24 = !{i64 40, i64 60}
!25 = !{i64 40}
"#;

const COLD: ContextId = ContextId(1);

fn stage_inputs(functions: &str) -> StageInputs {
    let text = format!("source_filename = \"a.cc\"\ndeclare ptr @_Znam(i64)\n{functions}");
    let modules = ir::read(&Input::from_text(&text), &mut Log::default()).unwrap();
    let inputs = Arc::new(MatchInputs::new(Vec::new(), modules.into(), &[]));
    StageInputs {
        matches: Arc::new(Matches::new(inputs, memprof::Options::default())),
        dots: Vec::new(),
        hints: Vec::new(),
        allows_recursion: true,
    }
}

fn graphs_of(inputs: StageInputs) -> Graphs {
    Graphs::new(Stages::new(inputs), &Options::default())
}

fn load(functions: &str) -> Graphs {
    graphs_of(stage_inputs(functions))
}

fn without_sizes(functions: &str) -> String {
    functions.replace(", !8}", "}").replace(", !9}", "}")
}

fn shown_titles(graphs: &Graphs) -> Vec<String> {
    let shown = graphs
        .graph()
        .nodes
        .ids()
        .filter(|&node| graphs.shows_node(node));
    shown.map(|node| graphs.node(node).title()).collect()
}

fn cold_result(graphs: &Graphs) -> CloningResult {
    graphs.cold_contexts().unwrap()[&COLD].result
}

fn blocker(graphs: &Graphs) -> Blocker {
    let CloningResult::Blocked(node) = cold_result(graphs) else {
        panic!("the cold context is not blocked");
    };
    graphs.node(node).blocker.clone().unwrap()
}

fn failure(command: &GraphCommand, graphs: &Graphs) -> String {
    command.apply(graphs).err().unwrap().to_string()
}

#[test]
fn each_call_gets_a_node_with_the_types_of_its_contexts() {
    let graphs = load(MAKE);
    let graph = graphs.graph();
    assert_eq!(
        shown_titles(&graphs)[1..],
        ["keep → make", "discard → make"]
    );
    let types: Vec<_> = graph.nodes.iter().map(|node| node.types).collect();
    assert_eq!(
        types,
        [AllocTypes::Both, AllocTypes::Cold, AllocTypes::NotCold]
    );
    let bytes = graph.bytes(&[COLD, ContextId(2)]).unwrap();
    assert_eq!((bytes.all, bytes.cold), (4160, 4096));
    assert_eq!(cold_result(&graphs), CloningResult::Hinted);
}

#[test]
fn a_tail_call_that_the_profile_missed_gets_a_node() {
    let relay = "define ptr @relay() {\n  %1 = tail call ptr @make()\n  ret ptr %1\n}\n";
    let graphs = load(&(MAKE.replace("@make(), !callsite !6", "@relay(), !callsite !6") + relay));
    assert!(shown_titles(&graphs).contains(&"relay → make".into()));
    assert_eq!(cold_result(&graphs), CloningResult::Hinted);
}

#[test]
fn a_node_without_a_direct_call_blocks_its_cold_context() {
    let indirect = load(&MAKE.replace("@make(), !callsite !6", "%0(), !callsite !6"));
    assert!(matches!(blocker(&indirect), Blocker::Indirect { .. }));
    let outside = load(&MAKE.replace(", !callsite !6", ""));
    assert_eq!(blocker(&outside), Blocker::Outside);
}

#[test]
fn llvms_report_overrules_what_is_computed() {
    let report = "MemProf hinting: Cold full allocation context 111 with total size 4096 is NotCold after cloning\n";
    let mut inputs = stage_inputs(MAKE);
    inputs.hints = hinted_sizes::read(&Input::from_text(report), &mut Log::default()).unwrap();
    assert_eq!(cold_result(&graphs_of(inputs)), CloningResult::Inseparable);
}

#[test]
fn a_scope_hides_other_contexts_and_a_highlight_dims_them() {
    let whole = load(MAKE);
    let scoped = whole.showing(None, GraphScope::of_context(Extent::Context, COLD));
    assert_eq!(shown_titles(&scoped)[1..], ["keep → make"]);

    let highlighted = whole.showing(None, GraphScope::of_context(Extent::All, COLD));
    let nodes = highlighted.graph().nodes.iter();
    let emphases: Vec<_> = nodes
        .map(|node| highlighted.selection().emphasis(&node.ids))
        .collect();
    assert!(emphases == [Emphasis::Bright, Emphasis::Bright, Emphasis::Dim]);

    let unknown = whole.showing(None, GraphScope::of_context(Extent::Context, ContextId(9)));
    assert_eq!(
        unknown.scope_error().unwrap().to_string(),
        "the graph has no context id 9; the nearest are 1, 2"
    );
}

#[test]
fn callers_are_drawn_above_and_join_the_lane_of_their_callee() {
    let graphs = load(MAKE);
    let diagram = lanes::draw(
        graphs.graph(),
        &graphs.selection().shown_nodes(graphs.graph()),
    );
    let drawings: Vec<&str> = diagram
        .lines
        .iter()
        .map(|line| line.drawing.as_str())
        .collect();
    assert_eq!(drawings, ["●", "├─●", "◆"]);
    assert!(!diagram.is_cut);
}

#[test]
fn a_context_is_found_again_when_a_rebuild_renumbers_it() {
    for functions in [MAKE.to_owned(), without_sizes(MAKE)] {
        let command = GraphCommand::ScopeToContext(load(&functions).context_key(COLD).unwrap());
        let rebuilt = command
            .apply(&load(&format!("{OTHER}{functions}")))
            .unwrap()
            .next;
        assert_eq!(rebuilt.scope.describe(), "context 3");
        assert!(failure(&command, &load(OTHER)).contains("`make`"));
    }
}

#[test]
fn contexts_with_one_path_and_no_hash_keep_their_own_keys() {
    let graphs = load(&without_sizes(MAKE).replace("i64 10, i64 30", "i64 10, i64 20, i64 20"));
    for &id in graphs.graph().contexts.keys() {
        assert_eq!(
            graphs.find_context(&graphs.context_key(id).unwrap()),
            Ok(id)
        );
    }
}

#[test]
fn an_allocation_is_found_again_when_a_rebuild_renumbers_it() {
    let command = GraphCommand::ScopeToAllocation(
        AllocationKey::new(load(MAKE).graph(), AllocId(0)).unwrap(),
    );
    let rebuilt = command
        .apply(&load(&format!("{OTHER}{MAKE}")))
        .unwrap()
        .next;
    assert_eq!(rebuilt.scope.describe(), "alloc 2");
    assert_eq!(
        failure(&command, &load(OTHER)),
        "the graph has no allocation in `make`"
    );
}

#[test]
fn a_stage_is_found_by_its_name_when_others_come_and_go() {
    let with_dots = |names: &[&str]| {
        let mut inputs = stage_inputs(MAKE);
        for name in names {
            let text = format!("digraph \"{name}\" {{\n}}\n");
            inputs
                .dots
                .push(dot::read(&Input::from_text(&text), &mut Log::default()).unwrap());
        }
        graphs_of(inputs)
    };
    let stages = with_dots(&["clonefuncassign"]).stages;
    let command = GraphCommand::ShowStage(StageKey::new(
        &stages,
        stages.named(&StageName::CloneFuncAssign).unwrap(),
    ));
    let rebuilt = command
        .apply(&with_dots(&["prestackupdate", "clonefuncassign"]))
        .unwrap()
        .next;
    assert_eq!(rebuilt.graph().stage, StageName::CloneFuncAssign);
    assert!(failure(&command, &load(MAKE)).starts_with("stage `clonefuncassign` is not loaded"));
}

#[test]
fn a_scope_supersedes_older_scopes_but_not_settings() {
    assert!(GraphCommand::ShowWhole.supersedes(&GraphCommand::OpenContext(111)));
    assert!(!GraphCommand::ShowWhole.supersedes(&GraphCommand::SetDotLabels(DotLabels::Readable)));
}
