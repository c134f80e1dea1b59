//! What the prefixes of a log's lines have in common, where their numbers and their padding differ.

/// One stretch of a prefix.
#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Digits,
    /// Letters directly after digits, which are part of a stamp: the `O` of `00O`, or the `E` of `01E`.
    StampLetters,
    /// Blanks that pad a field, of which there may be none.
    Padding,
    Byte(u8),
}

/// The shape of a prefix. That of `#8 1.510 ` also fits `#12 100.2 `.
#[derive(PartialEq)]
pub struct PrefixPattern {
    pieces: Vec<Piece>,
    /// How many blanks end it. Any more are the line's own indentation.
    pub closing_blanks: usize,
}

impl PrefixPattern {
    pub fn of(prefix: &str) -> Self {
        let mut pieces = Vec::new();
        let fields = prefix.trim_ascii_end();
        // Counters are padded on the left, as in `  9>` above ` 10>`. A bare number is not: that is a table's row.
        let is_counter = fields.ends_with('>');
        if is_counter && fields.starts_with(|first: char| first.is_ascii_digit()) {
            pieces.push(Piece::Padding);
        }
        for byte in fields.bytes() {
            let last = pieces.last().copied();
            let is_in_stamp = matches!(last, Some(Piece::Digits | Piece::StampLetters));
            let piece = match byte {
                b'0'..=b'9' => Piece::Digits,
                b' ' | b'\t' => Piece::Padding,
                _ if is_in_stamp && byte.is_ascii_alphabetic() => Piece::StampLetters,
                _ => Piece::Byte(byte),
            };
            if last == Some(Piece::Byte(b'[')) && piece == Piece::Digits {
                pieces.push(Piece::Padding);
            }
            if last != Some(piece) || matches!(piece, Piece::Byte(_)) {
                pieces.push(piece);
            }
        }
        PrefixPattern {
            pieces,
            closing_blanks: prefix.len() - fields.len(),
        }
    }

    /// Whether the two differ in their closing blanks at most.
    pub fn has_fields_of(&self, other: &Self) -> bool {
        self.pieces == other.pieces
    }

    /// What follows the prefix, if `line` starts with one of this shape.
    pub fn strip<'a>(&self, line: &'a str) -> Option<&'a str> {
        let mut rest = line.as_bytes();
        for piece in &self.pieces {
            let length = match *piece {
                Piece::Digits => run_length(rest, u8::is_ascii_digit),
                Piece::StampLetters => run_length(rest, u8::is_ascii_alphabetic),
                Piece::Padding => run_length(rest, u8::is_ascii_whitespace),
                Piece::Byte(byte) => usize::from(rest.first() == Some(&byte)),
            };
            if length == 0 && *piece != Piece::Padding {
                return None;
            }
            rest = &rest[length..];
        }
        let blanks = run_length(rest, u8::is_ascii_whitespace);
        if blanks == 0 && self.closing_blanks > 0 && !rest.is_empty() {
            return None;
        }
        line.get(line.len() - rest.len() + blanks.min(self.closing_blanks)..)
    }
}

fn run_length(bytes: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| belongs(byte)).count()
}
