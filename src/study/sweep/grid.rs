//! The axes matched to a workload: what each one sets, and the job at each point.

use super::{Axis, Variable};
use crate::device::{Device, KEYS, Key, Role, Value};
use crate::error::{excerpt, suggest};
use crate::input::{Basis, Job, Kernel, Workload};
use crate::kernel::expr::constant;
use crate::study::Engine;
use crate::study::blind::refuse_without_addresses;
use crate::{Error, Result};
use indexmap::{IndexMap, IndexSet};
use std::sync::Arc;

/// The name of the axis whose values are whole devices.
pub(super) const DEVICE: &str = "device";

/// What an axis sets.
pub(super) enum Target {
    Parameter,
    Key(&'static Key),
    /// One for each of its values, with the user's overrides.
    Device(Vec<Arc<Device>>),
}

pub(super) struct Grid<'a> {
    pub axes: &'a [Axis],
    pub variables: Vec<Variable>,
    pub targets: Vec<Target>,
    /// The workload's devices, with nothing varied. Only a mix or a run has several.
    pub todays: Vec<Arc<Device>>,
    /// Whether a step along each axis needs a new analysis of the addresses.
    reshapes: Vec<bool>,
}

impl<'a> Grid<'a> {
    pub fn new(axes: &'a [Axis], workload: &Workload, engine: Engine) -> Result<Self> {
        let grid = Self::for_any_engine(axes, workload)?;
        let unread = grid
            .keys()
            .find(|key| key.role == Role::Simulator && engine == Engine::Analytic);
        match unread {
            Some(Key { name, .. }) => Err(Error::invalid(format!(
                "only the simulator reads `{name}`; add `--engine sim`"
            ))),
            None => Ok(grid),
        }
    }

    /// Without the check that the engine reads each key.
    pub fn for_any_engine(axes: &'a [Axis], workload: &Workload) -> Result<Self> {
        let Some(Job { device, .. }) = workload.jobs.first() else {
            return Err(Error::in_file(&workload.name, "has no launch to sweep"));
        };
        let devices = workload.jobs.iter().map(|job| &job.device);
        let devices: IndexMap<_, _> = devices.map(|own| (Arc::as_ptr(own), own)).collect();
        let mut grid = Self {
            axes,
            todays: devices.into_values().cloned().collect(),
            variables: Vec::new(),
            targets: axes
                .iter()
                .map(|axis| target(axis, workload))
                .collect::<Result<_>>()?,
            reshapes: Vec::new(),
        };
        if let Some(Key { name, .. }) = grid
            .keys()
            .find(|key| device.overridden_keys().any(|set| set.name == key.name))
        {
            return Err(Error::invalid(format!("`{name}` is both set and varied")));
        }
        // A mix leaves such a workload out instead.
        if !workload.is_mix()
            && workload
                .jobs
                .iter()
                .any(|job| job.basis() == Basis::Counters)
        {
            (grid.keys().chain(device.overridden_keys())).try_for_each(refuse_without_addresses)?;
        }
        let bases = grid.devices().unwrap_or(&grid.todays).to_vec();
        for (axis, target) in axes.iter().zip(&grid.targets) {
            let (values, reshapes) = match target {
                Target::Key(key) => key_values(key, axis, &bases)?,
                Target::Parameter => (axis.values().iter().map(|text| typed(text)).collect(), true),
                Target::Device(_) => (
                    axis.values().iter().cloned().map(Value::Word).collect(),
                    true,
                ),
            };
            let name = axis.name().to_owned();
            grid.variables.push(Variable { name, values });
            grid.reshapes.push(reshapes);
        }
        Ok(grid)
    }

