//! The parsers of source files and compile commands, as the fuzz targets run them.

use std::path::Path;

use super::conditions::KnownMacros;
use super::database::Database;
use super::directives;

pub fn directives(text: &str) {
    let macros = KnownMacros::default();
    for branch in directives::scan(text).branches.iter() {
        macros.decide(&branch.condition);
    }
}

pub fn database(file: &Path) {
    for command in Database::read(file)
        .iter()
        .flat_map(|database| &database.commands)
    {
        command.defined_macros();
        command.search_flags();
    }
}
