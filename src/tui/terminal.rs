//! The terminal, which is taken for the explorer and given back whatever happens.

use std::io::{self, BufWriter, Stdout};
use std::sync::mpsc::Sender;

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste};
use crossterm::style::Print;
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use ratatui::{Frame, Terminal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::keyboard::BACKGROUND_QUESTION;
use super::message::Message;
use crate::view::write;

/// Clicks and the wheel only. crossterm's own command also reports every movement, which would keep us awake.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";

/// Large enough that a frame is written at once, and so does not tear.
const OUTPUT_BUFFER: usize = 64 << 10;
/// The status that Rust itself gives a panic.
const PANIC_STATUS: i32 = 101;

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

    /// The answer, if the terminal gives one, arrives among the keys. Nothing waits for it.
    pub fn ask_for_background(&self) -> io::Result<()> {
        execute!(io::stdout(), Print(BACKGROUND_QUESTION))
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
