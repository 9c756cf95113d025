//! A program with some of its memory instructions changed, as a cure would change them.

use super::survey::rows;
use crate::Result;
use crate::analytic::analyse;
use crate::device::Device;
use crate::hardware::retries::with_failed_tries;
use crate::work::sampler::rewrite::{Rewrite, Rewritten, Script, Scripted, WaveId};
use crate::work::{
    Access, AccessKind, Class, Demand, KernelInfo, LANES, LaneAddresses, Op, Program, Space, Wait,
};
use indexmap::IndexSet;
use std::ops::Range;
use std::sync::Arc;

/// Waves' worth of padding between the rows of a rearranged array, so that its pitch is not round.
const PADDING: u64 = 3;
/// What a rearranged array's start and size are multiples of.
const ALIGNMENT: u64 = 256;

const NOTHING: Op<'static> = Op::Execute {
    class: Class::Nop,
    count: 0,
    lanes: 0,
};

pub(super) enum Transform {
    /// Neighbouring lanes and waves take neighbouring elements, within these addresses.
    Contiguous(Range<u64>),
    /// Each row starts on its boundary, which is at most a line of this size.
    Aligned(u64),
    Dropped,
    /// A compare-and-swap loop becomes one instruction.
    Native,
    Gathered(Gathering),
    /// The workgroups that one of so many XCDs gets do neighbouring work.
    Swizzled(u64),
}

/// Atomics go to so many words of the LDS, which the workgroup adds to memory as it ends.
pub(super) struct Gathering {
    pub reach: Range<u64>,
    pub words: u64,
    /// The instruction that stands for those last atomics, and its width.
    pub site: u32,
    pub width: u32,
    /// Whether an atomic is a compare-and-swap loop in each place.
    pub retries_in_lds: bool,
    pub retries_in_memory: bool,
    /// Whether such a loop becomes a single-precision sum in the LDS.
    pub becomes_float_sum: bool,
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
    pub fn demand(self, device: &Device) -> Box<dyn Fn() -> Result<Demand> + Sync + '_> {
        let (launch, mut info) = (self.info.launch, self.info);
        // A swizzle is piecewise affine in the workgroup's number, and not along the grid's axes.
        if matches!(self.transform, Some(Transform::Swizzled(_))) {
            info.launch.workgroups = [launch.workgroup_count(), 1, 1];
        }
        let program: Arc<dyn Program> = Arc::new(Rewritten {
            program: self.program.clone(),
            info,
            rewrite: self,
        });
        Box::new(move || {
            let demand = analysed(program.clone(), device)?;
            Ok(Demand { launch, ..demand })
        })
    }
}

/// The work of a changed program, whose compare-and-swap loops fail as often as they then would.
pub(super) fn analysed(program: Arc<dyn Program>, device: &Device) -> Result<Demand> {
    let seen = device.structure();
    analyse(&*with_failed_tries(program, &seen)?, &seen)
}

impl Rewrite for Transformed {
    const FOLLOWS_VISITS: bool = true;

    fn original(&self, workgroup: u64) -> u64 {
        let Some(Transform::Swizzled(xcds)) = self.transform else {
            return workgroup;
        };
        let each = self.info.launch.workgroup_count() / xcds;
        match workgroup < each * xcds {
            true => workgroup % xcds * each + workgroup / xcds,
            false => workgroup,
        }
    }

    fn replace(&self, original: &Access, (workgroup, wave): WaveId, visits: u64) -> Option<Script> {
        let site = self.sites.get_index_of(&original.site)? as u64;
        let (launch, width) = (&self.info.launch, u64::from(original.width));
        let mut access = original.clone();
        match self.transform.as_ref()? {
            Transform::Swizzled(_) => return None,
            Transform::Dropped => return Some(Scripted::Op(NOTHING).into()),
            // It is the first read of a compare-and-swap loop that is gone from memory.
            Transform::Native | Transform::Gathered(_) if access.kind == AccessKind::Load => {
                return Some(Scripted::Op(NOTHING).into());
            }
            Transform::Native => access.retried = false,
            Transform::Contiguous(_) if access.space == Space::Lds => {
                let step = width.next_power_of_two();
                access.addresses = LaneAddresses::Strided { first: 0, step };
            }
            Transform::Contiguous(reach) => {
                let row = visits
                    .wrapping_mul(self.sites.len() as u64)
                    .wrapping_add(site);
                let wave = workgroup * u64::from(launch.waves_per_workgroup()) + u64::from(wave);
                let first = (row.wrapping_mul(launch.waves() as u64 + PADDING))
                    .wrapping_add(wave)
                    .wrapping_mul(LANES as u64 * width);
                let (start, size) = (reach.start / ALIGNMENT * ALIGNMENT, reach.end - reach.start);
                let first = start + first % size.next_multiple_of(ALIGNMENT * width);
                access.addresses = LaneAddresses::Strided { first, step: width };
            }
            Transform::Aligned(line) => {
                for (row, past) in rows(original, *line) {
                    let addresses = access.addresses.all_mut()[row].iter_mut();
                    addresses.for_each(|address| *address -= past);
                }
            }
            Transform::Gathered(gathering) => {
                (access.space, access.scatter) = (Space::Lds, None);
                access.retried = gathering.retries_in_lds;
                access.float_sum |= gathering.becomes_float_sum;
                access.addresses = LaneAddresses::from_fn(|lane| {
                    original.addresses.at(lane) / width % gathering.words * width
                });
            }
        }
        Some(Scripted::Access(access).into())
    }

    /// A barrier, and the wave's part of the gathered words.
    fn epilogue(&self, _: &Access, (workgroup, wave): WaveId) -> Vec<Scripted> {
        let Some(Transform::Gathered(gathering)) = &self.transform else {
            return Vec::new();
        };
        let Gathering { reach, words, .. } = gathering;
        let (size, width) = (reach.end - reach.start, u64::from(gathering.width));
        let flush = |first: u64| {
            let own = workgroup * words + first;
            Scripted::Access(Access {
                lanes: u64::MAX >> (LANES as u64).saturating_sub(words - first),
                addresses: LaneAddresses::from_fn(|lane| {
                    reach.start + (own + lane as u64) * width % size
                }),
                site: gathering.site,
                kind: AccessKind::Atomic,
                width: gathering.width,
                retried: gathering.retries_in_memory,
                ..Access::IDLE
            })
        };
        let gathered = Op::Wait(Wait {
            vector: None,
            scalar_and_lds: Some(0),
        });
        let waves = self.info.launch.waves_per_workgroup() as usize;
        let firsts = (u64::from(wave) * LANES as u64..*words).step_by(waves * LANES);
        let meeting = [gathered, Op::Barrier].map(Scripted::Op);
        meeting.into_iter().chain(firsts.map(flush)).collect()
    }
}
