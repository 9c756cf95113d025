//! The inputs of one call by their places, and the operators that they describe.

use super::Operation;
use super::tensor::{Input, Tensor, product};

/// The axes of the sequence and the heads in attention's inputs.
pub(super) const SEQUENCE_FIRST: [usize; 2] = [1, 2];
pub(super) const HEADS_FIRST: [usize; 2] = [2, 1];

#[derive(Clone, Copy)]
pub(super) struct Call<'a>(pub &'a [Input]);

impl<'a> Call<'a> {
    pub fn tensor(self, at: usize) -> Option<&'a Tensor> {
        self.0.get(at)?.tensors.first()
    }

    /// Those on the card. One without axes is nearly always a number on the host.
    pub fn tensors(self) -> impl Iterator<Item = &'a Tensor> + Clone {
        let all = self.0.iter().flat_map(|input| &input.tensors);
        all.filter(|own| !own.sizes.is_empty() && own.elements() > 0)
    }

    pub fn numbers(self, at: usize) -> &'a [i64] {
        self.0.get(at).map_or(&[], |input| &input.numbers)
    }

    pub fn number(self, at: usize) -> Option<i64> {
        self.numbers(at).first().copied()
    }
}

/// A product of some matrices, or of rows of vectors, by one of n columns.
pub(super) fn gemm(left: &Tensor, [batch, m, n, k]: [u64; 4], is_transposed: bool) -> Operation {
    let operation =
        Operation::new("gemm", left.element).with_any("batch", batch * u64::from(batch > 1));
    (operation.with_sizes([("m", m), ("n", n), ("k", k)]))
        .with("layout", if is_transposed { "nt" } else { "nn" })
}

/// Sequences of several lengths lie one after another, and each is taken to be the `longest`.
pub(super) fn attention(
    [queries, keys]: [&Tensor; 2],
    [sequence, heads]: [usize; 2],
    longest: Option<i64>,
) -> Option<Operation> {
    let [batch, heads, key_heads, length, seen, width] = match (&queries.sizes[..], &keys.sizes[..])
    {
        (own @ &[batch, _, _, width], others @ &[_, _, _, _]) => [
            batch,
            own[heads],
            others[heads],
            own[sequence],
            others[sequence],
            width,
        ],
        (&[tokens, heads, width], &[all, key_heads, _]) => {
            let longest = longest.filter(|&length| length > 0)? as u64;
            let batch = tokens.div_ceil(longest).max(1);
            [batch, heads, key_heads, longest, all / batch, width]
        }
        _ => return None,
    };
    let sizes = [
        ("batch", batch),
        ("heads", heads),
        ("queries", length),
        ("keys", seen),
        ("width", width),
    ];
    let operation = Operation::new("attention", queries.element).with_sizes(sizes);
    Some(operation.with_any("key_heads", key_heads * u64::from(key_heads != heads)))
}

/// With so many filters, and pixels in all its results.
pub(super) fn convolution(
    input: &Tensor,
    filters: &Tensor,
    outputs: u64,
    is_transposed: bool,
) -> Option<Operation> {
    let (&[_, channels, ..], &[first, second, ref window @ ..]) =
        (&input.sizes[..], &filters.sizes[..])
    else {
        return None;
    };
    // A transposed one's filters do not tell its groups, nor does its arithmetic depend on them.
    let (count, each) = if is_transposed {
        (second, first)
    } else {
        (first, second)
    };
    let groups = channels.checked_div(each).filter(|&groups| groups > 0)?;
    let sizes = [
        ("outputs", outputs),
        ("channels", channels),
        ("filters", count),
        ("window", product(window)),
        ("pixels", input.elements() / channels),
        ("groups", groups),
    ];
    let layout = if input.strides[1] == 1 {
        "nhwc"
    } else {
        "nchw"
    };
    (channels % groups + count % groups == 0).then(|| {
        Operation::new("convolution", input.element)
            .with_sizes(sizes)
            .with("layout", layout)
    })
}
