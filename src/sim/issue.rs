//! A compute unit's pipelines: how a wave goes through its steps.
//!
//! A wave issues in order. It queues for the pipe that a step needs, and the port's arbitration
//! picks among those that wait. A run of arithmetic keeps its pipe for a turn and then competes
//! again. Waves on one SIMD use different pipes at the same time. The L1 and the LDS sit behind
//! queues, into which a wave puts all the accesses up to its next wait, so they serve such clauses
//! in the order of arrival.
//!
//! Blind spots: no registers are named, so only wait counts order a wave behind its own results.

use super::decode::Step;
use super::machine::{Machine, Source};
use super::port::Pipe;
use super::tally::Tally;
use super::timeline::Recorder;
use super::wave::{Counter, Wave};
use crate::device::Arbitration;
use crate::prediction::Stall;
use crate::units::Cycles;
use crate::work::Wait;
use crate::{Error, Result};

/// The shortest turn. A very long run goes a quarter at a time, which bounds its events.
const TURN: Cycles = Cycles(128.0);

fn turn_of(run: Cycles) -> Cycles {
    run.min(TURN.max(run * 0.25))
}

/// A wave, and where its lifetime is accounted for.
struct Account<'m, 'a> {
    id: usize,
    wave: &'m mut Wave<'a>,
    tally: &'m mut Tally,
    recorder: &'m mut Option<Recorder>,
}

impl<'m, 'a> Account<'m, 'a> {
    #[inline(always)]
    fn of(
        id: usize,
        waves: &'m mut [Wave<'a>],
        tally: &'m mut Tally,
        recorder: &'m mut Option<Recorder>,
    ) -> Self {
        let wave = &mut waves[id];
        Self {
            id,
            tally,
            wave,
            recorder,
        }
    }

    /// Accounts for its lifetime up to `until`, if that is later than it has got.
    #[inline(always)]
    fn spend(&mut self, stall: Stall, until: Cycles) {
        if until > self.wave.time {
            self.tally.wave[stall] += until - self.wave.time;
            if let Some(recorder) = self.recorder {
                recorder.stall(self.wave, self.id, stall, until);
            }
            self.wave.time = until;
        }
    }

    #[inline(always)]
    fn execute(&mut self, clocks: Cycles) {
        self.pass(Stall::Executing, clocks);
    }

    /// Accounts for so many clocks of its own instructions, which a timeline does not show as a stall.
    #[inline(always)]
    fn pass(&mut self, stall: Stall, clocks: Cycles) {
        self.tally.wave[stall] += clocks;
        self.wave.time += clocks;
    }

    /// Accounts for the wait for a pipe, and for the clocks from `now` that it spends on it.
    #[inline(always)]
    fn execute_on(&mut self, pipe: Pipe, now: Cycles, clocks: Cycles) {
        self.spend(pipe.stall(), now);
        self.execute(clocks);
    }

    #[inline(always)]
    fn wait(&mut self, wait: Wait) {
        self.wave.clause = None;
        if let Some(count) = wait.vector {
            self.wave.on_round_trip = false;
            self.await_memory(count);
        }
        if let Some(count) = wait.scalar_and_lds {
            self.await_scalar_and_lds(count);
        }
    }

    #[inline(always)]
    fn await_scalar_and_lds(&mut self, count: u8) {
        let answered = self.wave.scalar_and_lds.down_to(count);
        self.spend(Stall::ScalarOrLds, answered);
    }

    #[inline(always)]
    fn await_memory(&mut self, count: u8) {
        let answered = self.wave.vector.down_to(count);
        self.spend(Stall::Memory, answered);
    }
}

