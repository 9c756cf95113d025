//! The bits of an argument, from its text and its type.

use crate::kernel::compiled::layout::Region;
use crate::kernel::expr::{Literals, Names, Number, has_float_suffix, has_point};
use crate::{Error, Result};

/// What the bytes of an argument or of a field stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Signed,
    Unsigned,
    Bool,
    Real,
    Pointer,
    /// The file does not tell, or it is none of those.
    Unknown,
}

impl Type {
    /// From its name in C.
    pub fn named(name: Option<&str>) -> Self {
        let words = || {
            (name.unwrap_or("?").split(' ')).filter(|word| !["const", "volatile"].contains(word))
        };
        let integer = ["char", "short", "int", "long", "signed", "unsigned"];
        match words().next_back().unwrap_or_default() {
            last if last.ends_with('*') => Self::Pointer,
            "float" | "double" | "_Float16" | "__fp16" | "__bf16" | "half"
                if words().count() == 1 =>
            {
                Self::Real
            }
            "bool" => Self::Bool,
            _ if !words().all(|word| integer.contains(&word)) => Self::Unknown,
            _ if words().any(|word| word == "unsigned") => Self::Unsigned,
            _ => Self::Signed,
        }
    }

    /// The bits of a number of this type and size.
    ///
    /// # Errors
    /// If the text is no number, or one that the type cannot hold.
    pub fn bits(self, text: &str, size: usize, names: &Names) -> Result<u64> {
        let text = match text {
            "true" => "1",
            "false" => "0",
            other => other,
        };
        let half = 1_i128 << (8 * size.clamp(1, 8) - 1);
        let range = match self {
            Self::Real if size == 2 && text.starts_with("0x") => 0..=2 * half - 1,
            Self::Real => return real(text, size, names),
            Self::Unknown if is_real(text, names)? => return real(text, size, names),
            Self::Signed => -half..=half - 1,
            Self::Unsigned | Self::Pointer => 0..=2 * half - 1,
            Self::Bool => 0..=1,
            Self::Unknown => -half..=2 * half - 1,
        };
        // No expression can spell the least `long`, or the upper half of the unsigned ones.
        let literal = (text.strip_prefix("0x"))
            .map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16));
        match literal.or_else(|_| names.whole(text).map(i128::from))? {
            value if range.contains(&value) => Ok(value as u64),
            value => Err(Error::invalid(format!(
                "it cannot hold {value}, which is not from {} to {}",
                range.start(),
                range.end()
            ))),
        }
    }
}

/// Whether a number of no declared type is real, which its spelling decides.
fn is_real(text: &str, names: &Names) -> Result<bool> {
    if text.parse::<i128>().is_ok() || text.starts_with("0x") {
        return Ok(false);
    }
    let is_spelled_real = has_point(text) || has_float_suffix(text);
    match names.number(text, Literals::Counts)? {
        // A table's rows have their integers as `4096.0`, and a sweep of reals comes upon whole ones.
        Number::Real(value) if value.fract() == 0.0 && !is_spelled_real => {
            Err(Error::invalid(format!(
                "the file does not give its type, and {value:?} may be meant as either kind of number: \
             write `int({text})` or `1.0 * {text}`"
            )))
        }
        Number::Real(_) => Ok(true),
        Number::Whole(_) => Ok(is_spelled_real && text.parse::<f64>().is_ok()),
    }
}

fn real(text: &str, size: usize, names: &Names) -> Result<u64> {
    let value = names.number(text, Literals::AsInC)?.real();
    let single = value as f32;
    match size {
        4 if single.is_finite() != value.is_finite() || (single == 0.0) != (value == 0.0) => {
            Err(Error::invalid(format!("a float cannot hold {value:e}")))
        }
        4 => Ok(single.to_bits().into()),
        8 => Ok(value.to_bits()),
        _ => Err(Error::invalid(
            "write a 16-bit real as its bits in hexadecimal, such as 0x3c00 for a half's 1.0",
        )),
    }
}

/// The size that a field's text states, as in `short(1)` or `1.5f`, and the number within.
pub fn stated_size(text: &str) -> Option<(usize, &str)> {
    let mut casts = [("char(", 1), ("short(", 2), ("long(", 8)].into_iter();
    let cast =
        casts.find_map(|(cast, size)| Some((size, text.strip_prefix(cast)?.strip_suffix(')')?)));
    cast.or(has_float_suffix(text).then_some((4, text)))
}

/// The size that C gives a number of which nothing more is said: that of an `int` or a `double`.
pub fn plain_size(text: &str, names: &Names) -> Result<usize> {
    let is_double = !["true", "false"].contains(&text) && is_real(text, names)?;
    Ok(if is_double { 8 } else { 4 })
}

/// The address that `+BYTES`, `-BYTES` or nothing makes of a buffer.
pub fn offset_from(buffer: Region, offset: &str, names: &Names) -> Result<u64> {
    let bytes = match offset {
        "" => 0,
        _ => names.within(offset, -(1 << 40)..=1 << 40)?,
    };
    Ok(buffer.base().wrapping_add_signed(bytes))
}
