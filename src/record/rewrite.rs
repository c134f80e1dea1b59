//! Turns a build's command into the one that records its unit.
//!
//! The new command must make the same code, and must write nothing outside the recording.

use std::collections::BTreeSet;
use std::path::Path;

use super::command_line::{CommandLine, CompilerOption, SourceFile, SourceKind, is_one_of};
use crate::recording::{Caveat, Compiler, Family, Unit};
use crate::symbols::file_name;

/// Options that write files of their own, or that would give a dump twice or in another form.
const DROPPED: &str = "\
    -c -MD -MMD -MP -MG -MV -MF* -MT* -MQ* -MJ* --write-dependencies --write-user-dependencies -fdeps-* -fpch-deps \
    -save-temps* --save-temps* -save-stats* -aux-info* -dumpbase* -dumpdir* -fdump-* -fprofile-note=* -gsplit-dwarf* \
    --serialize-diagnostics* -serialize-diagnostics* -index-store-path -index-unit-output-path -gen-cdb-fragment-path \
    -fmodule-output* -fmodules-cache-path=* -fproc-stat-report* -fcrash-diagnostics-dir* \
    -fopt-info* -Rpass* -fsave-optimization-record* -foptimization-record-* -ftime-trace -ftime-trace=* -ftime-report* \
    -fcallgraph-info* -fdiagnostics-format=* -fdiagnostics-add-output=* -fdiagnostics-set-output=* \
    -fdiagnostics-color* -fcolor-diagnostics -Werror -Werror=* -Winvalid-pch";

/// Options that put off the making of code until the link.
const LTO: &str = "-flto -flto=* -emit-llvm";

/// Options that compilers refuse, or have no use for, without LTO.
const ONLY_WITH_LTO: &str = "\
    -flto-* -ffat-lto-objects -fno-fat-lto-objects -fwhole-program-vtables -fvirtual-function-elimination \
    -fsplit-lto-unit -funified-lto -fthin-link-bitcode=* -fsanitize=cfi* -fsanitize-cfi-*";

/// The options that hand their value on to a part of the compiler.
const FORWARDING: &str = "-Xclang -Xpreprocessor -Xassembler";

/// Options that are handed on so, and that name a file in the next one.
const FORWARDED_WITH_FILE: &str =
    "-dependency-file -stack-usage-file -opt-record-file -MD -MMD -MF -MT -MQ --MD";

/// The arguments that record a unit, without the program.
pub struct Rewritten {
    pub arguments: Vec<String>,
    pub caveats: BTreeSet<Caveat>,
}

/// What a command is rewritten for.
pub struct Rewriter<'a> {
    pub unit: &'a Unit,
    pub compiler: &'a Compiler,
    /// Where its files go.
    pub folder: &'a Path,
    /// How many of the command's options are the build's. The rest are a trial's, and have the last word.
    pub options_of_build: usize,
}

impl Rewriter<'_> {
    pub fn rewrite(&self, line: &CommandLine, source: &SourceFile) -> Rewritten {
        let mut arguments: Vec<String> = Vec::new();
        match self.compiler.family {
            // A command that also links has options that a compile does not use.
            Family::Clang => arguments.push("-Qunused-arguments".into()),
            // GCC takes a precompiled header only for the first include. It would not notice that one is out of date.
            Family::Gcc => arguments.extend(["-include".into(), "/dev/null".into()]),
        }
        let (of_build, of_trial) = line.options.split_at(self.options_of_build);
        arguments.extend(self.in_place_of_all(of_build));
        if source.kind == SourceKind::Code {
            arguments.extend(self.compiler.flags.iter().cloned());
        }
        arguments.extend(self.in_place_of_all(of_trial));

        let in_folder = |name: String| self.folder.join(name).to_string_lossy().into_owned();
        arguments.extend([
            "-MD".into(),
            "-MF".into(),
            in_folder(self.unit.depfile_name()),
        ]);
        let object = in_folder(self.unit.object_name());
        arguments.extend(["-c".into(), "-o".into(), object]);
        if let Some(language) = &source.language {
            arguments.extend(["-x".into(), language.clone()]);
        }
        arguments.push(source.path.clone());
        let caveats = match source.kind {
            SourceKind::Code => self.caveats(line),
            SourceKind::Assembly | SourceKind::Header => BTreeSet::new(),
        };
        Rewritten { arguments, caveats }
    }

    /// The arguments that some options become.
    fn in_place_of_all(&self, options: &[CompilerOption]) -> Vec<String> {
        let mut arguments = Vec::new();
        let mut has_included_header = false;
        let mut index = 0;
        while let Some(option) = options.get(index) {
            let value = option.value.as_deref().unwrap_or_default();
            let next_value = options
                .get(index + 1)
                .and_then(|next| next.value.as_deref());
            let is_forwarded = is_one_of(FORWARDING, &option.name);
            // A forwarded option and its file are the values of two options, as in `-Xclang -include -Xclang a.h`.
            let (name, file, length) = if is_forwarded {
                (value, next_value.unwrap_or_default(), 2)
            } else {
                (option.name.as_str(), value, 1)
            };
            if let Some(header) = self.precompiled_header_in(name, file) {
                // CMake names both the header and what it has become.
                if !has_included_header {
                    arguments.extend(self.include_as_text(header));
                }
                has_included_header = true;
                index += length;
            } else if is_forwarded && is_one_of(FORWARDED_WITH_FILE, name) {
                index += length;
            } else {
                arguments.extend(in_place_of(option));
                index += 1;
            }
        }
        arguments
    }

    /// The header, if this option brings in the unit's precompiled one.
    fn precompiled_header_in(&self, name: &str, file: &str) -> Option<&Path> {
        let header = self.unit.precompiled_header.as_deref()?;
        let is_it =
            name == "-include-pch" || (name == "-include" && header.ends_with(file_name(file)));
        is_it.then_some(header)
    }

    fn include_as_text(&self, header: &Path) -> Vec<String> {
        let header = &*header.to_string_lossy();
        let words = match self.compiler.family {
            // It is clang's driver that takes a precompiled header in place of a header, so this goes around it.
            Family::Clang => &["-Xclang", "-include", "-Xclang", header][..],
            Family::Gcc => &["-include", header],
        };
        words.iter().copied().map(String::from).collect()
    }

    fn caveats(&self, line: &CommandLine) -> BTreeSet<Caveat> {
        let mut caveats = BTreeSet::new();
        if self.unit.precompiled_header.is_some() {
            caveats.insert(Caveat::WithoutPrecompiledHeader);
        }
        for CompilerOption { name, .. } in &line.options {
            if is_one_of(LTO, name) {
                caveats.insert(Caveat::WithoutLto);
            } else if name == "-fno-lto" {
                caveats.remove(&Caveat::WithoutLto);
            } else if is_one_of("-fprofile-use* -fbranch-probabilities", name)
                && self.compiler.family == Family::Gcc
            {
                caveats.insert(Caveat::WithoutProfile);
            }
        }
        caveats
    }
}

