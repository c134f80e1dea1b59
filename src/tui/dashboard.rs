//! The keys and clicks that walk the dashboard.

use ratatui::layout::{Position, Rect};

use super::keys::{Action, Motion};
use super::layout::cards::{PlacedCard, cards};
use super::outline::Outline;
use crate::view::RowId;

/// The selected row if it is in sight, and else its card's.
pub fn shown_selection(outline: &Outline, cards: &[PlacedCard]) -> Option<RowId> {
    let selected = outline.selected()?;
    let is_in_sight = cards.iter().any(|card| card.stops().contains(&selected));
    if is_in_sight {
        Some(selected)
    } else {
        outline.view().rows.parent(selected)
    }
}

/// Up and down lead through a card's lines and on to the card beyond, and left and right from card to card.
/// Returns whether the action was one of these.
pub fn walk(outline: &mut Outline, action: Action, area: Rect) -> bool {
    let view = outline.view().clone();
    let Some(dashboard) = outline.dashboard() else {
        return false;
    };
    let cards = cards(&view, &dashboard, area);
    let Some(selected) = shown_selection(outline, &cards) else {
        return false;
    };
    let Some(index) = cards
        .iter()
        .position(|card| card.stops().contains(&selected))
    else {
        return false;
    };
    let card = &cards[index];
    let stops = card.stops();
    let stop = stops.iter().position(|&stop| stop == selected).unwrap_or(0);
    let above = || neighbour(card, cards[..index].iter().rev());
    let below = || neighbour(card, cards[index + 1..].iter());
    let next = match action {
        Action::Move(Motion::Rows(..=0)) if stop > 0 => Some(stops[stop - 1]),
        Action::Move(Motion::Rows(..=0)) => above().and_then(|card| card.stops().pop()),
        Action::Move(Motion::Rows(1..)) if stop + 1 < stops.len() => Some(stops[stop + 1]),
        Action::Move(Motion::Rows(1..) | Motion::HalfPages(1..)) => below().map(|card| card.row),
        Action::Move(Motion::HalfPages(..=0)) => above().map(|card| card.row),
        Action::Move(Motion::First) => cards.first().map(|card| card.row),
        Action::Move(Motion::Last) => cards.last().map(|card| card.row),
        Action::Close => cards[..index].last().map(|card| card.row),
        Action::Open => cards.get(index + 1).map(|card| card.row),
        // Cards have neither an order to choose nor folds.
        Action::Sort
        | Action::Reverse
        | Action::OpenAll
        | Action::CloseAll
        | Action::OpenSubtree => None,
        _ => return false,
    };
    if let Some(next) = next {
        outline.reveal(next);
    }
    true
}

/// Of the cards in the next tier among `others`, the one whose left edge is nearest to that of `card`.
fn neighbour<'a, 'b>(
    card: &PlacedCard,
    others: impl Iterator<Item = &'a PlacedCard<'b>>,
) -> Option<&'a PlacedCard<'b>> {
    let mut others = others
        .filter(|other| other.area.y != card.area.y)
        .peekable();
    let tier = others.peek()?.area.y;
    let in_tier = others.take_while(|other| other.area.y == tier);
    in_tier.min_by_key(|other| other.area.x.abs_diff(card.area.x))
}

/// The row of the line at this place, or else of the card.
pub fn row_at(outline: &Outline, area: Rect, at: Position) -> Option<RowId> {
    let dashboard = outline.dashboard()?;
    let cards = cards(outline.view(), &dashboard, area);
    let card = cards.iter().find(|card| card.area.contains(at))?;
    let line = card.lines.iter().find(|line| line.area.contains(at));
    Some(line.map_or(card.row, |line| line.row))
}
