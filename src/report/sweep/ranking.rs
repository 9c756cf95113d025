//! The best variants of a kernel, and the points that have no prediction.

use super::settings::Settings;
use crate::prediction::Unit;
use crate::report::limit;
use crate::report::plain;
use crate::report::table::Table;
use crate::report::text::{counted, duration};
use crate::study::{Ranked, Reason, SweepResult};
use crate::units::Nanoseconds;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
pub(super) struct Entry<'a> {
    point: usize,
    params: Settings<'a>,
    predicted_ns: Nanoseconds,
    low_ns: Nanoseconds,
    high_ns: Nanoseconds,
    bound: Unit,
    slowdown: f64,
    tied: bool,
    worth_running: bool,
    why: Option<&'a Reason>,
}

fn entry<'a>(result: &'a SweepResult, ranked: &'a Ranked) -> Option<Entry<'a>> {
    let point = &result.points[ranked.point];
    let prediction = point.prediction.as_ref()?;
    let interval = point.job.interval(prediction);
    Some(Entry {
        point: point.place,
        params: result.settings(point),
        predicted_ns: prediction.time,
        low_ns: interval.low,
        high_ns: interval.high,
        bound: prediction.bound,
        slowdown: ranked.slowdown,
        tied: ranked.is_tied,
        worth_running: ranked.is_worth_running,
        why: ranked.reason.as_ref(),
    })
}

pub(super) fn entries(result: &SweepResult) -> Vec<Entry<'_>> {
    (result.ranking.iter())
        .filter_map(|ranked| entry(result, ranked))
        .collect()
}

pub(super) fn write(result: &SweepResult, out: &mut dyn Write) -> io::Result<()> {
    let Some(best) = result.ranking.first() else {
        return Ok(());
    };
    writeln!(out, "\n{}\n", table(result))?;
    let label = |ranked: &Ranked| result.label(&result.points[ranked.point].values, None);
    let limit = result.points[best.point]
        .prediction
        .as_ref()
        .map(limit::sentence);
    let mut sentences = vec![format!(
        "Best: {}. It is limited by {}.",
        label(best),
        limit.unwrap_or_default()
    )];
    let middle = &result.ranking[result.ranking.len() / 2];
    let apart = result.ranking.iter().find(|ranked| !ranked.is_tied);
    let median = Some(middle).filter(|&own| apart != Some(own) && !own.is_tied);
    for (role, other) in [
        ("the first that is clearly slower", apart),
        ("the median variant", median),
    ] {
        if let Some((other, reason)) = other.and_then(|other| Some((other, other.reason.as_ref()?)))
        {
            let (gain, other) = (other.slowdown, label(other));
            sentences.push(format!(
                "It is {gain:.2}x as fast as {role} ({other}), which has {}.",
                reason.text
            ));
        }
    }
    let count = |is: fn(&Ranked) -> bool| result.ranking.iter().filter(|ranked| is(ranked)).count();
    sentences.push(match (count(|own| own.is_tied) - 1, count(|own| own.is_worth_running)) {
        (0, _) => "No other variant comes within its interval.".to_owned(),
        (tied, 1) => format!("It is much like {} (=), and cannot be told apart.", counted(tied, "other variant")),
        (tied, runs) => format!(
            "It cannot be told apart from {} (=). Run the {runs} that are marked on a card to decide.",
            counted(tied, "other variant")
        ),
    });
    sentences
        .iter()
        .try_for_each(|sentence| writeln!(out, "{}", plain(sentence)))
}

/// The first variants, and any later ones that are worth a run.
fn table(result: &SweepResult) -> Table {
    let names: Vec<_> = result.names().map(|name| format!(">{name}")).collect();
    let rest = [
        ">time",
        "80% interval",
        ">slowdown",
        "",
        "limited by",
        "why slower",
    ];
    let headings = [">rank"]
        .into_iter()
        .chain(names.iter().map(String::as_str))
        .chain(rest);
    let mut table = Table::new(&Vec::from_iter(headings));
    let ranks = (1..).zip(&result.ranking);
    for (rank, ranked) in
        ranks.filter(|(rank, own)| *rank <= result.best_shown || own.is_worth_running)
    {
        let Some(own) = entry(result, ranked) else {
            continue;
        };
        let cells = [
            duration(own.predicted_ns),
            format!("{} to {}", duration(own.low_ns), duration(own.high_ns)),
            format!("{:.2}x", own.slowdown),
            match (own.worth_running, own.tied) {
                (true, _) => "= run",
                (_, true) => "=",
                _ => "",
            }
            .to_owned(),
            own.bound.long_name().to_owned(),
            own.why
                .map(|reason| reason.text.clone())
                .unwrap_or_default(),
        ];
        let values = result.points[ranked.point]
            .values
            .iter()
            .map(ToString::to_string);
        table.add([rank.to_string()].into_iter().chain(values).chain(cells));
    }
    table.without_empty_columns()
}

/// A line for each of the first points that do not compile or cannot launch.
pub(super) fn write_failures(result: &SweepResult, out: &mut dyn Write) -> io::Result<()> {
    let failed = (result.points.iter()).filter_map(|point| Some((point, point.reason.as_deref()?)));
    let mut table = Table::new(&["no prediction for", "because"]);
    for (point, reason) in failed.clone().take(result.best_shown) {
        table.add([result.label(&point.values, None), reason.to_owned()]);
    }
    match (
        table.is_empty(),
        failed.count().saturating_sub(result.best_shown),
    ) {
        (true, _) => Ok(()),
        (_, 0) => writeln!(out, "\n{table}"),
        (_, more) => writeln!(out, "\n{table}\nand {more} more"),
    }
}
