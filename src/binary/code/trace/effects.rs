//! What the functions do whose code a trace does not follow, but whose writes it knows.

use super::path::Path;
use super::request::Effect;
use super::value::Value;
use crate::binary::code::image::Image;

/// The most bytes whose values are tracked through one copy or fill.
const LONGEST: u64 = 1024;
/// No kernel returns a handle through a later argument.
const MOST_ARGUMENTS: u8 = 8;

/// The C library's functions by which compilers initialize a struct or an array.
pub const LIBRARY_FUNCTIONS: [&str; 11] = [
    "memcpy",
    "__aeabi_memcpy",
    "__aeabi_memcpy4",
    "__aeabi_memcpy8",
    "memset",
    "__aeabi_memset",
    "__aeabi_memset4",
    "__aeabi_memset8",
    "__aeabi_memclr",
    "__aeabi_memclr4",
    "__aeabi_memclr8",
];

/// The effect of one of [`LIBRARY_FUNCTIONS`].
pub fn library_effect(name: &str) -> Effect {
    let fills = |byte, count| Effect::Fills { byte, count };
    match name.trim_end_matches(['4', '8']) {
        "memset" => fills(Some(1), 2),
        "__aeabi_memset" => fills(Some(2), 1),
        "__aeabi_memclr" => fills(None, 1),
        _ => Effect::Copies,
    }
}

pub fn apply(image: &Image, path: &mut Path, effect: Effect) {
    let word = image.machine.word;
    let to = path.argument(image, 0);
    let argument_or_zero = |path: &mut Path, index: Option<u8>| match index {
        Some(index) => path.argument(image, index),
        None => Value::constant(0),
    };
    let is_known = match effect {
        Effect::Nothing => return,
        Effect::WritesHandles(except) => return forget_handles(image, path, except),
        Effect::Sets(index) => {
            let value = argument_or_zero(path, index);
            return path.store(image, to, word.into(), value);
        }
        Effect::Copies => {
            let from = path.argument(image, 1);
            write(image, path, to, 2, |path, offset, bytes| {
                let address = path.offset(image.machine, from, offset);
                path.load(image, address, bytes)
            })
        }
        Effect::Fills { byte, count } => {
            let is_zero = argument_or_zero(path, byte).as_constant() == Some(0);
            let value = if is_zero {
                Value::constant(0)
            } else {
                Value::Unknown
            };
            write(image, path, to, count, |_, _, _| value)
        }
    };
    if !is_known {
        path.forget_memory_after_call(image.machine);
    }
}

fn forget_handles(image: &Image, path: &mut Path, except: Option<u8>) {
    let kept = except.map(|index| path.argument(image, index));
    for index in 0..MOST_ARGUMENTS {
        let pointer = path.argument(image, index);
        if matches!(pointer, Value::Stack(_)) && Some(pointer) != kept {
            path.store(image, pointer, image.machine.word.into(), Value::Unknown);
        }
    }
}

/// Writes as many bytes as the argument `count` says, by words where it can. Returns whether that number is known.
fn write(
    image: &Image,
    path: &mut Path,
    to: Value,
    count: u8,
    value_at: impl Fn(&mut Path, u64, u8) -> Value,
) -> bool {
    let count = path.argument(image, count).as_constant();
    let Some(count) = count.filter(|&count| count <= LONGEST) else {
        return false;
    };
    let word = image.machine.word;
    let mut offset = 0;
    while offset < count {
        let bytes = if count - offset >= word.into() {
            word
        } else {
            1
        };
        let value = value_at(path, offset, bytes);
        let address = path.offset(image.machine, to, offset);
        path.store(image, address, bytes.into(), value);
        offset += u64::from(bytes);
    }
    true
}
