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
