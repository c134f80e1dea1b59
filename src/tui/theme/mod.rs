//! The explorer's styles: what each meaning looks like on the terminal at hand.
//!
//! Colour is never the only signal. Without it, bold, dim, underline and reverse carry the rest.

mod palette;
#[cfg(test)]
mod tests;

use anstyle::RgbColor;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};

use self::palette::{DARK, LIGHT, LIGHT_INDEXED, Palette, blend, work_colour};
use crate::view::figure::Work;
use crate::view::syntax::TokenKind;
use crate::view::{Emphasis, Tone};
use crate::workspace::ThemeChoice;

/// How many shades a kind of work has, by which neighbouring tiles are told apart.
pub const TILE_SHADES: u16 = 3;
/// How much whiter each shade is than the one before, in percent.
const SHADE_STEP: u16 = 18;
/// How many strengths a change has in the differential flame chart.
pub const CHANGE_STEPS: u16 = 4;
/// How much whiter than text of its tone a bar is on a light background, in percent.
const BAR_WHITENING: u16 = 35;
/// How far a tile that leads to a hit is from the idle colour to that of a hit, in percent.
const LEADS_TO_MATCH_BLEND: u16 = 45;

const WHITE: RgbColor = RgbColor(0xff, 0xff, 0xff);

/// How many colours the terminal shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColourDepth {
    None,
    Indexed,
    TrueColour,
}

impl ColourDepth {
    /// What `NO_COLOR` and `COLORTERM` say.
    pub fn of_environment() -> Self {
        if anstyle_query::no_color() {
            ColourDepth::None
        } else if anstyle_query::truecolor() {
            ColourDepth::TrueColour
        } else {
            ColourDepth::Indexed
        }
    }
}

/// What is known of the terminal's background.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Background {
    Dark,
    Light,
    /// No colour can be read on both black and white, so the explorer then paints a background of its own.
    Unknown,
}

impl From<ThemeChoice> for Background {
    fn from(choice: ThemeChoice) -> Self {
        match choice {
            ThemeChoice::Auto => Background::Unknown,
            ThemeChoice::Dark => Background::Dark,
            ThemeChoice::Light => Background::Light,
        }
    }
}

/// What a tile of the flame chart is filled with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileFill {
    /// A kind of work, in a shade below `TILE_SHADES`.
    Work(Work, u16),
    /// A change, with a strength from 1 to `CHANGE_STEPS`.
    Grown(u16),
    Shrunk(u16),
    Idle,
    /// It stands for several rows that are too narrow for tiles of their own.
    Rest,
    Matched,
    /// It has a hit of the filter below it.
    LeadsToMatch,
    Selected,
}

/// The styles for one terminal.
#[derive(Clone, Copy)]
pub struct Theme {
    pub background: Background,
    pub depth: ColourDepth,
}

