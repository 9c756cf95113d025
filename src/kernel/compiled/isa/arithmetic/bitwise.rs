//! Shifts, logic and bit fields.

use super::operation::{Bits, Flag, Guess, Operation, Taint, low, op};

pub fn shift(name: &str) -> Option<Operation> {
    let operation = match name {
        "lshl_b32" => op!(u32, |a, b| a << (b & 31)),
        "lshl_b64" => op!(u64, |a, b| a << (b & 63)).taint(Taint::Upward),
        "lshr_b32" => op!(u32, |a, b| a >> (b & 31)),
        "lshr_b64" => op!(u64, |a, b| a >> (b & 63)),
        "ashr_i32" => op!(i32, |a, b| a >> (b & 31)),
        "ashr_i64" => op!(i64, |a, b| a >> (b & 63)),
        "lshl_add_u32" => op!(u32, |a, b, c| (a << (b & 31)).wrapping_add(c)),
        "lshl_add_u64" => op!(u64, |a, b, c| (a << (b & 7)).wrapping_add(c)).taint(Taint::Upward),
        "add_lshl_u32" => op!(u32, |a, b, c| a.wrapping_add(b) << (c & 31)),
        "lshl_or_b32" => Operation::SHIFT_OR,
        "lshl1_add_u32" => op!(u64, |a, b| (low(a) << 1) + low(b)),
        "lshl2_add_u32" => op!(u64, |a, b| (low(a) << 2) + low(b)),
        "lshl3_add_u32" => op!(u64, |a, b| (low(a) << 3) + low(b)),
        "lshl4_add_u32" => op!(u64, |a, b| (low(a) << 4) + low(b)),
        "alignbit_b32" => op!(u64, |a, b, c| (a << 32 | low(b)) >> (c & 31)),
        "alignbyte_b32" => op!(u64, |a, b, c| (a << 32 | low(b)) >> ((c & 3) * 8)),
        _ => return None,
    };
    Some(operation.flag(if name.ends_with("_add_u32") {
        Flag::Carry
    } else {
        Flag::NonZero
    }))
}

pub fn logic(name: &str) -> Option<Operation> {
    let operation = match name.strip_suffix("_b32").or(name.strip_suffix("_b64"))? {
        "and" => op!(u64, |a, b| a & b),
        "or" | "or3" => op!(u64, |a, b, c| a | b | c),
        "xor" => op!(u64, |a, b| a ^ b),
        "andn1" => op!(u64, |a, b| !a & b),
        "andn2" => op!(u64, |a, b| a & !b),
        "orn1" => op!(u64, |a, b| !a | b),
        "orn2" => op!(u64, |a, b| a | !b),
        "nand" => op!(u64, |a, b| !(a & b)),
        "nor" => op!(u64, |a, b| !(a | b)),
        "xnor" => op!(u64, |a, b| !(a ^ b)),
        "not" => op!(u64, |a| !a),
        "and_or" => op!(u64, |a, b, c| a & b | c),
        "bfi" => op!(u64, |a, b, c| a & b | !a & c),
        _ => return None,
    };
    Some(operation.flag(Flag::NonZero).taint(Taint::Halves))
}

