//! The shape of a launch, and what each workgroup holds while it runs.

use crate::error::suggest;
use crate::{Error, Result};
use std::str::FromStr;
use strum::{Display, IntoStaticStr};

/// The most work-items in a launch.
pub(crate) const MAX_WORK_ITEMS: u64 = 1 << 48;

/// What one workgroup holds on its compute unit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Resources {
    /// Vector registers per work-item.
    pub vgprs: u32,
    /// Accumulation registers per work-item.
    pub agprs: u32,
    /// Scalar registers per wave, the reserved ones included.
    pub sgprs: u32,
    /// Static and dynamic LDS per workgroup.
    pub lds_bytes: u32,
}

/// The most vector registers of one kind that a wave can name.
pub(crate) const ADDRESSABLE_VGPRS: u32 = 256;
/// The most scalar ones, with those that are reserved.
pub(crate) const ADDRESSABLE_SGPRS: u32 = 108;

/// A dispatch's place in a run, which sets its overhead and what the caches hold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Display, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum LaunchKind {
    /// A process's first dispatch.
    Cold,
    /// A repeated dispatch that the host waits for.
    #[default]
    Warm,
    /// One of many, back to back.
    Queued,
}

impl LaunchKind {
    const ALL: [Self; 3] = [Self::Cold, Self::Warm, Self::Queued];

    /// `cold`, `warm` or `queued`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for LaunchKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL
            .into_iter()
            .find(|kind| kind.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            let hint = suggest(name, Self::ALL.map(Self::name));
            Error::invalid(format!("unknown launch `{name}`; {hint}"))
        })
    }
}

/// A grid of workgroups. As in HIP, the grid is rounded up to whole workgroups.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Launch {
    /// Workgroups along x, y and z.
    pub workgroups: [u64; 3],
    /// Work-items of a workgroup along x, y and z.
    pub workgroup: [u32; 3],
    pub wave_size: u32,
    pub resources: Resources,
    /// A limit on resident workgroups that the program sets, as by padding its LDS.
    pub most_per_cu: Option<u32>,
}

impl Launch {
    /// A launch that covers `grid` work-items.
    pub fn new(
        grid: [u64; 3],
        workgroup: [u32; 3],
        wave_size: u32,
        resources: Resources,
    ) -> Result<Self> {
        if grid.contains(&0) || workgroup.contains(&0) {
            return Err(Error::invalid(
                "the grid and the workgroup need at least 1 work-item along each axis",
            ));
        }
        if workgroup
            .into_iter()
            .try_fold(1, u32::checked_mul)
            .is_none()
        {
            return Err(Error::invalid("the workgroup has over 2^32 work-items"));
        }
        let work_items = grid.into_iter().try_fold(1, u64::checked_mul);
        if work_items.is_none_or(|count| count > MAX_WORK_ITEMS) {
            return Err(Error::invalid(
                "the grid is past the limit of 2^48 work-items",
            ));
        }
        let along = |axis: usize| grid[axis].div_ceil(workgroup[axis].into());
        Ok(Self {
            workgroups: [along(0), along(1), along(2)],
            workgroup,
            wave_size,
            resources,
            most_per_cu: None,
        })
    }

    pub fn workgroup_count(&self) -> u64 {
        self.workgroups.iter().product()
    }

    pub fn workgroup_size(&self) -> u32 {
        self.workgroup.iter().product()
    }

    pub fn work_items(&self) -> u64 {
        self.workgroup_count()
            .saturating_mul(self.workgroup_size().into())
    }

    pub fn waves_per_workgroup(&self) -> u32 {
        self.workgroup_size().div_ceil(self.wave_size)
    }

    pub fn waves(&self) -> f64 {
        self.workgroup_count() as f64 * f64::from(self.waves_per_workgroup())
    }

    /// The x, y and z of the workgroup that is dispatched `index`th.
    pub fn workgroup_id(&self, index: u64) -> [u64; 3] {
        let [x, y, _] = self.workgroups;
        if index < x {
            return [index, 0, 0];
        }
        [index % x, index / x % y, index / (x * y)]
    }

    /// The x, y and z within its workgroup of a wave's lane.
    pub fn local_id(&self, wave: u32, lane: u32) -> [u32; 3] {
        let [x, y, _] = self.workgroup;
        let index = wave * self.wave_size + lane;
        [index % x, index / x % y, index / (x * y)]
    }

    /// A bit for each lane of a wave that holds a work-item.
    pub fn lanes(&self, wave: u32) -> u64 {
        let count = (self.workgroup_size() - wave * self.wave_size).min(self.wave_size);
        u64::MAX >> (64 - count)
    }
}
