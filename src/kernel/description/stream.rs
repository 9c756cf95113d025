//! One wave's walk through a bound description.
//!
//! Descriptions name no registers, so automatic waits assume that whatever follows a run of loads
//! uses them all. A written wait settles the loads that it counts, however many it leaves out.

use super::program::{Bound, LoopState, Site, Step};
use super::slacks::Recorder;
use super::steady::Trial;
use super::{names, scatter};
use crate::kernel::expr::{Expr, Fault, Linear, Value, Wave};
use crate::work::{
    Access, AccessKind, Class, KernelInfo, LANES, LaneAddresses, Op, Program, Role, SiteSource,
    Slack, Space, Wait, WaveStream,
};
use crate::{Error, Result};

// Requests that nothing has waited for yet, as bits.
const GLOBAL_LOADS: u8 = 1;
const LDS_LOADS: u8 = 2;
const LDS_STORES: u8 = 4;
const SCALAR_LOADS: u8 = 8;
const LOADS: u8 = GLOBAL_LOADS | LDS_LOADS | SCALAR_LOADS;

struct Stream<'a> {
    program: &'a Bound,
    /// The place of the next step.
    at: usize,
    active: u64,
    pending: u8,
    /// The number of lane 0's work-item, in order of dispatch.
    first_work_item: u64,
    wave: Wave,
    access: Access,
    slacks: Option<Vec<Slack>>,
    effort: u64,
}

impl Program for Bound {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn stream(&self, (workgroup, wave): (u64, u32), _: bool) -> Box<dyn WaveStream + '_> {
        Box::new(Stream::new(self, workgroup, wave))
    }

    fn source_of(&self, number: u32) -> Option<SiteSource> {
        self.steps.iter().find_map(|step| match step {
            Step::Access(site) if site.number == number => Some(SiteSource {
                file: self.kernel.file.display().to_string(),
                line: site.line,
                may_be_dependent: site.dependent || site.scatter.is_some_and(|(law, _)| law.cyclic),
            }),
            _ => None,
        })
    }

    fn assumptions(&self) -> Vec<String> {
        Vec::new()
    }
}

impl<'a> Stream<'a> {
    fn new(program: &'a Bound, workgroup: u64, wave: u32) -> Self {
        let launch = program.launch();
        let (local_id, active) = (&program.local_ids[wave as usize], launch.lanes(wave));
        Self {
            program,
            at: 0,
            active,
            pending: 0,
            first_work_item: workgroup * u64::from(launch.workgroup_size())
                + u64::from(wave * launch.wave_size),
            wave: names::start_wave(launch, workgroup, local_id, active, program.variables),
            access: Access::IDLE,
            slacks: None,
            effort: 0,
        }
    }

    /// A variable that holds a block's state, which all lanes share.
    fn get(&self, variable: usize) -> i64 {
        match &self.wave.values[variable] {
            Value::Linear(line) => line.first,
            Value::Lanes(values) => values[0],
        }
    }

    fn set(&mut self, variable: usize, value: i64) {
        self.wave.values[variable] = Value::Linear(Linear::uniform(value));
    }

    fn remaining(&self, state: LoopState) -> u64 {
        (self.get(state.total) - self.get(state.counter)) as u64
    }

    #[cold]
    fn fault(&self, line: u64, what: &str, fault: Fault) -> Error {
        self.program.kernel.error(line, format!("{what} {fault}"))
    }

    /// The wait that a compiler would put before a step, or before the end.
    fn automatic_wait(&self, step: Option<&Step>) -> Option<Wait> {
        let uses = match step {
            Some(Step::Execute { class, .. }) if class.is_vector() => LOADS,
            Some(Step::Access(site)) if site.scalar => 0,
            Some(Step::Access(site)) if site.kind == AccessKind::Load => SCALAR_LOADS,
            Some(Step::Issue(Op::Barrier)) => LOADS | LDS_STORES,
            Some(Step::Access(_) | Step::Issue(_)) | None => LOADS,
            Some(_) => 0,
        };
        let needed = self.pending & uses;
        (needed != 0).then(|| Wait {
            vector: (needed & GLOBAL_LOADS != 0).then_some(0),
            scalar_and_lds: (needed & !GLOBAL_LOADS != 0).then_some(0),
        })
    }

