//! Which counters to record for a prediction, in as few runs of the program as the hardware allows.

use super::{WorkCounter, names};
use crate::device::Device;
use crate::work::Arch;
use indexmap::IndexMap;
use std::fmt;

/// Counters that show when a recording went wrong. No prediction reads them, so they take only
/// places that are left over.
const CHECKS: [&str; 2] = ["GRBM_GUI_ACTIVE", "SQ_WAVES"];

/// What the hardware counts and the profiler's stock definitions for gfx908 lack, from ROCm 5.2 to 6.2.
const UNDEFINED_ON_GFX908: &str = "SQ_INSTS SQ_INSTS_VMEM SQ_INSTS_BRANCH SQ_ACTIVE_INST_MISC \
    SQC_ICACHE_MISSES SQ_LDS_IDX_ACTIVE TCP_TOTAL_ACCESSES_sum TCP_TOTAL_CACHE_ACCESSES_sum \
    TCP_TCC_READ_REQ_sum TCP_TCC_WRITE_REQ_sum TCC_REQ_sum TCC_READ_sum TCC_WRITE_sum TCC_ATOMIC_sum";

const OPTIONAL: &str = "\
# The profilers of ROCm 6.2 and older do not define the counters below, and refuse a file that names
# them. If `rocprofv3 -L` lists them, start their lines like those above. Or else record with
# rocprof-compute or Omniperf, which bring their own definitions. Without them, a prediction may be rougher.";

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
    optional: Vec<Vec<&'static str>>,
}

impl CounterPlan {
    /// The plan with the fewest passes.
    pub fn new(device: &Device) -> Self {
        let arch = device.arch();
        let is_recorded = |name: &&str| exists(name, arch);
        let work = WorkCounter::ALL.iter();
        let work = work.filter_map(|counter| counter.names().iter().copied().rfind(is_recorded));
        let all = work.chain(CHECKS.into_iter().filter(is_recorded));
        let (optional, stock) = all.partition(|name| is_optional(name, arch));
        Self {
            device: device.clone(),
            passes: deal(stock, arch),
            optional: deal(optional, arch),
        }
    }

    /// The device that it is for.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Further runs, whose counters only some releases of the profiler define.
    pub fn optional_passes(&self) -> impl ExactSizeIterator<Item = &[&'static str]> {
        self.optional.iter().map(Vec::as_slice)
    }

    /// How to record counters, in the middle of a sentence.
    pub(crate) fn commands(device: Option<&Device>) -> String {
        format!(
            "run `wavecast counters --device {} > counters.txt` and `rocprofv3 -i counters.txt \
             --output-format csv -d profile -- PROGRAM`, and give wavecast that folder",
            device.map_or("NAME", Device::name)
        )
    }

    /// The counters of each run of the program, which every release of the profiler defines.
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
            (self.passes()).try_for_each(|pass| writeln!(out, "pmc: {}", pass.join(" ")))?;
            if !self.optional.is_empty() {
                writeln!(out, "{OPTIONAL}")?;
            }
            // rocprofv3 takes any line that holds `pmc:` for a pass, even a comment.
            let mut optional = self.optional_passes();
            return optional.try_for_each(|pass| writeln!(out, "# optional: {}", pass.join(" ")));
        }
        writeln!(out, "{NVIDIA_USAGE}")?;
        self.passes().zip(1..).try_for_each(|(pass, number)| {
            let lines = [&LAUNCH_OPTIONS, pass].concat().join("\n");
            writeln!(out, "\n# pass{number}.txt\n{lines}")
        })
    }
}

/// Each hardware block counts a few events at a time, so the fullest sets the number of passes.
fn deal(counters: Vec<&'static str>, arch: Arch) -> Vec<Vec<&'static str>> {
    let mut passes: Vec<Vec<_>> = Vec::new();
    let mut taken: IndexMap<&str, usize> = IndexMap::new();
    for name in counters {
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
    passes
}

/// Whether older profilers lack its definition.
fn is_optional(name: &str, arch: Arch) -> bool {
    name.ends_with("_F8") && arch == Arch::Gfx942
        || arch == Arch::Gfx908 && UNDEFINED_ON_GFX908.split(' ').any(|own| own == name)
}

/// Whether an architecture's hardware counts it. Derived metrics only restate such counters.
fn exists(name: &str, arch: Arch) -> bool {
    let traits = arch.traits();
    match name {
        _ if traits.is_nvidia => names::canonical(name).is_none(),
        _ if !names::is_raw(name) => false,
        _ if name.ends_with("_F8") => traits.narrowest_float <= 8,
        _ if name.ends_with("_F6F4") => traits.narrowest_float <= 6,
        _ if name.starts_with("SQ_INSTS_VALU_") || name.contains("MFMA") => traits.counts_mix,
        _ if name.starts_with("TCC_EA") => {
            name.starts_with(&format!("{}_", traits.fabric_counters))
        }
        _ if name.starts_with("TCC_BUBBLE") => traits.counts_long_reads,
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
