//! The settings file `passlens.yaml`, in which the user states what the compiler does not know of a program's stack.

mod budget;
mod edit;
pub mod kernels;
pub mod text;
mod whole;
mod written;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::input::{Fault, FileLocation, Input, Log, scan, yaml};
pub use budget::StatedBudget;
pub use edit::{Document, ListChange};
use kernels::Kernel;
use whole::Whole;
pub use written::Size;
use written::{
    Budget, ByFunction, Entries, Key, Level, Section, SectionOfVersion1, Stated, StatedVersion,
};

pub const FILE_NAME: &str = "passlens.yaml";

/// A version of the file's format.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Version {
    One,
    /// It adds keys, and its names may be globs.
    #[default]
    Two,
}

impl Version {
    /// Whether `name` is a glob in a file of this version.
    pub fn is_glob(self, name: &str) -> bool {
        self != Version::One && name.contains(['*', '?'])
    }
}

/// The contents of a settings file. The keys of its maps and the items of its lists are names of functions.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    pub file: SettingsOrigin,
    pub version: Version,
    /// The functions at which stacks start, each with its budgets. The least of several counts.
    pub roots: BTreeMap<String, Vec<StatedBudget>>,
    /// All that a function's indirect calls can reach.
    pub indirect_calls: BTreeMap<String, Vec<String>>,
    /// How often a function can be on the stack at once.
    pub recursion: BTreeMap<String, Whole<1>>,
    /// The size of a function's frame. For a function that is not loaded, this includes whatever it calls.
    pub sizes: BTreeMap<String, Size>,
    /// The callees that a function cannot really reach, although the call graph has them.
    pub never_calls: BTreeMap<String, Vec<String>>,
    /// The functions that never run, whatever the call graph says.
    pub never_called: Vec<String>,
    /// The bytes that are added to the depth of every root.
    pub interrupt_overhead: Option<Size>,
    /// The bytes that are added to one root, in place of `interrupt_overhead` and of a task's saved context.
    pub overhead: BTreeMap<String, Size>,
    /// The handlers at each priority level. Those of one level do not interrupt each other.
    pub priorities: BTreeMap<i32, Vec<String>>,
    /// All tasks that a function creates by calls whose arguments are not constant.
    pub creates: BTreeMap<String, Vec<String>>,
    pub kernels: Vec<Kernel>,
}

/// The file that some settings are from.
#[derive(Clone, Default, PartialEq)]
pub struct SettingsOrigin {
    /// Where it is, or else where a new one would be found.
    pub path: Option<PathBuf>,
    pub text: String,
}

impl Settings {
    /// Whether two files say the same, however they are written.
    fn states_same_as(self, other: &Settings) -> bool {
        let file = other.file.clone();
        Settings { file, ..self } == *other
    }
}

/// Reads a settings file, which must be of a version that this passlens knows.
///
/// A repeated key adds to the first, and an unfilled one states nothing. Both are warned of in `log`.
pub fn read(input: &Input, log: &mut Log) -> Result<Settings, Fault> {
    read_text(input.text, log)
}

fn read_text(text: &str, log: &mut Log) -> Result<Settings, Fault> {
    // The version is read first, so that a newer file is not blamed for its new keys.
    let version = read_version(text)?;
    let sections = read_sections(text, version)?;
    let mut merger = Merger {
        text,
        lines: scan::LineCounter::default(),
        last_offset: 0,
        log,
    };
    let mut settings = Settings {
        version,
        ..Settings::default()
    };
    settings.file.text = text.to_owned();
    let mut seen = BTreeSet::new();
    for (key, section) in sections {
        if !seen.insert(key.text.clone()) {
            let outcome = match section {
                Section::InterruptOverhead(_) => LARGER_COUNTS,
                _ => BOTH_COUNT,
            };
            merger.warn_repeated(&key, outcome);
        }
        merger.add_section(&mut settings, &key, section);
    }
    Ok(settings)
}

fn read_version(text: &str) -> Result<Version, Fault> {
    let Entries::<StatedVersion>(entries) = yaml::parse(text)?;
    let mut found = None;
    for stated in entries.iter().filter_map(|(_, value)| value.0) {
        let number = stated.get();
        let version = match number {
            1 => Version::One,
            2 => Version::Two,
            _ => {
                return Err(Fault::file(format!(
                    "settings version {number} is unknown; this passlens reads versions 1 and 2"
                )));
            }
        };
        if found.is_some_and(|other| other != version) {
            return Err(Fault::file("the file states two different versions"));
        }
        found = Some(version);
    }
    found.ok_or_else(|| Fault::line(1, "the file must say `version: 1` or `version: 2`"))
}

