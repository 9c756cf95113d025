//! The address analyses that the points of a search can share.

use super::Kernel;
use super::kernel::Fingerprint;
use crate::Result;
use crate::device::Device;
use crate::work::Demand;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// Kernels that are remembered, and devices for each. A search comes back to what is near.
const KERNELS: usize = 4096;
const DEVICES: usize = 4;

#[derive(Debug)]
struct Analysis {
    /// Held so that its address, which is in its fingerprint, is not used again.
    _kernel: Kernel,
    device: Arc<Device>,
    demand: Demand,
}

#[derive(Debug, Default)]
pub(crate) struct Analyses(Mutex<FxHashMap<Fingerprint, Vec<Analysis>>>);

impl Analyses {
    /// The lock is not held while `analyse` runs, so threads do not wait for each other.
    pub fn get_or(
        &self,
        kernel: &Kernel,
        device: &Arc<Device>,
        analyse: impl FnOnce() -> Result<Demand>,
    ) -> Result<Demand> {
        let fingerprint = kernel.fingerprint(device.arch())?;
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(&fingerprint).and_then(|analyses| {
            let alike = analyses.iter().find(|one| one.device.analyses_like(device));
            alike.map(|one| one.demand.clone())
        });
        if let Some(demand) = known {
            return Ok(demand);
        }
        let (demand, mut all) = (analyse()?, all());
        if all.len() >= KERNELS {
            all.clear();
        }
        let analysis = Analysis {
            _kernel: kernel.clone(),
            device: device.clone(),
            demand: demand.clone(),
        };
        let analyses = all.entry(fingerprint).or_default();
        analyses.truncate(DEVICES - 1);
        analyses.insert(0, analysis);
        Ok(demand)
    }
}
