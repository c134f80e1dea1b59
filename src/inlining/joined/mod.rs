//! One tree for each function, from both sides: debug information says what is in the code, and remarks say why.
//!
//! Neither side is changed or copied. The forest of remarks stays as the compiler told it, since replay files must
//! name calls as it did. `roots` finds the function of the outputs that each of its trees became, `pairing` finds the
//! decision behind each inlined copy, and `trees` and `bytes` answer for both together.

mod bytes;
mod names;
mod pairing;
mod pool;
mod roots;
mod trees;

pub use names::stem;
pub use roots::{Presence, TreeId};
pub use trees::{TreeNode, Trees};
