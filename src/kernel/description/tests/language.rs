use super::*;
use crate::work::{Space, buffer_base};
use std::collections::HashSet;

fn run(body: &str, wave: u32) -> Run {
    Run::of(&*with_body(body).unwrap(), 0, wave).unwrap()
}

fn steps(body: &str) -> String {
    run(body, 0).steps.join(" ")
}

fn elements(access: &Access) -> Vec<i64> {
    let offsets = access.active().map(|at| at.wrapping_sub(buffer_base(0)));
    offsets.map(|offset| offset as i64 / 8).collect()
}

#[test]
fn loads_are_waited_for_before_their_first_use() {
    for (body, expected) in [
        (
            "load a[i]; load a[i + 1]; fma_f64 2; store a[i]",
            "Load Load wait(0,-) 2FmaF64@64 Store",
        ),
        (
            "load a[i]; scalar; store a[i]",
            "Load 1Scalar@64 wait(0,-) Store",
        ),
        ("load a[i]", "Load wait(0,-)"),
        (
            "scalar_load; load a[i]",
            "1ScalarLoad@64 wait(-,0) Load wait(0,-)",
        ),
        (
            "store t[i]; barrier; load t[0]; move",
            "Store wait(-,0) barrier Load wait(-,0) 1Move@64",
        ),
        (
            "load a[i]; load a[i] dependent",
            "Load wait(0,0) Load wait(0,-)",
        ),
        (
            "load a[0]; load a[1]; wait vmcnt(1); move",
            "Load Load wait(1,-) 1Move@64",
        ),
        (
            "load a[i]; matrix f16(32, 32, 8) 4",
            "Load wait(0,-) 4Matrix16384",
        ),
    ] {
        assert_eq!(steps(body), expected, "{body}");
    }
}

#[test]
fn guards_mask_lanes_and_skip_empty_blocks() {
    let body = "if i < 10 { move } else if i < 64 { int32 } else { convert }; nop";
    assert_eq!(steps(body), "1Move@10 1Int32@54 1Nop@64");
    assert_eq!(run(body, 1).steps.join(" "), "1Convert@36 1Nop@36");
    let guarded = run("if i > 60 && 63 / i == 1 { store a[126 / i - 3] }", 0);
    assert_eq!(elements(&guarded.accesses[0]), [-1, -1, -1]);
}

#[test]
fn loops_are_marked_and_unrolled_ones_get_a_site_each() {
    assert_eq!(
        steps("repeat 2 { repeat 0 { nop }; move }"),
        "[ #2 1Move@64 #1 1Move@64 ]"
    );
    let sites = |body| -> Vec<_> { run(body, 0).accesses.iter().map(|at| at.site).collect() };
    assert_eq!(
        sites("repeat 2 { unroll 2 as k { store a[k] } }"),
        [0, 1, 0, 1]
    );
}

#[test]
fn each_lane_runs_its_own_count_of_iterations() {
    let body = "repeat ceil_div(130 - i, 100) { move }; nop";
    assert_eq!(steps(body), "[ #2 1Move@64 #1 1Move@30 ] 1Nop@64");
}

#[test]
fn names_end_with_their_block() {
    let body =
        "let at = i * i\nif i < 3 { let at = at + 1; store a[at] }\nif i < 3 { store a[at] }";
    let found: Vec<_> = run(body, 0).accesses.iter().map(elements).collect();
    assert_eq!(found, [[1, 2, 5], [0, 1, 4]]);
}

#[test]
fn skipping_gives_the_addresses_of_a_later_iteration() {
    for index in ["i + 100 * k", "random(1000)", "chase(1000, 4)"] {
        let program = with_body(&format!("repeat 50 as k {{ store a[{index}] }}")).unwrap();
        let expected = &Run::of(&*program, 0, 0).unwrap().accesses[37];
        let mut stream = program.wave(0, 0);
        while stream.next().unwrap() != Some(Op::Iteration { remaining: 50 }) {}
        assert!(stream.skip(50).is_err());
        stream.skip(37).unwrap();
        let mut remaining = None;
        while remaining.is_none() {
            match stream.next().unwrap() {
                Some(Op::Access(access)) => assert_eq!(access, expected),
                Some(Op::Iteration { remaining: left }) => remaining = Some(left),
                _ => {}
            }
        }
        assert_eq!(remaining, Some(12));
    }
}

