//! The last-level cache's tags, and memory's rows and banks.

use super::*;

#[test]
fn the_infinity_cache_keeps_what_fits_and_nothing_of_a_longer_cycle() {
    let mut device = Device::shipped("mi300x").unwrap();
    device.set("l2.size_kib", "1024").unwrap();
    device.set("llc.size_mib", "8").unwrap();
    let cached = |mib: u64, kind| {
        let stream = kernel(mib << 17, 256, "load a[i]");
        let (answer, _) = run(&stream, &[], &device, kind, EXACT).unwrap();
        answer.activity.cached.unwrap()
    };
    assert_eq!(cached(4, LaunchKind::Cold), 0.0);
    assert_eq!(cached(4, LaunchKind::Warm), 1.0);
    assert!(cached(12, LaunchKind::Warm) < 0.01);
}

#[test]
fn a_stream_activates_each_row_once_and_a_gather_one_for_each_access() {
    let device = plain(&[("cus", "1")]);
    let activations = |body| {
        let costs = cold(&kernel(1 << 16, 256, body), &device)
            .0
            .activity
            .dram_costs;
        costs.rows / (device.dram.row_cost / device.dram.bandwidth)
    };
    assert_near(activations("load a[i]"), 512.0, 0.01);
    assert_near(activations("store a[i]"), 512.0, 0.01);
    assert_near(activations("load a[random(1 << 30)]"), 65536.0, 0.01);
}

#[test]
fn rows_of_one_bank_are_activated_in_turn() {
    let device = plain(&[]);
    let time = |body| cold(&kernel(1 << 16, 256, body), &device).0.time;
    let in_turn = device.dram.bank_cost * 65536.0 / device.dram.bandwidth;
    assert_near(time("load a[i * 8192]").0, in_turn.0, 0.05);
    assert!(time("load a[i * 8224]").0 < in_turn.0 / 3.0);
}
