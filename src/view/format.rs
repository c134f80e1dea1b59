//! Values as people read them.

use std::borrow::Cow;

use super::{Kind, Value};

pub fn cell(value: &Value, kind: Kind, raw_names: bool) -> String {
    match (value, kind) {
        (Value::Blank, _)
        | (Value::Unknown, Kind::Text | Kind::Id | Kind::Label | Kind::Symbol) => String::new(),
        (Value::Unknown, _) => "?".into(),
        (Value::Flag(flag), _) => if *flag { "yes" } else { "no" }.into(),
        (Value::Int(number), Kind::Size) => signed(*number, size),
        (Value::Int(number), Kind::Count) => signed(*number, count),
        (Value::Int(number), _) => number.to_string(),
        (Value::Real(number), Kind::Seconds) => seconds(*number),
        (Value::Real(number), Kind::Percent) => percent(*number),
        (Value::Real(number), _) => real(*number),
        (Value::Id(id), _) => id.to_string(),
        (Value::Text(text, _), _) => text.to_string(),
        (Value::Code(_, words, _), _) => (*words).into(),
        (Value::Delta(delta), _) => {
            format!(
                "{}{}",
                if delta.number() > Some(0.0) { "+" } else { "" },
                cell(delta, kind, raw_names)
            )
        }
        (Value::Change(change), _) => {
            let spell = |value| {
                Some(cell(value, kind, raw_names))
                    .filter(|text| !text.is_empty())
                    .unwrap_or("none".into())
            };
            change.each_ref().map(spell).join(" → ")
        }
        (Value::Name(name), _) => if raw_names {
            name.symbol()
        } else {
            name.readable()
        }
        .into(),
        (Value::Position(position), _) => position.brief(),
        (Value::List(items), _) => join(items.iter(), kind, raw_names),
        (Value::Record(fields), _) => join(fields.iter().map(|(_, value)| value), kind, raw_names),
    }
}

fn join<'a>(values: impl Iterator<Item = &'a Value>, kind: Kind, raw_names: bool) -> String {
    values
        .map(|value| cell(value, kind, raw_names))
        .collect::<Vec<_>>()
        .join(" ")
}

fn signed(number: i128, write: fn(u64) -> String) -> String {
    let magnitude = write(u64::try_from(number.unsigned_abs()).unwrap_or(u64::MAX));
    if number < 0 {
        format!("-{magnitude}")
    } else {
        magnitude
    }
}

pub fn count(number: u64) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 frame`, `2 frames`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!(
        "{} {noun}{}",
        count(number),
        if number == 1 { "" } else { "s" }
    )
}

pub fn size(bytes: u64) -> String {
    if bytes < 1024 {
        return format!("{bytes} B");
    }
    let power = bytes.ilog2() / 10;
    let unit = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize - 1];
    let scaled = bytes as f64 / (1u64 << (10 * power)) as f64;
    format!("{scaled:.*} {unit}", usize::from(scaled < 100.0))
}

pub fn seconds(seconds: f64) -> String {
    match seconds.abs() {
        0.0 => "0".into(),
        ..0.001 => format!("{:.0} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        ..100.0 => format!("{seconds:.2} s"),
        _ => format!("{seconds:.0} s"),
    }
}

/// Never rounds to all or to nothing what is not.
pub fn percent(percent: f64) -> String {
    match percent {
        _ if percent > 0.0 && percent < 0.05 => "<0.1%".into(),
        _ if percent > 99.9 && percent < 99.999_999 => "99.9%".into(),
        _ => format!("{percent:.1}%"),
    }
}

pub fn share(part: u64, whole: u64) -> String {
    cell(&Value::share(part, whole), Kind::Percent, false)
}

pub fn real(number: f64) -> String {
    match number.abs() {
        magnitude if magnitude.fract() == 0.0 || magnitude >= 1000.0 => {
            signed(number.round() as i128, count)
        }
        ..1.0 => format!("{number:.3}"),
        _ => format!("{number:.1}"),
    }
}

/// A bar of `width` columns, in eighths. Anything above zero is visible.
pub fn bar(fraction: f64, width: usize) -> String {
    let eighths = (fraction.clamp(0.0, 1.0) * 8.0 * width as f64).ceil() as usize;
    let mut bar = "█".repeat(eighths / 8);
    bar.extend(
        " ▏▎▍▌▋▊▉"
            .chars()
            .nth(eighths % 8)
            .filter(|_| !eighths.is_multiple_of(8)),
    );
    bar.push_str(&" ".repeat(width - eighths.div_ceil(8)));
    bar
}

/// Whether a terminal would act on this character, or reorder the text around it, instead of showing it.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// Spells out such characters. Everything from an input passes through here on its way to a terminal.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let spell = |character: char| {
        if is_active(character) {
            character.escape_default().collect()
        } else {
            String::from(character)
        }
    };
    text.chars().map(spell).collect()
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
