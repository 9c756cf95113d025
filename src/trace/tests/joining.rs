use super::samples::*;
use super::*;

/// A rocprof table from rows of `gpu kernel grid figure`. The figure is the counter, or else the time.
fn pass(counter: Option<&str>, rows: &[&str]) -> String {
    let figures = counter.unwrap_or("BeginNs,EndNs");
    let begin = if counter.is_some() { "" } else { "0," };
    let row = |(id, row): (usize, &&str)| {
        let (launch, figure) = row.rsplit_once(' ').unwrap();
        format!("{id},{},64,{begin}{figure}\n", launch.replace(' ', ","))
    };
    let rows: String = rows.iter().enumerate().map(row).collect();
    format!("Index,gpu-id,KernelName,grd,wgr,{figures}\n{rows}")
}

fn ranks(trace: &Trace) -> Vec<&str> {
    column(trace, |d| d.rank.as_deref())
        .into_iter()
        .flatten()
        .collect()
}

#[test]
fn passes_are_joined_by_kernel_size_and_occurrence() {
    let trace = read_folder(&[
        (
            "results.csv",
            pass(None, &["0 a 64 10", "0 b 64 20", "0 a 128 30", "0 a 64 40"]),
        ),
        (
            "data.csv",
            pass(
                Some("SQ_INSTS"),
                &["0 b.kd 64 2", "0 a 64 1", "0 a 64 4", "0 a 128 3"],
            ),
        ),
    ]);
    assert_eq!(counter(&trace, "SQ_INSTS"), [2.0, 1.0, 4.0, 3.0].map(Some));
    assert_eq!(times(&trace), [20.0, 10.0, 40.0, 30.0].map(Some));
    assert_warnings(&trace, &[]);
}

#[test]
fn a_kernel_of_one_pass_alone_gets_no_other_kernels_figures() {
    let trace = read_folder(&[
        (
            "pass_1.csv",
            pass(Some("SQ_INSTS"), &["0 a 64 1", "0 b 64 2"]),
        ),
        (
            "pass_2.csv",
            pass(Some("SQ_ITEMS"), &["0 c 64 3", "0 b 64 4"]),
        ),
    ]);
    let expected = [
        "0 0 a 64/64 ? SQ_INSTS=1",
        "0 1 b 64/64 ? SQ_INSTS=2 SQ_ITEMS=4",
        "0 0 c 64/64 ? SQ_ITEMS=3",
    ];
    assert_eq!(outline(&trace), expected);
    assert_warnings(&trace, &["the passes launched different kernels"]);
}

#[test]
fn gpus_stay_apart() {
    let trace = read_folder(&[
        (
            "counters.csv",
            pass(Some("SQ_INSTS"), &["0 a 64 1", "1 a 64 2"]),
        ),
        ("results.csv", pass(None, &["1 a 64 20", "0 a 64 10"])),
    ]);
    assert_eq!(
        outline(&trace),
        ["0 0 a 64/64 10 SQ_INSTS=1", "1 1 a 64/64 20 SQ_INSTS=2"]
    );
    assert!(trace.dispatches.iter().all(|dispatch| dispatch.first));
}

#[test]
fn a_timing_run_that_was_given_another_gpu_is_joined_with_a_warning() {
    let trace = read_folder(&[
        ("counters.csv", pass(Some("SQ_INSTS"), &["8 a 64 1"])),
        ("results.csv", pass(None, &["9 a 64 10"])),
    ]);
    assert_eq!(outline(&trace), ["8 0 a 64/64 10 SQ_INSTS=1"]);
    assert_warnings(&trace, &["on GPU 9"]);
}

#[test]
fn ranks_stay_apart_however_their_files_are_named() {
    let layouts = [
        (
            ["rank2/c.csv", "rank2/t.csv", "rank10/c.csv", "rank10/t.csv"],
            ["2", "10"],
        ),
        (["c_0.csv", "t_0.csv", "c_1.csv", "t_1.csv"], ["0", "1"]),
        (
            ["pmc_1/a/7.csv", "a/17.csv", "pmc_1/b/8.csv", "b/18.csv"],
            ["a", "b"],
        ),
        (
            [
                "pmc_1/n/71_c.csv",
                "n/81_t.csv",
                "pmc_1/n/72_c.csv",
                "n/82_t.csv",
            ],
            ["81", "82"],
        ),
    ];
    for (names, labels) in layouts {
        let trace = read_folder(&[
            (names[0], pass(Some("SQ_INSTS"), &["0 a 64 1"])),
            (names[1], pass(None, &["0 a 64 10"])),
            (names[2], pass(Some("SQ_INSTS"), &["0 a 64 2"])),
            (names[3], pass(None, &["0 a 64 20"])),
        ]);
        assert_eq!(
            outline(&trace),
            ["0 0 a 64/64 10 SQ_INSTS=1", "0 0 a 64/64 20 SQ_INSTS=2"]
        );
        assert_eq!(ranks(&trace), labels);
    }
}

#[test]
fn processes_in_one_file_are_ranks() {
    let trace = read(V1.replace("fill.kd,0,0,71", "fill.kd,0,0,72"));
    assert_eq!(ranks(&trace), ["71", "72"]);
}

