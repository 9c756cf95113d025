//! The whole device, and the loop that hands each event to its unit.

use super::dispatch::{Dispatcher, Layout};
use super::event_queue::EventQueue;
use super::fetch::Decoder;
use super::l1::L1;
use super::l2::L2;
use super::loop_cut::LoopCut;
use super::options::{OVERRUN, STEP_BUDGET, UNEVEN_BUDGET, WORK_BUDGET};
use super::port::{Pipe, Port};
use super::power::Power;
use super::setup::Setup;
use super::spread::Spread;
use super::steady::Sampler;
use super::survey::Survey;
use super::tally::Tally;
use super::timeline::Recorder;
use super::warm;
use super::wave::{Wave, WorkgroupSlot};
use crate::device::Device;
use crate::prediction::Timeline;
use crate::units::Cycles;
use crate::work::Program;
use crate::{Result, interrupt};

/// Clocks between looks at the device as a whole.
const EPOCH: Cycles = Cycles(256.0);

/// What can have an event pending.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// A wave gets to a step that needs a pipe.
    Wave(usize),
    /// A pipe for which waves wait comes free.
    Port(usize),
    /// A workgroup slot can take another workgroup.
    Slot(usize),
    Dispatcher,
}

/// Numbers the sources for the queue.
#[derive(Clone, Copy)]
pub(super) struct SourceIds {
    first_port: usize,
    first_slot: usize,
    dispatcher: usize,
}

impl SourceIds {
    #[inline]
    pub fn number(self, source: Source) -> usize {
        match source {
            Source::Wave(id) => id,
            Source::Port(index) => self.first_port + index,
            Source::Slot(index) => self.first_slot + index,
            Source::Dispatcher => self.dispatcher,
        }
    }

    #[inline]
    fn source(self, number: usize) -> Source {
        match number {
            _ if number < self.first_port => Source::Wave(number),
            _ if number < self.first_slot => Source::Port(number - self.first_port),
            _ if number < self.dispatcher => Source::Slot(number - self.first_slot),
            _ => Source::Dispatcher,
        }
    }
}

/// What one run of a launch comes to, with the workgroups that it skipped added in.
pub(super) struct Outcome {
    /// Until the last wave ends, and until the L2 is clean.
    pub busy: Cycles,
    pub elapsed: Cycles,
    pub tally: Tally,
    pub spread: Spread,
    /// The events that were run.
    pub events: u64,
    /// Whether workgroups or iterations were left out.
    pub extrapolated: bool,
    /// Whether the budget ran out, so that what was run by then stands for the rest.
    pub ran_out: bool,
    /// When the longest workgroup started and ended, if it was run.
    pub longest: Option<[Cycles; 2]>,
    pub timeline: Option<Timeline>,
}

impl Outcome {
    /// Lets the last wave end no sooner than this.
    pub fn last_until(&mut self, end: Cycles) {
        let later = (end - self.busy).max(Cycles(0.0));
        self.busy += later;
        self.elapsed += later;
    }
}

/// How much of the grid a run takes, and the share of the work budget that it has for that.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Whole(f64),
    /// It jumps over what is like the steady state.
    Sampled(f64),
}

impl Extent {
    /// The most events, and the most steps of the wave streams.
    fn budget(self) -> [u64; 2] {
        let (events, share) = match self {
            Self::Whole(share) => (UNEVEN_BUDGET as f64 * OVERRUN, share),
            Self::Sampled(share) => (WORK_BUDGET as f64, share),
        };
        [events, STEP_BUDGET as f64].map(|all| (all * share) as u64)
    }
}

