//! Library operators, models and PyTorch's traces against their recordings, by the measures that
//! `docs/accuracy.md` states.

use crate::limits::check;
use crate::support::{Scratch, column, data, json, number};
use crate::torch::{Call, Trace};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

type Row = HashMap<String, String>;
/// Nanoseconds by operator and shapes.
type Sums = BTreeMap<String, f64>;

fn path(name: &str) -> String {
    data(&format!("operators/{name}"))
}

fn table(name: &str) -> Vec<Row> {
    let mut table = csv::Reader::from_path(path(name)).unwrap();
    table.deserialize().map(Result::unwrap).collect()
}

fn figure(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap()
}

/// The host's part of a time in the f32 tables.
fn host_ns(row: &Row) -> f64 {
    match &*row["kernel"] {
        "elementwise" => 13e3,
        "softmax" => 18e3,
        "layer-norm" => 23e3,
        _ => 25e3,
    }
}

fn predicted(args: &[&str]) -> Vec<f64> {
    let times = column(&json(args), "predicted_ns").into_iter();
    times
        .map(|time| time.as_f64().unwrap_or_default())
        .collect()
}

fn mean_pct(errors: impl IntoIterator<Item = f64>) -> f64 {
    let errors = Vec::from_iter(errors);
    100.0 * errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64
}

