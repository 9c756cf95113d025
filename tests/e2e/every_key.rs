//! A sweep shares analyses between its points, and must still give at each what a prediction alone does.

use wavecast::device::{Device, Value};
use wavecast::input::{Options, Workload};
use wavecast::study::{Axis, Engine, Sweep};

/// Small launches, which between them give each unit work.
const KERNELS: [(&str, &[(&str, &str)]); 4] = [
    (
        "tests/fixtures/every-key/every-unit.toml",
        &[("n", "16384")],
    ),
    ("tests/fixtures/every-key/gemm-lds.toml", &[("n", "128")]),
    ("l1-stride", &[("element", "16"), ("loads", "16")]),
    ("copy", &[("n", "1048576"), ("stride", "512")]),
];

/// Its own value between two others, as far as the device takes them.
fn values(device: &Device, key: &str, own: &Value) -> Vec<String> {
    let tried = match own {
        Value::Number(0.0) => vec!["0", "1", "64"],
        Value::Number(_) => vec!["0.5x", "1x", "2x"],
        _ => vec!["none", "xor", "0x1000:0x2000"],
    };
    let is_valid = |value: &&str| device.clone().set(key, value).is_ok();
    tried
        .into_iter()
        .filter(is_valid)
        .map(String::from)
        .collect()
}

#[test]
fn every_key_swept_in_either_order_gives_what_setting_it_does() {
    for (card, (kernel, params)) in ["mi210", "mi300x"]
        .into_iter()
        .flat_map(|card| KERNELS.map(|one| (card, one)))
    {
        let device = Device::shipped(card).unwrap();
        let options = (params.iter()).fold(
            Options::default().device(device.clone()),
            |options, (name, value)| options.param(name, value),
        );
        let workload = Workload::open(kernel, &options).unwrap();
        for parameter in device
            .parameters()
            .filter(|one| !one.key.starts_with("sim."))
        {
            let (key, mut values) = (
                parameter.key,
                values(&device, parameter.key, &parameter.value),
            );
            let time = |workload: Workload| {
                Some(
                    workload.predict(Engine::Analytic).unwrap().rows[0]
                        .prediction
                        .as_ref()?
                        .time,
                )
            };
            let alone = |value: &String| {
                time(Workload::open(kernel, &options.clone().set(key, value)).unwrap())
            };
            let mut wanted = Vec::from_iter(values.iter().map(alone));
            for _ in 0..2 {
                let points = Sweep::over([Axis::new(key, &values)])
                    .unwrap()
                    .run(workload.clone())
                    .unwrap()
                    .points;
                let swept = points
                    .iter()
                    .map(|point| Some(point.prediction.as_ref()?.time));
                assert_eq!(
                    Vec::from_iter(swept),
                    wanted,
                    "{kernel} on {card}: {key} = {values:?}"
                );
                let variants = values
                    .iter()
                    .map(|value| time(workload.at([(key, value)]).unwrap()));
                assert_eq!(
                    Vec::from_iter(variants),
                    wanted,
                    "{kernel} on {card}: {key} = {values:?}"
                );
                values.reverse();
                wanted.reverse();
            }
        }
    }
}
