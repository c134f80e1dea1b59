//! Bars, small charts and large digits.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::tui::layout::cards::DIGITS_HEIGHT;
use crate::tui::theme::Theme;
use crate::view::dashboard::Histogram;
use crate::view::{Share, ShareMeaning, format};

/// Without colours, each share of a whole has a texture of its own.
const TEXTURES: [&str; 7] = ["█", "▒", "▓", "░", "▚", "═", "┄"];
const COLUMN_HEIGHTS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const WIDEST_BUCKET: usize = 6;

/// A thin bar that fills `fraction` of `width` columns. Unlike blocks, those of adjacent rows do not run together.
///
/// It is rounded up to half a column, so that anything above zero is visible.
pub fn bar(fraction: f64, width: u16, style: Style) -> Span<'static> {
    let halves = (fraction.clamp(0.0, 1.0) * 2.0 * f64::from(width)).ceil() as usize;
    let bar = "━".repeat(halves / 2) + &"╸".repeat(halves % 2);
    Span::styled(format!("{bar:<0$}", width.into()), style)
}

fn swatch(theme: Theme, index: usize, share: &Share, width: usize) -> Span<'static> {
    let style = match share.meaning {
        ShareMeaning::Tone(tone) => theme.bar(tone),
        ShareMeaning::Work(work) => theme.work_bar(work),
    };
    let texture = if theme.has_colours() {
        "■"
    } else {
        TEXTURES[index % TEXTURES.len()]
    };
    Span::styled(texture.repeat(width), style)
}

fn total(shares: &[Share]) -> f64 {
    shares.iter().map(|share| share.amount).sum()
}

/// One bar of `width` columns, parted among the shares.
pub fn stacked(theme: Theme, shares: &[Share], width: u16) -> Vec<Span<'static>> {
    let mut spans = Vec::new();
    let mut amount = 0.0;
    let mut used = 0;
    for (index, share) in shares.iter().enumerate() {
        amount += share.amount;
        let end = (amount / total(shares) * f64::from(width)).round() as usize;
        spans.push(swatch(theme, index, share, end - used));
        used = end;
    }
    spans
}

/// The names and percentages of the shares, in lines of `width` columns.
pub fn legend(theme: Theme, shares: &[Share], width: u16) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut line = Line::default();
    for (index, share) in shares.iter().enumerate() {
        let percent = match share.amount * 100.0 / total(shares) {
            // The decimal keeps a little from reading as nothing, and nearly all as all.
            percent @ (..1.0 | 99.0..100.0) => format::percent(percent),
            percent => format!("{percent:.0}%"),
        };
        let words = Span::styled(format!(" {} {percent} ", share.title), theme.faint());
        if line.width() + words.width() > width.into() {
            lines.push(std::mem::take(&mut line));
        }
        line.spans.extend([swatch(theme, index, share, 1), words]);
    }
    lines.push(line);
    lines
}

/// A column for each bucket, in at most `width` columns. Only an empty bucket is blank.
pub fn columns(histogram: &Histogram, width: u16, style: Style) -> Span<'static> {
    let counts = &histogram.counts;
    let highest = counts.iter().copied().max().unwrap_or(0);
    let bucket_width = (usize::from(width) / counts.len().max(1)).clamp(1, WIDEST_BUCKET);
    let mut text = String::new();
    for &count in counts {
        let column = match count {
            0 => ' ',
            _ => COLUMN_HEIGHTS[(count * COLUMN_HEIGHTS.len()).div_ceil(highest) - 1],
        };
        text.extend(std::iter::repeat_n(column, bucket_width));
    }
    Span::styled(text, style)
}

/// The lines of a figure in large digits. Its unit is left out.
pub fn large_digits(number: &str) -> [String; DIGITS_HEIGHT as usize] {
    let mut lines: [String; DIGITS_HEIGHT as usize] = Default::default();
    for character in number.chars() {
        let glyph = match character {
            '0' => ["█▀█ ", "█ █ ", "▀▀▀ "],
            '1' => ["▀█  ", " █  ", "▀▀▀ "],
            '2' => ["▀▀█ ", "█▀▀ ", "▀▀▀ "],
            '3' => ["▀▀█ ", " ▀█ ", "▀▀▀ "],
            '4' => ["█ █ ", "▀▀█ ", "  ▀ "],
            '5' => ["█▀▀ ", "▀▀█ ", "▀▀▀ "],
            '6' => ["█▀▀ ", "█▀█ ", "▀▀▀ "],
            '7' => ["▀▀█ ", "  █ ", "  ▀ "],
            '8' => ["█▀█ ", "█▀█ ", "▀▀▀ "],
            '9' => ["█▀█ ", "▀▀█ ", "▀▀▀ "],
            '.' => ["  ", "  ", "▀ "],
            // A comma this large would look like a decimal point.
            ',' => [" ", " ", " "],
            '≥' => ["  ", "≥ ", "  "],
            '<' => ["  ", "< ", "  "],
            _ => ["", "", ""],
        };
        for (line, part) in lines.iter_mut().zip(glyph) {
            line.push_str(part);
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anything_above_zero_is_visible() {
        let text = |fraction| bar(fraction, 3, Style::new()).content;
        assert_eq!(
            [0.0, 0.001, 0.5, 9.0].map(text),
            ["   ", "╸  ", "━╸ ", "━━━"]
        );
        let histogram = Histogram {
            counts: vec![1000, 0, 1],
            caption: String::new(),
        };
        assert_eq!(columns(&histogram, 3, Style::new()).content, "█ ▁");
    }
}