/// Runs a launch once, with its loops cut as given.
pub(super) fn run(
    setup: &Setup<'_>,
    cut: LoopCut,
    survey: &Survey<'_>,
    extent: Extent,
) -> Result<Outcome> {
    let sampler = Sampler::new(setup, survey, matches!(extent, Extent::Sampled(_)));
    let mut machine = Machine::new(setup, cut, sampler);
    warm::prepare(&mut machine.l2, setup, cut)?;
    let stopped = machine.run(extent.budget())?;
    let mut outcome = machine.finish(stopped);
    if stopped.is_some() {
        let (tally, flushed) = (outcome.tally.clone(), outcome.tally.flushed);
        let further = (survey.total.events / tally.events.max(1.0) - 1.0).max(0.0);
        outcome.tally.add(&tally, further);
        outcome.tally.dram.written += flushed * -further;
        outcome.tally.flushed = flushed;
        outcome.last_until(outcome.busy * (1.0 + further));
    }
    Ok(outcome)
}

pub(super) struct Machine<'a> {
    pub program: &'a dyn Program,
    pub device: &'a Device,
    pub layout: Layout,
    pub ids: SourceIds,
    pub queue: EventQueue,
    dispatcher: Dispatcher<'a>,
    pub decoder: Decoder<'a>,
    pub slots: Vec<WorkgroupSlot>,
    /// Each slot's waves in turn.
    pub waves: Vec<Wave<'a>>,
    pub ports: Vec<Port>,
    pub l1s: Vec<L1>,
    pub l2: L2<'a>,
    pub power: Power,
    pub sampler: Sampler<'a>,
    pub recorder: Option<Recorder>,
    spread: Spread,
    /// For each compute unit, when its latest workgroup ended.
    cus_busy_until: Vec<Cycles>,
    waves_started: u64,
}

impl<'a> Machine<'a> {
    fn new(setup: &'a Setup<'a>, cut: LoopCut, sampler: Sampler<'a>) -> Self {
        let (device, layout) = (setup.device, setup.layout);
        let simds = device.cu.simds as usize;
        let wave = |id: usize| {
            let slot = id / layout.waves;
            let cu = slot % layout.cus;
            Wave {
                slot,
                cu,
                simd_ports: (cu * simds + layout.wave_slot_of(id) % simds) * Pipe::COUNT,
                cu_ports: cu * simds * Pipe::COUNT,
                ..Wave::default()
            }
        };
        let (waves, ports) = (
            layout.slots * layout.waves,
            layout.cus * simds * Pipe::COUNT,
        );
        let ids = SourceIds {
            first_port: waves,
            first_slot: waves + ports,
            dispatcher: waves + ports + layout.slots,
        };
        let l2 = L2::new(device, setup.conditions, cut != LoopCut::NONE);
        Self {
            program: setup.program,
            device,
            layout,
            ids,
            queue: EventQueue::new(ids.dispatcher + 1),
            dispatcher: Dispatcher::new(device, layout),
            decoder: Decoder::new(setup, cut),
            slots: vec![WorkgroupSlot::default(); layout.slots],
            waves: (0..waves).map(wave).collect(),
            ports: vec![Port::default(); ports],
            l1s: (0..layout.cus)
                .map(|cu| L1::new(device, cu % layout.dies))
                .collect(),
            spread: Spread::new(l2.channels.len()),
            l2,
            power: Power::default(),
            sampler,
            recorder: setup
                .options
                .timeline
                .then(|| Recorder::new(layout, device.chip.clock)),
            cus_busy_until: vec![Cycles(0.0); layout.cus],
            waves_started: 0,
        }
    }

    /// Says when the budget ran out, if it did.
    fn run(&mut self, [events, steps]: [u64; 2]) -> Result<Option<Cycles>> {
        let mut next_epoch = EPOCH;
        self.record(Cycles(0.0));
        self.dispatch(Cycles(0.0))?;
        while !self.sampler.is_done
            && let Some((number, now)) = self.queue.pop()
        {
            if self.decoder.events + self.waves_started > events || self.decoder.effort > steps {
                return Ok(Some(now));
            }
            if now >= next_epoch {
                next_epoch = now + EPOCH;
                self.sample_device(now);
            }
            match self.ids.source(number) {
                Source::Wave(id) => self.advance(id, now)?,
                Source::Port(index) => self.arbitrate(index, now)?,
                Source::Slot(index) => self.vacate(index, now),
                Source::Dispatcher => self.dispatch(now)?,
            }
        }
        Ok(None)
    }

