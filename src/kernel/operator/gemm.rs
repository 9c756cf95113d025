//! Matrix products, blocked as in Goto and van de Geijn (2008).
//!
//! A workgroup steps along k, and stages a strip of each factor in the LDS while it multiplies the
//! strips before. The workgroups that are resident together cover a block of tiles that is as square as
//! the shape allows. They keep in step, so the L2 fetches a strip once for each such block.

use super::element::Element;
use super::elementwise::{Elementwise, Function};
use super::tile::{SMALLEST_SIDE, Tile, WORKGROUP, staged_at_most};
use super::work::{Array, Launches, VECTOR_BYTES, Work};
use crate::device::Device;
use crate::units::Bytes;
use crate::work::{BLOCK_BYTES, Demand, Locality, ReuseSource};

/// How far back in the caches a model's weights are: all its other layers have run since.
const ALL_OTHER_LAYERS: Bytes = Bytes(1e15);

#[derive(Debug, Clone, Copy)]
pub(super) struct Gemm {
    pub batch: u64,
    pub m: u64,
    pub n: u64,
    pub k: u64,
    /// Whether the second factor is stored n by k.
    pub is_transposed: bool,
    pub has_bias: bool,
}

/// One factor, as a tile's workgroup reads it.
struct Factor {
    array: Array,
    /// What all workgroups load of it, and ask of the L2 for that.
    loaded: Bytes,
    requested: Bytes,
    /// The largest power of two in the bytes between its rows.
    alignment: u64,
}

impl Gemm {
    pub fn tile(&self, element: Element, device: &Device) -> Tile {
        Tile::choose([self.batch, self.m, self.n, self.k], element, device)
    }

    pub fn launches(&self, element: Element, is_in_a_model: bool, device: &Device) -> Launches {
        let tile = self.tile(element, device);
        let results = self.batch * self.m * self.n;
        // Only the library for narrow types adds the bias itself. The other accumulates onto a copy of it.
        let copies_bias = self.has_bias && element.bytes() >= 4;
        let mut others = Vec::new();
        if copies_bias {
            others.push(Elementwise::of(Function::Fill, results, 0).demand(element, device));
        }
        if tile.split > 1 {
            others
                .push(Elementwise::of(Function::Add, results, tile.split).demand(element, device));
        }
        let workgroups = self.workgroups(tile);
        let each = workgroups as f64 / f64::from(device.chip.cus);
        Launches {
            main: self.demand(tile, element, [copies_bias, is_in_a_model], device),
            method: format!("{tile}, {each:.2} to a CU"),
            others,
        }
    }

    /// The tiles along m and n.
    fn tiles(&self, tile: Tile) -> [u64; 2] {
        [self.m.div_ceil(tile.rows), self.n.div_ceil(tile.columns)]
    }

    fn workgroups(&self, tile: Tile) -> u64 {
        let [down, across] = self.tiles(tile);
        self.batch * down * across * tile.split
    }

    /// How much more a batch stages than its best tile would. Its shape may be looked up as that of a
    /// lone product, whose tiles must be small enough to give every compute unit one.
    fn mistuning(&self, tile: Tile, device: &Device) -> f64 {
        let lone_side = ((self.m * self.n) as f64 / f64::from(device.chip.cus)).sqrt();
        let side = (2 * tile.rows * tile.columns) as f64 / (tile.rows + tile.columns) as f64;
        let excess = (side / lone_side.max(SMALLEST_SIDE as f64)).max(1.0);
        excess.powf(device.library.lone_tuning * f64::from(self.batch > 1))
    }

    fn factors(&self, tile: Tile, element: Element) -> [Factor; 2] {
        let ([down, across], bytes) = (self.tiles(tile), element.bytes());
        let factor = |side: u64, readers: u64, [pitch, strip]: [u64; 2]| {
            let size = Bytes((self.batch * side * self.k * bytes) as f64);
            let is_dense = strip >= pitch;
            let (pitch, strip) = (pitch * bytes, (strip * bytes) as f64);
            // A strip that starts within a block reaches into one more.
            let straddling = f64::from(!is_dense && pitch % BLOCK_BYTES != 0) * BLOCK_BYTES as f64;
            let loaded = size * readers as f64;
            Factor {
                array: Array {
                    size,
                    strip: Bytes(if is_dense { f64::INFINITY } else { strip }),
                },
                loaded,
                requested: loaded * (1.0 + straddling / strip),
                alignment: 1 << pitch.trailing_zeros(),
            }
        };
        let along_k = [self.k, tile.depth];
        let second = match self.is_transposed {
            true => along_k,
            false => [self.n, tile.columns],
        };
        [
            factor(self.m, across, along_k),
            factor(self.n, down, second),
        ]
    }

