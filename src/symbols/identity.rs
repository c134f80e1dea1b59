//! The test of whether two spellings name one function.
//!
//! A linker symbol, GCC's signature and a time trace's qualified name all differ, and say different amounts:
//!
//! ```text
//! _ZN4RingIlE5drainEPKc
//! T Ring<T>::drain(const char*) [with T = long int]
//! Ring<long>::drain
//! ```
//!
//! Two mangled symbols settle the question. Other spellings must have the same qualified name and no types that
//! conflict. Several overloads may pass that test, so each gets a score, and callers take the best.

use super::clone_suffix::{without_clone_label, without_clone_suffix};
use super::decoration::undecorated;
use super::name::Name;
use super::signature::{Signature, is_followed_by_annotation, split_list, tidy, without_arguments};
use super::type_words::{ParameterType, TemplateBindings, is_word_character, split_words};

/// The score of two mangled symbols of one function, which no other spelling can reach.
const CERTAIN_SCORE: usize = usize::MAX;
/// The score of template arguments that have just the same words, as much as that of one identical parameter.
const SAME_ARGUMENTS_SCORE: usize = 1000;
/// What is taken from that for each word that only one spelling has.
const EXTRA_WORD_PENALTY: usize = 10;
/// What the same order of template arguments adds. It is less than one word, so it only breaks ties.
const SAME_ORDER_SCORE: usize = 5;
/// What it adds that both are `const` methods or neither is. This breaks the ties that are left.
const SAME_CONST_SCORE: usize = 1;

/// What one spelling of a name says about which function it is, in a form that compares with other spellings.
pub struct Identity {
    /// The qualified name without template arguments, such as `Ring::drain`. It is equal in all spellings.
    pub base: String,
    /// The whole readable name, if it came from a mangled symbol and so distinguishes every overload.
    pub exact: Option<String>,
    /// The canonical words of all template arguments. They are sorted, so they say nothing of order.
    argument_words: Vec<String>,
    /// The qualified name with its template arguments in order, and without blanks.
    path: String,
    /// `None` if the spelling has no parameter list, which is not the same as an empty one.
    parameters: Option<Vec<ParameterType>>,
    /// Whether it is a `const` method.
    is_const: bool,
}

impl Identity {
    /// The identity of `name`. A clone has that of the function that it was made from.
    pub fn of(name: &Name) -> Self {
        let readable = undecorated(without_clone_label(name.readable()));
        let is_mangled = name.symbol().starts_with(['_', '?']) && name.symbol() != name.readable();
        // A C function is not demangled, so its suffix has not become a label.
        let text = tidy(without_clone_suffix(readable));
        let signature = Signature::of(&text);
        let bindings = TemplateBindings::parse(signature.suffix);
        let base = base_name(signature.path, &bindings);

        // The words of the path that are not in the base are those of its template arguments.
        let mut argument_words = bindings.words_of(signature.path);
        let base_words: Vec<&str> = split_words(&base).collect();
        argument_words.retain(|word| !base_words.contains(&word.as_str()));

        Identity {
            base,
            exact: is_mangled.then(|| readable.to_owned()),
            argument_words,
            path: signature.path.replace(' ', ""),
            parameters: parameter_types(&signature, &bindings),
            is_const: signature.suffix.starts_with(" const"),
        }
    }

    /// How well two spellings agree: `None` if they cannot be one function, and else a score, of which more is better.
    pub fn agreement(&self, other: &Identity) -> Option<usize> {
        if self.base != other.base {
            return None;
        }
        self.agreement_past_name(other)
    }

    /// The [`agreement`](Self::agreement) of two spellings' template arguments and parameters, whatever their bases.
    pub fn agreement_past_name(&self, other: &Identity) -> Option<usize> {
        if let Some(own_name) = &self.exact
            && let Some(other_name) = &other.exact
        {
            return (own_name == other_name).then_some(CERTAIN_SCORE);
        }
        let mut score = self.argument_agreement(other)?;
        if let Some(own_parameters) = &self.parameters
            && let Some(other_parameters) = &other.parameters
        {
            score += parameter_agreement(own_parameters, other_parameters)?;
            if self.is_const == other.is_const {
                score += SAME_CONST_SCORE;
            }
        }
        Some(score)
    }

