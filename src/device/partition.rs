//! Partition modes, in which a card's dies are shown to programs as several devices.
//!
//! Blind spot: the other partitions are taken to be idle, so this one has all of the last-level
//! cache and of memory's bandwidth, as far as its dies can use them.

use super::{Card, Device, Source, Value};

pub(crate) const KEY: &str = "partitions";

/// The keys of which a partition has its share.
const SHARED_OUT: [&str; 6] = [
    "cus",
    "shader_engines",
    "dies",
    "l2.size_kib",
    "l2.channels",
    "dram.size_gib",
];

/// Each die has a dispatcher.
const INTERVAL: &str = "launch.workgroup_cycles";

impl Device {
    /// Makes it one of so many partitions of its card. AMD's name for a mode will do as well.
    pub(super) fn partition(&mut self, count: &Value, source: &Source) -> Result<(), String> {
        let before = self.chip.partitions.max(1);
        let dies = self.chip.dies * before;
        let modes = [
            ("spx", 1),
            ("dpx", 2),
            ("tpx", 3),
            ("qpx", 4),
            ("cpx", dies),
        ];
        let mode =
            (modes.into_iter()).find(|(name, _)| count.to_string().eq_ignore_ascii_case(name));
        let named = mode.map(|(_, count)| Value::Number(count.into()));
        self.assign(KEY, named.as_ref().unwrap_or(count), source)?;
        let after = self.chip.partitions.max(1);
        if !dies.is_multiple_of(after) {
            return Err(format!(
                "`{KEY}` must divide the card's number of dies, {dies}, and {after} does not"
            ));
        }
        let factor = f64::from(before) / f64::from(after);
        for key in SHARED_OUT
            .into_iter()
            .chain([INTERVAL])
            .filter(|_| factor != 1.0)
        {
            let old = self.number(key).unwrap_or_default();
            let new = match key {
                INTERVAL => old / factor,
                "dram.size_gib" => old * factor,
                _ => (old * factor).round(),
            };
            self.assign(key, &Value::Number(new), source)?;
        }
        Ok(())
    }

    /// The partition of this device that has a recorded card's compute units, if any has.
    pub(super) fn partition_for(&self, card: &Card) -> Option<Self> {
        let mut part = self.clone();
        part.apply(KEY, self.chip.cus.checked_div(card.cus?)?)
            .ok()?;
        part.could_be(card).then_some(part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(device: &Device) -> [f64; 4] {
        ["cus", "dies", "l2.size_kib", INTERVAL].map(|key| device.number(key).unwrap())
    }

    #[test]
    fn a_setting_a_file_and_a_recording_give_the_same_die() {
        let (whole, die) = (Device::shipped("mi300x").unwrap(), [38.0, 1.0, 4096.0, 8.0]);
        let mut set = whole.clone();
        set.set(KEY, "CPX").unwrap();
        let file = Device::parse("a.toml", "format = 1\nextends = \"mi300x\"\npartitions = 8");
        let printed = Device::parse("b.toml", &set.to_toml());
        let recorded = Device::for_card(&Card::new("AMD Instinct MI300X", "gfx942", Some(38)));
        for device in [Ok(set.clone()), file, printed, recorded] {
            assert_eq!(shape(&device.unwrap()), die);
        }
        set.set(KEY, "1").unwrap();
        assert_eq!(shape(&set), shape(&whole));
        assert!(
            set.set(KEY, "3")
                .unwrap_err()
                .to_string()
                .contains("must divide")
        );
    }
}
