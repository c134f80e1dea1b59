//! A file as it lies in memory when it runs. The sections of a relocatable file are given addresses of their own.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use object::SectionIndex;
use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::ops::Location;
use super::probes::Probe;
use super::{container, elf};
use crate::binary::container::Container;
use crate::binary::functions::{Address, ObjectFunctionId};
use crate::binary::layout::Layout;
use crate::id::{Id, IdVec};

/// Symbols that are left to the linker or the loader get made-up addresses, this far apart.
const EXTERNAL_SPACING: u64 = 16;

/// The library functions that never return, whatever their code seems to do.
const NEVER_RETURN: [&str; 29] = [
    "abort",
    "exit",
    "_exit",
    "_Exit",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
    "__assert_fail",
    "__assert_func",
    "__stack_chk_fail",
    "__chk_fail",
    "__cxa_throw",
    "__cxa_rethrow",
    "__cxa_end_cleanup",
    "__cxa_bad_cast",
    "__cxa_throw_bad_array_new_length",
    "_Unwind_Resume",
    "_ZSt9terminatev",
    "pthread_exit",
    "__assert_rtn",
    "objc_exception_throw",
    "_CxxThrowException",
    "__std_terminate",
    "__report_rangecheckfailure",
    "_invalid_parameter_noinfo_noreturn",
    "_invoke_watson",
    "ExitProcess",
    "ExitThread",
];

pub fn never_returns(name: &str) -> bool {
    NEVER_RETURN.contains(&name) || (name.starts_with("_ZSt") && name.contains("__throw_"))
}

/// Whether a name is one that lld or GNU's linker gives to the stub for a long branch.
fn is_veneer(name: &str) -> bool {
    const GNU_SUFFIXES: [&str; 3] = ["_veneer", "_from_thumb", "_from_arm"];
    name.starts_with("__")
        && (name.contains("Thunk_") || GNU_SUFFIXES.iter().any(|end| name.ends_with(end)))
}

/// A section that is loaded.
pub struct Region<'a> {
    pub start: u64,
    pub bytes: Cow<'a, [u8]>,
    pub name: &'a str,
    pub index: SectionIndex,
    pub is_code: bool,
    pub is_constant: bool,
}

impl Region<'_> {
    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.bytes.len() as u64)
    }
}

/// A function's code, and what its names say of it.
pub struct Extent {
    /// A function whose symbol has no size lasts until the next function.
    pub range: Range<u64>,
    pub entry: Location,
    /// A part that gcc split off, which runs in its function's frame.
    pub is_cold: bool,
    /// A linker's stub for a long branch.
    pub is_veneer: bool,
    /// A piece of other functions; see [`super::helpers`].
    pub is_outlined: bool,
    pub never_returns: bool,
}

/// The memory of a program, with its functions and objects.
pub struct Image<'l, 'a> {
    pub layout: &'l Layout<'a>,
    pub machine: &'static Machine,
    pub is_relocatable: bool,
    /// In order of address.
    pub regions: Vec<Region<'a>>,
    pub extents: IdVec<ObjectFunctionId, Extent>,
    starts: FxHashMap<u64, ObjectFunctionId>,
    /// From the first function's start to the last one's. Most numbers are outside, and need not be looked up.
    span_of_starts: Range<u64>,
    /// The data objects that have symbols, in order of address.
    pub objects: Vec<Range<u64>>,
    /// In order of address.
    pub vtables: Vec<Range<u64>>,
    /// The addresses of the symbols with no size, such as `__start_commands`, in order.
    pub linker_marks: Vec<u64>,
    /// The arrays of constructors and destructors.
    pub init_arrays: Vec<Range<u64>>,
    /// The data within code, in order of address.
    pub data_ranges: Vec<Range<u64>>,
    pub global_pointer: Option<u64>,
    pub has_landing_pads: bool,
    /// In a relocatable file, what is added to the addresses in each section.
    pub section_starts: FxHashMap<usize, u64>,
    pub externals_start: u64,
    externals: Vec<&'a str>,
    /// The words that the loader fills in.
    pub loaded_words: FxHashMap<u64, u64>,
    /// The bytes that a relocation changes in an unknown way, as their ends by their starts.
    pub unknown_bytes: BTreeMap<u64, u64>,
    /// The targets of the relocated branches, by the address of the instruction.
    pub branch_targets: FxHashMap<u64, u64>,
    /// See [`super::stubs::find`].
    pub stubs: FxHashMap<u64, u64>,
    pub stack_probes: FxHashMap<u64, Probe>,
    /// See [`super::avr::trampolines`].
    pub trampolines: FxHashMap<u64, u64>,
}

