//! The box that shows a trial's commands before they first run.

use ratatui::layout::Constraint::{self, Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::areas::PADDED_BORDER;
use super::lines::wrap;
use crate::tui::trial::Consent;

/// The two bars above the box, and the footer below it, stay in sight.
const AROUND_BOX: [Constraint; 3] = [Length(2), Fill(1), Length(1)];

/// Commands are long, so the box has the whole width.
pub fn consent_box(screen: Rect) -> Rect {
    let [_, body, _] = Layout::vertical(AROUND_BOX).areas(screen);
    body
}

pub fn consent_text(screen: Rect) -> Rect {
    consent_box(screen).inner(PADDED_BORDER)
}

/// The commands as they are wrapped. A build may have thousands, so the rows are made as they are needed.
pub fn consent_rows(consent: &Consent, screen: Rect) -> impl Iterator<Item = String> {
    let width = consent_text(screen).width.into();
    let rows = move |line: &String| wrap(line, width);
    consent.lines.iter().flat_map(rows)
}
