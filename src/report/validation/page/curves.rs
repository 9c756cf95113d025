//! Time against a kernel's parameter, measured and predicted.
//!
//! The parameter with the most values goes along x, and those that vary beside it make the lines.
//! Where it changes the arithmetic and not the bytes, x is the arithmetic intensity instead.

use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::study::Row;
use crate::study::group::Group;
use crate::work::Class;
use indexmap::{IndexMap, IndexSet};
use std::collections::HashMap;

const FEWEST_POINTS: usize = 4;
const MOST_POINTS: usize = 1000;
const MOST_LINES: usize = 8;
const MOST_CHARTS: usize = 12;

/// A chart for each kernel and device whose rows vary a parameter.
pub(super) fn charts(rows: &[Row]) -> Vec<Chart> {
    let mut families = IndexMap::<_, Vec<Group<'_>>>::new();
    for group in Group::all(rows) {
        let job = &group.typical.job;
        if let Some(kernel) = &job.kernel {
            let name = job
                .program
                .as_ref()
                .map_or(kernel.name(), |file| &file.name);
            let family = families.entry((name, job.device.name()));
            family.or_default().push(group);
        }
    }
    let charts = families.iter().filter_map(|((kernel, device), groups)| {
        let sample = groups.iter().step_by(groups.len().div_ceil(MOST_POINTS));
        chart(
            &format!("{kernel} on {device}"),
            &sample.collect::<Vec<_>>(),
        )
    });
    charts.take(MOST_CHARTS).collect()
}

fn params<'a>(group: &Group<'a>) -> impl Iterator<Item = &'a (String, String)> + use<'a> {
    let kernel = group.typical.job.kernel.iter();
    kernel.flat_map(|kernel| kernel.params())
}

fn value<'a>(group: &Group<'a>, name: &str) -> Option<&'a str> {
    params(group).find_map(|(known, value)| (known == name).then_some(&**value))
}

fn chart(title: &str, groups: &[&Group<'_>]) -> Option<Chart> {
    let names: IndexSet<&str> = (groups.iter().flat_map(|group| params(group)))
        .map(|(name, _)| &**name)
        .collect();
    let number = |group: &Group<'_>, name: &str| value(group, name)?.parse::<f64>().ok();
    let variety = |name: &&str| {
        let numbers = groups.iter().filter_map(|group| number(group, name));
        numbers.map(f64::to_bits).collect::<IndexSet<_>>().len()
    };
    let along = names.iter().copied().rev().max_by_key(variety)?;
    let lines = lines(groups, along, &names);
    let by_intensity = lines.values().all(|line| varies_only_arithmetic(line));
    let x = |group: &Group<'_>| match by_intensity {
        true => intensity(group.typical),
        false => number(group, along),
    };
    let lines: Vec<_> = (lines.iter().take(MOST_LINES))
        .map(|(name, line)| {
            (
                name,
                line.iter().filter_map(|&group| Some((x(group)?, group))),
            )
        })
        .map(|(name, points)| (name, points.collect::<Vec<_>>()))
        .collect();
    let points = || lines.iter().flat_map(|(_, points)| points);
    points().next()?;
    let x_axis = match by_intensity {
        true => Axis::log("Arithmetic intensity: operations per byte loaded"),
        false => parameter_axis(along, ends(points().map(|&(x, _)| x))),
    };
    let times = points().filter_map(|(_, group)| Some(group.measured?.0));
    let y_axis = match ends(times) {
        (least, most) if most > 8.0 * least => Axis::log("Time"),
        _ => Axis::linear("Time").including(0.0),
    };
    let y_axis = y_axis.quantity(Quantity::Time);
    let mut chart = Chart::new(
        format!("{title}: points measured, lines predicted"),
        x_axis,
        y_axis,
    );
    for (colour, (name, mut points)) in lines.into_iter().enumerate() {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let predicted = points
            .iter()
            .map(|(x, group)| (*x, group.predicted.map_or(f64::NAN, |time| time.0)));
        let measured = points
            .iter()
            .filter_map(|(x, group)| Some((*x, group.measured?.0)));
        chart = chart.add(Series::points(name, measured).colour(colour));
        chart = chart.add(Series::line(name, predicted).colour(colour));
    }
    Some(chart)
}

/// The groups by the parameters that vary at a fixed `along`. One that merely follows it, as a
/// count of steps may follow a size, makes no line of its own.
fn lines<'a, 'r>(
    groups: &[&'a Group<'r>],
    along: &str,
    names: &IndexSet<&str>,
) -> IndexMap<String, Vec<&'a Group<'r>>> {
    let split = |by: &[&str]| {
        let mut lines = IndexMap::<String, Vec<_>>::new();
        for &group in groups {
            let setting = |name: &&str| Some(format!("{name}={}", value(group, name)?));
            let settings: Vec<_> = by.iter().filter_map(setting).collect();
            lines.entry(settings.join(" ")).or_default().push(group);
        }
        lines.retain(|_, line| line.len() >= FEWEST_POINTS.min(groups.len() / 8).max(2));
        lines
    };
    let is_free = |name: &&str| {
        let mut seen = HashMap::new();
        groups.iter().any(|group| {
            let earlier = seen.insert(value(group, along), value(group, name));
            earlier.is_some_and(|earlier| earlier != value(group, name))
        })
    };
    let mut free: Vec<_> = names.iter().copied().filter(is_free).collect();
    // A parameter that differs only in rows too few for a line need not be named.
    let kept = split(&free);
    free.retain(|name| {
        let values = kept.values().map(|line| value(line[0], name));
        values.collect::<IndexSet<_>>().len() > 1
    });
    let name = |line: &Vec<&Group<'_>>| {
        let setting = |name: &&str| Some(format!("{name}={}", value(line[0], name)?));
        free.iter()
            .filter_map(setting)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let is_curve = groups.len() >= FEWEST_POINTS;
    let kept = kept.into_values().filter(|_| is_curve);
    kept.map(|line| (name(&line), line)).collect()
}

fn varies_only_arithmetic(line: &[&Group<'_>]) -> bool {
    let useful = |group: &&Group<'_>| group.typical.prediction.as_ref()?.useful_bytes();
    let (least, most) = ends(line.iter().filter_map(|group| intensity(group.typical)));
    most > 4.0 * least && line.iter().all(|group| useful(group) == useful(&line[0]))
}

/// Floating-point and integer operations for each byte that the work-items access.
fn intensity(row: &Row) -> Option<f64> {
    let prediction = row.prediction.as_ref()?;
    let issued = prediction.activity.instructions.as_ref()?;
    let lanes = f64::from(row.job.device.arch().wave_size()) * issued.active_share;
    let integer = (issued.of(Class::Int32) + issued.of(Class::MulInt32)) * lanes;
    let operations = prediction.flops(&row.job.device)? + integer;
    Some(operations / prediction.useful_bytes()?.0).filter(|ratio| ratio.is_normal())
}

fn ends(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, 0.0), |(least, most), value| {
        (least.min(value), most.max(value))
    })
}

/// Logarithmic where the values span much, and else linear from 0.
fn parameter_axis(name: &str, (least, most): (f64, f64)) -> Axis {
    match (least > 0.0 && most > 20.0 * least, name.ends_with("bytes")) {
        (false, _) => Axis::linear(name).including(0.0),
        (true, true) => Axis::log2(name).quantity(Quantity::Bytes),
        (true, false) if most > 1e5 => Axis::log(name),
        (true, false) => Axis::log2(name),
    }
}