impl<'l, 'a> Image<'l, 'a> {
    pub fn new(layout: &'l Layout<'a>, machine: &'static Machine) -> Self {
        let mut image = Image {
            layout,
            machine,
            is_relocatable: layout.is_relocatable(),
            regions: Vec::new(),
            extents: IdVec::default(),
            starts: FxHashMap::default(),
            span_of_starts: Range::default(),
            objects: Vec::new(),
            vtables: Vec::new(),
            linker_marks: Vec::new(),
            init_arrays: Vec::new(),
            data_ranges: Vec::new(),
            global_pointer: None,
            has_landing_pads: false,
            section_starts: FxHashMap::default(),
            externals_start: 0,
            externals: Vec::new(),
            loaded_words: FxHashMap::default(),
            unknown_bytes: BTreeMap::new(),
            branch_targets: FxHashMap::default(),
            stubs: FxHashMap::default(),
            stack_probes: FxHashMap::default(),
            trampolines: FxHashMap::default(),
        };
        if layout.container == Container::Elf {
            elf::add_sections(&mut image);
            elf::add_variables(&mut image);
        } else {
            container::add_sections(&mut image);
            container::add_variables(&mut image);
        }
        image.add_functions();
        image.add_data_marks();
        super::avr::complete(&mut image);
        image
    }

    fn add_functions(&mut self) {
        let functions = &self.layout.functions;
        for (id, function) in functions.entries() {
            let start = self.address(function.start);
            let mut end = start.saturating_add(function.size);
            if function.size == 0 {
                let next = functions
                    .get(id.index() + 1)
                    .map_or(u64::MAX, |next| self.address(next.start));
                end = self.region(start).map_or(start, Region::end).min(next);
            }
            let name = function.names[0];
            let mode = u16::from(function.is_thumb) & self.machine.mode_bits as u16;
            self.starts.insert(start, id);
            self.extents.push(Extent {
                range: start..end,
                entry: Location {
                    address: start,
                    mode,
                },
                is_cold: name.ends_with(".cold"),
                is_veneer: is_veneer(name),
                is_outlined: super::helpers::is_known(name),
                never_returns: never_returns(name),
            });
        }
        let starts = self.starts.keys().copied();
        if let (Some(first), Some(last)) = (starts.clone().min(), starts.max()) {
            self.span_of_starts = first..last.saturating_add(1);
        }
    }

    fn add_data_marks(&mut self) {
        let mut marks = self.layout.data_marks.iter().peekable();
        while let Some((&mark, &is_data)) = marks.next() {
            let start = self.address(mark);
            if is_data && let Some(region) = self.region(start).filter(|region| region.is_code) {
                let next = marks
                    .peek()
                    .map_or(u64::MAX, |(next, _)| self.address(**next));
                let end = if next > start {
                    next.min(region.end())
                } else {
                    region.end()
                };
                self.data_ranges.push(start..end);
            }
        }
    }

    pub fn section_start(&self, section: Option<SectionIndex>) -> u64 {
        section
            .and_then(|section| self.section_starts.get(&section.0))
            .copied()
            .unwrap_or(0)
    }

    pub fn address(&self, address: Address) -> u64 {
        self.section_start(Some(SectionIndex(address.space)))
            .wrapping_add(address.offset)
    }

    /// Makes up an address for a symbol that is left to the linker or the loader.
    pub fn add_external(&mut self, name: &'a str) -> u64 {
        self.externals.push(name);
        self.externals_start
            .wrapping_add((self.externals.len() as u64 - 1) * EXTERNAL_SPACING)
    }

