//! Where the dashboard's cards lie, and which of their lines fit.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::areas::{BORDER, PADDED_BORDER};
use super::lines::wrap;
use crate::view::dashboard::{Card, CardLine, CardTopic, Dashboard};
use crate::view::{RowId, View};

/// Cards stand side by side as long as each has this many columns.
const NARROWEST_CARD: u16 = 38;
/// From this width, there is room for a third card.
const THREE_ABREAST: u16 = 150;
/// A card's box with its chart and two lines.
const LOWEST_CARD: u16 = 5;
/// From this height, a card has its figure in large digits.
const TALL_CARD: u16 = 12;
/// The height of those digits.
pub const DIGITS_HEIGHT: u16 = 3;
/// From this height, a card can afford blank lines between its parts.
const ROOMY_CARD: u16 = 22;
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
    // Four cards stand two by two, since three abreast would leave one alone.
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

/// Places a pane's card. Which parts it has follows from `form_height`, the height of the lowest card.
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
    let is_roomy = form_height >= ROOMY_CARD;
    let gap = Length(u16::from(is_roomy));
    let parts = [
        gap,
        Length(digits_height),
        Length(chart_height),
        gap,
        Fill(1),
    ];
    let [_, digits, chart, _, list] = Layout::vertical(parts).areas(area.inner(PADDED_BORDER));

    PlacedCard {
        digits,
        chart,
        lines: place_lines(card, view.rows.children(Some(row)), list, is_roomy),
        ..bare(card, row, area)
    }
}

/// Places as many of a card's top rows and findings as fit in `list`. `rows` has one row for each of its lines.
fn place_lines(card: &Card, rows: &[RowId], list: Rect, is_roomy: bool) -> Vec<PlacedLine> {
    let top_rows = card
        .lines
        .iter()
        .filter(|line| line.top_row().is_some())
        .count();
    let rows_needed = top_rows.min(usize::from(list.height)) as u16;
    // The findings get what the top rows leave, and at least half of a list that is more than two lines high.
    let mut findings_room = list.height - rows_needed;
    if list.height > 2 {
        findings_room = findings_room.max(list.height / 2);
    }
    let findings_area = Rect {
        height: findings_room,
        ..list
    };
    let finding_heights = finding_heights(&card.lines[top_rows..], findings_area, is_roomy);
    let findings_height: u16 = finding_heights.iter().sum();

    let blank_line = u16::from(is_roomy && findings_height > 0);
    let shown_rows = rows_needed.min((list.height - findings_height).saturating_sub(blank_line));
    let row_heights = (0..usize::from(shown_rows)).map(|index| (index, 1));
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
    lines
}

/// The heights of the first findings, as many as fit in `area`.
fn finding_heights(findings: &[CardLine], area: Rect, is_roomy: bool) -> Vec<u16> {
    let most_lines = if is_roomy { 4 } else { 2 };
    let width = area.width.saturating_sub(MARK_WIDTH).into();
    let mut heights = Vec::new();
    let mut used = 0;
    for finding in findings {
        let height = wrap(&finding.text, width).len().min(most_lines) as u16;
        used += height;
        if used > area.height {
            break;
        }
        heights.push(height);
    }
    heights
}
