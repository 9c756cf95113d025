//! The addresses of one memory instruction.

use std::borrow::Cow;

/// Lanes in the widest wave.
pub(crate) const LANES: usize = 64;

/// A byte address for each lane. Most rise by a fixed step, and then are neither written out nor
/// compared one by one.
#[derive(Debug, Clone)]
#[expect(clippy::large_enum_variant, reason = "a stream has one, and reuses it")]
pub(crate) enum LaneAddresses {
    Strided { first: u64, step: u64 },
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
            Self::Listed(ref all) => all[lane],
        }
    }

    pub fn all(&self) -> Cow<'_, [u64; LANES]> {
        match self {
            Self::Strided { .. } => Cow::Owned(std::array::from_fn(|lane| self.at(lane))),
            Self::Listed(all) => Cow::Borrowed(all),
        }
    }

    pub fn all_mut(&mut self) -> &mut [u64; LANES] {
        if let Self::Strided { .. } = self {
            *self = Self::Listed(*self.all());
        }
        match self {
            Self::Listed(all) => all,
            Self::Strided { .. } => unreachable!("they have just been listed"),
        }
    }
}

impl PartialEq for LaneAddresses {
    fn eq(&self, other: &Self) -> bool {
        self.all() == other.all()
    }
}
