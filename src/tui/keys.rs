//! The one table of keys. It drives the actions, the help and the footer; a view's own commands are added to it.

use crossterm::event::KeyCode::{
    self, BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up,
};
use crossterm::event::{KeyEvent, KeyModifiers};

use super::trial::Verdict;
use crate::view::Binding;
use crate::workspace::numbered_panes;

/// What a key does while browsing. A step of 1 leads to the next of something, and -1 to the previous.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Goes to a numbered pane, by its index.
    Pane(usize),
    NextPane(isize),
    NextView(isize),
    Focus,
    Move(Motion),
    Close,
    Open,
    OpenSubtree,
    OpenAll,
    CloseAll,
    Follow,
    Back,
    Filter,
    NextHit(isize),
    Find,
    Palette,
    Function,
    Source,
    /// Hides system and library code, or shows it again.
    HideLibrary,
    Sort,
    Reverse,
    Copy,
    Edit,
    Export,
    Reload,
    TryFlips,
    TryFlags,
    EndTrial(Verdict),
    /// Stops a reload, an export, a trial, or whatever keys are waiting for.
    Stop,
    Help,
    Quit,
    /// Quits without a question, and without waiting.
    Abort,
    Suspend,
    /// One of the view's commands, by its index.
    Command(usize),
}

/// A move of the cursor in a list. Negative counts lead up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Rows(isize),
    HalfPages(isize),
    First,
    Last,
}

impl Motion {
    /// Where it leads from `at`, in a list of `length` rows of which `height` are in sight.
    pub fn target(self, at: usize, length: usize, height: usize) -> usize {
        let target = match self {
            Motion::Rows(rows) => at.saturating_add_signed(rows),
            Motion::HalfPages(halves) => {
                at.saturating_add_signed(halves * (height as isize / 2).max(1))
            }
            Motion::First => 0,
            Motion::Last => usize::MAX,
        };
        target.min(length.saturating_sub(1))
    }
}

/// A key as it is pressed: alone, or with Ctrl.
#[derive(Clone, Copy, PartialEq)]
enum Keystroke {
    Plain(KeyCode),
    Ctrl(char),
}

fn letter(character: char) -> Keystroke {
    Keystroke::Plain(Char(character))
}

impl Keystroke {
    fn of(event: KeyEvent) -> Self {
        match event.code {
            Char(character) if event.modifiers.contains(KeyModifiers::CONTROL) => {
                Keystroke::Ctrl(character)
            }
            code => Keystroke::Plain(code),
        }
    }

    fn name(self) -> String {
        let code = match self {
            Keystroke::Ctrl(character) => return format!("^{}", character.to_ascii_uppercase()),
            Keystroke::Plain(code) => code,
        };
        match code {
            Char(' ') => "Space".into(),
            Char(character) => character.into(),
            Up => "↑".into(),
            Down => "↓".into(),
            Left => "←".into(),
            Right => "→".into(),
            PageUp => "PgUp".into(),
            PageDown => "PgDn".into(),
            BackTab => "⇧Tab".into(),
            _ => format!("{code:?}"),
        }
    }
}

/// A key and its action.
struct BoundKey {
    keystroke: Keystroke,
    action: Action,
    /// What the palette calls it. A key that only moves the cursor is not listed there.
    title: Option<&'static str>,
}

/// The keys that share a line of the help.
struct KeyGroup {
    help: &'static str,
    keys: Vec<BoundKey>,
    /// The word for its first key in the footer, for the few that earn a place there.
    footer: Option<&'static str>,
}

impl KeyGroup {
    fn new(help: &'static str) -> Self {
        KeyGroup {
            help,
            keys: Vec::new(),
            footer: None,
        }
    }

    fn bind(mut self, keystroke: Keystroke, action: Action) -> Self {
        self.keys.push(BoundKey {
            keystroke,
            action,
            title: None,
        });
        self
    }

    /// Binds a key, and lists it in the palette.
    fn command(mut self, keystroke: Keystroke, action: Action, title: &'static str) -> Self {
        let title = Some(title);
        self.keys.push(BoundKey {
            keystroke,
            action,
            title,
        });
        self
    }

    fn bind_pane_numbers(mut self) -> Self {
        for (index, digit) in (0..numbered_panes().len()).zip('1'..='9') {
            self = self.bind(letter(digit), Action::Pane(index));
        }
        self
    }

    fn in_footer(mut self, word: &'static str) -> Self {
        self.footer = Some(word);
        self
    }
}

