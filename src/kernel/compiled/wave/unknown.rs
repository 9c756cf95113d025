//! Why a value is not known.

use std::ops::{BitOr, BitOrAssign};

/// Every register holds a number, and beside it the causes, if any, of its being unknown. Unknown
/// data reads as 0, so that an address made from it still shows which buffer it is in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Unknown {
    causes: u8,
    /// For varying data: how many of its bits can vary.
    pub bits: u8,
    /// The dword of the arguments that was not given.
    argument: u16,
    /// For shared data: the instruction that loaded it, times 16, plus the dword.
    origin: u32,
}

impl Unknown {
    pub const NONE: Self = Self::because(0);
    pub const MISSING: Self = Self::because(1);
    /// Data that all lanes loaded from one place.
    pub const SHARED: Self = Self::because(2);
    /// Data that each lane has of its own, or a result that is not computed.
    pub const VARYING: Self = Self::varying(32);
    /// The outcome of a comparison of unknown data, where one outcome is far likelier.
    pub const LIKELY: Self = Self::because(8);
    /// The outcome of any other comparison of unknown data.
    pub const OPEN: Self = Self::because(16);
    pub const DATA: Self = Self::because(2 | 4);
    pub const GUESS: Self = Self::because(8 | 16);

    const fn because(causes: u8) -> Self {
        Self {
            causes,
            bits: 0,
            argument: 0,
            origin: 0,
        }
    }

    pub const fn varying(bits: u8) -> Self {
        Self {
            bits,
            ..Self::because(4)
        }
    }

    pub fn missing(offset: u64) -> Self {
        Self {
            argument: (offset / 4) as u16,
            ..Self::MISSING
        }
    }

    pub fn shared(at: usize, dword: u16) -> Self {
        Self {
            origin: at as u32 * 16 + u32::from(dword),
            ..Self::SHARED
        }
    }

    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    pub fn is_some(self) -> bool {
        self.causes != 0
    }

    /// Whether it has any of the other's causes.
    pub fn has(self, other: Self) -> bool {
        self.causes & other.causes != 0
    }

    /// The offset among the arguments of what was not given.
    pub fn missing_offset(self) -> Option<u32> {
        self.has(Self::MISSING)
            .then(|| 4 * u32::from(self.argument))
    }

    /// The instruction that loaded shared data, and which of its dwords it is.
    pub fn origin(self) -> Option<(usize, u32)> {
        self.has(Self::SHARED)
            .then_some((self.origin as usize / 16, self.origin % 16))
    }
}

impl BitOr for Unknown {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            causes: self.causes | other.causes,
            bits: self.bits.max(other.bits),
            argument: self.argument.max(other.argument),
            origin: self.origin.max(other.origin),
        }
    }
}

impl BitOrAssign for Unknown {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
