//! Deals workgroups out to the cores, in order of dispatch.
//!
//! Workgroups meet only through atomics and through loads that pass the L1 by. Until it comes to one of
//! those, a workgroup runs beside any other. From there on it runs only when all earlier ones have ended.
//! So a launch without races gives the same results on any number of cores, float sums included, and a
//! look-back scan finds its predecessors done. This is the token of deterministic multithreading
//! (Devietti et al., 2009).
//!
//! A workgroup that waits for a later one is set aside, and stays resident. Those take turns whenever the
//! device is full and at the end, so a barrier across a grid that fits is passed.

use super::fault::{Cause, Fault};
use super::workgroup::{Pause, Worker, Workgroups};
use super::{Execution, Tally, Watcher};
use crate::interrupt;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hasher};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The instructions after which a launch is worth waking the other cores for.
const ALONE: u64 = 10_000;
/// The waves that are dealt out at once, as far as that leaves each core this many batches.
const BATCH_WAVES: u64 = 256;
const BATCHES: u64 = 64;
/// For each core, the workgroups that may be under way ahead of their turn.
const AHEAD: usize = 32;
/// The batches that may have ended ahead of it.
const MOST_OPEN: usize = 1 << 16;
/// How often a thread without work looks whether it has been interrupted.
const PATIENCE: Duration = Duration::from_millis(20);

const DEADLOCK: &str = "it waits for something that never comes. Workgroups can wait for each other only \
    if all fit on the device, and a kernel cannot wait for the host or for a later launch";

/// A batch of workgroups that has been dealt out.
enum Batch {
    Running,
    Suspended(Box<Workgroups>),
    Ended,
    Failed(Fault),
}

#[derive(Default)]
struct Queue {
    /// From the one whose turn it is.
    open: VecDeque<Batch>,
    /// How many came before those, and how many of those are suspended.
    retired: usize,
    suspended: usize,
    next_workgroup: u64,
    idle_threads: usize,
    fault: Option<Fault>,
}

struct Dispatcher<'a> {
    launch: &'a Execution<'a>,
    count: u64,
    batch: u64,
    queue: Mutex<Queue>,
    has_moved: Condvar,
    /// Only whoever has the turn touches these.
    waiting: Mutex<VecDeque<Box<Workgroups>>>,
    must_stop: AtomicBool,
}

/// Stops the other threads if one unwinds.
struct StopOnUnwind<'a>(&'a AtomicBool);

impl Drop for StopOnUnwind<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), Relaxed);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Execution<'_> {
    /// A watcher is told of every instruction, so it keeps the launch to one thread.
    pub(super) fn run(&self, watcher: Option<Watcher<'_>>) -> Result<Tally, Fault> {
        let launch = &self.program.info.launch;
        let (count, threads) = (launch.workgroup_count(), rayon::current_num_threads());
        let most = BATCH_WAVES / u64::from(launch.waves_per_workgroup());
        let dispatcher = Dispatcher {
            launch: self,
            count,
            batch: match self.code.needs_order {
                true => 1,
                false => (count / (BATCHES * threads as u64)).clamp(1, most.max(1)),
            },
            queue: Mutex::default(),
            has_moved: Condvar::new(),
            waiting: Mutex::default(),
            must_stop: AtomicBool::new(false),
        };
        let is_alone = watcher.is_some() || threads == 1 || count == 1;
        let mut worker = Worker::new(self, watcher);
        worker.share = if is_alone { u64::MAX } else { ALONE };
        let mut tallies = Vec::new();
        if !dispatcher.work(&mut worker) {
            let help = |_| {
                let mut worker = Worker::new(self, None);
                dispatcher.work(&mut worker);
                worker.into_tally()
            };
            let helpers = (0..threads).into_par_iter().with_max_len(1);
            tallies = interrupt::on_all_cores(|| helpers.map(help).collect());
        }
        if let Some(fault) = lock(&dispatcher.queue).fault.take() {
            return Err(fault);
        }
        dispatcher.resume_waiting(&mut worker, 0)?;
        Ok(tallies
            .into_iter()
            .fold(worker.into_tally(), |mut all, own: Tally| {
                all.instructions += own.instructions;
                all.written.extend(own.written);
                all
            }))
    }
}

impl Worker<'_, '_> {
    fn into_tally(self) -> Tally {
        Tally {
            instructions: self.executed,
            written: Vec::from_iter(self.global.written),
        }
    }
}

