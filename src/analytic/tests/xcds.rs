//! Chips of several XCDs, each with an L2 of its own, in front of one last-level cache.

use super::{MIB, assert_near, device, run};
use crate::prediction::{Prediction, Unit};
use crate::work::LaunchKind::{Cold, Warm};

fn fetched_mib(answer: &Prediction) -> f64 {
    answer.activity.dram.unwrap().read.0 / MIB
}

#[test]
fn after_stores_the_l2s_keep_only_what_each_can_hold() {
    let fetched = |kernel, n| fetched_mib(&run(kernel, &[("n", n)], &device("mi300x", &[]), Warm));
    assert!(fetched("stream-read", 1 << 20) < 0.01 && fetched("copy", 1 << 17) < 0.01);
    assert_near(fetched("copy", 1 << 20), 8.0, 0.01);
}

#[test]
fn one_workgroup_has_one_dies_l2() {
    let misses = |mib: u64| {
        let chase = run(
            "pointer-chase",
            &[("bytes", mib << 20)],
            &device("mi300x", &[]),
            Warm,
        );
        1.0 - chase.l2_hit_rate().unwrap()
    };
    assert!(misses(3) < 0.01 && misses(5) > 0.99);
}

#[test]
fn each_die_fetches_a_shared_table_and_memory_serves_it_once() {
    let bodies = ["a[i % 65536]", "a[random(65536)]"].map(|element| {
        format!(
            "grid = 16777216\nbody = 'load {element}'\narrays.a = {{ element = 8, length = 65536 }}"
        )
    });
    for (name, xcds) in [("mi300x", 1.0), ("mi300a", 3.0)] {
        // 256 workgroups go once through the table, so they come back to one XCD in 8, or 3 in 6.
        let swept = run(&bodies[0], &[], &device(name, &[]), Cold);
        assert_near(fetched_mib(&swept), 0.5 * xcds, 0.05);
    }
    let drawn = run(&bodies[1], &[], &device("mi300x", &[]), Cold);
    assert_near(fetched_mib(&drawn), 0.5 * 8.0, 0.01);
    assert_near(drawn.llc_hit_rate().unwrap(), 7.0 / 8.0, 0.01);
}

#[test]
fn a_table_that_fits_each_l2_is_fetched_once_by_each() {
    let kernel = "grid = 8388608\nbody = 'load a[i % 400000]'\narrays.a.element = 8";
    let answer = run(kernel, &[], &device("mi300x", &[]), Cold);
    assert_near(fetched_mib(&answer), 8.0 * 3.2e6 / MIB, 0.1);
}

#[test]
fn work_that_falls_on_one_die_has_only_its_link() {
    let time = |guard: &str| {
        let body = format!(
            "if {guard} {{ repeat 64 as k {{ load a[i / 256 * 16384 + k * 256 + i % 256] }} }}"
        );
        let kernel = format!("grid = 8388608\nbody = '{body}'\narrays.a.element = 16");
        run(&kernel, &[], &device("mi300x", &[]), Cold).time
    };
    assert!(time("blockIdx.x % 8 == 0") / time("blockIdx.x < 4096") > 5.0);
}

#[test]
fn six_dies_add_their_l2s_up_only_if_lines_return_to_them() {
    let time = |name, multiple: u64| {
        let params = [
            ("n", 1 << 30),
            ("span", multiple * 8192 - 31),
            ("workgroup", 1024),
            ("per_cu", 2),
        ];
        run("stream-scale", &params, &device(name, &[]), Warm).time
    };
    assert!(time("mi300a", 82) / time("mi300a", 81) > 1.8);
    assert_near(time("mi300x", 82) / time("mi300x", 81), 1.0, 0.03);
}

#[test]
fn lines_return_to_a_die_though_a_pass_is_no_whole_number_of_workgroups() {
    // Three passes are 3,136 workgroups, so an XCD holds three eighths of the 6 MiB.
    let params = [
        ("n", 1 << 30),
        ("span", 49 * 16384),
        ("workgroup", 768),
        ("per_cu", 2),
    ];
    let answer = run("stream-read", &params, &device("mi300x", &[]), Warm);
    assert!(answer.l2_hit_rate() > Some(0.95));
}

#[test]
fn the_last_level_cache_is_a_limit_of_its_own_unless_its_size_is_0() {
    let params = [("n", 1 << 30), ("span", 1 << 24), ("workgroup", 1024)];
    let read = |settings| run("stream-read", &params, &device("mi300x", settings), Warm);
    let (with, without) = (read(&[]), read(&[("llc.size_mib", "0")]));
    assert_eq!((with.bound, without.bound), (Unit::Llc, Unit::Dram));
    assert!(with.utilisation.of(Unit::Dram) < Some(0.01) && with.llc_hit_rate() > Some(0.99));
    assert_eq!(
        (without.utilisation.of(Unit::Llc), without.llc_hit_rate()),
        (Some(0.0), None)
    );
}

#[test]
fn what_is_borrowed_from_the_mi210_is_named() {
    let causes = |kernel, params: &[_]| {
        let answer = run(kernel, params, &device("mi300x", &[]), Warm);
        Vec::from_iter(answer.uncertainties.iter().map(|own| own.cause))
    };
    let borrowed = "mechanisms that were fitted on another card";
    assert!(!causes("stream-triad", &[]).contains(&borrowed));
    assert!(causes("matvec", &[]).contains(&borrowed));
}
