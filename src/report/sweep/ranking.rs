//! The best variants of a kernel, and the points that have no prediction.

use super::designs;
use super::settings::Settings;
use crate::prediction::Unit;
use crate::report::limit;
use crate::report::plain;
use crate::report::table::Table;
use crate::report::text::{counted, duration, energy, figures, or_unknown, watts};
use crate::study::{Ranked, Reason, SweepResult};
use crate::units::{Joules, Nanoseconds, Watts};
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
pub(super) struct Entry<'a> {
    point: usize,
    params: Settings<'a>,
    predicted_ns: Nanoseconds,
    low_ns: Nanoseconds,
    high_ns: Nanoseconds,
    cost: Option<f64>,
    speedup: Option<f64>,
    power_w: Option<Watts>,
    energy_j: Option<Joules>,
    bound: Unit,
    slowdown: f64,
    tied: bool,
    worth_running: bool,
    why: Option<&'a Reason>,
}

fn entry<'a>(result: &'a SweepResult, ranked: &'a Ranked) -> Option<Entry<'a>> {
    let point = &result.points[ranked.point];
    let prediction = point.prediction.as_ref()?;
    let interval = point.interval?;
    Some(Entry {
        point: point.place,
        params: result.settings(point),
        predicted_ns: prediction.time,
        low_ns: interval.low,
        high_ns: interval.high,
        cost: point.cost,
        speedup: point.speedup,
        power_w: prediction.power,
        energy_j: prediction.energy(),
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
    if !result.ranking.is_empty() {
        writeln!(out, "\n{}\n", table(result))?;
    }
    (sentences(result).iter()).try_for_each(|sentence| writeln!(out, "{}", plain(sentence)))
}

pub(super) fn sentences(result: &SweepResult) -> Vec<String> {
    let Some(best) = result.ranking.first() else {
        return Vec::new();
    };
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
    // No card can decide between designs.
    if result.today.is_some() {
        return sentences;
    }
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
                "It is {gain:.2}x as fast as {role} ({other}), where {}.",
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
}

/// The first variants, and any later ones that are worth a run.
pub(super) fn table(result: &SweepResult) -> Table {
    if result.today.is_some() {
        let best = result.ranking.iter().take(result.best_shown);
        return designs::table(
            result,
            &Vec::from_iter(best.map(|ranked| &result.points[ranked.point])),
        );
    }
    let names: Vec<_> = result.names().map(|name| format!(">{name}")).collect();
    let rest = [
        ">time",
        "80% interval",
        ">slowdown",
        ">cost",
        ">power",
        ">energy",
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
            or_unknown(own.cost, |cost| figures(cost, 4)),
            or_unknown(own.power_w.filter(|_| own.cost.is_some()), watts),
            or_unknown(own.energy_j.filter(|_| own.cost.is_some()), energy),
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
