//! Which library operator a call of ATen, PyTorch's tensor library, comes to. The places of the inputs
//! are those of ATen's `native_functions.yaml`.

use super::call::{Call, HEADS_FIRST, SEQUENCE_FIRST, attention, convolution, gemm};
use super::tensor::{Input, product};
use super::{Operation, elementwise, unknown};

/// The operators that only allocate, look at or rearrange a tensor, or else leave the work to others.
const WITHOUT_WORK: &str = "alias as_strided broadcast_tensors broadcast_to chunk clone column_stack \
    concat conj constant_pad_nd contiguous cudnn_is_acceptable detach diagonal dropout empty empty_like \
    empty_strided expand expand_as feature_dropout flatten full_like hstack is_nonzero is_same_size item \
    lift_fresh movedim narrow new_empty new_empty_strided new_full new_ones new_zeros numpy_T mT \
    ones_like pad permute repeat repeat_interleave reshape reshape_as resize resize_as resolve_conj \
    resolve_neg result_type scalar_tensor select select_backward set size slice slice_backward split \
    split_with_sizes squeeze stack t tensor_split tile to transpose type_as unbind unflatten unfold \
    unsafe_chunk unsafe_split unsqueeze view view_as view_as_complex view_as_real vstack zeros_like \
    _fused_sdp_choice _has_compatible_shallow_copy_type _local_scalar_dense _nnpack_available \
    _reshape_alias _to_copy _unsafe_view";

/// Whether an operator that calls no other which computes does so itself.
pub(in crate::trace) fn computes(name: &str, inputs: &[Input]) -> bool {
    let is_operator =
        name.contains("::") && !name.contains("autograd::") || name.starts_with("triton");
    let is_view = bare(name).is_some_and(|name| WITHOUT_WORK.split(' ').any(|own| own == name));
    is_operator && !is_view && Call(inputs).tensors().next().is_some()
}

/// Whether a backend of the CPU computes an operator whole, whatever it calls.
pub(in crate::trace) fn is_a_backends(name: &str) -> bool {
    bare(name).is_some_and(|name| name.starts_with("mkldnn_"))
}

/// A call as one of the modelled operators, or else by its bytes. `None` if its inputs tell nothing.
pub(in crate::trace) fn operation(name: &str, inputs: &[Input]) -> Option<Operation> {
    let call = Call(inputs);
    match bare(name) {
        Some(name) => call.known(name).or_else(|| unknown::of_aten(name, call)),
        None => unknown::of_extension(name, call),
    }
}

/// Without the namespace, and the mark of working in place.
fn bare(name: &str) -> Option<&str> {
    Some(name.strip_prefix("aten::")?.trim_end_matches('_'))
}

