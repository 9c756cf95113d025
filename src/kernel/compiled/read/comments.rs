//! Takes the comments out of assembly, a line at a time.

use std::borrow::Cow;

#[derive(Default)]
pub struct Comments {
    /// Whether a `/*` is open.
    in_block: bool,
}

impl Comments {
    /// What is left of the next line, without outer spaces.
    pub fn strip<'a>(&mut self, mut line: &'a str) -> Cow<'a, str> {
        let mut before = String::new();
        loop {
            if self.in_block {
                let end = line.split_once("*/");
                (line, self.in_block) = (end.unwrap_or_default().1, end.is_none());
            }
            if before.trim().is_empty() && line.trim_start().starts_with('#') {
                return "".into();
            }
            let (kept, comment) = line.split_at(start_of_comment(line).unwrap_or(line.len()));
            match comment.strip_prefix("/*") {
                Some(rest) => {
                    before.extend([kept, " "]);
                    (line, self.in_block) = (rest, true);
                }
                None if before.is_empty() => return kept.trim().into(),
                None => return (before + kept).trim().to_owned().into(),
            }
        }
    }
}

fn start_of_comment(line: &str) -> Option<usize> {
    let (mut quoted, mut escaped, bytes) = (false, false, line.as_bytes());
    (0..bytes.len()).find(|&at| {
        quoted ^= bytes[at] == b'"' && !escaped;
        escaped = bytes[at] == b'\\' && !escaped;
        !quoted && matches!(bytes[at..], [b';', ..] | [b'/', b'/' | b'*', ..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_comment_hides_the_others() {
        let lines = [
            ("s_nop /* ; */ 0 // /*", "s_nop   0"),
            (".ascii \"/* ; \\\" //\" ; end", ".ascii \"/* ; \\\" //\""),
            ("s_nop 1 /* opens", "s_nop 1"),
            ("# \"still open", ""),
            ("closes */ s_nop 2", "s_nop 2"),
            ("# /* not opened", ""),
            ("s_nop 3", "s_nop 3"),
        ];
        let mut comments = Comments::default();
        for (line, kept) in lines {
            assert_eq!(comments.strip(line), kept);
        }
    }
}
