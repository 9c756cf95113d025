//! Moves, sums, products and extremes of integers.

use super::operation::{Bits, Flag, Operation, Taint, low, op};

fn overflowing((value, overflow): (i32, bool)) -> u64 {
    value.word() | u64::from(overflow) << 32
}

pub fn sum(name: &str) -> Option<Operation> {
    let carrying = |operation: Operation| operation.flag(Flag::Carry);
    Some(match name {
        "mov_b32" | "mov_b64" | "movk_i32" | "accvgpr_read_b32" | "accvgpr_write_b32"
        | "accvgpr_mov_b32" | "accvgpr_read" | "accvgpr_write" => Operation::COPY,
        "cselect_b32" | "cselect_b64" | "cmov_b32" | "cmov_b64" | "cmovk_i32" => {
            op!(u64, |a, b, c| if c & 1 == 1 { a } else { b }).taint(Taint::Halves)
        }
        "cndmask_b32" => op!(u64, |a, b, c| if c & 1 == 1 { b } else { a }),
        "add_u32" | "add_co_u32" | "addc_u32" | "addc_co_u32" => {
            carrying(op!(u64, |a, b, c| low(a) + low(b) + (c & 1)))
        }
        "sub_u32" | "sub_co_u32" | "subb_u32" | "subb_co_u32" => {
            carrying(op!(u64, |a, b, c| low(a).wrapping_sub(low(b) + (c & 1))))
        }
        "add_i32" | "addk_i32" => carrying(op!(i32, |a, b| overflowing(a.overflowing_add(b)))),
        "sub_i32" => carrying(op!(i32, |a, b| overflowing(a.overflowing_sub(b)))),
        "add_u32 clamp" | "add_co_u32 clamp" => op!(u32, |a, b| a.saturating_add(b)),
        "sub_u32 clamp" | "sub_co_u32 clamp" => op!(u32, |a, b| a.saturating_sub(b)),
        "add_i32 clamp" => op!(i32, |a, b| a.saturating_add(b)),
        "sub_i32 clamp" => op!(i32, |a, b| a.saturating_sub(b)),
        "add3_u32" => op!(u32, |a, b, c| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => op!(u32, |a, b, c| (a ^ b).wrapping_add(c)),
        "sad_u32" => op!(u32, |a, b, c| a.abs_diff(b).wrapping_add(c)),
        "abs_i32" => op!(i32, |a| a.wrapping_abs()).flag(Flag::NonZero),
        "absdiff_i32" => op!(i32, |a, b| a.wrapping_sub(b).wrapping_abs()).flag(Flag::NonZero),
        _ => return None,
    })
}

pub fn product(name: &str) -> Option<Operation> {
    fn signed24(value: i64) -> i64 {
        value << 40 >> 40
    }
    Some(match name {
        "mul_i32" | "mulk_i32" | "mul_lo_u32" | "mul_lo_i32" => op!(u32, |a, b| a.wrapping_mul(b)),
        "mul_hi_u32" => op!(u64, |a, b| (low(a) * low(b)) >> 32),
        "mul_hi_i32" => op!(i32, |a, b| (i64::from(a) * i64::from(b)) >> 32),
        "mul_u32_u24" | "mad_u32_u24" => {
            op!(u64, |a, b, c| (a & 0xff_ffff) * (b & 0xff_ffff) + low(c))
        }
        "mul_i32_i24" | "mad_i32_i24" => {
            op!(i64, |a, b, c| (signed24(a) * signed24(b)).wrapping_add(c))
        }
        "mul_hi_u32_u24" => op!(u64, |a, b| ((a & 0xff_ffff) * (b & 0xff_ffff)) >> 32),
        "mul_hi_i32_i24" => op!(i64, |a, b| (signed24(a) * signed24(b)) >> 32),
        "mad_u32_u16" => op!(u64, |a, b, c| (a & 0xffff) * (b & 0xffff) + low(c)),
        "mad_i32_i16" => {
            op!(i32, |a, b, c| (i32::from(a as i16) * i32::from(b as i16))
                .wrapping_add(c))
        }
        "mad_u64_u32" => op!(u64, |a, b, c| (low(a) * low(b)).wrapping_add(c)).taint(Taint::Upward),
        "mad_i64_i32" => op!(i64, |a, b, c| (i64::from(a as i32) * i64::from(b as i32))
            .wrapping_add(c))
        .taint(Taint::Upward),
        _ => return None,
    })
}

pub fn extreme(name: &str) -> Option<Operation> {
    fn pick(a: impl Bits, b: impl Bits, first: bool) -> u64 {
        if first { a.word() | 1 << 32 } else { b.word() }
    }
    let operation = match name {
        "min_u32" => op!(u32, |a, b| pick(a, b, a < b)),
        "max_u32" => op!(u32, |a, b| pick(a, b, a > b)),
        "min_i32" => op!(i32, |a, b| pick(a, b, a < b)),
        "max_i32" => op!(i32, |a, b| pick(a, b, a > b)),
        "min3_u32" => op!(u32, |a, b, c| a.min(b).min(c)),
        "max3_u32" => op!(u32, |a, b, c| a.max(b).max(c)),
        "med3_u32" => op!(u32, |a, b, c| c.clamp(a.min(b), a.max(b))),
        "min3_i32" => op!(i32, |a, b, c| a.min(b).min(c)),
        "max3_i32" => op!(i32, |a, b, c| a.max(b).max(c)),
        "med3_i32" => op!(i32, |a, b, c| c.clamp(a.min(b), a.max(b))),
        _ => return None,
    };
    let sources = if name.contains("3_") { 3 } else { 2 };
    Some((operation.flag(Flag::Carry)).taint(Taint::Extreme(sources)))
}

/// 16-bit integers, which the compiler uses for small work-item ids.
pub fn short(name: &str) -> Option<Operation> {
    // A packed form does to each half what the plain one does to the low half.
    macro_rules! halves {
        ($view:ty, |$($source:ident),*| $formula:expr) => {
            match name.starts_with("pk_") {
                false => op!($view, |$($source),*| $formula),
                true => op!(u64, |$($source),*| {
                    let half = |shift: u32| {
                        $(let $source = <$view>::from_word($source >> shift);)*
                        Bits::word($formula) << shift
                    };
                    half(0) | half(16)
                }),
            }
        };
    }
    Some(match name.strip_prefix("pk_").unwrap_or(name) {
        "add_u16" | "add_i16" => halves!(u16, |a, b| a.wrapping_add(b)),
        "sub_u16" | "sub_i16" => halves!(u16, |a, b| a.wrapping_sub(b)),
        "mul_lo_u16" | "mad_u16" | "mad_i16" | "mad_legacy_u16" | "mad_legacy_i16" => {
            halves!(u16, |a, b, c| a.wrapping_mul(b).wrapping_add(c))
        }
        "lshl_b16" => halves!(u16, |a, b| a << (b & 15)),
        "lshr_b16" => halves!(u16, |a, b| a >> (b & 15)),
        "ashr_i16" => halves!(i16, |a, b| a >> (b & 15)),
        "min_u16" => halves!(u16, |a, b| a.min(b)),
        "max_u16" => halves!(u16, |a, b| a.max(b)),
        "min_i16" => halves!(i16, |a, b| a.min(b)),
        "max_i16" => halves!(i16, |a, b| a.max(b)),
        _ => return None,
    })
}