impl Machine<'_> {
    /// Takes a wave on until it ends, or needs a pipe that it cannot have by `now`.
    #[inline]
    pub fn advance(&mut self, id: usize, now: Cycles) -> Result<()> {
        while let Some(pipe) = self.run_alone(id)? {
            let wave = &mut self.waves[id];
            let (ready, is_shared) = (
                wave.time.later(now),
                matches!(pipe, Pipe::Memory | Pipe::Lds),
            );
            let index = if is_shared {
                wave.cu_ports
            } else {
                wave.simd_ports
            } + pipe as usize;
            let port = &mut self.ports[index];
            // One that will find the pipe still in use queues at once, and so needs no event.
            if ready > now.later(port.free_at) {
                self.queue
                    .schedule(self.ids.number(Source::Wave(id)), ready);
                break;
            }
            let clock = ready.0 as i64 as u64;
            let rank = match self.device.sim.arbitration {
                _ if is_shared => *wave.clause.get_or_insert(clock),
                Arbitration::Oldest => wave.dispatch_order,
                Arbitration::RoundRobin => clock,
            };
            if !port.has_queue() {
                if port.free_at <= now {
                    self.issue(id, index, now);
                    continue;
                }
                self.queue
                    .schedule(self.ids.number(Source::Port(index)), port.free_at);
            }
            port.join(id, rank);
            break;
        }
        Ok(())
    }

    /// Gives a pipe that has come free to one of the waves that wait for it.
    pub fn arbitrate(&mut self, index: usize, now: Cycles) -> Result<()> {
        // The vector and matrix pipes may have held each other up in the meantime.
        if self.ports[index].free_at <= now
            && let Some(id) = self.ports[index].winner()
        {
            self.issue(id, index, now);
            // The wave goes first, so that it is back in the queue for the next decision.
            let contested = self.ports[index].has_queue();
            self.advance(id, now)?;
            if !contested {
                return Ok(());
            }
        }
        let source = self.ids.number(Source::Port(index));
        self.queue.schedule(source, self.ports[index].free_at);
        Ok(())
    }

    /// Takes the steps that need no pipe, and names the pipe of the next one. `None` if the wave has
    /// ended or waits at a barrier.
    #[inline(always)]
    fn run_alone(&mut self, id: usize) -> Result<Option<Pipe>> {
        let issue = &self.device.issue;
        let mut own = Account::of(id, &mut self.waves, &mut self.tally, &mut self.recorder);
        loop {
            match own.wave.buffer.steps.last() {
                Some(&Step::Run(pipe, ..)) => return Ok(Some(pipe)),
                Some(Step::Matrix { .. }) => return Ok(Some(Pipe::Matrix)),
                Some(Step::Global(..) | Step::Release) => return Ok(Some(Pipe::Memory)),
                Some(Step::Lds(..)) => return Ok(Some(Pipe::Lds)),
                Some(&Step::ScalarLoads(count)) => {
                    let answered = own.wave.time + issue.scalar_load;
                    (0..count.min(Counter::MOST.into()))
                        .for_each(|_| own.wave.scalar_and_lds.push(answered));
                    own.await_scalar_and_lds(Counter::MOST);
                }
                Some(&Step::ScalarFetch(address)) => {
                    let l1 = &mut self.l1s[own.wave.cu];
                    let there = l1.scalar_load(address, own.wave.time, &mut self.l2, own.tally);
                    own.wave.scalar_and_lds.push(there + issue.scalar_load);
                    own.await_scalar_and_lds(Counter::MOST);
                }
                Some(Step::Acquire) => self.l1s[own.wave.cu].empty(),
                Some(&Step::Pause(clocks)) => own.execute(clocks),
                Some(&Step::Wait(wait)) => {
                    own.wait(wait);
                    own.pass(
                        wait.vector.map_or(Stall::ScalarOrLds, |_| Stall::Memory),
                        issue.simple,
                    );
                }
                Some(Step::Barrier) => {
                    own.wave.buffer.steps.pop();
                    own.execute(issue.simple);
                    return self.arrive(id).map(|()| None);
                }
                None if own.wave.buffer.has_more() => {
                    own.wave.buffer.refill(own.wave.time, &mut self.decoder)?;
                    continue;
                }
                None => return self.end(id).map(|()| None),
            }
            own.wave.buffer.steps.pop();
        }
    }

    /// Starts a wave's next step on the pipe behind a port.
    #[inline]
    fn issue(&mut self, id: usize, port: usize, now: Cycles) {
        let device = self.device;
        let mut own = Account::of(id, &mut self.waves, &mut self.tally, &mut self.recorder);
        self.ports[port].free_at = match own.wave.buffer.steps.pop() {
            Some(Step::Run(pipe, run, shared)) => {
                let turn = turn_of(run);
                let held = turn * (1.0 - f64::from(shared) / run.0);
                if turn < run {
                    let shared = shared - (turn - held).0 as f32;
                    own.wave
                        .buffer
                        .steps
                        .push(Step::Run(pipe, run - turn, shared));
                }
                if pipe == Pipe::Vector {
                    let matrix = &mut self.ports[own.wave.simd_ports + Pipe::Matrix as usize];
                    if matrix.free_at > now {
                        matrix.free_at +=
                            held.min(matrix.free_at - now) * (1.0 - device.matrix.overlap);
                    }
                }
                own.execute_on(pipe, now, turn);
                now + held
            }
            Some(Step::Release) => {
                let written = self
                    .l2
                    .release(own.wave.cu % self.layout.xcds, now, own.tally);
                own.wave.vector.push(written);
                own.execute_on(Pipe::Memory, now, device.issue.simple);
                own.wave.time
            }
            Some(Step::Matrix { count, each, hold }) => {
                return self.issue_matrix(id, port, (count, each, hold), now);
            }
            Some(Step::Global(shape, origin)) => {
                let served =
                    self.l1s[own.wave.cu].serve((&shape, origin), now, &mut self.l2, own.tally);
                if !std::mem::replace(&mut own.wave.on_round_trip, true) {
                    self.l2.memory.dram.count_round_trip();
                }
                own.wave.vector.push(served.answered + device.issue.simple);
                own.spend(Stall::L1Busy, served.queued);
                own.spend(Stall::Memory, now);
                own.execute(device.issue.simple);
                own.await_memory(Counter::MOST - 1);
                served.free_at
            }
            Some(Step::Lds(busy, conflicts)) => {
                let answered = now + device.issue.simple + conflicts + device.lds.latency;
                own.wave.scalar_and_lds.push(answered);
                own.execute_on(Pipe::Lds, now, device.issue.simple);
                own.await_scalar_and_lds(Counter::MOST - 1);
                now + busy
            }
            _ => unreachable!("only a step that needs a pipe is issued"),
        };
    }

    /// The wave goes on as soon as the turn's last instruction has let go of the vector pipe.
    fn issue_matrix(&mut self, id: usize, port: usize, run: (u32, Cycles, f32), now: Cycles) {
        let mut own = Account::of(id, &mut self.waves, &mut self.tally, &mut self.recorder);
        let (count, each, hold) = run;
        let taken = ((turn_of(each * f64::from(count)) / each).ceil() as u32).clamp(1, count);
        if taken < count {
            let count = count - taken;
            own.wave
                .buffer
                .steps
                .push(Step::Matrix { count, each, hold });
        }
        let hold = Cycles(hold.into());
        let (busy, held) = (each * f64::from(taken), hold * f64::from(taken));
        self.ports[port].free_at = now + busy;
        let vector = &mut self.ports[own.wave.simd_ports + Pipe::Vector as usize];
        vector.free_at = vector.free_at.max(now) + held;
        let last = hold.max(self.device.issue.simple);
        let executing = (last * f64::from(taken)).min(busy - each + last);
        own.execute_on(Pipe::Matrix, now, executing);
        own.pass(Stall::MatrixBusy, busy - each + last - executing);
    }

    fn arrive(&mut self, id: usize) -> Result<()> {
        let wave = &self.waves[id];
        let slot = &mut self.slots[wave.slot];
        slot.at_barrier += 1;
        slot.latest = slot.latest.max(wave.time);
        self.open_barrier(wave.slot)
    }

    /// Lets the waves at a workgroup's barrier go on, if no other is still on its way there.
    fn open_barrier(&mut self, index: usize) -> Result<()> {
        let (slot, waves) = (&mut self.slots[index], self.layout.waves);
        if slot.at_barrier == 0 || slot.at_barrier < slot.running {
            return Ok(());
        }
        if slot.running < waves && self.info.barriers_need_every_wave {
            let (workgroup, waiting) = (slot.workgroup, slot.running);
            return Err(Error::invalid(format!(
                "a barrier can never complete: {waiting} of the {waves} waves of workgroup \
                 {workgroup} wait at it, and the others have ended; every wave must reach every \
                 `barrier`"
            )));
        }
        slot.at_barrier = 0;
        let opens = slot.latest;
        for id in index * waves..(index + 1) * waves {
            if self.waves[id].running {
                Account::of(id, &mut self.waves, &mut self.tally, &mut self.recorder)
                    .spend(Stall::Barrier, opens);
                self.queue
                    .schedule(self.ids.number(Source::Wave(id)), opens);
            }
        }
        Ok(())
    }

    fn end(&mut self, id: usize) -> Result<()> {
        let mut own = Account::of(id, &mut self.waves, &mut self.tally, &mut self.recorder);
        let answered = own
            .wave
            .vector
            .drain()
            .later(own.wave.scalar_and_lds.drain());
        own.execute(self.device.issue.simple);
        own.spend(
            Stall::Draining,
            answered.later(own.wave.time + self.device.sim.wave_end),
        );
        let wave = &mut self.waves[id];
        (wave.running, wave.on_round_trip, wave.clause) = (false, false, None);
        let (index, slot) = (wave.slot, &mut self.slots[wave.slot]);
        slot.running -= 1;
        slot.latest = slot.latest.max(wave.time);
        if let Some(recorder) = &mut self.recorder {
            recorder.wave(wave, id, slot.workgroup);
        }
        if slot.running == 0 {
            let vacant = slot.latest + self.device.launch.turnover;
            self.queue
                .schedule(self.ids.number(Source::Slot(index)), vacant);
        }
        self.open_barrier(index)
    }
}
