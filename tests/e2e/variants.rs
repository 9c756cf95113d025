//! Variants of a workload, as a tuner asks for them.

use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::study::Engine;

fn on_mi210() -> Options {
    Options::default().device(Device::shipped("mi210").unwrap())
}

fn time(workload: Workload) -> f64 {
    let (total, _) = workload.predict(Engine::Analytic).unwrap().total().unwrap();
    total.time.0
}

#[test]
fn a_variant_is_timed_alike_whatever_was_analysed_before() {
    let open = || Workload::open("strided-read", &on_mi210()).unwrap();
    let (shared, mut times) = (open(), Vec::new());
    for values in [
        [("stride", "512"), ("clock_mhz", "1700")],
        [("stride", "512"), ("clock_mhz", "400")],
        [("stride", "512"), ("l2.hash", "none")],
        [("stride", "3"), ("clock_mhz", "1700")],
    ] {
        let own = time(shared.at(values).unwrap());
        assert_eq!(own, time(open().at(values).unwrap()));
        assert!(!times.contains(&own), "{values:?}");
        times.push(own);
    }
}

#[test]
#[ignore = "needs clang-19"]
fn so_is_one_whose_macros_or_launch_differ() {
    let options = on_mi210().compiler("clang-19");
    let open = || Workload::open("examples/tune/transpose.toml", &options).unwrap();
    let (shared, mut times) = (open(), Vec::new());
    for values in [
        [("PAD", 0), ("n", 1024)],
        [("PAD", 1), ("n", 1024)],
        [("PAD", 1), ("n", 2048)],
    ] {
        let own = time(shared.at(values).unwrap());
        assert_eq!(own, time(open().at(values).unwrap()));
        assert!(!times.contains(&own), "{values:?}");
        times.push(own);
    }
}
