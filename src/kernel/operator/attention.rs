//! Attention, fused as in FlashAttention-2 (Dao, 2023).
//!
//! A workgroup keeps a tile of one head's queries, and goes through its keys and values a block at a
//! time: a product, a running softmax of the scores, and a second product.

use super::element::Element;
use super::rows::SOFTMAX_INSTRUCTIONS;
use super::tile::{Tile, WORKGROUP};
use super::work::{Array, LANES, Launches, VECTOR_BYTES, Work};
use crate::device::Device;
use crate::units::Bytes;
use crate::work::Class;

pub(super) const QUERY_TILE: u64 = 128;
const KEY_BLOCK: u64 = 64;
/// Too few workgroups split the keys among more, down to so many each.
const LEAST_KEYS: u64 = 1024;
/// The backward pass has five products for the forward pass's two.
const BACKWARD: f64 = 2.5;

#[derive(Debug, Clone, Copy)]
pub(super) struct Attention {
    pub batch: u64,
    pub heads: u64,
    /// Those that have keys and values of their own, which the others share.
    pub key_heads: u64,
    pub queries: u64,
    pub keys: u64,
    pub width: u64,
    pub is_causal: bool,
    pub is_backward: bool,
}

impl Attention {
    pub fn launches(&self, element: Element, device: &Device) -> Launches {
        let (heads, bytes) = (self.batch * self.heads, element.bytes());
        let tile = Tile {
            rows: self.queries.next_multiple_of(16).min(QUERY_TILE),
            columns: KEY_BLOCK,
            depth: self.width.next_multiple_of(32),
            split: 1,
        };
        let tiles = heads * self.queries.div_ceil(tile.rows);
        let split = (u64::from(device.chip.cus) / tiles)
            .min(self.keys / LEAST_KEYS)
            .max(1);
        let workgroups = tiles * split;
        let mut work = Work::new(workgroups, WORKGROUP, tile.resources(device), device);
        // The mean tile skips the blocks that lie wholly after its queries.
        let later =
            self.queries.min(self.keys).saturating_sub(tile.rows) * u64::from(self.is_causal);
        let passes = if self.is_backward { BACKWARD } else { 1.0 };
        let keys =
            (self.keys.next_multiple_of(KEY_BLOCK) - later / 2) as f64 * passes / split as f64;
        let scores = (workgroups * tile.rows) as f64 * keys;
        let staged = Bytes(2.0 * keys * workgroups as f64 * (self.width * bytes) as f64);
        work.multiply(element, 4.0 * scores * tile.depth as f64, staged);
        work.share(staged * 5.0);
        work.issue(Class::FmaF32, SOFTMAX_INSTRUCTIONS * scores / LANES);
        work.issue(
            Class::Int32,
            device.library.attention_instructions * work.waves(),
        );
        work.finish_tiles(tile.rows * tile.depth);
        let blocks = keys / KEY_BLOCK as f64;
        work.issued.barriers = 2.0 * blocks * work.waves();
        work.wait(blocks + 1.0, 1.0);
        let array = |heads: u64, length: u64| Array {
            size: Bytes((self.batch * heads * length * self.width * bytes) as f64),
            strip: Bytes((self.width * bytes) as f64),
        };
        // A head's tiles run together, so its keys and values are fetched once.
        work.load(staged, VECTOR_BYTES, staged, 1.0);
        work.touch(array(self.key_heads.min(self.heads), 2 * self.keys), false);
        work.read(array(self.heads, self.queries), VECTOR_BYTES);
        work.write(array(self.heads, self.queries), VECTOR_BYTES);
        let each = workgroups as f64 / f64::from(device.chip.cus);
        let method = format!("tiles of {} queries, {each:.2} to a CU", tile.rows);
        Launches::one(work.finish(), method)
    }
}
