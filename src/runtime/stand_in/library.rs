//! The library that a program loads in place of `libamdhip64`. It passes each call on to wavecast.
//!
//! This is a crate of its own, which `build.rs` compiles, and the only `unsafe` code of the project.
//!
//! SAFETY of every `no_mangle`: the names are HIP's, and taking that library's place is the purpose. Each
//! signature reads its arguments where the C one has them under the System V ABI.

#![deny(clippy::undocumented_unsafe_blocks)]

mod half;
mod protocol;

use protocol::*;
use std::cell::{Cell, RefCell};
use std::ffi::{OsStr, c_int, c_void};
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, PoisonError};

const READ_AND_WRITE: c_int = 3;
const SHARED_AT_FREE_ADDRESS: c_int = 0x1 | 0x10_0000;
const MISSING_CONFIGURATION: u32 = 52;

// SAFETY: these are the C library's own declarations.
unsafe extern "C" {
    static stdout: *mut c_void;
    static stderr: *mut c_void;
    fn fwrite(bytes: *const u8, size: usize, count: usize, file: *mut c_void) -> usize;
    fn fflush(file: *mut c_void) -> c_int;
    fn mmap(at: u64, bytes: u64, rights: c_int, flags: c_int, file: c_int, offset: u64) -> u64;
    safe fn _exit(status: c_int) -> !;
}

/// The socket, and the process that has opened it.
static CONNECTION: Mutex<Option<(UnixStream, u32)>> = Mutex::new(None);

/// The grid, the workgroup, the dynamic LDS and the stream between `<<<` and `>>>`.
type Configuration = (Dim3, Dim3, u64, u64);

#[repr(C)]
pub struct Dim3([u32; 3]);

