//! Turns the bytes from a terminal into keys, clicks, and its answer about its background.
//!
//! crossterm's own reader takes an `Esc` and the key behind it for one key with Alt, and the terminal's answer for
//! typing. So the bytes are cut into sequences here, and only then is each one parsed.

use crossterm::event::{Event, KeyCode};

use crate::tui::theme::Background;

/// Asks the terminal for the colour of its background.
pub const BACKGROUND_QUESTION: &str = "\x1b]11;?\x1b\\";
/// The answer starts so, and goes on as in `rgb:1c1c/1c1c/1c1c`.
const ANSWER_START: &[u8] = b"\x1b]11;";
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// A click in the old encoding starts so, and has three more bytes.
const OLD_CLICK_START: &[u8] = b"\x1b[M";
const OLD_CLICK_LENGTH: usize = 6;
/// What is longer than this and has not ended is neither a key nor an answer.
const LONGEST_SEQUENCE: usize = 64;
const ESC: u8 = 0x1b;
const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x7f;

/// Something that the terminal has sent.
#[derive(Debug, PartialEq)]
pub enum Received {
    Event(Event),
    Background(Background),
}

/// The bytes that have arrived and are not yet a whole sequence.
#[derive(Default)]
pub struct Decoder {
    pending: Vec<u8>,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) {
        self.pending.extend_from_slice(bytes);
    }

    /// Whether the bytes so far may be keys, or the start of a sequence. Only a short wait can tell.
    pub fn is_undecided(&self) -> bool {
        matches!(self.pending[..], [ESC] | [ESC, b'[' | b'O' | b']'])
    }

    /// Takes all that is whole. With `has_paused`, bytes that are undecided are taken as keys.
    pub fn take(&mut self, has_paused: bool) -> Vec<Received> {
        let mut received = Vec::new();
        if has_paused && self.is_undecided() {
            self.pending.remove(0);
            received.push(Received::Event(Event::Key(KeyCode::Esc.into())));
        }
        let mut rest = &self.pending[..];
        while let Some(length) = sequence_length(rest) {
            let (sequence, after) = rest.split_at(length);
            received.extend(parse(sequence));
            rest = after;
        }
        self.pending = rest.to_vec();
        received
    }
}

/// The length of the first sequence in `bytes`. `None` if it is not whole yet.
fn sequence_length(bytes: &[u8]) -> Option<usize> {
    if bytes.starts_with(PASTE_START) {
        return Some(memchr::memmem::find(bytes, PASTE_END)? + PASTE_END.len());
    }
    let length = match *bytes {
        [] | [ESC] => return None,
        _ if bytes.starts_with(OLD_CLICK_START) => OLD_CLICK_LENGTH,
        [ESC, b'[', ..] => control_sequence_length(bytes)?,
        [ESC, b']', ..] => answer_length(bytes)?,
        [ESC, b'O', ..] => 3,
        // Alt-Backspace deletes a word, and nobody means `Esc` and then Backspace.
        [ESC, BACKSPACE, ..] => 2,
        // The leading ones of a byte count the bytes of its character.
        [first, ..] => first.leading_ones().clamp(1, 4) as usize,
    };
    (length <= bytes.len()).then_some(length)
}

/// The length of a sequence such as `ESC [ 1 ; 5 A`, or 1 if the `ESC` is a key of its own.
fn control_sequence_length(bytes: &[u8]) -> Option<usize> {
    for (offset, byte) in bytes.iter().enumerate().skip(2) {
        match byte {
            b' '..=b'?' if offset < LONGEST_SEQUENCE => {}
            b'@'..=b'~' => return Some(offset + 1),
            _ => return Some(1),
        }
    }
    None
}

