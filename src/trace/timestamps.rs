//! Durations from timestamps, which may be fractional, rounded, or too long for an `f64`.

use super::table::Row;
use crate::Result;
use crate::units::Nanoseconds;

/// How far a begin may precede its dispatch through drift between the host's clock and the card's.
const DRIFT_NS: f64 = 1e6;
/// The largest share of a duration that rounding of its timestamps may account for.
const MAX_ROUNDING: f64 = 0.01;
/// Two whole timestamps that both end in this many zeros were rounded before they were written.
const ROUNDED_ZEROS: i32 = 8;

/// What is wrong with a dispatch's timestamps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TimeFault {
    Reversed,
    Zero,
    Missing,
    Rounded,
    /// The begin is long before the dispatch, but the end is not.
    StaleBegin,
    /// Both begin and end are long before the dispatch.
    OtherRun,
    /// A join by row number gave it the time of another dispatch.
    OtherKernel,
}

impl TimeFault {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Reversed => "the end is before the begin, so the duration is unknown",
            Self::Zero => {
                "a timestamp is zero, or the end equals the begin, so the duration is unknown"
            }
            Self::Missing => "the begin or the end is missing, so the duration is unknown",
            Self::Rounded => {
                "the timestamps were rounded, as by a spreadsheet, so the duration is lost"
            }
            Self::StaleBegin => {
                "the begin is long before the dispatch and cannot be this kernel's, \
                 so the duration is unknown"
            }
            Self::OtherRun => {
                "the begin and end are long before the dispatch, so the dispatch time is from \
                 another run; the duration is the end less the begin"
            }
            Self::OtherKernel => {
                "the time here contradicts the run without counters: passes joined by row number \
                 gave it another kernel's, so the duration is taken from that run"
            }
        }
    }
}

/// A time in nanoseconds, exactly as written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Timestamp {
    whole: u64,
    fraction: f64,
    /// The power of ten that it may have been rounded to.
    rounding: i32,
}

impl Timestamp {
    pub fn read(row: &Row, column: Option<usize>) -> Result<Option<Self>> {
        let Some(column) = column else {
            return Ok(None);
        };
        let numeral = row.numeral(column)?;
        if numeral.is_empty() || numeral.eq_ignore_ascii_case("nan") {
            return Ok(None);
        }
        let fault = || row.error_in(column, "is not a timestamp in nanoseconds");
        Self::parse(&numeral).map(Some).ok_or_else(fault)
    }

    pub fn exact(whole: u64) -> Self {
        Self {
            whole,
            fraction: 0.0,
            rounding: 0,
        }
    }

    fn parse(numeral: &str) -> Option<Self> {
        let (mantissa, exponent) = match numeral.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, Some(i32::from(exponent.parse::<i8>().ok()?))),
            None => (numeral, None),
        };
        let (before, after) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mut digits = before.chars().chain(after.chars());
        let append = |value: u128, digit: char| {
            (value.checked_mul(10)?).checked_add(digit.to_digit(10)?.into())
        };
        let value = digits.try_fold(0, append).filter(|_| !before.is_empty())?;
        let power = exponent.unwrap_or(0) - after.len() as i32;
        let scale = 10_u128.checked_pow(power.unsigned_abs())?;
        let (whole, fraction) = match power {
            0.. => (value.checked_mul(scale)?, 0.0),
            _ => (value / scale, (value % scale) as f64 / scale as f64),
        };
        let zeros = (before.len() - before.trim_end_matches('0').len()) as i32;
        let is_rounded = zeros >= ROUNDED_ZEROS && before.len() > 12;
        Some(Self {
            whole: whole.try_into().ok()?,
            fraction,
            rounding: if is_rounded { zeros } else { power.max(0) },
        })
    }

    fn since(self, earlier: Self) -> f64 {
        let whole = i128::from(self.whole) - i128::from(earlier.whole);
        whole as f64 + (self.fraction - earlier.fraction)
    }
}

/// The duration, where the timestamps give one, and what is wrong with them.
pub(super) fn duration(
    begin: Timestamp,
    end: Timestamp,
    dispatched: Option<Timestamp>,
) -> (Option<Nanoseconds>, Option<TimeFault>) {
    let length = end.since(begin);
    // Trailing zeros are not written, so the finer of the two shows the precision.
    let rounding = begin.rounding.min(end.rounding);
    let dispatched = dispatched.filter(|at| at.since(begin) > DRIFT_NS + 10_f64.powi(at.rounding));
    let fault = if rounding > 0 && 10_f64.powi(rounding) > MAX_ROUNDING * length.abs() {
        TimeFault::Rounded
    } else if length < 0.0 {
        TimeFault::Reversed
    } else if length == 0.0 || (begin.whole == 0 && end.whole > 10_u64.pow(11)) {
        TimeFault::Zero
    } else {
        match dispatched {
            Some(at) if end.since(at) >= 0.0 => TimeFault::StaleBegin,
            other_run => {
                return (
                    Some(Nanoseconds(length)),
                    other_run.map(|_| TimeFault::OtherRun),
                );
            }
        }
    };
    (None, Some(fault))
}