/// The keys of every view, in the order of the help and the footer.
fn common_keys() -> Vec<KeyGroup> {
    use Keystroke::{Ctrl, Plain};
    use Motion::{First, HalfPages, Last, Rows};
    vec![
        KeyGroup::new("filter: word 'exact ^start end$ !not")
            .command(letter('/'), Action::Filter, "filter the rows")
            .in_footer("filter"),
        KeyGroup::new("next, previous hit; in the source, mark")
            .bind(letter('n'), Action::NextHit(1))
            .bind(letter('N'), Action::NextHit(-1)),
        KeyGroup::new("find a name, file or id in any pane")
            .command(Ctrl('p'), Action::Find, "find a function, file or id")
            .in_footer("find"),
        KeyGroup::new("go to any view, or give any command, by its name")
            .bind(letter(':'), Action::Palette)
            .in_footer("go"),
        KeyGroup::new("next, previous view")
            .bind(letter('v'), Action::NextView(1))
            .bind(letter('V'), Action::NextView(-1))
            .in_footer("view"),
        KeyGroup::new("the selected function's page")
            .command(
                letter('f'),
                Action::Function,
                "open the selected function's page",
            )
            .in_footer("function"),
        KeyGroup::new("peek at the source, with every pane's marks")
            .command(letter('p'), Action::Source, "peek at the source")
            .in_footer("source"),
        KeyGroup::new("hide or show system and library code")
            .command(
                letter('.'),
                Action::HideLibrary,
                "hide or show system and library code",
            )
            .in_footer("library"),
        KeyGroup::new("next sort column, reverse")
            .command(letter('s'), Action::Sort, "sort by the next column")
            .command(letter('S'), Action::Reverse, "reverse the order")
            .in_footer("sort"),
        KeyGroup::new("go to a pane").bind_pane_numbers(),
        KeyGroup::new("previous, next pane")
            .bind(letter('['), Action::NextPane(-1))
            .bind(letter(']'), Action::NextPane(1)),
        KeyGroup::new("focus the list or the details")
            .command(Plain(Tab), Action::Focus, "focus the list or the details")
            .bind(Plain(BackTab), Action::Focus)
            .in_footer("details"),
        KeyGroup::new("follow a link, fold or zoom").bind(Plain(Enter), Action::Follow),
        KeyGroup::new("clear the filter, or go back").command(Plain(Esc), Action::Back, "go back"),
        KeyGroup::new("move")
            .bind(Plain(Up), Action::Move(Rows(-1)))
            .bind(Plain(Down), Action::Move(Rows(1)))
            .bind(letter('k'), Action::Move(Rows(-1)))
            .bind(letter('j'), Action::Move(Rows(1))),
        KeyGroup::new("close, open")
            .bind(Plain(Left), Action::Close)
            .bind(Plain(Right), Action::Open)
            .bind(letter('h'), Action::Close)
            .bind(letter('l'), Action::Open),
        KeyGroup::new("first, last row")
            .bind(letter('g'), Action::Move(First))
            .bind(letter('G'), Action::Move(Last))
            .bind(Plain(Home), Action::Move(First))
            .bind(Plain(End), Action::Move(Last)),
        KeyGroup::new("a page, half a page")
            .bind(Plain(PageUp), Action::Move(HalfPages(-2)))
            .bind(Plain(PageDown), Action::Move(HalfPages(2)))
            .bind(Ctrl('u'), Action::Move(HalfPages(-1)))
            .bind(Ctrl('d'), Action::Move(HalfPages(1))),
        KeyGroup::new("open the subtree, open all, close all")
            .command(
                letter('*'),
                Action::OpenSubtree,
                "open all below the selected row",
            )
            .command(letter('E'), Action::OpenAll, "open all rows")
            .command(letter('C'), Action::CloseAll, "close all rows"),
        KeyGroup::new("copy the name, or the line in the details")
            .command(letter('y'), Action::Copy, "copy the name")
            .in_footer("copy"),
        KeyGroup::new("open the source in $EDITOR").command(
            letter('e'),
            Action::Edit,
            "edit the source",
        ),
        KeyGroup::new("export this view to a file")
            .command(letter('x'), Action::Export, "export this view to a file")
            .in_footer("export"),
        KeyGroup::new("in a recording, try the flips, or flags on this unit")
            .command(letter('T'), Action::TryFlips, "try the flips")
            .command(
                letter('F'),
                Action::TryFlags,
                "try flags on the selected unit",
            ),
        KeyGroup::new("keep, discard the trial")
            .command(
                letter('K'),
                Action::EndTrial(Verdict::Keep),
                "keep the trial",
            )
            .command(
                letter('X'),
                Action::EndTrial(Verdict::Discard),
                "discard the trial",
            ),
        KeyGroup::new("reload the inputs, stop a reload, an export or a trial")
            .command(letter('r'), Action::Reload, "reload the inputs")
            .command(
                Ctrl('g'),
                Action::Stop,
                "stop a reload, an export or a trial",
            ),
        KeyGroup::new("this help").command(letter('?'), Action::Help, "help: list the keys"),
        KeyGroup::new("quit, quit at once, suspend")
            .command(letter('q'), Action::Quit, "quit")
            .bind(Ctrl('c'), Action::Abort)
            .command(Ctrl('z'), Action::Suspend, "suspend"),
    ]
}

