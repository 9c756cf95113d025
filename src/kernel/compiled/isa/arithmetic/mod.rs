//! What the scalar and vector ALU instructions compute.
//!
//! Every operation maps three 64-bit sources to a 64-bit result, of which a 32-bit destination
//! takes the low half. A carry, borrow or overflow is bit 32 of that result.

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
pub enum Nature {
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
}

#[derive(Debug, Clone, Copy)]
pub struct Operation {
    pub evaluate: Evaluate,
    pub nature: Nature,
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
            nature: Nature::Mixing,
            flag: Flag::None,
        }
    };
}

trait Bits {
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

mod bitwise;
mod float;
mod integer;

use bitwise::{bit_field, logic, shift};
use float::{conversion, float};
use integer::{extreme, product, short, sum};

impl Operation {
    pub const COPY: Self = op!(u64, |a| a).nature(Nature::Halves);
    pub const SHIFT_OR: Self = op!(u32, |a, b, c| a << (b & 31) | c);

    fn flag(self, flag: Flag) -> Self {
        Self { flag, ..self }
    }

    const fn nature(self, nature: Nature) -> Self {
        Self { nature, ..self }
    }

    /// The operation of a mnemonic without its `s_` or `v_`, with sources in their plain order.
    pub fn named(name: &str) -> Option<Self> {
        let integers = [sum, product, shift, logic, bit_field, extreme, short];
        let real = || {
            Some(
                float(name)
                    .or_else(|| conversion(name))?
                    .nature(Nature::Float),
            )
        };
        integers
            .into_iter()
            .find_map(|family| family(name))
            .or_else(real)
    }

    /// A comparison such as `lt_u32` or `nge_f64`, and whether it can be computed.
    pub fn comparison(name: &str) -> Option<(Self, bool)> {
        let (relation, kind) = name.split_once('_')?;
        macro_rules! order {
            ($view:ty) => {
                order!(
                    $view,
                    Nature::Order(|a, b| (a as $view as i64).wrapping_sub(b as $view as i64))
                )
            };
            ($view:ty, $nature:expr) => {
                op!(u64, |a, b, accepted| {
                    let (a, b) = (<$view>::from_word(a), <$view>::from_word(b));
                    accepted >> a.partial_cmp(&b).map_or(3, |order| order as i32 + 1) & 1
                })
                .nature($nature)
            };
        }
        let operation = match kind {
            "u16" => order!(u16),
            "i16" => order!(i16),
            "u32" => order!(u32),
            "i32" => order!(i32),
            "u64" => order!(u64),
            "i64" => order!(i64),
            "f16" | "f32" => order!(f32, Nature::Float),
            "f64" => order!(f64, Nature::Float),
            _ => return None,
        };
        let guess = match Self::outcomes(relation)? & 7 {
            0 | 2 => Guess::False,
            5 | 7 => Guess::True,
            _ => Guess::Open,
        };
        Some((
            operation.flag(Flag::Test(guess)),
            kind != "f16" && relation != "class",
        ))
    }

    /// A comparison's third source: bits for accepting less, equal, greater and unordered.
    pub fn outcomes(relation: &str) -> Option<u64> {
        let relations = [
            "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq",
            "nlt", "tru",
        ];
        let relation = match relation {
            "ne" => "lg",
            "t" => "tru",
            "class" => "u",
            other => other,
        };
        relations
            .iter()
            .position(|known| *known == relation)
            .map(|bits| bits as u64)
    }
}

fn low(value: u64) -> u64 {
    value & 0xffff_ffff
}
