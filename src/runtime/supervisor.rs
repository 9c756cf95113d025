//! Starts a program, serves each of its processes on a thread, and ends them all.

use super::modules::Registry;
use super::process::Process;
use super::profiler::{Profiler, Progress};
use super::session::{Activity, Session};
use super::stand_in::StandIn;
use super::stand_in::protocol::HELLO;
use super::status::{Answer, Failure};
use crate::device::Device;
use crate::files::{check_input, on_path};
use crate::{Error, Result, interrupt, interruptible};
use elf::abi::{EM_AMDGPU, PT_INTERP};
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rustc_hash::FxHashMap;
use std::ffi::OsString;
use std::fs::File;
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How often the program is looked at, in milliseconds.
const PERIOD: u8 = 5;
/// The time that a program has to end by itself.
const GRACE: Duration = Duration::from_millis(500);
const FIRST_PROGRESS: Duration = Duration::from_secs(3);
const LATER_PROGRESS: Duration = Duration::from_secs(10);
const SET_USER_OR_GROUP: u32 = 0o6000;

pub(crate) struct Settings<'a> {
    /// The program and its arguments.
    pub command: &'a [OsString],
    pub device: &'a Device,
    pub will_execute: bool,
    pub progress: &'a dyn Fn(&Progress),
}

/// How a program has ended.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Ending {
    /// By itself, with this status.
    Exited(u8),
    /// On the signal of this number. A kernel that faults aborts its program.
    Signalled(u8),
    /// wavecast was interrupted, and has ended it.
    Interrupted,
    /// It has asked for something that wavecast cannot do.
    Refused(Error),
}

pub(crate) struct Outcome<P> {
    pub ending: Ending,
    /// One for each process that has used HIP, in the order of their first calls.
    pub profilers: Vec<P>,
    /// What each kernel has done that aborted its process.
    pub faults: Vec<String>,
}

