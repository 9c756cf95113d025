//! The oracle: a whole launch replayed through tagged LRU caches, from cold and with no timing.
//! It shares only the hardware's rules with the analysis and the simulator, so it can check both.
//!
//! Workgroups run in dispatch rounds of as many as are resident. Within a round all waves take
//! turns, each issuing its accesses up to its next vector wait. After the first round, chance decides
//! which workgroups of an XCD share a compute unit.
//!
//! Blind spots: waves never drift apart, a dirty line stays until it is evicted, and the L2 keeps
//! non-temporal lines like any other.

use super::CacheCounts;
use super::tagged::{Lru, WriteBack, sectors_of};
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::hardware::coalesce::l1_line_bytes;
use crate::hardware::shape::{Shape, Shapes};
use crate::hash::draw;
use crate::units::Bytes;
use crate::work::{AccessKind, Class, Op, Program, Space, WaveStream};
use crate::{Error, Result, interrupt};
use std::collections::VecDeque;
use std::rc::Rc;

/// The most accesses that a wave has in flight, as `vmcnt` has six bits.
const IN_FLIGHT: u32 = 63;

/// Steps read from a stream at a time, as a round's streams overflow the host's caches. It changes no count.
const READ_AHEAD: usize = 64;

/// Counts what a cold launch does in the caches.
pub(crate) fn replay(program: &dyn Program, device: &Device) -> Result<CacheCounts> {
    let (launch, cus) = (program.launch(), u64::from(device.chip.cus));
    if let Some(why) = Occupancy::obstacle(device, launch.workgroup_size(), launch.resources) {
        return Err(Error::invalid(format!("the kernel cannot launch: {why}")));
    }
    let per_cu = Occupancy::of_launch(&device.structure(), launch).workgroups_per_cu;
    let (resident, all) = (u64::from(per_cu.max(1)) * cus, launch.workgroup_count());
    let xcds = u64::from(device.chip.dies);
    let mut caches = Caches::new(device)?;
    let mut shapes = Shapes::new(device.structure());
    for first in (0..all).step_by(resident as usize) {
        let mut waves = Vec::new();
        for workgroup in first..all.min(first + resident) {
            let shift = draw(workgroup / cus, cus) * u64::from(first > 0);
            waves.extend((0..launch.waves_per_workgroup()).map(|wave| Wave {
                cu: ((workgroup + shift * xcds) % cus) as usize,
                xcd: (workgroup % xcds) as usize,
                stream: Some(program.whole_wave(workgroup, wave)),
                ahead: VecDeque::new(),
            }));
        }
        while !waves.is_empty() {
            interrupt::check();
            for wave in &mut waves {
                for _ in 0..IN_FLIGHT {
                    match wave.next(&mut shapes)? {
                        Step::Access(shape, origin) => caches.access(wave, &shape, origin),
                        Step::Acquire => caches.empty_l1(wave.cu),
                        Step::Wait => break,
                    }
                }
            }
            waves.retain(|wave| wave.stream.is_some() || !wave.ahead.is_empty());
        }
    }
    Ok(caches.flush())
}

enum Step {
    /// A global one, and the address from which it counts.
    Access(Rc<Shape>, u64),
    Acquire,
    Wait,
}

struct Wave<'a> {
    cu: usize,
    xcd: usize,
    /// Until it has been read to its end.
    stream: Option<Box<dyn WaveStream + 'a>>,
    ahead: VecDeque<Step>,
}

impl Wave<'_> {
    /// A wave that has ended waits.
    fn next(&mut self, shapes: &mut Shapes) -> Result<Step> {
        let wanted = if self.ahead.is_empty() { READ_AHEAD } else { 0 };
        while self.ahead.len() < wanted
            && let Some(stream) = &mut self.stream
        {
            match stream.next()? {
                None => self.stream = None,
                Some(Op::Wait(wait)) if wait.vector.is_some() => self.ahead.push_back(Step::Wait),
                Some(Op::Execute {
                    class: Class::Acquire,
                    ..
                }) => self.ahead.push_back(Step::Acquire),
                Some(Op::Access(access)) if access.space == Space::Global => {
                    let (shape, origin) = shapes.of(access);
                    self.ahead.push_back(Step::Access(shape.clone(), origin));
                }
                Some(_) => {}
            }
        }
        Ok(self.ahead.pop_front().unwrap_or(Step::Wait))
    }
}

