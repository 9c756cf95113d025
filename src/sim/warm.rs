//! What the launch before this one left in the L2.
//!
//! That launch is taken to be the same one. Its workgroups are read from the last backwards, with
//! no timing, and each set keeps the lines that were touched latest.

use super::l2::L2;
use super::setup::Setup;
use crate::Result;
use crate::hardware::shape::Shapes;
use crate::work::Op;

/// The most events read, for each line that the L2 holds.
const EVENTS_PER_LINE: usize = 24;

pub(super) fn preload(l2: &mut L2<'_>, setup: &Setup<'_>) -> Result<()> {
    let lines = L2::lines(setup.device);
    let mut shapes = Shapes::new(setup.device);
    let (mut events, mut useless) = (0, 0);
    for workgroup in (0..setup.workgroups()).rev() {
        let die = setup.layout.die_of(workgroup);
        for wave in 0..setup.layout.waves as u32 {
            let mut stream = setup.program.wave(workgroup, wave);
            while let Some(op) = stream.next()? {
                events += 1;
                if let Op::Access(access) = op {
                    let (shape, origin) = shapes.of(access);
                    events += shape.blocks.len();
                    for block in shape.blocks_at(origin) {
                        useless = if l2.preload(die, block.address) {
                            0
                        } else {
                            useless + 1
                        };
                    }
                }
            }
            // A long run of blocks that add nothing means that the L2 is full, or has all there is.
            if events >= EVENTS_PER_LINE * lines || useless >= lines {
                return Ok(());
            }
            events += 1;
        }
    }
    Ok(())
}