    /// The device keys that are varied.
    pub fn keys(&self) -> impl Iterator<Item = &'static Key> {
        self.targets.iter().filter_map(|target| match target {
            Target::Key(key) => Some(*key),
            _ => None,
        })
    }

    /// The devices that are varied, if any are.
    pub fn devices(&self) -> Option<&[Arc<Device>]> {
        self.targets.iter().find_map(|target| match target {
            Target::Device(devices) => Some(&devices[..]),
            _ => None,
        })
    }

    /// Whether its points are designs for one job: no kernel parameter is varied.
    pub fn is_of_designs(&self) -> bool {
        !self
            .targets
            .iter()
            .any(|target| matches!(target, Target::Parameter))
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.values().len()).product()
    }

    /// How many places apart the neighbours along an axis are.
    fn pitch(&self, axis: usize) -> usize {
        let later = &self.axes[axis + 1..];
        later.iter().map(|axis| axis.values().len()).product()
    }

    /// Which of an axis's values a point has.
    fn index(&self, place: usize, axis: usize) -> usize {
        place / self.pitch(axis) % self.axes[axis].values().len()
    }

    /// The first point of the line that runs through a point along an axis.
    pub fn line_start(&self, place: usize, axis: usize) -> usize {
        place - self.index(place, axis) * self.pitch(axis)
    }

    /// The first of the points that differ from this one in timing alone, and so share a `Demand`.
    pub fn first_alike(&self, place: usize) -> usize {
        let timing = (0..self.axes.len()).filter(|&axis| !self.reshapes[axis]);
        timing.fold(place, |place, axis| self.line_start(place, axis))
    }

    pub fn values(&self, place: usize) -> Vec<Value> {
        let variables = self.variables.iter().enumerate();
        let value =
            |(axis, variable): (usize, &Variable)| variable.values[self.index(place, axis)].clone();
        variables.map(value).collect()
    }

    /// What the variables are while none of them is varied: a key's value, or `1x` on an axis of factors.
    pub fn values_today(&self) -> Vec<Value> {
        let value = |(target, variable): (&Target, &Variable)| match target {
            Target::Key(key) => {
                let is_word = |value: &Value| matches!(value, Value::Word(_));
                let are_factors = variable.values.iter().any(is_word);
                one_value(key, &self.todays)
                    .filter(|own| is_word(own) || !are_factors)
                    .unwrap_or_else(|| Value::Word("1x".to_owned()))
            }
            _ => Value::Word(self.name_today()),
        };
        self.targets
            .iter()
            .zip(&self.variables)
            .map(value)
            .collect()
    }

    pub fn name_today(&self) -> String {
        let names: IndexSet<_> = self.todays.iter().map(|own| own.name()).collect();
        Vec::from_iter(names).join(" and ")
    }

    /// Refuses a name in a formula that is a key, and has no one value at a point.
    pub fn check_one_value(&self, name: &str) -> Result<()> {
        let is_set = |variable: &Variable| {
            let is_number = |value: &Value| matches!(value, Value::Number(_));
            variable.name == name && variable.values.iter().all(is_number)
        };
        match Key::find(name) {
            Ok((_, key))
                if self.devices().is_none()
                    && one_value(key, &self.todays).is_none()
                    && !self.variables.iter().any(is_set) =>
            {
                Err(Error::invalid(format!(
                    "the workloads are on {}, which differ in `{name}`; put them on one with `--vary device=`",
                    self.name_today()
                )))
            }
            _ => Ok(()),
        }
    }

    /// A point as messages name it.
    pub fn label(&self, place: usize) -> String {
        let named = self.variables.iter().zip(self.values(place));
        let setting = |(variable, value): (&Variable, Value)| {
            format!("{}={}", variable.name, excerpt(&value.to_string()))
        };
        named.map(setting).collect::<Vec<_>>().join(", ")
    }

    /// The values at a point of those of some names that are variables, parameters or device keys.
    /// `job` is the one at that point.
    pub fn settings(
        &self,
        job: &Job,
        values: &[Value],
        names: &IndexSet<&str>,
    ) -> IndexMap<String, Value> {
        let keys = names.iter().filter_map(|&name| {
            Some((name.to_owned(), Key::find(name).ok()?.1.value(&job.device)))
        });
        let mut all: IndexMap<_, _> = keys.collect();
        let varied = (self.variables.iter().zip(values).zip(&self.targets))
            .filter(|((variable, value), target)| {
                let is_factor = matches!(
                    (value, all.get(&variable.name)),
                    (Value::Word(_), Some(Value::Number(_)))
                );
                !(is_factor && matches!(target, Target::Key(_)))
            })
            .map(|((variable, value), _)| (variable.name.clone(), value.clone()));
        let varied = Vec::from_iter(varied);
        let is_varied = |name: &&str| self.variables.iter().any(|variable| variable.name == *name);
        if let Some(kernel) = job
            .kernel
            .as_ref()
            .filter(|_| job.workload().is_none() && !names.iter().all(is_varied))
        {
            let given = || {
                (kernel.settings().into_iter())
                    .map(|(name, text)| (name, typed(&text)))
                    .collect()
            };
            all.extend(kernel.values(job.device.arch()).unwrap_or_else(|_| given()));
        }
        all.extend(varied);
        all
    }

    /// A device with a point's values set.
    pub fn device(&self, base: &Arc<Device>, place: usize) -> Result<Arc<Device>> {
        let chosen = self
            .targets
            .iter()
            .position(|target| matches!(target, Target::Device(_)));
        let chosen = self
            .devices()
            .zip(chosen)
            .map(|(all, axis)| &all[self.index(place, axis)]);
        let mut device = chosen.unwrap_or(base).clone();
        for (index, (axis, target)) in self.axes.iter().zip(&self.targets).enumerate() {
            if let Target::Key(key) = target {
                Arc::make_mut(&mut device)
                    .set(key.name, &axis.values()[self.index(place, index)])?;
            }
        }
        Ok(device)
    }

    /// Of the devices at some places, those whose counters are those of all.
    pub fn widest(&self, base: &Arc<Device>, places: &[usize]) -> Vec<Arc<Device>> {
        let groups: IndexMap<_, _> = places
            .iter()
            .map(|&place| (self.first_alike(place), place))
            .collect();
        let mut widest = IndexMap::<_, Arc<Device>>::new();
        for device in groups
            .into_values()
            .filter_map(|place| self.device(base, place).ok())
        {
            let kind = (
                device.arch(),
                device.matrix.f8 > 0.0,
                device.matrix.f6f4 > 0.0,
            );
            if widest
                .get(&kind)
                .is_none_or(|known| known.l2.channels < device.l2.channels)
            {
                widest.insert(kind, device);
            }
        }
        widest.into_values().collect()
    }

    /// A job with a point's values set.
    pub fn job(&self, base: &Job, place: usize) -> Result<Job> {
        let mut job = Job {
            device: self.device(&base.device, place)?,
            ..base.clone()
        };
        for (index, (axis, target)) in self.axes.iter().zip(&self.targets).enumerate() {
            if let Target::Parameter = target {
                let value = &axis.values()[self.index(place, index)];
                job.kernel = job.kernel.map(|kernel| kernel.with(axis.name(), value));
            }
        }
        Ok(job)
    }
}

