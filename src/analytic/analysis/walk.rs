//! Reads the streams of one workgroup into a log, sampling long loops.
//!
//! A long loop runs its first and last iterations and a stretch from its middle. The first half
//! of that stretch warms the caches; the second stands for all the iterations left out.
//!
//! Blind spots: reuse between iterations further apart than the stretch, and guards that switch
//! part-way through a long loop.

use crate::device::Device;
use crate::hardware::coalesce::{Block, L1Cost};
use crate::hardware::shape::Shapes;
use crate::work::{
    Access, AccessKind, Class, Instructions, Op, Program, Scatter, Space, Wait, Waits,
};
use crate::{Error, Result};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

/// Accesses that each half of a loop's sampled stretch aims for.
const STRETCH_ACCESSES: u64 = 512;
/// Iterations in each half: enough for a lane to walk a 128-byte line in floats.
const STRETCH_ITERATIONS: Range<u64> = 2..32;
/// Other steps that cost as much to read as one access.
const STEPS_PER_ACCESS: u64 = 16;
/// Accesses logged per wave; later ones are taken to behave like the last half of those.
const MAX_LOGGED: usize = 8192;
/// The most steps read from one wave.
const MAX_STEPS: u64 = 100_000_000;
/// A wave stalls when this many of its requests are outstanding.
const MAX_OUTSTANDING: usize = 63;

/// One global access.
#[derive(Debug, Clone)]
pub(super) struct Request {
    pub site: u32,
    pub kind: AccessKind,
    pub non_temporal: bool,
    pub scatter: Option<Scatter>,
    /// How many executions it stands for.
    pub weight: f64,
    pub useful_bytes: u32,
    pub cost: L1Cost,
    /// Its part of [`Log::blocks`].
    pub blocks: Range<usize>,
    /// Its place in [`Log::trips`], for a load.
    pub trip: usize,
}

#[derive(Debug, Clone)]
pub(super) enum Event {
    Request(Request),
    /// The iterations that stand for others begin.
    Measure,
    /// They end, having stood for this many times their number.
    Skip {
        weight: f64,
    },
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    /// The requests that a wave has in flight together share a batch.
    pub batch: u32,
    pub wave: u32,
    pub event: Event,
}

/// What the waves of one workgroup did.
#[derive(Debug, Default)]
pub(super) struct Log {
    pub instructions: Instructions,
    /// Active lanes, summed over vector instructions.
    pub lanes: f64,
    pub waits: Waits,
    /// How many waits each batch of loads stands for.
    pub trips: Vec<f64>,
    pub entries: Vec<Entry>,
    pub blocks: Vec<Block>,
    /// The effort of reading it, in accesses.
    pub effort: u64,
}

/// How much of a wave is wanted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Full,
    /// Addresses, without what they cost.
    Addresses,
    /// Addresses of this many accesses from the start.
    First(usize),
}

/// A program's waves, and the shapes of the accesses that have been read from them.
pub(super) struct Streams<'a> {
    pub program: &'a dyn Program,
    pub device: &'a Device,
    shapes: RefCell<Shapes<'a>>,
}

impl<'a> Streams<'a> {
    pub fn new(program: &'a dyn Program, device: &'a Device) -> Self {
        let shapes = RefCell::new(Shapes::new(device));
        Self {
            program,
            device,
            shapes,
        }
    }

    pub fn log(&self, workgroup: u64, waves: Range<u32>, detail: Detail) -> Result<Log> {
        let mut log = Log::default();
        for wave in waves {
            let walk = Walk {
                first_entry: log.entries.len(),
                log: &mut log,
                shapes: &mut self.shapes.borrow_mut(),
                device: self.device,
                detail,
                wave,
                weight: 1.0,
                batch: 0,
                trip: None,
                logged: 0,
                unlogged: 0.0,
                vector: Outstanding::default(),
                scalar: Outstanding::default(),
            };
            walk.run(self.program, workgroup)?;
        }
        Ok(log)
    }
}

impl Log {
    pub fn requests(&self) -> impl Iterator<Item = (&Request, &[Block])> {
        self.entries.iter().filter_map(|entry| match &entry.event {
            Event::Request(request) => Some((request, &self.blocks[request.blocks.clone()])),
            _ => None,
        })
    }
}

/// Requests that complete in order, and how many round trips waiting for them takes.
#[derive(Default)]
struct Outstanding {
    /// For each: the round trips made before its issue, and whether it is of the slower kind.
    requests: VecDeque<(u32, bool)>,
    trips: u32,
}

impl Outstanding {
    fn issue(&mut self, slow: bool) {
        self.requests.push_back((self.trips, slow));
    }

