//! The keys that the user has set, and that cannot act on this device, this work or this engine.

use super::Prediction;
use crate::device::{Device, Key, Role};
use crate::work::{Class, Demand, Instructions, LaunchKind, MatrixInput, Origin};

/// The keys, or their first letters, that only the equations read.
const OF_EQUATIONS: [&str; 5] = [
    "queueing.",
    "l2.drift",
    "launch.unlooped_",
    "launch.code_miss_",
    "cu.per_code_cache",
];
const OF_PROFILES: [&str; 4] = [
    "queueing.prefetch_",
    "profile.",
    "launch.events_",
    "launch.code_miss_",
];
const OF_LLC: [&str; 3] = ["llc.bandwidth_", "llc.evenness", "llc.latency_"];
const SAME_BANDWIDTH: &str = "`dram.channels` only spreads the addresses, and `dram.bandwidth_gbs` \
     is still the sum of all channels; set that too if each keeps its rate";

impl Prediction {
    /// Warns of each such key.
    pub(crate) fn note_inert_keys(&mut self, demand: &Demand, device: &Device, kind: LaunchKind) {
        let is_simulated = self.simulation.is_some();
        for key in device.overridden_keys() {
            let reason = (of_device(key, device))
                .or_else(|| of_engine(key, is_simulated))
                .or_else(|| of_work(key, demand, kind));
            let warning = |reason| format!("`{}` cannot change the time: {reason}", key.name);
            self.warnings.extend(reason.map(warning));
        }
        let is_set = |name| device.overridden_keys().any(|key| key.name == name);
        if is_set("dram.channels") && !is_set("dram.bandwidth_gbs") {
            self.warnings.push(SAME_BANDWIDTH.to_owned());
        }
    }
}

fn of_device(key: &Key, device: &Device) -> Option<&'static str> {
    let reasons = [
        (
            device.is_factor_on_zero(key),
            "it is 0 on this device, and a factor leaves it so; give it a value",
        ),
        (
            key.is_among(&OF_LLC) && !device.has_llc(),
            "this device has no last-level cache; give it one with `llc.size_mib`",
        ),
        (
            key.is_among(&["tlb.miss_"]) && device.tlb.reach.0 == 0.0,
            "this device's TLBs reach all of memory",
        ),
        (
            key.is_among(&["power."]) && key.name != "power.cap_w" && device.power.cap.0 == 0.0,
            "this device has no `power.cap_w`",
        ),
        (
            key.name == "dram.size_gib",
            "it only says whether the arrays fit",
        ),
        (
            key.is_among(&["host."]),
            "it only times a program's copies, under `wavecast run`",
        ),
        (
            key.name == "cu.max_workgroup",
            "it only says which workgroups can launch",
        ),
        (
            key.name == "dram.card_spread",
            "it only widens the interval",
        ),
        (
            key.is_among(&[
                "launch.profiling_",
                "queueing.unstarted_",
                "l1.queue_instructions",
            ]),
            "it only changes the counters",
        ),
    ];
    first(reasons)
}

fn of_engine(key: &Key, is_simulated: bool) -> Option<&'static str> {
    first([
        (
            key.role == Role::Simulator && !is_simulated,
            "only the simulator's time follows it; add `--engine sim`",
        ),
        (
            key.is_among(&OF_EQUATIONS) && is_simulated,
            "only the analytic engine reads it",
        ),
    ])
}

fn of_work(key: &Key, demand: &Demand, kind: LaunchKind) -> Option<&'static str> {
    let is_profile = matches!(demand.origin, Origin::Profile { .. });
    let serves_operator = (demand.library.as_ref()).is_some_and(|call| {
        key.is_among(&["queueing.prefetch_"])
            || !call.has_events && key.is_among(&["launch.events_"])
    });
    let is_queued = kind == LaunchKind::Queued;
    let unused = (demand.instructions.as_deref()).and_then(|issued| uses(key, issued)) == Some(0.0);
    first([
        (
            key.needs_addresses() && is_profile,
            "counters hold no addresses",
        ),
        (
            key.role == Role::Library && demand.library.is_none(),
            "it applies only to library operators",
        ),
        (
            key.is_among(&OF_PROFILES) && !is_profile && !serves_operator,
            "it applies only to profiles",
        ),
        (
            key.is_among(&["launch.cold_"]) && kind != LaunchKind::Cold,
            "it applies only to a cold launch",
        ),
        (
            key.is_among(&["launch.queue", "sim.queued_"]) && !is_queued,
            "it applies only to queued launches",
        ),
        (
            key.is_among(&["launch.warm_", "dram.ramp_"]) && is_queued,
            "it does not apply to queued launches",
        ),
        (
            unused && !demand.is_partial(),
            "the kernel has no instruction that it applies to",
        ),
    ])
}

/// How much of the work a key applies to, if that is a kind of instruction.
fn uses(key: &Key, issued: &Instructions) -> Option<f64> {
    use Class::*;
    let of = |classes: &[Class]| classes.iter().map(|&class| issued.of(class)).sum();
    let matrix = |element: MatrixInput| {
        let all = MatrixInput::ALL.iter().zip(&issued.matrix_operations);
        all.map(|(input, count)| count * f64::from(input.element() == element))
            .sum()
    };
    Some(match key.name {
        "issue.packed_f32_cycles" => of(&[PackedAddF32, PackedMulF32, PackedFmaF32]),
        "issue.f64_cycles" => of(&[AddF64, MulF64, FmaF64, OtherF64]),
        "issue.mul_int32_cycles" => of(&[MulInt32]),
        "issue.int64_cycles" => of(&[Int64]),
        "issue.transcendental_cycles" => of(&[TransF16, TransF32]),
        "issue.transcendental_f64_cycles" => of(&[TransF64]),
        "issue.branch_cycles" => of(&[Branch]),
        "issue.scalar_load_cycles" => of(&[ScalarLoad]),
        "l2.release_ns" => of(&[Release]),
        "l2.atomic_cycles" | "l2.atomic_line_ns" => issued.atomics,
        "lds.banks" | "lds.bank_cycles" | "lds.latency_cycles" => issued.lds,
        "queueing.spill_exponent" => issued.scratch,
        "matrix.f64_per_cycle" => matrix(MatrixInput::F64),
        "matrix.f32_per_cycle" => matrix(MatrixInput::F32),
        "matrix.xf32_per_cycle" => matrix(MatrixInput::Xf32),
        "matrix.f16_per_cycle" => matrix(MatrixInput::F16),
        "matrix.bf16_per_cycle" => matrix(MatrixInput::Bf16),
        "matrix.i8_per_cycle" => matrix(MatrixInput::I8),
        "matrix.f8_per_cycle" => matrix(MatrixInput::F8),
        _ if key.is_among(&["matrix."]) => issued.matrix,
        _ => return None,
    })
}

fn first<const N: usize>(reasons: [(bool, &'static str); N]) -> Option<&'static str> {
    (reasons.into_iter()).find_map(|(holds, reason)| holds.then_some(reason))
}
