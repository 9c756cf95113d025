//! The windows must stand for what is left out.

use super::*;

/// A quarter of an MI210, on which whole runs are quick.
fn small() -> Device {
    let quartered = [
        "cus",
        "shader_engines",
        "l2.size_kib",
        "l2.channels",
        "dram.bandwidth_gbs",
    ];
    plain(&quartered.map(|key| (key, "0.25x")))
}

#[track_caller]
fn assert_like_exact(kernel: &Description, params: &[(&str, &str)]) {
    assert_within(0.02, kernel, params);
}

#[track_caller]
fn assert_within(share: f64, kernel: &Description, params: &[(&str, &str)]) {
    let device = small();
    let simulate = |options| run(kernel, params, &device, LaunchKind::Warm, options).unwrap();
    let (exact, whole) = simulate(EXACT);
    // An uneven launch that it could afford would be run whole.
    let (quick, sampled) = simulate(Options {
        event_budget: whole.events / 20 * 19,
        ..Options::DEFAULT
    });
    assert!(!whole.extrapolated && whole.simulated_share == 1.0);
    assert!(
        sampled.extrapolated && sampled.events < whole.events,
        "{sampled:?}"
    );
    assert_near(quick.time.0, exact.time.0, share);
    let [exact, quick] = [exact, quick].map(|prediction| prediction.counters(&device));
    for (name, share) in [
        ("SQ_INSTS", 0.03),
        ("SQ_INSTS_VMEM", 0.03),
        ("SQ_WAVE_CYCLES", 0.06),
    ] {
        assert_near(quick[name], exact[name], share);
    }
}

#[test]
fn large_grids_are_within_five_percent_of_exact() {
    let cases: [(&str, &[(&str, &str)]); 6] = [
        ("copy", &[("n", "4000000")]),
        ("stream-triad", &[("n", "2000000"), ("per_cu", "2")]),
        ("stream-read", &[("n", "6000000"), ("span", "220000")]),
        ("mixbench", &[("n", "1000000"), ("iterations", "96")]),
        ("laplacian", &[("nx", "256"), ("ny", "128"), ("nz", "96")]),
        ("transpose-padded", &[("n", "2048")]),
    ];
    for (name, params) in cases {
        assert_within(0.05, &Description::shipped(name).unwrap(), params);
    }
}

#[test]
fn long_loops_are_within_two_percent_of_exact() {
    let cases: [(&str, &[(&str, &str)]); 3] = [
        ("l1-stride", &[("loads", "8192"), ("stride", "5")]),
        (
            "pointer-chase",
            &[("steps", "800000"), ("bytes", "2000000")],
        ),
        ("mixbench", &[("n", "16384"), ("iterations", "16384")]),
    ];
    for (name, params) in cases {
        assert_like_exact(&Description::shipped(name).unwrap(), params);
    }
}

#[test]
fn a_grid_whose_work_changes_is_stratified() {
    let half = "if i < 40000000 { load a[i]; fma_f32 300 }";
    assert_within(0.05, &kernel(48_000_000, 256, half), &[]);
    let growing = "repeat 20 + i / 250000 { fma_f32 40 }";
    assert_within(0.04, &kernel(8_000_000, 256, growing), &[]);
}

#[test]
fn a_thinned_loop_misses_the_l2_where_the_whole_one_overflows_it() {
    let rereading = "repeat 1024 as k { load a[k * 2048 + i % 2048]; fma_f32 4 }";
    assert_within(0.08, &kernel(131_072, 256, rereading), &[]);
}

#[test]
fn a_thinned_loop_is_sampled_all_along_if_a_guard_turns_within_it() {
    let late = "repeat 65536 as k { scalar; if k > 16384 { load a[k * 1024 + i]; fma_f32 } }";
    assert_within(0.05, &kernel(1024, 64, late), &[]);
}

#[test]
fn waves_that_take_turns_stay_in_phase_when_periods_are_left_out() {
    let relay = "repeat 4096 as k { if threadIdx.x / 64 == k % 4 { \
                 repeat 20 as j { load a[j * 4096 + i]; fma_f32 4 } }; barrier }";
    assert_within(0.05, &kernel(4096, 256, relay), &[]);
}

#[test]
fn a_long_workgroup_in_a_gap_overlaps_those_after_it() {
    let tail = "load a[i]; if blockIdx.x == 100001 { repeat 300000 { fma_f32 } }; store b[i]";
    assert_within(0.03, &kernel(1 << 25, 256, tail), &[]);
}

#[test]
fn an_exact_run_has_no_warning_and_no_sampling_error() {
    let gather = kernel(1 << 20, 256, "repeat 4 { load a[random(16777216)] }");
    let causes = |options| {
        let (answer, _) = run(&gather, &[], &small(), LaunchKind::Cold, options).unwrap();
        (answer.warnings.len(), answer.uncertainties.len())
    };
    assert_eq!(causes(EXACT), (0, 0));
    assert_eq!(causes(Options::DEFAULT).0, 1);
}
