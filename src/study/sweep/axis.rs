//! What a sweep varies, as users write it: `stride=1..64`, `n=1..4096*2`, `type=float,double`.

use crate::error::excerpt;
use crate::kernel::expr::constant;
use crate::{Error, Result};
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The most points in one sweep, all shards together.
pub(super) const MAX_POINTS: usize = 100_000;
/// Past this, neighbouring whole numbers are the same `f64`.
const LARGEST_END: f64 = (1_u64 << 53) as f64;
/// Lets a range reach an end that its step, in binary, just overshoots.
const SLACK: f64 = 1e-9;

/// A kernel parameter or a device key, and the values that it takes.
///
/// ```
/// use wavecast::device::Override::Times;
/// use wavecast::study::Axis;
///
/// assert_eq!(Axis::geometric("n", 1.0..=8.0, 2.0)?, Axis::new("n", [1, 2, 4, 8]));
/// assert_eq!(Axis::stepped("n", 0.0..=1.0, 0.5)?, "n=0..1+0.5".parse()?);
/// assert_eq!(Axis::new("cus", [Times(1.0), Times(1.5)]), "cus=1x,1.5x".parse()?);
/// let axis: Axis = "n=1..8*2,100..120+10".parse()?;
/// assert_eq!(axis.values(), ["1", "2", "4", "8", "100", "110", "120"]);
/// # Ok::<(), wavecast::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Axis {
    name: String,
    values: Vec<String>,
}

impl Axis {
    /// An axis of the given values, each as `--param` or `--set` would take it.
    pub fn new(name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        Self {
            name: name.to_owned(),
            values: values.into_iter().map(|value| value.to_string()).collect(),
        }
    }

    /// An axis that goes through a range in equal steps, as `0..64+8` does.
    ///
    /// # Errors
    /// If the range is empty or too long, or the step is not above 0.
    pub fn stepped(name: &str, range: RangeInclusive<f64>, step: f64) -> Result<Self> {
        Self::of_range(name, range, Step::Plus(step))
    }

    /// An axis that goes through a range by a ratio, as `1..4096*2` does.
    ///
    /// # Errors
    /// If the range is empty, too long or not above 0, or the ratio is not above 1.
    pub fn geometric(name: &str, range: RangeInclusive<f64>, ratio: f64) -> Result<Self> {
        Self::of_range(name, range, Step::Times(ratio))
    }

    fn of_range(name: &str, range: RangeInclusive<f64>, step: Step) -> Result<Self> {
        let (first, last) = range.into_inner();
        let values = Range {
            first,
            last,
            step,
            of_factors: false,
        }
        .values(MAX_POINTS);
        let refusal = |cause| Error::invalid(format!("the range of `{name}` {cause}"));
        Ok(Self::new(name, values.map_err(refusal)?))
    }

    /// The parameter or key.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its values, with the ranges written out.
    pub fn values(&self) -> &[String] {
        &self.values
    }
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((name, list)) = text.split_once('=') else {
            let forms = "stride=1..64, n=1..4096*2 or type=float,double";
            return Err(Error::invalid(format!("write NAME=VALUES, as in {forms}")));
        };
        let mut values = Vec::new();
        for item in list.split(',').map(str::trim) {
            let refusal = |cause| Error::invalid(format!("the range `{}` {cause}", excerpt(item)));
            match item.split_once("..") {
                Some((first, rest)) => {
                    let range = Range::parse(first, rest).map_err(refusal)?;
                    values.extend(range.values(MAX_POINTS - values.len()).map_err(refusal)?);
                }
                None if item.is_empty() => {
                    return Err(Error::invalid("the list has an empty value"));
                }
                None if values.len() == MAX_POINTS => return Err(refusal(too_many())),
                None => values.push(item.to_owned()),
            }
        }
        Ok(Self {
            name: name.trim().to_owned(),
            values,
        })
    }
}

/// The error completes a sentence about the range.
type Checked<T> = std::result::Result<T, String>;

fn too_many() -> String {
    format!("takes the sweep past the limit of {MAX_POINTS} points")
}

struct Range {
    first: f64,
    last: f64,
    step: Step,
    /// Whether the ends are factors, as in `1x..4x`.
    of_factors: bool,
}

#[derive(Clone, Copy)]
enum Step {
    Plus(f64),
    Times(f64),
}

