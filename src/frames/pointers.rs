//! The functions whose addresses are taken, and the calls through pointers, in all object files of a build.
//!
//! Finding them takes longer than loading did. So the files are read again, and only when someone asks.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::model::{Evidence, RecordId, SymbolBinding};
use super::program::{FunctionId, Program};
use crate::binary::code::flow::{self, Holder, PointerCall, TakenFunction, Taker};
use crate::binary::code::{Site, Target};
use crate::binary::container::{Container, dsym::LostSymbols};
use crate::binary::functions::ObjectFunctionId;
use crate::binary::layout::Layout;
use crate::binary::object_file::Object;
use crate::binary::variables::Signature;
use crate::error::{Error, Result};
use crate::id::Id;
use crate::input::{self, Limits, Origin};
use crate::symbols::Name;

/// An object file or a program that was loaded, with what it takes to open it again.
pub struct LoadedObject {
    /// What its records have as their source.
    pub path: Arc<str>,
    pub origin: Origin,
    pub limits: Limits,
    pub debug_files: Vec<std::path::PathBuf>,
    /// Its length, once decompressed.
    pub bytes: usize,
}

/// A function whose address is taken.
pub struct Taken {
    pub name: Name,
    /// `None` if it is imported, and nothing calls it by name.
    pub function: Option<FunctionId>,
    pub signature: Option<Signature>,
    /// The functions and variables that name its address.
    pub takers: Vec<Name>,
    /// It is an interrupt handler, a constructor or a destructor, and nothing else takes its address.
    pub is_only_for_system: bool,
    /// See [`TakenFunction`] for these two.
    pub holders: Vec<Holder>,
    pub is_lost: bool,
}

/// What the object files of a build show of pointers to functions.
#[derive(Default)]
pub struct Pointers {
    /// In order of their symbols.
    pub taken: Vec<Taken>,
    /// By the file and the place in it.
    calls: FxHashMap<(Arc<str>, Site), PointerCall>,
    /// Whether any file could be searched.
    pub are_known: bool,
    /// Why some file could not be.
    pub problems: Vec<String>,
}

/// What ties the functions of the files to those of the program.
struct Owners<'p> {
    program: &'p Program,
    first_records: FxHashMap<&'p str, RecordId>,
    of_records: FxHashMap<RecordId, FunctionId>,
    of_symbols: FxHashMap<&'p str, FunctionId>,
}

impl Pointers {
    pub fn find(program: &Program, files: &[LoadedObject]) -> Self {
        let owners = Owners::of(program);
        let mut files: Vec<&LoadedObject> = files.iter().collect();
        files.retain(|file| owners.first_records.contains_key(&*file.path));
        // Objects would only repeat their program, and add what the linker dropped.
        if files.iter().any(|file| owners.is_linked(file)) {
            files.retain(|file| owners.is_linked(file));
        }
        let found: Vec<_> = files.par_iter().map(|file| owners.search(file)).collect();
        let mut all = Pointers::default();
        let mut taken = BTreeMap::<_, Taken>::new();
        for (file, pointers) in files.iter().zip(found) {
            let pointers = match pointers {
                Ok(pointers) => pointers,
                Err(error) => {
                    let path = &file.path;
                    all.problems.push(format!(
                        "{path} cannot be searched for candidates: {error}."
                    ));
                    continue;
                }
            };
            all.are_known |= pointers.are_known;
            all.calls.extend(pointers.calls);
            for one in pointers.taken {
                let key = (one.name.symbol().to_owned(), one.function);
                match taken.get_mut(&key) {
                    Some(known) => known.absorb(one),
                    None => {
                        taken.insert(key, one);
                    }
                }
            }
        }
        all.taken = taken.into_values().collect();
        all
    }

    pub fn call(&self, file: &Arc<str>, site: Site) -> Option<&PointerCall> {
        self.calls.get(&(file.clone(), site))
    }
}

impl Taken {
    /// Adds what another file says of the same function.
    fn absorb(&mut self, other: Taken) {
        self.signature = self.signature.take().or(other.signature);
        self.takers.extend(other.takers);
        self.is_only_for_system &= other.is_only_for_system;
        self.is_lost |= other.is_lost;
        for holder in other.holders {
            if !self.holders.contains(&holder) {
                self.holders.push(holder);
            }
        }
    }
}

