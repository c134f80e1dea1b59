//! Cloning, compared with opt on random programs with recursion, inlined frames, tail calls, indirect calls and
//! several modules.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::items;
use crate::support::{Folder, Random};

const LONGEST_STACK: usize = 9;

/// A call of the source, before any inlining.
#[derive(Clone, Copy)]
struct Call {
    caller: usize,
    callee: usize,
    stack_id: usize,
}

/// A random program. Function `n` is `@fn`, and `@tn` reaches it by a tail call.
struct Program {
    random: Random,
    function_count: usize,
    calls: Vec<Call>,
    /// The allocation calls of the first few functions, as IR.
    allocations: Vec<Vec<String>>,
    inlined_percent: usize,
    odd_percent: usize,
    metadata: Vec<String>,
}

impl Program {
    fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let function_count = 4 + random.below(7);
        let mut pairs = Vec::new();
        for caller in 1..function_count {
            for _ in 0..1 + random.below(3) {
                pairs.push((caller, random.below(caller)));
            }
        }
        for _ in 0..random.pick(&[0, 0, 1, 2]) {
            let caller = 1 + random.below(function_count - 2);
            pairs.push((caller, caller + random.below(function_count - 1 - caller)));
        }
        let calls = pairs.into_iter().zip(100..);
        let mut program = Program {
            function_count,
            calls: calls
                .map(|((caller, callee), stack_id)| Call {
                    caller,
                    callee,
                    stack_id,
                })
                .collect(),
            allocations: Vec::new(),
            inlined_percent: random.pick(&[0, 20, 40]),
            odd_percent: random.pick(&[0, 10, 25]),
            metadata: Vec::new(),
            random,
        };
        for function in 0..1 + program.random.below(3) {
            let numbers = 1..2 + program.random.below(3);
            let lines =
                numbers.filter_map(|number| program.allocation(function, 10 * function + number));
            let lines = lines.collect();
            program.allocations.push(lines);
        }
        program
    }

    fn node(&mut self, text: String) -> String {
        self.metadata.push(text);
        format!("!{}", self.metadata.len() - 1)
    }

    fn numbers(&mut self, values: &[usize]) -> String {
        let values: Vec<String> = values.iter().map(|value| format!("i64 {value}")).collect();
        self.node(values.join(", "))
    }

    fn stack(&mut self, mut function: usize, stack_id: usize) -> Vec<usize> {
        let mut stack = vec![stack_id];
        loop {
            let mut callers = self.calls.clone();
            callers.retain(|call| call.callee == function);
            if callers.is_empty() || stack.len() == LONGEST_STACK {
                return stack;
            }
            let call = self.random.pick(&callers);
            stack.push(call.stack_id);
            function = call.caller;
        }
    }

    /// An allocation call whose contexts are cut where their type is certain, unless all have one type.
    fn allocation(&mut self, function: usize, stack_id: usize) -> Option<String> {
        let mut contexts = BTreeMap::new();
        for _ in 0..self.random.pick(&[3, 6, 14]) {
            contexts.insert(
                self.stack(function, stack_id),
                self.random.pick(&["cold", "notcold"]),
            );
        }
        let mut trimmed = BTreeMap::new();
        for (stack, kind) in &contexts {
            let is_certain = |start: &&[usize]| {
                contexts
                    .iter()
                    .all(|(other, its)| its == kind || !other.starts_with(start))
            };
            let mut starts = (2..=stack.len()).map(|length| &stack[..length]);
            trimmed.extend(starts.find(is_certain).map(|start| (start, *kind)));
        }
        if BTreeSet::from_iter(trimmed.values()).len() < 2 {
            return None;
        }
        let mut mibs = Vec::new();
        for (stack, kind) in trimmed {
            let stack = self.numbers(stack);
            let hash_and_bytes = [1000 + self.metadata.len(), 1 + self.random.below(999)];
            let size = self.numbers(&hash_and_bytes);
            mibs.push(self.node(format!("{stack}, !\"{kind}\", {size}")));
        }
        let mibs = self.node(mibs.join(", "));
        let site = self.numbers(&[stack_id]);
        Some(format!(
            "call ptr @_Znam(i64 8), !memprof {mibs}, !callsite {site}"
        ))
    }

    /// The instructions of a function that is inlined along `chain`.
    fn body(&mut self, function: usize, chain: &[usize]) -> Vec<String> {
        let mut lines = self.allocations.get(function).cloned().unwrap_or_default();
        for Call {
            caller,
            callee,
            stack_id,
        } in self.calls.clone()
        {
            if caller != function {
                continue;
            }
            let chain = [&[stack_id], chain].concat();
            let can_inline = callee >= self.allocations.len() && chain.len() < 3;
            if can_inline && self.random.below(100) < self.inlined_percent {
                lines.extend(self.body(callee, &chain));
                continue;
            }
            let mut target = format!("@f{callee}");
            if self.random.below(100) < self.odd_percent {
                let relay = format!("@t{callee}");
                target = self.random.pick(&["%p", "@f0", &relay, &relay]).into();
            }
            let site = self.numbers(&chain);
            lines.push(format!("call void {target}(ptr %p), !callsite {site}"));
        }
        lines
    }

    fn modules(mut self) -> Vec<String> {
        let mut modules =
            vec!["declare ptr @_Znam(i64)\n".to_owned(); self.random.pick(&[1, 1, 2, 3])];
        let count = modules.len();
        for function in 0..self.function_count {
            let body = self.body(function, &[]).join("\n  ");
            let relay = format!("tail call void @f{function}(ptr %p)");
            for (index, module) in modules.iter_mut().enumerate() {
                for (letter, body) in [('f', &body), ('t', &relay)] {
                    *module += &if index == function % count {
                        format!(
                            "define void @{letter}{function}(ptr %p) {{\n  {body}\n  ret void\n}}\n"
                        )
                    } else {
                        format!("declare void @{letter}{function}(ptr)\n")
                    };
                }
            }
        }
        let nodes = self.metadata.iter().enumerate();
        let metadata: String = nodes
            .map(|(index, text)| format!("!{index} = !{{{text}}}\n"))
            .collect();
        let head = "target triple = \"x86_64-unknown-linux-gnu\"\n";
        modules
            .iter()
            .map(|module| format!("{head}{module}{metadata}"))
            .collect()
    }
}

