//! Binary files that are not read, alone and in folders.

use super::samples::*;
use super::*;

const PERFETTO: &[u8] = include_bytes!("../../../tests/fixtures/files/two-launches.pftrace");
const XPLANE: &[u8] = b"\x0a\x11\x08\x01\x12\x0d/device:GPU:0";

/// A name, the contents, and what the refusal says.
fn files() -> Vec<(&'static str, Vec<u8>, &'static str)> {
    let analysis = "CREATE TABLE compute_workload (id); CREATE TABLE compute_dispatch (id);";
    let tar = [&b"a.csv"[..], &[0; 252], b"ustar\0", V1.as_bytes()].concat();
    let noise = Vec::from_iter((0..2000_u32).map(|at| (at.wrapping_mul(2654435761) >> 24) as u8));
    vec![
        ("a.pftrace", PERFETTO.into(), "a Perfetto trace"),
        ("a.perfetto-trace.gz", gzip(PERFETTO), "a Perfetto trace"),
        ("host.xplane.pb", XPLANE.into(), "an XPlane trace"),
        ("a.db", database(analysis), "database of rocprof-compute"),
        ("a.db", database("CREATE TABLE A (x);"), "rocprof v1"),
        (
            "a.db",
            database("CREATE TABLE t (x);"),
            "an SQLite database",
        ),
        ("a.zip", b"PK\x03\x04\x14\0a.csv".into(), "a zip archive"),
        (
            "a.zip",
            b"PK\x03\x04\x14\0xl/workbook.xml".into(),
            "workbook",
        ),
        ("a.tar.gz", gzip(tar), "a tar archive"),
        ("a.zst", b"\x28\xb5\x2f\xfd\x04".into(), "zstd"),
        ("a.log", noise, "a binary file"),
    ]
}

#[test]
fn each_is_named_by_its_content() {
    for (_, bytes, cause) in files() {
        assert_refused(bytes, cause);
    }
    assert_refused(PERFETTO, "rocprofv3 --kernel-trace");
}

#[test]
fn a_folder_names_it_unless_a_trace_lies_beside_it() {
    for (name, bytes, cause) in files() {
        let refusal = Trace::read(folder(&[(name, &bytes)]).path()).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
        let trace = read_folder(&[(name, bytes), ("results.csv", V1.into())]);
        assert_eq!(outline(&trace), outline(&read(V1)));
        assert_warnings(&trace, &[]);
    }
    let summary = b"Name,Calls,TotalDurationNs\nk,1,2\n";
    let root = folder(&[("a_stats.csv", &summary[..]), ("b.pftrace", PERFETTO)]);
    let refusal = Trace::read(root.path()).unwrap_err();
    assert!(refusal.to_string().contains("Perfetto"), "{refusal}");
}
