//! Strides, transposes, stencils and atomics: each mechanism shows where it should, in both engines.

use crate::limits::{check, section};
use crate::support::{Scratch, column, data, json, number, run};
use serde_json::Value;
use wavecast::device::Device;

const ENGINES: [&str; 2] = ["analytic", "sim"];

/// `launch` is a kernel and its parameters.
fn predict(launch: &str, engine: &str) -> Value {
    let launch = launch.replace(' ', " --param ");
    run(&format!(
        "predict {launch} --device mi210 --engine {engine}"
    ))["rows"][0]
        .take()
}

fn time(launch: &str, engine: &str) -> f64 {
    number(&predict(launch, engine)["predicted_ns"])
}

/// A description of a million work-items with these lines for its body.
fn described(folder: &Scratch, name: &str, body: &str) -> String {
    let arrays =
        "arrays = { a.element = 8, b.element = 8, t = { element = 4, length = 256, lds = true } }";
    folder.file(
        name,
        format!("format = 1\ngrid = 1048576\n{arrays}\nbody = '{body}'"),
    )
}

#[test]
fn atomics_on_one_line_take_its_turns_or_those_of_its_channel() {
    let device = Device::shipped("mi210").unwrap();
    let value = |key| device.number(key).unwrap();
    let turn_ns = 1e3 * value("l2.atomic_cycles") / value("clock_mhz");
    for (bins, words_in_a_turn) in [(1, 1.0), (2, 2.0), (4, 4.0), (16, 4.0)] {
        let on_the_line = value("l2.atomic_line_ns") / f64::from(bins);
        let wanted = 1_048_576.0 * on_the_line.max(turn_ns / words_in_a_turn);
        for engine in ENGINES {
            let found = time(&format!("histogram n=1048576 bins={bins}"), engine);
            assert!(
                (found / wanted - 1.0).abs() < 0.03,
                "{bins} {engine}: {found}, {wanted}"
            );
        }
    }
}

#[test]
fn each_try_of_a_compare_and_swap_waits_for_the_l2() {
    let device = Device::shipped("mi210").unwrap();
    let value = |key| device.number(key).unwrap();
    let round_trip_ns = 1e3 * value("l2.latency_cycles") / value("clock_mhz");
    for engine in ENGINES {
        let [one, all] =
            [64, 1].map(|bins| time(&format!("histogram way=swap n=64 bins={bins}"), engine));
        assert!(all - one >= 63.0 * round_trip_ns, "{engine}: {one}, {all}");
    }
}

#[test]
fn a_word_takes_one_update_for_each_try_of_all_who_want_it() {
    for engine in ENGINES {
        let tries = |launch| number(&predict(launch, engine)["counters"]["SQ_INSTS_VMEM_WR"]);
        assert_eq!(tries("histogram way=swap n=64 bins=64"), 1.0);
        assert_eq!(tries("histogram way=swap n=64 bins=4"), 16.0);
        // Four waves, each of which takes up to four turns for each of its 16 lanes on a word.
        assert!((200.0..=256.0).contains(&tries("histogram way=swap n=256 bins=4")));
    }
    let folder = Scratch::new();
    let [plain, retried] = ["", "retried"].map(|word| {
        let kernel = described(&folder, "lds.toml", &format!("atomic t[lane / 8] {word}"));
        number(&predict(&kernel, "analytic")["counters"]["SQ_INSTS_LDS"])
    });
    assert_eq!(retried / plain, 32.0);
}

#[test]
fn a_scalar_load_with_an_address_misses_and_fetches_past_the_l1s_counters() {
    let folder = Scratch::new();
    let kernel = |name, load| {
        described(
            &folder,
            name,
            &format!("repeat 8 as k {{ {load}; add_f64 }}"),
        )
    };
    let kernels = [
        kernel("none.toml", "scalar_load"),
        kernel("same.toml", "scalar_load a[k]"),
        kernel("own.toml", "scalar_load a[(i / 64 * 8 + k) * 16]"),
    ];
    for engine in ENGINES {
        let [none, same, own] = kernels.each_ref().map(|kernel| predict(kernel, engine));
        let slowdown = |row: &Value| number(&row["predicted_ns"]) / number(&none["predicted_ns"]);
        assert!(slowdown(&same) < 1.2 && slowdown(&own) > 1.5, "{engine}");
        let counter = |name: &str| number(&own["counters"][name]);
        assert_eq!(
            [counter("SQ_INSTS_SMEM"), counter("SQ_INSTS_VMEM")],
            [131_072.0, 0.0]
        );
        assert_eq!(
            [counter("TCC_READ_sum"), counter("TCP_TCC_READ_REQ_sum")],
            [131_072.0, 0.0]
        );
    }
}

