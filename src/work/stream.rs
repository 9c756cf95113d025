//! Wave streams: what one wave executes, produced lazily.

use super::{Class, LANES, LaneAddresses, Launch, MatrixInput, Slack};
use crate::Result;
use crate::units::Bytes;
use std::sync::Arc;

/// Buffers lie this many address bits apart, so that none can run into the next.
pub(crate) const BUFFER_BITS: u32 = 52;

/// The buffers from this one on hold what loaded pointers lead to, in allocations of this size.
pub(crate) const FIRST_LOADED_BUFFER: u32 = 2048;
pub(crate) const LOADED_BYTES: u64 = 513 << 21;

const MUCH_SCRATCH: u32 = 256;

/// The address of the first byte of a kernel's `index`th buffer. It is the middle of the
/// buffer's own range, so a negative offset stays in that range.
pub(crate) fn buffer_base(index: u32) -> u64 {
    (u64::from(index) << BUFFER_BITS) + (1 << (BUFFER_BITS - 1))
}

/// What is known of a kernel without running it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct KernelInfo {
    pub launch: Launch,
    /// Whether it is a fault for a wave to end while others wait at a barrier. The hardware just
    /// stops counting that wave.
    pub barriers_need_every_wave: bool,
    /// Whether any of its accesses may be [`Access::retried`].
    pub retries: bool,
    /// Whether its buffers hold real data, so that no workgroup can be told from another without
    /// reading it.
    pub has_contents: bool,
    /// The scratch memory of a work-item, in bytes.
    pub scratch_bytes: u32,
}

impl KernelInfo {
    /// Whether spills make most of its traffic.
    pub fn spills(&self) -> bool {
        self.scratch_bytes >= MUCH_SCRATCH
    }
}

/// A kernel with all its parameters bound: a source of wave streams.
pub(crate) trait Program: Send + Sync {
    fn info(&self) -> &KernelInfo;

    /// The stream of one wave of the workgroup that is dispatched at some place. Asking again gives the
    /// same stream.
    fn stream(&self, wave: (u64, u32), marks_loops: bool) -> Box<dyn WaveStream + '_>;

    /// Where an [`Access::site`] that has been read is written.
    fn source_of(&self, site: u32) -> Option<SiteSource>;

    /// What the kernel calls the array that is this buffer.
    fn array_name(&self, _buffer: u64) -> Option<String> {
        None
    }

    /// What had to be assumed to produce the streams read so far, a sentence each.
    fn assumptions(&self) -> Vec<String>;

    /// Whether those streams look at what other workgroups do during the launch.
    fn may_wait(&self) -> bool {
        false
    }

    /// What else the data could be, if the streams read so far rest on a guess.
    fn guesses(&self) -> Option<Guesses> {
        None
    }

    fn launch(&self) -> &Launch {
        &self.info().launch
    }

    /// A stream whose loops can be sampled.
    fn wave(&self, workgroup: u64, wave: u32) -> Box<dyn WaveStream + '_> {
        self.stream((workgroup, wave), true)
    }

    /// One for a reader that will skip nothing.
    fn whole_wave(&self, workgroup: u64, wave: u32) -> Box<dyn WaveStream + '_> {
        self.stream((workgroup, wave), false)
    }
}

/// A launch on the lightest and on the heaviest data that is plausible.
pub(crate) struct Guesses {
    pub programs: [Result<Arc<dyn Program>>; 2],
    /// What the user can do to settle it, as a clause.
    pub remedy: String,
}

/// What the source says of one memory instruction.
#[derive(Debug, Clone)]
pub(crate) struct SiteSource {
    pub file: String,
    pub line: u64,
    /// Whether its address may need the result of an earlier load.
    pub may_be_dependent: bool,
}

/// A cursor over one wave's instructions.
pub(crate) trait WaveStream {
    /// The next step, or `None` at the instruction that ends the wave.
    fn next(&mut self) -> Result<Option<Op<'_>>>;

    /// Jumps over iterations of a loop. Valid only straight after [`Op::Iteration`], for fewer
    /// iterations than remain: the body that follows is then that of a later iteration.
    fn skip(&mut self, iterations: u64) -> Result<()>;

    /// Jumps over all that remain, this one too. Valid where [`Self::skip`] is.
    fn leave(&mut self) -> Result<()>;

