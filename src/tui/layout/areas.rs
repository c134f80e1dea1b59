//! The division of the screen into its parts.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::lines::wrap;
use crate::tui::app::App;
use crate::view::View;
use crate::view::figure::Figure;

/// The line around a box.
pub const BORDER: Margin = Margin::new(1, 1);
/// The line around a box, and a blank column within each side.
pub const PADDED_BORDER: Margin = Margin::new(2, 1);
/// A blank column on each side.
pub const PADDING: Margin = Margin::new(1, 0);

/// From this width the details stand beside the list.
pub const WIDE_SCREEN: u16 = 120;
/// A short list keeps room for this many rows, so that opening one does not always move the details.
const FEWEST_LIST_ROWS: usize = 5;
/// A list asks for no more rows than this, which keeps the sums of heights within 16 bits.
const MOST_LIST_ROWS: usize = 255;
const MOST_FOOTER_LINES: usize = 4;
/// A flame chart needs the whole width, so its details are a strip below it, of at least this height.
const FLAME_DETAILS_HEIGHT: u16 = 6;
/// In wider details, the eye would lose its way from an item to the figure at its right.
const WIDEST_DETAILS: u16 = 110;
const WIDEST_OVERLAY: u16 = 80;
const TALLEST_OVERLAY: u16 = 34;

/// Where each part of the screen lies. A part that is not shown is empty.
pub struct Areas {
    pub tabs: Rect,
    pub views: Rect,
    /// The box around the notes, header and rows.
    pub list: Rect,
    pub figure: Rect,
    pub notes: Rect,
    pub header: Rect,
    pub rows: Rect,
    pub details: Rect,
    pub footer: Rect,
    /// The box of the help.
    pub overlay: Rect,
}

/// The boxes between the bars.
#[derive(Default)]
struct Body {
    figure: Rect,
    list: Rect,
    details: Rect,
}

impl Areas {
    pub fn of(app: &App) -> Self {
        let [tabs, views, body, _] =
            Layout::vertical([Length(1), Length(1), Fill(1), Length(1)]).areas(app.area);
        let [_, footer] = Layout::vertical([Fill(1), Length(footer_height(app))]).areas(app.area);
        let open = app.open.as_ref().filter(|open| !open.tab.pane.is_empty());
        let view = open.map(|open| &**open.outline.view());
        let body = match view {
            Some(view) => Body::of(app, view, body),
            None => Body {
                list: body,
                ..Body::default()
            },
        };
        let inside = body.list.inner(BORDER);
        let notes_height = view.map_or(0, |view| notes_height(view, inside));
        let header_height = u16::from(view.is_none_or(|view| view.listing().is_none()));
        let [notes, header, rows] =
            Layout::vertical([Length(notes_height), Length(header_height), Fill(1)]).areas(inside);
        Areas {
            tabs,
            views,
            list: body.list,
            figure: body.figure,
            notes,
            header,
            rows,
            details: body.details,
            footer,
            overlay: overlay(app.area),
        }
    }

    pub fn details_text(&self) -> Rect {
        let mut text = self.details.inner(PADDED_BORDER);
        text.width = text.width.min(WIDEST_DETAILS);
        text
    }

    pub fn flame_chart(&self) -> Rect {
        let mut chart = self.list.inner(BORDER);
        chart.height = chart.height.saturating_sub(1);
        chart
    }

    /// The line below the flame chart.
    pub fn flame_legend(&self) -> Rect {
        self.list
            .inner(BORDER)
            .rows()
            .next_back()
            .unwrap_or_default()
    }
}