#[test]
fn random_indexes_cover_their_range_evenly() {
    let mut counts = [0; 10];
    for access in run("repeat 100 { store a[random(10, 3)] }", 0).accesses {
        assert_eq!(
            access.scatter.map(|law| (law.slots, law.spacing.0)),
            Some((10, 24.0))
        );
        for element in elements(&access) {
            counts[element as usize / 3] += 1;
        }
    }
    assert!(
        counts.iter().all(|count| (540..740).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_chase_visits_every_place_before_any_again() {
    for places in [1, 2, 42, 64, 1000] {
        let body = format!("repeat {places} {{ unroll 2 {{ load a[chase({places})] }} }}");
        let visits: Vec<_> = run(&body, 0)
            .accesses
            .iter()
            .map(|at| elements(at)[5])
            .collect();
        let (first, second) = visits.split_at(places);
        assert_eq!(first, second);
        let expected: HashSet<_> = (0..places as i64).collect();
        assert_eq!(first.iter().copied().collect::<HashSet<_>>(), expected);
    }
}

#[test]
fn modifiers_and_the_lds_reach_the_access() {
    let program = with_body("load a[i] nontemporal bytes(16); atomic t[lane + 1]").unwrap();
    let accesses = Run::of(&*program, 0, 1).unwrap().accesses;
    assert_eq!((accesses[0].width, accesses[0].non_temporal), (16, true));
    assert_eq!(
        (accesses[1].space, accesses[1].addresses.at(2)),
        (Space::Lds, 12)
    );
    assert_eq!(program.launch().resources.lds_bytes, 512);
}

#[test]
fn a_three_dimensional_launch_numbers_each_work_item_once() {
    let text = "format = 1\ngrid = [20, 6, 4]\nworkgroup = [10, 3, 2]\narrays.a.element = 8\n\
                body = 'if i == x + 20 * y + 120 * z { store a[i] }'";
    for arch in [Arch::Gfx908, Arch::Sm13] {
        let program = Description::parse("k", text)
            .unwrap()
            .bind(&[], arch)
            .unwrap();
        let mut stored: Vec<_> = all_accesses(&*program).iter().flat_map(elements).collect();
        stored.sort_unstable();
        assert_eq!(stored, (0..480).collect::<Vec<_>>());
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_kernel() {
    let copy = Description::shipped("copy").unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        format!("\u{feff}{}", copy.text().replace('\n', "\r\n")),
    )
    .unwrap();
    let steps = |kernel: &Description| {
        let program = kernel.bind(&[], Arch::Gfx908).unwrap();
        Run::of(&*program, 0, 0).unwrap().steps
    };
    assert_eq!(steps(&Description::load(&file).unwrap()), steps(&copy));
}

#[test]
fn a_parameter_may_be_its_default_alone() {
    let text = "format = 1\ngrid = 'm'\nbody = ''\n[parameters]\nn = 1e3\nk = 0\nm = 'n * 256 + k'";
    let kernel = Description::parse("k.toml", text).unwrap();
    let workgroups = |given| {
        let program = kernel.bind(&params(given), Arch::Gfx90a).unwrap();
        program.launch().workgroup_count()
    };
    assert_eq!([workgroups(""), workgroups("n=7")], [1000, 7]);
}

#[test]
fn else_may_start_a_line() {
    let program = with_body("if i < 4 { nop }\n# or\nelse { move }").unwrap();
    let run = Run::of(&*program, 0, 0).unwrap();
    assert_eq!(run.steps, ["1Nop@4", "1Move@60"]);
}

#[test]
fn random_offsets_differ_by_lane_call_and_iteration_and_stay_in_their_window() {
    let body = "repeat 2 { load a[random(50, 2) + 1000 * i]; load a[1000 * i + 2 * random(50)] }";
    let offsets = |access: &Access| -> Vec<u64> {
        let elements = access
            .active()
            .map(|address| (address - crate::work::buffer_base(0)) / 8);
        (elements.zip(0..))
            .map(|(element, lane)| element - 1000 * lane)
            .collect()
    };
    let draws = || {
        let run = Run::of(&*with_body(body).unwrap(), 0, 0).unwrap();
        run.accesses.iter().map(offsets).collect::<Vec<_>>()
    };
    let drawn = draws();
    assert_eq!((drawn.len(), &drawn), (4, &draws()));
    for (at, lanes) in drawn.iter().enumerate() {
        assert!(lanes.iter().all(|offset| offset % 2 == 0 && *offset < 100));
        assert!(
            lanes
                .iter()
                .collect::<std::collections::BTreeSet<_>>()
                .len()
                > 25
        );
        for earlier in &drawn[..at] {
            assert!(lanes.iter().zip(earlier).filter(|(a, b)| a == b).count() < 8);
        }
    }
}
