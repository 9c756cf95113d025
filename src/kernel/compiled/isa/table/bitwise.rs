//! Shifts, logic and bit fields.

use super::row::Feed::{self, Constant, Exec, LaneNumber, Written};
use super::row::{Layout, SINCE_CDNA3, SINCE_CDNA4, Table};
use crate::Arch::Gfx908;
use crate::kernel::compiled::isa::operation::{common, op};
use crate::kernel::compiled::isa::{Flag, Guess, Operation, Taint};
use crate::work::Class::{Int32, Int64, Move};

pub(super) fn rows(table: &mut Table) {
    shifts(table);
    logic(table);
    fields(table);
    counts(table);
}

fn non_zero(operation: Operation) -> Operation {
    operation.flag(Flag::NonZero)
}

fn shifts(table: &mut Table) {
    for (name, class, operation) in [
        ("lshl_b32", Move, common!(|a: u32, by: u32| a << (by & 31))),
        ("lshr_b32", Move, common!(|a: u32, by: u32| a >> (by & 31))),
        ("ashr_i32", Int32, common!(|a: i32, by: u32| a >> (by & 31))),
        (
            "lshl_b64",
            Move,
            common!(|a: u64, by: u32| a << (by & 63)).taint(Taint::Upward),
        ),
        ("lshr_b64", Move, common!(|a: u64, by: u32| a >> (by & 63))),
        ("ashr_i64", Int64, common!(|a: i64, by: u32| a >> (by & 63))),
    ] {
        table.scalar(format!("s_{name}"), non_zero(operation));
        let row = table.vector(format!("v_{}", name.replace('_', "rev_")), class, operation);
        if operation.result.registers() == 2 {
            row.but(Gfx908, Int64);
        }
        row.reversed();
    }
    table.vector(
        "v_lshl_add_u32",
        Int32,
        common!(|a: u32, by: u32, c: u32| (a << (by & 31)).wrapping_add(c)),
    );
    table.vector(
        "v_add_lshl_u32",
        Int32,
        common!(|a: u32, b: u32, by: u32| a.wrapping_add(b) << (by & 31)),
    );
    table.vector(
        "v_lshl_or_b32",
        Move,
        common!(|a: u32, by: u32, c: u32| a << (by & 31) | c),
    );
    let shift_add = common!(|a: u64, by: u32, c: u64| (a << (by & 7)).wrapping_add(c));
    table
        .vector("v_lshl_add_u64", Int64, shift_add.taint(Taint::Upward))
        .on(SINCE_CDNA3);
    table.vector(
        "v_alignbit_b32",
        Move,
        common!(|a: u32, b: u32, by: u32| (joined(a, b) >> (by & 31)) as u32),
    );
    table.vector(
        "v_alignbyte_b32",
        Move,
        op!(|a: u32, b: u32, by: u32| (joined(a, b) >> (by % 4 * 8)) as u32),
    );
}

#[inline(always)]
fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn logic(table: &mut Table) {
    macro_rules! both {
        ($make:ident, |$($source:ident),*| $value:expr) => {
            [$make!(|$($source: u32),*| $value), op!(|$($source: u64),*| $value)]
                .map(|operation| non_zero(operation.taint(Taint::Halves)))
        };
    }
    // Whether it has a plain scalar form, and a vector one.
    for (verb, [dword, pair], is_plain, is_vector) in [
        ("and", both!(common, |a, b| a & b), true, true),
        ("or", both!(common, |a, b| a | b), true, true),
        ("xor", both!(common, |a, b| a ^ b), true, true),
        ("xnor", both!(op, |a, b| !(a ^ b)), true, true),
        ("not", both!(common, |a| !a), true, true),
        ("nand", both!(op, |a, b| !(a & b)), true, false),
        ("nor", both!(op, |a, b| !(a | b)), true, false),
        ("andn2", both!(op, |a, b| a & !b), true, false),
        ("orn2", both!(op, |a, b| a | !b), true, false),
        ("andn1", both!(op, |a, b| !a & b), false, false),
        ("orn1", both!(op, |a, b| !a | b), false, false),
    ] {
        if is_plain {
            table.scalar(format!("s_{verb}_b32"), dword);
            table.scalar(format!("s_{verb}_b64"), pair);
        }
        if is_vector {
            table.vector(format!("v_{verb}_b32"), Move, dword);
        }
        let forms = [
            ("saveexec", true, verb != "not"),
            ("wrexec", false, verb.starts_with("andn")),
        ];
        for (form, saves, _) in forms.into_iter().filter(|form| form.2) {
            let row = table.scalar(format!("s_{verb}_{form}_b64"), pair);
            row.fed(&[Written(0), Exec]).laid(Layout::Masking { saves });
        }
    }
    table.vector(
        "v_or3_b32",
        Move,
        common!(|a: u32, b: u32, c: u32| a | b | c),
    );
    table.vector(
        "v_and_or_b32",
        Move,
        common!(|a: u32, b: u32, c: u32| a & b | c),
    );
    table.vector(
        "v_bfi_b32",
        Move,
        common!(|a: u32, b: u32, c: u32| a & b | !a & c),
    );
    // A step of a linear-feedback shift register.
    let next = op!(|a: u32| (a << 1) ^ (197 * (a >> 31)));
    table.vector("v_prng_b32", Move, next).on(SINCE_CDNA4);
}

