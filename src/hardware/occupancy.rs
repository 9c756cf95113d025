//! Occupancy: how many workgroups a compute unit holds at once.
//!
//! A workgroup lives wholly on one compute unit, so each resource allows a whole number of them
//! and the least wins. The compiler's figure follows LLVM 19, which rounds differently: it does
//! not round LDS up to its granule, and it rounds waves per SIMD up. For gfx950 it follows LLVM 22,
//! which also allows for workgroups smaller than the launch bound.
//!
//! Blind spots: scratch memory can delay a launch, and a trap handler may take scalar registers.

use crate::device::{Device, Structure};
use crate::work::{ADDRESSABLE_SGPRS, ADDRESSABLE_VGPRS, Launch, Resources};
use serde::Serialize;
use std::fmt;

/// The most scalar registers that allow each number of waves per SIMD, as LLVM counts them.
const SGPR_STEPS: [(u32, u32); 3] = [(80, u32::MAX), (88, 9), (100, 8)];
const FEWEST_WAVES_BY_SGPRS: u32 = 7;

/// The resource that limits residency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limiter {
    /// The wave slots of the SIMDs.
    WaveSlots,
    /// The number of workgroups that a compute unit can track.
    WorkgroupSlots,
    /// Vector and accumulation registers.
    Vgprs,
    /// Scalar registers.
    Sgprs,
    /// The local data share.
    Lds,
    /// The workgroup is larger than the device allows.
    WorkgroupSize,
    /// The launch has too few workgroups.
    Grid,
}

impl fmt::Display for Limiter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::WaveSlots => "wave slots",
            Self::WorkgroupSlots => "workgroup slots",
            Self::Vgprs => "vector registers",
            Self::Sgprs => "scalar registers",
            Self::Lds => "LDS",
            Self::WorkgroupSize => "workgroup size",
            Self::Grid => "grid size",
        })
    }
}

/// What a compute unit holds of a kernel.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Occupancy {
    /// Resident workgroups; 0 if the kernel cannot launch.
    pub workgroups_per_cu: u32,
    /// Resident waves.
    pub waves_per_cu: u32,
    /// Resident waves over wave slots.
    pub fraction: f64,
    /// What keeps one more workgroup out.
    pub limiter: Limiter,
    /// What LLVM prints for a kernel whose launch bound is this workgroup size.
    pub compiler_waves_per_simd: Option<u32>,
}

impl Occupancy {
    /// The occupancy of workgroups of `workgroup` work-items.
    pub fn of(device: &Device, workgroup: u32, resources: Resources) -> Self {
        Self::within(&device.structure(), workgroup, resources)
    }

    fn within(device: &Structure, workgroup: u32, resources: Resources) -> Self {
        let rules = Rules::new(device, workgroup, resources);
        let (limiter, workgroups) = (rules.limits().into_iter())
            .min_by_key(|&(_, workgroups)| workgroups)
            .unwrap_or((Limiter::WaveSlots, 0));
        Self {
            workgroups_per_cu: workgroups,
            waves_per_cu: workgroups * rules.waves,
            fraction: f64::from(workgroups * rules.waves) / f64::from(rules.slots()),
            limiter,
            compiler_waves_per_simd: rules.compiler_figure(),
        }
    }

    /// The occupancy of a launch, with the limits that the launch itself sets.
    pub(crate) fn of_launch(device: &Structure, launch: &Launch) -> Self {
        let mut occupancy = Self::within(device, launch.workgroup_size(), launch.resources);
        if let Some(most) = launch.most_per_cu {
            occupancy.cap(most.into(), Limiter::Lds);
        }
        // NVIDIA's profiler counts only the blocks that exist; AMD's tools give the capacity.
        if device.arch().traits().is_nvidia {
            occupancy.cap(launch.workgroup_count(), Limiter::Grid);
        }
        occupancy
    }

    fn cap(&mut self, most: u64, limiter: Limiter) {
        if most < self.workgroups_per_cu.into() {
            let most = most as u32;
            self.fraction = self.fraction * f64::from(most) / f64::from(self.workgroups_per_cu);
            self.waves_per_cu = self.waves_per_cu / self.workgroups_per_cu * most;
            self.workgroups_per_cu = most;
            self.limiter = limiter;
        }
    }

