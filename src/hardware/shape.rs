//! What an access costs, worked out once for all accesses that differ only by whole lines.

use super::atomics;
use super::coalesce::{Block, L1Cost, l1_cost, l1_line_bytes, touched_blocks};
use super::lds::{LdsCost, lds_cost};
use crate::device::Structure;
use crate::hash::draw;
use crate::work::{Access, AccessKind, BLOCK_BYTES, Space};
use std::ops::Range;
use std::rc::Rc;

/// How many shapes are remembered.
const REMEMBERED: u64 = 1024;

/// An access, with its addresses counted from the start of the first active lane's line.
pub(crate) struct Shape {
    pub kind: AccessKind,
    pub space: Space,
    width: u32,
    paired: bool,
    float_sum: bool,
    pub scalar: bool,
    pub non_temporal: bool,
    pub coherent: bool,
    lanes: u64,
    /// Up to the last active lane; 0 for the inactive ones.
    offsets: Vec<u64>,
    /// The first offset and the steps, if the access stated its addresses so.
    stride: Option<(u64, [u64; 3])>,
    pub blocks: Vec<Block>,
    /// For an atomic, the turns that each of those takes on its line.
    pub line_turns: Vec<u8>,
    /// Whether it is a store that fills some sector in part.
    pub has_partial_sectors: bool,
    /// The offsets that those cover, if they leave no gap.
    pub unbroken: Option<Range<u64>>,
    /// Bytes that the work-items load or store.
    pub useful_bytes: u32,
    pub l1: L1Cost,
    pub lds: LdsCost,
}

impl Shape {
    #[cold]
    fn new(access: &Access, origin: u64, device: &Structure) -> Self {
        let mut blocks = Vec::new();
        let (l1, lds) = match access.space {
            Space::Global => {
                touched_blocks(access, &mut blocks);
                (l1_cost(access, &blocks, device), LdsCost::default())
            }
            Space::Lds => (L1Cost::default(), lds_cost(access, device)),
        };
        let mut line_turns = Vec::new();
        if (access.space, access.kind) == (Space::Global, AccessKind::Atomic) {
            let requests = atomics::requests(access);
            line_turns.extend(blocks.iter().map(|block| {
                let own = requests.binary_search_by_key(&block.address, |own| own.address);
                own.map_or(1, |own| requests[own].line_turns as u8)
            }));
        }
        for block in &mut blocks {
            block.address = block.address.wrapping_sub(origin);
        }
        let unbroken = blocks.first().zip(blocks.last()).and_then(|(first, last)| {
            let span = first.address..last.address.checked_add(BLOCK_BYTES)?;
            (span.end.checked_sub(span.start)? == blocks.len() as u64 * BLOCK_BYTES).then_some(span)
        });
        Self {
            kind: access.kind,
            space: access.space,
            width: access.width,
            paired: access.paired,
            float_sum: access.float_sum,
            scalar: access.scalar,
            non_temporal: access.non_temporal,
            coherent: access.coherent,
            lanes: access.lanes,
            offsets: offsets(access, origin).collect(),
            stride: stride(access, origin),
            line_turns,
            has_partial_sectors: access.kind == AccessKind::Store
                && blocks.iter().any(|block| block.partial_sectors() > 0),
            blocks,
            unbroken,
            useful_bytes: access.width * access.lanes.count_ones(),
            l1,
            lds,
        }
    }

    fn fits(&self, access: &Access, origin: u64) -> bool {
        let same = (self.kind, self.space, self.width, self.lanes)
            == (access.kind, access.space, access.width, access.lanes);
        let flags = [
            self.paired,
            self.float_sum,
            self.scalar,
            self.non_temporal,
            self.coherent,
        ];
        if !same
            || flags
                != [
                    access.paired,
                    access.float_sum,
                    access.scalar,
                    access.non_temporal,
                    access.coherent,
                ]
        {
            return false;
        }
        self.stride.is_some() && self.stride == stride(access, origin)
            || self.has_offsets(access, origin)
    }

