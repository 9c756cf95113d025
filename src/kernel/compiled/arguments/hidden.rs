//! What the runtime tells a kernel of its launch.

use crate::kernel::compiled::layout::{HOST_BUFFER, LDS_APERTURE, Region, SCRATCH_APERTURE};
use crate::kernel::compiled::read::Metadata;
use crate::work::Launch;

pub fn hidden_value(kind: &str, launch: &Launch, metadata: &Metadata) -> u64 {
    let name = kind.trim_start_matches("hidden_");
    let axis = ["_x", "_y", "_z"]
        .iter()
        .enumerate()
        .find_map(|(axis, suffix)| Some((name.strip_suffix(suffix)?, axis)));
    match axis.unwrap_or((name, 0)) {
        ("block_count", axis) => launch.workgroups[axis],
        ("group_size", axis) => launch.workgroup[axis].into(),
        ("grid_dims", _) => dimensions(launch),
        ("dynamic_lds_size", _) => (launch.resources.lds_bytes - metadata.lds_bytes).into(),
        ("private_base", _) => SCRATCH_APERTURE >> 32,
        ("shared_base", _) => LDS_APERTURE >> 32,
        ("hostcall_buffer" | "printf_buffer", _) => HOST_BUFFER,
        ("remainder" | "global_offset" | "none", _) => 0,
        _ => Region::ELSEWHERE.base(),
    }
}

fn dimensions(launch: &Launch) -> u64 {
    let last = (0..3).rfind(|&axis| launch.workgroups[axis] > 1 || launch.workgroup[axis] > 1);
    last.unwrap_or(0) as u64 + 1
}

/// The part of the HSA dispatch packet that kernels read.
pub fn dispatch_packet(launch: &Launch, metadata: &Metadata) -> Vec<u8> {
    let [x, y, z] = launch.workgroup.map(|size| size as u16);
    let shorts = [0, dimensions(launch) as u16, x, y, z, 0];
    let grid = (0..3).map(|axis| launch.workgroups[axis] as u32 * launch.workgroup[axis]);
    let words = grid.chain([metadata.scratch_bytes, launch.resources.lds_bytes]);
    shorts
        .into_iter()
        .flat_map(u16::to_le_bytes)
        .chain(words.flat_map(u32::to_le_bytes))
        .collect()
}
