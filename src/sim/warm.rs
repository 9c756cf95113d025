//! What the launch before this one left in the L2.
//!
//! That launch is taken to be the same one. Its generations of resident workgroups are read from
//! the last backwards, with the waves of each in step, and each set keeps the lines that were
//! touched latest. Where that would take too long, the launch's footprint gives the share of the
//! sets that still hold their lines. Several dies keep nothing of a launch that stores.

use super::l2::L2;
use super::loop_cut::LoopCut;
use super::options::STEPS_PER_EVENT;
use super::setup::Setup;
use crate::Result;
use crate::hardware::shape::Shapes;
use crate::work::{LaunchKind, Op, WaveStream};
use std::ops::Range;

/// The most events read, for each line that the L2 holds and in all.
const EVENTS_PER_LINE: usize = 24;
const EVENTS: usize = 4_000_000;
/// Unless the L2 keeps this share of a launch's lines, cut loops would find too many of theirs.
const MOSTLY: f64 = 0.5;

pub(super) fn prepare(l2: &mut L2<'_>, setup: &Setup<'_>, cut: LoopCut) -> Result<()> {
    let is_kept = setup.layout.dies == 1 || setup.expected.retained > 0.0;
    let is_warm = setup.kind != LaunchKind::Cold && is_kept;
    let is_misled = cut != LoopCut::NONE && setup.expected.retained < MOSTLY;
    if is_warm && (is_misled || !preload(l2, setup)?) {
        l2.retained = setup.expected.retained;
    }
    Ok(())
}

/// Says whether it read the whole launch.
fn preload(l2: &mut L2<'_>, setup: &Setup<'_>) -> Result<bool> {
    let lines = L2::lines(setup.device);
    let mut reader = Reader {
        setup,
        shapes: Shapes::new(setup.device.structure()),
        events_left: EVENTS.min(EVENTS_PER_LINE * lines),
    };
    let (mut end, mut useless) = (setup.workgroups(), 0);
    while end > 0 {
        let start = end.saturating_sub(setup.layout.resident);
        let Some(turns) = reader.generation(start..end)? else {
            return Ok(false);
        };
        for touch in turns.iter().flatten().rev() {
            useless = match l2.preload(touch.die as usize, touch.line) {
                true => touch.blocks as usize - 1,
                false => useless + touch.blocks as usize,
            };
        }
        // A long run of blocks that add nothing means that the L2 is full, or has most there is.
        if start > 0 && useless >= lines {
            return Ok(false);
        }
        end = start;
    }
    Ok(true)
}

/// Consecutive blocks of one line.
struct Touch {
    line: u64,
    die: u32,
    blocks: u32,
}

type Turn = Vec<Touch>;

struct Reader<'a> {
    setup: &'a Setup<'a>,
    shapes: Shapes,
    events_left: usize,
}

impl Reader<'_> {
    /// The blocks of every wave's first access, of its second and so on, unless they are too many.
    fn generation(&mut self, workgroups: Range<u64>) -> Result<Option<Vec<Turn>>> {
        let hidden = |stream: &dyn WaveStream| (stream.effort() / STEPS_PER_EVENT) as usize;
        let line_bits = L2::line_bytes(self.setup.device).ilog2();
        let mut turns: Vec<Turn> = Vec::new();
        for workgroup in workgroups {
            let die = self.setup.layout.die_of(workgroup) as u32;
            for wave in 0..self.setup.layout.waves as u32 {
                let mut stream = self.setup.program.wave(workgroup, wave);
                let (mut events, mut turn) = (1, 0);
                while events + hidden(&*stream) < self.events_left
                    && let Some(op) = stream.next()?
                {
                    events += 1;
                    if let Op::Access(access) = op {
                        let (shape, origin) = self.shapes.of(access);
                        events += shape.blocks.len();
                        turns.resize_with(turns.len().max(turn + 1), Vec::new);
                        let lines = shape
                            .blocks_at(origin)
                            .map(|block| block.address >> line_bits);
                        for line in lines {
                            match turns[turn].last_mut() {
                                Some(last) if (last.die, last.line) == (die, line) => {
                                    last.blocks += 1
                                }
                                _ => turns[turn].push(Touch {
                                    die,
                                    line,
                                    blocks: 1,
                                }),
                            }
                        }
                        turn += 1;
                    }
                }
                self.events_left = self.events_left.saturating_sub(events + hidden(&*stream));
                if self.events_left == 0 {
                    return Ok(None);
                }
            }
        }
        Ok(Some(turns))
    }
}
