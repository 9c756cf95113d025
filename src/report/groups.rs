//! A run as a table: a line for each kernel and grid.

use super::limit;
use super::table::Table;
use super::text::{bytes, count, counted, duration, or_unknown, percent, signed_percent};
use crate::device::Parameter;
use crate::input::Job;
use crate::names;
use crate::prediction::Prediction;
use crate::study::Row;
use crate::study::group::Group;
use crate::trace::Operation;
use crate::units::Nanoseconds;

/// A job's kernel as a reader knows it: the recorded name, or else the name with its parameters. An
/// operator goes by its shape, which says more than the name of the library's kernel.
pub(super) fn label(job: &Job) -> String {
    let recorded = job.recorded.as_ref();
    match (recorded.and_then(|row| row.kernel.as_deref()), &job.kernel) {
        (_, Some(kernel)) if kernel.is_operator() => {
            let values = kernel
                .params()
                .iter()
                .map(|(name, value)| match value.parse::<f64>() {
                    Ok(_) => format!(" {name}={value}"),
                    Err(_) => format!(" {value}"),
                });
            let unknown = recorded
                .and_then(|row| row.operator())
                .filter(|_| kernel.name() == Operation::UNKNOWN);
            unknown.unwrap_or(kernel.name()).to_owned() + &values.collect::<String>()
        }
        (Some(name), _) => names::readable(name),
        (None, Some(kernel)) => {
            let params = kernel.params().iter();
            let params = params.map(|(name, value)| format!(" {name}={value}"));
            names::readable(job.name().unwrap_or_default()) + &params.collect::<String>()
        }
        (None, None) => match recorded.and_then(|row| row.id) {
            Some(id) => format!("(dispatch {id}, unnamed)"),
            None => "(unnamed)".to_owned(),
        },
    }
}

/// The names of the rows' devices, each once.
pub(super) fn devices(rows: &[Row]) -> Vec<&str> {
    let names: indexmap::IndexSet<_> = rows.iter().map(|row| row.job.device.name()).collect();
    names.into_iter().collect()
}

/// Whether the rows are the dispatches of a run, whose times add up, and not rows of a table.
pub(super) fn is_a_run(rows: &[Row]) -> bool {
    rows.iter().all(|row| row.job.is_in_a_run())
}

/// A line on what the rows are.
pub(super) fn overview(rows: &[Row]) -> String {
    let noun = if is_a_run(rows) && rows.iter().all(|row| row.job.count.is_none()) {
        "dispatch"
    } else {
        "row"
    };
    format!(
        "{} on {}",
        counted(rows.len(), noun),
        devices(rows).join(", ")
    )
}

/// The first groups of some rows, and a sentence on those that are left out.
pub(super) struct Listing {
    pub table: Table,
    pub rest: Option<String>,
}

impl Listing {
    /// A run is listed longest first, and a measurement table in its own order.
    pub fn new(rows: &[Row], most: usize) -> Self {
        let is_a_run = is_a_run(rows);
        let groups = match is_a_run {
            true => Group::longest_first(rows),
            false => Group::all(rows),
        };
        let has_devices = devices(rows).len() > 1;
        let total: Nanoseconds = groups.iter().map(|group| group.total).sum();
        let share = |time: Nanoseconds| (is_a_run && total.0 > 0.0).then(|| time / total);
        let mut table = Table::new(&[
            "kernel",
            "device",
            ">grid",
            ">calls",
            ">share",
            ">measured",
            ">predicted",
            ">error",
            "limited by",
        ]);
        let (shown, others) = groups.split_at(most.min(groups.len()));
        for group in shown {
            let Row {
                job, prediction, ..
            } = group.typical;
            table.add([
                label(job),
                or_unknown(has_devices.then(|| job.device.name()), str::to_owned),
                or_unknown(
                    job.shape().grid.filter(|_| is_a_run && !job.is_operator()),
                    |grid| count(grid as f64),
                ),
                or_unknown(is_a_run.then_some(group.rows as f64), count),
                or_unknown(share(group.total), percent),
                or_unknown(group.measured, duration),
                or_unknown(group.predicted, duration),
                or_unknown(group.error_pct(), |error| signed_percent(error / 100.0)),
                prediction
                    .as_ref()
                    .map_or("no prediction".to_owned(), limit::sentence),
            ]);
        }
        let rest = (!others.is_empty()).then(|| {
            let time = share(others.iter().map(|group| group.total).sum());
            let time = time.map(|share| format!(", with {} of the time", percent(share)));
            format!(
                "and {} more{}",
                count(others.len() as f64),
                time.unwrap_or_default()
            )
        });
        Self {
            table: table.without_empty_columns(),
            rest,
        }
    }

    pub fn write(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        writeln!(out, "{}", self.table)?;
        match &self.rest {
            Some(rest) => writeln!(out, "… {rest}; --csv lists every row"),
            None => Ok(()),
        }
    }
}

/// What the rows rest on that no recording covers, and how far it can move a time, a sentence each.
pub(super) fn unvalidated<'a>(rows: impl IntoIterator<Item = &'a Row> + Clone) -> Vec<String> {
    let total = rows.clone().into_iter().count();
    let notes = causes(rows.into_iter().filter_map(|row| row.prediction.as_ref())).into_iter();
    let sentences = notes.map(|(note, count)| match total {
        1 => note,
        total => format!("{count} of {total} rows: {note}"),
    });
    sentences.collect()
}

/// Each unvalidated cause with the most that it moves a time, and the number of answers that it is in.
pub(super) fn causes<'a>(answers: impl Iterator<Item = &'a Prediction>) -> Vec<(String, usize)> {
    let mut causes = indexmap::IndexMap::<_, (usize, f64, f64)>::new();
    for (cause, [least, most]) in answers.flat_map(Prediction::unvalidated_ranges) {
        let (count, low, high) = causes.entry(cause).or_insert((0, 1.0, 1.0));
        *count += 1;
        (*low, *high) = (low.min(least), high.max(most));
    }
    let note = |(cause, (count, low, high))| (cause_with_range(cause, [low, high]), count);
    causes.into_iter().map(note).collect()
}

pub(super) fn cause_with_range(cause: &str, [low, high]: [f64; 2]) -> String {
    let amount = (low < high).then(|| format!(" ({low:.2} to {high:.2} times the time)"));
    format!("{cause}{}", amount.unwrap_or_default())
}

/// The parameters that the user changed, and the peaks that follow from them.
pub(super) fn overrides(rows: &[Row]) -> Option<String> {
    let device = &rows.first()?.job.device;
    let changed = device.parameters().filter(Parameter::is_overridden);
    let changed: Vec<_> = changed
        .map(|one| format!("{}={}", one.key, one.value))
        .collect();
    (!changed.is_empty()).then(|| {
        format!(
            "{}, giving {} CUs, {} of L2 at {} GB/s and DRAM at {} GB/s",
            changed.join(" "),
            device.chip.cus,
            bytes(device.l2.size),
            count(device.l2_bandwidth().0),
            count(device.dram.bandwidth.0)
        )
    })
}