    fn wait(&mut self, wait: Wait) -> Op<'static> {
        if wait.vector.is_some() {
            self.pending &= !GLOBAL_LOADS;
        }
        if wait.scalar_and_lds.is_some() {
            self.pending &= GLOBAL_LOADS;
        }
        Op::Wait(wait)
    }

    /// The least and the greatest value among the active lanes of a line.
    fn ends(&self, line: Linear) -> [i64; 2] {
        let rows = Linear::row_ends(line.row_bits, self.active);
        rows.fold([i64::MAX, i64::MIN], |[least, greatest], ends| {
            let [a, b] = ends.map(|lane| line.at(lane));
            [least.min(a).min(b), greatest.max(a).max(b)]
        })
    }

    fn greatest(&self, expr: &Expr) -> std::result::Result<i64, Fault> {
        match self.wave.linear(expr) {
            Some(line) => Ok(self.ends(line)[1]),
            None => Ok(self.wave.extent(expr, self.active, &mut [0; LANES])?[1]),
        }
    }

    #[inline]
    fn check_bounds(&self, site: &Site, indexes: [i64; 2]) -> Result<()> {
        let outside = indexes.into_iter().find(|at| !site.valid.contains(at));
        outside.map_or(Ok(()), |index| Err(self.out_of_bounds(site, index)))
    }

    #[cold]
    fn out_of_bounds(&self, site: &Site, index: i64) -> Error {
        let kernel = &self.program.kernel;
        let array = &kernel.arrays[site.array];
        let (name, last) = (&array.name, site.valid.end());
        let cause = match array.length {
            Some(_) => format!(
                "index {index} is outside `{name}`, where 0 to {last} fit; is a guard missing?"
            ),
            None => format!("index {index} of `{name}` overflows the address space"),
        };
        kernel.error(site.line, cause)
    }

    fn find_addresses(&mut self, site: &Site) -> Result<()> {
        let offset = |index: i64| index.wrapping_mul(site.element) as u64;
        if let (None, Some(line)) = (site.scatter, self.wave.linear(&site.index)) {
            self.check_bounds(site, self.ends(line))?;
            let (first, step) = (
                site.base.wrapping_add(offset(line.first)),
                offset(line.step),
            );
            self.access.addresses = match offset(line.jump) {
                0 => LaneAddresses::Strided { first, step },
                jump => LaneAddresses::Rows {
                    first,
                    step,
                    jump,
                    row_bits: line.row_bits,
                },
            };
            return Ok(());
        }
        let mut indexes = [0; LANES];
        let extent = self.wave.extent(&site.index, self.active, &mut indexes);
        let extent = extent.map_err(|fault| self.fault(site.line, "the index", fault))?;
        if let Some((law, seed)) = &site.scatter {
            let addresses = self.access.addresses.all_mut();
            for lane in (0..=self.active.ilog2() as usize).filter(|l| self.active >> l & 1 == 1) {
                let work_item = self.first_work_item + lane as u64;
                let place = scatter::place(law, *seed, work_item, indexes[lane] as u64);
                addresses[lane] = site.base + place * law.spacing.0 as u64;
            }
            return Ok(());
        }
        self.check_bounds(site, extent)?;
        self.access.addresses =
            LaneAddresses::from_fn(|lane| site.base.wrapping_add(offset(indexes[lane])));
        Ok(())
    }

    fn access(&mut self, site: &Site) -> Result<Op<'_>> {
        self.find_addresses(site)?;
        self.pending |= match (site.space, site.kind) {
            _ if site.scalar => SCALAR_LOADS,
            (Space::Global, AccessKind::Load) => GLOBAL_LOADS,
            (Space::Global, _) => 0,
            (Space::Lds, AccessKind::Load) => LDS_LOADS,
            (Space::Lds, _) => LDS_STORES,
        };
        let access = &mut self.access;
        access.site = site.number;
        access.space = site.space;
        access.kind = site.kind;
        access.width = site.width;
        access.lanes = self.active;
        access.non_temporal = site.non_temporal;
        (access.scalar, access.retried) = (site.scalar, site.retried);
        access.scatter = site.scatter.map(|(law, _)| law);
        if site.scalar {
            let first = access.active().next();
            if site.scatter.is_none() && access.active().any(|address| Some(address) != first) {
                let cause = "the index of a scalar load must be the same in all lanes of a wave";
                return Err(self.program.kernel.error(site.line, cause));
            }
            access.lanes = 1 << self.active.trailing_zeros();
        }
        Ok(Op::Access(access))
    }

    fn narrow(&mut self, lanes: u64, skip: usize) {
        self.active = lanes;
        if lanes == 0 {
            self.at = skip;
        }
    }

    /// Takes a step that is no instruction. Those of loops give a marker.
    fn control_flow(&mut self, step: &Step) -> Result<Option<Op<'static>>> {
        match *step {
            Step::Let {
                variable,
                ref value,
                line,
            } => {
                let done = self.wave.assign(variable, value, self.active);
                done.map_err(|fault| self.fault(line, "the value", fault))?;
            }
            Step::If {
                ref condition,
                saved,
                skip,
                line,
            } => {
                let lanes = self.wave.holds(condition, self.active);
                let lanes = lanes.map_err(|fault| self.fault(line, "the condition", fault))?;
                self.set(saved, self.active as i64);
                self.narrow(lanes, skip);
            }
            Step::Else { saved, skip } => self.narrow(self.get(saved) as u64 & !self.active, skip),
            Step::EndIf { saved } => self.active = self.get(saved) as u64,
            Step::Loop {
                ref count,
                state,
                skip,
                line,
                ..
            } => {
                let total = self.greatest(count);
                let total = total.map_err(|fault| self.fault(line, "the count", fault))?;
                if total > 0 {
                    self.set(state.counter, 0);
                    self.set(state.total, total);
                    return Ok(Some(Op::LoopStart));
                }
                self.at = skip;
            }
            Step::Iteration(state) => {
                let remaining = self.remaining(state);
                return Ok(Some(Op::Iteration { remaining }));
            }
            Step::EndLoop { state, .. } if self.remaining(state) == 1 => {
                return Ok(Some(Op::LoopEnd));
            }
            Step::EndLoop { state, back } => {
                self.set(state.counter, self.get(state.counter) + 1);
                self.at = back;
            }
            _ => {}
        }
        Ok(None)
    }
}

