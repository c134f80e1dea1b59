//! Whether a remark and the debug information may be speaking of one function.
//!
//! LLVM's remarks give symbols and GCC's give signatures, while debug information has a symbol or only a plain name.

use crate::inlining::site::is_mangled;
use crate::symbols::signature::{Signature, last_part, tidy};
use crate::symbols::{Name, without_clone_suffix};

/// How well two names agree, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Different,
    /// They have the same own name, and one does not say more.
    SameStem,
    SameSymbol,
}

pub fn agreement(one: &Name, other: &Name) -> Agreement {
    let [own_symbol, other_symbol] = [one, other].map(|name| without_clone_suffix(name.symbol()));
    if own_symbol == other_symbol {
        return Agreement::SameSymbol;
    }
    // The variants of a constructor read alike, and the compiler puts one in place of another.
    if is_mangled(own_symbol) && is_mangled(other_symbol) && one.readable() != other.readable() {
        return Agreement::Different;
    }
    let [own_stem, other_stem] = [one, other].map(stem);
    if own_stem == other_stem
        || may_hide(one, &other_stem)
        || may_hide(other, &own_stem)
        || is_unnamed_by_gcc(&own_stem)
        || is_unnamed_by_gcc(&other_stem)
    {
        Agreement::SameStem
    } else {
        Agreement::Different
    }
}

/// A function's own name, without scope, template arguments and parameters, as all producers spell it.
pub fn stem(name: &Name) -> String {
    let readable = tidy(without_clone_suffix(name.readable()));
    let own = readable.split(" [").next().unwrap_or_default();
    // GCC calls a lambda's body `f()::<lambda(int)>`, and a plain `operator()` has no parameters to take off.
    if own == "operator()" || last_part(own).starts_with("<lambda") {
        return "operator()".into();
    }
    let last = last_part(Signature::of(own).path);
    let Some(operator) = last.strip_prefix("operator") else {
        return last.split('<').next().unwrap_or_default().into();
    };
    if operator.starts_with(' ') {
        // Producers spell the type of a conversion in different ways.
        return "operator".into();
    }
    // No operator ends in `>` after a letter or a blank, as template arguments do.
    let symbol_length = operator.find(|c: char| c.is_alphanumeric() || matches!(c, '_' | ' '));
    match symbol_length {
        Some(length) if length > 0 && operator.ends_with('>') => {
            let symbol = &operator[..length];
            let has_blank = operator[length..].starts_with(' ');
            let symbol = if has_blank {
                symbol
            } else {
                symbol.strip_suffix('<').unwrap_or(symbol)
            };
            format!("operator{symbol}")
        }
        _ => last.split("<>").next().unwrap_or(last).into(),
    }
}

/// Whether a symbol that cannot be demangled may be of a function with this stem.
pub fn may_hide(name: &Name, stem: &str) -> bool {
    is_opaque(name) && name.symbol().contains(stem)
}

pub fn is_opaque(name: &Name) -> bool {
    is_mangled(name.symbol()) && name.readable() == name.symbol()
}

/// GCC's clones of constructors and destructors are called `__ct_base ` and the like.
fn is_unnamed_by_gcc(stem: &str) -> bool {
    stem.starts_with("__ct") || stem.starts_with("__dt") || stem.starts_with("__conv_op")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_producers_spelling_has_the_same_stem() {
        for (spellings, wanted) in [
            (
                &[
                    "_ZN4RingIlE5drainEPKc",
                    "T Ring<T>::drain(const char*) [with T = long int]",
                    "drain",
                    "drain.isra",
                ][..],
                "drain",
            ),
            (&["_Z3twoIicEvv", "two<int, char>"], "two"),
            (
                &[
                    "_ZZ4mainENKUliE_clEi",
                    "main()::<lambda(int)>",
                    "operator()",
                    "operator()<__a::B>",
                ],
                "operator()",
            ),
            (
                &[
                    "_ZNK1AcvmEv",
                    "A::operator long unsigned int() const",
                    "operator unsigned long",
                ],
                "operator",
            ),
            (
                &[
                    "_ZltIiEb1AIT_ES2_",
                    "operator< <int>",
                    "operator<<int>",
                    "operator<",
                ],
                "operator<",
            ),
            (
                &["operator<<", "operator<< <char>", "operator<<<char>"],
                "operator<<",
            ),
            (&["_ZN1AD2Ev", "A::~A()", "~A"], "~A"),
        ] {
            for spelling in spellings {
                assert_eq!(stem(&Name::new(spelling)), wanted, "{spelling}");
            }
        }
    }
}
