//! Operators along each row of a matrix: softmax, layer norm and reductions.

use super::element::Element;
use super::work::{Array, LANES, Launches, VECTOR_BYTES, Work};
use crate::device::Device;
use crate::units::Bytes;
use crate::work::{Class, ReuseSource};

/// The longest row that one wave holds in its registers for a softmax.
const MOST_IN_A_WAVE: u64 = 1024;
/// Its instructions for an element: a maximum, a subtraction, an exponential, a sum and a division.
pub(super) const SOFTMAX_INSTRUCTIONS: f64 = 32.0;
/// The elements that PyTorch's vector loads take along a row.
const VECTOR: u64 = 4;
/// The elements that a work-item of a reduction adds up, and its instructions for each.
const REDUCED: u64 = 16;
const REDUCTION_INSTRUCTIONS: f64 = 6.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Rows {
    pub rows: u64,
    pub columns: u64,
}

impl Rows {
    fn matrix(&self, element: Element) -> Array {
        Array::streamed((self.rows * self.columns * element.bytes()) as f64)
    }

    fn is_vectorised(&self) -> bool {
        self.columns.is_multiple_of(VECTOR)
    }

    /// Makes so many further passes over each row, while the other resident rows go by.
    fn reread(
        &self,
        work: &mut Work<'_>,
        element: Element,
        [passes, per_cu]: [f64; 2],
        lane_bytes: u64,
    ) {
        let matrix = self.matrix(element);
        work.load(matrix.size * passes, lane_bytes, matrix.size * passes, 0.0);
        let distance = matrix.size * (work.resident(per_cu) / self.rows as f64);
        let reuse = work.reuse(matrix, passes, distance, ReuseSource::Own);
        work.locality.reuses.push(reuse);
    }

    /// It finds each row's largest element, then the sum of the exponentials, and then divides.
    pub fn softmax(&self, element: Element, device: &Device) -> Launches {
        let (work, method) = match self.columns {
            ..=MOST_IN_A_WAVE => (
                self.softmax_by_waves(element, device),
                "at most a wave to a row",
            ),
            _ => self.softmax_by_workgroups(element, device),
        };
        Launches::one(work.finish(), method)
    }

    /// A row is padded to a power of two.
    fn softmax_by_waves<'a>(&self, element: Element, device: &'a Device) -> Work<'a> {
        const WORKGROUP: u64 = 128;
        let padded = self.columns.next_power_of_two();
        let lanes = padded.min(LANES as u64);
        let each = if padded <= WORKGROUP { 2 } else { 1 };
        let workgroups = self.rows.div_ceil(WORKGROUP / lanes * each);
        let mut work = Work::new(workgroups, WORKGROUP as u32, Work::light(0), device);
        let steps = (self.rows * padded) as f64 / LANES;
        let exchanges = 2.0 * f64::from(lanes.ilog2()) * work.waves();
        work.issue(element.arithmetic(), SOFTMAX_INSTRUCTIONS * steps);
        work.issue(Class::Move, 4.0 * exchanges * each as f64);
        work.exchange(exchanges);
        work.read(self.matrix(element), element.bytes());
        work.wait(1.0, 1.0);
        work.locality.dram_imbalance = device.library.stream_cost();
        work.write(self.matrix(element), element.bytes());
        work
    }

    /// A row that can be loaded in vectors stays in the LDS, if it fits. Any other is read three times.
    fn softmax_by_workgroups<'a>(
        &self,
        element: Element,
        device: &'a Device,
    ) -> (Work<'a>, &'static str) {
        const WORKGROUP: u32 = 1024;
        let (library, matrix) = (&device.library, self.matrix(element));
        let row = Bytes((self.columns * element.bytes()) as f64);
        let stays = self.is_vectorised() && row < device.lds.size;
        let lds_bytes = if stays { row.0 as u32 } else { 0 };
        let mut work = Work::new(self.rows, WORKGROUP, Work::light(lds_bytes), device);
        let steps = (self.rows * self.columns) as f64 / LANES;
        // The recorded time for each further column is twice as long where rows are read again.
        let each = library.softmax_instructions * if stays { 1.0 } else { 2.0 };
        work.issue(element.arithmetic(), each * steps);
        work.exchange(library.softmax_exchanges * work.waves());
        work.write(matrix, VECTOR_BYTES);
        work.read(matrix, VECTOR_BYTES);
        // What whole vectors leave of a row goes element by element.
        let whole = u64::from(WORKGROUP) * VECTOR;
        let (vectors, rest) = (self.columns / whole, self.columns % whole);
        if stays {
            work.wait(self.columns.div_ceil(whole) as f64, 1.0);
            work.share(matrix.size * 3.0);
            return (work, "a workgroup to a row, which stays in the LDS");
        }
        work.wait(
            3.0 * (vectors as f64 + rest as f64 / f64::from(WORKGROUP)),
            1.0 / 3.0,
        );
        self.reread(&mut work, element, [2.0, 2.0], element.bytes());
        (work, "a workgroup to a row, in three passes")
    }

    /// One pass finds the mean and the variance by Welford's method, and a second one scales.
    pub fn layer_norm(&self, element: Element, device: &Device) -> Launches {
        const WORKGROUP: u32 = 256;
        let (library, matrix) = (&device.library, self.matrix(element));
        let each = if self.is_vectorised() { VECTOR } else { 1 };
        let mut work = Work::new(self.rows, WORKGROUP, Work::light(0), device);
        let steps =
            (self.rows * self.columns.next_multiple_of(LANES as u64 * VECTOR)) as f64 / LANES;
        let lane_bytes = (each * element.bytes()).min(VECTOR_BYTES);
        work.issue(element.arithmetic(), library.norm_instructions * steps);
        work.issue(Class::Move, library.norm_row_instructions * work.waves());
        work.exchange(LANES.log2() * work.waves());
        work.read(matrix, lane_bytes);
        let per_cu =
            f64::from(device.cu.simds * device.cu.wave_slots) * LANES / f64::from(WORKGROUP);
        self.reread(&mut work, element, [1.0, per_cu], lane_bytes);
        // The weights and the biases are in the L1.
        work.load(matrix.size * 2.0, lane_bytes, Bytes(0.0), 0.0);
        work.wait(
            2.0 * self.columns.div_ceil(u64::from(WORKGROUP) * each) as f64,
            0.5,
        );
        work.write(matrix, lane_bytes);
        Launches::one(work.finish(), "a workgroup to a row, in two passes")
    }

    /// Long rows are shared among workgroups, and short ones share a workgroup.
    pub fn reduction(&self, element: Element, device: &Device) -> Launches {
        const WORKGROUP: u32 = 512;
        let elements = self.rows * self.columns;
        let workgroups = elements.div_ceil(REDUCED * u64::from(WORKGROUP));
        let mut work = Work::new(workgroups, WORKGROUP, Work::light(0), device);
        work.issue(
            element.arithmetic(),
            REDUCTION_INSTRUCTIONS * elements as f64 / LANES,
        );
        work.exchange((self.columns as f64).min(WORKGROUP.into()).log2() * work.waves());
        work.read(self.matrix(element), VECTOR * element.bytes());
        work.wait((REDUCED / VECTOR) as f64, 1.0);
        let results = Array::streamed((self.rows * element.bytes()) as f64);
        work.write(results, element.bytes());
        work.locality.dram_imbalance = device.library.stream_cost();
        Launches::one(work.finish(), "16 elements to a work-item, and then a tree")
    }
}
