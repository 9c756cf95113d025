//! How much of a kernel a compute unit holds, and what would change that.

use crate::device::{Card, Device};
use crate::hardware::Occupancy;
use crate::input::Options;
use crate::{Error, Resources, Result};
use std::sync::Arc;

/// The occupancy of a kernel that is known only by its size and resources.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Residency {
    /// The device.
    pub device: Arc<Device>,
    /// Work-items in a workgroup.
    pub workgroup: u32,
    /// What each workgroup holds.
    pub resources: Resources,
    /// How many fit, and what keeps out one more.
    pub occupancy: Occupancy,
    /// The smallest change that raises it, if any does.
    pub advice: Option<String>,
    /// Why the kernel cannot launch, if that is so.
    pub obstacle: Option<String>,
}

impl Residency {
    /// Works it out on the device that the options name.
    ///
    /// # Errors
    /// If they name none, the workgroup is empty, or the device lacks a kind of register.
    pub fn new(workgroup: u32, resources: Resources, options: &Options) -> Result<Self> {
        let device = options.resolve(|| Device::for_card(&Card::default()))?;
        if workgroup == 0 {
            return Err(Error::invalid("a workgroup has at least 1 work-item"));
        }
        if device.arch().traits().is_nvidia && resources.agprs.max(resources.sgprs) > 0 {
            let name = device.name();
            return Err(Error::invalid(format!("{name} has no AGPRs and no SGPRs")));
        }
        Ok(Self {
            occupancy: Occupancy::of(&device, workgroup, resources),
            advice: Occupancy::advice(&device, workgroup, resources),
            obstacle: Occupancy::obstacle(&device, workgroup, resources),
            device,
            workgroup,
            resources,
        })
    }
}
