//! Drops the steps that no address and no branch can depend on.
//!
//! That is most floating-point work. It makes waves quicker to run, and leaves loops with few
//! enough changing registers to be fast-forwarded.

use super::instruction::{Instruction, Selection};
use super::loops::Loop;
use crate::kernel::compiled::isa::{
    Addressing, COUNTERS, LDS, Purpose, REGISTERS, Reg, SCRATCH, Span, Step, is_mask, is_vector,
};
use rustc_hash::FxHashMap;

const WORDS: usize = REGISTERS / 64;
/// How far ahead the first use of a condition is looked for.
const NEARBY: usize = 64;

/// What the steps that are kept must give.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// Branches, masks and LDS addresses.
    Steering,
    /// All other addresses too.
    Addresses,
    /// And whatever is stored in the LDS.
    Lds,
}

/// The registers whose values may yet matter.
#[derive(Clone, Copy, Default, PartialEq)]
struct Liveness {
    live: [u64; WORDS],
    /// Those needed beyond a change of EXEC, maybe in lanes that a write here leaves alone.
    pinned: [u64; WORDS],
}

fn has(set: &[u64; WORDS], register: Reg) -> bool {
    set[usize::from(register / 64)] >> (register % 64) & 1 == 1
}

impl Liveness {
    const ALL: Self = Self {
        live: [u64::MAX; WORDS],
        pinned: [u64::MAX; WORDS],
    };

    fn add(&mut self, other: &Self) {
        for word in 0..WORDS {
            self.live[word] |= other.live[word];
            self.pinned[word] |= other.pinned[word];
        }
    }

    fn set(&mut self, register: Reg, live: bool) {
        let (word, bit) = (&mut self.live[usize::from(register / 64)], register % 64);
        *word = *word & !(1 << bit) | u64::from(live) << bit;
    }

    fn wanted(&self, span: Span) -> bool {
        span.registers()
            .any(|register| has(&self.live, register) || is_mask(register))
    }

    /// The part of a step that is needed.
    fn part(&self, mut step: Step, goal: Goal) -> Option<Step> {
        let needed = match &mut step {
            Step::Alu(alu) => {
                // A condition can come from the result, so the result stays with it.
                alu.flag = alu.flag.filter(|&flag| self.wanted(flag));
                alu.flag.is_some() || alu.result.is_some_and(|result| self.wanted(result))
            }
            Step::Memory(memory) => {
                memory.result = memory.result.filter(|&result| self.wanted(result));
                let is_read_again = memory.may_be_scratch() && has(&self.live, SCRATCH)
                    || memory.may_be_lds() && goal == Goal::Lds;
                // A counter's result follows from what is added, and a swap's from what it expects.
                let decides = [Purpose::Count, Purpose::CompareAndSwap]
                    .map(|own| memory.is_for(own) && memory.result.is_some());
                for (datum, decides) in memory.data.iter_mut().zip(decides) {
                    *datum = datum.filter(|_| is_read_again || decides);
                }
                goal != Goal::Steering
                    || memory.result.is_some()
                    || memory.data[0].is_some()
                    || memory.addressing == Addressing::Lds
            }
            Step::ScalarLoad { result, wanted, .. } => {
                let registers = result.iter().flat_map(|span| span.registers()).zip(0..);
                let live = registers.filter(|&(own, _)| self.wanted(Span::new(own, 1)));
                *wanted = live.fold(0, |all, (_, dword)| all | 1 << dword);
                *result = result.filter(|&result| self.wanted(result));
                goal != Goal::Steering || result.is_some()
            }
            Step::Branch(_) | Step::Jump { .. } | Step::GridBarrier => true,
            other => other
                .writes()
                .any(|register| self.wanted(Span::new(register, 1))),
        };
        needed.then_some(step)
    }