struct Caches {
    l1_bits: u32,
    l2_bits: u32,
    /// For each compute unit: its scalar cache, and its L1.
    l1s: Vec<[Lru<()>; 2]>,
    /// The sets and ways of an L1.
    l1_size: (usize, usize),
    l2s: Vec<WriteBack>,
    llc: Option<WriteBack>,
    counts: CacheCounts,
}

impl Caches {
    fn new(device: &Device) -> Result<Self> {
        if device.l2.size == Bytes(0.0) {
            return Err(Error::invalid("the device has no L2 to replay a launch in"));
        }
        let l1_line = l1_line_bytes(&device.structure());
        let l2_bits = l1_line.max(device.l2.line.into()).ilog2();
        let sets = device.l1.tag_banks as usize;
        let sizes = [device.arch().traits().scalar_cache, device.l1.size];
        let ways = sizes.map(|size| (size / Bytes(l1_line as f64)) as usize / sets);
        let level = |size, evenness| WriteBack::new(size, l2_bits, evenness, device);
        let l2_size = device.l2.size / f64::from(device.chip.dies);
        Ok(Self {
            l1_bits: l1_line.ilog2(),
            l2_bits,
            l1_size: (sets, ways[1]),
            l1s: Vec::from_iter(
                (0..device.chip.cus).map(|_| ways.map(|ways| Lru::new(sets, ways))),
            ),
            l2s: Vec::from_iter((0..device.chip.dies).map(|_| level(l2_size, device.l2.evenness))),
            llc: (device.has_llc()).then(|| level(device.llc.size, device.llc.evenness)),
            counts: CacheCounts::default(),
        })
    }

    fn empty_l1(&mut self, cu: usize) {
        self.l1s[cu][1] = Lru::new(self.l1_size.0, self.l1_size.1);
    }

    fn access(&mut self, wave: &Wave<'_>, shape: &Shape, origin: u64) {
        let (l1, l2) = (
            &mut self.l1s[wave.cu][usize::from(!shape.scalar)],
            &mut self.l2s[wave.xcd],
        );
        let (counts, is_vector) = (&mut self.counts, u64::from(!shape.scalar));
        let is_load = shape.kind == AccessKind::Load;
        let is_cached = is_load && !shape.non_temporal && !shape.coherent;
        let (mut last_line, mut last_request) = (None, None);
        for block in shape.blocks_at(origin) {
            let (line, l2_line) = (block.address >> self.l1_bits, block.address >> self.l2_bits);
            let is_new_line = last_line.replace(line) != Some(line);
            counts.line_accesses += is_vector * u64::from(is_new_line);
            let sectors = if !is_load {
                counts.l1_write_requests += 1;
                counts.l2_requests += 1;
                l2.sectors_touched(block)
            } else if !is_new_line {
                continue;
            } else if is_cached && l1.touch(l1.set_in_turn(line), line).is_hit {
                counts.l1_hits += is_vector;
                continue;
            } else {
                counts.l1_read_requests += is_vector;
                counts.l2_requests += u64::from(last_request.replace(l2_line) != Some(l2_line));
                let offset = (line << self.l1_bits) - (l2_line << self.l2_bits);
                sectors_of(offset, 1 << self.l1_bits)
            };
            let outcome = l2.access(l2_line, sectors, shape.kind);
            if let Some(llc) = &mut self.llc {
                llc.serve(l2_line, outcome);
            }
        }
    }

    fn flush(mut self) -> CacheCounts {
        let mut counts = self.counts;
        for l2 in &mut self.l2s {
            l2.flush(self.llc.as_mut());
            counts.l2_misses += l2.misses;
            counts.fetched += l2.fetched;
            counts.written += l2.written;
        }
        (counts.memory_read, counts.memory_written) = match self.llc {
            Some(llc) => (llc.fetched, llc.written),
            None => (counts.fetched, counts.written),
        };
        counts
    }
}
