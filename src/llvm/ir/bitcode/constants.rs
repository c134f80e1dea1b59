//! The values of a module or a function that are not computed by an instruction.

use super::types::{TypeKind, Types};
use crate::llvm::bitstream::{Block, BlockInfo, Damage};
use crate::llvm::ir::IrFunctionId;

const SETTYPE: u64 = 1;
const NULL: u64 = 2;
const INTEGER: u64 = 4;
const CE_CAST: u64 = 11;
const INLINEASM_OLD3: u64 = 28;
const INLINEASM: u64 = 30;

const CAST_BITCAST: u64 = 11;

/// What a value number stands for, as far as calls and metadata need to know.
#[derive(Clone, Copy)]
pub enum Value {
    Function(IrFunctionId),
    /// A variable, an alias or an ifunc, by its index in `Globals::others`.
    OtherGlobal(usize),
    /// The value with this number, as another type of pointer. Only LLVM 14 and older need that.
    Bitcast(u64),
    Assembly,
    /// An `i64`, as stack ids and sizes are.
    Wide(u64),
    /// An integer of any other type.
    Narrow(u64),
    /// An argument, the result of an instruction, or any other constant.
    Other,
}

/// Appends the values of a CONSTANTS block.
pub fn read(
    block: &Block,
    info: &BlockInfo,
    types: &Types,
    values: &mut Vec<Value>,
) -> Result<(), Damage> {
    let mut kind = TypeKind::Integer { bits: 32 };
    let mut entries = block.entries(info);
    while entries.next_record()? {
        let value = match (entries.record.code, &entries.record.fields[..]) {
            (SETTYPE, _) => {
                let set = types.kind(entries.field(0)?);
                kind = set.ok_or(entries.damage("a constant has no type"))?;
                continue;
            }
            (NULL, _) => integer(kind, 0),
            (INTEGER, &[rotated]) => integer(kind, with_sign(rotated)),
            (CE_CAST, &[CAST_BITCAST, _, operand]) => Value::Bitcast(operand),
            (INLINEASM | INLINEASM_OLD3, _) => Value::Assembly,
            _ => Value::Other,
        };
        values.push(value);
    }
    Ok(())
}

fn integer(kind: TypeKind, value: u64) -> Value {
    match kind {
        TypeKind::Integer { bits: 64 } => Value::Wide(value),
        TypeKind::Integer { .. } => Value::Narrow(value),
        _ => Value::Other,
    }
}

/// `decodeSignRotatedValue`: the lowest bit is the sign, and "minus zero" is the lowest number.
fn with_sign(rotated: u64) -> u64 {
    match rotated {
        1 => i64::MIN as u64,
        _ if rotated & 1 == 1 => (rotated >> 1).wrapping_neg(),
        _ => rotated >> 1,
    }
}
