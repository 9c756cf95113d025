//! Workgroups are counted by stratum, wherever a guard puts them.

use super::*;
use crate::hash::draw;
use crate::work::Class;

/// Whether exactly `expected` workgroups are found to pass a guard, and there is no warning.
#[track_caller]
fn assert_passing(grid: &str, guard: &str, expected: u64, tolerance: f64) {
    let text =
        format!("grid = {grid}\nworkgroup = 1\nbody = 'int32; if {guard} {{ fma_f64 1000 }}'");
    let demand = demand(&text, &[], &device("mi210", &[]));
    let passing = demand.instructions.unwrap().of(Class::FmaF64) / 1000.0;
    assert_near(passing, expected as f64, tolerance);
    assert_eq!(demand.caveats, [], "{guard}");
}

#[test]
fn guards_are_solved_for_in_a_grid_of_any_size() {
    let huge = "1000000000000";
    for (grid, guard, expected) in [
        ("3", "x == 1", 1),
        (huge, "x == 123456789012", 1),
        (huge, "x > 777 && x <= 780 || x == 5000000", 4),
        (huge, "x / 1000 == 98765", 1000),
        (huge, "max(x - 500, 500 - x) < 3", 5),
        (huge, "x % 12345 == 777", 81_004_456),
        (huge, "(x & 1023) == 1000", 976_562_500),
        (huge, "x / 32 % 4 == 1", 250_000_000_000),
        (huge, "x % 1000 == 7 && x / 1000 == 31337", 1),
        (huge, "x / 5000 % 2 == 1", 500_000_000_000),
        (huge, "x % 2 == 0", 500_000_000_000),
        (huge, "(x & 3) == 0", 250_000_000_000),
        (huge, "x / 5 % 2 == 1", 500_000_000_000),
        ("256", "x % 3 == 2", 85),
        ("4096", "x % 3 != 0", 2730),
        ("[100, 8]", "(i & 15) == 0", 50),
        ("[256, 8]", "((x + y) & 7) == 0", 256),
        ("1000000", "x * x == 49000000", 1),
        ("[5000, 3000]", "i == 7654321", 1),
        ("[300, 300]", "x < y", 44_850),
        ("[300, 300]", "x == y", 300),
        ("[900, 800, 700]", "x == 17 && z == 600", 800),
    ] {
        assert_passing(grid, guard, expected, 1e-12);
    }
}

#[test]
fn periodic_guards_are_counted_as_by_trying_every_workgroup() {
    for seed in 0..60 {
        let pick = |salt: u64, choices: &[u64]| {
            choices[draw(seed * 8 + salt + 1, choices.len() as u64) as usize]
        };
        let (width, height) = (pick(0, &[37, 64, 256, 1000]), pick(1, &[1, 8, 33]));
        let (divisor, run, slant) = (
            pick(2, &[2, 3, 4, 7, 16]),
            pick(3, &[1, 1, 5]),
            pick(4, &[0, 1]),
        );
        let wanted = draw(seed, divisor);
        let places = (0..width).flat_map(|x| (0..height).map(move |y| x + slant * y));
        let passing = places.filter(|place| place / run % divisor == wanted);
        assert_passing(
            &format!("[{width}, {height}]"),
            &format!("(x + {slant} * y) / {run} % {divisor} == {wanted}"),
            passing.count() as u64,
            0.02,
        );
    }
}

#[test]
fn slanting_guards_are_estimated() {
    assert_passing("[1000, 30]", "i % 7 == 3", 4286, 0.05);
    assert_passing("[100000, 100000]", "x < y", 4_999_950_000, 0.001);
}

#[test]
fn a_guard_that_cannot_be_followed_is_reported() {
    let text = "grid = 1000000000\nbody = 'if xor(blockIdx.x * 2654435761, blockIdx.x >> 3) % 1000003 == 5 { int32 }'";
    let caveats = demand(text, &[], &device("mi210", &[])).caveats;
    assert_eq!(caveats[0], crate::work::Caveat::MissedStratum);
}

#[test]
fn a_bounds_check_that_nearly_all_pass_draws_no_warning() {
    for stride in [3, 100, 1000, 4096] {
        let demand = demand("strided-read", &[("stride", stride)], &device("mi210", &[]));
        assert_eq!(demand.caveats, []);
    }
}

#[test]
fn a_guard_that_turns_within_a_loop_is_counted() {
    for (guard, expected) in [
        ("k < 100", 100.0),
        ("k == 7777", 1.0),
        ("k >= 9000", 1000.0),
        ("k % 2 == 1", 5000.0),
        ("k % 100 == 99", 100.0),
        ("k % 2500 == 0", 4.0),
        ("k / 50 % 2 == 1", 5000.0),
    ] {
        let text = format!(
            "grid = 64\nworkgroup = 64\nbody = 'repeat 10000 as k {{ if {guard} {{ fma_f64 }} }}'"
        );
        let issued = demand(&text, &[], &device("mi210", &[])).instructions;
        assert_near(issued.unwrap().of(Class::FmaF64), expected, 1e-9);
    }
}
