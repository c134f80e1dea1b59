//! Finds the handlers of interrupts: in the vector table on Cortex-M, and by the instruction that ends them on RISC-V.

use std::ops::Range;

use object::Object;

use super::image::{Image, Region};
use super::memory::aligned_places;
use crate::binary::functions::ObjectFunctionId;

const WORD: u64 = 4;
/// The processor takes a table only at a multiple of this.
const ALIGNMENT: u64 = 128;
/// The vectors of the processor's own exceptions come first, and those of at most 496 interrupts follow.
const SYSTEM_VECTORS: u64 = 16;
const MOST_VECTORS: u64 = 512;
/// The table starts with the stack pointer and the reset vector. These two follow.
const NMI: u64 = 2;
const HARD_FAULT: u64 = 3;
/// No processor uses these vectors, and vendors keep checksums and marks there.
const RESERVED: [u64; 4] = [8, 9, 10, 13];

/// The vector table of a Cortex-M.
pub struct VectorTable {
    pub reset: ObjectFunctionId,
    /// The others that are not null, in order.
    pub vectors: Vec<Vector>,
}

/// One entry of the table.
pub struct Vector {
    pub number: u64,
    /// `None` if it points to code at which no function starts.
    pub handler: Option<ObjectFunctionId>,
}

pub fn table(image: &Image) -> Option<VectorTable> {
    let start = start(image)?;
    let mut vectors = Vec::new();
    let addresses = extent(image, start)?.step_by(WORD as usize);
    for (number, address) in (0..).zip(addresses).skip(NMI as usize) {
        let pointer = word(image, address).unwrap_or(0);
        let handler = function(image, pointer);
        if !RESERVED.contains(&number) && (handler.is_some() || is_thumb_code(image, pointer)) {
            vectors.push(Vector { number, handler });
        }
    }
    Some(VectorTable {
        reset: function(image, word(image, start + WORD)?)?,
        vectors,
    })
}

fn word(image: &Image, address: u64) -> Option<u64> {
    image.initial(address, WORD as u8)
}

fn function(image: &Image, pointer: u64) -> Option<ObjectFunctionId> {
    let id = image.function_starting_at(pointer & !1)?;
    (pointer & 1 == 1).then_some(id)
}

fn is_thumb_code(image: &Image, pointer: u64) -> bool {
    pointer & 1 == 1 && !image.code(pointer & !1).is_empty()
}

/// Whether a word can be an entry of the table, where an unused one is null.
fn is_vector(image: &Image, pointer: u64) -> bool {
    pointer == 0 || is_thumb_code(image, pointer)
}

fn holds_vector(image: &Image, address: u64) -> bool {
    word(image, address).is_some_and(|pointer| is_vector(image, pointer))
}

/// The table that starts the program at its entry point, or else one at the start of a section.
fn start(image: &Image) -> Option<u64> {
    let entry = image.layout.file.entry() | 1;
    let reset_of = |address: u64| {
        let stack_pointer = word(image, address)?;
        let reset = word(image, address + WORD)?;
        let is_stack = stack_pointer != 0 && stack_pointer.is_multiple_of(WORD);
        (is_stack && function(image, reset).is_some()).then_some(reset)
    };
    let aligned = |region: &Region| aligned_places(region.start..region.end(), ALIGNMENT);
    let has_faults = |address: u64| {
        let mut faults = [NMI, HARD_FAULT]
            .iter()
            .filter_map(|n| word(image, address + n * WORD));
        faults.all(|pointer| is_vector(image, pointer))
    };
    let section_starts = || image.regions.iter().map(|region| region.start);
    // The literals of a function that starts the program afresh can look like a table.
    let is_literal = |address| image.is_in_sized_function(address);
    let mut candidates = section_starts().chain(image.regions.iter().flat_map(aligned));
    let of_entry = candidates.find(|&address| {
        reset_of(address) == Some(entry) && has_faults(address) && !is_literal(address)
    });
    of_entry.or_else(|| {
        section_starts().find(|&address| {
            let hard_fault = word(image, address + HARD_FAULT * WORD).unwrap_or(0);
            reset_of(address).is_some() && has_faults(address) && hard_fault != 0
        })
    })
}

/// The addresses of the table. Its symbol often has no size, or covers only the processor's own vectors.
fn extent(image: &Image, start: u64) -> Option<Range<u64>> {
    let region = image.region(start)?;
    let limit = region.end().min(start + MOST_VECTORS * WORD);
    let first_interrupt = limit.min(start + SYSTEM_VECTORS * WORD);
    let has_own_section = ["vec", "isr"].iter().any(|part| region.name.contains(part));
    let mut end = start + NMI * WORD;
    let is_data = |address| image.code(address).is_empty() || image.function_at(address).is_none();
    while end < limit && is_data(end) {
        if let Some(object) = image.object(end)
            && object.end > first_interrupt
        {
            if has_own_section {
                end = object.end;
                continue;
            }
            if object.start <= first_interrupt && holds_only_vectors(image, object, first_interrupt)
            {
                end = object.end;
            }
            break;
        }
        if end >= first_interrupt && !holds_vector(image, end) && !has_own_section {
            break;
        }
        end += WORD;
    }
    Some(start..end.min(limit))
}

/// Whether an object is the table itself, or the vectors of the interrupts that follow it as an array of their own.
fn holds_only_vectors(image: &Image, object: &Range<u64>, first_interrupt: u64) -> bool {
    let mut addresses = object.clone().step_by(WORD as usize);
    object.start < first_interrupt || addresses.all(|address| holds_vector(image, address))
}

/// The functions of a RISC-V program that return from a trap.
pub fn trap_handlers(image: &Image) -> Vec<ObjectFunctionId> {
    const MRET: [u8; 4] = 0x3020_0073_u32.to_le_bytes();
    let mut handlers = Vec::new();
    for region in image.regions.iter().filter(|region| region.is_code) {
        for offset in memchr::memmem::find_iter(&region.bytes, &MRET) {
            let address = region.start + offset as u64;
            if address.is_multiple_of(2) && !image.code(address).is_empty() {
                handlers.extend(image.function_at(address));
            }
        }
    }
    handlers.dedup();
    handlers
}