    pub fn external(&self, address: u64) -> Option<&'a str> {
        let offset = address.checked_sub(self.externals_start)?;
        let name = self.externals.get((offset / EXTERNAL_SPACING) as usize)?;
        (offset % EXTERNAL_SPACING == 0).then_some(name)
    }

    pub fn externals(&self) -> &[&'a str] {
        &self.externals
    }

    /// Whether code of other files takes part in the program.
    pub fn is_open(&self) -> bool {
        self.layout.is_relocatable() || !self.externals.is_empty()
    }

    /// Whether an address is in some section.
    pub fn holds(&self, address: u64) -> bool {
        self.region_index(address).is_some()
    }

    pub fn region_index(&self, address: u64) -> Option<usize> {
        if address < self.regions.first()?.start {
            return None;
        }
        let index = self
            .regions
            .partition_point(|region| region.start <= address)
            - 1;
        (address < self.regions[index].end()).then_some(index)
    }

    pub fn region(&self, address: u64) -> Option<&Region<'a>> {
        Some(&self.regions[self.region_index(address)?])
    }

    /// The bytes of a function that its section really has.
    pub fn size_in_file(&self, function: ObjectFunctionId) -> u64 {
        let range = &self.extents[function].range;
        match self.region(range.start) {
            Some(region) => region.end().min(range.end).saturating_sub(range.start),
            None => 0,
        }
    }

    /// The code around an address, up to where the next function starts.
    pub fn stretch(&self, address: u64) -> Range<u64> {
        let next = self
            .extents
            .partition_point(|extent| extent.range.start <= address);
        let start = match self.function_at(address) {
            Some(function) => self.extents[function].range.start,
            None => address,
        };
        // Behind the last section lie the made-up addresses of other files' symbols.
        let last = self.region(address).map_or(u64::MAX, Region::end);
        start..self.extents.get(next).map_or(last, |next| next.range.start)
    }

    pub fn is_in_vtable(&self, address: u64) -> bool {
        let after = self
            .vtables
            .partition_point(|vtable| vtable.start <= address);
        after > 0 && address < self.vtables[after - 1].end
    }

    pub fn is_in_init_array(&self, address: u64) -> bool {
        self.init_arrays
            .iter()
            .any(|array| array.contains(&address))
    }

    pub fn object(&self, address: u64) -> Option<&Range<u64>> {
        let after = self
            .objects
            .partition_point(|object| object.start <= address);
        self.objects[..after]
            .last()
            .filter(|object| address < object.end)
    }

    /// From a mark of the linker at `start` to the end of its section, or to the next mark there.
    pub fn linker_set(&self, start: u64) -> Option<Range<u64>> {
        let marks = &self.linker_marks;
        marks.binary_search(&start).ok()?;
        let next = marks.get(marks.partition_point(|&mark| mark <= start));
        let section_end = self.region(start)?.end();
        Some(start..next.map_or(section_end, |&next| next.min(section_end)))
    }

    pub fn function_starting_at(&self, address: u64) -> Option<ObjectFunctionId> {
        if !self.span_of_starts.contains(&address) {
            return None;
        }
        self.starts.get(&address).copied()
    }

    pub fn function_at(&self, address: u64) -> Option<ObjectFunctionId> {
        let after = self
            .extents
            .partition_point(|extent| extent.range.start <= address);
        let id = ObjectFunctionId::from_index(after.checked_sub(1)?);
        self.extents[id].range.contains(&address).then_some(id)
    }

    /// Whether an address is that of a constant with no name, which starts with a pointer into the middle of a function.
    pub fn is_switch_table(&self, address: u64) -> bool {
        let is_label = |pointer| {
            let target = self.machine.location(pointer).address;
            self.function_at(target).is_some() && self.function_starting_at(target).is_none()
        };
        self.holds(address)
            && self
                .constant(address, self.machine.word)
                .is_some_and(is_label)
            && self.object(address).is_none()
    }

    /// Whether a number is a pointer to the start of a function, here or in another file.
    pub fn is_function(&self, pointer: u64) -> bool {
        let location = self.machine.location(pointer);
        match self.function_starting_at(location.address) {
            Some(id) => self.extents[id].entry == location,
            None => self.external(location.address).is_some(),
        }
    }
}
