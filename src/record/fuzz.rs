//! The parsers of compilers' command lines, as the fuzz targets run them.

use std::path::Path;

use super::command_line::{CommandLine, split_response_file};
use super::database;

pub fn command_line(text: &str) {
    let Some(line) = CommandLine::parse(&split_response_file(text)) else {
        return;
    };
    line.makes_code();
    line.include_folders().count();
    for source in &line.sources {
        line.output_of(source);
    }
}

pub fn database(file: &Path) {
    let _refused = database::read(file);
}
