//! The reading of a file's functions and trees, from wherever its debug information lies.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use addr2line::SplitDwarfLoad;
use gimli::{Dwarf, EndianSlice, RunTimeEndian, Unit};
use object::{Object as _, ObjectKind};
use rayon::prelude::*;
use rustc_hash::FxHasher;

use super::code_map::MappedCode;
use super::model::{CodeFile, CodeFunction, CodeNodeId, DebugInfo};
use super::sections::{self, DebugSections, has_debug_info};
use super::sources::{Damage, OpenUnit, SharedSources};
use super::units::{Units, offset_of};
use super::walk::{self, FoundTree};
use crate::binary::container::{self, Container, macho};
use crate::binary::debug_file;
use crate::binary::functions::CodeSymbols;
use crate::binary::object_file::{Object, endian};
use crate::binary::split_dwarf::{DwarfBytes, DwarfError, SplitFiles};
use crate::input::Fault;

/// How much of a file to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// The functions and their bytes, which the symbol table gives.
    Symbols,
    /// Also what was inlined into each.
    Trees,
}

/// The unit that a skeleton stands for.
struct SplitUnit<'a> {
    dwarf: Dwarf<DwarfBytes<'a>>,
    unit: Unit<DwarfBytes<'a>>,
}

/// What came of looking for a unit's split part. A unit that is no skeleton has none.
type LoadedSplit<'a> = Result<Option<SplitUnit<'a>>, DwarfError>;

/// The trees of all units that are whole, and why the others are lost.
#[derive(Default)]
struct ReadTrees {
    found: Vec<FoundTree>,
    problems: Vec<String>,
}

/// Reads the code of `program`. What is damaged or missing is left out, and named in the result's problems.
pub fn read(program: &Object, detail: Detail) -> CodeFile {
    let mut problems = Vec::new();
    let is_stripped = program.file.symbols().next().is_none() || macho::is_stripped(&program.file);
    let is_dsym = macho::is_dsym(&program.file);
    let lacks_something = match detail {
        Detail::Symbols => is_stripped,
        Detail::Trees => !has_debug_info(program),
    };
    let mut opened = None;
    if lacks_something {
        opened = debug_file::separate(program, &mut problems);
    }
    let separate = opened
        .as_ref()
        .and_then(|file| Object::parse(&file.whole()).ok());
    let object = separate.as_ref().unwrap_or(program);

    // Where symbols have no sizes, it takes the code itself to tell where a function ends.
    let symbols = match (Container::of(&program.file), &separate) {
        (Container::MachO, Some(dsym)) if is_stripped => {
            macho::symbols(&program.file, Some(&dsym.file))
        }
        (Container::MachO | Container::Coff, _) if !is_stripped => CodeSymbols::of(&program.file),
        _ => CodeSymbols::of(&object.file),
    };
    let mut code = MappedCode::of(&object.file, &symbols.functions);
    let fingerprint = fingerprint(object, &code.functions);
    let mut debug_info = DebugInfo::Absent;
    if (detail == Detail::Trees || is_dsym) && has_debug_info(object) && !code.functions.is_empty()
    {
        debug_info = DebugInfo::Read;
        match read_trees(program, object, &code) {
            Ok(trees) => {
                attach(&mut code.functions, trees.found);
                problems.extend(trees.problems);
            }
            Err(fault) => problems.push(format!(
                "{}, so its inlined code is unknown",
                fault.note.message
            )),
        }
    } else if detail == Detail::Trees
        && let Some(name) = debug_file::linked_name(program)
    {
        debug_info = DebugInfo::Elsewhere(name);
    } else if detail == Detail::Trees
        && let Some(advice) = container::advice_on_debug_info(&program.file)
    {
        debug_info = DebugInfo::OutOfReach(advice);
    }
    if is_dsym {
        size_by_trees(&mut code.functions, detail);
        if detail == Detail::Symbols {
            debug_info = DebugInfo::Absent;
        }
    }
    CodeFile {
        path: program.path.into(),
        is_linked: object.file.kind() != ObjectKind::Relocatable,
        is_dsym,
        has_all_symbols: !symbols.is_stripped,
        fingerprint,
        functions: code.functions,
        debug_info,
        problems,
    }
}

/// A dSYM has no code in which to see a function's padding, but its DWARF has the length without that.
fn size_by_trees(functions: &mut [CodeFunction], detail: Detail) {
    for function in functions {
        if let Some(tree) = &function.tree {
            function.bytes = Some(tree.nodes[CodeNodeId::ROOT].bytes.into());
        }
        if detail == Detail::Symbols {
            function.tree = None;
        }
    }
}

