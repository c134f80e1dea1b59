//! Stack frame sizes, and the worst-case depth that they add up to.
//!
//! Readers make records, `join` groups them into functions, `measure` sizes those, `link` resolves their calls, and
//! `depth` finds the heaviest paths.

mod additions;
mod allowances;
mod budgets;
mod build;
mod call_site;
mod candidates;
mod copies;
mod depth;
mod dropped;
mod found;
mod globals;
mod inlined;
mod join;
mod link;
mod listed;
mod loader;
mod lookup;
mod measure;
mod model;
mod omissions;
mod options;
mod picking;
mod pointers;
mod program;
mod reach;
mod read;
mod roots;
mod shown_stack;
mod stale_lists;
mod startup;
mod statements;
mod subject;
mod two_stacks;
mod unreached;
mod unstated;
mod views;
mod wamr;

pub use loader::{FORMATS, loader};
pub use options::Options;
pub use subject::PANE;
pub use views::SUGGESTION;
