//! Mixes of workloads, in `what-if` and `sweep`.

use crate::support::{Scratch, column, number, profile, refusal, run, text, words};
use serde_json::{Value, json};

const WEIGHTS: [f64; 3] = [3.0, 1.0, 0.5];

/// A mix of two kernels and a profile beside it, and each of them as an input of its own.
fn mix(folder: &Scratch) -> (String, [String; 3]) {
    let recorded = folder.file("run.csv", profile(&[("a", 20_000), ("b", 25_000)]));
    let text = "format = 1\ndevice = 'mi210'\n\
        [[workload]]\ninput = 'copy'\nparams = { n = 16777216 }\nweight = 3\n\
        [[workload]]\nname = 'flops'\ninput = 'mixbench'\nparams.iterations = 256\ndevice = 'mi100'\n\
        [[workload]]\ninput = 'run.csv'\nweight = 0.5\n";
    let alone = [
        "copy --param n=16777216 --device mi210".to_owned(),
        "mixbench --param iterations=256 --device mi100".to_owned(),
        format!("{recorded} --device mi210"),
    ];
    (folder.file("mix.toml", text), alone)
}

fn mean(speedups: &[f64]) -> f64 {
    let weights = &WEIGHTS[..speedups.len()];
    let product: f64 = speedups
        .iter()
        .zip(weights)
        .map(|(own, weight)| own.powf(*weight))
        .product();
    product.powf(weights.iter().sum::<f64>().recip())
}

#[track_caller]
fn assert_near(found: &Value, wanted: f64) {
    assert!(
        (number(found) / wanted - 1.0).abs() < 1e-9,
        "{found} against {wanted}"
    );
}

#[test]
fn what_if_gives_each_workloads_speed_up_and_their_weighted_geometric_mean() {
    let folder = Scratch::new();
    let (mix, alone) = mix(&folder);
    for change in ["--set cus=1.5x --set dram.bandwidth_gbs=2x", "--to mi300x"] {
        let summary = |input: &str| run(&format!("what-if {input} {change}"))["summary"].take();
        let (whole, each) = (
            summary(&mix),
            alone
                .each_ref()
                .map(|input| number(&summary(input)["speedup"])),
        );
        for (at, name) in ["copy", "flops", "run.csv"].into_iter().enumerate() {
            let own = &whole["workloads"][at];
            assert_eq!(
                (&own["name"], number(&own["weight"])),
                (&json!(name), WEIGHTS[at])
            );
            assert_near(&own["speedup"], each[at]);
        }
        assert_near(&whole["speedup"], mean(&each));
        let best = &whole["ranking"][0];
        assert_near(
            &best["speedup"],
            mean(&[0, 1, 2].map(|at| number(&best["workloads"][at]))),
        );
    }
}

#[test]
fn a_sweep_gives_the_same_at_each_design() {
    let folder = Scratch::new();
    let (mix, alone) = mix(&folder);
    let vary = "--vary device=mi210,mi300x --vary clock_mhz=0.5x,1x";
    let whole = run(&format!("sweep {mix} {vary}"));
    let each = alone.map(|input| {
        let sum = |output: Value| {
            column(&output, "predicted_ns")
                .iter()
                .map(number)
                .sum::<f64>()
        };
        let today = sum(run(&format!("predict {input}")));
        let times = column(&run(&format!("sweep {input} {vary}")), "predicted_ns");
        Vec::from_iter(times.iter().map(|time| today / number(time)))
    });
    for (point, row) in whole["rows"].as_array().unwrap().iter().enumerate() {
        let wanted = each.each_ref().map(|own| own[point]);
        (0..3).for_each(|at| assert_near(&row["workloads"][at]["speedup"], wanted[at]));
        assert_near(&row["speedup"], mean(&wanted));
        assert_near(
            &row["energy_j"],
            number(&row["power_w"]) * number(&row["predicted_ns"]) * 1e-9,
        );
    }
    assert!(text(&words(&format!("sweep {mix} {vary} --csv"))).contains(",speedups.flops,"));
}

