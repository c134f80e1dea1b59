use std::collections::BTreeMap;

use crate::matches::{Frame, Ir, frames_yaml};
use crate::support::{Folder, Random, cells};

const FUNCTIONS: [&str; 4] = ["f", "g", "h", "i"];
const INLINED: [&str; 4] = ["f*", "g*", "h*", "i*"];

/// Names and positions are drawn from small sets, so that stacks collide and near misses abound.
/// With `calls_are_real`, the callers of a context are calls of the module.
pub fn random_pair(random: &mut Random, calls_are_real: bool) -> (String, String) {
    let position = |random: &mut Random, name: &'static str| {
        (name, random.below(3) as u32, random.pick(&[0, 1, 1, 2]))
    };
    let (mut ir, mut records) = (Ir::default(), BTreeMap::<&str, [String; 2]>::new());
    let mut known_chains: Vec<Vec<Frame>> = Vec::new();
    for function in FUNCTIONS {
        let mut calls: Vec<(&str, Vec<Frame>)> = Vec::new();
        for _ in 0..2 + random.below(5) {
            let mut names: Vec<_> = (0..random.pick(&[0, 0, 1, 2]))
                .map(|_| random.pick(&FUNCTIONS))
                .collect();
            names.push(function);
            let callee = random.pick(&["_Znwm", "_Znwm", "_Znam", "malloc", "%p", "f", "g", "h"]);
            calls.push((
                callee,
                names
                    .into_iter()
                    .map(|name| position(random, name))
                    .collect(),
            ));
        }
        for (callee, chain) in &calls {
            let mut leaf = chain[random.pick(&[0, 0, 0, 1]).min(chain.len() - 1)..].to_vec();
            let outermost = leaf.len() - 1;
            leaf[..outermost].iter_mut().for_each(|frame| {
                frame.0 = INLINED[FUNCTIONS.iter().position(|name| *name == frame.0).unwrap()]
            });
            leaf[0].1 += random.pick(&[0, 0, 0, 0, 1]);
            known_chains.extend((calls_are_real && !callee.starts_with('_')).then(|| leaf.clone()));
            let [allocs, sites] = records.entry(function).or_default();
            if random.below(3) > 0 {
                *sites += &format!("      - Frames:\n{}", frames_yaml(&leaf));
            }
            for _ in 0..if callee.len() > 2 { random.below(9) } else { 0 } {
                let mut stack = leaf.clone();
                for _ in 0..random.below(4) {
                    let made_up = vec![(random.pick(&FUNCTIONS[..2]), random.below(2) as u32, 1)];
                    stack.extend(if known_chains.is_empty() {
                        made_up
                    } else {
                        random.pick(&known_chains)
                    });
                }
                let (size, lifetime, density) = (
                    random.pick(&[10, 10, 20, 300]),
                    random.pick(&[5, 200_000, 900_000]),
                    random.pick(&[0, 4, 5, 900_000]),
                );
                let counters = format!(
                    "AllocCount: 1, TotalSize: {size}, TotalLifetime: {lifetime}, TotalLifetimeAccessDensity: {density}"
                );
                *allocs += &format!(
                    "      - Callstack:\n{}        MemInfoBlock: {{ {counters} }}\n",
                    frames_yaml(&stack)
                );
            }
        }
        ir = ir.define(
            function,
            &calls
                .iter()
                .map(|(callee, chain)| (*callee, &chain[..]))
                .collect::<Vec<_>>(),
        );
    }
    let records = records.iter().map(|(name, [allocs, sites])| {
        format!("  - GUID: {name}\n    AllocSites:\n{allocs}    CallSites:\n{sites}")
    });
    (
        format!(
            "---\nHeapProfileRecords:\n{}...\n",
            records.collect::<String>()
        ),
        ir.text(),
    )
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_pairs_agree_with_opt() {
    const OPTIONS: [&str; 8] = [
        "-memprof-salvage-stale-profile",
        "-memprof-use-hot-hints",
        "-memprof-keep-all-not-cold-contexts",
        "-memprof-matching-cold-threshold=70",
        "-memprof-callsite-cold-threshold=60",
        "-memprof-ave-lifetime-cold-threshold=300",
        "-memprof-print-matched-alloc-stack",
        "-memprof-print-function-guids",
    ];
    let (folder, mut lines) = (Folder::new(), 0);
    for seed in 0..200 {
        let mut random = Random(seed);
        let (profile, module) = random_pair(&mut random, false);
        let mut options = vec!["-memprof-print-match-info", "-memprof-report-hinted-sizes"];
        options.extend(OPTIONS.iter().filter(|_| random.below(3) == 0));
        folder
            .write("p.yaml", &profile)
            .write("m.ll", &module)
            .shell("llvm-profdata-22 merge p.yaml -o p.bin; llvm-as-22 m.ll");
        let opt = folder.shell(&format!(
            "opt-22 '-passes=memprof-use<profile-filename=p.bin>' {} -S m.ll",
            options.join(" ")
        ));
        for inputs in ["p.yaml m.ll", "p.bin m.ll", "p.bin m.bc"] {
            let ours = folder
                .run(&format!(
                    "matches {inputs} --format llvm -{}",
                    options.join(" -")
                ))
                .exits(0);
            assert_eq!(
                ours.stdout, opt.stderr,
                "seed {seed}, {options:?}\n{profile}{module}"
            );
        }
        let report = folder.json(&format!("matches p.yaml m.ll -{}", options.join(" -")));
        let count = |key: &str| {
            cells(&report["calls"], key)
                .iter()
                .filter(|list| *list != "[]")
                .count()
        };
        assert_eq!(
            [count("stack_ids"), count("mibs")],
            [", !callsite ", ", !memprof "].map(|kind| opt.stdout.matches(kind).count()),
            "seed {seed}"
        );
        assert!(
            !cells(&report["contexts"], "matched cause").contains(&"false null".into()),
            "seed {seed}"
        );
        lines += opt.stderr.lines().count();
    }
    assert!(
        lines > 5000,
        "the pairs should match often, and gave {lines} lines"
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_raw_profile_reads_as_llvm_profdata_reads_it() {
    let folder = Folder::new();
    for link in [
        "-no-pie -Wl,--no-rosegment",
        "-pie -fPIE -flto -g -gz -Wl,--no-rosegment",
    ] {
        folder.shell(&format!(
            "cp $DATA/memprof/tiny.cpp .; rm -f memprof.profraw.*
             clang++-22 -O2 -gmlt -fdebug-info-for-profiling -fmemory-profile -fuse-ld=lld -Wl,--build-id {link} tiny.cpp -o tiny
             ./tiny; mv memprof.profraw.* raw; llvm-profdata-22 merge raw --profiled-binary tiny -o indexed"
        ));
        let [raw, indexed] = ["raw", "indexed"]
            .map(|profile| folder.json(&format!("matches {profile} tiny --view stacks")));
        assert_eq!(raw, indexed);
        assert!(
            indexed.to_string().contains("raw_block(unsigned int)"),
            "inlined functions get their names from the binary"
        );
    }
    folder
        .run("matches @memprof/profile.memprofraw tiny")
        .exits(2)
        .says("build id 43ab39ac")
        .says("but tiny has ");
}
