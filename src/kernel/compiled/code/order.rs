//! The instructions whose results depend on the order in which workgroups run.

use super::instruction::Instruction;
use crate::kernel::compiled::isa::{Addressing, Memory, Purpose, Step};

/// Whether it can see what another workgroup does during the launch.
fn observes(memory: &Memory) -> bool {
    let is_atomic = memory.update.is_some() && memory.result.is_some();
    memory.addressing != Addressing::Lds && (memory.coherent || is_atomic)
}

/// Marks them, and gives whether there are any. Sums of integers come out the same in any order, so they
/// need none unless something looks at them on the way.
pub fn mark(instructions: &mut [Instruction]) -> bool {
    let steps = instructions.iter().flat_map(|own| &own.steps);
    let is_observed = steps.filter_map(Step::memory).any(observes);
    let needs_order = |step: &Step| match step {
        Step::Memory(memory) if memory.update.is_some() => {
            memory.addressing != Addressing::Lds && (is_observed || !memory.is_for(Purpose::Count))
        }
        Step::Memory(memory) => observes(memory),
        other => matches!(other, Step::GridBarrier),
    };
    for instruction in instructions.iter_mut() {
        instruction.needs_order = instruction.steps.iter().any(needs_order);
    }
    instructions.iter().any(|own| own.needs_order)
}
