//! The labels in the bars of panes and of views.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::areas::part_of;
use crate::tui::app::App;
use crate::tui::navigation::Destination;
use crate::view::PaneId;
use crate::workspace::{FUNCTION, OVERVIEW, numbered_panes};

/// The room for `‹` and `›`, which stand for the views that are out of sight.
const ARROWS_WIDTH: usize = 2;

/// A word in a bar, and what a click on it leads to.
pub struct BarLabel<T> {
    pub target: T,
    pub text: String,
    pub area: Rect,
}

impl<T> BarLabel<T> {
    fn unplaced(target: T, text: String) -> Self {
        BarLabel {
            target,
            text,
            area: Rect::default(),
        }
    }
}

fn place_in_a_row<T>(labels: &mut [BarLabel<T>], bar: Rect) {
    let mut x = bar.x;
    for label in labels {
        label.area = part_of(bar, x, label.text.width() as u16);
        x = x.saturating_add(label.area.width);
    }
}

/// The numbered panes, and the function page while it is open. On a narrow screen they move closer together.
pub fn pane_labels(app: &App, bar: Rect) -> Vec<BarLabel<PaneId>> {
    let mut labels = Vec::new();
    for (number, id) in (1..).zip(numbered_panes()) {
        labels.push(BarLabel::unplaced(id, format!(" {number} {} ", id.title)));
    }
    let current = app.destination().map_or(OVERVIEW, |to| to.pane);
    if current == FUNCTION {
        let text = format!(" f {} ", FUNCTION.title);
        labels.push(BarLabel::unplaced(FUNCTION, text));
    }
    if labels.iter().map(|label| label.text.width()).sum::<usize>() > bar.width.into() {
        for label in labels.iter_mut().filter(|label| label.target != current) {
            label.text.pop();
        }
    }
    place_in_a_row(&mut labels, bar);
    labels
}

/// The offered views, each with its index. They slide so that the open view and the next stay in sight.
pub fn view_labels(app: &App, bar: Rect) -> Vec<BarLabel<usize>> {
    let Some(open) = app.destination() else {
        return Vec::new();
    };
    let mut labels = offered_views(app, open);
    let room = usize::from(bar.width).saturating_sub(ARROWS_WIDTH);
    let fit = |labels: &[BarLabel<usize>]| {
        labels.iter().map(|label| label.text.width()).sum::<usize>() <= room
    };
    let current = labels.iter().position(|label| label.target == open.view);
    let after_next = labels.len().min(current.unwrap_or(0) + 2);
    let first = (0..after_next).find(|&first| fit(&labels[first..after_next]));
    let first = first.unwrap_or(0);
    let end = (first..=labels.len()).rfind(|&end| fit(&labels[first..end]));
    let end = end.unwrap_or(first);

    if let Some(label) = labels.get_mut(end) {
        label.text = "›".into();
        labels.truncate(end + 1);
    }
    if first > 0 {
        labels[first - 1].text = "‹".into();
        labels.drain(..first - 1);
    }
    place_in_a_row(&mut labels, bar);
    labels
}

fn offered_views(app: &App, open: Destination) -> Vec<BarLabel<usize>> {
    let mut labels = Vec::new();
    let Some(tab) = app.tabs.get(open.pane).filter(|tab| !tab.pane.is_empty()) else {
        return labels;
    };
    for (index, info) in tab.pane.views().iter().enumerate() {
        if !info.offered {
            continue;
        }
        let text = if index == open.view {
            format!("[{}]", info.title)
        } else {
            format!(" {} ", info.title)
        };
        labels.push(BarLabel::unplaced(index, text));
    }
    labels
}