#[test]
fn a_profile_that_cannot_tell_says_so_and_is_left_out_of_the_mean() {
    let folder = Scratch::new();
    let (mix, _) = mix(&folder);
    let commands = [
        format!("what-if {mix} --set l2.size_kib=64x"),
        format!("sweep {mix} --vary l2.size_kib=64x"),
    ];
    for (command, place) in commands.iter().zip(["/summary", "/rows/0"]) {
        let output = run(command);
        let own = output.pointer(place).unwrap();
        let [copy, flops, recorded] = [0, 1, 2].map(|at| &own["workloads"][at]);
        assert!(number(&copy["speedup"]) > 1.5 && recorded["speedup"].is_null());
        assert!(
            recorded["left_out"]
                .as_str()
                .unwrap()
                .contains("no addresses")
        );
        assert_near(
            &own["speedup"],
            mean(&[copy, flops].map(|own| number(&own["speedup"]))),
        );
        assert_eq!(output["summary"]["left_out"], json!(["run.csv"]));
        assert!(text(&words(command)).contains("cannot tell"));
    }
    let ranking = run(&format!("what-if {mix}"))["summary"]["ranking"].take();
    let size = ranking
        .as_array()
        .unwrap()
        .iter()
        .find(|own| own["key"] == "l2.size_kib")
        .unwrap();
    assert!(size["workloads"][2].is_null() && size["speedup"].is_f64());
    assert_eq!(size["left_out"], json!(["run.csv"]));
}

#[test]
fn any_input_is_a_workload_and_a_mix_within_one_shares_its_weight() {
    let folder = Scratch::new();
    mix(&folder);
    let root = env!("CARGO_MANIFEST_DIR");
    let outer = format!(
        "\u{feff}format = 1\r\ndevice = 'mi210'\r\n[[workload]]\r\nname = 'site'\r\ninput = 'mix.toml'\r\nweight = 9\r\n\
         [[workload]]\ninput = 'copy'\n[[workload]]\ninput = 'copy'\nlaunch = 'cold'\n\
         [[workload]]\ninput = 'vcopy-mi100-counters'\n\
         [[workload]]\nname = 'file'\ninput = '{root}/tests/released/launches/transposes.toml'\n\
         [[workload]]\nname = 'compiled'\ninput = '{root}/tests/fixtures/uneven/uneven.s'\nkernel = 'collatz'\n\
         grid = 65536\nworkgroup = 256\nargs = {{ 2 = 100 }}\n"
    );
    let output = run(&format!(
        "what-if {} --set cus=2x",
        folder.file("outer.toml", outer)
    ));
    let workloads = output["summary"]["workloads"].as_array().unwrap();
    let names = [
        "site/copy",
        "site/flops",
        "site/run.csv",
        "copy",
        "copy (2)",
        "vcopy-mi100-counters",
        "file",
        "compiled",
    ];
    assert_eq!(
        Vec::from_iter(workloads.iter().map(|own| own["name"].clone())),
        names
    );
    [6.0, 2.0, 1.0, 1.0]
        .into_iter()
        .zip(workloads)
        .for_each(|(weight, own)| assert_near(&own["weight"], weight));
    assert!(workloads.iter().all(|own| own["speedup"].is_f64()));
    let rows = output["rows"].as_array().unwrap();
    let recorded = rows
        .iter()
        .find(|row| row["workload"] == "vcopy-mi100-counters")
        .unwrap();
    assert_eq!(recorded["baseline_device"], "mi100");
}

#[test]
fn a_bad_mix_is_refused_with_its_line() {
    let folder = Scratch::new();
    for (rest, flags, cause) in [
        (
            "input = 'copy'\nweight = 0",
            "",
            "bad.toml:3: `weight` must be from",
        ),
        (
            "input = 'copy'\nweight = nan",
            "",
            "bad.toml:3: `weight` must be from",
        ),
        (
            "input = 'copy'\nwieght = 2",
            "",
            "bad.toml:5: unknown field `wieght`",
        ),
        ("input = 'cpy'", "", "did you mean `copy`"),
        ("input = ''", "", "no such file"),
        ("name = 'a'", "", "missing field `input`"),
        ("input = 'bad.toml'", "", "does one hold itself"),
        ("input = 'copy'\ndevice = 'mi2100'", "", "bad.toml:3: "),
        ("input = 'copy'\nparams.m = 1", "", "`m`"),
        (
            "name = 'a'\ninput = 'copy'\n[[workload]]\nname = 'a'\ninput = 'fill'",
            "",
            "bad.toml:6: two workloads are named `a`",
        ),
        ("input = 'copy'", "--param n=1", "--param does not apply"),
        (
            "input = 'copy'",
            "--vary n=1,2",
            "is a mix, so only device keys",
        ),
    ] {
        let file = folder.file(
            "bad.toml",
            format!("format = 1\ndevice = 'mi210'\n[[workload]]\n{rest}\n"),
        );
        let command = if flags.contains("vary") {
            "sweep"
        } else {
            "what-if"
        };
        let message = refusal(&words(&format!("{command} {file} {flags}")));
        assert!(message.contains(cause), "{rest}: {message}");
    }
    let newer = folder.file("newer.toml", "format = 2\n[[workload]]\ninput = 'copy'");
    assert!(refusal(&["what-if", &newer]).contains("format 2"));
}