    /// Why not even one workgroup fits, if that is so.
    pub fn obstacle(device: &Device, workgroup: u32, resources: Resources) -> Option<String> {
        Self::obstacle_within(&device.structure(), workgroup, resources)
    }

    pub(crate) fn obstacle_within(
        device: &Structure,
        workgroup: u32,
        resources: Resources,
    ) -> Option<String> {
        let occupancy = Self::within(device, workgroup, resources);
        if occupancy.workgroups_per_cu > 0 {
            return None;
        }
        let rules = Rules::new(device, workgroup, resources);
        let Resources {
            vgprs,
            agprs,
            sgprs,
            lds_bytes,
        } = resources;
        Some(match occupancy.limiter {
            Limiter::WorkgroupSize => {
                let most = device.cu.max_workgroup;
                format!("a workgroup has 1 to {most} work-items, not {workgroup}")
            }
            Limiter::Lds => {
                let size = device.lds.size.0;
                format!("it needs {lds_bytes} bytes of LDS, and a compute unit has {size}")
            }
            Limiter::Sgprs => {
                format!("it needs {sgprs} SGPRs, and a wave can have {ADDRESSABLE_SGPRS}")
            }
            Limiter::Vgprs if vgprs.max(agprs) > ADDRESSABLE_VGPRS => format!(
                "it needs {vgprs} VGPRs and {agprs} AGPRs, and a wave can have \
                 {ADDRESSABLE_VGPRS} of each"
            ),
            limiter => format!(
                "the {limiter} of a compute unit do not hold one workgroup of {} waves",
                rules.waves
            ),
        })
    }

    /// The most of some resources that would let `wanted` workgroups be resident, and that in words.
    pub(crate) fn leaner(
        device: &Device,
        workgroup: u32,
        resources: Resources,
        wanted: u32,
    ) -> (Resources, String) {
        let mut leaner = resources;
        let mut changes = Vec::new();
        for (limiter, name, field) in SHRINKABLE {
            let allows = |resources| {
                let limits = Rules::new(&device.structure(), workgroup, resources).limits();
                limits
                    .iter()
                    .any(|&(of, most)| of == limiter && most >= wanted)
            };
            let had = *field(&mut leaner);
            let most = largest(had, |amount| {
                let mut trial = leaner;
                // Separate register files do not compete, so each is judged alone.
                if !device.arch().traits().pools_registers {
                    (trial.vgprs, trial.agprs) = (0, 0);
                }
                *field(&mut trial) = amount;
                allows(trial)
            });
            // If no amount will do, the other kind of register has to give way instead.
            if (1..had).contains(&most) {
                *field(&mut leaner) = most;
                changes.push(format!("{most} {name} (now {had})"));
            }
        }
        (leaner, changes.join(" and "))
    }

    /// The smallest change to the kernel that raises its occupancy, if any does.
    pub fn advice(device: &Device, workgroup: u32, resources: Resources) -> Option<String> {
        let now = Self::of(device, workgroup, resources);
        let (leaner, changes) =
            Self::leaner(device, workgroup, resources, now.workgroups_per_cu + 1);
        let then = Self::of(device, workgroup, leaner);
        if then.waves_per_cu > now.waves_per_cu {
            let waves = then.waves_per_cu;
            return Some(format!("at most {changes} would give {waves} waves per CU"));
        }
        let sizes =
            (1..=device.cu.max_workgroup).filter(|size| size % device.arch().wave_size() == 0);
        let (size, waves) = sizes
            .map(|size| (size, Self::of(device, size, resources).waves_per_cu))
            .filter(|&(_, waves)| waves > now.waves_per_cu)
            .min_by_key(|&(size, _)| size.abs_diff(workgroup))?;
        Some(format!(
            "workgroups of {size} would give {waves} waves per CU"
        ))
    }
}

type Amount = fn(&mut Resources) -> &mut u32;

