//! The two lines at the top: the panes, and the views of the open one.

use std::borrow::Cow;
use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::symbols::signature::keep_end;
use crate::tui::app::App;
use crate::tui::layout::areas::Areas;
use crate::tui::layout::bars::{BarLabel, pane_labels, view_labels};
use crate::tui::tasks::NOTICED_AFTER;
use crate::view::{PaneId, Tone};
use crate::workspace::OVERVIEW;

const SPINNER: [&str; 4] = ["◐", "◓", "◑", "◒"];
const SPINNER_STEP: Duration = Duration::from_millis(160);
/// A blank on each side of the text in the corner.
const AROUND_CORNER: u16 = 2;
/// With less room than this, too little of the corner's text would be left to read.
const NARROWEST_CORNER: u16 = 7;

pub fn draw(frame: &mut Frame, app: &App, areas: &Areas) {
    let theme = app.theme;
    let panes = pane_labels(app, areas.tabs);
    for label in &panes {
        frame.render_widget(pane_tab(app, label), label.area);
    }
    let views = view_labels(app, areas.views);
    let open_view = app.destination().map(|to| to.view);
    for label in &views {
        let style = if Some(label.target) == open_view {
            theme.key()
        } else {
            theme.faint()
        };
        frame.render_widget(Span::styled(&label.text, style), label.area);
    }

    // The tabs of all panes fill a narrow screen, so there the corner is one line down.
    let mut bar = areas.tabs;
    let mut room = room_after(&panes, bar);
    if room < NARROWEST_CORNER {
        bar = areas.views;
        room = room_after(&views, bar);
    }
    if let Some(spinner) = spinner(app) {
        let spinner = Span::styled(spinner, theme.tone(Tone::Warning));
        if usize::from(room) < spinner.width() {
            bar = areas.footer;
        }
        frame.render_widget(Line::from(spinner).right_aligned(), bar);
    } else if room >= NARROWEST_CORNER
        && let Some(workspace) = &app.workspace
    {
        let title = app.spelling().text(&workspace.title());
        let text = Span::styled(format!("{} ", corner(&title, room.into())), theme.faint());
        frame.render_widget(Line::from(text).right_aligned(), bar);
    }
}

fn room_after<T>(labels: &[BarLabel<T>], bar: Rect) -> u16 {
    let taken = labels.last().map_or(bar.x, |label| label.area.right());
    bar.right().saturating_sub(taken + AROUND_CORNER)
}

/// As much of the title as fits. The stump of a path says nothing, so it goes altogether.
fn corner(title: &str, room: usize) -> Cow<'_, str> {
    let shown = keep_end(title, room);
    match shown.split_once(" · ") {
        Some((stump, rest)) if shown != title && !stump.contains('/') => rest.to_owned().into(),
        _ => shown,
    }
}

/// A pane's number and title. A pane with nothing in it is faint.
fn pane_tab<'a>(app: &App, label: &'a BarLabel<PaneId>) -> Line<'a> {
    let theme = app.theme;
    if label.target == app.destination().map_or(OVERVIEW, |to| to.pane) {
        return Line::styled(&label.text, theme.open_tab());
    }
    if app
        .tabs
        .get(label.target)
        .is_none_or(|tab| tab.pane.is_empty())
    {
        return Line::styled(&label.text, theme.faint());
    }
    let (number, title) = label.text.split_at(" 1".len());
    Line::from(vec![Span::styled(number, theme.key()), Span::raw(title)])
}

/// A sign of life, while keys wait for a task.
fn spinner(app: &App) -> Option<String> {
    let waited = app.tasks.keys_have_waited();
    let steps = (waited.as_millis() / SPINNER_STEP.as_millis()) as usize;
    (waited > NOTICED_AFTER).then(|| format!(" {} working ", SPINNER[steps % SPINNER.len()]))
}
