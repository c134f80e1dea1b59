//! What a subject offers a presenter. The explorer and the command line both work from these types alone.

mod arrange;
mod column;
pub mod compare;
mod details;
pub mod figure;
pub mod format;
mod joining;
mod pane;
mod query;
mod rows;
mod table;
mod value;
pub mod write;

pub use arrange::{Arrangement, Cancel, Sort, walk};
pub use column::{Column, Compared, Kind, Need, Shown};
pub use details::{Details, Line};
pub use joining::{Digest, Joining, Locating};
pub use pane::{
    Aligned, Argument, Command, EXPORTED, Export, Finding, Link, Outcome, Pane, PaneId, Role, Subject, ViewDef,
    ViewInfo, pane,
};
pub use query::Query;
pub use rows::{Emphasis, RowId, View};
pub use table::Table;
pub use value::{Tone, Value};
