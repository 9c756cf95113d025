//! What depends on data is assumed, said, and can be changed.

use super::*;

/// Leaves the first pointer's element for each lane in `v1`. The code after it starts on line 8.
const LOADED: &str = "
    s_load_dwordx4 s[4:7], s[0:1], 0x0
    v_lshlrev_b32 v2, 2, v0
    global_load_dword v1, v2, s[4:5]
    s_waitcnt vmcnt(0)";

/// The second wave of some code that follows that load, and what was assumed.
fn run(code: &str, assumed: &[(&str, &str)]) -> (Run, String) {
    let program = handwritten(&format!("{LOADED}\n{code}"), assumed).unwrap();
    (
        Run::of(&program, 0, 1).unwrap(),
        program.assumptions().join("\n"),
    )
}

#[test]
fn a_gather_is_random_until_told_otherwise() {
    let gather = "global_load_dword v3, v1, s[6:7]\n s_endpgm";
    let (random, said) = run(gather, &[("span", "1<<20")]);
    let access = &random.accesses[1].1;
    assert_eq!(access.scatter.unwrap().slots, 1 << 18);
    assert!(
        access
            .active()
            .map(located)
            .all(|(pointer, offset)| pointer == 1 && (0..1 << 20).contains(&offset))
    );
    assert!(
        said.contains("line 8: assumed random over 1048576 bytes"),
        "{said}"
    );
    let (contiguous, _) = run(gather, &[("addresses", "contiguous")]);
    assert_eq!(
        located(contiguous.accesses[1].1.addresses.at(3)),
        (1, 4 * 67)
    );
}

#[test]
fn unknown_values_differ_and_other_guarded_code_runs() {
    let stores = |relation, branches| {
        let code = format!(
            "v_cmp_{relation}_f32 vcc, 1.0, v1\n s_and_saveexec_b64 s[8:9], vcc\n global_store_dword v2, v1, s[6:7]\n s_endpgm"
        );
        let (run, said) = run(&code, &[("branches", branches)]);
        assert!(
            said.contains("a branch depends on loaded data at line 9"),
            "{said}"
        );
        run.accesses.len() - 1
    };
    assert_eq!(
        [
            stores("eq", "likely"),
            stores("neq", "likely"),
            stores("lt", "likely")
        ],
        [0, 1, 1]
    );
    assert_eq!([stores("eq", "enter"), stores("lt", "skip")], [1, 0]);
}

#[test]
fn a_loop_that_ends_on_data_runs_as_often_as_assumed() {
    let code = "s_mov_b64 s[8:9], 0
        top: v_add_u32 v3, 1, v3
        v_cmp_ge_i32 vcc, v3, v1
        s_or_b64 s[8:9], vcc, s[8:9]
        s_andn2_b64 exec, exec, s[8:9]
        s_cbranch_execnz top
        s_or_b64 exec, exec, s[8:9]
        global_store_dword v2, v1, s[6:7]
        s_endpgm";
    let (default, said) = run(code, &[]);
    assert_eq!(
        (&default.trips[..], default.accesses[1].1.lanes),
        (&[8][..], u64::MAX)
    );
    assert!(
        said.contains("line 13: assumed at most 8 iterations"),
        "{said}"
    );
    assert_eq!(run(code, &[("trips", "1000")]).0.trips, [1000]);
}

#[test]
fn a_search_of_data_stops_at_its_known_bound() {
    let code = "top: s_add_u32 s8, s8, 1
        s_cmp_lt_u32 s8, 3
        s_cselect_b64 s[10:11], -1, 0
        v_cmp_ne_u32 vcc, s8, v1
        s_and_b64 vcc, vcc, s[10:11]
        s_cbranch_vccnz top
        s_endpgm";
    assert_eq!(run(code, &[]).0.trips, [3]);
}

#[test]
fn a_shared_load_can_be_given_its_value() {
    let code = "s_load_dword s8, s[4:5], 0x0\n v_add_u32 v2, s8, v2\n global_store_dword v2, v1, s[6:7]\n s_endpgm";
    let (unknown, said) = run(code, &[]);
    assert!(unknown.accesses[1].1.scalar);
    assert_eq!(located(unknown.accesses[2].1.addresses.at(1)), (1, 4 * 65));
    assert!(said.contains("the value loaded at line 8"), "{said}");
    let (given, said) = run(code, &[("8", "1000")]);
    assert_eq!(
        (located(given.accesses[2].1.addresses.at(1)), &*said),
        ((1, 1000 + 4 * 65), "")
    );
}

#[test]
fn stale_data_in_an_unused_half_leaves_the_result_known() {
    let (run, said) = run(
        "v_mad_u64_u32 v[2:3], s[8:9], v0, 3, v[0:1]\n global_store_dword v2, v1, s[6:7]\n s_endpgm",
        &[],
    );
    assert_eq!(
        (located(run.accesses[1].1.addresses.at(1)), &*said),
        ((1, 4 * 65), "")
    );
}

#[test]
fn both_arms_of_a_condition_reach_an_address() {
    let (run, _) = run(
        "v_cmp_gt_u32 vcc, 0x41, v0
        s_and_saveexec_b64 s[8:9], vcc
        v_mov_b32 v1, 40
        s_xor_b64 exec, exec, s[8:9]
        v_mov_b32 v1, 60
        s_mov_b64 exec, s[8:9]
        global_store_dword v1, v1, s[6:7]
        s_endpgm",
        &[],
    );
    assert_eq!(
        [0, 1].map(|lane| located(run.accesses[1].1.addresses.at(lane)).1),
        [40, 60]
    );
}

#[test]
fn a_buffer_drops_the_lanes_out_of_range() {
    let (run, _) = run(
        "s_movk_i32 s6, 0x118\n s_mov_b32 s7, 0x20000\n buffer_load_dword v1, v2, s[4:7], 8 offen offset:4\n s_endpgm",
        &[],
    );
    let access = &run.accesses[1].1;
    assert_eq!(
        (access.lanes, located(access.addresses.at(0))),
        (0b111, (0, 256 + 12))
    );
}

#[test]
fn dynamic_lds_that_was_left_out_is_asked_for() {
    let text = example_text("transpose")
        .replace("fixed_size: 4096", "fixed_size: 0")
        .replace("fixed_size 4096", "fixed_size 0");
    let file = Compiled::parse("t.s", &text).unwrap();
    let said = |kernel, call| bind(&file, kernel, call).unwrap().assumptions().join("\n");
    let call = || launch("64,64", "32,32").arg(2, 64);
    assert!(said("tiled<0>", call()).contains("--lds BYTES"));
    assert_eq!(said("tiled<0>", call().lds(4096)), "");
    assert_eq!(said("naive", call()), "");
}
