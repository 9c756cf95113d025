//! The likely cause of a miss, in words.

use crate::prediction::Unit;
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
    let is_slower = error_pct < 0.0;
    let more = if is_slower { "more" } else { "less" };
    match clue {
        Clue::Noise => "Runs of one kernel differ by about this much.".to_owned(),
        Clue::Outlier { repeats, ratio } => format!(
            "This run is an outlier: the median of its {} repeats is {}.",
            count(*repeats as f64),
            off(*ratio)
        ),
        Clue::ColdStart => format!("It is a cold launch, which cost {more} than modelled."),
        Clue::Work { counter, ratio } => {
            format!("The predicted work is wrong: {counter} is {}.", off(*ratio))
        }
        Clue::FixedCost => {
            format!("It is mostly launch overhead, of which there was {more} than modelled.")
        }
        Clue::Clock { ratio } => format!(
            "Its cycles are only {}, so the clock differed, or the timed run from the counted one.",
            off(*ratio)
        ),
        Clue::PartialProfile => "The profile lacks some counters of work.".to_owned(),
        Clue::Stall { state, shares } => format!(
            "Waves spent {:.0}% of their time {}, not the predicted {:.0}%.",
            100.0 * shares.measured,
            state.meaning(),
            100.0 * shares.predicted
        ),
        Clue::Timing { counter, ratio } => format!("{counter} is {}.", off(*ratio)),
        Clue::Uncertain(one) => format!(
            "The prediction warns of {}.",
            cause_with_range(one.cause, [one.low, one.high])
        ),
        Clue::Rate(Unit::Latency) => {
            format!("No counter explains it; its waits probably cost {more} than modelled.")
        }
        Clue::Rate(unit) if is_slower => format!(
            "No counter explains it; the modelled rate of the {} was not reached.",
            unit.long_name()
        ),
        Clue::Rate(unit) => format!(
            "No counter explains it; the {} had less work or a higher rate than modelled.",
            unit.long_name()
        ),
    }
}
