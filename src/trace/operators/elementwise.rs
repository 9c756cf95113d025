//! How the tensors of an elementwise call lie: which are broadcast, and how scattered their reads are.

use super::Operation;
use super::tensor::{Element, Tensor, product};
use rustc_hash::FxHashSet;

const LANES: u64 = 64;
/// Elements this near each other count as one piece.
const PIECE_BYTES: u64 = 128;
const MOST_INPUTS: u64 = 64;

/// The function that stands for one of ATen's, and how many of its first inputs may be tensors.
pub(super) fn function(name: &str) -> Option<(&'static str, usize)> {
    Some(match name {
        "add" | "sub" | "rsub" | "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "bitwise_and"
        | "bitwise_or" | "bitwise_xor" | "logical_and" | "logical_or" => ("add", 2),
        "neg" | "abs" | "floor" | "ceil" | "round" | "sign" | "bitwise_not" | "logical_not" => {
            ("add", 1)
        }
        "mul"
        | "threshold_backward"
        | "tanh_backward"
        | "sigmoid_backward"
        | "native_dropout_backward"
        | "_softmax_backward_data"
        | "_log_softmax_backward_data" => ("mul", 2),
        "addcmul" | "lerp" => ("mul", 3),
        "div" | "true_divide" | "floor_divide" | "remainder" | "fmod" => ("div", 2),
        "addcdiv" => ("div", 3),
        "reciprocal" | "sqrt" | "rsqrt" => ("div", 1),
        "pow" => ("pow", 2),
        "relu" | "clamp" | "clamp_min" | "clamp_max" | "hardtanh" | "leaky_relu" | "threshold"
        | "hardswish" | "hardsigmoid" => ("relu", 1),
        "gelu" | "erf" | "native_dropout" => ("gelu", 1),
        "gelu_backward" => ("gelu", 2),
        "tanh" | "sin" | "cos" | "softplus" | "elu" => ("tanh", 1),
        "silu" | "sigmoid" => ("silu", 1),
        "silu_backward" => ("silu", 2),
        "exp" | "exp2" | "log" | "log2" | "log1p" => ("exp", 1),
        "maximum" | "minimum" | "max" | "min" | "masked_fill" => ("select", 2),
        "where" => ("select", 3),
        "triu" | "tril" | "flip" | "roll" => ("copy", 1),
        _ => return None,
    })
}

/// A function of some tensors, whose results are laid out as the largest of them is.
pub(super) fn of_tensors(function: &str, tensors: &[&Tensor]) -> Option<Operation> {
    let largest = tensors.iter().rev().max_by_key(|own| own.elements())?;
    let floats = tensors.iter().filter(|own| own.element.is_float());
    let widest = floats.map(|own| own.element).max_by_key(|own| own.bytes);
    let rank = tensors.iter().map(|own| own.sizes.len()).max()?;
    let along = |back| {
        tensors
            .iter()
            .map(|own| axis(own, back).0)
            .max()
            .unwrap_or(1)
    };
    let sizes = Vec::from_iter((0..rank).map(along));
    Some(into(
        function,
        (largest, &sizes),
        widest.unwrap_or(largest.element),
        tensors,
    ))
}

/// A copy from one tensor into another.
pub(super) fn copy(to: &Tensor, from: &Tensor) -> Operation {
    let sizes = Vec::from_iter(to.sizes.iter().rev().copied());
    let is_plain = from.stored() == to.elements() && pieces((to, &sizes), &[to, from]) == 0;
    match is_plain {
        // It moves as many bytes in either direction.
        true if from.element.bytes < to.element.bytes => {
            into("cast", (to, &sizes), from.element, &[to])
        }
        true => into("cast", (to, &sizes), to.element, &[from]),
        false => into("copy", (to, &sizes), to.element, &[from]),
    }
}

/// The tensors of a list, copied one after another.
pub(super) fn concatenation(tensors: &[Tensor]) -> Option<Operation> {
    let largest = tensors.iter().max_by_key(|own| own.elements())?;
    let n = (tensors.iter().map(Tensor::elements)).fold(0, u64::saturating_add);
    let axes = Vec::from_iter((0..largest.sizes.len()).map(|back| axis(largest, back)));
    Some(
        of_count("copy", largest.element, n, 1).with_any("pieces", reached(&axes, largest.element)),
    )
}

pub(super) fn of_count(function: &str, element: Element, n: u64, inputs: u64) -> Operation {
    let operation = Operation::new("elementwise", element).with("function", function);
    operation.with_sizes([("n", n)]).with("inputs", inputs)
}

/// The tensor whose order the results keep, and their sizes from the last axis to the first.
type Layout<'a> = (&'a Tensor, &'a [u64]);

fn into(function: &str, layout: Layout<'_>, element: Element, tensors: &[&Tensor]) -> Operation {
    let n = product(layout.1).max(1);
    let (whole, smaller): (Vec<&Tensor>, Vec<_>) =
        tensors.iter().partition(|own| own.stored() >= n);
    let bytes: u64 = whole.iter().map(|own| own.element.bytes).sum();
    let inputs = ((bytes + element.bytes / 2) / element.bytes).min(MOST_INPUTS);
    let broadcast = (smaller.iter().map(|own| own.stored())).fold(0, u64::saturating_add);
    (of_count(function, element, n, inputs).with_any("broadcast", broadcast))
        .with_any("pieces", pieces(layout, tensors))
}

/// The size and the stride of an axis that is so far `back` from the last. One of size 1 may be broadcast.
fn axis(tensor: &Tensor, back: usize) -> (u64, u64) {
    match tensor.sizes.len().checked_sub(back + 1) {
        Some(at) if tensor.sizes[at] != 1 => (tensor.sizes[at], tensor.strides[at]),
        _ => (1, 0),
    }
}

/// The most that a wave reaches in any tensor; 0 if all lie densely in the results' order.
fn pieces((leading, sizes): Layout<'_>, tensors: &[&Tensor]) -> u64 {
    let mut order = Vec::from_iter((0..sizes.len()).filter(|&back| sizes[back] > 1));
    order.sort_by_key(|&back| axis(leading, back).1.wrapping_sub(1));
    let of_one = |tensor: &&Tensor| {
        let axes = Vec::from_iter(
            order
                .iter()
                .map(|&back| (sizes[back], axis(tensor, back).1)),
        );
        let dense = (axes.iter()).try_fold(1_u64, |all, &(size, stride)| {
            (stride == all).then(|| all.saturating_mul(size))
        });
        dense.map_or_else(|| reached(&axes, tensor.element), |_| 0)
    };
    tensors.iter().map(of_one).max().unwrap_or(0)
}

/// The pieces that a wave's first elements lie in, along axes from the fastest to the slowest.
fn reached(axes: &[(u64, u64)], element: Element) -> u64 {
    let piece = |lane: u64| {
        let step = |(rest, offset): (u64, u64), &(size, stride): &(u64, u64)| {
            let size = size.max(1);
            (
                rest / size,
                offset.saturating_add((rest % size).saturating_mul(stride)),
            )
        };
        axes.iter()
            .fold((lane, 0), step)
            .1
            .saturating_mul(element.bytes)
            / PIECE_BYTES
    };
    (0..LANES).map(piece).collect::<FxHashSet<_>>().len() as u64
}
