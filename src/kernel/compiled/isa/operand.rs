//! Reads one operand: registers, a constant or a selector.

use super::Type;
use super::register::*;
use crate::kernel::compiled::layout::{LDS_APERTURE, SCRATCH_APERTURE};

/// Why a line cannot be decoded.
pub type Fault = String;

pub fn integer(word: &str) -> Option<i64> {
    let (digits, negative) = word
        .strip_prefix('-')
        .map_or((word, false), |rest| (rest, true));
    let value = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None if digits.starts_with('0') => u64::from_str_radix(digits, 8).ok()?,
        None => digits.parse().ok()?,
    } as i64;
    Some(if negative {
        value.wrapping_neg()
    } else {
        value
    })
}

pub fn registers(word: &str) -> Option<Span> {
    let pairs = [
        ("vcc", VCC.first),
        ("exec", EXEC.first),
        ("flat_scratch", 102),
        ("xnack_mask", 104),
    ];
    for (name, first) in pairs {
        match word.strip_prefix(name) {
            Some("") => return Some(Span::new(first, 2)),
            Some("_lo") => return Some(Span::new(first, 1)),
            Some("_hi") => return Some(Span::new(first + 1, 1)),
            _ => {}
        }
    }
    match word {
        "m0" => return Some(M0),
        "src_scc" => return Some(SCC),
        _ => {}
    }
    let files = [
        ("v", FIRST_VGPR, 256),
        ("s", 0, 102),
        ("acc", FIRST_AGPR, 256),
        ("a", FIRST_AGPR, 256),
        ("ttmp", 108, 16),
    ];
    let (numbers, base, size) = files
        .into_iter()
        .find_map(|(prefix, base, size)| Some((word.strip_prefix(prefix)?, base, size)))?;
    let numbers = numbers
        .strip_prefix('[')
        .map_or(Some(numbers), |rest| rest.strip_suffix(']'))?;
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let (first, last): (u16, u16) = (first.parse().ok()?, last.parse().ok()?);
    (first <= last && last < size).then(|| Span::new(base + first, last - first + 1))
}

/// Reads a source that is a register or a number.
pub fn source(word: &str, kind: Type) -> Option<Source> {
    if let Some(value) = constant(word, kind) {
        return Some(Source::constant(value));
    }
    let wrapped = |word, name| call(word, name).map_or((word, false), |inner| (inner, true));
    let (word, negated) = word
        .strip_prefix('-')
        .map_or(wrapped(word, "neg"), |rest| (rest, true));
    let bars = word
        .strip_prefix('|')
        .and_then(|rest| rest.strip_suffix('|'));
    let (word, absolute) = bars.map_or(wrapped(word, "abs"), |inner| (inner, true));
    let origin = match (registers(word), word) {
        (Some(span), _) if span.count <= 2 => Origin::Registers(span),
        (_, "src_vccz") => Origin::IsZero(VCC),
        (_, "src_execz") => Origin::IsZero(EXEC),
        _ => Origin::Constant(constant(word, kind)?),
    };
    let part = (negated || absolute).then(|| Part {
        sign: kind.bits() - 1,
        absolute,
        negated,
        ..Part::WHOLE
    });
    Some(Source { origin, part })
}

/// The argument of `name(argument)`.
pub fn call<'a>(word: &'a str, name: &str) -> Option<&'a str> {
    word.strip_prefix(name)?
        .strip_prefix('(')?
        .strip_suffix(')')
}

pub fn constant(word: &str, kind: Type) -> Option<u64> {
    let unused = if kind.registers() == 1 { 32 } else { 0 };
    // A disassembler may mark a literal that could pass for an inline constant.
    let (word, least_literal) = call(word, "lit").map_or((word, 65), |inner| (inner, 0));
    Some(match (integer(word), word) {
        // A 32-bit literal is the upper half of a double.
        (Some(value @ ..=0xffff_ffff), _) if kind == Type::F64 && value >= least_literal => {
            (value as u64) << 32
        }
        (Some(value), _) => value as u64 & u64::MAX >> unused,
        (_, "src_shared_base") => LDS_APERTURE >> unused,
        (_, "src_private_base") => SCRATCH_APERTURE >> unused,
        (_, "src_shared_limit") => (LDS_APERTURE | 0xffff_ffff) >> unused,
        (_, "src_private_limit") => (SCRATCH_APERTURE | 0xffff_ffff) >> unused,
        _ => kind.word(word.parse().ok()?),
    })
}

/// The place and the width of the bits that a selector such as `WORD_1` names; `None` for the whole register.
pub fn selection(selector: Option<&str>) -> Result<Option<[u8; 2]>, Fault> {
    Ok(Some(match selector.unwrap_or("DWORD") {
        "DWORD" => return Ok(None),
        "WORD_0" => [0, 16],
        "WORD_1" => [16, 16],
        "BYTE_0" => [0, 8],
        "BYTE_1" => [8, 8],
        "BYTE_2" => [16, 8],
        "BYTE_3" => [24, 8],
        other => return Err(format!("unknown selector `{other}`")),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marked_literal_is_no_inline_constant() {
        assert_eq!(constant("lit(0x0)", Type::B32), Some(0));
        assert_eq!(constant("lit(0x1)", Type::F64), Some(1 << 32));
        assert_eq!(constant("1", Type::F64), Some(1));
    }
}
