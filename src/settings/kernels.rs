//! The description of a kernel: how it creates tasks, and what it saves on their stacks.
//!
//! Those that passlens knows are in `assets/kernels.yaml`, in the form that a settings file uses.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::Deserialize;

use super::Size;
use super::whole::Whole;
use crate::input::yaml;
use crate::lazy::Lazy;

/// A kernel, or a library of threads. Functions are named by their symbols.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Kernel {
    pub name: String,
    /// A program with one of these functions has another kernel.
    #[serde(default)]
    pub unless: Vec<String>,
    #[serde(default)]
    pub creates: BTreeMap<String, Creator>,
    /// The structs that describe tasks, by globs of their symbols.
    #[serde(default)]
    pub tables: BTreeMap<String, TaskTable>,
    #[serde(default)]
    pub attributes: Attributes,
    /// Its own tasks, which are tasks even if their creation is not seen.
    #[serde(default)]
    pub tasks: Vec<String>,
    /// The function that calls each task's, and so has a frame on every task's stack.
    pub runs_under: Option<String>,
    /// The functions that a task returns into. Their addresses are taken, but they are no callbacks.
    #[serde(default)]
    pub exits: Vec<String>,
    /// The functions that leave the main stack for the first task.
    #[serde(default)]
    pub starts: Vec<String>,
    /// The bytes that an interrupt and a switch save on a task's stack, where no port says.
    pub context: Option<Size>,
    /// The first that fits counts.
    #[serde(default)]
    pub ports: Vec<Port>,
}

/// A function that creates a task.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Creator {
    pub entry: Argument,
    /// If given, the argument points to a struct with the value at this place.
    pub entry_at: Option<Field>,
    pub size: Option<Argument>,
    pub size_at: Option<Field>,
    #[serde(default)]
    pub unit: Unit,
    /// The functions whose calls of it do not count.
    #[serde(default)]
    pub except_in: Vec<String>,
    /// It is declared `static`, so that its being local shows no link-time optimization.
    #[serde(default)]
    pub is_static: bool,
}

/// A struct that describes a task, or an array of them.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct TaskTable {
    pub entry_at: Field,
    pub size_at: Option<Field>,
    #[serde(default)]
    pub unit: Unit,
    /// The bytes in each element, if it is an array.
    pub stride: Option<Whole<1>>,
}

/// The functions that change an opaque object with a task's stack size, which is their first argument.
#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(deny_unknown_fields, default)]
pub struct Attributes {
    pub init: Vec<String>,
    pub set_size: BTreeMap<String, Argument>,
    /// These leave the size as it is.
    pub others: Vec<String>,
}

/// The position of an argument, counted from 1.
#[derive(Clone, Copy, Deserialize, PartialEq)]
pub struct Argument(Whole<1, 255>);

impl Argument {
    pub fn index(self) -> u8 {
        (self.0.get() - 1) as u8
    }
}

/// A member of a struct. It lies `word` pointers and `offset` bytes from the start.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(deny_unknown_fields, default)]
pub struct Field {
    word: Whole<0, 65535>,
    offset: Whole<0, 65535>,
    /// By default a function has those of a pointer, and a size has 4.
    pub bytes: Option<Width>,
}

impl Field {
    pub fn offset(self, word: u8) -> u64 {
        u64::from(self.word.get()) * u64::from(word) + u64::from(self.offset.get())
    }
}

/// The bytes in an integer.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(try_from = "Whole<0>")]
pub struct Width(pub u8);

impl TryFrom<Whole<0>> for Width {
    type Error = &'static str;

    fn try_from(bytes: Whole<0>) -> Result<Self, Self::Error> {
        match u8::try_from(bytes.get()) {
            Ok(bytes @ (1 | 2 | 4 | 8)) => Ok(Width(bytes)),
            _ => Err("a member has 1, 2, 4 or 8 bytes"),
        }
    }
}

/// What a stack's size is counted in.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub enum Unit {
    Bytes(NonZeroU32),
    Word,
}

impl Default for Unit {
    fn default() -> Self {
        Unit::Bytes(NonZeroU32::MIN)
    }
}

impl TryFrom<String> for Unit {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text == "word" {
            return Ok(Unit::Word);
        }
        let bytes = text.parse().map(Unit::Bytes);
        bytes.map_err(|_| "a unit is `word` or a number of bytes")
    }
}

impl Unit {
    pub fn bytes(self, word: u8) -> u64 {
        match self {
            Unit::Bytes(bytes) => bytes.get().into(),
            Unit::Word => word.into(),
        }
    }
}

/// What a kernel does on one kind of processor.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Port {
    pub core: Core,
    /// If there are any, the program must have one of these functions.
    #[serde(default)]
    pub with: Vec<String>,
    pub context: Size,
    /// The most bytes of a stack that its task never gets.
    pub unused: Option<Size>,
}

/// A kind of processor, as far as it decides what is saved on a stack.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Core {
    CortexM,
    CortexMFpu,
    Riscv32,
    Riscv32Fpu,
    Riscv64,
    Riscv64Fpu,
    /// The program runs under an operating system, which has stacks of its own for interrupts.
    Hosted,
    Other,
}

/// The kernels that passlens knows by itself.
pub fn built_in() -> &'static [Kernel] {
    static KERNELS: Lazy<Vec<Kernel>> = Lazy::new();
    let text = include_str!("../../assets/kernels.yaml");
    KERNELS
        .get_or_init_serially(|| yaml::parse(text).expect("the built-in kernels are well formed"))
}
