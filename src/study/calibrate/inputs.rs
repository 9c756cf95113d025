//! Opening a calibration's inputs, and finding the device that they are for.

use super::Calibrator;
use crate::device::{Device, Parameter};
use crate::input::{Options, Workload};
use crate::{Error, Result};
use indexmap::IndexSet;
use std::path::Path;

impl Calibrator {
    /// Opens measurement tables, traces and validation cases, to fit the device that the options
    /// name, or else the one that the inputs name. Rows of other devices are left out.
    ///
    /// # Errors
    /// If an input is not valid or comes twice, or the device is unknown or ambiguous.
    pub fn open(inputs: &[impl AsRef<Path>], options: &Options) -> Result<Self> {
        let options = Options {
            calibrating: true,
            ..options.clone()
        };
        let mut opened = IndexSet::new();
        let open = |input: &Path| {
            if !opened.insert(input.canonicalize().unwrap_or_else(|_| input.to_owned())) {
                return Err(Error::in_file(
                    input,
                    "is given twice, so it could not be held out",
                ));
            }
            Workload::recognise(input, &options)
        };
        let workloads = Workload::open_all(inputs, &options, open)?;
        let start = options.resolve(|| named_device(&workloads))?;
        Ok(Self::new((*start).clone(), workloads))
    }
}

/// The one device that the inputs name, without any row's own clock or the user's overrides.
fn named_device(workloads: &[Workload]) -> Result<Device> {
    let jobs = workloads.iter().flat_map(|workload| &workload.jobs);
    let mut devices = jobs.map(|job| &*job.device);
    let names: IndexSet<_> = devices.clone().map(Device::name).collect();
    let names: Vec<_> = names.into_iter().collect();
    let [name] = names[..] else {
        return Err(Error::invalid(format!(
            "the inputs are from {} devices; choose the one to fit with --device: {}",
            names.len(),
            names.join(", ")
        )));
    };
    let is_untouched = |device: &&Device| {
        !device
            .parameters()
            .any(|known| Parameter::is_overridden(&known))
    };
    devices
        .find(is_untouched)
        .cloned()
        .map_or_else(|| Device::shipped(name), Ok)
}
