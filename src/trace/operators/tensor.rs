//! The inputs of a recorded call.

use serde_json::Value;

/// A type of elements, under the name of the modelled one of its size.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::trace) struct Element {
    pub name: &'static str,
    pub bytes: u64,
}

impl Element {
    pub const F32: Self = Self::new("f32", 4);

    const fn new(name: &'static str, bytes: u64) -> Self {
        Self { name, bytes }
    }

    /// `None` for what is no tensor, such as a `Scalar`.
    fn of(recorded: &str) -> Option<Self> {
        Some(match recorded {
            "float" => Self::F32,
            "c10::Half" | "short" | "short int" => Self::new("f16", 2),
            "c10::BFloat16" => Self::new("bf16", 2),
            "double" | "c10::complex<float>" | "c10::complex<double>" => Self::new("f64", 8),
            "long" | "long int" | "long long" | "__int64" | "long unsigned int" => {
                Self::new("i64", 8)
            }
            "int" | "unsigned int" => Self::new("i32", 4),
            "bool" | "signed char" | "unsigned char" => Self::new("i8", 1),
            _ if recorded.starts_with("c10::Float") => Self::new("f8", 1),
            _ => return None,
        })
    }

    pub fn is_float(self) -> bool {
        !self.name.starts_with('i')
    }
}

#[derive(Debug, Clone)]
pub(super) struct Tensor {
    pub sizes: Vec<u64>,
    /// In elements.
    pub strides: Vec<u64>,
    pub element: Element,
}

pub(super) fn product(sizes: &[u64]) -> u64 {
    sizes.iter().fold(1, |all, &size| all.saturating_mul(size))
}

impl Tensor {
    /// Without strides, as in older traces, it is taken to be contiguous.
    fn new(sizes: &Value, strides: &Value, element: Element) -> Option<Self> {
        let numbers = |list: &Value| -> Option<Vec<u64>> {
            let whole = |size: &Value| Some(size.as_f64().filter(|&size| size >= 0.0)? as u64);
            list.as_array()?.iter().map(whole).collect()
        };
        let sizes = numbers(sizes)?;
        let contiguous = || (1..=sizes.len()).map(|at| product(&sizes[at..])).collect();
        let strides = numbers(strides).filter(|strides| strides.len() == sizes.len());
        Some(Self {
            strides: strides.unwrap_or_else(contiguous),
            sizes,
            element,
        })
    }

    pub fn elements(&self) -> u64 {
        product(&self.sizes)
    }

    /// Those that it really holds: an expanded axis repeats them.
    pub fn stored(&self) -> u64 {
        let axes = self.sizes.iter().zip(&self.strides);
        let held = axes.map(|(&size, &stride)| if stride == 0 { size.min(1) } else { size });
        held.fold(1, u64::saturating_mul)
    }

    pub fn bytes(&self) -> u64 {
        self.stored().saturating_mul(self.element.bytes)
    }

    /// The place of an axis, which counts from the end if it is negative.
    pub fn axis(&self, axis: i64) -> Option<usize> {
        let rank = self.sizes.len() as i64;
        (-rank..rank)
            .contains(&axis)
            .then(|| axis.rem_euclid(rank) as usize)
    }
}

/// One input of a call.
#[derive(Debug, Clone, Default)]
pub(in crate::trace) struct Input {
    /// None for a number, and several for a list.
    pub(super) tensors: Vec<Tensor>,
    /// A number or a list of them; `True` is 1.
    pub(super) numbers: Vec<i64>,
    /// `True` or `False`.
    pub(super) flag: Option<bool>,
    is_list: bool,
}

impl Input {
    /// From a call's `Input Dims`, `Input Strides`, `Input type` and `Concrete Inputs`. The type of
    /// a list's tensors is not recorded, and is taken to be the `usual` one.
    pub fn all([sizes, strides, types, values]: &[Value; 4], usual: Element) -> Vec<Self> {
        let input = |(at, sizes): (usize, &Value)| {
            let kind = types[at].as_str().unwrap_or_default();
            let listed = sizes.as_array().filter(|_| kind == "TensorList");
            let tensors = match listed {
                Some(all) => (all.iter().enumerate())
                    .filter_map(|(place, sizes)| Tensor::new(sizes, &strides[at][place], usual))
                    .collect(),
                None => Vec::from_iter(
                    Element::of(kind).and_then(|element| Tensor::new(sizes, &strides[at], element)),
                ),
            };
            let words = values[at]
                .as_str()
                .unwrap_or_default()
                .split(['[', ']', ',', ' ']);
            let number = |word: &str| match word {
                "True" => Some(1),
                "False" => Some(0),
                _ => Some(word.parse().ok().filter(|real: &f64| real.fract() == 0.0)? as i64),
            };
            Self {
                tensors,
                numbers: words.filter_map(number).collect(),
                flag: values[at]
                    .as_str()
                    .and_then(|word| word.to_lowercase().parse().ok()),
                is_list: listed.is_some(),
            }
        };
        sizes
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .map(input)
            .collect()
    }

    /// Its type and its number of elements, if it is one tensor of floats.
    pub fn floats(&self) -> Option<(Element, u64)> {
        let tensor = self
            .tensors
            .first()
            .filter(|own| !self.is_list && own.element.is_float())?;
        Some((tensor.element, tensor.elements()))
    }
}
