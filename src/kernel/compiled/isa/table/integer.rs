//! Moves, sums, products and extremes of integers.

use super::row::Feed::{self, Constant, Scc, Short, Written};
use super::row::{Layout, SINCE_CDNA2, SINCE_CDNA3, Table};
use crate::kernel::compiled::isa::operation::{common, op};
use crate::kernel::compiled::isa::{Flag, Operation, Taint};
use crate::work::Class::{Int32, Int64, Move, MulInt32};

pub(super) fn rows(table: &mut Table) {
    moves(table);
    sums(table);
    products(table);
    extremes(table);
    shorts(table);
    differences(table);
    dot_products(table);
}

fn moves(table: &mut Table) {
    for name in [
        "v_mov_b32",
        "v_accvgpr_read_b32",
        "v_accvgpr_write_b32",
        "v_accvgpr_read",
        "v_accvgpr_write",
    ] {
        table.vector(name, Move, Operation::COPY);
    }
    table
        .vector("v_accvgpr_mov_b32", Move, Operation::COPY)
        .on(SINCE_CDNA2);
    table
        .vector("v_mov_b64", Move, Operation::COPY_PAIR)
        .on(SINCE_CDNA3);
    table.scalar("s_mov_b32", Operation::COPY);
    table.scalar("s_mov_b64", Operation::COPY_PAIR);
    table
        .scalar("s_movk_i32", Operation::COPY)
        .fed(&[Short(0, true)]);

    let select = common!(|a: u32, b: u32, c: bool| if c { b } else { a }).taint(Taint::Select);
    let select_pair = op!(|a: u64, b: u64, c: bool| if c { b } else { a }).taint(Taint::Select);
    table.vector("v_cndmask_b32", Move, select);
    table.scalar("s_cselect_b32", select).reversed().third(Scc);
    table
        .scalar("s_cselect_b64", select_pair)
        .reversed()
        .third(Scc);
    table
        .scalar("s_cmov_b32", select)
        .fed(&[Feed::Result, Written(0), Scc]);
    table
        .scalar("s_cmov_b64", select_pair)
        .fed(&[Feed::Result, Written(0), Scc]);
    table
        .scalar("s_cmovk_i32", select)
        .fed(&[Feed::Result, Short(0, true), Scc]);
}

