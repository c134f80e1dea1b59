//! Decides the conditions of `#if` that only ask for the platform, the language or a macro of the command line.

/// A longer condition is not decided, which bounds how deep its brackets can nest.
const LONGEST_CONDITION: usize = 500;

/// What is known of a condition, or of whether a branch was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    Unknown,
    True,
}

impl Truth {
    pub fn and(self, other: Truth) -> Truth {
        self.min(other)
    }

    pub fn or(self, other: Truth) -> Truth {
        self.max(other)
    }

    pub fn negated(self) -> Truth {
        match self {
            Truth::False => Truth::True,
            Truth::Unknown => Truth::Unknown,
            Truth::True => Truth::False,
        }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Truth::True } else { Truth::False }
    }
}

/// The system that a unit was compiled for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Platform {
    Linux,
    Apple,
    Windows,
}

impl Platform {
    /// The platform that a system header is sure to be for. A cross compiler's own folder names its host instead.
    pub fn of_header(path: &str) -> Option<Platform> {
        let folder = path.rsplit_once("/include/")?.1.split('/').next()?;
        if folder.contains("-linux-") && !path.contains("/lib/gcc/") {
            Some(Platform::Linux)
        } else if path.contains(".sdk/usr/include/") {
            Some(Platform::Apple)
        } else if path.contains("-mingw32/include/") {
            Some(Platform::Windows)
        } else {
            None
        }
    }
}

/// The macros that compilers define for other systems than those of [`Platform`].
const OTHER_SYSTEMS: [&str; 15] = [
    "__FreeBSD__",
    "__FreeBSD_kernel__",
    "__NetBSD__",
    "__OpenBSD__",
    "__DragonFly__",
    "__sun",
    "_AIX",
    "__MVS__",
    "__PASE__",
    "__HAIKU__",
    "__QNX__",
    "__CYGWIN__",
    "__MSYS__",
    "__Fuchsia__",
    "__EMSCRIPTEN__",
];

/// What is known of the macros that a unit starts with.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct KnownMacros {
    pub platform: Option<Platform>,
    /// Whether the unit is sure to be C++.
    pub is_cpp: bool,
    /// Those of `-D`.
    pub defined: Vec<String>,
}

impl KnownMacros {
    fn is_defined(&self, name: &str) -> Truth {
        if self.defined.iter().any(|defined| defined == name)
            || (self.is_cpp && name == "__cplusplus")
        {
            return Truth::True;
        }
        let Some(platform) = self.platform else {
            return Truth::Unknown;
        };
        match name {
            "__linux__" | "__linux" => (platform == Platform::Linux).into(),
            "__APPLE__" => (platform == Platform::Apple).into(),
            "_WIN32" => (platform == Platform::Windows).into(),
            "_WIN64" | "_MSC_VER" | "__MINGW32__" if platform != Platform::Windows => Truth::False,
            _ if OTHER_SYSTEMS.contains(&name) => Truth::False,
            _ => Truth::Unknown,
        }
    }

    /// Decides `0`, `1` and `defined(NAME)`, joined by `!`, `&&` and `||`. Any other term is unknown.
    pub fn decide(&self, condition: &str) -> Truth {
        if condition.len() > LONGEST_CONDITION || condition.contains('?') {
            return Truth::Unknown;
        }
        let mut any_holds = Truth::False;
        for alternative in split_outside_brackets(condition, "||") {
            let mut all_hold = Truth::True;
            for term in split_outside_brackets(alternative, "&&") {
                all_hold = all_hold.and(self.decide_term(term));
            }
            any_holds = any_holds.or(all_hold);
        }
        any_holds
    }

    fn decide_term(&self, term: &str) -> Truth {
        let term = term.trim();
        if let Some(negated) = term.strip_prefix('!') {
            return self.decide_term(negated).negated();
        }
        if let Some(name) = term.strip_prefix("defined") {
            return self.is_defined(name.trim_matches(['(', ')', ' ', '\t']));
        }
        // Brackets at both ends may be two pairs, as in `(a) == (b)`.
        if let Some(inner) = term
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            && split_outside_brackets(term, "(").len() == 2
        {
            return self.decide(inner);
        }
        match term {
            "0" => Truth::False,
            "1" => Truth::True,
            // A macro that is not defined counts as 0.
            name => self.is_defined(name).and(Truth::Unknown),
        }
    }
}

fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        if depth == 0 && at >= start && text[at..].starts_with(separator) {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
        match character {
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_known_decides_a_condition() {
        let macros = KnownMacros {
            platform: Platform::of_header("/usr/include/x86_64-linux-gnu/bits/types.h"),
            is_cpp: false,
            defined: vec!["FAST".into()],
        };
        for (condition, truth) in [
            ("defined(_WIN32) || defined __APPLE__", Truth::False),
            ("!(defined(_AIX) && SIZE > 2) && defined(FAST)", Truth::True),
            ("defined(__linux__) && SIZE > 2", Truth::Unknown),
            ("defined(_WIN32) == defined(_AIX)", Truth::Unknown),
            ("(0) == (0)", Truth::Unknown),
            ("defined(SLOW)", Truth::Unknown),
            ("FAST", Truth::Unknown),
            ("_WIN32", Truth::False),
        ] {
            assert_eq!(macros.decide(condition), truth, "{condition}");
        }
    }
}