fn read_sections(text: &str, version: Version) -> Result<Vec<(Key, Section)>, Fault> {
    match version {
        Version::One => {
            let Entries::<SectionOfVersion1>(sections) = yaml::parse(text)?;
            let sections = sections.into_iter();
            Ok(sections.map(|(key, section)| (key, section.0)).collect())
        }
        Version::Two => Ok(yaml::parse::<Entries<Section>>(text)?.0),
    }
}

const BOTH_COUNT: &str = "both count";
const LARGER_COUNTS: &str = "the larger number counts";

/// The state of adding a file's entries together. Of two numbers it keeps the one under which fewer checks pass.
struct Merger<'a> {
    text: &'a str,
    lines: scan::LineCounter,
    last_offset: usize,
    log: &'a mut Log,
}

impl Merger<'_> {
    fn add_section(&mut self, settings: &mut Settings, key: &Key, section: Section) {
        match section {
            Section::Version => {}
            Section::Roots(entries) => self.add_roots(&mut settings.roots, entries),
            Section::IndirectCalls(entries) => {
                self.add_lists(&mut settings.indirect_calls, entries)
            }
            Section::NeverCalls(entries) => self.add_lists(&mut settings.never_calls, entries),
            Section::NeverCalled(names) => settings.never_called.extend(names),
            Section::Recursion(entries) => self.add_numbers(&mut settings.recursion, entries),
            Section::Sizes(entries) => self.add_numbers(&mut settings.sizes, entries),
            Section::InterruptOverhead(size) => {
                settings.interrupt_overhead = settings.interrupt_overhead.max(Some(size));
            }
            // `--suggest` writes keys with only comments under them.
            Section::Empty if settings.version != Version::One => {}
            Section::Empty | Section::Unfilled => self.warn_unfilled(key),
            Section::Overhead(entries) => self.add_numbers(&mut settings.overhead, entries),
            Section::Creates(entries) => self.add_lists(&mut settings.creates, entries),
            Section::Priorities(levels) => {
                for (_, Level(level, handlers)) in levels.0 {
                    settings
                        .priorities
                        .entry(level)
                        .or_default()
                        .extend(handlers);
                }
            }
            Section::Kernels(kernels) => settings.kernels.extend(kernels),
        }
    }

    fn add_roots(
        &mut self,
        roots: &mut BTreeMap<String, Vec<StatedBudget>>,
        entries: Entries<Stated<Budget>>,
    ) {
        for (key, Stated(budget)) in entries.0 {
            if roots.contains_key(&key.text) {
                self.warn_repeated(&key, "the smaller budget counts");
            }
            let known = roots.entry(key.text.clone()).or_default();
            match budget {
                Budget::Of(budget) => known.push(budget),
                Budget::Null => {}
                Budget::Unfilled => {
                    self.warn(
                        &key,
                        "has no value, so it states no budget; write `null` for none",
                    );
                }
            }
        }
    }

    fn add_lists(
        &mut self,
        lists: &mut BTreeMap<String, Vec<String>>,
        entries: ByFunction<Vec<String>>,
    ) {
        for (key, Stated(list)) in entries.0 {
            let Some(list) = list else {
                self.warn(
                    &key,
                    "has no value, so it states nothing; write `[]` for none",
                );
                continue;
            };
            if lists.contains_key(&key.text) {
                self.warn_repeated(&key, BOTH_COUNT);
            }
            lists.entry(key.text).or_default().extend(list);
        }
    }

    fn add_numbers<T: Copy + Ord>(
        &mut self,
        numbers: &mut BTreeMap<String, T>,
        entries: ByFunction<T>,
    ) {
        for (key, Stated(number)) in entries.0 {
            let Some(number) = number else {
                self.warn_unfilled(&key);
                continue;
            };
            if numbers.contains_key(&key.text) {
                self.warn_repeated(&key, LARGER_COUNTS);
            }
            let known = numbers.entry(key.text).or_insert(number);
            *known = number.max(*known);
        }
    }

    fn warn_repeated(&mut self, key: &Key, outcome: &str) {
        self.warn(key, &format!("is repeated; {outcome}"));
    }

    fn warn_unfilled(&mut self, key: &Key) {
        self.warn(key, "has no value, so it states nothing");
    }

    fn warn(&mut self, key: &Key, predicate: &str) {
        let mut location = FileLocation::File;
        if let Some(offset) = key.offset_in(self.text) {
            // An alias leads back to keys further up.
            if offset < self.last_offset {
                self.lines = scan::LineCounter::default();
            }
            self.last_offset = offset;
            location = FileLocation::Line(self.lines.line_at(self.text, offset));
        }
        self.log
            .warn(location, format!("`{}` {predicate}", key.text));
    }
}
