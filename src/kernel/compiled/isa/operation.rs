//! What an instruction computes in one lane, and how that is made from a typed formula.
//!
//! Every operation maps three 64-bit sources to a 64-bit result, of which a 32-bit destination takes
//! the low half. A carry, borrow or overflow is bit 32 of that result.

use super::numbers::{Bf16, Half, from_bf16};
use crate::work::LANES;

/// A register: a dword for each lane.
pub type Lanes = [u32; LANES];
/// The low and the high dwords of a value in every lane.
pub type Wide = [Lanes; 2];
pub type Operands<'a> = [[&'a Lanes; 2]; 3];

/// The type of an operand, which gives its registers and what constants and modifiers mean in it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Type {
    /// SCC, or each lane's bit of a mask.
    Bit,
    B16,
    F16,
    Bf16,
    /// Two in a register. A floating-point constant is the first of them.
    F16Pair,
    Bf16Pair,
    B32,
    F32,
    B64,
    F64,
}

impl Type {
    pub fn bits(self) -> u8 {
        match self {
            Self::B16 | Self::F16 | Self::Bf16 => 16,
            Self::B32 | Self::F32 | Self::F16Pair | Self::Bf16Pair => 32,
            Self::Bit | Self::B64 | Self::F64 => 64,
        }
    }

    pub fn registers(self) -> u16 {
        self.bits().div_ceil(32).into()
    }

    const fn is_real(self) -> bool {
        !matches!(self, Self::Bit | Self::B16 | Self::B32 | Self::B64)
    }

    /// A word as a floating-point number, if this is such a type.
    pub fn real(self, word: u64) -> Option<f64> {
        match self {
            Self::F16 => Some(Half::from_word(word).0),
            Self::F32 => Some(f32::from_word(word).into()),
            Self::F64 => Some(f64::from_word(word)),
            _ => None,
        }
    }

    /// The word that a floating-point constant gives.
    pub fn word(self, real: f64) -> u64 {
        match self {
            Self::F16 | Self::F16Pair => Half(real).word(),
            Self::Bf16 | Self::Bf16Pair => Bf16(real).word(),
            Self::B16 | Self::B32 | Self::F32 => (real as f32).word(),
            Self::Bit | Self::B64 | Self::F64 => real.word(),
        }
    }
}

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
    /// It asks what kind of number a float is, and so gives what it does for an ordinary one.
    Ordinary,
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
    /// The least, the median or the greatest of the sources.
    Extreme,
    /// The second source if the third is set, and else the first.
    Select,
    /// The first source in the bits of the third, and the second in the others.
    Insert,
}

