//! The roofline chart: kernels under a device's datasheet peaks.

use super::chart::{Axis, Chart, Series};
use super::text::rounded;
use crate::device::Device;
use crate::model::Prediction;
use crate::model::issue::{issue_cycles, matrix_rate};
use crate::units::{Cycles, Nanoseconds};
use crate::work::{Class, MatrixInput};
use indexmap::IndexMap;

/// More names than this would share colours.
const MOST_NAMES: usize = 7;

/// A point for each launch that has arithmetic and memory traffic, in the colour of its name.
/// Give the most important first: later names are gathered as "others".
pub(super) fn chart<'a>(
    device: &Device,
    launches: impl IntoIterator<Item = (impl Into<String>, &'a Prediction, Nanoseconds)>,
) -> Option<Chart> {
    let mut series = IndexMap::<String, Vec<(f64, f64)>>::new();
    let mut matrix = [false; MatrixInput::ALL.len()];
    for (name, prediction, time) in launches {
        let work = prediction.flops(device).zip(prediction.moved_bytes());
        let Some((flops, bytes)) = work.filter(|(flops, bytes)| flops * bytes.0 * time.0 > 0.0)
        else {
            continue;
        };
        let operations =
            (prediction.activity.instructions.iter()).flat_map(|issued| issued.matrix_operations);
        for (used, count) in matrix.iter_mut().zip(operations) {
            *used |= count > 0.0;
        }
        let name = Some(name.into())
            .filter(|name| series.len() < MOST_NAMES || series.contains_key(name))
            .unwrap_or_else(|| "others".to_owned());
        let points = series.entry(name).or_default();
        points.push((flops / bytes.0, flops / time.0));
    }
    let intensities = || series.values().flatten().map(|&(intensity, _)| intensity);
    let bandwidth = device.dram.bandwidth.0;
    let roofs = roofs(device, matrix);
    let knees = || roofs.iter().map(|(_, peak)| peak / bandwidth);
    let least = intensities()
        .chain(knees())
        .fold(intensities().next()?, f64::min)
        / 2.0;
    let most = intensities().chain(knees()).fold(0.0, f64::max) * 2.0;

    let title = format!("Roofline of {}, with {bandwidth:.0} GB/s", device.name());
    let x = Axis::log("Floating-point operations per byte of DRAM traffic");
    let mut chart = Chart::new(title, x, Axis::log("GFLOP/s"));
    for (name, peak) in &roofs {
        let corners = [least, peak / bandwidth, most].map(|x| (x, peak.min(x * bandwidth)));
        let name = format!("{name}: {} TFLOP/s", rounded(peak / 1e3, 3));
        chart = chart.add(Series::guide(name, corners));
    }
    let add = |chart: Chart, (name, points)| chart.add(Series::points(name, points));
    Some(series.into_iter().fold(chart, add))
}

/// Each peak in GFLOP/s, the highest first, with the kinds of arithmetic that reach it.
fn roofs(device: &Device, matrix: [bool; MatrixInput::ALL.len()]) -> Vec<(String, f64)> {
    let simds = f64::from(device.chip.cus * device.cu.simds);
    let peak = |per_cycle: f64| per_cycle * simds / Cycles(1.0).at(device.chip.clock).0;
    let lanes = f64::from(device.arch().wave_size());
    let vector = [("f32", Class::PackedFmaF32), ("f64", Class::FmaF64)].map(|(name, class)| {
        let per_cycle = class.flops() * lanes / issue_cycles(class, device).0;
        (name.to_owned(), peak(per_cycle))
    });
    let used = MatrixInput::ALL
        .into_iter()
        .filter(|&input| matrix[input as usize]);
    let matrix = used.filter_map(|input| {
        let name = format!("matrix {input:?}").to_lowercase();
        Some((name, peak(matrix_rate(input, device).ok()?)))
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
