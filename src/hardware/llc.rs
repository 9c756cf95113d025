//! The last-level cache, which AMD calls the Infinity Cache. It lies on memory's side of the fabric,
//! so all that leaves the L2s goes through it, hit or miss.
//!
//! ```text
//! link = (1 − w) / read rate + w / write rate + 4w(1 − w) × what an even mix adds    w: the share of writes
//! time = bytes × the greater of link / XCDs in use, and imbalance / peak bandwidth
//! ```
//!
//! Blind spots: why reads and writes slow each other on one card and overlap on another is not
//! known. Only even mixes were recorded.

use crate::device::Device;
use crate::units::{Bytes, GigabytesPerSecond, Nanoseconds};
use crate::work::DramTraffic;

/// What an L2 miss adds to an L2 hit, if this share of the misses goes on to memory.
pub(crate) fn latency(past_cache: f64, device: &Device) -> Nanoseconds {
    let hit = device.llc.latency.min(device.dram.latency);
    match device.has_llc() && hit.0 > 0.0 {
        true => hit + (device.dram.latency - hit) * past_cache,
        false => device.dram.latency,
    }
}

/// The time for which the busiest of its channels is held, or the links of so many XCDs.
pub(crate) fn busy(fabric: DramTraffic, imbalance: f64, xcds: f64, device: &Device) -> Nanoseconds {
    let (llc, all) = (&device.llc, fabric.total());
    if all.0 == 0.0 {
        return Nanoseconds(0.0);
    }
    let [reading, writing, mixing] =
        [llc.die_read, llc.die_write, llc.die_mixed].map(|rate| at_most(all / xcds, rate));
    let written = fabric.written / all;
    let parts = [reading * (1.0 - written), writing * written];
    let mix = match mixing.0 {
        0.0 => Nanoseconds(0.0),
        _ => (mixing - (reading + writing) / 2.0) * (4.0 * written * (1.0 - written)),
    };
    let channel = at_most(all * imbalance * f64::from(device.has_llc()), llc.bandwidth);
    (parts.into_iter()).fold(channel.max(parts[0] + parts[1] + mix), Nanoseconds::max)
}

/// A rate of 0 is no limit.
fn at_most(bytes: Bytes, rate: GigabytesPerSecond) -> Nanoseconds {
    match rate.0 {
        0.0 => Nanoseconds(0.0),
        _ => bytes / rate,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mix_that_has_a_key_runs_at_that_rate() {
        let mut device = Device::shipped("mi300x").unwrap();
        for (key, rate) in [("read", 800), ("write", 400), ("mixed", 500)] {
            device.apply(&format!("llc.die_{key}_gbs"), rate).unwrap();
        }
        let rate = |read: f64, device: &Device| {
            let (read, written) = (Bytes(read), Bytes(8e3 - read));
            8e3 / busy(DramTraffic { read, written }, 1.0, 2.0, device).0
        };
        assert_eq!(
            [8e3, 0.0, 4e3].map(|read| rate(read, &device)),
            [1600.0, 800.0, 1000.0]
        );
        device.set("llc.size_mib", "0").unwrap();
        device.set("llc.bandwidth_gbs", "1").unwrap();
        assert_eq!(rate(4e3, &device), 1000.0);
        assert_eq!(latency(0.0, &device), device.dram.latency);
    }
}
