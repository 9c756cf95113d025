//! Cuts the idle end off each axis of a grid that is larger than its problem.
//!
//! An idle workgroup is quick to read, and a working one gives itself away at its first access. So
//! this costs little even where the waves are too long for the search for strata to get far, which
//! then starts from these tiles.

use crate::Result;
use crate::work::affine::{Tile, bisect};
use crate::work::{Op, Program, Space};

/// A wave that takes more steps than this is not idle.
const BRIEF: u64 = 2000;

/// The whole grid, as the tile at its start and then the idle ends.
pub(super) fn cut_off(program: &dyn Program) -> Result<Vec<Tile>> {
    let mut tiles = vec![Tile::of(program.launch())];
    let last = program.launch().workgroup_count() - 1;
    if !is_idle(program, last)? || is_idle(program, 0)? {
        return Ok(tiles);
    }
    for index in 0..tiles[0].axes.len() {
        let axis = tiles[0].axes[index];
        let works = |place| is_idle(program, place * axis.pitch).map(|is_idle| !is_idle);
        if works(axis.count - 1)? {
            continue;
        }
        let [start, end] = tiles[0].cut(index, bisect(0..axis.count - 1, works)?);
        tiles[0] = start;
        tiles.push(end);
    }
    Ok(tiles)
}

/// Whether its first wave ends soon, with no global access.
fn is_idle(program: &dyn Program, workgroup: u64) -> Result<bool> {
    let mut stream = program.whole_wave(workgroup, 0);
    while let Some(op) = stream.next()? {
        if matches!(op, Op::Access(access) if access.space == Space::Global)
            || stream.effort() > BRIEF
        {
            return Ok(false);
        }
    }
    Ok(true)
}
