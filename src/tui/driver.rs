//! The explorer without a terminal, for tests and benchmarks.

use std::sync::mpsc::{self, Receiver};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::app::App;
use super::message::Message;
use crate::workspace::Request;

pub struct Explorer {
    pub(super) app: App,
    messages: Receiver<Message>,
}

impl Explorer {
    /// Returns once everything is loaded.
    pub(crate) fn new(request: Request, width: u16, height: u16) -> Self {
        let (sender, messages) = mpsc::channel();
        let mut explorer = Explorer {
            app: App::new(request, sender, Rect::new(0, 0, width, height)),
            messages,
        };
        explorer.send(Vec::new());
        explorer
    }

    pub(super) fn send(&mut self, events: Vec<Event>) -> &mut Self {
        self.app.receive(Message::Events(events));
        while let Some(message) = self
            .app
            .is_busy()
            .then(|| self.messages.recv().ok())
            .flatten()
        {
            self.app.receive(message);
        }
        self
    }

    /// All at once, as a fast typist would, and waits for the result. Control characters stand for their keys.
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        let key = |character: char| match character {
            '\n' => KeyEvent::from(KeyCode::Enter),
            '\t' => KeyCode::Tab.into(),
            '\x1b' => KeyCode::Esc.into(),
            '\x01'..='\x1a' => KeyEvent::new(
                KeyCode::Char((character as u8 + 96).into()),
                KeyModifiers::CONTROL,
            ),
            _ => KeyCode::Char(character).into(),
        };
        self.send(keys.chars().map(key).map(Event::Key).collect())
    }

    pub(super) fn buffer(&self) -> Buffer {
        let Ok(mut terminal) =
            Terminal::new(TestBackend::new(self.app.area.width, self.app.area.height));
        let Ok(frame) = terminal.draw(|frame| super::draw::draw(frame, &self.app));
        frame.buffer.clone()
    }

    pub fn screen(&self) -> String {
        let buffer = self.buffer();
        let line = |cells: &[ratatui::buffer::Cell]| {
            cells
                .iter()
                .map(|cell| cell.symbol())
                .collect::<String>()
                .trim_end()
                .to_owned()
                + "\n"
        };
        buffer
            .content
            .chunks(usize::from(buffer.area.width).max(1))
            .map(line)
            .collect()
    }
}
