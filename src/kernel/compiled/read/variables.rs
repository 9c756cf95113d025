//! The contents of the variables that assembly defines.

use crate::kernel::compiled::isa::integer;

/// In the image: where variables start, above all code.
const FIRST_VARIABLE: u64 = 1 << 30;
/// The distance between variables, whose sizes are not known when they start.
const VARIABLE_SPACING: u64 = 1 << 20;
/// Contents of a variable past this many bytes count as loaded data.
const MAX_CONSTANT_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Variables {
    /// Their addresses and contents, in order.
    all: Vec<(u64, Vec<u8>)>,
    /// The size so far of the one being read.
    last_size: u64,
}

impl Variables {
    /// Starts the next variable, and returns its address.
    pub fn start(&mut self) -> u64 {
        let last = self.all.last().map_or(FIRST_VARIABLE, |(start, _)| *start);
        let address =
            (last + std::mem::take(&mut self.last_size) + 1).next_multiple_of(VARIABLE_SPACING);
        self.all.push((address, Vec::new()));
        address
    }

    /// Adds to the variable being read. Its contents stop at the first thing that is no number.
    pub fn add(&mut self, word: &str, rest: &str) {
        let numbers = |width: usize| {
            let values: Option<Vec<i64>> =
                rest.split(',').map(|value| integer(value.trim())).collect();
            let bytes = values.map(|values| {
                values
                    .iter()
                    .flat_map(|value| value.to_le_bytes().into_iter().take(width))
                    .collect::<Vec<u8>>()
            });
            (bytes.as_ref().map_or(width, Vec::len) as u64, bytes)
        };
        let (size, bytes) = match word {
            ".byte" => numbers(1),
            ".short" => numbers(2),
            ".long" => numbers(4),
            ".quad" => numbers(8),
            ".zero" | ".space" => {
                let size = integer(rest).unwrap_or(0).clamp(0, 1 << 36) as u64;
                // Leading zeros this long are a variable that the host fills.
                (size, (size <= 4096).then(|| vec![0; size as usize]))
            }
            ".ascii" | ".asciz" => {
                let mut bytes = unescape(rest);
                bytes.extend((word == ".asciz").then_some(0));
                (bytes.len() as u64, Some(bytes))
            }
            _ => return,
        };
        if let (Some((_, contents)), Some(bytes)) = (self.all.last_mut(), bytes)
            && contents.len() as u64 == self.last_size
            && contents.len() + bytes.len() <= MAX_CONSTANT_BYTES
        {
            contents.extend(bytes);
        }
        self.last_size = (self.last_size + size).min(1 << 36);
    }

    /// Those that hold more than zeros. The host fills the others.
    pub fn initialised(mut self) -> Vec<(u64, Vec<u8>)> {
        self.all
            .retain(|(_, contents)| contents.iter().any(|&byte| byte != 0));
        self.all
    }
}

/// The bytes of a quoted string, in which the compiler writes tables of small numbers.
pub fn unescape(quoted: &str) -> Vec<u8> {
    let text = quoted
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
        .unwrap_or_default();
    let mut bytes = Vec::new();
    let mut letters = text.bytes();
    while let Some(letter) = letters.next() {
        bytes.push(
            match (letter, (letter == b'\\').then(|| letters.next()).flatten()) {
                (_, Some(first @ b'0'..=b'3')) => letters
                    .by_ref()
                    .take(2)
                    .fold(first - b'0', |value, digit| value << 3 | digit & 7),
                (_, Some(b'b')) => 8,
                (_, Some(b't')) => 9,
                (_, Some(b'n')) => 10,
                (_, Some(b'f')) => 12,
                (_, Some(b'r')) => 13,
                (_, Some(plain)) | (plain, None) => plain,
            },
        );
    }
    bytes
}
