//! What to try on a loop in Rust, where the usual advice names a pragma or a flag of a C compiler.

use super::advice::Advice;
use crate::symbols::Position;

/// A remedy for each title of `LOOP_ADVICE` whose own does not fit Rust.
const REMEDIES: [(&str, &str); 13] = [
    (
        "turned off",
        "If it is the remainder of a vectorized loop, there is nothing to do. Otherwise look for -Cno-vectorize-loops.",
    ),
    ("vectorizer is off", "Build with opt-level = 3."),
    (
        "sets errno",
        "Move the call out of the loop, or use a crate that has vector forms of the function.",
    ),
    (
        "call in the loop",
        "Move it out of the loop, or let it be inlined with #[inline]. If a collection grows, size it first and \
         write through a slice. A panic is a call too, so check bounds before the loop.",
    ),
    (
        "switch or exception",
        "Use a table or arithmetic in place of the match. Move calls that may panic out of the loop, or build with \
         panic = \"abort\".",
    ),
    (
        "floating-point order",
        "If that is acceptable, keep several partial sums yourself, for example over chunks_exact(8).",
    ),
    (
        "dependence through memory",
        "Write to another slice than the one that is read, or split the loop so that the dependent part stands \
         alone. split_at_mut shows that two parts of a slice do not overlap.",
    ),
    (
        "unknown array bounds",
        "Pass distinct slices as arguments of a function, which shows that they do not overlap. If an index can \
         repeat, as a histogram's does, the loop stays scalar.",
    ),
    (
        "pointers may overlap",
        "Pass the slices as arguments of a function, or split the loop so that each part uses fewer of them.",
    ),
    (
        "optimizing for size",
        "Build this crate with opt-level = 3.",
    ),
    (
        "branches in the loop",
        "Load and store unconditionally, and choose with an if expression. Targets with masks, such as \
         -Ctarget-feature=+avx2, can do more.",
    ),
    (
        "value carried along",
        "Compute the value from the counter alone, or move the part that carries it into a loop of its own.",
    ),
    (
        "not worth it",
        "Name the real processor with -Ctarget-cpu, and use narrower types.",
    ),
];

pub fn is_rust(position: &Position) -> bool {
    position.file.ends_with(".rs")
}

/// What to try, in the language of the file at `position`.
pub fn remedy(advice: &Advice, position: Option<&Position>) -> &'static str {
    let mut remedies = REMEDIES.iter();
    match remedies.find(|(title, _)| *title == advice.title) {
        Some((_, remedy)) if position.is_some_and(is_rust) => remedy,
        _ => advice.remedy,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::remarks::loop_advice::LOOP_ADVICE;

    #[test]
    fn a_loop_in_rust_gets_no_advice_for_c() {
        for (title, _) in REMEDIES {
            assert!(LOOP_ADVICE.iter().any(|advice| advice.title == title));
        }
        let position = Position::new("main.rs", 1, 1);
        for advice in LOOP_ADVICE {
            let remedy = remedy(advice, Some(&position));
            let is_for_c = ["pragma", "noexcept", "-ffast-math"].map(|word| remedy.contains(word));
            let is_only_of_gcc = advice.meaning.starts_with("GCC");
            assert!(is_only_of_gcc || is_for_c == [false; 3], "{remedy}");
        }
    }
}
