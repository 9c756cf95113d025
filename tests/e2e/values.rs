//! A value is unknown only if it comes from memory that was not given, and then the guess shows.

use crate::support::{npy, number, run, text, words};
use serde_json::Value;

const MANY: &str = "--grid 4194304 --workgroup 256";

fn predict(launch: &str) -> Value {
    run(&format!(
        "predict tests/fixtures/values/{launch} --device mi210"
    ))
}

fn time(answer: &Value) -> f64 {
    number(&answer["rows"][0]["predicted_ns"])
}

fn fetched_mib(answer: &Value) -> f64 {
    number(&answer["rows"][0]["counters"]["FETCH_SIZE"]) / 1024.0
}

#[track_caller]
fn assert_within(found: f64, expected: f64, factor: f64) {
    assert!(
        (found / expected).ln().abs() < factor.ln(),
        "{found} is not near {expected}"
    );
}

/// Each launch takes about as long as the first, and rests on no guess.
#[track_caller]
fn assert_twins(launches: &[String], factor: f64) {
    let plain = time(&predict(&launches[0]));
    for launch in &launches[1..] {
        let answer = predict(launch);
        assert!(
            !answer["warnings"].to_string().contains("data"),
            "{launch}: {}",
            answer["warnings"]
        );
        assert!(
            (time(&answer) / plain).ln().abs() < factor.ln(),
            "{launch}: {} against {plain}",
            time(&answer)
        );
    }
}

fn kernels(launch: &str, names: &str) -> Vec<String> {
    Vec::from_iter(
        names
            .split(' ')
            .map(|name| format!("{launch} --kernel {name}")),
    )
}

#[test]
#[ignore = "needs clang-19"]
fn known_values_survive_halves_transcendentals_lanes_the_lds_and_checks() {
    let names = "plain through_a_half through_a_root through_dpp beside_data checked ordinary";
    assert_twins(&kernels(&format!("others.hip {MANY}"), names), 1.25);
    let drawn = predict(
        "others.hip --kernel persistent --grid 26624 --workgroup 256 --arg tiles=16384 --launch cold",
    );
    assert_within(fetched_mib(&drawn), 16.0, 1.05);
    for flags in [
        "march --arg end=1000.0 --arg dt=1.0 --grid 1048576",
        "rotate --arg width=2048 --arg c=1.0 --arg s=0.0 --grid 2048,2048",
    ] {
        let packed = format!("packed.hip --workgroup 256 --kernel {flags}");
        assert_twins(
            &[
                format!("{packed} --compiler-flag=-fno-slp-vectorize"),
                packed,
            ],
            // The packed loop of `march` has four vector instructions for the plain one's six.
            1.55,
        );
    }
    for flags in [
        "clamped --arg scale=0.00000005",
        "table --arg choice=0 --arg step=1",
        "triangle",
    ] {
        let answer = predict(&format!(
            "known-indexes.hip --grid 1048576 --workgroup 256 --kernel {flags}"
        ));
        assert_eq!(answer["warnings"].to_string(), "[]");
    }
}

#[test]
#[ignore = "needs hipcc"]
fn assertions_and_prints_are_not_taken() {
    assert_twins(
        &kernels(
            &format!("guard.hip {MANY}"),
            "plain with_assert with_printf one_line",
        ),
        1.2,
    );
}

#[test]
#[ignore = "needs hipcc"]
fn counts_and_tiles_are_known_through_the_lds_a_shuffle_a_stack_and_a_counter() {
    // A count that each lane holds takes two more vector instructions in each iteration.
    assert_twins(
        &kernels(
            &format!("lds_value.hip {MANY} --arg n=1000"),
            "direct through_lds through_shuffle",
        ),
        1.7,
    );
    assert_twins(
        &["direct_tile", "lds_tile", "ticket"].map(|file| format!("{file}.hip {MANY}")),
        1.15,
    );
    let stack = predict("private_stack.hip --grid 65536 --workgroup 128 --arg depth=6");
    assert!(!stack["warnings"].to_string().contains("data"));
    let queue = predict("queue.hip --grid 26624 --workgroup 256 --arg n=10000000 --launch cold");
    assert_within(fetched_mib(&queue), 4e7 / f64::from(1 << 20), 1.05);
}

