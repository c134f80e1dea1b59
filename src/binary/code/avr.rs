//! What AVR's linker puts into the code besides functions: the vectors, the trampolines and the constructors.

use std::ops::Range;

use object::{Architecture, Object, ObjectSymbol};
use rustc_hash::FxHashMap;

use super::image::Image;
use super::ops::{Flow, Instruction, Location, Operand};

/// No device has a vector with a higher number.
const LAST_VECTOR: usize = 127;

/// Adds to the image of an AVR program what its symbols mark.
pub fn complete(image: &mut Image) {
    if image.layout.file.architecture() != Architecture::Avr || image.is_relocatable {
        return;
    }
    image.trampolines = trampolines(image);
    for array in ["ctors", "dtors"] {
        let addresses = marked(image, array).filter(|addresses| !addresses.is_empty());
        image.init_arrays.extend(addresses);
    }
}

/// The code that each trampoline jumps to, both as pointers. A pointer has 16 bits, so only these reach beyond 128 KB.
pub fn trampolines(image: &Image) -> FxHashMap<u64, u64> {
    let machine = image.machine;
    let mut trampolines = FxHashMap::default();
    let addresses = marked(image, "trampolines").unwrap_or_default();
    let mut at = Location::at(addresses.start);
    while at.address < addresses.end
        && let Some((target, next)) = jump(image, at)
    {
        trampolines.insert(machine.pointer(at), target);
        at = next;
    }
    trampolines
}

/// The pointer that each vector jumps to. The first is for the reset.
pub fn vectors(image: &Image) -> Vec<u64> {
    let Some(start) = symbol(image, "__vectors") else {
        return Vec::new();
    };
    // Trampolines or the branches of a switch may follow the table, but the C library names every vector.
    let symbols = image.layout.file.symbols();
    let numbers =
        symbols.filter_map(|symbol| symbol.name().ok()?.strip_prefix("__vector_")?.parse().ok());
    let last = numbers.max().unwrap_or(LAST_VECTOR);
    let mut pointers = Vec::new();
    let mut at = Location::at(start);
    while pointers.len() <= last
        && image.function_at(at.address).is_none()
        && let Some((target, next)) = jump(image, at)
    {
        pointers.push(target);
        // The linker may have shortened a `jmp` to an `rjmp` and a `nop`.
        let has_nop = image.code(next.address).starts_with(&[0, 0]);
        at = next.moved(if has_nop { 2 } else { 0 });
    }
    pointers
}

/// Whether the word at an address is the target in a `jmp` or a `call`, and so no pointer.
pub fn is_in_jump(image: &Image, address: u64) -> bool {
    let before = image.code(address.wrapping_sub(2));
    matches!(before, [0x0c | 0x0e, 0x94, ..])
}

/// The target of the jump at a location, and what follows the jump.
fn jump(image: &Image, at: Location) -> Option<(u64, Location)> {
    let mut jump = Instruction::default();
    (image.machine.decode)(image.code(at.address), at, &mut jump)?;
    match jump.flow {
        Flow::Jump(Operand::Constant(target)) => Some((target, jump.next)),
        _ => None,
    }
}

/// The addresses from `__NAME_start` to `__NAME_end`.
fn marked(image: &Image, name: &str) -> Option<Range<u64>> {
    let start = symbol(image, &format!("__{name}_start"))?;
    Some(start..symbol(image, &format!("__{name}_end"))?)
}

fn symbol(image: &Image, name: &str) -> Option<u64> {
    Some(image.layout.file.symbol_by_name(name)?.address())
}
