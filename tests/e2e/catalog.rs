use crate::support::{Scratch, column, json, refusal, text};

#[test]
fn the_lists_name_what_is_shipped() {
    let devices = [
        "gtx260", "mi100", "mi210", "mi250", "mi250x", "mi300a", "mi300x", "mi308x", "mi325x",
        "mi350x", "mi355x",
    ];
    assert_eq!(column(&json(&["devices"]), "device"), devices);
    assert!(column(&json(&["kernels"]), "kernel").contains(&"mixbench".into()));
    assert!(refusal(&["devices", "mi400"]).contains("unknown device"));
    assert_eq!(
        json(&["kernels"])["summary"]["operators"][0]["kernel"],
        "gemm"
    );
    assert!(text(&["kernels", "gemm"]).contains("Length of each sum"));
    assert!(refusal(&["kernels", "saxpy"]).contains("unknown kernel"));
}

#[test]
fn printed_files_predict_what_the_shipped_ones_do() {
    let folder = Scratch::new();
    let device = folder.file("card.toml", text(&["devices", "mi250x", "--set", "cus=2x"]));
    let kernel = folder.file("kernel.toml", text(&["kernels", "copy"]));
    let copied = json(&["predict", &kernel, "--device", &device]);
    let shipped = json(&["predict", "copy", "--device", "mi250x", "--set", "cus=220"]);
    assert_eq!(copied["rows"], shipped["rows"]);
}
