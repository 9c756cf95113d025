//! Corrections that a mechanism has taken over from. Stored files and scripts may still give them.

use super::{Device, KEYS, Key, Role};

/// The keys that do their work now.
const SUCCESSORS: [&str; 7] = [
    "l1.misses_in_flight",
    "l2.merge_cycles",
    "dram.row_bytes",
    "dram.row_cost_bytes",
    "dram.bank_cost_bytes",
    "dram.bank_span_kib",
    "dram.merge_cost_bytes",
];

impl Device {
    fn retired_keys(&self) -> impl Iterator<Item = &'static Key> {
        let keys = if self.retired == Default::default() {
            &[]
        } else {
            KEYS
        };
        let given = |key: &&Key| key.role == Role::Retired && self.number(key.name) != Some(0.0);
        keys.iter().filter(given)
    }

    /// A warning for each retired key that it gives.
    pub(crate) fn retirements(&self) -> impl Iterator<Item = String> {
        self.retired_keys().map(|key| {
            let meaning = key.meaning.trim_end_matches('.').replacen("Has", "has", 1);
            format!("`{}` {meaning}", key.name)
        })
    }

    /// The shipped device from which a file of an earlier release takes a key that it lacks.
    pub(super) fn donor_of(&self, key: &Key) -> Option<&'static Self> {
        let is_owed = SUCCESSORS.contains(&key.name) && self.retired_keys().next().is_some();
        let shipped = if is_owed { Self::all_shipped() } else { &[] };
        shipped.iter().find(|other| other.arch == self.arch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_file_of_an_earlier_release_gets_the_mechanisms_for_its_corrections() {
        let device = Device::load("tests/released/devices/mi100.toml").unwrap();
        let shipped = Device::shipped("mi100").unwrap();
        for key in SUCCESSORS {
            assert_eq!(device.number(key), shipped.number(key), "{key}");
        }
        let warning = "`dram.stream_cost` has no effect: `dram.row_cost_bytes` has taken over";
        assert_eq!(device.retirements().next().unwrap(), warning);
        assert_eq!(shipped.retirements().count(), 0);
    }
}
