//! The oracle against closed forms.

use super::*;
use crate::analytic::{CacheCounts, replay};
use crate::units::Bytes;

/// Two waves to a workgroup, and arrays `a` and `b` of 4-byte elements.
fn counts(grid: u64, body: &str, device: &Device) -> CacheCounts {
    let text = format!(
        "format = 1\ngrid = {grid}\nworkgroup = 128\nbody = '{body}'\n\
         arrays = {{ a.element = 4, b.element = 4 }}"
    );
    let description = Description::parse("test.toml", &text).unwrap();
    replay(&*description.bind(&[], device.arch()).unwrap(), device).unwrap()
}

fn mi210(grid: u64, body: &str) -> CacheCounts {
    counts(grid, body, &device("mi210", &[]))
}

#[test]
fn a_copy_moves_each_byte_once_even_if_it_overflows_the_l2() {
    let small = device("mi210", &[("l2.size_kib", "512")]);
    let expected = CacheCounts {
        line_accesses: 32768,
        l1_hits: 0,
        l1_read_requests: 16384,
        l1_write_requests: 16384,
        l2_requests: 8192 + 16384,
        l2_misses: 2 * 8192,
        fetched: Bytes(MIB),
        written: Bytes(MIB),
        memory_read: Bytes(MIB),
        memory_written: Bytes(MIB),
    };
    assert_eq!(counts(1 << 18, "load a[i]; store b[i]", &small), expected);
}

#[test]
fn a_cycle_hits_in_the_l1_until_it_is_one_line_longer_than_a_set() {
    let cycle = |lines| {
        let body = format!("repeat 3 {{ repeat {lines} as k {{ load a[64 * k]; add_f32 }} }}");
        mi210(128, &format!("if i == 0 {{ {body} }}")).l1_read_requests
    };
    assert_eq!([cycle(64), cycle(65)], [64, 3 * 65]);
}

#[test]
fn a_hit_renews_a_line() {
    let body = "if i == 0 { repeat 200 as k { load a[0]; load b[64 * k] } }";
    assert_eq!(mi210(128, body).l1_hits, 199);
}

#[test]
fn only_plain_loads_use_the_l1_and_scalar_ones_are_no_requests_of_it() {
    let twice = |access| mi210(128, &format!("{access}; wait; load a[i]")).l1_hits;
    let accesses = ["load a[i]", "load a[i] nontemporal", "store a[i]"];
    assert_eq!(accesses.map(twice), [8, 0, 0]);
    let scalar = mi210(128, "scalar_load a[0]");
    assert_eq!((scalar.l1_read_requests, scalar.l2_requests), (0, 1));
}

#[test]
fn lines_are_fetched_in_parts_and_written_in_sectors() {
    let moved = |access| {
        let counts = mi210(128, &format!("{access} a[32 * i]"));
        [counts.fetched, counts.written].map(|bytes| bytes.0 / 128.0)
    };
    let expected = [[64.0, 0.0], [0.0, 32.0], [64.0, 32.0]];
    assert_eq!(["load", "store", "atomic"].map(moved), expected);
}

#[test]
fn each_xcd_fetches_a_shared_table_and_memory_gives_it_once() {
    let body = "load a[threadIdx.x]; store b[i]";
    let counts = counts(128 * 1024, body, &device("mi300x", &[]));
    assert_eq!(counts.l1_read_requests, 304 * 4);
    assert_eq!(
        (counts.fetched.0, counts.memory_read.0),
        (8.0 * 512.0, 512.0)
    );
    assert_eq!(
        (counts.written.0, counts.memory_written.0),
        (MIB / 2.0, 0.0)
    );
}

#[test]
fn a_second_pass_hits_only_in_an_l2_that_holds_the_first() {
    let fetched = |kib| {
        let device = device("mi210", &[("l2.size_kib", kib), ("cus", "4")]);
        counts(1 << 19, "load a[i % 262144]", &device).fetched.0 / MIB
    };
    assert_eq!(fetched("8192"), 1.0);
    assert_near(fetched("128"), 2.0, 0.001);
}

#[test]
fn the_waves_of_a_round_take_turns() {
    // In step, all find a line that the first has fetched. One after another, none would.
    let device = device("mi210", &[("l2.size_kib", "128")]);
    let body = "repeat 2048 as k { load a[128 * k + threadIdx.x]; add_f32 }";
    assert_eq!(counts(128 * 8, body, &device).fetched, Bytes(MIB));
}
