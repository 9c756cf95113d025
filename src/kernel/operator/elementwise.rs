//! Functions of each element, and copies.
//!
//! PyTorch has two kernels for them. Where all arrays are contiguous and of one shape, each work-item
//! takes 16 bytes at once. Otherwise it works out each element's offsets from the strides.

use super::element::Element;
use super::work::{Array, LANES, Launches, VECTOR_BYTES, Work};
use crate::device::Device;
use crate::units::Bytes;
use crate::work::{Class, Demand, ReuseSource};
use strum::{IntoStaticStr, VariantArray};

const WORKGROUP: u32 = 256;
/// The elements of a work-item in the kernel that follows strides.
const UNROLLED: u64 = 4;
/// Vector instructions that a wave spends on its addresses and bounds.
const SET_UP: f64 = 16.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Function {
    Add,
    Mul,
    Div,
    Pow,
    Relu,
    Gelu,
    Tanh,
    Select,
    Copy,
    Exp,
    Silu,
    Cast,
    Fill,
}

impl Function {
    /// Its vector instructions for one element, a transcendental one counting as four.
    fn instructions(self, device: &Device) -> f64 {
        match self {
            Self::Copy | Self::Fill => 0.0,
            Self::Add | Self::Mul | Self::Relu | Self::Cast => 1.0,
            Self::Select => 3.0,
            Self::Div | Self::Exp => 10.0,
            Self::Tanh | Self::Silu => 28.0,
            Self::Gelu => 44.0,
            Self::Pow => device.library.pow_instructions,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Elementwise {
    pub function: Function,
    pub n: u64,
    pub inputs: u64,
    pub broadcast: u64,
    /// The places that a wave's load of one input reaches; 0 if that is contiguous throughout.
    pub pieces: u64,
}

impl Elementwise {
    pub fn of(function: Function, n: u64, inputs: u64) -> Self {
        Self {
            function,
            n,
            inputs,
            broadcast: 0,
            pieces: 0,
        }
    }

    /// A stream that reads half of some bytes, and writes the others.
    pub fn moving(bytes: u64, device: &Device) -> Launches {
        let stream = Self::of(Function::Cast, bytes.div_ceil(2 * Element::F32.bytes()), 1);
        let method = "not known, so timed as a stream of its tensors' bytes";
        Launches::one(stream.demand(Element::F32, device), method)
    }

    fn is_strided(&self) -> bool {
        self.function == Function::Copy || self.broadcast > 0 || self.pieces > 0
    }

    pub fn launches(&self, element: Element, device: &Device) -> Launches {
        let method = match self.is_strided() {
            true => "element by element, following strides",
            false => "16 bytes to a work-item",
        };
        Launches::one(self.demand(element, device), method)
    }

    pub fn demand(&self, element: Element, device: &Device) -> Demand {
        let (bytes, library) = (element.bytes(), &device.library);
        let (each, lane_bytes) = match self.is_strided() {
            true => (UNROLLED, bytes),
            false => (VECTOR_BYTES / bytes, VECTOR_BYTES),
        };
        let workgroups = self.n.div_ceil(each * u64::from(WORKGROUP));
        let mut work = Work::new(workgroups, WORKGROUP, Work::light(0), device);
        let (steps, array) = (
            self.n as f64 / LANES,
            Array::streamed((self.n * bytes) as f64),
        );
        let offsets = library.stride_instructions * f64::from(self.is_strided());
        let conversions = f64::from(bytes < 4) * (self.inputs + 1) as f64;
        work.issue(Class::Int32, SET_UP * work.waves() + offsets * steps);
        work.issue(Class::Convert, conversions * steps);
        work.issue(
            element.arithmetic(),
            self.function.instructions(device) * steps,
        );
        // Each piece takes a line of its own, whose rest other waves use.
        let scattered = Bytes(steps * self.pieces as f64 * f64::from(device.l1.line));
        let mut beyond = (scattered - array.size).max(Bytes(0.0));
        if self.broadcast > 0 {
            // What a selection broadcasts is its mask.
            let each = if self.function == Function::Select {
                1
            } else {
                bytes
            };
            let small = Array::streamed((self.broadcast * each) as f64);
            let loaded = Bytes((self.n * each) as f64);
            let requested = loaded * (small.size / device.l1.size.max(Bytes(1.0))).min(1.0);
            work.load(loaded, each, requested + std::mem::take(&mut beyond), 1.0);
            work.touch(small, false);
            let times = (self.n as f64 / self.broadcast as f64 - 1.0).max(0.0);
            let distance = small.size + Bytes((self.broadcast * bytes * (self.inputs + 1)) as f64);
            let reuse = work.reuse(small, times, distance, ReuseSource::Other);
            work.locality.reuses.push(reuse);
        }
        for _ in 0..self.inputs {
            work.load(
                array.size,
                lane_bytes,
                array.size + std::mem::take(&mut beyond),
                1.0,
            );
            work.touch(array, false);
        }
        work.wait(f64::from(self.inputs + self.broadcast > 0), 1.0);
        work.write(array, lane_bytes);
        work.locality.dram_imbalance = library.stream_cost();
        work.finish()
    }
}
