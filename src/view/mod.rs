//! What a subject offers a presenter. The explorer and the command line both work from these types alone.
//!
//! A [`Subject`] is wrapped in a [`Pane`]. A pane has several [`View`]s, each a lazy tree of rows with [`Column`]s,
//! which the subject builds with a [`Table`]. An [`Arrangement`] sorts and filters a view. A [`Command`] makes a new
//! pane from an old one, and a [`Link`] leads from one row to another.

mod arrange;
mod column;
mod command;
pub mod compare;
pub mod dashboard;
mod details;
pub mod figure;
pub mod format;
mod headline;
mod library;
mod link;
pub mod listing;
mod mark;
mod page_section;
mod pane;
mod query;
mod rows;
mod spelling;
mod subject;
pub mod syntax;
mod table;
pub mod timeline;
mod value;
pub mod write;

pub use arrange::{Arrangement, Sort, walk};
pub use column::{Column, Compared, InSentence, Kind, Need, SYMBOL_KEY, Shown};
pub use command::{
    Binding, Command, CommandParser, CommandSource, Outcome, Shortcut, SubjectCommand,
};
pub use details::{Details, Line};
pub use headline::{Headline, Share, ShareMeaning};
pub use library::CodeOwner;
pub use link::{Link, PaneId, ViewLink};
pub use mark::{FileName, Mark, MarkKind, MarkedRow, Prominence};
pub use page_section::{IndexColumn, PageSection, RowPosition};
pub use pane::{NamedPane, Pane, pane};
pub use query::{Query, Term, searched_text};
pub use rows::{Emphasis, RowId, View};
pub use spelling::Spelling;
pub use subject::{Aligned, Export, Fact, FileWriter, Finding, Role, Subject, ViewDef, ViewInfo};
pub use table::Table;
pub use value::{Tone, Value};
