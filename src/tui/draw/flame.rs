//! The flame chart.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Span;

use super::{draw_box, table, theme};
use crate::symbols::signature::{keep_start, shorten};
use crate::tui::app::App;
use crate::tui::flame::{Tile, tiles};
use crate::tui::navigation::OpenView;
use crate::view::compare::RowStatus;
use crate::view::format::inert;
use crate::view::{RowId, Tone, View};

/// Below this fraction of its own time, a tile's change is drawn lightly.
const SLIGHT: f64 = 0.1;

/// Since the baseline: in words, and as a fraction of the row's present time.
fn change(view: &View, row: RowId) -> Option<(String, f64)> {
    let column = view.difference_column()?;
    let fraction = view.rows.cell(row, column).number()?
        / view.rows.cell(row, view.measure_column()?).number()?;
    (view.rows.status(row)? != RowStatus::Same).then(|| (view.text(row, column, false), fraction))
}

/// A tile of the differential chart: red grew, and cyan shrank.
fn shade(view: &View, row: RowId) -> (char, Style) {
    let Some((_, fraction)) = change(view, row) else {
        return ('▏', Style::new().dim().underlined());
    };
    let (edge, tone) = if fraction > 0.0 {
        ('▲', Tone::Hot)
    } else {
        ('▼', Tone::Cold)
    };
    if fraction.abs() < SLIGHT {
        ('▏', theme::tone(tone).underlined())
    } else {
        (edge, theme::tone(tone).reversed())
    }
}

pub fn draw(frame: &mut Frame, app: &App, place: &OpenView, area: Rect) {
    let (outline, view) = (&place.outline, place.outline.view());
    let zoom = if outline.zoom.is_some() {
        "zoomed, Esc widens"
    } else {
        "arrows walk, Enter zooms"
    };
    let hits = table::hits(place).map_or(String::new(), |hits| format!("{hits} · "));
    draw_box(
        frame,
        area,
        &view.summary,
        &format!("{hits}{zoom}"),
        app.details_cursor.is_none(),
    );
    for Tile { row, area, is_odd } in tiles(outline, area.inner(Margin::new(1, 1))) {
        let (is_hit, is_selected) = (
            outline.arrangement.is_hit(row),
            outline.selected() == Some(row),
        );
        // Each state has its own edge, so that none rests on colour.
        let (edge, style) = match (is_selected, is_hit, outline.arrangement.filtered.is_some()) {
            (true, ..) => ('▶', theme::SELECTED.bold()),
            (_, true, _) => ('*', theme::MARKED.reversed()),
            (_, _, true) if outline.arrangement.leads_to_hit(row) => {
                ('▏', Style::new().magenta().underlined())
            }
            (_, _, true) => ('▏', Style::new().dim().underlined()),
            _ if view.rows.status(row).is_some() => shade(view, row),
            _ => (
                '▏',
                if is_odd {
                    Style::new().cyan()
                } else {
                    theme::ACCENT
                }
                .reversed(),
            ),
        };
        let (label, room) = (
            view.text(row, view.label_column(), app.request.options.raw_names),
            usize::from(area.width.saturating_sub(1)),
        );
        let change = change(view, row)
            .map(|(text, _)| format!(" {text}"))
            .filter(|text| text.len() + 12 < room)
            .unwrap_or_default();
        let (label, room_left) = (inert(&label), room - change.len());
        let label = if room < 12 {
            keep_start(&label, room)
        } else {
            shorten(&label, room_left)
        } + &*change;
        frame
            .buffer_mut()
            .set_style(area, Style::reset().patch(style));
        frame.render_widget(
            Span::raw(format!("{edge}{}", if room > 1 { &label } else { "" })),
            area,
        );
    }
}
