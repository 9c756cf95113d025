//! PyTorch's traces, predicted from their operators' shapes.

use crate::support::{Scratch, column, number, text};
use crate::torch::{Call, Trace};
use serde_json::{Value, json};

fn answer(trace: &Trace, command: &str) -> Value {
    let folder = Scratch::new();
    crate::support::run(&format!(
        "{command} {}",
        folder.file("trace.json", trace.text())
    ))
}

fn mi210() -> Trace {
    Trace::on("AMD Instinct MI210", 104, [9, 0])
}

fn product() -> Call {
    Call::new("aten::mm", json!([[2048, 1024], [1024, 512]]))
}

fn times(output: &Value) -> Vec<f64> {
    column(output, "predicted_ns").iter().map(number).collect()
}

/// A row's operator and parameters, as words.
fn shape(row: &Value) -> String {
    let params = row["params"].as_object().unwrap().iter();
    let mut params =
        Vec::from_iter(params.map(|(name, value)| format!("{name}={value}").replace('"', "")));
    params.sort();
    format!(
        "{} {}",
        row["description"].as_str().unwrap(),
        params.join(" ")
    )
}

#[test]
fn each_call_becomes_the_operator_that_computes_it() {
    let weights = json!({"sizes": [64, 32], "strides": [1, 64]});
    let turned = json!({"sizes": [256, 512], "strides": [1, 256]});
    let heads = json!([2, 100, 8, 64]);
    let cases = [
        (
            Call::new("aten::addmm", json!([[32], [16, 64], weights])).of("c10::Half"),
            "gemm bias=1 k=64 layout=nt m=16 n=32 type=f16",
        ),
        (
            Call::new("aten::bmm", json!([[6, 16, 64], [6, 64, 32]])),
            "gemm batch=6 k=64 layout=nn m=16 n=32 type=f32",
        ),
        (
            Call::new("aten::add_", json!([[8, 512], [8, 512], "1"])),
            "elementwise function=add inputs=2 n=4096 type=f32",
        ),
        (
            Call::new("aten::mul", json!([[8, 512], [512]])).of("c10::BFloat16"),
            "elementwise broadcast=512 function=mul inputs=1 n=4096 pieces=1 type=bf16",
        ),
        (
            Call::new("aten::pow", json!([[4096], "2"])),
            "elementwise function=mul inputs=1 n=4096 type=f32",
        ),
        (
            Call::new("aten::pow", json!([[4096], "2.5"])),
            "elementwise function=pow inputs=1 n=4096 type=f32",
        ),
        (
            Call::new("aten::copy_", json!([[256, 512], turned])),
            "elementwise function=copy inputs=1 n=131072 pieces=64 type=f32",
        ),
        (
            Call::new("aten::embedding", json!([[30000, 64], [2, 8]])),
            "elementwise function=copy inputs=1 n=1024 type=f32",
        ),
        (
            Call::new("aten::_softmax", json!([[4, 10, 6], "1", "False"])),
            "softmax columns=10 rows=24 type=f32",
        ),
        (
            Call::new("aten::native_layer_norm", json!([[4, 10, 6], "[10, 6]"])),
            "layer-norm columns=60 rows=4 type=f32",
        ),
        (
            Call::new("aten::mean", json!([[4, 10, 6], "[-1]", "True"])),
            "reduction columns=6 rows=40 type=f32",
        ),
        (
            Call::new(
                "aten::_flash_attention_forward",
                json!([heads, heads, heads, "", "", "100", "100", "0.", "True"]),
            ),
            "attention batch=2 causal=1 heads=8 keys=100 queries=100 type=f32 width=64",
        ),
        (
            Call::new(
                "aten::miopen_convolution",
                json!([
                    [2, 3, 32, 32],
                    [8, 3, 3, 3],
                    "",
                    "[1, 1]",
                    "[2, 2]",
                    "[1, 1]"
                ]),
            ),
            "convolution channels=3 filters=8 groups=1 layout=nchw outputs=512 pixels=2048 type=f32 window=9",
        ),
        (
            Call::new("server::rotary", json!([[1000], [500]])),
            "unknown bytes=6000 type=f32",
        ),
    ];
    let trace = (cases.iter()).fold(mi210(), |trace, (call, _)| trace.call(call, &[10.0]));
    let output = answer(&trace, "predict");
    for (row, (call, wanted)) in output["rows"].as_array().unwrap().iter().zip(&cases) {
        assert_eq!(shape(row), *wanted);
        assert_eq!(row["operator"], call.name);
    }
    assert_eq!(times(&output).len(), cases.len());
    assert_eq!(output["summary"]["covered_share"], 1.0);
}

