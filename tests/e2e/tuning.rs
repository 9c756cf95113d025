//! The tuned convolution: its errors and its ranking, within the limits in `validation/limits.toml`.

use crate::limits::section;
use crate::support::{column, data, json, number, words};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Limit {
    convolutions: usize,
    mean_pct: f64,
    least_correlation: f64,
    best_within_pct: f64,
    least_covered_pct: f64,
}

#[derive(Deserialize)]
struct Convolution {
    block_size_x: u64,
    block_size_y: u64,
    tile_size_x: u64,
    tile_size_y: u64,
    read_only: u8,
    use_padding: u8,
    use_shmem: u8,
    time_ns: f64,
}

impl Convolution {
    const SIDE: u64 = 4096;

    /// Whether clang 19 compiles it to code like that which was timed, by the recording's notes.
    fn is_usable(&self) -> bool {
        let outputs = self.tile_size_x * self.tile_size_y;
        let is_ragged =
            (self.axes().iter()).any(|(block, tile)| !Self::SIDE.is_multiple_of(block * tile));
        match (self.use_shmem == 1, is_ragged) {
            (false, false) => {
                self.read_only == 1 && (self.tile_size_y != 4 || outputs * self.block_size_y <= 8)
            }
            (false, true) => outputs <= 3,
            (true, false) => outputs <= 4,
            (true, true) => outputs <= 9,
        }
    }

    fn axes(&self) -> [(u64, u64); 2] {
        [
            (self.block_size_x, self.tile_size_x),
            (self.block_size_y, self.tile_size_y),
        ]
    }

    /// A number of its own, which rises in the order of the sweep.
    fn key(&self) -> u64 {
        let [(x, tile_x), (y, tile_y)] = self.axes();
        let flags = u64::from(4 * self.read_only + 2 * self.use_padding + self.use_shmem);
        (((x * 32 + y) * 8 + tile_x) * 8 + tile_y) * 8 + flags
    }
}

/// The predicted time and its interval for each of some configurations, from one sweep of the source.
fn predict(sample: &[&Convolution]) -> Vec<[f64; 3]> {
    let across =
        |axis| format!("ceil_div(4096,block_size_{axis}*tile_size_{axis})*block_size_{axis}");
    let key = "(((block_size_x*32+block_size_y)*8+tile_size_x)*8+tile_size_y)*8+4*read_only+2*use_padding+use_shmem";
    let times = sample.chunks(8).flat_map(|some| {
        let condition = Vec::from_iter(some.iter().map(|one| format!("{key}=={}", one.key()))).join("||");
        let command = format!(
            "sweep {} --device mi250x --compiler clang-19 --grid {},{} --workgroup block_size_x,block_size_y \
             --vary block_size_x=16..256+16 --vary block_size_y=1..16*2 --vary tile_size_x=1..4 \
             --vary tile_size_y=1..4 --vary read_only=0,1 --vary use_padding=0,1 --vary use_shmem=0,1 \
             --where {condition}",
            data("tuning/convolution.hip"),
            across("x"),
            across("y"),
        );
        let output = json(&words(&command));
        let [low, time, high] = ["low_ns", "predicted_ns", "high_ns"].map(|field| column(&output, field));
        assert_eq!(time.len(), some.len());
        Vec::from_iter((0..time.len()).map(|at| [&low[at], &time[at], &high[at]].map(number)))
    });
    times.collect()
}

/// Spearman's, for values without ties.
fn rank_correlation(a: &[f64], b: &[f64]) -> f64 {
    let rank = |all: &[f64], at: usize| all.iter().filter(|&&other| other < all[at]).count() as f64;
    let squares: f64 = (0..a.len())
        .map(|at| (rank(a, at) - rank(b, at)).powi(2))
        .sum();
    let count = a.len() as f64;
    1.0 - 6.0 * squares / (count * (count * count - 1.0))
}

/// `WAVECAST_CONVOLUTIONS` asks for a larger sample than the limits do.
#[test]
#[ignore = "needs WAVECAST_DATA and clang-19"]
fn the_convolutions_are_ranked_as_the_card_ranks_them() {
    let limit: Limit = section("ranking");
    let count = std::env::var("WAVECAST_CONVOLUTIONS")
        .map_or(limit.convolutions, |count| count.parse().unwrap());
    let mut table = csv::Reader::from_path(data("tuning/convolution.csv")).unwrap();
    let usable: Vec<_> = (table.deserialize().map(Result::unwrap))
        .filter(Convolution::is_usable)
        .collect();
    let mut sample: Vec<_> = usable
        .sample(&mut StdRng::seed_from_u64(0), count)
        .collect();
    sample.sort_by_key(|one| one.key());
    let (answers, measured) = (
        predict(&sample),
        Vec::from_iter(sample.iter().map(|one| one.time_ns)),
    );
    let predicted: Vec<_> = answers.iter().map(|[_, time, _]| *time).collect();
    let mean = |of: &dyn Fn(usize) -> f64| 100.0 * (0..count).map(of).sum::<f64>() / count as f64;
    let error = mean(&|at| (predicted[at] / measured[at] - 1.0).abs());
    let covered = mean(&|at| f64::from((answers[at][0]..=answers[at][2]).contains(&measured[at])));
    let width = mean(&|at| (answers[at][2] - answers[at][0]) / predicted[at] / 2.0);
    let fastest = |times: &[f64]| {
        (0..count)
            .min_by(|&a, &b| times[a].total_cmp(&times[b]))
            .unwrap()
    };
    let loss = 100.0 * (measured[fastest(&predicted)] / measured[fastest(&measured)] - 1.0);
    let correlation = rank_correlation(&predicted, &measured);
    println!(
        "{count}: {error:.1}% off, correlation {correlation:.3}, best +{loss:.1}%, {covered:.0}% inside ±{width:.0}%"
    );
    assert!(error <= limit.mean_pct && correlation >= limit.least_correlation);
    assert!(loss <= limit.best_within_pct && covered >= limit.least_covered_pct);
}
