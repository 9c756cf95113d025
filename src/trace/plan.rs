//! Which counters to record for a prediction, in as few runs of the program as the hardware allows.

use super::{WorkCounter, names};
use crate::device::Device;
use crate::work::Arch;
use indexmap::IndexMap;
use std::fmt;

/// Counters that show when a recording went wrong. No prediction reads them, so they take only
/// places that are left over.
const CHECKS: [&str; 2] = ["GRBM_GUI_ACTIVE", "SQ_WAVES"];

/// What NVIDIA's profiler must log beside the counters.
const LAUNCH_OPTIONS: [&str; 5] = [
    "gridsize",
    "threadblocksize",
    "stasmemperblock",
    "dynsmemperblock",
    "regperthread",
];

const ROCPROF_USAGE: &str = "\
# Save this as counters.txt, then record the counters and the times:
#   rocprofv3 -i counters.txt --output-format csv -d profile -- PROGRAM
#   rocprofv3 --kernel-trace --output-format csv -d profile -- PROGRAM";
const NVIDIA_USAGE: &str = "\
# Save each pass as a file of its own, and run the program once with each:
#   COMPUTE_PROFILE=1 COMPUTE_PROFILE_CSV=1 \\
#   COMPUTE_PROFILE_CONFIG=pass1.txt COMPUTE_PROFILE_LOG=profile/pass1.csv PROGRAM";

/// The counters that predictions read on one device, dealt into passes.
///
/// It prints as the profiler's input file.
///
/// ```
/// use wavecast::{device::Device, trace::CounterPlan};
///
/// let plan = CounterPlan::new(&Device::shipped("mi210")?);
/// assert!(plan.to_string().contains("\npmc: SQ_INSTS "));
/// # Ok::<(), wavecast::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct CounterPlan {
    device: Device,
    passes: Vec<Vec<&'static str>>,
}

impl CounterPlan {
    /// Each hardware block counts a few events at a time, so the fullest sets the number of passes.
    pub fn new(device: &Device) -> Self {
        let arch = device.arch();
        let is_recorded = |name: &&str| exists(name, arch);
        let work = WorkCounter::ALL.iter();
        let work = work.filter_map(|counter| counter.names().iter().copied().rfind(is_recorded));
        let mut passes: Vec<Vec<_>> = Vec::new();
        let mut taken: IndexMap<&str, usize> = IndexMap::new();
        for name in work.chain(CHECKS.into_iter().filter(is_recorded)) {
            let (block, at_once) = block(name, arch);
            let count = taken.entry(block).or_default();
            let pass = *count / at_once;
            if pass == passes.len() && !CHECKS.contains(&name) {
                passes.push(Vec::new());
            }
            if let Some(pass) = passes.get_mut(pass) {
                pass.push(name);
                *count += 1;
            }
        }
        let device = device.clone();
        Self { device, passes }
    }

    /// The device that it is for.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The counters of each run of the program.
    pub fn passes(&self) -> impl ExactSizeIterator<Item = &[&'static str]> {
        self.passes.iter().map(Vec::as_slice)
    }
}

impl fmt::Display for CounterPlan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (arch, passes) = (self.device.arch(), self.passes.len());
        writeln!(
            out,
            "# The counters that wavecast reads on {arch}, in {passes} passes."
        )?;
        if !arch.traits().is_nvidia {
            writeln!(out, "{ROCPROF_USAGE}")?;
            return (self.passes()).try_for_each(|pass| writeln!(out, "pmc: {}", pass.join(" ")));
        }
        writeln!(out, "{NVIDIA_USAGE}")?;
        self.passes().zip(1..).try_for_each(|(pass, number)| {
            let lines = [&LAUNCH_OPTIONS, pass].concat().join("\n");
            writeln!(out, "\n# pass{number}.txt\n{lines}")
        })
    }
}

/// Whether an architecture's hardware counts it. Derived metrics only restate such counters.
fn exists(name: &str, arch: Arch) -> bool {
    let traits = arch.traits();
    match name {
        _ if traits.is_nvidia => names::canonical(name).is_none(),
        // Older profilers do not know the FP8 counter, and refuse a file that names it.
        _ if !names::is_raw(name) || name.ends_with("_F8") => false,
        _ if name.starts_with("SQ_INSTS_VALU_") || name.contains("MFMA") => traits.counts_mix,
        _ if name.starts_with("TCC_EA") => {
            name.starts_with(&format!("{}_", traits.fabric_counters))
        }
        // It counts the reads of 128 bytes.
        _ if name.starts_with("TCC_BUBBLE") => traits.fabric_read_bytes == 128,
        _ => true,
    }
}

/// The block that counts it, and how many events that block can count at once.
fn block(name: &str, arch: Arch) -> (&str, usize) {
    match name.split_once('_').map_or(name, |(block, _)| block) {
        _ if arch.traits().is_nvidia => ("", 4),
        "SQ" | "SQC" => ("SQ", 8),
        block @ ("TCP" | "TCC") => (block, 4),
        block => (block, 2),
    }
}
