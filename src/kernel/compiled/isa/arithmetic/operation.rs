//! An operation on every lane, and how one is made from a formula.

/// Applies an operation to every lane of its sources.
pub type Evaluate = fn(&mut [u64], [&[u64]; 3]);

/// Where an operation's condition comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flag {
    None,
    NonZero,
    Carry,
    /// The result is the condition. With an unknown source it is guessed.
    Test(Guess),
}

/// What a comparison of unknown values most likely gives.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Guess {
    False,
    True,
    Open,
}

/// How a result depends on its sources.
#[derive(Debug, Clone, Copy)]
pub enum Taint {
    Mixing,
    /// Each half needs only the same half of the sources.
    Halves,
    /// The low half needs only the low halves. Compilers rely on that, and leave stale data in
    /// the high half of a `v_mad_u64_u32` that stands for a 32-bit multiply-add.
    Upward,
    /// Not worth evaluating on unknown values, which could not point at a buffer.
    Float,
    /// A comparison of integers, with how far the first is above the second.
    Order(fn(u64, u64) -> i64),
    /// The least, the median or the greatest of so many sources.
    Extreme(usize),
}

#[derive(Debug, Clone, Copy)]
pub struct Operation {
    pub evaluate: Evaluate,
    pub taint: Taint,
    pub flag: Flag,
}

/// An operation from the type of its sources and a formula.
macro_rules! op {
    ($view:ty, |$($source:ident),*| $formula:expr) => {
        Operation {
            evaluate: |results, [$($source,)* ..]| {
                $(let $source = &$source[..results.len()];)*
                for (lane, result) in results.iter_mut().enumerate() {
                    $(let $source = <$view as Bits>::from_word($source[lane]);)*
                    *result = Bits::word($formula);
                }
            },
            taint: Taint::Mixing,
            flag: Flag::None,
        }
    };
}

pub(super) use op;

pub(super) trait Bits {
    fn from_word(word: u64) -> Self;
    fn word(self) -> u64;
}

macro_rules! bits {
    ($($type:ty: |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Bits for $type {
            #[inline(always)]
            fn from_word($word: u64) -> Self { $from }
            #[inline(always)]
            fn word(self) -> u64 { let $value = self; $to }
        }
    )*};
}

bits! {
    bool: |word| word & 1 == 1, |value| value.into();
    u16: |word| word as u16, |value| value.into();
    i16: |word| word as i16, |value| (value as u16).into();
    u32: |word| word as u32, |value| value.into();
    i32: |word| word as i32, |value| (value as u32).into();
    u64: |word| word, |value| value;
    i64: |word| word as i64, |value| value as u64;
    f32: |word| f32::from_bits(word as u32), |value| value.to_bits().into();
    f64: |word| f64::from_bits(word), |value| value.to_bits();
}

impl Operation {
    pub const COPY: Self = op!(u64, |a| a).taint(Taint::Halves);
    pub const SHIFT_OR: Self = op!(u32, |a, b, c| a << (b & 31) | c);

    pub(super) fn flag(self, flag: Flag) -> Self {
        Self { flag, ..self }
    }

    pub(super) const fn taint(self, taint: Taint) -> Self {
        Self { taint, ..self }
    }
}

pub fn low(value: u64) -> u64 {
    value & 0xffff_ffff
}