fn sums(table: &mut Table) {
    let carrying = |operation: Operation| operation.flag(Flag::Carry);
    let add = carrying(common!(|a: u32, b: u32, c: bool| {
        let sum = a.wrapping_add(b).wrapping_add(c.into());
        (sum, (a & b | (a | b) & !sum) >> 31 == 1)
    }));
    let sub = carrying(common!(|a: u32, b: u32, c: bool| {
        let difference = a.wrapping_sub(b).wrapping_sub(c.into());
        (difference, (!a & b | (!a | b) & difference) >> 31 == 1)
    }));
    let (plus, minus) = (
        common!(|a: u32, b: u32| a.wrapping_add(b)),
        common!(|a: u32, b: u32| a.wrapping_sub(b)),
    );
    let (at_most, at_least) = (
        op!(|a: u32, b: u32| a.saturating_add(b)),
        op!(|a: u32, b: u32| a.saturating_sub(b)),
    );
    table.vector("v_add_u32", Int32, plus).saturating(at_most);
    table.vector("v_sub_u32", Int32, minus).saturating(at_least);
    table
        .vector("v_subrev_u32", Int32, minus)
        .saturating(at_least)
        .reversed();
    let no_carry = Constant(0);
    table
        .vector("v_add_co_u32", Int32, add)
        .laid(Layout::Flagged)
        .third(no_carry)
        .saturating(at_most);
    table
        .vector("v_sub_co_u32", Int32, sub)
        .laid(Layout::Flagged)
        .third(no_carry)
        .saturating(at_least);
    table
        .vector("v_subrev_co_u32", Int32, sub)
        .laid(Layout::Flagged)
        .third(no_carry)
        .saturating(at_least)
        .reversed();
    table
        .vector("v_addc_co_u32", Int32, add)
        .laid(Layout::Flagged);
    table
        .vector("v_subb_co_u32", Int32, sub)
        .laid(Layout::Flagged);
    table
        .vector("v_subbrev_co_u32", Int32, sub)
        .laid(Layout::Flagged)
        .reversed();
    table
        .vector("v_add_i32", Int32, plus)
        .saturating(op!(|a: i32, b: i32| a.saturating_add(b)));
    table
        .vector("v_sub_i32", Int32, minus)
        .saturating(op!(|a: i32, b: i32| a.saturating_sub(b)));
    table.vector(
        "v_add3_u32",
        Int32,
        common!(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
    );
    table.vector(
        "v_xad_u32",
        Int32,
        common!(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
    );

    table.scalar("s_add_u32", add).third(no_carry);
    table.scalar("s_sub_u32", sub).third(no_carry);
    table.scalar("s_addc_u32", add).third(Scc);
    table.scalar("s_subb_u32", sub).third(Scc);
    let add_signed = carrying(op!(|a: i32, b: i32| a.overflowing_add(b)));
    table.scalar("s_add_i32", add_signed);
    table
        .scalar("s_addk_i32", add_signed)
        .fed(&[Feed::Result, Short(0, true)]);
    table.scalar(
        "s_sub_i32",
        carrying(op!(|a: i32, b: i32| a.overflowing_sub(b))),
    );
    table.scalar(
        "s_abs_i32",
        op!(|a: i32| a.wrapping_abs()).flag(Flag::NonZero),
    );
    table.scalar(
        "s_absdiff_i32",
        op!(|a: i32, b: i32| a.wrapping_sub(b).wrapping_abs()).flag(Flag::NonZero),
    );
    let shift_add = carrying(op!(|a: u32, b: u32, by: u32| {
        let sum = (u64::from(a) << by) + u64::from(b);
        (sum as u32, sum >> 32 != 0)
    }));
    for by in 1..=4 {
        table
            .scalar(format!("s_lshl{by}_add_u32"), shift_add)
            .third(Constant(by));
    }
}

#[inline(always)]
fn signed24(value: i32) -> i32 {
    value << 8 >> 8
}

#[inline(always)]
fn unsigned24(value: u32) -> u32 {
    value & 0xff_ffff
}

fn products(table: &mut Table) {
    let low = common!(|a: u32, b: u32| a.wrapping_mul(b));
    let high = common!(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32);
    let high_signed = common!(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32);
    table.scalar("s_mul_i32", low);
    table
        .scalar("s_mulk_i32", low)
        .fed(&[Feed::Result, Short(0, true)]);
    table.scalar("s_mul_hi_u32", high);
    table.scalar("s_mul_hi_i32", high_signed);
    table.vector("v_mul_lo_u32", MulInt32, low);
    table.vector("v_mul_lo_i32", MulInt32, low);
    table.vector("v_mul_hi_u32", MulInt32, high);
    table.vector("v_mul_hi_i32", MulInt32, high_signed);

    let unsigned =
        common!(|a: u32, b: u32, c: u32| unsigned24(a).wrapping_mul(unsigned24(b)).wrapping_add(c));
    let signed =
        common!(|a: i32, b: i32, c: i32| signed24(a).wrapping_mul(signed24(b)).wrapping_add(c));
    table.vector("v_mad_u32_u24", Int32, unsigned);
    table
        .vector("v_mul_u32_u24", Int32, unsigned)
        .third(Constant(0));
    table.vector("v_mad_i32_i24", Int32, signed);
    table
        .vector("v_mul_i32_i24", Int32, signed)
        .third(Constant(0));
    table.vector(
        "v_mul_hi_u32_u24",
        Int32,
        op!(|a: u32, b: u32| ((u64::from(unsigned24(a)) * u64::from(unsigned24(b))) >> 32) as u32),
    );
    table.vector(
        "v_mul_hi_i32_i24",
        Int32,
        op!(|a: i32, b: i32| ((i64::from(signed24(a)) * i64::from(signed24(b))) >> 32) as i32),
    );
    table.vector(
        "v_mad_u32_u16",
        Int32,
        op!(|a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).wrapping_add(c)),
    );
    table.vector(
        "v_mad_i32_i16",
        Int32,
        op!(|a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).wrapping_add(c)),
    );

    let unsigned = common!(|a: u32, b: u32, c: u64| (u64::from(a) * u64::from(b)).wrapping_add(c));
    let carry = common!(|a: u32, b: u32, c: u64| u64::from(a) * u64::from(b) > !c);
    table
        .vector("v_mad_u64_u32", Int64, unsigned.taint(Taint::Upward))
        .beside(Layout::Flagged, carry);
    let signed = common!(|a: i32, b: i32, c: i64| (i64::from(a) * i64::from(b)).wrapping_add(c));
    let is_negative = common!(|a: i32, b: i32, c: i64| c < -(i64::from(a) * i64::from(b)));
    table
        .vector("v_mad_i64_i32", Int64, signed.taint(Taint::Upward))
        .beside(Layout::Flagged, is_negative);
}

