//! Runs one of the parsers that read no compiler's dump.
#![no_main]

use passlens::fuzz;
use passlens_fuzz::{KIND, data, explore, folder, saved};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match KIND.as_str() {
        "names" => fuzz::names(&text),
        "query" => fuzz::query(&text),
        "source" => fuzz::source(&text),
        "command-line" => fuzz::command_line(&text),
        "compile-commands" => {
            fuzz::compile_commands(saved("compile_commands.json", bytes).as_ref())
        }
        "settings" => {
            let settings = saved("passlens.yaml", bytes);
            explore(&[data("frames/firmware/own.elf"), "--config".into(), settings]);
        }
        "recording" => {
            saved("passlens-recording.json", bytes);
            explore(&[folder()]);
        }
        other => panic!("no parser named {other}"),
    }
});