/// What the threads share.
#[derive(Default)]
struct Shared {
    activity: Activity,
    must_stop: Arc<AtomicBool>,
    /// By process.
    registries: Mutex<FxHashMap<u64, Arc<Mutex<Registry>>>>,
    faults: Mutex<Vec<String>>,
    refusal: Mutex<Option<Error>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn run<P: Profiler>(
    settings: &Settings<'_>,
    new_profiler: impl Fn() -> P,
) -> Result<Outcome<P>> {
    let (name, arguments) =
        (settings.command.split_first()).ok_or_else(|| Error::invalid("name a program to run"))?;
    let stand_in = StandIn::new().map_err(|cause| {
        Error::in_file(
            std::env::temp_dir(),
            format!("cannot hold the stand-in for HIP's runtime: {cause}"),
        )
    })?;
    let mut command = Command::new(program(name.as_ref())?);
    stand_in.attach(command.arg0(name).args(arguments));
    let mut child =
        (command.spawn()).map_err(|cause| Error::in_file(name, format!("cannot run: {cause}")))?;
    let (shared, started, mut next_progress) = (&Shared::default(), Instant::now(), FIRST_PROGRESS);
    let target = (settings.device, settings.will_execute);
    let (ending, profilers) = std::thread::scope(|scope| {
        let (mut sockets, mut threads) = (Vec::new(), Vec::new());
        let ending = loop {
            let status = child.try_wait().ok().flatten();
            if interrupt::is_raised() || status.is_some() && interrupt::is_raised_by_now() {
                break Ending::Interrupted;
            }
            if let Some(cause) = lock(&shared.refusal).take() {
                break Ending::Refused(cause);
            }
            match status.map(|status| (status.code(), status.signal())) {
                Some((Some(code), _)) => break Ending::Exited(code as u8),
                Some((_, signal)) => break Ending::Signalled(signal.unwrap_or(0) as u8),
                None => {}
            }
            if started.elapsed() > next_progress {
                (settings.progress)(&shared.activity.progress(started.elapsed()));
                next_progress += LATER_PROGRESS;
            }
            let listener = PollFd::new(stand_in.listener.as_fd(), PollFlags::POLLIN);
            if poll(&mut [listener], PERIOD) == Ok(1)
                && let Ok((socket, _)) = stand_in.listener.accept()
            {
                let (socket, mut profiler) = (Arc::new(socket), new_profiler());
                sockets.push(Arc::downgrade(&socket));
                threads.push(scope.spawn(move || {
                    let must_stop = shared.must_stop.clone();
                    interruptible(
                        move || must_stop.load(Relaxed),
                        || shared.serve(socket, target, &mut profiler),
                    );
                    profiler
                }));
            }
        };
        shared.must_stop.store(true, Relaxed);
        if ending == Ending::Interrupted && matches!(child.try_wait(), Ok(None)) {
            _ = kill(Pid::from_raw(child.id() as i32), Signal::SIGINT);
        }
        // A process that is hung up on ends at its next call.
        for socket in sockets.iter().filter_map(std::sync::Weak::upgrade) {
            _ = socket.shutdown(Shutdown::Both);
        }
        end(&mut child);
        let joined = threads.into_iter().map(|thread| thread.join());
        (
            ending,
            joined
                .map(|own| own.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect(),
        )
    });
    let faults = std::mem::take(&mut *lock(&shared.faults));
    Ok(Outcome {
        ending,
        profilers,
        faults,
    })
}

fn end(child: &mut Child) {
    let started = Instant::now();
    while matches!(child.try_wait(), Ok(None)) {
        if started.elapsed() > GRACE {
            _ = child.kill();
        }
        std::thread::sleep(Duration::from_millis(PERIOD.into()));
    }
}

/// The file that a shell would run, unless it could not be given the stand-in.
fn program(name: &Path) -> Result<PathBuf> {
    let path = match name.components().count() {
        1 => on_path(name).ok_or_else(|| {
            let hint = name
                .is_file()
                .then(|| format!("; write ./{} for the one here", name.display()));
            Error::in_file(
                name,
                format!(
                    "no program of that name is on the PATH{}",
                    hint.unwrap_or_default()
                ),
            )
        })?,
        _ => name.to_owned(),
    };
    check_input(&path)?;
    let about = path
        .metadata()
        .map_err(|cause| Error::in_file(name, cause))?;
    let elf = File::open(&path).ok().filter(|_| about.is_file());
    let elf =
        elf.and_then(|file| elf::ElfStream::<elf::endian::AnyEndian, _>::open_stream(file).ok());
    let cause = match elf {
        _ if about.is_file() && about.mode() & SET_USER_OR_GROUP != 0 => {
            "is setuid or setgid, so the loader would ignore wavecast's stand-in for HIP's runtime: run a plain copy of it"
        }
        Some(elf) if elf.ehdr.e_machine == EM_AMDGPU => {
            "is a code object and no program: give it to `wavecast predict`"
        }
        Some(elf) if elf.segments().iter().all(|own| own.p_type != PT_INTERP) => {
            "is statically linked, or no program, so it cannot load wavecast's stand-in for HIP's runtime: link it without -static"
        }
        _ => return Ok(path),
    };
    Err(Error::in_file(name, cause))
}

impl Activity {
    fn progress(&self, elapsed: Duration) -> Progress {
        let ended = self.ended.load(Relaxed) as f64;
        let running = lock(&self.running).clone();
        Progress {
            elapsed,
            launches: self.launches.load(Relaxed),
            kernel: running.map(|(function, count)| {
                (
                    crate::names::readable(function.name()),
                    ended / count as f64,
                )
            }),
        }
    }
}

impl Shared {
    /// The process is hung up on as this returns.
    fn serve(
        &self,
        socket: Arc<std::os::unix::net::UnixStream>,
        target: (&Device, bool),
        profiler: &mut dyn Profiler,
    ) {
        let Ok(process) = Process::new(socket) else {
            return;
        };
        match self.converse(&process, target, profiler) {
            Err(Failure::Fault(fault)) => {
                lock(&self.faults).push(fault);
                process.abort();
            }
            Err(Failure::Refusal(cause)) => _ = lock(&self.refusal).get_or_insert(cause),
            _ => {}
        }
    }

    fn converse(
        &self,
        process: &Process,
        target: (&Device, bool),
        profiler: &mut dyn Profiler,
    ) -> Answer {
        let Some(hello) = process.next_call().filter(|call| call.name() == HELLO) else {
            return Ok(());
        };
        let mut session = Session::new(process, target, profiler, &self.activity)?;
        let mut registries = lock(&self.registries);
        if let Some(inherited) = registries.get(&hello.words()[0]) {
            session.modules.registry().clone_from(&lock(inherited));
        }
        registries.insert(process.id(), session.modules.registry.clone());
        drop(registries);
        std::iter::from_fn(|| process.next_call()).try_for_each(|call| session.answer(&call))
    }
}
