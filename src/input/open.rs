//! Reads one file into memory. Files are read, never mapped: a build may truncate one under us.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use rayon::prelude::*;

use super::{Fault, Input, Limits, Origin, text};

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
const HEAD: u64 = 4096;
const PIECE: usize = 4 << 20;

pub struct Opened {
    path: String,
    text: String,
    bytes: Vec<u8>,
    limits: Limits,
    /// Set when a compressed stream broke off; what came before it is kept.
    pub damage: Option<String>,
}

/// `is_wanted` sees the first bytes and claims the binary formats. Other binary files are not read further.
pub fn open(
    origin: &Origin,
    limits: Limits,
    is_wanted: impl Fn(&[u8]) -> bool,
) -> Result<Opened, Fault> {
    let (mut reader, size): (Box<dyn Read>, u64) = match origin {
        Origin::File(path) => {
            let file = File::open(path).map_err(describe)?;
            let size = file.metadata().map_or(0, |metadata| metadata.len());
            (Box::new(file), size)
        }
        Origin::BuiltIn(_, bytes) => (Box::new(*bytes), 0),
        Origin::Stdin(kept) => {
            if kept.get().is_none() {
                let mut bytes = Vec::new();
                io::stdin()
                    .take(limits.size.saturating_add(1))
                    .read_to_end(&mut bytes)
                    .map_err(describe)?;
                kept.get_or_init_serially(|| bytes);
            }
            (Box::new(kept.get().map_or(&[][..], Vec::as_slice)), 0)
        }
    };
    let mut bytes = Vec::new();
    reader
        .by_ref()
        .take(HEAD)
        .read_to_end(&mut bytes)
        .map_err(describe)?;
    let compressed = bytes.starts_with(GZIP) || bytes.starts_with(ZSTD);
    if compressed {
        let is_gzip = bytes.starts_with(GZIP);
        let whole = io::Cursor::new(std::mem::take(&mut bytes)).chain(reader);
        reader = if is_gzip {
            Box::new(flate2::read::MultiGzDecoder::new(whole))
        } else {
            Box::new(zstd::Decoder::new(whole).map_err(describe)?)
        };
    }
    let mut outcome = reader
        .by_ref()
        .take(HEAD - bytes.len() as u64)
        .read_to_end(&mut bytes);
    let is_binary = is_wanted(&bytes);
    // A log may hold a stray NUL from some program's output.
    let zeros = memchr::memchr_iter(0, &bytes).count();
    let is_text = || {
        zeros * 64 < bytes.len()
            && str::from_utf8(&bytes)
                .err()
                .is_none_or(|error| error.error_len().is_none())
    };
    if !is_binary && zeros > 0 && !is_text() && encoding_rs::Encoding::for_bom(&bytes).is_none() {
        return Ok(Opened {
            path: origin.label(),
            text: String::new(),
            bytes,
            limits,
            damage: None,
        });
    }
    let too_large = || {
        Fault::file(format!(
            "larger than {} bytes; raise the limit with --max-size",
            limits.size
        ))
    };
    if size > limits.size {
        return Err(too_large());
    }
    if outcome.is_ok() {
        bytes
            .try_reserve_exact(size as usize)
            .map_err(|_| Fault::file("too large for the memory available"))?;
        outcome = match origin
            .file()
            .filter(|_| !compressed && size > 2 * PIECE as u64)
        {
            Some(path) => {
                drop(std::mem::take(&mut bytes));
                bytes = vec![0; size as usize];
                read_in_pieces(path, &mut bytes).map(|()| 0)
            }
            None => reader
                .take(limits.size.saturating_add(1))
                .read_to_end(&mut bytes),
        };
    }
    if bytes.len() as u64 > limits.size {
        return Err(too_large());
    }
    let damage = match outcome {
        Ok(_) => None,
        Err(error) if compressed && error.kind() != io::ErrorKind::OutOfMemory => {
            let message = format!("the compressed data is cut off or damaged ({error})");
            if bytes.is_empty() {
                return Err(Fault::file(message));
            }
            Some(message)
        }
        Err(error) => return Err(describe(error)),
    };
    let (text, bytes) = if is_binary {
        (String::new(), bytes)
    } else {
        (text::clean(bytes, limits)?, Vec::new())
    };
    Ok(Opened {
        path: origin.label(),
        text,
        bytes,
        limits,
        damage,
    })
}

/// Most of the time of reading a large file goes to mapping fresh pages, which cores can do side by side.
fn read_in_pieces(path: &Path, bytes: &mut [u8]) -> io::Result<()> {
    let file = File::open(path)?;
    bytes
        .par_chunks_mut(PIECE)
        .enumerate()
        .try_for_each(|(index, piece)| file.read_exact_at(piece, (index * PIECE) as u64))
}

fn describe(error: io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::NotFound => Fault::file("no such file or directory"),
        io::ErrorKind::UnexpectedEof => Fault::file("it shrank while it was being read"),
        _ => Fault::file(format!("cannot be read: {error}")),
    }
}

impl Opened {
    pub fn whole(&self) -> Input<'_> {
        Input {
            path: &self.path,
            text: &self.text,
            bytes: &self.bytes,
            limits: self.limits,
        }
    }

    pub fn sections(&self) -> Vec<text::Section<'_>> {
        text::sections(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_truncated_under_us_is_an_error_and_no_crash() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), vec![b'a'; 3 * PIECE]).unwrap();
        let truncate = |_: &[u8]| file.as_file().set_len(PIECE as u64).is_err();
        let fault = open(
            &Origin::File(file.path().into()),
            Limits::default(),
            truncate,
        )
        .err()
        .unwrap();
        assert_eq!(fault.note.message, "it shrank while it was being read");
    }
}
