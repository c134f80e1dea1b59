//! Values as people read them, the same on the screen and in printed tables.

use std::borrow::Cow;

use super::{Kind, Value};
use crate::symbols::Name;

/// The units of a size, each 1024 times the one before.
const SIZE_UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
/// A percentage from here up is the whole, but for the rounding errors of a sum of floats.
const ALL_BUT_ROUNDING: f64 = 99.999_999;
/// The blocks that fill one to seven eighths of a column.
const PARTIAL_BLOCKS: [char; 7] = ['▏', '▎', '▍', '▌', '▋', '▊', '▉'];

/// The text of a cell in a column of this `kind`. With `raw_names`, functions are shown by their symbols.
pub fn cell(value: &Value, kind: Kind, raw_names: bool) -> String {
    match value {
        Value::Blank => String::new(),
        Value::Unknown => match kind {
            Kind::Text | Kind::Id | Kind::Label | Kind::Symbol => String::new(),
            _ => "?".to_owned(),
        },
        Value::Flag(true) => "yes".to_owned(),
        Value::Flag(false) => "no".to_owned(),
        Value::Int(number) => match kind {
            Kind::Size => signed(*number, size),
            Kind::Count | Kind::Real | Kind::Seconds => signed(*number, count),
            _ => number.to_string(),
        },
        Value::Real(number) => match kind {
            Kind::Seconds => seconds(*number),
            Kind::Percent => percent(*number),
            _ => real(*number),
        },
        Value::Id(id) => id.to_string(),
        Value::Text(text, _) => text.to_string(),
        Value::Code(_, words, _) => words.to_string(),
        Value::Delta(delta) => {
            let is_growth = delta.number().is_some_and(|number| number > 0.0);
            let sign = if is_growth { "+" } else { "" };
            format!("{sign}{}", cell(delta, kind, raw_names))
        }
        Value::Change(sides) => {
            let [baseline, present] = &**sides;
            let baseline = side_of_change(baseline, kind, raw_names);
            let present = side_of_change(present, kind, raw_names);
            format!("{baseline} → {present}")
        }
        Value::Name(name) => name_text(name, raw_names).to_owned(),
        Value::Position(position) => position.brief(),
        Value::List(items) => join(items.iter(), kind, raw_names),
        Value::Record(fields) => join(fields.iter().map(|(_, value)| value), kind, raw_names),
    }
}

/// A function's symbol if the user asked for `raw_names`, and else its readable name.
pub(super) fn name_text(name: &Name, raw_names: bool) -> &str {
    if raw_names {
        name.symbol()
    } else {
        name.readable()
    }
}

/// The text on one side of a change's arrow, which is never left empty.
fn side_of_change(value: &Value, kind: Kind, raw_names: bool) -> String {
    let text = cell(value, kind, raw_names);
    if text.is_empty() {
        return "none".to_owned();
    }
    text
}

/// The texts of several values, with blanks between them.
fn join<'a>(values: impl Iterator<Item = &'a Value>, kind: Kind, raw_names: bool) -> String {
    let texts: Vec<String> = values.map(|value| cell(value, kind, raw_names)).collect();
    texts.join(" ")
}

/// A number that may be negative, in a format that is made for unsigned ones.
fn signed(number: i128, format_magnitude: fn(u64) -> String) -> String {
    let magnitude = u64::try_from(number.unsigned_abs()).unwrap_or(u64::MAX);
    let text = format_magnitude(magnitude);
    if number < 0 { format!("-{text}") } else { text }
}

/// A number with commas between its thousands: `1,234,567`.
pub fn count(number: u64) -> String {
    let mut text = number.to_string();
    let mut ungrouped_digits = text.len();
    while ungrouped_digits > 3 {
        ungrouped_digits -= 3;
        text.insert(ungrouped_digits, ',');
    }
    text
}

/// A number with a noun whose plural is regular: `1 frame`, `2 frames`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", count(number))
}

