//! Joins the remarks of all files of a build.

use rustc_hash::{FxHashMap, FxHashSet};

use super::repeats::Recorded;
use super::set::{
    CountedRemark, FileId, Function, FunctionId, LoopKey, Place, RelatedPlace, RemarkId, RemarkKey,
    RemarkSet,
};
use crate::id::IdVec;
use crate::lazy::Lazy;
use crate::symbols::{Name, Position, is_same_file};
use crate::view::{NamedPane, RowPosition};

/// The remarks of a file from `-fsave-optimization-record`.
pub struct RecordedRemarks(pub RemarkSet);

/// The remarks of a log.
pub struct LoggedRemarks(pub RemarkSet);

/// The remarks of a build.
pub struct Joined {
    pub set: RemarkSet,
    /// How many remarks of logs were left out, since a record has them too.
    pub repeated_in_logs: u64,
}

/// `panes` are those of the other subjects, which may know the functions that GCC does not name.
pub fn join(
    records: Vec<RecordedRemarks>,
    logs: Vec<LoggedRemarks>,
    panes: &[NamedPane],
) -> Joined {
    let mut records = records.into_iter().map(|RecordedRemarks(set)| set);
    let mut joiner = Joiner {
        set: records.next().unwrap_or_default(),
        repeated_in_logs: 0,
        panes,
        definitions: Lazy::new(),
    };
    for set in records {
        joiner.absorb(&set, &FxHashSet::default());
    }
    if !logs.is_empty() {
        let recorded = Recorded::new(&joiner.set);
        for LoggedRemarks(log) in logs {
            let repeats = recorded.repeats_in(&joiner.set, &log);
            joiner.absorb(&log, &repeats);
        }
    }
    Joined {
        set: joiner.set,
        repeated_in_logs: joiner.repeated_in_logs,
    }
}

/// The remarks so far, while more files are added.
struct Joiner<'a> {
    set: RemarkSet,
    repeated_in_logs: u64,
    panes: &'a [NamedPane],
    definitions: Lazy<Definitions>,
}

/// The ids that the files and functions of one set have in the joined one.
struct Renumbering {
    files: IdVec<FileId, FileId>,
    functions: IdVec<FunctionId, FunctionId>,
}

impl Renumbering {
    fn place(&self, place: Place) -> Place {
        let file = self.files[place.file];
        Place { file, ..place }
    }

    fn loop_key(&self, key: LoopKey) -> LoopKey {
        LoopKey {
            function: key.function.map(|id| self.functions[id]),
            place: key.place.map(|place| self.place(place)),
            first_analysis: key.first_analysis.map(|place| self.place(place)),
            first_words: key.first_words,
        }
    }
}

impl Joiner<'_> {
    /// Adds the remarks of `other`, and only counts its `repeats`.
    fn absorb(&mut self, other: &RemarkSet, repeats: &FxHashSet<RemarkId>) {
        self.set.has_mixed_units |= other.has_mixed_units;
        let ids = self.renumber(other);
        let mut remark_ids: IdVec<RemarkId, Option<RemarkId>> = IdVec::default();
        for (id, remark) in other.remarks.entries() {
            if repeats.contains(&id) {
                self.repeated_in_logs += remark.count;
                remark_ids.push(None);
            } else {
                remark_ids.push(Some(self.add_remark(other, remark, &ids)));
            }
        }
        for related in &other.related {
            if let Some(remark) = remark_ids[related.remark] {
                self.set.related.insert(RelatedPlace {
                    remark,
                    role: self.set.strings.intern(other.strings.get(related.role)),
                    place: ids.place(related.place),
                });
            }
        }
        for one in &other.loops {
            let remarks = one.remarks.iter().map(|&id| remark_ids[id]);
            // A loop of which a record has any remark is in that record.
            if let Some(remarks) = remarks.collect::<Option<Vec<_>>>() {
                self.set
                    .add_to_loop(ids.loop_key(one.key), one.copies, &remarks);
            }
        }
    }

    fn renumber(&mut self, other: &RemarkSet) -> Renumbering {
        let files = other.files.iter().map(|path| self.set.intern_file(path));
        let mut ids = Renumbering {
            files: files.collect(),
            functions: IdVec::default(),
        };
        for function in &other.functions {
            let function = match *function {
                Function::Named(_) => function.clone(),
                Function::DefinedAt(place) => match self.name_at(&other.position(place)) {
                    Some(name) => Function::Named(name),
                    None => Function::DefinedAt(ids.place(place)),
                },
            };
            ids.functions.push(self.set.intern_function(function));
        }
        ids
    }

    fn add_remark(
        &mut self,
        other: &RemarkSet,
        remark: &CountedRemark,
        ids: &Renumbering,
    ) -> RemarkId {
        let key = remark.key;
        let place = key.place.map(|place| ids.place(place));
        let mut intern = |id| self.set.strings.intern(other.strings.get(id));
        let key = RemarkKey {
            kind: key.kind,
            pass: key.pass.map(&mut intern),
            reason: intern(key.reason),
            function: key.function.map(|id| ids.functions[id]),
            place,
            message: intern(key.message),
        };
        self.set.add(key, remark.count, remark.hotness)
    }

    /// The one function that another pane has defined at this very position. A template's instances share theirs.
    fn name_at(&self, position: &Position) -> Option<Name> {
        let definitions = self.definitions.get_or_init(|| definitions(self.panes));
        let on_line = definitions.get(&position.line)?.iter();
        let mut there = on_line.filter(|one| {
            one.position.column == position.column
                && is_same_file(&one.position.file, &position.file)
        });
        let first = there.next()?;
        there
            .all(|other| other.name == first.name)
            .then(|| first.name.clone())
    }
}

/// The functions that the other panes know, by the lines of their definitions.
type Definitions = FxHashMap<u32, Vec<Definition>>;

/// A function, and where it is defined.
struct Definition {
    name: Name,
    position: Position,
}

fn definitions(panes: &[NamedPane]) -> Definitions {
    let mut by_line = Definitions::default();
    for NamedPane { pane, .. } in panes.iter().filter(|named| !named.pane.is_empty()) {
        for (index, info) in pane.views().iter().enumerate() {
            let role = info.page_section.map(|section| section.row_position);
            if role != Some(RowPosition::Definition) {
                continue;
            }
            let view = pane.view(index);
            for &row in view.rows.children(None) {
                if let Some(name) = view.function(row)
                    && let Some(position) = view.rows.position(row)
                {
                    let on_line = by_line.entry(position.line).or_default();
                    on_line.push(Definition { name, position });
                }
            }
            // Each pane spells names in its own way, so only the first is asked.
            return by_line;
        }
    }
    by_line
}
