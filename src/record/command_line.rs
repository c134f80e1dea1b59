//! Takes apart a command line in GCC's style: the compiler, its options, and the files that it compiles.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::{Error, Result};
use crate::input::{self, Limits, Origin};
use crate::recording::BuildCommand;
use crate::symbols::file_name;

/// Programs that stand in front of a compiler, to cache or to spread its work.
pub const LAUNCHERS: [&str; 6] = [
    "ccache",
    "sccache",
    "buildcache",
    "distcc",
    "icecc",
    "icerun",
];

/// A compiler's name ends in one of these, or in one and a version. A cross compiler has its target in front.
const COMPILER_NAMES: [&str; 6] = ["cc", "c++", "gcc", "g++", "clang", "clang++"];

/// The options whose value may be the next argument.
const OPTIONS_WITH_VALUES: &str = "\
    -o --output -x -I -D -U -A -B -F -G -L -l -T -u -z -e -MF -MT -MQ -MJ -include --include -imacros -include-pch \
    -isystem -isystem-after -cxx-isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -iwithsysroot \
    -isysroot --sysroot -imultilib -iframework -ivfsoverlay -Xclang -Xlinker -Xassembler -Xpreprocessor -mllvm -target \
    -arch --param -specs --specs --config -resource-dir -wrapper -aux-info -dumpbase -dumpbase-ext -dumpdir -framework \
    -install_name -rpath -undefined --serialize-diagnostics -serialize-diagnostics -index-store-path \
    -index-unit-output-path -gen-cdb-fragment-path";

/// With one of these the compiler makes no object.
const OTHER_ACTIONS: [&str; 8] = [
    "-E",
    "-S",
    "-M",
    "-MM",
    "-fsyntax-only",
    "--analyze",
    "--precompile",
    "-###",
];

const CODE_EXTENSIONS: &str = "c i cc cp cpp cxx c++ C CPP ii m mm M cppm ccm cxxm ixx";
const ASSEMBLY_EXTENSIONS: &str = "s S sx";
const HEADER_EXTENSIONS: &str = "h hh hp hpp hxx h++ H";
const LINKED_EXTENSIONS: &str = "obj lo a so dylib ld lds";

/// Response files may name each other, and even themselves.
const MOST_RESPONSE_FILES: usize = 100;

/// A compiler's command line.
pub struct CommandLine {
    pub program: String,
    /// The variables that `env` or an assignment in front of the compiler sets.
    pub environment: BTreeMap<String, String>,
    /// All but the files to compile and to link.
    pub options: Vec<CompilerOption>,
    pub sources: Vec<SourceFile>,
    /// The object files that it links.
    pub objects: Vec<String>,
}

/// An option, with its value if that is an argument of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct CompilerOption {
    pub name: String,
    pub value: Option<String>,
}

/// A file that a command compiles.
#[derive(Clone)]
pub struct SourceFile {
    pub path: String,
    /// What `-x` said last before it.
    pub language: Option<String>,
    pub kind: SourceKind,
}

/// What a compiler makes of a file.
#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    Code,
    Assembly,
    /// It is precompiled, and gives no object.
    Header,
}

/// Whether a program is called like gcc or clang: `cc`, `g++-12`, `arm-none-eabi-gcc`.
pub fn is_compiler_name(name: &str) -> bool {
    let is_version = |part: &&str| part.starts_with(|first: char| first.is_ascii_digit());
    let last = name.rsplit('-').find(|part| !is_version(part));
    last.is_some_and(|last| COMPILER_NAMES.contains(&last))
}

/// Whether `name` is one of the words of `patterns`, in which `*` stands for any end.
pub fn is_one_of(patterns: &str, name: &str) -> bool {
    patterns
        .split(' ')
        .any(|pattern| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern,
        })
}

fn has_extension(path: &str, extensions: &str) -> bool {
    let extension = file_name(path).rsplit_once('.');
    extension.is_some_and(|(_, extension)| is_one_of(extensions, extension))
}

/// Puts the words of each `@FILE` in its place, since a build may delete the file.
pub fn expand_response_files(command: &mut BuildCommand) -> Result<()> {
    for _ in 0..MOST_RESPONSE_FILES {
        let mut arguments = command.arguments.iter();
        let Some(index) = arguments.position(|word| is_response_file(word, &command.directory))
        else {
            return Ok(());
        };
        let name = &command.arguments[index][1..];
        let origin = Origin::File(command.directory.join(name));
        let text = input::open_source_code(&origin, Limits::default())
            .map_err(|fault| Error::new(fault.note.at(name)))?;
        let words = split_response_file(&text);
        command.arguments.splice(index..=index, words);
    }
    Err(Error::new("its response files name each other in a circle"))
}

/// Compilers take any other word with an `@`, such as `@rpath/libz.dylib`, as it is.
fn is_response_file(word: &str, directory: &Path) -> bool {
    word.strip_prefix('@')
        .is_some_and(|name| directory.join(name).is_file())
}

/// Follows `buildargv` in GCC's libiberty. Unlike in a shell, a backslash escapes within any quotes, and `#` is a letter.
pub fn split_response_file(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote: Option<char> = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if quote.is_none() && character.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match character {
            '\\' => word.extend(characters.next()),
            '"' | '\'' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => word.push(character),
        }
    }
    words.extend(word);
    words
}

