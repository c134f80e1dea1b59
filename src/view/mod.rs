//! What a subject offers a presenter. The explorer and the command line both work from these types alone.

mod arrange;
mod column;
mod details;
pub mod figure;
pub mod format;
mod pane;
mod query;
mod table;
mod value;
pub mod write;

pub use arrange::{Arrangement, Cancel, Sort, walk};
pub use column::{Column, Kind, Shown};
pub use details::{Details, Line};
pub use pane::{
    Argument, Command, EXPORTED, Export, Finding, Link, Outcome, Pane, PaneId, Role, Subject, ViewDef, ViewInfo, pane,
};
pub use query::Query;
pub use table::{Emphasis, RowId, Table, View};
pub use value::{Tone, Value};
