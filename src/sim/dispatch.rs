//! The dispatcher: places workgroups, in order, where there is room.
//!
//! Wave slots, registers and LDS allow each compute unit a number of berths, each of which holds a
//! workgroup. Workgroups go to the dies in turn, one every `launch.workgroup_cycles`, and a shader
//! engine starts a wave every `launch.wave_cycles`.
//!
//! Blind spots: a berth is freed only when its whole workgroup has ended.

use crate::device::{Device, Placement};
use crate::model::Occupancy;
use crate::model::launch::wave_interval;
use crate::units::Cycles;
use crate::work::Launch;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How a launch fills a device. Berth `b` is on compute unit `b % cus`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    pub cus: usize,
    pub dies: usize,
    pub berths: usize,
    /// Waves in a workgroup.
    pub waves: usize,
    /// Workgroups that are resident together, at most.
    pub resident: u64,
    /// Clocks between the waves that one shader engine starts.
    pub wave_interval: Cycles,
}

impl Layout {
    pub fn new(device: &Device, launch: &Launch) -> Self {
        let waves = launch.waves_per_workgroup();
        let slots = f64::from(device.cu.simds * device.cu.wave_slots) * device.cu.usable_slots;
        let fitting = Occupancy::of_launch(device, launch).workgroups_per_cu;
        let per_cu = u64::from(fitting.min(slots as u32 / waves).max(1));
        let workgroups = launch.workgroup_count();
        let berths = u64::from(device.chip.cus) * per_cu.min(workgroups);
        Self {
            cus: device.chip.cus as usize,
            dies: device.chip.dies.min(device.chip.cus) as usize,
            berths: berths as usize,
            waves: waves as usize,
            resident: berths.min(workgroups),
            wave_interval: wave_interval(launch, device),
        }
    }

    /// The place of a wave among those of its compute unit, which go to the SIMDs in turn.
    pub fn slot_of(&self, wave: usize) -> usize {
        wave / self.waves / self.cus * self.waves + wave % self.waves
    }

    pub fn die_of(&self, workgroup: u64) -> usize {
        (workgroup % self.dies as u64) as usize
    }
}

pub(super) struct Dispatcher<'a> {
    device: &'a Device,
    layout: Layout,
    /// For each die, its vacant berths behind their ranks.
    vacant: Vec<BinaryHeap<Reverse<(u64, usize)>>>,
    vacated: u64,
    engines_free_at: Vec<Cycles>,
    pub free_at: Cycles,
    /// Whether it has no event pending, because it found no room.
    pub asleep: bool,
}

impl<'a> Dispatcher<'a> {
    pub fn new(device: &'a Device, layout: Layout) -> Self {
        let mut dispatcher = Self {
            device,
            layout,
            vacant: vec![BinaryHeap::new(); layout.dies],
            vacated: 0,
            engines_free_at: vec![Cycles(0.0); device.chip.shader_engines as usize],
            free_at: Cycles(0.0),
            asleep: false,
        };
        (0..layout.berths).for_each(|berth| dispatcher.vacate(berth));
        dispatcher
    }

    pub fn vacate(&mut self, berth: usize) {
        let cu = berth % self.layout.cus;
        self.vacated += 1;
        let rank = match self.device.sim.placement {
            Placement::RoundRobin => self.vacated,
            Placement::Packed => cu as u64,
        };
        self.vacant[cu % self.layout.dies].push(Reverse((rank, berth)));
    }

    /// A berth for a workgroup, and when its first wave starts.
    pub fn place(&mut self, workgroup: u64, now: Cycles) -> Option<(usize, Cycles)> {
        let Reverse((_, berth)) = self.vacant[self.layout.die_of(workgroup)].pop()?;
        let engine = berth % self.layout.cus % self.engines_free_at.len();
        let start = now.max(self.engines_free_at[engine]);
        self.engines_free_at[engine] = start + self.layout.wave_interval * self.layout.waves as f64;
        self.free_at = now + self.device.launch.workgroup_interval;
        Some((berth, start))
    }
}
