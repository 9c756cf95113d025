//! One process of the program: its calls, the orders that answer them, and its own memory.

use super::stand_in::protocol::*;
use super::stand_in::shared_path;
use super::status::{Answer, Status, require};
use crate::Error;
use crate::kernel::compiled::Output;
use nix::errno::Errno;
use nix::sys::socket::{getsockopt, sockopt::PeerCredentials};
use nix::sys::uio::{RemoteIoVec, process_vm_readv, process_vm_writev};
use nix::unistd::Pid;
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;

/// The longest name of a kernel or a file.
const MAX_STRING_BYTES: u64 = 1 << 20;
/// The most pieces that Linux moves in one call.
const MOST_PIECES: usize = 1024;

pub(super) struct Call([u8; CALL_BYTES]);

impl Call {
    /// The variants for a default stream of each thread's own are like the others here.
    pub fn name(&self) -> &str {
        let name = self.0[8 * ARGUMENTS..].split(|&byte| byte == 0).next();
        let name = str::from_utf8(name.unwrap_or_default()).unwrap_or_default();
        name.trim_end_matches("_spt")
    }

    /// The upper half of a word that holds 32 bits means nothing.
    pub fn words(&self) -> Words {
        std::array::from_fn(|at| u64::from_le_bytes(self.0.as_chunks().0[at]))
    }
}

pub(super) type Words = [u64; ARGUMENTS];

pub(super) struct Process {
    socket: Arc<UnixStream>,
    id: Pid,
}

impl Process {
    pub fn new(socket: Arc<UnixStream>) -> io::Result<Self> {
        let id = Pid::from_raw(getsockopt(&socket, PeerCredentials)?.pid());
        socket.set_nonblocking(true)?;
        Ok(Self { socket, id })
    }

    pub fn id(&self) -> u64 {
        self.id.as_raw() as u64
    }

    /// `None` once it has ended.
    pub fn next_call(&self) -> Option<Call> {
        let mut call = [0; CALL_BYTES];
        Line(&self.socket)
            .read_exact(&mut call)
            .ok()
            .map(|()| Call(call))
    }

    /// A process that has ended takes none, and makes no further call.
    fn order(&self, kind: u64, words: [u64; WORDS], bytes: &[u8]) {
        let head = [kind].into_iter().chain(words).chain([bytes.len() as u64]);
        let mut order = Vec::with_capacity(ORDER_BYTES + bytes.len());
        order.extend(head.flat_map(u64::to_le_bytes));
        order.extend(bytes);
        _ = Line(&self.socket).write_all(&order);
    }

    pub fn give_back(&self, value: u64, is_last_error: bool) {
        self.order(RETURN, [value, is_last_error.into(), 0, 0], &[]);
    }

    pub fn print(&self, output: Output, text: &[u8]) {
        self.order(PRINT, [(output == Output::Stderr).into(), 0, 0, 0], text);
    }

    pub fn map(&self, file: &File, address: u64, offsets: std::ops::Range<u64>) {
        let words = [
            address + offsets.start,
            offsets.end - offsets.start,
            offsets.start,
            0,
        ];
        self.order(MAP, words, shared_path(file).as_os_str().as_bytes());
    }

    pub fn call_back(&self, function: u64, [a, b, c]: [u64; 3]) -> Answer {
        require(function != 0, Status::InvalidValue)?;
        self.order(CALL_BACK, [function, a, b, c], &[]);
        Ok(())
    }

    pub fn abort(&self) {
        self.order(ABORT, [0; WORDS], &[]);
    }

