//! Measures one workgroup by reading a few iterations of each of its loops.

use super::loop_cut::{LoopCut, PERIOD};
use super::setup::Setup;
use crate::Result;
use crate::hardware::shape::Shapes;
use crate::work::{AccessKind, Op, WaveStream};
use derive_more::{AddAssign, Mul};

/// Iterations read from a longer loop: the first, and others spread evenly over the rest.
const ITERATIONS: u64 = 4;

/// How much there is to some workgroups.
#[derive(Debug, Clone, Copy, Default, AddAssign, Mul)]
pub(super) struct Size {
    /// What they cost to simulate, and the part of it that is blocks of global memory.
    pub events: f64,
    pub blocks: f64,
    /// Those of the blocks that are written.
    pub stored: f64,
    pub instructions: f64,
    /// Instructions, blocks and waves: a rough measure of the time that they take.
    pub work: f64,
}

/// A loop that is being read.
#[derive(Clone, Copy)]
struct Loop {
    /// How many executions an operation outside it stands for.
    outer: f64,
    /// 0 until its first iteration.
    total: u64,
    read: u64,
    /// The steps that had been read as its latest iteration began, and those of the one before.
    began: u64,
    length: u64,
}

pub(super) struct Reader<'a> {
    setup: &'a Setup<'a>,
    cut: LoopCut,
    shapes: Shapes<'a>,
    /// Past this many steps of a wave, a loop's last iteration stands for all that are left.
    patience: u64,
    pub steps: u64,
    /// Whether a loop's iterations have been seen to differ, as they do under a guard.
    pub loops_vary: bool,
}

impl<'a> Reader<'a> {
    /// A reader that aims to take no more than `steps` for a workgroup.
    pub fn new(setup: &'a Setup<'a>, cut: LoopCut, steps: u64) -> Self {
        Self {
            setup,
            cut,
            shapes: Shapes::new(setup.device),
            patience: steps / setup.layout.waves as u64,
            steps: 0,
            loops_vary: false,
        }
    }

    pub fn workgroup(&mut self, workgroup: u64) -> Result<Size> {
        let (program, mut size) = (self.setup.program, Size::default());
        for wave in 0..self.setup.layout.waves as u32 {
            size += self.wave(&mut *program.wave(workgroup, wave))?;
        }
        Ok(size)
    }

    fn wave(&mut self, stream: &mut dyn WaveStream) -> Result<Size> {
        let (mut loops, mut weight, mut size) = (Vec::new(), 1.0, Size::default());
        let before = self.steps;
        while let Some(op) = stream.next()? {
            match op {
                Op::Execute { count, .. } | Op::Matrix { count, .. } => {
                    size.instructions += f64::from(count) * weight;
                }
                Op::Access(access) => {
                    let (shape, _) = self.shapes.of(access);
                    let blocks = shape.blocks.len() as f64 * weight;
                    size.blocks += blocks;
                    size.stored += blocks * f64::from(shape.kind != AccessKind::Load);
                    size.instructions += weight;
                }
                Op::Wait(_) | Op::Barrier => size.instructions += weight,
                Op::LoopStart => loops.push(Loop {
                    outer: weight,
                    total: 0,
                    read: 0,
                    began: 0,
                    length: 0,
                }),
                Op::Iteration { remaining } => {
                    let hurries = (self.steps - before).max(stream.effort()) > self.patience;
                    weight = self.iterate(stream, &mut loops, remaining, hurries)?;
                }
                Op::LoopEnd => weight = loops.pop().map_or(1.0, |closed| closed.outer),
            }
            size.events += weight;
            self.steps += 1;
            self.setup.check_budget(self.steps as f64)?;
        }
        self.steps = self.steps.max(before + stream.effort());
        size.events += size.blocks;
        size.work = size.instructions + size.blocks + 1.0;
        Ok(size)
    }

    /// Moves to the next iteration worth reading, and says how many executions it stands for.
    fn iterate(
        &mut self,
        stream: &mut dyn WaveStream,
        loops: &mut [Loop],
        remaining: u64,
        hurries: bool,
    ) -> Result<f64> {
        let depth = loops.len();
        let Some(open) = loops.last_mut() else {
            return Ok(1.0);
        };
        open.total = open.total.max(remaining);
        let (read, kept) = (
            open.total.min(ITERATIONS),
            self.cut.keeps(open.total, depth),
        );
        let is_first = open.read == 0;
        let length = self.steps - std::mem::replace(&mut open.began, self.steps);
        let earlier = std::mem::replace(&mut open.length, length);
        // The first may differ for its waits alone, and short loops are not worth cutting.
        self.loops_vary |= open.read > 2 && open.total > PERIOD && length != earlier;
        // The first iteration stands for itself alone: it may wait for what came before the loop.
        if is_first && !hurries {
            open.read = 1;
            return Ok(open.outer);
        }
        let left = read.saturating_sub(open.read).max(1);
        let turns = if hurries { left } else { 1 };
        open.read += turns;
        let after = u128::from(open.total.saturating_sub(2)) * u128::from(left - turns);
        let wanted = 1 + (after / u128::from(read.saturating_sub(2).max(1))) as u64;
        if remaining > wanted {
            stream.skip(remaining - wanted)?;
        }
        let executions = match is_first {
            true => kept as f64,
            false => kept.saturating_sub(1) as f64 * turns as f64 / (read - 1).max(1) as f64,
        };
        Ok(open.outer * executions)
    }
}
