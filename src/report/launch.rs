//! One launch in full, for people.

use super::limit::{self, beyond_l2};
use super::table::Table;
use super::text::{
    bar, bytes, count, counted, duration, energy, figures, or_unknown, percent, signed_percent,
};
use super::{groups, occupancy, plain};
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::input::Job;
use crate::prediction::{MAIN_COUNTERS, Prediction, ReuseMethod, Unit};
use crate::study::Row;
use crate::units::Bytes;
use std::io::{self, Write};

pub(super) fn write(row: &Row, out: &mut dyn Write) -> io::Result<()> {
    let job = &row.job;
    let mut title = format!("{} on {}", groups::label(job), job.device.name());
    if let Some(sentence) = (row.prediction.as_ref()).and_then(|own| own.depends_on_data.as_ref()) {
        title = format!("{title}; {sentence}");
    }
    writeln!(out, "{}\n", plain(&title))?;
    let facts = facts(row).into_iter();
    let facts = facts.filter_map(|(term, fact)| Some((term, fact?)));
    writeln!(out, "{}", Table::of_facts(facts))?;
    if let Some(prediction) = &row.prediction {
        super::advice::write(std::slice::from_ref(row), out)?;
        writeln!(out, "\n{}", utilisation(prediction))?;
        super::waves::write(job, prediction, out)?;
        writeln!(out, "\n{}", counters(job, prediction))?;
    }
    Ok(())
}

fn facts(row: &Row) -> Vec<(&'static str, Option<String>)> {
    let (job, answer) = (&row.job, row.prediction.as_ref());
    let shape = job.shape();
    let launch = shape.grid.zip(shape.workgroup).map(|(grid, workgroup)| {
        let (grid, kind) = (count(grid as f64), job.launch);
        format!("{grid} work-items in workgroups of {workgroup}, {kind}")
    });
    let measured = job.measured.map(|time| match row.error_pct() {
        Some(error) => format!(
            "{} (error {})",
            duration(time),
            signed_percent(error / 100.0)
        ),
        None => duration(time),
    });
    let time = |answer: &Prediction| {
        let interval = job.interval(answer);
        let [time, low, high] = [answer.time, interval.low, interval.high].map(duration);
        format!(
            "{time} (80% interval {low} to {high}, {})",
            interval.basis()
        )
    };
    let residency = shape.occupancy_beside(answer, job);
    vec![
        ("time", Some(or_unknown(answer, time))),
        ("measured", measured),
        ("limited by", answer.map(limit::sentence)),
        (
            "power",
            answer.and_then(|answer| power(answer, &job.device)),
        ),
        ("device with", groups::overrides(std::slice::from_ref(row))),
        (
            "method",
            answer.and_then(Prediction::method).map(str::to_owned),
        ),
        ("launch", launch),
        (
            "occupancy",
            residency.map(|held| {
                occupancy::sentence(&held) + &shortfall(job, &held).unwrap_or_default()
            }),
        ),
        ("memory", answer.and_then(traffic)),
        ("hit rates", answer.and_then(hit_rates)),
        ("reuse", answer.and_then(reuse_method)),
        (
            "arithmetic",
            answer.and_then(|answer| arithmetic(answer, &job.device)),
        ),
    ]
}

/// What to add to the occupancy of a launch that is too small to reach it.
fn shortfall(job: &Job, held: &Occupancy) -> Option<String> {
    let (shape, cus) = (job.shape(), job.device.chip.cus);
    let workgroups = shape.grid?.div_ceil(shape.workgroup?.into());
    let waves = workgroups * u64::from(shape.workgroup?.div_ceil(job.device.arch().wave_size()));
    (workgroups < u64::from(cus) * u64::from(held.workgroups_per_cu)).then(|| {
        let waves = counted(waves as usize, "wave");
        format!("; but the launch has only {waves} for {cus} CUs")
    })
}

fn power(prediction: &Prediction, device: &Device) -> Option<String> {
    let (power, clock) = (prediction.power?, prediction.clock.0);
    let assumed = if device.has_recorded_power() {
        ""
    } else {
        " (assumed)"
    };
    let capped = match prediction.is_capped(device) {
        true => ", to which the power cap lowers it",
        false => "",
    };
    let energy = energy(prediction.energy()?);
    Some(format!(
        "{:.0} W{assumed} and {energy}, with a clock of {clock:.0} MHz{capped}",
        power.0
    ))
}

fn traffic(prediction: &Prediction) -> Option<String> {
    let rate = |amount: Bytes, role| {
        let speed = figures((amount / prediction.time).0, 3);
        format!("{} {role} ({speed} GB/s)", bytes(amount))
    };
    let useful = prediction
        .useful_bytes()
        .map(|amount| rate(amount, "accessed"));
    let (moved, cached) = (prediction.moved_bytes(), prediction.llc_hit_rate());
    let fabric =
        (moved.filter(|_| cached.is_some())).map(|all| rate(all, "through the Infinity Cache"));
    let dram = moved.map(|all| rate(all * (1.0 - cached.unwrap_or(0.0)), "to and from DRAM"));
    listed([useful, fabric, dram])
}

fn hit_rates(prediction: &Prediction) -> Option<String> {
    let rates = [
        ("L1", prediction.l1_hit_rate()),
        ("L2", prediction.l2_hit_rate()),
        ("Infinity Cache", prediction.llc_hit_rate()),
    ];
    listed(rates.map(|(cache, rate)| Some(format!("{cache} {}", percent(rate?)))))
}

fn reuse_method(prediction: &Prediction) -> Option<String> {
    let method = match prediction.reuse_method? {
        ReuseMethod::Replay => "counted access by access",
        ReuseMethod::Affine => "solved from affine addresses",
        ReuseMethod::Shards => "sampled by hash (SHARDS), as some addresses are not affine",
    };
    Some(method.to_owned())
}

fn arithmetic(prediction: &Prediction, device: &Device) -> Option<String> {
    let flops = prediction.flops(device).filter(|&flops| flops > 0.0)?;
    let moved = prediction.moved_bytes().filter(|moved| moved.0 > 0.0);
    listed([
        Some(format!("{} GFLOP/s", figures(flops / prediction.time.0, 3))),
        moved.map(|moved| {
            format!(
                "{} per byte of {} traffic",
                figures(flops / moved.0, 3),
                beyond_l2(device)
            )
        }),
    ])
}

fn listed<const N: usize>(parts: [Option<String>; N]) -> Option<String> {
    let parts = parts.into_iter().flatten();
    parts.reduce(|first, second| format!("{first}, {second}"))
}

fn utilisation(prediction: &Prediction) -> Table {
    let mut table = Table::new(&["unit", ">busy", ""]);
    for &unit in Unit::RATED {
        let is_there = unit != Unit::Llc || prediction.activity.cached.is_some();
        if let Some(share) = prediction.utilisation.of(unit).filter(|_| is_there) {
            table.add([unit.long_name().to_owned(), percent(share), bar(share)]);
        }
    }
    table
}

fn counters(job: &Job, prediction: &Prediction) -> Table {
    let predicted = prediction.counters(&job.device);
    let mut table = Table::new(&["counter", ">predicted", ">measured"]);
    for name in MAIN_COUNTERS {
        let measured = job.recorded.as_ref().and_then(|row| row.counters.get(name));
        if let Some(&value) = predicted.get(name) {
            table.add([name.to_owned(), count(value), or_unknown(measured, count)]);
        }
    }
    table.without_empty_columns()
}
