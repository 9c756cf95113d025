//! The annotated listing of a compiled kernel: how often each instruction runs, and at what cost.

use crate::device::Device;
use crate::hardware::coalesce::{Block, l1_cost, touched_blocks};
use crate::hardware::lds::lds_cost;
use crate::input::{Job, Workload};
use crate::kernel::compiled::Bound;
use crate::units::Cycles;
use crate::work::sampler::{BUDGET, Plan, Sampler, Step, stratified};
use crate::work::{Access, Class, Op, Program, Space};
use crate::{Error, Result};
use serde::Serialize;
use std::sync::Arc;

/// Workgroups sampled, as far as the effort allows.
const WORKGROUPS: u64 = 64;

/// A compiled kernel's instructions, with what they do in one launch.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Listing {
    /// The kernel's name.
    pub kernel: String,
    /// The device whose costs these are.
    pub device: Arc<Device>,
    /// Those of the kernel and the functions that it may call, in the order of the file.
    pub instructions: Vec<ListedInstruction>,
    /// What was assumed about data.
    pub warnings: Vec<String>,
}

/// One instruction. Its figures are means over sampled waves, and `None` where they do not apply.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ListedInstruction {
    /// Its line in the assembly, or in the disassembly of a code object.
    pub line: u64,
    /// As written.
    pub instruction: String,
    /// The source file and line, as `stencil.hip:12`, if it was compiled with `-g`.
    pub source: Option<String>,
    /// How often a wave runs it.
    pub runs_per_wave: f64,
    /// The unit that it keeps busy: `valu`, `matrix`, `scalar`, `l1` or `lds`.
    pub unit: Option<&'static str>,
    /// The clocks that one run takes to issue, or for which it holds the L1 or the LDS.
    pub cycles: Option<f64>,
    /// Active lanes.
    pub lanes: Option<f64>,
    /// The distinct L1 lines that one run touches.
    pub lines_touched: Option<f64>,
    /// The part of `cycles` that is lost to bank and tag conflicts.
    pub conflict_cycles: Option<f64>,
}

/// An instruction's sums over its runs.
#[derive(Clone, Copy, Default)]
struct Tally {
    runs: f64,
    unit: Option<&'static str>,
    cycles: Cycles,
    lanes: f64,
    lines: f64,
    conflicts: Cycles,
}

impl Workload {
    /// Lists the instructions of the one compiled kernel that this is.
    ///
    /// # Errors
    /// If it is anything else, or the kernel cannot be executed.
    pub fn listing(&self) -> Result<Listing> {
        let compiled = |job: &Job| job.kernel.as_ref()?.compiled(job.device.arch());
        let only = self.jobs.first().filter(|_| self.jobs.len() == 1);
        let Some((job, program)) = only.and_then(|job| Some((job, compiled(job)?))) else {
            return Err(Error::in_file(
                &self.name,
                "a listing needs one launch of a compiled kernel",
            ));
        };
        let program = program?;
        let mut reader = Reader::new(&program, &job.device);
        reader.sample()?;
        Ok(Listing {
            kernel: program.name().to_owned(),
            device: job.device.clone(),
            instructions: reader.instructions(),
            warnings: program.assumptions(),
        })
    }
}

struct Reader<'a> {
    program: &'a Bound,
    device: &'a Device,
    /// By the instruction's place in the code.
    tallies: Vec<Tally>,
    steps: u64,
    blocks: Vec<Block>,
}

impl<'a> Reader<'a> {
    fn new(program: &'a Bound, device: &'a Device) -> Self {
        let tallies = vec![Tally::default(); program.places()];
        Self {
            program,
            device,
            tallies,
            steps: 0,
            blocks: Vec::new(),
        }
    }

    fn sample(&mut self) -> Result<()> {
        let launch = self.program.launch();
        // A first look, with no weight, shows how many workgroups can be afforded.
        self.workgroup(launch.workgroup_count() / 2, 0.0)?;
        let samples = (BUDGET / 3 / self.steps.max(1)).clamp(3, WORKGROUPS);
        let mut workgroups = stratified(0..launch.workgroup_count(), samples);
        workgroups
            .try_for_each(|(workgroup, weight)| self.workgroup(workgroup, weight / launch.waves()))
    }

