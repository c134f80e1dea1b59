//! The function that a line lies in, as far as the marks of definitions and the braces show it.

use crate::view::Mark;
use crate::view::listing::ListedLine;
use crate::view::syntax::TokenKind;

/// The mark of the innermost definition that starts on the line at `index`, or whose body holds that line.
pub fn definition(lines: &[ListedLine], index: usize) -> Option<&Mark> {
    for start in (0..=index).rev() {
        let Some(mark) = lines[start].marks.iter().find(|mark| mark.is_definition) else {
            continue;
        };
        // A constructor that the compiler made is on the line of its class, whose braces are not its own.
        let has_body = lines[start].code.contains('(');
        if start == index || (has_body && !is_closed_within(&lines[start..index])) {
            return Some(mark);
        }
    }
    None
}

/// Whether the definition on the first of `lines` ends in them.
fn is_closed_within(lines: &[ListedLine]) -> bool {
    let mut depth = 0_usize;
    for line in lines {
        let mut has_closed = false;
        for sign in signs(line) {
            match sign {
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            has_closed = depth == 0;
        }
        // Only the end of a line counts, since `A() : b{1} {` closes a brace before its body.
        if has_closed {
            return true;
        }
    }
    false
}

/// The braces and semicolons of a line, without those in strings and comments.
fn signs(line: &ListedLine) -> Vec<char> {
    let mut quoted = line.tokens();
    quoted.retain(|token| matches!(token.kind, TokenKind::String | TokenKind::Comment));
    let mut signs = Vec::new();
    for (offset, character) in line.code.char_indices() {
        let is_sign = matches!(character, '{' | '}' | ';');
        if is_sign && !quoted.iter().any(|token| token.bytes.contains(&offset)) {
            signs.push(character);
        }
    }
    signs
}
