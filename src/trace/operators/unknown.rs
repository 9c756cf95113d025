//! Calls that are none of ATen's modelled operators.
//!
//! An extension's is taken for a product or for attention if both its name and its tensors say so. Of any
//! other, each tensor is taken to be read or written once, except the tables of which it picks a part.

use super::Operation;
use super::call::{Call, SEQUENCE_FIRST, attention, gemm};
use super::tensor::{Element, Tensor, product};

const PRODUCTS: [&str; 5] = ["gemm", "_mm", "addmm", "matmul", "splitk"];
const ATTENTION: [&str; 4] = ["attn", "attention", "mha", "pa_fwd"];
/// Integers with a larger share of the largest tensor's bytes are data, such as quantised weights.
const MOST_INDICES: u64 = 8;
/// A pool of keys and values is this many times larger than any other input, at the least.
const POOL: u64 = 64;
/// What is assumed where a trace does not say: the tokens in a page of such a pool and in a sequence,
/// the sequences in a batch, and the bytes that are picked from a table.
const PAGE: u64 = 16;
const SEQUENCE: u64 = 1024;
const SEQUENCES: u64 = 256;
const PICKED: u64 = 1 << 20;

/// It returns its result, which is taken to be like its largest input.
pub(super) fn of_aten(name: &str, call: Call<'_>) -> Option<Operation> {
    let mut sizes = touched(call, false);
    // The shapes of these indices are not recorded.
    if name == "index" {
        sizes.iter_mut().for_each(|size| *size = PICKED.min(*size));
    }
    sizes.push(sizes.iter().max().copied().unwrap_or(0));
    Some(moving(call, sizes))
}

/// It is given its results. `None` if it has no tensor.
pub(super) fn of_extension(name: &str, call: Call<'_>) -> Option<Operation> {
    let name = name.to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    call.tensors().next()?;
    let known = match (says(&ATTENTION), says(&PRODUCTS)) {
        (true, _) => as_attention(call, says(&["backward", "bwd"])),
        (false, true) => as_product(call),
        (false, false) => None,
    };
    Some(known.unwrap_or_else(|| moving(call, touched(call, says(&ATTENTION)))))
}

fn as_product(call: Call<'_>) -> Option<Operation> {
    let mut matrices = call.tensors().filter(|own| own.sizes.len() > 1);
    let (left, right) = (matrices.next()?, matrices.next()?);
    let (&k, rows) = left.sizes.split_last()?;
    let (n, is_transposed) = match right.sizes[..] {
        [down, n] if down == k => (n, right.strides[0] == 1),
        [n, along] if along == k => (n, true),
        _ => return None,
    };
    (left.element == right.element).then(|| gemm(left, [1, product(rows), n, k], is_transposed))
}

/// Queries, and then keys and values of one shape. Without a flag it is taken to be causal.
fn as_attention(call: Call<'_>, is_backward: bool) -> Option<Operation> {
    let mut inputs = call.tensors().skip(is_backward.into());
    let [queries, keys, values] = [inputs.next()?, inputs.next()?, inputs.next()?];
    let is_alike = keys.sizes == values.sizes && keys.sizes.last() == queries.sizes.last();
    let is_whole = keys.sizes[0] == queries.sizes[0] || keys.sizes.len() == 3;
    if !is_alike
        || !is_whole
        || call
            .tensors()
            .any(|own| own.bytes() / POOL > queries.bytes().max(keys.bytes()))
    {
        return None;
    }
    let tokens = queries.sizes[0].min(i64::MAX as u64) as i64;
    let longest = numbers(call).find(|length| (2..=tokens).contains(length));
    let operation = attention([queries, keys], SEQUENCE_FIRST, longest.or(Some(tokens)))?;
    let is_causal = call.0.iter().find_map(|input| input.flag).unwrap_or(true);
    Some((operation.with_any("causal", is_causal.into())).with_any("backward", is_backward.into()))
}

fn numbers(call: Call<'_>) -> impl Iterator<Item = i64> {
    call.0.iter().flat_map(|input| &input.numbers).copied()
}

/// The bytes of each tensor that a call is taken to touch.
fn touched(call: Call<'_>, is_attention: bool) -> Vec<u64> {
    let largest = call.tensors().map(Tensor::bytes).max().unwrap_or(0);
    let is_index = |own: &&Tensor| {
        !own.element.is_float() && own.element.bytes >= 4 && own.bytes() <= largest / MOST_INDICES
    };
    let floats = call.tensors().filter(|own| own.element.is_float());
    // Indices pick from a table if another array has a row for each of theirs.
    let indices = (call.tensors().filter(is_index))
        .filter(|indices| floats.clone().any(|own| own.sizes[0] == indices.sizes[0]))
        .max_by_key(|own| own.elements());
    let Some(indices) = indices else {
        let first = floats.clone().next().filter(|_| is_attention);
        let history = |new: &Tensor| {
            let each = new.bytes() / new.sizes[0];
            each.saturating_mul(new.sizes[0].min(SEQUENCES) * SEQUENCE)
        };
        let most = first.map_or(u64::MAX, |new| history(new).max(new.bytes()));
        return call.tensors().map(|own| own.bytes().min(most)).collect();
    };
    let mut picked = indices.elements();
    // A table of pages is padded, and the longest sequence is among the inputs.
    if let Some(longest) = numbers(call)
        .max()
        .filter(|&own| is_attention && own > PAGE as i64)
    {
        picked = picked.min(indices.sizes[0].saturating_mul((longest as u64).div_ceil(PAGE)));
    }
    let is_table = |own: &Tensor| {
        own.element.is_float() && own.sizes.len() > 1 && own.sizes[0] > indices.elements()
    };
    // What is picked goes to another array or comes from one, unless attention sums it up.
    let others = call
        .tensors()
        .filter(|own| !is_table(own))
        .map(Tensor::bytes);
    let most = others.max().filter(|_| !is_attention).unwrap_or(u64::MAX);
    let part = |own: &Tensor| match is_table(own) {
        true => (own.bytes() / own.sizes[0] * picked).min(most),
        false => own.bytes(),
    };
    call.tensors().map(part).collect()
}

fn moving(call: Call<'_>, sizes: Vec<u64>) -> Operation {
    let floats = call.tensors().filter(|own| own.element.is_float());
    let element = (floats.chain(call.tensors()).next()).map_or(Element::F32, |own| own.element);
    let bytes = sizes.into_iter().fold(0, u64::saturating_add);
    Operation::new(Operation::UNKNOWN, element).with_sizes([("bytes", bytes)])
}
