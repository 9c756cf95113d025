//! Library operators. Each turns a shape into the launches that rocBLAS, hipBLASLt or PyTorch would
//! make, and those into a [`Demand`] for the same equations as every other kernel.
//!
//! The libraries' code is not read. What it costs beyond the algorithm is in a device's `library.*` keys.

mod attention;
mod catalog;
mod convolution;
mod element;
mod elementwise;
mod gemm;
mod rows;
mod tile;
mod work;

pub(crate) use catalog::Signature;

use crate::device::Device;
use crate::work::{Demand, Family, LibraryCall};
use crate::{Error, Result};
use attention::Attention;
use convolution::Convolution;
use element::Element;
use elementwise::Elementwise;
use gemm::Gemm;
use rows::Rows;
use std::sync::Arc;
use work::Launches;

/// One call of an operator.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Operator {
    name: &'static str,
    element: Element,
    shape: Shape,
    /// For a kernel of a trace, how many its call launched.
    traced_kernels: Option<u32>,
}

#[derive(Debug, Clone, Copy)]
enum Shape {
    Gemm(Gemm),
    Elementwise(Elementwise),
    Softmax(Rows),
    LayerNorm(Rows),
    Reduction(Rows),
    Attention(Attention),
    Convolution(Convolution),
    /// The bytes that it is taken to move.
    Unknown(u64),
}

impl Operator {
    /// As one of so many kernels of a traced call.
    pub fn among(self, traced_kernels: Option<u32>) -> Self {
        Self {
            traced_kernels,
            ..self
        }
    }

    /// The work of its launches on a device.
    pub fn demand(&self, device: &Device) -> Result<Demand> {
        let Launches {
            main,
            others,
            method,
        } = self.launches(device)?;
        let call = LibraryCall {
            element: self.element(),
            family: self.family(),
            method: method.into(),
            has_events: self.traced_kernels.is_none(),
            share: match self.shape {
                Shape::Unknown(_) => 1.0,
                _ => (self.kernels() as f64).recip(),
            },
        };
        let others = others.into_iter().map(|other| Demand {
            library: Some(Arc::new(LibraryCall {
                has_events: false,
                ..call.clone()
            })),
            ..other
        });
        Ok(Demand {
            others: others.collect(),
            library: Some(Arc::new(call)),
            ..main
        })
    }

    fn kernels(&self) -> u64 {
        self.traced_kernels.unwrap_or(1).into()
    }

    fn launches(&self, device: &Device) -> Result<Launches> {
        if device.library.matrix_efficiency == 0.0 || device.arch().traits().is_nvidia {
            return Err(Error::CannotLaunch(format!(
                "no library is modelled for {}, so it cannot run `{}`",
                device.name(),
                self.name
            )));
        }
        let element = self.element;
        Ok(match self.shape {
            Shape::Gemm(own) => own.launches(element, self.traced_kernels.is_some(), device),
            Shape::Elementwise(own) => own.launches(element, device),
            Shape::Softmax(own) => own.softmax(element, device),
            Shape::LayerNorm(own) => own.layer_norm(element, device),
            Shape::Reduction(own) => own.reduction(element, device),
            Shape::Attention(own) => own.launches(element, device),
            Shape::Convolution(own) => own.launches(element, device),
            // Each of its kernels is a launch of its own.
            Shape::Unknown(bytes) => Elementwise::moving(bytes.div_ceil(self.kernels()), device),
        })
    }

    pub fn element(&self) -> &'static str {
        self.element.into()
    }

    fn family(&self) -> Family {
        match self.shape {
            Shape::Gemm(Gemm { batch: 1, .. }) => Family::Product,
            Shape::Gemm(_) => Family::BatchedProduct,
            Shape::Elementwise(_) => Family::Elementwise,
            Shape::Softmax(_) => Family::Softmax,
            Shape::LayerNorm(_) => Family::LayerNorm,
            Shape::Reduction(_) | Shape::Attention(_) | Shape::Convolution(_) => Family::Other,
            Shape::Unknown(_) => Family::Unknown,
        }
    }

    /// The product of its sizes, which also bounds every count that is formed from them.
    pub fn work(&self) -> f64 {
        let product = |sizes: &[u64]| sizes.iter().map(|&size| size as f64).product();
        match self.shape {
            Shape::Gemm(own) => product(&[own.batch, own.m, own.n, own.k]),
            Shape::Softmax(own) | Shape::LayerNorm(own) | Shape::Reduction(own) => {
                product(&[own.rows, own.columns])
            }
            Shape::Attention(own) => {
                product(&[own.batch, own.heads, own.queries, own.keys, own.width])
            }
            Shape::Convolution(own) => {
                let padded = own.channels.next_multiple_of(work::VECTOR_BYTES);
                product(&[own.outputs.max(own.pixels), padded, own.filters, own.window])
            }
            Shape::Elementwise(Elementwise { n, .. }) | Shape::Unknown(n) => n as f64,
        }
    }

    /// The side of its shape that most decides how it runs. A calibration leaves out ranges of it.
    pub fn side(&self) -> u64 {
        match self.shape {
            Shape::Gemm(own) => own.k,
            Shape::Elementwise(Elementwise { n, .. }) | Shape::Unknown(n) => n.isqrt(),
            Shape::Softmax(own) | Shape::LayerNorm(own) | Shape::Reduction(own) => own.columns,
            Shape::Attention(own) => own.keys,
            Shape::Convolution(own) => own.channels,
        }
    }

    /// The sizes that a user may round.
    pub fn sizes(&self, device: &Device) -> Vec<Size> {
        let size = |name, value, tile| Size { name, value, tile };
        match self.shape {
            Shape::Gemm(own) => {
                let tile = own.tile(self.element, device);
                vec![
                    size("m", own.m, tile.rows),
                    size("n", own.n, tile.columns),
                    size("k", own.k, tile.depth),
                    size("batch", own.batch, 1),
                ]
            }
            Shape::Softmax(own) | Shape::LayerNorm(own) => vec![size("columns", own.columns, 1)],
            Shape::Attention(own) => vec![
                size("queries", own.queries, attention::QUERY_TILE),
                size("width", own.width, 1),
                size("batch", own.batch, 1),
            ],
            _ => Vec::new(),
        }
    }
}

/// One size of an operator's shape.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Size {
    pub name: &'static str,
    pub value: u64,
    /// How much of it one workgroup takes at a time.
    pub tile: u64,
}
