//! The search for the functions that a user means by a name, which may be partial or misspelt.

use std::borrow::Cow;

use super::clone_suffix::without_clone_suffix;
use super::name::Name;
use super::signature::last_part;

/// How many names are offered in place of a misspelt one.
const MOST_SUGGESTIONS: usize = 3;
/// Only so many bytes of two names are compared, since that takes the product of their lengths.
const MOST_COMPARED: usize = 128;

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
                let brief = name.brief_text();
                brief == wanted
                    || without_template_marks(brief) == wanted
                    || (name.symbol().starts_with(wanted)
                        && without_clone_suffix(name.symbol()) == wanted)
            }
            Naming::Bare => {
                let qualified = without_template_marks(name.brief_text());
                if ends_dotnet_name(&qualified, wanted) {
                    return true;
                }
                match qualified.strip_suffix(wanted) {
                    Some(scopes) => scopes.is_empty() || scopes.ends_with(':'),
                    None => false,
                }
            }
        }
    }
}

/// Whether a qualified name is .NET's `Namespace.Class:Method`, which has one colon.
pub fn is_dotnet_name(qualified: &str) -> bool {
    qualified.contains(':') && !qualified.contains("::")
}

/// Whether `wanted` is the end of such a name, as the JIT or as C# writes it: `Class:Method` or `Class.Method`.
pub fn ends_dotnet_name(qualified: &str, wanted: &str) -> bool {
    if !is_dotnet_name(qualified) {
        return false;
    }
    let dotted = |name: &str| name.replace([':', '+'], ".");
    let qualified = dotted(qualified);
    let scopes = qualified.strip_suffix(&dotted(wanted));
    scopes.is_some_and(|scopes| scopes.is_empty() || scopes.ends_with('.'))
}

fn without_template_marks(brief: &str) -> Cow<'_, str> {
    if brief.contains('<') {
        brief.replace("<>", "").into()
    } else {
        brief.into()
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
    let mut nearest: Vec<(usize, &str)> = Vec::new();
    for name in names.map(Name::brief_text) {
        let farthest = nearest.get(MOST_SUGGESTIONS - 1);
        let limit = farthest.map_or(usize::MAX, |&(distance, _)| distance);
        // The user may have left out the scopes.
        let forms = [name, last_part(name)];
        let distances = forms
            .into_iter()
            .filter_map(|form| edit_distance(form, wanted, limit));
        if let Some(distance) = distances.min()
            && let Err(place) = nearest.binary_search(&(distance, name))
        {
            nearest.insert(place, (distance, name));
            nearest.truncate(MOST_SUGGESTIONS);
        }
    }
    let nearest: Vec<&str> = nearest.into_iter().map(|(_, name)| name).collect();
    nearest.join(", ")
}

/// How far two names are apart. It is `None` where their letters alone show that to be more than `limit`.
fn edit_distance(one: &str, other: &str, limit: usize) -> Option<usize> {
    let one = &one.as_bytes()[..one.len().min(MOST_COMPARED)];
    let other = &other.as_bytes()[..other.len().min(MOST_COMPARED)];
    let mut unmatched = [0_u8; 256];
    for &byte in one {
        unmatched[usize::from(byte)] += 1;
    }
    let mut shared = 0;
    for &byte in other {
        if let Some(left) = unmatched[usize::from(byte)].checked_sub(1) {
            unmatched[usize::from(byte)] = left;
            shared += 1;
        }
    }
    if one.len().max(other.len()) - shared > limit {
        return None;
    }
    Some(strsim::generic_levenshtein(&one.to_vec(), &other.to_vec()))
}

/// Splits `file.c:name`, by which a user picks one of several static functions, into the file and the name.
///
/// Any other text is all name, and has no file.
pub fn split_file(wanted: &str) -> (Option<&str>, &str) {
    let Some((file, name)) = wanted.split_once(':') else {
        return (None, wanted);
    };
    // What follows the last dot of .NET's `Shop.Cart:Total` is a class, and no extension such as `c` or `S`.
    let extension = file.rsplit('.').next().unwrap_or_default();
    let is_class =
        extension.starts_with(char::is_uppercase) && extension.contains(char::is_lowercase);
    let looks_like_file = file.contains('.') && !file.contains(['(', '<', '`']) && !is_class;
    let is_scope_separator = name.starts_with(':');
    if looks_like_file && !is_scope_separator {
        (Some(file), name)
    } else {
        (None, wanted)
    }
}
