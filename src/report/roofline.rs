//! The roofline chart: kernels under a device's datasheet peaks.

use super::chart::{Axis, Chart, Series};
use super::limit::beyond_l2;
use crate::device::Device;
use crate::prediction::Prediction;
use crate::units::{Cycles, Nanoseconds};
use crate::work::{Class, MatrixInput};
use indexmap::IndexMap;

/// More names than this would share colours.
const MOST_NAMES: usize = 7;

/// A point for each launch that has arithmetic and memory traffic, in the colour of its name.
/// Give the most important first: later names are gathered as "others". Where no floating-point
/// operations are known, the chart counts vector instructions instead.
pub(super) fn chart<'a>(
    device: &Device,
    launches: impl IntoIterator<Item = (impl Into<String>, &'a Prediction, Nanoseconds)>,
) -> Option<Chart> {
    let launches: Vec<_> = (launches.into_iter())
        .map(|(name, prediction, time)| (name.into(), prediction, time))
        .collect();
    let title = format!("Roofline of {}", device.name());
    let by_flops = series(&launches, |prediction| prediction.flops(device));
    if !by_flops.is_empty() {
        let x = Axis::log(format!(
            "Floating-point operations per byte of {} traffic",
            beyond_l2(device)
        ));
        let chart = Chart::new(title, x, Axis::log("GFLOP/s"));
        return draw(chart, device, &roofs(device, &launches), by_flops);
    }
    let lanes = f64::from(device.arch().wave_size());
    let by_instructions = series(&launches, |prediction| {
        Some(prediction.activity.instructions.as_ref()?.vector() * lanes)
    });
    let x = Axis::log(format!(
        "Vector instructions × lanes per byte of {} traffic",
        beyond_l2(device)
    ));
    let chart = Chart::new(title, x, Axis::log("10⁹ instructions × lanes a second"));
    let roof = (
        "issue rate".to_owned(),
        peak(device, lanes / device.issue.simple.0),
    );
    draw(chart, device, &[roof], by_instructions)
}

type Launch<'a> = (String, &'a Prediction, Nanoseconds);
/// By name: operations per byte, and operations per nanosecond.
type Points<'a> = IndexMap<&'a str, Vec<(f64, f64)>>;

fn series<'a>(
    launches: &'a [Launch<'_>],
    operations: impl Fn(&Prediction) -> Option<f64>,
) -> Points<'a> {
    let mut series = Points::new();
    for (name, prediction, time) in launches {
        let work = operations(prediction).zip(prediction.moved_bytes());
        if let Some((count, bytes)) = work.filter(|(count, bytes)| count * bytes.0 * time.0 > 0.0) {
            let has_room = series.len() < MOST_NAMES || series.contains_key(&**name);
            let points = series
                .entry(if has_room { name } else { "others" })
                .or_default();
            points.push((count / bytes.0, count / time.0));
        }
    }
    series
}

fn draw(
    mut chart: Chart,
    device: &Device,
    roofs: &[(String, f64)],
    series: Points<'_>,
) -> Option<Chart> {
    let dram = device.dram.bandwidth.0;
    let bandwidth = dram.max(device.llc.bandwidth.0 * f64::from(device.has_llc()));
    let intensities = || series.values().flatten().map(|&(intensity, _)| intensity);
    let all = || intensities().chain(roofs.iter().map(|(_, peak)| peak / bandwidth));
    let least = all().fold(intensities().next()?, f64::min) / 2.0;
    // The roofs run on past the data, where their names go.
    let most = all().fold(0.0, f64::max);
    let most = most * (most / least).powf(0.35).max(4.0);
    for (name, peak) in roofs {
        let corners = [least, peak / bandwidth, most].map(|x| (x, peak.min(x * bandwidth)));
        chart = chart.add(Series::guide(name, corners));
    }
    // The slope for traffic that all goes on to memory.
    if let Some((_, peak)) = roofs.first().filter(|_| bandwidth > dram) {
        let corners = [least, most.min(peak / dram)].map(|x| (x, x * dram));
        chart = chart.add(Series::guide("DRAM", corners));
    }
    let add = |chart: Chart, (name, points)| chart.add(Series::points(name, points));
    Some(series.into_iter().fold(chart, add))
}

/// Operations a nanosecond, if each SIMD does so many in a clock.
fn peak(device: &Device, per_cycle: f64) -> f64 {
    per_cycle * f64::from(device.chip.cus * device.cu.simds) / Cycles(1.0).at(device.chip.clock).0
}

/// Each peak in GFLOP/s, the highest first, with the kinds of arithmetic that reach it.
fn roofs(device: &Device, launches: &[Launch<'_>]) -> Vec<(String, f64)> {
    let lanes = f64::from(device.arch().wave_size());
    let vector = [("f32", Class::PackedFmaF32), ("f64", Class::FmaF64)].map(|(name, class)| {
        let per_cycle = class.flops() * lanes / device.issue_cycles(class).0;
        (name.to_owned(), peak(device, per_cycle))
    });
    let is_used = |input: &MatrixInput| {
        let mut issued = launches
            .iter()
            .flat_map(|launch| &launch.1.activity.instructions);
        issued.any(|issued| issued.matrix_operations[*input as usize] > 0.0)
    };
    let matrix = MatrixInput::ALL
        .into_iter()
        .filter(is_used)
        .filter_map(|input| {
            let name = format!("matrix {input:?}")
                .to_lowercase()
                .replace("blocks", "blocks of ")
                .replace("deep", "deep ");
            Some((name, peak(device, device.matrix_rate(input).ok()?)))
        });
    let mut roofs: Vec<_> = vector.into_iter().chain(matrix).collect();
    roofs.sort_by(|a, b| b.1.total_cmp(&a.1));
    roofs.dedup_by(|later, earlier| {
        let is_same = later.1 == earlier.1;
        if is_same {
            earlier.0 = format!("{}, {}", earlier.0, later.0);
        }
        is_same
    });
    roofs
}
