use std::fs::{read, read_dir, read_to_string};
use std::path::Path;

use crate::support::{Folder, data};

fn texts(folder: &str, extension: &str) -> Vec<String> {
    let paths = read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .map(|path| read_to_string(path).unwrap())
        .collect()
}

/// The manual's fenced blocks in this language.
fn blocks(language: &str) -> Vec<String> {
    let manual = [texts(".", "md"), texts("docs", "md")].concat().concat();
    let fence = format!("```{language}\n");
    let blocks: Vec<_> = manual
        .split(&fence)
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect();
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn captures_are_real_screens() {
    let snapshots = texts("src/tui/snapshots", "snap");
    for capture in blocks("text") {
        assert!(
            snapshots.iter().any(|snapshot| snapshot.contains(&capture)),
            "outdated:\n{capture}"
        );
    }
}

#[test]
fn transcripts_are_what_the_commands_print() {
    let (folder, settings) = (
        Folder::new(),
        include_str!("../../docs/example/passlens.yaml"),
    );
    folder
        .write("logger.ci", read(data("frames/logger/logger.ci")).unwrap())
        .write("fw.elf", read(data("frames/firmware/threadx.elf")).unwrap())
        .write("kiln.wasm", read(data("frames/wasm/kiln.wasm")).unwrap())
        .write("example/passlens.yaml", settings);
    assert_eq!(blocks("yaml"), [settings]);
    for transcript in blocks("console") {
        let (command, output) = transcript.split_once('\n').unwrap();
        assert_eq!(
            folder
                .run(command.strip_prefix("$ passlens ").unwrap())
                .stdout,
            output
        );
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

/// Every other block, in order, as a user with a small project would paste it.
#[test]
#[ignore = "needs clang 22 and make"]
fn recipes_work_as_written() {
    let folder = Folder::new();
    let program = "[[gnu::noinline]] char *make(int n) { return new char[n](); }\n\
                   int main(int n, char **) { for (int i = 0; i < 3; i++) delete[] make(n + i); }\n";
    folder
        .write("app.cpp", program)
        .write("tool.c", "int main(void) { return 0; }\n");
    folder.write("Makefile", "CXX = clang++\nall: app.o tool.o\n");
    for run in ["nightly/1", "nightly/2", "monday", "tuesday", "build"] {
        folder.shell(&format!(
            "mkdir -p {run}; cp $DATA/frames/gcc.su $DATA/timing/trace.json {run}"
        ));
    }
    let recipes = blocks("sh")
        .into_iter()
        .filter(|block| !block.contains("--demo"))
        .collect::<String>();
    let commands: Vec<_> = recipes
        .lines()
        .filter(|line| !line.starts_with("cargo "))
        .collect();
    let run = folder.shell(&format!(
        "HOME=$PWD PATH=$(llvm-config-22 --bindir):$PATH
         clang++ -c $DATA/thinlto/allocator.cc; ALLOCATOR=allocator.o
         {}",
        commands.join("\n")
    ));
    run.prints("100.0% of bytes").prints("Costliest pass");
    assert!(
        folder
            .read(".local/share/man/man1/passlens.1")
            .contains(".TH")
    );
}
