//! The tables that the terminal and the page share.

use crate::report::groups;
use crate::report::table::Table;
use crate::report::text::{count, counted, duration, figures, or_unknown, percent, signed_percent};
use crate::statistics::Errors;
use crate::study::{Comparison, Score, Validation};
use std::path::Path;

pub(super) const WORST_ROWS: usize = 5;
pub(super) const BY_ROW: &str = "Error in time, row by row";
pub(super) const OF_SUPPLY: &str = "Error in power and in the sustained clock";
pub(super) const BY_GROUP: &str =
    "Error in time over groups of one kernel and grid, each at its median";

/// The width of a counter's error that counts as a match, in percent.
const MATCH_PCT: f64 = 1.0;

pub(super) fn pct(value: f64) -> String {
    percent(value / 100.0)
}

/// The last part of an input's path, unless another input ends alike.
pub(super) fn short_name<'a>(validation: &Validation, case: &'a Comparison) -> &'a str {
    let last = Path::new(&case.name).file_name();
    let ends_alike = |other: &&Comparison| Path::new(&other.name).file_name() == last;
    let is_unique = validation.cases.iter().filter(ends_alike).count() == 1;
    let short = last.filter(|_| is_unique).and_then(|name| name.to_str());
    short.unwrap_or(&case.name)
}

/// Each input's name and score, and then those of all together.
fn scored(validation: &Validation) -> impl Iterator<Item = (&str, &Score)> {
    let cases = validation.cases.iter();
    let all = (cases.len() > 1).then_some(("all", &validation.score));
    cases
        .map(|case| (short_name(validation, case), &case.score))
        .chain(all)
}

fn spread(errors: Option<Errors>) -> [String; 4] {
    let figure = |pick: fn(Errors) -> f64| or_unknown(errors.map(pick), pct);
    [
        figure(|errors| errors.mean_pct),
        figure(|errors| errors.median_pct),
        figure(|errors| errors.p90_pct),
        figure(|errors| errors.worst_pct),
    ]
}

pub(super) fn size(errors: Option<Errors>) -> usize {
    errors.map_or(0, |errors| errors.count)
}

fn score_table(unit: &str, extra: &[&str]) -> Table {
    let errors = [">mean", ">median", ">90th", ">worst"];
    let roofline = [">roofline mean", ">median", ">90th", ">worst"];
    Table::new(&[&["input", unit][..], &errors, &roofline, extra].concat())
}

fn scored_rows(score: &Score) -> String {
    match size(score.model) {
        all if all == score.rows => count(all as f64),
        some => format!("{} of {}", count(some as f64), count(score.rows as f64)),
    }
}

/// The errors in power and in the clock, of the inputs that recorded them.
pub(super) fn supply(validation: &Validation) -> Table {
    let mut table = Table::new(&[
        "input", "of", ">rows", ">mean", ">median", ">90th", ">worst",
    ]);
    for (name, score) in scored(validation) {
        for (what, errors) in [("power", score.power), ("clock", score.clock)] {
            if errors.is_some() {
                let cells = [name.to_owned(), what.to_owned(), count(size(errors) as f64)];
                table.add(cells.into_iter().chain(spread(errors)));
            }
        }
    }
    table
}

/// The main figures of [`scores`], in 80 columns.
pub(super) fn overview(validation: &Validation) -> Table {
    let errors = ["case", ">rows", ">mean", ">worst", ">roofline"];
    let mut table = Table::new(&[&errors[..], &[">in interval", ">seen by fit"]].concat());
    for (name, score) in scored(validation) {
        let ([mean, .., worst], [roofline, ..]) = (spread(score.model), spread(score.roofline));
        table.add([
            name.to_owned(),
            scored_rows(score),
            mean,
            worst,
            roofline,
            or_unknown(score.coverage, percent),
            count(size(score.seen_by_fit) as f64),
        ]);
    }
    table
}

