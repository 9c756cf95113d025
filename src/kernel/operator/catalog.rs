//! The operators by name, and their parameters.

use super::attention::Attention;
use super::convolution::Convolution;
use super::element::Element;
use super::elementwise::{Elementwise, Function};
use super::gemm::Gemm;
use super::rows::Rows;
use super::{Operator, Shape};
use crate::device::Value;
use crate::error::{excerpt, suggest};
use crate::kernel::expr::Names;
use crate::{Error, Result};
use indexmap::IndexMap;
use strum::VariantArray;

/// The most that one size, or the product of those of a launch, may be. No card holds as much.
const MOST: u64 = 1 << 40;
const MOST_WORK: f64 = (1u64 << 56) as f64;
const MOST_INPUTS: u64 = 64;

/// An operator's name and parameters.
#[derive(Debug)]
pub(crate) struct Signature {
    pub name: &'static str,
    pub summary: &'static str,
    pub parameters: &'static [Parameter],
    /// From the values of the parameters after `type`.
    shape: fn(&[u64]) -> std::result::Result<Shape, &'static str>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: &'static str,
    pub default: &'static str,
    pub meaning: &'static str,
    rule: Rule,
}

#[derive(Debug)]
enum Rule {
    Within(u64, u64),
    /// Its value is the word's place among these.
    OneOf(fn() -> Vec<&'static str>),
}

const SIZE: Rule = Rule::Within(1, MOST);
const FLAG: Rule = Rule::Within(0, 1);

const fn parameter(
    name: &'static str,
    default: &'static str,
    rule: Rule,
    meaning: &'static str,
) -> Parameter {
    Parameter {
        name,
        default,
        meaning,
        rule,
    }
}

fn words<T: VariantArray + Copy + Into<&'static str>>() -> Vec<&'static str> {
    T::VARIANTS.iter().map(|&own| own.into()).collect()
}

const TYPE: Parameter = parameter(
    "type",
    "f32",
    Rule::OneOf(words::<Element>),
    "The elements' type",
);
const ROWS: &[Parameter] = &[
    TYPE,
    parameter("rows", "32768", SIZE, "Rows of the matrix"),
    parameter("columns", "1024", SIZE, "Elements in each"),
];

fn rows(values: &[u64]) -> Rows {
    Rows {
        rows: values[0],
        columns: values[1],
    }
}

/// The last stands for what a trace has and no other one describes.
#[rustfmt::skip]
static SIGNATURES: [Signature; 8] = [
    Signature {
        name: "gemm",
        summary: "Library operator: products of m × k by k × n",
        parameters: &[
            TYPE,
            parameter("batch", "1", SIZE, "How many products"),
            parameter("m", "4096", SIZE, "Rows of the first factor"),
            parameter("n", "4096", SIZE, "Columns of the result"),
            parameter("k", "4096", SIZE, "Length of each sum"),
            parameter("layout", "nn", Rule::OneOf(|| vec!["nn", "nt"]), "Whether the second factor is stored k × n, or n × k"),
            parameter("bias", "0", FLAG, "1 to add n values to every row"),
        ],
        shape: |v| Ok(Shape::Gemm(Gemm {
            batch: v[0], m: v[1], n: v[2], k: v[3], is_transposed: v[4] == 1, has_bias: v[5] == 1,
        })),
    },
    Signature {
        name: "elementwise",
        summary: "Library operator: a function of each element, or a copy",
        parameters: &[
            TYPE,
            parameter("function", "add", Rule::OneOf(words::<Function>), "What it computes"),
            parameter("n", "16777216", SIZE, "Results"),
            parameter("inputs", "1", Rule::Within(0, MOST_INPUTS), "Arrays of n that it reads"),
            parameter("broadcast", "0", Rule::Within(0, MOST), "Elements of a smaller array that it also reads"),
            parameter("pieces", "0", Rule::Within(0, 64), "Places that 64 neighbouring results read in one input; 0 if it is contiguous"),
        ],
        shape: |v| Ok(Shape::Elementwise(Elementwise {
            function: Function::VARIANTS[v[0] as usize], n: v[1], inputs: v[2], broadcast: v[3], pieces: v[4],
        })),
    },
    Signature {
        name: "softmax",
        summary: "Library operator: the softmax of each row",
        parameters: ROWS,
        shape: |v| Ok(Shape::Softmax(rows(v))),
    },
    Signature {
        name: "layer-norm",
        summary: "Library operator: each row scaled by its mean and variance",
        parameters: ROWS,
        shape: |v| Ok(Shape::LayerNorm(rows(v))),
    },
    Signature {
        name: "reduction",
        summary: "Library operator: the sum, mean or largest of each row",
        parameters: ROWS,
        shape: |v| Ok(Shape::Reduction(rows(v))),
    },
    Signature {
        name: "attention",
        summary: "Library operator: fused scaled dot-product attention",
        parameters: &[
            parameter("type", "f16", Rule::OneOf(words::<Element>), TYPE.meaning),
            parameter("batch", "4", SIZE, "Sequences"),
            parameter("heads", "32", SIZE, "Heads of each"),
            parameter("queries", "2048", SIZE, "Length of a sequence"),
            parameter("keys", "queries", SIZE, "Length of the one that it attends to"),
            parameter("width", "128", Rule::Within(1, 4096), "Elements of a head"),
            parameter("causal", "0", FLAG, "1 if no query sees a later key"),
            parameter("backward", "0", FLAG, "1 for the gradients"),
            parameter("key_heads", "heads", SIZE, "Heads with keys and values of their own"),
        ],
        shape: |v| Ok(Shape::Attention(Attention {
            batch: v[0], heads: v[1], queries: v[2], keys: v[3], width: v[4],
            is_causal: v[5] == 1, is_backward: v[6] == 1, key_heads: v[7],
        })),
    },
    Signature {
        name: "convolution",
        summary: "Library operator: a convolution of any number of dimensions",
        parameters: &[
            TYPE,
            parameter("outputs", "32 * 56 * 56", SIZE, "Pixels of all the output images"),
            parameter("channels", "64", SIZE, "Channels of the input"),
            parameter("filters", "channels", SIZE, "Channels of the output"),
            parameter("window", "9", SIZE, "Pixels that a filter covers"),
            parameter("pixels", "outputs", SIZE, "Pixels of all the input images"),
            parameter("groups", "1", SIZE, "Groups of channels that are convolved apart"),
            parameter("layout", "nchw", Rule::OneOf(|| vec!["nchw", "nhwc"]), "Whether channels come first or last"),
        ],
        shape: |v| match v[1] % v[5] + v[2] % v[5] {
            0 => Ok(Shape::Convolution(Convolution {
                outputs: v[0], channels: v[1], filters: v[2], window: v[3], pixels: v[4], groups: v[5],
                has_channels_last: v[6] == 1,
            })),
            _ => Err("`groups` must divide both `channels` and `filters`"),
        },
    },
    Signature {
        name: "unknown",
        summary: "",
        parameters: &[TYPE, parameter("bytes", "1", SIZE, "")],
        shape: |v| Ok(Shape::Unknown(v[0])),
    },
];

impl Parameter {
    /// Empty for a number.
    pub fn words(&self) -> Vec<&'static str> {
        match self.rule {
            Rule::OneOf(words) => words(),
            Rule::Within(..) => Vec::new(),
        }
    }

