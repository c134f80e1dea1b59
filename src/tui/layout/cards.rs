//! Where the dashboard's cards lie, and which of their lines fit.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::areas::{BORDER, PADDED_BORDER};
use super::lines::wrap;
use crate::view::dashboard::{Card, CardTopic, Dashboard};
use crate::view::{RowId, View};

/// Cards stand side by side as long as each has this many columns.
const NARROWEST_CARD: u16 = 38;
/// From this width, there is room for a third card.
const THREE_ABREAST: u16 = 150;
/// A card's box with its chart and two lines.
const LOWEST_CARD: u16 = 5;
/// From this height, a card has its figure in large digits.
const TALL_CARD: u16 = 12;
/// From this height, a card can afford blank lines between its parts.
const ROOMY_CARD: u16 = 22;
/// The height of those digits.
pub const DIGITS_HEIGHT: u16 = 3;
/// From this height, a chart has a second line.
const TWO_LINE_CHART: u16 = 8;
/// The mark before a finding, and a blank.
pub const MARK_WIDTH: u16 = 2;

/// A card with its place on the screen.
pub struct PlacedCard<'a> {
    pub card: &'a Card,
    pub row: RowId,
    pub area: Rect,
    /// Where its figure stands in large digits. It is empty if the figure goes into the card's title.
    pub digits: Rect,
    pub chart: Rect,
    /// Those of its lines that fit, from the top down.
    pub lines: Vec<PlacedLine>,
}

/// A line of a card with its place on the screen.
#[derive(Clone, Copy)]
pub struct PlacedLine {
    /// The index among the card's lines.
    pub index: usize,
    pub row: RowId,
    pub area: Rect,
}

impl PlacedCard<'_> {
    /// The rows that can be selected in it: its own, and those of its lines.
    pub fn stops(&self) -> Vec<RowId> {
        let lines = self.lines.iter().map(|line| line.row);
        std::iter::once(self.row).chain(lines).collect()
    }
}

/// Places the cards in their order: the problems on top, the panes in a grid, and the inputs in the last line.
pub fn cards<'a>(view: &View, dashboard: &'a Dashboard, area: Rect) -> Vec<PlacedCard<'a>> {
    let mut panes = 0u16;
    let mut problems = 0;
    for card in &dashboard.cards {
        match card.topic {
            CardTopic::Problems => problems = card.lines.len().min(usize::from(area.height)) as u16,
            CardTopic::Pane(_) => panes += 1,
            CardTopic::Inputs => {}
        }
    }
    let abreast = cards_abreast(panes, area.width);
    let tiers = panes.div_ceil(abreast);
    let [top, grid, bottom] = Layout::vertical([
        Length(problems_height(problems, tiers, area)),
        Fill(1),
        Length(1),
    ])
    .areas(area);

    let mut cells = Vec::new();
    let tier_areas = Layout::vertical(vec![Fill(1); tiers.into()]).split(grid);
    for (tier, &tier_area) in (0..).zip(tier_areas.iter()) {
        let count = abreast.min(panes - tier * abreast);
        cells.extend(
            Layout::horizontal(vec![Fill(1); count.into()])
                .split(tier_area)
                .iter()
                .copied(),
        );
    }
    // All cards have the form that the lowest can hold.
    let height = cells.iter().map(|cell| cell.height).min().unwrap_or(0);
    let mut cells = cells.into_iter();
    let mut placed = Vec::new();
    for (card, &row) in dashboard.cards.iter().zip(view.rows.children(None)) {
        placed.push(match card.topic {
            CardTopic::Problems => place_problems(view, card, row, top),
            CardTopic::Pane(_) => {
                place_pane(view, card, row, cells.next().unwrap_or_default(), height)
            }
            CardTopic::Inputs => bare(card, row, bottom),
        });
    }
    placed
}

fn cards_abreast(panes: u16, width: u16) -> u16 {
    let most = if width >= THREE_ABREAST && panes != 4 {
        3
    } else {
        (width / NARROWEST_CARD).min(2)
    };
    most.min(panes).max(1)
}

