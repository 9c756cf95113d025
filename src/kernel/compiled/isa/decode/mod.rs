//! Decodes a line of assembly by its row of the table.

mod arithmetic;
mod control;
mod insert;
mod lanes;
mod matrix;
mod memory;

use super::operand::Fault;
use super::statement::{Context, Statement};
use super::table::{self, Form};
use super::{Decoded, Indexed, Issue, Step, is_vector, temporary};

/// Decodes one line, or says what is wrong with it.
pub fn decode(text: &str, context: &Context<'_>) -> Result<Decoded, Fault> {
    let statement = Statement::new(text, context);
    let (name, arch) = (statement.mnemonic, context.arch);
    let opcode = table::find(name).ok_or_else(|| format!("unknown instruction `{name}`"))?;
    let class =
        (opcode.class(arch)).ok_or_else(|| format!("{arch} has no instruction `{name}`"))?;
    let (issue, steps) = match &opcode.form {
        Form::Arithmetic(row) => (
            Issue::Class(class),
            arithmetic::steps(row, class.is_vector(), &statement)?,
        ),
        &Form::Control(row) => control::decode(row, class, &statement)?,
        &Form::Lanes(row) => lanes::decode(row, class, &statement)?,
        Form::Memory(row) => (Issue::Memory, memory::steps(row, &statement)?),
        &Form::ScalarLoad { dwords, is_buffer } => (
            Issue::Class(class),
            vec![memory::scalar_load(dwords, is_buffer, &statement)?],
        ),
        &Form::Matrix(shape, input) => matrix::decode(shape, input, &statement)?,
        &Form::MixedMatrix { shape, is_scaled } => matrix::mixed(shape, is_scaled, &statement)?,
    };
    if name.starts_with("s_") && steps.iter().flat_map(Step::reads).any(is_vector) {
        return Err(format!("`{name}` cannot read a vector register"));
    }
    Ok((issue, steps))
}

/// Lets the vector operations among some steps take these of their three sources and their result from
/// as many registers on as M0 says.
pub fn index_registers(steps: Vec<Step>, operands: [bool; 4]) -> Vec<Step> {
    let mut all = Vec::new();
    for step in steps {
        let (Step::Alu(mut alu), Some(true)) = (step, step.writes().next().map(is_vector)) else {
            all.push(step);
            continue;
        };
        for (pair, source) in (5..)
            .zip(&mut alu.sources)
            .filter(|own| operands[usize::from(own.0) - 5])
        {
            if let Some(from) = source.span().filter(|span| span.first >= super::FIRST_VGPR) {
                let result = temporary(pair, from.count);
                all.push(Step::Indexed(Indexed {
                    result,
                    from,
                    moves_result: false,
                }));
                *source = source.moved(result);
            }
        }
        let indexed = alu
            .result
            .filter(|span| operands[3] && span.first >= super::FIRST_VGPR);
        let moved = indexed.map(|result| Indexed {
            result,
            from: temporary(5, result.count),
            moves_result: true,
        });
        alu.result = moved.map(|moved| moved.from).or(alu.result);
        all.push(Step::Alu(alu));
        all.extend(moved.map(Step::Indexed));
    }
    all
}
