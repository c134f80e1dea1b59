//! Names: as the producer spelled them, as people read them, and as hashes.

mod demangle;
mod guid;
mod identity;
mod name;
mod position;
pub mod signature;
mod strings;

pub use guid::{canonical, md5_id, profile_guid};
pub use identity::{Identity, without_clone_suffix};
pub use name::Name;
pub use position::{Position, normalise_path};
pub use strings::{StringId, Strings};
