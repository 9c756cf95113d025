//! Matrix multiply-adds. Their clocks follow from their operations and the device's rate for the input.

use super::row::{ALL, BEFORE_CDNA3, Control, Form, SINCE_CDNA2, SINCE_CDNA3, SINCE_CDNA4, Table};
use crate::Arch;
use crate::kernel::compiled::isa::{Element, Shape};
use crate::work::{Class, MatrixInput};

/// The size, depth and blocks of the forms whose least depth is 1.
const SHAPES: [[u8; 3]; 5] = [[32, 1, 2], [16, 1, 4], [4, 1, 16], [32, 2, 1], [16, 4, 1]];
const OF_BLOCKS: &[[u8; 3]] = SHAPES.split_at(3).0;
const SINGLE: &[[u8; 3]] = SHAPES.split_at(3).1;

/// Instructions of one input type.
struct Family {
    /// The type as it was written before gfx942, and since.
    names: [&'static str; 2],
    input: MatrixInput,
    elements: [Element; 2],
    /// The factor on the shapes' depths.
    depth: u8,
    shapes: &'static [[u8; 3]],
    targets: &'static [Arch],
}

pub(super) fn rows(table: &mut Table) {
    use {Element as E, MatrixInput as I};
    let family = |names, input, element, depth, shapes, targets| Family {
        names,
        input,
        elements: [element; 2],
        depth,
        shapes,
        targets,
    };
    let eight_bits = |name, elements| Family {
        elements,
        ..family(["", name], I::F8, E::Fp8, 8, SINGLE, SINCE_CDNA3)
    };
    for family in [
        family(["f32", "f32"], I::F32, E::F32, 1, &SHAPES[..], ALL),
        family(["f16", "f16"], I::F16, E::F16, 4, &SHAPES, ALL),
        family(
            ["bf16", ""],
            I::OlderBf16,
            E::Bf16,
            2,
            &SHAPES,
            BEFORE_CDNA3,
        ),
        family(
            ["bf16_1k", "bf16"],
            I::Bf16,
            E::Bf16,
            4,
            &SHAPES,
            SINCE_CDNA2,
        ),
        family(["i8", "i8"], I::I8, E::I8, 4, OF_BLOCKS, ALL),
        family(["i8", ""], I::I8, E::I8, 4, SINGLE, BEFORE_CDNA3),
        family(["", "i8"], I::I8, E::I8, 8, SINGLE, SINCE_CDNA3),
        family(
            ["f64", "f64"],
            I::F64,
            E::F64,
            4,
            &[[16, 1, 1], [4, 1, 4]],
            SINCE_CDNA2,
        ),
        family(["", "xf32"], I::Xf32, E::Xf32, 2, SINGLE, &[Arch::Gfx942]),
        eight_bits("fp8_fp8", [E::Fp8, E::Fp8]),
        eight_bits("fp8_bf8", [E::Fp8, E::Bf8]),
        eight_bits("bf8_fp8", [E::Bf8, E::Fp8]),
        eight_bits("bf8_bf8", [E::Bf8, E::Bf8]),
    ] {
        (family.shapes.iter()).for_each(|&shape| family.add(table, shape));
    }
    mixed(table);
}

/// Those of 8, 6 or 4 bits.
fn mixed(table: &mut Table) {
    for (size, depth) in [(32, 64), (16, 128)] {
        let shape = Shape {
            size,
            depth,
            blocks: 1,
            elements: [Element::E4M3; 2],
            is_sparse: false,
        };
        for (verb, is_scaled) in [("mfma", false), ("mfma_scale", true)] {
            let name = format!("v_{verb}_f32_{size}x{size}x{depth}_f8f6f4");
            let form = Form::MixedMatrix { shape, is_scaled };
            table.add(name, Class::Move, form).on(SINCE_CDNA4);
        }
    }
    // The first half of a scaled instruction's encoding, which tools write as one with the second.
    let prefix = Form::Control(Control::Uncomputed { returns: None });
    (table.add("v_mfma_ld_scale_b32", Class::Nop, prefix)).on(SINCE_CDNA4);
}

impl Family {
    fn add(&self, table: &mut Table, [size, depth, blocks]: [u8; 3]) {
        let ([older, newer], depth) = (self.names, depth * self.depth);
        let output = match self.input {
            MatrixInput::F64 => "f64",
            MatrixInput::I8 => "i32",
            _ => "f32",
        };
        let mut add = |verb: &str, depth: u8, suffix: &str, targets| {
            let shape = Shape {
                size,
                depth,
                blocks,
                elements: self.elements,
                is_sparse: verb == "smfmac",
            };
            let name = format!("v_{verb}_{output}_{size}x{size}x{depth}{suffix}");
            (table.add(name, Class::Move, Form::Matrix(shape, self.input))).on(targets);
        };
        if !older.is_empty() {
            add("mfma", depth, older, self.targets);
        }
        let lately = match self.input {
            MatrixInput::Xf32 => self.targets,
            _ => SINCE_CDNA3,
        };
        match (newer, blocks) {
            ("", _) => {}
            (_, 1) => add("mfma", depth, &format!("_{newer}"), lately),
            _ => add("mfma", depth, &format!("_{blocks}b_{newer}"), lately),
        }
        if blocks == 1 && !matches!(newer, "" | "f32" | "xf32" | "f64") {
            add("smfmac", 2 * depth, &format!("_{newer}"), SINCE_CDNA3);
            add("smfmac", 4 * depth, &format!("_{newer}"), SINCE_CDNA4);
            // The deep forms of 8-bit floats are the mixed ones.
            if self.input != MatrixInput::F8 {
                add("mfma", 2 * depth, &format!("_{newer}"), SINCE_CDNA4);
            }
        }
    }
}