impl CommandLine {
    /// `None` if no program is named.
    pub fn parse(arguments: &[String]) -> Option<Self> {
        let mut words = arguments.iter();
        let mut environment = BTreeMap::new();
        let program = loop {
            let word = words.next()?;
            if let Some((name, value)) = word.split_once('=')
                && !name.contains('/')
            {
                environment.insert(name.to_owned(), value.to_owned());
            } else if file_name(word) != "env" && !LAUNCHERS.contains(&file_name(word)) {
                break word.clone();
            }
        };
        let mut line = CommandLine {
            program,
            environment,
            options: Vec::new(),
            sources: Vec::new(),
            objects: Vec::new(),
        };
        line.add(words.as_slice());
        Some(line)
    }

    /// Adds arguments at the end.
    pub fn add(&mut self, arguments: &[String]) {
        let mut language: Option<String> = None;
        let mut words = arguments.iter().cloned();
        while let Some(word) = words.next() {
            let takes_value = is_one_of(OPTIONS_WITH_VALUES, &word);
            let value = if takes_value { words.next() } else { None };
            if let Some(joined) = word.strip_prefix("-x") {
                language = value.or(Some(joined.to_owned()));
                language.take_if(|language| language == "none");
            } else if word.starts_with('-') {
                self.options.push(CompilerOption { name: word, value });
            } else if let Some(kind) = SourceKind::of(&word, language.as_deref()) {
                self.sources.push(SourceFile {
                    path: word,
                    language: language.clone(),
                    kind,
                });
            } else if has_extension(&word, "o") {
                self.objects.push(word);
            } else if !has_extension(&word, LINKED_EXTENSIONS) && !word.contains(".so.") {
                // It may be the value of an option that is not known here.
                self.options.push(CompilerOption { name: word, value });
            }
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|option| option.name == name)
    }

    /// The values of an option, also where both are passed on with `-Xclang`.
    pub fn values_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let options = self.options.iter().enumerate();
        options.filter_map(move |(index, option)| {
            if option.name == "-Xclang" && option.value.as_deref() == Some(name) {
                self.options.get(index + 1)?.value.as_deref()
            } else if option.name == name {
                option.value.as_deref()
            } else {
                None
            }
        })
    }

    pub fn include_folders(&self) -> impl Iterator<Item = &str> {
        self.options.iter().filter_map(|option| {
            let joined = option
                .name
                .strip_prefix("-I")
                .or(option.name.strip_prefix("-iquote"))?;
            Some(option.value.as_deref().unwrap_or(joined))
        })
    }

    /// The file that the command makes of a source.
    pub fn output_of(&self, source: &SourceFile) -> String {
        match self.output() {
            Some(output) => output.to_owned(),
            None if self.has("-c") => Path::new(file_name(&source.path))
                .with_extension("o")
                .to_string_lossy()
                .into_owned(),
            None => "a.out".to_owned(),
        }
    }

    /// Whether it compiles to objects, and perhaps links them.
    pub fn makes_code(&self) -> bool {
        !OTHER_ACTIONS.iter().any(|action| self.has(action))
    }

    pub fn output(&self) -> Option<&str> {
        self.options.iter().rev().find_map(CompilerOption::output)
    }
}

impl CompilerOption {
    /// The file that it names, if it is `-o`.
    pub fn output(&self) -> Option<&str> {
        if self.name == "-o" || self.name == "--output" {
            return self.value.as_deref();
        }
        let joined = self.name.strip_prefix("-o");
        // clang has a few options that start alike, such as `-objcmt-migrate-all`.
        let joined = joined.filter(|_| !self.name.starts_with("-objc"));
        joined.or(self.name.strip_prefix("--output="))
    }
}

impl SourceKind {
    fn of(path: &str, language: Option<&str>) -> Option<Self> {
        match language {
            Some(language) if language.ends_with("-header") => Some(SourceKind::Header),
            Some(language) if language.starts_with("assembler") => Some(SourceKind::Assembly),
            Some(_) => Some(SourceKind::Code),
            None if has_extension(path, CODE_EXTENSIONS) => Some(SourceKind::Code),
            None if has_extension(path, ASSEMBLY_EXTENSIONS) => Some(SourceKind::Assembly),
            None if has_extension(path, HEADER_EXTENSIONS) => Some(SourceKind::Header),
            None => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> CommandLine {
        CommandLine::parse(&shlex::split(text).unwrap()).unwrap()
    }

    #[test]
    fn compilers_are_known_by_name_and_their_tools_are_not() {
        for name in [
            "cc",
            "g++-12",
            "clang++-22",
            "arm-none-eabi-gcc-12.2.1",
            "x86_64-linux-gnu-c++",
        ] {
            assert!(is_compiler_name(name), "{name}");
        }
        for name in [
            "gcc-ar-12",
            "clang-format",
            "clang-cl",
            "c++filt",
            "yacc",
            "passlens",
        ] {
            assert!(!is_compiler_name(name), "{name}");
        }
    }

    #[test]
    fn launchers_values_and_linked_files_are_no_sources() {
        let line = parse(
            "env A=1 /usr/bin/ccache gcc -include pre.c -o app a.c b.o -x c gen.inc -x none c.S libz.so.1",
        );
        assert_eq!(line.program, "gcc");
        assert_eq!(line.environment["A"], "1");
        let sources: Vec<_> = line.sources.iter().map(|source| &source.path).collect();
        assert_eq!(sources, ["a.c", "gen.inc", "c.S"]);
        assert_eq!(line.sources[1].language.as_deref(), Some("c"));
        assert_eq!(line.output(), Some("app"));
        assert_eq!(line.options.len(), 2);
    }

    #[test]
    fn a_response_file_is_split_as_gcc_splits_it() {
        let words = split_response_file("-I'a b' \"-DS=\\\"x\\\"\"\n#1 a\\ b ''");
        assert_eq!(words, ["-Ia b", "-DS=\"x\"", "#1", "a b", ""]);
    }
}
