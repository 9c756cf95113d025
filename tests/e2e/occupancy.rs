use crate::support::{json, refusal, text};
use serde_json::json;

#[test]
fn residency_comes_with_its_limiter_and_a_remedy() {
    let args = [
        "occupancy",
        "--device",
        "mi210",
        "--workgroup",
        "256",
        "--vgprs",
        "122",
    ];
    let row = &json(&args)["rows"][0];
    let expected = json!({
        "workgroups_per_cu": 4,
        "waves_per_cu": 16,
        "fraction": 0.5,
        "limiter": "vgprs",
        "compiler_waves_per_simd": 4,
    });
    assert_eq!(row["occupancy"], expected);
    assert!(row["cannot_launch"].is_null());
    assert!(text(&args).contains("at most 96 VGPRs (now 122) would give 20 waves per CU"));
}

#[test]
fn a_kernel_that_cannot_launch_gets_an_answer_that_says_why() {
    let args = ["occupancy", "--device", "mi100", "--lds", "70000"];
    assert_eq!(json(&args)["rows"][0]["occupancy"]["workgroups_per_cu"], 0);
    assert!(text(&args).contains("it needs 70000 bytes of LDS"));
}

#[test]
fn senseless_sizes_are_refused() {
    for (flag, value) in [
        ("--workgroup", "0"),
        ("--vgprs", "-1"),
        ("--lds", "99999999999"),
    ] {
        assert!(refusal(&["occupancy", "--device", "mi210", flag, value]).contains(&flag[2..]));
    }
    assert!(refusal(&["occupancy", "--vgprs", "32"]).contains("--device"));
}
