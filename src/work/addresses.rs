//! The addresses of one memory instruction.

use std::borrow::Cow;

/// Lanes in the widest wave.
pub(crate) const LANES: usize = 64;

/// A byte address for each lane. Most rise by a fixed step, and then are neither written out nor
/// compared one by one.
#[derive(Debug, Clone)]
#[expect(clippy::large_enum_variant, reason = "a stream has one, and reuses it")]
pub(crate) enum LaneAddresses {
    Strided {
        first: u64,
        step: u64,
    },
    /// The same, and a `jump` more after each row of 2 to that power lanes.
    Rows {
        first: u64,
        step: u64,
        jump: u64,
        row_bits: u32,
    },
    Listed([u64; LANES]),
}

impl LaneAddresses {
    pub fn from_fn(address: impl FnMut(usize) -> u64) -> Self {
        Self::Listed(std::array::from_fn(address))
    }

    #[inline]
    pub fn at(&self, lane: usize) -> u64 {
        match *self {
            Self::Strided { first, step } => first.wrapping_add(step.wrapping_mul(lane as u64)),
            Self::Rows {
                first,
                step,
                jump,
                row_bits,
            } => {
                let jumps = jump.wrapping_mul(lane as u64 >> row_bits);
                (first.wrapping_add(jumps)).wrapping_add(step.wrapping_mul(lane as u64))
            }
            Self::Listed(ref all) => all[lane],
        }
    }

    /// Unless they are listed: what two of them have in common if one is the other, moved.
    #[inline]
    pub fn steps(&self) -> Option<[u64; 3]> {
        match *self {
            Self::Strided { step, .. } => Some([step, 0, 0]),
            Self::Rows {
                step,
                jump,
                row_bits,
                ..
            } => Some([step, jump, row_bits.into()]),
            Self::Listed(_) => None,
        }
    }

    pub fn all(&self) -> Cow<'_, [u64; LANES]> {
        match self {
            Self::Listed(all) => Cow::Borrowed(all),
            _ => Cow::Owned(std::array::from_fn(|lane| self.at(lane))),
        }
    }

    pub fn all_mut(&mut self) -> &mut [u64; LANES] {
        if self.steps().is_some() {
            *self = Self::Listed(*self.all());
        }
        match self {
            Self::Listed(all) => all,
            _ => unreachable!("they have just been listed"),
        }
    }
}

impl PartialEq for LaneAddresses {
    fn eq(&self, other: &Self) -> bool {
        self.all() == other.all()
    }
}
