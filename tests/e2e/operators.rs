//! Library operators by name, and tables of them.

use crate::support::{
    Scratch, column, json, number, profile, refusal, run, seeded, text, wavecast, words,
};
use proptest::prelude::*;
use serde_json::Value;
use wavecast::device::Device;
use wavecast::input::{Job, Kernel};
use wavecast::study::Engine;

const MODEL: &str = "examples/decoder.csv";

/// The only row for an operator and its parameters.
fn row(shape: &str, flags: &str) -> Value {
    let shape = shape.replace(' ', " --param ");
    run(&format!("predict {shape} {flags}"))["rows"][0].take()
}

fn time(shape: &str, flags: &str) -> f64 {
    number(&row(shape, flags)["predicted_ns"])
}

#[test]
fn the_named_tile_gives_the_grid_and_the_products_arithmetic() {
    let row = row("gemm m=4000 n=3000 k=1024 type=f16", "--device mi300x");
    let method = row["method"].as_str().unwrap();
    let sides = method.strip_prefix("tiles of ").unwrap().split(['×', ',']);
    let sides: Vec<u64> = sides.map_while(|side| side.parse().ok()).collect();
    let tiles = 4000_u64.div_ceil(sides[0]) * 3000_u64.div_ceil(sides[1]);
    assert_eq!(row["grid"], tiles * 256);
    assert!(method.ends_with(&format!("{:.2} to a CU", tiles as f64 / 304.0)));
    // The counter has units of 512 operations.
    let operations = 2 * tiles * sides[0] * sides[1] * 1024;
    let counted = number(&row["counters"]["SQ_INSTS_VALU_MFMA_MOPS_F16"]);
    assert_eq!(counted, (operations / 512) as f64);
    assert_eq!(row["bound"], "matrix");
}

#[test]
fn a_large_stream_moves_its_arrays_once() {
    let counters = &row("elementwise n=268435456 inputs=2", "--device mi210")["counters"];
    for (name, kib) in [("FETCH_SIZE", 2 << 20), ("WRITE_SIZE", 1 << 20)] {
        assert!(
            (number(&counters[name]) / f64::from(kib) - 1.0).abs() < 0.01,
            "{name}"
        );
    }
}

#[test]
fn the_limit_says_which_change_helps() {
    for (shape, bound, helps, does_not) in [
        (
            "gemm m=8192 n=8192 k=4000",
            "matrix",
            "cus",
            "dram.bandwidth_gbs",
        ),
        (
            "gemm m=8192 n=8192 k=4000 type=bf16",
            "matrix",
            "cus",
            "dram.bandwidth_gbs",
        ),
        (
            "elementwise n=1e8 inputs=2",
            "dram",
            "dram.bandwidth_gbs",
            "cus",
        ),
        (
            "elementwise n=1e8 function=pow",
            "valu",
            "cus",
            "dram.bandwidth_gbs",
        ),
    ] {
        let row = row(shape, "--device mi210");
        assert_eq!(row["bound"], bound, "{shape}");
        let gain = |key| {
            let flags = format!("--device mi210 --set {key}=1.5x");
            number(&row["predicted_ns"]) / time(shape, &flags)
        };
        assert!(gain(helps) > 1.3 && gain(does_not) < 1.05, "{shape}");
    }
}

#[test]
fn the_power_cap_slows_a_product() {
    let shape = "gemm type=f16 m=8192 n=8192";
    let capped = row(shape, "--device mi300x --set power.cap_w=400");
    assert!(number(&capped["power_w"]) <= 400.5);
    assert!(number(&capped["predicted_ns"]) > 1.1 * time(shape, "--device mi300x"));
}

#[test]
fn causal_attention_skips_nearly_half_of_a_long_sequence() {
    let [whole, causal] = [0, 1].map(|own| {
        time(
            &format!("attention queries=16384 causal={own}"),
            "--device mi300x",
        )
    });
    assert!(
        (0.5..0.56).contains(&(causal / whole)),
        "{causal} of {whole}"
    );
}

