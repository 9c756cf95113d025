//! Power, energy, and the clock that a card sustains.
//!
//! ```text
//! energy = idle power × time + V² × (clocks × energy of a clock + Σ events on the chip × their energy)
//!          + Σ bytes beyond the L2 × their energy
//! V      = least + (1 − least) × (clock / nominal clock)³        as a share of the nominal voltage
//! ```
//!
//! The sustained clock is the highest at which a launch's mean power fits `power.cap_w`. Below the cap
//! the supply still sags under load, and the clock gives way by `clock_droop`.
//!
//! A vector instruction costs the same for each register that it reads or writes. That explains the
//! recorded adds and multiply-adds of every width.
//!
//! Blind spots: energy depends on how many bits flip, and the data is not known. A launch is taken to
//! be repeated until the power controller has settled, so one short burst may run faster.

use super::dispatch::with_overhead;
use crate::device::Device;
use crate::units::{Bytes, Cycles, Megahertz, Nanoseconds, Picojoules, Watts};
use crate::work::{BLOCK_BYTES, Class, Instructions, L1Traffic, LaunchKind, MatrixInput};
use derive_more::Mul;

/// Steps towards the clock under the cap, which at a droop of 0.1 each come ten times nearer.
const DROOP_STEPS: usize = 3;
/// The search for the clock at the cap ends this share below the cap, or after so many steps.
const NEAR_CAP: f64 = 1e-7;
const MOST_STEPS: usize = 60;

/// What a launch does that takes energy.
pub(crate) struct Events<'a> {
    pub issued: &'a Instructions,
    pub l1: &'a L1Traffic,
    /// What leaves the L2s, and the part of it that reaches memory.
    pub fabric: Bytes,
    pub dram: Bytes,
    pub workgroups: u64,
}

/// What a launch draws beyond the idle power.
#[derive(Debug, Clone, Copy, Default, Mul)]
pub(crate) struct Draw {
    /// On the chip, at the nominal voltage.
    switching: Picojoules,
    /// Beyond the L2, which has a supply of its own.
    memory: Picojoules,
}

/// A launch's load on the supply.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Load {
    pub draw: Draw,
    per_clock: Picojoules,
    /// For how long the device's mean SIMD does arithmetic.
    pub arithmetic: Cycles,
}

/// How a launch runs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OperatingPoint {
    pub clock: Megahertz,
    /// The mean; `None` on a device that has no energies.
    pub power: Option<Watts>,
}

/// The 32-bit registers that an instruction reads and writes.
const fn registers(class: Class) -> f64 {
    use Class::*;
    match class {
        Move | Convert => 2.0,
        FmaF16 | FmaF32 | PackedFmaF16 | TransF16 | TransF32 => 4.0,
        PackedAddF32 | PackedMulF32 | AddF64 | MulF64 | OtherF64 | Int64 => 6.0,
        PackedFmaF32 | FmaF64 | TransF64 => 8.0,
        _ => 3.0,
    }
}

fn matrix_energy(input: MatrixInput, device: &Device) -> Picojoules {
    let power = &device.power;
    match input.element() {
        MatrixInput::F64 => power.matrix_f64,
        MatrixInput::F32 => power.matrix_f32,
        MatrixInput::Xf32 => power.matrix_f16 * 2.0,
        MatrixInput::F16 | MatrixInput::Bf16 => power.matrix_f16,
        MatrixInput::I8 | MatrixInput::F8 => power.matrix_f8,
        _ => power.matrix_f8 / 2.0,
    }
}

impl Load {
    #[inline]
    pub fn of(events: &Events<'_>, device: &Device) -> Self {
        let (power, issued, l1) = (&device.power, events.issued, events.l1);
        let words = issued.sum(Class::VECTOR, |class| registers(Class::ALL[class]));
        let packed = issued.of(Class::PackedFmaF32)
            + (issued.of(Class::PackedAddF32) + issued.of(Class::PackedMulF32)) / 2.0;
        let mut switching = (power.register * words + power.packed * packed) * issued.active_share
            + power.access * issued.memory()
            + power.lds * issued.lds_turns
            + power.l1 * l1.lookups
            + power.l2
                * (l1.read_requests * f64::from(device.l1.line)
                    + l1.full_writes() * BLOCK_BYTES as f64);
        if issued.matrix > 0.0 {
            for (&input, &operations) in MatrixInput::ALL.iter().zip(&issued.matrix_operations) {
                switching += matrix_energy(input, device) * operations;
            }
        }
        let cus = events.workgroups.min(device.chip.cus.into()) as f64;
        Self {
            draw: Draw {
                switching,
                memory: power.fabric * events.fabric.0 + power.dram * events.dram.0,
            },
            per_clock: power.die_clock * f64::from(device.chip.dies) + power.cu_clock * cus,
            arithmetic: Cycles(0.0),
        }
    }

    /// The energy beyond the idle power's, if its waves run for so many peak clocks.
    #[inline]
    fn dynamic(&self, stretch: f64, running: Cycles, device: &Device) -> Picojoules {
        let (power, clock) = (&device.power, device.chip.clock / stretch);
        let voltage = match power.nominal_clock.0 {
            0.0 => 1.0,
            nominal => {
                power.least_voltage + (1.0 - power.least_voltage) * (clock.0 / nominal).powi(3)
            }
        };
        let on_chip = self.draw.switching + self.per_clock * (running.0 / stretch);
        on_chip * (voltage * voltage) + self.draw.memory
    }

