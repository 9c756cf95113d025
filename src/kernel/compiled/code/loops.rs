//! Finds the loops, wherever the compiler has put their blocks.
//!
//! A depth-first search meets a loop as an edge back to an instruction that is still open: its
//! header. The body is what lies under the header and leads to such an edge.

use super::instruction::Instruction;
use crate::kernel::compiled::isa::{Issue, Purpose, Reg, Span, Step};

#[derive(Debug)]
pub struct Loop {
    pub header: usize,
    pub outer: Option<usize>,
    /// The registers that matter at the header.
    pub carried: Vec<Reg>,
    /// Whether it holds a compare-and-swap that returns a value.
    pub retries: bool,
    /// And whether that keeps its address, as opposed to going through a table or a list.
    pub retries_in_place: bool,
    /// Whether it may meet the other waves of its workgroup: at a barrier, in the LDS or in a call.
    pub meets_others: bool,
}

/// When the search opened and closed each instruction, and the edges into each.
struct Search {
    opened: Vec<usize>,
    closed: Vec<usize>,
    predecessors: Vec<Vec<usize>>,
}

impl Search {
    fn new(instructions: &[Instruction]) -> Self {
        let count = instructions.len();
        let mut search = Self {
            opened: vec![0; count],
            closed: vec![0; count],
            predecessors: vec![Vec::new(); count],
        };
        let mut clock = 0;
        // Any instruction can be a root: a function's first, or one that only a long branch reaches.
        let mut stack: Vec<(usize, bool)> = (0..count).rev().map(|root| (root, false)).collect();
        while let Some((at, done)) = stack.pop() {
            clock += 1;
            if done {
                search.closed[at] = clock;
            } else if search.opened[at] == 0 {
                search.opened[at] = clock;
                stack.push((at, true));
                let after = instructions[at].falls_through().then_some(at + 1);
                for next in after.into_iter().chain(instructions[at].target()) {
                    search.predecessors[next].push(at);
                    stack.push((next, false));
                }
            }
        }
        search
    }

    /// The instructions that lead straight to `at` and lie under `header`.
    fn before(&self, at: usize, header: usize) -> impl Iterator<Item = usize> {
        let under = self.opened[header]..self.closed[header];
        self.predecessors[at]
            .iter()
            .copied()
            .filter(move |&before| under.contains(&self.opened[before]))
    }
}

/// The loops, inner ones first. Marks each instruction with its own.
pub fn find(instructions: &mut [Instruction]) -> Vec<Loop> {
    let search = Search::new(instructions);
    let mut headers: Vec<usize> = (0..instructions.len())
        .filter(|&at| search.before(at, at).next().is_some())
        .collect();
    headers.sort_unstable_by_key(|&header| std::cmp::Reverse(search.opened[header]));
    let mut loops: Vec<Loop> = Vec::new();
    let mut seen_by = vec![usize::MAX; instructions.len()];
    for (id, header) in headers.into_iter().enumerate() {
        loops.push(Loop {
            header,
            outer: None,
            carried: Vec::new(),
            retries: false,
            retries_in_place: false,
            meets_others: false,
        });
        instructions[header].is_header = true;
        let mut stack = vec![header];
        while let Some(at) = stack.pop() {
            if std::mem::replace(&mut seen_by[at], id) == id {
                continue;
            }
            stack.extend(search.before(at, header));
            let meets = |step: &Step| {
                matches!(step, Step::Jump { .. })
                    || step.memory().is_some_and(|own| own.may_be_lds())
            };
            loops[id].meets_others |=
                instructions[at].is(Issue::Barrier) || instructions[at].steps.iter().any(meets);
            match instructions[at].within {
                Some(inner) => _ = loops[inner].outer.get_or_insert(id),
                None => {
                    instructions[at].within = Some(id);
                    let mut accesses = instructions[at].steps.iter().filter_map(Step::memory);
                    loops[id].retries |= accesses
                        .any(|own| own.is_for(Purpose::CompareAndSwap) && own.result.is_some());
                }
            }
        }
        if loops[id].retries {
            let body = (instructions.iter().zip(&seen_by)).filter(|(_, seen)| **seen == id);
            let steps = Vec::from_iter(body.flat_map(|(own, _)| &own.steps));
            loops[id].retries_in_place = swaps_in_place(&steps);
        }
    }
    loops
}

/// Whether none of some steps changes the address of a compare-and-swap among them.
fn swaps_in_place(steps: &[&Step]) -> bool {
    let accesses = steps.iter().filter_map(|step| step.memory());
    let swaps = accesses.filter(|own| own.is_for(Purpose::CompareAndSwap));
    let addresses = swaps.flat_map(|own| [own.vector.span(), own.scalar.span()]);
    let registers = Vec::from_iter(addresses.flatten().flat_map(Span::registers));
    let mut written = steps.iter().flat_map(|step| step.writes());
    !written.any(|register| registers.contains(&register))
}
