//! Applies a file's relocations to its [`Image`]. Bytes with a relocation of any other type become unknown.

use object::{
    Architecture, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation,
    RelocationFlags, RelocationKind, RelocationTarget, elf,
};

use super::container;
use super::helpers;
use super::image::{Image, Region};
use super::memory::little_endian;
use super::ops::{Flow, Instruction, Location, Op, Operand, memory, sign_extend};
use crate::binary::container::Container;

/// What a relocation of a relocatable file does.
enum Effect {
    Nothing,
    /// Sets the target of the branch that starts this many bytes after it, or on Xtensa the address of a literal.
    Branch(u64),
    /// The same, for A32 code.
    A32Branch,
    /// Stores the symbol's address in this many bytes.
    Absolute(u8),
    /// Stores the distance to the symbol in four bytes.
    Relative,
    /// Stores the distance to the symbol's slot in the global offset table.
    Slot,
    /// Stores the address of that slot. On i386 code counts from the table, which is taken to be at address 0.
    SlotAddress,
    /// Stores the distance to that table.
    Table,
    Unknown,
}

pub fn apply(image: &mut Image) {
    if image.layout.container != Container::Elf {
        return container::relocate(image);
    }
    let file = image.layout.file;
    if !image.layout.is_relocatable() {
        for (place, relocation) in file.dynamic_relocations().into_iter().flatten() {
            apply_dynamic(image, place, &relocation);
        }
        if file.dynamic_symbol_table().is_none() {
            forget_chosen_at_start(image);
        }
        return;
    }
    for region in 0..image.regions.len() {
        let Ok(section) = file.section_by_index(image.regions[region].index) else {
            continue;
        };
        for (offset, relocation) in section.relocations() {
            let place = image.regions[region].start.wrapping_add(offset);
            if apply_static(image, region, place, &relocation).is_none() {
                image.unknown_bytes.insert(place, place.saturating_add(1));
            }
        }
    }
}

/// Decodes the instruction at the start of `code` as it will be once it is relocated. Returns whether it is known.
pub fn decode(image: &Image, code: &[u8], location: Location, out: &mut Instruction) -> bool {
    out.ops.clear();
    out.flow = Flow::Next;
    out.zero_test = None;
    out.loop_end = None;
    if (image.machine.decode)(code, location, out).is_none() {
        return false;
    }
    let addresses = location.address..out.next.address;
    if image.is_relocatable && !addresses.is_empty() {
        if let Some(&target) = image.branch_targets.get(&location.address) {
            retarget(image, out, target);
        } else if image.is_unknown(addresses) {
            return forget_results(out);
        }
    }
    if let Flow::Call(Operand::Constant(target), None) = out.flow {
        push_if_no_call(image, out, target);
    }
    true
}

fn retarget(image: &Image, instruction: &mut Instruction, target: u64) {
    if let Some(end) = &mut instruction.loop_end {
        *end = target;
    }
    instruction.flow = match instruction.flow {
        Flow::Branch(condition, _) => Flow::Branch(condition, image.machine.location(target)),
        Flow::Call(_, link) => Flow::Call(target.into(), link),
        Flow::Jump(_) | Flow::Return(_) => Flow::Jump(target.into()),
        other => {
            if let [Op::Load(_, literal)] = &mut instruction.ops[..] {
                literal.base = target.into();
            }
            other
        }
    };
}

/// A call of the next instruction only pushes. AVR makes small frames so, and i386 finds its own address.
fn push_if_no_call(image: &Image, call: &mut Instruction, target: u64) {
    let machine = image.machine;
    if machine.location(target) != call.next || image.is_function(target) {
        return;
    }
    let top = machine.stack_pointer;
    let bytes = machine.pushed_by_call();
    call.flow = Flow::Next;
    call.add(top, top, -i64::from(bytes));
    call.store(memory(top, 0, bytes as u16), target);
}

/// Makes the results of an instruction with an unknown relocation unknown. Returns whether its flow is still known.
fn forget_results(instruction: &mut Instruction) -> bool {
    for op in &mut instruction.ops {
        match op {
            Op::Copy(to, _) | Op::Compute(to, ..) | Op::Load(to, _) => {
                *op = Op::Copy(*to, Operand::Unknown)
            }
            Op::Store(access, _) => access.base = Operand::Unknown,
            _ => *op = Op::ForgetFlags,
        }
    }
    !matches!(
        instruction.flow,
        Flow::Branch(..) | Flow::Jump(Operand::Constant(_)) | Flow::Call(Operand::Constant(_), _)
    )
}

