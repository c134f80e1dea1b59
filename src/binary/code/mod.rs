//! The stack use and the calls of each function, read from its machine code.
//!
//! [`analyse`] follows each function's control flow from its entry, and tracks the stack pointer and the registers and
//! stack slots whose values are known. Whatever it cannot account for is a [`Gap`]. If no function that `f` reaches
//! has a gap, and there is no recursion, then `f` needs at most
//!
//! ```text
//! depth(f) = max(f.bytes, the largest of call.depth + depth(call.target) over f.calls)
//! ```
//!
//! That holds for every [`CallKind`]. The files and lines of the results come from [`super::source`].
//!
//! | Files | Their job |
//! | --- | --- |
//! | `image`, `elf`, `container/`, `memory`, `relocate`, `stubs`, `avr`, `helpers`, `tables` | The program's memory, and what is constant in it. |
//! | `ops`, `machine`, `quirks`, `decode/` | Instructions as a few operations that all architectures share. |
//! | `value`, `halves`, `arithmetic`, `join`, `limits`, `state`, `step`, `transfer` | What is known at one point, and what an operation does to it. |
//! | `body`, `worklist`, `walk` | The walk of one function, until nothing changes. |
//! | `control`, `calling`, `probes`, `jumping`, `switch`, `unreached` | Where the walk goes next. |
//! | `order`, `rounds`, `findings` | The walks of all functions, callees first. |
//! | `open_calls`, `arguments`, `vtables`, `taken` | The targets that only the whole program shows. |
//! | `flow/` | The candidates for the calls that stay open. It is a search of its own. |
//! | `analysis`, `trace/`, `vectors`, `avr_nesting` | What can be asked afterwards: the constants that calls pass, and the handlers. |

mod analysis;
mod arguments;
mod arithmetic;
mod avr;
mod avr_nesting;
mod body;
mod calling;
mod container;
mod control;
mod decode;
mod elf;
mod findings;
pub mod flow;
mod halves;
mod helpers;
mod image;
mod join;
mod jumping;
mod limits;
mod machine;
mod memory;
mod open_calls;
mod ops;
mod order;
mod probes;
#[cfg(test)]
mod quirk_tests;
mod quirks;
mod relocate;
mod results;
mod rounds;
mod state;
mod step;
mod stubs;
mod switch;
mod tables;
mod taken;
#[cfg(test)]
mod tests;
pub mod trace;
mod transfer;
mod unreached;
mod value;
mod vectors;
mod vtables;
mod walk;
mod worklist;

pub use self::analysis::{Analysis, analyse};
pub use self::decode::return_address_bytes;
pub use self::results::{Call, CallKind, Found, FunctionCode, Gap, GapKind, Site, Target};
pub use self::vectors::VectorTable;
