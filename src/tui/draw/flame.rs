//! The flame chart.

use std::collections::BTreeSet;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use super::text;
use crate::symbols::signature::{keep_start, last_part};
use crate::tui::app::App;
use crate::tui::layout::areas::{Areas, PADDING};
use crate::tui::layout::lines::wrap;
use crate::tui::layout::tiles::{Tile, tiles};
use crate::tui::navigation::OpenView;
use crate::tui::outline::Outline;
use crate::tui::theme::{CHANGE_STEPS, Theme, TileFill};
use crate::view::compare::RowStatus;
use crate::view::figure::Work;
use crate::view::{RowId, View, format};

/// The fractions of its time by which a tile must have changed for each strength above the weakest.
const CHANGE_THRESHOLDS: [f64; CHANGE_STEPS as usize - 1] = [0.05, 0.2, 0.5];
/// A tile with less room than this has no text.
const NARROWEST_LABEL: usize = 3;
/// In fewer columns than this, the start of a name says nothing.
const NARROWEST_CUT_LABEL: usize = 4;
const PLAIN_EDGE: char = '▏';

/// How a tile's time differs from the baseline's.
struct TileChange {
    text: String,
    /// The difference as a fraction of the larger of the two times.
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
        badge: &text::library_badge(outline),
        corner: &text::after_hits(open, advice),
        is_focused: app.details_cursor.is_none(),
    };
    border.draw(frame, app.theme, areas.list);
    let mut works = BTreeSet::new();
    for tile in tiles(outline, areas.flame_chart()) {
        let fill = fill(outline, &tile);
        if let TileFill::Work(work, _) = fill {
            works.insert(work);
        }
        let style = Style::reset().patch(app.theme.tile(fill));
        frame.buffer_mut().set_style(tile.area, style);
        let edge = edge(app.theme, fill);
        let texts = texts(app, outline.view(), &tile);
        for (number, (line, text)) in tile.area.rows().zip(texts).enumerate() {
            let edge = if number == 0 { edge } else { PLAIN_EDGE };
            frame.render_widget(Span::raw(format!("{edge}{text}")), line);
        }
    }
    let legend = areas.flame_legend().inner(PADDING);
    if outline.view().difference_column().is_some() {
        draw_change_legend(frame, app.theme, legend);
    } else if app.theme.has_colours() && works.len() > 1 {
        draw_work_legend(frame, app.theme, &works, legend);
    }
}

/// The first character of a tile. Each state has its own, so that none rests on colour.
fn edge(theme: Theme, fill: TileFill) -> char {
    match fill {
        TileFill::Selected => '▶',
        TileFill::Matched => '*',
        TileFill::Grown(2..) if !theme.has_colours() => '▲',
        TileFill::Shrunk(2..) if !theme.has_colours() => '▼',
        _ => PLAIN_EDGE,
    }
}

/// The text of a tile's first line, and of its second if it has one.
fn texts(app: &App, view: &View, tile: &Tile) -> [String; 2] {
    let room = usize::from(tile.area.width.saturating_sub(1));
    let first_fitting = |texts: &[&str]| {
        let fitting = texts.iter().find(|text| text.width() <= room);
        fitting.map(|text| text.to_string())
    };
    if tile.rows > 1 {
        let more = format!("{} more", format::count(tile.rows as u64));
        return [
            first_fitting(&[&more, "…"]).unwrap_or_default(),
            String::new(),
        ];
    }
    if room < NARROWEST_LABEL {
        return Default::default();
    }
    // A tile's colour tells its kind, so the name of the kind is the first to go.
    let whole = app.spelling().cell(view, tile.row, view.label_column());
    let gist = match view.rows.tile(tile.row) {
        Some(face) => app.spelling().text(&face.gist),
        None => whole.clone(),
    };
    let own_name = last_part(&gist).trim_end_matches("<>");
    let figure = figure(view, tile.row);
    let label = if tile.area.height > 1 {
        first_fitting(&[&whole, &gist, own_name])
    } else {
        first_fitting(&[
            &format!("{whole}  {figure}"),
            &format!("{gist}  {figure}"),
            &gist,
            own_name,
        ])
    };
    let figure = first_fitting(&[&figure]).unwrap_or_default();
    if let Some(label) = label {
        return [label, figure];
    }
    // The tile's width tells its time, so the name has the better claim to the second line.
    if tile.area.height > 1
        && let Ok(both_lines) = wrap(own_name, room).try_into()
    {
        return both_lines;
    }
    if room < NARROWEST_CUT_LABEL {
        return Default::default();
    }
    [keep_start(own_name, room).into_owned(), figure]
}

/// A row's change, or else its time.
fn figure(view: &View, row: RowId) -> String {
    match (change(view, row), view.measure_column()) {
        (Some(change), _) => change.text,
        (None, Some(column)) => view.text(row, column, false),
        (None, None) => String::new(),
    }
}

fn fill(outline: &Outline, tile: &Tile) -> TileFill {
    let arrangement = &outline.arrangement;
    let view = outline.view();
    let is_filtered = arrangement.filtered.is_some();
    if tile.rows > 1 {
        TileFill::Rest
    } else if outline.selected() == Some(tile.row) {
        TileFill::Selected
    } else if arrangement.is_hit(tile.row) {
        TileFill::Matched
    } else if is_filtered && arrangement.leads_to_hit(tile.row) {
        TileFill::LeadsToMatch
    } else if is_filtered {
        TileFill::Idle
    } else if view.rows.status(tile.row).is_some() {
        change(view, tile.row).map_or(TileFill::Idle, |change| change_fill(change.fraction))
    } else {
        let work = view
            .rows
            .tile(tile.row)
            .map_or(Work::Other, |face| face.work);
        TileFill::Work(work, tile.shade)
    }
}

fn change_fill(fraction: f64) -> TileFill {
    let passed = CHANGE_THRESHOLDS
        .iter()
        .filter(|&&threshold| fraction.abs() >= threshold);
    let strength = 1 + passed.count() as u16;
    if fraction > 0.0 {
        TileFill::Grown(strength)
    } else {
        TileFill::Shrunk(strength)
    }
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
        fraction: difference / present.max(present - difference),
    })
}

fn draw_work_legend(frame: &mut Frame, theme: Theme, works: &BTreeSet<Work>, area: Rect) {
    let mut spans = Vec::new();
    for &work in works {
        spans.push(Span::styled("■ ", theme.work_bar(work)));
        spans.push(Span::styled(format!("{} ", work.title()), theme.faint()));
    }
    frame.render_widget(Line::from(spans), area);
}

/// A scale from what shrank most to what grew most, with the least change of each step.
fn draw_change_legend(frame: &mut Frame, theme: Theme, area: Rect) {
    let step = |fraction: f64| {
        let text = format!(" {:+.0}% ", fraction * 100.0);
        Span::styled(text, theme.tile(change_fill(fraction)))
    };
    let mut spans = vec![Span::styled("▼ shrank ", theme.faint())];
    for fraction in CHANGE_THRESHOLDS.iter().rev() {
        spans.push(step(-fraction));
    }
    spans.push(Span::styled(" same ", theme.tile(TileFill::Idle)));
    spans.extend(CHANGE_THRESHOLDS.map(step));
    spans.push(Span::styled(" ▲ grew", theme.faint()));
    frame.render_widget(Line::from(spans), area);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_change_has_a_stronger_shade() {
        let fills = [0.01, 0.1, 0.3, 1.0, -0.3].map(change_fill);
        use TileFill::{Grown, Shrunk};
        assert_eq!(fills, [Grown(1), Grown(2), Grown(3), Grown(4), Shrunk(3)]);
    }
}