const SHRINKABLE: [(Limiter, &str, Amount); 4] = [
    (Limiter::Vgprs, "VGPRs", |held| &mut held.vgprs),
    (Limiter::Vgprs, "AGPRs", |held| &mut held.agprs),
    (Limiter::Sgprs, "SGPRs", |held| &mut held.sgprs),
    (Limiter::Lds, "bytes of LDS", |held| &mut held.lds_bytes),
];

/// The largest amount up to `most` that `fits`, which holds up to some amount and not beyond.
fn largest(most: u32, fits: impl Fn(u32) -> bool) -> u32 {
    (0..u32::BITS).rev().fold(0, |found, bit| {
        let trial = found | 1 << bit;
        if trial <= most && fits(trial) {
            trial
        } else {
            found
        }
    })
}

struct Rules<'a> {
    device: &'a Structure,
    workgroup: u32,
    waves: u32,
    held: Resources,
}

impl<'a> Rules<'a> {
    fn new(device: &'a Structure, workgroup: u32, held: Resources) -> Self {
        let waves = workgroup.div_ceil(device.arch().wave_size()).max(1);
        Self {
            device,
            workgroup,
            waves,
            held,
        }
    }

    fn slots(&self) -> u32 {
        self.device.cu.simds * self.device.cu.wave_slots
    }

    /// Workgroups that each resource allows. On a tie, the earlier is named.
    fn limits(&self) -> [(Limiter, u32); 6] {
        let legal = (1..=self.device.cu.max_workgroup).contains(&self.workgroup);
        let by_waves = |per_simd: u32| per_simd.saturating_mul(self.device.cu.simds) / self.waves;
        let by_vgprs = match self.device.arch().traits().is_nvidia {
            true => self.blocks_by_registers(),
            false => by_waves(self.waves_by_vgprs()),
        };
        let granted =
            (u64::from(self.held.lds_bytes)).next_multiple_of(self.device.lds.granule.into());
        [
            (Limiter::WorkgroupSize, if legal { u32::MAX } else { 0 }),
            (Limiter::WaveSlots, self.slots() / self.waves),
            (Limiter::WorkgroupSlots, self.workgroup_slots()),
            (Limiter::Vgprs, by_vgprs),
            (Limiter::Sgprs, by_waves(self.waves_by_sgprs())),
            (Limiter::Lds, self.workgroups_by_lds(granted)),
        ]
    }

    fn workgroup_slots(&self) -> u32 {
        // On AMD the slots are barriers, which a lone wave does not need.
        match (self.device.arch().traits().is_nvidia, self.waves) {
            (true, _) | (_, 2..) => self.device.cu.workgroups,
            _ => u32::MAX,
        }
    }

    fn workgroups_by_lds(&self, bytes: u64) -> u32 {
        let fitting = (self.device.lds.size.0 as u64).checked_div(bytes);
        fitting.map_or(u32::MAX, |fitting| fitting as u32)
    }

    fn waves_by_vgprs(&self) -> u32 {
        let Resources { vgprs, agprs, .. } = self.held;
        if vgprs.max(agprs) > ADDRESSABLE_VGPRS {
            return 0;
        }
        let needed = match (self.device.arch().traits().pools_registers, agprs) {
            (false, _) | (_, 0) => vgprs.max(agprs),
            _ => vgprs.next_multiple_of(4) + agprs,
        };
        self.device.cu.vgprs / needed.max(1).next_multiple_of(self.device.cu.vgpr_granule)
    }

    fn waves_by_sgprs(&self) -> u32 {
        if self.held.sgprs > ADDRESSABLE_SGPRS {
            return 0;
        }
        let step = SGPR_STEPS
            .iter()
            .find(|&&(most, _)| self.held.sgprs <= most);
        step.map_or(FEWEST_WAVES_BY_SGPRS, |&(_, waves)| waves)
    }

    /// Compute capability 1.x grants registers to a block as a whole, for pairs of warps.
    fn blocks_by_registers(&self) -> u32 {
        let per_lane = u64::from(self.waves.next_multiple_of(2)) * u64::from(self.held.vgprs);
        let granted = per_lane.next_multiple_of(self.device.cu.vgpr_granule.into());
        let fitting = u64::from(self.device.cu.vgprs).checked_div(granted);
        fitting.map_or(u32::MAX, |fitting| fitting as u32)
    }