    /// If the wait is a new round trip, whether it is one of the slower kind.
    fn wait(&mut self, allowed: usize) -> Option<bool> {
        let done = self.requests.len().saturating_sub(allowed);
        let fresh = |request: &&(u32, bool)| request.0 == self.trips;
        let stalls = self
            .requests
            .iter()
            .take(done)
            .any(|request| fresh(&request));
        let slow = self.requests.iter().filter(fresh).any(|request| request.1);
        self.requests.drain(..done);
        self.trips += u32::from(stalls);
        stalls.then_some(slow)
    }
}

/// The sampling of one open loop.
struct Sampling {
    outer_weight: f64,
    effort_at_start: u64,
    logged_at_start: usize,
    /// Iterations begun so far.
    begun: u64,
    /// The length of each half of the stretch, and the weight of the second.
    stretch: Option<(u64, f64)>,
}

struct Walk<'a, 'd> {
    log: &'a mut Log,
    shapes: &'a mut Shapes<'d>,
    device: &'a Device,
    detail: Detail,
    wave: u32,
    first_entry: usize,
    weight: f64,
    batch: u32,
    trip: Option<usize>,
    logged: usize,
    unlogged: f64,
    vector: Outstanding,
    scalar: Outstanding,
}

impl Walk<'_, '_> {
    fn run(mut self, program: &dyn Program, workgroup: u64) -> Result<()> {
        let mut stream = program.wave(workgroup, self.wave);
        let mut loops: Vec<Sampling> = Vec::new();
        let mut steps = 0;
        while let Some(op) = stream.next()? {
            steps += 1;
            self.log.effort += u64::from(steps % STEPS_PER_ACCESS == 0);
            match op {
                Op::LoopStart => loops.push(Sampling {
                    outer_weight: self.weight,
                    effort_at_start: self.log.effort,
                    logged_at_start: self.logged,
                    begun: 0,
                    stretch: None,
                }),
                Op::Iteration { remaining } => {
                    let sampling = loops.last_mut();
                    match sampling.map_or(0, |sampling| self.sample(sampling, remaining)) {
                        0 => {}
                        iterations => stream.skip(iterations)?,
                    }
                }
                Op::LoopEnd => self.weight = loops.pop().map_or(1.0, |ended| ended.outer_weight),
                op => self.execute(op),
            }
            let enough = match self.detail {
                Detail::Full => false,
                Detail::Addresses => self.unlogged > 0.0,
                Detail::First(accesses) => self.logged >= accesses,
            };
            if enough {
                break;
            }
            if steps > MAX_STEPS {
                return Err(Error::invalid(format!(
                    "a wave is past the limit of {MAX_STEPS} steps, even with its loops sampled"
                )));
            }
        }
        // A wave holds its slot until all its requests are done.
        self.wait_for_vector(0);
        self.spread_unlogged();
        Ok(())
    }

    /// At the top of an iteration: how many to jump over.
    fn sample(&mut self, sampling: &mut Sampling, remaining: u64) -> u64 {
        sampling.begun += 1;
        match (sampling.begun, sampling.stretch) {
            (2, _) if !matches!(self.detail, Detail::First(_)) => {
                let effort = (self.log.effort - sampling.effort_at_start).max(1);
                let length = (STRETCH_ACCESSES / effort)
                    .clamp(STRETCH_ITERATIONS.start, STRETCH_ITERATIONS.end);
                let length = 1 << length.ilog2();
                if remaining <= 3 * length {
                    return 0;
                }
                let weight = (remaining - 1 - length) as f64 / length as f64;
                sampling.stretch = Some((length, weight));
                (remaining - 3 * length) / 2
            }
            // Only the first accesses are wanted, so a loop that has made none can be left.
            (2, _) if self.logged == sampling.logged_at_start => remaining - 1,
            (begun, Some((length, weight))) if begun == 2 + length => {
                self.weight = sampling.outer_weight * weight;
                self.mark(Event::Measure);
                0
            }
            (begun, Some((length, weight))) if begun == 2 + 2 * length => {
                self.weight = sampling.outer_weight;
                self.mark(Event::Skip { weight });
                remaining - 1
            }
            _ => 0,
        }
    }

    fn mark(&mut self, event: Event) {
        if self.logged < MAX_LOGGED {
            self.batch += u32::from(self.trip.is_none());
            let (batch, wave) = (self.batch, self.wave);
            self.log.entries.push(Entry { batch, wave, event });
        }
    }