    fn workgroup(&mut self, workgroup: u64, weight: f64) -> Result<()> {
        (0..self.program.launch().waves_per_workgroup())
            .try_for_each(|wave| self.wave(workgroup, wave, weight))
    }

    fn wave(&mut self, workgroup: u64, wave: u32, weight: f64) -> Result<()> {
        let stream = Box::new(self.program.instructions_of(workgroup, wave));
        let budget = BUDGET / 4 / u64::from(self.program.launch().waves_per_workgroup());
        let mut wave = Sampler::new(stream, Plan::FULL, budget);
        loop {
            let at = wave.stream().at();
            match wave.next()? {
                Some(Step::Op(op, executions)) => self.count(at, op, weight * executions)?,
                Some(_) => {}
                None => {
                    self.tallies[at].runs += weight;
                    self.steps += wave.cost();
                    return Ok(());
                }
            }
        }
    }

    fn count(&mut self, at: usize, op: Op<'_>, weight: f64) -> Result<()> {
        let one = match op {
            Op::Execute {
                class: Class::Nop,
                count: ..=1,
                ..
            } => Tally::default(),
            Op::Execute {
                class: Class::Nop,
                count,
                ..
            } => Tally {
                unit: Some("scalar"),
                cycles: self.device.issue_cycles(Class::Nop) * f64::from(count),
                ..Tally::default()
            },
            Op::Execute { class, lanes, .. } => Tally {
                unit: Some(if class.is_vector() { "valu" } else { "scalar" }),
                cycles: self.device.issue_cycles(class),
                lanes: lanes.into(),
                ..Tally::default()
            },
            Op::Matrix {
                input, operations, ..
            } => Tally {
                unit: Some("matrix"),
                cycles: Cycles(f64::from(operations) / self.device.matrix_rate(input)?),
                ..Tally::default()
            },
            Op::Access(access) if access.scalar => Tally {
                unit: Some("scalar"),
                cycles: self.device.issue_cycles(Class::ScalarLoad),
                ..Tally::default()
            },
            Op::Access(access) => self.access(access),
            _ => Tally::default(),
        };
        let sum = &mut self.tallies[at];
        sum.runs += weight;
        sum.unit = sum.unit.or(one.unit);
        sum.cycles += one.cycles * weight;
        sum.lanes += one.lanes * weight;
        sum.lines += one.lines * weight;
        sum.conflicts += one.conflicts * weight;
        Ok(())
    }

    fn access(&mut self, access: &Access) -> Tally {
        let lanes = access.lanes.count_ones().into();
        if access.space == Space::Lds {
            let cost = lds_cost(access, &self.device.structure());
            let [cycles, conflicts] = [cost.turns, cost.conflicts]
                .map(|turns| self.device.lds.bank_busy * f64::from(turns));
            return Tally {
                unit: Some("lds"),
                cycles,
                conflicts,
                lanes,
                ..Tally::default()
            };
        }
        touched_blocks(access, &mut self.blocks);
        let cost = l1_cost(access, &self.blocks, &self.device.structure());
        self.blocks
            .dedup_by_key(|block| block.address / u64::from(self.device.l1.line));
        let lines = self.blocks.len() as f64;
        Tally {
            runs: 0.0,
            unit: Some("l1"),
            cycles: cost.cycles,
            conflicts: cost.conflict_cycles,
            lanes,
            lines,
        }
    }

    fn instructions(&self) -> Vec<ListedInstruction> {
        let listed = self.program.lines().map(|(at, line)| {
            let tally = self.tallies[at];
            let unit = tally.unit.filter(|_| tally.runs > 0.0);
            let mean = |sum: f64, units: &[&str]| {
                unit.filter(|unit| units.contains(unit))
                    .map(|_| sum / tally.runs)
            };
            ListedInstruction {
                line: line.number,
                instruction: line.text.split_whitespace().collect::<Vec<_>>().join(" "),
                source: line
                    .source
                    .as_ref()
                    .map(|(file, line)| format!("{file}:{line}")),
                runs_per_wave: tally.runs,
                unit,
                cycles: unit.map(|_| tally.cycles.0 / tally.runs),
                lanes: mean(tally.lanes, &["valu", "l1", "lds"]),
                lines_touched: mean(tally.lines, &["l1"]),
                conflict_cycles: mean(tally.conflicts.0, &["l1", "lds"]),
            }
        });
        listed.collect()
    }
}
