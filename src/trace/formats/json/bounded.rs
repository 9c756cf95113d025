//! The limits on JSON's nesting and strings, which hold for the parts that the parser only skips too.

use std::io::{self, Read};

/// Real traces nest under 10 deep.
const MAX_DEPTH: u32 = 64;
const MAX_STRING_BYTES: usize = 16 << 20;

pub(super) struct Bounded<R> {
    inner: R,
    depth: u32,
    /// The length so far of the string that is open.
    string: Option<usize>,
    escaped: bool,
}

impl<R> Bounded<R> {
    pub fn new(inner: R) -> Self {
        Self {
            inner,
            depth: 0,
            string: None,
            escaped: false,
        }
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let (mut depth, mut string, mut escaped) = (self.depth, self.string, self.escaped);
        for &byte in &buffer[..count] {
            match (string, byte) {
                (Some(_), b'"') if !escaped => string = None,
                (Some(length), _) => {
                    (string, escaped) = (Some(length + 1), byte == b'\\' && !escaped);
                }
                (None, b'"') => string = Some(0),
                (None, b'[' | b'{') if depth == MAX_DEPTH => {
                    let cause = format!("it nests past the limit of {MAX_DEPTH} levels");
                    return Err(io::Error::other(cause));
                }
                (None, b'[' | b'{') => depth += 1,
                (None, b']' | b'}') => depth = depth.saturating_sub(1),
                (None, _) => {}
            }
        }
        (self.depth, self.string, self.escaped) = (depth, string, escaped);
        if string > Some(MAX_STRING_BYTES) {
            let cause = format!(
                "a string is past the limit of {} MiB",
                MAX_STRING_BYTES >> 20
            );
            return Err(io::Error::other(cause));
        }
        Ok(count)
    }
}