// Neither has a destructor, since programs call HIP as they exit.
thread_local! {
    static LAST_ERROR: Cell<u32> = const { Cell::new(0) };
    static CONFIGURATIONS: ManuallyDrop<RefCell<Vec<Configuration>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

fn call(name: &str, arguments: &[u64]) -> u64 {
    let mut callback = None;
    let value = exchange(name, arguments, &mut callback).unwrap_or_else(|cause| {
        // wavecast hangs up to stop the program, and then says why itself.
        use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
        if !matches!(cause.kind(), BrokenPipe | ConnectionReset | UnexpectedEof) {
            _ = writeln!(
                io::stderr(),
                "error: {name}: cannot work with wavecast: {cause}"
            );
        }
        flush();
        _exit(2)
    });
    if let Some([function, a, b, c]) = callback {
        // SAFETY: the program has given this as a C function of up to three integers or pointers, and
        // wavecast has checked that it is not null. One of fewer ignores the other registers.
        let function: extern "C" fn(u64, u64, u64) = unsafe { std::mem::transmute(function) };
        function(a, b, c);
    }
    value
}

fn exchange(name: &str, arguments: &[u64], callback: &mut Option<[u64; WORDS]>) -> io::Result<u64> {
    let (mut connection, process) = (
        CONNECTION.lock().unwrap_or_else(PoisonError::into_inner),
        std::process::id(),
    );
    let socket = match &mut *connection {
        Some((socket, owner)) if *owner == process => socket,
        inherited => {
            let path =
                std::env::var_os(SOCKET).ok_or(io::Error::other("its socket is not named"))?;
            let socket = UnixStream::connect(path)?;
            socket.set_nonblocking(true)?;
            send(
                &socket,
                HELLO,
                &[inherited.as_ref().map_or(0, |own| own.1.into())],
            )?;
            &mut inherited.insert((socket, process)).0
        }
    };
    send(socket, name, arguments)?;
    loop {
        let mut order = [0; ORDER_BYTES];
        Line(socket).read_exact(&mut order)?;
        let [kind, words @ .., length]: [u64; WORDS + 2] =
            std::array::from_fn(|at| u64::from_le_bytes(order.as_chunks().0[at]));
        let mut bytes = vec![0; length as usize];
        Line(socket).read_exact(&mut bytes)?;
        match kind {
            RETURN => {
                LAST_ERROR.set(if words[1] == 1 {
                    words[0] as u32
                } else {
                    LAST_ERROR.get()
                });
                return Ok(words[0]);
            }
            PRINT => print(&bytes, words[0] == 1),
            MAP => map(OsStr::from_bytes(&bytes), words)?,
            CALL_BACK => *callback = Some(words),
            ABORT => {
                flush();
                std::process::abort()
            }
            _ => return Err(io::Error::other("it gives an unknown order")),
        }
    }
}

fn send(socket: &UnixStream, name: &str, arguments: &[u64]) -> io::Result<()> {
    let mut call = [0; CALL_BYTES];
    let (words, text) = call.split_at_mut(8 * ARGUMENTS);
    for (word, argument) in words.as_chunks_mut().0.iter_mut().zip(arguments) {
        *word = argument.to_le_bytes();
    }
    text[..name.len()].copy_from_slice(name.as_bytes());
    Line(socket).write_all(&call)
}

/// Through the program's own buffers, so that the text keeps its place among the host's.
fn print(text: &[u8], is_error: bool) {
    // SAFETY: the pointer and the length are those of one slice, and the streams are the C library's.
    unsafe {
        fwrite(
            text.as_ptr(),
            1,
            text.len(),
            if is_error { stderr } else { stdout },
        )
    };
}

fn flush() {
    // SAFETY: the stream is the C library's.
    unsafe { fflush(stdout) };
}

fn map(path: &OsStr, [address, bytes, offset, _]: [u64; WORDS]) -> io::Result<()> {
    let file = std::fs::File::options().read(true).write(true).open(path)?;
    // SAFETY: with these flags it fails where anything is mapped already, so it changes no memory in use.
    let mapped = unsafe {
        mmap(
            address,
            bytes,
            READ_AND_WRITE,
            SHARED_AT_FREE_ADDRESS,
            file.as_raw_fd(),
            offset,
        )
    };
    (mapped == address)
        .then_some(())
        .ok_or_else(io::Error::last_os_error)
}

/// Each takes more words than its function has. The others are whatever lies in unused registers and in
/// the caller's frame, and wavecast does not look at them.
macro_rules! pass_on {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, g: u64, h: u64,
            i: u64, j: u64, k: u64, l: u64, m: u64, n: u64, o: u64, p: u64,
        ) -> u64 {
            call(stringify!($name), &[a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p])
        }
    )*};
}

include!(concat!(env!("OUT_DIR"), "/functions.rs"));

// What follows belongs to a thread, or is too quick to be worth a message.

#[unsafe(no_mangle)]
extern "C" fn __hipPushCallConfiguration(
    grid: Dim3,
    workgroup: Dim3,
    lds: u64,
    stream: u64,
) -> u32 {
    CONFIGURATIONS.with(|all| all.borrow_mut().push((grid, workgroup, lds, stream)));
    0
}

#[unsafe(no_mangle)]
extern "C" fn __hipPopCallConfiguration(
    grid: &mut Dim3,
    workgroup: &mut Dim3,
    lds: &mut u64,
    stream: &mut u64,
) -> u32 {
    let Some(configuration) = CONFIGURATIONS.with(|all| all.borrow_mut().pop()) else {
        return MISSING_CONFIGURATION;
    };
    (*grid, *workgroup, *lds, *stream) = configuration;
    0
}

#[unsafe(no_mangle)]
extern "C" fn hipGetLastError() -> u32 {
    LAST_ERROR.take()
}

#[unsafe(no_mangle)]
extern "C" fn hipExtGetLastError() -> u32 {
    LAST_ERROR.take()
}

#[unsafe(no_mangle)]
extern "C" fn hipPeekAtLastError() -> u32 {
    LAST_ERROR.get()
}

#[unsafe(no_mangle)]
extern "C" fn __gnu_h2f_ieee(bits: u16) -> f32 {
    half::widen(bits)
}

#[unsafe(no_mangle)]
extern "C" fn __gnu_f2h_ieee(value: f32) -> u16 {
    half::narrow(value)
}
