//! The dashboard's cards.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::border::block;
use super::charts;
use super::labels::{self, FittedLabel, WholeLabel};
use super::styled::StyledText;
use crate::symbols::signature::{keep_start, shorten_sentence};
use crate::tui::app::App;
use crate::tui::dashboard::shown_selection;
use crate::tui::layout::areas::{PADDING, part_of};
use crate::tui::layout::cards::{MARK_WIDTH, PlacedCard, PlacedLine, cards};
use crate::tui::layout::lines::wrap;
use crate::tui::outline::Outline;
use crate::tui::theme::Theme;
use crate::view::dashboard::{CardLine, CardTopic, Dashboard, LineSource, PaneSummary, TopRow};
use crate::view::{Headline, Kind, RowId, Spelling, Tone, Value, format};
use crate::workspace::numbered_panes;

/// The room for a pane's title in front of a problem.
const PANE_TITLE_WIDTH: usize = 9;
/// The bars of top rows take a card's width divided by this.
const BAR_FRACTION: u16 = 7;

pub fn draw(frame: &mut Frame, app: &App, outline: &Outline, dashboard: &Dashboard, area: Rect) {
    let cards = cards(outline.view(), dashboard, area);
    let painter = CardPainter {
        theme: app.theme,
        spelling: app.spelling(),
        selected: shown_selection(outline, &cards),
    };
    for placed in &cards {
        match &placed.card.topic {
            CardTopic::Problems => painter.draw_problems(frame, placed),
            CardTopic::Pane(summary) => painter.draw_pane(frame, placed, summary),
            CardTopic::Inputs => painter.draw_inputs(frame, placed),
        }
        let selected = placed
            .lines
            .iter()
            .find(|line| Some(line.row) == painter.selected);
        if let Some(line) = selected {
            painter.draw_cursor(frame, line.area.outer(PADDING));
        }
    }
}

/// What it takes to draw any card.
struct CardPainter<'a> {
    theme: Theme,
    spelling: Spelling<'a>,
    selected: Option<RowId>,
}