    /// `earlier` has the numbers that an expression may use.
    fn value(&self, text: &str, earlier: impl FnOnce() -> Names) -> Result<u64> {
        match self.rule {
            Rule::OneOf(words) => {
                let words = words();
                let place = (words.iter()).position(|word| word.eq_ignore_ascii_case(text.trim()));
                place.map(|place| place as u64).ok_or_else(|| {
                    Error::invalid(format!(
                        "`{}` is not one of {}",
                        excerpt(text),
                        words.join(", ")
                    ))
                })
            }
            Rule::Within(least, most) => match text.parse() {
                Ok(plain) if (least..=most).contains(&plain) => Ok(plain),
                _ => Ok(earlier().within(text, least as i64..=most as i64)? as u64),
            },
        }
    }
}

impl Signature {
    /// Those that a user can name.
    pub fn shipped() -> &'static [Self] {
        &SIGNATURES[..SIGNATURES.len() - 1]
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        Self::shipped()
            .iter()
            .find(|own| own.name.eq_ignore_ascii_case(name))
    }

    /// The operator that a trace's call was taken for.
    pub fn of_traced(name: &str) -> &'static Self {
        Self::find(name).unwrap_or(&SIGNATURES[SIGNATURES.len() - 1])
    }

    fn numbers(&self, settings: &[(String, String)]) -> Result<Vec<u64>> {
        let names = || self.parameters.iter().map(|own| own.name);
        if let Some((name, _)) = (settings.iter()).find(|(name, _)| names().all(|own| own != name))
        {
            let (operator, hint) = (self.name, suggest(name, names()));
            let name = excerpt(name);
            return Err(Error::invalid(format!(
                "`{operator}` has no parameter `{name}`; {hint}"
            )));
        }
        let mut numbers = Vec::with_capacity(self.parameters.len());
        for parameter in self.parameters {
            let given = settings.iter().find(|(name, _)| name == parameter.name);
            let earlier = || {
                let known = self.parameters.iter().zip(&numbers);
                let known = known.filter(|(own, _)| matches!(own.rule, Rule::Within(..)));
                Names::of_integers(known.map(|(own, &value)| (own.name, value as i64)))
            };
            let value = parameter.value(given.map_or(parameter.default, |own| &own.1), earlier);
            numbers.push(value.map_err(|cause| {
                Error::invalid(format!(
                    "parameter `{}` of `{}`: {cause}",
                    parameter.name, self.name
                ))
            })?);
        }
        Ok(numbers)
    }

    /// The value of each parameter, the defaults included.
    pub fn values(&self, settings: &[(String, String)]) -> Result<IndexMap<String, Value>> {
        let value = |(parameter, number): (&Parameter, u64)| {
            let word = parameter.words().get(number as usize).copied();
            let value = word.map_or(Value::Number(number as f64), |word| {
                Value::Word(word.into())
            });
            (parameter.name.to_owned(), value)
        };
        Ok(self
            .parameters
            .iter()
            .zip(self.numbers(settings)?)
            .map(value)
            .collect())
    }

    pub fn bind(&self, settings: &[(String, String)]) -> Result<Operator> {
        let numbers = self.numbers(settings)?;
        let refusal = |cause| format!("`{}`: {cause}", self.name);
        let shape = (self.shape)(&numbers[1..]).map_err(|cause| Error::Invalid(refusal(cause)))?;
        let operator = Operator {
            name: self.name,
            element: Element::VARIANTS[numbers[0] as usize],
            shape,
            traced_kernels: None,
        };
        match operator.work() > MOST_WORK {
            true => Err(Error::CannotLaunch(refusal(
                "the shape is too large for any card",
            ))),
            false => Ok(operator),
        }
    }
}
