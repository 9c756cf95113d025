//! Conversions. Those to integers saturate, and give 0 for a NaN.

use super::float::widen;
use super::row::{Feed, Layout, SINCE_CDNA3, SINCE_CDNA4, Table};
use crate::kernel::compiled::isa::Taint;
use crate::kernel::compiled::isa::numbers::{
    BF8, Bf16, E4M3, E5M2, FP8, Half, Real, half_towards_zero,
};
use crate::kernel::compiled::isa::operation::{common, op};
use crate::work::Class::{Convert, Int32, Move};

fn packed(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

/// From -1 to 1, and from 0 to 1, over all 16-bit integers.
fn signed_norm(value: f64) -> u16 {
    (value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

fn unsigned_norm(value: f64) -> u16 {
    (value.clamped() * 65535.0).round_ties_even() as u16
}

pub(super) fn rows(table: &mut Table) {
    let into_byte = op!(|a: f32, at: u32, rest: u32| {
        let shift = at % 4 * 8;
        rest & !(0xff << shift) | u32::from(a.round_ties_even() as u8) << shift
    });
    for (name, operation) in [
        ("v_cvt_f32_u32", common!(|a: u32| a as f32)),
        ("v_cvt_f32_i32", common!(|a: i32| a as f32)),
        ("v_cvt_f64_u32", common!(|a: u32| f64::from(a))),
        ("v_cvt_f64_i32", common!(|a: i32| f64::from(a))),
        ("v_cvt_u32_f32", common!(|a: f32| a as u32)),
        ("v_cvt_i32_f32", common!(|a: f32| a as i32)),
        ("v_cvt_u32_f64", op!(|a: f64| a as u32)),
        ("v_cvt_i32_f64", op!(|a: f64| a as i32)),
        ("v_cvt_f32_f64", common!(|a: f64| a as f32)),
        ("v_cvt_f64_f32", common!(|a: f32| f64::from(a))),
        ("v_cvt_flr_i32_f32", op!(|a: f32| a.floor() as i32)),
        (
            "v_cvt_rpi_i32_f32",
            op!(|a: f32| (f64::from(a) + 0.5).floor() as i32),
        ),
        (
            "v_cvt_off_f32_i4",
            op!(|a: i32| (a << 28 >> 28) as f32 / 16.0),
        ),
        ("v_cvt_f16_f32", op!(|a: f32| Half(a.into()))),
        ("v_cvt_f32_f16", widen()),
        ("v_cvt_f16_u16", op!(|a: u16| Half(a.into()))),
        ("v_cvt_f16_i16", op!(|a: i16| Half(a.into()))),
        ("v_cvt_u16_f16", op!(|a: Half| a.0 as u16)),
        ("v_cvt_i16_f16", op!(|a: Half| a.0 as i16)),
        ("v_cvt_norm_i16_f16", op!(|a: Half| signed_norm(a.0))),
        ("v_cvt_norm_u16_f16", op!(|a: Half| unsigned_norm(a.0))),
        (
            "v_cvt_pknorm_i16_f16",
            op!(|a: Half, b: Half| packed(signed_norm(a.0), signed_norm(b.0))),
        ),
        (
            "v_cvt_pknorm_u16_f16",
            op!(|a: Half, b: Half| packed(unsigned_norm(a.0), unsigned_norm(b.0))),
        ),
        (
            "v_cvt_pknorm_i16_f32",
            op!(|a: f32, b: f32| packed(signed_norm(a.into()), signed_norm(b.into()))),
        ),
        (
            "v_cvt_pknorm_u16_f32",
            op!(|a: f32, b: f32| packed(unsigned_norm(a.into()), unsigned_norm(b.into()))),
        ),
        (
            "v_cvt_pkrtz_f16_f32",
            op!(|a: f32, b: f32| packed(half_towards_zero(a), half_towards_zero(b))),
        ),
        (
            "v_cvt_pk_u16_u32",
            op!(|a: u32, b: u32| packed(a.min(0xffff) as u16, b.min(0xffff) as u16)),
        ),
        (
            "v_cvt_pk_i16_i32",
            op!(|a: i32, b: i32| packed(
                a.clamp(-0x8000, 0x7fff) as u16,
                b.clamp(-0x8000, 0x7fff) as u16
            )),
        ),
        ("v_cvt_pk_u8_f32", into_byte),
    ] {
        table.vector(name, Convert, operation);
    }
    table
        .vector("v_cvt_pkaccum_u8_f32", Convert, into_byte)
        .third(Feed::Result);
    let of_byte = common!(|a: u32, shift: u32| f32::from((a >> (shift & 31)) as u8));
    for byte in 0..4 {
        let row = table.vector(format!("v_cvt_f32_ubyte{byte}"), Convert, of_byte);
        row.fed(&[Feed::Written(0), Feed::Constant(8 * byte)]);
    }
    let pack = op!(|high: Half, low: Half, _mask: u32| packed(low.to_bits(), high.to_bits()));
    table
        .vector("v_pack_b32_f16", Move, pack.taint(Taint::Insert))
        .reversed()
        .third(Feed::Constant(0xffff_0000));
    let saturated = op!(|a: u32| u16::from_le_bytes(
        [a as i16, (a >> 16) as i16].map(|own| own.clamp(0, 255) as u8)
    ));
    table.vector("v_sat_pk_u8_i16", Int32, saturated);

    for (name, operation) in [
        ("v_cvt_f32_bf16", op!(|a: Bf16| a.0 as f32)),
        (
            "v_cvt_pk_f16_f32",
            op!(|a: f32, b: f32| [a, b].map(|own| Half(own.into()))),
        ),
        (
            "v_cvt_pk_bf16_f32",
            op!(|a: f32, b: f32| [a, b].map(|own| Bf16(own.into()))),
        ),
    ] {
        table.vector(name, Convert, operation).on(SINCE_CDNA4);
    }
    let signed = op!(|a: i32, b: i32, by: u32| {
        u16::from_le_bytes([a, b].map(|own| (own >> (by & 31)).clamp(-128, 127) as u8))
    });
    let unsigned = op!(|a: i32, b: i32, by: u32| {
        u16::from_le_bytes([a, b].map(|own| (own >> (by & 31)).clamp(0, 255) as u8))
    });
    for (name, operation) in [("v_ashr_pk_i8_i32", signed), ("v_ashr_pk_u8_i32", unsigned)] {
        table.vector(name, Int32, operation).on(SINCE_CDNA4);
    }

    macro_rules! eight_bits {
        ($name:literal, $formats:expr) => {
            for (name, layout, operation) in [
                (
                    concat!("v_cvt_f32_", $name),
                    Layout::Plain,
                    op!(|a: u32, ocp: u32| $formats[ocp as usize].decode(a as u8)),
                ),
                (
                    concat!("v_cvt_pk_f32_", $name),
                    Layout::Plain,
                    op!(|a: u32, ocp: u32| {
                        [a, a >> 8].map(|byte| $formats[ocp as usize].decode(byte as u8))
                    }),
                ),
                (
                    concat!("v_cvt_pk_", $name, "_f32"),
                    Layout::Inserting(16),
                    op!(|a: f32, b: f32, ocp: u32| {
                        u16::from_le_bytes(
                            [a, b].map(|own| $formats[ocp as usize].encode(own, None)),
                        )
                    }),
                ),
                (
                    concat!("v_cvt_sr_", $name, "_f32"),
                    Layout::Inserting(8),
                    op!(|a: f32, noise: u32, ocp: u32| {
                        u16::from($formats[ocp as usize].encode(a, Some(noise)))
                    }),
                ),
            ] {
                table
                    .vector(name, Convert, operation)
                    .with(|own| own.feeds[operation.sources.len() - 1] = Feed::IsOcp)
                    .laid(layout)
                    .on(SINCE_CDNA3);
            }
        };
    }
    eight_bits!("fp8", [FP8, E4M3]);
    eight_bits!("bf8", [BF8, E5M2]);
}