#[test]
fn a_workloads_name_stays_text() {
    let folder = Scratch::new();
    let file = folder.file(
        "m.toml",
        "format = 1\ndevice = 'mi210'\n[[workload]]\nname = \"<script>\\u001b[2J\"\ninput = 'copy'",
    );
    let page = folder.path("page.html");
    for command in ["what-if", "sweep --vary cus=60,120"] {
        let printed = text(&words(&format!("{command} {file} --report {page}")));
        let page = std::fs::read_to_string(&page).unwrap();
        assert!(
            page.contains("script")
                && !page.contains("<script")
                && !(page + &printed).contains('\u{1b}')
        );
    }
}

/// A mix of a copy, and of a profile of which one kernel needs matrix instructions that the MI100 lacks.
fn with_f64_matrices(folder: &Scratch) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    let text = format!(
        "format = 1\ndevice = 'mi210'\n[[workload]]\ninput = 'copy'\n\
         [[workload]]\nname = 'solver'\ninput = '{root}/tests/fixtures/invented-profile.csv'\n"
    );
    folder.file("matrices.toml", text)
}

#[test]
fn a_workload_of_which_one_kernel_cannot_launch_is_not_in_the_mean() {
    let folder = Scratch::new();
    let command = format!("what-if {} --to mi100", with_f64_matrices(&folder));
    let summary = run(&command)["summary"].take();
    assert_eq!(summary["left_out"], json!(["solver"]));
    assert_near(
        &summary["speedup"],
        number(&summary["workloads"][0]["speedup"]),
    );
    assert!(summary["ranking"][0]["workloads"][1].is_null());
    let table = text(&words(&command));
    assert!(table.contains("cannot launch") && !table.contains("cannot tell"));
}

#[test]
fn a_sweep_gives_times_where_todays_chip_has_no_prediction() {
    let folder = Scratch::new();
    let mix = with_f64_matrices(&folder);
    let command = format!("sweep {mix} --device mi100 --vary device=mi210,mi300x");
    let output = run(&command);
    assert!(
        output["warnings"][0]
            .as_str()
            .unwrap()
            .contains("no speed-ups")
    );
    assert!(column(&output, "speedup").iter().all(Value::is_null));
    let table = text(&words(&command));
    assert!(
        table.contains("solver") && !table.contains("speed-up"),
        "{table}"
    );
    assert!(
        refusal(&words(&format!("{command} --where speedup>1"))).contains("today's chip has no")
    );
}

#[test]
fn a_mix_within_one_keeps_its_device_and_no_two_whole_names_are_alike() {
    let folder = Scratch::new();
    folder.file(
        "inner.toml",
        "format = 1\ndevice = 'mi210'\n[[workload]]\ninput = 'copy'\n",
    );
    let outer = |own: &str, name: &str| {
        let text = format!(
            "format = 1\ndevice = 'mi300x'\n[[workload]]\nname = 'x'\ninput = 'inner.toml'\n{own}\n\
             [[workload]]\nname = '{name}'\ninput = 'copy'\n"
        );
        folder.file("outer.toml", text)
    };
    let devices = |mix: String, flag| column(&run(&format!("predict {mix} {flag}")), "device");
    assert_eq!(devices(outer("", "y"), ""), ["mi210", "mi300x"]);
    assert_eq!(
        devices(outer("device = 'mi100'", "y"), ""),
        ["mi100", "mi300x"]
    );
    assert_eq!(devices(outer("", "y"), "--device mi100"), ["mi100"; 2]);
    let twice = refusal(&words(&format!("what-if {}", outer("", "x/copy"))));
    assert!(twice.contains("two workloads are named `x/copy`"));

    let sweep = format!("sweep {} --vary cus=1x,2x", outer("", "y"));
    assert!(text(&words(&sweep)).contains("on mi210 and mi300x"));
    assert!(refusal(&words(&format!("{sweep} --cost cus"))).contains("differ in `cus`"));
}
