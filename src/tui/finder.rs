//! The finder's hits, and the preview of the selected one. Both come from tasks.

use tui_input::Input;

use super::app::App;
use super::layout::areas::{PADDED_BORDER, WIDE_SCREEN};
use super::message::Done;
use super::mode::Mode;
use super::tasks::TaskKind;
use crate::symbols::signature::shorten_sentence;
use crate::view::{Details, Line, RowId, Tone, View};
use crate::workspace::{Hit, Hits, Request, source_files};

/// Nobody scrolls further than this; they type more instead.
const MOST_HITS_LISTED: usize = 500;

/// The state of the finder.
#[derive(Default)]
pub struct Finder {
    pub input: Input,
    /// `None` until the first search has ended, which builds the index.
    pub hits: Option<Hits>,
    pub cursor: usize,
    /// It stays until the next is ready, so that the box does not flicker.
    pub preview: Details,
    /// The place of the hit that the preview is of, or is being made of.
    previewed: Option<usize>,
}

impl Finder {
    pub fn listed(&self) -> &[Hit] {
        self.hits.as_ref().map_or(&[], |hits| &hits.best)
    }

    /// Lists other hits, or none.
    pub fn replace_hits(&mut self, hits: Option<Hits>) {
        if hits.is_none() {
            self.preview = Details::default();
        }
        self.hits = hits;
        self.cursor = 0;
        self.previewed = None;
    }
}

impl App {
    pub fn find(&mut self, query: &str) {
        let Some(workspace) = self.workspace.clone() else {
            return;
        };
        let query = query.to_owned();
        self.tasks.start(TaskKind::Key, move |task| {
            Done::Found(workspace.search(&query, Some(MOST_HITS_LISTED), &task.cancel))
        });
    }

    /// Makes one preview at a time, so that a key that is held down does not pile up threads.
    pub fn start_previewing(&mut self) {
        let Mode::Find(finder) = &mut self.mode else {
            return;
        };
        if finder.previewed == Some(finder.cursor) || self.tasks.is_running(TaskKind::Preview) {
            return;
        }
        let Some(hit) = finder.listed().get(finder.cursor).cloned() else {
            finder.preview = Details::default();
            return;
        };
        finder.previewed = Some(finder.cursor);
        let request = self.request.clone();
        // Below the list the preview has room for one line of each section, and beside it for two or three.
        let longest = if self.area.width < WIDE_SCREEN {
            self.area.width.saturating_sub(2 * PADDED_BORDER.horizontal)
        } else {
            self.area.width * 3 / 4
        };
        self.tasks.start(TaskKind::Preview, move |_| {
            Done::Previewed(preview(&request, &hit, longest.into()))
        });
    }
}

/// A function's page, or the details of anything else, and then its source lines.
fn preview(request: &Request, hit: &Hit, longest_line: usize) -> Details {
    let mut preview = match hit.page() {
        Some(page) => page_as_details(&page.view(0), longest_line),
        None => hit.details(),
    };
    preview.append(Details {
        lines: vec![Line::new(
            format!("Known to {}", hit.known_to()),
            Tone::Faint,
        )],
        ..Details::default()
    });
    if let Some(position) = hit.position() {
        preview.append(source_files::quote(request, &position));
    }
    preview
}

/// A line for each top row of the page, led by its first cell.
fn page_as_details(page: &View, longest_line: usize) -> Details {
    let columns: Vec<usize> = page.visible_columns().map(|(index, _)| index).collect();
    let mut details = Details::titled(&page.summary);
    let Some((&first, others)) = columns.split_first() else {
        return details;
    };
    let rows = page.rows.children(None);
    let section = |&row: &RowId| page.text(row, first, false);
    let width = rows.iter().map(|row| section(row).len()).max().unwrap_or(0);
    for row in rows {
        let lead = format!("{:<width$}  ", section(row));
        let cells = others.iter().map(|&column| page.text(*row, column, false));
        let text = cells.collect::<Vec<_>>().join(" ");
        let text = shorten_sentence(text.trim_start(), longest_line.saturating_sub(lead.len()));
        details.push(Line::new(text, Tone::Plain).lead(lead, Tone::Faint));
    }
    details
}
