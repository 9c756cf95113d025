//! Reads the streams of one workgroup into a log, within the analysis's budget.

use super::critical::{self, Arrival, Progress};
use super::line::LineShape;
use super::loops::{Choice, Sampling};
use super::stage::Stage;
use super::window;
use crate::device::Structure;
use crate::hardware::coalesce::{Block, L1Cost};
use crate::hardware::shape::Shapes;
use crate::work::{
    ACCESS_LENGTH, Access, AccessKind, Class, Instructions, Op, Program, Scatter, Space, Wait,
    Waits, WaveStream,
};
use crate::{Error, Result, interrupt};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;

/// The steps that a whole analysis may take.
const BUDGET: u64 = 12_000_000;
/// Spills are alike in every wave and outweigh the other accesses, so fewer waves tell as much.
const SPILLING_BUDGET: u64 = BUDGET / 6;
/// The steps that an access counts for in the budget, and those for each block that it touches.
const ACCESS_STEPS: u64 = 8;
const BLOCK_STEPS: u64 = 2;
/// Other steps that cost as much to read as one access.
const STEPS_PER_ACCESS: u64 = 16;
/// Accesses logged per wave; later ones are taken to behave like the last half of those.
const MAX_LOGGED: usize = 8192;
/// A wave stalls when this many of its requests are outstanding.
const MAX_OUTSTANDING: usize = 63;

/// One global access.
#[derive(Debug, Clone)]
pub(super) struct Request {
    pub site: u32,
    pub kind: AccessKind,
    pub non_temporal: bool,
    pub coherent: bool,
    pub scalar: bool,
    pub scatter: Option<Scatter>,
    /// How many executions it stands for.
    pub weight: f64,
    pub useful_bytes: u32,
    pub cost: L1Cost,
    /// Its part of [`Log::blocks`].
    pub blocks: Range<usize>,
    /// Its place in [`Log::trips`], for a load.
    pub trip: usize,
    pub stage: Stage,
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

/// What one wave did.
#[derive(Debug, Default)]
pub(super) struct WaveWork {
    pub instructions: Instructions,
    pub waits: Waits,
    /// Its part of [`Log::trips`].
    pub trips: Range<usize>,
    pub arrivals: Vec<Arrival>,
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
    /// The round trips to global memory that its waves make, and how many waves those are.
    round_trips: (f64, u32),
    /// For a pilot: each access whose lanes look drawn at random, with the law that they suggest.
    pub windows: Vec<(u32, Scatter)>,
    /// The effort of reading it, in accesses.
    pub effort: u64,
    /// The steps that it took from the budget.
    pub cost: u64,
    /// In full detail: the waves that were read, and the one that stands out as the longest.
    pub waves: Vec<WaveWork>,
    pub longest: Option<u32>,
    /// How many times that wave's length the workgroup lasts, where waves take turns.
    pub turns: f64,
    is_hurried: bool,
    has_loops: bool,
}

/// How much of a wave is wanted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Full,
    /// Addresses, without what they cost.
    Addresses,
    /// The same, and [`Log::windows`].
    Pilot,
    /// Addresses of this many accesses from the start.
    First(usize),
    /// The same, with each nest of loops entered at this share of its length.
    Drifted(usize, f64),
}

/// A program's waves, and the shapes of the accesses that have been read from them.
pub(super) struct Streams<'a> {
    pub program: &'a dyn Program,
    pub device: &'a Structure,
    shapes: RefCell<Shapes>,
    /// A wave's vector requests and its others, kept for their memory.
    outstanding: RefCell<[Outstanding; 2]>,
    /// The entries and blocks of the latest wave, to make room for the next.
    latest_size: Cell<[usize; 2]>,
    /// The steps that the analysis may take, and those after which one workgroup is extrapolated.
    pub budget: u64,
    per_workgroup: u64,
    /// The steps left for reading addresses alone. With none, such logs are empty.
    pub allowance: Cell<u64>,
    /// Whether anything has been left out for want of budget.
    pub is_extrapolated: Cell<bool>,
    /// Whether that has been a part of a loop.
    pub is_hurried: Cell<bool>,
    /// Whether a wave that was read has entered a loop.
    pub has_loops: Cell<bool>,
}

