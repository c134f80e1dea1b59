//! Whether two spellings name one function. A linker symbol, GCC's signature and a time trace's qualified name all
//! differ, and say different amounts.

use super::Name;
use super::signature::{Signature, brief, split_list, tidy};

const CLONE_SUFFIXES: [&str; 10] = [
    ".part",
    ".constprop",
    ".isra",
    ".cold",
    ".lto_priv",
    ".llvm.",
    ".memprof.",
    ".__uniq.",
    ".specialized.",
    ".localalias",
];

/// The symbol of the function that a clone was made from.
pub fn without_clone_suffix(symbol: &str) -> &str {
    &symbol[..CLONE_SUFFIXES
        .iter()
        .filter_map(|suffix| symbol.find(suffix))
        .min()
        .unwrap_or(symbol.len())]
}

/// The words of a clone's suffix. `.su` files drop its numbers, and LTO's own words change from link to link.
pub fn clone_kind(symbol: &str) -> Vec<&str> {
    let parts = symbol[without_clone_suffix(symbol).len()..].split('.');
    parts
        .filter(|part| {
            part.starts_with(char::is_alphabetic) && !matches!(*part, "lto_priv" | "llvm")
        })
        .collect()
}

pub struct Identity {
    /// The qualified name without template arguments. Equal in all spellings.
    pub base: String,
    /// The whole readable name, when it came from a mangled symbol and so tells every overload apart.
    pub exact: Option<String>,
    /// The words of the template arguments.
    arguments: Vec<String>,
    /// The qualified name with its template arguments in order.
    path: String,
    parameters: Option<Vec<Parameter>>,
    is_const: bool,
}

struct Parameter {
    words: Vec<String>,
    /// How often it says `*`, `&` and `const`.
    shape: [usize; 3],
}

impl Parameter {
    /// Up to 1,000. Typedefs and default template arguments keep two spellings of one type from being equal.
    fn likeness(&self, other: &Parameter) -> usize {
        let shared = self
            .words
            .iter()
            .filter(|word| other.words.contains(word))
            .count();
        let all = (self.words.len() + other.words.len() - shared).max(1);
        700 * shared / all
            + 100
                * self
                    .shape
                    .iter()
                    .zip(other.shape)
                    .filter(|&(&mine, theirs)| mine == theirs)
                    .count()
    }
}

impl Identity {
    pub fn of(name: &Name) -> Self {
        let readable = name.readable().split(" [clone ").next().unwrap_or_default();
        let is_mangled = name.symbol().starts_with(['_', '?']) && name.symbol() != name.readable();
        let text = tidy(without_clone_suffix(readable));
        let Signature {
            path,
            parameters,
            suffix,
        } = Signature::of(&text);
        // GCC writes `f(T) [with T = int; int N = 4]`.
        let bindings = suffix
            .split_once("[with ")
            .map_or("", |(_, list)| list)
            .split("; ")
            .filter_map(|item| item.split_once(" = "));
        let bindings: Vec<_> = bindings
            .map(|(name, value)| (name.rsplit(' ').next().unwrap_or(name), value))
            .collect();
        let bound = |text: &str| {
            let substitute = |word| {
                split_words(
                    bindings
                        .iter()
                        .find(|(name, _)| *name == word)
                        .map_or(word, |(_, value)| value),
                )
            };
            canonical_words(split_words(text).flat_map(substitute))
        };
        let base = brief(&text).trim_end().replace("<>", "");
        let base = match base.split_once("operator ") {
            Some((scope, conversion)) => format!("{scope}operator {}", bound(conversion).join(" ")),
            None => base,
        };
        let mut arguments = bound(path);
        arguments.retain(|word| !split_words(&base).any(|own| own == word));
        let parameter = |text: &str| Parameter {
            words: bound(text),
            shape: ["*", "&", "const"].map(|mark| text.matches(mark).count()),
        };
        // `fib (stub)` has no parameter.
        let parameters = parameters
            .filter(|_| !path.ends_with(' '))
            .map(|list| split_list(list).into_iter().map(parameter).collect());
        let (path, is_const) = (path.replace(' ', ""), suffix.starts_with(" const"));
        Identity {
            base,
            exact: is_mangled.then(|| readable.into()),
            arguments,
            path,
            parameters,
            is_const,
        }
    }

    /// How well two spellings agree: `None` if they cannot be one function, else more is better.
    pub fn agreement(&self, other: &Identity) -> Option<usize> {
        (self.base == other.base).then(|| self.agreement_past_name(other))?
    }

