//! Clicks and the wheel. They find their target through the same layout that draws it.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Margin, Position};

use super::draw::{bars, details, overlay, table};
use super::keys::{Action, Motion};
use super::layout::Areas;
use super::{app::App, mode::Mode};
use crate::view::Sort;

impl App {
    pub fn click(&mut self, mouse: MouseEvent) {
        let (areas, at) = (Areas::of(self), Position::new(mouse.column, mouse.row));
        let wheel = match mouse.kind {
            MouseEventKind::ScrollUp => Some(Motion::Rows(-3)),
            MouseEventKind::ScrollDown => Some(Motion::Rows(3)),
            MouseEventKind::Down(MouseButton::Left) => None,
            _ => return,
        };
        match (&mut self.mode, wheel) {
            (Mode::Find(finder), Some(motion)) => {
                finder.cursor = motion.from(finder.cursor, finder.hits.best.len(), 0)
            }
            (Mode::Find(finder), None) if areas.finder_rows().contains(at) => {
                let rows = areas.finder_rows();
                finder.cursor =
                    overlay::first_shown(finder.cursor, rows.height) + usize::from(at.y - rows.y);
                self.accept();
            }
            (Mode::Browse | Mode::Filter(_), Some(motion)) => {
                self.details_cursor = areas
                    .details
                    .contains(at)
                    .then(|| self.details_cursor.unwrap_or(0));
                self.act(Action::Move(motion));
            }
            (Mode::Browse | Mode::Filter(_), None) => {
                self.mode = Mode::Browse;
                self.press(&areas, at);
            }
            (_, Some(_)) => {}
            (_, None) => self.mode = Mode::Browse,
        }
    }

    fn press(&mut self, areas: &Areas, at: Position) {
        let Some(place) = &self.open else { return };
        let under = |labels: Vec<bars::Label>| {
            labels
                .into_iter()
                .find(|label| label.area.contains(at))
                .map(|label| label.index)
        };
        if let Some(number) = under(bars::panes(self, areas.tabs))
            .filter(|&number| number < crate::workspace::numbered_panes().len())
        {
            self.act(Action::Pane(number));
        } else if let Some(view) = under(bars::views(place, areas.views)) {
            self.show(place.tab.id(), Some(view));
        } else if areas.details_text().contains(at) {
            let text = areas.details_text();
            let clicked = details::first_shown(self, text) + usize::from(at.y - text.y);
            if self.details_cursor.replace(clicked) == Some(clicked) {
                self.act(Action::Follow);
            }
            self.move_by(Motion::Rows(0));
        } else if place.outline.view().is_flame() {
            let tiles = super::flame::tiles(&place.outline, areas.list.inner(Margin::new(1, 1)));
            let Some(tile) = tiles.iter().rfind(|tile| tile.area.contains(at)) else {
                return;
            };
            let is_again = place.outline.selected() == Some(tile.row);
            self.details_cursor = None;
            if self
                .open
                .as_mut()
                .is_some_and(|place| place.outline.reveal(tile.row))
                && is_again
            {
                self.act(Action::Follow);
            }
        } else if areas.header.contains(at) {
            let grid = table::Grid::of(self, &place.outline, areas.rows);
            let sort = grid
                .column_at(at.x)
                .map(|column| match place.outline.arrangement.sort {
                    Some(sort) if sort.column == column => Sort {
                        descending: !sort.descending,
                        column,
                    },
                    _ => Sort::by(place.outline.view(), column),
                });
            self.sort(sort);
        } else if areas.rows.contains(at) {
            let index = place.outline.scroll + usize::from(at.y - areas.rows.y);
            let Some(&entry) = place.outline.entries.get(index) else {
                return;
            };
            let on_marker =
                table::Grid::of(self, &place.outline, areas.rows).is_on_marker(entry, at.x);
            let (again, step) = (
                index == place.outline.cursor && self.details_cursor.is_none(),
                index as isize - place.outline.cursor as isize,
            );
            self.details_cursor = None;
            self.move_by(Motion::Rows(step));
            if on_marker {
                self.toggle_fold();
            } else if again {
                self.act(Action::Follow);
            }
        }
    }
}
