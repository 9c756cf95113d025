//! The axes matched to a workload: what each one sets, and the job at each point.

use super::{Axis, Variable};
use crate::device::{Device, KEYS, Key, Role, Value};
use crate::error::{excerpt, suggest};
use crate::input::{Basis, Job, Kernel, Workload};
use crate::kernel::expr::constant;
use crate::study::Engine;
use crate::study::what_if::refuse_without_addresses;
use crate::{Error, Result};
use indexmap::{IndexMap, IndexSet};
use std::sync::Arc;

pub(super) struct Grid<'a> {
    pub axes: &'a [Axis],
    pub variables: Vec<Variable>,
    /// The device key that each axis sets, or `None` for a kernel parameter.
    pub keys: Vec<Option<&'static Key>>,
    /// Whether a step along each axis needs a new analysis of the addresses.
    reshapes: Vec<bool>,
}

impl<'a> Grid<'a> {
    pub fn new(axes: &'a [Axis], workload: &Workload, engine: Engine) -> Result<Self> {
        let grid = Self::for_any_engine(axes, workload)?;
        let mut keys = grid.keys.iter().flatten();
        match keys.find(|key| key.role == Role::Simulator && engine == Engine::Analytic) {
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
        if rests_on_counters(workload) {
            device
                .overridden_keys()
                .try_for_each(refuse_without_addresses)?;
        }
        let mut grid = Self {
            axes,
            variables: Vec::new(),
            keys: Vec::new(),
            reshapes: Vec::new(),
        };
        for axis in axes {
            let key = target(axis.name(), workload)?;
            let (values, reshapes) = match key {
                Some(key) => {
                    check_key(key, workload)?;
                    key_values(key, axis, device)?
                }
                None => (axis.values().iter().map(|text| typed(text)).collect(), true),
            };
            let name = axis.name().to_owned();
            grid.variables.push(Variable { name, values });
            grid.keys.push(key);
            grid.reshapes.push(reshapes);
        }
        Ok(grid)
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

    /// A point as messages name it.
    pub fn label(&self, place: usize) -> String {
        let named = self.variables.iter().zip(self.values(place));
        let setting = |(variable, value): (&Variable, Value)| {
            format!("{}={}", variable.name, excerpt(&value.to_string()))
        };
        named.map(setting).collect::<Vec<_>>().join(", ")
    }

    /// The values at a point of those of some names that are variables, parameters or device keys.
    pub fn settings(
        &self,
        base: &Job,
        place: usize,
        names: &IndexSet<&str>,
    ) -> Result<Vec<(String, Value)>> {
        let varied = self.variables.iter().map(|variable| variable.name.clone());
        let mut all: IndexMap<_, _> = varied.zip(self.values(place)).collect();
        if names.iter().any(|&name| !all.contains_key(name)) {
            let job = self.job(base, place)?;
            let parameters = job.kernel.as_ref().map(|kernel| {
                let given = || {
                    kernel
                        .settings()
                        .into_iter()
                        .map(|(name, text)| (name, typed(&text)))
                        .collect()
                };
                kernel.values(job.device.arch()).unwrap_or_else(|_| given())
            });
            let keys = names.iter().filter_map(|&name| {
                Some((name.to_owned(), Key::find(name).ok()?.1.value(&job.device)))
            });
            all = keys
                .chain(parameters.into_iter().flatten())
                .chain(all)
                .collect();
        }
        Ok(Vec::from_iter(all))
    }

    /// A job with a point's values set.
    pub fn job(&self, base: &Job, place: usize) -> Result<Job> {
        let mut job = base.clone();
        for (index, (axis, key)) in self.axes.iter().zip(&self.keys).enumerate() {
            let value = &axis.values()[self.index(place, index)];
            match key {
                Some(key) => Arc::make_mut(&mut job.device).set(key.name, value)?,
                None => job.kernel = job.kernel.map(|kernel| kernel.with(axis.name(), value)),
            }
        }
        Ok(job)
    }
}

/// The kernel of a workload that is one launch of a kernel, and no recording.
pub(super) fn only_kernel(workload: &Workload) -> Option<&Kernel> {
    match workload.jobs.as_slice() {
        [job] if job.recorded.is_none() && job.program.is_none() => job.kernel.as_ref(),
        _ => None,
    }
}

/// The device key that a name means, or `None` for a parameter of the kernel.
fn target(name: &str, workload: &Workload) -> Result<Option<&'static Key>> {
    // The launches of a launch file all take its parameters.
    let listed = workload.jobs.first().filter(|job| job.is_listed);
    let kernel = only_kernel(workload).or_else(|| listed?.kernel.as_ref());
    let parameters = kernel.map(Kernel::parameter_names).unwrap_or_default();
    if let Some(kernel) = kernel.filter(|kernel| kernel.takes(name)) {
        if kernel.params().iter().any(|(set, _)| set == name) {
            return Err(Error::invalid(format!("`{name}` is both set and varied")));
        }
        return Ok(None);
    }
    let unknown_key = match Key::find(name) {
        Ok((_, key)) => return Ok(Some(key)),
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
            "{input} is a run, so only device keys can be varied, and `{shown}` is none; {}",
            suggest(name, keys())
        ),
    }))
}

fn rests_on_counters(workload: &Workload) -> bool {
    (workload.jobs.iter()).any(|job| job.basis() == Basis::Counters)
}

/// Refuses a key whose effect this sweep could not show.
fn check_key(key: &Key, workload: &Workload) -> Result<()> {
    if rests_on_counters(workload) {
        refuse_without_addresses(key)?;
    }
    let name = key.name;
    if workload.jobs[0]
        .device
        .overridden_keys()
        .any(|set| set.name == name)
    {
        return Err(Error::invalid(format!("`{name}` is both set and varied")));
    }
    Ok(())
}

/// What an axis makes of a key, and whether that changes the analysis of a kernel.
fn key_values(key: &Key, axis: &Axis, base: &Device) -> Result<(Vec<Value>, bool)> {
    let (mut values, mut reshapes) = (Vec::new(), false);
    for text in axis.values() {
        let mut device = base.clone();
        device.set(key.name, text)?;
        reshapes |= !device.analyses_like(base);
        values.push(key.value(&device));
    }
    Ok((values, reshapes))
}

fn typed(text: &str) -> Value {
    constant(text).map_or_else(|| Value::Word(text.to_owned()), Value::Number)
}
