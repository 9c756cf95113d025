//! The whole device, and the loop that hands each event to its unit.

use super::Setup;
use super::calendar::Calendar;
use super::dispatch::{Dispatcher, Layout};
use super::feed::Decoder;
use super::l1::L1;
use super::l2::L2;
use super::loops::LoopCut;
use super::port::{Pipe, Port};
use super::power::Power;
use super::spread::Spread;
use super::steady::Sampler;
use super::tally::Tally;
use super::timeline::Recorder;
use super::wave::{Berth, Wave};
use crate::Result;
use crate::device::Device;
use crate::model::Timeline;
use crate::units::Cycles;
use crate::work::Program;

/// Clocks between looks at the device as a whole.
const EPOCH: Cycles = Cycles(256.0);

/// What can have an event pending.
#[derive(Clone, Copy)]
pub(super) enum Actor {
    /// A wave gets to a step that needs a pipe.
    Wave(usize),
    /// A pipe for which waves wait comes free.
    Port(usize),
    /// A berth can take another workgroup.
    Berth(usize),
    Dispatcher,
}

/// Numbers the actors for the calendar.
#[derive(Clone, Copy)]
pub(super) struct Cast {
    first_port: usize,
    first_berth: usize,
    dispatcher: usize,
}

impl Cast {
    #[inline]
    pub fn number(self, actor: Actor) -> usize {
        match actor {
            Actor::Wave(id) => id,
            Actor::Port(index) => self.first_port + index,
            Actor::Berth(index) => self.first_berth + index,
            Actor::Dispatcher => self.dispatcher,
        }
    }

    #[inline]
    fn actor(self, number: usize) -> Actor {
        match number {
            _ if number < self.first_port => Actor::Wave(number),
            _ if number < self.first_berth => Actor::Port(number - self.first_port),
            _ if number < self.dispatcher => Actor::Berth(number - self.first_berth),
            _ => Actor::Dispatcher,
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
    pub timeline: Option<Timeline>,
}

pub(super) struct Machine<'a> {
    setup: &'a Setup<'a>,
    pub program: &'a dyn Program,
    pub device: &'a Device,
    pub layout: Layout,
    pub cast: Cast,
    pub calendar: Calendar,
    dispatcher: Dispatcher<'a>,
    decoder: Decoder<'a>,
    pub berths: Vec<Berth>,
    /// Each berth's waves in turn.
    pub waves: Vec<Wave<'a>>,
    pub ports: Vec<Port>,
    pub l1s: Vec<L1>,
    pub l2: L2<'a>,
    pub power: Power,
    pub sampler: Sampler,
    pub recorder: Option<Recorder>,
    spread: Spread,
    /// For each compute unit, when its latest workgroup ended.
    cus_busy_until: Vec<Cycles>,
    waves_started: u64,
}

impl<'a> Machine<'a> {
    pub fn new(setup: &'a Setup<'a>, cut: LoopCut, sampler: Sampler) -> Self {
        let (device, layout) = (setup.device, setup.layout);
        let simds = device.cu.simds as usize;
        let wave = |id: usize| {
            let berth = id / layout.waves;
            let cu = berth % layout.cus;
            Wave {
                berth,
                cu,
                simd_ports: (cu * simds + layout.slot_of(id) % simds) * Pipe::COUNT,
                cu_ports: cu * simds * Pipe::COUNT,
                ..Wave::default()
            }
        };
        let (waves, ports) = (
            layout.berths * layout.waves,
            layout.cus * simds * Pipe::COUNT,
        );
        let cast = Cast {
            first_port: waves,
            first_berth: waves + ports,
            dispatcher: waves + ports + layout.berths,
        };
        let l2 = L2::new(device, setup.character);
        Self {
            setup,
            program: setup.program,
            device,
            layout,
            cast,
            calendar: Calendar::new(cast.dispatcher + 1),
            dispatcher: Dispatcher::new(device, layout),
            decoder: Decoder::new(device, cut),
            berths: vec![Berth::default(); layout.berths],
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

    pub fn run(mut self) -> Result<Outcome> {
        let mut next_epoch = EPOCH;
        self.record(Cycles(0.0));
        self.dispatch(Cycles(0.0))?;
        while !self.sampler.is_done
            && let Some((number, now)) = self.calendar.pop()
        {
            if now >= next_epoch {
                next_epoch = now + EPOCH;
                self.look_around(now);
            }
            match self.cast.actor(number) {
                Actor::Wave(id) => self.advance(id, now)?,
                Actor::Port(index) => self.arbitrate(index, now)?,
                Actor::Berth(index) => self.vacate(index, now),
                Actor::Dispatcher => self.dispatch(now)?,
            }
        }
        Ok(self.finish())
    }

    fn look_around(&mut self, now: Cycles) {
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
        self.berths[index] = Berth {
            workgroup,
            batch,
            started,
            running: waves,
            ..Berth::default()
        };
        let spacing = (self.device.launch.wave_spacing).max(self.layout.wave_interval);
        for number in 0..waves {
            let id = index * waves + number;
            let wave = &mut self.waves[id];
            wave.started = started + spacing * number as f64;
            (wave.time, wave.born) = (wave.started, self.waves_started);
            (wave.batch, wave.running) = (batch, true);
            wave.feed.open(self.program.wave(workgroup, number as u32));
            self.waves_started += 1;
            self.calendar
                .schedule(self.cast.number(Actor::Wave(id)), wave.started);
            // A short wave is read whole while its stream is still in the host's cache.
            self.refill(id)?;
        }
        self.calendar
            .schedule(self.cast.number(Actor::Dispatcher), self.dispatcher.free_at);
        Ok(())
    }

    pub fn refill(&mut self, id: usize) -> Result<()> {
        let wave = &mut self.waves[id];
        self.decoder
            .refill(&mut wave.feed, self.sampler.tally(wave.batch))?;
        self.setup.check_budget(self.decoder.events as f64)
    }

    fn vacate(&mut self, index: usize, now: Cycles) {
        let berth = &self.berths[index];
        let busy_until = &mut self.cus_busy_until[index % self.layout.cus];
        // Workgroups mostly end in the order in which they start, so this is their union.
        let from = busy_until.max(berth.started);
        *busy_until = busy_until.max(berth.latest);
        self.sampler.tally(berth.batch).cu_busy += *busy_until - from;
        let skipped = self.sampler.retire(berth.batch, berth.latest);
        if let (Some(recorder), 1..) = (&mut self.recorder, skipped) {
            recorder.skip(now, skipped);
        }
        self.dispatcher.vacate(index);
        if std::mem::take(&mut self.dispatcher.asleep) {
            let at = now.max(self.dispatcher.free_at);
            self.calendar
                .schedule(self.cast.number(Actor::Dispatcher), at);
        }
    }

    fn finish(mut self) -> Outcome {
        let busy = (self.cus_busy_until.iter().copied()).fold(Cycles(0.0), Cycles::max);
        let mut tally = self.sampler.total();
        let elapsed = self.l2.flush(busy, &mut tally);
        self.spread.finish(&self.l2);
        let timeline =
            (self.recorder.take()).map(|recorder| recorder.finish(elapsed, &self.waves, &self.l2));
        Outcome {
            busy: busy + self.sampler.skipped_clocks,
            elapsed: elapsed + self.sampler.skipped_clocks,
            tally,
            spread: self.spread,
            events: self.decoder.events,
            extrapolated: self.sampler.skipped_workgroups > 0,
            timeline,
        }
    }
}
