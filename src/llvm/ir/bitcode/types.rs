//! A module's type table, with each type spelt as the text spells it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::allowance::Allowance;
use crate::llvm::bitstream::{Block, BlockInfo, Damage, Record};

const NUMENTRY: u64 = 1;
const VOID: u64 = 2;
const INTEGER: u64 = 7;
/// A pointer that names what it points to, as until LLVM 14.
const POINTER: u64 = 8;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const STRUCT_ANON: u64 = 18;
const STRUCT_NAME: u64 = 19;
const FUNCTION: u64 = 21;
const OPAQUE_POINTER: u64 = 25;

/// The types that are written as one fixed word, by their codes.
const KEYWORDS: [(u64, &str); 14] = [
    (VOID, "void"),
    (3, "float"),
    (4, "double"),
    (5, "label"),
    (POINTER, "ptr"),
    (10, "half"),
    (13, "x86_fp80"),
    (14, "fp128"),
    (15, "ppc_fp128"),
    (16, "metadata"),
    (22, "token"),
    (23, "bfloat"),
    (24, "x86_amx"),
    (OPAQUE_POINTER, "ptr"),
];

/// One entry of the table.
pub struct Type {
    /// A function's is written as in `ptr(i64,ptr)`. Equal spellings share their address.
    pub spelling: Arc<str>,
    pub kind: TypeKind,
}

/// What must be known of a type to number values and to read constants.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeKind {
    Void,
    Integer { bits: u64 },
    Function { parameters: usize, has_result: bool },
    Other,
}

/// The types of a module, by their numbers.
#[derive(Default)]
pub struct Types(Vec<Type>);

impl Types {
    pub fn read(
        block: &Block,
        info: &BlockInfo,
        allowance: &mut Allowance,
    ) -> Result<Self, Damage> {
        let mut types = Types::default();
        let mut spellings = FxHashSet::<Arc<str>>::default();
        let mut announced = 0;
        let mut name = None;
        let mut entries = block.entries(info);
        while entries.next_record()? {
            let record = &entries.record;
            match record.code {
                NUMENTRY => announced = entries.field(0)?,
                STRUCT_NAME => name = Some(record.text(0)),
                _ => {
                    let spelling = match name.take() {
                        Some(name) => Some(spell_name(&name)),
                        None => types.spell(record, allowance),
                    };
                    let spelling = spelling.ok_or(entries.damage("a type is not valid"))?;
                    let known = spellings.get(&*spelling).cloned();
                    let spelling = known.unwrap_or_else(|| spelling.into());
                    spellings.insert(spelling.clone());
                    let kind = types.kind_of(record);
                    types.0.push(Type { spelling, kind });
                }
            }
        }
        if types.0.len() as u64 != announced {
            return Err(block.damage("the number of types is wrong"));
        }
        Ok(types)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, number: u64) -> Option<&Type> {
        self.0.get(usize::try_from(number).ok()?)
    }

    pub fn kind(&self, number: u64) -> Option<TypeKind> {
        Some(self.get(number)?.kind)
    }

    fn kind_of(&self, record: &Record) -> TypeKind {
        match (record.code, &record.fields[..]) {
            (VOID, _) => TypeKind::Void,
            (INTEGER, &[bits]) => TypeKind::Integer { bits },
            (FUNCTION, &[_, result, ref parameters @ ..]) => TypeKind::Function {
                parameters: parameters.len(),
                has_result: self.kind(result) != Some(TypeKind::Void),
            },
            _ => TypeKind::Other,
        }
    }

    /// Every pointer is `ptr`, as it is for an LLVM that loads an older module.
    fn spell(&self, record: &Record, allowance: &mut Allowance) -> Option<String> {
        let mut list = |numbers: &[u64], separator: &str| {
            let mut spellings = Vec::new();
            for &number in numbers {
                let spelling = &*self.get(number)?.spelling;
                allowance.spend(spelling.len())?;
                spellings.push(spelling);
            }
            Some(spellings.join(separator))
        };
        Some(match (record.code, &record.fields[..]) {
            (INTEGER, [bits]) => format!("i{bits}"),
            (ARRAY, &[length, element]) => format!("[{length} x {}]", list(&[element], "")?),
            (VECTOR, &[length, element]) => format!("<{length} x {}>", list(&[element], "")?),
            (VECTOR, &[length, element, _is_scalable]) => {
                format!("<vscale x {length} x {}>", list(&[element], "")?)
            }
            (STRUCT_ANON, [0]) => "{}".to_owned(),
            (STRUCT_ANON, [0, members @ ..]) => format!("{{ {} }}", list(members, ", ")?),
            (STRUCT_ANON, [_is_packed, members @ ..]) => {
                format!("<{{ {} }}>", list(members, ", ")?)
            }
            (FUNCTION, &[is_variadic, result, ref parameters @ ..]) => {
                let more = match (is_variadic, parameters) {
                    (0, _) => "",
                    (_, []) => "...",
                    _ => ",...",
                };
                format!("{}({}{more})", list(&[result], "")?, list(parameters, ",")?)
            }
            (code, _) => match KEYWORDS.iter().find(|(known, _)| *known == code) {
                Some((_, keyword)) => (*keyword).to_owned(),
                // A struct without a name, or a new kind of type. It only needs to differ from the others.
                None => format!("%{}", self.0.len()),
            },
        })
    }
}

fn spell_name(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    if name.bytes().all(is_plain) {
        format!("%{name}")
    } else {
        format!("%\"{name}\"")
    }
}