    fn execute(&mut self, op: Op<'_>) {
        let (issued, weight) = (&mut self.log.instructions, self.weight);
        match op {
            Op::Execute {
                class,
                count,
                lanes,
            } => {
                let count = weight * f64::from(count);
                issued.by_class[class as usize] += count;
                if class.is_vector() {
                    self.log.lanes += count * f64::from(lanes);
                } else if class == Class::ScalarLoad {
                    self.issue_scalar(true);
                }
            }
            Op::Matrix {
                input,
                operations,
                count,
            } => {
                let count = weight * f64::from(count);
                issued.matrix += count;
                issued.matrix_operations[input as usize] += count * f64::from(operations);
                self.log.lanes += count * f64::from(self.device.arch().wave_size());
            }
            Op::Access(access) if access.space == Space::Lds => {
                if self.detail == Detail::Full {
                    let cost = self.shapes.of(access).0.lds;
                    issued.lds += weight;
                    issued.lds_turns += weight * f64::from(cost.turns);
                    issued.lds_conflicts += weight * f64::from(cost.conflicts);
                    if access.width > 4 && access.is_unaligned() {
                        let lanes = access.lanes.count_ones() << u32::from(access.paired);
                        issued.lds_unaligned += weight * f64::from(lanes);
                    }
                }
                self.log.effort += 1;
                self.issue_scalar(false);
            }
            Op::Access(access) => {
                issued.scratch += weight * f64::from(access.scratch);
                self.access(access);
            }
            Op::Wait(Wait {
                vector,
                scalar_and_lds,
            }) => {
                issued.waits += weight;
                if let Some(allowed) = vector {
                    self.wait_for_vector(allowed.into());
                }
                if let Some(allowed) = scalar_and_lds {
                    self.wait_for_scalar(allowed.into());
                }
            }
            Op::Barrier => issued.barriers += weight,
            Op::LoopStart | Op::Iteration { .. } | Op::LoopEnd => {}
        }
    }

    fn issue_scalar(&mut self, scalar_load: bool) {
        self.wait_for_scalar(MAX_OUTSTANDING - 1);
        self.scalar.issue(scalar_load);
    }

    fn wait_for_scalar(&mut self, allowed: usize) {
        match self.scalar.wait(allowed) {
            Some(true) => self.log.waits.scalar += self.weight,
            Some(false) => self.log.waits.lds += self.weight,
            None => {}
        }
    }

    fn wait_for_vector(&mut self, allowed: usize) {
        let Some(for_loads) = self.vector.wait(allowed) else {
            return;
        };
        if for_loads {
            self.log.waits.loads += self.weight;
        } else {
            self.log.waits.stores += self.weight;
        }
        if let Some(trip) = self.trip.take() {
            self.log.trips[trip] = if for_loads { self.weight } else { 0.0 };
        }
        self.batch += 1;
    }

    fn access(&mut self, access: &Access) {
        self.wait_for_vector(MAX_OUTSTANDING - 1);
        self.vector.issue(access.kind == AccessKind::Load);
        let (log, weight) = (&mut *self.log, self.weight);
        log.effort += 1;
        match access.kind {
            AccessKind::Load => log.instructions.loads += weight,
            AccessKind::Store => log.instructions.stores += weight,
            AccessKind::Atomic => log.instructions.atomics += weight,
        }
        if self.logged == MAX_LOGGED {
            self.unlogged += weight;
            return;
        }
        self.logged += 1;
        let (first_block, (shape, origin)) = (log.blocks.len(), self.shapes.of(access));
        log.blocks.extend(shape.blocks_at(origin));
        let trip = *self.trip.get_or_insert_with(|| {
            log.trips.push(0.0);
            log.trips.len() - 1
        });
        let request = Request {
            site: access.site,
            kind: access.kind,
            non_temporal: access.non_temporal,
            scatter: access.scatter,
            weight,
            useful_bytes: shape.useful_bytes(),
            cost: shape.l1,
            blocks: first_block..log.blocks.len(),
            trip,
        };
        let (batch, wave, event) = (self.batch, self.wave, Event::Request(request));
        log.entries.push(Entry { batch, wave, event });
    }

    /// Lets the later half of the wave's logged requests stand for those past the log's limit.
    fn spread_unlogged(&mut self) {
        if self.unlogged == 0.0 {
            return;
        }
        let entries = self.log.entries[self.first_entry..].iter_mut().rev();
        let requests = entries.filter_map(|entry| match &mut entry.event {
            Event::Request(request) => Some(request),
            _ => None,
        });
        let later: Vec<_> = requests.take(MAX_LOGGED / 2).collect();
        let factor = 1.0 + self.unlogged / later.iter().map(|request| request.weight).sum::<f64>();
        let mut scaled_trip = None;
        for request in later {
            request.weight *= factor;
            if scaled_trip.replace(request.trip) != Some(request.trip) {
                self.log.trips[request.trip] *= factor;
            }
        }
    }
}
