//! The size view of passlens's own release build, beside `llvm-dwarfdump --statistics` on the same file.
//!
//! `CARGO_PROFILE_RELEASE_DEBUG=true cargo bench --features bench code-size`. It needs LLVM 22 and GNU `time`.

use std::path::Path;

use object::Object;

use crate::cost;

const PASSLENS: &str = env!("CARGO_BIN_EXE_passlens");
const OURS: [&str; 7] = [
    PASSLENS, "inlines", "--view", "size", "--top", "20", PASSLENS,
];
const PEER: [&str; 3] = ["llvm-dwarfdump-22", "--statistics", PASSLENS];

pub fn race() {
    let program = std::fs::read(PASSLENS).unwrap();
    if !object::File::parse(&*program).unwrap().has_debug_symbols() {
        println!("{:20} needs CARGO_PROFILE_RELEASE_DEBUG=true", "code-size");
        return;
    }
    let (ours, peer) = cost::in_turn(&OURS, &PEER, Path::new("."));
    for (name, cost) in [("code-size", &ours), (PEER[0], &peer)] {
        let seconds = cost.time.as_secs_f64();
        println!("{name:25} {seconds:8.3} s  peak {} kB", cost.peak_kilobytes);
    }
    assert!(ours.time < peer.time, "the size view is not faster");
    assert!(
        ours.peak_kilobytes <= peer.peak_kilobytes,
        "the size view takes more memory"
    );
}
