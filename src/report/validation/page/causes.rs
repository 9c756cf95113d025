//! The likely cause of a miss, in words.

use crate::report::groups::cause_with_range;
use crate::report::text::{count, figures, signed_percent};
use crate::study::validation::diagnosis::{Clue, clues};
use crate::study::validation::worst::WorstRow;

const MOST_CLUES: usize = 2;

pub(super) fn likely(worst: &WorstRow<'_>) -> String {
    let clues = clues(worst.row, &worst.launches);
    let sentences = clues.iter().take(MOST_CLUES);
    Vec::from_iter(sentences.map(|clue| sentence(clue, worst.error_pct))).join(" ")
}

fn sentence(clue: &Clue, error_pct: f64) -> String {
    let off = |ratio: f64| match ratio {
        ..2.0 => format!("{} off", signed_percent(ratio - 1.0)),
        _ => format!("{} times too high", figures(ratio, 2)),
    };
    let more = if error_pct < 0.0 { "more" } else { "less" };
    match clue {
        Clue::Noise => "Runs of one kernel differ by about this much.".to_owned(),
        Clue::Outlier { is_first, repeats, ratio } => format!(
            "{}: the median of its {} repeats is {}.",
            match is_first {
                true => "The kernel's first run is an outlier",
                false => "This run is an outlier",
            },
            count(*repeats as f64),
            off(*ratio)
        ),
        Clue::ColdStart => "It is a cold launch, whose extra cost varies.".to_owned(),
        Clue::Work { counter, ratio } => {
            format!("The predicted work is wrong: {counter} is {}.", off(*ratio))
        }
        Clue::FixedCost => {
            format!("It is mostly launch overhead, which cost {more} than modelled.")
        }
        Clue::Clock { ratio } => format!(
            "Its cycles are only {}, so the clock differed, or the profiler's runs did.",
            off(*ratio)
        ),
        Clue::PartialProfile => "The profile lacks some counters of work, so the model cannot see all that the kernel does.".to_owned(),
        Clue::Stall { state, shares } => format!(
            "Waves spent {:.0}% of their time {}, not the predicted {:.0}%.",
            100.0 * shares.measured,
            super::stalls::meaning(*state),
            100.0 * shares.predicted
        ),
        Clue::Timing { counter, ratio } => format!("{counter} is {}.", off(*ratio)),
        Clue::Uncertain(one) => format!(
            "The prediction warns of {}.",
            cause_with_range(one.cause, [one.low, one.high])
        ),
        Clue::Rate { unit, ratio } => format!(
            "Only its limit stands out: {}, at {ratio:.2} times the modelled rate.",
            unit.long_name()
        ),
    }
}