impl Theme {
    fn palette(self) -> &'static Palette {
        match self.background {
            Background::Light if self.depth == ColourDepth::Indexed => &LIGHT_INDEXED,
            Background::Light => &LIGHT,
            Background::Dark | Background::Unknown => &DARK,
        }
    }

    pub fn has_colours(self) -> bool {
        self.depth != ColourDepth::None
    }

    fn colour(self, rgb: RgbColor) -> Color {
        match self.depth {
            ColourDepth::None => Color::Reset,
            ColourDepth::Indexed => Color::Indexed(anstyle_lossy::rgb_to_xterm(rgb).index()),
            ColourDepth::TrueColour => Color::Rgb(rgb.r(), rgb.g(), rgb.b()),
        }
    }

    fn ink(self, rgb: RgbColor) -> Style {
        Style::new().fg(self.colour(rgb))
    }

    fn rgb_of(self, tone: Tone) -> Option<RgbColor> {
        let palette = self.palette();
        match tone {
            Tone::Plain | Tone::Strong | Tone::Faint => None,
            Tone::Good => Some(palette.good),
            Tone::Warning => Some(palette.warning),
            Tone::Bad => Some(palette.bad),
            Tone::Hot => Some(palette.hot),
            Tone::Cold => Some(palette.cold),
            Tone::Amount => Some(palette.amount),
        }
    }

    pub fn tone(self, tone: Tone) -> Style {
        match (tone, self.rgb_of(tone)) {
            (_, Some(rgb)) => self.ink(rgb),
            (Tone::Strong, None) => Style::new().bold(),
            (Tone::Faint, None) => self.faint(),
            (_, None) => Style::new(),
        }
    }

    pub fn faint(self) -> Style {
        if self.has_colours() {
            self.ink(self.palette().faint).not_bold()
        } else {
            Style::new().dim().not_bold()
        }
    }

    pub fn emphasis(self, emphasis: Emphasis) -> Style {
        match emphasis {
            Emphasis::Normal => Style::new(),
            Emphasis::Bright => Style::new().bold(),
            Emphasis::Dim => self.faint(),
        }
    }

    /// A link, or whatever has the focus.
    pub fn accent(self) -> Style {
        self.ink(self.palette().accent)
    }

    /// The name of a key.
    pub fn key(self) -> Style {
        self.accent().bold()
    }

    /// The title of a box, which stands in its line but does not take that line's colour.
    pub fn title(self) -> Style {
        Style::new().fg(Color::Reset).bold().not_dim()
    }

    /// The letters that a search has matched.
    pub fn matched(self) -> Style {
        let style = self.ink(self.palette().matched);
        style.bold().underlined().not_dim()
    }

    /// The line around a box without the focus, and the empty part of a bar.
    pub fn line(self) -> Style {
        if self.has_colours() {
            self.ink(self.palette().line)
        } else {
            Style::new().dim()
        }
    }

    /// A bar or a chart of amounts with this meaning.
    pub fn bar(self, tone: Tone) -> Style {
        let style = match tone {
            Tone::Plain | Tone::Strong | Tone::Amount => self.tone(Tone::Amount),
            Tone::Faint => self.line(),
            _ => self.fill(tone),
        };
        // Reversed, a bar would show what it is not.
        style.not_reversed()
    }

    /// What is dark enough for text on white would be too heavy for a bar there.
    fn fill(self, tone: Tone) -> Style {
        match self.rgb_of(tone) {
            Some(rgb) if self.background == Background::Light => {
                self.ink(blend(rgb, WHITE, BAR_WHITENING))
            }
            _ => self.tone(tone),
        }
    }

    pub fn work_bar(self, work: Work) -> Style {
        self.ink(work_colour(work))
    }

    /// The tab of the open pane.
    pub fn open_tab(self) -> Style {
        if !self.has_colours() {
            return Style::new().reversed().bold();
        }
        let palette = self.palette();
        let style = self.ink(palette.paper).bg(self.colour(palette.accent));
        style.bold()
    }

    pub fn token(self, kind: TokenKind) -> Style {
        let palette = self.palette();
        match kind {
            TokenKind::Keyword => self.ink(palette.keyword),
            TokenKind::Type => self.ink(palette.type_name),
            TokenKind::String => self.ink(palette.string),
            TokenKind::Number => self.ink(palette.number),
            TokenKind::Comment => self.faint().italic(),
        }
    }

    pub fn tile(self, fill: TileFill) -> Style {
        if !self.has_colours() {
            return colourless_tile(fill);
        }
        let palette = self.palette();
        let towards =
            |full, strength| blend(palette.idle_tile, full, strength * 100 / CHANGE_STEPS);
        let paper = match fill {
            TileFill::Work(work, shade) => blend(work_colour(work), WHITE, shade * SHADE_STEP),
            TileFill::Grown(strength) => towards(palette.grown_tile, strength),
            TileFill::Shrunk(strength) => towards(palette.shrunk_tile, strength),
            TileFill::Idle => palette.idle_tile,
            TileFill::Matched => palette.matched_tile,
            TileFill::LeadsToMatch => blend(
                palette.idle_tile,
                palette.matched_tile,
                LEADS_TO_MATCH_BLEND,
            ),
            TileFill::Rest => return self.faint().bg(self.colour(palette.selection)),
            TileFill::Selected => {
                return self.ink(palette.paper).bg(self.colour(palette.ink)).bold();
            }
        };
        self.ink(palette.tile_ink).bg(self.colour(paper))
    }

    /// Marks what has been drawn in `area` as selected. Its text keeps its colours.
    pub fn select(self, buffer: &mut Buffer, area: Rect) {
        if self.has_colours() {
            self.lay_on(self.palette().selection, buffer, area);
        } else {
            buffer.set_style(area, Style::new().reversed().not_dim());
        }
    }

    /// The last step of drawing a frame. It paints the background if the terminal's is not known.
    pub fn finish(self, buffer: &mut Buffer) {
        if self.background == Background::Unknown {
            self.lay_on(self.palette().paper, buffer, buffer.area);
        }
    }

    /// As `finish`, while the terminal may be about to say what its background is. Painting another would flash, so
    /// the frame loses its colours instead.
    pub fn finish_early_frame(self, buffer: &mut Buffer) {
        if self.background == Background::Unknown {
            buffer.set_style(buffer.area, Style::new().fg(Color::Reset).bg(Color::Reset));
        }
    }

    /// Gives a background to the cells that have none. Their text cannot then be left in the terminal's own colour.
    fn lay_on(self, paper: RgbColor, buffer: &mut Buffer, area: Rect) {
        let paper = self.colour(paper);
        let ink = self.colour(self.palette().ink);
        for position in area.intersection(buffer.area).positions() {
            let cell = &mut buffer[position];
            if cell.bg == Color::Reset {
                cell.bg = paper;
            }
            if cell.fg == Color::Reset {
                cell.fg = ink;
            }
        }
    }
}

fn colourless_tile(fill: TileFill) -> Style {
    match fill {
        TileFill::Selected | TileFill::Matched => Style::new().reversed().bold(),
        TileFill::Grown(2..) | TileFill::Shrunk(2..) => Style::new().reversed(),
        TileFill::Idle | TileFill::Rest => Style::new().dim().underlined(),
        _ => Style::new().underlined(),
    }
}
