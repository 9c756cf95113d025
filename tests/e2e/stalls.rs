//! The timing counters: where the waves' time goes, and how long requests take.

use crate::limits;
use crate::support::{Scratch, data, json, number, profile, run, text, with_counters, words};
use serde_json::Value;
use std::collections::BTreeMap;
use wavecast::input::{Options, Workload};
use wavecast::study::Engine;

const LIFETIMES: &str = "SQ_WAVE_CYCLES";
const STATES: [&str; 3] = ["SQ_ACTIVE_INST_ANY", "SQ_WAIT_ANY", "SQ_WAIT_INST_ANY"];
const READ_LATENCY: &str = "TCP_TCC_READ_REQ_LATENCY_sum";

fn first_row(command: &str) -> Value {
    run(command)["rows"][0].take()
}

fn shares(row: &Value) -> [f64; 3] {
    STATES.map(|state| number(&row["counters"][state]) / number(&row["counters"][LIFETIMES]))
}

#[test]
fn the_engines_count_a_wait_in_the_same_state() {
    for launch in [
        "mixbench --param iterations=0",
        "mixbench --param iterations=128",
        "copy --param n=4194304",
        "l1-tile",
        "transpose-padded --param n=1024",
        "pointer-chase --param steps=2000",
    ] {
        let [equations, simulated] = ["analytic", "sim"].map(|engine| {
            first_row(&format!(
                "predict {launch} --device mi210 --engine {engine}"
            ))
        });
        for row in [&equations, &simulated] {
            let stalls = row["stalls"].as_object().unwrap().values().map(number);
            assert!((stalls.sum::<f64>() - 1.0).abs() < 1e-9, "{launch}");
            assert!(
                (shares(row).iter().sum::<f64>() - 1.0).abs() < 1e-3,
                "{launch}"
            );
        }
        let (one, other) = (shares(&equations), shares(&simulated));
        let mut pairs = one.iter().zip(other);
        assert!(
            pairs.all(|(a, b)| (a - b).abs() < 0.2),
            "{launch}: {one:?} {other:?}"
        );
    }
}

#[test]
fn uneven_workgroups_live_about_as_long_as_in_the_simulator() {
    for name in ["power-law", "final-sum", "rare", "half", "tail"] {
        let [equations, simulated] = ["analytic", "sim"].map(|engine| {
            let file = format!("tests/fixtures/uneven/{name}.toml");
            first_row(&format!("predict {file} --device mi210 --engine {engine}"))["counters"]
                .take()
        });
        let ratio = number(&equations[LIFETIMES]) / number(&simulated[LIFETIMES]);
        let resident =
            4.0 * number(&equations[LIFETIMES]) / number(&equations["SQ_BUSY_CU_CYCLES"]);
        assert!(
            (0.75..1.25).contains(&ratio) && resident <= 32.0,
            "{name}: {ratio} {resident}"
        );
    }
}

#[test]
fn a_deeper_queue_turns_ready_waves_into_blocked_ones_and_leaves_the_time() {
    for engine in ["analytic", "sim"] {
        let [shallow, deep] = [0, 4096].map(|depth| {
            first_row(&format!(
                "predict mixbench --param iterations=0 --device mi210 --engine {engine} --set l1.queue_instructions={depth}"
            ))
        });
        assert_eq!(shallow["predicted_ns"], deep["predicted_ns"]);
        let [shallow, deep] = [shallow, deep].map(|row| number(&row["stalls"]["l1_busy"]));
        assert!(shallow > 0.5 && deep < 0.01, "{engine}: {shallow} {deep}");
    }
}

#[test]
fn saturated_memory_holds_as_many_requests_as_the_l1s_can_send() {
    for engine in ["analytic", "sim"] {
        let row = first_row(&format!(
            "predict mixbench --param iterations=0 --device mi210 --engine {engine} --set l1.misses_in_flight=100"
        ));
        let in_flight =
            number(&row["counters"][READ_LATENCY]) / number(&row["counters"]["SQ_BUSY_CU_CYCLES"]);
        assert!((90.0..110.0).contains(&in_flight), "{engine}: {in_flight}");
    }
}

#[test]
fn a_profile_gives_its_own_busiest_channel_to_every_command() {
    let folder = Scratch::new();
    let time = |command: &str, busiest: f64, total: f64| {
        let names = Vec::from_iter((0..32).map(|channel| format!("TCC_REQ[{channel}]")));
        let counts = names.iter().zip([busiest].into_iter().chain([1e3; 31]));
        let mut columns = Vec::from_iter(counts.map(|(name, count)| (&**name, vec![count])));
        columns.push(("TCC_REQ_sum", vec![total]));
        let file = folder.file("a.csv", with_counters(&profile(&[("a", 20_000)]), &columns));
        number(&first_row(&format!("{command} {file} --device mi210"))["predicted_ns"])
    };
    assert!(time("predict", 31e3, 62e3) > 3.0 * time("predict", 1e3, 62e3));
    assert_eq!(time("predict", 31e3, 62e3), time("validate", 31e3, 62e3));
    // Channels that do not add up to the total are not believed.
    assert_eq!(time("predict", 1e19, 62e3), time("predict", 1e3, 62e3));
}