/// The problems get a quarter of the screen, or what the cards do not need, but never so much that those are empty.
fn problems_height(problems: u16, tiers: u16, area: Rect) -> u16 {
    if problems == 0 {
        return 0;
    }
    let border = 2 * BORDER.vertical;
    let height = area.height.saturating_sub(1);
    let fair = (height / 4).max(height.saturating_sub(tiers * 2 * TALL_CARD));
    let most = height.saturating_sub(tiers * LOWEST_CARD).max(border + 1);
    (problems + border).min(fair.max(border + 1)).min(most)
}

fn bare(card: &Card, row: RowId, area: Rect) -> PlacedCard<'_> {
    PlacedCard {
        card,
        row,
        area,
        digits: Rect::default(),
        chart: Rect::default(),
        lines: Vec::new(),
    }
}

fn place_problems<'a>(view: &View, card: &'a Card, row: RowId, area: Rect) -> PlacedCard<'a> {
    let mut placed = bare(card, row, area);
    let rows = view.rows.children(Some(row)).iter().enumerate();
    for ((index, &row), area) in rows.zip(area.inner(PADDED_BORDER).rows()) {
        placed.lines.push(PlacedLine { index, row, area });
    }
    placed
}

fn place_pane<'a>(
    view: &View,
    card: &'a Card,
    row: RowId,
    area: Rect,
    form_height: u16,
) -> PlacedCard<'a> {
    let digits_height = if form_height >= TALL_CARD {
        DIGITS_HEIGHT
    } else {
        0
    };
    let chart_height = match form_height {
        // The third line is for a long legend, and else parts the chart from the rows.
        TALL_CARD.. => 3,
        TWO_LINE_CHART.. => 2,
        _ => 1,
    };
    let gap = Length(u16::from(form_height >= ROOMY_CARD));
    let parts = [
        gap,
        Length(digits_height),
        Length(chart_height),
        gap,
        Fill(1),
    ];
    let [_, digits, chart, _, list] = Layout::vertical(parts).areas(area.inner(PADDED_BORDER));

    let top_rows = card
        .lines
        .iter()
        .filter(|line| line.top_row().is_some())
        .count();
    let rows_needed = top_rows.min(usize::from(list.height)) as u16;
    // The findings get half of the list, and what the top rows leave.
    let findings_room = (list.height / 2).max(list.height - rows_needed);
    let findings_room = if list.height <= 2 {
        list.height - rows_needed
    } else {
        findings_room
    };
    let most_lines = if form_height >= ROOMY_CARD { 4 } else { 2 };
    let mut finding_heights = Vec::new();
    let mut findings_height = 0;
    for line in &card.lines[top_rows..] {
        let pieces = wrap(&line.text, list.width.saturating_sub(MARK_WIDTH).into()).len();
        let height = pieces.min(most_lines) as u16;
        if findings_height + height > findings_room {
            break;
        }
        findings_height += height;
        finding_heights.push(height);
    }

    let blank_line = u16::from(form_height >= ROOMY_CARD && findings_height > 0);
    let shown_rows = rows_needed.min((list.height - findings_height).saturating_sub(blank_line));
    let row_heights = (0..usize::from(shown_rows)).map(|index| (index, 1));
    let rows = view.rows.children(Some(row));
    let mut lines = Vec::new();
    let mut y = list.y;
    for (index, height) in row_heights.chain((top_rows..).zip(finding_heights)) {
        // A blank line parts the findings from the rows, if one is to spare.
        if index == top_rows && shown_rows > 0 && shown_rows + findings_height < list.height {
            y += 1;
        }
        let area = Rect { y, height, ..list };
        lines.push(PlacedLine {
            index,
            row: rows[index],
            area,
        });
        y += height;
    }
    PlacedCard {
        digits,
        chart,
        lines,
        ..bare(card, row, area)
    }
}
