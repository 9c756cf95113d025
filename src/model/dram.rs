//! Device memory: how long it takes to move a launch's traffic.

use crate::device::Device;
use crate::units::Nanoseconds;
use crate::work::DramTraffic;

/// The time for which memory is busy, if the traffic spreads evenly over its channels.
pub(crate) fn busy(traffic: DramTraffic, device: &Device) -> Nanoseconds {
    let dram = &device.dram;
    let total = traffic.read + traffic.written;
    if total.0 == 0.0 {
        return Nanoseconds(0.0);
    }
    let written = traffic.written / total;
    let plain = traffic.read / dram.read_efficiency + traffic.written / dram.write_efficiency;
    plain * (1.0 + dram.turnaround * 4.0 * written * (1.0 - written)) / dram.bandwidth
}
