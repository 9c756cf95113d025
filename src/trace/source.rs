//! The bytes of a file, a gzipped file or standard input, within the limit on size.

use super::binaries::Binary;
use crate::files::check_input;
use crate::{Error, Result};
use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most bytes in one file, once unpacked.
const MAX_BYTES: u64 = 16 << 30;
/// Past `ALWAYS_UNPACKED` bytes, a gzipped file may unpack to this many times its size.
const MAX_RATIO: u64 = 250;
const ALWAYS_UNPACKED: u64 = 32 << 20;

const GZIP: &[u8] = b"\x1f\x8b";
const SQLITE: &[u8] = b"SQLite format 3\0";
/// The bytes that tell one kind of content from another.
const SIGNATURE_BYTES: usize = 4096;
/// The bytes that tell a text's format. A program may print much before its profiler does.
const HEAD_BYTES: usize = 1 << 20;

/// Told how many bytes of the file, as it is stored, have been read.
pub(super) type Progress = Box<dyn Fn(u64)>;

type Head = Arc<[u8]>;

/// An open input. It can be read only once.
pub(super) struct Source {
    /// What messages call it.
    pub name: Arc<str>,
    pub bytes: Box<dyn Read>,
    /// The first of those bytes.
    pub head: Head,
    pub content: Content,
    /// Whether the file at its path holds these very bytes, and can be opened again.
    pub is_plain_file: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Text,
    Json,
    Database,
    Binary(Binary),
}

impl Content {
    fn of(name: &str, head: &[u8]) -> Self {
        let head = &head[..head.len().min(SIGNATURE_BYTES)];
        match Binary::of(name, head) {
            _ if head.starts_with(SQLITE) => Self::Database,
            Some(kind) => Self::Binary(kind),
            None if starts_as_json(head) => Self::Json,
            None => Self::Text,
        }
    }
}

/// Whether a path is `-`, which stands for standard input.
pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub(crate) fn source_name(path: &Path) -> Arc<str> {
    match is_stdin(path) {
        true => "standard input".into(),
        false => path.display().to_string().into(),
    }
}

impl Source {
    pub fn open(path: &Path, progress: Progress) -> Result<Self> {
        check_input(match is_stdin(path) {
            true => Path::new("/dev/stdin"),
            false => path,
        })?;
        let name = source_name(path);
        Self::unpack(path, name.clone(), progress).map_err(|cause| Error::in_file(&*name, cause))
    }

    fn unpack(path: &Path, name: Arc<str>, progress: Progress) -> io::Result<Self> {
        let (stored, is_file): (Box<dyn Read>, bool) = if is_stdin(path) {
            (Box::new(io::stdin()), false)
        } else {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            check_size(metadata.len())?;
            (Box::new(file), metadata.is_file())
        };
        let packed = Arc::new(AtomicU64::new(0));
        let stored_so_far = packed.clone();
        let stored = Metered::boxed(stored, move |done| {
            stored_so_far.store(done, Relaxed);
            crate::interrupt::check();
            progress(done);
            check_size(done)
        });
        let (head, mut bytes) = peek(stored, GZIP.len())?;
        let is_gzip = *head == *GZIP;
        if is_gzip {
            bytes = Metered::boxed(MultiGzDecoder::new(bytes), move |done| {
                if done > ALWAYS_UNPACKED.max(MAX_RATIO * packed.load(Relaxed)) {
                    return Err(io::Error::other(format!(
                        "unpacks past the limit of {MAX_RATIO} times its size; \
                         if it is a real profile, unpack it first"
                    )));
                }
                check_size(done)
            });
        }
        let (head, bytes) = peek(bytes, HEAD_BYTES)?;
        Ok(Self {
            content: Content::of(&name, &head),
            name,
            bytes,
            head,
            is_plain_file: is_file && !is_gzip,
        })
    }
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_BYTES {
        let cause = format!("larger than the limit of {} GiB", MAX_BYTES >> 30);
        return Err(io::Error::other(cause));
    }
    Ok(())
}

/// Looks at the first bytes, and gives the reader back whole.
fn peek(mut reader: Box<dyn Read>, count: usize) -> io::Result<(Head, Box<dyn Read>)> {
    let mut head = Vec::new();
    let rest = match reader.by_ref().take(count as u64).read_to_end(&mut head) {
        Ok(_) => reader,
        Err(cause) if head.is_empty() && cause.kind() != io::ErrorKind::UnexpectedEof => {
            return Err(cause);
        }
        // What there is of a damaged file still tells what it is, and its reader meets the same end.
        Err(cause) => Box::new(Failing(cause)),
    };
    let head = Head::from(head);
    Ok((head.clone(), Box::new(Cursor::new(head).chain(rest))))
}

struct Failing(io::Error);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::new(self.0.kind(), self.0.to_string()))
    }
}

/// A title above a table may start with a bracket too, but no key or second bracket follows that.
fn starts_as_json(head: &[u8]) -> bool {
    let mut marks = head.iter().filter(|byte| byte.is_ascii_graphic());
    matches!(
        (marks.next(), marks.next()),
        (
            Some(b'{' | b'['),
            None | Some(b'"' | b'{' | b'[' | b'}' | b']')
        )
    )
}

/// A reader that shows its running total to a check, which may stop it.
struct Metered<R, F> {
    inner: R,
    done: u64,
    check: F,
}

impl<R: Read + 'static, F: Fn(u64) -> io::Result<()> + 'static> Metered<R, F> {
    fn boxed(inner: R, check: F) -> Box<dyn Read> {
        let done = 0;
        Box::new(Self { inner, done, check })
    }
}

impl<R: Read, F: Fn(u64) -> io::Result<()>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.done += count as u64;
        (self.check)(self.done)?;
        Ok(count)
    }
}