/// A static program relocates itself too, where it picks among versions of a function such as `memcpy`.
fn forget_chosen_at_start(image: &mut Image) {
    let word = usize::from(image.machine.word);
    for region in &image.regions {
        let words = match region.name {
            name if name.starts_with(".rela.") => 3,
            name if name.starts_with(".rel.") => 2,
            _ => continue,
        };
        for record in region.bytes.chunks_exact(words * word) {
            let place = little_endian(&record[..word]);
            image
                .unknown_bytes
                .insert(place, place.saturating_add(word as u64));
        }
    }
}

fn type_of(relocation: &Relocation) -> Option<elf::RelocationType> {
    match relocation.flags() {
        RelocationFlags::Elf { r_type } => Some(r_type),
        _ => None,
    }
}

fn apply_dynamic(image: &mut Image, place: u64, relocation: &Relocation) {
    let file = image.layout.file;
    let (relative, copy) = match file.architecture() {
        Architecture::X86_64 => (elf::R_X86_64_RELATIVE, elf::R_X86_64_COPY),
        Architecture::I386 => (elf::R_386_RELATIVE, elf::R_386_COPY),
        Architecture::Xtensa => (elf::R_XTENSA_RELATIVE, elf::R_XTENSA_NONE),
        Architecture::Arm => (elf::R_ARM_RELATIVE, elf::R_ARM_COPY),
        Architecture::Aarch64 => (elf::R_AARCH64_RELATIVE, elf::R_AARCH64_COPY),
        _ => (elf::R_RISCV_RELATIVE, elf::R_RISCV_COPY),
    };
    if type_of(relocation) == Some(relative) {
        if !relocation.has_implicit_addend() {
            image.loaded_words.insert(place, relocation.addend() as u64);
        }
        return;
    }
    let mut bytes = u64::from(image.machine.word);
    if let RelocationTarget::Symbol(index) = relocation.target()
        && let Some(Ok(symbol)) = file
            .dynamic_symbol_table()
            .map(|table| table.symbol_by_index(index))
    {
        if type_of(relocation) == Some(copy) {
            bytes = symbol.size();
        } else if relocation.addend() == 0 && symbol.kind() != object::SymbolKind::Tls {
            let address = image.add_external(symbol.name().unwrap_or_default());
            image.loaded_words.insert(place, address);
            return;
        }
    }
    image
        .unknown_bytes
        .insert(place, place.saturating_add(bytes));
}

fn effect(architecture: Architecture, relocation: &Relocation) -> Option<Effect> {
    use Architecture::{Aarch64, Arm, Avr, I386, Riscv32, Riscv64, X86_64, Xtensa};
    Some(match (architecture, type_of(relocation)?) {
        (X86_64, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32)
        | (I386, elf::R_386_PC32 | elf::R_386_PLT32) => Effect::Relative,
        (I386, elf::R_386_GOTPC) => Effect::Table,
        (I386, elf::R_386_GOTOFF) => Effect::Absolute(4),
        (I386, elf::R_386_GOT32 | elf::R_386_GOT32X) => Effect::SlotAddress,
        (Arm, elf::R_ARM_CALL | elf::R_ARM_JUMP24 | elf::R_ARM_PC24 | elf::R_ARM_PLT32) => {
            Effect::A32Branch
        }
        (Avr, elf::R_AVR_CALL | elf::R_AVR_13_PCREL | elf::R_AVR_7_PCREL)
        | (Xtensa, elf::R_XTENSA_SLOT0_OP) => Effect::Branch(0),
        (Xtensa, elf::R_XTENSA_ASM_EXPAND | elf::R_XTENSA_NONE) => Effect::Nothing,
        (
            X86_64,
            elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX,
        ) => Effect::Slot,
        (
            Arm,
            elf::R_ARM_THM_PC22
            | elf::R_ARM_THM_JUMP24
            | elf::R_ARM_THM_JUMP19
            | elf::R_ARM_THM_PC11
            | elf::R_ARM_THM_PC9,
        )
        | (
            Aarch64,
            elf::R_AARCH64_CALL26
            | elf::R_AARCH64_JUMP26
            | elf::R_AARCH64_CONDBR19
            | elf::R_AARCH64_TSTBR14,
        )
        | (
            Riscv32 | Riscv64,
            elf::R_RISCV_BRANCH
            | elf::R_RISCV_JAL
            | elf::R_RISCV_RVC_BRANCH
            | elf::R_RISCV_RVC_JUMP,
        ) => Effect::Branch(0),
        (Riscv32 | Riscv64, elf::R_RISCV_CALL | elf::R_RISCV_CALL_PLT) => Effect::Branch(4),
        (Riscv32 | Riscv64, elf::R_RISCV_RELAX | elf::R_RISCV_ALIGN) | (Arm, elf::R_ARM_V4BX) => {
            Effect::Nothing
        }
        _ if relocation.kind() == RelocationKind::Absolute && relocation.size() >= 32 => {
            Effect::Absolute(relocation.size() / 8)
        }
        _ => Effect::Unknown,
    })
}

