//! What stands left of the code in the source view: the margin with its tags, and the line numbers.

use ratatui::layout::Rect;

use crate::view::listing::Listing;

/// The margin has more than one tag only while the code keeps this many columns.
const NARROWEST_CODE: usize = 90;

/// The columns of the cursor's `›`.
const CURSOR_WIDTH: usize = 1;

pub const TAG_GAP: &str = "  ";

/// The widths of the parts of a row, in columns.
pub struct Gutter {
    /// How many tags have room.
    pub tags: usize,
    pub figure: usize,
    pub word: usize,
    pub number: usize,
}

impl Gutter {
    pub fn of(listing: &Listing, rows: Rect) -> Self {
        let last = listing.lines.last().map_or(0, |line| line.number);
        let mut gutter = Gutter {
            tags: listing.margin.tags,
            figure: listing.margin.figure,
            word: listing.margin.word,
            number: last.to_string().len(),
        };
        while gutter.tags > 1 && gutter.width() + NARROWEST_CODE > rows.width.into() {
            gutter.tags -= 1;
        }
        gutter
    }

    fn margin(&self) -> usize {
        let tag = self.figure + " ".len() + self.word;
        self.tags * tag + self.tags.saturating_sub(1) * TAG_GAP.len()
    }

    /// All that stands before the code. The number has a fold marker on one side, and a rule on the other.
    pub fn width(&self) -> usize {
        CURSOR_WIDTH + self.margin() + " > ".len() + self.number + " | ".len()
    }
}
