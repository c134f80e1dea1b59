//! Draws the state. Nothing here does I/O or looks beyond the rows in sight.

pub mod bars;
pub mod details;
mod flame;
pub mod overlay;
mod plot;
pub mod table;
pub mod text;
mod theme;

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType};

use super::layout::Areas;
use super::{app::App, mode::Mode};
use crate::symbols::signature::{keep_end, keep_start};
use crate::view::figure::Figure;
use crate::view::{Tone, format};

pub fn draw(frame: &mut Frame, app: &App) {
    let areas = Areas::of(app);
    bars::draw_top(frame, app, &areas);
    match &app.open {
        None => draw_progress(frame, app, areas.list),
        Some(place) => match place
            .tab
            .pane
            .is_empty()
            .then(|| place.tab.pane.how_to_fill())
        {
            Some(advice) => {
                draw_box(frame, areas.list, "Nothing loaded for this pane", "", true);
                text::paragraph(
                    frame,
                    areas.list.inner(Margin::new(2, 1)),
                    advice,
                    Style::new(),
                );
            }
            None => {
                if place.outline.view().is_flame() {
                    flame::draw(frame, app, place, areas.list);
                } else {
                    table::draw(frame, app, place, &areas);
                }
                details::draw(frame, app, &areas);
                if let Some(Figure::Plot(figure)) = &place.outline.view().figure {
                    plot::draw(frame, figure, &place.outline, areas.figure);
                }
            }
        },
    }
    bars::draw_footer(frame, app, areas.footer);
    match &app.mode {
        Mode::Find(finder) => overlay::draw_finder(frame, app, finder, &areas),
        Mode::Help { scroll } => overlay::draw_help(frame, app, *scroll, areas.overlay),
        _ => {}
    }
}

/// The focused box has the heavier line, so that focus shows without colour.
fn draw_box(frame: &mut Frame, area: Rect, title: &str, corner: &str, is_focused: bool) {
    let padded = |text: &str| match text {
        "" => String::new(),
        _ => format!(
            " {} ",
            keep_start(&format::inert(text), area.width.saturating_sub(4).into())
        ),
    };
    let block = Block::bordered()
        .border_type(if is_focused {
            BorderType::Thick
        } else {
            BorderType::Plain
        })
        .border_style(if is_focused {
            theme::ACCENT
        } else {
            theme::tone(Tone::Faint)
        })
        .title(ratatui::text::Line::styled(padded(title), theme::TITLE))
        .title_bottom(ratatui::text::Line::from(padded(corner)).right_aligned());
    frame.render_widget(block, area);
}

fn draw_progress(frame: &mut Frame, app: &App, area: Rect) {
    draw_box(frame, area, "Loading", "", true);
    let Some(loading) = app.tasks.get(super::tasks::TaskKind::Load) else {
        return;
    };
    let inside = area.inner(Margin::new(3, 2));
    let crate::task::ProgressState {
        done,
        total,
        activity: doing,
    } = loading.task.progress.now();
    let bar = format::bar(
        done as f64 / total.max(1) as f64,
        inside.width.min(40).into(),
    )
    .replace(' ', "·");
    let doing = format::inert(&doing);
    let message = format!(
        "{bar}\n{done} of {}\n{}",
        format::counted(total, "file"),
        keep_end(&doing, inside.width.into())
    );
    text::paragraph(frame, inside, &message, Style::new());
}
