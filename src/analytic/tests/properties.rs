use super::*;
use crate::analytic::time;
use crate::prediction::Unit;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

/// A strided copy on some device, launched in some way.
#[derive(Debug)]
struct Case {
    device: Device,
    params: [(&'static str, u64); 4],
    kind: LaunchKind,
}

fn cases() -> impl Strategy<Value = Case> {
    let devices = (
        select(vec!["mi100", "mi210", "mi300x"]),
        select(vec!["none", "xor"]),
        1..12u32,
    );
    let sizes = (
        4.0..26.0f64,
        0.0..10.0f64,
        select(vec![1, 4, 8, 16]),
        1..=1024u64,
    );
    let kinds = select(vec![LaunchKind::Cold, LaunchKind::Warm, LaunchKind::Queued]);
    (devices, sizes, kinds).prop_map(
        |((name, hash, eighths), (n, stride, element, workgroup), kind)| Case {
            device: device(
                name,
                &[
                    ("l2.hash", hash),
                    ("l2.channels", &(8 * eighths).to_string()),
                ],
            ),
            params: [
                ("n", n.exp2() as u64),
                ("stride", stride.exp2() as u64),
                ("element", element),
                ("workgroup", workgroup),
            ],
            kind,
        },
    )
}

impl Case {
    fn run(&self) -> Prediction {
        run("copy", &self.params, &self.device, self.kind)
    }
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn bytes_moved_cover_the_bytes_touched_less_the_cache(case in cases()) {
        let [(_, n), _, (_, element), _] = case.params;
        let touched = (2 * n * element) as f64;
        // The L2 may hold data from the launch before, and keep written data past this one.
        let cached = if case.kind == LaunchKind::Cold { 0.0 } else { case.device.l2.size.0 };
        prop_assert!(case.run().moved_bytes().unwrap().0 >= 0.999 * touched - cached);
    }

    #[test]
    fn channels_add_up_to_the_total(case in cases()) {
        let counters = case.run().counters(&case.device);
        let mut compared = 0;
        for (name, total) in &counters {
            let event = format!("{}[", name.trim_end_matches("_sum"));
            let channels: Vec<_> = counters.iter().filter(|(name, _)| name.starts_with(&event)).collect();
            if !channels.is_empty() {
                prop_assert_eq!(channels.len() as u32, case.device.l2.channels);
                prop_assert_eq!(channels.iter().map(|(_, count)| **count).sum::<f64>(), *total);
                compared += 1;
            }
        }
        prop_assert_eq!(compared, 3);
    }

    #[test]
    fn no_unit_exceeds_its_peak(case in cases()) {
        let answer = case.run();
        for &unit in Unit::RATED {
            prop_assert!((0.0..=1.0).contains(&answer.utilisation.of(unit).unwrap()), "{unit}");
        }
        let peak = case.device.dram.bandwidth.max(case.device.llc.bandwidth);
        prop_assert!(answer.moved_bytes().unwrap() / answer.time <= peak);
    }

    #[test]
    fn more_bandwidth_never_slows_a_kernel(case in cases(), factor in 1.0..8.0f64) {
        let demand = demand("copy", &case.params, &case.device);
        let mut faster = case.device.clone();
        faster.set("dram.bandwidth_gbs", &format!("{factor}x")).unwrap();
        let speedup = time(&demand, &case.device, case.kind).unwrap() / time(&demand, &faster, case.kind).unwrap();
        prop_assert!((1.0 - 1e-12..=factor).contains(&speedup), "{speedup}");
    }
}
