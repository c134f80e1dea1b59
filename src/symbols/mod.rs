//! Names and source positions: as a producer wrote them, as people read them, and as hashes.
//!
//! Three types answer three questions about a function. A [`Name`] says what it is called. An [`Identity`] says
//! whether two tools that write names differently mean the same function. A [`PairingKey`] says whether a row of one
//! build is about the same thing as a row of another.

mod clone_suffix;
mod decoration;
mod demangle;
mod guid;
mod identity;
mod library;
mod lookup;
mod msvc_size;
mod name;
mod pairing_key;
mod path;
mod position;
pub mod signature;
mod strings;
mod type_words;

pub use clone_suffix::{clone_kind, without_clone_suffix};
pub use decoration::stdcall_bytes;
pub use guid::{canonical, md5_id, parse_id, profile_guid};
pub use identity::Identity;
pub use library::{is_library_code, is_library_function, is_library_name, is_library_path};
pub use lookup::{
    Naming, ends_dotnet_name, is_dotnet_name, most_exactly_named, near_names, split_file,
};
pub use name::Name;
pub use pairing_key::PairingKey;
pub use path::{file_name, file_stem, is_main_file, is_same_file, normalise_path, path_from_end};
pub use position::Position;
pub use strings::{StringId, Strings};