    fn has_offsets(&self, access: &Access, origin: u64) -> bool {
        if access.lanes & access.lanes.wrapping_add(1) != 0 {
            return offsets(access, origin).eq(self.offsets.iter().copied());
        }
        // With no gap among the lanes there is nothing to mask, and this loop vectorises.
        let addresses = access.addresses.all();
        let pairs = self.offsets.iter().zip(addresses.iter());
        pairs.fold(0, |differ, (offset, address)| {
            differ | (offset.wrapping_add(origin) ^ address)
        }) == 0
    }

    /// The blocks of the access whose line starts at `origin`, in address order.
    pub fn blocks_at(&self, origin: u64) -> impl Iterator<Item = Block> {
        self.blocks.iter().map(move |block| Block {
            address: block.address.wrapping_add(origin),
            ..*block
        })
    }
}

fn offsets(access: &Access, origin: u64) -> impl Iterator<Item = u64> {
    let used = (u64::BITS - access.lanes.leading_zeros()) as usize;
    (0..used).map(move |lane| {
        access.addresses.at(lane).wrapping_sub(origin) * (access.lanes >> lane & 1)
    })
}

fn stride(access: &Access, origin: u64) -> Option<(u64, [u64; 3])> {
    let steps = access.addresses.steps()?;
    Some((access.addresses.at(0).wrapping_sub(origin), steps))
}

/// The shapes seen lately.
pub(crate) struct Shapes {
    device: Structure,
    /// Moving an access by a multiple of this changes none of its costs.
    period: u64,
    known: Vec<Option<Rc<Shape>>>,
}

impl Shapes {
    pub fn new(device: Structure) -> Self {
        Self {
            period: l1_line_bytes(&device),
            device,
            known: vec![None; REMEMBERED as usize],
        }
    }

    /// The shape of an access, and the address from which it counts.
    #[inline]
    pub fn of(&mut self, access: &Access) -> (&Rc<Shape>, u64) {
        let ends = access.lanes.checked_ilog2().map_or([0, 0], |last| {
            [access.lanes.trailing_zeros(), last].map(|lane| access.addresses.at(lane as usize))
        });
        let origin = ends[0] & !(self.period - 1);
        let form = u64::from(access.width) << 2 | access.kind as u64;
        let key = (ends[1].wrapping_sub(origin) << 16 ^ (ends[0] - origin) << 7 ^ form)
            .wrapping_add(access.lanes.rotate_left(40));
        let known = &mut self.known[draw(key, REMEMBERED) as usize];
        known.take_if(|shape| !shape.fits(access, origin));
        let shape = known.get_or_insert_with(|| Rc::new(Shape::new(access, origin, &self.device)));
        (shape, origin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Device;
    use crate::hardware::coalesce::tests::strided;
    use crate::work::LaneAddresses;

    #[test]
    fn a_remembered_shape_costs_what_the_access_itself_does() {
        let mut device = Device::shipped("mi210").unwrap().structure();
        device.l1.tag_banks = 3;
        let (mut shapes, mut blocks) = (Shapes::new(device.clone()), Vec::new());
        for case in 0..3000 {
            let pick = |salt: u64, count: u64| draw(case * 8 + salt, count);
            let mut access = strided([1, 4, 8, 12, 16][pick(0, 5) as usize], pick(1, 6));
            access.lanes = [u64::MAX, 0xffff, 0xf0f0 << 20][pick(2, 3) as usize];
            access.space = [Space::Global, Space::Lds][pick(3, 2) as usize];
            let (first, step) = (8 * pick(5, 1000), access.addresses.at(1));
            access.addresses = LaneAddresses::Strided { first, step };
            if pick(6, 2) == 1 {
                access.addresses.all_mut()[25] += 64 * pick(4, 2);
            }
            let (shape, origin) = shapes.of(&access);
            if access.space == Space::Lds {
                assert_eq!(shape.lds, lds_cost(&access, &device));
            } else {
                touched_blocks(&access, &mut blocks);
                assert_eq!(shape.l1, l1_cost(&access, &blocks, &device));
                assert_eq!(shape.blocks_at(origin).collect::<Vec<_>>(), blocks);
            }
        }
    }
}
