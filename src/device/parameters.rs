//! Every device parameter: its key, type, unit, valid range and meaning, declared once.

use super::empirical::{self, Correction};
use super::hash::ChannelHash;
use super::policy::{Arbitration, Placement, Replacement};
use super::retired;
use super::value::{Field, Value};
use crate::error::{excerpt, suggest};
use crate::units::{Bytes, Cycles, GigabytesPerSecond, Megahertz, Nanoseconds, Picojoules, Watts};
use crate::work::Arch;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// Which inputs and engines can tell what a parameter does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Any that gives the amounts of work, as a profile does.
    Amounts,
    /// Only one that has addresses.
    Addresses,
    /// Only the simulator.
    Simulator,
    /// Only a library operator.
    Library,
}

/// Timing keys that act only on traffic that is worked out from addresses.
const FOLLOW_ADDRESSES: [&str; 7] = [
    "l2.drift",
    "l2.evenness",
    "l2.dirty_share",
    "tlb.",
    "l2.merge_",
    "dram.bank_",
    "dram.merge_",
];

/// One row of the parameter table.
pub(crate) struct Key {
    pub name: &'static str,
    pub unit: &'static str,
    pub meaning: &'static str,
    /// The valid numbers; a word's is `0.0..=0.0`.
    pub range: RangeInclusive<f64>,
    pub role: Role,
    /// Whether the value must be a whole number.
    pub whole: bool,
    /// Its group and its field in [`Device`].
    pub(super) field: (&'static str, &'static str),
    read: fn(&Device) -> Value,
    write: fn(&mut Device, &Value) -> Result<(), String>,
}

impl Key {
    /// The key of a name, and its place in [`KEYS`]. A correction's may start with `empirical.`.
    pub fn find(name: &str) -> Result<(usize, &'static Self), String> {
        let bare = empirical::without_table(name);
        let found = KEYS.iter().enumerate().find(|(_, key)| key.name == bare);
        if bare != name && found.is_some() && Correction::of(bare).is_none() {
            return Err(format!(
                "`{bare}` is a property of the hardware, and not in [empirical]"
            ));
        }
        found.ok_or_else(|| {
            let hint = match retired::successor(bare) {
                Some(successor) => format!("`{successor}` has taken over from it"),
                None => suggest(bare, KEYS.iter().map(|key| key.name)),
            };
            format!("unknown device key `{}`; {hint}", excerpt(name))
        })
    }

    /// Whether its name starts with any of these.
    pub fn is_among(&self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.name.starts_with(prefix))
    }

    /// Whether it says where data lies, or how much of it a cache holds.
    pub fn is_layout(&self) -> bool {
        self.role == Role::Addresses || self.name == "llc.size_mib"
    }

    /// Whether it acts only on what is worked out from addresses.
    pub fn needs_addresses(&self) -> bool {
        self.is_layout() || self.is_among(&FOLLOW_ADDRESSES)
    }

    pub fn value(&self, device: &Device) -> Value {
        (self.read)(device)
    }

    /// Checks a value and stores it, leaving the record of its source as it is.
    pub fn store(&self, device: &mut Device, value: &Value) -> Result<(), String> {
        let (least, most) = (self.range.start(), self.range.end());
        match value {
            Value::Number(number) if least < most && !self.range.contains(number) => {
                Err(format!("must be from {least} to {most}, not {number:?}"))
            }
            _ => (self.write)(device, value),
        }
        .map_err(|cause| format!("`{}` {cause}", self.name))
    }
}

