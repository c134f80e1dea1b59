//! The flame chart.

use ratatui::Frame;
use ratatui::style::Style;
use ratatui::text::Span;

use super::border::Border;
use super::{text, theme};
use crate::symbols::signature::{keep_start, shorten};
use crate::tui::app::App;
use crate::tui::layout::areas::Areas;
use crate::tui::layout::tiles::{Tile, tiles};
use crate::tui::navigation::OpenView;
use crate::tui::outline::Outline;
use crate::view::compare::RowStatus;
use crate::view::format::inert;
use crate::view::{RowId, Tone, View};

/// Below this fraction of its own time, a tile's change is drawn lightly.
const SLIGHT_CHANGE: f64 = 0.1;
/// With less room than this a name is merely cut off, and its change is left out.
const NARROWEST_NAME: usize = 12;
const PLAIN_EDGE: char = '▏';

/// How a tile is drawn. Each state has its own edge, so that none rests on colour.
struct TileLook {
    /// The first character of the tile.
    edge: char,
    style: Style,
}

impl TileLook {
    fn new(edge: char, style: Style) -> Self {
        TileLook { edge, style }
    }

    fn faint() -> Self {
        TileLook::new(PLAIN_EDGE, Style::new().dim().underlined())
    }
}

/// How a tile's time differs from the baseline's.
struct TileChange {
    text: String,
    /// The difference as a fraction of the present time.
    fraction: f64,
}

pub fn draw(frame: &mut Frame, app: &App, open: &OpenView, areas: &Areas) {
    let outline = &open.outline;
    let advice = match outline.zoom {
        Some(_) => "zoomed, Esc widens",
        None => "arrows walk, Enter zooms",
    };
    let border = Border {
        title: &outline.view().summary,
        corner: &text::after_hits(open, advice),
        is_focused: app.details_cursor.is_none(),
    };
    border.draw(frame, areas.list);
    for tile in tiles(outline, areas.flame_chart()) {
        let TileLook { edge, style } = look(outline, &tile);
        let label = label(app, outline.view(), &tile);
        let style = Style::reset().patch(style);
        frame.buffer_mut().set_style(tile.area, style);
        frame.render_widget(Span::raw(format!("{edge}{label}")), tile.area);
    }
}

fn label(app: &App, view: &View, tile: &Tile) -> String {
    let room = usize::from(tile.area.width.saturating_sub(1));
    if room <= 1 {
        return String::new();
    }
    let name = view.text(tile.row, view.label_column(), app.request.options.raw_names);
    let name = inert(&name);
    if room < NARROWEST_NAME {
        return keep_start(&name, room).into_owned();
    }
    if let Some(change) = change(view, tile.row) {
        let name_room = room.saturating_sub(change.text.len() + 1);
        if name_room > NARROWEST_NAME {
            return format!("{} {}", shorten(&name, name_room), change.text);
        }
    }
    shorten(&name, room).into_owned()
}

fn look(outline: &Outline, tile: &Tile) -> TileLook {
    let arrangement = &outline.arrangement;
    let is_filtered = arrangement.filtered.is_some();
    if outline.selected() == Some(tile.row) {
        TileLook::new('▶', theme::SELECTED.bold())
    } else if arrangement.is_hit(tile.row) {
        TileLook::new('*', theme::MARKED.reversed())
    } else if is_filtered && arrangement.leads_to_hit(tile.row) {
        TileLook::new(PLAIN_EDGE, Style::new().magenta().underlined())
    } else if is_filtered {
        TileLook::faint()
    } else if outline.view().rows.status(tile.row).is_some() {
        compared_look(outline.view(), tile.row)
    } else if tile.is_odd {
        TileLook::new(PLAIN_EDGE, Style::new().cyan().reversed())
    } else {
        TileLook::new(PLAIN_EDGE, theme::ACCENT.reversed())
    }
}

/// A tile of the differential chart: red grew, and cyan shrank.
fn compared_look(view: &View, row: RowId) -> TileLook {
    let Some(change) = change(view, row) else {
        return TileLook::faint();
    };
    let has_grown = change.fraction > 0.0;
    let style = theme::tone(if has_grown { Tone::Hot } else { Tone::Cold });
    if change.fraction.abs() < SLIGHT_CHANGE {
        return TileLook::new(PLAIN_EDGE, style.underlined());
    }
    TileLook::new(if has_grown { '▲' } else { '▼' }, style.reversed())
}

fn change(view: &View, row: RowId) -> Option<TileChange> {
    let column = view.difference_column()?;
    let difference = view.rows.cell(row, column).number()?;
    let present = view.rows.cell(row, view.measure_column()?).number()?;
    if view.rows.status(row)? == RowStatus::Same {
        return None;
    }
    Some(TileChange {
        text: view.text(row, column, false),
        fraction: difference / present,
    })
}