    fn sample_device(&mut self, now: Cycles) {
        interrupt::check();
        self.l2.dram.adjust(self.power.adjust(now, self.device));
        self.spread.watch(&self.l2);
        self.record(now);
    }

    fn record(&mut self, now: Cycles) {
        if let Some(recorder) = &mut self.recorder {
            recorder.sample(now, &self.waves, &self.l2);
        }
    }

    fn dispatch(&mut self, now: Cycles) -> Result<()> {
        let placed = (self.sampler.next_workgroup())
            .and_then(|workgroup| Some((workgroup, self.dispatcher.place(workgroup, now)?)));
        let Some((workgroup, (index, started))) = placed else {
            self.dispatcher.asleep = true;
            return Ok(());
        };
        let (batch, waves) = (self.sampler.take(), self.layout.waves);
        self.slots[index] = WorkgroupSlot {
            workgroup,
            batch,
            started,
            running: waves,
            ..WorkgroupSlot::default()
        };
        let spacing = (self.device.launch.wave_spacing).max(self.layout.wave_interval);
        for number in 0..waves {
            let id = index * waves + number;
            let wave = &mut self.waves[id];
            wave.started = started + spacing * number as f64;
            (wave.time, wave.dispatch_order) = (wave.started, self.waves_started);
            (wave.batch, wave.running) = (batch, true);
            wave.missed_before = self.l2.ageing.as_ref().map_or(0.0, |ageing| ageing.missed);
            wave.buffer
                .open(self.program.wave(workgroup, number as u32));
            self.waves_started += 1;
            self.queue
                .schedule(self.ids.number(Source::Wave(id)), wave.started);
            // A short wave is read whole while its stream is still in the host's cache.
            (self.decoder).refill(&mut wave.buffer, self.sampler.tally(batch))?;
        }
        self.queue
            .schedule(self.ids.number(Source::Dispatcher), self.dispatcher.free_at);
        Ok(())
    }

    fn vacate(&mut self, index: usize, now: Cycles) {
        let slot = &self.slots[index];
        let busy_until = &mut self.cus_busy_until[index % self.layout.cus];
        // Workgroups mostly end in the order in which they start, so this is their union.
        let from = busy_until.max(slot.started);
        *busy_until = busy_until.max(slot.latest);
        self.sampler.tally(slot.batch).cu_busy += *busy_until - from;
        let skipped =
            (self.sampler).retire(slot.batch, slot.workgroup, [slot.started, slot.latest]);
        if let (Some(recorder), 1..) = (&mut self.recorder, skipped) {
            recorder.skip(now, skipped);
        }
        self.dispatcher.vacate(index);
        if std::mem::take(&mut self.dispatcher.asleep) {
            let at = now.max(self.dispatcher.free_at);
            self.queue.schedule(self.ids.number(Source::Dispatcher), at);
        }
    }

    fn finish(mut self, stopped: Option<Cycles>) -> Outcome {
        let busy = (self.cus_busy_until.iter().copied()).fold(Cycles(0.0), Cycles::max);
        let busy = stopped.unwrap_or(busy);
        let end = stopped.map_or(self.sampler.end(), |now| now + self.sampler.skipped_clocks);
        let mut tally = self.sampler.total();
        if let Some(now) = stopped {
            let unfinished = self
                .cus_busy_until
                .iter()
                .map(|&until| now - until.min(now));
            tally.cu_busy += unfinished
                .take(self.layout.resident as usize)
                .sum::<Cycles>();
        }
        let elapsed = self.l2.flush(busy, &mut tally);
        self.spread.finish(&self.l2);
        let timeline =
            (self.recorder.take()).map(|recorder| recorder.finish(elapsed, &self.waves, &self.l2));
        Outcome {
            busy: end,
            elapsed: elapsed + (end - busy),
            tally,
            spread: self.spread,
            events: self.decoder.events,
            extrapolated: self.sampler.skipped_workgroups > 0 || stopped.is_some(),
            ran_out: stopped.is_some(),
            longest: self.sampler.longest,
            timeline,
        }
    }
}
