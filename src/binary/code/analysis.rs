//! The analysis of a whole file, and what can still be asked of the program when it is done.

use super::findings::{Returns, Summaries};
use super::image::Image;
use super::results::{FunctionCode, Site};
use super::taken::Taken;
use super::vectors::{self, VectorTable};
use super::{avr, decode, relocate, rounds, stubs};
use crate::binary::functions::ObjectFunctionId;
use crate::binary::layout::Layout;
use crate::binary::source::SourceLines;
use crate::id::IdVec;

/// The results for each function of a file, with the memory that they were read from.
pub struct Analysis<'l, 'a> {
    pub functions: IdVec<ObjectFunctionId, FunctionCode<'a>>,
    pub(super) image: Image<'l, 'a>,
    pub(super) summaries: Summaries,
    taken: Taken,
}

/// Analyses every function of a linked or relocatable file. `None` if there is no decoder for its architecture.
///
/// The functions in `never_return` are taken not to, whatever their code seems to do.
pub fn analyse<'l, 'a>(
    layout: &'l Layout<'a>,
    lines: Option<&SourceLines>,
    never_return: &[ObjectFunctionId],
) -> Option<Analysis<'l, 'a>> {
    let mut image = Image::new(layout, decode::machine(layout.file)?);
    for &function in never_return {
        image.extents[function].never_returns = true;
    }
    relocate::apply(&mut image);
    image.stubs = stubs::find(&image);
    let walked = rounds::analyse(&image, lines);
    Some(Analysis {
        functions: walked.functions,
        image,
        summaries: walked.summaries,
        taken: walked.taken,
    })
}

impl<'a> Analysis<'_, 'a> {
    /// The bytes in a pointer.
    pub fn word(&self) -> u8 {
        self.image.machine.word
    }

    /// The names that are left to the loader.
    pub fn imports(&self) -> &[&'a str] {
        self.image.externals()
    }

    /// The number at an address when the program starts.
    pub fn initial(&self, address: u64, bytes: u8) -> Option<u64> {
        self.image.initial(address, bytes)
    }

    /// The function that a pointer to code leads to.
    pub fn function_of(&self, pointer: u64) -> Option<ObjectFunctionId> {
        let pointer = self.image.beyond_trampoline(pointer);
        let address = self.image.machine.location(pointer).address;
        self.image.function_starting_at(address)
    }

    pub fn never_returns(&self, function: ObjectFunctionId) -> bool {
        self.summaries[function].returns == Returns::Never
    }

    pub fn address_of(&self, site: Site) -> u64 {
        self.image.extents[site.part].range.start + u64::from(site.offset)
    }

    pub fn site_at(&self, address: u64) -> Option<Site> {
        let part = self.image.function_at(address)?;
        let offset = (address - self.image.extents[part].range.start) as u32;
        Some(Site { part, offset })
    }

    /// Whether a function's address is taken or exported, so that the calls in sight may not be all.
    pub fn is_entered_otherwise(&self, function: ObjectFunctionId) -> bool {
        let image = &self.image;
        self.taken
            .has(image.machine.pointer(image.extents[function].entry))
    }

    /// It is only to be asked of a Cortex-M program.
    pub fn vector_table(&self) -> Option<VectorTable> {
        vectors::table(&self.image)
    }

    /// The function that each vector jumps to, if one starts there. It is only to be asked of an AVR program.
    pub fn jump_vectors(&self) -> Vec<Option<ObjectFunctionId>> {
        let pointers = avr::vectors(&self.image).into_iter();
        pointers.map(|pointer| self.function_of(pointer)).collect()
    }

    /// It is only to be asked of a RISC-V program.
    pub fn trap_handlers(&self) -> Vec<ObjectFunctionId> {
        vectors::trap_handlers(&self.image)
    }
}
