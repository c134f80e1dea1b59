//! The manual shows real screens and real output, and its commands and links work.

use std::fs::{read, read_dir, read_to_string};
use std::path::{Path, PathBuf};

use crate::support::{Folder, data};

/// The files that the manual's transcripts name, each with the fixture that it is.
const EXAMPLES: [(&str, &str); 8] = [
    ("cargo-timing.html", "timing/cargo-timing.html"),
    ("fw.elf", "frames/firmware/threadx.elf"),
    ("jit.nettrace.zst", "dotnet/exact.nettrace.zst"),
    ("kiln.wasm", "frames/wasm/kiln.wasm"),
    ("logger.ci", "frames/logger/logger.ci"),
    ("logger.elf", "frames/logger/thumbv7em.elf"),
    ("module.ll", "graph/module.ll"),
    ("rtos.elf", "frames/firmware/freertos.elf"),
];

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .collect()
}

fn pages() -> Vec<PathBuf> {
    [files(".", "md"), files("docs", "md")].concat()
}

/// One page's fenced blocks in this language.
fn blocks_of(page: &Path, language: &str) -> Vec<String> {
    read_to_string(page)
        .unwrap()
        .split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

/// The whole manual's fenced blocks in this language.
fn blocks(language: &str) -> Vec<String> {
    let blocks: Vec<_> = pages()
        .iter()
        .flat_map(|page| blocks_of(page, language))
        .collect();
    assert!(!blocks.is_empty());
    blocks
}

/// A page without its fenced blocks.
fn prose(page: &Path) -> String {
    let text = read_to_string(page).unwrap();
    text.split("```").step_by(2).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let mut anchors = Vec::new();
    for heading in prose(page).lines().filter(|line| line.starts_with('#')) {
        let title = heading.trim_start_matches('#').trim();
        let mut anchor = title.to_lowercase().replace(' ', "-");
        anchor.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
        anchors.push(anchor);
    }
    anchors
}

#[test]
fn relative_links_and_anchors_resolve() {
    let mut checked = 0;
    for page in pages() {
        for rest in prose(&page).split("](").skip(1) {
            let (link, _) = rest.split_once(')').unwrap();
            if link.contains("://") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.parent().unwrap().join(file),
            };
            assert!(target.exists(), "{}: no file for {link}", page.display());
            assert!(
                anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor),
                "{}: no heading for {link}",
                page.display()
            );
            checked += 1;
        }
    }
    assert!(checked > 50);
}

#[test]
fn captures_are_real_screens() {
    let snapshots: Vec<_> = files("src/tui/snapshots", "snap")
        .iter()
        .map(|path| read_to_string(path).unwrap())
        .collect();
    for capture in blocks("text") {
        assert!(
            snapshots.iter().any(|snapshot| snapshot.contains(&capture)),
            "outdated:\n{capture}"
        );
    }
}

/// A `console` block has commands, each with its standard output and then its standard error.
/// A `shell-session` block needs a compiler and may show times, so it has a test of its own.
#[test]
fn transcripts_are_what_the_commands_print() {
    let folder = Folder::new();
    for (name, fixture) in EXAMPLES {
        folder.write(name, read(data(fixture)).unwrap());
    }
    let settings = include_str!("../../docs/example/passlens.yaml");
    folder.write("example/passlens.yaml", settings);
    assert_eq!(blocks("yaml"), [settings]);
    for block in blocks("console") {
        let transcripts = block.strip_prefix("$ passlens ").unwrap();
        for transcript in transcripts.split("$ passlens ") {
            let (command, output) = transcript.split_once('\n').unwrap();
            let run = folder.run(command);
            assert_eq!(run.stdout + &run.stderr, output, "passlens {command}");
        }
    }
}

/// The lines of a transcript without their times.
fn without_times(text: &str) -> Vec<String> {
    let is_time = |word: &&str| {
        let is_fraction = word.contains('.') && word.parse::<f64>().is_ok();
        is_fraction || ["s", "ms"].contains(word)
    };
    let mut lines = Vec::new();
    for line in text.lines() {
        let mut words: Vec<_> = line.split_whitespace().collect();
        // A time below a millisecond is a whole number.
        while let Some(unit) = words.iter().position(|word| *word == "µs") {
            words.drain(unit - 1..=unit);
        }
        words.retain(|word| !is_time(word));
        lines.push(words.join(" "));
    }
    lines
}

