//! The README's picture: real screens, written as SVG. `docs/pictures/remake.sh` renews it.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

use crate::tui::driver::Explorer;

const CELL_WIDTH: f32 = 8.0;
const CELL_HEIGHT: f32 = 17.0;
const BASELINE: f32 = 13.0;
/// The blank frame around the screen.
const MARGIN: f32 = 10.0;
const FONTS: &str = "ui-monospace,SFMono-Regular,Menlo,Consolas,'DejaVu Sans Mono',monospace";

#[test]
fn the_pictures_of_the_manual_are_real_screens() {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path("../../../docs/pictures");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let _guard = settings.bind_to_scope();

    let mut explorer = Explorer::open(&["--demo"], 150, 40);
    insta::assert_binary_snapshot!("dashboard.svg", svg(&explorer.keys("ljj").buffer()));
    let mut explorer = Explorer::open(&["--demo"], 150, 24);
    insta::assert_binary_snapshot!("flame.svg", svg(&explorer.keys("6vjj").buffer()));
}

fn svg(screen: &Buffer) -> Vec<u8> {
    let width = f32::from(screen.area.width) * CELL_WIDTH + 2.0 * MARGIN;
    let height = f32::from(screen.area.height) * CELL_HEIGHT + 2.0 * MARGIN;
    let paper = screen[(screen.area.width - 1, 0)].bg;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-family=\"{FONTS}\" \
         font-size=\"13.3\">\n<rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"{paper}\"/>\n"
    );
    for (row, cells) in (0u16..).zip(screen.content.chunks(screen.area.width.into())) {
        let y = MARGIN + f32::from(row) * CELL_HEIGHT;
        let mut x = MARGIN;
        for run in cells.chunk_by(|left, right| left.bg == right.bg) {
            if run[0].bg != paper {
                fill(&mut svg, [x, y, run_width(run), CELL_HEIGHT], run[0].bg);
            }
            x += run_width(run);
        }
        x = MARGIN;
        for run in cells.chunk_by(are_drawn_together) {
            draw_run(&mut svg, run, x, y);
            x += run_width(run);
        }
        svg.push('\n');
    }
    (svg + "</svg>\n").into_bytes()
}

fn run_width(run: &[Cell]) -> f32 {
    run.len() as f32 * CELL_WIDTH
}

/// Words are placed one by one, and other signs singly, so that no font can shift them off the grid.
fn are_drawn_together(left: &Cell, right: &Cell) -> bool {
    let is_in_word = |cell: &Cell| cell.symbol().chars().all(|it| it.is_ascii_graphic());
    let is_band = left.symbol() == right.symbol() && "─━█▀▁▂▃▄▅▆▇".contains(left.symbol());
    left.style() == right.style() && (is_band || (is_in_word(left) && is_in_word(right)))
}

/// Lines and blocks are drawn as shapes, since a font's would leave gaps between the rows.
fn draw_run(svg: &mut String, run: &[Cell], x: f32, y: f32) {
    let ink = run[0].fg;
    let width = run_width(run);
    let (centre, middle) = (x + CELL_WIDTH / 2.0, y + CELL_HEIGHT / 2.0);
    let (right, bottom) = (x + width, y + CELL_HEIGHT);
    let corner =
        |from_x: f32, to_y: f32| format!("M{from_x} {middle}Q{centre} {middle} {centre} {to_y}");
    let path = match run[0].symbol().chars().next().unwrap_or(' ') {
        ' ' => return,
        '─' => format!("M{x} {middle}H{right}"),
        '│' => format!("M{centre} {y}V{bottom}"),
        '╭' => corner(right, bottom),
        '╮' => corner(x, bottom),
        '╰' => corner(right, y),
        '╯' => corner(x, y),
        '━' => return fill(svg, [x, middle - 1.5, width, 3.0], ink),
        '╸' => return fill(svg, [x, middle - 1.5, width / 2.0, 3.0], ink),
        '▏' => return fill(svg, [x, y, 1.0, CELL_HEIGHT], ink),
        '■' => return fill(svg, [x + 0.5, middle - 3.5, 7.0, 7.0], ink),
        '▀' => return fill(svg, [x, y, width, CELL_HEIGHT / 2.0], ink),
        block @ '▁'..='█' => {
            let eighths = (u32::from(block) - u32::from('▀')) as f32;
            let height = CELL_HEIGHT * eighths / 8.0;
            return fill(svg, [x, bottom - height, width, height], ink);
        }
        _ => return draw_word(svg, run, x, y),
    };
    write!(svg, "<path d=\"{path}\" fill=\"none\" stroke=\"{ink}\"/>").unwrap();
}

fn draw_word(svg: &mut String, run: &[Cell], x: f32, y: f32) {
    let text: String = run.iter().map(Cell::symbol).collect();
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    let is_bold = run[0].modifier.contains(Modifier::BOLD);
    let weight = if is_bold { " font-weight=\"bold\"" } else { "" };
    let (y, width, ink) = (y + BASELINE, run_width(run), run[0].fg);
    write!(
        svg,
        "<text x=\"{x}\" y=\"{y}\" textLength=\"{width}\" fill=\"{ink}\"{weight}>{text}</text>"
    )
    .unwrap();
}

fn fill(svg: &mut String, [x, y, width, height]: [f32; 4], colour: Color) {
    let shape = format!("M{x} {y}h{width}v{height}h-{width}z");
    write!(
        svg,
        "<path d=\"{shape}\" fill=\"{colour}\" shape-rendering=\"crispEdges\"/>"
    )
    .unwrap();
}