impl<'a> Streams<'a> {
    /// The budget is to last for a sample from each of so many classes of workgroup.
    pub fn new(program: &'a dyn Program, device: &'a Structure, classes: usize) -> Self {
        let budget = if program.info().spills() {
            SPILLING_BUDGET
        } else {
            BUDGET
        };
        Self {
            budget,
            is_hurried: Cell::new(false),
            program,
            device,
            shapes: RefCell::new(Shapes::new(device.clone())),
            outstanding: RefCell::default(),
            latest_size: Cell::default(),
            per_workgroup: budget / (2 * classes as u64).max(4),
            allowance: Cell::new(budget),
            is_extrapolated: Cell::new(false),
            has_loops: Cell::new(false),
        }
    }

    /// All waves of a workgroup.
    pub fn workgroup(&self, workgroup: u64, detail: Detail) -> Result<Log> {
        let waves = 0..self.program.launch().waves_per_workgroup();
        self.log(workgroup, waves, detail)
    }

    pub fn log(&self, workgroup: u64, waves: Range<u32>, detail: Detail) -> Result<Log> {
        interrupt::check();
        let mut log = Log::default();
        if detail != Detail::Full && self.allowance.get() == 0 {
            self.is_extrapolated.set(true);
            return Ok(log);
        }
        // Where waves are alike, it is better to read a few in full than to hurry through all.
        let all = u64::from(self.program.launch().waves_per_workgroup());
        let per_wave = if self.program.info().spills() {
            self.budget / 4
        } else {
            self.per_workgroup / all
        };
        let [entries, blocks] = self
            .latest_size
            .get()
            .map(|each| (each * waves.len()).min(MAX_LOGGED));
        (log.entries, log.blocks) = (Vec::with_capacity(entries), Vec::with_capacity(blocks));
        let [vector, scalar] = &mut *self.outstanding.borrow_mut();
        for wave in waves {
            // A wave that is hurried takes a little over its part, but one without loops cannot be.
            if log.cost > self.per_workgroup + self.per_workgroup / 4 {
                self.is_extrapolated.set(true);
                break;
            }
            let mut work = WaveWork::default();
            let mut walk = Walk {
                first_entry: log.entries.len(),
                log: &mut log,
                shapes: &mut self.shapes.borrow_mut(),
                device: self.device,
                detail,
                wave,
                work: &mut work,
                cost: 0,
                weight: 1.0,
                batch: 0,
                trip: None,
                scalar_trip: None,
                logged: 0,
                unlogged: 0.0,
                since_load: 0.0,
                previous: L1Cost::default(),
                vector: vector.emptied(),
                scalar: scalar.emptied(),
            };
            walk.run(self.program, workgroup, per_wave)?;
            log.round_trips.0 += work.waits.loads + work.waits.stores;
            log.round_trips.1 += 1;
            if detail == Detail::Full {
                log.instructions.add(&work.instructions, 1.0);
                log.waits += work.waits;
                log.waves.push(work);
            }
        }
        let read = log.round_trips.1.max(1) as usize;
        self.latest_size
            .set([log.entries.len(), log.blocks.len()].map(|all| all.div_ceil(read)));
        let progress = log.waves.iter().map(|wave| Progress {
            arrivals: &wave.arrivals,
            length: wave.length(),
        });
        if detail == Detail::Full
            && let Some((wave, turns)) = critical::chain(&progress.collect::<Vec<_>>())
        {
            (log.longest, log.turns) = (Some(wave), turns);
        }
        self.allowance
            .set(self.allowance.get().saturating_sub(log.cost));
        self.is_hurried.set(self.is_hurried.get() || log.is_hurried);
        self.has_loops.set(self.has_loops.get() || log.has_loops);
        Ok(log)
    }
}

impl WaveWork {
    /// A rough measure of its lifetime so far, in instructions.
    pub fn length(&self) -> f64 {
        let Waits {
            loads, stores, lds, ..
        } = self.waits;
        self.instructions.total() + ACCESS_LENGTH * (loads + stores + lds / 2.0)
    }
}

