//! The memory that an emulated launch reads and writes.

use crate::kernel::compiled::layout::Region;
use crate::kernel::compiled::program::Bound;
use crate::kernel::compiled::read::Image;
use crate::work::LANES;
use crate::{Error, Result};

/// The most scratch of a lane, as on the card.
const MAX_SCRATCH_BYTES: usize = 1 << 17;

/// What the file's variables hold that the host would have to fill.
#[derive(Clone, Copy, PartialEq)]
pub enum Variables {
    Zeroed,
    /// Touching one is a fault.
    Absent,
}

pub struct Global {
    /// Each with its address, in order.
    allocations: Vec<(u64, Vec<u8>)>,
    /// The one that was found last.
    latest: usize,
}

impl Global {
    pub fn of(program: &Bound, variables: Variables) -> Result<Self> {
        let mut allocations = program.arguments.allocations().map_err(Error::invalid)?;
        allocations.push((Region::DISPATCH.base(), program.dispatch_packet.clone()));
        let of_file = program.code.image.variables(variables == Variables::Zeroed);
        allocations.extend(of_file.map(|(start, bytes)| (Region::IMAGE.base() + start, bytes)));
        allocations.sort_by_key(|own| own.0);
        Ok(Self {
            allocations,
            latest: 0,
        })
    }

    /// `None` unless one allocation holds them all.
    #[inline]
    pub fn bytes(&mut self, address: u64, count: usize) -> Option<&mut [u8]> {
        let holds =
            |(start, bytes): &(u64, Vec<u8>)| address.wrapping_sub(*start) < bytes.len() as u64;
        if !holds(&self.allocations[self.latest]) {
            self.latest = (self.allocations.iter()).rposition(holds)?;
        }
        let (start, bytes) = &mut self.allocations[self.latest];
        bytes[(address - *start) as usize..].get_mut(..count)
    }

    /// One that a scalar load reads, which may be in the file's table of addresses.
    pub fn dword(&mut self, address: u64) -> Option<u32> {
        if let Some(bytes) = self.bytes(address, 4) {
            return Some(u32::from_le_bytes(*bytes.first_chunk()?));
        }
        let entry = Image::table_entry(address.checked_sub(Region::IMAGE.base())? & !7)?;
        Some(((Region::IMAGE.base() + entry) >> (address % 8 * 8)) as u32)
    }

    /// The arguments' arrays, each with its argument's position.
    pub fn into_arrays(self) -> Vec<(usize, Vec<u8>)> {
        let array = |(start, bytes)| Some((Region::of(start).argument()?, bytes));
        self.allocations.into_iter().filter_map(array).collect()
    }
}

/// A wave's private memory, which grows as its stack does.
#[derive(Default)]
pub struct Scratch(Vec<Vec<u8>>);

impl Scratch {
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }

    pub fn bytes(&mut self, lane: usize, offset: usize, count: usize) -> Option<&mut [u8]> {
        self.0.resize(LANES, Vec::new());
        let (own, end) = (&mut self.0[lane], offset + count);
        if own.len() < end && end <= MAX_SCRATCH_BYTES {
            own.resize(end, 0);
        }
        own.get_mut(offset..end)
    }
}
