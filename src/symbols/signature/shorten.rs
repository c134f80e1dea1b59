//! Shorter forms of names and sentences, which fit a width and keep what distinguishes them.
//!
//! Widths are in terminal columns.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::brackets::{collapse, nested_chars};
use super::parts::{Signature, tidy};

/// What stands between the two names in the label of a call.
const CALL_ARROW: &str = " → ";
/// In fewer columns than this, too little is left of each name of a call to show both.
const NARROWEST_CALL: usize = 9;
/// With fewer columns than this, the word in front of a name is not worth keeping.
const SHORTEST_KIND: usize = 6;

/// How much of a list of template arguments or parameters is shown.
#[derive(Clone, Copy)]
enum ListDetail {
    /// `<A<B>>`.
    Whole,
    /// `<A<…>>`.
    Outermost,
    /// `<…>`.
    Elided,
}

/// How much of what follows the parameters is shown.
#[derive(Clone, Copy)]
enum SuffixDetail {
    Whole,
    /// Only `[clone .cold]`, without which a clone would look like its original.
    CloneOnly,
}

/// One way to write a signature. None of them has the return type.
struct Abbreviation {
    template_arguments: ListDetail,
    parameters: ListDetail,
    suffix: SuffixDetail,
}

/// The ways to write a signature, in the order in which they are tried.
const ABBREVIATIONS: [Abbreviation; 6] = [
    // `f<map<K, V>>(list<T>) const`
    Abbreviation {
        template_arguments: ListDetail::Whole,
        parameters: ListDetail::Whole,
        suffix: SuffixDetail::Whole,
    },
    // `f<map<…>>(list<…>) const`
    Abbreviation {
        template_arguments: ListDetail::Outermost,
        parameters: ListDetail::Outermost,
        suffix: SuffixDetail::Whole,
    },
    // `f<map<…>>(…) const`
    Abbreviation {
        template_arguments: ListDetail::Outermost,
        parameters: ListDetail::Elided,
        suffix: SuffixDetail::Whole,
    },
    // `f<map<…>>(…)`
    Abbreviation {
        template_arguments: ListDetail::Outermost,
        parameters: ListDetail::Elided,
        suffix: SuffixDetail::CloneOnly,
    },
    // `f<…>(list<…>)`
    Abbreviation {
        template_arguments: ListDetail::Elided,
        parameters: ListDetail::Outermost,
        suffix: SuffixDetail::CloneOnly,
    },
    // `f<…>(…)`
    Abbreviation {
        template_arguments: ListDetail::Elided,
        parameters: ListDetail::Elided,
        suffix: SuffixDetail::CloneOnly,
    },
];

impl Abbreviation {
    fn apply(&self, signature: &Signature) -> String {
        let mut text = match self.template_arguments {
            ListDetail::Whole => signature.path.to_owned(),
            ListDetail::Outermost => collapse(signature.path, 1, "…"),
            ListDetail::Elided => collapse(signature.path, 0, "…"),
        };
        if let Some(list) = signature.parameters {
            match self.parameters {
                ListDetail::Whole => text += &format!("({list})"),
                ListDetail::Outermost => text += &collapse(&format!("({list})"), 1, "…"),
                ListDetail::Elided if list.is_empty() => text += "()",
                ListDetail::Elided => text += "(…)",
            }
        }
        match self.suffix {
            SuffixDetail::Whole => text += signature.suffix,
            SuffixDetail::CloneOnly => {
                if let Some(start) = signature.suffix.find(" [clone") {
                    text += &signature.suffix[start..];
                }
            }
        }
        text
    }
}

/// Fits a name into `width` columns.
///
/// It gives up the library's inline namespaces and the return type, then tries each of `ABBREVIATIONS`, and then drops
/// outer scopes. The function's own name goes last.
pub fn shorten(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    // A label may also be a sentence, or `caller → callee`. Read as a signature, it would lose its first words as a
    // return type. Such a sentence starts with what matters, so its end is cut.
    if text.ends_with('.') {
        return keep_start(text, width);
    }
    if width >= NARROWEST_CALL
        && let Some((caller, callee)) = text.split_once(CALL_ARROW)
    {
        return shorten_call(caller, callee, width).into();
    }
    shorten_signature(text, width).into()
}

/// Fits `caller → callee` into `width` columns. The callee may have half, or more if the caller needs less.
fn shorten_call(caller: &str, callee: &str, width: usize) -> String {
    let room = width - CALL_ARROW.width();
    let callee_room = room.saturating_sub(caller.width()).max(room / 2);
    let callee = shorten(callee, callee_room);
    let caller = shorten(caller, room - callee.width());
    format!("{caller}{CALL_ARROW}{callee}")
}

