//! The operators that PyTorch's profiler records with their tensors' shapes, in wavecast's own terms.

mod aten;
mod call;
mod elementwise;
mod tensor;
mod unknown;

pub(super) use aten::{computes, is_a_backends, operation};
pub(super) use tensor::{Element, Input};

/// The call of an operator that launched a kernel.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct OperatorCall {
    /// As PyTorch names it; empty if the trace has none for the kernel.
    pub name: String,
    /// `None` without shapes.
    pub operation: Option<Operation>,
    /// How many kernels it launched.
    pub kernels: u32,
}

/// A library operator by its name, with its parameters.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    pub operator: &'static str,
    pub params: Vec<(String, String)>,
}

impl Operation {
    /// The name of one of which only the bytes are known.
    pub const UNKNOWN: &str = "unknown";

    /// Whether it only fills or copies an array.
    pub(super) fn only_moves(&self) -> bool {
        let is_move = |(name, value): &(String, String)| {
            name == "function" && ["fill", "copy", "cast"].contains(&&**value)
        };
        self.params.iter().any(is_move)
    }

    fn new(operator: &'static str, element: Element) -> Self {
        let params = vec![("type".to_owned(), element.name.to_owned())];
        Self { operator, params }
    }

    fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.params.push((name.to_owned(), value.to_string()));
        self
    }

    fn with_sizes<const N: usize>(self, sizes: [(&str, u64); N]) -> Self {
        (sizes.into_iter()).fold(self, |own, (name, size)| own.with(name, size.max(1)))
    }

    /// Leaves out what is 0 by default.
    fn with_any(self, name: &str, value: u64) -> Self {
        match value {
            0 => self,
            _ => self.with(name, value),
        }
    }
}
