//! Pictures that go with a table. They say what to show; a presenter decides how.

use super::Tone;

/// A picture of a view's rows.
#[derive(Clone)]
pub enum Figure {
    Plot(Plot),
    /// The tree itself, with each row as wide as its measure. It takes the place of the table.
    Flame,
}

/// A scatter plot on logarithmic axes. The selected row is marked in it.
#[derive(Clone)]
pub struct Plot {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub points: Vec<Point>,
}

/// One axis of a plot.
#[derive(Clone)]
pub struct Axis {
    /// The column that holds a row's value on this axis.
    pub key: &'static str,
    pub unit: &'static str,
    /// Thresholds to draw as lines, with their captions.
    pub rules: Vec<(f64, String)>,
}

/// One mark in a plot, in the units of its axes.
#[derive(Clone)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub glyph: char,
    pub tone: Tone,
}
