//! JSON as the parser gets it: within the limits on nesting and strings, which hold for the parts that
//! it only skips too, and with `null` for the numbers that JSON lacks but Python and C++ print.

use std::io::{self, Cursor, Read};

/// Real traces nest under 10 deep.
const MAX_DEPTH: u32 = 64;
const MAX_STRING_BYTES: usize = 16 << 20;
const CHUNK_BYTES: u64 = 1 << 17;
/// In any letter case, and with or without a sign.
const NOT_FINITE: [&[u8]; 3] = [b"nan", b"infinity", b"inf"];
const LONGEST_WORD: usize = "-infinity".len();

pub(super) struct Bounded<R> {
    inner: R,
    /// The bytes that have been read and not yet checked.
    chunk: Vec<u8>,
    checked: Cursor<Vec<u8>>,
    depth: u32,
    /// The length so far of the string that is open.
    string: Option<usize>,
    escaped: bool,
}

impl<R: Read> Bounded<R> {
    pub fn new(inner: R) -> Self {
        Self {
            inner,
            chunk: Vec::new(),
            checked: Cursor::default(),
            depth: 0,
            string: None,
            escaped: false,
        }
    }

    fn refill(&mut self) -> io::Result<()> {
        let count = (self.inner.by_ref().take(CHUNK_BYTES)).read_to_end(&mut self.chunk)?;
        // A word at the end may go on in the next chunk.
        let tail = self.chunk.iter().rev().take(LONGEST_WORD);
        let word = tail.take_while(|&&byte| byte == b'-' || byte.is_ascii_alphabetic());
        let end = match count as u64 {
            CHUNK_BYTES => self.chunk.len() - word.count(),
            _ => self.chunk.len(),
        };
        self.checked.set_position(0);
        self.checked.get_mut().clear();
        self.check(end)?;
        self.chunk.drain(..end);
        Ok(())
    }

    /// Passes on the chunk up to `end`.
    fn check(&mut self, end: usize) -> io::Result<()> {
        let (chunk, checked) = (&self.chunk[..end], self.checked.get_mut());
        let (mut depth, mut string, mut escaped) = (self.depth, self.string, self.escaped);
        let (mut at, mut copied) = (0, 0);
        while at < end {
            if let Some(length) = string {
                let from = at + usize::from(escaped);
                let is_mark = |&byte: &u8| byte == b'"' || byte == b'\\';
                let mark = chunk[from..].iter().position(is_mark);
                let next = mark.map_or(end, |offset| from + offset + 1);
                escaped = mark.is_some() && chunk[next - 1] == b'\\';
                string = (mark.is_none() || escaped).then_some(length + next - at);
                at = next;
                continue;
            }
            match chunk[at] {
                b'"' => string = Some(0),
                byte if byte < b'I' => {}
                b'[' | b'{' if depth == MAX_DEPTH => {
                    let cause = format!("it nests past the limit of {MAX_DEPTH} levels");
                    return Err(io::Error::other(cause));
                }
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {
                    if let Some(length) = not_finite(&chunk[at..]) {
                        let before = &chunk[copied..at];
                        checked.extend(before.strip_suffix(b"-").unwrap_or(before));
                        checked.extend(b"null");
                        copied = at + length;
                        at = copied - 1;
                    }
                }
            }
            at += 1;
        }
        checked.extend(&chunk[copied..]);
        (self.depth, self.string, self.escaped) = (depth, string, escaped);
        if string > Some(MAX_STRING_BYTES) {
            let cause = format!(
                "a string is past the limit of {} MiB",
                MAX_STRING_BYTES >> 20
            );
            return Err(io::Error::other(cause));
        }
        Ok(())
    }
}

/// The length of the word for such a number, if the bytes start with one.
fn not_finite(bytes: &[u8]) -> Option<usize> {
    let starts =
        |word: &&[u8]| (bytes.get(..word.len())).is_some_and(|own| own.eq_ignore_ascii_case(word));
    NOT_FINITE.into_iter().find(starts).map(<[u8]>::len)
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.checked.position() == self.checked.get_ref().len() as u64 {
            self.refill()?;
        }
        self.checked.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_become_null_wherever_a_chunk_ends() {
        let words = r#"[NaN,-Infinity,"NaN \" inf",null,-1,inf,-nan]"#;
        let strict = r#"[null,null,"NaN \" inf",null,-1,null,null]"#;
        for shift in 0..words.len() {
            let text = " ".repeat(CHUNK_BYTES as usize - shift) + words;
            let read = io::read_to_string(Bounded::new(text.as_bytes())).unwrap();
            assert_eq!(read.trim_start(), strict, "{shift}");
        }
    }
}
