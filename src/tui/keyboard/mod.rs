//! The thread that reads what the terminal sends.

mod decode;

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use crossterm::event::Event;
use filedescriptor::{POLLIN, poll, pollfd};
use signal_hook::consts::{SIGHUP, SIGWINCH};

pub use self::decode::BACKGROUND_QUESTION;
use self::decode::{Decoder, Received};
use super::message::Message;

/// A flood of keys is handed over in batches of this many bytes, so that frames are drawn in between.
const LARGEST_BATCH: usize = 1024;
/// An `ESC` that nothing follows for this long is the key.
const ESCAPE_PAUSE: Duration = Duration::from_millis(10);

/// The reader of keys. It pauses after each batch, so that it never steals input from an editor.
pub struct Keyboard {
    resume: Sender<()>,
}

impl Keyboard {
    /// Starts sending what is typed to `messages`.
    pub fn start(messages: Sender<Message>) -> io::Result<Self> {
        let mut reader = Reader::open()?;
        let (resume, resumed) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(batch) = reader.read_batch() {
                if deliver(batch, &messages).is_none() || resumed.recv().is_err() {
                    return;
                }
            }
            // The terminal is gone, and the explorer may be too.
            let _ = messages.send(Message::Signal(SIGHUP));
        });
        Ok(Keyboard { resume })
    }

    pub fn resume(&self) {
        // The reader is gone only once the terminal is.
        let _ = self.resume.send(());
    }

    /// Makes the reader deliver a batch, and so pause: it takes the signal for a change of size.
    pub fn interrupt(&self) -> io::Result<()> {
        signal_hook::low_level::raise(SIGWINCH)
    }
}

/// Sends a batch to the explorer. `None` means that it has ended.
fn deliver(batch: Vec<Received>, messages: &Sender<Message>) -> Option<()> {
    let mut events = Vec::new();
    for received in batch {
        match received {
            Received::Event(event) => events.push(event),
            Received::Background(kind) => messages.send(Message::Background(kind)).ok()?,
        }
    }
    messages.send(Message::Events(events)).ok()
}

/// The terminal's input, and the signals that its size has changed.
struct Reader {
    terminal: File,
    resizes: UnixStream,
    decoder: Decoder,
}

impl Reader {
    fn open() -> io::Result<Self> {
        let (resizes, signalled) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(SIGWINCH, signalled)?;
        // Our own standard input may be a pipe.
        let terminal = if io::IsTerminal::is_terminal(&io::stdin()) {
            io::stdin().as_fd().try_clone_to_owned()?.into()
        } else {
            File::open("/dev/tty")?
        };
        Ok(Reader {
            terminal,
            resizes,
            decoder: Decoder::default(),
        })
    }

    /// Waits until there is something to deliver.
    fn read_batch(&mut self) -> io::Result<Vec<Received>> {
        let mut bytes = [0; LARGEST_BATCH];
        let mut batch = Vec::new();
        while batch.is_empty() {
            let mut watched = [readable(&self.terminal), readable(&self.resizes)];
            let patience = self.decoder.is_undecided().then_some(ESCAPE_PAUSE);
            let ready = match poll(&mut watched, patience) {
                Ok(ready) => ready,
                Err(filedescriptor::Error::Poll(error) | filedescriptor::Error::Io(error))
                    if error.kind() == io::ErrorKind::Interrupted =>
                {
                    continue;
                }
                Err(error) => return Err(io::Error::other(error)),
            };
            let [typed, resized] = watched;
            if typed.revents != 0 {
                match self.terminal.read(&mut bytes)? {
                    0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                    length => self.decoder.push(&bytes[..length]),
                }
            }
            batch = self.decoder.take(ready == 0);
            if resized.revents != 0 && self.resizes.read(&mut bytes)? > 0 {
                let (width, height) = crossterm::terminal::size()?;
                batch.push(Received::Event(Event::Resize(width, height)));
            }
        }
        Ok(batch)
    }
}

fn readable(file: &impl AsRawFd) -> pollfd {
    pollfd {
        fd: file.as_raw_fd(),
        events: POLLIN,
        revents: 0,
    }
}
