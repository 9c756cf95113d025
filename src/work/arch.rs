//! The instruction sets that wavecast knows, and all that differs between them.
//!
//! A new target is an entry here and a device file. Sizes, rates and latencies belong in that file.

use crate::error::suggest;
use crate::units::Bytes;
use crate::{Error, Result};
use std::str::FromStr;

/// The rules of an instruction set, which no device parameter changes.
pub(crate) struct Traits {
    /// The compiler's name for the target, and those of its variants.
    pub name: &'static str,
    pub variants: &'static [&'static str],
    /// The numbers by which a code object's header names them.
    pub machines: &'static [u8],
    /// The first release of LLVM that has it, if that is later than the one that wavecast prefers.
    pub needs_llvm: Option<u32>,
    pub wave_size: u32,
    /// NVIDIA's chip has its own profiler, one issue port, no L1 and no scalar or accumulation
    /// registers, and it grants registers to a block as a whole.
    pub is_nvidia: bool,
    /// Whether vector and accumulation registers share one file.
    pub pools_registers: bool,
    /// Whether one instruction does two single-precision operations for each lane.
    pub packs_f32: bool,
    /// Whether a work-item's x, y and z start out in one register.
    pub packs_local_ids: bool,
    /// The cache that scalar loads go through. A few compute units share one.
    pub scalar_cache: Bytes,
    /// Whether it runs gfx908's bf16 matrix instructions at half the rate of later forms.
    pub halves_older_bf16: bool,
    /// Whether it has matrix shapes deeper than gfx942's, which alone reach its full rates.
    pub has_deep_shapes: bool,
    /// How many times slower than gfx942's shapes the forms of several blocks are: 64-bit, 16-bit
    /// and 8-bit ones.
    pub blocks_slowdown: [f64; 3],
    /// The bits of the narrowest floats that its matrix instructions take.
    pub narrowest_float: u32,
    /// Whether its 8-bit floats are the Open Compute Project's, and not the FNUZ ones.
    pub has_ocp_floats: bool,
    /// The most bytes that a lane loads straight into the LDS, and the bits of M0 that say where.
    pub widest_lds_load: u32,
    pub lds_base_mask: u32,
    /// Whether its compiler's occupancy allows for every workgroup size up to the launch bound.
    pub occupancy_spans_sizes: bool,
    /// Whether single-precision matrix instructions keep the vector ALU for their whole length.
    pub f32_matrix_blocks_vector: bool,
    /// Whether the L2s pass atomics on to the last-level cache, where all XCDs meet.
    pub atomics_pass_l2: bool,
    /// Whether counters tell vector and matrix instructions apart by type.
    pub counts_mix: bool,
    /// Counters that exist on other targets, and here are missing or count something else.
    pub unpredicted_counters: &'static [&'static str],
    /// Whether `TCC_BUBBLE` counts the reads of 128 bytes.
    pub counts_long_reads: bool,
    /// Whether some profilers do not know that it pools registers, and write half of the allocation.
    pub may_halve_vgprs: bool,
    /// What the counters of requests to memory start with, and the bytes in the usual read.
    pub fabric_counters: &'static str,
    pub fabric_read_bytes: u64,
    /// The most dies whose clocks the cycle counter adds up, and the fastest clock of any card.
    pub most_dies: f64,
    pub fastest_ghz: f64,
}

impl Traits {
    /// Whether it has matrix instructions that its counters take for vector ones.
    pub fn hides_matrix_work(&self) -> bool {
        !self.counts_mix && !self.is_nvidia
    }
}

const CDNA: Traits = Traits {
    name: "gfx908",
    variants: &[],
    machines: &[0x30],
    needs_llvm: None,
    wave_size: 64,
    is_nvidia: false,
    pools_registers: false,
    packs_f32: false,
    packs_local_ids: false,
    scalar_cache: Bytes(16384.0),
    halves_older_bf16: false,
    has_deep_shapes: false,
    blocks_slowdown: [2.0, 1.0, 1.0],
    narrowest_float: 16,
    has_ocp_floats: false,
    widest_lds_load: 4,
    lds_base_mask: 0xffff,
    occupancy_spans_sizes: false,
    f32_matrix_blocks_vector: false,
    atomics_pass_l2: false,
    counts_mix: false,
    unpredicted_counters: &[],
    counts_long_reads: false,
    may_halve_vgprs: false,
    fabric_counters: "TCC_EA",
    fabric_read_bytes: 64,
    most_dies: 1.0,
    fastest_ghz: 1.7,
};

