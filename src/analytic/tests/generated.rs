//! The analysis against the oracle, on generated kernels of each kind that shares lines.

use super::kinds::{self, Generated};
use super::*;
use crate::analytic::resolved::ResolvedDemand;
use crate::analytic::{CacheCounts, replay};
use crate::work::ReuseMethod;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseResult};
use std::cell::LazyCell;

/// The factor by which a count of one kind of kernel may be off the oracle's, either way.
fn agreement(kind: &str) -> f64 {
    let text = std::fs::read_to_string("validation/limits.toml").unwrap();
    let limits = &toml::from_str::<toml::Table>(&text).unwrap()["oracle"];
    (limits.get(kind).unwrap_or(&limits["counts"]).as_float()).unwrap()
}

/// At the edge of a cache's capacity, a count may instead be that of caches of up to this size.
const NEARBY: [&str; 2] = ["0.75x", "1.25x"];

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
        let mut device = match self {
            Self::OneXcd => device("mi210", &quartered.map(|key| (key, "0.25x"))),
            Self::FourXcds => device("mi300x", &four_xcds),
        };
        // The oracle writes a line back only as it leaves, and no workgroup catches up with another.
        device.set("l2.dirty_share", "1").unwrap();
        device.set("l2.drift", "1").unwrap();
        device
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

/// In the order of [`COUNTS`].
fn exact(kernel: &Generated, device: &Device) -> [f64; COUNTS.len()] {
    let exact = replayed(kernel, device);
    [
        exact.l1_read_requests as f64,
        exact.l2_requests as f64,
        exact.l2_misses as f64,
        exact.fetched.0,
        exact.written.0,
        exact.memory_read.0,
    ]
}

fn agrees(kernel: &Generated, card: Card, factor: f64) -> TestCaseResult {
    let (predicted, own) = (
        predicted(kernel, &card.device()),
        exact(kernel, &card.device()),
    );
    let nearby = LazyCell::new(|| {
        NEARBY.map(|size| {
            let mut device = card.device();
            device.set("l2.size_kib", size).unwrap();
            device.set("llc.size_mib", size).unwrap();
            exact(kernel, &device)
        })
    });
    for (at, name) in COUNTS.into_iter().enumerate() {
        let is_within =
            |most: f64, least: f64| (least / factor..=most * factor).contains(&predicted[at]);
        prop_assert!(
            is_within(own[at], own[at]) || is_within(nearby[0][at], nearby[1][at]),
            "{name} on {card:?}: {predicted:.0?}, and in the oracle {own:?}, for {kernel:?}"
        );
    }
    Ok(())
}

#[test]
fn a_small_launch_is_counted_as_the_oracle_does() {
    let body = "load a[i * i % 2003]; load a[2999 - i]; store b[xor(i, 77) * 3]";
    let arrays = "arrays = { a.element = 4, b.element = 8 }";
    let kernel = Generated(format!(
        "grid = 2048\nworkgroup = 64\nbody = '{body}'\n{arrays}"
    ));
    // Several XCDs also ask for the kernel's code and arguments.
    for (card, share) in [(Card::OneXcd, 0.002), (Card::FourXcds, 0.015)] {
        let device = card.device();
        let answer = predict(&demand(&kernel.0, &[], &device), &device, LaunchKind::Cold);
        assert_eq!(answer.unwrap().reuse_method, Some(ReuseMethod::Replay));
        for (predicted, exact) in predicted(&kernel, &device)
            .into_iter()
            .zip(exact(&kernel, &device))
        {
            assert!(
                (predicted / exact - 1.0).abs() < share,
                "{predicted} {exact}"
            );
        }
    }
}

#[test]
fn the_answer_says_whether_the_addresses_are_affine() {
    let device = device("mi210", &[]);
    for (index, method) in [
        ("i", ReuseMethod::Affine),
        ("xor(i, 131071)", ReuseMethod::Affine),
        ("(i + 1000) % 300007", ReuseMethod::Affine),
        (
            "blockIdx.x % 60 * 4096 + blockIdx.x / 60",
            ReuseMethod::Affine,
        ),
        ("i * i % 1000003", ReuseMethod::Shards),
    ] {
        let text = format!(
            "grid = 1048576\nworkgroup = 256\nbody = 'load a[{index}]'\narrays.a.element = 4"
        );
        let answer = predict(&demand(&text, &[], &device), &device, LaunchKind::Cold);
        assert_eq!(answer.unwrap().reuse_method, Some(method), "{index}");
    }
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
                    agrees(&kernel, card, agreement(stringify!($kind)))?;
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
