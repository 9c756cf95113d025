use super::*;

/// A good dispatch, then one with these cells from `SQ_WAVES` on.
fn second_row(cells: &str) -> Trace {
    read(format!(
        "Index,KernelName,grd,wgr,vgpr,SQ_WAVES,GRBM_GUI_ACTIVE,DispatchNs,BeginNs,EndNs\n\
         0,k,4096,256,8,64,1500000,100,200,1000200\n1,k,4096,256,8,{cells}\n"
    ))
}

#[test]
fn suspect_rows_are_named_with_their_cause() {
    let cases = [
        (
            "64,1500000,1,1000200,200",
            None,
            "the end is before the begin",
        ),
        (
            "64,1500000,1,200,200",
            None,
            "a timestamp is zero, or the end equals the begin",
        ),
        ("64,1500000,1,200,", None, "the begin or the end is missing"),
        (
            "64,1500000,9000000,200,9500000",
            None,
            "the begin is long before the dispatch",
        ),
        (
            "64,1500000,9000000,200,1000200",
            Some(1e6),
            "the begin and end are long before",
        ),
        (
            "64,1500000,1,1.62068E+14,1.62069E+14",
            None,
            "the timestamps were rounded",
        ),
        (
            "64,1500000,1,162068000000000,162069000000000",
            None,
            "the timestamps were rounded",
        ),
        ("0,0,1,200,1000200", Some(1e6), "all counters are zero"),
        (
            "64,nan,1,200,1000200",
            Some(1e6),
            "a counter is not a finite number",
        ),
        (
            "64,9000000,1,200,1000200",
            Some(1e6),
            "the cycle count (GRBM_GUI_ACTIVE) contradicts",
        ),
        (
            "64,20000,1,200,1000200",
            Some(1e6),
            "the cycle count (GRBM_GUI_ACTIVE) contradicts",
        ),
        (
            "8,1500000,1,200,1000200",
            Some(1e6),
            "SQ_WAVES does not fit the grid",
        ),
    ];
    for (cells, time, cause) in cases {
        let trace = second_row(cells);
        assert_eq!(times(&trace), [Some(1e6), time], "{cells}");
        assert_warnings(&trace, &[&format!("dispatch 1 (line 3): {cause}")]);
    }
}

#[test]
fn sound_rows_raise_no_alarm() {
    // A short kernel under the profiler's overhead, and timestamps that pandas wrote in full.
    for cells in [
        "64,30000,1,200,2200",
        "64,1500000,1,1.62068000000001e+14,1.62068001000001e+14",
    ] {
        assert_warnings(&second_row(cells), &[]);
    }
}

#[test]
fn a_column_of_durations_outlives_rounded_timestamps() {
    let trace = read("Index,KernelName,BeginNs,EndNs,DurationNs\n0,k,2.0E+15,2.0E+15,4800\n");
    assert_eq!(times(&trace), [Some(4800.0)]);
}

#[test]
fn a_row_joined_from_different_kernels_is_named() {
    let trace = read("Index,KernelName,SQ_INSTS,KernelName_1,SQ_ITEMS\n0,a,1,a,1\n1,a,1,b,1\n");
    assert_warnings(
        &trace,
        &["dispatch 1 (line 3): the passes joined in this row"],
    );
}

#[test]
fn a_row_of_totals_is_named() {
    let trace = read("KernelName,DurationNs\na,1\nb,2\nTotal,3\n");
    assert_warnings(
        &trace,
        &["line 4: it is named like a spreadsheet's row of totals"],
    );
}

#[test]
fn many_rows_make_one_short_warning() {
    let rows: String = (0..1000).map(|id| format!("{},k,9,1\n", 2 * id)).collect();
    let trace = read(format!("Index,KernelName,BeginNs,EndNs\n{rows}"));
    assert_warnings(
        &trace,
        &["1000 dispatches (ids 0, 2, 4, 6, 8, 10, 12, 14, …; lines 2-1001)"],
    );
}
