//! `wavecast occupancy`.

use super::flags::DeviceFlags;
use super::output::{Outcome, Output};
use crate::Resources;
use crate::study::Residency;
use clap::Args;

/// Show how many waves a compute unit holds, what limits that, and what would raise it
#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Occupancy {
    /// Work-items in a workgroup
    #[arg(long, value_name = "SIZE", default_value_t = 256)]
    workgroup: u32,
    /// Vector registers per work-item
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    vgprs: u32,
    /// Accumulation registers per work-item
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    agprs: u32,
    /// Scalar registers per wave, as the compiler reports them
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    sgprs: u32,
    /// Static and dynamic LDS per workgroup
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    lds: u32,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    output: Output,
}

impl Occupancy {
    pub fn run(self) -> Outcome {
        let resources = Resources {
            vgprs: self.vgprs,
            agprs: self.agprs,
            sgprs: self.sgprs,
            lds_bytes: self.lds,
        };
        let residency = Residency::new(self.workgroup, resources, &self.device.options()?)?;
        self.output.print(&residency)
    }
}
