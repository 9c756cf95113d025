//! One line's cells.
//!
//! Profilers bend the rules of CSV: they leave quotes in C++ names unescaped, and some leave the
//! names unquoted. Their rows also have thousands of cells, of which few are wanted. So a line is
//! only marked where its cells end, and a cell is trimmed and unquoted when it is asked for.

use memchr::memchr;
use std::borrow::Cow;

#[derive(Debug, Default)]
pub(super) struct Cells {
    pub text: String,
    /// Where each cell ends. The next begins one byte later.
    ends: Vec<usize>,
}

impl Cells {
    /// Finds the cells of `text`. False if it ends inside quotes.
    pub fn split(&mut self, separator: u8) -> bool {
        let line = self.text.as_bytes();
        self.ends.clear();
        let (mut at, mut closed) = (0, true);
        while let Some(quote) = memchr(b'"', &line[at..]).map(|offset| at + offset) {
            mark_separators(&line[..quote], at, separator, &mut self.ends);
            let start = self.ends.last().map_or(0, |end| end + 1);
            at = quote + 1;
            if line[start..quote].iter().rev().all(|&byte| byte == b' ') {
                let end = after_closing_quote(line, at, separator);
                (at, closed) = (end.unwrap_or(line.len()), end.is_some());
            }
        }
        mark_separators(line, at, separator, &mut self.ends);
        self.ends.push(line.len());
        closed
    }

    /// Replaces the cells with ones that are already apart.
    pub fn fill(&mut self, cells: impl Iterator<Item = impl AsRef<str>>) {
        self.text.clear();
        self.ends.clear();
        for cell in cells {
            self.text.push_str(cell.as_ref());
            self.ends.push(self.text.len());
            self.text.push(',');
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A cell without its quotes and outer spaces. Empty past the last cell.
    pub fn get(&self, index: usize) -> Cow<'_, str> {
        let cell = self.raw(index).trim();
        let quoted = cell.strip_prefix('"').and_then(|c| c.strip_suffix('"'));
        match quoted.map(str::trim) {
            Some(inner) if inner.contains('"') => inner.replace("\"\"", "\"").into(),
            inner => inner.unwrap_or(cell).into(),
        }
    }

    /// The value of a cell that is bare digits, with or without `.0`, as nearly all numbers are.
    pub fn digits(&self, index: usize) -> Option<u64> {
        let cell = self.raw(index).as_bytes();
        let digits = cell.strip_suffix(b".0").unwrap_or(cell);
        let append = |value: u64, byte: &u8| {
            (byte.is_ascii_digit()).then(|| 10 * value + u64::from(byte - b'0'))
        };
        let fits = (1..=u64::MAX.ilog10() as usize).contains(&digits.len());
        fits.then(|| digits.iter().try_fold(0, append))?
    }

    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Puts together an unquoted C++ name that its own commas split: the cell `first` takes in
    /// those that follow until its brackets close.
    pub fn rejoin_name(&mut self, first: usize) {
        let mut depth = 0;
        for last in first..self.len() {
            let piece = self.raw(last);
            if piece.trim_start().starts_with('"') {
                return;
            }
            depth += piece.matches(['(', '<']).count() as i64;
            depth -= piece.matches([')', '>']).count() as i64;
            if depth <= 0 {
                self.ends.drain(first..last);
                return;
            }
        }
    }

    /// A cell as it is written.
    pub fn raw(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else {
            return "";
        };
        let start = index.checked_sub(1).map_or(0, |last| self.ends[last] + 1);
        &self.text[start..end]
    }
}

/// Marks the separators in `line[from..]`, a word at a time: cells are too short for `memchr`.
fn mark_separators(line: &[u8], from: usize, separator: u8, ends: &mut Vec<usize>) {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let pattern = u64::from_ne_bytes([separator; 8]);
    let (blocks, rest) = line[from..].as_chunks::<64>();
    for (index, block) in blocks.iter().enumerate() {
        let mut found = 0;
        for (place, word) in block.as_chunks::<8>().0.iter().enumerate() {
            let differs = u64::from_le_bytes(*word) ^ pattern;
            // The top bit of each byte that equals the separator, gathered into one byte.
            let equal = !(((differs & LOW_BITS) + LOW_BITS) | differs | LOW_BITS);
            found |= ((equal >> 7).wrapping_mul(GATHER) >> 56) << (8 * place);
        }
        ends.extend((0..found.count_ones()).map(|_| {
            let offset = found.trailing_zeros() as usize;
            found &= found - 1;
            from + 64 * index + offset
        }));
    }
    let tail = line.len() - rest.len()..line.len();
    ends.extend(tail.filter(|&at| line[at] == separator));
}

/// A quote closes a cell only where a separator or the end of the line follows it.
fn after_closing_quote(line: &[u8], mut at: usize, separator: u8) -> Option<usize> {
    loop {
        at += memchr(b'"', &line[at..])? + 1;
        if line.get(at) == Some(&b'"') {
            at += 1;
            continue;
        }
        let next = line[at..].iter().find(|&&byte| byte != b' ');
        if next.is_none_or(|&byte| byte == separator) {
            return Some(at);
        }
    }
}
