//! The finder and the help.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::{draw_box, text, theme};
use crate::symbols::signature::shorten;
use crate::tui::keys;
use crate::tui::layout::Areas;
use crate::tui::{app::App, mode::Finder};
use crate::view::format::{self, counted, inert};
use crate::view::{Kind, Tone};

/// The first row to draw of a list that scrolls only to keep its cursor in sight.
pub fn first_shown(cursor: usize, height: u16) -> usize {
    (cursor + 1).saturating_sub(usize::from(height).max(1))
}

pub fn draw_finder(frame: &mut Frame, app: &App, finder: &Finder, areas: &Areas) {
    frame.render_widget(Clear, areas.overlay);
    let corner = format!(
        "{} · Enter go · Esc close",
        counted(finder.hits.count, "hit")
    );
    draw_box(
        frame,
        areas.overlay,
        "Find a name, file or id",
        &corner,
        true,
    );
    text::input(
        frame,
        areas
            .overlay
            .inner(Margin::new(1, 1))
            .rows()
            .next()
            .unwrap_or_default(),
        ">",
        &finder.input,
    );
    let rows = areas.finder_rows();
    let hits = finder
        .hits
        .best
        .iter()
        .enumerate()
        .skip(first_shown(finder.cursor, rows.height));
    for (area, (index, hit)) in rows.rows().zip(hits) {
        let place = format!(
            "{:>9}  {:<22}",
            inert(&hit.measure()),
            format!("{} › {}", hit.pane().title, hit.view().title)
        );
        let name = format::cell(hit.name(), Kind::Label, app.request.options.raw_names);
        let name = inert(&name);
        let name = shorten(
            &name,
            usize::from(area.width).saturating_sub(place.width() + 3),
        );
        let lead = Span::raw(if index == finder.cursor { "› " } else { "  " });
        let spans = text::marked(&name, &finder.hits.query.marks(&name, true), Style::new());
        frame.render_widget(Line::from_iter(std::iter::once(lead).chain(spans)), area);
        frame.render_widget(
            Line::from(Span::styled(place, theme::tone(Tone::Faint))).right_aligned(),
            area,
        );
        if index == finder.cursor {
            frame.buffer_mut().set_style(area, theme::SELECTED);
        }
    }
}

pub fn draw_help(frame: &mut Frame, app: &App, scroll: usize, area: Rect) {
    let help = keys::help(app.bindings());
    let area = Rect {
        height: area.height.min(help.len() as u16 + 2),
        ..area
    };
    let inside = area.inner(Margin::new(2, 1));
    let is_cut = help.len() > scroll + usize::from(inside.height);
    frame.render_widget(Clear, area);
    draw_box(
        frame,
        area,
        "Keys",
        if is_cut {
            "↓ for more · any other key closes"
        } else {
            "any key closes"
        },
        true,
    );
    for (row, (keys, words)) in inside.rows().zip(help.into_iter().skip(scroll)) {
        frame.render_widget(
            Line::from(vec![
                Span::styled(format!("{keys:<17}"), theme::KEY),
                Span::raw(words),
            ]),
            row,
        );
    }
}
