//! The keywords, strings, numbers and comments in lines of C, C++, C# and Rust.
//!
//! It only colours text, so it knows words and quotes but no grammar.

use std::ops::Range;

const C_KEYWORDS: &str = "alignas alignof asm auto break case catch class co_await co_return co_yield concept const \
    const_cast consteval constexpr constinit continue decltype default delete do dynamic_cast else enum explicit \
    export extern false final for foreach friend goto if inline mutable namespace new noexcept null nullptr operator \
    override private protected public register reinterpret_cast requires restrict return sizeof static static_assert \
    static_cast struct switch template this thread_local throw true try typedef typename union using var virtual \
    volatile while";
const C_TYPES: &str = "bool char double float int long short signed unsigned void";
const RUST_KEYWORDS: &str = "as async await break const continue crate dyn else enum extern false fn for if impl in \
    let loop match mod move mut pub ref return self static struct super trait true type unsafe use where while";
const RUST_TYPES: &str =
    "bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize";
/// The extensions of C and its relatives. The C++ library's headers have none.
const C_EXTENSIONS: &str =
    "c c++ cc cpp cppm cs cu cuh cxx def h h++ hh hpp hxx inc inl ipp ixx m mm tcc tpp";

/// What a piece of source code is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Keyword,
    Type,
    String,
    Number,
    Comment,
}

/// A piece of a line that has a colour of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub bytes: Range<usize>,
    pub kind: TokenKind,
}

/// A language, or a family of them.
#[derive(Clone, Copy, PartialEq)]
enum Language {
    C,
    Rust,
    /// Nothing in it is coloured.
    Unknown,
}

/// Finds the tokens of a file, whose lines it must be given in order since a comment may span several.
pub struct Highlighter {
    language: Language,
    is_in_comment: bool,
}

impl Highlighter {
    /// The language is told by the extension of `file_name`.
    pub fn for_file(file_name: &str) -> Self {
        let language = match file_name.rsplit_once('.') {
            None => Language::C,
            Some((_, "rs")) => Language::Rust,
            Some((_, extension)) if lists(C_EXTENSIONS, &extension.to_lowercase()) => Language::C,
            Some(_) => Language::Unknown,
        };
        Highlighter {
            language,
            is_in_comment: false,
        }
    }

    /// The tokens of the next line, from left to right.
    pub fn line(&mut self, line: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        let mut start = 0;
        while start < line.len() && self.language != Language::Unknown {
            let (before, rest) = line.split_at(start);
            let (length, kind) = self.piece(before, rest);
            if let Some(kind) = kind {
                let bytes = start..start + length;
                tokens.push(Token { bytes, kind });
            }
            start += length;
        }
        tokens
    }

    /// Passes over a line that is not shown. That is quicker where it cannot start or end a comment.
    pub fn skip(&mut self, line: &str) {
        if line.contains("/*") || line.contains("*/") {
            self.line(line);
        }
    }

    /// The length and the kind of the piece that `rest` starts with. `before` is the line up to there.
    fn piece(&mut self, before: &str, rest: &str) -> (usize, Option<TokenKind>) {
        if self.is_in_comment || rest.starts_with("/*") {
            let opening = if self.is_in_comment { 0 } else { "/*".len() };
            let end = rest[opening..].find("*/");
            self.is_in_comment = end.is_none();
            let length = end.map_or(rest.len(), |end| opening + end + "*/".len());
            return (length, Some(TokenKind::Comment));
        }
        let first = rest.chars().next().unwrap_or_default();
        match first {
            '/' if rest.starts_with("//") => (rest.len(), Some(TokenKind::Comment)),
            '"' => (quoted_length(rest, '"'), Some(TokenKind::String)),
            '\'' if !self.is_lifetime(rest) => (quoted_length(rest, '\''), Some(TokenKind::String)),
            '<' if before.trim() == "#include" => {
                (quoted_length(rest, '>'), Some(TokenKind::String))
            }
            '#' if before.trim().is_empty() => {
                (1 + word_length(&rest[1..]), Some(TokenKind::Keyword))
            }
            '0'..='9' => (number_length(rest), Some(TokenKind::Number)),
            _ if is_in_word(first) => {
                let (word, after) = rest.split_at(word_length(rest));
                (word.len(), self.kind_of_word(word, after))
            }
            _ => (first.len_utf8(), None),
        }
    }

    /// Whether an apostrophe starts `'a` and not `'a'`.
    fn is_lifetime(&self, rest: &str) -> bool {
        let name = word_length(&rest[1..]);
        self.language == Language::Rust && name > 0 && !rest[1 + name..].starts_with('\'')
    }

    fn kind_of_word(&self, word: &str, after: &str) -> Option<TokenKind> {
        let (keywords, types) = match self.language {
            Language::Rust => (RUST_KEYWORDS, RUST_TYPES),
            _ => (C_KEYWORDS, C_TYPES),
        };
        if lists(keywords, word) {
            return Some(TokenKind::Keyword);
        }
        // By custom `Postings` is a type, unless it is called; `POSTINGS` is a macro.
        let is_capitalised =
            word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        let looks_like_type = word.ends_with("_t") || (is_capitalised && !after.starts_with('('));
        (looks_like_type || lists(types, word)).then_some(TokenKind::Type)
    }
}

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn word_length(text: &str) -> usize {
    text.find(|character| !is_in_word(character))
        .unwrap_or(text.len())
}

/// The length of a number such as `0x1f`, `2.5f` or `1'000`. The dots of `0..n` are no part of it.
fn number_length(text: &str) -> usize {
    let mut length = word_length(text);
    while let Some(rest) = text[length..].strip_prefix(['.', '\''])
        && rest.starts_with(|character: char| character.is_ascii_digit())
    {
        length += 1 + word_length(rest);
    }
    length
}

/// The length of a literal up to `closing`, or else to the end of the line.
fn quoted_length(text: &str, closing: char) -> usize {
    let mut is_escaped = false;
    for (offset, character) in text.char_indices().skip(1) {
        if character == closing && !is_escaped {
            return offset + 1;
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::TokenKind::{Comment, Keyword, Number, String, Type};
    use super::*;

    fn tokens<'a>(file: &str, code: &'a str) -> Vec<(TokenKind, &'a str)> {
        let mut highlighter = Highlighter::for_file(file);
        let mut found = Vec::new();
        for line in code.lines() {
            for token in highlighter.line(line) {
                found.push((token.kind, &line[token.bytes]));
            }
        }
        found
    }

    #[test]
    fn a_comment_spans_lines_and_does_not_start_in_a_string() {
        let code =
            "#include <map>\nNode größe = Make(\"/*\\\"\", 1'000); /* if\nint */ return x2; // 3";
        let expected = [
            (Keyword, "#include"),
            (String, "<map>"),
            (Type, "Node"),
            (String, "\"/*\\\"\""),
            (Number, "1'000"),
            (Comment, "/* if"),
            (Comment, "int */"),
            (Keyword, "return"),
            (Comment, "// 3"),
        ];
        assert_eq!(tokens("a.cpp", code), expected);
    }

    #[test]
    fn rust_has_lifetimes_and_ranges() {
        let expected = [
            (Keyword, "fn"),
            (Type, "u8"),
            (Number, "0"),
            (String, "'a'"),
        ];
        assert_eq!(tokens("a.rs", "fn f(x: &'a u8) { g(0..n, 'a') }"), expected);
    }

    #[test]
    fn a_dump_is_no_source_code() {
        assert_eq!(tokens("a.su", "a.c:1:1:main 8 static"), []);
    }
}
