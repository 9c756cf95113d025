//! What passes between the stand-in and wavecast, over a Unix socket.
//!
//! The stand-in sends a call: its arguments as words, and the function's name. wavecast reads and writes the
//! program's memory itself, and answers with orders, of which the last ends the call.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The variable of the environment that has the socket's path.
pub const SOCKET: &str = "WAVECAST_SOCKET";

/// The six that are passed in registers, and then the first on the stack.
pub const ARGUMENTS: usize = 16;
/// The name is padded with zeros.
pub const CALL_BYTES: usize = 256;
/// The first call of a process. Its argument is the process that it is a fork of, or 0.
pub const HELLO: &str = "hello";

/// An order has its kind, so many words, and the length of the bytes that follow.
pub const WORDS: usize = 4;
pub const ORDER_BYTES: usize = 8 * (WORDS + 2);

/// Return the first word. If the second is 1, that is also the thread's last error.
pub const RETURN: u64 = 0;
/// Print the bytes to the program's stdout, or its stderr if the first word is 1.
pub const PRINT: u64 = 1;
/// Map the file whose path follows, at an address, for a length, and from an offset.
pub const MAP: u64 = 2;
/// Before returning, call the function that is the first word with the other three.
pub const CALL_BACK: u64 = 3;
/// Abort, as a program does whose kernel faults.
pub const ABORT: u64 = 4;

/// A socket that does not block. Waking a core that sleeps takes longer than most calls do, so each side
/// keeps looking for so long before it waits.
pub struct Line<'a>(pub &'a UnixStream);
const EAGERNESS: Duration = Duration::from_micros(100);
/// On a busy machine, a thread that yields loses its core for at least so long, and one that waits gets it
/// back at once. So many transfers are then made without looking first.
const TIME_SLICE: Duration = Duration::from_micros(700);
const PATIENT_TRANSFERS: u32 = 500;
static PATIENCE: AtomicU32 = AtomicU32::new(0);

impl Line<'_> {
    fn eagerly(
        &self,
        mut attempt: impl FnMut(&UnixStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let started = Instant::now();
        let is_patient =
            (PATIENCE.fetch_update(Relaxed, Relaxed, |own| own.checked_sub(1))).is_ok();
        loop {
            match attempt(self.0) {
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
            if is_patient || started.elapsed() > EAGERNESS {
                break;
            }
            std::thread::yield_now();
            if started.elapsed() > TIME_SLICE {
                PATIENCE.store(PATIENT_TRANSFERS, Relaxed);
            }
        }
        self.0.set_nonblocking(false)?;
        let outcome = attempt(self.0);
        self.0.set_nonblocking(true).and(outcome)
    }
}

impl Read for Line<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.eagerly(|mut socket| socket.read(bytes))
    }
}

impl Write for Line<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.eagerly(|mut socket| socket.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
