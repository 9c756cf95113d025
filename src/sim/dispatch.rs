//! The dispatcher: places workgroups, in order, where there is room.
//!
//! Wave slots, registers and LDS allow each compute unit a number of workgroup slots. Workgroups
//! go to the XCDs in turn, one every `launch.workgroup_cycles`, and a shader engine starts
//! a wave every `launch.wave_cycles`.
//!
//! Blind spots: a workgroup slot is freed only when its whole workgroup has ended.

use crate::device::{Device, Placement};
use crate::hardware::Occupancy;
use crate::hardware::dispatch::{usable_slots, wave_interval};
use crate::units::Cycles;
use crate::work::Launch;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How a launch fills a device. Workgroup slot `s` is on compute unit `s % cus`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    pub cus: usize,
    pub xcds: usize,
    pub slots: usize,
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
        let fitting = Occupancy::of_launch(&device.structure(), launch).workgroups_per_cu;
        let per_cu = u64::from(fitting.min(usable_slots(device) as u32 / waves).max(1));
        let workgroups = launch.workgroup_count();
        let slots = u64::from(device.chip.cus) * per_cu.min(workgroups);
        Self {
            cus: device.chip.cus as usize,
            xcds: device.chip.dies.min(device.chip.cus) as usize,
            slots: slots as usize,
            waves: waves as usize,
            resident: slots.min(workgroups),
            wave_interval: wave_interval(launch, device),
        }
    }

    /// The waves of the busiest compute unit.
    pub fn waves_per_cu(&self) -> f64 {
        (self.resident.div_ceil(self.cus as u64) * self.waves as u64) as f64
    }

    /// The place of a wave among those of its compute unit, which go to the SIMDs in turn.
    pub fn wave_slot_of(&self, wave: usize) -> usize {
        wave / self.waves / self.cus * self.waves + wave % self.waves
    }

    pub fn xcd_of(&self, workgroup: u64) -> usize {
        (workgroup % self.xcds as u64) as usize
    }
}

pub(super) struct Dispatcher<'a> {
    device: &'a Device,
    layout: Layout,
    /// For each XCD, its vacant slots behind their ranks.
    vacant: Vec<BinaryHeap<Reverse<(u64, usize)>>>,
    vacated: u64,
    engines_free_at: Vec<Cycles>,
    pub free_at: Cycles,
    /// Whether it has no event pending, because it has placed nothing.
    pub asleep: bool,
}

impl<'a> Dispatcher<'a> {
    pub fn new(device: &'a Device, layout: Layout) -> Self {
        let mut dispatcher = Self {
            device,
            layout,
            vacant: vec![BinaryHeap::new(); layout.xcds],
            vacated: 0,
            engines_free_at: vec![Cycles(0.0); device.chip.shader_engines as usize],
            free_at: Cycles(0.0),
            asleep: false,
        };
        (0..layout.slots).for_each(|slot| dispatcher.vacate(slot));
        dispatcher
    }

    pub fn vacate(&mut self, slot: usize) {
        let cu = slot % self.layout.cus;
        self.vacated += 1;
        let rank = match self.device.sim.placement {
            Placement::RoundRobin => self.vacated,
            Placement::Packed => cu as u64,
        };
        self.vacant[cu % self.layout.xcds].push(Reverse((rank, slot)));
    }

    /// A slot for a workgroup, and when its first wave starts.
    pub fn place(&mut self, workgroup: u64, now: Cycles) -> Option<(usize, Cycles)> {
        let Reverse((_, slot)) = self.vacant[self.layout.xcd_of(workgroup)].pop()?;
        let engine = slot % self.layout.cus % self.engines_free_at.len();
        let start = now.max(self.engines_free_at[engine]);
        self.engines_free_at[engine] = start + self.layout.wave_interval * self.layout.waves as f64;
        self.free_at = now + self.device.launch.workgroup_interval;
        Some((slot, start))
    }
}
