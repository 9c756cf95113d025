//! Splits an instruction into its mnemonic, operands and modifiers, and reads each.

use super::step::*;
use crate::kernel::compiled::layout::{LDS_APERTURE, SCRATCH_APERTURE};

/// Why a line cannot be decoded.
pub type Fault = String;

const SWITCHES: [&str; 17] = [
    "glc",
    "slc",
    "nt",
    "sc0",
    "sc1",
    "scc",
    "offen",
    "idxen",
    "lds",
    "gds",
    "tfe",
    "clamp",
    "high",
    "row_mirror",
    "row_half_mirror",
    "noglc",
    "noslc",
];

/// One instruction's words.
pub struct Statement<'a> {
    /// Without the suffix that names an encoding.
    pub mnemonic: &'a str,
    pub operands: Vec<&'a str>,
    modifiers: Vec<(&'a str, &'a str)>,
    /// Whether its first source comes from other lanes.
    pub shuffles: bool,
}

impl<'a> Statement<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut depth = 0_i32;
        let mut words = text
            .split(|letter: char| {
                depth +=
                    i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
                depth == 0 && (letter == ',' || letter.is_whitespace())
            })
            .filter(|word| !word.is_empty());
        let written = words.next().unwrap_or_default();
        let encodings = ["_e32", "_e64", "_sdwa", "_dpp"];
        let mut statement = Self {
            mnemonic: encodings
                .iter()
                .find_map(|suffix| written.strip_suffix(suffix))
                .unwrap_or(written),
            operands: Vec::new(),
            modifiers: Vec::new(),
            shuffles: written.ends_with("_dpp"),
        };
        for word in words {
            match word.split_once(':') {
                Some((key, value)) if !key.contains('[') => statement.modifiers.push((key, value)),
                _ if SWITCHES.contains(&word) => statement.modifiers.push((word, "")),
                _ => statement.operands.push(word),
            }
        }
        statement.shuffles |= statement.has("row_mask");
        statement
    }

    pub fn modifier(&self, key: &str) -> Option<&'a str> {
        self.modifiers
            .iter()
            .find(|(name, _)| *name == key)
            .map(|&(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.modifier(key).is_some()
    }

    /// A modifier that is a number, or 0 without it.
    pub fn number(&self, key: &str) -> Result<i64, Fault> {
        self.modifier(key).map_or(Ok(0), |value| {
            integer(value).ok_or_else(|| format!("`{key}:{value}` needs a number"))
        })
    }

    /// An element of a modifier such as `op_sel:[0,1]`.
    pub fn bit(&self, key: &str, index: usize) -> Option<bool> {
        let list = self.modifier(key)?.trim_matches(['[', ']']);
        Some(list.split(',').nth(index)?.trim() == "1")
    }

    pub fn operand(&self, index: usize) -> Result<&'a str, Fault> {
        let operand = self.operands.get(index).copied();
        operand.ok_or_else(|| format!("`{}` has too few operands", self.mnemonic))
    }

    pub fn registers(&self, index: usize) -> Result<Span, Fault> {
        let word = self.operand(index)?;
        registers(word).ok_or_else(|| format!("`{word}` is not a register"))
    }

    /// An operand that must be at most `most` registers of one kind.
    pub fn registers_of(&self, index: usize, vector: bool, most: u16) -> Result<Span, Fault> {
        let span = self.registers(index)?;
        if is_vector(span.first) != vector || span.count > most {
            return Err(format!(
                "`{}` cannot take `{}`",
                self.mnemonic, self.operands[index]
            ));
        }
        Ok(span)
    }
}

pub fn integer(word: &str) -> Option<i64> {
    let (digits, negative) = word
        .strip_prefix('-')
        .map_or((word, false), |rest| (rest, true));
    let value = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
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

/// What constants and sign modifiers mean in an operand.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Narrow,
    Wide,
    Double,
}

/// Reads a source that is a register or a number.
pub fn source(word: &str, kind: Kind) -> Option<Source> {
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
        (_, "src_vccz" | "src_execz" | "src_shared_limit" | "src_private_limit") => Origin::Unknown,
        _ => Origin::Constant(constant(word, kind)?),
    };
    let sign = if kind == Kind::Double {
        1 << 63
    } else {
        1 << 31
    };
    let part = (negated || absolute).then(|| Part::Sign {
        clear: sign * u64::from(absolute),
        flip: sign * u64::from(negated),
    });
    Some(Source { origin, part })
}

/// The argument of `name(argument)`.
pub fn call<'a>(word: &'a str, name: &str) -> Option<&'a str> {
    word.strip_prefix(name)?
        .strip_prefix('(')?
        .strip_suffix(')')
}

fn constant(word: &str, kind: Kind) -> Option<u64> {
    let aperture = |base: u64| {
        Some(if kind == Kind::Narrow {
            base >> 32
        } else {
            base
        })
    };
    match (integer(word), word) {
        // A 32-bit literal is the upper half of a double.
        (Some(value @ 65..=0xffff_ffff), _) if kind == Kind::Double => Some((value as u64) << 32),
        (Some(value), _) => Some(value as u64),
        (_, "src_shared_base") => aperture(LDS_APERTURE),
        (_, "src_private_base") => aperture(SCRATCH_APERTURE),
        _ => {
            let real: f64 = word.parse().ok()?;
            Some(if kind == Kind::Narrow {
                (real as f32).to_bits().into()
            } else {
                real.to_bits()
            })
        }
    }
}

/// The bits that a selector such as `WORD_1` names; `None` for the whole register.
pub fn selection(selector: Option<&str>) -> Result<Option<(u32, u32)>, Fault> {
    Ok(match selector.unwrap_or("DWORD") {
        "DWORD" => None,
        "WORD_0" => Some((0, 16)),
        "WORD_1" => Some((16, 16)),
        "BYTE_0" => Some((0, 8)),
        "BYTE_1" => Some((8, 8)),
        "BYTE_2" => Some((16, 8)),
        "BYTE_3" => Some((24, 8)),
        other => return Err(format!("unknown selector `{other}`")),
    })
}
