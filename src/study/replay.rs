//! What the caches do in one launch, counted access by access.

use crate::analytic::{CacheCounts, replay};
use crate::hardware::retries::with_failed_tries;
use crate::input::Job;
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
}