macro_rules! parameters {
    ($($group:ident: $Group:ident {$(
        $(#[doc = $doc:literal])+
        $field:ident: $type:ty = $key:literal, $unit:literal, $range:expr, $role:ident;
    )*})*) => {
        /// A GPU, as a set of physical parameters.
        ///
        /// ```
        /// let mut device = wavecast::device::Device::shipped("mi210")?;
        /// device.set("cus", "2x")?;
        /// assert_eq!(device.number("cus"), Some(208.0));
        /// # Ok::<(), wavecast::Error>(())
        /// ```
        #[derive(Debug, Clone, PartialEq)]
        pub struct Device {
            pub(super) name: Arc<str>,
            pub(super) summary: Arc<str>,
            pub(super) arch: Arch,
            /// The family name, such as `mi200`, that selected it.
            pub(crate) family: Option<&'static str>,
            /// Where each of [`KEYS`] got its value.
            pub(super) sources: Arc<super::sources::Sources>,
            pub(crate) record: Arc<super::Record>,
            /// Whether a user's file changed a value of the device that it extends, and has no fit.
            pub(super) is_altered: bool,
            $(pub(crate) $group: $Group,)*
        }

        $(
            #[derive(Debug, Clone, Default, PartialEq)]
            pub(crate) struct $Group {
                $($(#[doc = $doc])+ pub $field: $type,)*
            }
        )*

        impl Device {
            /// A device that has no units at all, for a file to fill in.
            pub(super) fn blank(arch: Arch) -> Self {
                Self {
                    name: Arc::default(),
                    summary: Arc::default(),
                    arch,
                    sources: Arc::new(super::sources::Sources::blank(KEYS.len())),
                    record: Arc::default(),
                    is_altered: false,
                    family: None,
                    $($group: $Group::default(),)*
                }
            }
        }

        pub(crate) static KEYS: &[Key] = &[$($(Key {
            name: $key,
            unit: $unit,
            meaning: concat!($($doc),+).trim_ascii(),
            range: $range,
            role: Role::$role,
            whole: <$type as Field>::WHOLE,
            field: (stringify!($group), stringify!($field)),
            read: |device| device.$group.$field.to_value($unit),
            write: |device, value| {
                device.$group.$field = Field::from_value(value, $unit)?;
                Ok(())
            },
        },)*)*];
    };
}

// A key whose range includes 0 may be left out of a file, and is then 0: the unit or effect is
// absent. A key added in a later release must be of that kind, or have a default in
// `models/empirical.toml`, so that stored files still load. A key that goes needs an entry in
// `retired.rs`.
parameters! {
    chip: Chip {
        /// Compute units.
        cus: u32 = "cus", "count", 1.0..=8192.0, Amounts;
        /// Shader engines, each of which launches waves on its share of the compute units.
        shader_engines: u32 = "shader_engines", "count", 1.0..=1024.0, Amounts;
        /// Compute dies. Each has an equal share of the L2, and workgroups go to them in turn.
        dies: u32 = "dies", "count", 1.0..=64.0, Addresses;
        /// Devices that the card is split into, of which this is one. Setting it shares the card out.
        partitions: u32 = "partitions", "count", 0.0..=64.0, Amounts;
        /// Peak clock of the compute units and the L2.
        clock: Megahertz = "clock_mhz", "MHz", 1.0..=1e5, Amounts;
        /// How much longer a clock gets below the power cap, when the arithmetic units are always busy.
        clock_droop: f64 = "clock_droop", "ratio", 0.0..=0.5, Amounts;
    }
    power: Power {
        /// The mean power that the clock is lowered to keep to; 0 for no limit.
        cap: Watts = "power.cap_w", "W", 0.0..=1e6, Amounts;
        /// Power with nothing to do.
        idle: Watts = "power.idle_w", "W", 0.0..=1e5, Amounts;
        /// The clock at whose voltage the energies hold; 0 if the voltage never changes.
        nominal_clock: Megahertz = "power.nominal_mhz", "MHz", 0.0..=1e5, Amounts;
        /// The voltage at the lowest clocks, as a share of that.
        least_voltage: f64 = "power.least_voltage", "ratio", 0.0..=1.0, Amounts;
        /// Energy of one clock of a die, while a kernel runs.
        die_clock: Picojoules = "power.die_clock_pj", "pJ", 0.0..=1e6, Amounts;
        /// Energy of one clock of a compute unit that has work.
        cu_clock: Picojoules = "power.cu_clock_pj", "pJ", 0.0..=1e4, Amounts;
        /// Energy of a wave's vector instruction, for each register that it reads or writes.
        register: Picojoules = "power.register_pj", "pJ", 0.0..=1e4, Amounts;
        /// Further energy of a packed single-precision multiply-add. An add or a multiply takes half.
        packed: Picojoules = "power.packed_f32_pj", "pJ", 0.0..=1e5, Amounts;
        /// Energy of one double-precision matrix operation.
        matrix_f64: Picojoules = "power.matrix_f64_pj", "pJ", 0.0..=1e2, Amounts;
        /// Energy of a single-precision one.
        matrix_f32: Picojoules = "power.matrix_f32_pj", "pJ", 0.0..=1e2, Amounts;
        /// Energy of one on 16 bits. One on xf32 takes twice as much.
        matrix_f16: Picojoules = "power.matrix_f16_pj", "pJ", 0.0..=1e1, Amounts;
        /// Energy of one on 8 bits. One on fewer takes half as much.
        matrix_f8: Picojoules = "power.matrix_f8_pj", "pJ", 0.0..=1e1, Amounts;
        /// Energy of a turn of the LDS's banks.
        lds: Picojoules = "power.lds_turn_pj", "pJ", 0.0..=1e4, Amounts;
        /// Energy of a wave's load, store or atomic, before it reaches the L1.
        access: Picojoules = "power.access_pj", "pJ", 0.0..=1e5, Amounts;
        /// Energy of a lookup in the L1.
        l1: Picojoules = "power.l1_lookup_pj", "pJ", 0.0..=1e4, Amounts;
        /// Energy of a byte between an L1 and the L2.
        l2: Picojoules = "power.l2_byte_pj", "pJ", 0.0..=1e3, Amounts;
        /// Energy of a byte that leaves the L2.
        fabric: Picojoules = "power.fabric_byte_pj", "pJ", 0.0..=1e3, Amounts;
        /// Further energy of one that goes on to memory.
        dram: Picojoules = "power.dram_byte_pj", "pJ", 0.0..=1e3, Amounts;
    }
    cu: ComputeUnit {
        /// SIMDs per compute unit.
        simds: u32 = "cu.simds", "count", 1.0..=64.0, Amounts;
        /// Wave slots per SIMD.
        wave_slots: u32 = "cu.wave_slots", "count", 1.0..=256.0, Amounts;
        /// Vector registers per lane of a SIMD.
        vgprs: u32 = "cu.vgprs", "count", 8.0..=65536.0, Amounts;
        /// Vector registers per lane are granted in multiples of this.
        vgpr_granule: u32 = "cu.vgpr_granule", "count", 1.0..=256.0, Amounts;
        /// Workgroups per compute unit; on AMD, those of more than one wave.
        workgroups: u32 = "cu.workgroups", "count", 1.0..=1024.0, Amounts;
        /// Work-items in the largest workgroup.
        max_workgroup: u32 = "cu.max_workgroup", "count", 1.0..=4096.0, Amounts;
        /// Share of the wave slots that the dispatcher keeps filled at best.
        usable_slots: f64 = "cu.usable_slots", "ratio", 0.1..=1.0, Amounts;
        /// Compute units that share an instruction cache.
        per_code_cache: u32 = "cu.per_code_cache", "count", 0.0..=64.0, Amounts;
    }
    launch: Launching {
        /// Time around the waves of a dispatch that the host waits for.
        warm: Nanoseconds = "launch.warm_ns", "ns", 0.0..=1e6, Amounts;
        /// Further time for a process's first dispatch, which finds cold caches and page tables.
        cold_extra: Nanoseconds = "launch.cold_extra_ns", "ns", 0.0..=1e6, Amounts;
        /// Time between the waves of dispatches that are queued back to back.
        queued: Nanoseconds = "launch.queued_ns", "ns", 0.0..=1e6, Amounts;
        /// Shortest time from one queued dispatch to the next.
        queue_interval: Nanoseconds = "launch.queue_interval_ns", "ns", 0.0..=1e6, Amounts;
        /// Clocks between workgroups, device-wide.
        workgroup_interval: Cycles = "launch.workgroup_cycles", "cycles", 0.0..=1e4, Amounts;
        /// Clocks between waves of one shader engine.
        wave_interval: Cycles = "launch.wave_cycles", "cycles", 0.0..=1e4, Amounts;
        /// Further clocks between them for each axis of the grid beyond the first.
        axis_interval: Cycles = "launch.axis_cycles", "cycles", 0.0..=1e4, Amounts;
        /// Clocks between the waves of one workgroup.
        wave_spacing: Cycles = "launch.wave_spacing_cycles", "cycles", 0.0..=1e4, Amounts;
        /// The part of `launch.warm_ns` that comes from timing with events, which a profile's times lack.
        events: Nanoseconds = "launch.events_ns", "ns", 0.0..=1e6, Amounts;
        /// Time for which the first waves wait at each miss of their instruction cache.
        code_miss: Nanoseconds = "launch.code_miss_ns", "ns", 0.0..=1e5, Amounts;
        /// Clocks from the end of a workgroup to the first instruction of its successor.
        turnover: Cycles = "launch.turnover_cycles", "cycles", 0.0..=1e5, Amounts;
        /// Clocks that the profiler's `GRBM` counters run beyond a dispatch's timestamps.
        profiling: Cycles = "launch.profiling_cycles", "cycles", 0.0..=1e7, Amounts;
    }
    issue: Issue {
        /// SIMD clocks for a simple vector instruction, and the least between two of one wave.
        simple: Cycles = "issue.simple_cycles", "cycles", 0.25..=256.0, Amounts;
        /// SIMD clocks for one of the simplest, on a full SIMD whose waves can issue those in pairs; 0 where they cannot.
        paired: Cycles = "issue.paired_cycles", "cycles", 0.0..=256.0, Amounts;
        /// SIMD clocks for packed single precision; 0 where it takes two plain instructions.
        packed_f32: Cycles = "issue.packed_f32_cycles", "cycles", 0.0..=256.0, Amounts;
        /// SIMD clocks for a double-precision add, multiply or multiply-add.
        f64: Cycles = "issue.f64_cycles", "cycles", 0.25..=256.0, Amounts;
        /// SIMD clocks for a 32-bit integer multiply.
        mul_int32: Cycles = "issue.mul_int32_cycles", "cycles", 0.25..=256.0, Amounts;
        /// SIMD clocks for a 64-bit integer instruction.
        int64: Cycles = "issue.int64_cycles", "cycles", 0.25..=256.0, Amounts;
        /// SIMD clocks for a half- or single-precision transcendental.
        transcendental: Cycles = "issue.transcendental_cycles", "cycles", 0.25..=256.0, Amounts;
        /// SIMD clocks for a double-precision reciprocal or root.
        transcendental_f64: Cycles = "issue.transcendental_f64_cycles", "cycles", 0.25..=1024.0, Amounts;
        /// Clocks from a branch to the wave's next instruction.
        branch: Cycles = "issue.branch_cycles", "cycles", 0.25..=1024.0, Amounts;
        /// Clocks for a scalar load that hits its cache.
        scalar_load: Cycles = "issue.scalar_load_cycles", "cycles", 0.0..=1e4, Amounts;
    }
    matrix: Matrix {
        /// Double-precision matrix operations per SIMD; 0 where there is no such instruction.
        f64: f64 = "matrix.f64_per_cycle", "ops/cycle", 0.0..=1e6, Amounts;
        /// Single-precision matrix operations per SIMD.
        f32: f64 = "matrix.f32_per_cycle", "ops/cycle", 0.0..=1e6, Amounts;
        /// Reduced single-precision matrix operations per SIMD.
        xf32: f64 = "matrix.xf32_per_cycle", "ops/cycle", 0.0..=1e6, Amounts;
        /// Half-precision matrix operations per SIMD, in the fastest form.
        f16: f64 = "matrix.f16_per_cycle", "ops/cycle", 0.0..=1e6, Amounts;
        /// Bfloat16 matrix operations per SIMD, in the fastest form.
        bf16: f64 = "matrix.bf16_per_cycle", "ops/cycle", 0.0..=1e6, Amounts;
        /// 8-bit integer matrix operations per SIMD, in the fastest form.
        i8: f64 = "matrix.i8_per_cycle", "ops/cycle", 0.0..=1e6, Amounts;
        /// 8-bit floating-point matrix operations per SIMD, in the fastest form.
        f8: f64 = "matrix.f8_per_cycle", "ops/cycle", 0.0..=1e6, Amounts;
        /// 6-bit and 4-bit floating-point matrix operations per SIMD.
        f6f4: f64 = "matrix.f6f4_per_cycle", "ops/cycle", 0.0..=1e6, Amounts;
        /// Clocks for which a matrix instruction keeps other vector work off its SIMD.
        hold: Cycles = "matrix.hold_cycles", "cycles", 0.0..=256.0, Amounts;
        /// Share of the other vector work that hides behind matrix instructions.
        overlap: f64 = "matrix.overlap", "ratio", 0.0..=1.0, Amounts;
    }
    lds: Lds {
        /// LDS per compute unit.
        size: Bytes = "lds.size_kib", "KiB", 1.0..=65536.0, Amounts;
        /// LDS is granted in multiples of this.
        granule: u32 = "lds.granule_bytes", "bytes", 1.0..=65536.0, Amounts;
        /// Banks of 4 bytes.
        banks: u32 = "lds.banks", "count", 1.0..=64.0, Addresses;
        /// Clocks for which an access holds a bank.
        bank_busy: Cycles = "lds.bank_cycles", "cycles", 0.05..=64.0, Amounts;
        /// Clocks for an access without conflicts.
        latency: Cycles = "lds.latency_cycles", "cycles", 0.0..=1e4, Amounts;
    }
    l1: L1 {
        /// Vector L1 per compute unit; 0 where global memory is not cached.
        size: Bytes = "l1.size_kib", "KiB", 0.0..=4096.0, Addresses;
        /// Line size, which is also the size of a read request to the L2.
        line: u32 = "l1.line_bytes", "bytes", 32.0..=512.0, Addresses;
        /// Lines that can be looked up in one clock, if they differ modulo this.
        tag_banks: u32 = "l1.tag_banks", "count", 1.0..=64.0, Addresses;
        /// Bytes that the L1 delivers.
        bandwidth: f64 = "l1.bytes_per_cycle", "bytes/cycle", 1.0..=4096.0, Amounts;
        /// Clocks that it takes to fill a line.
        fill: Cycles = "l1.fill_cycles", "cycles", 0.0..=64.0, Amounts;
        /// Requests to the L2 that it can have on their way at once; 0 for any number.
        misses_in_flight: f64 = "l1.misses_in_flight", "count", 0.0..=1e5, Amounts;
        /// Memory instructions that can queue for it. A wave that finds them full is ready, not blocked.
        queue_depth: f64 = "l1.queue_instructions", "count", 0.0..=4096.0, Amounts;
        /// Clocks that it takes to send a write request of 64 bytes to the L2.
        write_busy: Cycles = "l1.write_cycles", "cycles", 0.0..=64.0, Amounts;
        /// Clocks for a load that hits.
        latency: Cycles = "l1.latency_cycles", "cycles", 0.0..=1e4, Amounts;
    }
    l2: L2 {
        /// L2 of the whole device; 0 where there is none.
        size: Bytes = "l2.size_kib", "KiB", 0.0..=16777216.0, Addresses;
        /// Line size.
        line: u32 = "l2.line_bytes", "bytes", 32.0..=512.0, Addresses;
        /// Parts of a line that a read miss fetches singly.
        parts: u32 = "l2.line_parts", "count", 1.0..=2.0, Addresses;
        /// Lines per set.
        ways: u32 = "l2.ways", "count", 1.0..=64.0, Addresses;
        /// How evenly an array fills the sets: 0 as chance would, and 1 exactly.
        evenness: f64 = "l2.evenness", "ratio", 0.0..=0.97, Amounts;
        /// Channels of the whole device. More give more bandwidth, not more capacity.
        channels: u32 = "l2.channels", "count", 1.0..=1024.0, Amounts;
        /// Consecutive bytes that go to one channel.
        interleave: u32 = "l2.interleave_bytes", "bytes", 32.0..=1048576.0, Addresses;
        /// `none`, `xor`, or a mask of address bits for each bit of the channel number.
        hash: ChannelHash = "l2.hash", "", 0.0..=0.0, Addresses;
        /// Peak bytes that one channel reads.
        bandwidth: f64 = "l2.bytes_per_cycle", "bytes/cycle", 1.0..=4096.0, Amounts;
        /// Share of that peak that it sustains.
        efficiency: f64 = "l2.efficiency", "ratio", 0.1..=1.0, Amounts;
        /// Clocks for which a write request holds its channel.
        write_busy: Cycles = "l2.write_cycles", "cycles", 0.0..=64.0, Amounts;
        /// Further clocks for one that fills 16 aligned bytes in part, and so must be merged.
        merge_busy: Cycles = "l2.merge_cycles", "cycles", 0.0..=64.0, Amounts;
        /// Clocks for which an atomic request holds its channel.
        atomic_busy: Cycles = "l2.atomic_cycles", "cycles", 0.0..=1024.0, Amounts;
        /// Time between two turns of atomics on one line, from all dies together.
        atomic_line: Nanoseconds = "l2.atomic_line_ns", "ns", 0.0..=1e3, Amounts;
        /// Time for which a fence that writes a die's L2 back holds up all of that L2.
        release: Nanoseconds = "l2.release_ns", "ns", 0.0..=1e5, Amounts;
        /// How far apart resident workgroups that share lines run: 0 in step, 1 evenly staggered.
        drift: f64 = "l2.drift", "ratio", 0.0..=1.0, Amounts;
        /// Share of the L2, its newest lines, that may be dirty. Older lines are written back.
        dirty_share: f64 = "l2.dirty_share", "ratio", 0.0..=1.0, Amounts;
        /// Clocks that an L2 hit adds to an L1 hit.
        latency: Cycles = "l2.latency_cycles", "cycles", 0.0..=1e4, Amounts;
        /// How much later the slowest of 2.7 lines arrives than one alone.
        latency_spread: f64 = "l2.latency_spread", "ratio", 0.0..=2.0, Amounts;
        /// Clocks from a store to its acknowledgement, which ends a wave.
        write_latency: Cycles = "l2.write_latency_cycles", "cycles", 0.0..=1e4, Amounts;
    }
    llc: LastLevelCache {
        /// Cache between the L2 and memory; 0 where there is none.
        size: Bytes = "llc.size_mib", "MiB", 0.0..=1e6, Amounts;
        /// Its peak bandwidth; 0 for no limit.
        bandwidth: GigabytesPerSecond = "llc.bandwidth_gbs", "GB/s", 0.0..=1e7, Amounts;
        /// What one die can read from it; 0 for no limit.
        die_read: GigabytesPerSecond = "llc.die_read_gbs", "GB/s", 0.0..=1e5, Amounts;
        /// What one die can write to it; 0 for no limit.
        die_write: GigabytesPerSecond = "llc.die_write_gbs", "GB/s", 0.0..=1e5, Amounts;
        /// What one die can move of an even mix of both; 0 if they just take turns.
        die_mixed: GigabytesPerSecond = "llc.die_mixed_gbs", "GB/s", 0.0..=1e5, Amounts;
        /// How evenly an array fills its sets: 0 as chance would, and 1 exactly.
        evenness: f64 = "llc.evenness", "ratio", 0.0..=0.97, Amounts;
        /// Time that a hit in it adds to an L2 hit; 0 for as long as memory takes.
        latency: Nanoseconds = "llc.latency_ns", "ns", 0.0..=1e6, Amounts;
    }
    tlb: Tlb {
        /// Footprint that the address translation caches cover; 0 for all of memory.
        reach: Bytes = "tlb.reach_mib", "MiB", 0.0..=1e7, Amounts;
        /// Clocks that a translation miss adds.
        miss: Cycles = "tlb.miss_cycles", "cycles", 0.0..=1e4, Amounts;
        /// Clocks between two translation misses of one compute unit.
        miss_interval: Cycles = "tlb.miss_interval_cycles", "cycles", 0.0..=1e3, Amounts;
    }
    host: Host {
        /// Rate of the link to the host in each direction.
        link: GigabytesPerSecond = "host.link_gbs", "GB/s", 0.0..=1e7, Amounts;
        /// 1 where the host and the device have one memory, and else 0.
        shares_memory: u32 = "host.shares_memory", "count", 0.0..=1.0, Amounts;
    }
    dram: Dram {
        /// Memory size.
        size: Bytes = "dram.size_gib", "GiB", 0.01..=1e6, Amounts;
        /// Peak memory bandwidth.
        bandwidth: GigabytesPerSecond = "dram.bandwidth_gbs", "GB/s", 0.01..=1e7, Amounts;
        /// Channels of memory and of the last-level cache, which share that bandwidth; 0 for as many as the L2 or the hash has.
        channels: u32 = "dram.channels", "count", 0.0..=1024.0, Addresses;
        /// As `l2.hash`, for those channels; `none` if it is the L2's.
        hash: ChannelHash = "dram.hash", "", 0.0..=0.0, Addresses;
        /// Time that an L2 miss adds to an L2 hit on an idle device.
        latency: Nanoseconds = "dram.latency_ns", "ns", 0.0..=1e5, Amounts;
        /// Share of the peak that one stream of reads sustains.
        read_efficiency: f64 = "dram.read_efficiency", "ratio", 0.1..=1.0, Amounts;
        /// Share of the peak that one stream of writes sustains.
        write_efficiency: f64 = "dram.write_efficiency", "ratio", 0.1..=1.0, Amounts;
        /// How much faster than that other cards of this model stream. It only widens the interval.
        card_spread: f64 = "dram.card_spread", "ratio", 0.0..=1.0, Amounts;
        /// Further time for an even mix of reads and writes, lost in turning the bus around.
        turnaround: f64 = "dram.turnaround", "ratio", 0.0..=2.0, Amounts;
        /// Size of a row, which holds several interleave blocks.
        row: Bytes = "dram.row_bytes", "bytes", 0.0..=65536.0, Amounts;
        /// What a channel could move in the least time between opening two rows.
        row_cost: Bytes = "dram.row_cost_bytes", "bytes", 0.0..=1e5, Amounts;
        /// The same for two rows of one bank.
        bank_cost: Bytes = "dram.bank_cost_bytes", "bytes", 0.0..=1e6, Amounts;
        /// Addresses that lie a multiple of this apart meet in one bank of each channel; 0 if none do.
        bank_span: Bytes = "dram.bank_span_kib", "KiB", 0.0..=1024.0, Addresses;
        /// What a channel could move while it turns around to read sectors that are written in part.
        merge_cost: Bytes = "dram.merge_cost_bytes", "bytes", 0.0..=1e5, Amounts;
        /// Further time when large workgroups have much in flight over a large footprint.
        crowding: f64 = "dram.crowding", "ratio", 0.0..=2.0, Amounts;
        /// Bytes in flight, from two workgroups on each compute unit, at which half of that sets in.
        crowding_in_flight: Bytes = "dram.crowding_flight_kib", "KiB", 0.0..=1e7, Amounts;
        /// Footprint at which half of that sets in.
        crowding_footprint: Bytes = "dram.crowding_footprint_mib", "MiB", 0.0..=1e7, Amounts;
        /// Time that idle memory loses in getting up to speed.
        ramp: Nanoseconds = "dram.ramp_ns", "ns", 0.0..=1e6, Amounts;
    }
    queueing: Queueing {
        /// How well busy units overlap: 1 not at all, 64 perfectly.
        units: f64 = "queueing.unit_exponent", "ratio", 1.0..=64.0, Amounts;
        /// How well busy units overlap with the waits of waves, on the same scale.
        latency: f64 = "queueing.latency_exponent", "ratio", 1.0..=64.0, Amounts;
        /// Share of the waves held up by full queues to memory that the dispatcher has not even started.
        unstarted: f64 = "queueing.unstarted_share", "ratio", 0.0..=1.0, Amounts;
    }
    profile: Profile {
        /// Share of loop iterations that wait for a load.
        stalling_iterations: f64 = "profile.stalling_iterations", "ratio", 0.0..=1.0, Amounts;
        /// Share of the waits for the LDS that take its whole latency.
        stalling_lds_waits: f64 = "profile.stalling_lds_waits", "ratio", 0.0..=1.0, Amounts;
        /// Axes beyond the first that the grid of a partial profile is taken to have.
        unseen_axes: f64 = "profile.unseen_axes", "count", 0.0..=2.0, Amounts;
        /// What the work that a partial profile does not show adds to a wave's lifetime.
        unseen_work: f64 = "profile.unseen_work", "ratio", 0.0..=4.0, Amounts;
    }
    library: Library {
        /// Time that a library's kernel takes beyond its waves, in fetching its code and arguments.
        start: Nanoseconds = "library.start_ns", "ns", 0.0..=1e6, Library;
        /// Share of the matrix units' peak that a product's loop would reach with nothing to stage; 0 for no library.
        matrix_efficiency: f64 = "library.matrix_efficiency", "ratio", 0.0..=1.0, Library;
        /// Clocks for which a compute unit's matrix units wait while it stages a KiB of the factors.
        staging: Cycles = "library.staging_cycles", "cycles", 0.0..=1e4, Library;
        /// Vector instructions with which each wave begins and ends a tile, beside those for its results.
        tile_instructions: f64 = "library.tile_instructions", "count", 0.0..=1e5, Library;
        /// The LDS that a product's workgroup holds.
        tile_lds: Bytes = "library.tile_lds_kib", "KiB", 0.0..=65536.0, Library;
        /// How far a batch of products gets the small tiles of a lone one: 0 for never, and 1 for always.
        lone_tuning: f64 = "library.lone_tuning", "ratio", 0.0..=1.0, Library;
        /// The most results in a tile of a batched product; 0 for as many as in any other.
        batched_tile: u32 = "library.batched_tile", "count", 0.0..=65536.0, Library;
        /// How far a batched product's tile is chosen for padding its rows least, as a power of the padding.
        padding_aversion: u32 = "library.padding_aversion", "count", 0.0..=64.0, Library;
        /// The power of two in a factor's pitch from which its rows crowd on few L2 channels; 0 if they never do.
        aliasing: Bytes = "library.aliasing_kib", "KiB", 0.0..=1e4, Library;
        /// Memory's time for PyTorch's own kernels, over that for a plain stream; 0 for the same.
        stream_ratio: f64 = "library.stream_ratio", "ratio", 0.0..=4.0, Library;
        /// Vector instructions that find one element from the strides.
        stride_instructions: f64 = "library.stride_instructions", "count", 0.0..=1e4, Library;
        /// Vector instructions that raise one to a power.
        pow_instructions: f64 = "library.pow_instructions", "count", 0.0..=1e4, Library;
        /// Vector instructions of a softmax, for each element of a long row.
        softmax_instructions: f64 = "library.softmax_instructions", "count", 0.0..=1e4, Library;
        /// Round trips to the LDS that its workgroup makes for a long row.
        softmax_exchanges: f64 = "library.softmax_exchanges", "count", 0.0..=1e4, Library;
        /// Vector instructions of a layer norm, for each element.
        norm_instructions: f64 = "library.norm_instructions", "count", 0.0..=1e4, Library;
        /// Those of each of its waves, for a row.
        norm_row_instructions: f64 = "library.norm_row_instructions", "count", 0.0..=1e4, Library;
        /// Those with which each wave of fused attention sets up, and masks its edges.
        attention_instructions: f64 = "library.attention_instructions", "count", 0.0..=1e5, Library;
    }
    sim: Simulator {
        /// Which waiting wave gets an arithmetic unit: `oldest` or `round_robin`.
        arbitration: Arbitration = "sim.arbitration", "", 0.0..=0.0, Simulator;
        /// Which compute unit gets the next workgroup: `round_robin` or `packed`.
        placement: Placement = "sim.placement", "", 0.0..=0.0, Simulator;
        /// Which line of the L1 or the L2 makes way: `lru`, `fifo` or `random`.
        replacement: Replacement = "sim.replacement", "", 0.0..=0.0, Simulator;
        /// Misses that one L2 channel can have in flight; 0 for any number.
        l2_misses: u32 = "sim.l2_misses", "count", 0.0..=4096.0, Simulator;
        /// Clocks that it takes a wave to end, during which its last stores are acknowledged.
        wave_end: Cycles = "sim.wave_end_cycles", "cycles", 0.0..=1e4, Simulator;
        /// Share of memory's rate that is lost even while its queues are full.
        dram_loss: f64 = "sim.dram_loss", "ratio", 0.0..=0.9, Simulator;
        /// The part of `launch.queued_ns` that the simulator times itself: the first wave and the flush.
        queued_overlap: Nanoseconds = "sim.queued_overlap_ns", "ns", 0.0..=1e6, Simulator;
        /// Time for which a burst of writes keeps reads off a memory channel.
        write_burst: Nanoseconds = "sim.write_burst_ns", "ns", 0.0..=1e4, Simulator;
        /// Time after which a dirty line of the L2 is written back if memory is idle.
        clean_after: Nanoseconds = "sim.clean_after_ns", "ns", 0.0..=1e9, Simulator;
    }
    empirical: Empirical {
        /// How well a wave that prefetches overlaps its arithmetic with its loads, from 1 to 64.
        prefetch_exponent: f64 = "queueing.prefetch_exponent", "ratio", 1.0..=64.0, Amounts;
        /// How well the compute units work on while memory serves their spills, likewise.
        spill_exponent: f64 = "queueing.spill_exponent", "ratio", 1.0..=64.0, Amounts;
        /// How suddenly crowding sets in, as a power of the bytes in flight.
        crowding_steepness: u32 = "dram.crowding_steepness", "count", 1.0..=64.0, Amounts;
        /// Instructions beyond which a wave is taken to repeat its code.
        unlooped: f64 = "launch.unlooped_instructions", "count", 1.0..=1e6, Amounts;
        /// Loads that a wave has in flight together, where a profile has no count of waits.
        loads_per_trip: f64 = "profile.loads_per_trip", "count", 1.0..=64.0, Amounts;
        /// The most loads that a profiled wave is taken to have in flight together.
        most_loads_per_trip: f64 = "profile.most_loads_per_trip", "count", 1.0..=64.0, Amounts;
        /// The most waits for scalar loads that a profiled wave is taken to make.
        scalar_trips: f64 = "profile.scalar_trips", "count", 0.0..=64.0, Amounts;
        /// L2 requests of one memory instruction, where a profile has no count of instructions.
        requests_per_access: f64 = "profile.requests_per_access", "count", 1.0..=64.0, Amounts;
        /// L1 lookups of one memory instruction, likewise.
        lookups_per_access: f64 = "profile.lookups_per_access", "count", 1.0..=64.0, Amounts;
        /// Share of memory's recent traffic that still sets its efficiency 256 clocks later.
        traffic_retention: f64 = "sim.traffic_retention", "ratio", 0.0..=0.999, Simulator;
    }
}
