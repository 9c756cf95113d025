//! A launch on a device, and the limits on what can be simulated.

use super::dispatch::Layout;
use super::l1::L1;
use super::l2::L2;
use super::options::Options;
use crate::device::Device;
use crate::hardware::dispatch::dispatch_busy;
use crate::units::{Bytes, Cycles};
use crate::work::{LaunchKind, Program};
use crate::{Error, Result};

/// The most cache lines and resident waves that a simulated device may have. A tag of the last-level
/// cache takes less room.
const MAX_LINES: usize = 1 << 24;
const MAX_LLC_LINES: usize = 1 << 26;
const MAX_WAVES: usize = 1 << 19;

pub(super) struct Setup<'a> {
    pub program: &'a dyn Program,
    pub device: &'a Device,
    pub kind: LaunchKind,
    /// What other launches have moved since its data was last touched.
    pub displaced: Bytes,
    pub options: Options,
    pub layout: Layout,
    /// The least time for which a workgroup holds the dispatcher.
    pub dispatch_interval: Cycles,
}

impl<'a> Setup<'a> {
    pub fn new(
        program: &'a dyn Program,
        device: &'a Device,
        kind: LaunchKind,
        options: Options,
    ) -> Result<Self> {
        let launch = program.launch();
        let setup = Self {
            program,
            device,
            kind,
            displaced: Bytes(0.0),
            options,
            layout: Layout::new(device, launch),
            dispatch_interval: dispatch_busy(launch, 0.0, device) / launch.workgroup_count() as f64,
        };
        let layout = setup.layout;
        let lines = L2::lines(device) + L1::lines(device) * layout.cus;
        let sizes = [
            (lines, MAX_LINES, "cache lines"),
            (setup.llc_lines(), MAX_LLC_LINES, "last-level cache lines"),
            (layout.slots * layout.waves, MAX_WAVES, "resident waves"),
        ];
        match sizes.into_iter().find(|(size, most, _)| size > most) {
            Some((size, most, what)) => Err(Error::invalid(format!(
                "this device has {size} {what}, past the simulator's limit of {most}; the analytic \
                 engine has no such limit"
            ))),
            None => Ok(setup),
        }
    }

    pub fn llc_lines(&self) -> usize {
        (self.device.llc.size.0 / L2::line_bytes(self.device) as f64) as usize
    }

    /// Whether the dispatch lasts until the L2 is clean. A lone, repeated one on one XCD need not.
    pub fn waits_for_flush(&self) -> bool {
        self.kind != LaunchKind::Warm || self.layout.xcds > 1 || self.device.l2.dirty_share == 0.0
    }

    pub fn workgroups(&self) -> u64 {
        self.program.launch().workgroup_count()
    }
}
