//! Pictures that go with a table. They say what to show; a presenter decides how.

use std::sync::Arc;

use super::Tone;
use super::dashboard::Dashboard;
use super::listing::Listing;
use super::timeline::Timeline;

/// A picture of a view's rows.
#[derive(Clone)]
pub enum Figure {
    Plot(Plot),
    Timeline(Arc<Timeline>),
    /// The tree itself, with each row as wide as its measure. It takes the place of the table.
    Flame,
    /// Cards, which take the place of the table unless it is filtered.
    Dashboard(Arc<Dashboard>),
    /// The lines of a source file, which take the place of the table.
    Listing(Arc<Listing>),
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

/// The kinds of work that a compiler's time goes to. Each has a colour of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Headers,
    Parsing,
    Templates,
    /// Turning the syntax tree into IR.
    Lowering,
    Optimizing,
    /// Turning IR into machine code.
    Emitting,
    Linking,
    Other,
}

impl Work {
    #[cfg(test)]
    pub const ALL: [Work; 8] = [
        Work::Headers,
        Work::Parsing,
        Work::Templates,
        Work::Lowering,
        Work::Optimizing,
        Work::Emitting,
        Work::Linking,
        Work::Other,
    ];

    /// Its word in a legend.
    pub fn title(self) -> &'static str {
        match self {
            Work::Headers => "headers",
            Work::Parsing => "parsing",
            Work::Templates => "templates",
            Work::Lowering => "lowering",
            Work::Optimizing => "optimizer",
            Work::Emitting => "codegen",
            Work::Linking => "linking",
            Work::Other => "other",
        }
    }
}

/// What a row says of itself as a tile of a flame chart.
#[derive(Clone)]
pub struct TileFace {
    pub work: Work,
    /// What a narrow tile keeps of its label: `vector` for `Source /usr/include/c++/12/vector`.
    pub gist: String,
}
