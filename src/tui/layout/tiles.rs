//! The tiles of a flame chart. It is the same tree as any other, laid out with its root on top.

use ratatui::layout::Rect;
use rustc_hash::FxHashMap;

use crate::tui::outline::Outline;
use crate::tui::theme::TILE_SHADES;
use crate::view::{Arrangement, RowId, View};

/// Siblings come heaviest first, so those after this many add little to their sum.
const MOST_SIBLINGS_SUMMED: usize = 1000;
/// The levels below the selected tile that stay in sight.
const LEVELS_BELOW_SELECTION: usize = 2;

/// A row of the tree, as a box in the chart.
pub struct Tile {
    pub row: RowId,
    pub area: Rect,
    /// It differs from that of the tile to its left, and from that of the tile above it.
    pub shade: u16,
    /// How many rows it stands for: its own and, if that is too narrow for a tile, all siblings after it.
    pub rows: usize,
}

/// A horizontal extent, in columns from the chart's left edge. It is rounded only for drawing.
#[derive(Clone, Copy)]
struct TileExtent {
    x: f64,
    width: f64,
}

/// Rows that are yet to share their parent's extent.
struct SiblingGroup<'a> {
    rows: &'a [RowId],
    extent: TileExtent,
    parent_weight: f64,
    /// The depth below the top of the chart.
    level: usize,
}

/// A chart while it is laid out.
struct Tiling<'a> {
    view: &'a View,
    arrangement: &'a Arrangement,
    area: Rect,
    /// The row of each level that leads to the selected one.
    selected_path: &'a [RowId],
    /// A deep selection pushes this many levels out of sight at the top.
    hidden_levels: usize,
    pending: Vec<SiblingGroup<'a>>,
    tiles: Vec<Tile>,
}

/// Rows of a column or more get a tile, and those on the way to the selected one. The others share one.
///
/// Where the chart has room for it, each tile is two lines high.
pub fn tiles(outline: &Outline, area: Rect) -> Vec<Tile> {
    let view = outline.view();
    let path = outline.selected_path();
    let top_depth = outline.zoom.map_or(0, |row| view.path(row).len() - 1);
    let selected_path = path.get(top_depth..).unwrap_or_default();
    let top = SiblingGroup {
        rows: match &outline.zoom {
            Some(row) => std::slice::from_ref(row),
            None => view.rows.children(None),
        },
        extent: TileExtent {
            x: 0.0,
            width: area.width.into(),
        },
        parent_weight: 0.0,
        level: 0,
    };
    let levels_wanted = selected_path.len() + LEVELS_BELOW_SELECTION;
    let mut tiling = Tiling {
        view,
        arrangement: &outline.arrangement,
        area,
        selected_path,
        hidden_levels: levels_wanted.saturating_sub(area.height.into()),
        pending: vec![top],
        tiles: Vec::new(),
    };
    while let Some(group) = tiling.pending.pop() {
        tiling.place_group(&group);
    }
    let mut tiles = tiling.tiles;
    tiles.sort_by_key(|tile| (tile.area.y, tile.area.x));
    choose_shades(view, &mut tiles);
    let is_in_upper_half = |tile: &Tile| 2 * (tile.area.bottom() - area.y) <= area.height;
    if tiles.iter().all(is_in_upper_half) {
        for tile in &mut tiles {
            tile.area.y += tile.area.y - area.y;
            tile.area.height *= 2;
        }
    }
    tiles
}

/// Gives each tile a shade that neither its parent nor the tile before it has. `tiles` are in reading order.
fn choose_shades(view: &View, tiles: &mut [Tile]) {
    let mut shades = FxHashMap::default();
    let mut left = None;
    for tile in tiles {
        let parent = view.rows.parent(tile.row);
        let above = parent.and_then(|parent| shades.get(&parent).copied());
        let is_free = |&shade: &u16| Some(shade) != left && Some(shade) != above;
        tile.shade = (0..TILE_SHADES).find(is_free).unwrap_or(0);
        left = Some(tile.shade);
        shades.insert(tile.row, tile.shade);
    }
}

impl Tiling<'_> {
    fn weight(&self, row: RowId) -> f64 {
        let column = self.view.measure_column();
        let weight = column.and_then(|column| self.view.rows.cell(row, column).number());
        weight.unwrap_or(0.0)
    }

    /// The row of this group that leads to the selected one.
    fn row_on_path(&self, group: &SiblingGroup) -> Option<RowId> {
        let rows = &self.view.rows;
        let row = *self.selected_path.get(group.level)?;
        let parent = group.rows.first().and_then(|&first| rows.parent(first));
        (rows.parent(row) == parent).then_some(row)
    }

    fn place_group(&mut self, group: &SiblingGroup) {
        let summed = group.rows.iter().take(MOST_SIBLINGS_SUMMED);
        let sum: f64 = summed.map(|&row| self.weight(row)).sum();
        // Children can outweigh their parent where threads are summed.
        let whole = sum.max(group.parent_weight);
        let mut unplaced_on_path = self.row_on_path(group);
        let mut x = group.extent.x;
        for (index, &row) in group.rows.iter().enumerate() {
            let width = group.extent.width * self.weight(row) / whole;
            if width < 1.0 || width.is_nan() {
                self.place_rest(group, index, x, whole);
                break;
            }
            if self.arrangement.hides(row) {
                continue;
            }
            self.place(row, TileExtent { x, width }, group.level);
            x += width;
            if unplaced_on_path == Some(row) {
                unplaced_on_path = None;
            }
        }
        if let Some(row) = unplaced_on_path {
            let last_column = group.extent.x + group.extent.width - 1.0;
            let x = x.min(last_column).max(0.0);
            self.place(row, TileExtent { x, width: 1.0 }, group.level);
        }
    }

    /// Gives one tile to the rows of a group from `first` on, so that their time does not look like their parent's own.
    fn place_rest(&mut self, group: &SiblingGroup, first: usize, x: f64, whole: f64) {
        let rest = group.rows[first..]
            .iter()
            .copied()
            .take(MOST_SIBLINGS_SUMMED);
        let shown: Vec<RowId> = rest.filter(|&row| !self.arrangement.hides(row)).collect();
        let weight: f64 = shown.iter().map(|&row| self.weight(row)).sum();
        let width = group.extent.width * weight / whole;
        if width >= 1.0 {
            let beyond = (group.rows.len() - first).saturating_sub(MOST_SIBLINGS_SUMMED);
            self.push_tile(
                shown[0],
                shown.len() + beyond,
                TileExtent { x, width },
                group.level,
            );
        }
    }

    fn push_tile(&mut self, row: RowId, rows: usize, extent: TileExtent, level: usize) {
        if let Some(line) = level.checked_sub(self.hidden_levels) {
            let left = extent.x.round() as u16;
            let right = (extent.x + extent.width).round() as u16;
            let width = right.saturating_sub(left).max(1);
            let area = Rect::new(self.area.x + left, self.area.y + line as u16, width, 1);
            self.tiles.push(Tile {
                row,
                area: area.intersection(self.area),
                shade: 0,
                rows,
            });
        }
    }

    fn place(&mut self, row: RowId, extent: TileExtent, level: usize) {
        self.push_tile(row, 1, extent, level);
        if level + 1 < self.hidden_levels + usize::from(self.area.height) {
            self.pending.push(SiblingGroup {
                rows: self.view.rows.children(Some(row)),
                extent,
                parent_weight: self.weight(row),
                level: level + 1,
            });
        }
    }
}
