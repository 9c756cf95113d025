//! Decodes branches, waits, pauses and what reads or sets the hardware's state.

use crate::kernel::compiled::isa::operand::{Fault, call, integer};
use crate::kernel::compiled::isa::statement::Statement;
use crate::kernel::compiled::isa::table::Control;
use crate::kernel::compiled::isa::{
    Alu, Branch, Decoded, Indexed, Issue, M0, Operation, SCALAR_TEMPORARY, Source, Span, Step,
    Type, VSKIP,
};
use crate::kernel::compiled::layout::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::work::{Class, Wait};

pub(super) fn decode(
    row: Control,
    class: Class,
    statement: &Statement<'_>,
) -> Result<Decoded, Fault> {
    let pair = |index| statement.registers_of(index, false, 2);
    let dword = |index| statement.source(statement.operand(index)?, Type::B32);
    let address = |offset: u64| Source::constant(statement.context.base.wrapping_add(offset));
    let alone = |issue| Ok((issue, Vec::new()));
    let steps = match row {
        Control::Inert => Vec::new(),
        Control::GridBarrier => vec![Step::GridBarrier],
        Control::Issues(issue) => return alone(issue),
        Control::Wait => return alone(Issue::Wait(wait(statement)?)),
        Control::Pause { first, each, most } => {
            let word = statement.operand(0)?;
            let count = integer(word).ok_or_else(|| format!("cannot read the count `{word}`"))?;
            return alone(Issue::Pause(first + each * (count as u32 & most)));
        }
        Control::Branch(test) => vec![Step::Branch(Branch {
            test,
            target: statement.target(0)?,
        })],
        Control::ProgramCounter => vec![Step::copy(
            pair(0)?,
            address(statement.context.program_counter),
        )],
        Control::Jump => vec![Step::Jump {
            address: pair(0)?,
            call: false,
        }],
        Control::Call { is_relative } => {
            let target = if is_relative {
                address(statement.target(1)?)
            } else {
                pair(1)?.into()
            };
            let link = Step::copy(pair(0)?, address(statement.context.address + 4));
            let jump = Step::Jump {
                address: SCALAR_TEMPORARY,
                call: true,
            };
            vec![Step::copy(SCALAR_TEMPORARY, target), link, jump]
        }
        Control::SkipVectors(operation) => vec![Step::Alu(Alu {
            result: None,
            flag: Some(VSKIP),
            ..Alu::new(operation, VSKIP, &[dword(0)?, dword(1)?])
        })],
        Control::Index {
            sets_index,
            sets_operands,
        } => {
            let mut steps = Vec::new();
            if sets_index {
                steps.push(Alu::new(Operation::COPY, M0, &[dword(0)?.field(0, 8, false)]).into());
            }
            if sets_operands {
                steps.push(Step::Indexing(indexed_operands(
                    statement.operand(sets_index.into())?,
                )?));
            } else if !sets_index {
                steps.push(Step::Indexing([false; 4]));
            }
            steps
        }
        Control::MoveIndexed {
            count,
            moves_result,
        } => vec![
            Step::copy(
                SCALAR_TEMPORARY,
                statement.source(statement.operand(1)?, Type::B64)?,
            ),
            Step::Indexed(Indexed {
                result: statement.exactly(0, false, count)?,
                from: if moves_result {
                    Span {
                        count,
                        ..SCALAR_TEMPORARY
                    }
                } else {
                    statement.exactly(1, false, count)?
                },
                moves_result,
            }),
        ],
        Control::Sense => vec![match statement
            .operands
            .get(1)
            .and_then(|word| aperture_register(word))
        {
            Some(bits) => Step::copy(pair(0)?, Source::constant(bits)),
            None => Step::Sense(pair(0)?),
        }],
        Control::Uncomputed { returns } => {
            let returns = returns.is_some_and(|always| always || statement.has("glc"));
            let most = if class.is_vector() { 32 } else { 4 };
            let result = returns.then(|| statement.registers_of(0, class.is_vector(), most));
            vec![Step::Uncomputed(result.transpose()?)]
        }
    };
    Ok((Issue::Class(class), steps))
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

/// From `gpr_idx(SRC0,DST)` or its bits.
fn indexed_operands(word: &str) -> Result<[bool; 4], Fault> {
    match (call(word, "gpr_idx"), integer(word)) {
        (Some(names), _) => Ok(["SRC0", "SRC1", "SRC2", "DST"].map(|name| names.contains(name))),
        (_, Some(bits)) => Ok([0, 1, 2, 3].map(|bit| bits >> bit & 1 == 1)),
        _ => Err(format!("cannot read the indexed operands `{word}`")),
    }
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
