//! The explorer without a terminal, for tests and benchmarks.

use std::sync::mpsc::{self, Receiver};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;

use super::app::App;
use super::message::Message;
use super::theme::ColourDepth;
use crate::workspace::Request;

/// An explorer that is given its keys by a program, and draws into memory.
pub struct Explorer {
    pub(super) app: App,
    pub(super) messages: Receiver<Message>,
}

impl Explorer {
    /// Returns once everything is loaded.
    pub(crate) fn new(request: Request, width: u16, height: u16) -> Self {
        let (sender, messages) = mpsc::channel();
        let area = Rect::new(0, 0, width, height);
        let mut explorer = Explorer {
            app: App::new(request, sender, area, ColourDepth::TrueColour),
            messages,
        };
        explorer.send(Vec::new());
        explorer
    }

    /// Delivers the events, and then the results of tasks until none is running.
    pub(super) fn send(&mut self, events: Vec<Event>) -> &mut Self {
        self.app.receive(Message::Events(events));
        while self.app.is_busy()
            && let Ok(message) = self.messages.recv()
        {
            self.app.receive(message);
        }
        self
    }

    /// Types the keys all at once, as a fast typist would, and waits for the result.
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        self.send(key_events(keys))
    }

    pub(super) fn buffer(&self) -> Buffer {
        let backend = TestBackend::new(self.app.area.width, self.app.area.height);
        let Ok(mut terminal) = Terminal::new(backend);
        let Ok(frame) = terminal.draw(|frame| super::draw::draw(frame, &self.app));
        frame.buffer.clone()
    }

    /// The text on the screen, without blanks at the ends of lines.
    pub fn screen(&self) -> String {
        let buffer = self.buffer();
        let mut screen = String::new();
        for cells in buffer.content.chunks(usize::from(buffer.area.width).max(1)) {
            let line: String = cells.iter().map(Cell::symbol).collect();
            screen.push_str(line.trim_end());
            screen.push('\n');
        }
        screen
    }
}

/// An event for each character. Control characters stand for their keys, as in a terminal.
pub(super) fn key_events(keys: &str) -> Vec<Event> {
    keys.chars().map(key_event).map(Event::Key).collect()
}

fn key_event(character: char) -> KeyEvent {
    match character {
        '\n' => KeyCode::Enter.into(),
        '\t' => KeyCode::Tab.into(),
        '\x1b' => KeyCode::Esc.into(),
        '\x01'..='\x1a' => {
            let letter = char::from(b'a' + character as u8 - 1);
            KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)
        }
        _ => KeyCode::Char(character).into(),
    }
}
