//! The loads of data whose values an address or a branch may depend on, which the user can supply.

use super::instruction::Instruction;
use crate::kernel::compiled::isa::{REGISTERS, Reg, Step, VCC};
use crate::kernel::compiled::read::Image;

#[derive(Debug, Clone, Copy)]
pub struct Load {
    /// Its place among the instructions.
    pub at: usize,
    pub dwords: usize,
    /// Whether it reads what the launch or the file supplies: arguments, the dispatch packet, spilled
    /// registers or the table of addresses.
    pub is_supplied: bool,
}

/// In the order of the code. The wave starts with pointers in so many registers, and their copies and
/// offsets are followed down the code, in which compilers set a register before they use it.
pub fn find(instructions: &[Instruction], image: &Image, entry: usize, pointers: Reg) -> Vec<Load> {
    let (mut is_supplied, mut loads) = ([false; REGISTERS], Vec::new());
    for (at, instruction) in instructions.iter().enumerate() {
        if at == instruction.function || at == entry {
            is_supplied.fill(false);
            is_supplied[..usize::from(pointers)].fill(at == entry);
        }
        let names_table = image.lines[instruction.line].text.contains("@gotpcrel");
        for step in &instruction.steps {
            let reads_supplied = step
                .reads()
                .any(|register| is_supplied[usize::from(register)]);
            let result = match step {
                Step::ScalarLoad { result, .. } => *result,
                Step::Memory(memory) => memory.result,
                _ => None,
            };
            loads.extend(result.map(|result| Load {
                at,
                dwords: result.count.into(),
                is_supplied: reads_supplied,
            }));
            for register in step.writes().filter(|&register| register < VCC.first) {
                is_supplied[usize::from(register)] =
                    result.is_none() && (reads_supplied || names_table);
            }
        }
    }
    loads
}
