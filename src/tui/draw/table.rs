//! The tree-table.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{draw_box, text, theme};
use crate::symbols::signature::{shorten, shorten_sentence};
use crate::tui::app::App;
use crate::tui::layout::Areas;
use crate::tui::navigation::OpenView;
use crate::tui::outline::{Entry, Outline};
use crate::view::format::{self, counted, inert};
use crate::view::{Compared, Kind, Need, Tone, Value};

const BAR: u16 = 6;
const WIDEST_CELL: usize = 36;
/// Optional columns, and then bars, give way until the label has this much room.
const LABEL_ROOM: usize = 38;

struct Slot {
    column: usize,
    x: u16,
    width: u16,
    has_bar: bool,
}

/// The columns that fit, and how deep rows are indented.
pub struct Grid {
    slots: Vec<Slot>,
    label: usize,
    /// Levels of indentation left out, so that deep rows keep room for their names.
    hidden_levels: u32,
}

impl Grid {
    pub fn of(app: &App, outline: &Outline, area: Rect) -> Self {
        let view = outline.view();
        let in_sight = || {
            outline
                .entries
                .iter()
                .skip(outline.scroll)
                .take(area.height.into())
        };
        let label = view.label_column();
        // The top rows hold the widest numbers; counting them too keeps columns still while scrolling.
        let sample = || outline.entries.iter().take(30).chain(in_sight());
        let width_of = |column: usize| {
            sample()
                .map(|entry| {
                    inert(&view.text(entry.row, column, app.request.options.raw_names)).width()
                })
                .max()
                .unwrap_or(0)
        };
        let sorted = outline.arrangement.sort.map(|sort| sort.column);
        let mut slots: Vec<Slot> = Vec::new();
        for (column, spec) in view.visible_columns() {
            let widest = if spec.kind == Kind::Drawing {
                usize::from(area.width / 2)
            } else {
                WIDEST_CELL
            };
            let content = if column == label {
                0
            } else {
                width_of(column).min(widest)
            };
            if content > 0 || column == label {
                let width =
                    content.max(spec.title.width() + usize::from(sorted == Some(column))) as u16;
                slots.push(Slot {
                    column,
                    x: 0,
                    width,
                    has_bar: spec.bar,
                });
            }
        }
        let span = |slot: &Slot| slot.width + if slot.has_bar { BAR + 2 } else { 2 };
        let room = |slots: &[Slot]| {
            area.width.saturating_sub(
                slots
                    .iter()
                    .filter(|slot| slot.column != label)
                    .map(span)
                    .sum::<u16>()
                    + 1,
            )
        };
        let indent = |entry: &Entry| 2 * entry.depth.min(5) as usize + 2;
        let wanted = LABEL_ROOM.min(width_of(label) + sample().map(indent).max().unwrap_or(0));
        while usize::from(room(&slots)) < wanted {
            // Of those that are wanted, what only describes a row goes before what shows its change.
            let last = |need: Need| {
                let spare = (0..slots.len()).filter(|&index| {
                    view.columns[slots[index].column].need == need
                        && sorted != Some(slots[index].column)
                });
                spare.max_by_key(|&index| {
                    let column = &view.columns[slots[index].column];
                    need == Need::IfRoom
                        && matches!(column.compared, Compared::Not | Compared::Renumbered)
                        && !column.title.is_empty()
                })
            };
            match (last(Need::Optional), last(Need::IfRoom)) {
                (Some(index), _) => {
                    slots.remove(index);
                }
                _ if room(&slots) < 26 && slots.iter().any(|slot| slot.has_bar) => {
                    slots.iter_mut().for_each(|slot| slot.has_bar = false)
                }
                (_, Some(index)) if usize::from(room(&slots)) < wanted.min(22) => {
                    slots.remove(index);
                }
                _ => break,
            }
        }
        let (label_width, mut x) = (room(&slots), area.x + 1);
        let is_last = slots.last().is_some_and(|slot| slot.column == label);
        for slot in &mut slots {
            if slot.column == label {
                slot.width = label_width.saturating_sub(if is_last { 0 } else { 1 });
            }
            slot.x = x;
            x = x.saturating_add(span(slot));
        }
        let deepest = outline
            .entries
            .get(outline.cursor)
            .map_or(0, |entry| entry.depth + 1);
        let step = u32::from(label_width / 10).max(1);
        Grid {
            slots,
            label,
            hidden_levels: deepest.saturating_sub(2 * step).div_ceil(step) * step,
        }
    }

    pub fn column_at(&self, x: u16) -> Option<usize> {
        self.slots
            .iter()
            .rfind(|slot| slot.x <= x)
            .map(|slot| slot.column)
    }

    fn indent(&self, entry: Entry, slot: &Slot) -> u16 {
        (2 * entry.depth.saturating_sub(self.hidden_levels)).min(u32::from(slot.width) * 2 / 3)
            as u16
    }

    pub fn is_on_marker(&self, entry: Entry, x: u16) -> bool {
        self.slots.iter().any(|slot| {
            slot.column == self.label && x.abs_diff(slot.x + self.indent(entry, slot)) <= 1
        })
    }
}

