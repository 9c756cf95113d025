//! Decodes control, scalar and vector ALU instructions.

use super::class::{self, among};
use super::operand::{Fault, Kind, call, integer};
use super::statement::{Context, Statement, comparison};
use super::step::*;
use super::{Flag, Operation, access, vector};
use crate::kernel::compiled::layout::{LDS_APERTURE, Region, SCRATCH_APERTURE};
use crate::work::{Class, Wait};

/// Decodes one line, or says what is wrong with it.
pub fn decode(text: &str, context: &Context<'_>) -> Result<Decoded, Fault> {
    let statement = Statement::new(text, context);
    let families = [control, access::decode, lanes, scalar, vector::decode];
    for family in families {
        let Some((issue, steps)) = family(&statement)? else {
            continue;
        };
        if text.starts_with("s_") && steps.iter().flat_map(Step::reads).any(is_vector) {
            return Err(format!(
                "`{}` cannot read a vector register",
                statement.mnemonic
            ));
        }
        return Ok((issue, steps));
    }
    Err(format!("unknown instruction `{}`", statement.mnemonic))
}

fn control(statement: &Statement<'_>) -> Result<Option<Decoded>, Fault> {
    let branch = |test| {
        let target = statement.target(0)?;
        Ok::<_, Fault>(Step::Branch(Branch { test, target }))
    };
    let pair = |index| statement.registers_of(index, false, 2);
    let address = |offset: u64| Source::constant(Region::IMAGE.base().wrapping_add(offset));
    let call = |target: Source| {
        let link = Step::copy(pair(0)?, address(statement.context.address + 4));
        let jump = Step::Jump {
            address: SCALAR_TEMPORARY,
            call: true,
        };
        Ok::<_, Fault>(vec![Step::copy(SCALAR_TEMPORARY, target), link, jump])
    };
    let alone = |issue| Ok(Some((issue, Vec::new())));
    let steps = match statement.mnemonic {
        "s_endpgm" | "s_endpgm_saved" | "s_trap" => return alone(Issue::End),
        "s_barrier" => return alone(Issue::Barrier),
        "s_waitcnt" => return alone(Issue::Wait(wait(statement)?)),
        "v_nop" | "v_clrexcp" => return alone(Issue::Class(Class::Move)),
        nop if among(class::NOPS, nop) => return alone(Issue::Class(Class::Nop)),
        inert if among(class::INERT_SCALAR, inert) => return alone(Issue::Class(Class::Scalar)),
        // No debugger is attached.
        debug if debug.starts_with("s_cbranch_cdbg") => Vec::new(),
        "s_getpc_b64" => {
            let step = Step::copy(pair(0)?, address(statement.context.program_counter));
            return Ok(Some((Issue::Class(Class::Scalar), vec![step])));
        }
        "s_branch" => vec![branch(None)?],
        "s_cbranch_scc0" => vec![branch(Some((SCC, false)))?],
        "s_cbranch_scc1" => vec![branch(Some((SCC, true)))?],
        "s_cbranch_vccz" => vec![branch(Some((VCC, false)))?],
        "s_cbranch_vccnz" => vec![branch(Some((VCC, true)))?],
        "s_cbranch_execz" => vec![branch(Some((EXEC, false)))?],
        "s_cbranch_execnz" => vec![branch(Some((EXEC, true)))?],
        "s_setpc_b64" => vec![Step::Jump {
            address: pair(0)?,
            call: false,
        }],
        "s_call_b64" => call(address(statement.target(1)?))?,
        "s_swappc_b64" => call(pair(1)?.into())?,
        _ => return Ok(None),
    };
    Ok(Some((Issue::Class(Class::Branch), steps)))
}

fn wait(statement: &Statement<'_>) -> Result<Wait, Fault> {
    let (mut vector, mut scalar) = (63, 15);
    statement.operand(0)?;
    for &word in &statement.operands {
        let count = |name| call(word, name).and_then(|count| count.parse::<u8>().ok());
        if let Some(packed) = integer(word) {
            vector = (packed & 15 | packed >> 10 & 48) as u8;
            scalar = (packed >> 8 & 15) as u8;
        } else if let Some(count) = count("vmcnt") {
            vector = count;
        } else if let Some(count) = count("lgkmcnt") {
            scalar = count;
        } else if count("expcnt").is_none() && word != "&" {
            return Err(format!("cannot read the wait count `{word}`"));
        }
    }
    // The largest count that the field holds means no wait.
    Ok(Wait {
        vector: (vector < 63).then_some(vector),
        scalar_and_lds: (scalar < 15).then_some(scalar),
    })
}

