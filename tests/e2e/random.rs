//! Random kernels and devices, small enough to simulate whole. Each choice shrinks to its first.

use proptest::prelude::*;
use proptest::sample::select;
use std::fmt;
use wavecast::LaunchKind;
use wavecast::device::Device;
use wavecast::input::{Job, Kernel};
use wavecast::kernel::Description;

/// The indexes of the loop's load, by name.
const LOADS: [(&str, &str); 5] = [
    ("stream", "at + k * 1024 * rows"),
    ("strided", "(at + k * 1024 * rows) * 4"),
    ("shared", "k * 1024 + x"),
    ("sliding", "at + k"),
    ("gather", "random(1 << 22)"),
];
/// What else the loop does.
const EXTRAS: [(&str, &str); 4] = [
    ("plain", ""),
    ("scalar", "scalar 2; branch"),
    ("broadcast", "load c[y * 1024 + k]; int32 2"),
    (
        "lds",
        "store tile[threadIdx.x]; load tile[threadIdx.x * 2]; add_f32",
    ),
];
/// The work-items that run the loop.
const GUARDS: [(&str, &str); 4] = [
    ("all", "x >= 0"),
    ("columns", "x < 600"),
    ("half", "y < rows / 2"),
    ("bands", "y % 8 < 4"),
];
const TRIP_COUNTS: [(&str, &str); 2] = [("even", "steps"), ("rising", "1 + 2 * steps * y / rows")];
const ENDS: [(&str, &str); 2] = [
    ("store", "store b[at]"),
    ("atomic", "atomic b[random(bins)]"),
];

/// A description with the parameters `rows`, `steps`, `flops` and `bins`, on a part of a card.
#[derive(Clone)]
pub struct Case {
    pub rows: u64,
    pub steps: u64,
    pub flops: u64,
    element: u32,
    workgroup: [u32; 2],
    /// One each of the guards, trip counts, loads, extras and ends.
    parts: [(&'static str, &'static str); 5],
    card: &'static str,
    /// A part of a card fills up, and so reaches a steady state, with a small launch.
    share: &'static str,
    clock: &'static str,
    launch: LaunchKind,
}

/// Launches of about `iterations` iterations of a wave in all.
pub fn cases(iterations: u64) -> impl Strategy<Value = Case> {
    let sizes = (
        select(&[1_u64, 4, 16, 64, 256]),
        select(&[1_u64, 4, 16, 100]),
        select(&[4_u32, 8]),
        select(&[[256_u32, 1], [64, 1], [64, 4]]),
    );
    let parts = [&GUARDS[..], &TRIP_COUNTS, &LOADS, &EXTRAS, &ENDS].map(|all| select(all.to_vec()));
    let device = (
        select(&["mi210", "mi100", "mi250"]),
        select(&["0.25x", "0.125x"]),
        select(&["1x", "0.8x", "1.2x"]),
        select(&[LaunchKind::Warm, LaunchKind::Cold]),
    );
    (sizes, parts, device).prop_map(move |(sizes, parts, device)| {
        let ((steps, flops, element, workgroup), (card, share, clock, launch)) = (sizes, device);
        Case {
            // With whole periods of the guard `bands`, more rows are more work.
            rows: (iterations / steps / 16).next_multiple_of(8).max(8),
            steps,
            flops,
            element,
            workgroup,
            parts,
            card,
            share,
            clock,
            launch,
        }
    })
}

impl Case {
    fn description(&self) -> Description {
        let [guard, count, load, more, last] = self.parts.map(|(_, text)| text);
        let (rows, steps, flops) = (self.rows, self.steps, self.flops);
        let (workgroup, element) = (self.workgroup, self.element);
        let text = format!(
            "format = 1\ngrid = [1024, \"rows\"]\nworkgroup = {workgroup:?}\nbody = '''\n\
             let at = y * 1024 + x\nint32 2\nif {guard} {{\n\
             repeat {count} as k {{\nload a[{load}]\nfma_f32 flops\n{more}\n}}\n{last}\n}}\n'''\n\
             parameters = {{ rows = {rows}, steps = {steps}, flops = {flops}, bins = 4096 }}\n\
             [arrays]\na.element = {element}\nb.element = 4\nc.element = 4\n\
             tile = {{ element = 4, length = 512, lds = true }}\n"
        );
        Description::parse("random.toml", &text).unwrap()
    }

    pub fn has_atomics(&self) -> bool {
        self.parts.contains(&ENDS[1])
    }

    /// The launch, with some parameters and some of the device's values changed.
    pub fn job(&self, params: &[(&str, u64)], settings: &[(&str, &str)]) -> Job {
        let mut kernel = Kernel::from(self.description());
        for (name, value) in params {
            kernel = kernel.with(name, value);
        }
        let mut device = Device::shipped(self.card).unwrap();
        let shared = "cus shader_engines l2.size_kib l2.channels dram.bandwidth_gbs".split(' ');
        let own = (shared.map(|key| (key, self.share))).chain([("clock_mhz", self.clock)]);
        for (key, value) in own.chain(settings.iter().copied()) {
            device.set(key, value).unwrap();
        }
        let mut job = Job::new(kernel, device);
        job.launch = self.launch;
        job
    }
}

/// The name by which a failure and `validation/limits.toml` know it.
impl fmt::Debug for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, [x, y]) = (self.parts.map(|(name, _)| name).join(" "), self.workgroup);
        let (steps, flops, element) = (self.steps, self.flops, self.element);
        let (card, share, clock, launch) = (self.card, self.share, self.clock, self.launch);
        write!(
            out,
            "{parts}, steps={steps} flops={flops} element={element} {x}x{y}, \
             {launch} on {share} {card} at {clock}"
        )
    }
}
