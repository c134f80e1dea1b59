//! Spells a method of a trace as the JIT spells it in its timers and dumps, so that they join.
//!
//! ```text
//! Shed`1[System.Int32]   Put   instance bool  (!0,class System.String)      in a trace
//! Shed`1[int]:Put(int,System.String):bool:this                              for the JIT
//! ```
//!
//! The JIT writes `byref` for every reference. That would make one method of two overloads, so `int&` stays.

/// Words of a signature that the JIT leaves out.
const PREFIXES: [&str; 2] = ["value class ", "class "];

/// The runtime's two names for a primitive type, and the JIT's.
const PRIMITIVES: [(&str, &str, &str); 14] = [
    ("bool", "System.Boolean", "bool"),
    ("wchar", "System.Char", "char"),
    ("int8", "System.SByte", "sbyte"),
    ("unsigned int8", "System.Byte", "byte"),
    ("int16", "System.Int16", "short"),
    ("unsigned int16", "System.UInt16", "ushort"),
    ("int32", "System.Int32", "int"),
    ("unsigned int32", "System.UInt32", "uint"),
    ("int64", "System.Int64", "long"),
    ("unsigned int64", "System.UInt64", "ulong"),
    ("int", "System.IntPtr", "nint"),
    ("unsigned int", "System.UIntPtr", "nuint"),
    ("float32", "System.Single", "float"),
    ("float64", "System.Double", "double"),
];

/// What ends the name of a type.
const DELIMITERS: [char; 9] = ['(', ')', '<', '>', '[', ']', ',', '&', '*'];

/// A stub's signature has `pMT: ADDRESS<class T>` for some types. The address differs in every run.
const TYPE_HANDLE: &str = "pMT: ";

/// What the runtime calls the target of an indirect call.
const NO_METHOD: &str = "<null>";

pub fn method_name(owner: &str, name: &str, signature: &str) -> String {
    if name == NO_METHOD {
        return "<unknown>".to_owned();
    }
    let owner = respelled_owner(owner);
    let Some((head, parameters)) = signature.split_once("  (") else {
        return format!("{owner}:{name}");
    };
    let arguments = type_arguments(&owner);
    let is_instance = head.starts_with("instance ");
    let result = head
        .trim_start_matches("instance ")
        .trim_start_matches("generic ");
    let mut spelled = format!("{owner}:{name}({}", respelled_types(parameters, &arguments));
    if result != "void" {
        spelled += &format!(":{}", respelled_types(result, &arguments));
    }
    if is_instance {
        spelled += ":this";
    }
    spelled
}

/// A type with the JIT's names for the primitives among its arguments.
fn respelled_owner(owner: &str) -> String {
    let Some((generic, arguments)) = owner.split_once('[') else {
        return owner.to_owned();
    };
    let mut spelled = format!("{generic}[");
    for piece in arguments.split_inclusive(DELIMITERS) {
        let word = piece.trim_end_matches(DELIMITERS);
        let primitive = PRIMITIVES.iter().find(|(_, class, _)| *class == word);
        spelled += primitive.map_or(word, |(_, _, short)| short);
        spelled += &piece[word.len()..];
    }
    spelled
}

/// The arguments of a generic type, which a signature calls `!0`, `!1` and so on.
fn type_arguments(owner: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (index, character) in owner.char_indices() {
        if depth == 1 && matches!(character, ',' | ']') {
            arguments.push(&owner[start..index]);
        }
        match character {
            '[' => depth += 1,
            ']' => depth -= 1,
            _ => {}
        }
        if depth == 1 && matches!(character, ',' | '[') {
            start = index + 1;
        }
    }
    arguments
}

/// Types of a signature, with the JIT's words and brackets.
fn respelled_types(types: &str, arguments: &[&str]) -> String {
    /// A longer argument is not put in, since each use would repeat it.
    const LONGEST_ARGUMENT: usize = 200;
    let mut spelled = String::new();
    // What closes each open `<`. Those of a generic type become `[]`, and those in a name such as `<>c` stay.
    let mut closers = Vec::new();
    for piece in types.split_inclusive(DELIMITERS) {
        let mut word = piece.trim_end_matches(DELIMITERS);
        let delimiter = &piece[word.len()..];
        if word.starts_with(TYPE_HANDLE) {
            if delimiter == "<" {
                closers.push("");
            } else {
                spelled.extend(["?", delimiter]);
            }
            continue;
        }
        for prefix in PREFIXES {
            word = word.trim_start_matches(prefix);
        }
        let number = word
            .strip_prefix('!')
            .and_then(|digits| digits.parse::<usize>().ok());
        let argument = number.and_then(|number| arguments.get(number));
        let primitive = PRIMITIVES.iter().find(|(long, _, _)| *long == word);
        spelled += match (argument, primitive) {
            (Some(argument), _) if argument.len() <= LONGEST_ARGUMENT => argument,
            (_, Some((_, _, short))) => short,
            _ => word,
        };
        spelled += match delimiter {
            "<" if word.contains('`') => {
                closers.push("]");
                "["
            }
            "<" => {
                closers.push(">");
                "<"
            }
            ">" => closers.pop().unwrap_or(">"),
            other => other,
        };
    }
    spelled
}

#[cfg(test)]
mod tests {
    use super::method_name;

    #[test]
    fn methods_are_spelled_as_the_jit_spells_them() {
        assert_eq!(
            method_name(
                "Shed`2[System.Int32,Bin`1[A,B]]",
                "Put",
                "instance !1  (!0&,class System.String[])"
            ),
            "Shed`2[int,Bin`1[A,B]]:Put(int&,System.String[]):Bin`1[A,B]:this"
        );
        assert_eq!(
            method_name(
                "System.Int32",
                "Sum",
                "generic void  (!!0,value class System.Span`1<unsigned int8>,class <>c)"
            ),
            "System.Int32:Sum(!!0,System.Span`1[byte],<>c)"
        );
    }

    #[test]
    fn a_name_holds_no_address() {
        assert_eq!(
            method_name(
                "dynamicClass",
                "Stub",
                "void  (pMT: 0x7f0c63747d90<class System.Object>,int)"
            ),
            "dynamicClass:Stub(System.Object,nint)"
        );
    }
}
