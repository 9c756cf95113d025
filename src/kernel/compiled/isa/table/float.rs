//! Floating-point arithmetic.

use super::row::{ALL, BEFORE_CDNA3, Feed, Layout, SINCE_CDNA2, SINCE_CDNA3, SINCE_CDNA4, Table};
use crate::kernel::compiled::isa::numbers::{Bf16, Half, Real, cube, two_over_pi};
use crate::kernel::compiled::isa::operation::{common, op};
use crate::kernel::compiled::isa::{Operation, Type};
use crate::work::Class::{self, *};
use std::f64::consts::TAU;

const PRECISIONS: [&str; 3] = ["f16", "f32", "f64"];
const OTHERS: [Class; 3] = [Move, Move, OtherF64];

/// A formula in half precision, which is worked out in double.
macro_rules! half {
    (|$($source:ident),*| $value:expr) => {
        op!(|$($source: Half),*| {
            $(let $source = $source.0;)*
            Half($value)
        })
    };
}

/// One in all three precisions.
macro_rules! real {
    ($make:ident, |$($source:ident),*| $value:expr) => {
        [half!(|$($source),*| $value), $make!(|$($source: f32),*| $value), $make!(|$($source: f64),*| $value)]
    };
}

const MULTIPLY: [Operation; 3] = real!(common, |a, b| a * b);
const MULTIPLY_ADD: [Operation; 3] = real!(common, |a, b, c| a.mul_add(b, c));
const CLAMP: [Operation; 3] = real!(op, |a| a.clamped());

fn in_precision(operations: [Operation; 3], of: Type) -> Option<Operation> {
    operations.into_iter().find(|own| own.result == of)
}

/// What the output modifiers do to a result, if it is a float.
pub fn multiply(of: Type) -> Option<Operation> {
    in_precision(MULTIPLY, of)
}

pub fn clamp(of: Type) -> Option<Operation> {
    in_precision(CLAMP, of)
}

/// From a half to a float.
pub fn widen() -> Operation {
    op!(|a: Half| a.0 as f32)
}

pub(super) fn rows(table: &mut Table) {
    everyday(table);
    multiply_adds(table);
    transcendentals(table);
    exponents(table);
    divisions(table);
    table.vector(
        "v_trig_preop_f64",
        OtherF64,
        op!(|a: f64, segment: u32| two_over_pi(a, segment)),
    );
    let face = op!(|x: f32, y: f32, z: f32| cube(x, y, z)[0]);
    table.vector("v_cubeid_f32", Move, face);
    table.vector(
        "v_cubesc_f32",
        Move,
        op!(|x: f32, y: f32, z: f32| cube(x, y, z)[1]),
    );
    table.vector(
        "v_cubetc_f32",
        Move,
        op!(|x: f32, y: f32, z: f32| cube(x, y, z)[2]),
    );
    table.vector(
        "v_cubema_f32",
        Move,
        op!(|x: f32, y: f32, z: f32| cube(x, y, z)[3]),
    );
}

/// A row for each of the first precisions, as far as there are classes.
fn each(table: &mut Table, verb: &str, classes: &[Class], operations: &[Operation]) {
    for ((precision, &class), &operation) in PRECISIONS.iter().zip(classes).zip(operations) {
        table.vector(format!("v_{verb}_{precision}"), class, operation);
    }
}

