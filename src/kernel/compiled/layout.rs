//! Where things lie among the addresses that a kernel computes.
//!
//! These addresses have 48 bits, as a buffer descriptor holds no more. They become the streams'
//! addresses only as an access is issued.

use crate::work::FIRST_LOADED_BUFFER;
use std::ops::Range;

/// Flat addresses from here on are in the LDS; likewise the next for scratch.
pub const LDS_APERTURE: u64 = 0x7ff1 << 48;
pub const SCRATCH_APERTURE: u64 = 0x7ff2 << 48;

/// The buffer through which a kernel calls the host. It holds only zeros, so its pointers lead there too.
pub const HOST_PAGE: Range<u64> = 0..1 << 20;
pub const HOST_BUFFER: u64 = 1 << 12;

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
    /// The allocations of a running program. Linux and the sanitizers leave these addresses free.
    pub const HEAP: Self = Self(5);

    /// The buffer of the pointer at a position among the arguments.
    pub fn of_argument(position: usize) -> Self {
        Self(Self::HEAP.0 + 1 + position as u64)
    }

    /// The position of the argument that points at it, if it may be an argument's.
    pub fn argument(self) -> Option<usize> {
        self.0
            .checked_sub(Self::of_argument(0).0)
            .map(|position| position as usize)
    }

    /// A bit that tells it from the buffers of the other first arguments.
    pub fn array_bit(self) -> u16 {
        let position = self
            .argument()
            .filter(|&position| position < u16::BITS as usize);
        position.map_or(0, |position| 1 << position)
    }

    /// Whether it holds what every launch reads.
    pub fn is_of_launch(self) -> bool {
        matches!(self, Self::ARGUMENTS | Self::DISPATCH)
    }

    /// What has been added to a pointer that reads as 0.
    pub fn offset_from_null(address: u64) -> i64 {
        (address << (u64::BITS - REGION_BITS)) as i64 >> (u64::BITS - REGION_BITS)
    }

    /// Its number among the streams' buffers.
    pub fn buffer(self) -> u32 {
        match self {
            Self::HEAP => FIRST_LOADED_BUFFER,
            Self(number) => {
                (number - u64::from(self.argument().is_some())) as u32 % FIRST_LOADED_BUFFER
            }
        }
    }

    /// The one whose buffer has a number.
    pub fn of_buffer(buffer: u64) -> Self {
        Self(buffer + u64::from(buffer >= Self::HEAP.0))
    }

    /// Whether its contents are known.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::ARGUMENTS | Self::DISPATCH | Self::IMAGE)
    }

    pub const fn addresses(self) -> Range<u64> {
        self.base()..(self.0 + 1) << REGION_BITS
    }

    pub const fn base(self) -> u64 {
        (self.0 << REGION_BITS) | (1 << (REGION_BITS - 1))
    }

    pub fn of(address: u64) -> Self {
        Self(address >> REGION_BITS)
    }
}
