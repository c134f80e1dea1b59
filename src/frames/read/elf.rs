//! ELF files, linked or relocatable: sizes from `.stack_sizes` and the unwind tables, calls from the code.
//!
//! `.stack_sizes` is packed pairs of an address and a ULEB128 size. A function with a dynamic frame has no pair.

use std::sync::Arc;

use object::{Architecture, Object, ObjectSection};

use crate::binary::code::{self, Callee};
use crate::binary::functions::Layout;
use crate::binary::{elf, unwind};
use crate::frames::model::{Binding, Call, Evidence, Record, Target};
use crate::input::{Cursor, Fault, FileLocation, Log};
use crate::symbols::{Name, Position};

/// rustc and LTO name a unit of their own instead, such as `app.6d81b68c-cgu.0` or `ld-temp.o`.
fn is_source(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| {
        extension != "o" && extension.starts_with(char::is_alphabetic)
    })
}

pub fn read(object: &elf::Object, log: &mut Log) -> Result<Vec<Record>, Fault> {
    let file = &object.file;
    let (layout, source) = (Layout::new(file), Arc::from(object.path));
    if layout.functions.is_empty() && !layout.is_relocatable() {
        return Err(Fault::file(
            "it is stripped, and has no function symbols; give the file from before `strip`, or link without -s",
        ));
    }
    if file.symbols().next().is_none() && !layout.is_relocatable() {
        log.warn(
            FileLocation::File,
            "it is stripped, so only its exported functions are known; give the file from before `strip`",
        );
    }
    let (unwound, evidence) = (
        unwind::frames(&layout),
        if layout.is_relocatable() {
            Evidence::Object
        } else {
            Evidence::Linked
        },
    );
    let return_address = Some(
        [(Architecture::X86_64, 8), (Architecture::I386, 4)]
            .iter()
            .find(|known| known.0 == file.architecture())
            .map_or(0, |known| known.1),
    );
    let record = |(index, function): (usize, &crate::binary::functions::Function)| {
        let call = |(offset, callee): (u64, Callee)| {
            let target = match callee {
                Callee::Function(other) => Target::Sibling(other as isize - index as isize),
                Callee::Symbol(name) => Target::Symbol(Name::new(name)),
                Callee::Unnamed(address) => {
                    Target::Symbol(Name::new(&format!("code at {address:#x}")))
                }
                Callee::Indirect => Target::Indirect,
            };
            Call {
                target,
                at: Some(Err(offset)),
            }
        };
        Record {
            aliases: function.names[1..]
                .iter()
                .map(|name| Name::new(name))
                .collect(),
            binding: if function.is_local {
                Binding::Local
            } else if function.is_weak {
                Binding::Weak
            } else {
                Binding::Strong
            },
            position: function
                .file
                .filter(|file| is_source(file))
                .map(|file| Position::new(file, 0, 0)),
            unwound: unwound.get(&index).copied(),
            calls: code::calls(&layout, index).map(|calls| calls.into_iter().map(call).collect()),
            return_address,
            ..Record::new(Name::new(function.names[0]), None, evidence, &source)
        }
    };
    let mut records: Vec<Record> = layout.functions.iter().enumerate().map(record).collect();
    for section in file
        .sections()
        .filter(|section| section.name() == Ok(".stack_sizes"))
    {
        let (mut cursor, width) = (
            Cursor::new(section.data().unwrap_or_default()),
            if file.is_64() { 8 } else { 4 },
        );
        while cursor.remaining() > 0 {
            let offset = cursor.offset as u64;
            let Ok((stored, bytes)) = cursor
                .integer(width)
                .and_then(|stored| Ok((stored, cursor.uleb128()?)))
            else {
                log.warn(
                    FileLocation::File,
                    "its .stack_sizes section ends within a record",
                );
                break;
            };
            let stored = if file.is_little_endian() {
                stored
            } else {
                stored.swap_bytes() >> (64 - 8 * width)
            };
            let function = layout
                .pointer(section.index(), offset, stored)
                .and_then(|at| layout.function_starting_at(at));
            function
                .into_iter()
                .for_each(|index| records[index].bytes = Some(bytes));
        }
    }
    if !records.is_empty() && records.iter().all(|record| record.calls.is_none()) {
        log.warn(
            FileLocation::File,
            format!(
                "its code ({:?}) cannot be decoded, so its calls are unknown; x86-64, Thumb, AArch64 and RISC-V can",
                file.architecture()
            ),
        );
    }
    log.records += records.len();
    Ok(records)
}