fn extremes(table: &mut Table) {
    macro_rules! of_type {
        ($name:literal, $type:ty, $make:ident) => {
            for (verb, operation) in [
                ("min", $make!(|a: $type, b: $type| a.min(b))),
                ("max", $make!(|a: $type, b: $type| a.max(b))),
                ("min3", op!(|a: $type, b: $type, c: $type| a.min(b).min(c))),
                ("max3", op!(|a: $type, b: $type, c: $type| a.max(b).max(c))),
                (
                    "med3",
                    op!(|a: $type, b: $type, c: $type| c.clamp(a.min(b), a.max(b))),
                ),
            ] {
                table.vector(
                    format!("v_{verb}_{}", $name),
                    Int32,
                    operation.taint(Taint::Extreme),
                );
                if size_of::<$type>() == 2 && operation.sources.len() == 2 {
                    table
                        .vector(format!("v_pk_{verb}_{}", $name), Int32, operation)
                        .laid(Layout::Packed);
                }
            }
        };
    }
    of_type!("u32", u32, common);
    of_type!("i32", i32, common);
    of_type!("u16", u16, op);
    of_type!("i16", i16, op);
    for (name, operation) in [
        ("s_min_u32", op!(|a: u32, b: u32| (a.min(b), a < b))),
        ("s_max_u32", op!(|a: u32, b: u32| (a.max(b), a > b))),
        ("s_min_i32", op!(|a: i32, b: i32| (a.min(b), a < b))),
        ("s_max_i32", op!(|a: i32, b: i32| (a.max(b), a > b))),
    ] {
        table.scalar(name, operation.flag(Flag::Carry));
    }
}

/// 16-bit integers, each with a packed form.
fn shorts(table: &mut Table) {
    let (add, sub) = (
        op!(|a: u16, b: u16| a.wrapping_add(b)),
        op!(|a: u16, b: u16| a.wrapping_sub(b)),
    );
    let mad = op!(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c));
    let at_least = op!(|a: u16, b: u16| a.saturating_sub(b));
    let unsigned = op!(
        |a: u16, b: u16, c: u16| (u32::from(a) * u32::from(b) + u32::from(c)).min(0xffff) as u16
    );
    let signed = op!(
        |a: i16, b: i16, c: i16| (i32::from(a) * i32::from(b) + i32::from(c)).clamp(-0x8000, 0x7fff)
            as i16
    );
    for (prefix, layout) in [("v", Layout::Plain), ("v_pk", Layout::Packed)] {
        for (name, operation, saturating) in [
            ("add_u16", add, op!(|a: u16, b: u16| a.saturating_add(b))),
            ("add_i16", add, op!(|a: i16, b: i16| a.saturating_add(b))),
            ("sub_u16", sub, at_least),
            ("sub_i16", sub, op!(|a: i16, b: i16| a.saturating_sub(b))),
            ("mad_u16", mad, unsigned),
            ("mad_i16", mad, signed),
        ] {
            table
                .vector(format!("{prefix}_{name}"), Int32, operation)
                .saturating(saturating)
                .laid(layout);
        }
        table
            .vector(format!("{prefix}_mul_lo_u16"), Int32, mad)
            .third(Constant(0))
            .laid(layout);
        for (name, class, operation) in [
            ("lshlrev_b16", Move, op!(|by: u16, a: u16| a << (by & 15))),
            ("lshrrev_b16", Move, op!(|by: u16, a: u16| a >> (by & 15))),
            ("ashrrev_i16", Int32, op!(|by: u16, a: i16| a >> (by & 15))),
        ] {
            table
                .vector(format!("{prefix}_{name}"), class, operation)
                .laid(layout);
        }
    }
    table
        .vector("v_subrev_u16", Int32, sub)
        .saturating(at_least)
        .reversed();
    table
        .vector("v_mad_legacy_u16", Int32, mad)
        .saturating(unsigned);
    table
        .vector("v_mad_legacy_i16", Int32, mad)
        .saturating(signed);
}

/// The `bits`-wide fields of a dword, from the lowest.
#[inline(always)]
fn fields(dword: u32, bits: u32, is_signed: bool) -> impl Iterator<Item = i64> {
    (1..=32 / bits).map(
        move |place| match (dword << (32 - place * bits), is_signed) {
            (top, true) => (top as i32 >> (32 - bits)).into(),
            (top, false) => (top >> (32 - bits)).into(),
        },
    )
}

