//! The few pieces of IR syntax that the scanner needs: words, lists, names, function headers and calls.

use std::borrow::Cow;

use super::module::Linkage;

/// The types that are written as one fixed word.
const TYPE_KEYWORDS: [&str; 11] = [
    "void",
    "ptr",
    "double",
    "float",
    "half",
    "bfloat",
    "fp128",
    "x86_fp80",
    "ppc_fp128",
    "token",
    "x86_amx",
];

/// Splits `text` before the first byte outside brackets and quotes that `is_end` accepts, or before a closing bracket
/// that was never opened.
fn split_outside_brackets(text: &str, is_end: impl Fn(u8) -> bool) -> (&str, &str) {
    let mut depth = 0u32;
    let mut is_quoted = false;
    for (index, byte) in text.bytes().enumerate() {
        if byte == b'"' {
            is_quoted = !is_quoted;
            continue;
        }
        if is_quoted {
            continue;
        }
        if depth == 0 && is_end(byte) {
            return text.split_at(index);
        }
        match byte {
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' if depth == 0 => return text.split_at(index),
            b')' | b']' | b'}' | b'>' => depth -= 1,
            _ => {}
        }
    }
    text.split_at(text.len())
}

/// The first word, with any brackets in it, and the rest.
fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = split_outside_brackets(text, |byte| byte == b' ' || byte == b',');
    (word, rest.trim_ascii_start())
}

/// An iterator over the items of a comma-separated list. It stops at the list's closing bracket.
pub struct ListItems<'a> {
    rest: &'a str,
}

impl<'a> ListItems<'a> {
    /// Takes the text after the list's opening bracket.
    pub fn new(list: &'a str) -> Self {
        ListItems { rest: list }
    }
}

impl<'a> Iterator for ListItems<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let (item, rest) = split_outside_brackets(self.rest, |byte| byte == b',');
        let item = item.trim_ascii();
        if let Some(after_comma) = rest.strip_prefix(',') {
            self.rest = after_comma;
            return Some(item);
        }
        self.rest = rest;
        if item.is_empty() { None } else { Some(item) }
    }
}

/// The text of a string such as `"a\22b"`, or of a bare word.
pub fn unquote(text: &str) -> Cow<'_, str> {
    let text = text
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
        .unwrap_or(text);
    if text.contains('\\') {
        unescape(text).into()
    } else {
        text.into()
    }
}

/// Replaces `\XX` by the byte with those hex digits, and `\\` by one backslash. Any other backslash stays.
fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut index = 0;
    while let Some(&byte) = text.as_bytes().get(index) {
        index += 1;
        if byte != b'\\' {
            bytes.push(byte);
        } else if let Some(digits) = text.get(index..index + 2)
            && let Ok(escaped) = u8::from_str_radix(digits, 16)
        {
            bytes.push(escaped);
            index += 2;
        } else {
            bytes.push(b'\\');
            if text.as_bytes().get(index) == Some(&b'\\') {
                index += 1;
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Splits the text after an `@` or a `%` into the name and the rest.
pub fn identifier(text: &str) -> (Cow<'_, str>, &str) {
    let (name, rest) = split_outside_brackets(text, |byte| matches!(byte, b'(' | b' ' | b','));
    (unquote(name), rest)
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

fn is_type(word: &str) -> bool {
    let word = word.trim_end_matches('*');
    let is_integer = word.strip_prefix('i').is_some_and(starts_with_digit);
    is_integer
        || word.starts_with(['%', '{', '<', '['])
        || TYPE_KEYWORDS.contains(&word)
        || word.starts_with("target(")
}

/// Passes over linkage, calling convention and attributes. Returns the return type and what follows it.
fn split_return_type(mut text: &str) -> Option<(&str, &str)> {
    loop {
        let (word, mut rest) = split_word(text);
        if word.is_empty() {
            return None;
        }
        if is_type(word) {
            if rest.starts_with("addrspace(") {
                (_, rest) = split_word(rest);
            }
            return Some((word, rest));
        }
        text = rest;
    }
}

/// Appends `(i64,ptr)` to `signature` for a list of parameters or arguments. Returns what follows the list.
fn push_parameter_types<'a>(list: &'a str, signature: &mut String) -> Option<&'a str> {
    let mut items = ListItems::new(list.strip_prefix('(')?);
    signature.push('(');
    for (index, item) in items.by_ref().enumerate() {
        if index > 0 {
            signature.push(',');
        }
        let (parameter_type, _) = split_word(item);
        signature.push_str(parameter_type);
    }
    signature.push(')');
    items.rest.strip_prefix(')')
}

/// A `define` or `declare` line.
pub struct FunctionHeader<'a> {
    pub name: Cow<'a, str>,
    /// The function's type, written as in `ptr(i64,ptr)`.
    pub signature: String,
    pub is_definition: bool,
    pub linkage: Linkage,
    /// The text after the parameters, which holds the attachments.
    pub attachments: &'a str,
}

/// Parses a line as the header of a function. Returns `None` if it is not one.
pub fn function_header(line: &str) -> Option<FunctionHeader<'_>> {
    let (keyword, rest) = split_word(line.trim_ascii_start());
    let is_definition = match keyword {
        "define" => true,
        "declare" => false,
        _ => return None,
    };
    let (first_word, _) = split_word(rest);
    let linkage = match first_word {
        "internal" | "private" => Linkage::Local,
        "weak" | "weak_odr" | "linkonce" | "linkonce_odr" | "available_externally" => Linkage::Weak,
        _ => Linkage::Strong,
    };
    let (return_type, rest) = split_return_type(rest)?;
    let (name, parameters) = identifier(rest.strip_prefix('@')?);
    let mut signature = return_type.to_owned();
    let attachments = push_parameter_types(parameters.trim_ascii_start(), &mut signature)?;
    Some(FunctionHeader {
        name,
        signature,
        is_definition,
        linkage,
        attachments,
    })
}

