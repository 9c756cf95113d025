//! The `Name(value)` fields of one line, among whatever the program printed.

use crate::trace::names;
use crate::trace::roles::is_known_column;

/// How a dispatch starts: from ROCm 5.7 on, and before.
const STARTS: [&str; 2] = ["Dispatch_ID(", "dispatch["];

#[derive(Debug, Clone, Copy)]
pub(super) struct Field<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// The line from where a dispatch starts. Output without a line end may come before that.
pub(super) fn from_dispatch(line: &str) -> Option<&str> {
    starts(line).find(|rest| {
        let second = next(rest).and_then(|(_, rest)| next(rest.trim_start().strip_prefix(',')?));
        second.is_some_and(|(field, _)| is_known_column(field.name))
    })
}

/// Whether the first field of a dispatch opens in the line.
pub(super) fn opens_dispatch(line: &str) -> bool {
    starts(line).next().is_some()
}

fn starts(line: &str) -> impl Iterator<Item = &str> {
    let places = memchr::memchr2_iter(b'D', b'd', line.as_bytes());
    places.map(|at| &line[at..]).filter(|rest| {
        let is_start = |start: &&str| {
            (rest.get(..start.len())).is_some_and(|own| own.eq_ignore_ascii_case(start))
        };
        STARTS.iter().any(is_start)
    })
}

/// Whether a line holds more fields of the dispatch above it.
pub(super) fn is_continuation(line: &str) -> bool {
    let after_comma = line.trim_start().strip_prefix(',');
    let named = after_comma.unwrap_or(line).split_once('(');
    named.is_some_and(|(name, value)| {
        let is_number = value.starts_with(|first: char| first.is_ascii_digit());
        let is_counter = names::canonical(name.trim()).is_some();
        is_name(name.trim()) && (is_counter || after_comma.is_some() && is_number)
    })
}

/// The fields of a text that starts with one, or else the part of it that is no whole field.
pub(super) fn split(text: &str) -> Result<Vec<Field<'_>>, &str> {
    let (mut fields, mut rest) = (Vec::new(), text.trim_start_matches([',', ' ', '\t']));
    while !rest.is_empty() {
        let (field, after) = next(rest).ok_or(rest)?;
        fields.push(field);
        // What follows without a comma is the program's, unless another thread's dispatch is in it.
        rest = match after.trim_start().strip_prefix(',') {
            Some(more) => more.trim_start(),
            None => from_dispatch(after).unwrap_or_default(),
        };
    }
    Ok(fields)
}

/// The field at the start of a text, and what follows it.
fn next(text: &str) -> Option<(Field<'_>, &str)> {
    let text = text.trim_start();
    let (name, rest) = text.split_once(['(', '['])?;
    let (name, (value, rest)) = if text[name.len()..].starts_with('[') && is_dispatch(name) {
        (name, rest.split_once(']')?)
    } else {
        let (name, rest) = text.split_once('(')?;
        (name.trim_end(), until_closed(rest)?)
    };
    is_name(name).then_some((Field { name, value }, rest))
}

/// Whether it is the name of a dispatch's first field.
pub(super) fn is_dispatch(name: &str) -> bool {
    let mut names = STARTS.iter().map(|start| &start[..start.len() - 1]);
    names.any(|known| known.eq_ignore_ascii_case(name))
}

/// A value, and what follows its closing bracket. A kernel's name has brackets and quotes of its own.
fn until_closed(text: &str) -> Option<(&str, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        let mut ends =
            (quoted.match_indices("\")")).map(|(at, _)| (&quoted[..at], &quoted[at + 2..]));
        return ends.find(|(_, rest)| {
            let more = rest.trim_start().strip_prefix(',');
            let name = more.and_then(|more| Some(more.split_once('(')?.0.trim()));
            rest.trim().is_empty() || name.is_some_and(is_name)
        });
    }
    let mut depth = 1;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })?;
    Some((&text[..end], &text[end + 1..]))
}

fn is_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-[]".contains(&byte);
    name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.bytes().all(is_plain)
}
