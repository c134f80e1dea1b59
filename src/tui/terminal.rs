//! Takes the terminal, and gives it back whatever happens.

use std::io::{self, BufWriter, Stdout};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use crossterm::event::{self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste};
use crossterm::style::Print;
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use ratatui::{Frame, Terminal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::message::Message;

/// Clicks and the wheel only. crossterm's own command also reports every movement, which would keep us awake.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";

pub struct Screen(Terminal<CrosstermBackend<BufWriter<Stdout>>>);

impl Screen {
    pub fn enter() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // A panic in a job would otherwise leave the explorer running on a terminal that it no longer holds.
            std::process::exit(101);
        }));
        let screen = Screen(new_terminal()?);
        take()?;
        Ok(screen)
    }

    pub fn area(&self) -> io::Result<Rect> {
        Ok(self.0.size()?.into())
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.0.draw(draw).map(drop)
    }

    /// Lends the terminal to the shell or an editor.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        give_back();
        let outcome = borrower();
        take()?;
        // A new terminal remembers no earlier frame, so it draws everything.
        self.0 = new_terminal()?;
        outcome
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn new_terminal() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
        1 << 16,
        io::stdout(),
    )))
}

fn take() -> io::Result<()> {
    enable_raw_mode()?;
    let clear = crossterm::terminal::Clear(crossterm::terminal::ClearType::All);
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        clear,
        EnableBracketedPaste,
        Print(MOUSE_ON)
    )
}

fn give_back() {
    // After a hang-up there is no terminal left to restore, and nobody to tell.
    let _ = execute!(
        io::stdout(),
        DisableMouseCapture,
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = disable_raw_mode();
}

pub fn forward_signals(messages: Sender<Message>) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::spawn(move || {
        signals
            .forever()
            .try_for_each(|signal| messages.send(Message::Signal(signal)))
    });
    Ok(())
}

/// The thread that reads keys. It pauses after each batch, so that it never steals input from an editor.
pub struct Keyboard(Sender<()>);

impl Keyboard {
    pub fn resume(&self) {
        // The reader is gone only once the terminal is.
        let _ = self.0.send(());
    }
}

/// Makes the reader deliver a batch, and so pause: it takes the signal for a change of size.
pub fn interrupt_keyboard() -> io::Result<()> {
    signal_hook::low_level::raise(signal_hook::consts::SIGWINCH)
}

pub fn forward_events(messages: Sender<Message>) -> Keyboard {
    let (resume, resumed) = mpsc::channel();
    let read_batch = || -> io::Result<Message> {
        let mut events = vec![event::read()?];
        // With no time at all, crossterm does not look at what it has already parsed.
        while events.len() < 256 && event::poll(Duration::from_micros(100))? {
            events.push(event::read()?);
        }
        Ok(Message::Events(events))
    };
    std::thread::spawn(move || {
        while messages
            .send(read_batch().unwrap_or(Message::Signal(SIGHUP)))
            .is_ok()
            && resumed.recv().is_ok()
        {}
    });
    Keyboard(resume)
}
