//! Floating-point operations, which are computed because integer division compiles to them.
//!
//! They round to nearest. The reciprocal is exact where the hardware's is within one unit, which
//! those sequences allow for.

use super::operation::{Bits, Flag, Operation, Taint, op};

pub fn float(name: &str) -> Option<Operation> {
    macro_rules! either {
        (|$($source:ident),*| $formula:expr) => {
            match name.rsplit_once('_')?.1 {
                "f32" => op!(f32, |$($source),*| $formula),
                "f64" => op!(f64, |$($source),*| $formula),
                _ => return None,
            }
        };
    }
    Some(match name.rsplit_once('_')?.0 {
        "add" => either!(|a, b| a + b),
        "sub" => either!(|a, b| a - b),
        "mul" => either!(|a, b| a * b),
        "mad" | "mac" | "madak" | "madmk" => either!(|a, b, c| a * b + c),
        "fma" | "fmac" | "fmaak" | "fmamk" => either!(|a, b, c| a.mul_add(b, c)),
        "min" => either!(|a, b| a.min(b)),
        "max" => either!(|a, b| a.max(b)),
        "rcp" | "rcp_iflag" => either!(|a| a.recip()),
        "sqrt" => either!(|a| a.sqrt()),
        "rsq" => either!(|a| a.sqrt().recip()),
        "trunc" => either!(|a| a.trunc()),
        "floor" => either!(|a| a.floor()),
        "ceil" => either!(|a| a.ceil()),
        "rndne" => either!(|a| a.round_ties_even()),
        "fract" => either!(|a| a - a.floor()),
        // It ends a division and has both operands, so the steps before it need no computing.
        "div_fixup" => either!(|_quotient, divisor, dividend| dividend / divisor),
        _ => return None,
    })
}

pub fn conversion(name: &str) -> Option<Operation> {
    Some(match name {
        "cvt_f32_u32" => op!(u32, |a| a as f32),
        "cvt_f32_i32" => op!(i32, |a| a as f32),
        "cvt_f64_u32" => op!(u32, |a| f64::from(a)),
        "cvt_f64_i32" => op!(i32, |a| f64::from(a)),
        "cvt_u32_f32" => op!(f32, |a| a as u32),
        "cvt_i32_f32" => op!(f32, |a| a as i32),
        "cvt_u32_f64" => op!(f64, |a| a as u32),
        "cvt_i32_f64" => op!(f64, |a| a as i32),
        "cvt_f32_f64" => op!(f64, |a| a as f32),
        "cvt_f64_f32" => op!(f32, |a| f64::from(a)),
        "cvt_flr_i32_f32" => op!(f32, |a| a.floor() as i32),
        "cvt_f32_ubyte0" => op!(u32, |a| f32::from(a as u8)),
        "cvt_f32_ubyte1" => op!(u32, |a| f32::from((a >> 8) as u8)),
        "cvt_f32_ubyte2" => op!(u32, |a| f32::from((a >> 16) as u8)),
        "cvt_f32_ubyte3" => op!(u32, |a| f32::from((a >> 24) as u8)),
        "ldexp_f32" => op!(
            u64,
            |a, b| (f64::from(f32::from_word(a)) * 2_f64.powi(b as i32)) as f32
        ),
        "ldexp_f64" => op!(u64, |a, b| f64::from_word(a) * 2_f64.powi(b as i32)),
        _ => return None,
    })
}