    /// How many iterations, this one included, pass before a guard in the loop turns, as far as that
    /// is easily seen. Valid where [`Self::skip`] is.
    fn steady(&mut self) -> u64;

    /// Whether all iterations are known to make the very same accesses. Valid where [`Self::skip`] is.
    fn repeats_exactly(&self) -> bool {
        false
    }

    /// While this is `Some`, the comparisons that steer the wave are added to it.
    fn slacks(&mut self) -> &mut Option<Vec<Slack>>;

    /// The steps that it has taken to give the stream so far, those behind the scenes included.
    fn effort(&self) -> u64;

    /// Fails, with the line of the open loop, once that is more than a sampled wave may take.
    fn check_effort(&self) -> Result<()> {
        Ok(())
    }
}

/// One step of a wave.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Op<'a> {
    /// `count` instructions of one class, each with `lanes` lanes active.
    Execute {
        class: Class,
        count: u32,
        lanes: u32,
    },
    /// `count` matrix instructions, each of 2 × M × N × K × blocks `operations`.
    Matrix {
        input: MatrixInput,
        operations: u32,
        count: u32,
    },
    Access(&'a Access),
    Wait(Wait),
    Barrier,
    /// Opens a loop. With the next two, a marker and no instruction. A stream may leave a loop
    /// unmarked, at the price of being read in full.
    LoopStart,
    /// Opens an iteration of the innermost open loop; `remaining` counts this one too.
    Iteration {
        remaining: u64,
    },
    LoopEnd,
}

/// An `s_waitcnt`: the wave stalls until at most this many of its requests are outstanding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Wait {
    /// Global loads, stores and atomics, which complete in order.
    pub vector: Option<u8>,
    /// Scalar loads and LDS accesses.
    pub scalar_and_lds: Option<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Global,
    Lds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum AccessKind {
    Load,
    Store,
    Atomic,
}

/// The law that scattered addresses follow, which no sample of them would reveal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Scatter {
    /// How many places an address can fall on.
    pub slots: u64,
    /// The distance from one place to the next.
    pub spacing: Bytes,
    /// Every place is visited once before any is visited again, as in a pointer chase.
    /// Otherwise each is drawn afresh.
    pub cyclic: bool,
}

/// One memory instruction whose addresses are known.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Access {
    /// Which instruction of the kernel this is: the same in every wave and iteration.
    pub site: u32,
    pub space: Space,
    pub kind: AccessKind,
    /// Bytes per lane, from 1 to 16.
    pub width: u32,
    /// A bit for each active lane.
    pub lanes: u64,
    /// Byte addresses: near a [`buffer_base`], or from 0 in the LDS. Inactive lanes' mean nothing.
    pub addresses: LaneAddresses,
    pub non_temporal: bool,
    /// Whether it is a load that must see other compute units' stores, and so passes the L1 by.
    pub coherent: bool,
    /// Whether it goes to the wave's scratch memory, as spilled registers do.
    pub scratch: bool,
    /// In the LDS: each lane has a second address, the same distance from its first.
    pub paired: bool,
    /// Whether it is a scalar load, which goes past the address unit to the scalar cache.
    pub scalar: bool,
    /// Whether it is a compare-and-swap that is repeated until it succeeds.
    pub retried: bool,
    /// Whether it is an atomic that adds floating-point numbers of up to 32 bits.
    pub float_sum: bool,
    pub scatter: Option<Scatter>,
}

impl Access {
    /// A global load of 4 bytes with no lane active, for a stream to fill in.
    pub const IDLE: Self = Self {
        site: 0,
        space: Space::Global,
        kind: AccessKind::Load,
        width: 4,
        lanes: 0,
        addresses: LaneAddresses::Strided { first: 0, step: 0 },
        non_temporal: false,
        coherent: false,
        scratch: false,
        paired: false,
        scalar: false,
        retried: false,
        float_sum: false,
        scatter: None,
    };

    /// Whether any lane's address is no multiple of its width, rounded up to a power of two.
    pub fn is_unaligned(&self) -> bool {
        let bits = self.active().fold(0, |bits, address| bits | address);
        !bits.is_multiple_of(self.width.next_power_of_two().into())
    }

    /// The addresses of the active lanes, in lane order.
    pub fn active(&self) -> impl Iterator<Item = u64> + '_ {
        let lanes = (0..LANES).filter(|lane| self.lanes >> lane & 1 == 1);
        lanes.map(|lane| self.addresses.at(lane))
    }
}
