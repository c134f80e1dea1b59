//! The boxes of the finder and the palette: a text field above a list to pick from.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::areas::{BORDER, WIDE_SCREEN};

const WIDEST_PALETTE: u16 = 72;
const TALLEST_PALETTE: u16 = 26;

/// Where the parts of the finder or the palette lie.
pub struct PickerAreas {
    /// The box around the field and the rows.
    pub list: Rect,
    pub input: Rect,
    /// The line between the two.
    pub rule: Rect,
    pub rows: Rect,
    /// It is empty for the palette.
    pub preview: Rect,
}

impl PickerAreas {
    /// The finder takes all between the bar of panes and the footer.
    pub fn of_finder(screen: Rect) -> Self {
        let area = between_bars(screen);
        let [list, preview] = if screen.width >= WIDE_SCREEN {
            Layout::horizontal([Fill(1), Fill(1)]).areas(area)
        } else {
            Layout::vertical([Fill(6), Fill(5)]).areas(area)
        };
        PickerAreas::new(list, preview)
    }

    pub fn of_palette(screen: Rect) -> Self {
        let list = between_bars(screen).centered(Length(WIDEST_PALETTE), Length(TALLEST_PALETTE));
        PickerAreas::new(list, Rect::default())
    }

    fn new(list: Rect, preview: Rect) -> Self {
        let [input, rule, rows] =
            Layout::vertical([Length(1), Length(1), Fill(1)]).areas(list.inner(BORDER));
        PickerAreas {
            list,
            input,
            rule,
            rows,
            preview,
        }
    }
}

fn between_bars(screen: Rect) -> Rect {
    let [_, area, _] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(screen);
    area
}
