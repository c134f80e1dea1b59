//! The depth search against brute force.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::binary::code::{CallKind, Found};
use crate::frames::model::CallInCode;
use crate::frames::program::{CallDepths, ProgramCall, ProgramFunction};
use crate::symbols::Name;

const FUNCTIONS: usize = 6;

/// A function whose calls are each a callee and the bytes under the call. A call with none is a tail call.
fn function(bytes: u64, calls: &[(usize, u64)], recursion_limit: Option<u32>) -> ProgramFunction {
    let call = |&(callee, depth): &(usize, u64)| {
        let depth = depth.min(bytes);
        let kind = if depth == 0 {
            CallKind::Tail
        } else {
            CallKind::Call
        };
        let in_code = CallInCode {
            depth,
            kind,
            found: Found::Direct,
        };
        ProgramCall::new(FunctionId::from_index(callee), Some(in_code))
    };
    let mut function = ProgramFunction {
        bytes: Some(bytes),
        calls: calls.iter().map(call).collect(),
        call_depths: CallDepths::AsInCode,
        recursion_limit,
        ..ProgramFunction::new(Name::new("f"), Vec::new())
    };
    function.merge_calls();
    function
}

fn program(functions: Vec<ProgramFunction>) -> Program {
    Program::new(IdVec::default(), functions.into())
}

fn any_function() -> impl Strategy<Value = ProgramFunction> {
    let call = (0..FUNCTIONS, prop_oneof![Just(0), 1..100u64]);
    let calls = prop::collection::vec(call, 0..3);
    let limit = prop::option::weighted(0.3, 1..3u32);
    (1..100u64, calls, limit).prop_map(|(bytes, calls, limit)| function(bytes, &calls, limit))
}

/// The heaviest of all paths from `id` that hold no function more often than its limit, or than `default_limit`.
fn brute_force(program: &Program, id: FunctionId, open: &mut [u32], default_limit: u32) -> u64 {
    let function = &program.functions[id];
    let mut heaviest = function.cost();
    open[id.index()] += 1;
    for call in &function.calls {
        let limit = program.functions[call.callee].recursion_limit;
        if open[call.callee.index()] < limit.unwrap_or(default_limit) {
            let below = brute_force(program, call.callee, open, default_limit);
            heaviest = heaviest.max(function.bytes_under(call) + below);
        }
    }
    open[id.index()] -= 1;
    heaviest
}

#[track_caller]
fn assert_real_path(program: &Program, depths: &Depths, root: FunctionId) {
    let path = depths.path(root);
    assert_eq!(path[0].function, root);
    for pair in path.windows(2) {
        let caller = &program.functions[pair[0].function];
        let call = caller.call_to(pair[1].function).unwrap();
        assert_eq!(pair[0].bytes, caller.bytes_under(call));
    }
    let last = path.last().unwrap();
    assert_eq!(last.bytes, program.functions[last.function].cost());
    let sum: u64 = path.iter().map(|frame| frame.bytes).sum();
    assert_eq!(sum, depths.bytes(root));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn without_limits_a_bound_is_exact_and_a_minimum_is_a_simple_path(
        mut functions in prop::collection::vec(any_function(), FUNCTIONS),
    ) {
        for function in &mut functions {
            function.recursion_limit = None;
        }
        let program = program(functions);
        let depths = Depths::new(&program);
        for root in program.functions.ids() {
            assert_real_path(&program, &depths, root);
            let once = brute_force(&program, root, &mut [0; FUNCTIONS], 1);
            prop_assert!(depths.bytes(root) <= once);
            if depths.is_bounded(root) {
                let twice = brute_force(&program, root, &mut [0; FUNCTIONS], 2);
                prop_assert_eq!(depths.bytes(root), twice);
            }
        }
    }

    #[test]
    fn under_limits_no_path_is_heavier_than_a_bound(
        functions in prop::collection::vec(any_function(), FUNCTIONS),
    ) {
        let program = program(functions);
        let depths = Depths::new(&program);
        for root in program.functions.ids() {
            assert_real_path(&program, &depths, root);
            if depths.is_bounded(root) {
                let heaviest = brute_force(&program, root, &mut [0; FUNCTIONS], 3);
                prop_assert!(depths.bytes(root) >= heaviest);
            }
        }
    }
}

#[test]
fn every_member_of_a_huge_cycle_reaches_its_largest_frame() {
    let count = 20_000;
    let member = |index: usize| {
        let bytes = if index == 7 { 5000 } else { 8 };
        function(bytes, &[((index + 1) % count, 8)], None)
    };
    let program = program((0..count).map(member).collect());
    let depths = Depths::new(&program);
    assert!(program.functions.ids().all(|id| depths.bytes(id) >= 5000));
    assert_real_path(&program, &depths, FunctionId::from_index(8));
}

#[test]
fn the_shortest_cycle_leaves_out_a_longer_way_round() {
    let program = program(vec![
        function(8, &[(1, 8), (3, 8)], None),
        function(8, &[(2, 8)], None),
        function(8, &[(0, 8)], None),
        function(8, &[(0, 8), (4, 8)], None),
        function(8, &[], None),
    ]);
    let cycle = |start| {
        let cycle = Depths::new(&program).shortest_cycle(&program, FunctionId::from_index(start));
        Vec::from_iter(cycle.into_iter().map(FunctionId::index))
    };
    assert_eq!(cycle(0), [0, 3, 0]);
    assert_eq!(cycle(1), [1, 2, 0, 1]);
    assert_eq!(cycle(4), [0; 0]);
}