impl Call<'_> {
    fn known(self, name: &str) -> Option<Operation> {
        match name {
            "mm" | "bmm" | "mv" | "_scaled_mm" | "_int_mm" => self.product(0, false),
            "addmm" | "baddbmm" | "addmv" | "_addmm_activation" => self.product(1, true),
            "_softmax" | "_log_softmax" => self.rows("softmax", &[self.number(1).unwrap_or(-1)]),
            "native_layer_norm" | "_fused_rms_norm" => {
                let axes = self.numbers(1).len().max(1) as i64;
                self.rows("layer-norm", &Vec::from_iter(-axes..0))
            }
            "max" | "min" if self.tensor(1).is_some() && self.number(1).is_none() => {
                self.function(name)
            }
            "sum" | "mean" | "amax" | "amin" | "max" | "min" | "argmax" | "argmin" | "var"
            | "std" | "var_mean" | "prod" | "any" | "all" => self.reduction(1),
            "linalg_vector_norm" | "norm" => self.reduction(2),
            "_flash_attention_forward" => self.attention(0, SEQUENCE_FIRST, 8),
            "_flash_attention_backward" => self.attention(1, SEQUENCE_FIRST, 11),
            "_efficient_attention_forward" => self.attention(0, SEQUENCE_FIRST, 9),
            "_efficient_attention_backward" => self.attention(1, SEQUENCE_FIRST, 14),
            "_cudnn_attention_forward" => self.attention(0, HEADS_FIRST, 10),
            "_scaled_dot_product_flash_attention"
            | "_scaled_dot_product_flash_attention_for_cpu" => self.attention(0, HEADS_FIRST, 4),
            "_scaled_dot_product_cudnn_attention_backward" | "_cudnn_attention_backward" => {
                self.attention(1, HEADS_FIRST, 14)
            }
            "_scaled_dot_product_flash_attention_for_cpu_backward" => {
                self.attention(1, HEADS_FIRST, 7)
            }
            "_scaled_dot_product_efficient_attention" | "_scaled_dot_product_cudnn_attention" => {
                self.attention(0, HEADS_FIRST, 6)
            }
            "convolution" | "_convolution" if self.number(6) != Some(1) => {
                self.convolution([4, 3, 5])
            }
            "miopen_convolution" | "miopen_depthwise_convolution" | "mkldnn_convolution" => {
                self.convolution([3, 4, 5])
            }
            "convolution"
            | "_convolution"
            | "miopen_convolution_transpose"
            | "cudnn_convolution_transpose" => {
                let input = self.tensor(0)?;
                convolution(
                    input,
                    self.tensor(1)?,
                    input.elements() / input.sizes.get(1)?.max(&1),
                    true,
                )
            }
            "cudnn_convolution" => self.convolution([2, 3, 4]),
            "_conv_depthwise2d" => self.convolution([5, 4, 6]),
            "convolution_backward" => {
                let gradient = self.tensor(0)?;
                // One product gives the input's gradient, and one the filters'.
                let pixels = gradient.elements() / gradient.sizes.get(1)?.max(&1);
                convolution(
                    self.tensor(1)?,
                    self.tensor(2)?,
                    pixels.saturating_mul(2),
                    false,
                )
            }
            "copy" => {
                let to = self.tensors().next()?;
                Some(elementwise::copy(to, self.tensor(1).unwrap_or(to)))
            }
            "cat" => elementwise::concatenation(&self.0.first()?.tensors),
            "fill" | "zero" => {
                let to = self.tensors().next()?;
                Some(elementwise::of_count("fill", to.element, to.elements(), 0))
            }
            "embedding" => self.lookup(0, 1),
            "index_select" => self.lookup(self.number(1).unwrap_or(0), 2),
            "index_put" | "_index_put_impl" | "index_copy" | "index_add" | "scatter"
            | "scatter_add" => {
                // Only what the last input holds is written.
                let (to, values) = (self.tensor(0)?, self.tensors().skip(1).last()?);
                Some(elementwise::of_count(
                    "copy",
                    to.element,
                    values.elements(),
                    1,
                ))
            }
            "nll_loss_forward" | "nll_loss2d_forward" => {
                let sizes = [("rows", 1), ("columns", self.tensor(1)?.elements())];
                Some(Operation::new("reduction", self.tensor(0)?.element).with_sizes(sizes))
            }
            "_grouped_mm" | "_scaled_grouped_mm" => {
                let (left, right) = (self.tensor(0)?, self.tensor(1)?);
                let (&[rows, k], &[groups, _, n]) = (&left.sizes[..], &right.sizes[..]) else {
                    return self.product(0, false);
                };
                Some(gemm(
                    left,
                    [groups, rows.div_ceil(groups.max(1)), n, k],
                    right.strides[1] == 1,
                ))
            }
            "gather" => {
                let n = self.tensor(2)?.elements();
                Some(elementwise::of_count("copy", self.tensor(0)?.element, n, 2))
            }
            _ => self.function(name),
        }
    }

    fn function(self, name: &str) -> Option<Operation> {
        let (function, arity) = elementwise::function(name)?;
        // PyTorch multiplies out a square or a cube.
        let is_product = function == "pow" && matches!(self.number(1), Some(2 | 3));
        let tensors = Vec::from_iter(Self(&self.0[..arity.min(self.0.len())]).tensors());
        elementwise::of_tensors(if is_product { "mul" } else { function }, &tensors)
    }

    fn product(self, first: usize, has_bias: bool) -> Option<Operation> {
        let (left, right) = (self.tensor(first)?, self.tensor(first + 1)?);
        let (batch, &[m, k]) = left.sizes.split_last_chunk()?;
        let (n, is_transposed) = match (&right.sizes[..], &right.strides[..]) {
            (&[.., _, n], &[.., down, along]) => (n, down == 1 && along != 1),
            _ => (1, true),
        };
        let operation = gemm(left, [product(batch), m, n, k], is_transposed);
        Some(operation.with_any("bias", has_bias.into()))
    }

    /// Along some axes of the first input.
    fn rows(self, operator: &'static str, axes: &[i64]) -> Option<Operation> {
        let input = self.tensor(0)?;
        let sizes = axes
            .iter()
            .map(|&axis| Some(input.sizes[input.axis(axis)?]));
        let columns = product(&sizes.collect::<Option<Vec<_>>>()?).max(1);
        let sizes = [("rows", input.elements() / columns), ("columns", columns)];
        Some(Operation::new(operator, input.element).with_sizes(sizes))
    }

    /// Along the axes that one input lists, or else along all.
    fn reduction(self, axes: usize) -> Option<Operation> {
        let all = Vec::from_iter(0..self.tensor(0)?.sizes.len() as i64);
        let listed = Some(self.numbers(axes)).filter(|axes| !axes.is_empty());
        // Without axes, that input may be the code of a type.
        (listed.and_then(|axes| self.rows("reduction", axes)))
            .or_else(|| self.rows("reduction", &all))
    }

    /// The queries come first, or in a backward pass second, and the keys after them.
    fn attention(self, first: usize, axes: [usize; 2], causal: usize) -> Option<Operation> {
        let inputs = [self.tensor(first)?, self.tensor(first + 1)?];
        let operation = attention(inputs, axes, self.number(5 + 3 * first))?;
        let is_causal = self.number(causal).is_some_and(|mask| mask != 0);
        Some(
            operation
                .with_any("causal", is_causal.into())
                .with_any("backward", first as u64),
        )
    }

    /// From the places of its padding, its stride and its dilation.
    fn convolution(self, places: [usize; 3]) -> Option<Operation> {
        let (input, filters) = (self.tensor(0)?, self.tensor(1)?);
        let axes = input.sizes.get(2..)?.iter().zip(filters.sizes.get(2..)?);
        let along = |(axis, (&size, &window)): (usize, (&u64, &u64))| {
            let [padding, stride, dilation] = places.map(|at| {
                let given = self.numbers(at);
                given
                    .get(axis)
                    .or(given.first())
                    .map(|&number| number as f64)
            });
            let room = size as f64 + 2.0 * padding? - dilation? * (window as f64 - 1.0) - 1.0;
            Some((room / stride?.max(1.0) + 1.0) as u64)
        };
        let pixels = product(&axes.enumerate().map(along).collect::<Option<Vec<_>>>()?);
        convolution(input, filters, pixels.saturating_mul(input.sizes[0]), false)
    }

    /// The slices along one axis of the first input that another input lists.
    fn lookup(self, axis: i64, indices: usize) -> Option<Operation> {
        let table = self.tensor(0)?;
        let slice = table.elements() / table.sizes[table.axis(axis)?].max(1);
        let n = slice.saturating_mul(self.tensor(indices)?.elements());
        Some(elementwise::of_count("copy", table.element, n, 1))
    }
}