impl Dispatcher<'_> {
    /// Gives whether the launch has no more work, as opposed to the worker having had its share.
    fn work(&self, worker: &mut Worker<'_, '_>) -> bool {
        let _guard = StopOnUnwind(&self.must_stop);
        let (mut spare, mut queue) = (None::<Box<Workgroups>>, lock(&self.queue));
        loop {
            self.retire(&mut queue);
            let is_done = queue.open.is_empty() && queue.next_workgroup == self.count;
            if is_done || self.must_stop.load(Relaxed) {
                return true;
            }
            if worker.executed > worker.share {
                return false;
            }
            let Some((place, resumed)) = self.take(&mut queue) else {
                queue.idle_threads += 1;
                let woken = self.has_moved.wait_timeout(queue, PATIENCE);
                queue = woken.unwrap_or_else(PoisonError::into_inner).0;
                queue.idle_threads -= 1;
                interrupt::check();
                continue;
            };
            let (number, is_in_order) = (queue.retired + place, place == 0);
            drop(queue);
            let group = resumed.unwrap_or_else(|| {
                let (mut group, first) =
                    (spare.take().unwrap_or_default(), number as u64 * self.batch);
                group.numbers = first..(first + self.batch).min(self.count);
                worker.start(&mut group);
                group
            });
            let batch =
                (self.run(worker, group, is_in_order, &mut spare)).unwrap_or_else(Batch::Failed);
            queue = lock(&self.queue);
            queue.suspended += usize::from(matches!(batch, Batch::Suspended(_)));
            let place = number - queue.retired;
            queue.open[place] = batch;
        }
    }

    /// Passes the turn on. A fault is told when its turn comes, so that it is always the first.
    fn retire(&self, queue: &mut Queue) {
        let before = queue.retired;
        let is_over = |batch: &mut Batch| matches!(batch, Batch::Ended | Batch::Failed(_));
        while let Some(batch) = queue.open.pop_front_if(is_over) {
            queue.retired += 1;
            if let Batch::Failed(fault) = batch {
                queue.fault.get_or_insert(fault);
                self.must_stop.store(true, Relaxed);
            }
        }
        if queue.retired > before {
            let ended = (queue.retired as u64 * self.batch).min(self.count);
            self.launch.machine.ended.store(ended, Relaxed);
            if queue.idle_threads > 0 {
                self.has_moved.notify_all();
            }
        }
    }

    /// The place of a batch to run: the one whose turn it is, or else a new one.
    fn take(&self, queue: &mut Queue) -> Option<(usize, Option<Box<Workgroups>>)> {
        if let Some(first @ Batch::Suspended(_)) = queue.open.front_mut()
            && let Batch::Suspended(group) = std::mem::replace(first, Batch::Running)
        {
            queue.suspended -= 1;
            return Some((0, Some(group)));
        }
        let has_room =
            queue.suspended < AHEAD * rayon::current_num_threads() && queue.open.len() < MOST_OPEN;
        (has_room && queue.next_workgroup < self.count).then(|| {
            queue.next_workgroup = (queue.next_workgroup + self.batch).min(self.count);
            queue.open.push_back(Batch::Running);
            (queue.open.len() - 1, None)
        })
    }

    fn run(
        &self,
        worker: &mut Worker<'_, '_>,
        mut group: Box<Workgroups>,
        is_in_order: bool,
        spare: &mut Option<Box<Workgroups>>,
    ) -> Result<Batch, Fault> {
        match worker.run(&mut group, is_in_order, &self.must_stop)? {
            Pause::NeedsOrder | Pause::Preempted => return Ok(Batch::Suspended(group)),
            Pause::Ended => *spare = Some(group),
            Pause::Waits => {
                lock(&self.waiting).push_back(group);
                self.resume_waiting(worker, self.launch.machine.resident.max(1) - 1)?;
            }
        }
        Ok(Batch::Ended)
    }

    /// Gives those that wait their turns, until at most so many are left.
    fn resume_waiting(&self, worker: &mut Worker<'_, '_>, left: u64) -> Result<(), Fault> {
        let (mut waiting, mut unchanged) = (lock(&self.waiting), None);
        let share = std::mem::replace(&mut worker.share, u64::MAX);
        while waiting.len() as u64 > left && !self.must_stop.load(Relaxed) {
            let (count, changes) = (waiting.len(), worker.changes);
            for mut group in std::mem::take(&mut *waiting) {
                if !matches!(worker.run(&mut group, true, &self.must_stop)?, Pause::Ended) {
                    waiting.push_back(group);
                }
            }
            // A round that leaves memory and every register as they were will do so for ever.
            let state = ((count, changes) == (waiting.len(), worker.changes)).then(|| {
                let mut hasher = DefaultHasher::new();
                waiting.iter().for_each(|group| group.digest(&mut hasher));
                hasher.finish()
            });
            if std::mem::replace(&mut unchanged, state).is_some_and(|before| Some(before) == state)
            {
                return Err(waiting[0].fault(Cause::OfKernel(DEADLOCK)));
            }
        }
        worker.share = share;
        Ok(())
    }
}
