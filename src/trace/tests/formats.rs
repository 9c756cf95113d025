use super::samples::*;
use super::*;
use crate::device::Card;
use crate::trace::ReadOptions;
use crate::{Arch, Resources};

fn held(trace: &Trace, arch: Arch) -> [u32; 4] {
    let Resources {
        vgprs,
        agprs,
        sgprs,
        lds_bytes,
    } = trace.dispatches[0].resources(arch).unwrap();
    [vgprs, agprs, sgprs, lds_bytes]
}

#[test]
fn rocprof_v1_keeps_timestamps_exact_past_an_f64() {
    let trace = read(V1);
    let expected = [
        "0 0 axpy<float, 2>(float*, int) 4096/256 5001 FETCH_SIZE=16.5 SQ_WAVES=64",
        "0 1 fill.kd 128/64 1503 FETCH_SIZE=0.25 SQ_WAVES=2",
    ];
    assert_eq!(outline(&trace), expected);
    assert_warnings(&trace, &[]);
    assert_eq!(
        times(&read(V1.replace("000101,", "000101.5,")))[0],
        Some(5000.5)
    );
}

#[test]
fn register_columns_follow_the_generation_and_the_architecture() {
    assert_eq!(held(&read(V1), Arch::Gfx908), [12, 0, 16, 512]);
    assert_eq!(held(&read(V1), Arch::Gfx90a), [24, 0, 16, 512]);
    assert_eq!(held(&read(V2), Arch::Gfx908), [124, 0, 32, 512]);
    assert_eq!(held(&read(V2), Arch::Gfx90a), [124, 4, 32, 512]);
}

#[test]
fn rocprof_v2_has_blank_lines_between_rows() {
    let expected = [
        "4 1 axpy(float*, int) (.kd) 4096/256 5000 SQ_WAVES=64",
        "4 2 fill (.kd) 128/64 1500 SQ_WAVES=2",
    ];
    assert_eq!(outline(&read(V2)), expected);
}

#[test]
fn rocprof_v3_lists_kernels_as_they_finish() {
    let trace = read(V3_KERNELS);
    let expected = [
        "Agent 2 2 fill 128/64 1500",
        "Agent 2 1 axpy(float*, int) 4096/256 5000",
    ];
    assert_eq!(outline(&trace), expected);
    assert_eq!(column(&trace, |d| Some(d.first)), [Some(false), Some(true)]);
}

#[test]
fn rocprof_v3_adds_up_the_instances_of_a_counter() {
    let expected = [
        "2 1 axpy(float*, int) 4096/256 ? SQ_WAVES=64 TCC_HIT_sum=7",
        "2 2 fill 128/64 ? SQ_WAVES=2",
    ];
    assert_eq!(outline(&read(V3_COUNTERS)), expected);
}

#[test]
fn a_long_file_of_several_runs_counts_each_event_once_and_takes_the_median_time() {
    let unlabelled = COMPUTE_LONG.replace("GUID", "Note");
    for text in [COMPUTE_LONG, &unlabelled] {
        let trace = read_folder(&[("pmc_perf.csv.gz", gzip(text))]);
        let expected = ["2 0 axpy 4096/256 5000 SQ_INSTS=9 SQ_WAVES=64 TCC_HIT=7"];
        assert_eq!(outline(&trace), expected);
        assert_warnings(&trace, &[]);
    }
}

#[test]
fn columns_that_a_join_repeated_are_read_once() {
    let trace = read(
        "Dispatch_ID,Kernel_Name,Grid_Size,SQ_WAVES,obj_1,SQ_WAVES_1,SQC_DCACHE_REQ_READ_1,MyRatio\n\
         0,k,4096.0,64.0,0x7f,65.0,5,0.5\n",
    );
    let expected = ["? 0 k 4096/? ? MyRatio=0.5 SQC_DCACHE_REQ_READ_1=5 SQ_WAVES=64"];
    assert_eq!(outline(&trace), expected);
}

#[test]
fn nvidia_logs_count_blocks_and_microseconds_and_hold_copies() {
    let opencl = read(OPENCL);
    assert_eq!(
        outline(&opencl),
        ["0 ? scan 4096/128 80736 instructions=700"]
    );
    let cuda = read(CUDA);
    let expected = [
        "1 ? _Z4scanPf 8192/256 12032 occupancy=0.75",
        "1 ? memcpy_kernel 32/32 2500 occupancy=0.031",
    ];
    assert_eq!(outline(&cuda), expected);
    assert_eq!(held(&cuda, Arch::Sm13), [10, 0, 0, 1072]);
    for trace in [opencl, cuda] {
        assert_eq!(
            trace.dispatches[0].card.product.as_deref(),
            Some("GeForce GTX 260")
        );
        assert_warnings(&trace, &[]);
    }
}

#[test]
fn rocpd_gives_each_gpu_its_card() {
    for bytes in [rocpd(), gzip(rocpd())] {
        let trace = read(bytes);
        let expected = [
            "2 1 axpy(float*, int) 4096/256 5001 SQ_WAVES=64",
            "3 2 fill 128/64 1503",
        ];
        assert_eq!(outline(&trace), expected);
        assert_eq!(held(&trace, Arch::Gfx942), [12, 4, 32, 512]);
        let [first, second] = [0, 1].map(|index| &*trace.dispatches[index].card);
        assert_eq!(
            *first,
            Card::new("AMD Instinct MI300X", "gfx942", Some(304))
        );
        assert_eq!(*second, Card::new("AMD Instinct MI210", "gfx90a", None));
    }
}