impl<'p> Owners<'p> {
    fn of(program: &'p Program) -> Self {
        let mut owners = Owners {
            program,
            first_records: FxHashMap::default(),
            of_records: FxHashMap::default(),
            of_symbols: FxHashMap::default(),
        };
        for (id, record) in program.records.entries() {
            if record.code.is_some() {
                owners.first_records.entry(&record.source).or_insert(id);
            }
        }
        for (id, function) in program.functions.entries() {
            owners
                .of_records
                .extend(function.records.iter().map(|&record| (record, id)));
            for record in program.naming_records(id) {
                if record.binding != SymbolBinding::Local && !function.is_dropped {
                    owners
                        .of_symbols
                        .extend(record.names().map(|name| (name.symbol(), id)));
                }
            }
            // A function that only the settings add must not outlast them.
            if function.records.is_empty() && !function.is_stated {
                owners
                    .of_symbols
                    .entry(function.name.symbol())
                    .or_insert(id);
            }
        }
        owners
    }

    fn record(&self, file: &LoadedObject, function: ObjectFunctionId) -> RecordId {
        RecordId::from_index(self.first_records[&*file.path].index() + function.index())
    }

    fn is_linked(&self, file: &LoadedObject) -> bool {
        self.program.records[self.first_records[&*file.path]].evidence == Evidence::Linked
    }

    /// Whether a file has the functions that it had when it was loaded.
    fn is_unchanged(&self, file: &LoadedObject, layout: &Layout) -> bool {
        layout.functions.entries().all(|(id, function)| {
            let record = self.program.records.get(self.record(file, id).index());
            record.is_some_and(|record| {
                record.source == file.path
                    && (record.name.symbol() == function.names[0] || !function.has_symbol())
                    && record.code_bytes == Some(function.size)
            })
        })
    }

    fn search(&self, file: &LoadedObject) -> Result<Pointers> {
        let unreadable = |fault: input::Fault| Error::new(fault.note.message);
        let changed = || Error::new("it has changed since it was loaded");
        // Opening a pipe again would wait for ever.
        if let Some(path) = file.origin.file()
            && path.exists()
            && !path.is_file()
        {
            return Err(Error::new("it is a pipe, and can be read only once"));
        }
        let is_code = |head: &[u8]| Container::of_head(head).is_some();
        let opened = input::open(&file.origin, file.limits, is_code).map_err(unreadable)?;
        let input = input::Input {
            debug_files: &file.debug_files,
            ..opened.whole()
        };
        if input.bytes.len() != file.bytes {
            return Err(changed());
        }
        let object = Object::parse(&input).map_err(unreadable)?;
        let lost_symbols = LostSymbols::of(&object);
        let layout = Layout::with_symbols(&object.file, &lost_symbols);
        if !self.is_unchanged(file, &layout) {
            return Err(changed());
        }
        let found = flow::analyse(&object, &layout).ok_or_else(changed)?;
        let calls = found.calls.into_iter();
        let taken = found.taken.into_iter();
        Ok(Pointers {
            taken: taken.filter_map(|one| self.taken(file, one)).collect(),
            calls: calls
                .map(|call| ((file.path.clone(), call.site), call))
                .collect(),
            are_known: true,
            problems: Vec::new(),
        })
    }

    fn taken(&self, file: &LoadedObject, found: TakenFunction) -> Option<Taken> {
        let program = self.program;
        let (name, function) = match found.target {
            Target::Function(id) => {
                let &function = self.of_records.get(&self.record(file, id))?;
                (program.name(function).clone(), Some(function))
            }
            Target::Symbol(symbol) => match self.of_symbols.get(symbol) {
                Some(&function) => (program.name(function).clone(), Some(function)),
                None if self.is_linked(file) => (Name::new(symbol), None),
                // An object file does not say whether a symbol is a function.
                None => return None,
            },
            Target::Address(_) | Target::Unknown => return None,
        };
        let mut takers = Vec::new();
        for taker in found.takers {
            match taker {
                Taker::Code(id) => takers.push(program.records[self.record(file, id)].name.clone()),
                Taker::Data(name) => takers.push(name),
                Taker::System => {}
            }
        }
        Some(Taken {
            name,
            function,
            signature: found.signature,
            is_only_for_system: takers.is_empty(),
            takers,
            holders: found.holders,
            is_lost: found.is_lost,
        })
    }
}
