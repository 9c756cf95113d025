//! Where things lie among the addresses that a kernel computes.
//!
//! These addresses have 48 bits, as a buffer descriptor holds no more. They become the streams'
//! addresses only as an access is issued.

/// Flat addresses from here on are in the LDS; likewise the next for scratch.
pub const LDS_APERTURE: u64 = 0x7ff1 << 48;
pub const SCRATCH_APERTURE: u64 = 0x7ff2 << 48;

/// Of the streams' buffers, this many stand for regions, and as many again for loaded pointers.
pub const FIRST_LOADED_BUFFER: u32 = 2048;

const REGION_BITS: u32 = 42;

/// A range of addresses with one thing in its middle, so that a negative offset stays in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Region(pub u64);

impl Region {
    /// What the runtime's hidden pointers and any pointer that was loaded point at.
    pub const ELSEWHERE: Self = Self(0);
    pub const ARGUMENTS: Self = Self(1);
    pub const DISPATCH: Self = Self(2);
    /// The file's code, constants and variables.
    pub const IMAGE: Self = Self(3);
    pub const SCRATCH: Self = Self(4);

    /// The buffer of the pointer at a position among the arguments.
    pub fn of_argument(position: usize) -> Self {
        Self(Self::SCRATCH.0 + 1 + position as u64)
    }

    /// Its number among the streams' buffers.
    pub fn buffer(self) -> u32 {
        self.0 as u32 % FIRST_LOADED_BUFFER
    }

    /// Whether its contents are known.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::ARGUMENTS | Self::DISPATCH | Self::IMAGE)
    }

    pub fn base(self) -> u64 {
        (self.0 << REGION_BITS) | (1 << (REGION_BITS - 1))
    }

    pub fn of(address: u64) -> Self {
        Self(address >> REGION_BITS)
    }
}
