//! The lines above and below the panes.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::{text, theme};
use crate::symbols::signature::keep_end;
use crate::tui::keys;
use crate::tui::layout::Areas;
use crate::tui::navigation::OpenView;
use crate::tui::tasks::TaskKind;
use crate::tui::{app::App, mode::Mode};
use crate::view::format::inert;
use crate::view::{PaneId, Tone};
use crate::workspace::{FUNCTION, OVERVIEW, numbered_panes};

/// Something to click on.
pub struct Label {
    pub index: usize,
    pub area: Rect,
    text: String,
    style: Style,
}

fn in_a_row(area: Rect, items: impl Iterator<Item = (usize, String, Style)>) -> Vec<Label> {
    let mut x = area.x;
    let place = |(index, text, style): (usize, String, Style)| {
        let area = Rect {
            x,
            width: text.width() as u16,
            ..area
        }
        .intersection(area);
        x = x.saturating_add(area.width);
        Label {
            index,
            area,
            text,
            style,
        }
    };
    items.map(place).collect()
}

pub fn panes(app: &App, area: Rect) -> Vec<Label> {
    let current = app.open.as_ref().map_or(OVERVIEW, |place| place.tab.id());
    let item = |(index, id): (usize, PaneId)| {
        let is_filled = app.tabs.get(id).is_some_and(|tab| !tab.pane.is_empty());
        let style = if id == current {
            theme::SELECTED.bold()
        } else {
            theme::tone(if is_filled { Tone::Plain } else { Tone::Faint })
        };
        let key = if id == FUNCTION {
            "f".into()
        } else {
            (index + 1).to_string()
        };
        (index, format!(" {key} {} ", id.title), style)
    };
    let page = Some(current).filter(|&id| id == FUNCTION);
    in_a_row(
        area,
        numbered_panes()
            .into_iter()
            .chain(page)
            .enumerate()
            .map(item),
    )
}

/// Slides so that the current view and the next stay in sight.
pub fn views(place: &OpenView, area: Rect) -> Vec<Label> {
    let is_filled = !place.tab.pane.is_empty();
    let offered = place
        .tab
        .pane
        .views()
        .iter()
        .enumerate()
        .filter(|(_, info)| info.offered && is_filled);
    let mut items: Vec<_> = offered
        .map(|(index, info)| match index == place.view {
            true => (index, format!("[{}]", info.title), theme::KEY),
            false => (index, format!(" {} ", info.title), Style::new()),
        })
        .collect();
    let width =
        |items: &[(usize, String, Style)]| items.iter().map(|item| item.1.width()).sum::<usize>();
    let room = usize::from(area.width).saturating_sub(2);
    let needed = items.len().min(
        items
            .iter()
            .position(|item| item.0 == place.view)
            .unwrap_or(0)
            + 2,
    );
    let first = (0..needed)
        .find(|&first| width(&items[first..needed]) <= room)
        .unwrap_or(0);
    let end = (first..=items.len())
        .rfind(|&end| width(&items[first..end]) <= room)
        .unwrap_or(first);
    if let Some(item) = items.get_mut(end) {
        item.1 = "›".into();
    }
    if first > 0 {
        items[first - 1].1 = "‹".into();
    }
    in_a_row(
        area,
        items
            .into_iter()
            .take(end + 1)
            .skip(first.saturating_sub(1)),
    )
}

pub fn draw_top(frame: &mut Frame, app: &App, areas: &Areas) {
    let mut labels = panes(app, areas.tabs);
    let room = labels.last().map_or(0, |last| {
        areas.tabs.right().saturating_sub(last.area.right() + 2)
    });
    labels.extend(app.open.iter().flat_map(|place| views(place, areas.views)));
    for label in labels {
        frame.render_widget(Span::styled(label.text, label.style), label.area);
    }
    let elapsed = app.tasks.keys_have_waited().as_millis();
    let corner = match &app.workspace {
        _ if elapsed > 100 => format!(
            "{} working",
            ["◐", "◓", "◑", "◒"][(elapsed / 160 % 4) as usize]
        ),
        Some(workspace) => workspace.title(),
        None => String::new(),
    };
    if room >= 7 {
        let corner = format!("{} ", keep_end(&inert(&corner), room.into()));
        frame.render_widget(
            Line::from(Span::styled(corner, theme::tone(Tone::Faint))).right_aligned(),
            areas.tabs,
        );
    }
}

pub fn draw_footer(frame: &mut Frame, app: &App, area: Rect) {
    frame.render_widget(Clear, area);
    match (&app.mode, &app.notice) {
        (Mode::Filter(input), _) => text::input(frame, area, "/", input),
        (Mode::Prompt(prompt), _) => text::input(frame, area, &prompt.text, &prompt.input),
        (
            _,
            Some(crate::tui::app::Notice {
                tone,
                text: message,
            }),
        ) => text::paragraph(
            frame,
            area.inner(Margin::new(1, 0)),
            &inert(message),
            theme::tone(*tone),
        ),
        _ if let Some(text) = background_progress(app) => {
            let spans = [
                Span::raw(format!(" {text} ")),
                Span::styled(" ^G", theme::KEY),
                Span::raw(" stop"),
            ];
            frame.render_widget(Line::from_iter(spans), area);
        }
        _ => {
            let can_go_back = !app.history.is_empty()
                || app
                    .open
                    .as_ref()
                    .is_some_and(|place| !place.filter.is_empty());
            let mut hints = match app.open {
                Some(_) => can_go_back
                    .then(|| ("Esc".to_owned(), "back"))
                    .into_iter()
                    .chain(keys::footer(app.bindings()))
                    .collect(),
                None => vec![("q".to_owned(), "quit")],
            };
            let mut room = usize::from(area.width).saturating_sub(" ? help".len());
            let fitting = hints.iter().map_while(|(key, word)| {
                room.checked_sub(key.width() + word.len() + 3)
                    .map(|left| room = left)
            });
            hints.truncate(fitting.count());
            hints.extend(app.open.as_ref().map(|_| ("?".to_owned(), "help")));
            let spans = hints.into_iter().flat_map(|(key, word)| {
                [
                    Span::styled(format!(" {key}"), theme::KEY),
                    Span::raw(format!(" {word} ")),
                ]
            });
            frame.render_widget(Line::from_iter(spans), area);
        }
    }
}

/// A task that ends sooner than this is not worth a word.
const NOTICED_AFTER: std::time::Duration = std::time::Duration::from_millis(100);

/// How far a reload or an export has come, while it runs beside the view on the screen.
fn background_progress(app: &App) -> Option<String> {
    app.open.as_ref()?;
    let noticed = |kind: TaskKind| {
        let running = app.tasks.get(kind)?;
        (running.elapsed() > NOTICED_AFTER).then(|| running.task.progress.now())
    };
    if let Some(progress) = noticed(TaskKind::Export) {
        return Some(format!("Exporting… {}", progress.activity));
    }
    let progress = noticed(TaskKind::Load)?;
    if progress.total == 0 {
        return Some("Reloading…".to_owned());
    }
    let files = crate::view::format::counted(progress.total, "file");
    Some(format!("Reloading… {} of {files}", progress.done))
}