#[test]
fn an_extensions_call_goes_by_its_name_and_its_tensors() {
    let indices = |sizes: Value| json!({"sizes": sizes, "type": "int"});
    let (queries, keys) = (json!([1, 4096, 32, 128]), json!([1, 4096, 8, 128]));
    let pool = json!([40000, 8, 128, 16]);
    let cases = [
        ("aiter::fmha_v3_fwd", json!([queries, keys, keys, "0.", "False"]),
         "attention batch=1 heads=32 key_heads=8 keys=4096 queries=4096 type=f32 width=128".to_owned()),
        ("flash_attn::_flash_attn_varlen_forward", json!([[600, 4, 64], [600, 4, 64], [600, 4, 64], indices(json!([4])), "200", "True"]),
         "attention batch=3 causal=1 heads=4 keys=200 queries=200 type=f32 width=64".to_owned()),
        ("aiter::gemm_a8w8", json!([[2, 8, 64], [32, 64]]), "gemm k=64 layout=nt m=16 n=32 type=f32".to_owned()),
        // 4 sequences of 160 tokens take 10 pages each, of the 128 that their table has room for.
        ("_C::paged_attention_v1", json!([[4, 32, 128], [4, 32, 128], pool, pool, indices(json!([4, 128])), "160"]),
         format!("unknown bytes={} type=f32", 4 * (2 * 4 * 32 * 128 + 2 * 40 * 8 * 128 * 16 + 4 * 128))),
        // The table gives no more than the queries take.
        ("_C::rotary_embedding", json!([indices(json!([16])), [16, 4096], [131072, 128]]),
         format!("unknown bytes={} type=f32", 4 * (16 + 16 * 4096 + 16 * 128))),
        // Every expert's weights are read.
        ("vllm::fused_experts", json!([[64, 512], [8, 2048, 512], indices(json!([64, 2]))]),
         format!("unknown bytes={} type=f32", 4 * (64 * 512 + 8 * 2048 * 512 + 64 * 2))),
        ("aten::_index_put_impl_", json!([[640000, 1024], "", [32, 1024]]),
         "elementwise function=copy inputs=1 n=32768 type=f32".to_owned()),
        ("aten::miopen_convolution_transpose", json!([[2, 16, 8, 8], [16, 4, 3, 3]]),
         "convolution channels=16 filters=4 groups=1 layout=nchw outputs=128 pixels=128 type=f32 window=9".to_owned()),
    ];
    let trace = (cases.iter()).fold(mi210(), |trace, (name, inputs, _)| {
        trace.call(&Call::new(name, inputs.clone()), &[10.0])
    });
    let output = answer(&trace, "predict");
    let found = Vec::from_iter(output["rows"].as_array().unwrap().iter().map(shape));
    assert_eq!(found, cases.map(|case| case.2));
}

#[test]
fn a_calls_kernels_add_up_to_it_whatever_their_times() {
    let trace = mi210()
        .call(&product(), &[100.0])
        .call(&product(), &[3.0, 900.0]);
    let output = answer(&trace, "validate");
    assert_eq!(column(&output, "measured_ns"), [100e3, 451.5e3, 451.5e3]);
    assert_eq!(
        column(&answer(&trace, "inspect"), "measured_ns"),
        [100e3, 3e3, 900e3]
    );
    let times = times(&output);
    assert!((times[0] - times[1] - times[2]).abs() <= 2.0, "{times:?}");
    assert_eq!(times[1], times[2]);
}

#[test]
fn an_unknown_operator_is_estimated_marked_and_named() {
    let trace = mi210().call(&product(), &[300.0]);
    let trace = trace.call(
        &Call::new("triton_poi_fused_0", json!([[1 << 28], [1 << 28]])),
        &[100.0],
    );
    let output = answer(&trace, "predict");
    let row = &output["rows"][1];
    // Two GiB, at most of the card's 1,638 GB/s.
    assert!(
        (1.3e6..1.8e6).contains(&number(&row["predicted_ns"])),
        "{row}"
    );
    assert!(row["unvalidated"].to_string().contains("tensors' bytes"));
    let warnings = output["warnings"].to_string();
    assert!(
        warnings.contains("25.0% of the recorded time") && warnings.contains("triton_poi_fused_0")
    );
}

