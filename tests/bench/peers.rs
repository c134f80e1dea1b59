//! passlens beside the tools that do the same jobs, on what LLVM makes of a generated program.
//!
//! `cargo bench --features bench peers`. It needs clang, lld and the tools of LLVM 22, Python 3 and GNU `time`.

use std::path::Path;
use std::process::Command;

use crate::cost;
use crate::inputs::{self, mix};

const PASSLENS: &str = env!("CARGO_BIN_EXE_passlens");

/// The program's functions form layers, and each calls into the layer below. The lowest allocates.
const LAYERS: usize = 10;
const FUNCTIONS_PER_LAYER: usize = 400;
const CALLEES: usize = 3;
/// `main` takes so many ways down, and nearly each is an allocation context of its own.
const PATHS: usize = 20_000;

/// Makes every input from `program.cpp`. The run is too short for LLVM's least lifetime of a cold allocation.
const BUILD: &str = r#"
flags='-O2 -g -fdebug-info-for-profiling -fno-optimize-sibling-calls -fno-omit-frame-pointer'
clang++-22 $flags -fmemory-profile -fuse-ld=lld -Wl,--build-id -no-pie program.cpp -o program \
  -fsave-optimization-record -foptimization-record-file=remarks.opt.yaml
MEMPROF_OPTIONS=log_path=stdout ./program > profile.memprofraw
llvm-profdata-22 merge profile.memprofraw --profiled-binary program -o profile.memprofdata
llvm-profdata-22 show --memory profile.memprofdata > profile.yaml
clang++-22 $flags -Xclang -disable-llvm-passes -S -emit-llvm program.cpp -o module.ll
llvm-as-22 module.ll
opt-22 '-passes=memprof-use<profile-filename=profile.memprofdata>' -memprof-ave-lifetime-cold-threshold=0 \
  -S module.ll -o matched.ll
"#;

/// What people write today to find the slowest parts of a build.
const SUM_TRACES: &str = "
import json
from collections import defaultdict
from pathlib import Path
sums: dict[str, int] = defaultdict(int)
for path in Path('traces').iterdir():
    for event in json.loads(path.read_bytes())['traceEvents']:
        sums[event['args']['detail']] += event['dur']
print(sorted(sums, key=sums.get)[-20:])
";

/// One question, as passlens and as another tool are asked it.
struct Job {
    name: &'static str,
    ours: &'static str,
    peer: &'static str,
}

const JOBS: &[Job] = &[
    Job {
        name: "yaml",
        ours: "matches profile.yaml --top 20",
        peer: "llvm-profdata-22 merge profile.yaml -o merged",
    },
    Job {
        name: "raw",
        ours: "matches profile.memprofraw program --top 20",
        peer: "llvm-profdata-22 merge profile.memprofraw --profiled-binary program -o merged",
    },
    Job {
        name: "match",
        ours: "matches profile.memprofdata module.ll --format llvm",
        peer: "opt-22 -passes=memprof-use<profile-filename=profile.memprofdata> \
               -memprof-print-match-info -disable-output module.ll",
    },
    Job {
        name: "bitcode",
        ours: "matches profile.memprofdata module.bc --format llvm",
        peer: "opt-22 -passes=memprof-use<profile-filename=profile.memprofdata> \
               -memprof-print-match-info -disable-output module.bc",
    },
    Job {
        name: "graph",
        ours: "graph matched.ll --format dot",
        peer: "opt-22 -passes=memprof-context-disambiguation -supports-hot-cold-new \
               -memprof-export-to-dot -disable-output matched.ll",
    },
    Job {
        name: "inlines",
        ours: "inlines remarks.opt.yaml --top 20",
        peer: "llvm-remarkutil-22 count --parser=yaml --group-by=function remarks.opt.yaml",
    },
    Job {
        name: "remarks",
        ours: "remarks remarks.opt.yaml --top 20",
        peer: "llvm-remarkutil-22 count --parser=yaml --group-by=function remarks.opt.yaml",
    },
    Job {
        name: "size",
        ours: "inlines program --view size --top 20",
        peer: "llvm-dwarfdump-22 --statistics program",
    },
    Job {
        name: "traces",
        ours: "timing traces --by detail --top 20",
        peer: "python3 sum_traces.py",
    },
];

pub fn race() {
    let folder = tempfile::tempdir().unwrap();
    generate(folder.path());
    for job in JOBS {
        let mut ours = vec![PASSLENS];
        ours.extend(job.ours.split(' '));
        let peer: Vec<&str> = job.peer.split(' ').collect();
        let (our_cost, peer_cost) = cost::in_turn(&ours, &peer, folder.path());
        let seconds = our_cost.time.as_secs_f64();
        let time = seconds / peer_cost.time.as_secs_f64();
        let memory = f64::from(our_cost.peak_kilobytes) / f64::from(peer_cost.peak_kilobytes);
        println!(
            "peers {:14} {seconds:8.3} s  {time:.2} of the time and {memory:.2} of the memory of {}",
            job.name, peer[0]
        );
    }
}

fn generate(folder: &Path) {
    std::fs::write(folder.join("program.cpp"), program()).unwrap();
    let status = Command::new("sh")
        .args(["-ec", BUILD])
        .current_dir(folder)
        .status();
    assert!(status.unwrap().success());

    std::fs::write(folder.join("sum_traces.py"), SUM_TRACES).unwrap();
    std::fs::create_dir(folder.join("traces")).unwrap();
    inputs::generated_traces(&folder.join("traces"), 0);
}

fn program() -> String {
    let mut text = String::from(
        "static unsigned rotate(unsigned n) { return n << 7 | n >> 25; }
         static unsigned stir(unsigned n, unsigned salt) { return rotate(n * 2654435761u) + salt; }\n",
    );
    for number in 0..FUNCTIONS_PER_LAYER {
        text +=
            &format!("[[gnu::noinline]] char *f0_{number}(unsigned) {{ return new char[256]; }}\n");
    }
    for layer in 1..LAYERS {
        for number in 0..FUNCTIONS_PER_LAYER {
            text += &caller(layer, number);
        }
    }
    text + &main_function()
}

fn caller(layer: usize, number: usize) -> String {
    let mut text = format!("[[gnu::noinline]] char *f{layer}_{number}(unsigned path) {{\n");
    text += &format!("  switch (stir(path, {number}) % {CALLEES}) {{\n");
    for case in 0..CALLEES {
        let callee =
            mix((layer * FUNCTIONS_PER_LAYER + number) * CALLEES + case) % FUNCTIONS_PER_LAYER;
        let below = layer - 1;
        text += &format!("  case {case}: return f{below}_{callee}(stir(path, {case}));\n");
    }
    text + "  }\n  return nullptr;\n}\n"
}

/// It writes to every other allocation, so that those are not cold.
fn main_function() -> String {
    let top = LAYERS - 1;
    let mut text = format!("int main() {{\n  for (unsigned path = 0; path < {PATHS}; path++) {{\n");
    text += &format!("    volatile char *block;\n    switch (path % {FUNCTIONS_PER_LAYER}) {{\n");
    for number in 0..FUNCTIONS_PER_LAYER {
        text += &format!("    case {number}: block = f{top}_{number}(path); break;\n");
    }
    text += "    }\n    for (unsigned i = 0; i < path % 2 * 256; i++) block[i] = 1;\n";
    text + "    delete[] block;\n  }\n}\n"
}
