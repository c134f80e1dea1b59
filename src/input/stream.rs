//! The reading of an input's bytes, which are decompressed on the way if they are gzip or zstd.
//!
//! Files are read and never mapped, because a build may truncate one under us.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use rayon::prelude::*;

use super::limits::Limits;
use super::log::Fault;
use super::origin::Origin;
use super::universal;
use crate::lazy::Lazy;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
/// How many bytes are read to find out what kind of file an input is.
const HEAD_LENGTH: u64 = 4096;
/// How many bytes of a large file one thread reads at a time.
pub const PIECE_LENGTH: usize = 4 << 20;
/// The size above which a file is worth reading in parallel.
const LARGE_FILE_SIZE: u64 = 2 * PIECE_LENGTH as u64;

/// An input whose head has been read, so that the caller can decide whether to read the rest.
pub struct InputStream<'a> {
    pub(super) origin: &'a Origin,
    pub(super) limits: Limits,
    /// Yields what follows `bytes`.
    reader: Box<dyn Read + 'a>,
    /// The size of the file on disk, or 0 if that is not known.
    pub(super) file_size: u64,
    is_compressed: bool,
    /// The part that is read of a universal file.
    slice: Option<universal::Chosen>,
    /// What has been read so far, after decompression.
    bytes: Vec<u8>,
    /// The error that ended the reading. It is kept for later, since the bytes before it may still be of use.
    error: Option<io::Error>,
}

/// All that could be read of an input, after decompression.
pub struct InputBytes {
    pub bytes: Vec<u8>,
    /// A warning for the user, if the compressed data broke off after `bytes`.
    pub damage: Option<String>,
}

impl<'a> InputStream<'a> {
    /// Opens an input and reads its head.
    pub fn open(origin: &'a Origin, limits: Limits) -> Result<Self, Fault> {
        Self::try_open(origin, limits).map_err(io_fault)
    }

    fn try_open(origin: &'a Origin, limits: Limits) -> io::Result<Self> {
        let mut file_size = 0;
        let mut reader: Box<dyn Read> = match origin {
            Origin::File(path) => {
                let file = File::open(path)?;
                let metadata = file.metadata()?;
                file_size = metadata.len();
                // Most files of a folder are small, and this spares each the system call that finds its end.
                let is_small = metadata.is_file() && (1..HEAD_LENGTH).contains(&file_size);
                Box::new(file.take(if is_small { file_size } else { u64::MAX }))
            }
            Origin::Member(member) => {
                file_size = member.size;
                member.reader()?
            }
            Origin::BuiltIn(_, bytes) => Box::new(*bytes),
            Origin::Stdin(kept) => Box::new(read_stdin_once(kept, limits)?),
        };
        let mut bytes = Vec::new();
        read_head(&mut reader, &mut bytes)?;

        let mut error = None;
        let compression = Compression::of(&bytes);
        if let Some(compression) = compression {
            // The decoder must see the head too, and then the head is read again from the decoder.
            let compressed_head = io::Cursor::new(std::mem::take(&mut bytes));
            reader = compression.decoder(compressed_head.chain(reader))?;
            error = read_head(&mut reader, &mut bytes).err();
        }
        let slice = universal::choose(&bytes, limits.slice);
        if let Some(slice) = &slice {
            let whole = io::Cursor::new(std::mem::take(&mut bytes)).chain(reader);
            reader = Box::new(universal::narrow(whole, &slice.bytes)?);
            file_size = file_size.min(slice.bytes.end - slice.bytes.start);
            error = read_head(&mut reader, &mut bytes).err();
        }
        Ok(InputStream {
            origin,
            limits,
            reader,
            file_size,
            is_compressed: compression.is_some(),
            slice,
            bytes,
            error,
        })
    }

    /// Whether its bytes are just those of its file.
    pub fn is_plain(&self) -> bool {
        !self.is_compressed && self.slice.is_none()
    }

    /// Whether its file is large enough to be worth reading in pieces.
    fn is_large(&self) -> bool {
        self.file_size > LARGE_FILE_SIZE
    }

    /// A warning for the user, if it is one of the slices of a universal file.
    pub fn warning(&self) -> Option<String> {
        self.slice.as_ref()?.warning.clone()
    }

    /// The first few thousand bytes.
    pub fn head(&self) -> &[u8] {
        &self.bytes
    }

    /// The first few thousand bytes, for a caller that wants no more.
    pub fn into_head(self) -> Vec<u8> {
        self.bytes
    }

