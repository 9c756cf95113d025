//! Numbered lines of text, whatever ends them.

use crate::{Error, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::sync::Arc;

/// The longest line. The header of a full MI300X profile has 50 KB.
pub(super) const MAX_LINE_BYTES: usize = 4 << 20;

pub(in crate::trace) struct Lines {
    file: Arc<str>,
    reader: BufReader<Box<dyn Read>>,
    bytes: Vec<u8>,
    /// Lines that were read ahead, to be given again.
    ahead: VecDeque<String>,
    after_carriage_return: bool,
    /// The number of the last line, once it is known to have no line end.
    unended: Option<u64>,
    /// The number of the line last given, counted from 1.
    pub number: u64,
}

impl Lines {
    pub fn new(file: Arc<str>, bytes: Box<dyn Read>) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let text = decoder.utf8_passthru(true).build(bytes);
        Self {
            file,
            reader: BufReader::with_capacity(1 << 17, Box::new(text)),
            bytes: Vec::new(),
            ahead: VecDeque::new(),
            after_carriage_return: false,
            unended: None,
            number: 0,
        }
    }

    /// Takes back the lines last given.
    pub fn unread(&mut self, lines: Vec<String>) {
        self.number -= lines.len() as u64;
        self.ahead = lines.into();
    }

    /// Adds the next line to `text`, without its end. False when there is none.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool> {
        if let Some(line) = self.ahead.pop_front() {
            text.push_str(&line);
        } else if self.fill(MAX_LINE_BYTES.saturating_sub(text.len()))? {
            let line = String::from_utf8_lossy(&self.bytes);
            // Files that were concatenated have a byte-order mark at the start of each part.
            text.push_str(line.trim_start_matches('\u{feff}'));
        } else {
            return Ok(false);
        }
        self.number += 1;
        Ok(true)
    }

    /// Whether the file stops within the line last given.
    pub fn is_unended(&self) -> bool {
        self.unended == Some(self.number)
    }

    fn fill(&mut self, room: usize) -> Result<bool> {
        self.bytes.clear();
        loop {
            let buffer = match self.reader.fill_buf() {
                Ok([]) if self.bytes.is_empty() => return Ok(false),
                Ok([]) => {
                    self.unended = Some(self.number + 1);
                    return Ok(true);
                }
                Ok(buffer) => buffer,
                Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                    return Err(self.error("the gzipped file is truncated"));
                }
                Err(cause) => return Err(self.error(cause)),
            };
            if std::mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            self.bytes.extend_from_slice(&buffer[..length]);
            self.after_carriage_return = buffer.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            if self.bytes.len() > room {
                let limit = MAX_LINE_BYTES >> 20;
                return Err(self.error(format!("the line is longer than the limit of {limit} MiB")));
            }
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(&*self.file, self.number + 1, cause)
    }
}