#[test]
fn a_rocprof_v3_folder_is_one_run_whatever_else_it_holds() {
    let second_pass = V3_COUNTERS
        .replace("SQ_WAVES", "SQ_INSTS")
        .replace(",71,", ",72,");
    let trace = read_folder(&[
        ("node/70_kernel_trace.csv", V3_KERNELS),
        ("node/70_agent_info.csv", V3_AGENTS),
        (
            "node/70_kernel_stats.csv",
            "Name,Calls,TotalDurationNs\nfill,1,1500\n",
        ),
        (
            "node/70_memory_copy_trace.csv",
            "Kind,Direction,Start_Timestamp,End_Timestamp\nC,D,1,2\n",
        ),
        ("pmc_1/node/71_counter_collection.csv", V3_COUNTERS),
        ("pmc_2/node/72_counter_collection.csv", &second_pass),
        ("counters.txt", "pmc: SQ_WAVES TCC_HIT_sum\n"),
    ]);
    let expected = [
        "2 1 axpy(float*, int) 4096/256 5000 SQ_INSTS=64 SQ_WAVES=64 TCC_HIT_sum=7",
        "2 2 fill 128/64 1500 SQ_INSTS=2 SQ_WAVES=2",
    ];
    assert_eq!(outline(&trace), expected);
    assert_eq!(column(&trace, |d| d.card.cus), [Some(104); 2]);
    assert_warnings(&trace, &[]);
}

#[test]
fn a_file_and_its_gzipped_copy_are_one_run() {
    let trace = read_folder(&[("a.csv", V1.into()), ("a.csv.gz", gzip(V1))]);
    assert_eq!(outline(&trace), outline(&read(V1)));
}

const JOINED: &str = "Index,gpu-id,KernelName,grd,wgr,SQ_INSTS,BeginNs,EndNs\n";

#[test]
fn omniperfs_join_keeps_its_own_times() {
    let trace = read_folder(&[
        (
            "pmc_perf.csv",
            format!("{JOINED}0,0,a,64,64,1,0,1000.5\n1,0,b,64,64,2,0,2500\n"),
        ),
        (
            "timestamps.csv",
            pass(None, &["0 a 64 1001", "0 b 64 2000"]),
        ),
        (
            "pmc_perf_0.csv",
            pass(Some("SQ_INSTS"), &["0 a 64 1", "0 b 64 2"]),
        ),
        (
            "pmc_dispatch_info.csv",
            "Index,KernelName,gpu-id\n0,a,0\n".into(),
        ),
    ]);
    assert_eq!(times(&trace), [Some(1000.5), Some(2500.0)]);
    assert_warnings(&trace, &[]);
}

#[test]
fn a_time_that_omniperf_took_from_another_kernel_is_put_right() {
    let trace = read_folder(&[
        ("pmc_perf.csv", format!("{JOINED}2,0,b,64,64,1,0,1000\n")),
        (
            "timestamps.csv",
            pass(None, &["0 a 64 1000", "0 b 64 2000", "0 b 64 3000"]),
        ),
    ]);
    assert_eq!(outline(&trace), ["0 2 b 64/64 3000 SQ_INSTS=1"]);
    assert_warnings(
        &trace,
        &[
            "one was filtered",
            "dispatch 2 (line 2): the time here contradicts",
        ],
    );
}

#[test]
fn omniperfs_join_of_several_processes_is_not_doubled() {
    let trace = read_folder(&[
        (
            "pmc_perf.csv",
            pass(Some("SQ_INSTS"), &["0 a 64 1", "1 a 64 2"]),
        ),
        (
            "timestamps.csv",
            "Index,gpu-id,pid,KernelName,BeginNs,EndNs\n0,0,7,a,0,10\n1,1,8,a,0,20\n".into(),
        ),
    ]);
    assert_eq!(
        outline(&trace),
        ["0 0 a 64/64 10 SQ_INSTS=1", "1 1 a 64/64 20 SQ_INSTS=2"]
    );
    assert_warnings(&trace, &[]);
}

#[test]
fn rows_of_nothing_but_times_give_way_to_the_timing_run() {
    let trace = read_folder(&[
        ("pmc_perf.csv", format!("{JOINED},,,,,,0,10\n")),
        ("timestamps.csv", pass(None, &["0 a 64 10"])),
    ]);
    assert_eq!(outline(&trace), ["0 0 a 64/64 10"]);
    assert_warnings(&trace, &["no kernel names or counters"]);
}

#[test]
fn a_pass_that_holds_nothing_is_named() {
    let trace = read_folder(&[("a.csv", V1), ("b.csv", ""), ("c.csv", JOINED)]);
    assert_warnings(
        &trace,
        &["b.csv: the file is empty", "c.csv: has a header but no"],
    );
    let refusal = Trace::read(folder(&[("c.csv", JOINED)]).path()).unwrap_err();
    assert!(
        refusal
            .to_string()
            .contains("no kernel dispatches in this folder")
    );
}

#[test]
#[cfg(unix)]
fn a_linked_file_or_folder_counts_once_under_its_own_name() {
    use std::os::unix::fs::symlink;
    let root = folder(&[("run/results.csv", V1)]);
    let path = |name| root.path().join(name);
    symlink("results.csv", path("run/latest.csv")).unwrap();
    symlink("run", path("current")).unwrap();
    std::fs::hard_link(path("run/results.csv"), path("run/saved.csv")).unwrap();
    let trace = Trace::read(root.path()).unwrap();
    assert_eq!(outline(&trace), outline(&read(V1)));
    assert!(trace.dispatches[0].source.ends_with("run/results.csv"));
    assert_warnings(&trace, &[]);
}
