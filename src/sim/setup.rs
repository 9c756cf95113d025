//! What every run of one launch has in common, and the limits on a run.

use super::dispatch::Layout;
use super::dram::Conditions;
use super::l1::L1;
use super::l2::L2;
use super::options::Options;
use crate::device::Device;
use crate::hardware::dram::ExpectedTraffic;
use crate::work::{Classes, LaunchKind, Program, WorkgroupClass};
use crate::{Error, Result};

/// The most cache lines and resident waves that a simulated device may have.
const MAX_LINES: usize = 1 << 24;
const MAX_WAVES: usize = 1 << 19;
/// Stragglers fill at most this share of the device, and are this many times longer than any other.
const STRAGGLER_SHARE: f64 = 0.25;
const STRAGGLER_LENGTH: f64 = 2.0;

pub(super) struct Setup<'a> {
    pub program: &'a dyn Program,
    pub device: &'a Device,
    pub kind: LaunchKind,
    pub options: Options,
    pub layout: Layout,
    pub conditions: Conditions,
    pub expected: ExpectedTraffic,
    pub classes: Classes,
    /// The last workgroup of the longest class.
    pub longest: u64,
    /// The length of the longest class that has too many members to straggle.
    common_length: f64,
}

impl<'a> Setup<'a> {
    pub fn new(
        program: &'a dyn Program,
        device: &'a Device,
        kind: LaunchKind,
        options: Options,
        expected: ExpectedTraffic,
    ) -> Result<Self> {
        let layout = Layout::new(device, program.launch());
        let lines = L2::lines(device) + L1::lines(device) * layout.cus;
        let sizes = [
            (lines, MAX_LINES, "cache lines"),
            (layout.slots * layout.waves, MAX_WAVES, "resident waves"),
        ];
        if let Some((size, most, what)) = sizes.into_iter().find(|(size, most, _)| size > most) {
            return Err(Error::invalid(format!(
                "this device has {size} {what}, past the simulator's limit of {most}; the analytic \
                 engine has no such limit"
            )));
        }
        let resident_waves = layout.resident as f64 * layout.waves as f64;
        let classes = Classes::of(program)?;
        let mut by_length: Vec<_> = classes.all.iter().collect();
        by_length.sort_by(|a, b| b.length.total_cmp(&a.length));
        let mut room = STRAGGLER_SHARE * layout.resident as f64;
        let common = by_length.iter().find(|class| {
            room -= class.count as f64;
            room < 0.0
        });
        Ok(Self {
            longest: by_length.first().map_or(0, |class| class.last()),
            common_length: common.map_or(f64::INFINITY, |class| class.length),
            classes,
            conditions: Conditions::of(expected, device, kind, resident_waves),
            program,
            device,
            kind,
            options,
            layout,
            expected,
        })
    }

    /// Whether the dispatch lasts until the L2 is clean. A lone, repeated one on one die need not.
    pub fn waits_for_flush(&self) -> bool {
        self.kind != LaunchKind::Warm || self.layout.dies > 1 || self.device.l2.dirty_share == 0.0
    }

    pub fn straggles(&self, class: &WorkgroupClass) -> bool {
        class.length > STRAGGLER_LENGTH * self.common_length
    }

    pub fn workgroups(&self) -> u64 {
        self.program.launch().workgroup_count()
    }

    #[inline]
    pub fn check_budget(&self, events: f64) -> Result<()> {
        let budget = self.options.event_budget;
        if events <= budget as f64 {
            return Ok(());
        }
        let remedy = match self.options.exact {
            true => "leave out --exact, so that the steady state is extrapolated",
            false => "use the analytic engine, or a smaller launch",
        };
        Err(Error::invalid(format!(
            "the simulation needs more than its budget of {budget} events; {remedy}"
        )))
    }
}