#[test]
fn kernels_without_shapes_keep_their_rows_and_the_answer_says_what_it_covers() {
    // A graph is replayed within the product, and then a kernel is launched outside any operator.
    let trace = mi210()
        .call(&product(), &[60.0])
        .launch("hipGraphLaunch", 1, &[30.0]);
    let trace = trace.launch("hipLaunchKernel", 0, &[10.0]);
    for command in ["predict", "validate", "what-if --set cus=2x"] {
        let output = answer(&trace, command);
        let has_time = Vec::from_iter(column(&output, "predicted_ns").iter().map(Value::is_number));
        assert_eq!(has_time, [true, false, false], "{command}");
        let warnings = output["warnings"].to_string();
        assert!(
            warnings.contains("covers 60.0% of the recorded time"),
            "{warnings}"
        );
        assert!(warnings.contains("record_shapes=True"));
    }
    assert_eq!(answer(&trace, "predict")["summary"]["covered_share"], 0.6);
}

#[test]
fn what_if_scales_a_modelled_cards_time_and_predicts_afresh_for_another() {
    let [slow, fast] = [4000.0, 1000.0];
    let moved = |card: Trace, time| {
        times(&answer(
            &card.call(&product(), &[time]),
            "what-if --to mi100",
        ))[0]
    };
    assert!((moved(mi210(), slow) / moved(mi210(), fast) - 4.0).abs() < 1e-3);
    let h100 = || Trace::on("NVIDIA H100 80GB HBM3", 132, [9, 0]);
    let trace = h100().call(&product(), &[slow]);
    let afresh = times(&answer(&trace, "predict --device mi100"))[0];
    for time in [slow, fast] {
        assert!((moved(h100(), time) - afresh).abs() <= 1.0);
    }
    assert!((times(&answer(&trace, "what-if --device mi100"))[0] - afresh).abs() <= 1.0);
    let folder = Scratch::new();
    let file = folder.file("h100.json", trace.text());
    let shown = text(&["what-if", &file, "--to", "mi100", "--set", "cus=2x"]);
    assert!(text(&["what-if", &file, "--device", "mi100"]).contains("HBM3 → mi100"));
    assert!(
        shown.contains("recorded on NVIDIA H100") && shown.contains("4.000 ms →"),
        "{shown}"
    );
}

#[test]
fn without_kernels_each_innermost_operator_that_computes_is_a_row() {
    let square = json!([[64, 64]]);
    let of = |name| Call::new(name, square.clone());
    let trace = Trace::default()
        .operator(
            &Call::new("aten::linear", json!([[2048, 1024], [512, 1024]])),
            [0, 100],
        )
        .operator(&of("aten::t"), [1, 5])
        .operator(&product(), [10, 90])
        // The product's own copy is a part of it.
        .operator(&of("aten::copy_"), [20, 30])
        .operator(&of("aten::view"), [110, 111])
        .operator(&of("aten::softmax"), [120, 150])
        .operator(&of("aten::_softmax"), [121, 149])
        .operator(&of("aten::gelu"), [160, 170])
        .operator(&of("aten::native_batch_norm"), [180, 200])
        .operator(&of("aten::fill_"), [181, 182]);
    let output = answer(&trace, "predict --device mi210");
    assert_eq!(
        column(&output, "operator"),
        [
            "aten::mm",
            "aten::_softmax",
            "aten::gelu",
            "aten::native_batch_norm",
            "aten::fill_"
        ]
    );
    assert!(column(&output, "measured_ns").iter().all(Value::is_null));
    assert_eq!(
        times(&output)[0],
        times(&answer(&mi210().call(&product(), &[1.0]), "predict"))[0]
    );
}

#[test]
fn a_broken_or_absurd_shape_costs_only_its_own_row() {
    let inputs = [
        json!([[1_u64 << 62, 1_u64 << 62], [1_u64 << 62, 4]]),
        json!([[-4, 4], [4, 4]]),
        json!([[0, 4], [4, 0]]),
        json!([[], []]),
        json!([[4]]),
        json!([[["a"]], {"sizes": [2, 2], "strides": [1]}, "[9]"]),
    ];
    let names = [
        "aten::mm",
        "aten::add",
        "aten::_softmax",
        "aten::cat",
        "aten::copy_",
        "aten::sum",
        "aten::convolution",
        "aten::_flash_attention_forward",
        "aten::embedding",
        "other::op",
        "other::gemm",
        "other::attention",
        "aten::_grouped_mm",
        "aten::index_put_",
        "aten::cudnn_convolution_transpose",
    ];
    let calls = names
        .iter()
        .flat_map(|name| inputs.iter().map(|own| Call::new(name, own.clone())));
    let trace = calls.fold(mi210().call(&product(), &[1.0]), |trace, call| {
        trace.call(&call, &[1.0])
    });
    let times = column(&answer(&trace, "predict"), "predicted_ns");
    assert_eq!(times.len(), 1 + names.len() * inputs.len());
    assert!(times[0].is_number() && times[1].is_null());
}
