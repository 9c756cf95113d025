//! DRAM's rows and banks.
//!
//! A row holds several consecutive interleave blocks of its channel. An access to a row that is not
//! open activates it, which holds its bank for `dram.bank_cost_bytes`. The controller serves reads
//! and writes in bursts of their own, so neither closes the other's rows.
//!
//! Blind spots: the mapping of addresses to rows and banks is not public, and there is no refresh.

use crate::device::{Device, Structure};
use crate::hardware::dram::{bank_of, banks};
use crate::units::Cycles;

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

/// Activations after which the busiest bank is found anew, since it may move as a launch goes on.
const PERIOD: u32 = 4096;

#[derive(Clone, Copy, Default)]
struct OpenRow {
    /// Its number plus 1.
    row: u64,
    /// A bit for each interleave block in which the bus has turned around to read before it writes.
    merged: u64,
}

pub(super) struct Banks {
    structure: Structure,
    /// The addresses from one row of a channel to its next differ in this bit, if there are rows.
    row_bits: Option<u32>,
    stripe_bits: u32,
    skew: bool,
    open_rows: [usize; 2],
    /// For reads and for writes, each channel's open rows. Consecutive rows take them in turn.
    open: [Vec<OpenRow>; 2],
    per_channel: usize,
    free_at: Vec<Cycles>,
    /// The least time between two activations in one bank.
    pub row_cycle: Cycles,
    /// The activations of the present period: of each bank in all channels, and in all.
    loads: Vec<u32>,
    activations: u32,
}

/// What an access finds.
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
        let open_rows = [knob("RR", 8.0) as usize, knob("WR", 64.0) as usize];
        Self {
            row_bits: (row * channels as u64).checked_ilog2(),
            stripe_bits: (u64::from(device.l2.interleave) * channels as u64).ilog2(),
            open_rows,
            skew: knob("SK", 0.0) > 0.0,
            open: open_rows.map(|rows| vec![OpenRow::default(); rows * channels]),
            per_channel,
            free_at: vec![Cycles(0.0); per_channel * channels],
            row_cycle: Cycles(0.0),
            loads: vec![0; per_channel],
            activations: 0,
            structure,
        }
    }

    #[inline(always)]
    fn place(&mut self, channel: usize, row: u64, is_write: bool) -> &mut OpenRow {
        let side = usize::from(is_write);
        let rows = self.open_rows[side];
        &mut self.open[side][channel * rows
            + ((row
                + if self.skew {
                    crate::hash::draw(row >> 20, 1024)
                } else {
                    0
                }) as usize
                & (rows - 1))]
    }

    /// Opens the row of an address, unless it is open.
    #[inline(always)]
    pub fn open(
        &mut self,
        channel: usize,
        address: u64,
        is_write: bool,
        at: Cycles,
    ) -> Option<Activation> {
        let row = (address >> self.row_bits?) + 1;
        let open = self.place(channel, row, is_write);
        if open.row == row {
            return None;
        }
        *open = OpenRow { row, merged: 0 };
        Some(self.activate(channel, address, at))
    }

    fn activate(&mut self, channel: usize, address: u64, at: Cycles) -> Activation {
        let (mut ready, mut in_busiest_bank) = (at, 0);
        if self.per_channel > 1 {
            let bank = bank_of(address, &self.structure);
            let free_at = &mut self.free_at[channel * self.per_channel + bank];
            ready = at.later(*free_at);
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

    /// From when the bank of an address has no activation to make.
    #[inline]
    pub fn free_at(&self, channel: usize, address: u64) -> Cycles {
        self.free_at[channel * self.per_channel + bank_of(address, &self.structure)]
    }

    /// The same for all banks.
    pub fn idle(&self) -> Cycles {
        self.free_at.iter().copied().fold(Cycles(0.0), Cycles::max)
    }

    /// Says whether the bus must turn around for a read-modify-write in an open row. It does so once
    /// for all the sectors of an interleave block.
    pub fn turns_around(&mut self, channel: usize, address: u64) -> bool {
        let Some(row_bits) = self.row_bits else {
            return true;
        };
        let block = 1u64.rotate_left((address >> self.stripe_bits) as u32);
        let open = self.place(channel, (address >> row_bits) + 1, true);
        let merged = open.merged;
        open.merged |= block;
        merged & block == 0
    }
}
