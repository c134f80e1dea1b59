//! The last line: a text field, a message, the progress of background work, or the main keys.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::text;
use crate::tui::app::App;
use crate::tui::keys::{self, KeyHint};
use crate::tui::layout::areas::PADDING;
use crate::tui::mode::Mode;
use crate::tui::tasks::{NOTICED_AFTER, TaskKind};
use crate::tui::theme::Theme;
use crate::view::format::{counted, inert};

/// The blanks before, between and after a key and its word.
const BLANKS_IN_HINT: usize = 3;

pub fn draw(frame: &mut Frame, app: &App, area: Rect) {
    let theme = app.theme;
    frame.render_widget(Clear, area);
    if let Mode::Filter(input) = &app.mode {
        text::input(frame, theme, area, "/", input);
    } else if let Mode::Prompt(prompt) = &app.mode {
        text::input(frame, theme, area, &prompt.text, &prompt.input);
    } else if let Mode::Find(_) | Mode::Palette(_) = app.mode {
        let hints = [("↑↓", "choose"), ("Enter", "open"), ("Esc", "close")];
        draw_hints(frame, theme, hints, area);
    } else if let Mode::Consent(_) = app.mode {
        let hints = [
            ("y", "run, now and for later trials"),
            ("n", "do not"),
            ("↑↓", "scroll"),
        ];
        draw_hints(frame, theme, hints, area);
    } else if let Some(notice) = &app.notice {
        let style = theme.tone(notice.tone);
        text::paragraph(frame, area.inner(PADDING), &inert(&notice.text), style);
    } else if let Some(progress) = background_progress(app) {
        let mut spans = vec![Span::raw(format!(" {progress} "))];
        spans.extend(hint_spans(theme, KeyHint::new("^G", "stop")));
        frame.render_widget(Line::from(spans), area);
    } else {
        let hints = fitting_hints(app, area.width).into_iter();
        frame.render_widget(
            Line::from_iter(hints.flat_map(|hint| hint_spans(theme, hint))),
            area,
        );
    }
}

fn draw_hints(frame: &mut Frame, theme: Theme, hints: [(&str, &'static str); 3], area: Rect) {
    let hints = hints.map(|(keys, meaning)| hint_spans(theme, KeyHint::new(keys, meaning)));
    frame.render_widget(Line::from_iter(hints.into_iter().flatten()), area);
}

fn hint_spans(theme: Theme, hint: KeyHint) -> [Span<'static>; 2] {
    [
        Span::styled(format!(" {}", hint.keys), theme.key()),
        Span::styled(format!(" {} ", hint.meaning), theme.faint()),
    ]
}

/// As many of the main keys as fit before the key for the help.
fn fitting_hints(app: &App, width: u16) -> Vec<KeyHint> {
    let Some(open) = &app.open else {
        return vec![KeyHint::new("q", "quit")];
    };
    let mut wanted = match open.outline.view().listing() {
        Some(_) => keys::source_footer(!open.filter.is_empty()),
        None => keys::footer(app.bindings()),
    };
    if app.recording().is_some() {
        // A trial compiles with what a pane exports, so other unsaved work is nothing to try.
        let mut exporting = app.tabs.iter().filter(|tab| !tab.pane.exports().is_empty());
        let has_flips = exporting.any(|tab| tab.pane.unsaved_work().is_some());
        wanted.splice(..0, keys::recording_footer(has_flips, app.shows_trial()));
    }
    if !app.history.is_empty() || !open.filter.is_empty() {
        wanted.insert(0, KeyHint::new("Esc", "back"));
    }
    let mut used = " ? help".len();
    let mut hints = Vec::new();
    for hint in wanted {
        used += hint.keys.width() + hint.meaning.len() + BLANKS_IN_HINT;
        if used > usize::from(width) {
            break;
        }
        hints.push(hint);
    }
    hints.push(KeyHint::new("?", "help"));
    hints
}

/// How far a trial, a reload or an export has come, while it runs beside the view on the screen.
fn background_progress(app: &App) -> Option<String> {
    app.open.as_ref()?;
    let noticed = |kind: TaskKind| {
        let running = app.tasks.get(kind)?;
        (running.elapsed() > NOTICED_AFTER).then(|| running.task.progress.now())
    };
    if let Some(trial) = app.tasks.get(TaskKind::Trial) {
        let progress = trial.task.progress.now();
        let seconds = trial.elapsed().as_secs();
        let activity = inert(&progress.activity);
        return Some(match progress.total {
            0 | 1 => format!("Trying… {seconds} s · {activity}"),
            all => format!(
                "Trying… {seconds} s · {} of {all} units · {activity}",
                progress.done
            ),
        });
    }
    if let Some(progress) = noticed(TaskKind::Export) {
        return Some(format!("Exporting… {}", progress.activity));
    }
    let progress = noticed(TaskKind::Load)?;
    if progress.total == 0 {
        return Some("Reloading…".to_owned());
    }
    let files = counted(progress.total, "file");
    Some(format!("Reloading… {} of {files}", progress.done))
}