fn everyday(table: &mut Table) {
    let (add, fma) = (real!(common, |a, b| a + b), MULTIPLY_ADD);
    for (verb, classes, [halves, pair], operations) in [
        (
            "add",
            [AddF16, AddF32, AddF64],
            [PackedAddF16, PackedAddF32],
            add,
        ),
        (
            "mul",
            [MulF16, MulF32, MulF64],
            [PackedMulF16, PackedMulF32],
            MULTIPLY,
        ),
        (
            "fma",
            [FmaF16, FmaF32, FmaF64],
            [PackedFmaF16, PackedFmaF32],
            fma,
        ),
    ] {
        each(table, verb, &classes, &operations);
        table
            .vector(format!("v_pk_{verb}_f16"), halves, operations[0])
            .laid(Layout::Packed);
        table
            .vector(format!("v_pk_{verb}_f32"), pair, operations[1])
            .laid(Layout::Packed)
            .on(SINCE_CDNA2);
    }
    table.vector("v_fma_legacy_f16", FmaF16, fma[0]);
    table
        .vector("v_pk_fmac_f16", PackedFmaF16, fma[0])
        .third(Feed::Result)
        .laid(Layout::Packed);
    table
        .vector("v_fmac_f32", FmaF32, fma[1])
        .third(Feed::Result);
    table
        .vector("v_fmac_f64", FmaF64, fma[2])
        .third(Feed::Result)
        .on(SINCE_CDNA2);
    table.vector("v_fmaak_f32", FmaF32, fma[1]).on(SINCE_CDNA3);
    table.vector("v_fmamk_f32", FmaF32, fma[1]).on(SINCE_CDNA3);
    table
        .vector("v_fma_mix_f32", FmaF32, fma[1])
        .laid(Layout::Mixed(None));
    let narrowed = op!(|a: f32, b: f32, c: f32| Half(a.mul_add(b, c).into()));
    table
        .vector("v_fma_mixlo_f16", FmaF16, narrowed)
        .laid(Layout::Mixed(Some(false)));
    table
        .vector("v_fma_mixhi_f16", FmaF16, narrowed)
        .laid(Layout::Mixed(Some(true)));

    let sub = [half!(|a, b| a - b), common!(|a: f32, b: f32| a - b)];
    each(table, "sub", &[AddF16, AddF32], &sub);
    table.vector("v_subrev_f16", AddF16, sub[0]).reversed();
    table.vector("v_subrev_f32", AddF32, sub[1]).reversed();
    for (verb, operations) in [
        ("min", real!(common, |a, b| a.least(b))),
        ("max", real!(common, |a, b| a.greatest(b))),
    ] {
        each(table, verb, &OTHERS, &operations);
        table
            .vector(format!("v_pk_{verb}_f16"), Move, operations[0])
            .laid(Layout::Packed);
    }
    each(
        table,
        "min3",
        &OTHERS[..2],
        &real!(op, |a, b, c| a.least(b).least(c)),
    );
    each(
        table,
        "max3",
        &OTHERS[..2],
        &real!(op, |a, b, c| a.greatest(b).greatest(c)),
    );
    each(
        table,
        "med3",
        &OTHERS[..2],
        &real!(op, |a, b, c| a.median(b, c)),
    );
    // Unlike those, these give a NaN for any NaN.
    for (verb, [halves, floats, _]) in [
        (
            "minimum3",
            real!(op, |a, b, c| a.least_or_nan(b).least_or_nan(c)),
        ),
        (
            "maximum3",
            real!(op, |a, b, c| a.greatest_or_nan(b).greatest_or_nan(c)),
        ),
    ] {
        (table.vector(format!("v_{verb}_f32"), Move, floats)).on(SINCE_CDNA4);
        let packed = table.vector(format!("v_pk_{verb}_f16"), Move, halves);
        packed.laid(Layout::Packed).on(SINCE_CDNA4);
    }
    each(table, "trunc", &OTHERS, &real!(common, |a| a.trunc()));
    each(table, "floor", &OTHERS, &real!(common, |a| a.floor()));
    each(table, "ceil", &OTHERS, &real!(op, |a| a.ceil()));
    each(
        table,
        "rndne",
        &OTHERS,
        &real!(common, |a| a.round_ties_even()),
    );
    // A fraction stays below 1 even where it would round up to it.
    let fractions = [
        half!(|a| (a - a.floor()).clamp(0.0, Half::from_bits(0x3bff).0)),
        op!(|a: f32| (a - a.floor()).clamp(0.0, 1_f32.next_down())),
        op!(|a: f64| (a - a.floor()).clamp(0.0, 1_f64.next_down())),
    ];
    each(table, "fract", &OTHERS, &fractions);
}

