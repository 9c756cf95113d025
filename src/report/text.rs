//! Numbers and names as people read them.

use crate::units::{Bytes, Joules, Nanoseconds, Watts};
use std::borrow::Cow;

/// What stands in a table for a value that is not known.
pub(super) const UNKNOWN: &str = "-";

/// What stands there for an effect that a profile cannot tell.
pub(super) const UNTOLD: &str = "cannot tell";

/// Text with its control characters spelled out, so that it cannot steer a terminal.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let spell = |letter: char| match is_unprintable(letter) {
        true => letter.escape_default().to_string(),
        false => letter.to_string(),
    };
    text.chars().map(spell).collect::<String>().into()
}

/// Control characters, those that turn the text after them around, and those that XML forbids.
fn is_unprintable(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// A time to four figures, in the unit that suits it.
pub(super) fn duration(time: Nanoseconds) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let time = rounded(time.0, 4);
    let fitting = units.into_iter().find(|&(size, _)| time >= size);
    let (size, unit) = fitting.unwrap_or((1.0, "ns"));
    let value = time / size;
    let decimals = (3.0 - value.max(1.0).log10().floor()).max(0.0) as usize;
    format!("{value:.decimals$} {unit}")
}

/// An energy to three figures, likewise.
pub(super) fn energy(energy: Joules) -> String {
    let units = [(1e3, "kJ"), (1.0, "J"), (1e-3, "mJ")];
    let fitting = units
        .into_iter()
        .find(|&(size, _)| rounded(energy.0, 3) >= size);
    let (size, unit) = fitting.unwrap_or((1e-6, "µJ"));
    format!("{} {unit}", figures(energy.0 / size, 3))
}

pub(super) fn watts(power: Watts) -> String {
    format!("{} W", count(power.0))
}

/// A value in some form, or the mark for an unknown one.
pub(super) fn or_unknown<T>(value: Option<T>, form: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| UNKNOWN.to_owned(), form)
}

/// A number rounded to some significant figures.
pub(super) fn rounded(value: f64, figures: usize) -> f64 {
    let decimals = figures.saturating_sub(1);
    format!("{value:.decimals$e}").parse().unwrap_or(value)
}

/// A number to at most so many significant figures, but with all of its whole part.
pub(super) fn figures(value: f64, most: usize) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        ..1e-6 | 1e18.. => format!("{:e}", rounded(value, most)),
        1e3.. if value.abs() >= 10f64.powi(most as i32 - 1) || value.fract() == 0.0 => count(value),
        _ => rounded(value, most).to_string(),
    }
}

/// A whole number, with commas between its thousands.
pub(super) fn count(value: f64) -> String {
    let digits = format!("{:.0}", value.abs());
    let mut text = String::from(if value <= -0.5 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A count with its noun: `1 row`, `2 rows`.
pub(super) fn counted(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", count(number as f64))
}

/// An amount of data, in the binary unit that suits it.
pub(super) fn bytes(amount: Bytes) -> String {
    let units = ["B", "KiB", "MiB", "GiB", "TiB"];
    let power = (amount.0.abs().max(1.0).log2() as usize / 10).min(units.len() - 1);
    let value = amount.0 / 1024f64.powi(power as i32);
    format!("{} {}", figures(value, 4), units[power])
}

/// A bandwidth in GB/s, without its unit.
pub(super) fn rate(gigabytes_per_second: f64) -> String {
    let decimals = if gigabytes_per_second < 10.0 { 2 } else { 1 };
    format!("{gigabytes_per_second:.decimals$}")
}

/// A share of 1, as `12.3%`.
pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share + 0.0)
}

/// A share of 1 with its sign, as `+12.3%`.
pub(super) fn signed_percent(share: f64) -> String {
    format!("{:+.1}%", (1e3 * share).round() / 10.0 + 0.0)
}

/// A share of 1 as a bar of text.
pub(super) fn bar(share: f64) -> String {
    const LENGTH: f64 = 20.0;
    "█".repeat((share.clamp(0.0, 1.0) * LENGTH).round() as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!(duration(Nanoseconds(999_990.0)), "1.000 ms");
        assert_eq!(count(-1_234_567.4), "-1,234,567");
        assert_eq!(figures(0.1 + 0.2, 5), "0.3");
        assert_eq!(figures(123_456.7, 3), "123,457");
        assert_eq!(bytes(Bytes(1536.0 * 1024.0)), "1.5 MiB");
        assert_eq!(signed_percent(-0.0001), "+0.0%");
        assert_eq!(counted(2, "dispatch"), "2 dispatches");
    }
}
