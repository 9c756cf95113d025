//! Coalesces each instruction's pattern of addresses once.
//!
//! From wave to wave and from iteration to iteration, an instruction's addresses mostly move all
//! together. If they move by whole turns of the tag banks, the cost stays and the blocks move along.

use crate::device::Device;
use crate::hardware::coalesce::{Block, L1Cost, l1_cost, touched_blocks};
use crate::work::{Access, BLOCK_BYTES};
use rustc_hash::FxHashMap;

/// The latest pattern of each instruction.
#[derive(Default)]
pub(super) struct Shapes(FxHashMap<u32, Box<Shape>>);

struct Shape {
    access: Access,
    blocks: Vec<Block>,
    cost: Option<L1Cost>,
}

impl Shapes {
    /// Appends the blocks that an access touches, and gives its cost if that is wanted.
    pub fn coalesce(
        &mut self,
        access: &Access,
        device: &Device,
        blocks: &mut Vec<Block>,
        wants_cost: bool,
    ) -> L1Cost {
        let shape = self.0.entry(access.site).or_insert_with(|| {
            Box::new(Shape {
                access: Access::IDLE,
                blocks: Vec::with_capacity(access.addresses.len()),
                cost: None,
            })
        });
        let shift = shape.shift_to(access, device).unwrap_or_else(|| {
            shape.access.clone_from(access);
            touched_blocks(access, &mut shape.blocks);
            shape.cost = None;
            0
        });
        blocks.extend(shape.blocks.iter().map(|&block| Block {
            address: block.address.wrapping_add(shift),
            ..block
        }));
        match wants_cost {
            true => *shape.cost.get_or_insert_with(|| l1_cost(access, device)),
            false => L1Cost::default(),
        }
    }
}

impl Shape {
    /// How far the pattern has moved, if that is all that has changed.
    fn shift_to(&self, access: &Access, device: &Device) -> Option<u64> {
        let known = &self.access;
        let form = |at: &Access| (at.lanes, at.width, at.kind, at.paired);
        let shift = access.addresses[0].wrapping_sub(known.addresses[0]);
        let turn = u64::from(device.l1.line).max(BLOCK_BYTES) * u64::from(device.l1.tag_banks);
        if form(known) != form(access) || !(shift as i64).unsigned_abs().is_multiple_of(turn) {
            return None;
        }
        let lanes = access.addresses.iter().zip(&known.addresses);
        let strays = lanes.fold(0, |strays, (new, old)| {
            strays | new ^ old.wrapping_add(shift)
        });
        (strays == 0).then_some(shift)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hardware::coalesce::tests::strided;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(4),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_remembered_pattern_gives_what_a_fresh_one_would(
            width in prop::sample::select(vec![1, 4, 8, 12, 16]),
            stride in 0..70_u64,
            tag_banks in 1..6_u32,
            moves in prop::collection::vec((0..12_u64, 4..9_u32, 0..4_u32), 8),
        ) {
            let mut device = Device::shipped("mi210").unwrap();
            device.l1.tag_banks = tag_banks;
            let mut shapes = Shapes::default();
            for (steps, bits, idle) in moves {
                let mut access = strided(width, stride);
                access.addresses = access.addresses.map(|address| address + (steps << bits));
                access.lanes >>= idle / 3;
                let (mut remembered, mut fresh) = (Vec::new(), Vec::new());
                let cost = shapes.coalesce(&access, &device, &mut remembered, true);
                touched_blocks(&access, &mut fresh);
                prop_assert_eq!((cost, remembered), (l1_cost(&access, &device), fresh));
            }
        }
    }
}
