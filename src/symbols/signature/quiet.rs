//! The parts of a long name that may be skipped in reading, and the word by which two names differ.

use std::ops::Range;

use super::brackets::nested_chars;
use super::parts::Signature;

/// The byte ranges of a label that are not what it is known by: scopes, folders and lists of arguments.
///
/// The label may be several words, such as `InstantiateClass std::vector<int>` or `parse → read`.
pub fn quiet_parts(label: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut word_start = 0;
    let mut list_start = None;
    for nested in nested_chars(label) {
        let offset = nested.offset;
        if nested.is_top_level(' ') {
            word_start = offset + 1;
        } else if nested.is_top_level('<') || nested.is_top_level('(') {
            // A bracket that starts a part is itself the name, as in `(indirect call)` and `f::<lambda>`.
            let follows_name = offset > word_start && !label[..offset].ends_with(':');
            list_start = follows_name.then_some(offset);
        } else if nested.is_top_level('>') || nested.is_top_level(')') {
            parts.extend(list_start.take().map(|start| start..offset + 1));
        } else if (nested.is_top_level('/') && is_path(&label[word_start..]))
            || (nested.is_top_level(':') && label[..offset].ends_with(':'))
        {
            parts.push(word_start..offset + 1);
        }
    }
    parts.extend(list_start.map(|start| start..label.len()));
    parts
}

/// Whether the first word of `text` is a path, unlike `Prologue/Epilogue`.
fn is_path(text: &str) -> bool {
    let word = text.split(' ').next().unwrap_or_default();
    word.starts_with('/') || word.contains('.')
}

/// As [`quiet_parts`], for what is known to be one function. Its return type and its qualifiers are quiet too.
pub fn quiet_parts_of_function(name: &str) -> Vec<Range<usize>> {
    let mut parts = quiet_parts(name);
    let signature = Signature::of(name);
    if signature.parameters.is_none() || name.contains('→') || signature.path.ends_with(' ') {
        return parts;
    }
    parts.push(0..name.find(signature.path).unwrap_or(0));
    // Without `[clone .cold]` a clone would look like its original.
    let qualifiers = signature
        .suffix
        .find("[clone")
        .unwrap_or(signature.suffix.len());
    let suffix_start = name.len() - signature.suffix.len();
    parts.push(suffix_start..suffix_start + qualifiers);
    parts
}

/// The word or sign in `name` at which it parts from the most similar of `others`.
///
/// `None` if it equals them all, or is only the start of that one.
pub fn distinguishing_word<'a>(name: &'a str, others: &[&str]) -> Option<&'a str> {
    let shared_length = |other: &&str| {
        let pairs = name.bytes().zip(other.bytes());
        pairs.take_while(|(own, other)| own == other).count()
    };
    let rivals = others.iter().copied().filter(|other| *other != name);
    let parting = name.floor_char_boundary(rivals.map(|other| shared_length(&other)).max()?);
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let start = name[..parting].trim_end_matches(is_in_word).len();
    let mut rest = name[start..].trim_start_matches([' ', ',', '<', '(']);
    // The scopes in front of a type say less than its own name.
    loop {
        rest = rest.trim_start_matches("{anon}::");
        let length = rest.len() - rest.trim_start_matches(is_in_word).len();
        match rest[length..].strip_prefix("::") {
            Some(inner) => rest = inner,
            None if length > 0 => return Some(&rest[..length]),
            None => break,
        }
    }
    let signs = rest.len() - rest.trim_start_matches(['&', '*']).len();
    (signs > 0).then(|| &rest[..signs])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loud(text: &str, quiet: &[Range<usize>]) -> String {
        let is_loud = |offset: &usize| !quiet.iter().any(|part| part.contains(offset));
        let characters = text.char_indices().filter(|(offset, _)| is_loud(offset));
        characters.map(|(_, character)| character).collect()
    }

    #[test]
    fn a_label_is_known_by_its_last_part() {
        for (label, known_by) in [
            ("Source /usr/include/c++/12/vector", "Source vector"),
            (
                "InstantiateClass std::map<int, a::B>",
                "InstantiateClass map",
            ),
            ("Heap::get(int) → (indirect call)", "get → (indirect call)"),
            ("std::map<…>::operator[](…)", "operator[]"),
            ("src/main.cpp:33:1", "main.cpp:33:1"),
        ] {
            assert_eq!(loud(label, &quiet_parts(label)), known_by);
        }
    }

    #[test]
    fn a_function_is_known_by_its_own_name() {
        for (name, known_by) in [
            ("unsigned int net::Ring<T>::drain(char*) const", "drain"),
            ("parse(int) [clone .cold]", "parse[clone .cold]"),
            ("fib (stub)", "fib (stub)"),
        ] {
            assert_eq!(loud(name, &quiet_parts_of_function(name)), known_by);
        }
    }

    #[test]
    fn instances_are_told_apart_where_they_part() {
        let names = [
            "v<db::Edge*>::add(int)",
            "v<std::pair<int, int>>::add(int)",
            "v<db::Edge*>::add(long)",
        ];
        let words = names.map(|name| distinguishing_word(name, &names));
        assert_eq!(words, [Some("int"), Some("pair"), Some("long")]);
        assert_eq!(distinguishing_word("f(int)", &["f(int)"]), None);
    }
}
