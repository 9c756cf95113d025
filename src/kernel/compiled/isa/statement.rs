//! Splits an instruction into its mnemonic, operands and modifiers, and reads each.

use super::operand::{self, Fault, integer, registers};
use super::{Source, Span, Type, is_vector};
use crate::Arch;

/// The modifiers that take no value.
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

/// What a line's meaning depends on besides its text.
pub struct Context<'a> {
    pub arch: Arch,
    /// Where the image of the file is loaded.
    pub base: u64,
    /// Where the line is in that image.
    pub address: u64,
    /// What `s_getpc_b64` gives there, in that image.
    pub program_counter: u64,
    /// The instruction's first word, in a code object.
    pub encoding: Option<u32>,
    /// The value of an operand that names a label or symbol.
    pub symbol: &'a dyn Fn(&str) -> Option<u64>,
}

/// One instruction's words.
pub struct Statement<'a> {
    /// Without the suffix that names an encoding.
    pub mnemonic: &'a str,
    pub operands: Vec<&'a str>,
    modifiers: Vec<(&'a str, &'a str)>,
    pub context: &'a Context<'a>,
}

impl<'a> Statement<'a> {
    pub fn new(text: &'a str, context: &'a Context<'a>) -> Self {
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
        let plain = encodings.iter().find_map(|end| written.strip_suffix(end));
        let mut statement = Self {
            mnemonic: plain.unwrap_or(written),
            operands: Vec::new(),
            modifiers: Vec::new(),
            context,
        };
        for word in words {
            match word.split_once(':') {
                Some((key, value)) if !key.contains('[') => statement.modifiers.push((key, value)),
                _ if SWITCHES.contains(&word) => statement.modifiers.push((word, "")),
                _ => statement.operands.push(word),
            }
        }
        statement
    }

    pub fn modifier(&self, key: &str) -> Option<&'a str> {
        let found = self.modifiers.iter().find(|(name, _)| *name == key);
        found.map(|&(_, value)| value)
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
            return Err(self.refusal(index));
        }
        Ok(span)
    }

    /// One that must be just so many.
    pub fn exactly(&self, index: usize, vector: bool, count: u16) -> Result<Span, Fault> {
        let span = self.registers_of(index, vector, count)?;
        (span.count == count)
            .then_some(span)
            .ok_or_else(|| self.refusal(index))
    }

    fn refusal(&self, index: usize) -> Fault {
        format!("`{}` cannot take `{}`", self.mnemonic, self.operands[index])
    }

    pub fn source(&self, word: &str, kind: Type) -> Result<Source, Fault> {
        // A bare label stands for its distance in bytes, which only the assembler knows.
        let relocated = || (self.context.symbol)(word).filter(|_| word.contains(['@', '(']));
        operand::source(word, kind)
            .or_else(|| relocated().map(Source::constant))
            .ok_or_else(|| format!("cannot read the operand `{word}`"))
    }

    /// The address that an operand branches to.
    pub fn target(&self, index: usize) -> Result<u64, Fault> {
        let (word, here) = (self.operand(index)?, self.context.address);
        // A disassembly's labels need not be unique, so there the instruction itself is asked.
        (self
            .context
            .encoding
            .map(i64::from)
            .or_else(|| integer(word)))
        .map(|words| here.wrapping_add_signed(4 + 4 * i64::from(words as i16)))
        .or_else(|| (self.context.symbol)(word))
        .ok_or_else(|| format!("the label `{word}` is not in the file"))
    }
}
