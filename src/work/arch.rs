//! The instruction sets that wavecast knows.

use crate::error::suggest;
use crate::{Error, Result};
use std::fmt;
use std::str::FromStr;

/// An instruction set, with the rules that no device parameter changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arch {
    /// CDNA: MI100.
    Gfx908,
    /// CDNA 2: MI210, MI250 and MI250X.
    #[default]
    Gfx90a,
    /// CDNA 3: MI300A and MI300X.
    Gfx942,
    /// NVIDIA compute capability 1.3: GeForce GTX 260.
    Sm13,
}

impl Arch {
    pub(crate) const ALL: [Self; 4] = [Self::Gfx908, Self::Gfx90a, Self::Gfx942, Self::Sm13];

    /// The compiler's name for the target, such as `gfx90a`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gfx908 => "gfx908",
            Self::Gfx90a => "gfx90a",
            Self::Gfx942 => "gfx942",
            Self::Sm13 => "sm_13",
        }
    }

    /// Work-items in a wave.
    pub fn wave_size(self) -> u32 {
        if self == Self::Sm13 { 32 } else { 64 }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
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