#[test]
fn decoding_reads_shared_keys_once_and_fills_the_card() {
    for (batch, keys) in [(32, 4096), (1, 131_072)] {
        let shape = format!("attention queries=1 key_heads=8 batch={batch} keys={keys}");
        let fetched = number(&row(&shape, "--device mi210")["counters"]["FETCH_SIZE"]);
        assert!((fetched / 524_288.0 - 1.0).abs() < 0.02, "{shape}");
        assert!(number(&row(&shape, "--device mi210")["grid"]) >= 96.0 * 256.0);
    }
}

#[test]
fn a_type_that_no_recording_covers_is_marked() {
    for (shape, device, is_marked) in [
        ("gemm type=f32", "mi210", false),
        ("gemm type=f16", "mi210", true),
        ("gemm type=f16", "mi300x", false),
        ("gemm type=f32", "mi300x", true),
        ("softmax type=f32", "mi100", false),
        ("softmax type=bf16", "mi100", true),
        ("attention type=bf16", "mi300x", true),
    ] {
        let marks = row(shape, &format!("--device {device}"))["unvalidated"].to_string();
        assert_eq!(
            marks.contains("no recording covers"),
            is_marked,
            "{shape} on {device}"
        );
    }
}

#[test]
fn advice_names_the_nearest_good_size_and_its_true_gain() {
    for (shape, device, size, good) in [
        ("gemm m=4097", "mi210", "m", 4096),
        (
            "gemm type=f16 m=257 n=28672 k=8192 layout=nt",
            "mi300x",
            "m",
            256,
        ),
        ("softmax columns=1025", "mi210", "columns", 1024),
        ("layer-norm columns=1023", "mi210", "columns", 1024),
    ] {
        let flags = format!("--device {device}");
        let given = row(shape, &flags);
        let advice = &given["advice"][0];
        let sentence = advice["text"].as_str().expect(shape);
        assert!(
            sentence.starts_with(size) && sentence.contains(&format!("it to {good}")),
            "{sentence}"
        );
        let changed =
            words(shape)
                .into_iter()
                .map(|own| match own.starts_with(&format!("{size}=")) {
                    true => format!("{size}={good}"),
                    false => own.to_owned(),
                });
        let cured = time(&Vec::from_iter(changed).join(" "), &flags);
        let gain = number(&given["predicted_ns"]) / cured;
        assert!(
            (number(&advice["speedup"]) / gain - 1.0).abs() < 1e-3,
            "{shape}"
        );
    }
    for shape in [
        "layer-norm columns=128",
        "gemm",
        "softmax",
        "layer-norm",
        "attention",
        "elementwise",
    ] {
        assert_eq!(
            row(shape, "--device mi210")["advice"],
            Value::Array(Vec::new()),
            "{shape}"
        );
    }
}

#[test]
fn counts_weigh_a_models_rows_in_every_study() {
    let weighed = |output: &Value, field| -> f64 {
        let counts = column(output, "count").into_iter();
        counts
            .zip(column(output, field))
            .map(|(count, time)| number(&count) * number(&time))
            .sum()
    };
    let is_near = |found: f64, wanted: f64| (found / wanted - 1.0).abs() < 1e-5;
    let output = json(&["predict", MODEL, "--device", "mi210"]);
    let total = weighed(&output, "predicted_ns");
    let kinds = output["summary"]["operators"].as_array().unwrap();
    assert!(is_near(
        kinds.iter().map(|kind| number(&kind["predicted_ns"])).sum(),
        total
    ));
    assert_eq!(
        (&kinds[0]["operator"], &kinds[0]["calls"]),
        (&"gemm".into(), &129.into())
    );
    let alone = time("gemm type=bf16 m=8192 n=12288 layout=nt", "--device mi210");
    assert_eq!(output["rows"][1]["predicted_ns"], alone);

    let moved = json(&["what-if", MODEL, "--device", "mi210", "--set", "cus=2x"]);
    assert!(is_near(number(&moved["summary"]["baseline_ns"]), total));
    let doubled = number(&moved["summary"]["predicted_ns"]);
    assert!(is_near(doubled, weighed(&moved, "predicted_ns")));
    let swept = json(&["sweep", MODEL, "--device", "mi210", "--vary", "cus=104,208"]);
    assert!(swept["rows"][0].get("count").is_none());
    let compared = json(&[
        "compare", MODEL, MODEL, "--device", "mi210", "--after", "type=f32",
    ]);
    assert!(is_near(number(&compared["summary"]["baseline_ns"]), total));
    assert_eq!(compared["rows"].as_array().unwrap().len(), kinds.len());
    let swept = column(&swept, "predicted_ns");
    assert!(is_near(number(&swept[0]), total) && is_near(number(&swept[1]), doubled));
}

