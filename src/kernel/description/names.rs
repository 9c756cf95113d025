//! The names that every description may use, and the variables that every wave starts with.

use crate::Arch;
use crate::kernel::expr::{Expr, Linear, Operator, RANDOM_SEED, Scope, Value, Wave};
use crate::work::{LANES, Launch};

/// Known as soon as the device is.
const OF_DEVICE: [&str; 2] = ["arch", "wave_size"];

/// Known once the launch is, and so only in the body.
#[rustfmt::skip]
const OF_LAUNCH: [&str; 18] = [
    "threadIdx.x", "threadIdx.y", "threadIdx.z",
    "blockIdx.x", "blockIdx.y", "blockIdx.z",
    "blockDim.x", "blockDim.y", "blockDim.z",
    "gridDim.x", "gridDim.y", "gridDim.z",
    "x", "y", "z", "i", "lane", RANDOM_SEED,
];

/// How many variables the built-in names take.
pub(super) const BUILT_IN: usize = OF_DEVICE.len() + OF_LAUNCH.len();
/// The variable that `random` draws by.
pub(super) const SEED: usize = BUILT_IN - 1;

// A wave's first variables. All but the last are three, for x, y and z.
const LOCAL_ID: usize = 0;
const WORKGROUP_ID: usize = 3;
const GLOBAL_ID: usize = 6;
const LANE: usize = 9;
/// The first of a wave's variables that the body may take.
pub(super) const FIRST_FREE: usize = 10;

fn number_of(arch: Arch) -> Expr {
    Expr::Number(arch as i64)
}

/// The names for parameters, constants and the launch.
pub(super) fn device_scope() -> Scope {
    let mut scope = Scope::default();
    for (index, name) in OF_DEVICE.into_iter().enumerate() {
        scope.define(name, Expr::Variable(index));
    }
    for arch in Arch::ALL {
        scope.define(arch.name(), number_of(arch));
    }
    scope
}

/// Adds the names for the body, but for those that the description took for itself.
pub(super) fn add_launch_names(scope: &mut Scope) {
    for (index, name) in OF_LAUNCH.into_iter().enumerate() {
        if let Some(taken) = scope.define(name, Expr::Variable(OF_DEVICE.len() + index)) {
            scope.define(name, taken);
        }
    }
}

/// Room for `count` variables, with those of the device filled in.
pub(super) fn device_values(arch: Arch, count: usize) -> Vec<Expr> {
    let mut known = vec![number_of(arch), Expr::Number(arch.wave_size().into())];
    known.resize(count, Expr::Number(0));
    known
}

/// Fills in the variables of the launch. An id along an axis of length 1 is the constant 0.
pub(super) fn set_launch_values(known: &mut [Expr], launch: &Launch) {
    let workgroup = launch.workgroup.map(i64::from);
    let workgroups = launch.workgroups.map(|count| count as i64);
    let grid = [0, 1, 2].map(|axis| workgroup[axis] * workgroups[axis]);
    let ids = |first: usize, lengths: [i64; 3]| {
        [0, 1, 2].map(|axis| match lengths[axis] {
            1 => Expr::Number(0),
            _ => Expr::Variable(first + axis),
        })
    };
    let [x, y, z] = ids(GLOBAL_ID, grid);
    let index = flatten(
        flatten(z, Expr::Number(grid[1]), y),
        Expr::Number(grid[0]),
        x,
    );
    let triples = [
        ids(LOCAL_ID, workgroup),
        ids(WORKGROUP_ID, workgroups),
        workgroup.map(Expr::Number),
        workgroups.map(Expr::Number),
        ids(GLOBAL_ID, grid),
    ];
    let values = triples.into_iter().flatten();
    let values = values.chain([index.clone(), Expr::Variable(LANE), index]);
    for (variable, value) in known[OF_DEVICE.len()..].iter_mut().zip(values) {
        *variable = value;
    }
}

/// `outer × length + inner`.
pub(super) fn flatten(outer: Expr, length: Expr, inner: Expr) -> Expr {
    if outer == Expr::Number(0) {
        return inner;
    }
    let start = Expr::binary(Operator::Multiply, outer, length);
    Expr::binary(Operator::Add, start, inner)
}

/// Each wave's ids within its workgroup, which all workgroups share.
pub(super) fn local_ids(launch: &Launch) -> Vec<[Value; 3]> {
    let of_wave = |wave| {
        let ids: [_; LANES] = std::array::from_fn(|lane| launch.local_id(wave, lane as u32));
        let (lanes, row_bits) = (
            0..launch.lanes(wave).count_ones(),
            launch.workgroup[0].ilog2().clamp(1, 5),
        );
        [0, 1, 2].map(|axis| {
            let ids = ids.map(|id| i64::from(id[axis]));
            let forms = [
                Linear::uniform(ids[0]),
                Linear::rising(ids[0], 1),
                Linear::through([ids[0], ids[1], ids[1 << row_bits]], row_bits),
            ];
            let fits = |form: &Linear| {
                lanes
                    .clone()
                    .all(|lane| form.at(lane) == ids[lane as usize])
            };
            (forms.into_iter().find(fits))
                .map_or_else(|| Value::Lanes(Box::new(ids)), Value::Linear)
        })
    };
    (0..launch.waves_per_workgroup()).map(of_wave).collect()
}

/// A wave's `count` variables as it starts.
pub(super) fn start_wave(
    launch: &Launch,
    workgroup: u64,
    local_id: &[Value; 3],
    lanes: u64,
    count: usize,
) -> Wave {
    let workgroup_id = launch.workgroup_id(workgroup).map(|id| id as i64);
    let global_id = |axis: usize| {
        let origin = workgroup_id[axis] * i64::from(launch.workgroup[axis]);
        match &local_id[axis] {
            &Value::Linear(line) => Value::Linear(Linear {
                first: origin + line.first,
                ..line
            }),
            Value::Lanes(ids) => Value::Lanes(Box::new(ids.map(|id| origin + id))),
        }
    };
    let mut values = Vec::with_capacity(count);
    values.extend_from_slice(local_id);
    values.extend(workgroup_id.map(|id| Value::Linear(Linear::uniform(id))));
    values.extend([0, 1, 2].map(global_id));
    values.resize_with(count, || Value::Linear(Linear::rising(0, 1)));
    Wave {
        values,
        last_lane: lanes.ilog2(),
    }
}
