use crate::support::{Scratch, data, json, refusal, text_of, wavecast};
use serde_json::Value;
use std::fmt::Write;
use std::os::unix::fs::PermissionsExt;
use tempfile::TempDir;
use wavecast::device::Device;

fn path(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).display().to_string()
}

/// A folder with `times.csv`: the times of a card whose memory is slower than an MI210's.
fn slow_card() -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let table = path(&folder, "times.csv");
    let kernels = ["stream-read", "stream-init", "copy"].into_iter();
    let launches: Vec<_> = kernels
        .flat_map(|name| (24..30).map(move |power| format!("mi210,{name},{}", 1 << power)))
        .collect();
    std::fs::write(
        &table,
        format!("device,kernel,n\n{}\n", launches.join("\n")),
    )
    .unwrap();
    let slow = json(&[
        "predict",
        &table,
        "--set",
        "dram.read_efficiency=0.6",
        "--set",
        "dram.write_efficiency=0.5",
    ]);
    let mut text = "device,kernel,n,time_ns\n".to_owned();
    for (launch, row) in launches.iter().zip(slow["rows"].as_array().unwrap()) {
        writeln!(text, "{launch},{}", row["predicted_ns"]).unwrap();
    }
    std::fs::write(&table, text).unwrap();
    (folder, table)
}