impl CardPainter<'_> {
    fn draw_cursor(&self, frame: &mut Frame, area: Rect) {
        frame.render_widget(Span::styled("›", self.theme.key()), area);
        self.theme.select(frame.buffer_mut(), area);
    }

    /// Draws a card's box. `key` is the key that leads to its pane, if any.
    fn draw_box(
        &self,
        frame: &mut Frame,
        placed: &PlacedCard,
        key: &str,
        top_right: Line,
        corner: &str,
    ) {
        let theme = self.theme;
        let title = if self.selected == Some(placed.row) {
            Line::styled(format!("›{key}{} ", placed.card.title), theme.open_tab())
        } else {
            let title = Span::styled(format!("{} ", placed.card.title), theme.title());
            Line::from(vec![Span::styled(format!(" {key}"), theme.key()), title])
        };
        let is_focused = placed
            .stops()
            .iter()
            .any(|&stop| Some(stop) == self.selected);
        let mut block = block(theme, is_focused)
            .title(title)
            .title(top_right.right_aligned());
        if !corner.is_empty() {
            let corner = Line::styled(format!(" {corner} "), theme.faint());
            block = block.title_bottom(corner.right_aligned());
        }
        frame.render_widget(block, placed.area);
    }

    fn draw_problems(&self, frame: &mut Frame, placed: &PlacedCard) {
        let corner = match placed.card.lines.len() - placed.lines.len() {
            0 => String::new(),
            more => format!("and {} more, in Findings", format::count(more as u64)),
        };
        self.draw_box(frame, placed, "", Line::default(), &corner);
        for PlacedLine { index, area, .. } in &placed.lines {
            let line = &placed.card.lines[*index];
            let LineSource::Finding(pane) = line.source else {
                continue;
            };
            let room =
                usize::from(area.width.saturating_sub(MARK_WIDTH)).saturating_sub(PANE_TITLE_WIDTH);
            let spans = vec![
                self.mark(line),
                Span::styled(
                    format!("{:<PANE_TITLE_WIDTH$}", pane.title),
                    self.theme.faint(),
                ),
                Span::raw(shorten_sentence(&self.spelling.text(&line.text), room).into_owned()),
            ];
            frame.render_widget(Line::from(spans), *area);
        }
    }

    fn mark(&self, line: &CardLine) -> Span<'static> {
        match line.tone.mark() {
            "" => Span::styled("· ", self.theme.faint()),
            mark => Span::styled(format!("{mark} "), self.theme.tone(line.tone).bold()),
        }
    }

    fn draw_inputs(&self, frame: &mut Frame, placed: &PlacedCard) {
        let area = placed.area.inner(PADDING);
        let text = self.spelling.text(&placed.card.title);
        frame.render_widget(
            Span::styled(keep_start(&text, area.width.into()), self.theme.faint()),
            area,
        );
        if self.selected == Some(placed.row) {
            self.draw_cursor(frame, placed.area);
        }
    }

    fn draw_pane(&self, frame: &mut Frame, placed: &PlacedCard, summary: &PaneSummary) {
        let key = match numbered_panes().iter().position(|&id| id == summary.pane) {
            Some(index) => format!("{} ", index + 1),
            None => String::new(),
        };
        let mut top_right = Line::default();
        if placed.digits.is_empty() {
            let around = key.len() + placed.card.title.width() + "╭   ╮".width();
            top_right = self.small_headline(
                summary,
                usize::from(placed.area.width).saturating_sub(around),
            );
        }
        let has_rows = placed
            .card
            .lines
            .iter()
            .any(|line| line.top_row().is_some());
        let corner = if has_rows { &summary.rows_caption } else { "" };
        self.draw_box(frame, placed, &key, top_right, corner);
        self.draw_digits(frame, summary, placed.digits);
        self.draw_chart(frame, summary, placed.chart);
        self.draw_top_rows(frame, placed);
        for PlacedLine { index, area, .. } in &placed.lines {
            let line = &placed.card.lines[*index];
            if line.top_row().is_none() {
                self.draw_finding(frame, line, *area);
            }
        }
    }

    /// The headline in one line: `3.05 s wall time`, or `2.90 s → 3.05 s wall time`.
    fn small_headline(&self, summary: &PaneSummary, room: usize) -> Line<'static> {
        let mut line = Line::from(" ");
        if let Some(before) = &summary.before {
            line.push_span(Span::styled(
                format!("{} → ", before.text()),
                self.theme.faint(),
            ));
        }
        let tone = difference(summary).map_or(Tone::Plain, |difference| difference.tone());
        let style = self.theme.title().patch(self.theme.tone(tone));
        line.push_span(Span::styled(format!("{} ", summary.headline.text()), style));
        let caption = format!("{} ", summary.headline.caption);
        if line.width() + caption.width() <= room {
            line.push_span(Span::styled(caption, self.theme.faint()));
        }
        line
    }

    fn draw_digits(&self, frame: &mut Frame, summary: &PaneSummary, area: Rect) {
        let headline = &summary.headline;
        let text = headline.text();
        let mut change = Line::default();
        if let Some(before) = &summary.before {
            change.push_span(Span::styled(
                format!("was {} ", before.text()),
                self.theme.faint(),
            ));
        }
        if let Some(difference) = difference(summary) {
            let style = self.theme.tone(difference.tone()).bold();
            change.push_span(Span::styled(difference_text(headline, &difference), style));
        }
        let figure = Span::styled(format!("{text} "), self.theme.title());
        let caption = Span::styled(headline.caption.clone(), self.theme.faint());
        let beside = [Line::from(figure), Line::from(caption), change];
        for ((row, digits), mut line) in area.rows().zip(charts::large_digits(&text)).zip(beside) {
            line.spans.insert(0, Span::raw(digits + " "));
            frame.render_widget(line, row);
        }
    }

    fn draw_chart(&self, frame: &mut Frame, summary: &PaneSummary, area: Rect) {
        let theme = self.theme;
        let shares = &summary.headline.shares;
        let has_two_lines = area.height > 1;
        let mut lines = Vec::new();
        if let Some(before) = summary.before.as_ref().filter(|_| has_two_lines) {
            lines.extend(self.before_and_after(before, &summary.headline, area.width));
        } else if !shares.is_empty() && has_two_lines {
            lines.push(Line::from(charts::stacked(theme, shares, area.width)));
            lines.extend(charts::legend(theme, shares, area.width));
        } else if !shares.is_empty() {
            let bar_width = area.width / 2;
            let mut spans = charts::stacked(theme, shares, bar_width);
            spans.push(Span::raw("  "));
            let legend = charts::legend(theme, shares, (area.width - bar_width).saturating_sub(2));
            spans.extend(legend.into_iter().take(1).flat_map(|line| line.spans));
            lines.push(Line::from(spans));
        } else if let Some(histogram) = &summary.histogram {
            let caption = Span::styled(histogram.caption.clone(), theme.faint());
            let style = theme.bar(Tone::Plain);
            if has_two_lines {
                lines.push(Line::from(charts::columns(histogram, area.width, style)));
                lines.push(Line::from(caption));
            } else {
                let room = area.width.saturating_sub(caption.width() as u16 + 1);
                lines.push(Line::from(vec![
                    charts::columns(histogram, room, style),
                    Span::raw(" "),
                    caption,
                ]));
            }
        }
        for (row, line) in area.rows().zip(lines) {
            frame.render_widget(line, row);
        }
    }

    /// A bar for each build, to one scale.
    fn before_and_after(
        &self,
        before: &Headline,
        after: &Headline,
        width: u16,
    ) -> [Line<'static>; 2] {
        let amount = |headline: &Headline| headline.figure.number().unwrap_or(0.0);
        let larger = amount(before).max(amount(after));
        let figure_width = before.text().width().max(after.text().width());
        let line = |title: &str, headline: &Headline, tone: Tone| {
            let words = Span::styled(
                format!("{title:<6} {:>figure_width$} ", headline.text()),
                self.theme.faint(),
            );
            let room = width.saturating_sub(words.width() as u16);
            let bar = charts::bar(amount(headline) / larger, room, self.theme.bar(tone));
            Line::from(vec![words, bar])
        };
        [
            line("before", before, Tone::Faint),
            line("after", after, Tone::Plain),
        ]
    }

    fn draw_top_rows(&self, frame: &mut Frame, placed: &PlacedCard) {
        let of_line =
            |line: &PlacedLine| Some((placed.card.lines[line.index].top_row()?, line.area));
        let rows: Vec<(&TopRow, Rect)> = placed.lines.iter().filter_map(of_line).collect();
        let largest = rows.iter().map(|(top, _)| top.amount()).fold(0.0, f64::max);
        let figure_width = rows
            .iter()
            .map(|(top, _)| top.figure_text().width())
            .max()
            .unwrap_or(0);
        let bar_width = placed.area.width / BAR_FRACTION;
        // A blank follows the figure, and another the bar.
        let before_label = figure_width as u16 + bar_width + 2;
        let whole_label = |(top, area): &(&TopRow, Rect)| {
            WholeLabel::of(
                self.spelling,
                &top.view,
                top.row,
                area.width.saturating_sub(before_label).into(),
            )
        };
        let labels = labels::fit(&rows.iter().map(whole_label).collect::<Vec<_>>());
        for ((top, area), FittedLabel { text, difference }) in rows.into_iter().zip(labels) {
            let tone = top.figure().tone();
            let mut spans = vec![
                Span::styled(
                    format!("{:>figure_width$} ", top.figure_text()),
                    self.theme.tone(tone),
                ),
                charts::bar(top.amount() / largest, bar_width, self.theme.bar(tone)),
                Span::raw(" "),
            ];
            spans.extend(StyledText::label(&text, Style::new(), self.theme).spans());
            spans.push(Span::raw(difference));
            frame.render_widget(Line::from(spans), area);
        }
    }

    fn draw_finding(&self, frame: &mut Frame, line: &CardLine, area: Rect) {
        frame.render_widget(self.mark(line), area);
        let text_area = part_of(area, area.x + MARK_WIDTH, area.width);
        let width = usize::from(text_area.width);
        let pieces = wrap(&self.spelling.text(&line.text), width);
        for (number, row) in text_area.rows().enumerate().take(pieces.len()) {
            let is_last_row = row.bottom() == text_area.bottom();
            let piece = if is_last_row {
                pieces[number..].concat()
            } else {
                pieces[number].clone()
            };
            let piece = keep_start(piece.trim_end(), width);
            frame.render_widget(
                Line::from(StyledText::label(&piece, Style::new(), self.theme).spans()),
                row,
            );
        }
    }
}

/// By how much the headline has changed. That is not known if either figure is only a minimum.
fn difference(summary: &PaneSummary) -> Option<Value> {
    let (before, after) = (summary.before.as_ref()?, &summary.headline);
    if before.is_minimum || after.is_minimum || before.text() == after.text() {
        return None;
    }
    let difference = match (&before.figure, &after.figure) {
        (Value::Int(before), Value::Int(after)) => Value::Int(after - before),
        (before, after) => Value::Real(after.number()? - before.number()?),
    };
    Some(Value::Delta(Box::new(difference)))
}

fn difference_text(headline: &Headline, difference: &Value) -> String {
    match (headline.kind, difference.number()) {
        (Kind::Percent, Some(points)) => format!("{points:+.1} points"),
        _ => format::cell(difference, headline.kind, false),
    }
}
