//! Policies, limits and what every device and kernel must do.

use super::*;
use crate::prediction::Stall;
use rayon::prelude::*;

#[test]
fn a_barrier_holds_every_wave_until_the_last_arrives() {
    let uneven = kernel(
        256,
        256,
        "if i < 64 { fma_f32 1000 }; barrier; if i >= 192 { fma_f32 1000 }",
    );
    assert_near(clocks(&uneven, &plain(&[])), 8000.0, 0.01);
    let (_, simulation) = cold(&uneven, &plain(&[]));
    assert_near(simulation.stalls.of(Stall::Barrier), 3.0 / 5.0, 0.01);
}

#[test]
fn a_barrier_that_some_waves_never_reach_is_an_error() {
    for body in [
        "if i < 64 { barrier }",
        "if i < 64 { fma_f32 99; barrier }",
        "repeat 1 + i / 192 { barrier }",
    ] {
        let answer = run(
            &kernel(256, 256, body),
            &[],
            &plain(&[]),
            LaunchKind::Warm,
            EXACT,
        );
        let message = answer.unwrap_err().to_string();
        assert!(
            message.contains("can never complete: 1 of the 4 waves of workgroup 0"),
            "{message}"
        );
    }
}

#[test]
fn a_run_past_its_budget_or_a_device_past_the_limits_is_refused() {
    let refusal = |grid, device: &Device, options| {
        let answer = run(
            &kernel(grid, 256, "load a[i]"),
            &[],
            device,
            LaunchKind::Cold,
            options,
        );
        answer.unwrap_err().to_string()
    };
    assert!(refusal(1 << 40, &plain(&[]), EXACT).contains("2000000000 events; leave out --exact"));
    let small = Options {
        event_budget: 100_000,
        ..Options::DEFAULT
    };
    assert!(refusal(1 << 20, &plain(&[]), small).contains("budget of 100000 events"));
    let huge = plain(&[("l2.size_kib", "16777216")]);
    assert!(refusal(256, &huge, EXACT).contains("cache lines, past the simulator's limit"));
}

#[test]
fn a_warm_launch_finds_what_fits_in_the_l2() {
    let fetched = |grid: u64, kind| {
        let (prediction, _) = run(
            &kernel(grid, 256, "load a[i]"),
            &[],
            &plain(&[]),
            kind,
            EXACT,
        )
        .unwrap();
        prediction.activity.dram.unwrap().read.0 / (8 * grid) as f64
    };
    assert_eq!(fetched(1 << 17, LaunchKind::Cold), 1.0);
    assert_eq!(fetched(1 << 17, LaunchKind::Warm), 0.0);
    assert!(fetched(1 << 21, LaunchKind::Warm) > 0.99);
}

#[test]
fn every_written_byte_reaches_memory_once() {
    for device in ["mi100", "mi210", "mi300x", "gtx260"].map(|name| Device::shipped(name).unwrap())
    {
        let (prediction, _) = cold(&kernel(1 << 20, 256, "load a[i]; store b[i]"), &device);
        let dram = prediction.activity.dram.unwrap();
        assert_eq!(
            [dram.read.0, dram.written.0],
            [f64::from(8 << 20); 2],
            "{}",
            device.name()
        );
    }
}

#[test]
fn oldest_first_ends_waves_sooner_than_round_robin() {
    let lifetimes = |arbitration| {
        let device = plain(&[("cus", "1"), ("sim.arbitration", arbitration)]);
        let (prediction, _) = cold(
            &kernel(2048, 256, "repeat 100 { fma_f32 32; scalar }"),
            &device,
        );
        prediction.activity.durations.waves.total().0 / (32.0 * 12_800.0)
    };
    // Two waves keep a SIMD busy, so the oldest two share it.
    assert_near(lifetimes("oldest"), 5.0, 0.02);
    assert_near(lifetimes("round_robin"), 8.0, 0.02);
}

