//! A module's lines of code, symbols and constant data.

use crate::Arch;
use crate::kernel::compiled::isa::{Context, Decoded, decode, integer};
use crate::kernel::compiled::layout::Region;
use crate::kernel::compiled::place::Place;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// In the image of a file: where a symbol that it does not define is taken to be.
pub const UNDEFINED: u64 = 1 << 37;
/// In the image of a file: the table of addresses, with a symbol's entry at twice its address.
const ADDRESS_TABLE: u64 = 1 << 39;

/// One instruction as written.
#[derive(Debug, Clone)]
pub struct Line {
    pub text: Box<str>,
    /// Its line in the assembly, or in the disassembly of a code object.
    pub number: u64,
    /// The line by which warnings and assumptions name it.
    pub named: Place,
    pub address: u64,
    /// What `s_getpc_b64` gives here. In assembly that is 0, and symbols are counted from 0.
    pub program_counter: u64,
    /// Its first word, in a code object.
    pub encoding: Option<u32>,
    /// The source file and line that it was compiled from.
    pub source: Option<(Arc<str>, u32)>,
    /// Whether padding comes before it.
    pub padded: bool,
}

/// A module's code and data, by address.
#[derive(Debug)]
pub struct Image {
    /// Where it is loaded. All its addresses count from there.
    pub base: u64,
    /// In order of address.
    pub lines: Vec<Line>,
    /// The index of each function's first line, in order.
    pub functions: Vec<usize>,
    pub symbols: FxHashMap<String, u64>,
    /// Initialised data with its addresses, in order.
    pub(super) data: Vec<(u64, Vec<u8>)>,
    /// Variables that hold only zeros, so that the host must fill them.
    pub(super) unset: Vec<Range<u64>>,
}

impl Default for Image {
    fn default() -> Self {
        Self {
            base: Region::IMAGE.base(),
            lines: Vec::new(),
            functions: Vec::new(),
            symbols: FxHashMap::default(),
            data: Vec::new(),
            unset: Vec::new(),
        }
    }
}

impl Image {
    /// Names each instruction by the nearest line before it of its function's own source file.
    pub fn name_source_lines(&mut self, source: &Path) {
        for start in self.functions.clone() {
            let (function, mut own) = (self.function_around(start), None::<(Arc<str>, u32)>);
            for line in &mut self.lines[function] {
                let is_own =
                    |(file, _): &(Arc<str>, u32)| own.as_ref().is_none_or(|own| own.0 == *file);
                own = line.source.clone().filter(is_own).or(own);
                if let Some((file, number)) = &own {
                    line.named = Place::in_file(file, (*number).into(), source);
                }
            }
        }
    }

    /// What a line does, or what is wrong with it.
    pub fn decode(&self, line: &Line, arch: Arch) -> Result<Decoded, String> {
        let context = Context {
            arch,
            base: self.base,
            address: line.address,
            program_counter: line.program_counter,
            encoding: line.encoding,
            symbol: &|operand| self.resolve(operand),
        };
        decode(&line.text, &context)
    }

    pub fn line_at(&self, address: u64) -> Option<usize> {
        self.lines
            .binary_search_by_key(&address, |line| line.address)
            .ok()
    }

    /// The lines of the function that holds a line.
    pub fn function_around(&self, line: usize) -> Range<usize> {
        let next = self.functions.partition_point(|&start| start <= line);
        let start = next.checked_sub(1).map_or(0, |index| self.functions[index]);
        start..*self.functions.get(next).unwrap_or(&self.lines.len())
    }

    /// Constant data, if the file says what it is.
    pub fn data(&self, address: u64) -> Option<&[u8]> {
        if self.unset.iter().any(|range| range.contains(&address)) {
            return None;
        }
        let index = self.data.partition_point(|(start, _)| *start <= address);
        let (start, bytes) = &self.data[index.checked_sub(1)?];
        bytes.get(usize::try_from(address - start).ok()?..)
    }

    /// The bytes of the variables and constants, with their addresses. Those that the host must fill
    /// are zeros if they are wanted.
    pub fn variables(&self, with_unset: bool) -> impl Iterator<Item = (u64, Vec<u8>)> {
        let set = (self.data.iter()).filter(move |own| with_unset || self.data(own.0).is_some());
        let is_apart = |range: &&Range<u64>| {
            let mut sections = self.data.iter();
            !sections.any(|(start, bytes)| range.start.wrapping_sub(*start) < bytes.len() as u64)
        };
        let unset = self
            .unset
            .iter()
            .filter(move |_| with_unset)
            .filter(is_apart);
        let zeros = unset.map(|range| {
            (
                range.start,
                vec![0; (range.end - range.start).min(1 << 30) as usize],
            )
        });
        set.cloned().chain(zeros)
    }

    /// The address that an entry of the table of addresses holds.
    pub fn table_entry(address: u64) -> Option<u64> {
        (address >> 39 == ADDRESS_TABLE >> 39).then(|| (address - ADDRESS_TABLE) / 2)
    }

    /// The value of an operand that names a label or symbol.
    pub fn resolve(&self, operand: &str) -> Option<u64> {
        // A long branch: `(.LBB0_3-.Lpost_getpc0)&4294967295`, then the same `>>32`.
        if let Some(rest) = operand.strip_prefix('(')
            && let Some((labels, half)) = rest.split_once(')')
        {
            let target = self.symbols.get(labels.split_once('-')?.0)?;
            let shift = if half == ">>32" { 32 } else { 0 };
            return Some(target >> shift & 0xffff_ffff);
        }
        let Some((symbol, relocation)) = operand.split_once('@') else {
            return self.symbols.get(operand).copied();
        };
        let (kind, addend) =
            relocation.split_at(relocation.find(['+', '-']).unwrap_or(relocation.len()));
        let addend = integer(addend.trim_start_matches('+')).unwrap_or(0);
        let defined = self.symbols.get(symbol.trim_matches('"'));
        let address = defined.copied().unwrap_or(UNDEFINED);
        // The addends of 4 and 12 make up for the distance from `s_getpc_b64` to the constant.
        match kind {
            "rel32@lo" => Some(address.wrapping_add_signed(addend.wrapping_sub(4)) & 0xffff_ffff),
            "rel32@hi" => Some(address.wrapping_add_signed(addend.wrapping_sub(12)) >> 32),
            "gotpcrel32@lo" => Some((ADDRESS_TABLE + 2 * address) & 0xffff_ffff),
            "gotpcrel32@hi" => Some((ADDRESS_TABLE + 2 * address) >> 32),
            _ => None,
        }
    }
}
