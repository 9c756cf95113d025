//! The clock, which stretches by `clock_droop` as the arithmetic units get busy.
//!
//! Events are timed in clocks, so a slower clock shows as memory that takes fewer of them.

use crate::device::Device;
use crate::units::{Cycles, Megahertz};

#[derive(Default)]
pub(super) struct Power {
    /// Busy clocks since the last adjustment, summed over SIMDs.
    pub vector: Cycles,
    pub matrix: Cycles,
    adjusted: Cycles,
    load: f64,
}

impl Power {
    /// The clock from now on.
    pub fn adjust(&mut self, now: Cycles, device: &Device) -> Megahertz {
        let simds = f64::from(device.chip.cus * device.cu.simds);
        let load = self.vector.max(self.matrix) / ((now - self.adjusted) * simds);
        *self = Self {
            adjusted: now,
            load: self.load + (load - self.load) * device.empirical.clock_response,
            ..Self::default()
        };
        device.chip.clock / (1.0 + device.chip.clock_droop * self.load.min(1.0))
    }
}
