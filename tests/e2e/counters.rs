use crate::support::{json, refusal, text, wavecast};

#[test]
fn the_input_file_holds_the_passes_of_the_json_and_comments() {
    let run = wavecast(&["counters", "--device", "mi210"])
        .assert()
        .success();
    let file = String::from_utf8_lossy(&run.get_output().stdout);
    let lines = file.lines().filter(|line| !line.starts_with('#'));
    let passes: Vec<Vec<&str>> = lines
        .map(|line| line.strip_prefix("pmc: ").unwrap().split(' ').collect())
        .collect();
    assert!(passes[0].contains(&"SQ_INSTS_VALU"));

    let output = json(&["counters", "--device", "mi210"]);
    let rows = output["rows"].as_array().unwrap();
    assert_eq!(rows.len(), passes.len());
    for (row, pass) in rows.iter().zip(passes) {
        assert_eq!(row["counters"], serde_json::json!(pass));
    }
}

#[test]
fn no_comment_looks_like_a_pass() {
    for device in ["mi100", "mi300x"] {
        let file = text(&["counters", "--device", device]);
        let passes = file.lines().filter(|line| line.contains("pmc:"));
        let rows = json(&["counters", "--device", device])["rows"].take();
        assert_eq!(passes.count(), rows.as_array().unwrap().len());
    }
}

#[test]
fn it_needs_a_known_device() {
    assert!(refusal(&["counters"]).contains("--device"));
    assert!(refusal(&["counters", "--device", "mi999"]).contains("mi100"));
}
