//! The `#include` lines of a C or C++ file, and the conditionals that they stand in.

use crate::id::{IdVec, define_id};

/// The longest delimiter that a raw string may have.
const LONGEST_DELIMITER: usize = 16;

/// What a file includes.
#[derive(Default)]
pub struct Directives {
    pub includes: Vec<Include>,
    /// In the order of their lines. An include guard is none of them.
    pub branches: IdVec<BranchId, Branch>,
    /// Whether it also includes a file that a macro names.
    pub has_computed_include: bool,
}

/// One `#include`, `#include_next` or `#import`.
pub struct Include {
    pub name: String,
    pub form: IncludeForm,
    pub line: u32,
    /// The innermost branch around it.
    pub branch: Option<BranchId>,
}

define_id! {
    /// A [`Branch`] of one file.
    pub BranchId
}

/// The lines below one `#if`, `#elif` or `#else`.
pub struct Branch {
    /// As `#if` would spell it.
    pub condition: String,
    pub outer: Option<BranchId>,
    /// The branch before it in the same conditional.
    pub previous: Option<BranchId>,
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

pub fn scan(text: &str) -> Directives {
    let directives = directives(text);
    let guard = include_guard(&directives);
    let mut found = Directives::default();
    let mut innermost: Option<BranchId> = None;
    for (index, directive) in directives.iter().enumerate() {
        let outer = innermost.and_then(|branch| found.branches[branch].outer);
        match directive.keyword.as_str() {
            "if" | "ifdef" | "ifndef" if guard != Some(index) => {
                innermost = Some(found.branches.push(Branch {
                    condition: directive.condition(),
                    outer: innermost,
                    previous: None,
                }));
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                innermost = Some(found.branches.push(Branch {
                    condition: directive.condition(),
                    outer,
                    previous: innermost,
                }));
            }
            "endif" => innermost = outer,
            "include" | "include_next" | "import" => found.add(directive, innermost),
            _ => {}
        }
    }
    found
}

impl Directives {
    fn add(&mut self, directive: &Directive, branch: Option<BranchId>) {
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
    fn condition(&self) -> String {
        match self.keyword.as_str() {
            "else" => "1".into(),
            "ifdef" | "elifdef" => format!("defined({})", self.argument),
            "ifndef" | "elifndef" => format!("!defined({})", self.argument),
            _ => self.argument.clone(),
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

    /// Each include as `name:line`, with `?` if it stands under a condition.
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
}
