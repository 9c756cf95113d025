//! Turns a wave's operations into the machine's steps, a buffer at a time, and counts them.
//!
//! Consecutive instructions of one pipe become a single step, so events do not grow with the
//! length of a run of arithmetic.

use super::dispatch::Layout;
use super::options::Options;
use super::port::Pipe;
use super::tally::{LOADS, STORES};
use super::work::Work;
use crate::device::Device;
use crate::hardware::issue::matrix_blocks_vector;
use crate::hardware::issue::pairing;
use crate::hardware::shape::{Shape, Shapes};
use crate::units::{Bytes, Cycles};
use crate::work::{Access, AccessKind, Class, MatrixInput, Op, Space, Wait, WaveStream};
use crate::{Error, Result};
use std::rc::Rc;

/// Operations read from a stream at once.
pub(super) const BUFFERED: usize = 32;

#[derive(Clone)]
pub(super) enum Step {
    /// Instructions that take their wave this long on the vector or the scalar pipe, and the clocks of
    /// that in which another wave can use the pipe too.
    Run(Pipe, Cycles, f32),
    Matrix {
        count: u32,
        each: Cycles,
        /// The part of `each` for which the vector pipe is held too.
        hold: f32,
    },
    /// A global access, and the address from which its shape counts.
    Global(Rc<Shape>, u64),
    /// An LDS access that holds the banks for this long, of which conflicts take the second.
    Lds(Cycles, Cycles),
    /// This many scalar loads have just been issued.
    ScalarLoads(u32),
    /// So has one from this address.
    ScalarFetch(u64),
    /// Instructions that need no pipe.
    Pause(Cycles),
    /// The two parts of a device-wide fence.
    Release,
    Acquire,
    Wait(Wait),
    Barrier,
}

/// Where a wave's steps come from.
pub(super) trait Feed {
    /// Appends the steps that the wave gets to at some time, and says whether there may be more.
    fn read(
        &mut self,
        at: Cycles,
        decoder: &mut Decoder<'_>,
        steps: &mut Vec<Step>,
    ) -> Result<bool>;
}

impl Feed for Box<dyn WaveStream + '_> {
    fn read(
        &mut self,
        _: Cycles,
        decoder: &mut Decoder<'_>,
        steps: &mut Vec<Step>,
    ) -> Result<bool> {
        let (before, mut has_more) = (self.effort(), true);
        for _ in 0..BUFFERED {
            // Moving the operation out of its result would stall on the stores that made it.
            let next = self.next();
            let Some(op) = next.as_ref().map_err(Error::clone)? else {
                has_more = false;
                break;
            };
            decoder.decode(op, 1.0, steps)?;
        }
        decoder.stream_steps += self.effort() - before;
        Ok(has_more)
    }
}

/// One wave's place in its program.
#[derive(Default)]
pub(super) struct InstructionBuffer<'a> {
    /// `None` once it has ended.
    pub feed: Option<Box<dyn Feed + 'a>>,
    /// The next step is the last.
    pub steps: Vec<Step>,
}

impl InstructionBuffer<'_> {
    pub fn has_more(&self) -> bool {
        self.feed.is_some()
    }

    /// Reads the next steps, once there are none left.
    pub fn refill(&mut self, at: Cycles, decoder: &mut Decoder<'_>) -> Result<()> {
        if let Some(feed) = &mut self.feed
            && !feed.read(at, decoder, &mut self.steps)?
        {
            self.feed = None;
        }
        self.steps.reverse();
        decoder.check_budget()
    }
}

/// What all waves' feeds share.
pub(super) struct Decoder<'a> {
    device: &'a Device,
    options: Options,
    shapes: Shapes,
    /// Indexed by [`Class`].
    clocks: [Cycles; Class::ALL.len()],
    held: [Cycles; Class::ALL.len()],
    /// The events that have been decoded, and the steps that the streams took to give them.
    pub events: u64,
    pub stream_steps: u64,
    /// What the events stand for.
    pub work: Work,
}

impl<'a> Decoder<'a> {
    pub fn new(device: &'a Device, layout: Layout, options: Options) -> Self {
        Self {
            device,
            options,
            shapes: Shapes::new(device.structure()),
            clocks: device.cycles_by_class(),
            held: device.held_by_class(pairing(layout.waves_per_cu(), device)),
            events: 0,
            stream_steps: 0,
            work: Work::default(),
        }
    }

    pub fn check_budget(&self) -> Result<()> {
        self.options.check_budget(self.events as f64)
    }

    /// Counts an operation of a stream, which need not be an instruction.
    #[inline(always)]
    pub fn count(&mut self, times: f64) {
        self.events += 1;
        self.work.operations += times;
    }

