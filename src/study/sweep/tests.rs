use super::*;
use crate::study::Cause;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn values(text: &str) -> Result<String> {
    let axis: Axis = format!("n={text}").parse()?;
    Ok(axis.values().join(" "))
}

fn sweep(axes: &str) -> Result<Sweep> {
    let axes: Result<Vec<Axis>> = axes.split(' ').map(str::parse).collect();
    Sweep::over(axes?)
}

/// A shipped kernel on the MI210, written as its name and then its parameters.
fn workload(kernel: &str) -> Workload {
    let mut words = kernel.split(' ');
    let name = words.next().unwrap();
    let params = words.map(|pair| pair.split_once('=').unwrap());
    let options = Options::default().device(Device::shipped("mi210").unwrap());
    let options = params.fold(options, |options, (name, value)| options.param(name, value));
    Workload::open(name, &options).unwrap()
}

fn run(kernel: &str, axes: &str) -> Result<SweepResult> {
    sweep(axes)?.run(workload(kernel))
}

fn times(result: &SweepResult) -> Vec<f64> {
    let time = |point: &Point| point.prediction.as_ref().unwrap().time.0;
    result.points.iter().map(time).collect()
}

#[test]
fn values_are_read_as_people_write_them() {
    for (text, expected) in [
        ("1..4", "1 2 3 4"),
        ("5..5", "5"),
        ("-1..1", "-1 0 1"),
        ("1..20*2", "1 2 4 8 16"),
        ("1..1000*10", "1 10 100 1000"),
        ("1..5*1.3", "1 2 3 4 5"),
        ("0..20+8", "0 8 16"),
        ("0.1..0.3+0.1", "0.1 0.2 0.3"),
        ("0.5x..2x*2", "0.5x 1x 2x"),
        ("1e6..4e+6*2", "1000000 2000000 4000000"),
        ("1<<10..1<<11+512", "1024 1536 2048"),
        (" 4, 8 ,1 .. 2", "4 8 1 2"),
        ("float,double", "float double"),
    ] {
        assert_eq!(values(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn bad_sweeps_are_refused() {
    for (kernel, axes, cause) in [
        ("copy", "n", "write NAME=VALUES"),
        ("copy", "n=", "empty value"),
        ("copy", "n=1,,2", "empty value"),
        ("copy", "n=8..1", "runs backwards"),
        ("copy", "n=1..", "lacks a number"),
        ("copy", "n=1..inf", "`inf` where a number belongs"),
        ("copy", "n=1..8+0", "step above 0"),
        ("copy", "n=1..8*1", "ratio above 1"),
        ("copy", "n=0..8*2", "start above 0"),
        ("copy", "n=0.5..8", "needs a step"),
        ("copy", "cus=1x..8", "factor at both ends"),
        ("copy", "n=1..1e15", "limit of 100000 points"),
        ("copy", "n=1..1e300*2", "limit of 9007199254740992"),
        ("copy", "n=1..1000 stride=1..1000", "limit of 100000"),
        ("copy", "n=1 n=2", "varied twice"),
        ("copy n=5", "n=1,2", "both set and varied"),
        ("copy", "strid=1", "choose from n, workgroup, stride"),
        ("copy", "l2.chanels=1", "did you mean `l2.channels`"),
        ("copy", "cus=0..4", "`cus` must be from 1"),
        ("copy", "element=1..8", "at element=3: parameter"),
        ("copy", "stride=1,1e14", "at stride=100000000000000: "),
    ] {
        let message = run(kernel, axes).unwrap_err().to_string();
        assert!(message.contains(cause), "{axes}: {message}");
    }
}

#[test]
fn a_point_that_cannot_launch_has_no_prediction() {
    let result = run("laplacian nx=64 ny=64 nz=8", "wy=4..6").unwrap();
    let predicted = result.points.iter().map(|at| at.prediction.is_some());
    assert_eq!(predicted.collect::<Vec<_>>(), [true, false, false]);
    let warning = "at 2 of 3 points, first at wy=5: no prediction: the kernel cannot launch";
    assert!(result.warnings[0].starts_with(warning), "{result:?}");
}

#[test]
fn a_run_is_the_sum_of_its_launches() {
    let mut both = workload("copy");
    both.jobs.extend(workload("mixbench iterations=512").jobs);
    let together = sweep("cus=60,2x").unwrap().run(both).unwrap();
    let [first, second] = ["copy", "mixbench iterations=512"]
        .map(|kernel| times(&run(kernel, "cus=60,208").unwrap()));
    let sums = [first[0] + second[0], first[1] + second[1]];
    assert_eq!(times(&together), sums);
    let sum = together.points[0].prediction.as_ref().unwrap();
    assert_eq!(sum.bound.name(), "valu");
    assert_eq!(sum.useful_bytes().unwrap().0, f64::from((16 + 128) << 20));
}

#[test]
fn cliffs_are_named_with_their_cause_and_the_way_round() {
    use Cause::*;
    for (kernel, axes, cause, value, avoid) in [
        ("strided-read", "stride=16,41", DramRows, 41, 16),
        ("strided-read", "stride=1..16", PartialLines, 2, 1),
        (
            "strided-read",
            "l2.hash=none stride=1020..1028",
            ChannelConflicts,
            1024,
            1025,
        ),
        (
            "strided-read",
            "l2.hash=none stride=512",
            ChannelConflicts,
            512,
            513,
        ),
        ("stream-read workgroup=64", "per_cu=2,4", Occupancy, 2, 4),
        (
            "mixbench n=26624 iterations=9999",
            "cus=103,104",
            Tail,
            103,
            104,
        ),
        ("stream-read", "workgroup=16,256", SmallWorkgroups, 16, 256),
    ] {
        let cliffs = run(kernel, axes).unwrap().cliffs;
        let found = cliffs.first().map(|at| (at.cause, at.value, at.avoid));
        let expected = (cause, f64::from(value), f64::from(avoid));
        assert_eq!(found, Some(expected), "{kernel} {axes}");
    }
}

#[test]
fn regimes_hold_every_point_once_and_agree_with_the_cliffs() {
    let result = run("strided-read", "l2.hash=none,xor stride=1..9,60..68").unwrap();
    let spans = result.regimes.iter().flat_map(|at| at.first..=at.last);
    assert!(spans.eq(0..result.points.len()), "{:?}", result.regimes);
    assert_eq!(result.regimes[0].slowdown, Some([1.0; 2]));
    assert_eq!(result.regimes[1].cause, Some(Cause::PartialLines));
    let worst = result.values_to_avoid[0].worst();
    assert_eq!((worst.value, worst.cause), (64.0, Cause::ChannelConflicts));
    assert!((result.regimes.iter()).all(|at| !at.points.contains(&worst.point)));
    let cliff = result.cliffs.iter().find(|at| at.point == worst.point);
    assert_eq!(cliff.unwrap().avoid, worst.instead);
}

#[test]
fn more_work_or_less_hardware_is_no_cliff() {
    for (kernel, axes) in [
        ("mixbench", "iterations=256..4096*2"),
        ("copy", "n=1e8..1e9*2"),
        ("copy n=1e8", "dram.bandwidth_gbs=100..1600*2"),
    ] {
        assert_eq!(run(kernel, axes).unwrap().cliffs, [], "{axes}");
    }
}

pub(super) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_range_holds_what_a_loop_would(first in 1..5000_u64, more in 0..5000_u64, step in 2..70_u64) {
        let last = first + more;
        let by = |next: &dyn Fn(u64) -> u64| {
            let values = std::iter::successors(Some(first), |&value| Some(next(value)));
            let values = values.take_while(|&value| value <= last).map(|value| value.to_string());
            values.collect::<Vec<_>>().join(" ")
        };
        prop_assert_eq!(values(&format!("{first}..{last}+{step}"))?, by(&|value| value + step));
        prop_assert_eq!(values(&format!("{first}..{last}*{step}"))?, by(&|value| value * step));
    }

    #[test]
    fn any_text_is_an_axis_or_is_refused(
        parts in prop::collection::vec(prop::sample::select(
            vec!["1", "0", "9", ".", "..", ",", "+", "*", "-", "e", "x", "(", ")", "é", " "]), 0..8),
    ) {
        if let Ok(axis) = format!("n={}", parts.concat()).parse::<Axis>() {
            prop_assert!((1..=MAX_POINTS).contains(&axis.values().len()));
        }
    }

    #[test]
    fn shards_cover_a_sweep_once(points in 1..3000_usize, parts in 1..70_u32) {
        let of = |part| Shard::new(part, parts).unwrap().of(points);
        prop_assert!((1..=parts).flat_map(of).eq(0..points));
        prop_assert_eq!(of(0), of(parts));
        prop_assert!((1..=parts).all(|part| of(part).len().abs_diff(of(1).len()) <= 1));
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn each_point_is_what_predict_gives(
        kernel in prop::sample::select(vec!["copy", "strided-read"]),
        stride in 1..2000_u32,
        key in prop::sample::select(vec!["cus", "clock_mhz", "l2.channels", "l2.size_kib"]),
    ) {
        let axes = format!("dram.bandwidth_gbs=1x,2x stride=1,{stride} {key}=0.5x,2x");
        let result = run(kernel, &axes)?;
        for point in &result.points {
            let mut job = workload(&format!("{kernel} stride={}", point.values[1])).jobs.remove(0);
            let device = Arc::make_mut(&mut job.device);
            device.set("dram.bandwidth_gbs", &point.values[0].to_string())?;
            device.set(key, &point.values[2].to_string())?;
            let alone = Engine::Analytic.predict(&job)?;
            prop_assert_eq!(point.prediction.as_ref().unwrap().time, alone.time);
        }
        let part = |part| sweep(&axes)?.shard(Shard::new(part, 3)?).run(workload(kernel));
        prop_assert_eq!([times(&part(1)?), times(&part(2)?), times(&part(3)?)].concat(), times(&result));
    }
}