pub(super) fn scores(validation: &Validation) -> Table {
    let mut table = score_table(">rows", &[">in interval", ">seen by fit"]);
    for (name, score) in scored(validation) {
        let cells = [name.to_owned(), scored_rows(score)].into_iter();
        let cells = cells
            .chain(spread(score.model))
            .chain(spread(score.roofline));
        table.add(cells.chain([
            or_unknown(score.coverage, percent),
            count(size(score.seen_by_fit) as f64),
        ]));
    }
    table
}

/// Whether groups say anything that rows do not.
pub(super) fn has_groups(validation: &Validation) -> bool {
    let Score {
        model,
        model_by_group,
        ..
    } = validation.score;
    model_by_group.is_some() && size(model) != size(model_by_group)
}

pub(super) fn scores_by_group(validation: &Validation) -> Table {
    let mut table = score_table(">groups", &[">in interval"]);
    for (name, score) in scored(validation) {
        let cells = [name.to_owned(), count(size(score.model_by_group) as f64)].into_iter();
        let cells = cells.chain(spread(score.model_by_group));
        let cells = cells.chain(spread(score.roofline_by_group));
        table.add(cells.chain([or_unknown(score.coverage_by_group, percent)]));
    }
    table
}

/// The rows with the largest errors. Of the rows that repeat one launch, only the worst is listed.
pub(super) fn worst(validation: &Validation, most: usize) -> Table {
    let mut table = Table::new(&[
        "input",
        ">dispatch",
        "kernel",
        "device",
        "launch",
        ">measured",
        ">predicted",
        ">error",
        "bound",
    ]);
    for worst in validation.worst(most) {
        let (row, job) = (worst.row, &worst.row.job);
        let case = short_name(validation, &validation.cases[worst.case]);
        let id = job.recorded.as_ref().and_then(|dispatch| dispatch.id);
        table.add([
            or_unknown((validation.cases.len() > 1).then_some(case), str::to_owned),
            or_unknown(id, |id| id.to_string()),
            groups::label(job),
            job.device.name().to_owned(),
            job.launch.to_string(),
            or_unknown(job.measured, duration),
            or_unknown(row.predicted(), duration),
            signed_percent(worst.error_pct / 100.0),
            or_unknown(row.prediction.as_ref(), |answer| answer.bound.to_string()),
        ]);
    }
    table.without_empty_columns()
}

pub(super) fn counters(case: &Comparison) -> Table {
    let mut table = Table::new(&[
        "counter",
        ">rows",
        ">mean measured",
        ">mean predicted",
        ">mean error",
        ">worst",
    ]);
    for counter in &case.counters {
        let [mean, _, _, worst] = spread(counter.errors);
        table.add([
            counter.name.clone(),
            count(size(counter.errors) as f64),
            figures(counter.measured, 3),
            figures(counter.predicted, 3),
            mean,
            worst,
        ]);
    }
    table
}

pub(super) fn counters_in_brief(case: &Comparison) -> Option<String> {
    let counters = case.counters.iter();
    let means = counters.filter_map(|counter| Some((&counter.name, counter.errors?.mean_pct)));
    let (name, worst) = means.clone().max_by(|a, b| a.1.total_cmp(&b.1))?;
    if case.counters.len() == 1 {
        return Some(match worst <= MATCH_PCT {
            true => format!("the one counter, {name}, is within {MATCH_PCT}%"),
            false => format!("the one counter, {name}, is off by {}", pct(worst)),
        });
    }
    let matching = means.filter(|&(_, mean)| mean <= MATCH_PCT).count();
    let furthest =
        (worst > MATCH_PCT).then(|| format!("; {name} is furthest off, by {}", pct(worst)));
    Some(format!(
        "{matching} of {} within {MATCH_PCT}%{}",
        counted(case.counters.len(), "counter"),
        furthest.unwrap_or_default()
    ))
}
