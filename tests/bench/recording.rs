//! What recording and trying cost beyond the compiles themselves. It needs make and clang 22.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};

use crate::{CHILD_FLAG, RUNS};

const COMPILER: &str = "clang++-22";
const UNITS: usize = 24;

/// A unit that uses a few containers, as most C++ does.
const SOURCE: &str = "\
#include <algorithm>
#include <map>
#include <string>
#include <vector>

[[gnu::noinline]] static long weigh(const std::string &word) { return word.size() * 3; }

long rank_NUMBER(std::vector<std::string> words) {
  std::sort(words.begin(), words.end());
  std::map<std::string, long> weights;
  for (const std::string &word : words) weights[word] += weigh(word);
  return weights.begin()->second;
}
";

pub fn race() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let flags = output_of(passlens(folder, "flags clang"));
    write_project(folder, flags.trim());
    let cores = std::thread::available_parallelism().unwrap();

    let make = median_seconds(|| command(folder, &format!("make -B -j{cores}")));
    let record = median_seconds(|| passlens(folder, "record . --fresh"));
    println!(
        "{:20} {record:8.3} s, {:.2} of make's {make:.3} s",
        "record",
        record / make
    );
    let again = median_seconds(|| passlens(folder, "record ."));
    println!("{:20} {again:8.3} s", "record-unchanged");

    let compile = median_seconds(|| command(folder, "make -B 0.o"));
    let flip = format!("--force {}", id_of_missed_call(folder));
    for (name, arguments) in [
        ("try-flip", flip.as_str()),
        ("try-flags", "--flags=-DUNUSED --unit 0.cpp"),
    ] {
        let trial = median_seconds(|| {
            output_of(passlens(folder, "try --discard"));
            passlens(folder, &format!("try {arguments}"))
        });
        println!(
            "{name:20} {trial:8.3} s, {:.3} s more than its compile",
            trial - compile
        );
    }
}

/// Writes the sources, a database without `flags` and a makefile with them.
fn write_project(folder: &Path, flags: &str) {
    let mut makefile = String::from("all:");
    let mut database = Vec::new();
    for unit in 0..UNITS {
        let file = format!("{unit}.cpp");
        fs::write(
            folder.join(&file),
            SOURCE.replace("NUMBER", &unit.to_string()),
        )
        .unwrap();
        write!(makefile, " {unit}.o").unwrap();
        database.push(json!({"directory": folder, "file": file, "command": format!("{COMPILER} -O2 -c {file}")}));
    }
    writeln!(makefile, "\n%.o: %.cpp\n\t{COMPILER} -O2 {flags} -c $<").unwrap();
    fs::write(folder.join("Makefile"), makefile).unwrap();
    fs::write(
        folder.join("compile_commands.json"),
        json!(database).to_string(),
    )
    .unwrap();
}

fn id_of_missed_call(folder: &Path) -> String {
    let trees = output_of(passlens(
        folder,
        "inlines .passlens --function rank_0 --format json",
    ));
    let trees: Value = serde_json::from_str(&trees).unwrap();
    let mut calls = trees["functions"][0]["children"].as_array().unwrap().iter();
    let call = calls.find(|call| call["name"].as_str().unwrap().starts_with("weigh"));
    call.unwrap()["id"].as_str().unwrap().to_owned()
}

fn command(folder: &Path, line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder);
    command
}

fn passlens(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .arg(CHILD_FLAG)
        .args(arguments.split(' '))
        .current_dir(folder);
    command
}

fn output_of(mut command: Command) -> String {
    let output = command.output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && !messages.contains("error"),
        "{messages}"
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Only the command that `prepare` returns is timed.
fn median_seconds(prepare: impl Fn() -> Command) -> f64 {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let command = prepare();
        let start = Instant::now();
        output_of(command);
        times.push(start.elapsed());
    }
    times.sort();
    times[RUNS / 2].as_secs_f64()
}