/// The first abbreviation of a function's name that fits, or else as much of the last one as fits.
fn shorten_signature(text: &str, width: usize) -> String {
    let tidied = tidy(text);
    let signature = Signature::of(&tidied);
    let mut abbreviated = String::new();
    for abbreviation in &ABBREVIATIONS {
        abbreviated = abbreviation.apply(&signature);
        if abbreviated.width() <= width {
            return abbreviated;
        }
    }
    keep_last_parts(&abbreviated, width)
}

/// Fits a name or a path by dropping whole scopes or folders from its start, and then the end of what is left.
fn keep_last_parts(text: &str, width: usize) -> String {
    // In `InstantiateClass std::vector<…>`, the start of the first word is enough to tell the kind.
    if let Some(blank) = nested_chars(text).find(|nested| nested.is_top_level(' '))
        && let (kind, rest) = text.split_at(blank.offset)
        && kind.chars().all(char::is_alphabetic)
        && rest.width() + SHORTEST_KIND <= width
    {
        return format!("{}{rest}", keep_start(kind, width - rest.width()));
    }
    let mut own_name = text;
    for nested in nested_chars(text) {
        let rest = &text[nested.offset..];
        let is_scope = nested.is_top_level(':') && rest.starts_with("::");
        if is_scope || nested.is_top_level('/') || nested.is_top_level('\\') {
            if rest.width() < width {
                return format!("…{rest}");
            }
            own_name = rest.trim_start_matches([':', '/', '\\']);
        }
    }
    keep_start(own_name, width).into_owned()
}

/// Fits a sentence into `width` columns. The names in it give up their outer scopes before its end is cut.
pub fn shorten_sentence(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width || !text.contains("::") {
        return keep_start(text, width);
    }
    let words: Vec<&str> = text.split(' ').map(without_outer_scopes).collect();
    let sentence = words.join(" ");
    keep_start(&sentence, width).into_owned().into()
}

/// Keeps a name's innermost scope alone: `Pair::get` for `xml::Pair::get`.
fn without_outer_scopes(word: &str) -> &str {
    let Some((offset, separator)) = word.rmatch_indices("::").nth(1) else {
        return word;
    };
    // After a parenthesis the scopes may be a parameter's, and cutting there would lose the function.
    if word[..offset].contains('(') {
        return word;
    }
    &word[offset + separator.len()..]
}

/// Fits `text` into `width` columns by putting an ellipsis in place of its end.
pub fn keep_start(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    if width == 0 {
        return "".into();
    }
    let length = fitting_length(text.chars(), width - 1);
    format!("{}…", &text[..length]).into()
}

/// Fits `text` into `width` columns by putting an ellipsis in place of its start.
pub fn keep_end(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    if width == 0 {
        return "".into();
    }
    let length = fitting_length(text.chars().rev(), width - 1);
    format!("…{}", &text[text.len() - length..]).into()
}

/// The length in bytes of as many of the first `characters` as fit into `width` columns.
fn fitting_length(characters: impl Iterator<Item = char>, width: usize) -> usize {
    let mut columns = 0;
    let mut length = 0;
    for character in characters {
        columns += character.width().unwrap_or(0);
        if columns > width {
            break;
        }
        length += character.len_utf8();
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_keeps_the_distinguishing_part() {
        let name = "void std::vector<Edge*, std::allocator<Edge*> >::_M_realloc_insert<Edge*>(iterator, Edge*&&)";
        assert_eq!(
            shorten(name, 68),
            "std::vector<Edge*, std::allocator<…> >::_M_realloc_insert<Edge*>(…)"
        );
        assert_eq!(shorten(name, 40), "std::vector<…>::_M_realloc_insert<…>(…)");
        assert_eq!(shorten(name, 26), "…::_M_realloc_insert<…>(…)");
        assert_eq!(shorten(name, 30), "…::_M_realloc_insert<…>(…)");
        assert_eq!(shorten("/usr/include/c++/12/map", 14), "…/c++/12/map");
        assert_eq!(
            shorten("ParseFunctionDefinition a.c:3:1", 16),
            "ParseFu… a.c:3:1"
        );
        assert_eq!(shorten(name, 10), "_M_reallo…");
        assert_eq!(
            shorten("strchr is in none of the inputs (called by f).", 18),
            "strchr is in none…"
        );
        assert_eq!(
            shorten("Heap::through_virtual → (indirect call)", 34),
            "through_virtual → (indirect call)"
        );
        assert_eq!(
            shorten_sentence("xml::Pair::get in xml::Node::value", 30),
            "Pair::get in Node::value"
        );
        for width in 0..100 {
            assert!(shorten(name, width).width() <= width);
        }
    }
}
