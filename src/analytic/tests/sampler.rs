//! The sampler's weights against the instructions that a whole wave executes.

use super::*;
use crate::work::Op;
use crate::work::sampler::{Plan, Sampler, Step};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// The weighted accesses of a wave with this body.
fn accesses(body: &str, plan: Plan<'_>, budget: u64) -> f64 {
    let text =
        format!("format = 1\ngrid = 64\nworkgroup = 64\nbody = '{body}'\narrays.a.element = 4");
    let description = Description::parse("test.toml", &text).unwrap();
    let program = description.bind(&[], device("mi210", &[]).arch()).unwrap();
    let (mut sampler, mut sum) = (Sampler::new(program.wave(0, 0), plan, budget), 0.0);
    while let Some(step) = sampler.next().unwrap() {
        if let Step::Op(Op::Access(_), weight) = step {
            sum += weight;
        }
    }
    sum
}

proptest! {
    #![proptest_config(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_plan_counts_a_rectangular_nest_exactly(outer in 1..3000u32, inner in 1..3000u32) {
        let body = format!("repeat {outer} as j {{ load a[j]; repeat {inner} as k {{ load a[j + k] }} }}");
        for (plan, budget) in [
            (Plan::FULL, u64::MAX),
            (Plan::FULL, 100),
            (Plan::BRIEF, u64::MAX),
            (Plan::Ends, u64::MAX),
            (Plan::At(&[]), u64::MAX),
            (Plan::Thinned(1000.0), u64::MAX),
        ] {
            assert_near(accesses(&body, plan, budget), f64::from(outer * (inner + 1)), 1e-9);
        }
    }

    #[test]
    fn a_stretch_counts_a_triangular_nest_and_a_guarded_loop(trips in 200..100_000u32, share in 1..10u32) {
        let (all, before) = (f64::from(trips), trips * share / 10);
        let nest = format!("repeat {trips} as j {{ repeat j + 1 as k {{ load a[k] }} }}");
        assert_near(accesses(&nest, Plan::FULL, u64::MAX), all * (all + 1.0) / 2.0, 0.05);
        let guarded = format!("repeat {trips} as k {{ if k < {before} {{ load a[k] }} }}");
        assert_near(accesses(&guarded, Plan::FULL, u64::MAX), before.into(), 1e-9);
    }
}