/// A number of bytes in the largest unit that it fills: `1023 B`, `1.5 KiB`, `640 KiB`.
pub fn size(bytes: u64) -> String {
    if bytes < 1024 {
        return format!("{bytes} B");
    }
    let power = bytes.ilog(1024);
    let unit = SIZE_UNITS[power as usize];
    let scaled = bytes as f64 / 1024u64.pow(power) as f64;
    if scaled < 100.0 {
        format!("{scaled:.1} {unit}")
    } else {
        format!("{scaled:.0} {unit}")
    }
}

/// A time in the unit that suits it: `250 µs`, `12.5 ms`, `2.50 s`.
pub fn seconds(seconds: f64) -> String {
    match seconds.abs() {
        0.0 => "0".to_owned(),
        ..0.001 => format!("{:.0} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        ..100.0 => format!("{seconds:.2} s"),
        _ => format!("{seconds:.0} s"),
    }
}

/// A percentage with one decimal. A little is never rounded to `0.0%`, nor nearly all to `100.0%`.
pub fn percent(percent: f64) -> String {
    if percent > 0.0 && percent < 0.05 {
        "<0.1%".to_owned()
    } else if percent > 99.9 && percent < ALL_BUT_ROUNDING {
        "99.9%".to_owned()
    } else {
        format!("{percent:.1}%")
    }
}

/// `part` as a percentage of `whole`, or `?` if the whole is zero.
pub fn share(part: u64, whole: u64) -> String {
    let raw_names = false;
    cell(&Value::share(part, whole), Kind::Percent, raw_names)
}

/// A number without a unit, with fewer decimals the larger it is: `0.125`, `12.5`, `1,250`. A whole number has none.
pub fn real(number: f64) -> String {
    let magnitude = number.abs();
    if magnitude.fract() == 0.0 || magnitude >= 1000.0 {
        signed(number.round() as i128, count)
    } else if magnitude < 1.0 {
        format!("{number:.3}")
    } else {
        format!("{number:.1}")
    }
}

/// A bar that fills `fraction` of `width` columns, padded with blanks.
///
/// It is rounded up to an eighth of a column, so that anything above zero is visible.
pub fn bar(fraction: f64, width: usize) -> String {
    let eighths = (fraction.clamp(0.0, 1.0) * 8.0 * width as f64).ceil() as usize;
    let mut bar = "█".repeat(eighths / 8);
    let odd_eighths = eighths % 8;
    if odd_eighths > 0 {
        bar.push(PARTIAL_BLOCKS[odd_eighths - 1]);
    }
    let used_columns = eighths.div_ceil(8);
    bar.push_str(&" ".repeat(width - used_columns));
    bar
}

/// Whether a terminal would act on this character, or reorder the text around it, instead of showing it.
pub fn is_active(character: char) -> bool {
    let sets_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let separates_lines = matches!(character, '\u{2028}' | '\u{2029}');
    character.is_control() || sets_direction || separates_lines
}

/// Writes each character that a terminal would act on as an escape, such as `\u{1b}`.
///
/// Everything from an input passes through here on its way to a terminal.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_active(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!(
            [count(999), count(1000), count(1234567)],
            ["999", "1,000", "1,234,567"]
        );
        assert_eq!(
            [size(1023), size(1536), size(640 << 10), size(u64::MAX)],
            ["1023 B", "1.5 KiB", "640 KiB", "16.0 EiB"]
        );
        assert_eq!(
            [seconds(0.000_25), seconds(-0.25), seconds(2.5)],
            ["250 µs", "-250.0 ms", "2.50 s"]
        );
        assert_eq!(
            [percent(0.001), percent(99.99), percent(100.0)],
            ["<0.1%", "99.9%", "100.0%"]
        );
        assert_eq!(
            [bar(0.0, 2), bar(0.001, 2), bar(0.75, 2), bar(9.0, 2)],
            ["  ", "▏ ", "█▌", "██"]
        );
    }

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(inert("a\x1b[2Jb\u{9b}\n"), "a\\u{1b}[2Jb\\u{9b}\\n");
    }
}
