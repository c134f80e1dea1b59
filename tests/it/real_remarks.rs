//! Remarks, against what real compilers write today.

use crate::support::{Folder, cells};

fn outcomes(folder: &Folder, inputs: &str) -> Vec<String> {
    let report = folder.json(&format!("remarks {inputs} --view loops --strict"));
    cells(&report["loops"], "location verdict outcome")
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_way_to_ask_llvm_gives_the_same_loops() {
    let folder = Folder::new();
    folder.shell(
        "cp $DATA/remarks/kernels.c .
         clang-22 -O2 -c kernels.c $(passlens flags clang)
         clang-22 -O2 -g -c kernels.c -fsave-optimization-record=bitstream
         clang-22 -O2 -g -c kernels.c -Rpass=. -Rpass-missed=. -Rpass-analysis=. 2> clang.log
         clang-22 -O2 -g -c kernels.c -emit-llvm -Xclang -disable-llvm-passes
         opt-22 -O2 kernels.bc -disable-output -pass-remarks=. -pass-remarks-missed=. \
           -pass-remarks-analysis=loop-vectorize 2> opt.log",
    );
    let of_yaml = outcomes(&folder, "kernels.opt.yaml");
    assert_eq!(of_yaml.len(), 6);
    for other in ["kernels.opt.bitstream", "clang.log", "opt.log"] {
        assert_eq!(outcomes(&folder, other), of_yaml, "{other}");
    }
}

#[test]
#[ignore = "needs clang 22 with its profile runtime"]
fn a_real_profile_ranks_records_and_logs_alike() {
    let folder = Folder::new();
    folder.write(
        "main.c",
        "float measure(float value) { return value; }\n\
         void histogram(int *, const int *, int);\n\
         int counts[4], keys[9000];\n\
         int main(void) { histogram(counts, keys, 9000); }\n",
    );
    folder.shell(
        "cp $DATA/remarks/kernels.c .
         clang-22 -O2 -fprofile-instr-generate kernels.c main.c && ./a.out
         llvm-profdata-22 merge default.profraw -o profile
         clang-22 -O2 -g -c kernels.c -fprofile-instr-use=profile -fsave-optimization-record \
           -fdiagnostics-show-hotness -Rpass=loop -Rpass-missed=loop -Rpass-analysis=loop 2> log",
    );
    for input in ["kernels.opt.yaml", "log"] {
        let report = folder.json(&format!("remarks {input} --view loops"));
        assert_eq!(report["loops"][0]["outcome"], "unknown array bounds");
        assert!(report["loops"][0]["hotness"].as_u64() > Some(1000));
    }
}

#[test]
#[ignore = "needs GCC and rustc"]
fn the_printed_flags_ask_gcc_and_rustc_for_loops() {
    let folder = Folder::new();
    folder.shell(
        "cp $DATA/remarks/kernels.c $DATA/remarks/kernels.rs .
         gcc -O3 -c kernels.c $(passlens flags gcc) 2> gcc.log
         rustc -O --crate-type lib -Ccodegen-units=1 kernels.rs $(passlens flags rustc) 2> rustc.log",
    );
    let page = folder.json("function histogram gcc.log kernels.su");
    assert_eq!(cells(&page["loops"], "verdict"), ["not-vectorized"]);
    assert_eq!(outcomes(&folder, "rustc.log").len(), 3);
}
