//! A program with some of its memory instructions changed, as a cure would change them.

use super::survey::rows;
use crate::Result;
use crate::analytic::analyse;
use crate::device::Device;
use crate::hardware::retries::with_failed_tries;
use crate::work::{
    Access, Class, Demand, KernelInfo, LANES, LaneAddresses, Op, Program, SiteSource, Slack, Space,
    Wait, WaveStream,
};
use indexmap::IndexSet;
use std::ops::Range;
use std::sync::Arc;

/// Waves' worth of padding between the rows of a rearranged array, so that its pitch is not round.
const PADDING: u64 = 3;
/// What a rearranged array's start and size are multiples of.
const ALIGNMENT: u64 = 256;

pub(super) enum Transform {
    /// Neighbouring lanes and waves take neighbouring elements, within these addresses.
    Contiguous(Range<u64>),
    /// Each row starts on its boundary, which is at most a line of this size.
    Aligned(u64),
    Dropped,
    /// Atomics go to so many words of the LDS, which the workgroup adds to memory as it ends.
    Gathered {
        reach: Range<u64>,
        words: u64,
    },
    /// The workgroups that one of so many XCDs gets do neighbouring work.
    Swizzled(u64),
}

pub(super) struct Transformed {
    pub program: Arc<dyn Program>,
    pub info: KernelInfo,
    pub sites: IndexSet<u32>,
    /// `None` where only the launch is changed.
    pub transform: Option<Transform>,
}

impl Transformed {
    /// Its work, which is analysed when it is asked for.
    pub fn demand(mut self, device: &Device) -> Box<dyn Fn() -> Result<Demand> + Sync + '_> {
        let launch = self.info.launch;
        // A swizzle is piecewise affine in the workgroup's number, and not along the grid's axes.
        if matches!(self.transform, Some(Transform::Swizzled(_))) {
            self.info.launch.workgroups = [launch.workgroup_count(), 1, 1];
        }
        let program: Arc<dyn Program> = Arc::new(self);
        let seen = device.structure();
        Box::new(move || {
            let demand = analyse(&*with_failed_tries(program.clone(), &seen)?, &seen)?;
            Ok(Demand { launch, ..demand })
        })
    }

    /// The workgroup whose work one does.
    fn original(&self, workgroup: u64) -> u64 {
        let Some(Transform::Swizzled(xcds)) = self.transform else {
            return workgroup;
        };
        let each = self.launch().workgroup_count() / xcds;
        match workgroup < each * xcds {
            true => workgroup % xcds * each + workgroup / xcds,
            false => workgroup,
        }
    }

    fn around<'a>(
        &'a self,
        inner: Box<dyn WaveStream + 'a>,
        workgroup: u64,
        wave: u32,
    ) -> Box<dyn WaveStream + 'a> {
        let state = State {
            transformed: self,
            workgroup,
            wave: wave.into(),
            loops: Vec::new(),
            runs: vec![0; self.sites.len()],
            access: Access::IDLE,
            atomic: None,
            closing: 0,
        };
        Box::new(Stream { inner, state })
    }
}

impl Program for Transformed {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn wave(&self, workgroup: u64, wave: u32) -> Box<dyn WaveStream + '_> {
        self.around(
            self.program.wave(self.original(workgroup), wave),
            workgroup,
            wave,
        )
    }

    fn whole_wave(&self, workgroup: u64, wave: u32) -> Box<dyn WaveStream + '_> {
        self.around(
            self.program.whole_wave(self.original(workgroup), wave),
            workgroup,
            wave,
        )
    }

    fn source_of(&self, site: u32) -> Option<SiteSource> {
        self.program.source_of(site)
    }

    fn assumptions(&self) -> Vec<String> {
        self.program.assumptions()
    }
}

struct Stream<'a> {
    inner: Box<dyn WaveStream + 'a>,
    state: State<'a>,
}

struct State<'a> {
    transformed: &'a Transformed,
    workgroup: u64,
    wave: u64,
    /// For each open loop: its iterations, and those that remain with the present one.
    loops: Vec<[u64; 2]>,
    /// How often each site has run outside any marked loop.
    runs: Vec<u64>,
    access: Access,
    /// An atomic that has gone to the LDS instead, and the steps since the kernel's own have ended.
    atomic: Option<Access>,
    closing: u64,
}