/// Instructions that move values between lanes and registers.
fn lanes(statement: &Statement<'_>) -> Result<Option<Decoded>, Fault> {
    let one = |index, vector| statement.registers_of(index, vector, 1);
    let source = |index| statement.source(statement.operand(index)?, Kind::Narrow);
    let steps = match statement.mnemonic {
        name @ ("v_readlane_b32" | "v_readfirstlane_b32") => vec![Step::ReadLane {
            result: one(0, false)?.first,
            from: one(1, true)?.first,
            lane: (name == "v_readlane_b32").then(|| source(2)).transpose()?,
        }],
        "v_writelane_b32" => {
            vec![Step::WriteLane {
                result: one(0, true)?.first,
                value: source(1)?,
                lane: source(2)?,
            }]
        }
        "v_swap_b32" => {
            let (a, b) = (one(0, true)?, one(1, true)?);
            vec![
                Step::copy(VECTOR_TEMPORARY, a),
                Step::copy(a, b),
                Step::copy(b, VECTOR_TEMPORARY),
            ]
        }
        other => {
            let Some(issue) = class::matrix(other, statement.context.arch) else {
                return Ok(None);
            };
            return Ok(Some((issue, vec![Step::Clobber(statement.registers(0)?)])));
        }
    };
    Ok(Some((Issue::Class(Class::Move), steps)))
}

fn scalar(statement: &Statement<'_>) -> Result<Option<Decoded>, Fault> {
    let Some(name) = statement.mnemonic.strip_prefix("s_") else {
        return Ok(None);
    };
    let done = |steps| Ok(Some((Issue::Class(Class::Scalar), steps)));
    let alu = |operation: Operation, sources, result| {
        let flag = (operation.flag != Flag::None).then_some(SCC);
        Step::Alu(Alu {
            operation,
            vector: false,
            sources,
            result,
            flag,
        })
    };
    let result = || statement.registers_of(0, false, 2);
    if among(class::UNCOMPUTED_SCALAR, statement.mnemonic) {
        let field = statement.operands.get(1);
        return done(vec![match field.and_then(|word| aperture_register(word)) {
            Some(bits) => Step::copy(result()?, Source::constant(bits)),
            None => Step::Clobber(result()?),
        }]);
    }
    if let Some(operation) = Operation::named("bitcmp1_b32").filter(|_| name == "setvskip") {
        return done(vec![Step::Alu(Alu {
            operation,
            vector: false,
            sources: statement.sources(0)?,
            result: None,
            flag: Some(VSKIP),
        })]);
    }
    // The forms with a `k` take a 16-bit constant.
    let sign_extend = |source: &mut Source| {
        source.part = name.ends_with("_i32").then(|| Part::field(0, 16, true));
    };
    if let Some(relation) = name.strip_prefix("cmp_").or(name.strip_prefix("cmpk_")) {
        let mut sources = statement.sources(0)?;
        if name.starts_with("cmpk") {
            sign_extend(&mut sources[1]);
        }
        let Some(operation) = comparison(relation, &mut sources) else {
            return Ok(None);
        };
        return done(vec![alu(operation, sources, None)]);
    }
    for (suffix, saved) in [("_saveexec_b64", SCALAR_TEMPORARY), ("_wrexec_b64", EXEC)] {
        let logic = name
            .strip_suffix(suffix)
            .map(|logic| format!("{logic}_b64"));
        let Some(operation) = logic.and_then(|logic| Operation::named(&logic)) else {
            continue;
        };
        let [mask, ..] = statement.sources(1)?;
        let change = alu(operation, [mask, EXEC.into(), Source::ZERO], Some(EXEC));
        return done(vec![
            Step::copy(SCALAR_TEMPORARY, EXEC),
            change,
            Step::copy(result()?, saved),
        ]);
    }
    let Some(operation) = Operation::named(statement.mnemonic).or_else(|| Operation::named(name))
    else {
        return Ok(None);
    };
    if let Flag::Test(_) = operation.flag {
        return done(vec![alu(operation, statement.sources(0)?, None)]);
    }
    let mut sources = statement.sources(1)?;
    let verb = name.split('_').next().unwrap_or_default();
    if among("movk cmovk addk mulk", verb) {
        sign_extend(&mut sources[0]);
    }
    if among("cmov cmovk addk mulk bitset0 bitset1", verb) {
        sources[1] = result()?.into();
    }
    if among("cmov cmovk cselect addc subb", verb) {
        sources[2] = SCC.into();
    }
    done(vec![alu(operation, sources, Some(result()?))])
}

/// What `s_getreg_b32` gives when it reads where the LDS or scratch appears among flat addresses.
fn aperture_register(word: &str) -> Option<u64> {
    let fields: Vec<&str> = call(word, "hwreg")?.split(',').map(str::trim).collect();
    match fields[..] {
        ["HW_REG_SH_MEM_BASES" | "15", "16", "16"] => Some(LDS_APERTURE >> 48),
        ["HW_REG_SH_MEM_BASES" | "15", "0", "16"] => Some(SCRATCH_APERTURE >> 48),
        _ => None,
    }
}