/// One in which 0 times anything is 0.
fn legacy_product(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

/// Those that round twice. In single precision they flush subnormals.
fn multiply_adds(table: &mut Table) {
    let halves = half!(|a, b, c| Half::from_bits(Half(a * b).to_bits()).0 + c);
    let floats = common!(
        |a: f32, b: f32, c: f32| ((a.flushed() * b.flushed()).flushed() + c.flushed()).flushed()
    );
    for verb in ["mad", "madak", "madmk", "mac"] {
        let third = if verb == "mac" {
            Feed::Result
        } else {
            Feed::Written(2)
        };
        table
            .vector(format!("v_{verb}_f16"), FmaF16, halves)
            .third(third);
        table
            .vector(format!("v_{verb}_f32"), FmaF32, floats)
            .third(third)
            .on(BEFORE_CDNA3);
    }
    table.vector("v_mad_legacy_f16", FmaF16, halves);
    table.vector(
        "v_mul_legacy_f32",
        MulF32,
        op!(|a: f32, b: f32| legacy_product(a, b)),
    );
    table
        .vector(
            "v_mad_legacy_f32",
            FmaF32,
            op!(|a: f32, b: f32, c: f32| legacy_product(a, b) + c),
        )
        .on(BEFORE_CDNA3);
    macro_rules! dot {
        ($type:ty) => {
            op!(|a: [$type; 2], b: [$type; 2], c: f32| {
                (a[0].0 * b[0].0 + a[1].0 * b[1].0 + f64::from(c)) as f32
            })
        };
    }
    for (name, dot, targets) in [("f16", dot!(Half), ALL), ("bf16", dot!(Bf16), SINCE_CDNA4)] {
        let plain = table.vector(format!("v_dot2_f32_{name}"), PackedFmaF16, dot);
        plain.laid(Layout::Pairs).on(targets);
        let adding = table.vector(format!("v_dot2c_f32_{name}"), PackedFmaF16, dot);
        adding.third(Feed::Result).on(targets);
    }
}

fn transcendentals(table: &mut Table) {
    // In single precision these flush subnormals, which compilers scale away.
    macro_rules! approximate {
        ($make:ident, |$a:ident| $value:expr) => {
            [
                half!(|$a| $value),
                $make!(|$a: f32| {
                    let $a = f64::from($a.flushed());
                    ($value as f32).flushed()
                }),
                op!(|$a: f64| $value),
            ]
        };
    }
    let classes = [TransF16, TransF32, TransF64];
    let (reciprocal, exp, log) = (
        approximate!(common, |a| a.recip()),
        approximate!(op, |a| a.exp2()),
        approximate!(op, |a| a.log2()),
    );
    each(table, "rcp", &classes, &reciprocal);
    each(table, "sqrt", &classes, &approximate!(common, |a| a.sqrt()));
    each(
        table,
        "rsq",
        &classes,
        &approximate!(common, |a| a.sqrt().recip()),
    );
    each(table, "exp", &classes[..2], &exp);
    each(table, "log", &classes[..2], &log);
    // Angles are in turns.
    each(
        table,
        "sin",
        &classes[..2],
        &approximate!(op, |a| (a.fract() * TAU).sin()),
    );
    each(
        table,
        "cos",
        &classes[..2],
        &approximate!(op, |a| (a.fract() * TAU).cos()),
    );
    table.vector("v_rcp_iflag_f32", TransF32, reciprocal[1]);
    table.vector("v_exp_legacy_f32", TransF32, exp[1]);
    table.vector("v_log_legacy_f32", TransF32, log[1]);
}

fn exponents(table: &mut Table) {
    let scale = [
        op!(|a: Half, by: i16| Half(a.0.scaled(by.into()))),
        op!(|a: f32, by: i32| a.scaled(by)),
        op!(|a: f64, by: i32| a.scaled(by)),
    ];
    each(table, "ldexp", &OTHERS, &scale);
    each(table, "frexp_mant", &OTHERS, &real!(op, |a| a.split().0));
    table.vector(
        "v_frexp_exp_i16_f16",
        Move,
        op!(|a: Half| a.0.split().1 as i16),
    );
    table.vector("v_frexp_exp_i32_f32", Move, op!(|a: f32| a.split().1));
    table.vector("v_frexp_exp_i32_f64", OtherF64, op!(|a: f64| a.split().1));
}

fn divisions(table: &mut Table) {
    macro_rules! steps {
        ($name:literal, $type:ty, $other:ident, $fma:ident) => {
            let scale = common!(|a: $type, divisor: $type, dividend: $type| a
                .division_scaled(divisor, dividend)
                .0);
            let moves = common!(|a: $type, divisor: $type, dividend: $type| a
                .division_scaled(divisor, dividend)
                .1);
            table
                .vector(concat!("v_div_scale_", $name), $other, scale)
                .beside(Layout::Flagged, moves);
            let unscale = op!(|a: $type, b: $type, c: $type| a.division_unscaled(b, c));
            let fma = MULTIPLY_ADD[size_of::<$type>() / 4];
            table
                .vector(concat!("v_div_fmas_", $name), $fma, fma)
                .beside(Layout::Unscaling, unscale);
        };
    }
    steps!("f32", f32, Move, FmaF32);
    steps!("f64", f64, OtherF64, FmaF64);
    let fix = real!(common, |quotient, divisor, dividend| quotient
        .division_fixed(divisor, dividend));
    each(table, "div_fixup", &OTHERS, &fix);
    table.vector("v_div_fixup_legacy_f16", Move, fix[0]);
}
