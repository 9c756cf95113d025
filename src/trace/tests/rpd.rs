//! rocmProfileData's databases.

use super::samples::*;
use super::*;
use crate::trace::LaunchLds;

const KERNELS: [&str; 6] = [
    "2 2 axpy(float*, int) 4096/256 5000",
    "2 4 product 16384/256 1500",
    "2 5 replayed ?/? 300",
    "2 6 replayed ?/? 200",
    "2 8 product ?/? 50",
    "3 4294967297 axpy(float*, int) 128/64 700",
];

#[test]
fn only_kernels_are_rows_and_their_calls_say_what_a_grid_counts() {
    for bytes in [database(RPD), gzip(database(RPD))] {
        let trace = read_folder(&[("trace.rpd", bytes)]);
        assert_eq!(outline(&trace), KERNELS);
        assert_warnings(&trace, &[]);
        let ranks = column(&trace, |dispatch| dispatch.rank.as_deref());
        assert_eq!(ranks, ["71", "71", "71", "71", "71", "72"].map(Some));
        assert_eq!(trace.dispatches[0].lds(), Some(LaunchLds::Dynamic(512)));
    }
}

#[test]
fn without_the_types_of_its_operations_their_names_tell() {
    let untyped = "UPDATE rocpd_op SET description_id = opType_id WHERE opType_id IN (3, 4, 5);
                   UPDATE rocpd_op SET opType_id = 1; DELETE FROM rocpd_api_ops WHERE op_id = 3;";
    assert_eq!(
        outline(&read(database(&format!("{RPD}{untyped}")))),
        KERNELS
    );
}

#[test]
fn without_the_names_of_its_calls_no_grid_is_known() {
    let script = include_str!("../../../tests/fixtures/files/rpd.sql");
    let expected = [
        "2 1 halve(float*, int) ?/256 12000",
        "2 2 halve(float*, int) ?/256 9000",
    ];
    assert_eq!(outline(&read(database(script))), expected);
}

#[test]
fn tables_that_rocpd_has_too_do_not_make_an_rpd_database() {
    let script = "CREATE TABLE rocpd_string (id, string); CREATE TABLE rocpd_metadata (tag, value);
                  CREATE TABLE kernels (name, start, end); INSERT INTO kernels VALUES ('k', 1, 5);";
    assert_eq!(outline(&read(database(script))), ["? ? k ?/? 4"]);
    let with_view = format!("{RPD} CREATE VIEW kernels AS SELECT * FROM rocpd_op;");
    assert_eq!(outline(&read(database(&with_view))), KERNELS);
}
