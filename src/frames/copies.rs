//! The copies of one function in several linked files, which are listed once.

use rustc_hash::FxHashMap;

use super::program::{FunctionId, Program};

/// Which functions are copies of each other. It is empty unless several linked files are loaded.
#[derive(Default)]
pub struct Copies {
    pub has_several_programs: bool,
    /// The first of its copies, for each function that is a later one.
    firsts: FxHashMap<FunctionId, FunctionId>,
    /// The later copies of each first one.
    later: FxHashMap<FunctionId, Vec<FunctionId>>,
}

impl Copies {
    /// Functions are copies if nothing that is known of their own frames and places tells them apart.
    pub fn of(program: &Program) -> Self {
        let mut files = program
            .definitions()
            .filter_map(|id| program.linked_file(id));
        let first_file = files.next();
        let mut copies = Copies {
            has_several_programs: files.any(|file| Some(file) != first_file),
            ..Copies::default()
        };
        if !copies.has_several_programs {
            return copies;
        }
        let mut by_looks = FxHashMap::default();
        for id in program.definitions() {
            let Some(shape) = program
                .records_of(id)
                .find_map(|record| record.linked_shape())
            else {
                continue;
            };
            let function = &program.functions[id];
            let mut callees: Vec<&str> = function
                .callees()
                .map(|callee| program.name(callee).symbol())
                .collect();
            callees.sort_unstable();
            let place = program
                .position(id)
                .map(|position| (position.file_name(), position.line));
            let looks = (shape, function.bytes, program.qualifier(id), place, callees);
            let first = *by_looks.entry(looks).or_insert(id);
            if program.linked_file(first) != program.linked_file(id) {
                copies.firsts.insert(id, first);
                copies.later.entry(first).or_default().push(id);
            }
        }
        copies
    }

    /// The copy that stands for all those of `function`.
    pub fn first(&self, function: FunctionId) -> FunctionId {
        self.firsts.get(&function).copied().unwrap_or(function)
    }

    /// All copies of `function`, with itself.
    pub fn all(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        let first = self.first(function);
        let later = self.later.get(&first).into_iter().flatten().copied();
        std::iter::once(first).chain(later)
    }
}
