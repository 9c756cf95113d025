//! Physical quantities, each a type of its own so that they cannot be mixed up.

use derive_more::{Add, AddAssign, Sub};
use serde::Serialize;
use std::iter::Sum;
use std::ops::{Div, Mul};

macro_rules! quantities {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Serialize)]
        #[derive(Add, AddAssign, Sub)]
        pub struct $name(pub f64);

        impl $name {
            /// The larger of two.
            #[must_use]
            pub fn max(self, other: Self) -> Self {
                Self(self.0.max(other.0))
            }

            /// The smaller of two.
            #[must_use]
            pub fn min(self, other: Self) -> Self {
                Self(self.0.min(other.0))
            }
        }

        impl Mul<f64> for $name {
            type Output = Self;
            fn mul(self, factor: f64) -> Self {
                Self(self.0 * factor)
            }
        }

        impl Div<f64> for $name {
            type Output = Self;
            fn div(self, divisor: f64) -> Self {
                Self(self.0 / divisor)
            }
        }

        impl Div for $name {
            type Output = f64;
            fn div(self, other: Self) -> f64 {
                self.0 / other.0
            }
        }

        impl Sum for $name {
            fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
                items.fold(Self(0.0), |sum, item| sum + item)
            }
        }
    )*};
}

quantities! {
    /// Wall-clock time.
    Nanoseconds;
    /// Clocks of the compute units.
    Cycles;
    /// An amount of data. Fractional, because it is often a mean.
    Bytes;
    /// A clock frequency.
    Megahertz;
    /// Bandwidth in 10⁹ bytes a second, which is also bytes a nanosecond.
    GigabytesPerSecond;
    /// Power.
    Watts;
    /// The energy of a launch.
    Joules;
    /// The energy of an event.
    Picojoules;
}

impl Cycles {
    /// As `max`, in one instruction, for the simulator's times, none of which is NaN.
    #[inline]
    pub(crate) fn later(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// How long these clocks take at a frequency.
    pub fn at(self, clock: Megahertz) -> Nanoseconds {
        Nanoseconds(self.0 * 1e3 / clock.0)
    }
}

impl Nanoseconds {
    /// How many clocks pass in this time at a frequency.
    pub fn at(self, clock: Megahertz) -> Cycles {
        Cycles(self.0 * clock.0 / 1e3)
    }
}

impl Div<GigabytesPerSecond> for Bytes {
    type Output = Nanoseconds;
    fn div(self, bandwidth: GigabytesPerSecond) -> Nanoseconds {
        Nanoseconds(self.0 / bandwidth.0)
    }
}

impl Div<Nanoseconds> for Bytes {
    type Output = GigabytesPerSecond;
    fn div(self, time: Nanoseconds) -> GigabytesPerSecond {
        GigabytesPerSecond(self.0 / time.0)
    }
}

impl Div<Nanoseconds> for Picojoules {
    type Output = Watts;
    fn div(self, time: Nanoseconds) -> Watts {
        Watts(self.0 / time.0 * 1e-3)
    }
}

impl Div<Nanoseconds> for Joules {
    type Output = Watts;
    fn div(self, time: Nanoseconds) -> Watts {
        Watts(self.0 / time.0 * 1e9)
    }
}

impl Mul<Nanoseconds> for Watts {
    type Output = Joules;
    fn mul(self, time: Nanoseconds) -> Joules {
        Joules(self.0 * time.0 * 1e-9)
    }
}

impl Div<Nanoseconds> for Cycles {
    type Output = Megahertz;
    fn div(self, time: Nanoseconds) -> Megahertz {
        Megahertz(self.0 / time.0 * 1e3)
    }
}
