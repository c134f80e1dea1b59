//! Where a linked file says that its stacks start: its entry, its handlers and its tasks.

use std::sync::Arc;

use super::call_site::CallSite;
use crate::binary::functions::ObjectFunctionId;
use crate::error::Error;
use crate::settings::StatedBudget;

/// A larger value of a symbol is an address.
const LARGEST_STACK: u64 = 16 << 20;

/// What was found in one linked file. Its functions are numbered as its records are.
#[derive(Debug, Default)]
pub struct Startup {
    pub entry: Option<ObjectFunctionId>,
    /// `None` where interrupts do not use the entry's stack, or none were found.
    pub interrupts: Option<Interrupts>,
    /// The processor runs handlers on a main stack, whether or not that was found.
    pub has_main_stack: bool,
    /// What the processor pushes before it runs a handler.
    pub frame_bytes: u64,
    pub tasks: Vec<Creation>,
    pub scheduler: Option<Scheduler>,
    pub doubts: Vec<Doubt<ObjectFunctionId>>,
    pub symbols: DataSymbols,
}

/// The handlers that run on the main stack.
#[derive(Debug, Default)]
pub struct Interrupts {
    /// One for each vector.
    pub handlers: Vec<Handler>,
    /// The main stack's size, if a symbol with a usual name gives it.
    pub budget: Option<StatedBudget>,
    /// The processor masks interrupts in a handler, and none allows them again.
    pub never_nest: bool,
}

/// The function of one vector.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub function: ObjectFunctionId,
    /// It only waits for ever, as the default for unused vectors does.
    pub halts: bool,
}

/// What the kernels of a program put on every task's stack.
#[derive(Clone, Debug, Default)]
pub struct Scheduler {
    /// `None` if it is not known for this processor.
    pub context: Option<u64>,
    /// The most bytes of a stack that its task never gets.
    pub unused: u64,
    pub runs_under: Option<ObjectFunctionId>,
    /// The functions that a task returns into.
    pub exits: Vec<ObjectFunctionId>,
    /// The settings file describes one of the kernels.
    pub is_stated: bool,
}

/// One creation of a task.
#[derive(Clone, Debug)]
pub struct Creation<F = ObjectFunctionId> {
    pub function: F,
    pub size: StackSize,
    pub kernel: Arc<str>,
    /// The call. A task from a table of the kernel's has none.
    pub place: Option<CodePlace<F>>,
}

/// The size that a task is created with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StackSize {
    Bytes(u64),
    /// It is left to the kernel.
    Default,
    /// It is read from a variable, which starts with this many bytes.
    Variable(u64),
    Unknown,
}

impl StackSize {
    pub fn constant(self) -> Option<u64> {
        match self {
            StackSize::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }
}

/// A place in a function.
#[derive(Clone, Debug, PartialEq)]
pub struct CodePlace<F> {
    pub function: F,
    pub site: Option<CallSite>,
}

/// A reason why a program may have tasks or handlers besides those that were found.
#[derive(Clone, Debug)]
pub struct Doubt<F> {
    pub kind: DoubtKind,
    pub place: CodePlace<F>,
}

/// What a [`Doubt`] is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DoubtKind {
    /// The function of a task is no constant.
    UnknownTask,
    /// The address of a creating function is taken.
    CreatorTaken,
    /// The kernel went through link-time optimization, and no debug information says where its calls went.
    Optimized,
    /// The vector with this number points to code that has no symbol.
    UnnamedHandler(u64),
}

/// A symbol that is no function.
#[derive(Debug)]
pub struct DataSymbol {
    pub name: Box<str>,
    pub value: u64,
    /// It is 0 for one that a linker script defines.
    pub size: u64,
    pub is_absolute: bool,
}

/// The symbols that a budget can name.
#[derive(Debug, Default)]
pub struct DataSymbols(pub Vec<DataSymbol>);

impl DataSymbols {
    pub fn bytes(&self, budget: &StatedBudget) -> Result<u64, Error> {
        let bytes = match budget {
            StatedBudget::Bytes(bytes) => return Ok(*bytes),
            StatedBudget::Span { top, bottom } => {
                self.get(top)?.value.checked_sub(self.get(bottom)?.value)
            }
            StatedBudget::Symbol(name) => match self.get(name)? {
                symbol if symbol.size > 0 => Some(symbol.size),
                symbol => {
                    Some(symbol.value).filter(|&value| symbol.is_absolute && value <= LARGEST_STACK)
                }
            },
        };
        bytes.filter(|&bytes| bytes > 0).ok_or_else(|| {
            Error::new(format!(
                "`{budget}` is no size; for the room between two addresses write `TOP - BOTTOM`"
            ))
        })
    }

    fn get(&self, name: &str) -> Result<&DataSymbol, Error> {
        let mut found = self.0.iter().filter(|symbol| *symbol.name == *name);
        match (found.next(), found.next()) {
            (Some(symbol), None) => Ok(symbol),
            (Some(_), Some(_)) => Err(Error::new(format!("several symbols are named `{name}`"))),
            (None, _) => Err(Error::new(format!(
                "`{name}` is not a size such as 4096, 4K or 0x1000, nor a symbol of the linked file"
            ))),
        }
    }
}
