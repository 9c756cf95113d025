//! What the summary of a run and its page both say.

use crate::names::readable;
use crate::report::table::Table;
use crate::report::text::{bytes, count, counted, duration, figures, or_unknown, percent};
use crate::report::{advice, groups, limit};
use crate::study::{Direction, KernelTotal, Profile};

const CLOCKS: &str =
    "The program's events read predicted time. Host clocks do not: they time the emulator.";

pub(super) fn overview(profile: &Profile) -> String {
    let (program, device) = (&profile.command[0], profile.device.name());
    let [low, high] = profile.range().map(duration);
    match profile.launches().len() {
        0 => format!("{program} on {device}: no kernel was launched"),
        launches => format!(
            "{program} on {device}: {} of {}, {} predicted (80% interval {low} to {high})",
            counted(launches, "launch"),
            counted(profile.kernels.len(), "kernel"),
            duration(profile.time()),
        ),
    }
}

pub(super) fn kernels(profile: &Profile, shown: &[KernelTotal]) -> Table {
    let mut table = Table::new(&["kernel", ">calls", ">time", ">mean", ">share", "limited by"]);
    for kernel in shown {
        let sum = kernel.total.as_ref().map(|(sum, _)| sum);
        table.add([
            readable(&kernel.name),
            count(kernel.calls as f64),
            or_unknown(sum, |sum| duration(sum.time)),
            or_unknown(sum, |sum| duration(sum.time / kernel.calls as f64)),
            or_unknown(sum, |sum| percent(sum.time / profile.time())),
            sum.map_or("no prediction".to_owned(), limit::sentence),
        ]);
    }
    table
}

/// Up to so much for each kernel.
pub(super) fn advice(kernels: &[KernelTotal], most: usize) -> Table {
    let each = kernels.iter().flat_map(|own| {
        own.advice
            .iter()
            .take(most)
            .map(|one| (readable(&own.name), one))
    });
    advice::table(each)
}

pub(super) fn copies(profile: &Profile) -> Table {
    let mut table = Table::new(&["copies", ">calls", ">bytes", ">time at the datasheet rate"]);
    for own in &profile.copies {
        let direction = match own.direction {
            Direction::HostToDevice => "host to device",
            Direction::DeviceToHost => "device to host",
            Direction::DeviceToDevice => "device to device",
            Direction::Fill => "fills",
        };
        table.add([
            direction.to_owned(),
            count(own.calls as f64),
            bytes(own.bytes),
            duration(own.time),
        ]);
    }
    table
}

pub(super) fn unvalidated(profile: &Profile) -> Vec<String> {
    let causes = groups::causes(
        profile
            .launches()
            .filter_map(|(row, _)| row.prediction.as_ref()),
    );
    let all = counted(profile.launches().len(), "launch");
    (causes
        .into_iter()
        .map(|(cause, launches)| format!("{} of {all}: {cause}", count(launches as f64))))
    .collect()
}

/// How to read the times.
pub(super) fn notes(profile: &Profile) -> Vec<String> {
    let device = &profile.device;
    let memory = format!("memory's {} GB/s", count(device.dram.bandwidth.0));
    let rates = match device.shares_host_memory() {
        true => memory,
        false => format!(
            "the link's {} GB/s and {memory}",
            figures(device.host.link.0, 4)
        ),
    };
    let copies = format!("Copies are timed at datasheet rates, {rates}; real ones take longer.");
    let has_work = profile.launches().len() > 0 || !profile.copies.is_empty();
    let notes = [
        has_work.then(|| CLOCKS.to_owned()),
        (!profile.copies.is_empty()).then_some(copies),
    ];
    notes.into_iter().flatten().collect()
}