    /// The whole input, for a reader that never holds it in memory.
    pub fn into_reader(self) -> impl Read + 'a {
        io::BufReader::new(BoundedReader {
            inner: io::Cursor::new(self.bytes).chain(self.reader),
            limit: self.limits.size,
            length: 0,
        })
    }

    /// Reads the rest of the input, and returns it with the head in front.
    pub fn read_all(mut self) -> Result<InputBytes, Fault> {
        self.check_size(self.file_size)?;
        // A head that is not full is all that there is.
        let has_more = self.bytes.len() as u64 >= HEAD_LENGTH;
        if has_more && self.error.is_none() {
            let reserved = self.bytes.try_reserve_exact(self.file_size as usize);
            if reserved.is_err() {
                return Err(Fault::file("too large for the memory available"));
            }
            self.error = self.read_rest().err();
        }
        self.check_size(self.bytes.len() as u64)?;

        let mut damage = None;
        if let Some(error) = self.error {
            if !self.is_compressed || error.kind() == io::ErrorKind::OutOfMemory {
                return Err(io_fault(error));
            }
            let message = format!("the compressed data is cut off or damaged ({error})");
            if self.bytes.is_empty() {
                return Err(Fault::file(message));
            }
            damage = Some(message);
        }
        Ok(InputBytes {
            bytes: self.bytes,
            damage,
        })
    }

    fn read_rest(&mut self) -> io::Result<()> {
        if let Some(path) = self.origin.file()
            && self.is_plain()
            && self.is_large()
        {
            // The reservation has shown that the memory is there. It is freed first, so that it is not held twice,
            // and replaced because a new zeroed buffer leaves the touching of its pages to the threads.
            self.bytes = Vec::new();
            self.bytes = vec![0; self.file_size as usize];
            return read_in_parallel(path, &mut self.bytes);
        }
        read_bounded(&mut self.reader, &mut self.bytes, self.limits)
    }

    fn check_size(&self, size: u64) -> Result<(), Fault> {
        let limit = self.limits.size;
        if size > limit {
            return Err(Fault::file(too_large(limit)));
        }
        Ok(())
    }
}

fn too_large(limit: u64) -> String {
    format!("larger than {limit} bytes; raise the limit with --max-size")
}

/// A reader that fails once it has given more bytes than the size limit allows.
struct BoundedReader<R> {
    inner: R,
    limit: u64,
    length: u64,
}

impl<R: Read> Read for BoundedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.length += count as u64;
        if self.length > self.limit {
            return Err(io::Error::other(too_large(self.limit)));
        }
        Ok(count)
    }
}

/// A compression format that is undone while reading.
#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// The format of a file that starts with `head`, if it is compressed.
    fn of(head: &[u8]) -> Option<Self> {
        if head.starts_with(GZIP_MAGIC) {
            Some(Compression::Gzip)
        } else if head.starts_with(ZSTD_MAGIC) {
            Some(Compression::Zstd)
        } else {
            None
        }
    }

    fn decoder<'a>(self, compressed: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        match self {
            Compression::Gzip => Ok(Box::new(flate2::read::MultiGzDecoder::new(compressed))),
            Compression::Zstd => Ok(Box::new(zstd::Decoder::new(compressed)?)),
        }
    }
}

/// The bytes of standard input. They are read into `kept` the first time, and taken from there ever after.
fn read_stdin_once(kept: &Lazy<Vec<u8>>, limits: Limits) -> io::Result<&[u8]> {
    // Two builds are loaded side by side, and must not each get a part.
    let mut stdin = io::stdin().lock();
    if let Some(bytes) = kept.get() {
        return Ok(bytes);
    }
    let mut bytes = Vec::new();
    read_bounded(&mut stdin, &mut bytes, limits)?;
    Ok(kept.get_or_init_serially(|| bytes))
}

fn read_head(reader: impl Read, bytes: &mut Vec<u8>) -> io::Result<()> {
    // Without room, the reading starts with 32 bytes and doubles, at a system call for each step.
    bytes.reserve(HEAD_LENGTH as usize);
    reader.take(HEAD_LENGTH).read_to_end(bytes)?;
    Ok(())
}

/// Appends all of `reader` to `bytes`, but stops one byte past the size limit, which shows that it is too large.
fn read_bounded(reader: impl Read, bytes: &mut Vec<u8>, limits: Limits) -> io::Result<()> {
    reader
        .take(limits.size.saturating_add(1))
        .read_to_end(bytes)?;
    Ok(())
}

/// Fills `bytes` from the start of a file.
///
/// Most of the time of reading a large file goes to mapping fresh pages, which cores can do side by side.
fn read_in_parallel(path: &Path, bytes: &mut [u8]) -> io::Result<()> {
    let file = File::open(path)?;
    bytes
        .par_chunks_mut(PIECE_LENGTH)
        .enumerate()
        .try_for_each(|(index, piece)| file.read_exact_at(piece, (index * PIECE_LENGTH) as u64))
}

/// An I/O error in the words that the user is shown.
fn io_fault(error: io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::NotFound => Fault::file("no such file or directory"),
        io::ErrorKind::UnexpectedEof => Fault::file("it shrank while it was being read"),
        _ => Fault::file(format!("cannot be read: {error}")),
    }
}
