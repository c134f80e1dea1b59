//! C++ types as sets of words, in which form different spellings of one type can be compared.
//!
//! That decides which overload a signature in GCC's words names, when the other inputs have symbols.
//!
//! A demangler writes `unsigned long const&` where GCC writes `const long unsigned int&`. Both come down to the words
//! `long` and `unsigned`.

/// The one type that differs from another only by repeating a word.
const LONG_LONG: &str = "long long";

/// The words that make up the built-in types.
const BUILT_IN_WORDS: [&str; 12] = [
    LONG_LONG, "void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float",
    "double", "wchar_t",
];

/// The words that only some spellings of a type have: keywords, and the library's default template arguments.
const IGNORED_WORDS: [&str; 6] = [
    "const",
    "struct",
    "class",
    "enum",
    "allocator",
    "char_traits",
];

/// What two parameter types score for each of the marks `*`, `&` and `const` that both have equally often.
const SAME_MARK_SCORE: usize = 100;
/// What they score if all their words are the same. It outweighs the three marks together.
const SAME_WORDS_SCORE: usize = 700;

/// The values of a template's parameters, which GCC lists after a signature: `f(T) [with T = int; int N = 4]`.
pub struct TemplateBindings<'a> {
    bindings: Vec<TemplateBinding<'a>>,
}

/// One template parameter and its value, such as `N` and `4`.
struct TemplateBinding<'a> {
    parameter: &'a str,
    value: &'a str,
}

impl<'a> TemplateBindings<'a> {
    /// Reads the list in the suffix of a signature. Other producers write none, which gives no bindings.
    pub fn parse(suffix: &'a str) -> Self {
        let mut bindings = Vec::new();
        if let Some((_, list)) = suffix.split_once("[with ") {
            for item in list.split("; ") {
                let Some((declaration, value)) = item.split_once(" = ") else {
                    continue;
                };
                // A parameter that is not a type is declared with its own type, as in `int N`.
                let parameter = declaration.rsplit(' ').next().unwrap_or(declaration);
                bindings.push(TemplateBinding { parameter, value });
            }
        }
        TemplateBindings { bindings }
    }

    /// The canonical words of `text`, with each template parameter replaced by its value.
    pub fn words_of(&self, text: &str) -> Vec<String> {
        let words = split_words(text).flat_map(|word| split_words(self.substitute(word)));
        canonical_words(words)
    }

    /// `text` with each template parameter replaced by its value.
    fn spell_out(&self, text: &str) -> String {
        let mut spelled_out = String::new();
        for piece in text.split_inclusive(|character| !is_word_character(character)) {
            let word = piece.trim_end_matches(|character| !is_word_character(character));
            spelled_out.push_str(self.substitute(word));
            spelled_out.push_str(&piece[word.len()..]);
        }
        spelled_out
    }

    /// The value of `word` if it is a template parameter, and else `word` itself.
    fn substitute<'word>(&'word self, word: &'word str) -> &'word str {
        for binding in &self.bindings {
            if binding.parameter == word {
                return binding.value;
            }
        }
        word
    }
}

/// The type of one parameter of a function: its canonical words, and how often it says `*`, `&` and `const`.
pub struct ParameterType {
    words: Vec<String>,
    pointers: usize,
    references: usize,
    consts: usize,
}

impl ParameterType {
    pub fn parse(text: &str, bindings: &TemplateBindings) -> Self {
        let spelled_out = bindings.spell_out(text);
        let mut words = bindings.words_of(text);
        // Each word is kept once, which would make this the same as `long`.
        if spelled_out.contains(LONG_LONG) {
            words.push(LONG_LONG.to_owned());
        }
        ParameterType {
            words,
            pointers: spelled_out.matches('*').count(),
            references: spelled_out.matches('&').count(),
            consts: split_words(&spelled_out)
                .filter(|word| *word == "const")
                .count(),
        }
    }

    /// Whether the two are certainly different types.
    ///
    /// A typedef hides what a type is, so only two built-in types can be known to differ.
    pub fn conflicts_with(&self, other: &ParameterType) -> bool {
        self.words != other.words && self.is_built_in() && other.is_built_in()
    }

    fn is_built_in(&self) -> bool {
        self.words
            .iter()
            .all(|word| BUILT_IN_WORDS.contains(&word.as_str()))
    }

    /// How alike the two are, from 0 to 1,000.
    ///
    /// It is a score because typedefs and default template arguments keep two spellings of one type from being equal.
    pub fn likeness(&self, other: &ParameterType) -> usize {
        let shared_words = self
            .words
            .iter()
            .filter(|word| other.words.contains(word))
            .count();
        let all_words = self.words.len() + other.words.len() - shared_words;
        let same_marks = usize::from(self.pointers == other.pointers)
            + usize::from(self.references == other.references)
            + usize::from(self.consts == other.consts);
        SAME_WORDS_SCORE * shared_words / all_words.max(1) + SAME_MARK_SCORE * same_marks
    }
}

/// The identifiers and numbers in `text`.
pub fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_character(character))
        .filter(|word| !word.is_empty())
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The words of a type, sorted and each once, without those in which its spellings differ.
///
/// This makes `long unsigned int` equal to `unsigned long`, and `const T&` to `T const&`.
fn canonical_words<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut words: Vec<&str> = words
        .filter(|word| !IGNORED_WORDS.contains(word))
        .map(canonical_word)
        .collect();
    let implies_int = words
        .iter()
        .any(|word| matches!(*word, "long" | "short" | "unsigned"));
    if implies_int {
        words.retain(|word| *word != "int");
    }
    words.sort_unstable();
    words.dedup();
    words.into_iter().map(String::from).collect()
}

/// Makes `16ul` equal to `16`, and `basic_string` to `string`.
fn canonical_word(word: &str) -> &str {
    let is_number = word.starts_with(|character: char| character.is_ascii_digit());
    if is_number {
        word.trim_end_matches(['u', 'l', 'U', 'L'])
    } else {
        word.trim_start_matches("basic_")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, suffix: &str) -> ParameterType {
        ParameterType::parse(text, &TemplateBindings::parse(suffix))
    }

    #[test]
    fn long_long_is_not_long() {
        let in_gcc = parse("long long unsigned int", "");
        assert!(in_gcc.conflicts_with(&parse("unsigned long", "")));
        assert_eq!(in_gcc.likeness(&parse("unsigned long long", "")), 1000);
    }

    #[test]
    fn a_template_parameter_has_the_marks_of_its_value() {
        let in_gcc = parse("T", " [with T = const char*");
        assert_eq!(in_gcc.likeness(&parse("char const*", "")), 1000);
        assert_eq!(in_gcc.likeness(&parse("char", "")), 800);
    }
}
