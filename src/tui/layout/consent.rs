//! The box that shows a trial's commands before they first run.

use ratatui::layout::{Margin, Rect};

use super::areas::PADDED_BORDER;
use super::lines::wrap;
use crate::tui::trial::Consent;

/// The bars above and the footer below stay in sight.
const AROUND_BOX: Margin = Margin::new(0, 2);

/// Commands are long, so the box has the whole width.
pub fn consent_box(screen: Rect) -> Rect {
    screen.inner(AROUND_BOX)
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