#[test]
fn what_ran_and_how_long_it_took_change_no_prediction() {
    let folder = Scratch::new();
    let table = "device,kernel,m,n,k,library_kernel,grid,workgroup,time_ns\n\
                 mi100,gemm,512,768,1024,Cijk_MT16x16x32,4x4x1,64x1x1,5\n";
    let output = json(&["predict", &folder.file("ran.csv", table)]);
    assert_eq!(
        output["rows"][0]["predicted_ns"],
        time("gemm m=512 n=768 k=1024", "--device mi100")
    );
}

#[test]
fn a_case_takes_the_hosts_time_off_and_says_what_is_too_short() {
    let folder = Scratch::new();
    folder.file(
        "times.csv",
        "device,kernel,m,time_ns\nmi100,gemm,4096,5025000\nmi100,gemm,1,60000\n",
    );
    let case = "format = 1\nrecording = \"times.csv\"\nhost_ns = 25000\nshortest_ns = 100000\n";
    let output = json(&["validate", &folder.file("case.toml", case)]);
    assert_eq!(column(&output, "measured_ns"), [5e6]);
    assert!(
        output["warnings"]
            .to_string()
            .contains("1 of 2 rows are under")
    );
}

#[test]
fn a_users_folder_keeps_an_operators_name() {
    let folder = Scratch::new();
    std::fs::create_dir(folder.path("gemm")).unwrap();
    folder.file("gemm/results.csv", profile(&[("mine", 50_000)]));
    let mut command = wavecast(&["predict", "gemm", "--device", "mi210", "--json"]);
    let run = command.current_dir(folder.path("")).assert().success();
    let output = serde_json::from_slice(&run.get_output().stdout).unwrap();
    assert_eq!(column(&output, "kernel"), ["mine"]);
}