#[derive(Debug, Clone, Copy)]
pub struct Operation {
    pub sources: &'static [Type],
    pub result: Type,
    pub apply: fn([u64; 3]) -> u64,
    /// The same on all lanes, for one that is common enough to have vector code of its own.
    pub on_all_lanes: Option<fn(&mut Wide, &Operands<'_>)>,
    pub taint: Taint,
    pub flag: Flag,
}

/// An operation from a formula with typed sources.
macro_rules! op {
    (@ $formula:ident, $vector:expr, $($source:ident: $type:ty),*; $value:expr) => {{
        use $crate::kernel::compiled::isa::operation::{Bits, Operation, type_of};
        #[inline(always)]
        fn $formula([$($source,)* ..]: [u64; 3]) -> impl Bits {
            $(let $source = <$type as Bits>::from_word($source);)*
            $value
        }
        let sources = &[$(<$type as Bits>::TYPE),*];
        Operation::new(sources, type_of(&$formula), |words| $formula(words).word(), $vector)
    }};
    (|$($source:ident: $type:ty),*| $value:expr) => {
        op!(@ formula, None, $($source: $type),*; $value)
    };
}

/// The same with vector code.
macro_rules! common {
    (|$($source:ident: $type:ty),*| $value:expr) => {
        op!(
            @ formula,
            Some(|results, sources| {
                $crate::kernel::compiled::isa::operation::on_all_lanes(results, sources, formula)
            }),
            $($source: $type),*; $value
        )
    };
}

pub(super) use {common, op};

/// Runs a loop with the widest vector instructions that this processor has.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

#[inline(always)]
pub fn on_all_lanes<R: Bits>(
    [low, high]: &mut Wide,
    sources: &Operands<'_>,
    formula: impl Fn([u64; 3]) -> R,
) {
    let [a, b, c] = *sources;
    vectorised(
        #[inline(always)]
        || {
            // Results of its own tell the compiler that no source is written.
            let mut own = [[0; LANES]; 2];
            for lane in 0..LANES {
                let word =
                    |[low, high]: [&Lanes; 2]| u64::from(low[lane]) | u64::from(high[lane]) << 32;
                let value = formula([word(a), word(b), word(c)]).word();
                (own[0][lane], own[1][lane]) = (value as u32, (value >> 32) as u32);
            }
            *low = own[0];
            if R::IS_WIDE {
                *high = own[1];
            }
        },
    );
}

pub const fn type_of<R: Bits>(_: &impl Fn([u64; 3]) -> R) -> Type {
    R::TYPE
}

/// A value as a formula sees it.
pub trait Bits {
    const TYPE: Type;
    /// Whether its word has more than 32 bits.
    const IS_WIDE: bool = matches!(Self::TYPE, Type::B64 | Type::F64);
    fn from_word(word: u64) -> Self;
    fn word(self) -> u64;
}

macro_rules! bits {
    ($($type:ty: $Type:ident, |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Bits for $type {
            const TYPE: Type = Type::$Type;
            #[inline(always)]
            fn from_word($word: u64) -> Self { $from }
            #[inline(always)]
            fn word(self) -> u64 { let $value = self; $to }
        }
    )*};
}

bits! {
    bool: Bit, |word| word & 1 == 1, |value| value.into();
    u16: B16, |word| word as u16, |value| value.into();
    i16: B16, |word| word as i16, |value| (value as u16).into();
    u32: B32, |word| word as u32, |value| value.into();
    i32: B32, |word| word as i32, |value| (value as u32).into();
    u64: B64, |word| word, |value| value;
    i64: B64, |word| word as i64, |value| value as u64;
    Half: F16, |word| Half::from_bits(word as u16), |value| value.to_bits().into();
    Bf16: Bf16, |word| Bf16(from_bf16(word as u16).into()), |value| value.to_bits().into();
    [Half; 2]: F16Pair, |word| split(word), |value| joined(value);
    [Bf16; 2]: Bf16Pair, |word| split(word), |value| joined(value);
    [f32; 2]: B64, |word| split(word), |value| joined(value);
    f32: F32, |word| f32::from_bits(word as u32), |value| value.to_bits().into();
    f64: F64, |word| f64::from_bits(word), |value| value.to_bits();
}

fn split<T: Bits>(word: u64) -> [T; 2] {
    [word, word >> T::TYPE.bits()].map(T::from_word)
}

fn joined<T: Bits>([low, high]: [T; 2]) -> u64 {
    low.word() | high.word() << T::TYPE.bits()
}

/// A dword and its carry.
impl<T: Bits> Bits for (T, bool) {
    const TYPE: Type = T::TYPE;
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn from_word(word: u64) -> Self {
        (T::from_word(word), word >> 32 & 1 == 1)
    }

    #[inline(always)]
    fn word(self) -> u64 {
        self.0.word() | u64::from(self.1) << 32
    }
}

impl Operation {
    pub const COPY: Self = common!(|a: u32| a).taint(Taint::Halves);
    pub const COPY_PAIR: Self = common!(|a: u64| a).taint(Taint::Halves);
    /// Multiplying by a mask's lowest bit shifts a value into it.
    pub const INSERT: Self = common!(|value: u32, rest: u32, mask: u32| {
        value.wrapping_mul(mask & mask.wrapping_neg()) & mask | rest & !mask
    })
    .taint(Taint::Insert);

    pub const fn new(
        sources: &'static [Type],
        result: Type,
        apply: fn([u64; 3]) -> u64,
        on_all_lanes: Option<fn(&mut Wide, &Operands<'_>)>,
    ) -> Self {
        let is_real = result.is_real() || matches!(sources, [first, ..] if first.is_real());
        Self {
            sources,
            result,
            apply,
            on_all_lanes,
            taint: if is_real { Taint::Float } else { Taint::Mixing },
            flag: Flag::None,
        }
    }

    pub const fn flag(self, flag: Flag) -> Self {
        Self { flag, ..self }
    }

    pub const fn taint(self, taint: Taint) -> Self {
        Self { taint, ..self }
    }
}
