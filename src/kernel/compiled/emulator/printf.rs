//! A kernel's `printf`, which reaches the host as a message of words, seven at a time.
//!
//! The first word chooses the output. The format follows, and then a word for each number. A string stands
//! in its place, and is padded to whole words like the format.

use fish_printf::{Arg, printf_c_locale};
use rustc_hash::FxHashMap;

/// Is given what kernels print.
pub type Printer<'a> = &'a (dyn Fn(Output, &[u8]) + Sync);

/// The fields of a packet's first word.
const BEGINS: u64 = 1;
const ENDS: u64 = 2;
const LENGTH_SHIFT: u32 = 5;
const ID_SHIFT: u32 = 8;
/// The widest field, and the most digits.
const MOST_WIDTH: i64 = 1 << 16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Output {
    Stdout,
    Stderr,
}

/// Those that have begun and not ended.
#[derive(Default)]
pub(super) struct Messages {
    open: FxHashMap<u64, Vec<u8>>,
    count: u64,
}

impl Messages {
    /// Takes a lane's packet, and gives its answer: the message's id, or at its end the bytes printed.
    pub fn add(&mut self, [head, words @ ..]: [u64; 8], printer: Printer<'_>) -> u64 {
        self.count += head & BEGINS;
        let id = if head & BEGINS != 0 {
            self.count
        } else {
            head >> ID_SHIFT
        };
        let words = words.iter().take((head >> LENGTH_SHIFT & 7) as usize);
        let message = self.open.entry(id).or_default();
        message.extend(words.flat_map(|word| word.to_le_bytes()));
        if head & ENDS == 0 {
            return id << ID_SHIFT;
        }
        let message = self.open.remove(&id).unwrap_or_default();
        let mut rest = Words(&message);
        let output = match rest.number().unwrap_or(0) & 1 {
            0 => Output::Stdout,
            _ => Output::Stderr,
        };
        let text = formatted(rest.string().unwrap_or_default(), rest);
        printer(output, &text);
        text.len() as u64
    }
}

struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    fn number(&mut self) -> Option<u64> {
        let (word, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u64::from_le_bytes(*word))
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let string = &self.0[..memchr::memchr(0, self.0)?];
        self.0 = self.0.get((string.len() + 1).next_multiple_of(8)..)?;
        Some(string)
    }
}

/// As in ROCm, the text ends where a conversion is not valid or has no argument.
fn formatted(mut format: &[u8], mut arguments: Words<'_>) -> Vec<u8> {
    let mut text = Vec::new();
    while let Some(start) = memchr::memchr(b'%', format) {
        text.extend(&format[..start]);
        let is_last = |letter: &u8| b"%diouxXfFeEgGaAcspn".contains(letter);
        let length = format[start + 1..]
            .iter()
            .position(is_last)
            .map(|at| at + 2);
        let Some((specification, rest)) = length.map(|length| format[start..].split_at(length))
        else {
            return text;
        };
        match converted(&String::from_utf8_lossy(specification), &mut arguments) {
            Some(field) => text.extend(field),
            None => return text,
        }
        format = rest;
    }
    [&text, format].concat()
}

fn converted(specification: &str, words: &mut Words<'_>) -> Option<Vec<u8>> {
    let bits = match specification
        .matches(['h', 'l', 'j', 'z', 't'])
        .collect::<String>()
        .as_str()
    {
        "hh" => 8,
        "h" => 16,
        "" => 32,
        _ => 64,
    };
    let mut arguments = Vec::new();
    for _ in specification.matches('*') {
        let width = i64::from(words.number()? as i32).clamp(-MOST_WIDTH, MOST_WIDTH);
        arguments.push(Arg::SInt(width, 64));
    }
    arguments.push(match specification.chars().last()? {
        '%' => return Some(b"%".to_vec()),
        'c' if specification == "%c" => return Some(vec![words.number()? as u8]),
        'n' => return words.number().map(|_| Vec::new()),
        'd' | 'i' => Arg::SInt((words.number()? << (64 - bits)) as i64 >> (64 - bits), 64),
        'o' | 'u' | 'x' | 'X' => Arg::UInt(words.number()? & u64::MAX >> (64 - bits)),
        'c' => Arg::UInt(words.number()? & 0xff),
        'p' => match words.number()? {
            0 => return Some(b"(nil)".to_vec()),
            address => Arg::UInt(address),
        },
        's' => Arg::String(String::from_utf8_lossy(words.string()?).into_owned()),
        _ => Arg::Float(f64::from_bits(words.number()?)),
    });
    let mut field = String::new();
    let plain = specification.replace(['h', 'l', 'j', 'z', 't', 'L'], "");
    printf_c_locale(&mut field, plain.as_str(), &mut arguments).ok()?;
    Some(field.into_bytes())
}
