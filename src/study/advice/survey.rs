//! A brief reading of a few workgroups, for what each memory instruction wastes.

use super::loops::{Context, Loops};
use crate::Result;
use crate::device::Device;
use crate::hardware::shape::Shapes;
use crate::work::sampler::{BUDGET, Plan, Sampler, Step};
use crate::work::{
    Access, AccessKind, BLOCK_BYTES, BUFFER_BITS, LANES, Op, Program, Space, WaveStream,
};
use derive_more::{AddAssign, Mul};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The steps after which no further wave is read.
const EFFORT: u64 = BUDGET / 30;
/// Where in the launch the workgroups are that are read. The ends show how far the buffers reach.
const PLACES: [f64; 4] = [0.427_186, 0.0, 1.0, 0.680_319];

/// Sums over the runs of an instruction.
#[derive(Debug, Clone, Copy, Default, AddAssign, Mul)]
pub(super) struct Tally {
    pub runs: f64,
    pub lanes: f64,
    /// The lanes whose address is their neighbour's, or the next after it.
    pub in_rows: f64,
    /// The runs in which a row starts off the boundary that it could start on.
    pub off_boundary: f64,
    /// The blocks that it touches, and the fewest that hold as many bytes.
    pub blocks: f64,
    pub fewest_blocks: f64,
    /// The L1's clocks or the LDS's turns, and the part of them lost to conflicts and to misalignment.
    pub cost: f64,
    pub conflicts: f64,
    pub unaligned: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Site {
    pub space: Space,
    pub kind: AccessKind,
    pub width: u32,
    pub buffer: u64,
    pub is_spill: bool,
    /// Whether its addresses are drawn at random, and so say nothing of the kernel.
    pub is_drawn: bool,
    pub is_retried: bool,
    pub context: Context,
    pub tally: Tally,
}

impl Site {
    /// Its `number`, and that of the load which goes with it if it is a compare-and-swap loop.
    pub fn with_first_read(&self, number: u32) -> impl Iterator<Item = u32> + use<> {
        std::iter::once(number).chain(self.context.first_read)
    }
}

/// What is known of one global buffer.
#[derive(Debug, Clone)]
pub(super) struct Buffer {
    pub reach: std::ops::Range<u64>,
    /// In the first workgroup that is read: the words that atomics go to, and their lanes, as read
    /// and with the iterations that those stand for.
    pub words: FxHashSet<u64>,
    pub atomic_lanes: [f64; 2],
}

#[derive(Default)]
pub(super) struct Survey {
    pub sites: IndexMap<u32, Site>,
    pub buffers: BTreeMap<u64, Buffer>,
    /// The most iterations of any loop that workgroups could share out.
    pub iterations: u64,
}

/// The rows of an access: its runs of active lanes with consecutive addresses. Each comes with the
/// bytes by which it starts past the boundary that it could start on.
pub(super) fn rows(access: &Access, line: u64) -> Vec<(std::ops::Range<usize>, u64)> {
    let (width, mut rows) = (
        u64::from(access.width),
        Vec::<(std::ops::Range<usize>, u64)>::new(),
    );
    for lane in (0..LANES).filter(|lane| access.lanes >> lane & 1 == 1) {
        let follows = |before: usize| {
            access.addresses.at(before).wrapping_add(width) == access.addresses.at(lane)
        };
        match rows.last_mut() {
            Some((row, _)) if row.end == lane && follows(lane - 1) => row.end += 1,
            _ => rows.push((lane..lane + 1, 0)),
        }
    }
    for (row, past) in rows.iter_mut().filter(|(row, _)| row.len() > 1) {
        // Lanes that a guard has turned off before it are part of the row.
        let is_only = access.lanes.trailing_zeros() as usize == row.start && row.end == LANES;
        let idle = if is_only { row.start } else { 0 };
        let boundary = (1 << ((row.len() + idle) as u64 * width).ilog2()).min(line);
        *past = access
            .addresses
            .at(row.start)
            .wrapping_sub(idle as u64 * width)
            % boundary;
    }
    rows
}

impl Survey {
    pub fn of(program: &dyn Program, device: &Device) -> Result<Self> {
        let (launch, mut survey) = (program.launch(), Self::default());
        let last = launch.workgroup_count() - 1;
        let workgroups: indexmap::IndexSet<u64> =
            PLACES.map(|place| (last as f64 * place) as u64).into();
        let (mut shapes, mut effort) = (Shapes::new(device.structure()), 0);
        for (rank, workgroup) in workgroups.into_iter().enumerate() {
            for wave in 0..launch.waves_per_workgroup() {
                if effort < EFFORT {
                    let stream = program.wave(workgroup, wave);
                    effort += survey.read(stream, rank == 0, &mut shapes, device)?;
                }
            }
        }
        Ok(survey)
    }

