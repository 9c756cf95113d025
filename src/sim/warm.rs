//! What the launch before this one left in the L2.
//!
//! That launch is taken to be the same one. Its workgroups are read from the last backwards, with
//! no timing, and each set keeps the lines that were touched latest. Where that would take too long,
//! the launch's footprint gives the share of the sets that still hold their lines. The dies' L2s are
//! not coherent, so each dispatch finds them empty.

use super::l2::L2;
use super::loop_cut::LoopCut;
use super::options::STEPS_PER_EVENT;
use super::setup::Setup;
use crate::Result;
use crate::hardware::shape::Shapes;
use crate::work::{LaunchKind, Op, WaveStream};

/// The most events read, for each line that the L2 holds and in all.
const EVENTS_PER_LINE: usize = 24;
const EVENTS: usize = 4_000_000;
/// Unless the L2 keeps this share of a launch's lines, cut loops would find too many of theirs.
const MOSTLY: f64 = 0.5;

pub(super) fn prepare(l2: &mut L2<'_>, setup: &Setup<'_>, cut: LoopCut) -> Result<()> {
    let is_warm = setup.kind != LaunchKind::Cold && setup.layout.dies == 1;
    let is_misled = cut != LoopCut::NONE && setup.expected.retained < MOSTLY;
    if is_warm && (is_misled || !preload(l2, setup)?) {
        l2.retained = setup.expected.retained;
    }
    Ok(())
}

/// Says whether it read the whole launch.
fn preload(l2: &mut L2<'_>, setup: &Setup<'_>) -> Result<bool> {
    let lines = L2::lines(setup.device);
    let most = EVENTS.min(EVENTS_PER_LINE * lines);
    let mut shapes = Shapes::new(setup.device);
    let hidden = |stream: &dyn WaveStream| (stream.effort() / STEPS_PER_EVENT) as usize;
    let (mut events, mut useless) = (0, 0);
    for workgroup in (0..setup.workgroups()).rev() {
        for wave in 0..setup.layout.waves as u32 {
            let mut stream = setup.program.wave(workgroup, wave);
            events += 1;
            while events + hidden(&*stream) < most
                && let Some(op) = stream.next()?
            {
                events += 1;
                if let Op::Access(access) = op {
                    let (shape, origin) = shapes.of(access);
                    events += shape.blocks.len();
                    for block in shape.blocks_at(origin) {
                        let is_new = l2.preload(block.address);
                        useless = if is_new { 0 } else { useless + 1 };
                    }
                }
            }
            events += hidden(&*stream);
            // A long run of blocks that add nothing means that the L2 is full, or has most there is.
            if events >= most || useless >= lines {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
