//! The samples of every format, as `tests/data/formats.txt` lists them.

/// A file of some format.
pub struct Sample {
    pub format: &'static str,
    pub is_text: bool,
    /// Its path below `tests/data`.
    pub file: &'static str,
    /// The arguments that show all that was read from it as `input`.
    pub command: &'static str,
}

pub fn all() -> impl Iterator<Item = Sample> {
    let lines = include_str!("../data/formats.txt").lines();
    lines.filter(|line| !line.starts_with('#')).map(|line| {
        let (format, rest) = first_word(line);
        let (kind, rest) = first_word(rest);
        let (file, command) = first_word(rest);
        Sample {
            format,
            is_text: kind == "text",
            file,
            command,
        }
    })
}

pub fn text() -> impl Iterator<Item = Sample> {
    all().filter(|sample| sample.is_text)
}

fn first_word(text: &'static str) -> (&'static str, &'static str) {
    let (word, rest) = text.split_once(' ').expect("four columns");
    (word, rest.trim_start())
}
