//! Tables of designs: what each costs, gains and draws, and what each parameter does to each workload.

use crate::device::Value;
use crate::report::table::Table;
use crate::report::text::{UNKNOWN, UNTOLD, duration, energy, figures, or_unknown, watts};
use crate::study::{Point, SweepResult};

/// A line for each of some points, and one for today's chip.
pub(super) fn table(result: &SweepResult, points: &[&Point]) -> Table {
    let names = result.names().map(|name| format!(">{name}"));
    let of_all = [">cost", ">time", ">speed-up", ">power", ">energy"].map(String::from);
    let headings = names.chain(of_all).chain(workload_headings(result));
    let headings = Vec::from_iter(headings.chain(["limited by", ""].map(String::from)));
    let mut table = Table::new(&Vec::from_iter(headings.iter().map(String::as_str)));
    let time = |point: &Point| point.prediction.as_ref().map(|own| own.time);
    let first = points.first().and_then(|&point| time(point));
    let first = first.filter(|_| !result.is_mix());
    let is_today = |point: &Point| {
        result
            .today
            .as_ref()
            .is_some_and(|today| (&today.values, time(today)) == (&point.values, time(point)))
    };
    let today = result
        .today
        .iter()
        .filter(|_| !points.iter().any(|point| is_today(point)));
    for point in points.iter().copied().chain(today) {
        let remark = if is_today(point) { "today" } else { "" };
        let own = point.prediction.as_ref();
        let speedup = point.speedup.or_else(|| Some(first? / time(point)?));
        let plain = [
            or_unknown(point.cost, |cost| figures(cost, 4)),
            or_unknown(
                time(point).filter(|_| !result.has_speedups_alone()),
                duration,
            ),
        ];
        let drawn = [
            or_unknown(own.and_then(|own| own.power), watts),
            or_unknown(own.and_then(|own| own.energy()), energy),
        ];
        let last = [
            own.map_or("no prediction", |own| own.bound.long_name())
                .to_owned(),
            remark.to_owned(),
        ];
        let values = point.values.iter().map(Value::to_string).chain(plain);
        let cells = (values.map(unshaded).chain([shaded(speedup)]))
            .chain(drawn.map(unshaded))
            .chain(workload_cells(result, point))
            .chain(last.map(unshaded));
        table.add_shaded(cells);
    }
    table.without_empty_columns()
}

fn unshaded(text: String) -> (String, Option<f64>) {
    (text, None)
}

fn shaded(speedup: Option<f64>) -> (String, Option<f64>) {
    (
        speedup.map_or(UNKNOWN.to_owned(), |own| format!("{own:.2}x")),
        speedup,
    )
}

fn workload_headings(result: &SweepResult) -> impl Iterator<Item = String> {
    result.workloads.iter().map(|own| format!(">{}", own.name))
}

fn workload_cells(
    result: &SweepResult,
    point: &Point,
) -> impl Iterator<Item = (String, Option<f64>)> {
    (result.workloads.iter().zip(&point.workloads)).map(|(workload, own)| match workload.left_out {
        Some(_) => unshaded(UNTOLD.to_owned()),
        None if result.today.is_none() => unshaded(or_unknown(*own, |own| duration(own.time))),
        None => shaded(own.and_then(|own| own.speedup)),
    })
}

/// What the speed-ups of a mix are, and which workloads they leave out.
pub(super) fn of_mean(result: &SweepResult) -> Option<String> {
    let left_out = result.workloads.iter().filter(|own| own.left_out.is_some());
    let without = match Vec::from_iter(left_out.map(|own| &*own.name))[..] {
        [] => String::new(),
        ref names => format!(", without {}, which cannot tell", names.join(" and ")),
    };
    (result.is_mix()).then(|| {
        let first = if result.today.is_some() {
            "Speed-up"
        } else {
            "Time"
        };
        format!("{first}, power and energy are weighted geometric means of the workloads{without}.")
    })
}

/// The speed-ups as each variable in turn goes through its values, with the others as at `centre`.
#[cfg(feature = "charts")]
pub(super) fn one_at_a_time(result: &SweepResult, centre: &Point) -> Table {
    const MOST_VALUES: usize = 8;
    let mean = if result.is_mix() {
        ">mean"
    } else {
        ">speed-up"
    };
    let headings = ["parameter", ">value"]
        .map(String::from)
        .into_iter()
        .chain(workload_headings(result));
    let headings = Vec::from_iter(headings.chain([mean, "limited by"].map(String::from)));
    let mut table = Table::new(&Vec::from_iter(headings.iter().map(String::as_str)));
    for (variable, name) in result.names().enumerate() {
        let line = Vec::from_iter(result.slice(centre, &[variable]));
        let mut name = name.to_owned();
        for point in evenly(&line, MOST_VALUES) {
            let first = [
                std::mem::take(&mut name),
                point.values[variable].to_string(),
            ];
            let limit = or_unknown(point.prediction.as_ref(), |own| {
                own.bound.long_name().to_owned()
            });
            let cells = first
                .map(unshaded)
                .into_iter()
                .chain(workload_cells(result, point));
            table.add_shaded(cells.chain([shaded(point.speedup), unshaded(limit)]));
        }
    }
    table
}

/// At most so many of some things, evenly spaced from the first to the last.
pub(super) fn evenly<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    let shown = all.len().min(most);
    (0..shown)
        .map(|row| all[row * (all.len() - 1) / (shown - 1).max(1)])
        .collect()
}
