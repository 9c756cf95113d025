//! A compute unit's pipelines: how a wave goes through its steps.
//!
//! A wave issues in order. It queues for the pipe that a step needs, and the port's arbitration
//! picks among those that wait. A run of arithmetic keeps its pipe for a turn and then competes
//! again. Waves on one SIMD use different pipes at the same time. The L1 and the LDS sit behind
//! queues, into which a wave puts all the accesses up to its next wait, so they serve such clauses
//! in the order of arrival.
//!
//! Blind spots: no registers are named, so only wait counts order a wave behind its own results.

use super::fetch::Step;
use super::l2::Visitor;
use super::machine::{Machine, Source};
use super::port::Pipe;
use super::wave::Counter;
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

impl Machine<'_> {
    /// Takes a wave on until it needs a pipe later than `now`, has to queue, or ends.
    pub fn advance(&mut self, id: usize, now: Cycles) -> Result<()> {
        while let Some(pipe) = self.run_alone(id)? {
            let wave = &mut self.waves[id];
            if wave.time > now {
                self.queue
                    .schedule(self.ids.number(Source::Wave(id)), wave.time);
                break;
            }
            let (first, rank) = match (pipe, self.device.sim.arbitration) {
                (Pipe::Memory | Pipe::Lds, _) => {
                    (wave.cu_ports, *wave.clause.get_or_insert(now.0 as u64))
                }
                (_, Arbitration::Oldest) => (wave.simd_ports, wave.dispatch_order),
                (_, Arbitration::RoundRobin) => (wave.simd_ports, 0),
            };
            let index = first + pipe as usize;
            let port = &mut self.ports[index];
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

    /// Accounts for a wave's lifetime up to `until`, if that is later than it has got.
    #[inline]
    fn spend(&mut self, id: usize, stall: Stall, until: Cycles) {
        let wave = &mut self.waves[id];
        if until > wave.time {
            self.sampler.tally(wave.batch).wave[stall as usize] += until - wave.time;
            if let Some(recorder) = &mut self.recorder {
                recorder.stall(wave, id, stall, until);
            }
            wave.time = until;
        }
    }

    /// Takes the steps that need no pipe, and names the pipe of the next one. `None` if the wave has
    /// ended or waits at a barrier.
    #[inline]
    fn run_alone(&mut self, id: usize) -> Result<Option<Pipe>> {
        loop {
            let wave = &mut self.waves[id];
            match wave.buffer.steps.last() {
                Some(&Step::Run(pipe, _)) => return Ok(Some(pipe)),
                Some(Step::Matrix { .. }) => return Ok(Some(Pipe::Matrix)),
                Some(Step::Global(..)) => return Ok(Some(Pipe::Memory)),
                Some(Step::Lds(..)) => return Ok(Some(Pipe::Lds)),
                Some(&Step::ScalarLoads(count)) => {
                    let answered = wave.time + self.device.issue.scalar_load;
                    (0..count.min(Counter::MOST.into()))
                        .for_each(|_| wave.scalar_and_lds.push(answered));
                    let room = wave.scalar_and_lds.down_to(Counter::MOST);
                    self.spend(id, Stall::ScalarOrLds, room);
                }
                Some(&Step::ScalarFetch(address)) => {
                    let (l1, tally) = (&mut self.l1s[wave.cu], self.sampler.tally(wave.batch));
                    let there = l1.scalar_load(address, wave.time, &mut self.l2, tally);
                    wave.scalar_and_lds
                        .push(there + self.device.issue.scalar_load);
                    let room = wave.scalar_and_lds.down_to(Counter::MOST);
                    self.spend(id, Stall::ScalarOrLds, room);
                }
                Some(&Step::Pause(clocks)) => {
                    let until = wave.time + clocks;
                    self.spend(id, Stall::Executing, until);
                }
                Some(&Step::Wait(wait)) => self.wait(id, wait),
                Some(Step::Barrier) => {
                    wave.buffer.steps.pop();
                    return self.arrive(id).map(|()| None);
                }
                None if wave.buffer.has_more() => {
                    self.refill(id)?;
                    continue;
                }
                None => return self.end(id).map(|()| None),
            }
            self.waves[id].buffer.steps.pop();
        }
    }

    #[inline]
    fn wait(&mut self, id: usize, wait: Wait) {
        self.waves[id].clause = None;
        if let Some(count) = wait.vector {
            self.waves[id].on_trip = false;
            let answered = self.waves[id].vector.down_to(count);
            self.spend(id, Stall::Memory, answered);
        }
        if let Some(count) = wait.scalar_and_lds {
            let answered = self.waves[id].scalar_and_lds.down_to(count);
            self.spend(id, Stall::ScalarOrLds, answered);
        }
        self.spend(
            id,
            Stall::Executing,
            self.waves[id].time + self.device.issue.simple,
        );
    }

    /// Starts a wave's next step on the pipe behind a port.
    #[inline]
    fn issue(&mut self, id: usize, port: usize, now: Cycles) {
        match self.waves[id].buffer.steps.pop() {
            Some(Step::Run(pipe, run)) => self.issue_run(id, port, pipe, run, now),
            Some(Step::Matrix { count, each, hold }) => {
                self.issue_matrix(id, port, (count, each, hold), now);
            }
            Some(Step::Global(shape, origin, weight)) => {
                let wave = &mut self.waves[id];
                if let Some(ageing) = &mut self.l2.ageing {
                    let (weight, since) = (weight.into(), wave.missed_before);
                    ageing.visitor = Visitor { weight, since };
                }
                let tally = self.sampler.tally(wave.batch);
                let served = self.l1s[wave.cu].serve((&shape, origin), now, &mut self.l2, tally);
                self.ports[port].free_at = served.free_at;
                if !std::mem::replace(&mut wave.on_trip, true) {
                    self.l2.dram.count_trip();
                }
                wave.vector.push(served.answered + self.device.issue.simple);
                let room = wave.vector.down_to(Counter::MOST - 1);
                self.execute(id, Pipe::Memory, now, self.device.issue.simple);
                self.spend(id, Stall::Memory, room);
            }
            Some(Step::Lds(busy, conflicts)) => {
                self.ports[port].free_at = now + busy;
                let counter = &mut self.waves[id].scalar_and_lds;
                counter.push(now + self.device.issue.simple + conflicts + self.device.lds.latency);
                let room = counter.down_to(Counter::MOST - 1);
                self.execute(id, Pipe::Lds, now, self.device.issue.simple);
                self.spend(id, Stall::ScalarOrLds, room);
            }
            _ => unreachable!("only a step that needs a pipe is issued"),
        }
    }

    /// Accounts for the wait for a pipe, and for the clocks from `now` that the wave spends on it.
    #[inline]
    fn execute(&mut self, id: usize, pipe: Pipe, now: Cycles, clocks: Cycles) {
        self.spend(id, pipe.stall(), now);
        self.spend(id, Stall::Executing, now + clocks);
    }

    #[inline]
    fn issue_run(&mut self, id: usize, port: usize, pipe: Pipe, run: Cycles, now: Cycles) {
        let (wave, turn) = (&mut self.waves[id], turn_of(run));
        if turn < run {
            wave.buffer.steps.push(Step::Run(pipe, run - turn));
        }
        if pipe == Pipe::Vector {
            self.sampler.tally(wave.batch).vector_busy += turn;
            self.power.vector += turn;
            let matrix = &mut self.ports[wave.simd_ports + Pipe::Matrix as usize];
            if matrix.free_at > now {
                matrix.free_at +=
                    turn.min(matrix.free_at - now) * (1.0 - self.device.matrix.overlap);
            }
        }
        self.ports[port].free_at = now + turn;
        self.execute(id, pipe, now, turn);
    }

    /// The wave goes on as soon as the turn's last instruction has let go of the vector pipe.
    fn issue_matrix(&mut self, id: usize, port: usize, run: (u32, Cycles, f32), now: Cycles) {
        let (wave, (count, each, hold)) = (&mut self.waves[id], run);
        let taken = ((turn_of(each * f64::from(count)) / each).ceil() as u32).clamp(1, count);
        if taken < count {
            let count = count - taken;
            wave.buffer.steps.push(Step::Matrix { count, each, hold });
        }
        let hold = Cycles(hold.into());
        let (busy, held) = (each * f64::from(taken), hold * f64::from(taken));
        let tally = self.sampler.tally(wave.batch);
        tally.matrix_busy += busy;
        tally.vector_busy += held;
        self.power.matrix += busy;
        self.ports[port].free_at = now + busy;
        let vector = &mut self.ports[wave.simd_ports + Pipe::Vector as usize];
        vector.free_at = vector.free_at.max(now) + held;
        let last = hold.max(self.device.issue.simple);
        self.execute(id, Pipe::Matrix, now, busy - each + last);
    }

    fn arrive(&mut self, id: usize) -> Result<()> {
        self.spend(
            id,
            Stall::Executing,
            self.waves[id].time + self.device.issue.simple,
        );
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
        if slot.running < waves && self.program.barriers_need_every_wave() {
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
                self.spend(id, Stall::Barrier, opens);
                self.queue
                    .schedule(self.ids.number(Source::Wave(id)), opens);
            }
        }
        Ok(())
    }

    fn end(&mut self, id: usize) -> Result<()> {
        let wave = &mut self.waves[id];
        let answered = wave.vector.down_to(0).max(wave.scalar_and_lds.down_to(0));
        let ending = wave.time + self.device.issue.simple;
        self.spend(id, Stall::Executing, ending);
        self.spend(
            id,
            Stall::Draining,
            answered.max(ending + self.device.sim.wave_end),
        );
        let wave = &mut self.waves[id];
        (wave.running, wave.on_trip, wave.clause) = (false, false, None);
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