impl Range {
    fn parse(first: &str, rest: &str) -> Checked<Self> {
        let (last, step) = split_step(rest)?;
        let ((first, of_factors), (last, last_is_factor)) = (number(first)?, number(last)?);
        if of_factors != last_is_factor {
            return Err("needs a factor at both ends, or at neither".to_owned());
        }
        if step.is_none() && (first.fract() != 0.0 || last.fract() != 0.0) && first <= last {
            return Err("needs a step, as in 0.5..2+0.25".to_owned());
        }
        Ok(Self {
            first,
            last,
            step: step.unwrap_or(Step::Plus(1.0)),
            of_factors,
        })
    }

    fn check(&self) -> Checked<()> {
        let (Step::Plus(size) | Step::Times(size)) = self.step;
        let cause = match self.step {
            _ if !(self.first + self.last + size).is_finite() => "needs finite numbers",
            _ if self.last < self.first => {
                "runs backwards, and so is empty; put the smaller end first"
            }
            Step::Plus(..=0.0) => "needs a step above 0",
            Step::Times(..=1.0) => "needs a ratio above 1",
            Step::Times(_) if self.first <= 0.0 => "multiplies, so it must start above 0",
            _ => return Ok(()),
        };
        Err(cause.to_owned())
    }

    fn values(&self, room: usize) -> Checked<Vec<String>> {
        self.check()?;
        let steps = match self.step {
            Step::Plus(step) => (self.last - self.first) / step,
            Step::Times(ratio) => (self.last / self.first).ln() / ratio.ln(),
        };
        if steps + SLACK >= room as f64 {
            return Err(too_many());
        }
        let whole_ends = self.first.fract() == 0.0 && self.last.fract() == 0.0;
        let value = |index| match self.step {
            Step::Plus(step) => tidy(self.first + step * f64::from(index)),
            Step::Times(ratio) if whole_ends && !self.of_factors => {
                (self.first * ratio.powi(index)).round()
            }
            Step::Times(ratio) => tidy(self.first * ratio.powi(index)),
        };
        let mut values: Vec<f64> = (0..=(steps + SLACK) as i32).map(value).collect();
        values.retain(|&value| value <= self.last);
        values.dedup();
        // Where some have a fraction all are real, or `1 / x` would truncate at the others.
        let is_real = values.iter().any(|value| value.fract() != 0.0);
        let written = values.into_iter().map(|value| match self.of_factors {
            true => format!("{value}x"),
            false if is_real && value.fract() == 0.0 => format!("{value}.0"),
            false => value.to_string(),
        });
        Ok(written.collect())
    }
}

/// Separates a range's last value from the `+STEP` or `*RATIO` after it.
fn split_step(text: &str) -> Checked<(&str, Option<Step>)> {
    // The sign in `1e+6` is no step.
    let is_sign = |at: usize| text[..at].ends_with(['e', 'E']) && text[at..].starts_with('+');
    let mut operators = text.rmatch_indices(['+', '*']);
    match operators.find(|&(at, _)| !is_sign(at)) {
        Some((at, operator)) if !text[at..].contains(')') => {
            let size = number(&text[at + 1..])?.0;
            let step = if operator == "+" {
                Step::Plus(size)
            } else {
                Step::Times(size)
            };
            Ok((&text[..at], Some(step)))
        }
        _ => Ok((text, None)),
    }
}

/// A number, and whether it is written as a factor.
fn number(text: &str) -> Checked<(f64, bool)> {
    let text = text.trim();
    let factor = text.strip_suffix(['x', 'X']);
    match constant(factor.unwrap_or(text)) {
        Some(value) if value.abs() <= LARGEST_END => Ok((value, factor.is_some())),
        Some(_) => Err(format!("is past the limit of {LARGEST_END} for an end")),
        None if text.is_empty() => Err("lacks a number; write 1..64, 1..64+8 or 1..64*2".into()),
        None => Err(format!(
            "has `{}` where a number belongs; write 1..64, 1..64+8 or 1..64*2",
            excerpt(text)
        )),
    }
}

/// Drops the noise of binary fractions: 0.1 + 0.2 is 0.3.
fn tidy(value: f64) -> f64 {
    if value.fract() == 0.0 {
        return value;
    }
    format!("{value:.11e}").parse().unwrap_or(value)
}
