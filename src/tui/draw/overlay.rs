//! The boxes that cover the view: the finder, the palette, the help and a trial's commands.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use tui_input::Input;
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use super::labels::{self, FittedLabel, WholeLabel};
use super::styled::StyledText;
use super::{details, text};
use crate::symbols::signature::tidy;
use crate::tui::app::App;
use crate::tui::finder::Finder;
use crate::tui::keys;
use crate::tui::layout::areas::{BORDER, PADDED_BORDER, PADDING};
use crate::tui::layout::consent::{consent_box, consent_rows, consent_text};
use crate::tui::layout::lines::first_shown;
use crate::tui::layout::picker::PickerAreas;
use crate::tui::palette::Palette;
use crate::tui::theme::Theme;
use crate::tui::trial::Consent;
use crate::view::Kind;
use crate::view::format::{self, counted};
use crate::workspace::{Hit, numbered_panes};

/// The cursor's mark before an entry, and a blank.
const CURSOR_WIDTH: usize = 2;
/// A blank on each side of an entry's trail.
const AROUND_TRAIL: usize = 2;
const HELP_KEYS_WIDTH: usize = 17;
/// Room for the title of a pane, or for the word that stands in its place.
const PLACE_WIDTH: usize = 10;

/// Draws the box of a list to pick from, with its text field.
fn draw_picker(
    frame: &mut Frame,
    theme: Theme,
    areas: &PickerAreas,
    border: &Border,
    prompt: &str,
    input: &Input,
) {
    frame.render_widget(Clear, areas.list);
    border.draw(frame, theme, areas.list);
    text::input(frame, theme, areas.input, prompt, input);
    let rule = "─".repeat(areas.rule.width.into());
    frame.render_widget(Span::styled(rule, theme.line()), areas.rule);
}

/// Draws an entry of such a list, with `trail` at its right.
fn draw_entry(
    frame: &mut Frame,
    theme: Theme,
    mut spans: Vec<Span>,
    trail: Line,
    is_selected: bool,
    area: Rect,
) {
    spans.insert(
        0,
        Span::styled(if is_selected { "› " } else { "  " }, theme.key()),
    );
    frame.render_widget(Line::from(spans), area);
    frame.render_widget(trail.right_aligned(), area.inner(PADDING));
    if is_selected {
        theme.select(frame.buffer_mut(), area);
    }
}

pub fn draw_finder(frame: &mut Frame, app: &App, finder: &Finder) {
    let theme = app.theme;
    let areas = PickerAreas::of_finder(app.area);
    let count = finder.hits.as_ref().map(|hits| counted(hits.count, "hit"));
    let border = Border {
        corner: &count.unwrap_or_default(),
        ..Border::titled("Find a function, file, FILE:LINE, timer or id")
    };
    draw_picker(frame, theme, &areas, &border, ">", &finder.input);
    frame.render_widget(Clear, areas.preview);
    details::draw_preview(frame, theme, &finder.preview, areas.preview);
    let Some(hits) = &finder.hits else {
        text::paragraph(
            frame,
            areas.rows.inner(PADDING),
            "Gathering the names…",
            theme.faint(),
        );
        return;
    };
    if hits.best.is_empty() {
        text::paragraph(
            frame,
            areas.rows.inner(PADDING),
            "Nothing matches.",
            theme.faint(),
        );
    }

    let first = first_shown(finder.cursor, areas.rows.height);
    let shown: Vec<&Hit> = hits
        .best
        .iter()
        .skip(first)
        .take(areas.rows.height.into())
        .collect();
    let trails: Vec<Line> = shown.iter().map(|hit| trail(app, hit)).collect();
    let mut whole_labels = Vec::new();
    for (hit, trail) in shown.iter().zip(&trails) {
        whole_labels.push(whole_label(app, hit, trail, areas.rows.width));
    }
    let entries = labels::fit(&whole_labels).into_iter().zip(trails);
    for ((index, area), (label, trail)) in (first..).zip(areas.rows.rows()).zip(entries) {
        let FittedLabel { text, difference } = label;
        let styled = if hits.best[index].is_function() {
            StyledText::function(&text, Style::new(), theme)
        } else {
            StyledText::label(&text, Style::new(), theme)
        };
        let mut spans = styled.marked(&hits.query.marks(&text), theme).spans();
        spans.push(Span::raw(difference));
        draw_entry(frame, theme, spans, trail, index == finder.cursor, area);
    }
}

