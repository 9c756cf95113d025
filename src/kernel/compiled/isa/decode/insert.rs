//! Results that fill only a part of their register.

use crate::kernel::compiled::isa::{Alu, Operation, Source, Span, Step, Type};

/// Puts a value into so many bits of a register, from `shift` up, and `rest` into the others.
pub fn insert(result: Span, value: Source, rest: Source, [shift, bits]: [u8; 2]) -> Step {
    let mask = Source::constant(u64::from(u32::MAX >> (Type::B32.bits() - bits) << shift));
    Alu::new(Operation::INSERT, result, &[value, rest, mask]).into()
}