const CDNA2: Traits = Traits {
    name: "gfx90a",
    machines: &[0x3f],
    pools_registers: true,
    packs_f32: true,
    packs_local_ids: true,
    halves_older_bf16: true,
    counts_mix: true,
    // It misses the 64-bit shifts that make up most of its class.
    unpredicted_counters: &["SQ_INSTS_VALU_INT64"],
    ..CDNA
};

const CDNA3: Traits = Traits {
    name: "gfx942",
    variants: &["gfx940", "gfx941", "gfx9-4-generic"],
    machines: &[0x4c, 0x40, 0x4b, 0x5f],
    halves_older_bf16: false,
    blocks_slowdown: [2.0, 2.0, 4.0],
    narrowest_float: 8,
    f32_matrix_blocks_vector: true,
    atomics_pass_l2: true,
    unpredicted_counters: &["TCP_TCC_READ_REQ_LATENCY_sum"],
    counts_long_reads: true,
    fabric_counters: "TCC_EA0",
    fabric_read_bytes: 128,
    most_dies: 8.0,
    fastest_ghz: 2.4,
    ..CDNA2
};

const CDNA4: Traits = Traits {
    name: "gfx950",
    variants: &[],
    machines: &[0x4f],
    needs_llvm: Some(20),
    has_deep_shapes: true,
    // Only the large double-precision shape has become slower.
    blocks_slowdown: [1.0, 2.0, 4.0],
    narrowest_float: 4,
    has_ocp_floats: true,
    widest_lds_load: 16,
    lds_base_mask: 0x3_ffff,
    occupancy_spans_sizes: true,
    // A recorded copy reads 128 bytes with each request, and leaves that counter at 0.
    counts_long_reads: false,
    may_halve_vgprs: true,
    ..CDNA3
};

const TESLA: Traits = Traits {
    name: "sm_13",
    wave_size: 32,
    is_nvidia: true,
    scalar_cache: Bytes(0.0),
    ..CDNA
};

macro_rules! architectures {
    ($($(#[$meta:meta])* $Arch:ident = $traits:ident,)*) => {
        /// An instruction set, with the rules that no device parameter changes.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, derive_more::Display)]
        #[display("{}", self.name())]
        #[non_exhaustive]
        pub enum Arch {
            $($(#[$meta])* $Arch,)*
        }

        impl Arch {
            pub(crate) const ALL: [Self; [$(Arch::$Arch),*].len()] = [$(Self::$Arch),*];

            pub(crate) fn traits(self) -> &'static Traits {
                match self {
                    $(Self::$Arch => &$traits,)*
                }
            }
        }
    };
}

architectures! {
    /// CDNA: MI100.
    Gfx908 = CDNA,
    /// CDNA 2: MI210, MI250 and MI250X.
    #[default]
    Gfx90a = CDNA2,
    /// CDNA 3: MI300A and MI300X.
    Gfx942 = CDNA3,
    /// CDNA 4: MI350X and MI355X.
    Gfx950 = CDNA4,
    /// NVIDIA compute capability 1.3: GeForce GTX 260.
    Sm13 = TESLA,
}

impl Arch {
    /// The compiler's name for the target, such as `gfx90a`.
    pub fn name(self) -> &'static str {
        self.traits().name
    }

    pub(crate) fn amd() -> impl Iterator<Item = Self> {
        Self::ALL
            .into_iter()
            .filter(|arch| !arch.traits().is_nvidia)
    }

    /// The architecture of an AMD target, or of a variant of one.
    pub(crate) fn of_target(name: &str) -> Option<Self> {
        Self::amd().find(|arch| arch.name() == name || arch.traits().variants.contains(&name))
    }

    /// The same by the number in a code object's header.
    pub(crate) fn of_machine(number: u8) -> Option<Self> {
        Self::amd().find(|arch| arch.traits().machines.contains(&number))
    }

    /// Work-items in a wave.
    pub fn wave_size(self) -> u32 {
        self.traits().wave_size
    }
}

impl FromStr for Arch {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL
            .into_iter()
            .find(|arch| arch.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            let hint = suggest(name, Self::ALL.map(Self::name));
            Error::invalid(format!("unknown architecture `{name}`; {hint}"))
        })
    }
}