    /// The stretch below the cap, if its waves run for so many of their own clocks.
    #[inline]
    pub fn drooped(&self, clocks: Cycles, device: &Device) -> f64 {
        1.0 + device.chip.clock_droop * (self.arithmetic / clocks.later(Cycles(f64::MIN_POSITIVE)))
    }

    /// How much longer than at the peak frequency a clock is while it runs. `running` gives its waves'
    /// time in peak clocks for any such stretch, and `guess` is near the answer.
    #[inline]
    pub fn sustained_stretch(
        &self,
        (guess, running): (f64, impl Fn(f64) -> Cycles),
        kind: LaunchKind,
        device: &Device,
    ) -> f64 {
        let mut stretch = 1.0;
        if self.arithmetic.0 * device.chip.clock_droop > 0.0 {
            stretch = guess.min(1.0 + device.chip.clock_droop);
            for _ in 0..DROOP_STEPS {
                stretch = self.drooped(running(stretch) / stretch, device);
            }
        }
        let room = device.power.cap - device.power.idle;
        let excess = |stretch: f64| {
            let running = running(stretch);
            let time = with_overhead(running.at(device.chip.clock), kind, device);
            self.dynamic(stretch, running, device) / time / room - 1.0
        };
        match room.0 > 0.0 {
            true => least_stretch(stretch, excess),
            false => stretch,
        }
    }

    /// For a launch that takes `time` in all.
    #[inline]
    pub fn operating_point(
        &self,
        (stretch, running): (f64, Cycles),
        time: Nanoseconds,
        device: &Device,
    ) -> OperatingPoint {
        let mut power = device.power.idle + self.dynamic(stretch, running, device) / time;
        // A time that leaves out part of the launch's fixed cost must not seem to break the cap.
        if device.power.cap > device.power.idle {
            power = power.min(device.power.cap);
        }
        OperatingPoint {
            clock: device.chip.clock / stretch,
            power: (power > Watts(0.0)).then_some(power),
        }
    }
}

/// The least stretch from `start` on at which `excess`, which falls, is not above 0: by regula falsi, in the
/// Illinois form (Dowell and Jarratt, 1971).
#[inline]
fn least_stretch(start: f64, excess: impl Fn(f64) -> f64) -> f64 {
    let mut fast = (start, excess(start));
    if fast.1 <= 0.0 || !fast.1.is_finite() {
        return start;
    }
    let mut slow = fast;
    for _ in 0..MOST_STEPS {
        let further = slow.0 * (1.05 + slow.1);
        (fast, slow) = (slow, (further, excess(further)));
        if slow.1 <= 0.0 {
            break;
        }
    }
    let (mut shortfall, mut was_too_fast) = (slow.1, None);
    for _ in 0..MOST_STEPS {
        if shortfall >= -NEAR_CAP {
            break;
        }
        let between = slow.0 + (fast.0 - slow.0) * slow.1 / (slow.1 - fast.1);
        let found = (between, excess(between));
        let is_too_fast = found.1 > 0.0;
        let (moved, kept) = match is_too_fast {
            true => (&mut fast, &mut slow),
            false => (&mut slow, &mut fast),
        };
        *moved = found;
        if was_too_fast.replace(is_too_fast) == Some(is_too_fast) {
            kept.1 /= 2.0;
        }
        if !is_too_fast {
            shortfall = found.1;
        }
    }
    slow.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A card of 100 W when idle, whose launches have no fixed cost, and a load of 800 J in a second.
    fn card(settings: &[(&str, f64)]) -> (Device, Load, Cycles) {
        let mut device = Device::shipped("mi300x").unwrap();
        let plain = [("power.idle_w", 100.0), ("launch.warm_ns", 0.0)];
        for &(key, value) in plain.iter().chain(settings) {
            device.apply(key, value).unwrap();
        }
        let draw = Draw {
            switching: Picojoules(800e12),
            memory: Picojoules(0.0),
        };
        let second = Nanoseconds(1e9).at(device.chip.clock);
        let load = Load {
            draw,
            ..Load::default()
        };
        (device, load, second)
    }

    #[test]
    fn at_one_voltage_the_clock_follows_the_room_under_the_cap() {
        for (cap, expected) in [(2000.0, 1.0), (900.0, 1.0), (500.0, 2.0), (101.0, 800.0)] {
            let (device, load, second) =
                card(&[("power.least_voltage", 1.0), ("power.cap_w", cap)]);
            let stretch =
                load.sustained_stretch((1.0, |own| second * own), LaunchKind::Warm, &device);
            assert!((stretch / expected - 1.0).abs() < 1e-6, "{cap}: {stretch}");
        }
    }

    #[test]
    fn a_lower_voltage_saves_its_square() {
        // At half the clock the voltage is 0.6 + 0.4 / 8.
        let dynamic = 800.0 * 0.65 * 0.65;
        let cap = ("power.cap_w", 100.0 + dynamic / 2.0);
        let (device, load, second) = card(&[("power.least_voltage", 0.6), cap]);
        let stretch = load.sustained_stretch((1.0, |own| second * own), LaunchKind::Warm, &device);
        let point = load.operating_point((stretch, second * 2.0), Nanoseconds(2e9), &device);
        assert!((point.clock.0 - 1050.0).abs() < 1e-3, "{point:?}");
        assert!((point.power.unwrap().0 - cap.1).abs() < 1e-3);
    }
}
