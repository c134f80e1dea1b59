//! Takes readable C++ and Rust names apart, and shortens them so that what tells them apart survives.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Calls `visit(index, character, depth)`, where a bracket counts as outside of what it encloses.
/// The symbol of an `operator` is reported at its own depth, as `_`, since `operator<` opens nothing.
fn walk(text: &str, mut visit: impl FnMut(usize, char, usize)) {
    let mut depth = 0usize;
    let mut operator_end = 0;
    for (index, character) in text.char_indices() {
        if index >= operator_end && text[..index].ends_with("operator") {
            operator_end = index + operator_length(&text[index..]);
        }
        match character {
            _ if index < operator_end => visit(index, '_', depth),
            '>' if text[..index].ends_with('-') => visit(index, '_', depth),
            '<' | '(' | '[' | '{' => {
                visit(index, character, depth);
                depth += 1;
            }
            '>' | ')' | ']' | '}' => {
                depth = depth.saturating_sub(1);
                visit(index, character, depth);
            }
            _ => visit(index, character, depth),
        }
    }
}

fn operator_length(rest: &str) -> usize {
    const BRACKETS: [&str; 13] = [
        "()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">",
    ];
    match BRACKETS.iter().find(|symbol| rest.starts_with(**symbol)) {
        // Demanglers write `operator< <T>`.
        Some(symbol) => symbol.len() + usize::from(rest[symbol.len()..].starts_with(" <")),
        // `operator new[]`, `operator unsigned long`.
        None if rest.starts_with(' ') => rest.find(['(', '<']).unwrap_or(rest.len()),
        None => 0,
    }
}

/// A readable name in parts.
pub struct Signature<'a> {
    /// Qualified, with template arguments and without return type.
    pub path: &'a str,
    /// Between the parentheses.
    pub parameters: Option<&'a str>,
    /// Qualifiers, `[with T = int]`, `[clone .cold]`.
    pub suffix: &'a str,
}

impl<'a> Signature<'a> {
    pub fn of(text: &'a str) -> Self {
        let (mut open, mut group, mut spaces) = (0, None, Vec::new());
        walk(text, |index, character, depth| match (character, depth) {
            ('(', 0) => open = index,
            // `(anonymous namespace)::f` and `f(int)::<lambda>` are scopes.
            (')', 0) if open > 0 && !text[index + 1..].starts_with("::") => {
                group = Some((open, index))
            }
            (' ', 0) => spaces.push(index),
            _ => {}
        });
        let Some((open, close)) = group else {
            return Signature {
                path: text,
                parameters: None,
                suffix: "",
            };
        };
        let is_qualifier =
            |space: usize| text[space..].starts_with(" const::") || space + 1 == open;
        let start = spaces
            .iter()
            .rfind(|&&space| space < open && !is_qualifier(space))
            .map_or(0, |space| space + 1);
        let path = text[start..open].trim_start_matches(['*', '&']);
        Signature {
            path,
            parameters: text.get(open + 1..close),
            suffix: &text[close + 1..],
        }
    }
}

/// The items of a comma-separated list of types.
pub fn split_list(list: &str) -> Vec<&str> {
    let (mut items, mut start) = (Vec::new(), 0);
    walk(list, |index, character, depth| {
        if character == ',' && depth == 0 {
            items.push(&list[start..index]);
            start = index + 1;
        }
    });
    items.extend(Some(&list[start..]).filter(|last| !last.is_empty()));
    items
}

/// What follows the last `::` that is not within brackets.
pub fn last_part(path: &str) -> &str {
    let mut start = 0;
    walk(path, |index, character, depth| {
        if character == ':' && depth == 0 && path[..index].ends_with(':') {
            start = index + 1;
        }
    });
    &path[start..]
}

/// Replaces what lies more than `keep` levels deep in `<>` or `()` with `mark`.
fn collapse(text: &str, keep: usize, mark: &str) -> String {
    let mut out = String::new();
    let mut hidden_from = None;
    walk(text, |index, character, depth| {
        if hidden_from.is_some_and(|level| depth > level) {
            return;
        }
        hidden_from = None;
        out.extend(text[index..].chars().next());
        // A bracket that starts a path part is the name itself: `<T as Trait>::f`, `f::<lambda>`.
        let follows_name = text[..index].ends_with(|c: char| !matches!(c, ':' | ' ' | '<' | '('))
            || text[..index].ends_with("< ");
        let is_empty = text[index..]
            .get(1..)
            .is_some_and(|rest| rest.starts_with([')', '>']));
        if matches!(character, '<' | '(') && depth >= keep && follows_name && !is_empty {
            hidden_from = Some(depth);
            out.push_str(mark);
        }
    });
    out
}

/// Drops the C++ library's inline namespaces, and gives the anonymous one a single, short spelling.
pub fn tidy(readable: &str) -> String {
    let noise = [
        ("__cxx11::", ""),
        ("__1::", ""),
        ("[abi:cxx11]", ""),
        ("(anonymous namespace)", "{anon}"),
        ("{anonymous}", "{anon}"),
    ];
    noise.iter().fold(readable.to_owned(), |text, (from, to)| {
        if text.contains(from) {
            text.replace(from, to)
        } else {
            text
        }
    })
}

/// `std::vector<>::push_back` for any instantiation of it.
pub fn without_arguments(path: &str) -> String {
    collapse(path, 0, "")
}

