//! The readers on real recordings, beside a plain reading of the same files.

use super::*;
use crate::device::Device;
use crate::trace::CounterPlan;
use std::path::{Path, PathBuf};

fn data(path: &str) -> PathBuf {
    let root = std::env::var_os("WAVECAST_DATA").expect("WAVECAST_DATA names the recordings");
    Path::new(&root).join(path)
}

fn recording(path: &str) -> Trace {
    Trace::read(data(path)).unwrap()
}

/// Checks the trace of an Omniperf folder against each cell of its joined file.
fn assert_matches_cells(trace: &Trace, joined: &Path) {
    let mut reader = csv::Reader::from_path(joined).unwrap();
    let header = reader.headers().unwrap().clone();
    let rows: Vec<_> = reader.records().map(|row| row.unwrap()).collect();
    assert_eq!(trace.dispatches.len(), rows.len());
    for (dispatch, row) in trace.dispatches.iter().zip(&rows) {
        let mut length = 0.0;
        for (name, cell) in header.iter().zip(row) {
            let number = cell.parse::<f64>().ok();
            match name {
                "KernelName" | "Kernel_Name" => {
                    assert_eq!(dispatch.kernel.as_deref(), Some(cell.trim()))
                }
                "gpu-id" | "GPU_ID" => assert_eq!(dispatch.gpu.as_deref(), Some(cell)),
                "grd" | "Grid_Size" => assert_eq!(dispatch.grid.map(|n| n as f64), number),
                "wgr" | "Workgroup_Size" => assert_eq!(dispatch.workgroup.map(f64::from), number),
                "BeginNs" | "Start_Timestamp" => length -= number.unwrap(),
                "EndNs" | "End_Timestamp" => length += number.unwrap(),
                _ if name.starts_with("SQ") || name.starts_with("TC") => {
                    assert_eq!(dispatch.counters.get(name), number, "{name}");
                }
                _ => {}
            }
        }
        // The plain reading rounds each timestamp to an `f64`.
        assert!((dispatch.measured.map_or(0.0, |time| time.0) - length).abs() <= 2.0);
    }
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn omniperf_folders_match_their_cells_and_raise_no_false_alarm() {
    let entries = ["workloads", "apps"].map(|kind| data(kind).read_dir().unwrap());
    let folders = entries
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let folders: Vec<_> = folders
        .filter(|path| path.join("pmc_perf.csv").exists())
        .collect();
    assert!(folders.len() >= 30);
    for path in folders {
        let trace = Trace::read(&path).unwrap();
        assert_matches_cells(&trace, &path.join("pmc_perf.csv"));
        let is_rounded = path.to_string_lossy().contains("vcopy-mi300");
        assert_warnings(&trace, if is_rounded { &["spreadsheet"] } else { &[] });
        assert!(trace.dispatches[0].card.cus.is_some());
    }
}

/// A path, its dispatches, the first one's time and number of counters, and the warnings.
type Sample = (
    &'static str,
    usize,
    Option<f64>,
    usize,
    &'static [&'static str],
);

#[rustfmt::skip]
const SAMPLES: &[Sample] = &[
    ("reference/vcopy-mi100-counters.csv", 3, Some(24480.0), 89, &[]),
    ("reference/vcopy-mi100-channels.txt", 1, Some(24960.0), 128, &["another run"]),
    ("reference/mixbench-mi210-timestamps.txt", 167, Some(239360.0), 0, &[]),
    ("reference/mixbench-mi100-times.txt", 167, Some(324797.0), 0, &["second time", "no kernel name"]),
    ("reference/radixsort-gtx260.csv", 48, Some(2598820.0), 16, &[]),
    ("apps/mi250-laplacian", 1004, Some(1087688.0), 5, &[]),
    ("apps/mi250-seismic", 1024, Some(11538752.0), 5, &[]),
    ("formats/rocprof-v1-derived", 1, None, 22, &[]),
    ("formats/rocprofv2", 3, Some(7731.0), 9, &[]),
    ("formats/rocprofv3-2025/kernel_trace.csv", 9, Some(12800.0), 0, &[]),
    ("formats/rocprofv3-2025/counter_collection.csv", 4, Some(52151.0), 1, &[]),
    ("formats/rocprofv3-counter-passes", 1, Some(361761.0), 22, &[]),
    ("formats/rocprofv3-rdna-trace", 1, Some(4513902.0), 0, &[]),
    ("formats/rocprof-compute-long", 1, Some(20320.0), 6, &[]),
    ("formats/rocprof-compute-mi350", 3, Some(21762.0), 1021, &[]),
    ("odd/l2-counters-only", 167, Some(239042.0), 46, &[]),
    ("odd/nameless-rows", 167, Some(324797.0), 0, &["no kernel names"]),
    ("odd/one-dispatch-filtered", 1, Some(241441.0), 999, &["filtered"]),
    ("odd/unjoined-passes", 1, Some(24960.0), 949, &[]),
    ("odd/passes-disagree", 242, Some(3411992.0), 978, &["different kernels", "198 dispatches"]),
    ("odd/passes-disagree/pmc_perf.csv", 242, Some(3411992.0), 978, &["fast clock", "slow clock"]),
];

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn each_layout_and_each_odd_folder_reads_rightly() {
    for &(path, dispatches, time, counters, warnings) in SAMPLES {
        let trace = recording(path);
        let recorded = trace.dispatches[0].counters.iter().count();
        let found = (trace.dispatches.len(), times(&trace)[0], recorded);
        assert_eq!(found, (dispatches, time, counters), "{path}");
        assert_warnings(&trace, warnings);
    }
    for path in [
        "odd/no-dispatches",
        "formats/rocprofv3-2025/rocpd-to-csv.csv",
    ] {
        let refusal = Trace::read(data(path)).unwrap_err();
        assert!(refusal.to_string().contains("no kernel dispatches"));
    }
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn real_cards_have_recorded_every_counter_in_the_plan() {
    for device in ["mi100", "mi210", "mi300a", "mi300x"] {
        let trace = recording(&format!("workloads/vcopy-{device}"));
        let plan = CounterPlan::new(&Device::shipped(device).unwrap());
        for name in plan.passes().flatten() {
            assert!(counter(&trace, name)[0].is_some(), "{name} on {device}");
        }
    }
}