impl State<'_> {
    /// How often a site has run before.
    fn visit(&mut self, site: usize) -> u64 {
        if self.loops.is_empty() {
            self.runs[site] += 1;
            return self.runs[site] - 1;
        }
        let inward =
            |visit: u64, &[all, left]: &[u64; 2]| visit.wrapping_mul(all).wrapping_add(all - left);
        self.loops.iter().fold(0, inward)
    }

    fn transform(&mut self, original: &Access, site: usize, transform: &Transform) -> Op<'_> {
        let (launch, width) = (self.transformed.launch(), u64::from(original.width));
        let row = self
            .visit(site)
            .wrapping_mul(self.transformed.sites.len() as u64)
            .wrapping_add(site as u64);
        let access = &mut self.access;
        access.clone_from(original);
        match transform {
            Transform::Dropped => {
                return Op::Execute {
                    class: Class::Nop,
                    count: 0,
                    lanes: 0,
                };
            }
            Transform::Contiguous(_) if access.space == Space::Lds => {
                access.addresses = LaneAddresses::Strided {
                    first: 0,
                    step: width.next_power_of_two(),
                };
            }
            Transform::Contiguous(reach) => {
                let wave = self.workgroup * u64::from(launch.waves_per_workgroup()) + self.wave;
                let pitch = launch.waves() as u64 + PADDING;
                let first = row
                    .wrapping_mul(pitch)
                    .wrapping_add(wave)
                    .wrapping_mul(LANES as u64 * width);
                let (start, size) = (reach.start / ALIGNMENT * ALIGNMENT, reach.end - reach.start);
                let first = start + first % size.next_multiple_of(ALIGNMENT * width);
                access.addresses = LaneAddresses::Strided { first, step: width };
            }
            Transform::Swizzled(_) => {}
            Transform::Aligned(line) => {
                for (row, past) in rows(original, *line) {
                    access.addresses.all_mut()[row]
                        .iter_mut()
                        .for_each(|address| *address -= past);
                }
            }
            Transform::Gathered { words, .. } => {
                self.atomic.get_or_insert_with(|| original.clone());
                (access.space, access.retried, access.scatter) = (Space::Lds, false, None);
                access.addresses = LaneAddresses::from_fn(|lane| {
                    original.addresses.at(lane) / width % words * width
                });
            }
        }
        Op::Access(&self.access)
    }

    /// What follows the kernel's own steps: a barrier, and this wave's part of the gathered words.
    fn close(&mut self) -> Option<Op<'_>> {
        let (Some(Transform::Gathered { reach, words }), Some(atomic)) =
            (&self.transformed.transform, &self.atomic)
        else {
            return None;
        };
        let (step, width) = (self.closing, u64::from(atomic.width));
        self.closing += 1;
        let waves = u64::from(self.transformed.launch().waves_per_workgroup());
        let first = (step.saturating_sub(2) * waves + self.wave) * LANES as u64;
        match step {
            0 => Some(Op::Wait(Wait {
                vector: None,
                scalar_and_lds: Some(0),
            })),
            1 => Some(Op::Barrier),
            _ if first >= *words => None,
            _ => {
                let (size, own) = (reach.end - reach.start, self.workgroup * words + first);
                let address = |lane| reach.start + (own + lane as u64) * width % size;
                self.access = Access {
                    lanes: u64::MAX >> (LANES as u64).saturating_sub(words - first),
                    addresses: LaneAddresses::from_fn(address),
                    scatter: None,
                    ..atomic.clone()
                };
                Some(Op::Access(&self.access))
            }
        }
    }
}

impl WaveStream for Stream<'_> {
    fn next(&mut self) -> Result<Option<Op<'_>>> {
        let state = &mut self.state;
        let op = if state.closing == 0 {
            self.inner.next()?
        } else {
            None
        };
        match (op, &state.transformed.transform) {
            (None, _) => return Ok(state.close()),
            (Some(Op::LoopStart), _) => state.loops.push([0; 2]),
            (Some(Op::Iteration { remaining }), _) => {
                if let Some([all, left]) = state.loops.last_mut() {
                    (*all, *left) = (remaining.max(*all), remaining);
                }
            }
            (Some(Op::LoopEnd), _) => drop(state.loops.pop()),
            (Some(Op::Access(access)), Some(transform)) => {
                if let Some(site) = state.transformed.sites.get_index_of(&access.site) {
                    return Ok(Some(state.transform(access, site, transform)));
                }
            }
            _ => {}
        }
        Ok(op)
    }

    fn skip(&mut self, iterations: u64) -> Result<()> {
        if let Some([_, left]) = self.state.loops.last_mut() {
            *left = left.saturating_sub(iterations);
        }
        self.inner.skip(iterations)
    }

    fn leave(&mut self) -> Result<()> {
        self.inner.leave()
    }

    fn steady(&mut self) -> u64 {
        self.inner.steady()
    }

    fn record_slacks(&mut self) {
        self.inner.record_slacks();
    }

    fn take_slacks(&mut self, slacks: &mut Vec<Slack>) {
        self.inner.take_slacks(slacks);
    }

    fn effort(&self) -> u64 {
        self.inner.effort()
    }

    fn check_effort(&self) -> Result<()> {
        self.inner.check_effort()
    }
}
