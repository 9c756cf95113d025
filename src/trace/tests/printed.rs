//! The lines that rocprofv2 prints.

use super::samples::*;
use super::*;

const LINES: &str = include_str!("../../../tests/fixtures/files/rocprofv2-lines.txt");

#[test]
fn the_counters_may_be_on_the_line_of_their_dispatch() {
    let expected = [
        "2 0 halve(float*, int) (.kd) 1048576/256 12000 SQ_WAVES=16384",
        "2 1 halve(float*, int) (.kd) 1048576/256 9000 SQ_WAVES=16384",
    ];
    let forms = [
        LINES.to_owned(),
        LINES.trim_end().to_owned(),
        LINES.replace('\n', ""),
        LINES.replace('\n', "\r\n\r\n"),
        LINES.replace('"', ""),
        LINES.replace("Dispatch_ID", "[1,0]<stdout>:Dispatch_ID"),
        LINES.replace(", SQ_WAVES", "\nSQ_WAVES"),
        LINES.replace("16384.000000)", "16000), SQ_WAVES(384)"),
        "step (1), loss(2)\n".repeat(5000) + LINES,
    ];
    for text in forms {
        for trace in [read(&text), read_folder(&[("results_0.txt", &text)])] {
            assert_eq!(outline(&trace), expected, "{text}");
            assert_warnings(&trace, &[]);
        }
    }
}

#[test]
fn the_counters_may_be_below_it_among_the_output_of_the_program() {
    let expected = [
        r#"4 1 tag<"a">(int), f(x) 4096/256 5000 MyRatio=0.5 SQ_WAVES=64 TCC_HIT[0]=3"#,
        "4 2 fill 128/64 1500 SQ_WAVES=2",
    ];
    let trace = read(PRINTED);
    assert_eq!(outline(&trace), expected);
    let held = trace.dispatches[0].resources(crate::Arch::Gfx90a).unwrap();
    assert_eq!([held.vgprs, held.agprs, held.lds_bytes], [124, 4, 512]);
}

#[test]
fn rocprof_v1_has_four_times_in_one_field() {
    let text = "dispatch[0], gpu-id(1), pid(7), grd(128), wgr(64), vgpr(8), sgpr(24), fbar(0), \
                sig(0x0), kernel-name(\"fill.kd\"), time(900,1000,3500,4000)\n  SQ_WAVES (2)\n";
    assert_eq!(outline(&read(text)), ["1 0 fill.kd 128/64 2500 SQ_WAVES=2"]);
    let scratch = ("rpl_data_1/input0_results/0_results.txt", text);
    assert_eq!(times(&read_folder(&[scratch])), [Some(2500.0)]);
    let with_result = read_folder(&[scratch, ("results.csv", V1)]);
    assert_eq!(outline(&with_result), outline(&read(V1)));
}

#[test]
fn a_broken_line_is_refused() {
    let second = LINES.rfind("Dispatch_ID").unwrap();
    let times_end = LINES.rfind("), Correlation_ID").unwrap();
    for length in (second + "Dispatch_ID(".len()..=times_end).chain([LINES.len() - 9]) {
        assert_refused(&LINES[..length], ":2: ");
        assert_refused(&LINES[..length], "truncated");
    }
    assert_refused(
        PRINTED.replace("(2.000000)", "(2.0"),
        ":11: `SQ_WAVES (2.0`",
    );
    assert_refused(PRINTED.replace("(2.000000)", "(two)"), ":11: ");
    assert_refused(
        PRINTED.replace("grd(128)", "grd(-1)"),
        ":10: grd `-1` is negative",
    );
    assert_refused(
        "Record(1), Domain(HIP_API_DOMAIN), Function(hipMalloc), Begin(1), End(2)\n",
        "API calls",
    );
}
