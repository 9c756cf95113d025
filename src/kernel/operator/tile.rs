//! The tile of a product that each workgroup computes.
//!
//! A library has a kernel for each of many tiles, and looks a shape up among those that it was tuned
//! on. That is taken to give the tile whose busiest compute unit is done first: a larger one stages
//! fewer operands for its arithmetic, and a smaller one pads less and fills the last round better.
//!
//! Blind spot: far from its tuned shapes a library may choose a tile that takes four times as long.

use super::element::Element;
use crate::device::Device;
use crate::work::{ADDRESSABLE_VGPRS, Resources};
use std::fmt;

/// Work-items of a workgroup: a wave for each SIMD.
pub(super) const WORKGROUP: u32 = 256;
const SIDES: [u64; 12] = [16, 32, 48, 64, 80, 96, 112, 128, 160, 192, 224, 256];
pub(super) const SMALLEST_SIDE: u64 = SIDES[0];
const SPLITS: [u64; 5] = [1, 2, 4, 8, 16];
/// The most results in a tile of 4-byte elements or wider, and of narrower ones.
const MOST_RESULTS: [u64; 2] = [128 * 128, 256 * 256];
/// Bounds on the bytes of a row that one step along k stages.
const DEPTH_BYTES: [u64; 2] = [64, 512];
/// Registers beside the accumulators.
const OPERAND_VGPRS: u32 = 64;

/// The costs by which tiles are compared, in clocks. They are round, so that a fit moves no tile.
const CLOCKS_PER_STAGED_BYTE: f64 = 1.5 / 64.0;
const CLOCKS_PER_TILE: f64 = 2000.0;
const CLOCKS_PER_LAUNCH: f64 = 8000.0;
const CLOCKS_PER_PARTIAL_SUM: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Tile {
    /// Along m and n.
    pub rows: u64,
    pub columns: u64,
    /// What one step takes of k.
    pub depth: u64,
    /// The workgroups that share a tile's k.
    pub split: u64,
}

impl Tile {
    pub fn choose([batch, m, n, k]: [u64; 4], element: Element, device: &Device) -> Self {
        let (library, bytes) = (&device.library, element.bytes());
        let (cus, is_batched) = (u64::from(device.chip.cus), batch > 1);
        let mut most = MOST_RESULTS[usize::from(bytes < 4)];
        if is_batched && library.batched_tile > 0 {
            most = most.min(u64::from(library.batched_tile).max(SMALLEST_SIDE.pow(2)));
        }
        let per_result = 2.0 / (element.product_rate(device) * f64::from(device.cu.simds));
        let mut best = (f64::INFINITY, [SMALLEST_SIDE, SMALLEST_SIDE, 1]);
        for columns in sides(n) {
            let across = n.div_ceil(columns);
            let padding = (across * columns) as f64 / n as f64;
            let aversion = padding.powi(library.padding_aversion as i32 * i32::from(is_batched));
            for rows in sides(m).filter(|rows| rows * columns <= most) {
                let tiles = batch * across * m.div_ceil(rows);
                let per_step = per_result * (rows * columns) as f64
                    + CLOCKS_PER_STAGED_BYTE * ((rows + columns) * bytes) as f64;
                for split in SPLITS {
                    let each = per_step * k.div_ceil(split) as f64 + CLOCKS_PER_TILE;
                    let partial = (tiles * split * rows * columns) as f64 / cus as f64;
                    let summing = (CLOCKS_PER_LAUNCH + CLOCKS_PER_PARTIAL_SUM * partial)
                        * f64::from(split > 1);
                    let cost = ((tiles * split).div_ceil(cus) as f64 * each + summing) * aversion;
                    if cost < best.0 {
                        best = (cost, [rows, columns, split]);
                    }
                    if tiles * split >= cus {
                        break;
                    }
                }
            }
        }
        let [rows, columns, split] = best.1;
        let fitting =
            (staged_at_most(device) / (rows + columns)).clamp(DEPTH_BYTES[0], DEPTH_BYTES[1]);
        let needed = (k.div_ceil(split) * bytes).next_power_of_two();
        Self {
            rows,
            columns,
            depth: (1 << fitting.ilog2()).min(needed.max(DEPTH_BYTES[0])) / bytes,
            split,
        }
    }

    pub fn resources(self, device: &Device) -> Resources {
        let accumulators = (self.rows * self.columns / u64::from(WORKGROUP)) as u32;
        Resources {
            vgprs: OPERAND_VGPRS,
            agprs: accumulators.min(ADDRESSABLE_VGPRS),
            sgprs: 64,
            lds_bytes: staged_at_most(device) as u32,
        }
    }
}

/// Up to the first that covers a size.
fn sides(size: u64) -> impl Iterator<Item = u64> {
    let covering = SIDES.iter().position(|&side| side >= size);
    SIDES
        .into_iter()
        .take(covering.map_or(SIDES.len(), |at| at + 1))
}

pub(super) fn staged_at_most(device: &Device) -> u64 {
    device.library.tile_lds.min(device.lds.size).0.max(1024.0) as u64
}

impl fmt::Display for Tile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "tiles of {}×{}×{}",
            self.rows, self.columns, self.depth
        )?;
        match self.split {
            1 => Ok(()),
            split => write!(out, " with k split in {split}"),
        }
    }
}
