//! The search for the functions that a user means by a name, which may be partial or misspelt.

use super::clone_suffix::without_clone_suffix;
use super::name::Name;
use super::signature::last_part;

/// How many names are offered in place of a misspelt one.
const MOST_SUGGESTIONS: usize = 3;

/// How much of a function's name a user gave, from the most exact to the vaguest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Naming {
    /// The symbol: `_ZN3net5Codec6encodeEi`.
    Symbol,
    /// The whole readable name: `net::Codec::encode(int)`.
    Readable,
    /// The name without parameters, template arguments or a clone's suffix: `net::Codec::encode`.
    Qualified,
    /// That name without some or all of its outer scopes: `Codec::encode` or `encode`.
    Bare,
}

impl Naming {
    const MOST_EXACT_FIRST: [Naming; 4] = [
        Naming::Symbol,
        Naming::Readable,
        Naming::Qualified,
        Naming::Bare,
    ];

    /// Whether `wanted` is this form of `name`.
    fn matches(self, name: &Name, wanted: &str) -> bool {
        match self {
            Naming::Symbol => name.symbol() == wanted,
            Naming::Readable => name.readable() == wanted,
            Naming::Qualified => {
                let brief = name.brief();
                brief == wanted
                    || brief.replace("<>", "") == wanted
                    || without_clone_suffix(name.symbol()) == wanted
            }
            Naming::Bare => {
                let qualified = name.brief().replace("<>", "");
                match qualified.strip_suffix(wanted) {
                    Some(scopes) => scopes.is_empty() || scopes.ends_with(':'),
                    None => false,
                }
            }
        }
    }
}

/// The numbers of the items that `wanted` names most exactly, and at least as exactly as `vaguest`.
///
/// Each of `items` is a number with all the names that the item goes by.
pub fn most_exactly_named<'a, N: IntoIterator<Item = &'a Name>>(
    items: impl Iterator<Item = (usize, N)> + Clone,
    wanted: &str,
    vaguest: Naming,
) -> Vec<usize> {
    let mut found = Vec::new();
    for naming in Naming::MOST_EXACT_FIRST {
        for (item, names) in items.clone() {
            if names.into_iter().any(|name| naming.matches(name, wanted)) {
                found.push(item);
            }
        }
        if !found.is_empty() || naming == vaguest {
            break;
        }
    }
    found
}

/// The few names that are most like the misspelt `wanted`, separated by commas for a message.
pub fn near_names<'a>(names: impl Iterator<Item = &'a Name>, wanted: &str) -> String {
    let mut by_distance: Vec<(usize, String)> = names
        .map(Name::brief)
        .map(|name| (edit_distance(&name, wanted), name))
        .collect();
    by_distance.sort();
    by_distance.dedup();
    by_distance.truncate(MOST_SUGGESTIONS);
    let nearest: Vec<String> = by_distance.into_iter().map(|(_, name)| name).collect();
    nearest.join(", ")
}

/// How far `wanted` is from a qualified name, whose scopes the user may have left out.
fn edit_distance(qualified: &str, wanted: &str) -> usize {
    let with_scopes = strsim::levenshtein(qualified, wanted);
    let without_scopes = strsim::levenshtein(last_part(qualified), wanted);
    with_scopes.min(without_scopes)
}

/// Splits `file.c:name`, by which a user picks one of several static functions, into the file and the name.
///
/// Any other text is all name, and has no file.
pub fn split_file(wanted: &str) -> (Option<&str>, &str) {
    let Some((file, name)) = wanted.split_once(':') else {
        return (None, wanted);
    };
    let looks_like_file = file.contains('.') && !file.contains(['(', '<']);
    let is_scope_separator = name.starts_with(':');
    if looks_like_file && !is_scope_separator {
        (Some(file), name)
    } else {
        (None, wanted)
    }
}
