//! Undoes what terminals, shells and CI systems add to a compiler's output. Line numbers never change.

use rayon::prelude::*;

use super::{Fault, Limits, scan};

pub fn clean(bytes: Vec<u8>, limits: Limits) -> Result<String, Fault> {
    // The usual file is taken over as it is, since a copy would double the memory.
    let mut text = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        other => encoding_rs::UTF_8
            .decode(&other.map_or_else(|error| error.into_bytes(), String::into_bytes))
            .0
            .into_owned(),
    };
    // 0xc2 starts a no-break space, which text gains when it is copied from a web page.
    if text
        .as_bytes()
        .par_chunks(16 << 20)
        .any(|part| memchr::memchr3(0x1b, b'\r', 0xc2, part).is_some())
    {
        text = text.replace('\u{a0}', " ");
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        text = map_lines(&text, |line, out| {
            // A carriage return within a line is a progress display being overwritten by what follows.
            let shown = line
                .trim_end_matches('\r')
                .rsplit('\r')
                .next()
                .unwrap_or_default();
            out.extend(anstream::adapter::strip_str(shown));
        });
    }
    if has_timestamps(&text) {
        text = map_lines(&text, |line, out| {
            out.push_str(after_timestamp(line).unwrap_or(line))
        });
    }
    if text.len() as u64 > limits.line
        && let Some(index) = scan::lines(&text).position(|line| line.len() as u64 > limits.line)
    {
        let message = format!(
            "a line is longer than {} bytes; raise the limit with --max-line",
            limits.line
        );
        return Err(Fault::line(index + 1, message));
    }
    Ok(text)
}

fn map_lines(text: &str, write: impl Fn(&str, &mut String)) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split('\n') {
        write(line, &mut out);
        out.push('\n');
    }
    out.pop();
    out
}

/// A downloaded log may start with a few lines that have none.
fn has_timestamps(text: &str) -> bool {
    scan::lines(&text[..text.floor_char_boundary(1 << 16)])
        .any(|line| after_timestamp(line).is_some())
}

/// Knows `2026-01-02T03:04:05.678Z `, the same with a space or in brackets, `[03:04:05] ` and `03:04:05 `.
fn after_timestamp(line: &str) -> Option<&str> {
    fn after_shape<'a>(text: &'a str, shape: &str) -> Option<&'a str> {
        let fits = |(byte, wanted): (u8, u8)| {
            if wanted == b'0' {
                byte.is_ascii_digit()
            } else {
                byte == wanted
            }
        };
        text.get(shape.len()..)
            .filter(|_| text.bytes().zip(shape.bytes()).all(fits))
    }
    let inside = line.strip_prefix('[');
    let rest = inside.unwrap_or(line);
    let rest = after_shape(rest, "0000-00-00T")
        .or_else(|| after_shape(rest, "0000-00-00 "))
        .unwrap_or(rest);
    let mut rest = after_shape(rest, "00:00:00")?;
    if let Some(fraction) = rest.strip_prefix(['.', ',']) {
        rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
    }
    let zones = ["Z", "+00:00", "-00:00", "+0000", "-0000"];
    rest = zones
        .iter()
        .find_map(|zone| after_shape(rest, zone))
        .unwrap_or(rest);
    if inside.is_some() {
        rest = rest.strip_prefix(']')?;
    }
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix(' ')
    }
}

/// One part of a test file in the format of LLVM's `split-file`.
pub struct Section<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub lines_before: usize,
}

/// Empty unless the text has `;--- NAME` lines. What precedes the first is commentary, as for `split-file`.
pub fn sections(text: &str) -> Vec<Section<'_>> {
    fn name_of(line: &str) -> Option<&str> {
        let name = [";--- ", "#--- ", "//--- "]
            .iter()
            .find_map(|marker| line.strip_prefix(marker))?
            .trim();
        Some(name).filter(|name| !name.is_empty() && !name.contains(' '))
    }
    // Commentary is short, which spares large dumps a whole pass.
    if !scan::lines_with(&text[..text.floor_char_boundary(1 << 20)], "--- ")
        .any(|line| name_of(line).is_some())
    {
        return Vec::new();
    }
    let mut sections: Vec<Section> = Vec::new();
    let (mut start, mut lines_before) = (0, 0);
    for marker in scan::lines_with(text, "--- ") {
        let Some(name) = name_of(marker) else {
            continue;
        };
        let at = scan::offset_in(text, marker);
        if let Some(open) = sections.last_mut() {
            open.text = &text[start..at];
        }
        lines_before += scan::count_lines(&text[start..at]) + 1;
        start = text.len().min(at + marker.len() + 1);
        sections.push(Section {
            name,
            text: &text[start..],
            lines_before,
        });
    }
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(bytes: &[u8]) -> String {
        clean(bytes.to_vec(), Limits::default()).unwrap()
    }

    #[test]
    fn escapes_go_and_tabs_stay() {
        assert_eq!(
            cleaned(b"\x1b[1ma.c:1:f\x1b[0m\t8\tstatic\r\n[1/2]\rb\r\n"),
            "a.c:1:f\t8\tstatic\nb\n"
        );
    }

    #[test]
    fn ci_timestamps_go_but_wamrs_own_prefix_stays() {
        let wamr = "[09:06:54:689 - 70000A7C1000]: func f stack 0\n";
        for stamp in [
            "",
            "2026-01-02T03:04:05.6789012Z ",
            "[2026-01-02 03:04:05] ",
            "[03:04:05] ",
            "03:04:05 ",
        ] {
            assert_eq!(
                cleaned(format!("{stamp}{wamr}{stamp}  x").as_bytes()),
                format!("{wamr}  x")
            );
        }
    }

    #[test]
    fn sections_know_their_first_line() {
        let found = sections("about\n;--- a.yaml\none\ntwo\n;--- b.ll\nthree");
        let found: Vec<_> = found
            .iter()
            .map(|section| (section.name, section.text, section.lines_before))
            .collect();
        assert_eq!(found, [("a.yaml", "one\ntwo\n", 2), ("b.ll", "three", 5)]);
    }
}
