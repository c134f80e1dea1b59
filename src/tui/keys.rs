//! The one table of keys. It drives the actions, the help and the footer; a view's own commands are added to it.

use crossterm::event::KeyCode::{
    self, BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up,
};
use crossterm::event::{KeyEvent, KeyModifiers};

use crate::view::Binding;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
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
    Function,
    Sort,
    Reverse,
    Copy,
    Edit,
    Export,
    Reload,
    /// Stops a reload, an export, or whatever keys are waiting for.
    Stop,
    Help,
    Quit,
    Abort,
    Suspend,
    /// One of the view's commands, by its index.
    Command(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Rows(isize),
    HalfPages(isize),
    First,
    Last,
}

impl Motion {
    /// Where it leads from `at`, in a list of `length` rows of which `height` are in sight.
    pub fn from(self, at: usize, length: usize, height: usize) -> usize {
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

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Plain(KeyCode),
    Ctrl(char),
}

use Action::*;
use Key::{Ctrl, Plain};
use Motion::{First, HalfPages, Last, Rows};

const fn key(character: char) -> Key {
    Plain(Char(character))
}

struct KeyGroup {
    keys: &'static [(Key, Action)],
    help: &'static str,
    /// The word in the footer, for the few keys that earn a place there.
    footer: &'static str,
}

const fn bind(
    keys: &'static [(Key, Action)],
    help: &'static str,
    footer: &'static str,
) -> KeyGroup {
    KeyGroup { keys, help, footer }
}

#[rustfmt::skip]
const BINDINGS: &[KeyGroup] = &[
    bind(&[(key('/'), Filter)], "filter: word 'exact ^start end$ !not", "filter"),
    bind(&[(key('n'), NextHit(1)), (key('N'), NextHit(-1))], "next, previous hit", ""),
    bind(&[(Ctrl('p'), Find)], "find a name, file or id in any pane", "find"),
    bind(&[(key('v'), NextView(1)), (key('V'), NextView(-1))], "next, previous view", "view"),
    bind(&[(key('f'), Function)], "the selected function's page", "function"),
    bind(&[(key('s'), Sort), (key('S'), Reverse)], "next sort column, reverse", "sort"),
    bind(&[(key('1'), Pane(0)), (key('2'), Pane(1)), (key('3'), Pane(2)), (key('4'), Pane(3)), (key('5'), Pane(4)),
           (key('6'), Pane(5))], "go to a pane", ""),
    bind(&[(key('['), NextPane(-1)), (key(']'), NextPane(1))], "previous, next pane", ""),
    bind(&[(Plain(Tab), Focus), (Plain(BackTab), Focus)], "focus the list or the details", "details"),
    bind(&[(Plain(Enter), Follow)], "follow a link, fold or zoom", ""),
    bind(&[(Plain(Esc), Back)], "clear the filter, or go back", ""),
    bind(&[(Plain(Up), Move(Rows(-1))), (Plain(Down), Move(Rows(1))), (key('k'), Move(Rows(-1))),
           (key('j'), Move(Rows(1)))], "move", ""),
    bind(&[(Plain(Left), Close), (Plain(Right), Open), (key('h'), Close), (key('l'), Open)], "close, open", ""),
    bind(&[(key('g'), Move(First)), (key('G'), Move(Last)), (Plain(Home), Move(First)), (Plain(End), Move(Last))],
         "first, last row", ""),
    bind(&[(Plain(PageUp), Move(HalfPages(-2))), (Plain(PageDown), Move(HalfPages(2))), (Ctrl('u'), Move(HalfPages(-1))),
           (Ctrl('d'), Move(HalfPages(1)))], "a page, half a page", ""),
    bind(&[(key('*'), OpenSubtree), (key('E'), OpenAll), (key('C'), CloseAll)], "open the subtree, open all, close all", ""),
    bind(&[(key('y'), Copy)], "copy the name, or the line in the details", "copy"),
    bind(&[(key('e'), Edit)], "open the source in $EDITOR", ""),
    bind(&[(key('x'), Export)], "export this view to a file", "export"),
    bind(&[(key('r'), Reload), (Ctrl('g'), Stop)], "reload the inputs, stop a reload or an export", ""),
    bind(&[(key('?'), Help)], "this help", ""),
    bind(&[(key('q'), Quit), (Ctrl('c'), Abort), (Ctrl('z'), Suspend)], "quit, quit at once, suspend", ""),
];

pub fn action(event: KeyEvent, commands: &[Binding]) -> Option<Action> {
    let pressed = match event.code {
        Char(character) if event.modifiers.contains(KeyModifiers::CONTROL) => Ctrl(character),
        code => Plain(code),
    };
    let bound = BINDINGS
        .iter()
        .flat_map(|binding| binding.keys)
        .find(|(key, _)| *key == pressed);
    bound.map(|&(_, action)| action).or_else(|| {
        commands
            .iter()
            .position(|command| key(command.shortcut.key) == pressed)
            .map(Action::Command)
    })
}

fn spell(key: Key) -> String {
    match key {
        Ctrl(character) => format!("^{}", character.to_ascii_uppercase()),
        Plain(Char(' ')) => "Space".into(),
        Plain(Char(character)) => character.into(),
        Plain(Up) => "↑".into(),
        Plain(Down) => "↓".into(),
        Plain(Left) => "←".into(),
        Plain(Right) => "→".into(),
        Plain(PageUp) => "PgUp".into(),
        Plain(PageDown) => "PgDn".into(),
        Plain(BackTab) => "⇧Tab".into(),
        Plain(code) => format!("{code:?}"),
    }
}

/// Keys and what they do; the view's own come first.
pub fn help(commands: &[Binding]) -> Vec<(String, &'static str)> {
    let spell_all = |binding: &KeyGroup| {
        binding
            .keys
            .iter()
            .map(|&(key, _)| spell(key))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let own = commands
        .iter()
        .map(|command| (spell(key(command.shortcut.key)), command.shortcut.help));
    own.chain(
        BINDINGS
            .iter()
            .map(|binding| (spell_all(binding), binding.help)),
    )
    .collect()
}

/// In order of importance, since a narrow footer drops the last.
pub fn footer(commands: &[Binding]) -> Vec<(String, &'static str)> {
    let shown = BINDINGS.iter().filter(|binding| !binding.footer.is_empty());
    let mut hints: Vec<_> = shown
        .map(|binding| (spell(binding.keys[0].0), binding.footer))
        .collect();
    hints.splice(
        3..3,
        commands
            .iter()
            .map(|command| (spell(key(command.shortcut.key)), command.shortcut.label)),
    );
    hints
}
