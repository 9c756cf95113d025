//! The keys that others have replaced. Only stored files may still give them.

/// Each retired key, and the one that does its work.
const RETIRED: [(&str, &str); 7] = [
    ("dram.stream_cost", "dram.row_cost_bytes"),
    ("dram.free_streams", "dram.row_bytes"),
    ("dram.isolated_cost", "dram.row_cost_bytes"),
    ("queueing.own_matrix_exponent", "matrix.overlap"),
    ("sim.l1_requests", "l1.misses_in_flight"),
    ("sim.clock_response", "power.cap_w"),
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
