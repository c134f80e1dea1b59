//! The nesting of brackets in a readable name.

/// The operators whose symbols hold brackets. A longer symbol comes before any that it starts with.
const BRACKET_OPERATORS: [&str; 13] = [
    "()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">",
];

/// One character of a name, with how deep it lies in brackets.
#[derive(Clone, Copy)]
pub struct NestedChar {
    /// Its byte offset in the name.
    pub offset: usize,
    character: char,
    /// How many pairs of brackets enclose it. A bracket is outside its own pair, so in `f(x)` only `x` has depth 1.
    depth: usize,
    /// Whether it is part of an operator, where it is no punctuation: the `<` of `operator<` opens nothing.
    is_in_operator: bool,
}

impl NestedChar {
    /// Whether this is the punctuation `mark`, outside all brackets.
    pub fn is_top_level(self, mark: char) -> bool {
        self.depth == 0 && self.is(mark)
    }

    fn is(self, mark: char) -> bool {
        self.character == mark && !self.is_in_operator
    }
}

/// The characters of `text`, each with its depth in `<>`, `()`, `[]` and `{}`.
pub fn nested_chars(text: &str) -> impl Iterator<Item = NestedChar> {
    let mut open_brackets = 0usize;
    let mut operator_end = 0;
    let mut last = ' ';
    text.char_indices().map(
        #[inline(always)]
        move |(offset, character)| {
            let previous = std::mem::replace(&mut last, character);
            if previous == 'r' && offset >= operator_end && text[..offset].ends_with("operator") {
                operator_end = offset + operator_length(&text[offset..]);
            }
            let ends_arrow = character == '>' && previous == '-';
            let is_in_operator = offset < operator_end || ends_arrow;

            if !is_in_operator && matches!(character, '>' | ')' | ']' | '}') {
                open_brackets = open_brackets.saturating_sub(1);
            }
            let depth = open_brackets;
            if !is_in_operator && matches!(character, '<' | '(' | '[' | '{') {
                open_brackets += 1;
            }
            NestedChar {
                offset,
                character,
                depth,
                is_in_operator,
            }
        },
    )
}

/// How many bytes of `rest`, the text after the word `operator`, still belong to the operator's name.
///
/// The answer is 0 for a symbol such as `+`, which cannot be mistaken for punctuation.
fn operator_length(rest: &str) -> usize {
    for symbol in BRACKET_OPERATORS {
        if let Some(after) = rest.strip_prefix(symbol) {
            // Demanglers write `operator< <T>`, and that blank does not end a return type.
            let blank = usize::from(after.starts_with(" <"));
            return symbol.len() + blank;
        }
    }
    if rest.starts_with(' ') {
        // The name is in words, as in `operator new[]` and `operator unsigned long`.
        return rest.find(['(', '<']).unwrap_or(rest.len());
    }
    0
}

/// Replaces the argument lists that lie within `kept_levels` or more pairs of brackets with `mark`.
///
/// With the mark `…`, `a<b<c>>` becomes `a<…>` if no level is kept, and `a<b<…>>` if one is.
pub fn collapse(text: &str, kept_levels: usize, mark: &str) -> String {
    let mut collapsed = String::with_capacity(text.len());
    // The depth of the bracket whose contents are being left out.
    let mut hiding_below = None;
    for nested in nested_chars(text) {
        if hiding_below.is_some_and(|depth| nested.depth > depth) {
            continue;
        }
        hiding_below = None;
        collapsed.push(nested.character);
        if nested.depth >= kept_levels && opens_arguments(text, nested) {
            hiding_below = Some(nested.depth);
            collapsed.push_str(mark);
        }
    }
    collapsed
}

/// Whether this character of `text` opens a list of template arguments or parameters that is not empty.
fn opens_arguments(text: &str, nested: NestedChar) -> bool {
    if !nested.is('<') && !nested.is('(') {
        return false;
    }
    let before = &text[..nested.offset];
    let after = &text[nested.offset + 1..];
    // A bracket that starts a part of the path is itself the name, as in `<T as Trait>::f` and `f::<lambda>`.
    let starts_part = before.is_empty() || before.ends_with([':', ' ', '<', '(']);
    // The blank in `operator< <T>` starts no part.
    let follows_name = !starts_part || before.ends_with("< ");
    let is_empty = after.starts_with([')', '>']);
    follows_name && !is_empty
}