/// A call instruction, read as far as its keyword: `call`, `invoke` or `callbr`.
pub struct CallStart<'a> {
    /// Whether it is marked `tail` or `musttail`.
    pub is_tail: bool,
    /// The text after the keyword.
    pub rest: &'a str,
}

/// Reads the start of an instruction. Returns `None` if the instruction is not a call.
pub fn call_start(line: &str) -> Option<CallStart<'_>> {
    let mut rest = line;
    if let Some(result) = line.strip_prefix('%') {
        let (_, after_result) = identifier(result);
        let after_equals = after_result.trim_ascii_start().strip_prefix('=')?;
        rest = after_equals.trim_ascii_start();
    }
    let is_tail = rest.starts_with("tail ") || rest.starts_with("musttail ");
    let rest = strip_any_prefix(rest, ["tail ", "musttail ", "notail "]).unwrap_or(rest);
    let rest = strip_any_prefix(rest, ["call ", "invoke ", "callbr "])?;
    Some(CallStart { is_tail, rest })
}

fn strip_any_prefix<'a, const N: usize>(text: &'a str, prefixes: [&str; N]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))
}

/// What a call instruction calls, as it is written.
pub enum CalledOperand<'a> {
    /// `@name`: a function or an alias.
    Global(Cow<'a, str>),
    /// A pointer, with its name unless it has none or only a number.
    Value(Option<Cow<'a, str>>),
    Assembly,
}

impl CalledOperand<'_> {
    pub fn is_intrinsic(&self) -> bool {
        matches!(self, CalledOperand::Global(name) if name.starts_with("llvm."))
    }
}

/// Parses what follows a call's keyword. Returns what is called, and a rest of the line that holds the attachments.
///
/// The call's type is written to `signature`. It is complete only for calls of globals other than intrinsics, since
/// no other call is compared with a declaration.
pub fn called_operand<'a>(
    text: &'a str,
    signature: &mut String,
) -> Option<(CalledOperand<'a>, &'a str)> {
    let (return_type, mut rest) = split_return_type(text.trim_ascii_start())?;
    signature.clear();
    signature.push_str(return_type);
    // A call may state its parameter types, as in `call i32 (ptr, ...) @printf`. If not, its arguments give them.
    let states_parameters = rest.starts_with('(');
    if states_parameters {
        rest = push_parameter_types(rest, signature)?.trim_start_matches(['*', ' ']);
    }
    let Some(global) = rest.strip_prefix('@') else {
        return Some((indirect_operand(rest), rest));
    };
    let (name, mut rest) = identifier(global);
    let operand = CalledOperand::Global(name);
    if !states_parameters && !operand.is_intrinsic() {
        rest = push_parameter_types(rest.trim_ascii_start(), signature)?;
    }
    Some((operand, rest))
}

/// Parses a called operand that is not a global.
fn indirect_operand(text: &str) -> CalledOperand<'_> {
    if text.starts_with("asm ") {
        return CalledOperand::Assembly;
    }
    match text.strip_prefix('%') {
        Some(local) if !starts_with_digit(local) => {
            let (name, _) = identifier(local);
            CalledOperand::Value(Some(name))
        }
        _ => CalledOperand::Value(None),
    }
}

/// Finds the operand of an attachment in `text`. The `kind` includes the blank after it, as in `"!dbg "`.
pub fn attachment<'a>(text: &'a str, kind: &str) -> Option<&'a str> {
    let after_kind = text
        .match_indices('!')
        .find_map(|(start, _)| text[start..].strip_prefix(kind))?;
    let (operand, _) = split_word(after_kind);
    Some(operand)
}
