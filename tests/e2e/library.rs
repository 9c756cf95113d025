//! The typed library gives what the command line does.

use crate::support::json;
use serde::Serialize;
use wavecast::device::{Device, Override};
use wavecast::input::{Options, Workload};
use wavecast::study::{Axis, Change, Engine, Run, Sweep, Validation};

/// Through text, as the command's output goes, so that single-precision numbers read the same.
fn serialised(result: &impl Serialize) -> serde_json::Value {
    serde_json::from_str(&serde_json::to_string(result).unwrap()).unwrap()
}

#[track_caller]
fn assert_prints(result: &impl Serialize, command: &str) {
    assert_eq!(
        serialised(result),
        json(&command.split(' ').collect::<Vec<_>>())
    );
}

#[test]
fn results_serialise_as_the_command_prints_them() -> wavecast::Result<()> {
    let mi210 = Options::default().device(Device::shipped("mi210")?);
    let slower = mi210
        .clone()
        .apply("clock_mhz", 1000)
        .apply("cus", Override::Times(0.5));
    let forecast = Workload::open("copy", &slower)?
        .with_advice()
        .predict(Engine::Analytic)?;
    assert_prints(
        &forecast,
        "predict copy --device mi210 --set clock_mhz=1000 --set cus=0.5x",
    );

    let (row, whole) = (&forecast.rows[0], serialised(&forecast));
    let prediction = row.prediction.as_ref().unwrap();
    assert_eq!(serialised(row), whole["rows"][0]);
    for part in [
        serialised(prediction),
        serialised(&row.job.interval(prediction)),
    ] {
        let fields = part.as_object().unwrap().iter();
        for (field, value) in fields.filter(|(field, _)| *field != "warnings") {
            assert_eq!(*value, whole["rows"][0][field], "{field}");
        }
    }

    let sweep = Sweep::over([Axis::geometric("stride", 1.0..=8.0, 2.0)?])?;
    let result = sweep.run(Workload::open("copy", &mi210)?)?;
    assert_prints(&result, "sweep copy --device mi210 --vary stride=1..8*2");

    let run = Run::new(Workload::open("radixsort-gtx260", &Options::default())?)?;
    let answer = run.what_if(&Change::default().apply("cus", 30))?;
    assert_prints(&answer, "what-if radixsort-gtx260 --set cus=30");

    let validation = Validation::run(&["radixsort-gtx260"], &Options::default(), Engine::Analytic)?;
    assert_prints(&validation, "validate radixsort-gtx260");
    Ok(())
}

#[test]
fn a_typed_range_is_checked_like_a_written_one() {
    for axis in [
        Axis::stepped("n", 1.0..=8.0, 0.0),
        Axis::stepped("n", 1.0..=f64::NAN, 1.0),
        Axis::stepped("n", 0.0..=1e9, 1.0),
        Axis::geometric("n", 0.0..=8.0, 2.0),
        Axis::geometric("n", 1.0..=8.0, f64::INFINITY),
    ] {
        assert!(
            axis.unwrap_err()
                .to_string()
                .starts_with("the range of `n` ")
        );
    }
}
