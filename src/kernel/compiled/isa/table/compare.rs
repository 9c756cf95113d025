//! Comparisons. The third source has a bit each for accepting less, equal, greater and unordered.

use super::row::Feed::{Constant, Short, Written};
use super::row::{Layout, Table};
use crate::kernel::compiled::isa::numbers::{Half, Real};
use crate::kernel::compiled::isa::operation::{common, op};
use crate::kernel::compiled::isa::{Flag, Guess, Operation, Taint};
use crate::work::Class::{self, Int32, Int64, Move, OtherF64};

/// The relations, in the order of the bits that they accept.
const OF_FLOATS: &str = "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru";
const OF_INTEGERS: &str = "f lt eq le gt ne ge t";
const OF_SCALARS: &str = "- lt eq le gt lg ge";

#[inline(always)]
fn accepts<T: PartialOrd>(a: T, b: T, accepted: u32) -> bool {
    let (at_most, at_least) = (u32::from(a <= b), u32::from(a >= b));
    accepted >> (3 + 2 * (at_most & at_least) - 3 * at_most - at_least) & 1 == 1
}

fn test(operation: Operation, accepted: u64) -> Operation {
    operation.flag(Flag::Test(match accepted & 7 {
        0 | 7 => Guess::Ordinary,
        2 => Guess::False,
        5 => Guess::True,
        _ => Guess::Open,
    }))
}

pub(super) fn rows(table: &mut Table) {
    macro_rules! order {
        ($make:ident, $type:ty) => {
            $make!(|a: $type, b: $type, accepted: u32| accepts(a, b, accepted)).taint(Taint::Order(
                |a, b| (a as $type as i64).wrapping_sub(b as $type as i64),
            ))
        };
    }
    let (unsigned, signed, pair) = (
        order!(common, u32),
        order!(common, i32),
        order!(common, u64),
    );
    for (name, class, relations, operation) in [
        ("u16", Int32, OF_INTEGERS, order!(op, u16)),
        ("i16", Int32, OF_INTEGERS, order!(op, i16)),
        ("u32", Int32, OF_INTEGERS, unsigned),
        ("i32", Int32, OF_INTEGERS, signed),
        ("u64", Int64, OF_INTEGERS, pair),
        ("i64", Int64, OF_INTEGERS, order!(common, i64)),
        (
            "f16",
            Move,
            OF_FLOATS,
            op!(|a: Half, b: Half, accepted: u32| accepts(a.0, b.0, accepted)),
        ),
        (
            "f32",
            Move,
            OF_FLOATS,
            common!(|a: f32, b: f32, accepted: u32| accepts(a, b, accepted)),
        ),
        (
            "f64",
            OtherF64,
            OF_FLOATS,
            common!(|a: f64, b: f64, accepted: u32| accepts(a, b, accepted)),
        ),
    ] {
        for (accepted, relation) in (0..).zip(relations.split(' ')) {
            vector(
                table,
                &format!("{relation}_{name}"),
                class,
                test(operation, accepted),
                accepted,
            );
        }
    }
    for (name, class, operation) in [
        (
            "class_f16",
            Move,
            op!(
                |a: Half, classes: u32| classes >> a.0.class(half::f16::MIN_POSITIVE.into()) & 1
                    == 1
            ),
        ),
        (
            "class_f32",
            Move,
            common!(|a: f32, classes: u32| classes >> a.class(f32::MIN_POSITIVE) & 1 == 1),
        ),
        (
            "class_f64",
            OtherF64,
            op!(|a: f64, classes: u32| classes >> a.class(f64::MIN_POSITIVE) & 1 == 1),
        ),
    ] {
        vector(
            table,
            name,
            class,
            operation.flag(Flag::Test(Guess::Ordinary)),
            0,
        );
    }
    for (accepted, relation) in (0..).zip(OF_SCALARS.split(' ')).skip(1) {
        let mut scalar = |name: String, operation, second| {
            let row = table.scalar(name, test(operation, accepted));
            row.fed(&[Written(0), second, Constant(accepted)])
                .laid(Layout::Test { narrows: false });
        };
        for (name, operation, is_signed) in [("u32", unsigned, false), ("i32", signed, true)] {
            scalar(format!("s_cmp_{relation}_{name}"), operation, Written(1));
            scalar(
                format!("s_cmpk_{relation}_{name}"),
                operation,
                Short(1, is_signed),
            );
        }
        if matches!(relation, "eq" | "lg") {
            scalar(format!("s_cmp_{relation}_u64"), pair, Written(1));
        }
    }
}

fn vector(table: &mut Table, name: &str, class: Class, operation: Operation, accepted: u64) {
    for (prefix, narrows) in [("v_cmp_", false), ("v_cmpx_", true)] {
        let row = table.vector([prefix, name].concat(), class, operation);
        row.third(Constant(accepted)).laid(Layout::Test { narrows });
    }
}
