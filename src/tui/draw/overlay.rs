//! The boxes that cover the view: the finder and the help.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use super::styled::StyledText;
use super::text;
use crate::symbols::signature::shorten;
use crate::tui::app::App;
use crate::tui::keys;
use crate::tui::layout::areas::{Areas, BORDER, PADDED_BORDER};
use crate::tui::layout::lines::first_shown;
use crate::tui::mode::Finder;
use crate::view::format::{self, counted, inert};
use crate::view::{Kind, Tone};

const MEASURE_WIDTH: usize = 9;
/// Room for a pane's title and a view's.
const VIEW_TITLE_WIDTH: usize = 22;
/// The cursor's mark before a hit's name, and a blank after it.
const AROUND_NAME: usize = 3;
const HELP_KEYS_WIDTH: usize = 17;

pub fn draw_finder(frame: &mut Frame, app: &App, finder: &Finder, areas: &Areas) {
    frame.render_widget(Clear, areas.overlay);
    let hits = counted(finder.hits.count, "hit");
    let border = Border {
        corner: &format!("{hits} · Enter go · Esc close"),
        ..Border::titled("Find a name, file or id")
    };
    border.draw(frame, app.theme, areas.overlay);
    text::input(frame, app.theme, areas.finder_input(), ">", &finder.input);
    let rows = areas.finder_rows();
    let shown = first_shown(finder.cursor, rows.height)..finder.hits.best.len();
    for (area, index) in rows.rows().zip(shown) {
        draw_hit(frame, app, finder, index, area);
    }
}

fn draw_hit(frame: &mut Frame, app: &App, finder: &Finder, index: usize, area: Rect) {
    let hit = &finder.hits.best[index];
    let is_selected = index == finder.cursor;
    let view = hit.known_to();
    let trail = format!(
        "{:>MEASURE_WIDTH$}  {view:<VIEW_TITLE_WIDTH$}",
        inert(&hit.measure())
    );
    let room = usize::from(area.width).saturating_sub(trail.width() + AROUND_NAME);
    let name = format::cell(hit.name(), Kind::Label, app.request.options.raw_names);
    let name = inert(&name);
    let name = shorten(&name, room);
    let marks = finder.hits.query.marks(&name);
    let mut spans = vec![Span::raw(if is_selected { "› " } else { "  " })];
    spans.extend(StyledText::function(&name, Style::new(), app.theme).marked(&marks, app.theme).spans());
    frame.render_widget(Line::from(spans), area);
    let trail = Span::styled(trail, app.theme.tone(Tone::Faint));
    frame.render_widget(Line::from(trail).right_aligned(), area);
    if is_selected {
        app.theme.select(frame.buffer_mut(), area);
    }
}

pub fn draw_help(frame: &mut Frame, app: &App, scroll: usize, mut area: Rect) {
    let help = keys::help(app.bindings());
    area.height = area.height.min(help.len() as u16 + 2 * BORDER.vertical);
    let inside = area.inner(PADDED_BORDER);
    let corner = if help.len() > scroll + usize::from(inside.height) {
        "↓ for more · any other key closes"
    } else {
        "any key closes"
    };
    frame.render_widget(Clear, area);
    let border = Border {
        corner,
        ..Border::titled("Keys")
    };
    border.draw(frame, app.theme, area);
    for (row, hint) in inside.rows().zip(help.into_iter().skip(scroll)) {
        let keys = Span::styled(format!("{:<HELP_KEYS_WIDTH$}", hint.keys), app.theme.key());
        frame.render_widget(Line::from(vec![keys, Span::raw(hint.meaning)]), row);
    }
}
