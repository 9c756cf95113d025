//! Instruction fetch: turns a wave's stream into steps, a buffer at a time, and counts them.
//!
//! Consecutive instructions of one pipe become a single step, so events do not grow with the
//! length of a run of arithmetic.

use super::loop_cut::{LoopCut, OpenLoops};
use super::port::Pipe;
use super::setup::Setup;
use super::tally::Tally;
use crate::device::Device;
use crate::hardware::issue::matrix_blocks_vector;
use crate::hardware::shape::{Shape, Shapes};
use crate::units::{Bytes, Cycles};
use crate::work::{Access, AccessKind, Class, MatrixInput, Op, Space, Wait, WaveStream};
use crate::{Error, Result};
use std::rc::Rc;

/// Operations read from a stream at once.
const BUFFERED: usize = 32;

pub(super) enum Step {
    /// Instructions that hold the vector or the scalar pipe for this long.
    Run(Pipe, Cycles),
    Matrix {
        count: u32,
        each: Cycles,
        /// The part of `each` for which the vector pipe is held too.
        hold: f32,
    },
    /// A global access, the address from which its shape counts, and the executions that it stands for.
    Global(Rc<Shape>, u64, f32),
    /// An LDS access that holds the banks for this long, of which conflicts take the second.
    Lds(Cycles, Cycles),
    /// This many scalar loads have just been issued.
    ScalarLoads(u32),
    /// So has one from this address.
    ScalarFetch(u64),
    /// Instructions that need no pipe.
    Pause(Cycles),
    Wait(Wait),
    Barrier,
}

/// One wave's place in its stream.
#[derive(Default)]
pub(super) struct InstructionBuffer<'a> {
    /// `None` once it has ended.
    stream: Option<Box<dyn WaveStream + 'a>>,
    loops: OpenLoops,
    /// The next step is the last.
    pub steps: Vec<Step>,
}

impl<'a> InstructionBuffer<'a> {
    pub fn open(&mut self, stream: Box<dyn WaveStream + 'a>) {
        self.stream = Some(stream);
        self.loops.clear();
    }

    pub fn has_more(&self) -> bool {
        self.stream.is_some()
    }
}

/// What all waves' buffers share.
pub(super) struct Decoder<'a> {
    setup: &'a Setup<'a>,
    device: &'a Device,
    cut: LoopCut,
    shapes: Shapes,
    /// Indexed by [`Class`].
    clocks: [Cycles; Class::ALL.len()],
    /// Events decoded so far.
    pub events: u64,
    /// The steps that the streams took to give them, those of skipped iterations included.
    pub effort: u64,
}

impl<'a> Decoder<'a> {
    pub fn new(setup: &'a Setup<'a>, cut: LoopCut) -> Self {
        let device = setup.device;
        Self {
            setup,
            device,
            cut,
            shapes: Shapes::new(device.structure()),
            clocks: device.cycles_by_class(),
            events: 0,
            effort: 0,
        }
    }

    /// Reads the next steps into a buffer that has none left.
    pub fn refill(&mut self, buffer: &mut InstructionBuffer<'_>, tally: &mut Tally) -> Result<()> {
        let Some(stream) = &mut buffer.stream else {
            return Ok(());
        };
        let (steps, before) = (&mut buffer.steps, self.events);
        let (effort, mut has_ended) = (stream.effort(), false);
        for _ in 0..BUFFERED {
            // Moving the operation out of its result would stall on the stores that made it.
            let next = stream.next();
            let Some(op) = next.as_ref().map_err(Error::clone)? else {
                has_ended = true;
                break;
            };
            self.events += 1;
            match *op {
                Op::Execute {
                    class,
                    count,
                    lanes,
                } => self.execute(class, count, lanes, steps, tally),
                Op::Matrix {
                    input,
                    operations,
                    count,
                } => steps.extend(self.matrix(input, operations, count, tally)?),
                Op::Access(access) if access.scalar => {
                    self.execute(Class::ScalarLoad, 1, 1, steps, tally);
                    tally.useful += Bytes(access.width.into());
                    steps.pop();
                    steps.extend(access.active().map(Step::ScalarFetch));
                }
                Op::Access(access) => steps.push(self.access(access, &buffer.loops, tally)),
                Op::Wait(wait) => {
                    tally.instructions.waits += 1.0;
                    steps.push(Step::Wait(wait));
                }
                Op::Barrier => {
                    tally.instructions.barriers += 1.0;
                    steps.push(Step::Barrier);
                }
                Op::LoopStart => buffer.loops.open(),
                Op::Iteration { remaining } => {
                    (buffer.loops).iterate(&mut **stream, remaining, self.cut)?
                }
                Op::LoopEnd => buffer.loops.close(),
            }
        }
        self.effort += stream.effort().saturating_sub(effort);
        if has_ended {
            buffer.stream = None;
        }
        steps.reverse();
        tally.events += (self.events - before) as f64;
        self.setup.check_budget(self.events as f64)
    }