#[test]
fn the_file_beside_a_trace_names_its_card() {
    let card = |files: &[(&str, &str)]| {
        let trace = Trace::read(folder(files).path().join(files[0].0)).unwrap();
        Card::clone(&trace.dispatches[0].card)
    };
    let by_agent = card(&[
        ("7_kernel_trace.csv", V3_KERNELS),
        ("7_agent_info.csv", V3_AGENTS),
    ]);
    assert_eq!(
        by_agent,
        Card::new("AMD Instinct MI210", "gfx90a", Some(104))
    );
    let by_system = card(&[("pmc_perf.csv", V1), ("sysinfo.csv", SYSINFO)]);
    assert_eq!(by_system, Card::new("mi200", "gfx90a", Some(110)));
    assert!(card(&[("results.csv", V1)]).is_unknown());
}

#[test]
fn a_filtered_trace_has_no_first_dispatch() {
    let trace = read(V1.replace("\n0,", "\n5,").replace("\n1,", "\n9,"));
    assert!(trace.dispatches.iter().all(|dispatch| !dispatch.first));
}

#[test]
fn a_choice_of_counters_keeps_those_that_predictions_read() {
    let root = folder(&[(
        "a.csv",
        "Index,KernelName,SQ_INSTS,SQ_ITEMS,TD_TD_BUSY_sum\n0,k,1,2,3\n",
    )]);
    let options = ReadOptions::default().counters(|name| name.starts_with("TD_"));
    let trace = Trace::read_with(root.path(), &options).unwrap();
    assert_eq!(outline(&trace), ["? 0 k ?/? ? SQ_INSTS=1 TD_TD_BUSY_sum=3"]);
}

#[test]
fn other_files_are_refused_as_what_they_are() {
    assert_refused("", "the file is empty");
    assert_refused(V1.lines().next().unwrap(), "holds no kernel dispatches");
    assert_refused(
        "Domain,Function,Start_Timestamp,End_Timestamp\nHIP,f,1,2",
        "API calls",
    );
    assert_refused(
        "Kind,Direction,Start_Timestamp,End_Timestamp\nCOPY,H2D,1,2",
        "memory copies",
    );
    assert_refused("Name,Calls,TotalDurationNs\nk,1,2", "a summary by name");
    assert_refused(V3_AGENTS, "describes the machine");
    assert_refused(
        "device,kernel,n,time_ns\nmi100,copy,1,2",
        "a measurement table",
    );
    assert_refused("{\n  \"traceEvents\": [1, 2]\n}", "JSON");
    assert_refused(b"\x7fELF\xff\xfe\x00", "a compiled file");
    assert_refused(
        "method,gputime,cputime\nmethod=[ k ] gputime=[ 1.5 ]",
        "not CSV",
    );
}

#[test]
fn a_bad_row_is_refused_with_its_line() {
    assert_refused(
        V1.replace(",0x7f20", ""),
        ":3: the header on line 1 has 21 cells, but this row has 20",
    );
    assert_refused(
        V1.replace(",0x7f20", ",0,0"),
        ":3: the header on line 1 has 21 cells, but this row has 22",
    );
    assert_refused(V1.replace("int)\"", "int)"), ":2: a quote opens here");
    assert_refused(
        V1.replace(",128,", ",0,"),
        ":3: grd `0` cannot be the size of a launch",
    );
    assert_refused(V1.replace(",128,", ",-128,"), ":3: grd `-128` is negative");
    assert_refused(
        V1.replace(",128,", ",1e17,"),
        ":3: the grid is past the limit",
    );
    assert_refused(
        V1.replace("0x7f20,2,", "0x7f20,-2,"),
        ":3: SQ_WAVES `-2` is negative",
    );
    assert_refused(
        V1.replace("0.25", "about 1"),
        ":3: FETCH_SIZE `about 1` is not a number",
    );
    assert_refused(
        V3_COUNTERS.replace("9,2,", "9,,"),
        ":5: Dispatch_Id `` is empty",
    );
    assert_refused(
        OPENCL.replace(",48,13,,700", ""),
        ":5: the header on line 3",
    );
    assert_refused(&gzip(V1)[..100], "truncated");
}

#[test]
fn a_database_with_a_log_is_read_whole_and_nothing_is_left_beside_it() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("run #1?%.db");
    let dispatches = || crate::trace::Trace::read(&path).unwrap().dispatches.len();
    let writer = rusqlite::Connection::open(&path).unwrap();
    let script = "PRAGMA journal_mode = WAL; CREATE TABLE kernels(name, start, end);
                  INSERT INTO kernels VALUES ('a', 1, 5), ('b', 7, 9);";
    writer.execute_batch(script).unwrap();
    assert_eq!(dispatches(), 2, "while the rows are only in the log");
    drop(writer);
    assert_eq!(dispatches(), 2);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn copies_and_markers_are_no_kernels_but_a_kernel_may_be_named_like_one() {
    let header = "Dispatch_Id,Kernel_Name,Grid_Size,DurationNs";
    let rows = [
        "1,CopyHostToDevice,0,9",
        "2,Marker,,9",
        "3,Memcpy DtoD (Device -> Device),,9",
        "4,Marker,64,5",
        "5,CopyRowsToColumns,,6",
    ];
    let wide = read(format!("{header}\n{}\n", rows.join("\n")));
    let long = read(format!(
        "{header},Counter_Name,Counter_Value\n{},,\n",
        rows.join(",,\n")
    ));
    for trace in [wide, long] {
        let expected = ["? 4 Marker 64/? 5", "? 5 CopyRowsToColumns ?/? 6"];
        assert_eq!(outline(&trace), expected);
    }
}

#[test]
fn a_gzipped_database_may_be_in_wal_mode() {
    let mut bytes = rocpd();
    bytes[18..20].fill(2);
    assert_eq!(outline(&read(gzip(bytes))), outline(&read(rocpd())));
}
