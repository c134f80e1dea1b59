//! A scatter plot in character cells.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{draw_box, theme};
use crate::tui::outline::Outline;
use crate::view::Tone;
use crate::view::figure::{Axis, Plot};

const GUTTER: u16 = 7;

/// Whole decades. The first cell is kept for zero, which has no logarithm.
struct Scale {
    low: i32,
    high: i32,
    cells: u16,
}

impl Scale {
    fn of(axis: &Axis, values: impl Iterator<Item = f64>, cells: u16) -> Self {
        let values = values
            .chain(axis.rules.iter().map(|rule| rule.0))
            .filter(|value| value.is_finite() && *value > 0.0);
        let (least, most) = values.fold((1.0f64, 1.0f64), |(least, most), value| {
            (least.min(value), most.max(value))
        });
        Scale {
            low: least.log10().floor() as i32,
            high: most.log10().floor() as i32 + 1,
            cells,
        }
    }

    fn cell(&self, value: f64) -> u16 {
        let fraction = (value.log10() - f64::from(self.low)) / f64::from(self.high - self.low);
        if value > 0.0 {
            1 + (fraction.clamp(0.0, 1.0) * f64::from(self.cells - 2)).round() as u16
        } else {
            0
        }
    }

    fn ticks(&self) -> impl Iterator<Item = (u16, String)> {
        let tick = |power: i32| {
            let value = 10f64.powi(power);
            (
                self.cell(value),
                if (-3..5).contains(&power) {
                    format!("{value:.*}", (-power).max(0) as usize)
                } else {
                    format!("1e{power}")
                },
            )
        };
        std::iter::once((0, "0".into())).chain((self.low..=self.high).map(tick))
    }
}

pub fn draw(frame: &mut Frame, plot: &Plot, outline: &Outline, area: Rect) {
    draw_box(frame, area, &plot.title, "", false);
    let inside = area.inner(Margin::new(1, 1));
    if inside.width < GUTTER + 8 || inside.height < 4 {
        return;
    }
    let across = Scale::of(
        &plot.x,
        plot.points.iter().map(|point| point.x),
        inside.width - GUTTER - 1,
    );
    let up = Scale::of(
        &plot.y,
        plot.points.iter().map(|point| point.y),
        inside.height - 1,
    );
    let (left, bottom, faint) = (
        inside.x + GUTTER,
        inside.y + up.cells - 1,
        theme::tone(Tone::Faint),
    );
    let mut put = |x: u16, y: u16, text: &str, style: Style| {
        frame.render_widget(
            Span::styled(text, Style::reset().patch(style)),
            Rect::new(x, y, text.width() as u16, 1).intersection(inside),
        );
    };
    for (cell, label) in up.ticks() {
        put(inside.x, bottom - cell, &format!("{label:>6}"), faint);
    }
    let mut free_from = 0;
    for (cell, label) in across.ticks() {
        let label = label + plot.x.unit;
        let x = (left + cell).min(inside.right().saturating_sub(label.len() as u16));
        if x >= free_from {
            put(x, bottom + 1, &label, faint);
            free_from = x + label.len() as u16 + 1;
        }
    }
    let mut cells = vec![None; usize::from(across.cells) * usize::from(up.cells)];
    for point in plot
        .points
        .iter()
        .filter(|point| point.x.is_finite() && point.y.is_finite())
    {
        cells[usize::from(up.cell(point.y)) * usize::from(across.cells)
            + usize::from(across.cell(point.x))] = Some(point);
    }
    for (value, caption) in &plot.y.rules {
        put(
            left,
            bottom - up.cell(*value),
            &"┄".repeat(across.cells.into()),
            theme::ACCENT,
        );
        put(
            left + across.cells / 3,
            bottom - up.cell(*value),
            &format!(" {caption} "),
            theme::ACCENT,
        );
    }
    for (value, caption) in &plot.x.rules {
        let x = left + across.cell(*value);
        (0..up.cells).for_each(|cell| put(x, bottom - cell, "┊", theme::ACCENT));
        let start = x.saturating_sub(caption.width() as u16 + 1).max(left);
        let is_free = |row: &[Option<_>]| {
            row.iter()
                .skip((start - left).into())
                .take(caption.width())
                .all(Option::is_none)
        };
        let below_top = cells
            .chunks(across.cells.into())
            .rev()
            .position(is_free)
            .unwrap_or(0);
        put(start, inside.y + below_top as u16, caption, theme::ACCENT);
    }
    for point in cells.into_iter().flatten() {
        put(
            left + across.cell(point.x),
            bottom - up.cell(point.y),
            &point.glyph.to_string(),
            theme::tone(point.tone),
        );
    }
    let view = outline.view();
    let value = |axis: &Axis| {
        view.rows
            .cell(outline.selected()?, view.column(axis.key)?)
            .number()
    };
    if let Some((x, y)) = value(&plot.x).zip(value(&plot.y)) {
        put(
            left + across.cell(x),
            bottom - up.cell(y),
            "◉",
            theme::SELECTED.bold(),
        );
    }
}
