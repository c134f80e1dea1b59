//! A scatter plot in character cells, with logarithmic axes.

use std::ops::Range;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::Widget;
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use crate::tui::layout::areas::BORDER;
use crate::tui::outline::Outline;
use crate::tui::theme::Theme;
use crate::view::figure::{Axis, Plot, Point};

const Y_LABEL_WIDTH: usize = 6;
/// The labels of the vertical axis, and a blank.
const GUTTER: u16 = Y_LABEL_WIDTH as u16 + 1;
const NARROWEST_PLOT: u16 = GUTTER + 8;
const LOWEST_PLOT: u16 = 4;
/// The powers of ten that are short enough to write out.
const PLAIN_POWERS: Range<i32> = -3..5;

/// An axis of whole decades. The first cell is kept for zero, which has no logarithm.
struct LogScale {
    lowest_power: i32,
    highest_power: i32,
    cells: u16,
}

/// A labelled cell of an axis.
struct Tick {
    cell: u16,
    label: String,
}

impl LogScale {
    fn of(axis: &Axis, values: impl Iterator<Item = f64>, cells: u16) -> Self {
        let mut least = 1.0f64;
        let mut most = 1.0f64;
        for value in values.chain(axis.rules.iter().map(|(value, _)| *value)) {
            if value.is_finite() && value > 0.0 {
                least = least.min(value);
                most = most.max(value);
            }
        }
        LogScale {
            lowest_power: least.log10().floor() as i32,
            highest_power: most.log10().floor() as i32 + 1,
            cells,
        }
    }

    fn cell(&self, value: f64) -> u16 {
        if value <= 0.0 || value.is_nan() {
            return 0;
        }
        let decades = f64::from(self.highest_power - self.lowest_power);
        let fraction = (value.log10() - f64::from(self.lowest_power)) / decades;
        1 + (fraction.clamp(0.0, 1.0) * f64::from(self.cells - 2)).round() as u16
    }

    fn ticks(&self) -> Vec<Tick> {
        let mut ticks = vec![Tick {
            cell: 0,
            label: "0".into(),
        }];
        for power in self.lowest_power..=self.highest_power {
            let value = 10f64.powi(power);
            let decimals = (-power).max(0) as usize;
            let label = if PLAIN_POWERS.contains(&power) {
                format!("{value:.decimals$}")
            } else {
                format!("1e{power}")
            };
            let cell = self.cell(value);
            ticks.push(Tick { cell, label });
        }
        ticks
    }
}

pub fn draw(frame: &mut Frame, theme: Theme, plot: &Plot, outline: &Outline, area: Rect) {
    let border = Border {
        is_focused: false,
        ..Border::titled(&plot.title)
    };
    border.draw(frame, theme, area);
    let area = area.inner(BORDER);
    if area.width < NARROWEST_PLOT || area.height < LOWEST_PLOT {
        return;
    }
    let x_values = plot.points.iter().map(|point| point.x);
    let y_values = plot.points.iter().map(|point| point.y);
    let mut canvas = Canvas {
        buffer: frame.buffer_mut(),
        theme,
        area,
        across: LogScale::of(&plot.x, x_values, area.width - GUTTER - 1),
        up: LogScale::of(&plot.y, y_values, area.height - 1),
    };
    canvas.draw_ticks(plot.x.unit);
    let cells = canvas.points_by_cell(plot);
    for (value, caption) in &plot.y.rules {
        canvas.draw_horizontal_rule(*value, caption);
    }
    for (value, caption) in &plot.x.rules {
        canvas.draw_vertical_rule(*value, caption, &cells);
    }
    for point in cells.into_iter().flatten() {
        let glyph = point.glyph.to_string();
        canvas.mark(point.x, point.y, &glyph, theme.tone(point.tone));
    }
    if let Some(x) = selected_value(outline, &plot.x)
        && let Some(y) = selected_value(outline, &plot.y)
    {
        canvas.mark(x, y, "◉", theme.open_tab());
    }
}

fn selected_value(outline: &Outline, axis: &Axis) -> Option<f64> {
    let view = outline.view();
    let column = view.column(axis.key)?;
    view.rows.cell(outline.selected()?, column).number()
}

/// The inside of the plot's box, with its two scales.
struct Canvas<'a> {
    buffer: &'a mut Buffer,
    theme: Theme,
    area: Rect,
    across: LogScale,
    up: LogScale,
}

impl Canvas<'_> {
    fn left(&self) -> u16 {
        self.area.x + GUTTER
    }

    fn bottom(&self) -> u16 {
        self.area.y + self.up.cells - 1
    }

    fn put(&mut self, x: u16, y: u16, text: &str, style: Style) {
        let area = Rect::new(x, y, text.width() as u16, 1).intersection(self.area);
        Span::styled(text, Style::reset().patch(style)).render(area, self.buffer);
    }

    /// Puts a glyph where a pair of values lies.
    fn mark(&mut self, x_value: f64, y_value: f64, glyph: &str, style: Style) {
        let x = self.left() + self.across.cell(x_value);
        let y = self.bottom() - self.up.cell(y_value);
        self.put(x, y, glyph, style);
    }

    fn draw_ticks(&mut self, x_unit: &str) {
        let faint = self.theme.faint();
        for tick in self.up.ticks() {
            let label = format!("{:>Y_LABEL_WIDTH$}", tick.label);
            self.put(self.area.x, self.bottom() - tick.cell, &label, faint);
        }
        let mut free_from = 0;
        for tick in self.across.ticks() {
            let label = tick.label + x_unit;
            let width = label.len() as u16;
            let x = (self.left() + tick.cell).min(self.area.right().saturating_sub(width));
            if x >= free_from {
                self.put(x, self.bottom() + 1, &label, faint);
                free_from = x + width + 1;
            }
        }
    }

    /// The last point that falls in each cell, row by row from the bottom.
    fn points_by_cell<'p>(&self, plot: &'p Plot) -> Vec<Option<&'p Point>> {
        let width = usize::from(self.across.cells);
        let mut cells = vec![None; width * usize::from(self.up.cells)];
        for point in &plot.points {
            if point.x.is_finite() && point.y.is_finite() {
                let row = usize::from(self.up.cell(point.y));
                let column = usize::from(self.across.cell(point.x));
                cells[row * width + column] = Some(point);
            }
        }
        cells
    }

    fn draw_horizontal_rule(&mut self, value: f64, caption: &str) {
        let y = self.bottom() - self.up.cell(value);
        let rule = "┄".repeat(self.across.cells.into());
        self.put(self.left(), y, &rule, self.theme.line());
        let x = self.left() + self.across.cells / 3;
        self.put(x, y, &format!(" {caption} "), self.theme.faint());
    }

    /// The caption goes to the left of the rule, in the highest row where no point would cover it.
    fn draw_vertical_rule(&mut self, value: f64, caption: &str, cells: &[Option<&Point>]) {
        let x = self.left() + self.across.cell(value);
        for y in self.area.y..=self.bottom() {
            self.put(x, y, "┊", self.theme.line());
        }
        let start = x.saturating_sub(caption.width() as u16 + 1);
        let start = start.max(self.left());
        let is_free = |row: &[Option<&Point>]| {
            let from_start = row.iter().skip((start - self.left()).into());
            from_start.take(caption.width()).all(Option::is_none)
        };
        let mut from_top = cells.chunks(self.across.cells.into()).rev();
        let below_top = from_top.position(is_free).unwrap_or(0) as u16;
        self.put(start, self.area.y + below_top, caption, self.theme.faint());
    }
}
