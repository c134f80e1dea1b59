//! The source view: the lines of a file in their colours, with the tags of their marks in the margin.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use super::styled::StyledText;
use super::{table, text};
use crate::symbols::signature::{keep_end, keep_start, shorten_sentence};
use crate::tui::app::App;
use crate::tui::layout::areas::{Areas, PADDING, part_of};
use crate::tui::layout::gutter::{Gutter, TAG_GAP};
use crate::tui::navigation::OpenView;
use crate::tui::outline::Outline;
use crate::tui::theme::Theme;
use crate::view::format::count;
use crate::view::listing::{ListedLine, ListedRow, Listing, Tag, sentence};
use crate::view::{Mark, Spelling};

/// The corners of the box, and a blank on each side of its title.
const AROUND_TITLE: usize = 4;
/// A line's main mark is spelled out behind its code where at least this much room is left.
const NARROWEST_NOTE: usize = 24;
/// Such notes start in this column of the code, unless the line is longer.
const NOTE_COLUMN: usize = 60;
const NOTE_GAP: usize = 2;

pub fn draw(frame: &mut Frame, app: &App, open: &OpenView, listing: &Listing, areas: &Areas) {
    let outline = &open.outline;
    let view = outline.view();
    let is_focused = app.details_cursor.is_none();
    let selected = outline.selected().map(|row| listing.row(view, row).line);
    let position = match (selected, listing.lines.last()) {
        (Some(line), Some(last)) => format!(
            "line {}/{}",
            count(line.number.into()),
            count(last.number.into())
        ),
        _ => String::new(),
    };
    let title = app.spelling().text(&view.summary);
    let room = usize::from(areas.list.width).saturating_sub(AROUND_TITLE);
    let border = Border {
        title: &keep_end(&title, room),
        badge: "",
        corner: &text::after_hits(open, &position),
        is_focused,
    };
    border.draw(frame, app.theme, areas.list);
    table::draw_notes(frame, app.theme, view, areas.notes.inner(PADDING));
    if outline.entries.is_empty() {
        text::paragraph(frame, areas.rows.inner(PADDING), &view.empty, Style::new());
    }
    let painter = SourcePainter {
        outline,
        listing,
        gutter: Gutter::of(listing, areas.rows),
        spelling: app.spelling(),
        theme: app.theme,
    };
    for (area, index) in areas.rows.rows().zip(outline.scroll..outline.entries.len()) {
        painter.draw_row(frame, index, area);
        if index == outline.cursor {
            frame.render_widget(Span::styled("›", app.theme.key()), area);
            if is_focused {
                app.theme.select(frame.buffer_mut(), area);
            }
        }
    }
}

/// What it takes to draw the rows. Its methods take a row by its index in the outline.
struct SourcePainter<'a> {
    outline: &'a Outline,
    listing: &'a Listing,
    gutter: Gutter,
    spelling: Spelling<'a>,
    theme: Theme,
}

impl SourcePainter<'_> {
    fn draw_row(&self, frame: &mut Frame, index: usize, area: Rect) {
        let entry = self.outline.entries[index];
        let row = self.listing.row(self.outline.view(), entry.row);
        let gutter = part_of(area, area.x, self.gutter.width() as u16);
        frame.render_widget(self.gutter_line(index, row), gutter);
        let area = part_of(area, gutter.right(), area.width);
        let room = usize::from(area.width);
        let spans = match row.mark {
            Some(mark) => self.mark_spans(index, row.line, mark, room),
            None => self.code_spans(index, row.line, room),
        };
        frame.render_widget(Line::from(spans), area);
    }

    /// The most prominent tag stands next to the code, and the others to its left.
    fn gutter_line(&self, index: usize, row: ListedRow) -> Line<'static> {
        let Gutter {
            tags: room,
            figure,
            word,
            number,
        } = self.gutter;
        let is_open = self.outline.is_open(index);
        let tags = match row.mark {
            Some(mark) => vec![Tag::of_one(mark)],
            None if is_open => Vec::new(),
            None => row.line.tags(),
        };
        let mut spans = Vec::new();
        for tag in tags.iter().take(room).rev() {
            let text = format!("{:>figure$} {:<word$}", tag.figure, tag.kind.word);
            let gap = if spans.is_empty() { "" } else { TAG_GAP };
            let style = self.theme.tone(tag.kind.tone);
            spans.push(Span::styled(format!("{gap}{text}"), style));
        }
        let marker = if is_open {
            '▾'
        } else if row.mark.is_none() && row.line.marks.len() > 1 {
            '▸'
        } else {
            ' '
        };
        let numbered = match row.mark {
            Some(_) => String::new(),
            None => row.line.number.to_string(),
        };
        let numbered = format!(" {marker} {numbered:>number$}");
        spans.push(Span::styled(numbered, self.theme.faint()));
        spans.push(Span::styled(" │ ", self.theme.line()));
        Line::from(spans).right_aligned()
    }

    fn code_spans(&self, index: usize, line: &ListedLine, room: usize) -> Vec<Span<'static>> {
        let shown = keep_start(&line.code, room);
        let mut code = StyledText::new(&shown, Style::new());
        for token in line.tokens() {
            code = code.with([token.bytes], self.theme.token(token.kind));
        }
        let mut spans = code.marked(&self.hits(index, &shown), self.theme).spans();

        // Without the file, the note is all that a line has.
        let start = match shown.width() {
            0 => 0,
            width => NOTE_COLUMN.max(width + NOTE_GAP),
        };
        if let Some(mark) = line.marks.first()
            && start + NARROWEST_NOTE <= room
            && !self.outline.is_open(index)
        {
            let note = format!("◂ {}", self.spelling.text(&sentence(mark)));
            let note = shorten_sentence(&note, room - start).into_owned();
            spans.push(Span::raw(" ".repeat(start - shown.width())));
            spans.push(Span::styled(note, self.theme.faint()));
        }
        spans
    }

    /// A mark hangs below the code of its line.
    fn mark_spans(
        &self,
        index: usize,
        line: &ListedLine,
        mark: &Mark,
        room: usize,
    ) -> Vec<Span<'static>> {
        let indent = line.code.len() - line.code.trim_start().len();
        let lead = format!("{}└ ", " ".repeat(indent.min(room / 4)));
        let text = self.spelling.text(&sentence(mark));
        let shown = shorten_sentence(&text, room.saturating_sub(lead.width()));
        let styled = StyledText::new(&shown, self.theme.tone(mark.kind.tone));
        let mut spans = vec![Span::styled(lead, self.theme.faint())];
        spans.extend(styled.marked(&self.hits(index, &shown), self.theme).spans());
        spans
    }

    /// The indices of the characters in a row's text that the filter matched.
    fn hits(&self, index: usize, text: &str) -> Vec<usize> {
        let arrangement = &self.outline.arrangement;
        match &arrangement.filtered {
            Some(filter) if arrangement.is_hit(self.outline.entries[index].row) => {
                filter.query.marks(text, filter.fuzzy)
            }
            _ => Vec::new(),
        }
    }
}
