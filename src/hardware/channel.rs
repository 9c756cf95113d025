//! Which channels of the L2 and of memory serve an address, and which sets can hold it.
//!
//! Memory is dealt to the channels in blocks of `l2.interleave_bytes`. The `xor` hash folds
//! address bits 16, 21 and 30 and up into the block number, so that power-of-two strides spread.
//! With several XCDs each has channels of its own, and this gives the channel within an XCD.
//! Memory has `dram.channels` of its own, among which `dram.hash` picks.
//!
//! Blind spots: this is the hash that AMD published for the MI200's memory channels, and it is
//! taken to hold for the L2 and for the other cards. Physical addresses are taken to follow
//! virtual ones.

use crate::device::{ChannelHash, Structure};
use crate::statistics::modulo;
use std::sync::Arc;

/// The address bits from which the `xor` hash folds in.
const FOLDS: [u32; 3] = [16, 21, 30];

/// The most that [`set_run_bits`] gives.
pub(crate) const MOST_RUN_BITS: u32 = 2;

/// The channels that one compute unit can reach.
pub(crate) fn channels_per_xcd(device: &Structure) -> u32 {
    match device.chip.dies {
        1 => device.l2.channels,
        xcds => (device.l2.channels / xcds).max(1),
    }
}

/// Lines that differ only in this many low bits lie in consecutive sets of a channel. Physical pages
/// scatter the higher bits but not these, so a stride that fixes them leaves sets unused.
pub(crate) fn set_run_bits(line_bits: u32, device: &Structure) -> u32 {
    (device.l2.interleave.ilog2().saturating_sub(line_bits)).min(MOST_RUN_BITS)
}

/// Memory's channels, unless they are those of the L2.
pub(crate) fn memory_channels(device: &Structure) -> Option<u32> {
    let of_l2 = device.l2.channels;
    match (&device.dram.hash, device.dram.channels) {
        (ChannelHash::None, 0) => None,
        (ChannelHash::None, own) if own == of_l2 && device.chip.dies == 1 => None,
        (ChannelHash::Xor, 0) => Some(of_l2),
        (ChannelHash::Masks(masks), 0) => Some(1 << masks.len()),
        (_, own) => Some(own),
    }
}

/// Deals addresses to some channels.
pub(crate) struct ChannelMap {
    channels: u64,
    block_bits: u32,
    /// The bits that each of [`FOLDS`] changes.
    folded: [u64; FOLDS.len()],
    masks: Option<Arc<[u64]>>,
}

impl ChannelMap {
    /// To the [`channels_per_die`].
    pub fn of_l2(device: &Structure) -> Self {
        Self::new(&device.l2.hash, channels_per_xcd(device), device)
    }

    /// To the [`memory_channels`].
    pub fn of_memory(device: &Structure) -> Option<Self> {
        let channels = memory_channels(device)?;
        let hash = match &device.dram.hash {
            ChannelHash::None => &device.l2.hash,
            own => own,
        };
        // Masks pick among a power of two of channels, so any other number of them is dealt to by XOR.
        let fits = !matches!(hash, ChannelHash::Masks(masks) if 1 << masks.len() != channels);
        Some(Self::new(
            if fits { hash } else { &ChannelHash::Xor },
            channels,
            device,
        ))
    }

    /// To the L2's channels, as if they had no hash.
    pub fn unhashed(device: &Structure) -> Self {
        Self::new(&ChannelHash::None, channels_per_xcd(device), device)
    }

    fn new(hash: &ChannelHash, channels: u32, device: &Structure) -> Self {
        let block_bits = device.l2.interleave.trailing_zeros();
        let width = channels.next_power_of_two().trailing_zeros();
        // Only bits above the channel number's own may be folded in, or some would cancel.
        let is_folded = |bit| *hash == ChannelHash::Xor && bit >= block_bits + width;
        Self {
            channels: channels.into(),
            block_bits,
            folded: FOLDS.map(|bit| if is_folded(bit) { (1 << width) - 1 } else { 0 }),
            masks: match hash {
                ChannelHash::Masks(masks) => Some(masks.clone()),
                ChannelHash::None | ChannelHash::Xor => None,
            },
        }
    }

    #[inline]
    pub fn channel(&self, address: u64) -> usize {
        let mixed = match &self.masks {
            None => (FOLDS.into_iter().zip(self.folded))
                .fold(address >> self.block_bits, |mixed, (bit, folded)| {
                    mixed ^ ((address >> bit) & folded)
                }),
            Some(masks) => (masks.iter().rev()).fold(0, |number, mask| {
                number << 1 | u64::from((address & mask).count_ones() & 1)
            }),
        };
        modulo(mixed, self.channels) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Device;
    use std::collections::BTreeSet;

    fn channels_used(settings: &[(&str, &str)], stride: u64) -> usize {
        let mut device = Device::shipped("mi210").unwrap();
        for (key, value) in settings {
            device.set(key, value).unwrap();
        }
        let channels =
            (0..4096).map(|step| ChannelMap::of_l2(&device.structure()).channel(step * stride));
        channels.collect::<BTreeSet<_>>().len()
    }

    #[test]
    fn the_hash_spreads_a_stride_that_would_hit_one_channel() {
        assert_eq!(channels_used(&[("l2.hash", "none")], 8192), 1);
        assert_eq!(channels_used(&[], 8192), 32);
        assert_eq!(channels_used(&[("l2.hash", "0x2000:0x4000")], 8192), 4);
    }

    #[test]
    fn the_mi300_has_memory_channels_of_its_own() {
        let device = Device::shipped("mi300x").unwrap().structure();
        let channel = |address| ChannelMap::of_memory(&device).unwrap().channel(address);
        let stream = BTreeSet::from_iter((0..128).map(|piece| channel(piece * 256)));
        assert_eq!(stream.len(), 128);
        // Bit 12 is a term of a channel bit and of an I/O XCD's, and bit 15 cancels the first.
        assert_eq!(
            [1 << 12, 1 << 12 | 1 << 15].map(channel),
            [0b10_0001, 0b10_0000]
        );
    }

    #[test]
    fn a_stream_reaches_every_channel_of_any_count() {
        for channels in [1, 7, 24, 48, 512] {
            let count = channels.to_string();
            assert_eq!(channels_used(&[("l2.channels", &count)], 256), channels);
        }
    }
}
