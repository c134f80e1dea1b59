//! A timeline: a lane for each slot if they fit, and else columns as high as the number of busy slots.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use crate::symbols::signature::keep_start;
use crate::tui::layout::areas::PADDED_BORDER;
use crate::tui::outline::Outline;
use crate::tui::theme::Theme;
use crate::view::timeline::{Job, Timeline};
use crate::view::{Tone, format};

const IDLE: &str = "·";
/// A bar with less room than this for its name goes without.
const SHORTEST_NAME: usize = 4;

pub fn draw(frame: &mut Frame, theme: Theme, timeline: &Timeline, outline: &Outline, area: Rect) {
    let corner = format!(
        "{IDLE} idle   ▲ selected   0 to {}",
        format::seconds(timeline.length)
    );
    let border = Border {
        is_focused: false,
        corner: &corner,
        ..Border::titled(&timeline.title)
    };
    border.draw(frame, theme, area);
    let area = area.inner(PADDED_BORDER);
    if area.width == 0 || area.height < 2 {
        return;
    }
    let width = usize::from(area.width);
    let height = usize::from(area.height) - 1;
    let mut lines = Vec::new();
    if timeline.lanes.len() <= height {
        for lane in &timeline.lanes {
            lines.push(lane_line(theme, timeline, lane, width));
        }
    } else {
        for row in (0..height).rev() {
            lines.push(load_line(theme, timeline, row, height, width));
        }
    }
    if let Some(columns) = selected_columns(timeline, outline, width) {
        let marks = " ".repeat(columns.start) + &"▲".repeat(columns.len());
        lines.push(Line::styled(marks, theme.accent()));
    }
    for (line, row) in lines.into_iter().zip(area.rows()) {
        frame.render_widget(line, row);
    }
}

/// Each column shows the job that ran at its middle.
fn lane_line(theme: Theme, timeline: &Timeline, lane: &[Job], width: usize) -> Line<'static> {
    let job_at = |column: usize| {
        let time = (column as f64 + 0.5) / width as f64 * timeline.length;
        let index = lane.partition_point(|job| job.end <= time);
        (lane.get(index)?.start <= time).then_some(index)
    };
    let jobs: Vec<Option<usize>> = (0..width).map(job_at).collect();
    let mut line = Line::default();
    for columns in jobs.chunk_by(PartialEq::eq) {
        let Some(index) = columns[0] else {
            line.push_span(Span::styled(IDLE.repeat(columns.len()), theme.faint()));
            continue;
        };
        let job = &lane[index];
        let style = theme.work_bar(job.work);
        let room = columns.len() - 1;
        let mut name = String::new();
        if room >= SHORTEST_NAME {
            name = keep_start(&format::inert(&job.name), room).to_string();
        }
        let rest = "━".repeat(room.saturating_sub(name.width()));
        line.push_span(Span::styled("┣", style));
        line.push_span(Span::raw(name));
        line.push_span(Span::styled(rest, style));
    }
    line
}

/// One row of the columns, counted from the bottom.
fn load_line(
    theme: Theme,
    timeline: &Timeline,
    row: usize,
    height: usize,
    width: usize,
) -> Line<'static> {
    let cell = |column| {
        let load = timeline.load(column, width);
        let mut filled = load * height as f64 - row as f64;
        if row == 0 && load > 0.0 {
            filled = filled.max(Timeline::LEAST_VISIBLE);
        }
        let level = Timeline::level(filled).to_string();
        if level == IDLE {
            Span::styled(level, theme.faint())
        } else {
            Span::styled(level, theme.bar(Tone::Amount))
        }
    };
    (0..width).map(cell).collect()
}

fn selected_columns(timeline: &Timeline, outline: &Outline, width: usize) -> Option<Range<usize>> {
    let view = outline.view();
    let column_of = |key| {
        let time = view
            .rows
            .cell(outline.selected()?, view.column(key)?)
            .number()?;
        Some((time / timeline.length * width as f64).round() as usize)
    };
    let [start_key, end_key] = timeline.span_keys;
    let start = column_of(start_key)?.min(width - 1);
    Some(start..column_of(end_key)?.clamp(start + 1, width))
}
