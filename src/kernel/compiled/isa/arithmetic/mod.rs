//! What the scalar and vector ALU instructions compute.
//!
//! Every operation maps three 64-bit sources to a 64-bit result, of which a 32-bit destination
//! takes the low half. A carry, borrow or overflow is bit 32 of that result.

mod bitwise;
mod float;
mod integer;
mod operation;

pub use operation::{Flag, Guess, Operation, Taint};

use bitwise::{bit_field, logic, shift};
use float::{conversion, float};
use integer::{extreme, product, short, sum};
use operation::{Bits, op};

impl Operation {
    /// The operation of a mnemonic without its `s_` or `v_`, with sources in their plain order.
    pub fn named(name: &str) -> Option<Self> {
        let integers = [sum, product, shift, logic, bit_field, extreme, short];
        let integer = integers.into_iter().find_map(|family| family(name));
        let real = || float(name).or_else(|| conversion(name));
        integer.or_else(|| Some(real()?.taint(Taint::Float)))
    }

    /// A comparison such as `lt_u32` or `nge_f64`, and whether it can be computed.
    pub fn comparison(name: &str) -> Option<(Self, bool)> {
        let (relation, kind) = name.split_once('_')?;
        macro_rules! order {
            ($view:ty) => {
                order!(
                    $view,
                    Taint::Order(|a, b| (a as $view as i64).wrapping_sub(b as $view as i64))
                )
            };
            ($view:ty, $taint:expr) => {
                op!(u64, |a, b, accepted| {
                    let (a, b) = (<$view>::from_word(a), <$view>::from_word(b));
                    accepted >> a.partial_cmp(&b).map_or(3, |order| order as i32 + 1) & 1
                })
                .taint($taint)
            };
        }
        let operation = match kind {
            "u16" => order!(u16),
            "i16" => order!(i16),
            "u32" => order!(u32),
            "i32" => order!(i32),
            "u64" => order!(u64),
            "i64" => order!(i64),
            "f16" | "f32" => order!(f32, Taint::Float),
            "f64" => order!(f64, Taint::Float),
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
        let relations = "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru";
        let relation = match relation {
            "ne" => "lg",
            "t" => "tru",
            "class" => "u",
            other => other,
        };
        let bits = relations.split(' ').position(|known| known == relation)?;
        Some(bits as u64)
    }
}
