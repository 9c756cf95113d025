//! Numbers and names as people read them.

use crate::units::Nanoseconds;
use std::borrow::Cow;

/// What stands in a table for a value that is not known.
pub(super) const UNKNOWN: &str = "-";

/// Text with its control characters spelled out, so that it cannot steer a terminal.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let spell = |letter: char| match letter.is_control() {
        true => letter.escape_default().to_string(),
        false => letter.to_string(),
    };
    text.chars().map(spell).collect::<String>().into()
}

/// A time to four figures, in the unit that suits it.
pub(super) fn duration(time: Nanoseconds) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let fitting = units.into_iter().find(|&(size, _)| time.0 >= size);
    let (size, unit) = fitting.unwrap_or((1.0, "ns"));
    let value = time.0 / size;
    let decimals = (3.0 - value.max(1.0).log10().floor()).max(0.0) as usize;
    format!("{value:.decimals$} {unit}")
}

/// A value in some form, or the mark for an unknown one.
pub(super) fn or_unknown<T>(value: Option<T>, form: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| UNKNOWN.to_owned(), form)
}
