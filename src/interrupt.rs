//! Stopping work from outside, as on Ctrl-C in a program that must go on.
//!
//! Long loops call `check`, which unwinds to [`interruptible`] without a panic message. So no
//! caller can take an interrupt for a fault of the input, and no cache can keep one.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::{Cell, RefCell};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::{Child, ExitStatus};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

/// How often the program is asked.
const PERIOD: Duration = Duration::from_millis(50);

/// Takes whether to ask even if the last time was within the period.
type Watch = Rc<dyn Fn(bool) -> bool>;

thread_local! {
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// The pools that have no work. Nothing waits for the lock, which a fork may have left taken.
static IDLE: Mutex<Vec<WorkerPool>> = Mutex::new(Vec::new());

struct Interrupted;

/// Runs `work`, or gives `None` soon after `is_interrupted` holds. That is asked on this thread
/// alone, about twenty times a second. It needs a build in which panics unwind.
///
/// ```
/// use wavecast::device::Device;
/// use wavecast::input::{Options, Workload};
/// use wavecast::study::{Axis, Sweep};
///
/// let options = Options::default().device(Device::shipped("mi210")?);
/// let workload = Workload::open("laplacian", &options)?;
/// let hours = Sweep::over([Axis::new("pitch", 512..100_000)])?;
/// assert!(wavecast::interruptible(|| true, || hours.run(workload)).is_none());
/// # Ok::<(), wavecast::Error>(())
/// ```
pub fn interruptible<T>(
    is_interrupted: impl Fn() -> bool + 'static,
    work: impl FnOnce() -> T,
) -> Option<T> {
    let asked = Cell::new(Instant::now());
    let watch = move |is_urgent| {
        (is_urgent || asked.get().elapsed() >= PERIOD) && {
            asked.set(Instant::now());
            is_interrupted()
        }
    };
    let outer = WATCH.replace(Some(Rc::new(watch)));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    WATCH.set(outer);
    match outcome {
        Ok(result) => Some(result),
        Err(cause) if cause.is::<Interrupted>() => None,
        Err(panic) => resume_unwind(panic),
    }
}

/// Leaves the work, if it has been interrupted.
#[inline]
pub(crate) fn check() {
    if is_raised() {
        resume_unwind(Box::new(Interrupted));
    }
}

/// Whether it has, for work that ends in its own way.
#[inline]
pub(crate) fn is_raised() -> bool {
    ask(false)
}

/// The same without delay, for when another program has ended that the interrupt may have reached too.
#[cfg(runs_programs)]
pub(crate) fn is_raised_by_now() -> bool {
    ask(true)
}

#[inline]
fn ask(is_urgent: bool) -> bool {
    let watch = WATCH.with_borrow(Option::clone);
    watch.is_some_and(|watch| watch(is_urgent))
}

/// Waits for another program, and ends it on an interrupt or once it has run for so long.
pub(crate) fn wait_for(mut child: Child, limit: Duration) -> io::Result<ExitStatus> {
    let started = Instant::now();
    while started.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if is_raised() {
            child.kill().and_then(|()| child.wait()).ok();
            resume_unwind(Box::new(Interrupted));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    child.wait()?;
    let cause = format!("it runs past the limit of {} seconds", limit.as_secs());
    Err(io::Error::other(cause))
}

/// Runs work that uses rayon. A thread that waits for rayon hears nothing, so an interruptible one
/// hands the work to threads of its own, and passes the interrupt on to them.
pub(crate) fn on_all_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let is_watching = WATCH.with_borrow(Option::is_some) && rayon::current_thread_index().is_none();
    let Some(workers) = is_watching.then(WorkerPool::hire).flatten() else {
        return work();
    };
    let (sender, receiver) = mpsc::channel();
    let outcome = workers.pool.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(work)))));
        loop {
            match receiver.recv_timeout(PERIOD) {
                Ok(outcome) => return outcome,
                Err(_) if workers.must_stop.load(Relaxed) => {}
                Err(_) => workers.must_stop.store(is_raised(), Relaxed),
            }
        }
    });
    let was_stopped = workers.must_stop.swap(false, Relaxed);
    if let Ok(mut idle) = IDLE.try_lock() {
        idle.push(workers);
    }
    match outcome {
        Ok(result) if !was_stopped => result,
        Ok(_) => resume_unwind(Box::new(Interrupted)),
        Err(cause) => resume_unwind(cause),
    }
}

/// The threads that work for one interruptible thread at a time.
struct WorkerPool {
    pool: ThreadPool,
    must_stop: Arc<AtomicBool>,
    /// A child that was forked, as Python's `multiprocessing` does, has none of them.
    process: u32,
}

impl WorkerPool {
    fn hire() -> Option<Self> {
        let process = std::process::id();
        match IDLE.try_lock().ok().and_then(|mut idle| idle.pop()) {
            Some(workers) if workers.process == process => return Some(workers),
            absent => std::mem::forget(absent),
        }
        let must_stop = Arc::new(AtomicBool::new(false));
        let shared = must_stop.clone();
        let listen = move |_| {
            let must_stop = shared.clone();
            WATCH.set(Some(Rc::new(move |_| must_stop.load(Relaxed))));
        };
        Some(Self {
            pool: ThreadPoolBuilder::new()
                .start_handler(listen)
                .build()
                .ok()?,
            must_stop,
            process,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rayon::prelude::*;

    #[test]
    fn an_interrupt_reaches_every_core_and_leaves_the_next_work_alone() {
        let endless = || {
            (0..64).into_par_iter().for_each(|_| {
                loop {
                    check();
                }
            })
        };
        assert_eq!(interruptible(|| true, || on_all_cores(endless)), None);
        let sum = || (1..=4).into_par_iter().inspect(|_| check()).sum();
        assert_eq!(interruptible(|| false, || on_all_cores(sum)), Some(10));
    }

    #[test]
    #[cfg(unix)]
    fn another_program_is_ended_by_an_interrupt_and_at_its_limit() {
        let sleep = || {
            std::process::Command::new("sleep")
                .arg("600")
                .spawn()
                .unwrap()
        };
        assert!(interruptible(|| true, || wait_for(sleep(), Duration::MAX)).is_none());
        let fault = wait_for(sleep(), Duration::ZERO).unwrap_err();
        assert_eq!(fault.to_string(), "it runs past the limit of 0 seconds");
    }

    #[test]
    #[should_panic = "a bug"]
    fn a_panic_is_no_interrupt() {
        interruptible(|| false, || on_all_cores(|| panic!("a bug")));
    }
}
