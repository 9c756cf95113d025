//! The corrections that a mechanism has replaced. Only stored files may still give them.

/// Each retired key, and the one that does its work.
const RETIRED: [(&str, &str); 5] = [
    ("dram.stream_cost", "dram.row_cost_bytes"),
    ("dram.free_streams", "dram.row_bytes"),
    ("dram.isolated_cost", "dram.row_cost_bytes"),
    ("queueing.own_matrix_exponent", "matrix.overlap"),
    ("profile.l2_imbalance", "l1.tag_banks"),
];

pub(super) fn keys() -> impl Iterator<Item = &'static str> {
    RETIRED.into_iter().map(|(retired, _)| retired)
}

/// What has taken over from a key, if that is retired.
pub(super) fn successor(key: &str) -> Option<&'static str> {
    let found = RETIRED.into_iter().find(|&(retired, _)| retired == key);
    found.map(|(_, successor)| successor)
}
