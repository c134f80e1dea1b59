//! What a subject offers a presenter. The explorer and the command line both work from these types alone.

mod arrange;
mod column;
mod command;
pub mod compare;
mod details;
pub mod figure;
pub mod format;
mod link;
mod page_section;
mod pane;
mod query;
mod rows;
mod subject;
mod table;
mod value;
pub mod write;

pub use arrange::{Arrangement, Cancel, Sort, walk};
pub use column::{Column, Compared, Kind, Need, Shown};
pub use command::{Argument, Command, EXPORTED, Outcome};
pub use details::{Details, Line};
pub use link::{Link, PaneId};
pub use page_section::{IndexColumn, PageSection, RowPosition};
pub use pane::{Pane, pane};
pub use query::{Query, searched_text};
pub use rows::{Emphasis, RowId, View};
pub use subject::{Aligned, Export, Finding, Role, Subject, ViewDef, ViewInfo};
pub use table::Table;
pub use value::{Tone, Value};
