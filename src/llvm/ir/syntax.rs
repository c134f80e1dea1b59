//! The few pieces of IR syntax that the scanner needs.

use std::borrow::Cow;

use super::Linkage;

/// The length of the start of `text` up to the first byte outside brackets and quotes that `ends` accepts, or up to
/// a closing bracket that was never opened.
fn balanced(text: &str, ends: impl Fn(u8) -> bool) -> usize {
    let (mut depth, mut is_quoted) = (0u32, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            _ if depth == 0 && ends(byte) => return index,
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' if depth == 0 => return index,
            b')' | b']' | b'}' | b'>' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

/// One word, with any brackets in it, and the rest.
fn token(text: &str) -> (&str, &str) {
    let (token, rest) = text.split_at(balanced(text, |byte| byte == b' ' || byte == b','));
    (token, rest.trim_ascii_start())
}

/// Walks a comma-separated list that starts after its opening bracket.
pub struct Items<'a>(pub &'a str);

impl<'a> Iterator for Items<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let (item, rest) = self.0.split_at(balanced(self.0, |byte| byte == b','));
        let after_comma = rest.strip_prefix(',');
        self.0 = after_comma.unwrap_or(rest);
        Some(item.trim_ascii()).filter(|item| !item.is_empty() || after_comma.is_some())
    }
}

/// The text of `"a\22b"`, or of a bare word.
pub fn unquote(text: &str) -> Cow<'_, str> {
    let text = text
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
        .unwrap_or(text);
    if !text.contains('\\') {
        return text.into();
    }
    let (mut bytes, mut index) = (Vec::new(), 0);
    while let Some(&byte) = text.as_bytes().get(index) {
        let escaped = text
            .get(index + 1..index + 3)
            .filter(|_| byte == b'\\')
            .and_then(|hex| u8::from_str_radix(hex, 16).ok());
        bytes.push(escaped.unwrap_or(byte));
        index += if escaped.is_some() {
            3
        } else {
            1 + usize::from(text.as_bytes()[index..].starts_with(b"\\\\"))
        };
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// The name that follows `@` or `%`, and the rest.
pub fn identifier(text: &str) -> (Cow<'_, str>, &str) {
    let (name, rest) = text.split_at(balanced(text, |byte| matches!(byte, b'(' | b' ' | b',')));
    (unquote(name), rest)
}

fn is_type(word: &str) -> bool {
    let word = word.trim_end_matches('*');
    const NAMED: [&str; 11] = [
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
    let is_integer = word
        .strip_prefix('i')
        .is_some_and(|bits| bits.starts_with(|c: char| c.is_ascii_digit()));
    is_integer
        || word.starts_with(['%', '{', '<', '['])
        || NAMED.contains(&word)
        || word.starts_with("target(")
}

/// Passes over linkage, calling convention and attributes. Returns the return type and what follows it.
fn return_type(mut text: &str) -> Option<(&str, &str)> {
    loop {
        let (word, rest) = token(text);
        if is_type(word) {
            return Some((
                word,
                if rest.starts_with("addrspace(") {
                    token(rest).1
                } else {
                    rest
                },
            ));
        }
        text = (!word.is_empty()).then_some(rest)?;
    }
}

/// Appends `(i64,ptr)` for a list of parameters or arguments. Returns what follows the list.
fn push_parameter_types<'a>(list: &'a str, signature: &mut String) -> Option<&'a str> {
    let mut items = Items(list.strip_prefix('(')?);
    signature.push('(');
    for (index, item) in items.by_ref().enumerate() {
        signature.extend((index > 0).then_some(','));
        signature.push_str(token(item).0);
    }
    signature.push(')');
    items.0.strip_prefix(')')
}

pub struct Header<'a> {
    pub name: Cow<'a, str>,
    pub signature: String,
    pub is_defined: bool,
    pub linkage: Linkage,
    pub tail: &'a str,
}

pub fn function_header(line: &str) -> Option<Header<'_>> {
    let (keyword, rest) = token(line.trim_ascii_start());
    let linkage = match token(rest).0 {
        "internal" | "private" => Linkage::Local,
        "weak" | "weak_odr" | "linkonce" | "linkonce_odr" | "available_externally" => Linkage::Weak,
        _ => Linkage::Strong,
    };
    let (returns, rest) = return_type(rest).filter(|_| matches!(keyword, "define" | "declare"))?;
    let (name, parameters) = identifier(rest.strip_prefix('@')?);
    let mut signature = returns.to_owned();
    let tail = push_parameter_types(parameters.trim_ascii_start(), &mut signature)?;
    Some(Header {
        name,
        signature,
        is_defined: keyword == "define",
        linkage,
        tail,
    })
}

pub enum Target<'a> {
    Named(Cow<'a, str>),
    /// With its name, unless that is a number.
    Value(Option<Cow<'a, str>>),
    Assembly,
}

/// What follows `call`, `invoke` or `callbr`, if the line is one, and whether it is marked as a tail call.
pub fn after_call_keyword(line: &str) -> Option<(&str, bool)> {
    let mut rest = line;
    if let Some(result) = line.strip_prefix('%') {
        rest = identifier(result)
            .1
            .trim_ascii_start()
            .strip_prefix('=')?
            .trim_ascii_start();
    }
    let is_tail = rest.starts_with("tail ") || rest.starts_with("musttail ");
    rest = ["tail ", "musttail ", "notail "]
        .iter()
        .find_map(|marker| rest.strip_prefix(marker))
        .unwrap_or(rest);
    ["call ", "invoke ", "callbr "]
        .iter()
        .find_map(|keyword| Some((rest.strip_prefix(keyword)?, is_tail)))
}

/// Returns the target and the text after the arguments, and writes the call's type to `signature`.
pub fn call<'a>(text: &'a str, signature: &mut String) -> Option<(Target<'a>, &'a str)> {
    let (returns, mut rest) = return_type(text.trim_ascii_start())?;
    signature.clear();
    signature.push_str(returns);
    let states_type = rest.starts_with('(');
    if states_type {
        rest = push_parameter_types(rest, signature)?.trim_start_matches(['*', ' ']);
    }
    let Some(named) = rest.strip_prefix('@') else {
        let name = rest
            .strip_prefix('%')
            .filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()))
            .map(|name| identifier(name).0);
        return Some((
            if rest.starts_with("asm ") {
                Target::Assembly
            } else {
                Target::Value(name)
            },
            rest,
        ));
    };
    let (name, arguments) = identifier(named);
    if states_type || name.starts_with("llvm.") {
        return Some((Target::Named(name), arguments));
    }
    Some((
        Target::Named(name),
        push_parameter_types(arguments.trim_ascii_start(), signature)?,
    ))
}

/// The operand of an attachment such as `!dbg `.
pub fn attachment<'a>(tail: &'a str, kind: &str) -> Option<&'a str> {
    let at = tail
        .match_indices('!')
        .map(|(at, _)| at)
        .find(|&at| tail[at..].starts_with(kind))?;
    Some(token(&tail[at + kind.len()..]).0)
}