    fn compiler_figure(&self) -> Option<u32> {
        let by_lds = self.workgroups_by_lds(self.held.lds_bytes.into());
        let workgroups = (self.slots() / self.waves)
            .min(self.workgroup_slots())
            .min(by_lds);
        let (mut per_cu, lone_waves) = (workgroups * self.waves, self.slots().min(by_lds));
        // Where workgroups of one wave give more, LLVM takes as many, and grows them as far as they fit.
        if self.device.arch().traits().occupancy_spans_sizes && lone_waves > per_cu {
            per_cu = lone_waves * (self.slots() / lone_waves).min(self.waves);
        }
        let waves = (per_cu.div_ceil(self.device.cu.simds))
            .min(self.waves_by_vgprs())
            .min(self.waves_by_sgprs());
        let compiles = waves > 0 && self.workgroup <= self.device.cu.max_workgroup;
        (compiles && !self.device.arch().traits().is_nvidia).then_some(waves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(name: &str) -> Device {
        Device::shipped(name).unwrap()
    }

    fn held(vgprs: u32, agprs: u32, sgprs: u32, lds_bytes: u32) -> Resources {
        Resources {
            vgprs,
            agprs,
            sgprs,
            lds_bytes,
        }
    }

    #[test]
    fn residencies_that_amd_measured() {
        let cases = [
            (256, held(122, 0, 16, 0), 0.5, Limiter::Vgprs),
            (256, held(8, 0, 16, 65536), 0.125, Limiter::Lds),
            (1024, held(64, 0, 76, 0), 1.0, Limiter::WaveSlots),
        ];
        for (workgroup, resources, fraction, limiter) in cases {
            let occupancy = Occupancy::of(&device("mi210"), workgroup, resources);
            assert_eq!((occupancy.fraction, occupancy.limiter), (fraction, limiter));
        }
    }

    #[test]
    fn the_compiler_does_not_round_lds_up() {
        let occupancy = Occupancy::of(&device("mi300x"), 256, held(8, 0, 16, 13100));
        assert_eq!(occupancy.workgroups_per_cu, 4);
        assert_eq!(occupancy.compiler_waves_per_simd, Some(5));
    }

    #[test]
    fn advice_is_the_smallest_change() {
        let advice =
            |workgroup, resources| Occupancy::advice(&device("mi210"), workgroup, resources);
        assert_eq!(
            advice(256, held(122, 0, 16, 16384)).unwrap(),
            "at most 96 VGPRs (now 122) and 12800 bytes of LDS (now 16384) would give 20 waves per CU"
        );
        assert_eq!(
            advice(768, held(8, 0, 16, 0)).unwrap(),
            "workgroups of 832 would give 26 waves per CU"
        );
        assert_eq!(advice(256, held(8, 0, 16, 0)), None);
    }

    #[test]
    fn separate_register_files_shrink_only_the_one_that_limits() {
        let advice = Occupancy::advice(&device("mi100"), 256, held(32, 128, 16, 0));
        assert_eq!(
            advice.unwrap(),
            "at most 84 AGPRs (now 128) would give 12 waves per CU"
        );
    }

    #[test]
    fn a_kernel_that_cannot_launch_is_told_why() {
        let cases = [
            (2048, held(8, 0, 16, 0), "1 to 1024 work-items"),
            (256, held(8, 0, 16, u32::MAX), "bytes of LDS"),
            (256, held(u32::MAX, u32::MAX, 16, 0), "256 of each"),
            (256, held(8, 0, 200, 0), "200 SGPRs"),
            (1024, held(200, 0, 16, 0), "vector registers"),
        ];
        for (workgroup, resources, cause) in cases {
            let obstacle = Occupancy::obstacle(&device("mi210"), workgroup, resources).unwrap();
            assert!(obstacle.contains(cause), "{obstacle}");
        }
    }
}