/// In the footer, a view's own keys come after this many of the common ones.
const LEADING_FOOTER_KEYS: usize = 4;

/// The names of one or more keys, and what they do.
pub struct KeyHint {
    pub keys: String,
    pub meaning: &'static str,
}

impl KeyHint {
    pub fn new(keys: impl Into<String>, meaning: &'static str) -> Self {
        KeyHint {
            keys: keys.into(),
            meaning,
        }
    }
}

/// What a key does in a view that adds `bindings`.
pub fn action(event: KeyEvent, bindings: &[Binding]) -> Option<Action> {
    let pressed = Keystroke::of(event);
    let mut common = common_keys().into_iter().flat_map(|group| group.keys);
    if let Some(bound) = common.find(|bound| bound.keystroke == pressed) {
        return Some(bound.action);
    }
    let is_pressed = |binding: &Binding| letter(binding.shortcut.key) == pressed;
    bindings.iter().position(is_pressed).map(Action::Command)
}

/// The lines of the help. The view's own keys come first.
pub fn help(bindings: &[Binding]) -> Vec<KeyHint> {
    let mut hints = Vec::new();
    for Binding { shortcut, .. } in bindings {
        hints.push(KeyHint::new(letter(shortcut.key).name(), shortcut.help));
    }
    for group in common_keys() {
        let names: Vec<String> = group.keys.iter().map(|key| key.keystroke.name()).collect();
        hints.push(KeyHint::new(names.join(" "), group.help));
    }
    hints
}

/// An action with its key and its name.
pub struct NamedCommand {
    pub hint: KeyHint,
    pub action: Action,
}

/// The commands for the palette. The view's own come first.
pub fn commands(bindings: &[Binding]) -> Vec<NamedCommand> {
    let mut commands = Vec::new();
    for (index, Binding { shortcut, .. }) in bindings.iter().enumerate() {
        let hint = KeyHint::new(letter(shortcut.key).name(), shortcut.help);
        commands.push(NamedCommand {
            hint,
            action: Action::Command(index),
        });
    }
    for key in common_keys().into_iter().flat_map(|group| group.keys) {
        if let Some(title) = key.title {
            let hint = KeyHint::new(key.keystroke.name(), title);
            commands.push(NamedCommand {
                hint,
                action: key.action,
            });
        }
    }
    commands
}

/// The keys for the footer of the source view.
pub fn source_footer(is_filtered: bool) -> Vec<KeyHint> {
    vec![
        KeyHint::new("n N", if is_filtered { "hit" } else { "mark" }),
        KeyHint::new("Enter", "its pane"),
        KeyHint::new("l", "unfold"),
        KeyHint::new("/", "search"),
        KeyHint::new("e", "edit"),
        KeyHint::new("f", "function"),
        KeyHint::new("p", "callee"),
        KeyHint::new("Tab", "details"),
        KeyHint::new("E", "unfold all"),
    ]
}

/// The keys that lead the footer in a recording.
pub fn recording_footer(has_flips: bool, shows_trial: bool) -> Vec<KeyHint> {
    let mut hints = Vec::new();
    if shows_trial {
        hints.extend([KeyHint::new("K", "keep"), KeyHint::new("X", "discard")]);
    }
    if has_flips {
        hints.push(KeyHint::new("T", "try"));
    }
    hints.push(KeyHint::new("F", "flags"));
    hints
}

/// The keys for the footer, in order of importance, since a narrow footer drops the last.
pub fn footer(bindings: &[Binding]) -> Vec<KeyHint> {
    let mut hints = Vec::new();
    for group in common_keys() {
        if let Some(word) = group.footer
            && let Some(first) = group.keys.first()
        {
            hints.push(KeyHint::new(first.keystroke.name(), word));
        }
    }
    let trailing = hints.split_off(LEADING_FOOTER_KEYS);
    for Binding { shortcut, .. } in bindings {
        hints.push(KeyHint::new(letter(shortcut.key).name(), shortcut.label));
    }
    hints.extend(trailing);
    hints
}