    fn demand(
        &self,
        tile: Tile,
        element: Element,
        [accumulates, is_in_a_model]: [bool; 2],
        device: &Device,
    ) -> Demand {
        let (library, bytes) = (&device.library, element.bytes());
        let (workgroups, factors) = (self.workgroups(tile), self.factors(tile, element));
        let mut work = Work::new(workgroups, WORKGROUP, tile.resources(device), device);
        let steps = self.k.div_ceil(tile.split).div_ceil(tile.depth) as f64;
        let depth = workgroups as f64 * self.k.div_ceil(tile.split).next_multiple_of(16) as f64;
        let padded = Bytes(depth * ((tile.rows + tile.columns) * bytes) as f64);
        let straddled: Bytes = factors.iter().map(|own| own.requested - own.loaded).sum();
        let operations = 2.0 * depth * (tile.rows * tile.columns) as f64;
        work.multiply(
            element,
            operations,
            (padded + straddled) * self.mistuning(tile, device),
        );
        // Each strip is written to the LDS once, and read by two of the four waves.
        work.share(padded * 3.0);
        work.finish_tiles(tile.rows * tile.columns);
        work.issued.barriers = 2.0 * steps * work.waves();
        work.wait(steps, 1.0);
        for factor in &factors {
            work.load(factor.loaded, VECTOR_BYTES, factor.requested, 1.0);
            work.touch(factor.array, false);
        }
        let results = Array {
            size: Bytes((self.batch * self.m * self.n * bytes * tile.split) as f64),
            strip: Bytes((tile.columns * bytes) as f64),
        };
        // Lanes store as much at once as the rows' alignment allows, and four of them lie together.
        let lane_bytes = VECTOR_BYTES.min(1 << (self.n * bytes).trailing_zeros());
        work.write_in_pieces(results, lane_bytes, 4 * lane_bytes);
        if accumulates {
            work.load(results.size, VECTOR_BYTES, results.size, 1.0);
            work.locality.compulsory += work.lines(results, false);
        }
        // Rows that lie a large power of two apart fall on few of the L2's channels.
        let crowded = |own: &Factor| match library.aliasing.0 {
            0.0 => own.requested,
            span => own.requested * (own.alignment as f64 / span).max(1.0),
        };
        let imbalance = factors.iter().map(crowded).sum::<Bytes>()
            / factors.iter().map(|own| own.requested).sum::<Bytes>();
        work.locality.read_imbalance = imbalance.min(device.l2.channels.into());
        work.locality.l2_imbalance = work.locality.read_imbalance;
        if is_in_a_model && self.batch == 1 {
            let weights = factors[1].array.size / work.locality.footprint;
            work.locality.displaced = vec![(weights, ALL_OTHER_LAYERS)];
        }
        let dies = f64::from(device.chip.dies) - work.locality.idle_xcds;
        let per_cu = (device.lds.size.0 / staged_at_most(device) as f64).floor();
        let together = work.resident(per_cu) / tile.split as f64;
        let locality = |dies| self.locality(&work, tile, &factors, together, dies);
        work.locality = Locality {
            pooled: (dies > 1.0).then(|| Box::new(locality(1.0))),
            ..locality(dies)
        };
        work.finish()
    }

    /// With what is fetched again, if so many tiles are computed `together` and dealt to `dies` caches.
    fn locality(
        &self,
        work: &Work<'_>,
        tile: Tile,
        factors: &[Factor; 2],
        together: f64,
        dies: f64,
    ) -> Locality {
        let [down, across] = self.tiles(tile).map(|tiles| tiles as f64);
        let block = (together.min(down * across) / dies).max(1.0);
        let square = (block * tile.columns as f64 / tile.rows as f64).sqrt();
        let high = square.max(block / across).min(down.min(block)).max(1.0);
        let fetches = [across * high / block, down / high].map(|times| times.max(1.0));
        let fetched: Bytes = (factors.iter().zip(fetches))
            .map(|(factor, times)| factor.array.size * times)
            .sum();
        let rounds = (self.batch as f64 * down * across / together).max(1.0);
        let mut locality = work.locality.clone();
        for (factor, times) in factors.iter().zip(fetches) {
            let copies = times.min(dies) - 1.0;
            locality.compulsory += work.lines(factor.array, false) * copies;
            locality.footprint += factor.array.size * copies;
            if times > dies {
                // It comes round again once the whole of it has passed, or at the least a round.
                let distance =
                    (factor.array.size * (dies / self.batch as f64)).max(fetched / rounds);
                let reuse = work.reuse(factor.array, times - dies, distance, ReuseSource::Other);
                locality.reuses.push(reuse);
            }
        }
        locality
    }
}
