//! The migration of stored device files that give a [retired](super::retired) key, or lack newer ones.
//!
//! A retired key is dropped as the file is read, so no device ever holds it.

use super::sources::{Provenance, Source};
use super::{Device, KEYS, Key, Role, Value};
use std::collections::BTreeSet;

/// The keys of the mechanisms that took over, which work only together.
const MECHANISMS: [&str; 8] = [
    "l1.misses_in_flight",
    "l1.queue_instructions",
    "l2.merge_cycles",
    "dram.row_bytes",
    "dram.row_cost_bytes",
    "dram.bank_cost_bytes",
    "dram.bank_span_kib",
    "dram.merge_cost_bytes",
];

/// Takes what a file gives a retired key, after it has `given` some others.
pub(super) fn migrate(
    device: &mut Device,
    key: &str,
    value: f64,
    given: &BTreeSet<String>,
) -> Result<(), String> {
    const QUEUE: &str = "l1.misses_in_flight";
    match key {
        // It named the same queue for the simulator alone. A file's own value for both engines wins.
        "sim.l1_requests" if !given.contains(QUEUE) => {
            let source = Source::parse(&format!("given in the device file as {key}"));
            device.assign(QUEUE, &Value::Number(value), &source)
        }
        _ if value == 0.0 || key.starts_with("sim.") => Ok(()),
        _ => adopt(device, |key| MECHANISMS.contains(&key.name)),
    }
}

/// A file that says nothing of the libraries is taken to have those of the shipped card.
pub(super) fn adopt_libraries(device: &mut Device) -> Result<(), String> {
    adopt(device, |key| key.role == Role::Library)
}

/// Gives a device that is being read some values of the shipped one of its architecture, as far as no
/// file has given them.
fn adopt(device: &mut Device, is_wanted: impl Fn(&Key) -> bool) -> Result<(), String> {
    let mut shipped = Device::all_shipped().iter();
    let Some(card) = shipped.find(|card| card.arch == device.arch) else {
        return Ok(());
    };
    let source = Source::parse(&format!("assumed: as on the {}", card.name));
    for (index, key) in KEYS.iter().enumerate() {
        if is_wanted(key) && device.sources[index].is(Provenance::Unset) {
            device.assign(key.name, &key.value(card), &source)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_file_gets_the_mechanisms_for_its_corrections() {
        let device = Device::load("tests/released/devices/mi100.toml").unwrap();
        let shipped = Device::shipped("mi100").unwrap();
        for key in &MECHANISMS[1..] {
            assert_eq!(device.number(key), shipped.number(key), "{key}");
        }
        // The file has that queue's length under the simulator's name.
        assert_eq!(device.number(MECHANISMS[0]), Some(112.0));
    }

    #[test]
    fn a_value_that_the_file_gives_stays_wherever_it_stands() {
        let file = std::fs::read_to_string("tests/released/devices/mi100.toml").unwrap();
        for table in ["[l1]\n", "[l2]\n"] {
            assert!(file.contains(table));
        }
        let file = (file.replace("[l1]\n", "[l1]\nmisses_in_flight = 7\n"))
            .replace("[l2]\n", "[l2]\nmerge_cycles = 9\n");
        let device = Device::parse("card.toml", &file).unwrap();
        let values = ["l1.misses_in_flight", "l2.merge_cycles"].map(|key| device.number(key));
        assert_eq!(values, [Some(7.0), Some(9.0)]);
    }

    #[test]
    fn a_file_that_extends_a_device_keeps_its_mechanisms() {
        let load = |more: &str| {
            let text = format!("format = 1\nextends = \"mi210\"\n{more}");
            Device::parse("card.toml", &text).unwrap()
        };
        for correction in [
            "[dram]\nstream_cost = 0.3",
            "[empirical]\ndram.free_streams = { value = 4, unit = \"count\", source = \"fitted\" }",
        ] {
            assert_eq!(load(correction), load(""));
        }
    }
}
