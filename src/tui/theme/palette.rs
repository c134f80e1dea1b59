//! The colours of the explorer, for dark and for light terminals. Each has one meaning, whatever the pane.

use anstyle::RgbColor;

use crate::view::figure::Work;

const fn rgb(hex: u32) -> RgbColor {
    let [_, red, green, blue] = hex.to_be_bytes();
    RgbColor(red, green, blue)
}

/// The colour that lies `percent` of the way from one colour to another.
pub fn blend(from: RgbColor, to: RgbColor, percent: u16) -> RgbColor {
    let mix = |from: u8, to: u8| {
        ((u16::from(from) * (100 - percent) + u16::from(to) * percent) / 100) as u8
    };
    RgbColor(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
}

/// The colours for one kind of background. A test holds each colour of text to a contrast of 4.5.
pub struct Palette {
    /// The background, which is painted only where the terminal has not told us its own.
    pub paper: RgbColor,
    /// Plain text on a background of ours. Elsewhere it has the terminal's own colour.
    pub ink: RgbColor,
    /// What may be skipped in reading: scopes, folders, labels.
    pub faint: RgbColor,
    /// What can be acted on: keys, links and the focus.
    pub accent: RgbColor,
    pub good: RgbColor,
    pub warning: RgbColor,
    pub bad: RgbColor,
    /// Cold memory, and what shrank.
    pub cold: RgbColor,
    /// Hot memory, and what grew.
    pub hot: RgbColor,
    /// The letters that a search has matched.
    pub matched: RgbColor,
    pub keyword: RgbColor,
    pub type_name: RgbColor,
    pub string: RgbColor,
    pub number: RgbColor,
    /// Bars and charts of plain amounts. It is never the colour of text.
    pub amount: RgbColor,
    /// The lines around boxes. It is never the colour of text.
    pub line: RgbColor,
    /// The background of the selected row.
    pub selection: RgbColor,
    /// Text on a tile of the flame chart.
    pub tile_ink: RgbColor,
    /// A tile that has not changed, or that a filter passes over.
    pub idle_tile: RgbColor,
    /// The tiles that grew and shrank most.
    pub grown_tile: RgbColor,
    pub shrunk_tile: RgbColor,
    pub matched_tile: RgbColor,
}

pub const DARK: Palette = Palette {
    paper: rgb(0x1a1d24),
    ink: rgb(0xe2e6ee),
    faint: rgb(0x9ba6ba),
    accent: rgb(0x7fb4ff),
    good: rgb(0x8fd694),
    warning: rgb(0xf0c674),
    bad: rgb(0xff8b8b),
    cold: rgb(0x6fd6e8),
    hot: rgb(0xffa66b),
    matched: rgb(0xf79ce4),
    keyword: rgb(0xc9a8ff),
    type_name: rgb(0x86d3bd),
    string: rgb(0xc5d68a),
    number: rgb(0xe8c0a0),
    amount: rgb(0x7683d0),
    line: rgb(0x4a5366),
    selection: rgb(0x273450),
    tile_ink: rgb(0x101218),
    idle_tile: rgb(0x8f97a6),
    grown_tile: rgb(0xff7a3d),
    shrunk_tile: rgb(0x2fd0ee),
    matched_tile: rgb(0xf79ce4),
};

pub const LIGHT: Palette = Palette {
    paper: rgb(0xffffff),
    ink: rgb(0x1b2029),
    faint: rgb(0x59606c),
    accent: rgb(0x1254c4),
    good: rgb(0x146a2a),
    warning: rgb(0x805400),
    bad: rgb(0xb91c1c),
    cold: rgb(0x00647d),
    hot: rgb(0xa33d00),
    matched: rgb(0xa3208c),
    keyword: rgb(0x6f35c4),
    type_name: rgb(0x0b6a5c),
    string: rgb(0x55630b),
    number: rgb(0x8a4a1a),
    amount: rgb(0x8e9be6),
    line: rgb(0xb4bcc9),
    selection: rgb(0xe0eafd),
    tile_ink: rgb(0x101218),
    idle_tile: rgb(0xd5d9e0),
    grown_tile: rgb(0xff8a50),
    shrunk_tile: rgb(0x35c4e0),
    matched_tile: rgb(0xf5a3e4),
};

/// Among 256 colours, the nearest to some of `LIGHT`'s are too pale to read.
pub const LIGHT_INDEXED: Palette = Palette {
    faint: rgb(0x585858),
    accent: rgb(0x005faf),
    bad: rgb(0xd70000),
    hot: rgb(0xaf0000),
    keyword: rgb(0x5f00af),
    selection: rgb(0xd7ffff),
    ..LIGHT
};

/// The colour of a kind of work. It fills tiles and bars, under dark text, so both palettes share it.
pub fn work_colour(work: Work) -> RgbColor {
    match work {
        Work::Headers => rgb(0x74c7b0),
        Work::Parsing => rgb(0xa9cc7c),
        Work::Templates => rgb(0xb9a0ee),
        Work::Lowering => rgb(0xe3c878),
        Work::Optimizing => rgb(0x82b1f0),
        Work::Emitting => rgb(0xe9a0a8),
        Work::Linking => rgb(0xcdab8a),
        Work::Other => rgb(0xa3adc0),
    }
}