    /// Returns the steps that it took.
    fn read(
        &mut self,
        stream: Box<dyn WaveStream + '_>,
        is_first: bool,
        shapes: &mut Shapes,
        device: &Device,
    ) -> Result<u64> {
        let mut wave = Sampler::new(stream, Plan::BRIEF, EFFORT);
        let mut loops = Loops::default();
        while let Some(step) = wave.next()? {
            match step {
                Step::Op(Op::Access(access), weight) if !access.scalar => {
                    self.add(access, weight, is_first, shapes, device);
                    if let Some(site) = self.sites.get_mut(&access.site) {
                        loops.access(access, &mut site.context);
                    }
                }
                Step::Op(Op::Execute { class, count, .. }, _) => loops.execute(class, count),
                Step::Op(Op::Barrier, _) => loops.barrier(),
                Step::Iteration(_) => loops.iterate(wave.loops()),
                Step::Exit => {
                    let divisible = loops.exit(wave.loops().len());
                    self.iterations = self.iterations.max(divisible.unwrap_or(0));
                }
                _ => {}
            }
        }
        Ok(wave.cost())
    }

    fn add(
        &mut self,
        access: &Access,
        weight: f64,
        is_first: bool,
        shapes: &mut Shapes,
        device: &Device,
    ) {
        let (Some(lowest), Some(highest)) = (access.active().min(), access.active().max()) else {
            return;
        };
        let (shape, lanes) = (shapes.of(access).0, f64::from(access.lanes.count_ones()));
        let rows = rows(access, device.l2.line.into());
        let repeats = access
            .active()
            .zip(access.active().skip(1))
            .filter(|(a, b)| a == b)
            .count();
        let is_global = access.space == Space::Global;
        let tally = Tally {
            runs: 1.0,
            lanes,
            in_rows: lanes - (rows.len() - repeats) as f64,
            off_boundary: f64::from(rows.iter().any(|&(_, past)| past > 0)),
            blocks: shape.blocks.len() as f64,
            fewest_blocks: (f64::from(shape.useful_bytes) / BLOCK_BYTES as f64).ceil(),
            cost: if is_global {
                shape.l1.cycles.0
            } else {
                shape.lds.turns.into()
            },
            conflicts: if is_global {
                shape.l1.conflict_cycles.0
            } else {
                shape.lds.conflicts.into()
            },
            unaligned: shape.lds.unaligned.into(),
        };
        let site = self.sites.entry(access.site).or_insert(Site {
            space: access.space,
            kind: access.kind,
            width: access.width,
            buffer: lowest >> BUFFER_BITS,
            is_spill: access.scratch,
            is_drawn: access.scatter.is_some(),
            is_retried: access.retried,
            context: Context::default(),
            tally: Tally::default(),
        });
        site.tally += tally * weight;
        if !is_global {
            return;
        }
        let buffer = self.buffers.entry(site.buffer).or_insert_with(|| Buffer {
            reach: lowest..highest,
            words: FxHashSet::default(),
            atomic_lanes: [0.0; 2],
        });
        buffer.reach =
            buffer.reach.start.min(lowest)..buffer.reach.end.max(highest + u64::from(access.width));
        if is_first && access.kind == AccessKind::Atomic {
            buffer.words.extend(access.active());
            buffer.atomic_lanes[0] += lanes;
            buffer.atomic_lanes[1] += lanes * weight;
        }
    }
}
