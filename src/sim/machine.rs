//! The whole device, and the loop that hands each event to its unit.

use super::decode::{Decoder, Feed};
use super::dispatch::{Dispatcher, Layout};
use super::event_queue::EventQueue;
use super::l1::L1;
use super::l2::L2;
use super::memory::Conditions;
use super::port::{Pipe, Port};
use super::setup::Setup;
use super::spread::Spread;
use super::tally::Tally;
use super::timeline::Recorder;
use super::wave::{Wave, WorkgroupSlot};
use super::work::Work;
use crate::device::Device;
use crate::hardware::dram::crowding_workgroups;
use crate::prediction::Timeline;
use crate::units::{Bytes, Cycles};
use crate::work::KernelInfo;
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

/// What the machine tells whoever runs it.
pub(super) enum Notice {
    /// The dispatcher can take a workgroup.
    Ready,
    /// The workgroup in a slot has left it. It kept its compute unit busy from this time, when the
    /// earlier ones had ended.
    Vacated(usize, Cycles),
    /// Some time has passed.
    Tick,
}

/// What a launch comes to.
pub(super) struct Outcome {
    /// Until the last wave ends, and from then until the L2 is clean.
    pub busy: Cycles,
    pub flushing: Cycles,
    /// What is still dirty as the last wave ends.
    pub flushed: Bytes,
    pub work: Work,
    pub tally: Tally,
    pub spread: Spread,
    /// The events that were run.
    pub events: u64,
    pub timeline: Option<Timeline>,
}

pub(super) struct Machine<'a> {
    pub info: KernelInfo,
    pub device: &'a Device,
    pub layout: Layout,
    pub ids: SourceIds,
    pub queue: EventQueue,
    pub now: Cycles,
    next_epoch: Cycles,
    dispatcher: Dispatcher<'a>,
    pub decoder: Decoder<'a>,
    pub slots: Vec<WorkgroupSlot>,
    /// Each slot's waves in turn.
    pub waves: Vec<Wave<'a>>,
    pub ports: Vec<Port>,
    pub l1s: Vec<L1>,
    pub l2: L2<'a>,
    pub tally: Tally,
    pub recorder: Option<Recorder>,
    spread: Spread,
    /// For each compute unit, when its latest workgroup ended.
    cus_busy_until: Vec<Cycles>,
    waves_started: u64,
}

impl<'a> Machine<'a> {
    /// With empty caches, for a launch whose arrays take up `footprint`.
    pub fn new(setup: &Setup<'a>, footprint: Bytes) -> Self {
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
        let conditions = Conditions {
            kind: setup.kind,
            footprint,
            crowding_waves: crowding_workgroups(layout.resident as f64, device)
                * layout.waves as f64,
        };
        let (l2, mut queue) = (
            L2::new(device, conditions),
            EventQueue::new(ids.dispatcher + 1),
        );
        queue.schedule(ids.number(Source::Dispatcher), Cycles(0.0));
        Self {
            info: *setup.program.info(),
            device,
            layout,
            ids,
            queue,
            now: Cycles(0.0),
            next_epoch: EPOCH,
            dispatcher: Dispatcher::new(device, layout),
            decoder: Decoder::new(device, layout, setup.options),
            slots: vec![WorkgroupSlot::default(); layout.slots],
            waves: (0..waves).map(wave).collect(),
            ports: vec![Port::default(); ports],
            l1s: (0..layout.cus)
                .map(|cu| L1::new(device, cu % layout.xcds))
                .collect(),
            spread: Spread::new(&l2),
            l2,
            tally: Tally::default(),
            recorder: setup
                .options
                .timeline
                .then(|| Recorder::new(layout, device.chip.clock)),
            cus_busy_until: vec![Cycles(0.0); layout.cus],
            waves_started: 0,
        }
    }

    /// Runs until there is something to tell. `None` once nothing is left to happen.
    pub fn run(&mut self) -> Result<Option<Notice>> {
        while let Some((number, now)) = self.queue.pop() {
            self.now = now;
            let ticks = now >= self.next_epoch;
            if ticks {
                self.next_epoch = now + EPOCH;
                self.sample_device();
            }
            match self.ids.source(number) {
                Source::Wave(id) => self.advance(id, now)?,
                Source::Port(index) => self.arbitrate(index, now)?,
                Source::Slot(index) => return Ok(Some(Notice::Vacated(index, self.vacate(index)))),
                Source::Dispatcher => {
                    self.dispatcher.asleep = true;
                    return Ok(Some(Notice::Ready));
                }
            }
            if ticks {
                return Ok(Some(Notice::Tick));
            }
        }
        Ok(None)
    }

    fn sample_device(&mut self) {
        interrupt::check();
        self.l2.memory.adjust();
        self.spread.watch(&self.l2);
        self.record();
    }

    fn record(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.sample(self.now, &self.waves, &self.l2);
        }
    }

    /// Starts a workgroup after [`Notice::Ready`], and gives its slot, unless there is no room.
    pub fn dispatch(
        &mut self,
        workgroup: u64,
        mut feed: impl FnMut(u32) -> Box<dyn Feed + 'a>,
    ) -> Result<Option<usize>> {
        if self.waves_started == 0 {
            self.record();
        }
        let Some((index, started)) = self.dispatcher.place(workgroup, self.now) else {
            return Ok(None);
        };
        let waves = self.layout.waves;
        self.slots[index] = WorkgroupSlot {
            workgroup,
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
            (wave.running, wave.buffer.feed) = (true, Some(feed(number as u32)));
            self.waves_started += 1;
            self.queue
                .schedule(self.ids.number(Source::Wave(id)), wave.started);
            // A short wave is read whole while its stream is still in the host's cache.
            wave.buffer.refill(wave.started, &mut self.decoder)?;
        }
        self.dispatcher.asleep = false;
        self.queue
            .schedule(self.ids.number(Source::Dispatcher), self.dispatcher.free_at);
        Ok(Some(index))
    }

    fn vacate(&mut self, index: usize) -> Cycles {
        let slot = &self.slots[index];
        let busy_until = &mut self.cus_busy_until[index % self.layout.cus];
        // Workgroups mostly end in the order in which they start, so this is their union.
        let from = busy_until.max(slot.started);
        *busy_until = busy_until.max(slot.latest);
        let from = from.min(slot.latest);
        self.dispatcher.vacate(index);
        if std::mem::take(&mut self.dispatcher.asleep) {
            let at = self.now.max(self.dispatcher.free_at);
            self.queue.schedule(self.ids.number(Source::Dispatcher), at);
        }
        from
    }

    /// Ends the launch, even if waves are still running.
    pub fn finish(mut self) -> Outcome {
        let busy = match self.slots.iter().any(|slot| slot.running > 0) {
            true => self.now,
            false => (self.cus_busy_until.iter().copied()).fold(Cycles(0.0), Cycles::max),
        };
        let (idle, flushed) = self.l2.flush(busy, &mut self.tally);
        self.spread.finish(&self.l2);
        self.spread.hot_line = self.l2.atomic_lines.busiest_share(busy);
        let timeline = (self.recorder).map(|recorder| recorder.finish(idle, &self.waves, &self.l2));
        Outcome {
            busy,
            flushing: idle - busy,
            flushed,
            work: self.decoder.work,
            tally: self.tally,
            spread: self.spread,
            events: self.decoder.events,
            timeline,
        }
    }
}
