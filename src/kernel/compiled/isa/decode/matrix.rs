//! Decodes matrix multiply-adds.
//!
//! Blind spot: gfx950's deep sparse forms, and its 8-bit floats where they are scaled or meet narrower
//! ones, are timed but not computed. Their results depend on how a lane's elements lie along the depth.

use crate::kernel::compiled::isa::operand::{Fault, constant};
use crate::kernel::compiled::isa::statement::Statement;
use crate::kernel::compiled::isa::{Decoded, Element, Issue, Product, Shape, Span, Step, Type};
use crate::work::MatrixInput;

/// What `cbsz` and `blgp` name in a mixed instruction.
const FORMATS: [Element; 5] = {
    use Element::*;
    [E4M3, E5M2, E2M3, E3M2, E2M1]
};

pub(super) fn decode(
    mut shape: Shape,
    input: MatrixInput,
    statement: &Statement<'_>,
) -> Result<Decoded, Fault> {
    let is_ocp = statement.context.arch.traits().has_ocp_floats;
    shape.elements = shape.elements.map(|element| match element {
        Element::Fp8 if is_ocp => Element::E4M3,
        Element::Bf8 if is_ocp => Element::E5M2,
        other => other,
    });
    let [a, b, _] = shape.registers();
    let factors = [
        statement.exactly(1, true, a)?,
        statement.exactly(2, true, b)?,
    ];
    let mut product = product(shape, factors, statement)?;
    for (value, key) in product.broadcast.iter_mut().zip(["cbsz", "abid", "blgp"]) {
        *value = statement.number(key)? as u8 & 15;
    }
    let is_deep_and_sparse = shape.is_sparse && a > 2;
    Ok(decoded(product, input, !is_deep_and_sparse, statement))
}

pub(super) fn mixed(
    mut shape: Shape,
    is_scaled: bool,
    statement: &Statement<'_>,
) -> Result<Decoded, Fault> {
    for (element, key) in shape.elements.iter_mut().zip(["cbsz", "blgp"]) {
        let number = statement.number(key)?;
        let format = usize::try_from(number).ok().and_then(|at| FORMATS.get(at));
        *element =
            *format.ok_or_else(|| format!("`{key}:{number}` names no format; they are 0 to 4"))?;
    }
    // A narrow factor may be written with the registers of a wide one.
    let factor = |side: usize| {
        let (written, needed) = (
            statement.registers_of(1 + side, true, 8)?,
            shape.registers()[side],
        );
        let span = statement.exactly(1 + side, true, written.count.max(needed))?;
        Ok::<_, Fault>(Span::new(span.first, needed))
    };
    let scale = |side: usize| {
        let bit = |key| u8::from(statement.bit(key, side) == Some(true));
        let whole = statement.source(statement.operand(4 + side)?, Type::B32)?;
        Ok::<_, Fault>(whole.field(8 * (bit("op_sel") + 2 * bit("op_sel_hi")), 8, false))
    };
    let mut product = product(shape, [factor(0)?, factor(1)?], statement)?;
    if is_scaled {
        product.scales = Some([scale(0)?, scale(1)?]);
    }
    let in_registers = (product.scales.iter().flatten()).all(|own| own.span().is_some());
    let (input, is_computed) = match shape.elements.map(|own| own.bits() == 8) {
        [false, false] => (MatrixInput::F6F4, in_registers),
        [a, b] => (MatrixInput::F8, a == b && !is_scaled),
    };
    Ok(decoded(product, input, is_computed, statement))
}

fn product(shape: Shape, factors: [Span; 2], statement: &Statement<'_>) -> Result<Product, Fault> {
    let [.., sums] = shape.registers();
    let exactly = |index, count| statement.exactly(index, true, count);
    let (result, indexes) = (
        exactly(0, sums)?,
        shape.is_sparse.then(|| exactly(3, 1)).transpose()?,
    );
    let addend = match constant(statement.operand(3)?, shape.output()) {
        _ if shape.is_sparse => Ok(result),
        Some(constant) => Err(constant),
        None => Ok(exactly(3, sums)?),
    };
    Ok(Product {
        shape,
        result,
        factors,
        addend,
        indexes,
        scales: None,
        broadcast: [0; 3],
        negated: [0, 1, 2].map(|at| statement.bit("neg", at) == Some(true)),
    })
}

fn decoded(
    product: Product,
    input: MatrixInput,
    is_computed: bool,
    statement: &Statement<'_>,
) -> Decoded {
    let shape = product.shape;
    let [size, depth, blocks] = [shape.size, shape.depth, shape.blocks].map(u32::from);
    // A sparse instruction multiplies only the half of its operand that is not zero.
    let elements = (size * depth) >> u32::from(shape.is_sparse);
    let issue = Issue::Matrix {
        input: input.in_shape(elements, blocks, statement.context.arch),
        operations: 2 * size * elements * blocks,
    };
    let step = match is_computed {
        true => Step::Product(product),
        false => Step::Uncomputed(Some(product.result)),
    };
    (issue, vec![step])
}