#[test]
fn streaming_stores_leave_the_l2_to_the_loads() {
    // The GB that AMD's lab notes give for the two on an MI250X, at 512³.
    const RECORDED: f64 = 2.014 / 1.429;
    let errors = ENGINES.map(|engine| {
        let [plain, streaming] = ["plain", "streaming"].map(|stores| {
            let row = predict(&format!("laplacian-point nz=32 stores={stores}"), engine);
            number(&row["counters"]["FETCH_SIZE"])
        });
        (engine, 100.0 * (plain / streaming / RECORDED - 1.0).abs())
    });
    check("streaming_stores", errors);
}

#[test]
fn sampling_makes_no_spikes() {
    let sweeps = [
        "strided-read --vary stride=3716..3740+4",
        "strided-read --vary stride=4836..4844+2",
        "transpose-padded --vary pitch=8251..8261+2",
        "laplacian-ascending --param nx=256 --vary ny=3184..3216+16",
    ];
    for sweep in sweeps {
        let times = column(
            &run(&format!("sweep {sweep} --device mi210")),
            "predicted_ns",
        );
        let is_level = |pair: &[Value]| (number(&pair[0]) / number(&pair[1])).ln().abs() < 0.07;
        assert!(times.windows(2).all(is_level), "{sweep}: {times:?}");
    }
}

#[test]
fn the_engines_agree_on_what_a_full_set_of_the_l1_costs() {
    let at = |stride, engine| time(&format!("strided-read n=8388608 stride={stride}"), engine);
    let [analytic, simulated] = ENGINES.map(|engine| at(32, engine));
    assert!(
        (analytic / simulated - 1.0).abs() < 0.15,
        "{analytic}, {simulated}"
    );
    assert!(analytic > 1.15 * at(33, "analytic"));
}

#[test]
fn the_pitch_that_is_advised_keeps_rows_on_lines() {
    let output = run("sweep transpose-padded --device mi210 --vary pitch=8192..8200");
    let sets = output["summary"]["values_to_avoid"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(sets.iter().map(|set| &set["cause"])),
        ["partial_writes", "dram_banks"]
    );
    assert!(sets.iter().all(|set| set["values"][0]["instead"] == 8224));
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_shipped_kernels_are_those_of_the_tables_and_put_their_variants_in_order() {
    let (folder, mut worst_gaps) = (Scratch::new(), Vec::new());
    let ordered = 1.0 + section::<f64>("ordered_beyond_pct") / 100.0;
    for name in [
        "alignment",
        "gather",
        "scatter",
        "matvec",
        "transpose",
        "laplacian-tiling",
    ] {
        let table = data(&format!("patterns/{name}.csv"));
        let text = std::fs::read_to_string(&table)
            .unwrap()
            .replace(".toml", "");
        let [theirs, ours] =
            [table, folder.file("shipped.csv", text)].map(|table| json(&["validate", &table]));
        let times = |output, field| column(output, field).iter().map(number).collect::<Vec<_>>();
        let (predicted, measured) = (times(&ours, "predicted_ns"), times(&ours, "measured_ns"));
        let pairs = predicted.iter().zip(times(&theirs, "predicted_ns"));
        let gaps = pairs.map(|(own, other)| 100.0 * (own / other - 1.0).abs());
        worst_gaps.push((name, gaps.fold(0.0, f64::max)));
        let rows = || measured.iter().zip(&predicted);
        for (slow, fast) in rows().flat_map(|slow| rows().map(move |fast| (slow, fast))) {
            assert!(
                *slow.0 <= ordered * fast.0 || slow.1 > fast.1,
                "{name}: {slow:?}, {fast:?}"
            );
        }
    }
    check("shipped_kernels", worst_gaps);
}
