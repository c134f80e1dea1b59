//! Runs compilers: a recording of a build, and trials on it. Nothing else in passlens starts a compiler.
//!
//! A C or C++ build is recorded in two steps. Its commands are gathered, from `database` or by `stand_in`, and then
//! `batch` compiles each unit again into the recording. cargo is run itself, with `rustc` wrapped. A `trial` is a
//! recording in which some units have other flags or follow a replay file.

mod batch;
mod cargo;
mod command_line;
mod compile;
mod compilers;
mod crates;
mod database;
mod flags;
mod folder;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod inputs;
mod native;
mod precompiled;
mod process;
pub mod requests;
mod rewrite;
mod rustc;
mod seen;
mod selection;
mod stand_in;
mod trial;
mod tried;
mod units;
mod words;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

pub use batch::Jobs;
pub use cargo::record as record_cargo;
pub use flags::{CLANG_FLAGS, DOTNET_ENVIRONMENT, GCC_FLAGS, RUSTC_FLAGS};
pub use folder::{Folder, Recorded};
pub use native::{Options, record_command, record_database};
pub use selection::{RowPlace, change_in_code, flips_of, units_of};
pub use stand_in::StandIns;
pub use trial::{TrialPlan, Wish};
pub use tried::Tried;
pub use units::chosen as chosen_units;
pub use words::{join_words, shell_line, split_flags};

/// Does a compiler's job, if a build has started passlens under a compiler's name. The program's name comes first.
pub fn stand_in_if_called_so(arguments: &[OsString]) -> Option<ExitCode> {
    let (program, arguments) = arguments.split_first()?;
    let name = Path::new(program).file_name()?.to_str()?;
    if name == rustc::WRAPPER {
        return Some(rustc::wrap(arguments));
    }
    stand_in::is_stood_in_for(name).then(|| stand_in::stand_in(name, arguments))
}
