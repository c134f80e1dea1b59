//! The boxes of the finder and the palette: a text field above a list to pick from.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::areas::{BORDER, WIDE_SCREEN};

const WIDEST_PALETTE: u16 = 80;
const MOST_PALETTE_ROWS: usize = 24;
/// The border, the field and the rule.
const AROUND_ROWS: u16 = 4;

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

    /// The palette hangs from the bar of panes, and is as tall as its entries need.
    pub fn of_palette(screen: Rect, entries: usize) -> Self {
        let mut list = between_bars(screen).centered_horizontally(Length(WIDEST_PALETTE));
        list.height = list
            .height
            .min(entries.clamp(1, MOST_PALETTE_ROWS) as u16 + AROUND_ROWS);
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
