//! DRAM's rows and banks.
//!
//! A row holds several consecutive interleave blocks of its channel. An access to a row that is not
//! open activates it, which holds its bank for `dram.bank_cost_bytes`. The controller serves reads
//! and writes in bursts of their own, so neither closes the other's rows. Lines that turn dirty together
//! are taken to be written together, as under DRAM-aware write-back (Lee et al., 2010), so the order of
//! the stores decides which write-backs find their row open, and in which order the others take the
//! banks.
//!
//! Blind spots: the mapping of addresses to rows and banks is not public, and there is no refresh.

use crate::device::{Device, Structure};
use crate::hardware::dram::{bank_of, banks};
use crate::sim::mshr::Mshrs;
use crate::units::Cycles;
use std::collections::VecDeque;

/// The rows that a channel keeps open for its reads, and for its writes, and the activations of writes
/// that can wait for their banks before the others are held up. Neither is public: they were tuned on the
/// recorded streams, stencils and transposes.
const OPEN_ROWS: [usize; 2] = [64, 2];
const QUEUE_DEPTH: u32 = 24;
/// Activations after which the busiest bank is found anew, since it may move as a launch goes on.
const PERIOD: u32 = 4096;

#[derive(Clone, Copy, Default)]
struct OpenRow {
    /// Its number plus 1.
    row: u64,
    /// A bit for each interleave block in which the bus has turned around to read before it writes.
    merged: u64,
}

/// What a dirty line will cost beyond its transfer.
#[derive(Clone, Copy, Default)]
pub(in crate::sim) struct Overheads {
    pub activates: bool,
    /// Whether the bus must turn around, if the line needs a read-modify-write. It does so once for
    /// all the sectors of an interleave block.
    pub turns_around: bool,
}

pub(super) struct Banks {
    structure: Structure,
    /// The addresses from one row of a channel to its next differ in this bit, if there are rows.
    row_bits: Option<u32>,
    stripe_bits: u32,
    /// For reads and for writes, each channel's open rows. Consecutive rows take them in turn.
    open: [Vec<OpenRow>; 2],
    /// For each channel, the banks of the activations that its dirty lines will need.
    owed: Vec<VecDeque<usize>>,
    /// For each channel, the activations of writes that wait for their banks.
    queues: Vec<Mshrs>,
    per_channel: usize,
    free_at: Vec<Cycles>,
    /// The least time between two activations in one bank.
    pub row_cycle: Cycles,
    /// The activations of the present period: of each bank in all channels, and in all.
    loads: Vec<u32>,
    activations: u32,
}

pub(super) struct Activation {
    /// When its bank is ready.
    pub ready: Cycles,
    /// If it ends a period: the activations of that period's busiest bank.
    pub in_busiest_bank: u32,
}

impl Banks {
    pub fn new(device: &Device, channels: usize) -> Self {
        let (structure, row) = (device.structure(), device.dram.row.0 as u64);
        let per_channel = banks(&structure);
        Self {
            row_bits: (row * channels as u64).checked_ilog2(),
            stripe_bits: (u64::from(device.l2.interleave) * channels as u64).ilog2(),
            open: OPEN_ROWS.map(|rows| vec![OpenRow::default(); rows * channels]),
            owed: vec![VecDeque::new(); channels],
            queues: vec![Mshrs::new(QUEUE_DEPTH); channels],
            per_channel,
            free_at: vec![Cycles(0.0); per_channel * channels],
            row_cycle: Cycles(0.0),
            loads: vec![0; per_channel],
            activations: 0,
            structure,
        }
    }

    /// The row of an address, if there are rows, and whether it had to be opened.
    #[inline(always)]
    fn open(
        &mut self,
        channel: usize,
        address: u64,
        is_write: bool,
    ) -> Option<(&mut OpenRow, bool)> {
        let (side, row) = (usize::from(is_write), (address >> self.row_bits?) + 1);
        let open = &mut self.open[side][channel * OPEN_ROWS[side] + row as usize % OPEN_ROWS[side]];
        let was_closed = open.row != row;
        if was_closed {
            *open = OpenRow { row, merged: 0 };
        }
        Some((open, was_closed))
    }

    /// The bank that a read must activate, if its row is not open.
    #[inline(always)]
    pub fn note_read(&mut self, channel: usize, address: u64) -> Option<usize> {
        let (_, was_closed) = self.open(channel, address, false)?;
        was_closed.then(|| bank_of(address, &self.structure))
    }

    /// For a line that turns dirty.
    #[inline(always)]
    pub fn note_store(&mut self, channel: usize, address: u64, is_partial: bool) -> Overheads {
        let block = 1u64.rotate_left((address >> self.stripe_bits) as u32);
        let mut overheads = Overheads {
            activates: false,
            turns_around: true,
        };
        if let Some((open, activates)) = self.open(channel, address, true) {
            overheads = Overheads {
                activates,
                turns_around: open.merged & block == 0,
            };
            open.merged |= block * u64::from(is_partial);
        }
        if overheads.activates {
            self.owed[channel].push_back(bank_of(address, &self.structure));
        }
        overheads
    }

    /// The bank that a line must activate as it turns clean, if any.
    #[inline(always)]
    pub fn note_write_back(&mut self, channel: usize, overheads: Overheads) -> Option<usize> {
        (overheads.activates).then(|| self.owed[channel].pop_front())?
    }

    pub fn activate(
        &mut self,
        channel: usize,
        bank: usize,
        is_write: bool,
        at: Cycles,
    ) -> Activation {
        let (mut ready, mut in_busiest_bank) = (at, 0);
        if self.per_channel > 1 {
            let free_at = &mut self.free_at[channel * self.per_channel + bank];
            ready = at.later(*free_at);
            if is_write {
                ready = ready.later(self.queues[channel].has_room_at());
                self.queues[channel].add(1, ready);
            }
            *free_at = ready + self.row_cycle;
            self.loads[bank] += 1;
            self.activations += 1;
            if self.activations.is_multiple_of(PERIOD) {
                in_busiest_bank = self.loads.iter_mut().map(std::mem::take).fold(0, u32::max);
            }
        }
        Activation {
            ready,
            in_busiest_bank,
        }
    }

    /// From when the bank that a channel's writes need next has no activation to make.
    #[inline]
    pub fn free_at(&self, channel: usize) -> Cycles {
        let next = self.owed[channel].front();
        let free_at = next.map(|bank| self.free_at[channel * self.per_channel + bank]);
        self.queues[channel]
            .has_room_at()
            .later(free_at.unwrap_or_default())
    }

    /// The same for all banks.
    pub fn idle(&self) -> Cycles {
        self.free_at.iter().copied().fold(Cycles(0.0), Cycles::max)
    }
}
