//! The geometry of the screen. Drawing, paging and the mouse all ask here, so that they cannot disagree.

pub mod areas;
pub mod bars;
pub mod cards;
pub mod consent;
pub mod details;
pub mod grid;
pub mod gutter;
pub mod lines;
pub mod picker;
pub mod tiles;