    /// The same, of template arguments and parameters alone.
    pub fn agreement_past_name(&self, other: &Identity) -> Option<usize> {
        if let (Some(mine), Some(theirs)) = (&self.exact, &other.exact) {
            return (mine == theirs).then_some(usize::MAX);
        }
        // Source spellings leave default template arguments out.
        let (fewer, more) = if self.arguments.len() < other.arguments.len() {
            (self, other)
        } else {
            (other, self)
        };
        if !fewer
            .arguments
            .iter()
            .all(|word| more.arguments.contains(word))
        {
            return None;
        }
        let is_same_order = !fewer.arguments.is_empty()
            && (self.path.ends_with(&other.path) || other.path.ends_with(&self.path));
        let closeness = 10 * 100usize.saturating_sub(more.arguments.len() - fewer.arguments.len())
            + 5 * usize::from(is_same_order);
        let (Some(mine), Some(theirs)) = (&self.parameters, &other.parameters) else {
            return Some(closeness);
        };
        // A typedef hides what a parameter is, so only two built-in types can be known to differ.
        let is_built_in = |parameter: &Parameter| {
            parameter
                .words
                .iter()
                .all(|word| BUILT_IN.contains(&word.as_str()))
        };
        let conflicts = mine
            .iter()
            .zip(theirs)
            .any(|(a, b)| a.words != b.words && is_built_in(a) && is_built_in(b));
        let likeness: usize = mine.iter().zip(theirs).map(|(a, b)| a.likeness(b)).sum();
        (mine.len() == theirs.len() && !conflicts)
            .then_some(closeness + likeness + usize::from(self.is_const == other.is_const))
    }

    pub fn has_parameters(&self) -> bool {
        self.parameters.is_some()
    }

    /// Whether it says anything that could choose among overloads or instances.
    pub fn has_types(&self) -> bool {
        self.has_parameters() || !self.arguments.is_empty()
    }

    pub fn may_be(&self, other: &Name) -> bool {
        self.may_end_alike(other) && self.agreement(&Identity::of(other)).is_some()
    }

    /// A quick test that passes at least every name with the same last identifier.
    pub fn may_end_alike(&self, other: &Name) -> bool {
        // Mangled or not, a symbol spells out its last identifier; looking for that spares demangling the rest.
        let last = self
            .base
            .rsplit("::")
            .next()
            .unwrap_or_default()
            .trim_start_matches('~');
        let is_spelled = last.chars().all(|c| c.is_alphanumeric() || c == '_')
            && !self.base.starts_with("std::");
        !is_spelled
            || if other.symbol().starts_with("_Z") {
                other.symbol()
            } else {
                other.readable()
            }
            .contains(last)
    }
}

const BUILT_IN: [&str; 11] = [
    "void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double",
    "wchar_t",
];

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// Makes `long unsigned int`, `unsigned long`, `const T&` and `T const&`, `16ul` and `16`, `basic_string` and `string`
/// compare equal.
fn canonical_words<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let number = |word: &'a str| {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            word.trim_end_matches(['u', 'l', 'U', 'L'])
        } else {
            word
        }
    };
    let words = words.filter(|word| {
        !matches!(
            *word,
            "const" | "struct" | "class" | "enum" | "allocator" | "char_traits"
        )
    });
    let mut words: Vec<&str> = words
        .map(|word| number(word).trim_start_matches("basic_"))
        .collect();
    if words
        .iter()
        .any(|word| matches!(*word, "long" | "short" | "unsigned"))
    {
        words.retain(|word| *word != "int");
    }
    words.sort_unstable();
    words.dedup();
    words.into_iter().map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        Identity::of(&Name::new(a)).may_be(&Name::new(b))
            && Identity::of(&Name::new(b)).may_be(&Name::new(a))
    }

    #[test]
    fn spellings_of_one_function_join() {
        let drain = "T net::v2::Ring<T, N>::drain(const char* const&) const [with T = long int; int N = 128]";
        assert!(same("_ZNK3net2v24RingIlLi128EE5drainERKPKc", drain));
        assert!(!same("_ZNK3net2v24RingIsLi16EE5drainERKPKc", drain));
        assert!(same(
            "_ZN12_GLOBAL__N_15scaleEii",
            "int {anonymous}::scale(int, int)"
        ));
        assert!(same(
            "_ZNK3net2v25CodeccvmEv",
            "net::v2::Codec::operator long unsigned int() const"
        ));
        assert!(same("_ZN3net2v25CodecC1Ev", "_ZN3net2v25CodecC2Ev"));
        assert!(same("_Z5parsei.part.0", "parse"));
        assert!(same("smooth.constprop.0", "smooth"));
    }

    #[test]
    fn a_source_spelling_agrees_best_with_its_own_overload() {
        let overloads = [
            ("_Z5parsei", "int parse(int)"),
            ("_Z5parsec", "int parse(char)"),
            ("_Z5parsePc", "int parse(char*)"),
            ("_Z5parsePKc", "int parse(const char*)"),
            (
                "_Z5parseRKSt6vectorIiSaIiEE",
                "int parse(const std::vector<int>&)",
            ),
            (
                "_Z5parseRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
                "int parse(const std::string&)",
            ),
            ("_ZN1V3getEv", "int V::get()"),
            ("_ZNK1V3getEv", "int V::get() const"),
            ("_Z3twoIicEvv", "two<int, char>"),
            ("_Z3twoIciEvv", "two<char, int>"),
        ];
        for (symbol, source) in overloads {
            let score = |symbol| {
                Identity::of(&Name::new(symbol)).agreement(&Identity::of(&Name::new(source)))
            };
            assert!(
                overloads
                    .iter()
                    .all(|other| other.0 == symbol || score(other.0) < score(symbol)),
                "{source}"
            );
        }
    }

    #[test]
    fn overloads_stay_apart() {
        assert!(!same("_Z5parsei", "_Z5parsed"));
        assert!(!same("_Z5parsei", "int parse(double)"));
        assert!(same("_Z5parsem", "int parse(size_t)"));
    }
}