#[test]
fn a_malformed_shape_is_refused_with_its_place() {
    for (flags, cause) in [
        (
            "gemm --param m=0",
            "parameter `m` of `gemm`: 0 is not from 1",
        ),
        ("gemm --param k=1.5", "1.5 is not a whole number"),
        ("gemm --param layout=tn", "`tn` is not one of nn, nt"),
        (
            "softmax --param colums=4",
            "no parameter `colums`; choose from",
        ),
        (
            "elementwise --param function=sine",
            "`sine` is not one of add",
        ),
        ("convolution --param groups=3", "`groups` must divide"),
        ("gemm --engine sim", "only the analytic engine"),
    ] {
        let message = refusal(&words(&format!("predict {flags} --device mi210")));
        assert!(message.contains(cause), "{message}");
    }
    let folder = Scratch::new();
    for (cells, cause) in [("-1,2", "`m`"), ("8,2.5", "count"), ("8,0", "count")] {
        let file = folder.file(
            "model.csv",
            format!("kernel,m,count\ngemm,8,1\ngemm,{cells}\n"),
        );
        let message = refusal(&["predict", &file, "--device", "mi210"]);
        assert!(
            message.contains("model.csv:3") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_shape_that_a_card_cannot_run_gets_no_time_and_the_reason() {
    for (flags, cause) in [
        (
            "--param m=1e8 --device mi210",
            "larger than the 64 GiB of the mi210",
        ),
        ("--param m=1e12 --device mi210", "too large for any card"),
        ("--device gtx260", "no library is modelled for gtx260"),
    ] {
        let output = run(&format!("predict gemm {flags}"));
        assert!(output["rows"][0]["predicted_ns"].is_null());
        assert!(output["warnings"].to_string().contains(cause), "{flags}");
    }
}

#[test]
fn a_stored_device_without_libraries_takes_those_of_its_architecture() {
    let printed = text(&["devices", "mi100"]);
    let start = printed.find("\n[library]").unwrap();
    let end = start + 1 + printed[start + 1..].find("\n[").unwrap();
    let folder = Scratch::new();
    let file = folder.file("stored.toml", [&printed[..start], &printed[end..]].concat());
    assert_eq!(
        time("gemm", &format!("--device {file}")),
        time("gemm", "--device mi100")
    );
}

fn size() -> impl Strategy<Value = u64> {
    (0.0..16.0_f64).prop_map(|power| power.exp2() as u64)
}

proptest! {
    #![proptest_config(seeded(300))]

    /// No answer is faster than the card's peaks, and none is absurdly slower.
    #[test]
    fn any_product_lies_between_its_roofline_and_one_cus_time(
        [batch, m, n, k] in [size(), size(), size(), size()],
        (card, element, flops, bandwidth) in prop::sample::select(vec![
            ("mi100", "f32", 46.2e3, 1229.0), ("mi210", "f16", 181.1e3, 1639.0), ("mi300x", "bf16", 1307.5e3, 17.3e3),
        ]),
    ) {
        let batch = batch.isqrt();
        let sizes = [("batch", batch), ("m", m), ("n", n), ("k", k)];
        let kernel = Kernel::shipped("gemm").unwrap().with("type", element);
        let kernel = sizes.into_iter().fold(kernel, |own, (name, size)| own.with(name, size));
        let bytes = (batch * (m * k + k * n + m * n)) as f64 * if element == "f32" { 4.0 } else { 2.0 };
        prop_assume!(bytes < 16e9);
        let time = Engine::Analytic.predict(&Job::new(kernel, Device::shipped(card).unwrap())).unwrap().time.0;
        let padded = [m, n, k].map(|side| side.next_multiple_of(16) as f64).iter().product::<f64>();
        let least = (2.0 * (batch * m * n * k) as f64 / flops).max((bytes - 64e6) / bandwidth);
        prop_assert!(time >= least, "{time} against {least}");
        prop_assert!(time < 5e4 + 304.0 * 2.0 * batch as f64 * (padded + 1e5) / flops * 16.0, "{time}");
    }

    #[test]
    fn every_operator_gives_a_time_or_a_reason_for_any_shape(
        name in prop::sample::select(vec!["gemm", "elementwise", "softmax", "layer-norm", "reduction", "attention", "convolution"]),
        powers in prop::collection::vec(0.0..1.0_f64, 6),
    ) {
        let sizes = match name {
            "gemm" => "batch m n k",
            "elementwise" => "n broadcast",
            "attention" => "batch heads queries keys",
            "convolution" => "outputs channels filters window pixels",
            _ => "rows columns",
        };
        let kernel = (words(sizes).into_iter().zip(powers)).fold(Kernel::shipped(name).unwrap(), |own, (size, power)| {
            own.with(size, (40.0 * power * power).exp2() as u64)
        });
        match Engine::Analytic.predict(&Job::new(kernel, Device::shipped("mi300x").unwrap())) {
            Ok(answer) => prop_assert!(answer.time.0.is_finite() && answer.time.0 > 0.0),
            Err(error) => prop_assert!(error.to_string().contains("large"), "{error}"),
        }
    }
}