/// A hash of the build id or UUID, or where there is none of the functions' names and sizes.
fn fingerprint(object: &Object, functions: &[CodeFunction]) -> u64 {
    let mut hasher = FxHasher::default();
    if let Ok(Some(build_id)) = object.file.build_id() {
        build_id.hash(&mut hasher);
    } else if let Ok(Some(uuid)) = object.file.mach_uuid() {
        uuid.hash(&mut hasher);
    } else {
        for function in functions {
            (&function.name, function.bytes).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// `object` holds the debug information of `program`, and is either that or its separate debug file.
fn read_trees(program: &Object, object: &Object, code: &MappedCode) -> Result<ReadTrees, Fault> {
    let endian = endian(&object.file);
    let own_sections = sections::load(object, &code.map)?;
    let opened = debug_file::supplement(object)?;
    let supplement = opened
        .as_ref()
        .map(|file| Object::parse(&file.whole()))
        .transpose()?;
    let other_sections = supplement
        .as_ref()
        .map(|file| sections::load(file, &code.map))
        .transpose()?;

    let mut dwarf = borrow(&own_sections, endian);
    let mut other_units = None;
    if let Some(sections) = &other_sections {
        dwarf.set_sup(borrow(sections, endian));
        other_units = Some(Units::of(borrow(sections, endian)));
    }
    let split_files = SplitFiles::of(program);
    let parent = Arc::new(borrow(&own_sections, endian));
    let units = Units::of(dwarf);
    let split_units: Vec<_> = units
        .whole
        .iter()
        .map(|unit| load_split(&split_files, &parent, unit))
        .collect();
    let shared = SharedSources {
        units: &units,
        supplement: other_units.as_ref(),
        names: Mutex::default(),
    };
    Ok(walk_units(&shared, &split_units, code))
}

fn borrow<'a>(sections: &'a DebugSections, endian: RunTimeEndian) -> Dwarf<DwarfBytes<'a>> {
    sections.borrow(|bytes| EndianSlice::new(bytes, endian))
}

/// The rest of a unit, if it is only a skeleton.
fn load_split<'a>(
    files: &'a SplitFiles,
    parent: &Arc<Dwarf<DwarfBytes<'a>>>,
    skeleton: &Unit<DwarfBytes<'a>>,
) -> LoadedSplit<'a> {
    let Some(dwo_id) = skeleton.dwo_id else {
        return Ok(None);
    };
    let name = skeleton.dwo_name()?;
    let dwarf = files.load(&SplitDwarfLoad {
        dwo_id,
        comp_dir: skeleton.comp_dir,
        path: name
            .map(|name| parent.attr_string(skeleton, name))
            .transpose()?,
        parent: parent.clone(),
    })?;
    let header = dwarf.units().next()?.ok_or(gimli::Error::MissingUnitDie)?;
    let mut unit = dwarf.unit(header)?;
    unit.copy_relocated_attributes(skeleton);
    Ok(Some(SplitUnit { dwarf, unit }))
}

/// `split_units` has an entry for each of the whole units.
fn walk_units<'a>(
    shared: &'a SharedSources<'a>,
    split_units: &'a [LoadedSplit<'a>],
    code: &'a MappedCode,
) -> ReadTrees {
    let units = shared.units;
    // Units differ too much in size to be shared out in runs.
    let walked: Vec<_> = units
        .whole
        .par_iter()
        .zip(split_units)
        .with_max_len(1)
        .map(|(unit, split)| walk_unit(shared, unit, split, code))
        .collect();

    let mut trees = ReadTrees::default();
    for offset in &units.damaged {
        trees.problems.push(format!(
            "the unit at {offset:#x} of .debug_info is damaged, so its inlined code is left out"
        ));
    }
    for unit in walked {
        match unit {
            Ok(found) => trees.found.extend(found),
            Err(problem) => trees.problems.push(problem),
        }
    }
    trees
}

/// The trees of one unit, or the message that says why they are lost.
fn walk_unit<'a>(
    shared: &'a SharedSources<'a>,
    unit: &'a Unit<DwarfBytes<'a>>,
    split: &'a LoadedSplit<'a>,
    code: &'a MappedCode,
) -> Result<Vec<FoundTree>, String> {
    let mut open = OpenUnit::among(shared.units, unit);
    match split {
        Ok(None) => {}
        Ok(Some(split)) => {
            open.entries = split.unit.unit_ref(&split.dwarf);
            open.neighbours = None;
        }
        Err(DwarfError::Unavailable(fault)) => return Err(fault.note.message.clone()),
        Err(DwarfError::Damaged(error)) => return Err(describe(open, (*error).into())),
    }
    walk::trees(open, shared, code).map_err(|damage| describe(open, damage))
}

fn describe(unit: OpenUnit, Damage(cause): Damage) -> String {
    let name = match unit.name() {
        Some(name) => name.to_string(),
        None => format!("the unit at {:#x}", offset_of(&unit.lines.header)),
    };
    format!("the debug information of {name} is damaged ({cause}), so its inlined code is left out")
}

/// Gives each function its tree.
///
/// A linker keeps the first copy of an inline function, and GNU's points the entries of the others at it too.
fn attach(functions: &mut Vec<CodeFunction>, trees: Vec<FoundTree>) {
    for FoundTree { function, tree } in trees {
        if let Some(index) = function {
            functions[index].tree.get_or_insert(tree);
            continue;
        }
        functions.push(CodeFunction {
            name: tree.function(CodeNodeId::ROOT).name.clone(),
            aliases: Vec::new(),
            bytes: Some(tree.nodes[CodeNodeId::ROOT].bytes.into()),
            cold_bytes: 0,
            is_local: true,
            is_weak: false,
            file: None,
            tree: Some(tree),
        });
    }
}
