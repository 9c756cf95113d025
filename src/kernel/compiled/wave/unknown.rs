//! Why a value is not known.

use std::ops::{BitOr, BitOrAssign};

/// Every register holds a number, and beside it the causes, if any, of its being unknown. Unknown
/// data reads as 0, so that an address made from it still shows which buffer it is in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Unknown {
    causes: u8,
    /// For data: how many of its bits can vary.
    pub bits: u8,
    /// A bit for each byte of the register that is known all the same.
    pub known_bytes: u8,
    /// A bit for each argument whose array it comes from.
    pub arrays: u16,
    /// The dword of the arguments that was not given.
    argument: u16,
    /// For shared data: the instruction that loaded it, times 16, plus the dword; what tells it from
    /// that of other addresses; and how far the value moves as the data goes up by 1.
    origin: u32,
    pub identity: u32,
    pub step: u32,
}

impl Unknown {
    pub const NONE: Self = Self::because(0);
    pub const MISSING: Self = Self::because(1);
    /// Data that all lanes loaded from one place.
    pub const SHARED: Self = Self::because(2);
    /// Data that each lane has of its own.
    pub const VARYING: Self = Self::varying(32);
    /// The outcome of a comparison of unknown data: where one outcome is far likelier, where neither is,
    /// where floats of ordinary size decide it, and where it has been drawn by chance.
    pub const LIKELY: Self = Self::because(8);
    pub const OPEN: Self = Self::because(16);
    pub const ORDINARY: Self = Self::because(32);
    pub const DRAWN: Self = Self::because(64);
    pub const DATA: Self = Self::because(2 | 4);
    pub const GUESS: Self = Self::because(8 | 16 | 64);

    const fn because(causes: u8) -> Self {
        Self {
            causes,
            bits: 0,
            known_bytes: 0,
            arrays: 0,
            argument: 0,
            origin: 0,
            identity: 0,
            step: 0,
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

    pub fn shared(at: usize, dword: u16, identity: u64, bits: u8) -> Self {
        Self {
            origin: at as u32 * 16 + u32::from(dword),
            identity: identity as u32,
            step: 1,
            bits,
            ..Self::SHARED
        }
    }

    /// The same causes, for something that comes of these arrays.
    pub fn of(self, arrays: u16) -> Self {
        Self { arrays, ..self }
    }

    pub fn stepping(self, step: u32) -> Self {
        Self { step, ..self }
    }

    /// For a value that is made from all of its bytes.
    pub fn mixed(self) -> Self {
        Self {
            known_bytes: 0,
            ..self
        }
    }

    #[inline]
    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self.causes != 0
    }

    /// Whether it has any of the other's causes.
    #[inline]
    pub fn has(self, other: Self) -> bool {
        self.causes & other.causes != 0
    }

    /// The dwords, from where it reads as 0, that an access of some width can reach with it as its address.
    pub fn reach(self, width: u32) -> usize {
        (u64::from(width) << self.bits).div_ceil(4) as usize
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

    #[inline]
    fn bitor(self, other: Self) -> Self {
        match (self.causes, other.causes) {
            (_, 0) => self,
            (0, _) => other,
            _ => Self {
                causes: self.causes | other.causes,
                bits: self.bits.max(other.bits),
                known_bytes: self.known_bytes & other.known_bytes,
                arrays: self.arrays | other.arrays,
                argument: self.argument.max(other.argument),
                origin: self.origin.max(other.origin),
                identity: self.identity.max(other.identity),
                step: self.step.max(other.step),
            },
        }
    }
}

impl BitOrAssign for Unknown {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