/// `bits` bits from `shift` up. Bits past the top repeat the sign of a signed value.
fn field(value: impl Into<i128>, shift: u64, bits: u64, signed: bool) -> u64 {
    let unused = 128 - bits.min(64) as u32;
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

pub fn bit_field(name: &str) -> Option<Operation> {
    fn found(position: u32, none: u32) -> u32 {
        if position == none { u32::MAX } else { position }
    }
    fn width(source: u64) -> u64 {
        source >> 16 & 127
    }
    let non_zero = |operation: Operation| operation.flag(Flag::NonZero);
    let test = |operation: Operation| operation.flag(Flag::Test(Guess::Open));
    Some(match name {
        "bfe_u32" => op!(u64, |a, b, c| field(low(a), b & 31, c & 31, false)),
        "bfe_i32" => op!(u64, |a, b, c| field(a as i32, b & 31, c & 31, true)),
        // The scalar forms hold the shift and the width in one source.
        "s_bfe_u32" => non_zero(op!(u64, |a, b| field(low(a), b & 31, width(b), false))),
        "s_bfe_i32" => non_zero(op!(u64, |a, b| field(a as i32, b & 31, width(b), true))),
        "s_bfe_u64" => non_zero(op!(u64, |a, b| field(a, b & 63, width(b), false))),
        "s_bfe_i64" => non_zero(op!(u64, |a, b| field(a as i64, b & 63, width(b), true))),
        "bfm_b32" => op!(u32, |a, b| ((1_u32 << (a & 31)) - 1) << (b & 31)),
        "bfm_b64" => op!(u64, |a, b| ((1_u64 << (a & 63)) - 1) << (b & 63)),
        "bitset0_b32" => op!(u32, |a, b| b & !(1 << (a & 31))),
        "bitset1_b32" => op!(u32, |a, b| b | 1 << (a & 31)),
        "bitset0_b64" => op!(u64, |a, b| b & !(1 << (a & 63))),
        "bitset1_b64" => op!(u64, |a, b| b | 1 << (a & 63)),
        "bitcmp0_b32" => test(op!(u32, |a, b| a >> (b & 31) & 1 == 0)),
        "bitcmp1_b32" => test(op!(u32, |a, b| a >> (b & 31) & 1 == 1)),
        "bitcmp0_b64" => test(op!(u64, |a, b| a >> (b & 63) & 1 == 0)),
        "bitcmp1_b64" => test(op!(u64, |a, b| a >> (b & 63) & 1 == 1)),
        "brev_b32" | "bfrev_b32" => op!(u32, |a| a.reverse_bits()),
        "brev_b64" => op!(u64, |a| a.reverse_bits()),
        "bcnt_u32_b32" | "bcnt1_i32_b32" => {
            non_zero(op!(u32, |a, b| a.count_ones().wrapping_add(b)))
        }
        "bcnt1_i32_b64" => non_zero(op!(u64, |a| a.count_ones())),
        "bcnt0_i32_b32" => non_zero(op!(u32, |a| a.count_zeros())),
        "bcnt0_i32_b64" => non_zero(op!(u64, |a| a.count_zeros())),
        "mbcnt_lo_u32_b32" => op!(u64, |a, b, lane| {
            u64::from((low(a) & ((1 << lane) - 1)).count_ones()) + low(b)
        }),
        "mbcnt_hi_u32_b32" => op!(u64, |a, b, lane| {
            u64::from((a << 32 & ((1 << lane) - 1)).count_ones()) + low(b)
        }),
        "ff1_i32_b32" | "ffbl_b32" => op!(u32, |a| found(a.trailing_zeros(), 32)),
        "ff1_i32_b64" => op!(u64, |a| found(a.trailing_zeros(), 64)),
        "ff0_i32_b32" => op!(u32, |a| found(a.trailing_ones(), 32)),
        "ff0_i32_b64" => op!(u64, |a| found(a.trailing_ones(), 64)),
        "flbit_i32_b32" | "ffbh_u32" => op!(u32, |a| found(a.leading_zeros(), 32)),
        "flbit_i32_b64" => op!(u64, |a| found(a.leading_zeros(), 64)),
        "flbit_i32" | "ffbh_i32" => op!(i32, |a| found((a ^ a >> 31).leading_zeros(), 32)),
        "flbit_i32_i64" => op!(i64, |a| found((a ^ a >> 63).leading_zeros(), 64)),
        "sext_i32_i8" => op!(i32, |a| i32::from(a as i8)),
        "sext_i32_i16" => op!(i32, |a| i32::from(a as i16)),
        "pack_ll_b32_b16" => op!(u32, |a, b| a & 0xffff | b << 16),
        "pack_lh_b32_b16" => op!(u32, |a, b| a & 0xffff | b & !0xffff),
        "pack_hh_b32_b16" => op!(u32, |a, b| a >> 16 | b & !0xffff),
        "perm_b32" => op!(u64, |a, b, c| permute(a << 32 | low(b), c as u32)),
        _ => return None,
    })
}