fn apart(predicted: &Sums, measured: &Sums) -> f64 {
    assert!(predicted.keys().eq(measured.keys()));
    let pairs = predicted.values().zip(measured.values());
    pairs.map(|(a, b)| (a - b).abs()).sum::<f64>() / measured.values().sum::<f64>()
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_tables_are_within_their_limits() {
    let names = [
        "linear",
        "bmm",
        "elementwise",
        "softmax",
        "layer-norm",
        "tuned-f16",
    ];
    let error = |name: &str| {
        let file = format!("{name}.csv");
        let (rows, times) = (table(&file), predicted(&["predict", &path(&file)]));
        assert_eq!(rows.len(), times.len());
        mean_pct(rows.iter().zip(times).filter_map(|(row, time)| {
            let (host, shortest) = match name {
                "tuned-f16" => (0.0, 20e3),
                _ => (host_ns(row), 100e3),
            };
            let measured = figure(row, "time_ns");
            (measured >= shortest).then_some((time + host) / measured - 1.0)
        }))
    };
    check("operators", names.map(|name| (name, error(name))));
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_models_which_no_fit_has_seen_are_within_their_limit() {
    let errors = table("models/totals.csv").into_iter().map(|model| {
        let output = json(&["predict", &path(&format!("models/{}", model["file"]))]);
        let kinds = output["summary"]["operators"].as_array().unwrap().iter();
        let total: f64 = kinds.map(|kind| number(&kind["predicted_ns"])).sum();
        total / figure(&model, "time_ns") - 1.0
    });
    check("operators", [("models", mean_pct(errors))]);
}

/// The call that a model's row stands for, if it is one and was timed.
fn call_of(row: &Row) -> Option<Call> {
    let size = |name| figure(row, name) as u64;
    let is_plain = matches!(&*row["broadcast"], "" | "0") && !row["time_ns"].is_empty();
    let name = match (&*row["kernel"], &*row["function"]) {
        _ if !is_plain => return None,
        ("gemm", _) => {
            let [m, n, k] = ["m", "n", "k"].map(size);
            let strides = if row["layout"] == "nt" {
                [1, k]
            } else {
                [n, 1]
            };
            let weights = json!({"sizes": [k, n], "strides": strides});
            return Some(match &*row["bias"] {
                "1" => Call::new("aten::addmm", json!([[n], [m, k], weights])),
                _ => Call::new("aten::mm", json!([[m, k], weights])),
            });
        }
        ("softmax", _) => "aten::_softmax",
        ("layer-norm", _) => "aten::native_layer_norm",
        (_, function) => {
            let names = [
                "aten::add",
                "aten::mul",
                "aten::div",
                "aten::gelu",
                "aten::tanh",
            ];
            let name = names.into_iter().find(|name| name.ends_with(function))?;
            return Some(Call::new(
                name,
                json!(vec![[size("n")]; size("inputs") as usize]),
            ));
        }
    };
    Some(Call::new(name, json!([[size("rows"), size("columns")]])))
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn a_models_operators_carry_to_the_other_card() {
    let folder = Scratch::new();
    let errors = table("models/totals.csv").into_iter().map(|model| {
        let from = &*model["device"];
        let to = if from == "mi100" { "mi210" } else { "mi100" };
        let rows = |card| {
            let rows = table(&format!("models/{}", model["file"].replace(from, card))).into_iter();
            Vec::from_iter(rows.filter_map(|row| Some((call_of(&row)?, row))))
        };
        let on_card = |row: &Row| figure(row, "time_ns") - host_ns(row);
        let trace = (rows(from).iter()).fold(Trace::default(), |trace, (call, row)| {
            trace.call(call, &[on_card(row) / 1e3])
        });
        let file = folder.file("trace.json", trace.text());
        let times = predicted(&["what-if", &file, "--device", from, "--to", to]);
        let (mut carried, mut measured) = (Sums::new(), Sums::new());
        for ((call, row), time) in rows(to).iter().zip(times) {
            let (key, count) = (
                format!("{} {:?}", call.name, call.inputs),
                figure(row, "count"),
            );
            *carried.entry(key.clone()).or_default() += count * time;
            *measured.entry(key).or_default() += count * on_card(row);
        }
        apart(&carried, &measured)
    });
    check("operators", [("carried", mean_pct(errors))]);
}

/// Each kernel's call, that call's operator and shapes, and its recorded nanoseconds.
fn kernels(file: &str) -> Vec<Option<(u64, String, f64)>> {
    let unpacked = flate2::read::GzDecoder::new(std::fs::File::open(file).unwrap());
    let trace: Value = serde_json::from_reader(std::io::BufReader::new(unpacked)).unwrap();
    let of_kinds = |kinds: &'static [&str]| {
        let events = trace["traceEvents"].as_array().unwrap().iter();
        events.filter(move |event| kinds.iter().any(|kind| event["cat"] == *kind))
    };
    let by = |kinds, key: &str| -> HashMap<u64, &Value> {
        (of_kinds(kinds).filter_map(|event| Some((event["args"][key].as_u64()?, event)))).collect()
    };
    let operators = by(&["cpu_op"], "External id");
    let launches = by(&["cuda_runtime", "cuda_driver"], "correlation");
    let joined = of_kinds(&["kernel"]).map(|kernel| {
        let launch = launches.get(&kernel["args"]["correlation"].as_u64()?)?;
        let id = launch["args"]["External id"].as_u64()?;
        let operator = operators.get(&id)?;
        let key = match operator["name"].as_str()? {
            // Each vendor has its own name and inputs for it.
            name if name.contains("convolution") => "convolution".to_owned(),
            name => format!("{name} {}", operator["args"]["Input Dims"]),
        };
        Some((id, key, 1e3 * number(&kernel["dur"])))
    });
    joined.collect()
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_traces_are_within_their_limits_also_from_an_h100() {
    let add = |sums: &mut Sums, key, time| *sums.entry(key).or_default() += time;
    let errors = ["vit", "timesformer"].into_iter().flat_map(|model| {
        let [own, other] =
            ["mi300x", "h100"].map(|card| path(&format!("traces/{model}-{card}.json.gz")));
        let [mut calls, mut measured_calls, mut moved, mut measured] =
            [(); 4].map(|()| Sums::new());
        let times = predicted(&["predict", &own, "--device", "mi300x"]);
        for (kernel, time) in kernels(&own).into_iter().zip(times) {
            let (id, key, recorded) = kernel.unwrap();
            add(&mut calls, id.to_string(), time);
            add(&mut measured_calls, id.to_string(), recorded);
            add(&mut measured, key, recorded);
        }
        let times = predicted(&["what-if", &other, "--to", "mi300x"]);
        for (kernel, time) in kernels(&other).into_iter().zip(times) {
            add(&mut moved, kernel.unwrap().1, time);
        }
        [
            (model.to_owned(), 100.0 * apart(&calls, &measured_calls)),
            (
                format!("{model}-from-h100"),
                100.0 * apart(&moved, &measured),
            ),
        ]
    });
    check("operators", errors);
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_script_gives_the_shipped_libraries_and_their_held_out_errors() {
    let mut figures = Vec::new();
    for device in ["mi100", "mi210", "mi300x"] {
        let output = crate::calibrate::shipped_by("calibrate-libraries.sh", device);
        for input in output["summary"]["inputs"].as_array().unwrap() {
            let file = input["name"].as_str().unwrap().rsplit('/').next().unwrap();
            let name = format!("{device} {}", file.split('.').next().unwrap());
            println!(
                "{name}: {} groups, {} covered",
                input["groups"], input["coverage"]
            );
            figures.push((name, number(&input["held_out"]["mean_pct"])));
        }
    }
    check("operators_held_out", figures);
}
