//! The `#include` lines of a C or C++ file, and the conditionals that they stand in.
//!
//! Macros are not expanded, since the compiler's own are in no file. A condition is known only if it is a number or an
//! include guard.

/// The longest delimiter that a raw string may have.
const LONGEST_DELIMITER: usize = 16;

/// What a file includes.
#[derive(Default)]
pub struct Directives {
    pub includes: Vec<Include>,
    /// Whether it also includes a file that a macro names.
    pub has_computed_include: bool,
}

/// One `#include`, `#include_next` or `#import`.
pub struct Include {
    pub name: String,
    pub form: IncludeForm,
    pub line: u32,
    /// The line that opens the innermost branch around it whose condition is not known.
    pub branch: Option<u32>,
}

/// What decides where a header is looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum IncludeForm {
    Quoted,
    Angled,
    Next,
}

/// A directive, without its comments.
struct Directive {
    line: u32,
    keyword: String,
    argument: String,
}

/// What is known of a branch's condition.
#[derive(Clone, Copy, PartialEq)]
enum Condition {
    True,
    False,
    Unknown,
}

/// An `#if` that is open.
struct Conditional {
    /// That of the present branch, with those of the conditionals around it.
    is_dead: bool,
    branch: Option<u32>,
    /// Whether one of its earlier branches is taken.
    was_taken: Condition,
}

pub fn scan(text: &str) -> Directives {
    let directives = directives(text);
    let guard = include_guard(&directives);
    let mut found = Directives::default();
    let mut open: Vec<Conditional> = Vec::new();
    for (index, directive) in directives.iter().enumerate() {
        match directive.keyword.as_str() {
            "if" | "ifdef" | "ifndef" if guard == Some(index) => {
                enter(&mut open, directive.line, Condition::True, Condition::False);
            }
            "if" | "ifdef" | "ifndef" => {
                enter(
                    &mut open,
                    directive.line,
                    directive.condition(),
                    Condition::False,
                );
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                if let Some(before) = open.pop() {
                    enter(
                        &mut open,
                        directive.line,
                        directive.condition(),
                        before.was_taken,
                    );
                }
            }
            "endif" => {
                open.pop();
            }
            "include" | "include_next" | "import" => match open.last() {
                Some(innermost) if innermost.is_dead => {}
                innermost => found.add(directive, innermost.and_then(|open| open.branch)),
            },
            _ => {}
        }
    }
    found
}

/// Opens a branch. `earlier` says whether a branch before it in the same conditional is taken.
fn enter(open: &mut Vec<Conditional>, line: u32, own: Condition, earlier: Condition) {
    use Condition::{False, True, Unknown};
    let outer = open.last();
    let is_certain = own == True && earlier == False;
    open.push(Conditional {
        is_dead: own == False || earlier == True || outer.is_some_and(|outer| outer.is_dead),
        branch: if is_certain {
            outer.and_then(|outer| outer.branch)
        } else {
            Some(line)
        },
        was_taken: match (earlier, own) {
            (True, _) | (_, True) => True,
            (False, False) => False,
            _ => Unknown,
        },
    });
}

impl Directives {
    fn add(&mut self, directive: &Directive, branch: Option<u32>) {
        let between = |open, close| directive.argument.strip_prefix(open)?.split_once(close);
        let (name, mut form) = if let Some((name, _)) = between('"', '"') {
            (name, IncludeForm::Quoted)
        } else if let Some((name, _)) = between('<', '>') {
            (name, IncludeForm::Angled)
        } else {
            self.has_computed_include = true;
            return;
        };
        if directive.keyword == "include_next" {
            form = IncludeForm::Next;
        }
        self.includes.push(Include {
            name: name.replace('\\', "/"),
            form,
            line: directive.line,
            branch,
        });
    }
}

impl Directive {
    fn condition(&self) -> Condition {
        match (
            self.keyword.as_str(),
            self.argument.trim_matches(['(', ')', ' ']),
        ) {
            ("else", _) | ("if" | "elif", "1") => Condition::True,
            ("if" | "elif", "0") => Condition::False,
            _ => Condition::Unknown,
        }
    }

    /// The macro in `#ifndef NAME` or `#if !defined(NAME)`.
    fn undefined_macro(&self) -> Option<&str> {
        match self.keyword.as_str() {
            "ifndef" => Some(&self.argument),
            "if" => {
                let test = self.argument.strip_prefix('!')?.trim_start();
                Some(test.strip_prefix("defined")?.trim_matches(['(', ')', ' ']))
            }
            _ => None,
        }
    }
}

/// The index of the `#ifndef` that the last `#endif` closes, if it defines its own macro and has no `#else`.
fn include_guard(directives: &[Directive]) -> Option<usize> {
    let last = directives.iter().rposition(|one| one.keyword != "pragma")?;
    if directives[last].keyword != "endif" {
        return None;
    }
    let mut depth = 0;
    let mut defined = Vec::new();
    for (index, directive) in directives[..last].iter().enumerate().rev() {
        match directive.keyword.as_str() {
            "endif" => depth += 1,
            "if" | "ifdef" | "ifndef" if depth > 0 => depth -= 1,
            "if" | "ifdef" | "ifndef" => {
                return defined
                    .contains(&directive.undefined_macro()?)
                    .then_some(index);
            }
            "define" if depth == 0 => defined.extend(directive.argument.split_whitespace().next()),
            "else" | "elif" if depth == 0 => return None,
            _ => {}
        }
    }
    None
}

