use crate::support::{data, json, refusal, wavecast};
use serde_json::{Value, json};
use wavecast::study::Cause;

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn stdout(line: &str) -> String {
    let run = wavecast(&words(line)).assert().success();
    String::from_utf8_lossy(&run.get_output().stdout).into_owned()
}

fn column(output: &Value, field: &str) -> Vec<Value> {
    let rows = output["rows"].as_array().unwrap();
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn a_row_has_the_point_and_what_it_costs() {
    let line = "sweep strided-read --device mi210 --param n=1<<28 --vary stride=1..4*2";
    let output = json(&words(line));
    let strides = [1, 2, 4].map(|stride| json!({ "stride": stride }));
    assert_eq!(column(&output, "params"), strides);
    let row = &output["rows"][2];
    let number = |field: &str| row[field].as_f64().unwrap();
    assert!((number("useful_gbs") * number("predicted_ns") / 2f64.powi(31) - 1.0).abs() < 1e-6);
    assert!((number("moved_gbs") / number("useful_gbs") - 4.0).abs() < 0.1);
    assert!(number("channel_imbalance") >= 1.0 && number("l2_hit_rate") < 0.1);
    assert_eq!(row["bound"], "dram");
    let cliff = &output["summary"]["cliffs"][0];
    assert_eq!(cliff["cause"], "partial_lines");
    assert_eq!([&cliff["value"], &cliff["avoid"]], [2, 1]);
}

#[test]
fn words_and_factors_are_varied_with_the_last_fastest() {
    let line = "sweep mixbench --device mi100 --vary type=float,double --vary cus=1x,2x";
    let expected = [
        ("float", 120),
        ("float", 240),
        ("double", 120),
        ("double", 240),
    ];
    let expected = expected.map(|(kind, cus)| json!({ "type": kind, "cus": cus }));
    assert_eq!(column(&json(&words(line)), "params"), expected);
    let csv = stdout(&format!("{line} --csv"));
    assert_eq!(csv.lines().count(), 5);
    assert!(csv.contains("params.type,params.cus,") && csv.contains(",double,240,"));
}

#[test]
fn the_table_names_the_values_to_avoid_and_the_way_round() {
    let table = stdout("sweep transpose-padded --device mi210 --param n=1024 --vary pad=0,32");
    let advice = format!(
        "Avoid pad at 0, 32: {}. Add 1.",
        Cause::LdsConflicts.explanation()
    );
    assert!(table.contains(&advice), "{table}");
    assert!(table.contains("moved GB/s"), "a short sweep has its rows");
}

#[test]
fn a_long_sweep_is_told_in_regimes_and_patterns() {
    let line = "sweep strided-read --device mi210 --set l2.hash=none --vary stride=1..3,496..1040+16,513,769,1025";
    let table = stdout(line);
    assert!(
        !table.contains("moved GB/s") && table.contains("--csv and --json"),
        "{table}"
    );
    assert!(
        table.find("why") < table.find("Avoid stride at multiples of 64"),
        "{table}"
    );

    let output = json(&words(line));
    let time = |stride: &Value| {
        let mut rows = output["rows"].as_array().unwrap().iter();
        let row = rows.find(|row| row["params"]["stride"] == *stride);
        row.map(|row| row["predicted_ns"].clone())
    };
    let regimes = output["summary"]["regimes"].as_array().unwrap();
    assert_eq!(
        [&regimes[0]["from"], &regimes[regimes.len() - 1]["to"]],
        [1, 1040]
    );
    assert_eq!(time(&json!(1)).unwrap(), regimes[0]["least_ns"]);
    assert_eq!(regimes[1]["cause"], "partial_lines");
    let set = &output["summary"]["values_to_avoid"][0];
    assert_eq!(
        [&set["pattern"], &set["cause"]],
        ["multiples", "channel_conflicts"]
    );
    for slow in set["values"].as_array().unwrap() {
        let number = |field: &str| slow[field].as_f64().unwrap();
        assert_eq!(number("value") % set["period"].as_f64().unwrap(), 0.0);
        assert_eq!(time(&slow["value"]).unwrap(), slow["predicted_ns"]);
        assert!(time(&slow["instead"]).is_none_or(|time| time == slow["instead_ns"]));
        let ratio = number("predicted_ns") / number("instead_ns");
        assert!((number("gain") / ratio - 1.0).abs() < 0.02, "{slow}");
    }
}

#[test]
fn words_and_failing_points_have_regimes_too() {
    let line = "sweep laplacian --device mi210 --param nx=64 --param ny=64 --param nz=8";
    let output = json(&words(&format!(
        "{line} --vary wy=4..6 --vary l2.hash=none,xor"
    )));
    let regimes = output["summary"]["regimes"].as_array().unwrap();
    let brief = |at: &Value| {
        json!([
            at["params"]["l2.hash"],
            at["from"],
            at["to"],
            at["least_ns"].is_null()
        ])
    };
    assert_eq!(
        regimes.iter().map(brief).collect::<Value>(),
        json!([
            ["none", 4, 4, false],
            ["none", 5, 6, true],
            ["xor", 4, 4, false],
            ["xor", 5, 6, true]
        ])
    );
    let output = json(&words(&format!("{line} --vary l2.hash=none,xor")));
    assert_eq!(output["summary"]["regimes"][1]["from"], "xor");
    assert!(stdout(&format!("{line} --vary wy=5,6")).contains("The kernel cannot launch."));
}

#[test]
fn shards_join_up_to_the_whole() {
    let line = "sweep copy --device mi210 --vary stride=1..5";
    let rows = |shard: &str| json(&words(&format!("{line} {shard}")))["rows"].clone();
    let parts = ["--shard 1/2", "--shard 2/2"].map(|shard| rows(shard).as_array().unwrap().clone());
    assert_eq!(Value::from(parts.concat()), rows(""));
    assert_eq!(rows("--shard 9/9"), json!([]));
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    let line = words("sweep copy --device mi210 --vary stride=24..40 --vary cus=60,120 --json");
    let [one, four] = ["1", "4"].map(|threads| {
        let run = wavecast(&line).env("RAYON_NUM_THREADS", threads).assert();
        run.success().get_output().stdout.clone()
    });
    assert!(one == four);
}

#[test]
fn bad_sweeps_are_refused() {
    for (flags, cause) in [
        ("", "--vary"),
        ("--vary stride=64..1", "runs backwards"),
        ("--vary stride=", "empty value"),
        ("--vary stride=1..1000000000", "limit of 100000 points"),
        ("--vary stride=0..3", "at stride=0"),
        ("--vary cus=1,2 --set cus=3", "both set and varied"),
        ("--vary stride=1 --plot a.pdf", "ends in .svg or .png"),
        ("--vary stride=1 --plot missing/a.svg", "cannot write"),
        (
            "--vary n=1..9 --vary stride=1..9 --vary cus=1,2 --plot a.svg",
            "18 lines",
        ),
        ("--vary stride=1 --shard 3/2", "no part 3 of 2"),
        ("--vary stride=1 --shard 0/0", "no part 0 of 0"),
        ("--vary stride=1 --measured missing.csv", "missing.csv"),
    ] {
        let message = refusal(&words(&format!("sweep copy --device mi210 {flags}")));
        assert!(message.contains(cause), "{flags}: {message}");
    }
}

#[test]
fn measurements_fall_on_their_points() {
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("runs.csv");
    let rows = "device,kernel,n,stride,time_ns\nmi210,copy,4096,2,7000\nmi210,copy,4096,2,9000\n\
                mi100,copy,4096,1,1\nmi210,copy,64,1,2\nmi210,gather,4096,,3\n";
    std::fs::write(&table, rows).unwrap();
    let mut line = words("sweep copy --device mi210 --vary stride=1,2 --measured");
    line.push(table.to_str().unwrap());
    let output = json(&line);
    assert_eq!(column(&output, "measured_ns"), [json!(null), json!(8000.0)]);
    assert_eq!(column(&output, "grid"), [4096, 4096]);
    assert!(output["warnings"].to_string().contains("uses n=4096"));
    line.extend(["--param", "n=5"]);
    assert!(refusal(&line).contains("no row has a time for `copy` on mi210"));
}

/// The file that a sweep of `copy` draws.
fn plot(name: &str, flags: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let table = "device,kernel,stride,time_ns\nmi210,copy,3,50000\n";
    std::fs::write(folder.path().join("runs.csv"), table).unwrap();
    let line = format!("sweep copy --device mi210 --plot {name} {flags}");
    let run = wavecast(&words(&line)).current_dir(&folder).assert();
    run.success();
    std::fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn plots_show_lines_cliffs_measurements_and_heat_maps() {
    let svg = |flags| String::from_utf8(plot("a.svg", flags)).unwrap();
    let lines = svg("--vary stride=1..8*2 --measured runs.csv");
    for text in [
        "copy on mi210",
        "<polyline",
        "<polygon",
        "80% interval",
        "stride 4 to ",
        "measured",
    ] {
        assert!(lines.contains(text), "{text}");
    }
    let heat = svg("--vary clock_mhz=1000..1900+100 --vary dram.bandwidth_gbs=1000..1900+100");
    assert!(heat.matches("<rect").count() >= 100 && heat.contains("clock_mhz"));
    assert!(heat.contains("unvalidated throughout: changed device parameters"));
    assert!(plot("a.png", "--vary l2.hash=none,xor").starts_with(b"\x89PNG"));
}

#[test]
fn a_plot_shades_only_what_is_unvalidated_in_places() {
    let flags = "--set l2.hash=none --vary stride=1,2,1023..1025";
    let svg = String::from_utf8(plot("a.svg", flags)).unwrap();
    let output = json(&words(&format!("sweep copy --device mi210 {flags}")));
    let rows = column(&output, "unvalidated");
    let of_rows: Vec<_> = rows.iter().map(|row| row.as_array().unwrap()).collect();
    for reason in of_rows.iter().copied().flatten() {
        let is_everywhere = of_rows.iter().all(|row| row.contains(reason));
        let reason = reason.as_str().unwrap().split('\'').next().unwrap();
        let is_shaded = svg.contains(&format!("unvalidated: {reason}"));
        let is_stated = svg.contains(&format!("unvalidated throughout: {reason}"));
        assert_eq!(
            (is_shaded, is_stated),
            (!is_everywhere, is_everywhere),
            "{reason}"
        );
    }
    assert!(svg.contains("unvalidated: ") && svg.contains("avoid 1024: "));
}

#[test]
fn the_simulator_times_each_point() {
    let flags = "copy --device mi210 --engine sim --param n=16384";
    let swept = json(&words(&format!("sweep {flags} --vary stride=1,3")));
    let alone = json(&words(&format!("predict {flags} --param stride=3")));
    assert_eq!(swept["engine"], "sim");
    assert_eq!(
        column(&swept, "predicted_ns")[1..],
        column(&alone, "predicted_ns")
    );
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn a_trace_gets_a_row_per_point_for_the_whole_run() {
    let trace = data("apps/mi210-gemm-six-ways");
    let vary = words("--vary cus=52,104 --vary dram.bandwidth_gbs=1x,2x");
    let output = json(&[&["sweep", &trace], &vary[..]].concat());
    let times = |output| {
        column(output, "predicted_ns")
            .iter()
            .filter_map(Value::as_f64)
            .collect()
    };
    let predicted = json(&["predict", &trace]);
    let [swept, launches]: [Vec<f64>; 2] = [&output, &predicted].map(times);
    assert!((swept[2] / launches.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    assert!(swept[0] > swept[2] && swept[2] > swept[3]);
    assert!(refusal(&["sweep", &trace, "--vary", "l2.size_kib=1x,2x"]).contains("description"));
    assert!(refusal(&["sweep", &trace, "--vary", "stride=1,2"]).contains("only device keys"));
}
