//! Clicks and the wheel. They find their target through the same layout that draws it.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::app::App;
use super::dashboard;
use super::keys::{Action, Motion};
use super::layout::areas::Areas;
use super::layout::bars::{BarLabel, pane_labels, view_labels};
use super::layout::grid::Grid;
use super::layout::gutter::Gutter;
use super::layout::picker::PickerAreas;
use super::layout::tiles::tiles;
use super::layout::{details, lines};
use super::mode::Mode;
use crate::view::{RowId, Sort};
use crate::workspace::numbered_panes;

const ROWS_PER_NOTCH: isize = 3;

impl App {
    pub fn use_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollUp => self.turn_wheel(Motion::Rows(-ROWS_PER_NOTCH), at),
            MouseEventKind::ScrollDown => self.turn_wheel(Motion::Rows(ROWS_PER_NOTCH), at),
            MouseEventKind::Down(MouseButton::Left) => self.click(at),
            _ => {}
        }
    }

    fn turn_wheel(&mut self, motion: Motion, at: Position) {
        match &mut self.mode {
            Mode::Find(finder) => {
                finder.cursor = motion.target(finder.cursor, finder.listed().len(), 0);
            }
            Mode::Palette(palette) => {
                palette.cursor = motion.target(palette.cursor, palette.count(), 0);
            }
            Mode::Browse | Mode::Filter(_) => {
                if Areas::of(self).details.contains(at) {
                    self.details_cursor.get_or_insert(0);
                } else {
                    self.details_cursor = None;
                }
                self.act(Action::Move(motion));
            }
            Mode::Prompt(_) | Mode::Consent(_) | Mode::Help { .. } => {}
        }
    }

    fn click(&mut self, at: Position) {
        let areas = Areas::of(self);
        let hits = PickerAreas::of_finder(self.area).rows;
        let entries = match &self.mode {
            Mode::Palette(palette) => PickerAreas::of_palette(self.area, palette.count()).rows,
            _ => Rect::default(),
        };
        match &mut self.mode {
            Mode::Find(finder) if hits.contains(at) => {
                let first = lines::first_shown(finder.cursor, hits.height);
                finder.cursor = first + usize::from(at.y - hits.y);
                self.accept();
            }
            Mode::Palette(palette) if entries.contains(at) => {
                let first = lines::first_shown(palette.cursor, entries.height);
                palette.cursor = first + usize::from(at.y - entries.y);
                self.accept();
            }
            Mode::Browse | Mode::Filter(_) => {
                self.mode = Mode::Browse;
                self.click_view(&areas, at);
            }
            Mode::Find(_)
            | Mode::Palette(_)
            | Mode::Prompt(_)
            | Mode::Consent(_)
            | Mode::Help { .. } => self.mode = Mode::Browse,
        }
    }

    /// A click selects, and a click on what is selected acts as Enter.
    fn click_view(&mut self, areas: &Areas, at: Position) {
        let Some(open) = &self.open else { return };
        if let Some(pane) = target_at(pane_labels(self, areas.tabs), at) {
            // The function page and the source view have a label only while they are open.
            if numbered_panes().contains(&pane) {
                self.show(pane, None);
            }
        } else if let Some(view) = target_at(view_labels(self, areas.views), at) {
            self.show(open.tab.id(), Some(view));
        } else if areas.details_text().contains(at) {
            self.click_details(areas.details_text(), at);
        } else if open.outline.dashboard().is_some() {
            self.click_picture(dashboard::row_at(&open.outline, areas.list, at));
        } else if open.outline.view().is_flame() {
            let tiles = tiles(&open.outline, areas.flame_chart());
            let tile = tiles.iter().rfind(|tile| tile.area.contains(at));
            self.click_picture(tile.map(|tile| tile.row));
        } else if areas.header.contains(at) {
            self.click_header(areas.rows, at);
        } else if areas.rows.contains(at) {
            self.click_row(areas.rows, at);
        }
    }

    fn click_details(&mut self, area: Rect, at: Position) {
        let clicked = details::first_shown(self, area) + usize::from(at.y - area.y);
        if self.details_cursor.replace(clicked) == Some(clicked) {
            self.act(Action::Follow);
        }
        // A click below the last line selects that line.
        self.move_by(Motion::Rows(0));
    }

    /// Takes a click on the row that a card or a tile stands for, or on none.
    fn click_picture(&mut self, row: Option<RowId>) {
        let (Some(open), Some(row)) = (&mut self.open, row) else {
            return;
        };
        let was_selected = open.outline.selected() == Some(row);
        self.details_cursor = None;
        if open.outline.reveal(row) && was_selected {
            self.act(Action::Follow);
        }
    }

    fn click_header(&mut self, rows: Rect, at: Position) {
        let Some(open) = &self.open else { return };
        let Some(column) = Grid::of(self, &open.outline, rows).column_at(at.x) else {
            self.sort(None);
            return;
        };
        let sort = match open.outline.arrangement.sort {
            Some(sort) if sort.column == column => Sort {
                descending: !sort.descending,
                column,
            },
            _ => Sort::by(open.outline.view(), column),
        };
        self.sort(Some(sort));
    }

    fn click_row(&mut self, rows: Rect, at: Position) {
        let Some(open) = &self.open else { return };
        let outline = &open.outline;
        let index = outline.scroll + usize::from(at.y - rows.y);
        let Some(&entry) = outline.entries.get(index) else {
            return;
        };
        let is_on_marker = match outline.view().listing() {
            Some(listing) => usize::from(at.x - rows.x) < Gutter::of(listing, rows).width(),
            None => Grid::of(self, outline, rows).is_on_marker(entry, at.x),
        };
        let was_selected = index == outline.cursor && self.details_cursor.is_none();
        let step = index as isize - outline.cursor as isize;
        self.details_cursor = None;
        self.move_by(Motion::Rows(step));
        if is_on_marker {
            self.toggle_fold();
        } else if was_selected {
            self.act(Action::Follow);
        }
    }
}

fn target_at<T>(labels: Vec<BarLabel<T>>, at: Position) -> Option<T> {
    let label = labels.into_iter().find(|label| label.area.contains(at))?;
    Some(label.target)
}
