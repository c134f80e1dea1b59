//! Names: as the producer spelled them, as people read them, and as hashes.

mod demangle;
mod guid;
mod identity;
mod name;
mod pairing_key;
mod position;
pub mod signature;
mod strings;

pub use guid::{canonical, md5_id, parse_id, profile_guid};
pub use identity::{Identity, clone_kind, without_clone_suffix};
pub use name::{Name, Naming, most_exactly_named, near_names};
pub use pairing_key::PairingKey;
pub use position::{Position, is_same_file, normalise_path, path_from_end, split_file};
pub use strings::{StringId, Strings};