/// A hit's name, with the room that its trail leaves it in a row of this width.
fn whole_label(app: &App, hit: &Hit, trail: &Line, width: u16) -> WholeLabel {
    let name = format::cell(hit.name(), Kind::Label, app.request.options.raw_names);
    let name = app.spelling().text(&name);
    let file = hit.position().map(|at| at.file_name().replace('.', "_"));
    WholeLabel {
        identity: format!("{name} {}", file.unwrap_or_default()),
        text: tidy(&name),
        beside: trail.to_string(),
        room: usize::from(width).saturating_sub(CURSOR_WIDTH + trail.width() + AROUND_TRAIL),
    }
}

/// For a function, a mark for each pane: the start of its title if it knows the function. For anything else, its view.
fn trail(app: &App, hit: &Hit) -> Line<'static> {
    if !hit.is_function() {
        return Span::styled(hit.known_to(), app.theme.faint()).into();
    }
    let mut line = Line::default();
    // The first pane is the Overview, which is no subject.
    for pane in numbered_panes().into_iter().skip(1) {
        if app.tabs.get(pane).is_none_or(|tab| tab.pane.is_empty()) {
            continue;
        }
        line.push_span(if hit.panes().contains(&pane) {
            Span::styled(format!(" {:.2}", pane.title), app.theme.accent())
        } else {
            Span::styled(" ··", app.theme.line())
        });
    }
    line
}

pub fn draw_palette(frame: &mut Frame, app: &App, palette: &Palette) {
    let theme = app.theme;
    let areas = PickerAreas::of_palette(app.area, palette.count());
    let border = Border {
        corner: &counted(palette.count(), "hit"),
        ..Border::titled("Go to a view, or give a command")
    };
    draw_picker(frame, theme, &areas, &border, ":", &palette.input);
    let first = first_shown(palette.cursor, areas.rows.height);
    for (index, area) in (first..).zip(areas.rows.rows()) {
        let Some(entry) = palette.entry(index) else {
            break;
        };
        let place = format!("{:<PLACE_WIDTH$}", entry.place);
        let mut spans = Vec::new();
        for (text, style) in [(place.as_str(), theme.faint()), (entry.title, Style::new())] {
            spans.extend(
                StyledText::new(text, style)
                    .marked(&palette.query.marks(text), theme)
                    .spans(),
            );
        }
        let key = Span::styled(entry.key.clone(), theme.key()).into();
        draw_entry(frame, theme, spans, key, index == palette.cursor, area);
    }
}

pub fn draw_consent(frame: &mut Frame, app: &App, consent: &Consent) {
    let (area, inside) = (consent_box(app.area), consent_text(app.area));
    let mut rows = consent_rows(consent, app.area).skip(consent.scroll);
    frame.render_widget(Clear, area);
    for (row, text) in inside.rows().zip(&mut rows) {
        frame.render_widget(Span::raw(text), row);
    }
    let commands = counted(consent.plan.commands.len(), "command");
    let title = format!("The trial runs {commands} from the recording");
    let has_more = rows.any(|text| !text.is_empty());
    let border = Border {
        corner: if has_more { "↓ for more" } else { "" },
        ..Border::titled(&title)
    };
    border.draw(frame, app.theme, area);
}

pub fn draw_help(frame: &mut Frame, app: &App, scroll: usize, mut area: Rect) {
    let help = keys::help(app.bindings());
    area.height = area.height.min(help.len() as u16 + 2 * BORDER.vertical);
    let inside = area.inner(PADDED_BORDER);
    let corner = if help.len() > scroll + usize::from(inside.height) {
        "↓ for more · any other key closes"
    } else {
        "any key closes"
    };
    frame.render_widget(Clear, area);
    let border = Border {
        corner,
        ..Border::titled("Keys")
    };
    border.draw(frame, app.theme, area);
    for (row, hint) in inside.rows().zip(help.into_iter().skip(scroll)) {
        let padding = " ".repeat(HELP_KEYS_WIDTH.saturating_sub(hint.keys.width()));
        let keys = Span::styled(hint.keys + &padding, app.theme.key());
        frame.render_widget(Line::from(vec![keys, Span::raw(hint.meaning)]), row);
    }
}