#[test]
#[ignore = "needs clang 22"]
fn transcripts_of_recordings_are_what_the_commands_print_but_for_times() {
    let folder = Folder::new();
    let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo/src");
    folder.shell(&format!(
        "cp '{sources}'/* .; mkdir bin; ln -s $(which clang++-22) bin/clang++"
    ));
    let mut blocks = blocks("shell-session");
    blocks.sort_by_key(|block| !block.starts_with("$ passlens record"));
    for transcript in blocks.concat().split("$ passlens ").skip(1) {
        let (command, output) = transcript.split_once('\n').unwrap();
        // Which rows come first may depend on times too, so all are printed.
        let command = command.replace("--top 4", "--top 100");
        let run = folder.shell(&format!("PATH=$PWD/bin:$PATH passlens {command} 2>&1"));
        let printed = without_times(&run.stdout);
        for line in without_times(output) {
            let is_printed = printed.contains(&line) || line.starts_with('…');
            assert!(is_printed, "{line}\nis not in\n{}", run.stdout);
        }
    }
}

#[test]
fn commands_on_the_demo_succeed() {
    let (folder, commands) = (Folder::new(), blocks("sh").concat());
    let on_demo = commands
        .lines()
        .filter_map(|line| line.strip_prefix("passlens "))
        .filter(|line| line.contains("--demo"));
    assert!(on_demo.clone().count() > 10);
    for command in on_demo {
        folder.run(command).exits(0);
    }
}

/// The blocks that are fenced as `bash`, which need the .NET SDK.
#[test]
#[ignore = "needs the .NET 10 SDK"]
fn the_dotnet_recipe_works_as_written() {
    if std::env::var_os("DOTNET_ROOT").is_none() {
        eprintln!("skipped, since DOTNET_ROOT names no SDK");
        return;
    }
    let folder = Folder::new();
    let project = "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><OutputType>Exe</OutputType>\
                   <TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>";
    folder
        .write("app.csproj", project)
        .write("Orchard.cs", read(data("dotnet/Orchard.cs")).unwrap());
    let recipe = blocks("bash").concat();
    folder
        .shell(&format!(
            "export DOTNET_CLI_TELEMETRY_OPTOUT=1 PATH=$DOTNET_ROOT:$PATH\n{recipe}"
        ))
        .prints("Orchard.Crates:Weigh(int):int")
        .prints("cycles (.NET JIT)");
}

/// A small project, and some earlier runs to compare it with.
fn small_project() -> Folder {
    let folder = Folder::new();
    let program = "[[gnu::noinline]] char *make(int n) { return new char[n](); }\n\
                   int main(int n, char **) { for (int i = 0; i < 3; i++) delete[] make(n + i); }\n";
    let commands = serde_json::json!([
        {"directory": folder.path(""), "file": "app.cpp", "command": "clang++ -c app.cpp"}
    ]);
    folder
        .write("app.cpp", program)
        .write("tool.c", "int main(void) { return 0; }\n")
        .write("Makefile", "CXX = clang++\nall: app.o tool.o\n")
        .write("build/compile_commands.json", commands.to_string());
    for run in ["nightly/1", "nightly/2", "monday", "tuesday", "build"] {
        folder.shell(&format!(
            "mkdir -p {run}; cp $DATA/frames/gcc.su $DATA/timing/trace.json {run}"
        ));
    }
    folder
}

/// Every other `sh` block, as a user with a small project would paste those of one page.
#[test]
#[ignore = "needs clang 22 and make"]
fn recipes_work_as_written() {
    let mut printed = String::new();
    let mut has_man_page = false;
    for page in pages() {
        let mut recipes = blocks_of(&page, "sh");
        recipes.retain(|block| !block.contains("--demo"));
        let recipes = recipes.concat();
        let commands: Vec<_> = recipes
            .lines()
            .filter(|line| !line.contains("cargo "))
            .collect();
        if commands.is_empty() {
            continue;
        }
        let folder = small_project();
        let run = folder.shell(&format!(
            "HOME=$PWD PATH=$(llvm-config-22 --bindir):$PATH
             clang++ -c $DATA/thinlto/allocator.cc; ALLOCATOR=allocator.o
             {}",
            commands.join("\n")
        ));
        printed += &run.stdout;
        has_man_page |= folder.path(".local/share/man/man1/passlens.1").exists();
    }
    assert!(printed.contains("100.0% of bytes"), "{printed}");
    assert!(printed.contains("Costliest pass"), "{printed}");
    assert!(has_man_page);
}