/// `bits` bits from `shift` up. Bits past the top repeat the sign of a signed value.
fn field(value: impl Into<i128>, shift: u32, bits: u32, signed: bool) -> u64 {
    let unused = 128 - bits.min(64);
    let top = (value.into() >> shift).checked_shl(unused).unwrap_or(0);
    match signed {
        true => top.checked_shr(unused).unwrap_or(0) as u64,
        false => (top as u128).checked_shr(unused).unwrap_or(0) as u64,
    }
}

/// Picks each byte of the result from eight, as `v_perm_b32` does.
fn permute(bytes: u64, selectors: u32) -> u32 {
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => 0xff * (bytes >> (16 * (selector - 8) + 15) & 1) as u8,
        12 => 0,
        _ => 0xff,
    }))
}

/// For each group of four bits that has any set: these `bits`, at the group's number times `pitch`.
fn by_quad(mask: u64, bits: u64, pitch: u32) -> u64 {
    let quads = (0..16).filter(|quad| mask >> (4 * quad) & 15 != 0);
    quads.fold(0, |all, quad| all | bits << (pitch * quad))
}

fn fields(table: &mut Table) {
    table.vector(
        "v_bfe_u32",
        Int32,
        common!(|a: u32, shift: u32, bits: u32| a >> (shift & 31) & !(u32::MAX << (bits & 31))),
    );
    table.vector(
        "v_bfe_i32",
        Int32,
        op!(|a: i32, shift: u32, bits: u32| field(a, shift & 31, bits & 31, true) as u32),
    );
    table.vector(
        "v_perm_b32",
        Move,
        op!(|a: u32, b: u32, c: u32| permute(joined(a, b), c)),
    );
    let mask = op!(|bits: u32, shift: u32| !(u32::MAX << (bits & 31)) << (shift & 31));
    table.vector("v_bfm_b32", Move, mask);
    let reverse = op!(|a: u32| a.reverse_bits());
    table.vector("v_bfrev_b32", Move, reverse);
    for (name, operation) in [
        // These hold the shift and the width in one source.
        (
            "s_bfe_u32",
            non_zero(op!(
                |a: u32, b: u32| field(a, b & 31, b >> 16 & 127, false) as u32
            )),
        ),
        (
            "s_bfe_i32",
            non_zero(op!(
                |a: i32, b: u32| field(a, b & 31, b >> 16 & 127, true) as u32
            )),
        ),
        (
            "s_bfe_u64",
            non_zero(op!(|a: u64, b: u32| field(a, b & 63, b >> 16 & 127, false))),
        ),
        (
            "s_bfe_i64",
            non_zero(op!(|a: i64, b: u32| field(a, b & 63, b >> 16 & 127, true))),
        ),
        ("s_bfm_b32", mask),
        (
            "s_bfm_b64",
            op!(|bits: u32, shift: u32| !(u64::MAX << (bits & 63)) << (shift & 63)),
        ),
        ("s_brev_b32", reverse),
        ("s_brev_b64", op!(|a: u64| a.reverse_bits())),
        ("s_sext_i32_i8", op!(|a: u32| i32::from(a as i8))),
        ("s_sext_i32_i16", op!(|a: u32| i32::from(a as i16))),
        (
            "s_pack_ll_b32_b16",
            op!(|a: u32, b: u32| a & 0xffff | b << 16),
        ),
        (
            "s_pack_lh_b32_b16",
            op!(|a: u32, b: u32| a & 0xffff | b & !0xffff),
        ),
        (
            "s_pack_hh_b32_b16",
            op!(|a: u32, b: u32| a >> 16 | b & !0xffff),
        ),
        (
            "s_wqm_b32",
            non_zero(op!(|a: u32| by_quad(a.into(), 15, 4) as u32)),
        ),
        ("s_wqm_b64", non_zero(op!(|a: u64| by_quad(a, 15, 4)))),
        (
            "s_quadmask_b32",
            non_zero(op!(|a: u32| by_quad(a.into(), 1, 1) as u32)),
        ),
        ("s_quadmask_b64", non_zero(op!(|a: u64| by_quad(a, 1, 1)))),
        (
            "s_bitreplicate_b64_b32",
            op!(|a: u32| (0..32).fold(0, |all, bit| all
                | (3 * u64::from(a >> bit & 1)) << (2 * bit))),
        ),
    ] {
        table.scalar(name, operation);
    }
    let set = [
        op!(|at: u32, a: u32, to: u32| a & !(1 << (at & 31)) | to << (at & 31)),
        op!(|at: u32, a: u64, to: u64| a & !(1 << (at & 63)) | to << (at & 63)),
    ];
    let test = [
        op!(|a: u32, at: u32, is: u32| a >> (at & 31) & 1 == is),
        op!(|a: u64, at: u32, is: u64| a >> (at & 63) & 1 == is),
    ];
    for (bit, (size, bits)) in [0, 1]
        .into_iter()
        .flat_map(|bit| [(bit, (0, 32)), (bit, (1, 64))])
    {
        table
            .scalar(format!("s_bitset{bit}_b{bits}"), set[size])
            .fed(&[Written(0), Feed::Result, Constant(bit)]);
        let row = table.scalar(
            format!("s_bitcmp{bit}_b{bits}"),
            test[size].flag(Flag::Test(Guess::Open)),
        );
        row.third(Constant(bit))
            .laid(Layout::Test { narrows: false });
    }
}

