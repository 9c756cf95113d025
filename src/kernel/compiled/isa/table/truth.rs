//! `v_bitop3`, which applies any function of three bits to each place of its sources.

use super::row::{Layout, SINCE_CDNA4, Table};
use crate::kernel::compiled::isa::operation::op;
use crate::kernel::compiled::isa::{Operation, Type};
use crate::work::Class::Move;

type Apply = fn([u64; 3]) -> u64;

pub(super) fn rows(table: &mut Table) {
    // Without the modifier, the truth table is all zeros.
    for (name, operation) in [
        ("v_bitop3_b16", op!(|_a: u16, _b: u16, _c: u16| 0_u16)),
        ("v_bitop3_b32", op!(|_a: u32, _b: u32, _c: u32| 0_u32)),
    ] {
        let row = table.vector(name, Move, operation);
        row.laid(Layout::Tabulated).on(SINCE_CDNA4);
    }
}

/// The first source gives the highest bit of the place in the table, which is `16 * HIGH + LOW`.
fn apply<const BITS: u32, const HIGH: u8, const LOW: u8>([a, b, c]: [u64; 3]) -> u64 {
    let entry = |place: u8| u64::from((16 * HIGH + LOW) >> place & 1).wrapping_neg();
    let choose = |by: u64, set: u64, clear: u64| by & set | !by & clear;
    let by_c = |first| choose(c, entry(first + 1), entry(first));
    let by_b = |first| choose(b, by_c(first + 2), by_c(first));
    choose(a, by_b(4), by_b(0)) & u64::MAX >> (64 - BITS)
}

/// An operation has no room for a fourth source, so each table has a function of its own. Several
/// steps in its place would hide how many bits of an address one unknown source can change.
fn function<const BITS: u32>(truth: u8) -> Apply {
    macro_rules! by_digit {
        ($digit:expr, $name:ident => $value:expr) => {
            by_digit!($digit, $name => $value; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
        };
        ($digit:expr, $name:ident => $value:expr; $($each:literal)*) => {
            [$({ const $name: u8 = $each; $value }),*][usize::from($digit)]
        };
    }
    by_digit!(truth / 16, HIGH => by_digit!(truth % 16, LOW => apply::<BITS, HIGH, LOW> as Apply))
}

/// A row's operation with a truth table.
pub fn tabulated(row: Operation, truth: u8) -> Operation {
    let apply = match row.result {
        Type::B16 => function::<16>(truth),
        _ => function::<32>(truth),
    };
    Operation { apply, ..row }
}
