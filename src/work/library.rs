//! What is known of a launch that a library makes for an operator.

use std::sync::Arc;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct LibraryCall {
    /// The name of its elements' type.
    pub element: &'static str,
    pub family: Family,
    /// How the library goes about it, such as its tile.
    pub method: Arc<str>,
    /// Whether it is timed by events around it: not in a trace, and only once for a call's launches.
    pub has_events: bool,
    /// The share of the call that is asked about: a trace has a row for each of its kernels.
    pub share: f64,
}

/// Operators whose errors are alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Product,
    BatchedProduct,
    Elementwise,
    Softmax,
    LayerNorm,
    /// Attention, convolution and reductions.
    Other,
    /// Only its tensors' bytes are known.
    Unknown,
}
