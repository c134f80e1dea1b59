//! The drawing of the explorer's state. Nothing here does I/O or looks beyond the rows in sight.

mod bars;
mod border;
mod charts;
mod dashboard;
mod details;
mod flame;
mod footer;
mod labels;
mod overlay;
mod plot;
mod source;
mod styled;
mod table;
mod text;
mod timeline;

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;

use self::border::Border;
use super::app::App;
use super::layout::areas::{Areas, PADDED_BORDER};
use super::mode::Mode;
use super::navigation::OpenView;
use super::tasks::TaskKind;
use crate::symbols::signature::keep_end;
use crate::view::figure::Figure;
use crate::view::format;

const PROGRESS_MARGIN: Margin = Margin::new(3, 2);
const WIDEST_PROGRESS_BAR: u16 = 40;

pub fn draw(frame: &mut Frame, app: &App) {
    let areas = Areas::of(app);
    match &app.open {
        None => draw_first_load(frame, app, areas.list),
        Some(open) if open.tab.pane.is_empty() => draw_empty_pane(frame, app, open, areas.list),
        Some(open) => draw_view(frame, app, open, &areas),
    }
    footer::draw(frame, app, areas.footer);
    bars::draw(frame, app, &areas);
    match &app.mode {
        Mode::Find(finder) => overlay::draw_finder(frame, app, finder),
        Mode::Palette(palette) => overlay::draw_palette(frame, app, palette),
        Mode::Consent(consent) => overlay::draw_consent(frame, app, consent),
        Mode::Help { scroll } => overlay::draw_help(frame, app, *scroll, areas.overlay),
        Mode::Browse | Mode::Filter(_) | Mode::Prompt(_) => {}
    }
    if app.open.is_some() {
        app.theme.finish(frame.buffer_mut());
    } else {
        app.theme.finish_early_frame(frame.buffer_mut());
    }
}

fn draw_view(frame: &mut Frame, app: &App, open: &OpenView, areas: &Areas) {
    let view = open.outline.view();
    if let Some(cards) = open.outline.dashboard() {
        dashboard::draw(frame, app, &open.outline, &cards, areas.list);
    } else if let Some(listing) = view.listing() {
        source::draw(frame, app, open, listing, areas);
    } else if view.is_flame() {
        flame::draw(frame, app, open, areas);
    } else {
        table::draw(frame, app, open, areas);
    }
    details::draw(frame, app, areas);
    if let Some(Figure::Plot(figure)) = &view.figure {
        plot::draw(frame, app.theme, figure, &open.outline, areas.figure);
    }
    if let Some(Figure::Timeline(figure)) = &view.figure {
        timeline::draw(frame, app.theme, figure, &open.outline, areas.figure);
    }
}

fn draw_empty_pane(frame: &mut Frame, app: &App, open: &OpenView, area: Rect) {
    Border::titled("Nothing loaded for this pane").draw(frame, app.theme, area);
    let advice = open.tab.pane.how_to_fill();
    text::paragraph(frame, area.inner(PADDED_BORDER), advice, Style::new());
}

fn draw_first_load(frame: &mut Frame, app: &App, area: Rect) {
    Border::titled("Loading").draw(frame, app.theme, area);
    let inside = area.inner(PROGRESS_MARGIN);
    let Some(loading) = app.tasks.get(TaskKind::Load) else {
        let message = "All files are read. Working out the first view…";
        return text::paragraph(frame, inside, message, Style::new());
    };
    let progress = loading.task.progress.now();
    let fraction = progress.done as f64 / progress.total.max(1) as f64;
    let bar = format::bar(fraction, inside.width.min(WIDEST_PROGRESS_BAR).into());
    let message = format!(
        "{}\n{} of {}\n{}",
        bar.replace(' ', "·"),
        progress.done,
        format::counted(progress.total, "file"),
        keep_end(&format::inert(&progress.activity), inside.width.into())
    );
    text::paragraph(frame, inside, &message, Style::new());
}
