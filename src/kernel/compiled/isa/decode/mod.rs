//! Decodes a line of assembly by its row of the table.

mod arithmetic;
mod control;
mod insert;
mod lanes;
mod memory;

use super::operand::Fault;
use super::statement::{Context, Statement};
use super::table::{self, Form};
use super::{Decoded, Indexed, Issue, Product, Shape, Step, is_vector, temporary};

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
        &Form::Matrix(shape, input) => {
            // A sparse instruction multiplies only the half of its operand that is not zero.
            let products =
                u32::from(shape.size).pow(2) * u32::from(shape.depth) * u32::from(shape.blocks);
            let operations = (2 * products) >> u32::from(shape.is_sparse);
            (
                Issue::Matrix { input, operations },
                vec![product(shape, &statement)?],
            )
        }
    };
    if name.starts_with("s_") && steps.iter().flat_map(Step::reads).any(is_vector) {
        return Err(format!("`{name}` cannot read a vector register"));
    }
    Ok((issue, steps))
}

fn product(shape: Shape, statement: &Statement<'_>) -> Result<Step, Fault> {
    let [a, b, sums] = shape.registers();
    let exactly = |index, count| statement.exactly(index, true, count);
    let (result, indexes) = (
        exactly(0, sums)?,
        shape.is_sparse.then(|| exactly(3, 1)).transpose()?,
    );
    let constant = super::operand::constant(statement.operand(3)?, shape.output());
    let addend = match constant {
        _ if shape.is_sparse => Ok(result),
        Some(constant) => Err(constant),
        None => Ok(exactly(3, sums)?),
    };
    let mut broadcast = [0; 3];
    for (value, key) in broadcast.iter_mut().zip(["cbsz", "abid", "blgp"]) {
        *value = statement.number(key)? as u8 & 15;
    }
    Ok(Step::Product(Product {
        shape,
        result,
        factors: [exactly(1, a)?, exactly(2, b)?],
        addend,
        indexes,
        broadcast,
        negated: [0, 1, 2].map(|at| statement.bit("neg", at) == Some(true)),
    }))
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
