//! A quick look at sampled workgroups, to learn how many events a launch will take and where.
//!
//! It only plans the run: how much to simulate, and which parts of the grid are alike.

use super::Setup;
use super::loops::LoopCut;
use super::shape::Shapes;
use super::tags::draw;
use crate::Result;
use crate::work::{Op, WaveStream};

/// The most regions that a grid is cut into, and the workgroups sampled in each.
const REGIONS: u64 = 8;
const SAMPLES: u64 = 8;
/// At most one workgroup in this many is sampled.
const SPARSITY: u64 = 32;
/// Iterations read from a longer loop, spread evenly over it.
const ITERATIONS: u64 = 4;
/// Workgroups whose events differ by less than this share are alike.
const TOLERANCE: f64 = 0.02;

/// A run of consecutive workgroups.
#[derive(Debug, Clone, Copy)]
pub(super) struct Region {
    /// The workgroup after its last.
    pub end: u64,
    /// Mean events of a workgroup, and the standard error of that mean.
    pub events: f64,
    error: f64,
}

impl Region {
    /// Whether its workgroups may well take this many events each.
    pub fn is_like(&self, events: f64) -> bool {
        (self.events - events).abs() <= TOLERANCE * events + 2.0 * self.error
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Survey {
    pub regions: Vec<Region>,
    /// The mean events of a workgroup, and the part of them that is blocks of global memory.
    pub events: f64,
    pub blocks: f64,
}

impl Survey {
    pub fn of(setup: &Setup<'_>, cut: LoopCut) -> Result<Self> {
        let workgroups = setup.workgroups();
        let regions = (workgroups / SPARSITY / SAMPLES).clamp(1, REGIONS);
        let samples = workgroups.div_ceil(SPARSITY).min(SAMPLES);
        let edge = |part: u64| workgroups * part / (regions * samples);
        let mut reader = Reader {
            setup,
            cut,
            shapes: Shapes::new(setup.device),
            blocks: 0.0,
        };
        let mut survey = Self::default();
        for first in (0..regions).map(|region| region * samples) {
            let sample =
                |part| reader.workgroup(edge(part) + draw(part + 1, edge(part + 1) - edge(part)));
            let found: Vec<f64> = (first..first + samples)
                .map(sample)
                .collect::<Result<_>>()?;
            let events = found.iter().sum::<f64>() / samples as f64;
            let squares: f64 = found.iter().map(|one| (one - events).powi(2)).sum();
            survey.events += events / regions as f64;
            survey.regions.push(Region {
                end: edge(first + samples),
                events,
                error: squares.sqrt() / samples as f64,
            });
        }
        survey.blocks = reader.blocks / (regions * samples) as f64;
        Ok(survey)
    }
}

/// A loop that is being read.
#[derive(Clone, Copy)]
struct Loop {
    /// How many executions an operation outside it stands for.
    outer: f64,
    /// 0 until its first iteration.
    total: u64,
    read: u64,
}

struct Reader<'a> {
    setup: &'a Setup<'a>,
    cut: LoopCut,
    shapes: Shapes<'a>,
    blocks: f64,
}

impl Reader<'_> {
    fn workgroup(&mut self, workgroup: u64) -> Result<f64> {
        let program = self.setup.program;
        let waves = 0..self.setup.layout.waves as u32;
        waves
            .map(|wave| self.wave(&mut *program.wave(workgroup, wave)))
            .sum()
    }

    fn wave(&mut self, stream: &mut dyn WaveStream) -> Result<f64> {
        let (mut loops, mut weight, mut events) = (Vec::new(), 1.0, 0.0);
        // Whatever this wave takes, those that are resident with it take too.
        let (mut least, peers) = (0.0, self.setup.layout.resident as f64);
        while let Some(op) = stream.next()? {
            match op {
                Op::Access(access) => {
                    let blocks = self.shapes.of(access).0.blocks.len() as f64 * weight;
                    self.blocks += blocks;
                    events += blocks;
                }
                Op::LoopStart => loops.push(Loop {
                    outer: weight,
                    total: 0,
                    read: 0,
                }),
                Op::Iteration { remaining } => {
                    weight = self.iterate(stream, &mut loops, remaining)?
                }
                Op::LoopEnd => weight = loops.pop().map_or(1.0, |closed| closed.outer),
                _ => {}
            }
            events += weight;
            least += peers;
            self.setup.check_budget(least)?;
        }
        Ok(events)
    }

    /// Moves to the next iteration worth reading, and says how many executions it stands for.
    fn iterate(
        &self,
        stream: &mut dyn WaveStream,
        loops: &mut [Loop],
        remaining: u64,
    ) -> Result<f64> {
        let depth = loops.len();
        let Some(open) = loops.last_mut() else {
            return Ok(1.0);
        };
        open.total = open.total.max(remaining);
        let read = open.total.min(ITERATIONS);
        let after = u128::from(open.total - 1) * u128::from(read.saturating_sub(open.read + 1));
        let wanted = 1 + (after / u128::from(read - 1).max(1)) as u64;
        if remaining > wanted {
            stream.skip(remaining - wanted)?;
        }
        open.read += 1;
        Ok(open.outer * self.cut.keeps(open.total, depth) as f64 / read as f64)
    }
}