    #[inline(always)]
    fn execute(
        &self,
        class: Class,
        count: u32,
        lanes: u32,
        steps: &mut Vec<Step>,
        tally: &mut Tally,
    ) {
        if count == 0 {
            return;
        }
        tally.instructions.by_class[class as usize] += f64::from(count);
        let clocks = self.clocks[class as usize] * f64::from(count);
        let pipe = match class {
            Class::Branch | Class::Nop => return steps.push(Step::Pause(clocks)),
            Class::Scalar | Class::ScalarLoad => Pipe::Scalar,
            _ => {
                tally.lanes += f64::from(count) * f64::from(lanes);
                Pipe::Vector
            }
        };
        match steps.last_mut() {
            Some(Step::Run(last, run)) if *last == pipe => *run += clocks,
            _ => steps.push(Step::Run(pipe, clocks)),
        }
        if class == Class::ScalarLoad {
            steps.push(Step::ScalarLoads(count));
        }
    }

    fn matrix(
        &self,
        input: MatrixInput,
        operations: u32,
        count: u32,
        tally: &mut Tally,
    ) -> Result<Option<Step>> {
        let (device, issued) = (self.device, f64::from(count));
        let each = Cycles(f64::from(operations) / device.matrix_rate(input)?);
        let hold = match matrix_blocks_vector(input, device) {
            true => each,
            false => device.matrix.hold.min(each),
        };
        tally.instructions.matrix += issued;
        tally.instructions.matrix_operations[input as usize] += issued * f64::from(operations);
        tally.lanes += issued * f64::from(device.arch().wave_size());
        let hold = hold.0 as f32;
        Ok((count > 0).then_some(Step::Matrix { count, each, hold }))
    }

    fn access(&mut self, access: &Access, loops: &OpenLoops, tally: &mut Tally) -> Step {
        let (shape, origin) = self.shapes.of(access);
        let issued = &mut tally.instructions;
        if shape.space == Space::Lds {
            let [turns, conflicts] = [shape.lds.turns, shape.lds.conflicts].map(f64::from);
            issued.lds += 1.0;
            issued.lds_turns += turns;
            issued.lds_conflicts += conflicts;
            let turn = self.device.lds.bank_busy;
            return Step::Lds(turn * turns, turn * conflicts);
        }
        let (instructions, lanes) = match shape.kind {
            AccessKind::Load => (&mut issued.loads, &mut tally.l1.lane_reads),
            AccessKind::Store => (&mut issued.stores, &mut tally.l1.lane_writes),
            AccessKind::Atomic => (&mut issued.atomics, &mut tally.l1.lane_writes),
        };
        *instructions += 1.0;
        *lanes += f64::from(shape.l1.lane_requests);
        tally.l1.cycles += shape.l1.cycles;
        tally.l1.conflict_cycles += shape.l1.conflict_cycles;
        tally.l1.lookups += f64::from(shape.l1.lookups);
        tally.l1.partial_writes += f64::from(shape.l1.partial_writes);
        tally.l1.atomic_repeats += f64::from(shape.l1.atomic_repeats);
        tally.useful += Bytes(shape.useful_bytes.into());
        self.events += shape.blocks.len() as u64;
        Step::Global(Rc::clone(shape), origin, loops.weight())
    }
}