/// The arguments that one option becomes.
fn in_place_of(option: &CompilerOption) -> Vec<String> {
    let name = option.name.as_str();
    let value = option.value.as_deref().unwrap_or_default();
    let is_dropped = [DROPPED, LTO, ONLY_WITH_LTO]
        .iter()
        .any(|patterns| is_one_of(patterns, name));
    if is_dropped || option.output().is_some() || (name == "-Xassembler" && is_listing(value)) {
        return Vec::new();
    }
    if name.starts_with("-Wp,") || name.starts_with("-Wa,") {
        return Vec::from_iter(without_side_outputs(name));
    }
    let words = std::iter::once(&option.name).chain(&option.value);
    words.cloned().collect()
}

/// Whether the assembler writes a listing to a file for this option, as for `-alms=main.lst`.
fn is_listing(option: &str) -> bool {
    option.starts_with("-a") && option.contains('=')
}

/// Takes what writes a file out of `-Wp,-MMD,a.d` or `-Wa,-alms=a.lst`. `None` if nothing is left.
fn without_side_outputs(option: &str) -> Option<String> {
    let mut kept = Vec::new();
    let mut pieces = option.split(',');
    while let Some(piece) = pieces.next() {
        if is_one_of("-MD -MMD -MF -MT -MQ --MD", piece) {
            pieces.next();
        } else if piece != "-MP" && !is_listing(piece) {
            kept.push(piece);
        }
    }
    (kept.len() > 1).then(|| kept.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recording::BuildCommand;

    fn rewrite(family: Family, text: &str) -> (String, Vec<Caveat>) {
        let command = BuildCommand {
            directory: "/nowhere".into(),
            arguments: shlex::split(text).unwrap(),
            environment: Default::default(),
        };
        let line = CommandLine::parse(&command.arguments).unwrap();
        let mut unit = Unit::new(command, "a.c".into(), None);
        unit.name = "a.c".into();
        unit.precompiled_header = text.contains("pch").then(|| "/src/p.h".into());
        let compiler = Compiler {
            program: "cc".into(),
            stamp: String::new(),
            family,
            flags: vec!["-g".into()],
        };
        let rewriter = Rewriter {
            unit: &unit,
            compiler: &compiler,
            folder: "R".as_ref(),
            options_of_build: line.options.len(),
        };
        let rewritten = rewriter.rewrite(&line, &line.sources[0]);
        (
            rewritten.arguments.join(" "),
            Vec::from_iter(rewritten.caveats),
        )
    }

    #[test]
    fn nothing_is_left_that_writes_into_the_build() {
        let (arguments, caveats) = rewrite(
            Family::Gcc,
            "gcc -Wp,-MMD,.a.d,-DX -Wa,-ad,-alms=a.lst -Wa,-adhlns=a.lst -MD -MT a.o -MFa.d -Xpreprocessor -MD -Xpreprocessor a.d -save-temps=obj -Os -Werror -c -oa.o a.c",
        );
        assert_eq!(
            arguments,
            "-include /dev/null -Wp,-DX -Wa,-ad -Os -g -MD -MF R/a.c.d -c -o R/a.c.o a.c"
        );
        assert_eq!(caveats, []);
    }

    #[test]
    fn lto_and_a_precompiled_header_are_left_out_and_named() {
        let (arguments, caveats) = rewrite(
            Family::Clang,
            "clang -flto=thin -fwhole-program-vtables -Xclang -include-pch -Xclang p.h.pch -Xclang -include -Xclang p.h -c a.c",
        );
        assert_eq!(
            arguments,
            "-Qunused-arguments -Xclang -include -Xclang /src/p.h -g -MD -MF R/a.c.d -c -o R/a.c.o a.c"
        );
        assert_eq!(
            caveats,
            [Caveat::WithoutLto, Caveat::WithoutPrecompiledHeader]
        );
    }
}
