//! Advice: following it gives the gain that it states, and leaves nothing of its kind.

use crate::support::{Scratch, column, number, run, text};
use serde_json::Value;

fn kinds(row: &Value) -> Vec<&str> {
    let advice = row["advice"].as_array().unwrap().iter();
    advice.map(|one| one["kind"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs clang-19"]
fn each_kind_gains_what_it_says_and_its_mended_twin_gets_none() {
    let [faulty, mended] = [0, 1].map(|mended| {
        run(&format!(
            "predict examples/tune/faults.toml --compiler clang-19 --param MENDED={mended}"
        ))
    });
    let source = include_str!("../../examples/tune/faults.hip");
    assert_eq!(column(&faulty, "kernel").len(), 8);
    for (before, after) in faulty["rows"]
        .as_array()
        .unwrap()
        .iter()
        .zip(mended["rows"].as_array().unwrap())
    {
        let (kind, _) = before["kernel"].as_str().unwrap().split_once('(').unwrap();
        let advice = &before["advice"][0];
        assert_eq!(
            (advice["kind"].as_str(), kinds(after)),
            (Some(kind), vec![]),
            "{before}"
        );
        let gain = number(&before["predicted_ns"]) / number(&after["predicted_ns"]);
        assert!(
            (number(&advice["speedup"]) / gain - 1.0).abs() < 0.25,
            "{advice} for {gain}"
        );
        if let Some(line) = advice["line"].as_u64() {
            let above: Vec<_> = source.lines().take(line as usize).collect();
            let function = above
                .iter()
                .rfind(|line| line.contains("__global__"))
                .unwrap();
            assert!(function.contains(kind), "{advice}");
        }
    }
}

#[test]
fn a_description_is_advised_by_its_line_and_only_beyond_the_noise() {
    let folder = Scratch::new();
    let predict = |work: u32| {
        let body =
            format!("\nload a[i]\nload b[16 * i]\nrepeat {work} {{ fma_f64 }}\nstore a[i]\n");
        let text = format!(
            "format = 1\ngrid = 10649600\nbody = '''{body}'''\narrays = {{ a.element = 8, b.element = 8 }}"
        );
        run(&format!(
            "predict {} --device mi210",
            folder.file("kernel.toml", text)
        ))["rows"][0]
            .take()
    };
    let bound = predict(1);
    assert_eq!(
        (kinds(&bound), &bound["advice"][0]["line"]),
        (vec!["uncoalesced"], &5.into())
    );
    assert_eq!(kinds(&predict(5000)), [""; 0]);
}

#[test]
fn assembly_is_advised_by_its_own_lines() {
    let launch = "predict examples/hip/transpose.s --device mi210 --set cus=26 --grid 4096,4096 --workgroup 32,32 --arg 2=4096";
    let advice = run(&format!("{launch} --kernel tiled<0>"))["rows"][0]["advice"][0].take();
    assert_eq!(advice["kind"], "bank_conflicts");
    let line = include_str!("../../examples/hip/transpose.s")
        .lines()
        .nth(number(&advice["line"]) as usize - 1);
    assert!(line.unwrap().contains("ds_read"), "{advice}");
    assert!(
        !kinds(&run(&format!("{launch} --kernel tiled<1>"))["rows"][0]).contains(&"bank_conflicts")
    );
}

#[test]
fn sound_kernels_and_dependent_loads_get_none() {
    for kernel in [
        "copy",
        "stream-triad",
        "laplacian",
        "pointer-chase",
        "copy --param n=1",
    ] {
        let row = run(&format!("predict {kernel} --device mi210"))["rows"][0].take();
        let kinds = kinds(&row);
        assert!(kinds.is_empty(), "{kernel}: {kinds:?}");
    }
    assert!(!text(&["predict", "radixsort-gtx260"]).contains("what would help"));
}

#[test]
fn regrouping_workgroups_by_die_gains_what_it_says_in_both_engines() {
    let folder = Scratch::new();
    let predict = |group: &str, flags: &str| {
        let body = format!(
            "let at = ({group}) * 256 + i % 256\nload a[at]; load a[at + 256]; load a[at + 512]\nstore b[at]"
        );
        let text = format!(
            "format = 1\ngrid = 33554432\nbody = '''{body}'''\narrays = {{ a.element = 8, b.element = 8 }}"
        );
        run(&format!("predict {} {flags}", folder.file("k.toml", text)))["rows"][0].take()
    };
    let (plain, regrouped) = ("i / 256", "i / 256 % 8 * 16384 + i / 256 / 8");
    let before = predict(plain, "--device mi300x");
    let advice = &before["advice"][0];
    assert!(
        advice["text"].to_string().contains("g % 8 * 16384 + g / 8"),
        "{before}"
    );
    for flags in ["--device mi300x", "--device mi300x --engine sim"] {
        let [before, after] = [plain, regrouped].map(|group| predict(group, flags));
        let gain = number(&before["predicted_ns"]) / number(&after["predicted_ns"]);
        assert!(
            (number(&advice["speedup"]) / gain - 1.0).abs() < 0.2,
            "{advice} for {gain}"
        );
    }
    assert_eq!(kinds(&predict(regrouped, "--device mi300x")), [""; 0]);
    assert_eq!(kinds(&predict(plain, "--device mi210")), [""; 0]);
}

const FLAG: &str = "--compiler-flag -munsafe-fp-atomics";

fn predict_on(device: &str, launch: &str) -> Value {
    run(&format!(
        "predict tests/fixtures/advice/{launch} --device {device}"
    ))["rows"][0]
        .take()
}

fn predict(launch: &str) -> Value {
    predict_on("mi210", launch)
}

/// The text of the advice of a kind, whose gain must be that of the `cured` kernel.
#[track_caller]
fn held_to_its_cure(row: &Value, kind: &str, cured: &Value) -> String {
    let mut all = row["advice"].as_array().unwrap().iter();
    let advice = (all.find(|one| one["kind"] == kind))
        .unwrap_or_else(|| panic!("no {kind} in {}", row["advice"]));
    let gain = number(&row["predicted_ns"]) / number(&cured["predicted_ns"]);
    assert!(
        (number(&advice["speedup"]) / gain - 1.0).abs() < 0.2,
        "{advice} for {gain}"
    );
    assert!(!kinds(cured).contains(&kind), "{}", cured["advice"]);
    advice["text"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs hipcc"]
fn the_flag_for_float_atomics_is_advised_where_it_gives_an_instruction() {
    let launch =
        |kernel| format!("one_atomic.hip --grid 4194304 --workgroup 256 --kernel {kernel}");
    for (device, kernel) in [
        ("mi210", "per_group"),
        ("mi210", "only_atomic"),
        ("mi100", "per_group"),
    ] {
        let [row, cured] =
            ["", FLAG].map(|flag| predict_on(device, &format!("{} {flag}", launch(kernel))));
        assert!(held_to_its_cure(&row, "float_atomics", &cured).contains("-munsafe-fp-atomics"));
    }
    assert_eq!(
        kinds(&predict_on("mi100", &launch("only_atomic"))),
        ["atomics"]
    );
    for kernel in ["largest(", "largest_double", "product"] {
        let row = predict(&format!(
            "swaps.hip --grid 262144 --workgroup 256 --kernel {kernel}"
        ));
        assert_eq!(kinds(&row), ["atomics"], "{kernel}");
    }
}

#[test]
#[ignore = "needs hipcc"]
fn gathering_floats_in_the_lds_is_priced_with_the_loops_that_remain() {
    for (device, flags) in [("mi210", ""), ("mi210", FLAG), ("mi100", "-D TYPE=double")] {
        let [row, cured] = [0, 1].map(|gathered| {
            let launch = "swaps.hip --kernel binned --grid 262144 --workgroup 256";
            predict_on(device, &format!("{launch} -D GATHERED={gathered} {flags}"))
        });
        let text = held_to_its_cure(&row, "atomics", &cured);
        assert_eq!(text.contains("compare-and-swap"), flags != FLAG, "{text}");
    }
}

#[test]
#[ignore = "needs hipcc"]
fn more_work_before_a_contended_atomic_takes_no_less_time() {
    let times = [1, 100, 4000].map(|reads| {
        let launch = "hot_word.hip --grid 262144 --workgroup 256";
        number(&predict(&format!("{launch} --arg n=262144*{reads}"))["predicted_ns"])
    });
    assert!(times.is_sorted(), "{times:?}");
}

#[test]
#[ignore = "needs hipcc"]
fn too_few_workgroups_are_named_whether_or_not_the_last_is_full() {
    for items in [784, 1024] {
        let launch = format!("few_groups.hip --workgroup 256 --arg items={items} --grid {items}");
        let row = predict(&format!("{launch} --kernel few --arg n=14976"));
        let cured = predict(&format!("{launch},208 --kernel split --arg part=72"));
        assert!(held_to_its_cure(&row, "tail", &cured).contains("over 832 workgroups"));
    }
    let summing = predict(&format!(
        "hot_word.hip --grid 1024 --workgroup 256 --arg n=1000000000 {FLAG}"
    ));
    assert!(
        summing["advice"].to_string().contains("no more atomics"),
        "{}",
        summing["advice"]
    );
}

#[test]
#[ignore = "needs hipcc"]
fn a_better_shape_is_named_unless_the_work_is_tied_to_the_present_one() {
    let launch = |kernel: &str, width: u32, shape: &str| {
        predict(&format!(
            "square_groups.hip --kernel {kernel} --grid {width},{width} --arg width={width} --workgroup {shape}"
        ))
    };
    for (kernel, width) in [("add", 1024), ("guarded", 2000)] {
        let row = launch(kernel, width, "16,16");
        let text = row["advice"][0]["text"].as_str().unwrap();
        let named = text
            .split("the shape ")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap();
        let cured = launch(kernel, width, named.trim_end_matches(['.', ',']));
        let text = held_to_its_cure(&row, "workgroup_shape", &cured);
        assert_eq!(text.contains("guard"), width == 2000, "{text}");
    }
    assert_eq!(kinds(&launch("turn", 1024, "16,16")), [""; 0]);
}

#[test]
#[ignore = "needs hipcc"]
fn loads_that_need_each_other_are_not_overlapped_and_a_store_in_the_way_is_named() {
    let launch = |flags: &str| {
        predict(&format!(
            "chains.hip --grid 26624 --workgroup 64 --arg width=26624 --arg rows=1024 --kernel {flags}"
        ))
    };
    let text = held_to_its_cure(
        &launch("aliased"),
        "loads_in_flight",
        &launch("aliased -D STEPS=4"),
    );
    assert!(
        text.contains("store on line 13") && text.contains("__restrict__"),
        "{text}"
    );
    assert!(kinds(&launch("recurrence --arg back=0")).contains(&"loads_in_flight"));
    for chain in [
        "recurrence --arg back=26624",
        "list",
        "indexes --assume addresses=contiguous",
    ] {
        assert_eq!(kinds(&launch(chain)), [""; 0], "{chain}");
    }
    let scan =
        "chains.hip --kernel scan --grid 1024 --workgroup 1024 --arg width=1024 --arg rows=1";
    assert_eq!(kinds(&predict(scan)), [""; 0]);
}
