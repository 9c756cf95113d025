//! The analysis against the oracle, on generated kernels of each kind that shares lines.

use super::kinds::{self, Generated};
use super::*;
use crate::analytic::resolved::ResolvedDemand;
use crate::analytic::{CacheCounts, replay};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseResult};

/// The factor by which a count may be off the oracle's, either way.
const AGREEMENT: f64 = 1.35;

/// The share of its compulsory misses that a launch may be said not to fetch.
const SHORTFALL: f64 = 0.05;

const COUNTS: [&str; 6] = [
    "L1 read requests",
    "L2 requests",
    "L2 misses",
    "bytes fetched",
    "bytes written",
    "bytes from memory",
];

/// Cards with 2 MiB of L2, which a launch can overflow and still be quick to replay.
#[derive(Debug, Clone, Copy)]
enum Card {
    /// A quarter of an MI210.
    OneXcd,
    /// An MI300X of 24 compute units.
    FourXcds,
}

impl Card {
    fn any() -> impl Strategy<Value = Self> {
        select(vec![Self::OneXcd, Self::FourXcds])
    }

    fn device(self) -> Device {
        let quartered = [
            "cus",
            "shader_engines",
            "l2.size_kib",
            "l2.channels",
            "dram.bandwidth_gbs",
        ];
        let four_xcds = [
            ("dies", "4"),
            ("cus", "24"),
            ("shader_engines", "4"),
            ("l2.size_kib", "2048"),
            ("l2.channels", "16"),
            ("llc.size_mib", "8"),
        ];
        match self {
            Self::OneXcd => device("mi210", &quartered.map(|key| (key, "0.25x"))),
            Self::FourXcds => device("mi300x", &four_xcds),
        }
    }
}

fn replayed(kernel: &Generated, device: &Device) -> CacheCounts {
    let description = Description::parse("test.toml", &format!("format = 1\n{}", kernel.0));
    let program = description.unwrap().bind(&[], device.arch()).unwrap();
    replay(&*program, device).unwrap()
}

/// In the order of [`COUNTS`].
fn predicted(kernel: &Generated, device: &Device) -> [f64; COUNTS.len()] {
    let demand = demand(&kernel.0, &[], device);
    let activity = predict(&demand, device, LaunchKind::Cold).unwrap().activity;
    let (l2, fabric) = (activity.l2.unwrap(), activity.dram.unwrap());
    let memory = ResolvedDemand::of(&demand, device, LaunchKind::Cold).memory;
    [
        activity.l1.unwrap().read_requests,
        l2.requests(),
        l2.misses,
        fabric.read.0,
        fabric.written.0,
        memory.dram.read.0,
    ]
}

fn agrees(kernel: &Generated, card: Card) -> TestCaseResult {
    let device = card.device();
    let (predicted, exact) = (predicted(kernel, &device), replayed(kernel, &device));
    let exact = [
        exact.l1_read_requests as f64,
        exact.l2_requests as f64,
        exact.l2_misses as f64,
        exact.fetched.0,
        exact.written.0,
        exact.memory_read.0,
    ];
    let mut table = format!("{:18} {:>12} {:>12}\n", "", "analysis", "oracle");
    let mut all_agree = true;
    for ((name, predicted), exact) in COUNTS.into_iter().zip(predicted).zip(exact) {
        let ratio = (predicted + 1.0) / (exact + 1.0);
        let agrees = (AGREEMENT.recip()..=AGREEMENT).contains(&ratio);
        let mark = if agrees { "" } else { "  off" };
        table += &format!("{name:18} {predicted:12.0} {exact:12.0} {ratio:6.2}{mark}\n");
        all_agree &= agrees;
    }
    prop_assert!(all_agree, "on {card:?}:{kernel:?}{table}");
    Ok(())
}

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        // Each step is a replay, and a smaller launch is no easier to read.
        max_shrink_iters: 0,
        ..Config::default()
    }
}

macro_rules! properties {
    ($($kind:ident),* $(,)?) => {
        proptest! {
            #![proptest_config(config(16))]
            $(
                #[test]
                fn $kind(kernel in kinds::$kind(), card in Card::any()) {
                    agrees(&kernel, card)?;
                }
            )*
        }

        fn any_kind() -> impl Strategy<Value = Generated> {
            prop::strategy::Union::new([$(kinds::$kind().boxed()),*])
        }
    };
}

properties! {
    mirrored,
    xor_paired,
    transposed,
    tiled,
    swizzled_in_groups,
    swizzled_diagonally,
    swizzled_by_xor,
    flattened,
    periodic,
    ragged,
    struct_loads,
    struct_stores,
    read_twice,
    stencil,
    triangular,
    hashed_gather,
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn a_cold_launch_fetches_what_it_reads(kernel in any_kind(), card in Card::any()) {
        let mut device = card.device();
        let [_, _, _, fetched, ..] = predicted(&kernel, &device);
        device.set("l2.size_kib", "64x").unwrap();
        let compulsory = replayed(&kernel, &device).fetched.0;
        prop_assert!(
            fetched >= (1.0 - SHORTFALL) * compulsory,
            "on {card:?}:{kernel:?}fetches {fetched:.0} bytes of the {compulsory} that it reads"
        );
    }
}