/// The kernel of a workload that is one launch of a kernel, and no recording.
pub(super) fn only_kernel(workload: &Workload) -> Option<&Kernel> {
    match workload.jobs.as_slice() {
        [job] if job.recorded.is_none() && job.program.is_none() && !workload.is_mix() => {
            job.kernel.as_ref()
        }
        _ => None,
    }
}

fn target(axis: &Axis, workload: &Workload) -> Result<Target> {
    let name = axis.name();
    // The launches of a launch file all take its parameters.
    let listed = workload
        .jobs
        .first()
        .filter(|job| job.is_listed && !workload.is_mix());
    let kernel = only_kernel(workload).or_else(|| listed?.kernel.as_ref());
    let parameters = kernel.map(Kernel::parameter_names).unwrap_or_default();
    // Source may well have the word without its being a macro.
    if name == DEVICE && !parameters.contains(&name) {
        let open = |name: &String| {
            let mut device = Device::open(name)?;
            (workload.overrides.iter()).try_for_each(|(key, value)| device.set(key, value))?;
            Ok(Arc::new(device))
        };
        return axis
            .values()
            .iter()
            .map(open)
            .collect::<Result<_>>()
            .map(Target::Device);
    }
    if let Some(kernel) = kernel.filter(|kernel| kernel.takes(name)) {
        if kernel.params().iter().any(|(set, _)| set == name) {
            return Err(Error::invalid(format!("`{name}` is both set and varied")));
        }
        return Ok(Target::Parameter);
    }
    let unknown_key = match Key::find(name) {
        Ok((_, key)) => return Ok(Target::Key(key)),
        Err(cause) => cause,
    };
    let keys = || KEYS.iter().map(|key| key.name);
    let (input, shown) = (&workload.name, excerpt(name));
    Err(Error::invalid(match kernel {
        _ if name.contains('.') => unknown_key,
        Some(_) => format!(
            "`{shown}` is neither a parameter of `{input}` nor a device key; {}, or a key such \
             as cus, clock_mhz or dram.bandwidth_gbs",
            suggest(name, parameters)
        ),
        None => format!(
            "{input} is a {}, so only device keys can be varied, and `{shown}` is none; {}",
            if workload.is_mix() { "mix" } else { "run" },
            suggest(name, keys())
        ),
    }))
}

/// A key's value, if some devices agree on it.
fn one_value(key: &Key, devices: &[Arc<Device>]) -> Option<Value> {
    let mut values = devices.iter().map(|device| key.value(device));
    values
        .next()
        .filter(|first| values.all(|own| own == *first))
}

/// What an axis makes of a key, and whether that changes the analysis of a kernel. A factor that gives
/// the devices different values stays a word.
fn key_values(key: &Key, axis: &Axis, bases: &[Arc<Device>]) -> Result<(Vec<Value>, bool)> {
    let (mut values, mut reshapes) = (Vec::new(), false);
    for text in axis.values() {
        let mut changed = bases.to_vec();
        for (device, base) in changed.iter_mut().zip(bases) {
            Arc::make_mut(device).set(key.name, text)?;
            reshapes |= !device.analyses_like(base);
        }
        values.push(one_value(key, &changed).unwrap_or_else(|| Value::Word(text.clone())));
    }
    Ok((values, reshapes))
}

fn typed(text: &str) -> Value {
    constant(text).map_or_else(|| Value::Word(text.to_owned()), Value::Number)
}