    /// Fills a buffer from some pieces of its memory, each an address and a length.
    pub fn gather(&self, pieces: &[(u64, usize)], mut buffer: &mut [u8]) -> Answer {
        for pieces in pieces.chunks(MOST_PIECES) {
            let pieces = Vec::from_iter(
                pieces
                    .iter()
                    .map(|&(address, bytes)| remote(address, bytes)),
            );
            let wanted = pieces.iter().map(|own| own.len).sum();
            let (now, later) = buffer.split_at_mut(wanted);
            let read = moved(process_vm_readv(
                self.id,
                &mut [IoSliceMut::new(now)],
                &pieces,
            ))?;
            require(read == wanted, Status::InvalidValue)?;
            buffer = later;
        }
        Ok(())
    }

    pub fn read(&self, address: u64, buffer: &mut [u8]) -> Answer {
        self.gather(&[(address, buffer.len())], buffer)
    }

    /// Fewer bytes where its memory ends sooner.
    pub fn read_up_to(&self, address: u64, most: u64) -> Answer<Vec<u8>> {
        let mut bytes = vec![0; most as usize];
        let piece = [remote(address, bytes.len())];
        let read = moved(process_vm_readv(
            self.id,
            &mut [IoSliceMut::new(&mut bytes)],
            &piece,
        ))?;
        bytes.truncate(read);
        Ok(bytes)
    }

    pub fn words(&self, address: u64, count: usize) -> Answer<Vec<u64>> {
        let mut bytes = vec![0; 8 * count];
        self.read(address, &mut bytes)?;
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u64::from_le_bytes)
            .collect())
    }

    pub fn word(&self, address: u64) -> Answer<u64> {
        Ok(self.words(address, 1)?[0])
    }

    /// The bytes of a C string.
    pub fn string(&self, address: u64) -> Answer<Vec<u8>> {
        for most in [256, MAX_STRING_BYTES] {
            let mut bytes = self.read_up_to(address, most)?;
            if let Some(end) = memchr::memchr(0, &bytes) {
                bytes.truncate(end);
                return Ok(bytes);
            }
        }
        Err(Status::InvalidValue.into())
    }

    pub fn name(&self, address: u64) -> Answer<String> {
        Ok(String::from_utf8_lossy(&self.string(address)?).into_owned())
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Answer {
        let piece = [remote(address, bytes.len())];
        let written = moved(process_vm_writev(self.id, &[IoSlice::new(bytes)], &piece))?;
        require(written == bytes.len(), Status::InvalidValue)
    }

    /// A pointer or a size.
    pub fn set_word(&self, address: u64, value: u64) -> Answer {
        self.write(address, &value.to_le_bytes())
    }

    pub fn set_int(&self, address: u64, value: u32) -> Answer {
        self.write(address, &value.to_le_bytes())
    }

    /// A file as it names it.
    pub fn path(&self, name: &std::path::Path) -> PathBuf {
        PathBuf::from(format!("/proc/{}/cwd", self.id)).join(name)
    }

    /// Its program and its libraries, each with addresses that it is mapped at.
    pub fn files(&self) -> Vec<(std::ops::Range<u64>, PathBuf)> {
        let maps = std::fs::read(format!("/proc/{}/maps", self.id)).unwrap_or_default();
        let file = |line: &str| {
            let (start, end) = line.split_once(' ')?.0.split_once('-')?;
            let [start, end] = [start, end].map(|own| u64::from_str_radix(own, 16).ok());
            Some((start?..end?, line[line.find('/')?..].into()))
        };
        String::from_utf8_lossy(&maps)
            .lines()
            .filter_map(file)
            .collect()
    }
}

fn remote(address: u64, bytes: usize) -> RemoteIoVec {
    RemoteIoVec {
        base: address as usize,
        len: bytes,
    }
}

/// A pointer that leads nowhere moves no bytes.
fn moved(outcome: nix::Result<usize>) -> Answer<usize> {
    match outcome {
        Err(Errno::EFAULT | Errno::EINVAL | Errno::ESRCH) => Ok(0),
        other => other.map_err(|cause| {
            let hint = "wavecast needs the right that a debugger has to its own children";
            Error::invalid(format!(
                "cannot reach the program's memory: {cause}; {hint}"
            ))
            .into()
        }),
    }
}