impl WaveStream for Stream<'_> {
    fn next(&mut self) -> Result<Option<Op<'_>>> {
        let program = self.program;
        loop {
            let step = program.steps.get(self.at);
            if self.pending != 0
                && program.kernel.automatic_waits
                && let Some(wait) = self.automatic_wait(step)
            {
                return Ok(Some(self.wait(wait)));
            }
            let Some(step) = step else {
                return Ok(None);
            };
            if let Some(slacks) = &mut self.slacks
                && let Some(mut role) = program.roles[self.at]
            {
                let (wave, at) = (&self.wave, self.at);
                if let Step::If {
                    condition, skip, ..
                } = step
                    && matches!(program.steps[*skip], Step::EndIf { .. })
                    && wave
                        .holds(condition, self.active)
                        .is_ok_and(|lanes| lanes != 0)
                {
                    role = Role::Skip;
                }
                Recorder {
                    wave,
                    slacks,
                    at,
                    role,
                }
                .step(step, self.active);
            }
            self.at += 1;
            self.effort += 1;
            return Ok(Some(match *step {
                Step::Execute { class, count } => {
                    if class == Class::ScalarLoad {
                        self.pending |= SCALAR_LOADS;
                    }
                    Op::Execute {
                        class,
                        count,
                        lanes: self.active.count_ones(),
                    }
                }
                Step::Issue(op) => op,
                Step::Access(ref site) => self.access(site)?,
                Step::Wait(wait) => self.wait(wait),
                _ => match self.control_flow(step)? {
                    Some(marker) => marker,
                    None => continue,
                },
            }));
        }
    }

    fn skip(&mut self, iterations: u64) -> Result<()> {
        match self.program.steps.get(self.at.wrapping_sub(1)) {
            Some(&Step::Iteration(state)) if iterations < self.remaining(state) => {
                self.set(state.counter, self.get(state.counter) + iterations as i64);
                Ok(())
            }
            _ => Err(Error::invalid("a wave stream was skipped outside its loop")),
        }
    }

    fn leave(&mut self) -> Result<()> {
        let Some(&Step::Loop { state, skip, .. }) = self.program.steps.get(self.at.wrapping_sub(2))
        else {
            return Err(Error::invalid("a wave stream was skipped outside its loop"));
        };
        self.set(state.counter, self.get(state.total) - 1);
        self.at = skip - 1;
        Ok(())
    }

    fn steady(&mut self) -> u64 {
        let Some(&Step::Iteration(state)) = self.program.steps.get(self.at.wrapping_sub(1)) else {
            return 1;
        };
        let (first, end) = (self.get(state.counter), self.get(state.total));
        let trial = Trial::new(self.program, &self.wave, self.active, self.at, end - first);
        trial.map_or((end - first) as u64, |mut trial| {
            let steady = trial.steady(first as u64, end as u64);
            self.effort += trial.effort;
            steady
        })
    }

    fn repeats_exactly(&self) -> bool {
        let opening = self.program.steps.get(self.at.wrapping_sub(2));
        matches!(opening, Some(Step::Loop { is_alike: true, .. }))
    }

    fn slacks(&mut self) -> &mut Option<Vec<Slack>> {
        &mut self.slacks
    }

    fn effort(&self) -> u64 {
        self.effort
    }
}
