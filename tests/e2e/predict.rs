use crate::support::{data, json, refusal};

#[test]
fn a_shipped_kernel_gets_a_time_and_counters() {
    let output = json(&[
        "predict",
        "copy",
        "--device",
        "mi210",
        "--param",
        "n=1048576",
    ]);
    let row = &output["rows"][0];
    assert_eq!(output["schema"], 1);
    assert_eq!(row["grid"], 1_048_576);
    assert_eq!(row["counters"]["SQ_WAVES"], 16_384);
    assert!(row["predicted_ns"].as_f64().unwrap() > 0.0);
    assert!(row["measured_ns"].is_null());
}

#[test]
fn a_kernel_needs_a_device() {
    assert!(refusal(&["predict", "copy"]).contains("mi100, mi210"));
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn a_profile_selects_its_device() {
    let output = json(&["predict", &data("workloads/vcopy-mi100")]);
    assert_eq!(output["rows"][0]["device"], "mi100");
}
