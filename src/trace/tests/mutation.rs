//! Whatever is done to a file, the answer is a sound trace or an error that names the file.

use super::samples::*;
use super::*;
use crate::Arch;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let tables = TABLES
        .into_iter()
        .chain([V3_AGENTS, SYSINFO, INSPECTED, PRINTED])
        .map(Vec::from);
    tables.chain([rocpd(), database(RPD), gzip(V1)]).collect()
});

const INSERTS: &[&str] = &[
    "",
    "\"",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "`",
    "#",
    "-",
    ".",
    "0",
    "e",
    "e99",
    "e-99",
    "nan",
    "<",
    "é",
    "\0",
    "\u{feff}",
    "99999999999999999999",
    "18446744073709551615",
    "4294967295",
];

const NAMES: &[&str] = &[
    "pmc_perf.csv",
    "timestamps.csv",
    "sysinfo.csv",
    "1_agent_info.csv",
    "1_kernel_trace.csv",
    "1_counter_collection.csv",
    "pmc_1/a.csv.gz",
    "rank1/a.db",
];

/// Where to edit, how many bytes to take out, and what to put in their place.
type Edit = (Index, usize, Vec<u8>);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let insert = prop_oneof![
        8 => select(INSERTS).prop_map(Vec::from),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ];
    prop::collection::vec((any::<Index>(), 0..6_usize, insert), 1..4)
}

fn mutated(sample: Index, edits: Vec<Edit>) -> Vec<u8> {
    let mut bytes = sample.get(&SAMPLES).clone();
    let is_database = bytes.starts_with(b"SQLite");
    for (place, length, insert) in edits {
        let start = place.index(bytes.len());
        // A database whose pages have moved is refused before any of it is read.
        let length = if is_database { insert.len() } else { length };
        bytes.splice(start..bytes.len().min(start + length), insert);
    }
    bytes
}

fn assert_sound(outcome: Result<Trace>) {
    let trace = match outcome {
        Ok(trace) => trace,
        Err(refusal) => return assert!(matches!(refusal, crate::Error::File { .. }), "{refusal}"),
    };
    assert!(!trace.dispatches.is_empty());
    for dispatch in &trace.dispatches {
        assert!(
            dispatch
                .measured
                .is_none_or(|time| time.0 > 0.0 && time.0.is_finite())
        );
        assert!(dispatch.grid != Some(0) && dispatch.workgroup != Some(0));
        assert!(dispatch.counters.iter().all(|(_, value)| value.is_finite()));
        assert!(
            dispatch
                .resources(Arch::Gfx90a)
                .is_none_or(|held| held.sgprs <= 108)
        );
    }
}

#[test]
fn a_file_may_end_anywhere() {
    for sample in SAMPLES.iter() {
        for length in (0..sample.len()).step_by(sample.len().div_ceil(300)) {
            assert_sound(try_read(&sample[..length]));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_file_may_be_edited_anywhere(sample: Index, edits in edits()) {
        assert_sound(try_read(mutated(sample, edits)));
    }

    #[test]
    fn a_folder_may_hold_any_mix_of_edited_files(
        files in prop::collection::vec((select(NAMES), any::<Index>(), edits()), 2..5),
    ) {
        let file = |(name, sample, edits)| (name, mutated(sample, edits));
        let files: Vec<_> = files.into_iter().map(file).collect();
        assert_sound(Trace::read(folder(&files).path()));
    }
}
