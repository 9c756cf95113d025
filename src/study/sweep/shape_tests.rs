//! Regimes, slow values and patterns, on curves whose shape is known.

use super::Pattern;
use super::change_points::{MAX_SEGMENTS, Trend, segments};
use super::outliers::{Curve, NOTABLE};
use super::pattern::Marked;
use proptest::prelude::*;

fn curve(values: impl IntoIterator<Item = u32>, cost: impl Fn(u32) -> f64) -> Curve<'static> {
    let (values, costs): (Vec<_>, Vec<_>) = (values.into_iter())
        .map(|at| (f64::from(at), cost(at)))
        .unzip();
    let times = costs.clone();
    Curve {
        cures: &|_, _| false,
        values,
        costs,
        times,
    }
}

/// Each slow value, with the one to use instead.
fn advice(curve: &Curve) -> Vec<[u32; 2]> {
    let values = |(slow, good): (usize, usize)| [slow, good].map(|at| curve.values[at] as u32);
    curve.slow_places().into_iter().map(values).collect()
}

fn ranges(curve: &Curve) -> Vec<(u32, u32, Trend)> {
    let value = |at: usize| curve.values[at] as u32;
    let found = segments(&curve.values, &curve.costs).into_iter();
    found
        .map(|at| (value(at.places.start), value(at.places.end - 1), at.trend))
        .collect()
}

fn patterns(values: impl IntoIterator<Item = u32>, is_slow: impl Fn(u32) -> bool) -> Vec<Pattern> {
    let (values, is_slow): (Vec<_>, Vec<_>) = (values.into_iter())
        .map(|at| (f64::from(at), is_slow(at)))
        .unzip();
    let places = (0..values.len()).filter(|&at| is_slow[at]).collect();
    let (values, is_slow) = (&values[..], &is_slow[..]);
    let found = Marked { values, is_slow }.patterns(places);
    found.into_iter().map(|found| found.pattern).collect()
}

#[test]
fn a_curve_is_cut_at_its_corners() {
    use Trend::*;
    let stairs = curve(
        1..=1024,
        |at| if at < 100 { f64::from(at.min(8)) } else { 20.0 },
    );
    let expected = [(1, 7, Rising), (8, 99, Level), (100, 1024, Level)];
    assert_eq!(ranges(&stairs), expected);
    let amortised = curve((0..20).map(|power| 1 << power), |at| {
        (1024.0 / f64::from(at)).max(1.0)
    });
    assert_eq!(
        ranges(&amortised),
        [(1, 512, Falling), (1024, 1 << 19, Level)]
    );
    let ripple = curve(0..=500, |at| 1.0 + f64::from(at % 7) / 100.0);
    assert_eq!(ranges(&ripple), [(0, 500, Level)]);
    assert_eq!(ranges(&curve([5], |_| 1.0)), [(5, 5, Level)]);
}

#[test]
fn a_spike_is_padded_and_a_slope_or_step_is_left_alone() {
    let spiky = curve(1..=1024, |at| if at % 512 == 0 { 9.0 } else { 1.0 });
    assert_eq!(advice(&spiky), [[512, 513], [1024, 1023]]);
    let step = curve(1..=1024, |at| if at < 300 { 1.0 } else { 2.0 });
    for plain in [
        step,
        curve(1..=1024, f64::from),
        curve(1..=99, |at| f64::from(at).recip()),
    ] {
        assert_eq!(advice(&plain), [[0; 2]; 0]);
    }
}

#[test]
fn the_advice_for_a_pitch_is_aligned_where_that_matters() {
    let pitch = |misaligned: f64| {
        curve(8192..=8320, move |at| match at {
            8192 => 3.0,
            _ if at % 32 == 0 => 1.0,
            _ => misaligned,
        })
    };
    let costly = advice(&pitch(1.22));
    assert_eq!(costly.len(), 129 - 4);
    assert!(
        costly
            .iter()
            .all(|&[slow, good]| good == (slow + 1).next_multiple_of(32))
    );
    assert_eq!(advice(&pitch(1.05)), [[8192, 8224]]);
    assert_eq!(advice(&pitch(1.0)), [[8192, 8193]]);
}

#[test]
fn a_lucky_value_does_not_condemn_the_rest() {
    let lucky = curve(8192..=8448, |at| if at % 64 == 63 { 0.8 } else { 1.0 });
    assert_eq!(advice(&lucky), [[0; 2]; 0]);
}

#[test]
fn more_work_at_a_better_rate_is_no_advice() {
    let mut sizes = curve(100..=110, |at| if at == 105 { 2.0 } else { 1.0 });
    // The work grows by an eighth from 105 on, and the time with it.
    sizes.times = Vec::from_iter((0..=10).map(|place| if place < 5 { 1.0 } else { 2.25 }));
    assert_eq!(advice(&sizes), [[105, 104]]);
}

#[test]
fn periodic_values_are_said_in_words() {
    use Pattern::*;
    assert_eq!(patterns(1..=20_000, |at| at % 4096 == 0), [Multiples(4096)]);
    assert_eq!(patterns(1..=500, |at| at % 48 == 0), [Multiples(48)]);
    assert_eq!(patterns(512..=700, |at| at % 16 != 0), [NotMultiples(16)]);
    let near = NearMultiples { of: 256, within: 2 };
    assert_eq!(patterns(100..=1100, |at| (at + 2) % 256 <= 4), [near]);
    assert_eq!(
        patterns((0..12).map(|power| 1 << power), |at| at >= 64),
        [PowersOfTwo]
    );
    assert_eq!(
        patterns(1..=999, |at| at % 64 == 0 || at == 77),
        [Multiples(64), Listed]
    );
    // What every value of the sweep has in common tells nothing.
    assert_eq!(
        patterns((8..=800).step_by(8), |at| (200..=240).contains(&at)),
        [Range]
    );
    assert_eq!(
        patterns(1..=999, |at| [64, 320, 896].contains(&at)),
        [Listed]
    );
}

proptest! {
    #![proptest_config(super::tests::seeded(200))]

    #[test]
    fn any_curve_has_few_segments_and_sound_advice(costs in prop::collection::vec(1.0..9.0_f64, 1..120)) {
        let curve = curve(0..costs.len() as u32, |at| costs[at as usize]);
        let found = segments(&curve.values, &costs);
        prop_assert!(found.len() <= MAX_SEGMENTS);
        prop_assert!(found.into_iter().flat_map(|segment| segment.places).eq(0..costs.len()));
        let slow = curve.slow_places();
        for &(at, good) in &slow {
            prop_assert!(costs[at] >= costs[good] * NOTABLE);
            prop_assert!(slow.iter().all(|&(other, _)| other != good));
        }
    }
}
