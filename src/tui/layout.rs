//! Where each part of the screen lies. Drawing, paging and the mouse all ask here.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::app::App;
use super::draw::text::wrap;

/// From this width the details stand beside the list.
const WIDE: u16 = 120;

pub struct Areas {
    pub tabs: Rect,
    pub views: Rect,
    /// The frame around the notes, header and rows.
    pub list: Rect,
    pub figure: Rect,
    pub notes: Rect,
    pub header: Rect,
    pub rows: Rect,
    pub details: Rect,
    pub footer: Rect,
    pub overlay: Rect,
}

impl Areas {
    pub fn of(app: &App) -> Self {
        let area = app.area;
        // A long message takes more lines, since its end is usually the remedy.
        let message_lines = app.notice.as_ref().map_or(1, |notice| {
            wrap(&notice.text, area.width.saturating_sub(2).into()).len()
        });
        let [tabs, views, body, _] =
            Layout::vertical([Length(1), Length(1), Fill(1), Length(1)]).areas(area);
        let [_, footer] =
            Layout::vertical([Fill(1), Length(message_lines.clamp(1, 4) as u16)]).areas(area);
        let place = app.open.as_ref().filter(|place| !place.tab.pane.is_empty());
        let is_focused = app.details_cursor.is_some();
        let figure = place.and_then(|place| place.outline.view().figure.as_ref());
        let is_flame = place.is_some_and(|place| place.outline.view().is_flame());
        let figure = figure.filter(|_| !is_flame);
        let [list, details] = match place {
            None => [body, Rect::default()],
            Some(_) if is_flame && !is_focused => {
                Layout::vertical([Fill(1), Length(6)]).areas(body)
            }
            Some(_) if area.width >= WIDE => Layout::horizontal([Fill(3), Fill(2)]).areas(body),
            Some(_) if is_focused => Layout::vertical([Fill(1), Fill(2)]).areas(body),
            // A narrow screen has room for a figure or for the details; Tab swaps them.
            Some(_) if figure.is_some() => [body, Rect::default()],
            Some(_) => Layout::vertical([Fill(3), Fill(2)]).areas(body),
        };
        let [figure, list] = match figure {
            Some(_) if area.width >= WIDE || !is_focused => {
                Layout::vertical([Fill(3), Fill(2)]).areas(list)
            }
            _ => [Rect::default(), list],
        };
        let inside = list.inner(Margin::new(1, 1));
        let notes = place.iter().flat_map(|place| &place.outline.view().notes);
        let note_lines: usize = notes
            .map(|note| wrap(&note.text, inside.width.saturating_sub(2).into()).len())
            .sum();
        let note_lines = note_lines.min(usize::from(inside.height * 2 / 5)) as u16;
        let [notes, header, rows] =
            Layout::vertical([Length(note_lines), Length(1), Fill(1)]).areas(inside);
        let overlay = area.centered(
            Length(if area.width > 100 {
                area.width * 4 / 5
            } else {
                area.width
            }),
            Length(area.height.min(34)),
        );
        Areas {
            tabs,
            views,
            list,
            figure,
            notes,
            header,
            rows,
            details,
            footer,
            overlay,
        }
    }

    pub fn details_text(&self) -> Rect {
        self.details.inner(Margin::new(2, 1))
    }

    pub fn finder_rows(&self) -> Rect {
        Layout::vertical([Length(1), Fill(1)]).areas::<2>(self.overlay.inner(Margin::new(1, 1)))[1]
    }
}