    /// Turns what is needed after a step into what is needed before it.
    fn pass(&mut self, step: &Step) {
        for register in step.writes() {
            if !(is_vector(register) && has(&self.pinned, register)) {
                self.set(register, false);
            }
        }
        step.reads().for_each(|register| self.set(register, true));
        match step {
            Step::Jump { .. } => *self = Self::ALL,
            Step::Memory(memory) if memory.result.is_some() => {
                let sources = [
                    (SCRATCH, memory.may_be_scratch()),
                    (LDS, memory.may_be_lds()),
                    (COUNTERS, memory.is_for(Purpose::Count)),
                ];
                (sources.into_iter().filter(|own| own.1))
                    .for_each(|(source, _)| self.set(source, true));
            }
            _ if step.writes_mask() => self.add(&Self {
                pinned: self.live,
                ..*self
            }),
            _ => {}
        }
    }
}

/// One pass backwards, which hands each instruction its needed steps, the last first. Returns
/// whether any branch target turned out to need more.
fn sweep(
    instructions: &mut [Instruction],
    targets: &mut FxHashMap<usize, Liveness>,
    goal: Goal,
    keep: impl Fn(&mut Instruction, &[Step], &Liveness),
) -> bool {
    let (mut needs, mut changed, mut steps) = (Liveness::default(), false, Vec::new());
    for (at, instruction) in instructions.iter_mut().enumerate().rev() {
        if !instruction.falls_through() {
            needs = Liveness::default();
        }
        if let Some(target) = instruction.target() {
            needs.add(&targets[&target]);
        }
        steps.clear();
        for &step in instruction.steps.iter().rev() {
            if let Some(step) = needs.part(step, goal) {
                needs.pass(&step);
                steps.push(step);
            }
        }
        keep(instruction, &steps, &needs);
        if let Some(known) = targets.get_mut(&at) {
            needs.add(known);
            changed |= std::mem::replace(known, needs) != needs;
        }
    }
    changed
}

pub fn prune(instructions: &mut [Instruction], loops: &mut [Loop], through_lds: bool) {
    let goal = if through_lds {
        Goal::Lds
    } else {
        Goal::Addresses
    };
    let headers = loops.iter().map(|found| found.header);
    let places = instructions
        .iter()
        .filter_map(Instruction::target)
        .chain(headers);
    let mut targets: FxHashMap<usize, Liveness> =
        places.map(|at| (at, Liveness::default())).collect();
    while sweep(instructions, &mut targets, goal, |_, _, _| {}) {}
    sweep(
        instructions,
        &mut targets,
        goal,
        |instruction, steps, needs| {
            instruction.steps = steps.iter().rev().copied().collect();
            instruction.is_before_lds_load = has(&needs.live, LDS);
        },
    );
    for found in loops {
        let needs = &targets[&found.header];
        found.carried = (0..REGISTERS as Reg)
            .filter(|&register| needs.wanted(Span::new(register, 1)))
            .collect();
    }
}

/// Marks the conditions that tell one workgroup's path from another's.
pub fn mark_steering(instructions: &mut [Instruction]) {
    let flag = |step: &Step| match step {
        Step::Alu(alu) => alu.flag,
        _ => None,
    };
    let places = instructions.iter().filter_map(Instruction::target);
    let mut targets = places.map(|at| (at, Liveness::default())).collect();
    let mark = |instruction: &mut Instruction, steps: &[Step], _: &Liveness| {
        instruction.steers = steps.iter().any(|step| flag(step).is_some());
    };
    while sweep(instructions, &mut targets, Goal::Steering, mark) {}
    for at in 0..instructions.len() {
        let own = &instructions[at];
        let Some(flag) = own.steps.iter().find_map(flag) else {
            continue;
        };
        let nearby = instructions[at + 1..].iter().take(NEARBY);
        let mut steps = nearby.flat_map(|later| &later.steps);
        let user = steps.find(|step| step.reads().any(|register| register == flag.first));
        // A mask is a pair of scalar registers.
        instructions[at].selects = match user {
            Some(Step::Alu(alu))
                if alu.vector || alu.result.is_some_and(|result| result.count == 1) =>
            {
                let is_constant = alu.sources[..2].iter().all(|arm| arm.span().is_none());
                Some(if is_constant {
                    Selection::OfConstants
                } else {
                    Selection::OfValues
                })
            }
            _ => None,
        };
    }
}
