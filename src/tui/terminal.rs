//! The terminal, which is taken for the explorer and given back whatever happens.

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
use crate::view::write;

/// Clicks and the wheel only. crossterm's own command also reports every movement, which would keep us awake.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";

/// Large enough that a frame is written at once, and so does not tear.
const OUTPUT_BUFFER: usize = 64 << 10;
/// The status that Rust itself gives a panic.
const PANIC_STATUS: i32 = 101;
/// A flood of events is handed over in batches of this size, so that frames are drawn in between.
const LARGEST_BATCH: usize = 256;
/// With no time at all, crossterm does not look at what it has already parsed.
const SHORTEST_POLL: Duration = Duration::from_micros(100);

/// The terminal, in raw mode and on its alternate screen until this is dropped.
pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
}

impl Screen {
    pub fn enter() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // A panic in a job would otherwise leave the explorer running on a terminal that it no longer holds.
            std::process::exit(PANIC_STATUS);
        }));
        let screen = Screen {
            terminal: new_terminal()?,
        };
        take()?;
        Ok(screen)
    }

    pub fn area(&self) -> io::Result<Rect> {
        Ok(self.terminal.size()?.into())
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(draw)?;
        Ok(())
    }

    /// Lends the terminal to the shell or an editor.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        give_back();
        let outcome = borrower();
        take()?;
        // A new terminal remembers no earlier frame, so it draws everything.
        self.terminal = new_terminal()?;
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
        OUTPUT_BUFFER,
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
    let hang_ups = messages.clone();
    write::when_output_closes(move || {
        // This fails only when the explorer has ended already.
        let _ = hang_ups.send(Message::Signal(SIGHUP));
    });
    std::thread::spawn(move || {
        signals
            .forever()
            .try_for_each(|signal| messages.send(Message::Signal(signal)))
    });
    Ok(())
}

/// The thread that reads keys. It pauses after each batch, so that it never steals input from an editor.
pub struct Keyboard {
    resume: Sender<()>,
}

impl Keyboard {
    pub fn resume(&self) {
        // The reader is gone only once the terminal is.
        let _ = self.resume.send(());
    }
}

/// Makes the reader deliver a batch, and so pause: it takes the signal for a change of size.
pub fn interrupt_keyboard() -> io::Result<()> {
    signal_hook::low_level::raise(signal_hook::consts::SIGWINCH)
}

pub fn forward_events(messages: Sender<Message>) -> Keyboard {
    let (resume, resumed) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            let message = match read_batch() {
                Ok(events) => Message::Events(events),
                // The terminal is gone.
                Err(_) => Message::Signal(SIGHUP),
            };
            if messages.send(message).is_err() || resumed.recv().is_err() {
                return;
            }
        }
    });
    Keyboard { resume }
}

/// Waits for an event, and returns it with those that have arrived behind it.
fn read_batch() -> io::Result<Vec<event::Event>> {
    let mut events = vec![event::read()?];
    while events.len() < LARGEST_BATCH && event::poll(SHORTEST_POLL)? {
        events.push(event::read()?);
    }
    Ok(events)
}
