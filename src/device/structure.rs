//! The part of a device that the address analysis can see.
//!
//! The analysis is given a [`Structure`] and no device, so it reads nothing else. Two devices of equal
//! structure therefore share their analyses, and a parameter that it comes to need must be added here.

use super::{ChannelHash, Device, Key};
use crate::units::Bytes;
use crate::work::{Arch, MatrixInput};

macro_rules! structure {
    ($($group:ident: $Group:ident { $($field:ident: $type:ty),* $(,)? })*) => {
        /// Its fields are those of the same names in [`Device`].
        #[derive(Debug, Clone, PartialEq)]
        pub(crate) struct Structure {
            arch: Arch,
            /// The size of the largest cache, rounded up to a power of two. A trace must turn it over.
            pub largest_cache: Bytes,
            /// By [`MatrixInput`]. They only say how much hides behind a matrix instruction, so a fit may move them.
            pub matrix_rates: [f64; MatrixInput::ALL.len()],
            $(pub $group: $Group,)*
        }

        $(
            #[derive(Debug, Clone, PartialEq)]
            pub(crate) struct $Group {
                $(pub $field: $type,)*
            }
        )*

        impl Device {
            #[inline]
            pub(crate) fn structure(&self) -> Structure {
                Structure {
                    arch: self.arch,
                    matrix_rates: MatrixInput::ALL.map(|input| self.matrix_rate_or_zero(input)),
                    largest_cache: Bytes((self.l2.size.max(self.llc.size).0 as u64).next_power_of_two() as f64),
                    $($group: $Group { $($field: Clone::clone(&self.$group.$field),)* },)*
                }
            }
        }

        const FIELDS: &[(&str, &str)] = &[$($((stringify!($group), stringify!($field)),)*)*];
    };
}

structure! {
    chip: Chip { cus: u32, dies: u32 }
    cu: ComputeUnit {
        simds: u32,
        wave_slots: u32,
        vgprs: u32,
        vgpr_granule: u32,
        workgroups: u32,
        max_workgroup: u32,
    }
    lds: Lds { size: Bytes, granule: u32, banks: u32 }
    l1: L1 { size: Bytes, line: u32, tag_banks: u32, bandwidth: f64 }
    l2: L2 {
        line: u32,
        parts: u32,
        ways: u32,
        channels: u32,
        interleave: u32,
        hash: ChannelHash,
    }
    dram: Dram { channels: u32, hash: ChannelHash, bank_span: Bytes }
}

impl Structure {
    pub fn arch(&self) -> Arch {
        self.arch
    }
}

impl Device {
    /// Whether a `Demand` that was worked out for `other` holds for this device too.
    pub(crate) fn analyses_like(&self, other: &Self) -> bool {
        self.structure() == other.structure() && self.library == other.library
    }
}

impl Key {
    /// Whether the address analysis can read it.
    pub(crate) fn is_structural(&self) -> bool {
        FIELDS.contains(&self.field)
    }
}
