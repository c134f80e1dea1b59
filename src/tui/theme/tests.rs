//! Tests that all text can be read.

use super::*;

const LEAST_CONTRAST: f64 = 4.5;
/// Black, and the backgrounds of well-known schemes up to the lightest.
const DARK_TERMINALS: [u32; 5] = [0x000000, 0x1c1c1c, 0x002b36, 0x282c34, 0x2e3440];
const LIGHT_TERMINALS: [u32; 3] = [0xffffff, 0xfdf6e3, 0xeeeeee];

/// The relative luminance that WCAG defines.
fn luminance(colour: Color) -> f64 {
    let RgbColor(red, green, blue) = match colour {
        Color::Rgb(red, green, blue) => RgbColor(red, green, blue),
        Color::Indexed(index) => anstyle_lossy::xterm_to_rgb(index.into(), Default::default()),
        other => panic!("{other} depends on the terminal's palette"),
    };
    let linear = |part: u8| match f64::from(part) / 255.0 {
        low @ ..0.04045 => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue)
}

fn contrast(one: Color, other: Color) -> f64 {
    let ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);
    ratio.max(1.0 / ratio)
}

fn themes() -> Vec<Theme> {
    let mut themes = Vec::new();
    for background in [Background::Dark, Background::Light] {
        for depth in [ColourDepth::TrueColour, ColourDepth::Indexed] {
            themes.push(Theme { background, depth });
        }
    }
    themes
}

fn text_styles(theme: Theme) -> Vec<Style> {
    use Tone::{Bad, Cold, Faint, Good, Hot, Warning};
    let mut styles = vec![theme.key(), theme.matched(), theme.ink(theme.palette().ink)];
    styles.extend([Faint, Good, Warning, Bad, Cold, Hot].map(|tone| theme.tone(tone)));
    use TokenKind::{Comment, Keyword, Number, String, Type};
    styles.extend([Keyword, Type, String, Number, Comment].map(|kind| theme.token(kind)));
    styles
}

fn tile_fills() -> Vec<TileFill> {
    use TileFill::{Grown, Idle, LeadsToMatch, Matched, Rest, Selected, Shrunk};
    let mut fills = vec![Idle, Matched, LeadsToMatch, Rest, Selected];
    for work in Work::ALL {
        fills.extend((0..TILE_SHADES).map(|shade| TileFill::Work(work, shade)));
    }
    for strength in 1..=CHANGE_STEPS {
        fills.extend([Grown(strength), Shrunk(strength)]);
    }
    fills
}

#[test]
fn all_text_has_enough_contrast() {
    let mut faint = Vec::new();
    for theme in themes() {
        let terminals = match theme.background {
            Background::Light => &LIGHT_TERMINALS[..],
            _ => &DARK_TERMINALS[..],
        };
        let mut papers: Vec<Color> = terminals.iter().copied().map(Color::from_u32).collect();
        papers.push(theme.colour(theme.palette().paper));
        papers.push(theme.colour(theme.palette().selection));
        let mut styles = vec![theme.open_tab()];
        styles.extend(tile_fills().into_iter().map(|fill| theme.tile(fill)));
        for paper in papers {
            styles.extend(text_styles(theme).iter().map(|style| style.bg(paper)));
        }
        for style in styles {
            let (ink, paper) = (style.fg.unwrap(), style.bg.unwrap());
            let ratio = contrast(ink, paper);
            if ratio < LEAST_CONTRAST {
                faint.push(format!("{ink} on {paper}: {ratio:.2}"));
            }
        }
    }
    assert_eq!(faint, [""; 0]);
}

#[test]
fn meanings_keep_their_own_colours_among_256() {
    for theme in themes() {
        let works = Work::ALL.map(|work| theme.work_bar(work));
        let tones = [
            Tone::Faint,
            Tone::Good,
            Tone::Warning,
            Tone::Bad,
            Tone::Cold,
            Tone::Hot,
        ];
        let mut meanings = vec![theme.accent(), theme.matched()];
        meanings.extend(tones.map(|tone| theme.tone(tone)));
        for styles in [&works[..], &meanings] {
            let distinct: std::collections::HashSet<_> = styles.iter().map(|it| it.fg).collect();
            assert_eq!(distinct.len(), styles.len(), "{styles:?}");
        }
    }
}

#[test]
fn an_unknown_background_is_painted_and_a_known_one_is_left() {
    let corner_after_drawing = |background| {
        let mut buffer = Buffer::empty(Rect::new(0, 0, 2, 1));
        let depth = ColourDepth::TrueColour;
        Theme { background, depth }.finish(&mut buffer);
        (buffer[(0, 0)].fg, buffer[(0, 0)].bg)
    };
    let (ink, paper) = corner_after_drawing(Background::Unknown);
    assert!(contrast(ink, paper) > LEAST_CONTRAST);
    assert_eq!(
        corner_after_drawing(Background::Light),
        (Color::Reset, Color::Reset)
    );
}
