//! The explorer. One thread owns the state and sleeps until a message arrives; all slow work happens elsewhere.

mod actions;
mod app;
mod bookmark;
mod dashboard;
mod draw;
#[cfg(any(test, feature = "bench"))]
pub mod driver;
mod effects;
mod export;
mod finder;
mod flame;
mod history;
mod keyboard;
mod keys;
mod layout;
mod message;
mod mode;
mod mouse;
mod navigation;
mod outline;
mod palette;
mod reload;
mod saved_outline;
mod source;
mod tab;
mod tasks;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod trial;
mod typing;
mod update;

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use self::app::App;
use self::effects::Effect;
use self::keyboard::Keyboard;
use self::message::Message;
use self::terminal::Screen;
use self::theme::{Background, ColourDepth};
use crate::workspace::{Request, Workspace};

/// Most tasks end within this, and waiting for them saves drawing a frame that would only flicker.
const GRACE: Duration = Duration::from_millis(8);
/// How often progress is redrawn. Nothing ticks while the explorer is idle.
const TICK: Duration = Duration::from_millis(80);
/// A terminal that has not said what its background is within this time will not.
const ANSWER_TIME: Duration = Duration::from_millis(200);

/// Returns what was loaded when the user left, if loading had finished.
pub fn explore(request: Request) -> io::Result<Option<Arc<Workspace>>> {
    let (sender, messages) = mpsc::channel();
    terminal::forward_signals(sender.clone())?;
    let mut screen = Screen::enter()?;
    let keyboard = Keyboard::start(sender.clone())?;
    let mut app = App::new(
        request,
        sender,
        screen.area()?,
        ColourDepth::of_environment(),
    );
    let ending = run(&mut app, &mut screen, &keyboard, &messages);
    // Giving back a terminal that has been closed may end the process, so this comes first.
    app.stop_compilers();
    drop(screen);
    if let Ending::Signal(signal) = ending? {
        signal_hook::low_level::emulate_default_handler(signal)?;
        return Ok(None);
    }
    Ok(app.workspace)
}

/// Why the explorer ends.
enum Ending {
    Quit,
    Signal(i32),
}

fn run(
    app: &mut App,
    screen: &mut Screen,
    keyboard: &Keyboard,
    messages: &Receiver<Message>,
) -> io::Result<Ending> {
    let mut answer_due = None;
    if app.theme.has_colours() && app.theme.background == Background::Unknown {
        screen.ask_for_background()?;
        answer_due = Some(Instant::now() + ANSWER_TIME);
    }
    loop {
        screen.draw(|frame| draw::draw(frame, app))?;
        let until_redraw = if app.is_busy() { TICK } else { Duration::MAX };
        let mut next = match messages.recv_timeout(until_redraw) {
            Err(RecvTimeoutError::Disconnected) => return Ok(Ending::Quit),
            received => received.ok(),
        };
        while let Some(message) = next {
            let from_keyboard = matches!(message, Message::Events(_));
            if let Message::Signal(signal) = message {
                return Ok(Ending::Signal(signal));
            }
            if let Message::Background(_) = message {
                answer_due = None;
            }
            app.receive(message);
            if app.effects.contains(&Effect::Quit) {
                if let Some(due) = answer_due {
                    await_answer(messages, keyboard, due);
                }
                return Ok(Ending::Quit);
            }
            // An effect may lend the terminal out, so it must wait until the reader of keys has paused.
            if from_keyboard {
                perform_effects(app, screen);
                keyboard.resume();
            } else if !app.effects.is_empty() {
                keyboard.interrupt()?;
            }
            let grace = if app.is_busy() { GRACE } else { Duration::ZERO };
            next = messages.recv_timeout(grace).ok();
        }
    }
}

/// Waits for an answer that may still be on its way, since the shell would otherwise take it for typing.
fn await_answer(messages: &Receiver<Message>, keyboard: &Keyboard, due: Instant) {
    while let Some(left) = due.checked_duration_since(Instant::now()) {
        keyboard.resume();
        if let Ok(Message::Background(_)) | Err(_) = messages.recv_timeout(left) {
            return;
        }
    }
}

fn perform_effects(app: &mut App, screen: &mut Screen) {
    for effect in std::mem::take(&mut app.effects) {
        let is_edit = matches!(effect, Effect::Edit { .. });
        match effects::perform(effect, screen) {
            Ok(()) if is_edit => app.reread_source(),
            Ok(()) => {}
            Err(error) => app.complain(error),
        }
    }
}
