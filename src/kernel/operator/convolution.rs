//! Convolutions, as implicit products (Chetlur et al., 2014).
//!
//! The library wants each pixel's channels together, and in whole vectors. So it pads them, and
//! transposes the arrays before and after unless they are stored that way.

use super::element::Element;
use super::elementwise::{Elementwise, Function};
use super::gemm::Gemm;
use super::work::{Launches, VECTOR_BYTES};
use crate::device::Device;

#[derive(Debug, Clone, Copy)]
pub(super) struct Convolution {
    /// The pixels of all images together, in the input and in the output.
    pub pixels: u64,
    pub outputs: u64,
    pub channels: u64,
    pub filters: u64,
    /// The pixels that a filter covers.
    pub window: u64,
    pub groups: u64,
    pub has_channels_last: bool,
}

impl Convolution {
    pub fn launches(&self, element: Element, device: &Device) -> Launches {
        let (channels, results) = (self.channels / self.groups, self.outputs * self.filters);
        if channels == 1 && self.groups > 1 {
            let direct = Elementwise {
                broadcast: self.window * self.filters,
                // A window's rows lie apart, and each is read again for its neighbours.
                pieces: self.window,
                ..Elementwise::of(Function::Mul, results, 1)
            };
            return Launches::one(
                direct.demand(element, device),
                "directly, channel by channel",
            );
        }
        let product = Gemm {
            batch: self.groups,
            m: self.outputs,
            n: self.filters / self.groups,
            k: self.window * channels.next_multiple_of(VECTOR_BYTES / element.bytes()),
            is_transposed: true,
            has_bias: false,
        };
        let mut launches = product.launches(element, true, device);
        launches.method.insert_str(0, "as a product in ");
        if !self.has_channels_last {
            let sizes = [
                self.pixels * self.channels,
                self.window * channels * self.filters,
                results,
            ];
            let transpose = |n| Elementwise::of(Function::Copy, n, 1).demand(element, device);
            launches.others.extend(sizes.map(transpose));
        }
        launches
    }
}
