//! A quick look at sampled workgroups, to learn how many events a launch will take and where.
//!
//! It only plans the run: how much to simulate, and which parts of the grid are alike.

use super::loop_cut::LoopCut;
use super::setup::Setup;
use crate::Result;
use crate::hardware::shape::Shapes;
use crate::statistics::draw;
use crate::work::{Op, WaveStream};

/// The most workgroups that are sampled.
const STRATA: u64 = 64;
const STRATA_PER_REGION: usize = 8;
/// At most one workgroup in this many is sampled.
const SPARSITY: u64 = 32;
/// Iterations read from a longer loop, spread evenly over it.
const ITERATIONS: u64 = 4;
/// Workgroups whose events differ by less than this share are alike.
const TOLERANCE: f64 = 0.01;

/// A run of consecutive workgroups, and the events of the one that was sampled.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stratum {
    /// The workgroup after its last.
    pub end: u64,
    events: f64,
}

/// Several strata together.
#[derive(Debug, Clone, Copy)]
pub(super) struct Region {
    pub end: u64,
    /// Mean events of a workgroup, and the standard error of that mean.
    pub events: f64,
    error: f64,
}

impl Region {
    /// Cuts strata into regions of about equal length.
    pub fn all(strata: &[Stratum]) -> impl Iterator<Item = Self> {
        let regions = strata.len().div_ceil(STRATA_PER_REGION);
        let edge = move |region: usize| strata.len() * region / regions;
        (0..regions).map(move |region| {
            let members = &strata[edge(region)..edge(region + 1)];
            let count = members.len() as f64;
            // Differences between neighbours show the scatter, and little of a trend.
            let steps = members
                .windows(2)
                .map(|pair| (pair[1].events - pair[0].events).powi(2));
            Self {
                end: members[members.len() - 1].end,
                events: members.iter().map(|member| member.events).sum::<f64>() / count,
                error: (steps.sum::<f64>() / 2.0).sqrt() / count,
            }
        })
    }

    /// Whether its workgroups may well take this many events each.
    pub fn is_like(&self, events: f64) -> bool {
        (self.events - events).abs() <= TOLERANCE * events + 2.0 * self.error
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Survey {
    pub strata: Vec<Stratum>,
    /// The mean events of a workgroup, and the part of them that is blocks of global memory.
    pub events: f64,
    pub blocks: f64,
}

impl Survey {
    pub fn of(setup: &Setup<'_>, cut: LoopCut) -> Result<Self> {
        let workgroups = setup.workgroups();
        let count = workgroups.div_ceil(SPARSITY).min(STRATA);
        let mut reader = Reader {
            setup,
            cut,
            shapes: Shapes::new(setup.device),
            blocks: 0.0,
        };
        let sample = |part: u64| {
            let [start, end] = [part, part + 1].map(|edge| workgroups * edge / count);
            let events = reader.workgroup(start + draw(part + 1, end - start))?;
            Ok(Stratum { end, events })
        };
        let strata: Vec<_> = (0..count).map(sample).collect::<Result<_>>()?;
        Ok(Self {
            events: strata.iter().map(|stratum| stratum.events).sum::<f64>() / count as f64,
            blocks: reader.blocks / count as f64,
            strata,
        })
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
