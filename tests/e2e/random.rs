//! Seeded random kernels and devices, small enough to simulate whole.

use wavecast::LaunchKind;
use wavecast::device::Device;
use wavecast::input::{Job, Kernel};
use wavecast::kernel::Description;

/// SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        choices[(mixed >> 33) as usize % choices.len()]
    }
}

/// A description with the parameters `rows`, `steps`, `flops` and `bins`.
pub struct Case {
    pub text: String,
    pub device: Device,
    pub launch: LaunchKind,
}

impl Case {
    /// A launch of about `iterations` iterations of a wave in all.
    pub fn new(seed: u64, iterations: u64) -> Self {
        let dice = &mut Dice(seed);
        let steps = dice.pick(&[1, 1, 4, 16, 64, 256]);
        let rows = (iterations / steps / 16).max(4).next_multiple_of(4);
        let workgroup = dice.pick(&["[64, 1]", "[256, 1]", "[64, 4]"]);
        let guard = dice.pick(&["x >= 0", "x >= 0", "x < 600", "y < rows / 2", "y % 8 < 4"]);
        let count = dice.pick(&["steps", "steps", "1 + 2 * steps * y / rows"]);
        let load = dice.pick(&[
            "a[at + k * 1024 * rows]",
            "a[at + k * 1024 * rows]",
            "a[(at + k * 1024 * rows) * 4]",
            "a[k * 1024 + x]",
            "a[at + k]",
            "a[random(1 << 22)]",
        ]);
        let more = dice.pick(&[
            "",
            "",
            "store tile[threadIdx.x]; load tile[threadIdx.x * 2]; add_f32",
            "load c[y * 1024 + k]; int32 2",
            "scalar 2; branch",
        ]);
        let last = dice.pick(&["store b[at]", "store b[at]", "atomic b[random(bins)]"]);
        let (flops, element) = (dice.pick(&[1, 4, 16, 100]), dice.pick(&[4, 8]));
        let text = format!(
            "format = 1\ngrid = [1024, \"rows\"]\nworkgroup = {workgroup}\nbody = '''\n\
             let at = y * 1024 + x\nint32 2\nif {guard} {{\n\
             repeat {count} as k {{\nload {load}\nfma_f32 flops\n{more}\n}}\n{last}\n}}\n'''\n\
             parameters = {{ rows = {rows}, steps = {steps}, flops = {flops}, bins = 4096 }}\n\
             [arrays]\na.element = {element}\nb.element = 4\nc.element = 4\n\
             tile = {{ element = 4, length = 512, lds = true }}\n"
        );
        let mut device = Device::shipped(dice.pick(&["mi100", "mi210", "mi250"])).unwrap();
        // A part of a card fills up, and so reaches a steady state, with a small launch.
        let part = dice.pick(&["0.125x", "0.25x"]);
        for key in ["cus", "shader_engines", "l2.size_kib", "l2.channels"] {
            device.set(key, part).unwrap();
        }
        device.set("dram.bandwidth_gbs", part).unwrap();
        (device.set("clock_mhz", dice.pick(&["0.8x", "1x", "1.2x"]))).unwrap();
        let launch = dice.pick(&[LaunchKind::Warm, LaunchKind::Warm, LaunchKind::Cold]);
        Self {
            text,
            device,
            launch,
        }
    }

    /// The launch, with some parameters and some of the device's values changed.
    pub fn job(&self, params: &[(&str, &str)], settings: &[(&str, &str)]) -> Job {
        let kernel = Kernel::from(Description::parse("random.toml", &self.text).unwrap());
        let kernel =
            (params.iter()).fold(kernel, |kernel, &(name, value)| kernel.with(name, value));
        let mut device = self.device.clone();
        for (key, value) in settings {
            device.set(key, value).unwrap();
        }
        let mut job = Job::new(kernel, device);
        job.launch = self.launch;
        job
    }

    pub fn parameter(&self, name: &str) -> i64 {
        let file: toml::Table = toml::from_str(&self.text).unwrap();
        file["parameters"][name].as_integer().unwrap()
    }
}
