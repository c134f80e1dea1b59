//! The parts of a readable name: its qualified name, its parameters, and what follows them.

use super::brackets::{collapse, nested_chars};

/// What [`tidy`] looks for, each with what it writes instead.
const REPLACEMENTS: [(&str, &str); 5] = [
    ("__cxx11::", ""),
    ("__1::", ""),
    ("[abi:cxx11]", ""),
    ("(anonymous namespace)", "{anon}"),
    ("{anonymous}", "{anon}"),
];

/// How the parts of a path start that are in angle brackets: GCC's `f()::<lambda()>`, and Rust's `str::<impl str>::len`.
const BRACKETED_NAMES: [&str; 6] = [
    "lambda",
    "unnamed",
    "anonymous",
    "impl ",
    "impl<",
    "template-parameter",
];

/// A readable name in parts.
///
/// ```text
/// T net::Ring<T>::drain(const char*, int) const [with T = long]
///   └────── path ─────┘ └─ parameters ─┘ └────── suffix ──────┘
/// ```
pub struct Signature<'a> {
    /// The qualified name, with its template arguments and without the return type.
    pub path: &'a str,
    /// The text between the parentheses, if the name has a parameter list.
    pub parameters: Option<&'a str>,
    /// What follows the parameters: qualifiers, `[with T = int]` and `[clone .cold]`.
    pub suffix: &'a str,
}

impl<'a> Signature<'a> {
    /// Takes `text` apart. Without a parameter list, all of it is the path.
    pub fn of(text: &'a str) -> Self {
        let mut blanks = Vec::new();
        let mut last_open = 0;
        // The parameter list is the last pair of parentheses that follows a name and is not a scope.
        let mut parameter_list = None;
        for nested in nested_chars(text) {
            if nested.is_top_level(' ') {
                blanks.push(nested.offset);
            } else if nested.is_top_level('(') {
                last_open = nested.offset;
            } else if nested.is_top_level(')') {
                let follows_name = last_open > 0;
                // `(anonymous namespace)::f` and `f(int)::<lambda>` are scopes.
                let is_scope = text[nested.offset + 1..].starts_with("::");
                if follows_name && !is_scope {
                    parameter_list = Some(Parentheses {
                        open: last_open,
                        close: nested.offset,
                    });
                }
            }
        }
        let Some(Parentheses { open, close }) = parameter_list else {
            return Signature {
                path: text,
                parameters: None,
                suffix: "",
            };
        };
        Signature {
            path: without_return_type(&text[..open], &blanks),
            parameters: text.get(open + 1..close),
            suffix: &text[close + 1..],
        }
    }
}

/// The byte offsets of a pair of parentheses.
struct Parentheses {
    open: usize,
    close: usize,
}

/// The qualified name at the end of `head`, which is all that precedes a parameter list.
///
/// `blanks` are the offsets of the blanks outside all brackets, in order. They may go on past `head`.
fn without_return_type<'a>(head: &'a str, blanks: &[usize]) -> &'a str {
    let mut start = 0;
    for &blank in blanks {
        // A blank just before the parentheses stays in the path; see `is_followed_by_annotation`.
        if blank + 1 >= head.len() {
            break;
        }
        // The blank in `A::f() const::<lambda>` is within a scope.
        if !head[blank..].starts_with(" const::") {
            start = blank + 1;
        }
    }
    // In `char *f` the end of the return type stands against the name.
    head[start..].trim_start_matches(['*', '&'])
}

/// Whether the parentheses that followed `path` hold an annotation of ours, as in `fib (stub)`, and not parameters.
///
/// `path` is a [`Signature::path`] or its [`brief`] form. The sign is the blank in front of the parentheses, which
/// compilers do not write before parameters.
pub fn is_followed_by_annotation(path: &str) -> bool {
    path.ends_with(' ')
}

/// The items of a comma-separated list of types. A comma within brackets separates nothing.
pub fn split_list(list: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut start = 0;
    for nested in nested_chars(list) {
        if nested.is_top_level(',') {
            items.push(&list[start..nested.offset]);
            start = nested.offset + 1;
        }
    }
    if start < list.len() {
        items.push(&list[start..]);
    }
    items
}

/// What follows the last `::` that is not within brackets: `get<a::B>` for `net::Codec::get<a::B>`.
pub fn last_part(path: &str) -> &str {
    let mut start = 0;
    for nested in nested_chars(path) {
        if nested.is_top_level(':') && path[..nested.offset].ends_with(':') {
            start = nested.offset + 1;
        }
    }
    &path[start..]
}

/// Drops the C++ library's inline namespaces and the brackets that Rust's names can do without, and gives the anonymous namespace a single, short spelling.
pub fn tidy(readable: &str) -> String {
    let mut text = readable.to_owned();
    for (from, to) in REPLACEMENTS {
        // `replace` copies the text even when it finds nothing.
        if text.contains(from) {
            text = text.replace(from, to);
        }
    }
    if text.contains("::<") {
        text = without_turbofish(&text);
    }
    if let Some(close) = end_of_own_type(&text) {
        text.remove(close);
        text.remove(0);
    }
    text
}

/// Where the brackets close in which Rust puts the type of a method, as in `<app::Parser>::new`.
///
/// Those around a trait's type, or a type without a path, such as `<[u8]>::len`, are needed.
fn end_of_own_type(text: &str) -> Option<usize> {
    text.strip_prefix('<')?;
    let close = nested_chars(text)
        .find(|nested| nested.is_top_level('>'))?
        .offset;
    let own_type = &text[1..close];
    let is_path = own_type.starts_with(char::is_alphabetic)
        && !nested_chars(own_type)
            .any(|nested| nested.is_top_level(' ') || nested.is_top_level('('));
    (is_path && text[close..].starts_with(">::")).then_some(close)
}

/// Writes Rust's `sort::<u8>` as `sort<u8>`, so that its arguments are not taken for the function's own name.
fn without_turbofish(text: &str) -> String {
    let mut parts = text.split("::<");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_name = BRACKETED_NAMES.iter().any(|start| part.starts_with(start));
        plain += if is_name { "::<" } else { "<" };
        plain += part;
    }
    plain
}

/// Empties the argument lists of a qualified name, which gives `std::vector<>::push_back` for any instance of it.
pub fn without_arguments(path: &str) -> String {
    collapse(path, 0, "")
}

/// The qualified name alone, without return type, template arguments and parameters: `std::vector<>::push_back`.
pub fn brief(readable: &str) -> String {
    let tidied = tidy(readable);
    without_arguments(Signature::of(&tidied).path)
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
            ("<app::Pool<u8>>::take::<u8>", "app::Pool<>::take<>"),
            (
                "<app::Pool as core::ops::Drop>::drop",
                "<app::Pool as core::ops::Drop>::drop",
            ),
            (
                "core::ptr::drop_in_place::<vec::Vec<u8>>",
                "core::ptr::drop_in_place<>",
            ),
            (
                "core::str::<impl str>::parse::<u8>",
                "core::str::<impl str>::parse<>",
            ),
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
}
