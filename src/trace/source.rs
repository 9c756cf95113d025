//! The bytes of a file, a gzipped file or standard input, within the limit on size.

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

/// Told how many bytes of the file, as it is stored, have been read.
pub(super) type Progress = Box<dyn Fn(u64)>;

/// An open input. It can be read only once.
pub(super) struct Source {
    /// What messages call it.
    pub name: Arc<str>,
    pub bytes: Box<dyn Read>,
    pub is_database: bool,
    /// Whether the file at its path holds these very bytes, and can be opened again.
    pub is_plain_file: bool,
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
            progress(done);
            check_size(done)
        });
        let (is_gzip, mut bytes) = starts_with(stored, GZIP)?;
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
        let (is_database, bytes) = starts_with(bytes, SQLITE)?;
        Ok(Self {
            name,
            bytes,
            is_database,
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
fn starts_with(mut reader: Box<dyn Read>, magic: &[u8]) -> io::Result<(bool, Box<dyn Read>)> {
    let mut head = Vec::new();
    let mut start = reader.by_ref().take(magic.len() as u64);
    start.read_to_end(&mut head)?;
    Ok((head == magic, Box::new(Cursor::new(head).chain(reader))))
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