fn worst_error(output: &Value) -> f64 {
    let error = |row: &Value| {
        (row["predicted_ns"].as_f64().unwrap() / row["measured_ns"].as_f64().unwrap() - 1.0).abs()
    };
    output["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(error)
        .fold(0.0, f64::max)
}

#[test]
fn a_users_table_gives_a_device_that_predicts_it() {
    let (folder, table) = slow_card();
    let card = path(&folder, "mine.toml");
    let output = json(&["calibrate", &table, "-o", &card]);
    assert_eq!(output["summary"]["folds"].as_array().unwrap().len(), 2);
    assert!(
        output["warnings"]
            .to_string()
            .contains("cannot identify `launch.queued_ns`")
    );
    assert!(
        std::fs::read_to_string(&card)
            .unwrap()
            .contains("fitted: 90% interval")
    );

    assert!(worst_error(&json(&["predict", &table])) > 0.2);
    let predicted = json(&["predict", &table, "--device", &card]);
    assert!(worst_error(&predicted) < 0.03);
    let row = &predicted["rows"][0];
    assert_eq!(row["device"], "mine");
    let [low, time, high] =
        ["low_ns", "predicted_ns", "high_ns"].map(|field| row[field].as_f64().unwrap());
    let factor = output["summary"]["evidence"][0]["interval_factor"]
        .as_f64()
        .unwrap();
    assert!(time / factor <= low && low < time && time < high && high <= time * factor);
}

#[test]
fn a_fold_does_not_start_from_values_that_have_seen_it() {
    let (folder, table) = slow_card();
    let text = std::fs::read_to_string(&table).unwrap();
    let rows = text
        .lines()
        .filter(|row| !row.contains("copy") && !row.contains("init"));
    let chases = (2..8).map(|kib| format!("mi210,pointer-chase,,400000000,{}\n", kib * 1024));
    let rows = rows.map(|row| format!("{row},\n").replace("time_ns,", "time_ns,bytes"));
    std::fs::write(&table, rows.chain(chases).collect::<String>()).unwrap();
    let card = path(&folder, "mine.toml");
    let fit = ["calibrate", &table, "--fit", "dram.read_efficiency"];
    json(&[&fit[..], &["-o", &card]].concat());
    let again = json(&[&fit[..], &["--device", &card]].concat());
    let streams = &again["summary"]["folds"][0];
    let error = |values: &str| streams[values]["mean_pct"].as_f64().unwrap();
    assert!(
        error("before") < 3.0 && error("held_out") > 20.0,
        "{streams}"
    );
}

#[test]
fn a_file_is_updated_in_place_and_then_stays_as_it_is() {
    let (folder, table) = slow_card();
    let card = path(&folder, "mine.toml");
    let head = "format = 1\n# Bought in spring.\nextends = \"mi210\"\n";
    std::fs::write(&card, head).unwrap();
    std::fs::set_permissions(&card, PermissionsExt::from_mode(0o600)).unwrap();
    let update = || {
        let keys = "dram.read_efficiency,dram.write_efficiency";
        wavecast(&[
            "calibrate",
            &table,
            "--device",
            &card,
            "--in-place",
            "--quick",
            "--fit",
            keys,
        ])
        .assert()
        .success();
        std::fs::read_to_string(&card).unwrap()
    };
    let text = update();
    assert!(
        text.starts_with(head) && text.contains("read_efficiency = { value = 0.6,"),
        "{text}"
    );
    assert_eq!(update(), text);
    let mode = std::fs::metadata(&card).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_fit_that_failed_names_its_cause_and_writes_nothing() {
    let folder = Scratch::new();
    let card = folder.path("card.toml");
    let microseconds = text_of("microseconds.csv");
    let (header, rows) = microseconds.split_once('\n').unwrap();
    let scaled = |factor: f64| {
        let rows = rows.lines().map(|row| {
            let (launch, time) = row.rsplit_once(',').unwrap();
            format!("\n{launch},{}", time.parse::<f64>().unwrap() * factor)
        });
        folder.file("times.csv", header.to_owned() + &rows.collect::<String>())
    };
    let causes = [
        (1.0, "look like microseconds"),
        (1e-3, "is not a kernel's duration in nanoseconds"),
        (1e6, "look like picoseconds"),
        (1e4, "each time is that of one launch"),
        (250.0, "shorter than the peak rates"),
    ];
    for (factor, cause) in causes {
        let message = refusal(&["calibrate", &scaled(factor), "-o", &card]);
        assert!(
            message.contains("times.csv:") && message.contains(cause),
            "{message}"
        );
        assert!(!std::fs::exists(&card).unwrap());
    }
    json(&["calibrate", &scaled(1e3), "--quick", "-o", &card]);
    assert!(std::fs::exists(&card).unwrap());
}

#[test]
fn rows_of_other_devices_are_left_out() {
    let (folder, table) = slow_card();
    let other = path(&folder, "other.csv");
    std::fs::write(&other, "device,kernel,n,time_ns\nmi100,copy,1024,5000\n").unwrap();
    assert!(refusal(&["calibrate", &table, &other]).contains("--device: mi210, mi100"));
    let output = json(&["calibrate", &table, &other, "--device", "mi210", "--quick"]);
    assert_eq!(output["rows"].as_array().unwrap().len(), 18);
    assert!(refusal(&["calibrate", &other, "--device", "mi210"]).contains("no measurement"));
}

#[test]
fn a_device_that_was_never_fitted_can_be() {
    let ((_folder, table), folder) = (slow_card(), Scratch::new());
    let times = std::fs::read_to_string(&table).unwrap();
    std::fs::write(&table, times.replace("mi210,", "").replace("device,", "")).unwrap();
    let output = json(&[
        "calibrate",
        &table,
        "--quick",
        "--device",
        &folder.unfitted_device(),
    ]);
    let errors = &output["summary"]["inputs"][0];
    let [before, fitted] =
        ["before", "fitted"].map(|values| errors[values]["mean_pct"].as_f64().unwrap());
    assert!(fitted < before / 2.0, "{errors}");
    assert_eq!(output["device"]["calibrated"], true);
}

#[test]
fn bad_requests_are_refused_and_write_nothing() {
    let (folder, table) = slow_card();
    let (card, lost) = (path(&folder, "mine.toml"), path(&folder, "none/mine.toml"));
    let cases: [(&[&str], &str); 8] = [
        (
            &["-o", &card, "--fit", "l1.bytes_per_cycle"],
            "cannot be fitted",
        ),
        (&["-o", &card, "--fit", "l2.size_kib"], "cannot be fitted"),
        (&["-o", &card, "--fit", "dram.latancy_ns"], "did you mean"),
        (&["-o", &card, &table], "given twice"),
        (&["-o", &card, "missing.csv"], "missing.csv"),
        (&["-o", &lost], "cannot write"),
        (&["-o", &table], "one of the inputs"),
        (&["--device", "mi210", "--in-place"], "built in"),
    ];
    for (flags, cause) in cases {
        let message = refusal(&[&["calibrate", &table], flags].concat());
        assert!(message.contains(cause), "{message}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn the_simulator_has_its_own_keys_fitted() {
    let folder = tempfile::tempdir().unwrap();
    let table = path(&folder, "times.csv");
    let narrow = json(&[
        "predict",
        "stream-read",
        "--device",
        "mi210",
        "--param",
        "n=2097152",
        "--engine",
        "sim",
        "--set",
        "sim.l2_misses=30",
    ]);
    let time = &narrow["rows"][0]["predicted_ns"];
    std::fs::write(
        &table,
        format!("device,kernel,n,time_ns\nmi210,stream-read,2097152,{time}\n"),
    )
    .unwrap();
    let flags = ["--engine", "sim", "--quick", "--set", "sim.l2_misses=50"];
    let output = json(&[&["calibrate", &table], &flags[..]].concat());
    let fitted = output["device"]["parameters"]["sim.l2_misses"]
        .as_f64()
        .unwrap();
    assert!((28.0..=32.0).contains(&fitted), "{}", output["summary"]);
    assert!(refusal(&["calibrate", &table, "--fit", "sim.l2_misses"]).contains("--engine sim"));
}

/// What a script of `models/` prints for a device, once it is shown to give the shipped one.
pub fn shipped_by(script: &str, device: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let written = path(&folder, &format!("{device}.toml"));
    let run = assert_cmd::Command::new("sh")
        .arg(format!("{}/models/{script}", env!("CARGO_MANIFEST_DIR")))
        .args([device, "--json", "-o", &written])
        .env("WAVECAST", env!("CARGO_BIN_EXE_wavecast"))
        .assert()
        .success();
    assert_eq!(
        Device::load(&written).unwrap().to_toml(),
        Device::shipped(device).unwrap().to_toml()
    );
    serde_json::from_slice(&run.get_output().stdout).unwrap()
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_script_gives_the_shipped_devices_and_their_intervals_hold() {
    let (mut groups, mut covered) = (0.0, 0.0);
    let mut programs = crate::programs::Scores::default();
    for device in ["mi100", "mi210", "mi300x", "mi300a", "mi350x"] {
        let output = shipped_by("calibrate.sh", device);
        crate::accuracy::check_held_out(device, &output["summary"]);
        programs.add(&output);
        let mut folders = output["summary"]["folders"].as_array().unwrap().iter();
        let Some(apps) = folders.find(|folder| folder["name"] == data("apps")) else {
            continue;
        };
        groups += apps["groups"].as_f64().unwrap();
        covered += apps["groups"].as_f64().unwrap() * apps["coverage"].as_f64().unwrap();
    }
    programs.check();
    let [least, most]: [f64; 2] = crate::limits::section("programs_covered_pct");
    assert!(
        (least..=most).contains(&(100.0 * covered / groups)),
        "{covered} of {groups}"
    );
}