/// The hashes of the cold contexts that opt's report leaves without their hint.
pub fn missed_in_report(report: &str) -> BTreeSet<String> {
    let lines = report
        .lines()
        .filter(|line| !line.contains(" is Cold after"));
    lines
        .filter_map(|line| line.strip_prefix("MemProf hinting: Cold full allocation context "))
        .map(|rest| rest.split(' ').next().unwrap().to_owned())
        .collect()
}

pub fn missed_by_passlens(folder: &Folder, arguments: &str) -> BTreeSet<String> {
    let report = folder.json(&format!("graph {arguments} --view ids"));
    let rows = report["ids"].as_array().unwrap().iter();
    rows.filter(|row| row["missed_bytes"].as_u64() > Some(0))
        .filter_map(|row| row["hashes"].as_array())
        .flatten()
        .map(|hash| hash.as_str().unwrap().to_owned())
        .collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_programs_are_cloned_as_opt_clones_them() {
    let folder = Folder::new();
    let mut clones = 0;
    let mut missed = 0;
    for seed in 0..150 {
        let program = Program::new(seed);
        if program.allocations.iter().all(Vec::is_empty) {
            continue;
        }
        let mut names = String::new();
        for (index, module) in program.modules().iter().enumerate() {
            folder.write(&format!("m{index}.ll"), module);
            names += &format!("m{index}.ll ");
        }
        let opt = folder.shell(&format!(
            "llvm-link-22 -S {names} -o linked.ll
             LLVM_DISABLE_SYMBOLIZATION=1 timeout 20 opt-22 -passes=memprof-context-disambiguation -supports-hot-cold-new \
               -memprof-export-to-dot -memprof-report-hinted-sizes -disable-output linked.ll || echo failed"
        ));
        let ours = missed_by_passlens(&folder, &names);
        // opt does not survive some recursive programs.
        if opt.stdout.contains("failed") {
            continue;
        }
        assert_eq!(ours, missed_in_report(&opt.stderr), "seed {seed}");
        missed += ours.len();
        let [before, after] = ["postbuild", "cloned"].map(|stage| {
            let report = folder.json(&format!("graph linked.ll --stage {stage} --view missed"));
            let mut causes = Vec::new();
            for row in report["missed"].as_array().unwrap() {
                let ids = row["context_ids"].as_array().unwrap().iter();
                causes.extend(ids.map(|id| format!("{id} {}", row["cause"])));
            }
            BTreeSet::from_iter(causes)
        });
        assert_eq!(before, after, "seed {seed}");
        for stage in ["cloned", "aftermerge"] {
            let expected = folder.read(&format!("ccg.{stage}.dot"));
            let ours = folder.run(&format!("graph linked.ll --stage {stage} --format dot"));
            assert_eq!(
                items(&ours.stdout),
                items(&expected),
                "seed {seed}, {stage}"
            );
            clones += expected.matches("dashed").count();
        }
    }
    assert!(
        clones > 1000 && missed > 50,
        "only {clones} clones and {missed} missed contexts were compared"
    );
}