fn found(position: u32, none: u32) -> u32 {
    if position == none { u32::MAX } else { position }
}

fn counts(table: &mut Table) {
    let lowest = op!(|a: u32| found(a.trailing_zeros(), 32));
    let highest = op!(|a: u32| found(a.leading_zeros(), 32));
    let past_sign = op!(|a: i32| found((a ^ a >> 31).leading_zeros(), 32));
    table.vector("v_ffbl_b32", Move, lowest);
    table.vector("v_ffbh_u32", Int32, highest);
    table.vector("v_ffbh_i32", Int32, past_sign);
    table.vector(
        "v_bcnt_u32_b32",
        Move,
        op!(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
    );
    let below = op!(
        |a: u32, b: u32, lane: u32| (u64::from(a) & !(u64::MAX << lane))
            .count_ones()
            .wrapping_add(b)
    );
    let above = op!(
        |a: u32, b: u32, lane: u32| (joined(a, 0) & !(u64::MAX << lane))
            .count_ones()
            .wrapping_add(b)
    );
    table
        .vector("v_mbcnt_lo_u32_b32", Move, below)
        .third(LaneNumber);
    table
        .vector("v_mbcnt_hi_u32_b32", Move, above)
        .third(LaneNumber);
    for (name, operation) in [
        ("s_bcnt1_i32_b32", non_zero(op!(|a: u32| a.count_ones()))),
        ("s_bcnt1_i32_b64", non_zero(op!(|a: u64| a.count_ones()))),
        ("s_bcnt0_i32_b32", non_zero(op!(|a: u32| a.count_zeros()))),
        ("s_bcnt0_i32_b64", non_zero(op!(|a: u64| a.count_zeros()))),
        ("s_ff1_i32_b32", lowest),
        ("s_ff1_i32_b64", op!(|a: u64| found(a.trailing_zeros(), 64))),
        ("s_ff0_i32_b32", op!(|a: u32| found(a.trailing_ones(), 32))),
        ("s_ff0_i32_b64", op!(|a: u64| found(a.trailing_ones(), 64))),
        ("s_flbit_i32_b32", highest),
        (
            "s_flbit_i32_b64",
            op!(|a: u64| found(a.leading_zeros(), 64)),
        ),
        ("s_flbit_i32", past_sign),
        (
            "s_flbit_i32_i64",
            op!(|a: i64| found((a ^ a >> 63).leading_zeros(), 64)),
        ),
    ] {
        table.scalar(name, operation);
    }
}
