//! `wavecast devices` and `wavecast kernels`.

use super::output::{Outcome, Output};
use super::values::assignment;
use crate::device::Device;
use crate::kernel::Description;
use crate::kernel::operator::Signature;
use crate::report::ShippedKernels;
use clap::Args;

/// List the shipped devices, or print one in full, ready to copy and edit
#[derive(Args)]
pub struct Devices {
    /// A shipped device or a device file
    name: Option<String>,
    /// Override a device parameter, absolutely or by factor (cus=2x)
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment, requires = "name")]
    set: Vec<(String, String)>,
    #[command(flatten)]
    output: Output,
}

impl Devices {
    pub fn run(self) -> Outcome {
        let Some(name) = &self.name else {
            return self.output.print(&Device::all_shipped());
        };
        let mut device = Device::open(name)?;
        for (key, value) in &self.set {
            device.set(key, value)?;
        }
        self.output.print(&device)
    }
}

/// List the shipped kernels and library operators, or print one's description, ready to copy and edit
#[derive(Args)]
pub struct Kernels {
    /// A shipped kernel, or an operator whose parameters to list
    name: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Kernels {
    pub fn run(self) -> Outcome {
        match &self.name {
            Some(name) => match Signature::find(name) {
                Some(operator) => self.output.print(&operator),
                None => self.output.print(&Description::shipped(name)?),
            },
            None => self.output.print(&ShippedKernels),
        }
    }
}
