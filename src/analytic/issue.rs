//! How long the SIMDs are held, and how long a wave takes to issue when it is alone.
//!
//! Of the vector work beside matrix instructions, `matrix.overlap` hides behind them.

use crate::Result;
use crate::device::Device;
use crate::hardware::issue::{matrix_blocks_vector, matrix_cycles, vector_cycles};
use crate::units::Cycles;
use crate::work::{Class, Instructions};

/// Clocks for which the vector ALUs and the matrix units are held, summed over SIMDs.
pub(super) fn simd_cycles(
    issued: &Instructions,
    pairing: f64,
    device: &Device,
) -> Result<(Cycles, Cycles)> {
    if device.arch().traits().is_nvidia {
        // One port issues everything, and again for each bank conflict.
        let replays = device.lds.bank_busy * issued.lds_conflicts;
        let others = issued.total() - issued.vector() - issued.waits;
        let port = vector_cycles(issued, pairing, device) + device.issue.simple * others + replays;
        return Ok((port, Cycles(0.0)));
    }
    let vector = vector_cycles(issued, pairing, device);
    let matrix = matrix_cycles(issued, device, |_| true)? + Cycles(issued.matrix_gaps);
    let blocking = matrix_cycles(issued, device, |input| matrix_blocks_vector(input, device))?;
    let held = (device.matrix.hold * issued.matrix).max(blocking);
    // Vector work that fails to overlap keeps a waiting matrix instruction from its unit.
    let in_the_way = (vector * (1.0 - device.matrix.overlap)).min(matrix - blocking);
    // Where both take turns on one set of multipliers, the time is that of the one which has it longer.
    Ok(match blocking > vector {
        true => (
            vector + device.matrix.hold * issued.matrix,
            (matrix + in_the_way).max(vector + held),
        ),
        false => (vector + held, matrix + in_the_way),
    })
}

/// Clocks for which waves count as executing: a vector instruction while it holds its ALU, and any
/// other but a wait for one turn.
pub(super) fn executing_cycles(issued: &Instructions, device: &Device) -> Cycles {
    let others = issued.total() - issued.vector() - issued.waits;
    device.cycles_of(issued, Class::VECTOR)
        + device.matrix.hold * issued.matrix
        + device.issue.simple * others
}

/// Clocks that waves take to issue, without their stalls for the matrix unit.
pub(super) fn issue_cycles(issued: &Instructions, device: &Device) -> Cycles {
    let others = issued.matrix + issued.memory() + issued.lds + issued.waits;
    device.cycles_of(issued, Class::ALL.len()) + device.issue.simple * others
}

/// Clocks that waves take to issue if nothing is in their way, summed over waves. They stall for the
/// length of so many matrix instructions.
pub(super) fn own_cycles(issued: &Instructions, stalls: f64, device: &Device) -> Result<Cycles> {
    let issuing = issue_cycles(issued, device);
    let matrix = matrix_cycles(issued, device, |_| true)? + Cycles(issued.matrix_gaps);
    Ok((issuing + matrix * (stalls / issued.matrix.max(1.0))).later(matrix))
}