/// The sum of the fields' absolute differences. A masked one leaves out those whose reference is 0.
fn distance(a: u32, reference: u32, bits: u32, is_masked: bool) -> u32 {
    let pairs = fields(a, bits, false).zip(fields(reference, bits, false));
    let counted = pairs.filter(|pair| !is_masked || pair.1 != 0);
    counted.map(|(a, b)| a.abs_diff(b) as u32).sum()
}

/// Four such sums of bytes, each one byte further along, added to four 16-bit ones.
fn sliding_distances(a: u64, reference: u32, sums: u64, is_masked: bool) -> u64 {
    (0..4).fold(0, |all, at| {
        let own = distance((a >> (8 * at)) as u32, reference, 8, is_masked) as u16;
        all | u64::from(own.wrapping_add((sums >> (16 * at)) as u16)) << (16 * at)
    })
}

fn differences(table: &mut Table) {
    for (name, operation) in [
        (
            "v_sad_u32",
            op!(|a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c)),
        ),
        (
            "v_sad_u16",
            op!(|a: u32, b: u32, c: u32| distance(a, b, 16, false).wrapping_add(c)),
        ),
        (
            "v_sad_u8",
            op!(|a: u32, b: u32, c: u32| distance(a, b, 8, false).wrapping_add(c)),
        ),
        (
            "v_sad_hi_u8",
            op!(|a: u32, b: u32, c: u32| (distance(a, b, 8, false) << 16).wrapping_add(c)),
        ),
        (
            "v_msad_u8",
            op!(|a: u32, b: u32, c: u32| distance(a, b, 8, true).wrapping_add(c)),
        ),
        (
            "v_qsad_pk_u16_u8",
            op!(|a: u64, b: u32, c: u64| sliding_distances(a, b, c, false)),
        ),
        (
            "v_mqsad_pk_u16_u8",
            op!(|a: u64, b: u32, c: u64| sliding_distances(a, b, c, true)),
        ),
        (
            "v_lerp_u8",
            op!(|a: u32, b: u32, c: u32| {
                let [a, b, c] = [a, b, c].map(|dword| dword.to_le_bytes().map(u16::from));
                u32::from_le_bytes(
                    [0, 1, 2, 3].map(|at| ((a[at] + b[at] + (c[at] & 1)) >> 1) as u8),
                )
            }),
        ),
    ] {
        table.vector(name, Int32, operation);
    }
    for name in ["v_mqsad_u32_u8", "v_screen_partition_4se_b32"] {
        table.add(
            name,
            Int32,
            super::Form::Control(super::Control::Uncomputed {
                returns: Some(true),
            }),
        );
    }
}

#[inline(always)]
fn dot(a: u32, b: u32, bits: u32, is_signed: bool) -> i64 {
    let pairs = fields(a, bits, is_signed).zip(fields(b, bits, is_signed));
    pairs.map(|(a, b)| a * b).sum()
}

fn dot_products(table: &mut Table) {
    macro_rules! of_width {
        ($count:literal, $bits:literal, $layout:expr) => {
            let signed =
                op!(|a: u32, b: u32, c: i32| (dot(a, b, $bits, true) as i32).wrapping_add(c));
            let bounded = op!(|a: u32, b: u32, c: i32| {
                (dot(a, b, $bits, true) + i64::from(c)).clamp(i32::MIN.into(), i32::MAX.into())
                    as i32
            });
            table
                .vector(concat!("v_dot", $count, "_i32_i", $bits), Int32, signed)
                .saturating(bounded)
                .laid($layout);
            table
                .vector(concat!("v_dot", $count, "c_i32_i", $bits), Int32, signed)
                .third(Feed::Result);
            let unsigned =
                op!(|a: u32, b: u32, c: u32| (dot(a, b, $bits, false) as u32).wrapping_add(c));
            let bounded = op!(
                |a: u32, b: u32, c: u32| (dot(a, b, $bits, false) + i64::from(c))
                    .min(u32::MAX.into()) as u32
            );
            table
                .vector(concat!("v_dot", $count, "_u32_u", $bits), Int32, unsigned)
                .saturating(bounded)
                .laid($layout);
        };
    }
    of_width!(2, 16, Layout::Pairs);
    of_width!(4, 8, Layout::Plain);
    of_width!(8, 4, Layout::Plain);
}
