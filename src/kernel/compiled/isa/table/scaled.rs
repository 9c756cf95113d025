//! gfx950's conversions to and from floats of 8, 6 and 4 bits that share a scale.
//!
//! Only the exponent of the scale counts. It multiplies what is widened, and divides what is narrowed.
//!
//! Blind spot: those that round by chance, and those of 6 bits, are timed but not computed.

use super::row::{Control, Feed, Form, Layout, Opcode, SINCE_CDNA4, Table};
use crate::kernel::compiled::isa::Operation;
use crate::kernel::compiled::isa::numbers::{
    Bf16, E2M1, E4M3, E5M2, Half, Minifloat, power_of_two,
};
use crate::kernel::compiled::isa::operation::op;
use crate::work::Class::Convert;

fn factor(scale: f32) -> f64 {
    power_of_two((scale.to_bits() >> 23) as u8)
}

/// The first two floats that some bits hold.
fn widened(format: Minifloat, bits: u32, scale: f32) -> [f64; 2] {
    [bits, bits >> format.bits].map(|own| f64::from(format.decode(own as u8)) * factor(scale))
}

fn narrowed(format: Minifloat, values: [f64; 2], scale: f32) -> u16 {
    let [low, high] = values.map(|own| format.encode((own / factor(scale)) as f32, None));
    u16::from(low) | u16::from(high) << format.bits
}

fn add<'a>(table: &'a mut Table, name: &str, operation: Operation) -> &'a mut Opcode {
    let row = table.vector(format!("v_cvt_scalef32_{name}"), Convert, operation);
    row.on(SINCE_CDNA4)
}

pub(super) fn rows(table: &mut Table) {
    // A pair takes a half of a register or a byte, which `op_sel` chooses.
    macro_rules! pairs {
        ($name:literal, $format:ident, $pair:ty, $feed:expr) => {
            let widening = [
                op!(|a: $pair, scale: f32| widened($format, a.into(), scale).map(|own| own as f32)),
                op!(|a: $pair, scale: f32| widened($format, a.into(), scale).map(Half)),
                op!(|a: $pair, scale: f32| widened($format, a.into(), scale).map(Bf16)),
            ];
            let narrowing = [
                op!(|a: f32, b: f32, scale: f32| narrowed($format, [a, b].map(f64::from), scale)),
                op!(|a: [Half; 2], scale: f32| narrowed($format, a.map(|own| own.0), scale)),
                op!(|a: [Bf16; 2], scale: f32| narrowed($format, a.map(|own| own.0), scale)),
            ];
            for ((wide, widen), narrow) in WIDE.into_iter().zip(widening).zip(narrowing) {
                add(table, &format!("pk_{wide}_{}", $name), widen).fed(&[$feed]);
                add(table, &format!("pk_{}_{wide}", $name), narrow)
                    .laid(Layout::Inserting(2 * $format.bits));
            }
        };
    }
    pairs!("fp8", E4M3, u16, Feed::Written(0));
    pairs!("bf8", E5M2, u16, Feed::Written(0));
    pairs!("fp4", E2M1, u32, Feed::Byte);

    macro_rules! singles {
        ($name:literal, $format:ident) => {
            let float = op!(|a: u32, scale: f32| widened($format, a, scale)[0] as f32);
            add(table, concat!("f32_", $name), float).fed(&[Feed::Byte]);
            let half = op!(|a: u32, scale: f32| Half(widened($format, a, scale)[0]));
            (add(table, concat!("f16_", $name), half).fed(&[Feed::Byte]))
                .laid(Layout::Inserting(16));
        };
    }
    singles!("fp8", E4M3);
    singles!("bf8", E5M2);
    uncomputed(table);
}

const WIDE: [&str; 3] = ["f32", "f16", "bf16"];

fn uncomputed(table: &mut Table) {
    let mut add = |name: String| {
        let form = Form::Control(Control::Uncomputed {
            returns: Some(true),
        });
        table.add(name, Convert, form).on(SINCE_CDNA4);
    };
    for wide in WIDE {
        for narrow in ["fp8", "bf8", "pk_fp4", "pk32_fp6", "pk32_bf6"] {
            add(format!("v_cvt_scalef32_sr_{narrow}_{wide}"));
        }
        for narrow in ["fp6", "bf6"] {
            let packing = if wide == "f32" { "2xpk16" } else { "pk32" };
            add(format!("v_cvt_scalef32_{packing}_{narrow}_{wide}"));
            add(format!("v_cvt_scalef32_pk32_{wide}_{narrow}"));
        }
        if wide != "f32" {
            add(format!("v_cvt_sr_{wide}_f32"));
        }
    }
}
