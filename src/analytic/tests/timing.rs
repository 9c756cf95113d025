use super::*;
use crate::prediction::Unit;

#[test]
fn a_saturated_simd_issues_every_four_clocks() {
    let mi100 = device("mi100", &[]);
    let kernel = "grid = 3932160\nbody = 'fma_f32 100000'";
    let answer = run(kernel, &[], &mi100, LaunchKind::Warm);
    let waves_per_simd = 3_932_160.0 / 64.0 / 480.0;
    assert_eq!(answer.bound, Unit::Valu);
    assert_near(
        answer.time.at(mi100.chip.clock).0,
        waves_per_simd * 4e5,
        0.01,
    );
}

#[test]
fn a_chain_of_loads_takes_its_latencies() {
    let mi100 = device("mi100", &[]);
    let chase = |bytes| {
        run(
            "pointer-chase",
            &[("bytes", bytes), ("steps", 1_000_000)],
            &mi100,
            LaunchKind::Warm,
        )
    };
    let added = (chase(32 << 20).time - chase(1 << 20).time) / 1e6;
    assert_eq!(chase(1 << 20).bound, Unit::Latency);
    assert_near(added.0, mi100.dram.latency.0, 0.1);
}

#[test]
fn the_limit_moves_from_launch_to_memory_as_a_copy_grows() {
    let copy = |n| run("copy", &[("n", n)], &device("mi210", &[]), LaunchKind::Warm);
    assert_eq!(
        (copy(64).bound, copy(1 << 26).bound),
        (Unit::Launch, Unit::Dram)
    );
    assert_eq!(copy(1 << 26).unvalidated, [""; 0]);
}

#[test]
fn arrays_larger_than_the_card_only_warn() {
    let copy = run(
        "copy",
        &[("n", 1 << 34)],
        &device("mi100", &[]),
        LaunchKind::Warm,
    );
    assert!(copy.warnings[0].contains("32 GiB"), "{:?}", copy.warnings);
}

#[test]
fn what_no_recording_covers_is_named() {
    let labels = |name, settings: &[_], stride| {
        let params = [("n", 1 << 22), ("stride", stride)];
        run("copy", &params, &device(name, settings), LaunchKind::Warm).unvalidated
    };
    assert!(labels("mi100", &[], 101).contains(&"partial writes"));
    assert!(labels("mi210", &[], 101).is_empty());
    assert_eq!(
        labels("mi210", &[], 8192),
        [
            "the mapping of memory's banks",
            "a conflict that the unconfirmed channel hash hides"
        ]
    );
    assert_eq!(
        labels("mi210", &[("cus", "2x")], 1),
        ["changed device parameters"]
    );
}

#[test]
fn a_loop_after_a_load_is_sampled_and_not_run() {
    // In full it would be far past the limit on steps.
    let kernel = "grid = 256\nbody = 'load a[i]; repeat 1000000000 { fma_f32; scalar }'\narrays.a.element = 4";
    let answer = run(kernel, &[], &device("mi100", &[]), LaunchKind::Warm);
    assert!(answer.time.0 > 1e9);
}
