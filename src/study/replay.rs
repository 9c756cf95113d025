//! One launch followed in full: what its caches do access by access, or what it computes.

use crate::analytic::{CacheCounts, replay};
use crate::hardware::retries::with_failed_tries;
use crate::input::Job;
use crate::kernel::Emulation;
use crate::{Error, Result};

impl Job {
    /// Replays the whole launch through tagged LRU caches, from cold and with no timing. It samples
    /// nothing, so it takes time in proportion to the launch's accesses.
    ///
    /// # Errors
    /// If the job has no kernel, the kernel cannot launch, or the device has no L2.
    pub fn replay_caches(&self) -> Result<CacheCounts> {
        let kernel = (self.kernel.as_ref())
            .ok_or_else(|| Error::invalid("a trace has no addresses, which a replay needs"))?;
        let program = kernel.program(self.device.arch())?;
        let program = with_failed_tries(program, &self.device.structure())?;
        replay(&*program, &self.device)
    }

    /// Runs a compiled kernel on the emulator, with the arrays that its call gives.
    ///
    /// # Errors
    /// If the kernel is not compiled, lacks an argument, leaves its arrays, traps or does not end.
    pub fn emulate(&self) -> Result<Emulation> {
        let program = (self.kernel.as_ref()).and_then(|kernel| kernel.compiled(self.device.arch()));
        program
            .ok_or_else(|| Error::invalid("only a compiled kernel can be emulated"))??
            .emulate()
    }
}
