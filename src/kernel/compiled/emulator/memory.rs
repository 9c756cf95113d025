//! The memory that an emulated launch reads and writes.

use crate::kernel::compiled::allocation::{Allocation, Contents, Mapping};
use crate::kernel::compiled::layout::Region;
use crate::kernel::compiled::program::Bound;
use crate::work::LANES;
use crate::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use vm_memory::VolatileSlice;

/// The most scratch of a lane, as on the card.
const MAX_SCRATCH_BYTES: u64 = 1 << 17;
/// The allocations that a thread remembers.
const RECENT: usize = 8;

/// What the file's variables hold that the host would have to fill.
#[derive(Clone, Copy, PartialEq)]
pub enum Variables {
    Zeroed,
    /// Touching one is a fault.
    Absent,
}

impl Bound {
    /// A copy of all that the launch is given, for it to run on.
    pub(super) fn own_memory(&self, variables: Variables) -> Result<Vec<Allocation>> {
        let holding = |(address, bytes): (u64, Vec<u8>)| {
            Ok(Allocation {
                address,
                bytes: bytes.len() as u64,
                id: address,
                contents: Contents::Mapped(Mapping::holding(&bytes)?, 0),
            })
        };
        let arrays = self.arguments.arrays().map_err(Error::invalid)?;
        let mut all: Vec<_> = arrays.into_iter().map(holding).collect::<Result<_>>()?;
        let captured = self.placement().map(|own| &own.snapshot.allocations[..]);
        let mut views = FxHashMap::default();
        for own in captured.unwrap_or_default() {
            all.push(private(own, &mut views)?);
        }
        // A program's variables take the place of the file's.
        let (image, captured) = (&self.code.image, captured.unwrap_or_default());
        for (start, bytes) in image.variables(variables == Variables::Zeroed) {
            let whole = holding((image.base + start, bytes))?;
            all.extend(around(&whole, captured));
        }
        all.sort_by_key(|own| own.address);
        Ok(all)
    }

    /// The arguments' arrays, each with its argument's position.
    pub(super) fn arrays_in(&self, memory: &[Allocation]) -> Vec<(usize, Vec<u8>)> {
        let array = |own: &Allocation| {
            let Contents::Mapped(mapping, start) = &own.contents else {
                return None;
            };
            let position = Region::of(own.address).argument()?;
            Some((position, mapping.read(*start, own.bytes)))
        };
        memory.iter().filter_map(array).collect()
    }
}

/// What is not known becomes zeros. Allocations that share a mapping share its copy too.
fn private(own: &Allocation, views: &mut FxHashMap<usize, Arc<Mapping>>) -> Result<Allocation> {
    let contents = match &own.contents {
        Contents::Unknown => Contents::Mapped(Mapping::zeroed(own.bytes)?, 0),
        Contents::Array(array) => {
            Contents::Mapped(Mapping::holding(&array.bytes().unwrap_or_default())?, 0)
        }
        Contents::Mapped(mapping, start) => {
            let key = Arc::as_ptr(mapping).addr();
            let view = views.remove(&key).map_or_else(|| mapping.private(), Ok)?;
            views.insert(key, view.clone());
            Contents::Mapped(view, *start)
        }
    };
    Ok(Allocation { contents, ..*own })
}

/// The parts of a mapped allocation that lie in none of some others, which are in order of address.
pub fn around(whole: &Allocation, others: &[Allocation]) -> Vec<Allocation> {
    let Contents::Mapped(mapping, offset) = &whole.contents else {
        return Vec::new();
    };
    let (mut parts, mut start, end) = (Vec::new(), whole.address, whole.address + whole.bytes);
    let taken = others
        .iter()
        .map(|own| (own.address, own.address + own.bytes));
    for (from, to) in taken.chain([(end, end)]) {
        if start < from.min(end) {
            parts.push(Allocation {
                address: start,
                bytes: from.min(end) - start,
                id: whole.id,
                contents: Contents::Mapped(mapping.clone(), offset + start - whole.address),
            });
        }
        start = start.max(to);
    }
    parts
}

/// Bytes from an address on.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub start: u64,
    pub bytes: VolatileSlice<'a>,
}

impl Window<'_> {
    #[inline]
    pub fn holds(&self, address: u64, count: u32) -> bool {
        let offset = address.wrapping_sub(self.start);
        offset < self.bytes.len() as u64 && offset + u64::from(count) <= self.bytes.len() as u64
    }
}

/// One thread's way into global memory.
pub struct Global<'a> {
    /// Each in order of address.
    lists: [&'a [Allocation]; 2],
    /// Each with whether it has been written.
    recent: Vec<(Window<'a>, bool)>,
    oldest: usize,
    pub written: FxHashSet<u64>,
}

impl<'a> Global<'a> {
    pub fn new(lists: [&'a [Allocation]; 2]) -> Self {
        Self {
            lists,
            recent: Vec::with_capacity(RECENT),
            oldest: 0,
            written: FxHashSet::default(),
        }
    }

    /// The allocation that holds an address.
    #[inline]
    pub fn window(&mut self, address: u64, will_write: bool) -> Option<Window<'a>> {
        let known = self.recent.iter().position(|own| own.0.holds(address, 1));
        let place = known.or_else(|| self.look_up(address))?;
        let (window, is_written) = &mut self.recent[place];
        if will_write && !*is_written {
            *is_written = true;
            self.written.insert(window.start);
        }
        Some(*window)
    }

    fn look_up(&mut self, address: u64) -> Option<usize> {
        let found =
            (self.lists.into_iter()).find_map(|all| Some(&all[Allocation::find(all, address)?]))?;
        let window = Window {
            start: found.address,
            bytes: found.slice()?,
        };
        if self.recent.len() < RECENT {
            self.recent.push((window, false));
            return Some(self.recent.len() - 1);
        }
        self.oldest = (self.oldest + 1) % RECENT;
        self.recent[self.oldest] = (window, false);
        Some(self.oldest)
    }
}

/// A wave's private memory, which grows as its stack does.
#[derive(Default, Hash)]
pub struct Scratch {
    /// One lane's after another.
    bytes: Vec<u8>,
}

impl Scratch {
    pub fn clear(&mut self) {
        self.bytes.fill(0);
    }

    /// All of it and the bytes of each lane, which are at least `wanted`, unless that is too much.
    pub fn with(&mut self, wanted: u64) -> Option<(&mut [u8], u64)> {
        let each = self.bytes.len() / LANES;
        if wanted > each as u64 {
            let larger =
                (wanted <= MAX_SCRATCH_BYTES).then(|| wanted.next_power_of_two())? as usize;
            let mut grown = vec![0; larger * LANES];
            for (own, old) in grown.chunks_mut(larger).zip(self.bytes.chunks(each.max(1))) {
                own[..each].copy_from_slice(old);
            }
            self.bytes = grown;
        }
        let each = (self.bytes.len() / LANES) as u64;
        Some((&mut self.bytes, each))
    }
}
