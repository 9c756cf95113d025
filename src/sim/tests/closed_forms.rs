//! Cases whose answer is a formula.

use super::*;
use crate::prediction::{Stall, Unit};

#[test]
fn a_dependent_chain_takes_the_sum_of_its_latencies() {
    let device = plain(&[]);
    // The load and the wait are issued, and the address unit takes four lanes a clock.
    let l1 = 2.0 * device.issue.simple.0 + 16.0 + device.l1.latency.0;
    let l2 = l1 + device.l2.latency.0;
    let dram = l2 + device.dram.latency.at(device.chip.clock).0;
    for (lines, latency) in [(16, l1), (1024, l2), (20_000, dram)] {
        let chain = kernel(
            1,
            1,
            &format!("repeat 20000 as k {{ load a[k % {lines} * 16]; move }}"),
        );
        let first_touches = f64::from(lines) * (dram - latency);
        let moves = 20_000.0 * device.issue.simple.0;
        assert_near(
            clocks(&chain, &device),
            20_000.0 * latency + first_touches + moves,
            0.001,
        );
    }
}

#[test]
fn a_saturated_simd_issues_one_instruction_after_another() {
    for arbitration in ["oldest", "round_robin"] {
        let device = plain(&[("cus", "1"), ("sim.arbitration", arbitration)]);
        // The scalar work and the branches hide behind other waves' arithmetic.
        let busy = kernel(
            2048,
            256,
            "repeat 500 { fma_f32 24; trans_f32 2; scalar 2; branch }",
        );
        let per_simd = 8.0 * 500.0 * (24.0 * 4.0 + 2.0 * 16.0);
        assert_near(clocks(&busy, &device), per_simd, 0.03);
        let (prediction, simulation) = cold(&busy, &device);
        assert_eq!(prediction.bound, Unit::Valu);
        assert!(simulation.stalls.of(Stall::ValuBusy) > 0.7);
    }
}

#[test]
fn one_hot_channel_serves_its_requests_in_turn() {
    let device = plain(&[("l2.hash", "none"), ("l1.size_kib", "0")]);
    // Each lane reads half a line of its own, which takes a clock, and all are in channel 0.
    let hot = kernel(1 << 17, 256, "load a[i % 64 * 1024]");
    assert_near(clocks(&hot, &device), f64::from(1 << 17), 0.02);
    let (prediction, _) = cold(&hot, &device);
    assert_eq!(prediction.bound, Unit::L2);
    assert_near(prediction.channel_imbalance().unwrap(), 32.0, 1e-9);
    assert_eq!(
        prediction.counters(&device)["TCC_REQ[0]"],
        f64::from(1 << 17)
    );
}

#[test]
fn requests_in_flight_over_latency_is_the_throughput() {
    for in_flight in [8, 32] {
        let device = plain(&[
            ("cus", "4"),
            ("l1.misses_in_flight", &in_flight.to_string()),
        ]);
        let (prediction, _) = cold(&kernel(1 << 18, 256, "load a[i]"), &device);
        let activity = &prediction.activity;
        let throughput = activity.l1.unwrap().read_requests / activity.durations.busy.0;
        let latency = activity.durations.l1_misses.0 / activity.l1.unwrap().read_requests;
        assert_near(throughput * latency, f64::from(4 * in_flight), 0.02);
        let unloaded = device.l2.latency + device.dram.latency.at(device.chip.clock);
        assert_near(latency, unloaded.0, 0.03);
    }
}

#[test]
fn bank_conflicts_hold_the_lds_for_a_turn_each() {
    let device = plain(&[("cus", "1")]);
    for (stride, turns) in [(1, 2.0), (4, 8.0), (32, 64.0)] {
        let body = format!("repeat 100 {{ unroll 8 {{ load tile[i % 64 * {stride}] }} }}");
        assert_near(
            clocks(&kernel(1024, 1024, &body), &device),
            16.0 * 800.0 * turns,
            0.02,
        );
    }
}

#[test]
fn vector_work_hides_behind_the_matrix_unit() {
    let device = plain(&[("cus", "1"), ("matrix.overlap", "1")]);
    let body = "repeat 200 { matrix f16(32, 32, 8); fma_f32 10 }";
    assert_near(
        clocks(&kernel(1024, 1024, body), &device),
        4.0 * 200.0 * 64.0,
        0.02,
    );
}

#[test]
fn empty_workgroups_start_at_the_dispatchers_pace() {
    let device = plain(&[("launch.wave_spacing_cycles", "0")]);
    let small = device.launch.workgroup_interval.0 * 32768.0;
    assert_near(
        clocks(&kernel(64 << 15, 64, "scalar"), &device),
        small,
        0.01,
    );
    let large = device.launch.wave_interval.0 * 32768.0 / 8.0;
    assert_near(
        clocks(&kernel(64 << 15, 1024, "scalar"), &device),
        large,
        0.01,
    );
}