impl Log {
    pub fn trips_per_wave(&self) -> f64 {
        (self.round_trips.0 / f64::from(self.round_trips.1)).max(1.0)
    }

    pub fn requests(&self) -> impl Iterator<Item = (&Request, &[Block])> {
        (self.requests_by_wave()).map(|(_, request, blocks)| (request, blocks))
    }

    pub fn requests_by_wave(&self) -> impl Iterator<Item = (u32, &Request, &[Block])> {
        self.entries.iter().filter_map(|entry| match &entry.event {
            Event::Request(request) => {
                Some((entry.wave, request, &self.blocks[request.blocks.clone()]))
            }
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
    fn emptied(&mut self) -> &mut Self {
        self.requests.clear();
        self.trips = 0;
        self
    }

    fn issue(&mut self, slow: bool) {
        self.requests.push_back((self.trips, slow));
    }

    /// Whether a wait takes in a request of the faster kind that was issued since the last trip.
    fn awaits_faster(&self, allowed: usize) -> bool {
        let mut done = self.requests.iter().rev().skip(allowed);
        done.any(|&(trips, is_slow)| trips == self.trips && !is_slow)
    }

    /// If the wait is a new round trip, whether it is one of the slower kind.
    #[inline]
    fn wait(&mut self, allowed: usize) -> Option<bool> {
        let done = self
            .requests
            .len()
            .checked_sub(allowed)
            .filter(|&done| done > 0)?;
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

/// An open loop, and how things stood as it opened.
struct OpenLoop {
    sampling: Sampling,
    outer_weight: f64,
    logged_at_start: usize,
    has_begun: bool,
}

struct Walk<'a> {
    log: &'a mut Log,
    shapes: &'a mut Shapes,
    device: &'a Structure,
    detail: Detail,
    wave: u32,
    work: &'a mut WaveWork,
    /// The steps that its accesses count for.
    cost: u64,
    first_entry: usize,
    weight: f64,
    batch: u32,
    /// The places in [`Log::trips`] of the vector and the scalar loads that are on their way.
    trip: Option<usize>,
    scalar_trip: Option<usize>,
    logged: usize,
    unlogged: f64,
    /// Instructions issued since the latest global load.
    since_load: f64,
    /// The cost of the latest global access, as long as it is in flight.
    previous: L1Cost,
    vector: &'a mut Outstanding,
    scalar: &'a mut Outstanding,
}

impl Walk<'_> {
    /// The wave's loops are hurried through once it has taken `budget` steps.
    fn run(&mut self, program: &dyn Program, workgroup: u64, budget: u64) -> Result<()> {
        let mut stream = program.wave(workgroup, self.wave);
        let mut loops: Vec<OpenLoop> = Vec::new();
        let (mut steps, first_trip) = (0, self.log.trips.len());
        // Counting and skipping an outermost loop cost the same however little of it is read.
        let mut unavoidable = 0;
        loop {
            let before = stream.effort();
            // Moving the operation out of its result would stall on the stores that made it.
            let next = stream.next();
            let Some(op) = next.as_ref().map_err(Error::clone)? else {
                break;
            };
            steps += 1;
            self.log.effort += u64::from(steps % STEPS_PER_ACCESS == 0);
            match *op {
                Op::LoopStart => {
                    stream.check_effort()?;
                    self.log.has_loops = true;
                    if loops.is_empty() {
                        unavoidable += stream.effort() - before;
                    }
                    loops.push(OpenLoop {
                        sampling: Sampling::default(),
                        outer_weight: self.weight,
                        logged_at_start: self.logged,
                        has_begun: false,
                    });
                }
                Op::Iteration { remaining } => {
                    let is_hurried = stream.effort() - unavoidable + self.cost > budget;
                    match (self.detail, &mut loops[..]) {
                        (Detail::Drifted(accesses, share), [.., open]) if !open.has_begun => {
                            let place = remaining as f64 * share;
                            open.has_begun = true;
                            self.detail = Detail::Drifted(accesses, place.fract());
                            stream.skip(place as u64)?;
                        }
                        (_, [.., open]) => {
                            self.iterate(open, &mut *stream, remaining, is_hurried)?;
                        }
                        (_, []) => {}
                    }
                    if loops.len() == 1 {
                        unavoidable += stream.effort() - before;
                    }
                }
                Op::LoopEnd => self.weight = loops.pop().map_or(1.0, |ended| ended.outer_weight),
                Op::Execute { class, .. }
                    if self.detail != Detail::Full && class != Class::ScalarLoad =>
                {
                    continue;
                }
                _ => self.execute(op),
            }
            let enough = match self.detail {
                Detail::Full => false,
                Detail::Addresses | Detail::Pilot => self.unlogged > 0.0,
                Detail::First(accesses) | Detail::Drifted(accesses, _) => self.logged >= accesses,
            };
            if enough {
                break;
            }
        }
        // A wave holds its slot until all its requests are done.
        self.wait_for_vector(0);
        self.spread_unlogged();
        self.log.cost += stream.effort() + self.cost;
        self.work.trips = first_trip..self.log.trips.len();
        Ok(())
    }

    /// At the top of an iteration, moves the stream on to the next one that is wanted.
    fn iterate(
        &mut self,
        open: &mut OpenLoop,
        stream: &mut dyn WaveStream,
        remaining: u64,
        is_hurried: bool,
    ) -> Result<()> {
        let has_begun = std::mem::replace(&mut open.has_begun, true);
        let choice = match self.detail {
            // Only the first accesses are wanted, so a loop that has made none can be left.
            Detail::First(_) | Detail::Drifted(..) => {
                let is_barren = has_begun && self.logged == open.logged_at_start;
                let skip = if is_barren || is_hurried {
                    remaining - 1
                } else {
                    0
                };
                return if skip > 0 { stream.skip(skip) } else { Ok(()) };
            }
            _ if is_hurried => open.sampling.hurry(remaining),
            _ => (open.sampling).choose(stream, remaining, self.log.effort)?,
        };
        let Choice {
            skip,
            leaves,
            measures,
            measured,
        } = choice;
        self.log.is_hurried |= is_hurried && remaining > 1;
        self.weight = open.outer_weight * open.sampling.weight;
        if let Some(weight) = measured {
            self.mark(Event::Skip { weight });
        }
        if measures {
            self.mark(Event::Measure);
        }
        match skip {
            _ if leaves => stream.leave(),
            0 => Ok(()),
            _ => stream.skip(skip),
        }
    }

    fn mark(&mut self, event: Event) {
        if self.logged < MAX_LOGGED {
            self.batch += u32::from(self.trip.is_none());
            let (batch, wave) = (self.batch, self.wave);
            self.log.entries.push(Entry { batch, wave, event });
        }
    }

    fn execute(&mut self, op: &Op<'_>) {
        let (issued, weight) = (&mut self.work.instructions, self.weight);
        match *op {
            Op::Execute {
                class,
                count,
                lanes,
            } => {
                self.since_load += f64::from(count);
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
                    issued.retried += weight * f64::from(access.retried);
                    issued.lds_turns += weight * f64::from(cost.turns);
                    issued.lds_conflicts += weight * f64::from(cost.conflicts);
                    issued.lds_unaligned += weight * f64::from(cost.unaligned);
                }
                self.log.effort += 1;
                self.cost += ACCESS_STEPS;
                self.issue_scalar(false);
            }
            Op::Access(access) if access.scalar => {
                issued.by_class[Class::ScalarLoad as usize] += weight;
                self.issue_scalar(true);
                self.record(access);
            }
            Op::Access(access) => {
                issued.scratch += weight * f64::from(access.scratch);
                issued.retried += weight * f64::from(access.retried);
                self.issue_vector(access.kind);
                self.record(access);
            }
            Op::Wait(Wait {
                vector,
                scalar_and_lds,
            }) => {
                issued.waits += weight;
                let stalls = vector.is_some_and(|allowed| self.wait_for_vector(allowed.into()));
                match scalar_and_lds {
                    // These answers come while the wave waits for the slower one.
                    Some(allowed) if stalls => {
                        self.scalar.wait(allowed.into());
                        self.scalar_trip = None;
                    }
                    Some(allowed) => self.wait_for_scalar(allowed.into()),
                    None => {}
                }
            }
            Op::Barrier => {
                issued.barriers += weight;
                if self.detail == Detail::Full {
                    let (barriers, length) = (issued.barriers, self.work.length());
                    self.work.arrivals.push(Arrival { barriers, length });
                }
            }
            Op::LoopStart | Op::Iteration { .. } | Op::LoopEnd => {}
        }
    }

    fn issue_scalar(&mut self, scalar_load: bool) {
        self.wait_for_scalar(MAX_OUTSTANDING - 1);
        self.scalar.issue(scalar_load);
    }

    fn wait_for_scalar(&mut self, allowed: usize) {
        match self.scalar.wait(allowed) {
            Some(true) => {
                self.work.waits.scalar += self.weight;
                if let Some(trip) = self.scalar_trip.take() {
                    self.log.trips[trip] = self.weight;
                    self.batch += u32::from(self.trip.is_none());
                }
            }
            Some(false) => self.work.waits.lds += self.weight,
            None => {}
        }
    }

    /// Says whether that takes a round trip.
    fn wait_for_vector(&mut self, allowed: usize) -> bool {
        if self.vector.requests.len() <= allowed {
            return false;
        }
        let has_stores = self.vector.awaits_faster(allowed);
        let Some(for_loads) = self.vector.wait(allowed) else {
            return false;
        };
        if for_loads {
            self.work.waits.behind_stores += self.weight * f64::from(has_stores);
            self.work.waits.loads += self.weight;
            self.work.waits.shadowed += self.weight * self.since_load;
        } else {
            self.work.waits.stores += self.weight;
        }
        if let Some(trip) = self.trip.take() {
            self.log.trips[trip] = if for_loads { self.weight } else { 0.0 };
        }
        self.batch += 1;
        self.previous = L1Cost::default();
        true
    }

    fn issue_vector(&mut self, kind: AccessKind) {
        self.wait_for_vector(MAX_OUTSTANDING - 1);
        self.vector.issue(kind == AccessKind::Load);
        let weight = self.weight;
        match kind {
            AccessKind::Load => {
                self.work.instructions.loads += weight;
                self.since_load = 0.0;
            }
            AccessKind::Store => self.work.instructions.stores += weight,
            AccessKind::Atomic => self.work.instructions.atomics += weight,
        }
    }

    fn record(&mut self, access: &Access) {
        let (log, weight) = (&mut *self.log, self.weight);
        log.effort += 1;
        self.cost += ACCESS_STEPS;
        if self.logged == MAX_LOGGED {
            self.unlogged += weight;
            return;
        }
        self.logged += 1;
        if self.detail == Detail::Pilot {
            log.windows
                .extend(window::of(access).map(|law| (access.site, law)));
        }
        let (first_block, (shape, origin)) = (log.blocks.len(), self.shapes.of(access));
        log.blocks.extend(shape.blocks_at(origin));
        if access.kind == AccessKind::Load {
            LineShape::of(self.device).widen(&mut log.blocks, first_block, self.device);
        }
        self.cost += BLOCK_STEPS * (log.blocks.len() - first_block) as u64;
        let trip = if access.scalar {
            &mut self.scalar_trip
        } else {
            &mut self.trip
        };
        let trip = *trip.get_or_insert_with(|| {
            log.trips.push(0.0);
            log.trips.len() - 1
        });
        let request = Request {
            site: access.site,
            kind: access.kind,
            non_temporal: access.non_temporal,
            coherent: access.coherent,
            scalar: access.scalar,
            scatter: access.scatter,
            weight,
            useful_bytes: shape.useful_bytes,
            cost: shape
                .l1
                .after(std::mem::replace(&mut self.previous, shape.l1)),
            blocks: first_block..log.blocks.len(),
            trip,
            stage: Stage {
                trips: self.vector.trips,
                elapsed: (self.work.waits.loads + self.work.waits.stores) as f32,
            },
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