fn directives(text: &str) -> Vec<Directive> {
    let mut found = Vec::new();
    let mut rest = text;
    let mut number = 1;
    let mut line = String::new();
    while !rest.is_empty() {
        line.clear();
        let (before, after) = rest.split_at(logical_line(rest, &mut line));
        if let Some(directive) = line.trim_start().strip_prefix('#') {
            let directive = directive.trim();
            let is_word = |letter: char| letter.is_ascii_alphabetic() || letter == '_';
            let argument = directive.trim_start_matches(is_word);
            found.push(Directive {
                line: number,
                keyword: directive[..directive.len() - argument.len()].to_owned(),
                argument: argument.trim_start().to_owned(),
            });
        }
        number += memchr::memchr_iter(b'\n', before.as_bytes()).count() as u32;
        rest = after;
    }
    found
}

/// Copies a line with its continuations to `line`, without comments and raw strings. Returns its length in `text`.
fn logical_line(text: &str, line: &mut String) -> usize {
    let mut rest = text;
    while let Some(at) = rest.find(['\n', '\\', '/', '"', '\'']) {
        line.push_str(&rest[..at]);
        rest = &rest[at..];
        if let Some(after) = rest.strip_prefix('\n') {
            return text.len() - after.len();
        } else if let Some(after) = rest.strip_prefix("\\\n") {
            rest = after;
        } else if let Some(comment) = rest.strip_prefix("/*") {
            line.push(' ');
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
        } else if rest.starts_with("//") {
            let mut ends = rest.match_indices('\n').map(|(at, _)| at);
            let end = ends.find(|&at| !rest[..at].ends_with('\\'));
            rest = &rest[end.unwrap_or(rest.len())..];
        } else if let Some(after) = after_raw_string(line, rest) {
            line.push_str("\"\"");
            rest = after;
        } else {
            let (literal, after) = rest.split_at(literal_length(line, rest));
            line.push_str(literal);
            rest = after;
        }
    }
    line.push_str(rest);
    text.len()
}

fn after_raw_string<'a>(before: &str, text: &'a str) -> Option<&'a str> {
    let prefix = before
        .rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .next()?;
    if !matches!(prefix, "R" | "LR" | "uR" | "UR" | "u8R") {
        return None;
    }
    let text = text.strip_prefix('"')?;
    let length = text
        .bytes()
        .take(LONGEST_DELIMITER + 1)
        .position(|byte| byte == b'(')?;
    let end = format!("){}\"", &text[..length]);
    Some(text.split_once(&end).map_or("", |(_, after)| after))
}

/// The length of the string or character literal that `text` starts with, or else 1. One that is not closed ends with its line.
fn literal_length(before: &str, text: &str) -> usize {
    let bytes = text.as_bytes();
    let quote = bytes[0];
    let parts_digits = quote == b'\'' && before.ends_with(|last: char| last.is_ascii_hexdigit());
    if !matches!(quote, b'"' | b'\'') || parts_digits {
        return 1;
    }
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\n' => return at,
            b'\\' => at += 2,
            _ if byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each include as `name:line`, with `?` if it stands under an unknown condition.
    fn includes(text: &str) -> String {
        let spell = |include: &Include| {
            let doubt = if include.branch.is_some() { "?" } else { "" };
            format!("{}:{}{doubt}", include.name, include.line)
        };
        Vec::from_iter(scan(text).includes.iter().map(spell)).join(" ")
    }

    #[test]
    fn comments_and_strings_hide_their_lines_and_nothing_else() {
        let text = "// #include <a>\n/*\n#include <b>\n*/\n /* c */ # include <c> // d\n\
            auto s = \"/*\"; int n = 1'000; char q = '\"'; /*\n#include <e> */\n\
            auto r = R\"x(\n#include <f>\n)\")x\";\n// \\\n#include <g>\n#include \\\n\"h\"\n#include<i>";
        assert_eq!(includes(text), "c:5 h:13 i:15");
    }

    #[test]
    fn a_guard_is_no_condition() {
        let body = "#define A_H\n#include <a>\n#ifdef X\n#include <b>\n#endif\n#endif // A_H\n";
        for opening in ["#ifndef A_H\n", "#if !defined(A_H)\n"] {
            assert_eq!(includes(&format!("{opening}{body}")), "a:3 b:5?");
        }
        assert_eq!(includes(&format!("#ifndef B\n{body}")), "a:3? b:5?");
    }

    #[test]
    fn numbers_decide_their_branches() {
        let text = "#if 0\n#include <a>\n#if X\n#include <b>\n#endif\n#else\n#include <c>\n#endif\n\
            #if X\n#elif 1\n#include <d>\n#else\n#include <e>\n#endif\n#endif\n#include <f>\n";
        assert_eq!(includes(text), "c:7 d:11? f:16");
    }
}
