//! The report's first screen: the verdict, the times, and the worst rows with their likely causes.

use super::counters::CLOSE_PCT;
use super::times::Times;
use super::{causes, inputs};
use crate::prediction::COVERAGE;
use crate::report::groups::{self, label};
use crate::report::html::{Entry, Page};
use crate::report::text::{count, counted, duration, figures, signed_percent};
use crate::report::validation::tables::{self, pct, size};
use crate::statistics::mean;
use crate::study::validation::worst::WorstRow;
use crate::study::{Score, Validation};
use crate::work::WaveState;

/// Errors within this factor of each other are about the same.
const ALIKE: f64 = 1.1;
/// Intervals that hold this much less than they should are too narrow.
const SHORTFALL: f64 = 0.1;

pub(super) fn verdict(score: &Score) -> String {
    let Some((model, roofline)) = score.model.zip(score.roofline) else {
        return "No row has both a measured time and a prediction.".to_owned();
    };
    let gain = roofline.mean_pct / model.mean_pct;
    let beside = match gain {
        ALIKE.. if gain.is_finite() => format!("{} times closer than", figures(gain, 2)),
        ALIKE.. => "closer than".to_owned(),
        _ if gain > ALIKE.recip() => "no closer than".to_owned(),
        _ => "further off than".to_owned(),
    };
    let mean = pct(model.mean_pct);
    format!("Predicted times are {mean} off on average, {beside} a datasheet roofline.")
}

fn coverage(held: f64) -> String {
    let is_narrow = held < COVERAGE - SHORTFALL;
    let only = if is_narrow { " only" } else { "" };
    format!(
        " The 80% intervals hold{only} {:.0}% of the measured times.",
        100.0 * held
    )
}

pub(super) fn write(page: &mut Page, validation: &Validation, devices: &[&str], times: &Times) {
    page.text(scope(validation, devices));
    if validation.score.model.is_none() {
        return;
    }
    page.columns(
        |page| {
            page.charts([times.against_measured(), times.beside_roofline()]);
        },
        |page| {
            page.tiles(tiles(validation));
            page.subsection("Worst rows, and their likely causes");
            let worst = validation.worst(tables::WORST_ROWS);
            page.entries(worst.iter().map(|worst| entry(validation, worst)));
        },
    );
}

fn scope(validation: &Validation, devices: &[&str]) -> String {
    let score = &validation.score;
    let (seen, scored) = (size(score.seen_by_fit), size(score.model));
    let mut text = format!(
        "This covers {} from {} on {}.",
        counted(score.rows, "row"),
        counted(validation.cases.len(), "input"),
        devices.join(", ")
    );
    if (1..score.rows).contains(&scored) {
        text += &format!(" Only {} can be scored.", count(scored as f64));
    }
    text.extend(score.coverage.map(coverage));
    text + &match seen {
        0 if scored == 0 => String::new(),
        0 => " The fit has seen none of the rows.".to_owned(),
        _ if seen == scored => " The fit has seen every row, which flatters it.".to_owned(),
        _ => format!(
            " The fit has seen {}, which flatters it.",
            counted(seen, "row")
        ),
    }
}

/// Each way to judge the model that these inputs allow, beyond the verdict's.
fn tiles(validation: &Validation) -> Vec<(String, String)> {
    let score = &validation.score;
    let by_group = score.model_by_group.map(|errors| {
        let groups = counted(errors.count, "kernel");
        let caption = format!("mean error over {groups}, each grid counting once");
        (pct(errors.mean_pct), caption)
    });
    let unseen = score.unseen_by_fit.map(|errors| {
        let rows = counted(errors.count, "row");
        let caption = format!("mean error over {rows} that the fit has not seen");
        (pct(errors.mean_pct), caption)
    });
    let counters = (validation.counters.iter()).filter_map(|counter| counter.errors_by_group);
    let close = counters.clone().filter(|all| all.mean_pct <= CLOSE_PCT);
    let counters = Some(counters.count()).filter(|&all| all > 0).map(|all| {
        let caption = format!("predicted counters are within {CLOSE_PCT}% on average");
        (format!("{} of {all}", close.count()), caption)
    });
    let waits = (validation.stalls.iter()).filter(|stall| stall.state != WaveState::Executing);
    let stalls = mean(waits.filter_map(|stall| stall.mean_points_by_group)).map(|points| {
        let caption = "mean error in the shares of a wave's life spent waiting".to_owned();
        (format!("{points:.0} points"), caption)
    });
    let tiles = [
        by_group.filter(|_| tables::has_groups(validation)),
        unseen.filter(|_| score.seen_by_fit.is_some()),
        counters,
        stalls,
    ];
    tiles.into_iter().flatten().collect()
}

pub(super) fn entry(validation: &Validation, worst: &WorstRow<'_>) -> Entry {
    let (row, job) = (worst.row, &worst.row.job);
    let case = &validation.cases[worst.case];
    let dispatch = job.recorded.as_ref().and_then(|dispatch| dispatch.id);
    let has_devices = groups::devices(&case.forecast.rows).len() > 1;
    let facts = [
        dispatch.map(|id| format!("dispatch {id}")),
        has_devices.then(|| job.device.name().to_owned()),
        (job.measured).map(|time| format!("measured {}", duration(time))),
        (row.predicted()).map(|time| format!("predicted {}", duration(time))),
        (row.prediction.as_ref()).map(|answer| format!("limit: {}", answer.bound)),
    ];
    // A line may break between facts, and not within one.
    let facts = facts
        .into_iter()
        .flatten()
        .map(|fact| fact.replace(' ', "\u{a0}"));
    Entry {
        figure: signed_percent(worst.error_pct / 100.0),
        name: label(job),
        source: tables::short_name(validation, case).to_owned(),
        anchor: inputs::anchor(worst.case),
        facts: Vec::from_iter(facts).join(" · "),
        finding: causes::likely(worst),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::Errors;

    #[test]
    fn the_verdict_can_go_against_the_model() {
        let says = |model: f64| {
            let mut score = Validation::of(Vec::new()).score;
            (score.model, score.roofline) = (Errors::of([model]), Errors::of([40.0]));
            verdict(&score)
        };
        assert!(says(10.0).contains("10.0% off on average, 4 times closer than"));
        assert!(says(39.0).contains("no closer") && says(80.0).contains("further off"));
        assert!(coverage(0.8).contains("hold 80%") && coverage(0.5).contains("hold only 50%"));
    }
}