#[test]
#[ignore = "needs hipcc"]
fn a_guess_that_matters_comes_first_and_the_interval_spans_it() {
    let rows = "rows.hip --grid 65536 --workgroup 256";
    let (guessed, long) = (
        predict(rows),
        predict(&format!("{rows} --assume trips=200")),
    );
    assert!(number(&guessed["rows"][0]["high_ns"]) > time(&long));
    assert_eq!(guessed["rows"][0]["advice"].to_string(), "[]");
    let shown = text(&words(&format!(
        "predict tests/fixtures/values/{rows} --device mi210"
    )));
    let first = shown.lines().next().unwrap();
    assert!(
        first.contains("depends on data") && first.contains("--arg 0=FILE.npy"),
        "{first}"
    );
    let settled = predict(&format!(
        "{rows} --assume trips=8 --assume addresses=random --assume branches=likely"
    ));
    assert!(settled["rows"][0]["depends_on_data"].is_null());

    let descent = predict("descend.hip --grid 65536 --workgroup 256 --arg depth=20 --launch cold");
    assert!(
        descent["warnings"]
            .to_string()
            .contains("addresses depend on loaded data")
    );
    assert!(fetched_mib(&descent) > 2.0, "{}", fetched_mib(&descent));
}

#[test]
#[ignore = "needs clang-19"]
fn a_tolerance_and_whatever_an_unknown_index_may_have_written_are_guesses() {
    for launch in kernels(
        &format!("others.hip {MANY}"),
        "tolerance high_bin private_bin",
    ) {
        let answer = predict(&launch);
        let (row, warnings) = (&answer["rows"][0], answer["warnings"].to_string());
        assert!(warnings.contains("a branch depends on loaded data"));
        assert!(number(&row["high_ns"]) > 1e6, "{launch}");
        // A private array's own traffic outweighs the loop that it guards.
        let matters = !launch.ends_with("private_bin");
        assert_eq!(row["depends_on_data"].is_string(), matters, "{launch}");
    }
}

#[test]
#[ignore = "needs clang-19"]
fn scalar_loads_move_bytes_and_shared_indexes_and_pointers_spread() {
    let pick = "uniform.hip --kernel pick --grid 1048576 --workgroup 64 --arg n=1024 --launch cold";
    for engine in ["analytic", "sim"] {
        assert_within(
            fetched_mib(&predict(&format!("{pick} --engine {engine}"))),
            1024.0,
            1.05,
        );
    }
    let chases = kernels(
        "uniform.hip --grid 1 --workgroup 1 --arg n=10000 --assume span=1073741824",
        "chase_group chase_lane",
    );
    assert_within(time(&predict(&chases[0])), time(&predict(&chases[1])), 1.3);
    let rows = predict("uniform.hip --kernel embed --grid 4194304 --workgroup 256");
    assert_within(fetched_mib(&rows), 64.0, 1.2);
    let batch =
        predict("uniform.hip --kernel batched --grid 262144,1024 --workgroup 256 --launch cold");
    assert_within(fetched_mib(&batch), 1024.0, 1.05);
}

#[test]
#[ignore = "needs clang-19"]
fn what_atomics_return_is_known_once_every_array_is_given() {
    let (folder, count) = (tempfile::tempdir().unwrap(), 16_384);
    let array = |name: &str, value: &dyn Fn(i32) -> i32| {
        let path = folder.path().join(format!("{name}.npy"));
        std::fs::write(
            &path,
            npy(
                "<i4",
                &format!("{count},"),
                (0..count).flat_map(|at| value(at).to_le_bytes()),
            ),
        )
        .unwrap();
        format!("--arg {name}={}", path.display())
    };
    let arrays = [
        array("bins", &|at| at / 256),
        array("next", &|bin| bin % 64 * 256),
        array("out", &|_| 0),
    ];
    let answer = predict(&format!(
        "others.hip --kernel sorted --grid {count} --workgroup 256 {}",
        arrays.join(" ")
    ));
    assert_eq!(answer["warnings"].to_string(), "[]");
    // Each wave fills four whole blocks.
    assert_eq!(
        number(&answer["rows"][0]["counters"]["TCP_TCC_WRITE_REQ_sum"]),
        f64::from(count / 16)
    );
}

#[test]
fn buffers_pauses_and_doubles_follow_the_hardware() {
    let listing = |file: &str, card: &str| {
        run(&format!("predict tests/fixtures/values/{file} --grid 64 --workgroup 64 --device {card} --listing"))["rows"].take()
    };
    for (file, field, expected) in [
        ("stride", "lanes", 16.0),
        ("soffset", "lanes", 16.0),
        ("lanes", "lines_touched", 64.0),
    ] {
        let rows = listing(&format!("buffer-{file}.s"), "mi300x");
        let load = rows
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row.to_string().contains("buffer_load"));
        assert_eq!(number(&load.unwrap()[field]), expected, "{file}");
    }
    let doubles = listing("doubles-gfx908.s", "mi100");
    assert!(
        doubles.as_array().unwrap()[..7]
            .iter()
            .all(|row| number(&row["cycles"]) == 8.0)
    );
    // A hundred times 127 × 64 clocks, at 1.7 GHz.
    for engine in ["analytic", "sim"] {
        assert_within(
            time(&predict(&format!(
                "sleep.s --grid 64 --workgroup 64 --engine {engine}"
            ))),
            478e3,
            1.05,
        );
    }
}
