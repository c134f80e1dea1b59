//! The lines above and below the panes.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::{text, theme};
use crate::symbols::signature::keep_end;
use crate::tui::app::{App, Mode};
use crate::tui::keys;
use crate::tui::layout::Areas;
use crate::tui::trip::Place;
use crate::view::format::inert;
use crate::view::{PaneId, Tone};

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
    let current = app
        .place
        .as_ref()
        .map_or(PaneId::Overview, |place| place.tab.id);
    let item = |(index, id): (usize, PaneId)| {
        let is_filled = app
            .tabs
            .get(&id)
            .is_some_and(|tab| tab.pane.how_to_fill().is_none());
        let style = if id == current {
            theme::SELECTED.bold()
        } else {
            theme::tone(if is_filled { Tone::Plain } else { Tone::Faint })
        };
        let key = if id == PaneId::Function {
            "f".into()
        } else {
            (index + 1).to_string()
        };
        (index, format!(" {key} {} ", id.title()), style)
    };
    let page = Some(current).filter(|&id| id == PaneId::Function);
    in_a_row(
        area,
        PaneId::NUMBERED
            .into_iter()
            .chain(page)
            .enumerate()
            .map(item),
    )
}

/// Slides so that the current view and the next stay in sight.
pub fn views(place: &Place, area: Rect) -> Vec<Label> {
    let is_filled = place.tab.pane.how_to_fill().is_none();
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
    labels.extend(app.place.iter().flat_map(|place| views(place, areas.views)));
    for label in labels {
        frame.render_widget(Span::styled(label.text, label.style), label.area);
    }
    let elapsed = app
        .job
        .as_ref()
        .map_or(0, |job| job.started.elapsed().as_millis());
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
    match (&app.mode, &app.status) {
        (Mode::Filter(input), _) => text::input(frame, area, "/", input),
        (Mode::Prompt(prompt), _) => text::input(frame, area, &prompt.question, &prompt.input),
        (_, Some((tone, message))) => text::paragraph(
            frame,
            area.inner(Margin::new(1, 0)),
            &inert(message),
            theme::tone(*tone),
        ),
        _ => {
            let can_go_back = !app.history.is_empty()
                || app
                    .place
                    .as_ref()
                    .is_some_and(|place| !place.filter.is_empty());
            let mut hints = match app.place {
                Some(_) => can_go_back
                    .then(|| ("Esc".to_owned(), "back"))
                    .into_iter()
                    .chain(keys::footer(app.commands()))
                    .collect(),
                None => vec![("q".to_owned(), "quit")],
            };
            let mut room = usize::from(area.width).saturating_sub(" ? help".len());
            let fitting = hints.iter().map_while(|(key, word)| {
                room.checked_sub(key.width() + word.len() + 3)
                    .map(|left| room = left)
            });
            hints.truncate(fitting.count());
            hints.extend(app.place.as_ref().map(|_| ("?".to_owned(), "help")));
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