    /// The score of two spellings' template arguments, or `None` if they conflict.
    fn argument_agreement(&self, other: &Identity) -> Option<usize> {
        // Source spellings leave default template arguments out, so one side may have words that the other lacks.
        let mut fewer = &other.argument_words;
        let mut more = &self.argument_words;
        if more.len() < fewer.len() {
            std::mem::swap(&mut fewer, &mut more);
        }
        if !fewer.iter().all(|word| more.contains(word)) {
            return None;
        }
        let extra_words = more.len() - fewer.len();
        let mut score = SAME_ARGUMENTS_SCORE.saturating_sub(EXTRA_WORD_PENALTY * extra_words);

        // `two<int, char>` and `two<char, int>` have the same words.
        let is_same_order = !fewer.is_empty()
            && (self.path.ends_with(&other.path) || other.path.ends_with(&self.path));
        if is_same_order {
            score += SAME_ORDER_SCORE;
        }
        Some(score)
    }

    /// Whether the spelling has a parameter list, even an empty one.
    pub fn has_parameters(&self) -> bool {
        self.parameters.is_some()
    }

    /// Whether the spelling says anything that could choose among overloads or instances.
    pub fn has_types(&self) -> bool {
        self.has_parameters() || !self.argument_words.is_empty()
    }

    /// Whether `other` may name the same function.
    pub fn may_be(&self, other: &Name) -> bool {
        self.may_end_alike(other) && self.agreement(&Identity::of(other)).is_some()
    }

    /// A quick test that passes at least every name with the same last identifier.
    ///
    /// Mangled or not, a symbol holds its last identifier as plain text. Looking for that spares demangling the rest.
    pub fn may_end_alike(&self, other: &Name) -> bool {
        let last_part = self.base.rsplit("::").next().unwrap_or_default();
        // A destructor's symbol holds the name of its class.
        let identifier = last_part.trim_start_matches('~');
        // Operators and some of the standard library's names are mangled as short codes.
        let may_be_encoded =
            !identifier.chars().all(is_word_character) || self.base.starts_with("std::");
        if may_be_encoded {
            return true;
        }
        if other.symbol().starts_with("_Z") {
            other.symbol().contains(identifier)
        } else {
            other.readable().contains(identifier)
        }
    }
}

/// A signature's path without template arguments or their brackets.
fn base_name(path: &str, bindings: &TemplateBindings) -> String {
    let base = without_arguments(path).trim_end().replace("<>", "");
    let Some((scope, target_type)) = base.split_once("operator ") else {
        return base;
    };
    // A conversion operator is named for a type, which producers write in different ways.
    let target_type = bindings.words_of(target_type).join(" ");
    format!("{scope}operator {target_type}")
}

/// The types in a signature's parameter list, if it has one.
fn parameter_types(
    signature: &Signature,
    bindings: &TemplateBindings,
) -> Option<Vec<ParameterType>> {
    if is_followed_by_annotation(signature.path) {
        return None;
    }
    let types = split_list(signature.parameters?)
        .into_iter()
        .map(|text| ParameterType::parse(text, bindings))
        .collect();
    Some(types)
}

/// The score of two parameter lists, or `None` if they cannot be those of one function.
fn parameter_agreement(one: &[ParameterType], other: &[ParameterType]) -> Option<usize> {
    if one.len() != other.len() {
        return None;
    }
    let mut score = 0;
    for (parameter, counterpart) in one.iter().zip(other) {
        if parameter.conflicts_with(counterpart) {
            return None;
        }
        score += parameter.likeness(counterpart);
    }
    Some(score)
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
            for (other, _) in overloads {
                assert!(other == symbol || score(other) < score(symbol), "{source}");
            }
        }
    }

    #[test]
    fn overloads_stay_apart() {
        assert!(!same("_Z5parsei", "_Z5parsed"));
        assert!(!same("_Z5parsei", "int parse(double)"));
        assert!(same("_Z5parsem", "int parse(size_t)"));
    }
}