#[test]
fn packing_crowds_a_small_grid_onto_few_compute_units() {
    let small = kernel(104 * 256, 256, "fma_f32 10000");
    let [spread, packed] = ["round_robin", "packed"]
        .map(|policy| clocks(&small, &plain(&[("sim.placement", policy)])));
    assert_near(packed / spread, 8.0, 0.02);
}

#[test]
fn only_random_replacement_keeps_any_of_a_cycle_that_overflows() {
    let requests = |policy, body| {
        let (prediction, _) = cold(&kernel(1, 1, body), &plain(&[("sim.replacement", policy)]));
        prediction.activity.l1.unwrap().read_requests
    };
    let cycle = "repeat 3200 as k { load a[k % 320 * 8] }";
    assert_eq!(
        [requests("lru", cycle), requests("fifo", cycle)],
        [3200.0; 2]
    );
    assert!(requests("random", cycle) < 1600.0);
    // A line that is used all the time stays under LRU only.
    let favourite = "repeat 3200 as k { load b[0]; load a[k * 8] }";
    assert_eq!(requests("lru", favourite), 3201.0);
    assert!(requests("fifo", favourite) > 3210.0);
}

#[test]
fn reruns_give_the_same_bits_on_any_number_of_threads() {
    let gather = Description::shipped("gather").unwrap();
    let device = plain(&[("sim.replacement", "random")]);
    let recording = Options {
        timeline: true,
        ..Options::DEFAULT
    };
    let once = || {
        run(
            &gather,
            &[("n", "20000")],
            &device,
            LaunchKind::Warm,
            recording,
        )
        .unwrap()
    };
    let first = once();
    assert!((0..4).into_par_iter().all(|_| once() == first));
}

#[test]
fn odd_devices_give_finite_answers() {
    let settings: [&[(&str, &str)]; 7] = [
        &[("cus", "3"), ("dies", "7"), ("l2.channels", "5")],
        &[("l1.line_bytes", "512"), ("l2.line_bytes", "32")],
        &[
            ("l1.line_bytes", "32"),
            ("l2.line_bytes", "512"),
            ("l2.interleave_bytes", "32"),
        ],
        &[("l2.size_kib", "1"), ("l1.size_kib", "0.1")],
        &[("l2.size_kib", "0"), ("l2.interleave_bytes", "1048576")],
        &[
            ("l1.misses_in_flight", "1"),
            ("sim.l2_misses", "1"),
            ("sim.clean_after_ns", "0"),
        ],
        &[
            ("launch.workgroup_cycles", "0"),
            ("launch.wave_cycles", "0"),
            ("cu.simds", "1"),
        ],
    ];
    let mixed = kernel(5000, 96, "load a[3 * i]; atomic b[i % 7]; store a[i]");
    for device in settings.map(plain) {
        let (prediction, simulation) = cold(&mixed, &device);
        let counters = prediction.counters(&device).into_values();
        assert!(
            counters
                .into_iter()
                .all(|value| value.is_finite() && value >= 0.0)
        );
        assert_near(
            simulation.stalls.iter().map(|(_, share)| share).sum(),
            1.0,
            1e-9,
        );
    }
}

#[test]
fn each_miss_that_a_short_queue_may_hold_counts() {
    let stream = kernel(1 << 16, 256, "load a[i]");
    let [one, two, three] =
        ["1", "2", "3"].map(|limit| clocks(&stream, &plain(&[("sim.l2_misses", limit)])));
    assert_near(one / two, 2.0, 0.1);
    assert_near(one / three, 3.0, 0.1);
}

#[test]
fn no_store_hits_where_there_is_no_l2() {
    let (answer, _) = cold(
        &kernel(1 << 12, 256, "store a[i]"),
        &plain(&[("l2.size_kib", "0")]),
    );
    assert_eq!(answer.l2_hit_rate(), Some(0.0));
}
