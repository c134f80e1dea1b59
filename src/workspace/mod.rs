//! From paths to panes, and what spans the panes: the Overview, the finder, the function page, the source view and comparison.

mod annotated;
mod artifacts;
mod builds;
mod comparison;
mod copies;
mod dashboard;
mod doubts;
mod finder;
mod formats;
mod function;
mod large_remarks;
mod load;
mod loaded;
mod overview;
mod project;
mod read_file;
mod recordings;
mod request;
mod settings;
mod source;
pub mod source_files;
mod sources_view;
mod subjects;
mod telltales;
mod unread;
mod watch;
mod watched_paths;

pub use annotated::{NamedFile, SOURCE, open as open_source};
pub use builds::OlderBuilds;
pub use finder::{Candidate, Candidates, Hit, Hits, Pattern, Standing};
pub use function::{FUNCTION, FunctionMatch, find as find_function};
pub use loaded::{Workspace, numbered_panes};
pub use overview::{FINDINGS_VIEW, FUNCTIONS_VIEW, OVERVIEW, SOURCES_VIEW};
pub use request::{BuildInputs, Request, ThemeChoice};
pub use subjects::SubjectOptions;
pub use watch::{Rebuilt, Watcher};
