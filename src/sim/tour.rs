//! Measures one workgroup by reading a few iterations of each of its loops.

use super::loop_cut::{LoopCut, PERIOD};
use super::setup::Setup;
use crate::Result;
use crate::hardware::shape::Shapes;
use crate::work::sampler::pieces::{Entry, Pieces};
use crate::work::{AccessKind, Op, WaveStream};
use derive_more::{AddAssign, Mul};

/// Iterations read from a longer piece of a loop: the first, and others spread evenly over the rest.
const ITERATIONS: u64 = 4;

/// How much there is to some workgroups.
#[derive(Debug, Clone, Copy, Default, AddAssign, Mul)]
pub(super) struct Size {
    /// What they cost to simulate, and the part of it that is blocks of global memory.
    pub events: f64,
    pub blocks: f64,
    /// The steps that their streams take.
    pub steps: f64,
    /// Those of the blocks that are written.
    pub stored: f64,
    pub instructions: f64,
    /// Instructions, blocks and waves: a rough measure of the time that they take.
    pub work: f64,
}

/// A loop that is being read.
struct Loop {
    /// How many executions an operation outside it stands for.
    outer: f64,
    pieces: Pieces,
    /// The iterations that have been read of the present piece.
    read: u64,
    /// The iterations that those read of all pieces have stood for.
    counted: f64,
}

pub(super) struct Reader<'a> {
    setup: &'a Setup<'a>,
    cut: LoopCut,
    shapes: Shapes,
    /// Past this many steps of a wave, a loop's last iteration stands for all that are left.
    patience: u64,
    pub steps: u64,
    /// Whether a guard has been seen to turn in a loop after a piece that is long enough to cut.
    pub loops_vary: bool,
}

impl<'a> Reader<'a> {
    /// A reader that aims to take no more than `steps` for a workgroup.
    pub fn new(setup: &'a Setup<'a>, cut: LoopCut, steps: u64) -> Self {
        Self {
            setup,
            cut,
            shapes: Shapes::new(setup.device.structure()),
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
        // Counting and skipping an outermost loop cost the same however little of it is read.
        let (before, mut effort, mut unavoidable) = (self.steps, 0, 0);
        while let Some(op) = stream.next()? {
            let is_marker = matches!(op, Op::LoopStart | Op::Iteration { .. });
            let is_skipping = matches!(op, Op::Iteration { .. });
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
                    pieces: Pieces::default(),
                    read: 0,
                    counted: 0.0,
                }),
                Op::Iteration { remaining } => {
                    let hurries =
                        (self.steps - before).max(stream.effort() - unavoidable) > self.patience;
                    weight = self.iterate(stream, &mut loops, remaining, hurries)?;
                }
                Op::LoopEnd => weight = loops.pop().map_or(1.0, |closed| closed.outer),
            }
            let steps = stream.effort() - effort;
            effort += steps;
            unavoidable += steps * u64::from(is_marker && loops.len() == 1);
            size.steps += steps as f64 * weight * f64::from(!is_skipping);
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
        if hurries {
            return hurry(
                stream,
                open,
                remaining,
                self.cut.keeps(open.pieces.total.max(remaining), depth),
            );
        }
        match open.pieces.enter(stream, remaining, true)? {
            Entry::Within => open.read += 1,
            Entry::Starts { .. } => open.read = 1,
            Entry::Past => return stream.leave().map(|()| 0.0),
        }
        let Pieces {
            length,
            left,
            total,
            weight,
            ..
        } = open.pieces;
        self.loops_vary |= (2 * PERIOD..total.saturating_sub(2)).contains(&length);
        let kept = match self.cut.by_pieces {
            true => self.cut.keeps(length, depth) as f64,
            false => self.cut.keeps(total, depth) as f64 * length as f64 / total as f64,
        };
        let read = length.min(ITERATIONS);
        // The first iteration stands for itself alone: it may wait for what came before the loop.
        let (executions, share) = match open.read {
            1 => (kept.min(1.0), 1.0),
            _ => ((kept - 1.0).max(0.0), ((read - 1).max(1) as f64).recip()),
        };
        if open.read > 1 {
            let after = u128::from(length - 2) * u128::from(read.saturating_sub(open.read));
            let wanted = 1 + (after / u128::from(read.saturating_sub(2).max(1))) as u64;
            if left > wanted {
                stream.skip(left - wanted)?;
            }
        }
        open.counted += executions * share * weight;
        Ok(open.outer * executions * share * weight)
    }
}

/// Lets a loop's last iteration stand for all of the `kept` that none has stood for yet.
fn hurry(stream: &mut dyn WaveStream, open: &Loop, remaining: u64, kept: u64) -> Result<f64> {
    if remaining > 1 {
        stream.skip(remaining - 1)?;
    }
    Ok(open.outer * (kept as f64 - open.counted).max(0.0))
}