#[test]
fn predict_shows_the_recorded_shares_and_does_not_read_them() {
    let folder = Scratch::new();
    let file = |kernels: &[(&str, u64)], blocked: f64| {
        let columns = [("SQ_WAIT_ANY", vec![blocked * 2e7; 2])];
        folder.file("a.csv", with_counters(&profile(kernels), &columns))
    };
    for kernels in [&[("a", 20_000)][..], &[("a", 20_000), ("b", 20_000)]] {
        let command = format!("predict {} --device mi210", file(kernels, 0.613));
        assert!(text(&words(&command)).contains("61.3%"));
        let mut row = first_row(&command);
        assert_eq!(row["measured_stalls"]["blocked"], 0.613);
        file(kernels, 0.1);
        row["measured_stalls"]["blocked"] = 0.1.into();
        assert_eq!(row, first_row(&command));
    }
}

#[test]
fn a_profile_of_an_mi300_lacks_the_cost_of_events() {
    let folder = Scratch::new();
    let file = folder.file("a.csv", profile(&[("a", 20_000)]));
    let gain = |input: &str| {
        let [with, without] = [0, 1000].map(|events| {
            number(
                &first_row(&format!(
                    "predict {input} --device mi300x --set launch.events_ns={events}"
                ))["predicted_ns"],
            )
        });
        (with - without).round()
    };
    assert_eq!([gain(&file), gain("copy")], [1000.0, 0.0]);
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn slow_instructions_on_a_gfx908_are_matrix_work_only_in_a_tiled_loop() {
    let causes = |input: &str| {
        let rows = json(&["predict", &data(input)])["rows"].take();
        let causes = rows
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["uncertainties"].to_string());
        causes.collect::<String>()
    };
    assert!(causes("apps/mi100-splitk-1").contains("matrix instructions"));
    assert!(!causes("workloads/mixbench-mi100").contains("matrix instructions"));
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn recorded_lifetimes_calibrate_a_key_that_no_time_depends_on() {
    let input = data("workloads/mixbench-mi210");
    let fitted = [0.1, 0.9].map(|start| {
        let key = "queueing.unstarted_share";
        let output = run(&format!(
            "calibrate {input} --fit {key} --set {key}={start} --quick"
        ));
        number(&output["summary"]["parameters"][0]["value"])
    });
    assert!(
        fitted.iter().all(|share| (0.15..0.3).contains(share)),
        "{fitted:?}"
    );
}

/// For each kernel and grid of 20 µs or more, the errors of its dispatch of median time.
fn errors(input: &str) -> Vec<BTreeMap<&'static str, f64>> {
    let workload = Workload::open(input, &Options::default().reading(Default::default())).unwrap();
    let forecast = workload.predict(Engine::Analytic).unwrap();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in forecast
        .rows
        .iter()
        .filter(|row| row.job.measured.is_some())
    {
        let dispatch = row.job.recorded.as_ref().unwrap();
        groups
            .entry((dispatch.kernel.clone(), dispatch.grid))
            .or_default()
            .push(row);
    }
    let medians = groups.into_values().map(|mut rows| {
        rows.sort_by_key(|row| row.job.measured.unwrap().0 as u64);
        rows[rows.len() / 2]
    });
    let long = medians.filter(|row| row.job.measured.unwrap().0 >= 20e3);
    Vec::from_iter(long.map(|row| {
        let recorded = &row.job.recorded.as_ref().unwrap().counters;
        let predicted = row.prediction.as_ref().unwrap().counters(&row.job.device);
        let both = |name: &str| [predicted[name], recorded.get(name).unwrap()];
        let lifetimes = both(LIFETIMES);
        let points = |name| {
            (
                name,
                both(name)[0] / lifetimes[0] - both(name)[1] / lifetimes[1],
            )
        };
        let counted = [
            LIFETIMES,
            READ_LATENCY,
            "TCC_EA_RDREQ_LEVEL_sum",
            "TA_TA_BUSY_sum",
            "TD_TD_BUSY_sum",
            "TCC_BUSY_sum",
        ];
        let relative = (counted.into_iter().filter(|name| both(name)[1] > 0.0))
            .map(|name| (name, both(name)[0] / both(name)[1] - 1.0));
        let all = relative.chain(STATES.map(points));
        all.map(|(name, error)| (name, 100.0 * error.abs()))
            .collect()
    }))
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_recorded_timing_counters_are_within_their_limits() {
    let mut figures = Vec::new();
    for card in ["mi100", "mi210"] {
        let folders = std::fs::read_dir(data("apps"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let programs = folders.map(|path| path.to_str().unwrap().to_owned());
        let own = programs.filter(|path| path.contains(&format!("apps/{card}-")));
        let inputs = own.chain([data(&format!("workloads/mixbench-{card}"))]);
        let mut by_counter = BTreeMap::<_, Vec<f64>>::new();
        for (name, error) in inputs.flat_map(|input| errors(&input)).flatten() {
            by_counter.entry(name).or_default().push(error);
        }
        figures.extend(by_counter.into_iter().map(|(name, errors)| {
            (
                format!("{name} on {card}"),
                errors.iter().sum::<f64>() / errors.len() as f64,
            )
        }));
    }
    assert_eq!(figures.len(), 18);
    limits::check("timing_counters", figures);
}