    /// Appends an operation's steps, and counts it `times`.
    #[inline(always)]
    pub fn decode(&mut self, op: &Op<'_>, times: f64, steps: &mut Vec<Step>) -> Result<()> {
        self.count(times);
        match *op {
            Op::Execute {
                class,
                count,
                lanes,
            } => self.execute((class, count, lanes), times, steps),
            Op::Matrix {
                input,
                operations,
                count,
            } => steps.extend(self.matrix((input, operations, count), times)?),
            Op::Access(access) if access.scalar => {
                self.execute((Class::ScalarLoad, 1, 1), times, steps);
                self.work.useful +=
                    Bytes((access.width * access.lanes.count_ones()).into()) * times;
                self.count_blocks(LOADS, 1, times);
                steps.pop();
                let mut blocks = Vec::from_iter(access.active());
                blocks.dedup_by_key(|address| *address / crate::work::BLOCK_BYTES);
                steps.extend(blocks.into_iter().map(Step::ScalarFetch));
            }
            Op::Access(access) => steps.push(self.access(access, times)),
            Op::Wait(wait) => {
                self.work.instructions.waits += times;
                steps.push(Step::Wait(wait));
            }
            Op::Barrier => {
                self.work.instructions.barriers += times;
                steps.push(Step::Barrier);
            }
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn execute(
        &mut self,
        (class, count, lanes): (Class, u32, u32),
        times: f64,
        steps: &mut Vec<Step>,
    ) {
        if count == 0 {
            return;
        }
        let (work, issued) = (&mut self.work, f64::from(count) * times);
        work.instructions.by_class[class as usize] += issued;
        let clocks = self.clocks[class as usize] * f64::from(count);
        let held = self.held[class as usize] * f64::from(count);
        let pipe = match class {
            Class::Release => return steps.extend((0..count).map(|_| Step::Release)),
            Class::Acquire => return steps.extend([Step::Acquire, Step::Pause(clocks)]),
            Class::Branch | Class::Nop => return steps.push(Step::Pause(clocks)),
            Class::Scalar | Class::ScalarLoad => Pipe::Scalar,
            _ => {
                work.lanes += issued * f64::from(lanes);
                work.vector_busy += held * times;
                Pipe::Vector
            }
        };
        let shared = (clocks - held).0 as f32;
        match steps.last_mut() {
            Some(Step::Run(last, run, all)) if *last == pipe => {
                (*run, *all) = (*run + clocks, *all + shared)
            }
            _ => steps.push(Step::Run(pipe, clocks, shared)),
        }
        if class == Class::ScalarLoad {
            steps.push(Step::ScalarLoads(count));
        }
    }

    fn matrix(
        &mut self,
        (input, operations, count): (MatrixInput, u32, u32),
        times: f64,
    ) -> Result<Option<Step>> {
        let (device, work, issued) = (self.device, &mut self.work, f64::from(count) * times);
        let each = Cycles(f64::from(operations) / device.matrix_rate(input)?);
        let hold = match matrix_blocks_vector(input, device) {
            true => each,
            false => device.matrix.hold.min(each),
        };
        work.instructions.matrix += issued;
        work.instructions.matrix_operations[input as usize] += issued * f64::from(operations);
        work.lanes += issued * f64::from(device.arch().wave_size());
        work.matrix_busy += each * issued;
        work.vector_busy += hold * issued;
        let hold = hold.0 as f32;
        Ok((count > 0).then_some(Step::Matrix { count, each, hold }))
    }

    #[inline(always)]
    fn access(&mut self, access: &Access, times: f64) -> Step {
        let (shape, origin) = self.shapes.of(access);
        let Work {
            instructions: issued,
            l1,
            useful,
            ..
        } = &mut self.work;
        if shape.space == Space::Lds {
            let [cycles, conflicts] = [shape.lds.turns, shape.lds.conflicts].map(f64::from);
            issued.lds += times;
            issued.lds_turns += cycles * times;
            issued.lds_conflicts += conflicts * times;
            let each = self.device.lds.bank_busy;
            return Step::Lds(each * cycles, each * conflicts);
        }
        let (blocks, counted) = (shape.blocks.len() as u32, |count: u32| {
            f64::from(count) * times
        });
        let (instructions, lanes, side) = match shape.kind {
            AccessKind::Load => (&mut issued.loads, &mut l1.lane_reads, LOADS),
            AccessKind::Store => {
                l1.write_requests += counted(blocks);
                (&mut issued.stores, &mut l1.lane_writes, STORES)
            }
            AccessKind::Atomic => {
                l1.atomic_requests += counted(blocks);
                (&mut issued.atomics, &mut l1.lane_writes, STORES)
            }
        };
        *instructions += times;
        *lanes += counted(shape.l1.lane_requests);
        l1.cycles += shape.l1.cycles * times;
        l1.conflict_cycles += shape.l1.conflict_cycles * times;
        l1.lookups += counted(shape.l1.lookups);
        l1.partial_writes += counted(shape.l1.partial_writes);
        l1.short_writes += counted(shape.l1.short_writes);
        l1.atomic_repeats += counted(shape.l1.atomic_repeats);
        *useful += Bytes(counted(shape.useful_bytes));
        let step = Step::Global(Rc::clone(shape), origin);
        self.count_blocks(side, blocks, times);
        step
    }

    #[inline(always)]
    fn count_blocks(&mut self, side: usize, blocks: u32, times: f64) {
        self.events += u64::from(blocks);
        self.work.blocks[side] += f64::from(blocks) * times;
    }
}