/// The qualified name alone: `std::vector<>::push_back`.
pub fn brief(readable: &str) -> String {
    without_arguments(Signature::of(&tidy(readable)).path)
}

/// Fits a name into `width` columns. It gives up, in turn: the library's inline namespaces, the return type, nested
/// and then all template arguments, parameters, and outer scopes. The function's own name goes last.
pub fn shorten(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    // Rows of names have sentences and calls among them, whose first words are no return type.
    if text.ends_with('.') {
        return keep_start(text, width);
    }
    if let Some((caller, callee)) = text.split_once(" → ").filter(|_| width > 8) {
        let callee = shorten(
            callee,
            (width - 3)
                .saturating_sub(caller.width())
                .max((width - 3) / 2),
        );
        return format!("{} → {callee}", shorten(caller, width - 3 - callee.width())).into();
    }
    let tidy = tidy(text);
    let Signature {
        path,
        parameters,
        suffix,
    } = Signature::of(&tidy);
    let clone = suffix.find(" [clone").map_or("", |at| &suffix[at..]);
    let full = parameters.map_or(String::new(), |list| format!("({list})"));
    let elided = parameters.map_or("", |list| if list.is_empty() { "()" } else { "(…)" });
    let steps: [&dyn Fn() -> String; 6] = [
        &|| format!("{path}{full}{suffix}"),
        &|| {
            format!(
                "{}{}{suffix}",
                collapse(path, 1, "…"),
                collapse(&full, 1, "…")
            )
        },
        &|| format!("{}{elided}{suffix}", collapse(path, 1, "…")),
        &|| format!("{}{elided}{clone}", collapse(path, 1, "…")),
        &|| {
            format!(
                "{}{}{clone}",
                collapse(path, 0, "…"),
                collapse(&full, 1, "…")
            )
        },
        &|| format!("{}{elided}{clone}", collapse(path, 0, "…")),
    ];
    let mut shortest = String::new();
    for step in steps {
        shortest = step();
        if shortest.width() <= width {
            return shortest.into();
        }
    }
    let last_part = shortest.rsplit([':', '/']).next().unwrap_or_default();
    if last_part.width() < width {
        keep_end(&shortest, width)
    } else {
        keep_start(last_part, width)
    }
    .into_owned()
    .into()
}

/// Fits a sentence into `width` columns. The names in it give up their outer scopes before its end is cut.
pub fn shorten_sentence(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width || !text.contains("::") {
        return keep_start(text, width);
    }
    let scoped = |word: &'_ str| match word
        .rmatch_indices("::")
        .nth(1)
        .filter(|(at, _)| !word[..*at].contains('('))
    {
        Some((at, _)) => word[at + 2..].to_owned(),
        None => word.to_owned(),
    };
    keep_start(
        &text.split(' ').map(scoped).collect::<Vec<_>>().join(" "),
        width,
    )
    .into_owned()
    .into()
}

pub fn keep_start(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let mut kept: String = fitting(text.chars(), width).collect();
    kept.extend((width > 0).then_some('…'));
    kept.into()
}

pub fn keep_end(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let kept: Vec<char> = fitting(text.chars().rev(), width).collect();
    (width > 0)
        .then_some('…')
        .into_iter()
        .chain(kept.into_iter().rev())
        .collect()
}

/// The characters that leave one column free for an ellipsis.
fn fitting(characters: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    let mut used = 1;
    characters.take_while(move |character| {
        used += character.width().unwrap_or(0);
        used <= width
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brief_names_drop_types() {
        for (full, short) in [
            (
                "void std::vector<int, std::allocator<int> >::push_back<int>(int&&)",
                "std::vector<>::push_back<>",
            ),
            (
                "virtual int net::Codec::operator()(int) const",
                "net::Codec::operator()",
            ),
            (
                "net::Codec::operator long unsigned int() const",
                "net::Codec::operator long unsigned int",
            ),
            ("bool operator< <int>(A<int>, A<int>)", "operator< <>"),
            ("(anonymous namespace)::scale(int, int)", "{anon}::scale"),
            (
                "T Ring<T, N>::drain(const char*) const [with T = short int; int N = 16]",
                "Ring<>::drain",
            ),
            (
                "<app::Job as core::fmt::Debug>::fmt",
                "<app::Job as core::fmt::Debug>::fmt",
            ),
            ("operator new[](unsigned long)", "operator new[]"),
        ] {
            assert_eq!(brief(full), short);
        }
    }

    #[test]
    fn shortening_keeps_the_distinguishing_part() {
        let name = "void std::vector<Edge*, std::allocator<Edge*> >::_M_realloc_insert<Edge*>(iterator, Edge*&&)";
        assert_eq!(
            shorten(name, 68),
            "std::vector<Edge*, std::allocator<…> >::_M_realloc_insert<Edge*>(…)"
        );
        assert_eq!(shorten(name, 40), "std::vector<…>::_M_realloc_insert<…>(…)");
        assert_eq!(shorten(name, 26), "…::_M_realloc_insert<…>(…)");
        assert_eq!(shorten(name, 10), "_M_reallo…");
        assert_eq!(
            shorten("strchr is in none of the inputs (called by f).", 18),
            "strchr is in none…"
        );
        assert_eq!(
            shorten("Heap::through_virtual → (indirect call)", 34),
            "…through_virtual → (indirect call)"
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
