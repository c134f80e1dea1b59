//! The decisions of a log in the order of its lines, with all that hints at their translation units.
//!
//! They are kept until the log ends, since only the whole of it shows whether compilers wrote at the same time.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::id::{IdVec, define_id};
use crate::inlining::model::{Decision, InlineFunctionId, Producer, Stage};
use crate::inlining::reasons::ReasonTable;
use crate::input::scan;
use crate::symbols::{Name, Position, is_main_file};

/// What a line holds if it announces the next compile.
const COMMAND_MARKS: [&str; 3] = [" -c ", "] Building ", "   Compiling "];

define_id! {
    /// A file that is compiled on its own.
    pub MainFileId
}

/// A decision whose unit is not known yet. Its functions are numbered for the whole log.
pub struct LoggedDecision {
    pub decision: Decision,
    /// The whole chain, where the producer gives one.
    pub site: Option<Box<str>>,
    /// Only YAML remarks give these.
    pub starts: Option<Box<FunctionStarts>>,
    /// The main file that holds the call, unless a header does.
    pub home: Option<MainFileId>,
    /// The main file that was being compiled, if the position or an include stack shows it.
    pub main_file: Option<MainFileId>,
    /// A command or a compiler's last words came before it.
    pub follows_boundary: bool,
    /// clang says which files are included, so a function in another main file is surely another unit's.
    pub is_from_clang: bool,
    /// It was made before the caller could be inlined itself. Those of GCC's whole-unit inliner are not.
    pub is_bottom_up: bool,
}

/// Where the two functions of a decision are defined.
pub struct FunctionStarts {
    pub callee: Option<Position>,
    pub caller: Option<Position>,
}

/// The decisions that one kind of compiler run wrote into a log.
pub struct DecisionLog {
    pub path: String,
    pub producer: Producer,
    pub stage: Stage,
    pub names: IdVec<InlineFunctionId, Name>,
    pub decisions: Vec<LoggedDecision>,
    by_symbol: FxHashMap<Box<str>, InlineFunctionId>,
    reasons: ReasonTable,
    main_files: IdVec<MainFileId, ()>,
    by_path: FxHashMap<Box<str>, MainFileId>,
    /// The files that were seen below an include stack, as those of a unity build are.
    included: FxHashSet<Arc<str>>,
    /// The outermost file of the include stack that was just printed.
    includer: Option<MainFileId>,
    is_at_boundary: bool,
}

impl DecisionLog {
    pub fn new(path: &str, producer: Producer, stage: Stage) -> Self {
        DecisionLog {
            path: path.into(),
            producer,
            stage,
            names: IdVec::default(),
            decisions: Vec::new(),
            by_symbol: FxHashMap::default(),
            reasons: ReasonTable::default(),
            main_files: IdVec::default(),
            by_path: FxHashMap::default(),
            included: FxHashSet::default(),
            includer: None,
            is_at_boundary: false,
        }
    }

    /// Whether a line of a build log is the command that compiles the next file.
    pub fn is_command(line: &str) -> bool {
        COMMAND_MARKS.iter().any(|mark| line.contains(mark)) && !line.contains(" | ")
    }

    pub fn mark_boundary(&mut self) {
        self.is_at_boundary = true;
        self.includer = None;
    }

    /// Takes a line of LLVM's log that is no remark.
    pub fn read_other_line(&mut self, line: &str) {
        if let Some((_, place)) = scan::split(line, "In file included from ") {
            if self.includer.is_none() {
                let position = Position::parse(place.trim_end().trim_end_matches(':'));
                self.includer = self.main_file(&position.file);
            }
        } else if Self::is_command(line) {
            self.mark_boundary();
        } else {
            self.pass_over_diagnostic();
        }
    }

    /// Notes that the latest include stack belonged to some other diagnostic.
    pub fn pass_over_diagnostic(&mut self) {
        self.includer = None;
    }

    /// Adds a decision, and returns it for the reader to complete.
    pub fn add(
        &mut self,
        callee: &str,
        caller: &str,
        is_inlined: bool,
        reason: &str,
        position: Option<Position>,
    ) -> &mut LoggedDecision {
        let includer = self.includer.take();
        let mut home = None;
        if let Some(position) = &position {
            if includer.is_some() && includer != self.by_path.get(&*position.file).copied() {
                self.included.insert(position.file.clone());
            }
            if !self.included.contains(&position.file) {
                home = self.main_file(&position.file);
            }
        }
        let callee = self.function(callee);
        let caller = self.function(caller);
        let mut decision = Decision::new(callee, caller, is_inlined, self.reasons.intern(reason));
        decision.position = position;
        let index = self.decisions.len();
        self.decisions.push(LoggedDecision {
            decision,
            site: None,
            starts: None,
            home,
            main_file: includer.or(home),
            follows_boundary: std::mem::take(&mut self.is_at_boundary),
            is_from_clang: false,
            is_bottom_up: true,
        });
        &mut self.decisions[index]
    }

    fn function(&mut self, symbol: &str) -> InlineFunctionId {
        if let Some(&function) = self.by_symbol.get(symbol) {
            return function;
        }
        let function = self.names.push(Name::new(symbol));
        self.by_symbol.insert(symbol.into(), function);
        function
    }

    fn main_file(&mut self, path: &str) -> Option<MainFileId> {
        if !is_main_file(path) {
            return None;
        }
        let known = self.by_path.entry(path.into());
        Some(*known.or_insert_with(|| self.main_files.push(())))
    }
}
