//! What the fuzz targets share.

#[path = "../../it/samples.rs"]
pub mod samples;

use std::sync::{LazyLock, Mutex};

use passlens::fuzz::Inputs;
use tempfile::TempDir;

/// The format, instruction set or parser that this run is for.
pub static KIND: LazyLock<String> =
    LazyLock::new(|| std::env::var("KIND").expect("KIND says what to fuzz; see run.sh"));

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a folder"));

/// Writes a file into a folder of this run's, and returns its path.
pub fn saved(name: &str, bytes: &[u8]) -> String {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).expect("a file");
    path.display().to_string()
}

pub fn folder() -> String {
    FOLDER.path().display().to_string()
}

/// The path of a fixture.
pub fn data(name: &str) -> String {
    format!("{}/../data/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Opens the same arguments again and again, while the file that they name changes.
pub fn explore(arguments: &[String]) {
    static INPUTS: Mutex<Option<Inputs>> = Mutex::new(None);
    // The limit is small, since the fuzzer takes any large allocation for a fault.
    let mut all = vec!["--max-size", "16M"];
    all.extend(arguments.iter().map(String::as_str));
    let mut inputs = INPUTS.lock().expect("no panic so far");
    inputs.get_or_insert_with(|| Inputs::new(&all)).explore();
}
