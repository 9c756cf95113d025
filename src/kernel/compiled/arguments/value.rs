//! The bits of an argument, from its text.

use crate::kernel::compiled::assume::number;
use crate::kernel::compiled::layout::Region;
use crate::kernel::expr::evaluate;
use crate::{Error, Result};

pub fn is_non_finite(text: &str) -> bool {
    let text = text.strip_suffix('f').unwrap_or(text);
    ["INFINITY", "-INFINITY", "NAN"].contains(&text)
}

pub fn is_real(text: &str) -> bool {
    let is_marked = text.contains('.') || text.contains("e-") || is_non_finite(text);
    is_marked && text.trim_end_matches('f').parse::<f64>().is_ok()
}

pub fn real(text: &str, size: usize, names: &[(String, i64)]) -> Result<u64> {
    let written = text.strip_suffix('f').unwrap_or(text).parse::<f64>().ok();
    let written = written.filter(|value| value.is_finite() || is_non_finite(text));
    let value = written.map_or_else(|| evaluate(text, names).map(|value| value as f64), Ok)?;
    match size {
        4 => Ok((value as f32).to_bits().into()),
        8 => Ok(value.to_bits()),
        _ => Err(Error::invalid(
            "give the bits of so small a number as an integer",
        )),
    }
}

pub fn integer(text: &str, size: usize, names: &[(String, i64)]) -> Result<u64> {
    let range = match size {
        1..8 => -(1 << (8 * size - 1))..=(1 << (8 * size)) - 1,
        _ => i64::MIN..=i64::MAX,
    };
    match (text, text.parse::<i128>()) {
        ("true" | "false", _) => Ok((text == "true").into()),
        // No expression can spell the least `long`, or the upper half of the unsigned ones.
        (_, Ok(value)) if size >= 8 && (i64::MIN.into()..1 << 64).contains(&value) => {
            Ok(value as u64)
        }
        _ => Ok(number(text, names, range)? as u64),
    }
}

/// The address that `+BYTES`, `-BYTES` or nothing makes of a buffer.
pub fn offset_from(buffer: Region, offset: &str, names: &[(String, i64)]) -> Result<u64> {
    let bytes = match offset {
        "" => 0,
        _ => number(offset.trim_start_matches('+'), names, -(1 << 40)..=1 << 40)?,
    };
    Ok(buffer.base().wrapping_add_signed(bytes))
}