pub fn draw(frame: &mut Frame, app: &App, place: &OpenView, areas: &Areas) {
    let (outline, view) = (&place.outline, place.outline.view());
    let is_focused = app.details_cursor.is_none();
    draw_box(frame, areas.list, &view.summary, &corner(place), is_focused);
    let notes = areas.notes.inner(Margin::new(1, 0));
    let lines = view.notes.iter().flat_map(|note| {
        text::wrap(&note.text, notes.width.into())
            .into_iter()
            .map(|line| (line, note.tone))
    });
    for (row, (line, tone)) in notes.rows().zip(lines) {
        frame.render_widget(Span::styled(line, theme::tone(tone)), row);
    }
    if outline.entries.is_empty() {
        let message = if place.filter.trim().is_empty() {
            &view.empty
        } else {
            "No row matches. Esc clears the filter; ^P looks in every pane."
        };
        return text::paragraph(
            frame,
            areas.rows.inner(Margin::new(1, 0)),
            message,
            Style::new(),
        );
    }
    let grid = Grid::of(app, outline, areas.rows);
    for slot in &grid.slots {
        let column = &view.columns[slot.column];
        let arrow = outline
            .arrangement
            .sort
            .filter(|sort| sort.column == slot.column)
            .map_or("", |sort| if sort.descending { "▼" } else { "▲" });
        let title = Line::styled(
            format!("{}{arrow}", column.title),
            theme::tone(if arrow.is_empty() {
                Tone::Faint
            } else {
                Tone::Strong
            }),
        );
        let area = Rect {
            x: slot.x,
            width: slot.width,
            ..areas.header
        }
        .intersection(areas.header);
        frame.render_widget(
            if column.is_numeric() {
                title.right_aligned()
            } else {
                title
            },
            area,
        );
    }
    for (area, index) in areas.rows.rows().zip(outline.scroll..outline.entries.len()) {
        frame.buffer_mut().set_style(
            area,
            theme::emphasis(view.rows.emphasis(outline.entries[index].row)),
        );
        for slot in &grid.slots {
            draw_cell(frame, app, outline, index, (&grid, slot), area);
        }
        if index == outline.cursor {
            frame.render_widget(Span::raw("›"), area);
            frame.buffer_mut().set_style(
                area,
                if is_focused {
                    theme::SELECTED
                } else {
                    theme::TITLE
                },
            );
            // Reversed, a bar would show what it is not.
            for slot in grid.slots.iter().filter(|slot| slot.has_bar) {
                let bar = Rect {
                    x: slot.x + slot.width + 1,
                    width: BAR,
                    ..area
                }
                .intersection(area);
                frame
                    .buffer_mut()
                    .set_style(bar, theme::ACCENT.not_reversed());
            }
        }
    }
}

fn draw_cell(
    frame: &mut Frame,
    app: &App,
    outline: &Outline,
    index: usize,
    (grid, slot): (&Grid, &Slot),
    row_area: Rect,
) {
    let (view, entry) = (outline.view(), outline.entries[index]);
    let (column, value) = (
        &view.columns[slot.column],
        view.rows.cell(entry.row, slot.column),
    );
    let full = format::cell(&value, column.kind, app.request.options.raw_names);
    let full = inert(&full);
    let style = theme::tone(value.tone());
    let mut lead = String::new();
    if slot.column == grid.label && view.rows.is_tree() {
        let marker = if outline.is_open(index) {
            "▾ "
        } else if view.rows.has_children(entry.row) {
            "▸ "
        } else {
            "  "
        };
        lead = " ".repeat(grid.indent(entry, slot).into()) + marker;
    }
    let room = usize::from(slot.width).saturating_sub(lead.width());
    let is_name =
        (slot.column == grid.label && !view.is_prose()) || matches!(value, Value::Name(_));
    let shown = if is_name {
        shorten(&full, room)
    } else {
        shorten_sentence(&full, room)
    };
    let filter = outline
        .arrangement
        .filtered
        .as_ref()
        .filter(|_| column.filtered && outline.arrangement.is_hit(entry.row));
    let marks = filter
        .map(|filter| filter.query.marks(&shown, filter.fuzzy))
        .unwrap_or_default();
    let line = Line::from_iter(
        std::iter::once(Span::styled(lead, theme::tone(Tone::Faint)))
            .chain(text::marked(&shown, &marks, style)),
    );
    let part = |x: u16, width: u16| {
        Rect {
            x,
            width,
            ..row_area
        }
        .intersection(row_area)
    };
    frame.render_widget(
        if column.is_numeric() {
            line.right_aligned()
        } else {
            line
        },
        part(slot.x, slot.width),
    );
    if let Some(number) = value
        .number()
        .filter(|_| slot.has_bar && outline.full_bars[slot.column] > 0.0)
    {
        let bar = format::bar(number.abs() / outline.full_bars[slot.column], BAR.into());
        frame.render_widget(
            Span::styled(bar, theme::ACCENT),
            part(slot.x + slot.width + 1, BAR),
        );
    }
}

/// `/parse · 3 hits`
pub fn hits(place: &OpenView) -> Option<String> {
    let filtered = place.outline.arrangement.filtered.as_ref()?;
    let hits = counted(
        filtered.hits,
        if filtered.fuzzy && filtered.hits > 0 {
            "fuzzy hit"
        } else {
            "hit"
        },
    );
    Some(format!(
        "/{} · {}{hits}",
        place.filter,
        if filtered.complete { "" } else { "at least " }
    ))
}

fn corner(place: &OpenView) -> String {
    let rows = place.outline.entries.len();
    let position = format!(
        "{}/{}",
        format::count(rows.min(place.outline.cursor + 1) as u64),
        format::count(rows as u64)
    );
    hits(place)
        .into_iter()
        .chain([position])
        .collect::<Vec<_>>()
        .join(" · ")
}
