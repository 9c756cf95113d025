//! Decodes vector ALU instructions, with their SDWA, DPP and packed forms.

use super::operand::{self, Fault};
use super::statement::{Statement, comparison};
use super::step::*;
use super::{Flag, Operation, class};
use crate::work::Class;

pub fn decode(statement: &Statement<'_>) -> Result<Option<Decoded>, Fault> {
    let Some(written) = statement.mnemonic.strip_prefix("v_") else {
        return Ok(None);
    };
    if written.starts_with("cmp") {
        return vector_comparison(written, statement);
    }
    if written == "pk_mov_b32" {
        return move_pair(statement).map(Some);
    }
    let reversed = ["subrev_", "subbrev_", "lshlrev_", "lshrrev_", "ashrrev_"]
        .iter()
        .any(|verb| written.contains(verb));
    let name = if reversed {
        &written.replacen("rev_", "_", 1)
    } else {
        written
    };
    let plain = Operation::named(name);
    if plain.is_none() && !class::is_uncomputed_vector(name) {
        return Ok(None);
    }
    let issue = Issue::Class(class::vector_class(name, statement.context.arch));
    let result = statement.registers_of(0, true, if plain.is_some() { 2 } else { 4 })?;
    let has_flag = name.contains("_co_")
        || ["div_scale", "mad_u64", "mad_i64"]
            .iter()
            .any(|verb| name.starts_with(verb));
    let flag = has_flag
        .then(|| statement.registers_of(1, false, 2))
        .transpose()?;
    let operation = match statement.has("clamp") {
        true => Operation::named(&format!("{name} clamp")),
        false => plain,
    };
    let rescaled = statement.has("mul") || statement.has("div");
    let packed = name.starts_with("pk_");
    let picks_halves = !packed
        && statement
            .modifier("op_sel")
            .is_some_and(|bits| bits.contains('1'));
    let Some(operation) = operation.filter(|_| !(statement.shuffles || rescaled || picks_halves))
    else {
        let results = [Some(result), flag].into_iter().flatten();
        return Ok(Some((issue, results.map(Step::Clobber).collect())));
    };
    let mut sources = statement.sources(1 + usize::from(has_flag))?;
    if packed {
        select_halves(statement, &mut sources);
    }
    if reversed {
        sources.swap(0, 1);
    }
    match name.split('_').next().unwrap_or_default() {
        "mac" | "fmac" => sources[2] = result.into(),
        "mbcnt" => sources[2] = Source::new(Origin::LaneNumber),
        "div" => sources[0] = Source::ZERO,
        "cndmask" | "addc" | "subb" => {
            if let Origin::Registers(mask) = sources[2].origin {
                sources[2].origin = Origin::Mask(mask);
            }
        }
        _ => {}
    }
    let flag = flag.filter(|_| operation.flag == Flag::Carry);
    let alu = Alu {
        operation,
        vector: true,
        sources,
        result: Some(result),
        flag,
    };
    Ok(Some((issue, place_result(statement, alu, result)?)))
}

/// Applies `op_sel` and `op_sel_hi` to the sources of a packed instruction.
fn select_halves(statement: &Statement<'_>, sources: &mut [Source; 3]) {
    for (index, source) in sources.iter_mut().enumerate() {
        let low = statement.bit("op_sel", index).unwrap_or(false);
        let high = statement.bit("op_sel_hi", index).unwrap_or(true);
        source.part = Some(Part::Halves([low, high].map(|upper| 16 * u32::from(upper))));
    }
}

/// `v_pk_mov_b32`, whose halves have nothing to do with each other.
fn move_pair(statement: &Statement<'_>) -> Result<Decoded, Fault> {
    let result = statement.registers_of(0, true, 2)?;
    let sources = statement.sources(1)?;
    let half =
        |span: Span, upper: bool| Span::new(span.first + u16::from(upper && span.count == 2), 1);
    let picked = |index: usize| match sources[index].origin {
        Origin::Registers(span) => {
            half(span, statement.bit("op_sel", index).unwrap_or(false)).into()
        }
        _ => sources[index],
    };
    let steps = vec![
        Step::copy(VECTOR_TEMPORARY, picked(1)),
        Step::copy(half(result, false), picked(0)),
        Step::copy(half(result, true), VECTOR_TEMPORARY),
    ];
    Ok((Issue::Class(Class::Move), steps))
}

/// The steps of an operation whose `dst_sel` may put its result in a part of the register.
fn place_result(statement: &Statement<'_>, mut alu: Alu, result: Span) -> Result<Vec<Step>, Fault> {
    let Some((shift, bits)) = operand::selection(statement.modifier("dst_sel"))? else {
        return Ok(vec![Step::Alu(alu)]);
    };
    let unused = statement
        .modifier("dst_unused")
        .unwrap_or("UNUSED_PRESERVE");
    let field = Source {
        origin: Origin::Registers(VECTOR_TEMPORARY),
        part: Some(Part::field(0, bits, unused == "UNUSED_SEXT")),
    };
    let kept = Part::Sign {
        clear: ((1 << bits) - 1) << shift,
        flip: 0,
    };
    let rest = match unused {
        "UNUSED_PRESERVE" => Source {
            origin: Origin::Registers(result),
            part: Some(kept),
        },
        _ => Source::ZERO,
    };
    let merge = Alu {
        operation: Operation::SHIFT_OR,
        sources: [field, Source::constant(shift.into()), rest],
        flag: None,
        ..alu
    };
    alu.result = Some(VECTOR_TEMPORARY);
    Ok(vec![Step::Alu(alu), Step::Alu(merge)])
}

fn vector_comparison(name: &str, statement: &Statement<'_>) -> Result<Option<Decoded>, Fault> {
    let relation = name.strip_prefix("cmp_").or(name.strip_prefix("cmpx_"));
    let Some(relation) = relation.filter(|relation| Operation::comparison(relation).is_some())
    else {
        return Ok(None);
    };
    let mask = statement.registers_of(0, false, 2)?;
    let mut sources = statement.sources(1)?;
    let Some(operation) = comparison(relation, &mut sources) else {
        return Ok(None);
    };
    let mut steps = vec![Step::Alu(Alu {
        operation,
        vector: true,
        sources,
        result: None,
        flag: Some(mask),
    })];
    if name.starts_with("cmpx") {
        steps.push(Step::copy(EXEC, mask));
    }
    let class = class::vector_class(name, statement.context.arch);
    Ok(Some((Issue::Class(class), steps)))
}