fn apply_static(
    image: &mut Image,
    region: usize,
    place: u64,
    relocation: &Relocation,
) -> Option<()> {
    let file = image.layout.file;
    let effect = effect(file.architecture(), relocation)?;
    if matches!(effect, Effect::Nothing) {
        return Some(());
    }
    let RelocationTarget::Symbol(index) = relocation.target() else {
        return None;
    };
    let symbol = file.symbol_by_index(index).ok()?;
    // The linker may pick another definition of a weak symbol.
    let address = if symbol.section_index().is_none() || symbol.is_weak() {
        image.add_external(symbol.name().ok()?)
    } else {
        image
            .section_start(symbol.section_index())
            .wrapping_add(symbol.address())
    };
    let mut target = address.wrapping_add_signed(relocation.addend());
    // A made-up address has no room for the offset of a jump into the middle of a helper.
    if image.external(address).is_some_and(helpers::is_known) {
        target = address;
    }
    let (mut value, bytes) = match effect {
        Effect::Nothing | Effect::Unknown => return None,
        Effect::Branch(after) => {
            if relocation.has_implicit_addend() {
                target = target.wrapping_add(thumb_addend(image, place)?);
            }
            let mode = if symbol.kind() == object::SymbolKind::Text {
                0
            } else {
                image.machine.mode_bits
            };
            let pointer = target >> image.machine.quirks.code_shift;
            image
                .branch_targets
                .insert(place.wrapping_add(after), pointer | mode);
            return Some(());
        }
        Effect::A32Branch => {
            let pointer = target.wrapping_add_signed(a32_addend(image, place)?);
            image.branch_targets.insert(place, pointer);
            return Some(());
        }
        Effect::Absolute(bytes) => (target, bytes),
        Effect::Relative => (target.wrapping_sub(place), 4),
        Effect::Table => (place.wrapping_neg(), 4),
        Effect::SlotAddress => (add_slot(image, address), 4),
        Effect::Slot => {
            let slot = add_slot(image, address).wrapping_add_signed(relocation.addend());
            (slot.wrapping_sub(place), 4)
        }
    };
    // Xtensa's assembler leaves part of an addend in the field, although the relocation has room for it.
    if relocation.has_implicit_addend() || file.architecture() == Architecture::Xtensa {
        value = value.wrapping_add(image.initial(place, bytes)?);
    }
    write(&mut image.regions[region], place, value, bytes)
}

/// Writes the low `bytes` of a value at an address. It gives `None` if they do not fit into the region.
fn write(region: &mut Region, place: u64, value: u64, bytes: u8) -> Option<()> {
    let offset = place.checked_sub(region.start)? as usize;
    let rest = region.bytes.to_mut().get_mut(offset..)?;
    let field = rest.get_mut(..bytes.into())?;
    field.copy_from_slice(value.to_le_bytes().get(..bytes.into())?);
    Some(())
}

/// Makes up a slot of the global offset table that holds `address`, and returns where it is.
fn add_slot(image: &mut Image, address: u64) -> u64 {
    let slot = image.add_external("").wrapping_add(8);
    image.loaded_words.insert(slot, address);
    slot
}

/// The offset from its symbol that an A32 branch holds in its own bytes.
fn a32_addend(image: &Image, place: u64) -> Option<i64> {
    /// The program counter reads as this far after the instruction.
    const AHEAD: i64 = 8;
    let stored = image.initial(place, 3)?;
    Some((sign_extend(stored, 24) << 2) + AHEAD)
}

/// The offset from its symbol that a Thumb branch holds in its own bytes.
fn thumb_addend(image: &Image, place: u64) -> Option<u64> {
    let mut branch = Instruction::default();
    (image.machine.decode)(
        image.code(place),
        image.machine.location(place | 1),
        &mut branch,
    )?;
    match branch.flow {
        Flow::Branch(_, Location { address, .. })
        | Flow::Jump(Operand::Constant(address))
        | Flow::Call(Operand::Constant(address), _) => Some((address & !1).wrapping_sub(place)),
        _ => None,
    }
}