/// The length of the terminal's answer, or 1 if the `ESC` is a key of its own.
fn answer_length(bytes: &[u8]) -> Option<usize> {
    if !bytes
        .iter()
        .zip(ANSWER_START)
        .all(|(byte, wanted)| byte == wanted)
    {
        return Some(1);
    }
    for (offset, &byte) in bytes.iter().enumerate() {
        if byte == BELL || byte == b'\\' || offset == LONGEST_SEQUENCE {
            return Some(offset + 1);
        }
    }
    None
}

fn parse(sequence: &[u8]) -> Option<Received> {
    if let Some(colour) = sequence.strip_prefix(ANSWER_START) {
        return Some(Received::Background(
            background(colour).unwrap_or(Background::Unknown),
        ));
    }
    let event = terminput::Event::parse_from(sequence).ok()??;
    let event = terminput_crossterm::to_crossterm(event).ok()?;
    Some(Received::Event(event))
}

/// Judges a colour such as `rgb:1c1c/1c1c/1c1c` by its brightness. Each part has one to four digits.
fn background(colour: &[u8]) -> Option<Background> {
    /// What red, green and blue add to the brightness that the eye sees.
    const WEIGHTS: [f64; 3] = [0.299, 0.587, 0.114];
    let (_, parts) = str::from_utf8(colour).ok()?.split_once(':')?;
    let mut parts = parts.split(|character: char| !character.is_ascii_hexdigit());
    let mut brightness = 0.0;
    for weight in WEIGHTS {
        let digits = parts.next()?;
        let value = u16::from_str_radix(digits, 16).ok()?;
        brightness += weight * f64::from(value) / (16f64.powi(digits.len() as i32) - 1.0);
    }
    Some(if brightness > 0.5 {
        Background::Light
    } else {
        Background::Dark
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use KeyCode::{Char, Down, Esc};

    fn key(code: KeyCode) -> Received {
        Received::Event(Event::Key(code.into()))
    }

    /// Decodes bytes that arrive in these pieces, with a pause after the last.
    fn decode(pieces: &[&[u8]]) -> Vec<Received> {
        let mut decoder = Decoder::default();
        let mut received = Vec::new();
        for piece in pieces {
            decoder.push(piece);
            received.extend(decoder.take(false));
        }
        received.extend(decoder.take(true));
        received
    }

    #[test]
    fn an_escape_and_the_key_behind_it_are_two_keys() {
        assert_eq!(decode(&[b"\x1bq"]), [key(Esc), key(Char('q'))]);
        assert_eq!(decode(&[b"\x1b\x1b"]), [key(Esc), key(Esc)]);
        assert_eq!(decode(&[b"\x1b\x1b[B"]), [key(Esc), key(Down)]);
        assert_eq!(decode(&[b"\x1b["]), [key(Esc), key(Char('['))]);
        assert_eq!(
            decode(&[b"\x1b]2"]),
            [key(Esc), key(Char(']')), key(Char('2'))]
        );
    }

    #[test]
    fn the_answer_is_picked_from_among_keys_wherever_the_bytes_are_cut() {
        let bytes = "ö\x1b]11;rgb:fdfd/f6f6/e3e3\x1b\\\x1b[B\x1b[200~a\x1bb\x1b[201~".as_bytes();
        for cut in 0..bytes.len() {
            let (first, second) = bytes.split_at(cut);
            let expected = [
                key(Char('ö')),
                Received::Background(Background::Light),
                key(Down),
                Received::Event(Event::Paste("a\x1bb".into())),
            ];
            assert_eq!(decode(&[first, second]), expected, "cut at {cut}");
        }
    }

    #[test]
    fn an_answer_may_be_short_or_of_no_use() {
        let answered = |background| [Received::Background(background)];
        assert_eq!(
            decode(&[b"\x1b]11;rgb:00/2b/36\x07"]),
            answered(Background::Dark)
        );
        assert_eq!(
            decode(&[b"\x1b]11;rgb:f/f/f\x07"]),
            answered(Background::Light)
        );
        assert_eq!(decode(&[b"\x1b]11;?\x07"]), answered(Background::Unknown));
    }
}
