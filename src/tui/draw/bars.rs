//! The two lines at the top: the panes, and the views of the open one.

use std::time::Duration;

use ratatui::Frame;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::theme;
use crate::symbols::signature::keep_end;
use crate::tui::app::App;
use crate::tui::layout::areas::Areas;
use crate::tui::layout::bars::{pane_labels, view_labels};
use crate::tui::tasks::NOTICED_AFTER;
use crate::view::format::inert;
use crate::view::{PaneId, Tone};
use crate::workspace::OVERVIEW;

const SPINNER: [&str; 4] = ["◐", "◓", "◑", "◒"];
const SPINNER_STEP: Duration = Duration::from_millis(160);
/// A blank on each side of the text in the corner.
const AROUND_CORNER: u16 = 2;
/// With less room than this, too little of the corner's text would be left to read.
const NARROWEST_CORNER: u16 = 7;

pub fn draw(frame: &mut Frame, app: &App, areas: &Areas) {
    let mut room = 0;
    for label in pane_labels(app, areas.tabs) {
        let style = pane_style(app, label.target);
        frame.render_widget(Span::styled(label.text, style), label.area);
        let taken = label.area.right() + AROUND_CORNER;
        room = areas.tabs.right().saturating_sub(taken);
    }
    if room >= NARROWEST_CORNER {
        let text = format!("{} ", keep_end(&inert(&corner(app)), room.into()));
        let text = Span::styled(text, theme::tone(Tone::Faint));
        frame.render_widget(Line::from(text).right_aligned(), areas.tabs);
    }
    let Some(open) = &app.open else { return };
    for label in view_labels(open, areas.views) {
        let style = if label.target == open.view {
            theme::KEY
        } else {
            Style::new()
        };
        frame.render_widget(Span::styled(label.text, style), label.area);
    }
}

fn pane_style(app: &App, pane: PaneId) -> Style {
    let current = app.open.as_ref().map_or(OVERVIEW, |open| open.tab.id());
    if pane == current {
        theme::SELECTED.bold()
    } else if app.tabs.get(pane).is_some_and(|tab| !tab.pane.is_empty()) {
        theme::tone(Tone::Plain)
    } else {
        theme::tone(Tone::Faint)
    }
}

/// What is loaded, or a spinner while keys wait for a task.
fn corner(app: &App) -> String {
    let waited = app.tasks.keys_have_waited();
    if waited > NOTICED_AFTER {
        let steps = (waited.as_millis() / SPINNER_STEP.as_millis()) as usize;
        return format!("{} working", SPINNER[steps % SPINNER.len()]);
    }
    match &app.workspace {
        Some(workspace) => workspace.title(),
        None => String::new(),
    }
}