impl Body {
    fn of(app: &App, view: &View, area: Rect) -> Self {
        // A few sentences need the whole width, and leave much room below.
        let top_rows = view.rows.children(None).len();
        let is_short_prose = view.is_prose() && top_rows < usize::from(area.height / 2);
        let is_wide = app.area.width >= WIDE_SCREEN && !is_short_prose;
        let details_have_focus = app.details_cursor.is_some();
        let has_plot = matches!(view.figure, Some(Figure::Plot(_) | Figure::Timeline(_)));
        let has_cards = app
            .open
            .as_ref()
            .is_some_and(|open| open.outline.dashboard().is_some());
        let has_no_rows = top_rows == 0;
        let [list, details] = if has_no_rows || (has_cards && !details_have_focus) {
            [area, Rect::default()]
        } else if has_cards {
            Layout::vertical([Fill(3), Fill(2)]).areas(area)
        } else if view.is_flame() && !details_have_focus {
            let height = FLAME_DETAILS_HEIGHT.max(area.height * 2 / 7);
            Layout::vertical([Fill(1), Length(height)]).areas(area)
        } else if view.listing().is_some() {
            let share = if details_have_focus { 2 } else { 4 };
            Layout::vertical([Fill(1), Length(area.height / share)]).areas(area)
        } else if is_wide {
            Layout::horizontal([Fill(5), Fill(3)]).areas(area)
        } else if details_have_focus {
            Layout::vertical([Fill(1), Fill(2)]).areas(area)
        } else if has_plot {
            // A narrow screen has room for a figure or for the details; Tab swaps them.
            [area, Rect::default()]
        } else {
            let list_height = (area.height * 3)
                .div_ceil(5)
                .min(height_of_list(app, view, area));
            Layout::vertical([Length(list_height), Fill(1)]).areas(area)
        };
        let [figure, list] = if has_plot && (is_wide || !details_have_focus) {
            match &view.figure {
                Some(Figure::Timeline(timeline)) => {
                    let height = timeline_height(timeline.lanes.len(), list);
                    Layout::vertical([Length(height), Fill(1)]).areas(list)
                }
                _ => Layout::vertical([Fill(3), Fill(2)]).areas(list),
            }
        } else {
            [Rect::default(), list]
        };
        Body {
            figure,
            list,
            details,
        }
    }
}

/// A timeline has a line for each lane and one for the selection, but leaves most of the room to the list.
fn timeline_height(lanes: usize, area: Rect) -> u16 {
    let wanted = lanes + 1 + usize::from(2 * BORDER.vertical);
    wanted.min(usize::from(area.height) * 2 / 5) as u16
}

/// The height that a list would fill, so that a short one leaves its room to the details. A filter changes the number
/// of rows with every key, so then the list keeps all its room.
fn height_of_list(app: &App, view: &View, area: Rect) -> u16 {
    let Some(open) = app.open.as_ref().filter(|open| open.filter.is_empty()) else {
        return area.height;
    };
    let rows = open
        .outline
        .entries
        .len()
        .clamp(FEWEST_LIST_ROWS, MOST_LIST_ROWS) as u16;
    let header = 1;
    let notes = notes_lines(view, area.inner(BORDER)).min(usize::from(area.height)) as u16;
    rows + header + notes + 2 * BORDER.vertical
}

/// A long message takes more lines, since its end is usually the remedy.
fn footer_height(app: &App) -> u16 {
    let Some(notice) = &app.notice else { return 1 };
    let lines = wrap(&notice.text, padded_width(app.area)).len();
    lines.clamp(1, MOST_FOOTER_LINES) as u16
}

/// The notes get at most two fifths of the list's box, so that rows stay in sight.
fn notes_height(view: &View, inside: Rect) -> u16 {
    notes_lines(view, inside).min(usize::from(inside.height * 2 / 5)) as u16
}

fn notes_lines(view: &View, inside: Rect) -> usize {
    let notes = view.notes.iter();
    notes
        .map(|note| wrap(&note.text, padded_width(inside)).len())
        .sum()
}

fn padded_width(area: Rect) -> usize {
    area.width.saturating_sub(2 * PADDING.horizontal).into()
}

fn overlay(screen: Rect) -> Rect {
    screen.centered(Length(WIDEST_OVERLAY), Length(TALLEST_OVERLAY))
}

/// The part of `row` that starts at the screen's column `x` and is at most `width` wide.
pub fn part_of(row: Rect, x: u16, width: u16) -> Rect {
    Rect { x, width, ..row }.intersection(row)
}
