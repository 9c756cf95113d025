//! Giving each recorded dispatch its description and its repeated times.

use super::{Case, Fields};
use crate::input::measurements::{self, Kernels};
use crate::input::{Kernel, Options, Workload, by_launch, recorded};
use crate::trace::table::Row;
use crate::trace::{Dispatch, Trace};
use crate::units::Nanoseconds;
use crate::{Arch, Error, Result, names, statistics};
use toml::Spanned;

impl Case<'_> {
    pub(super) fn of_trace(
        &self,
        fields: &Fields,
        mut trace: Trace,
        options: &Options,
    ) -> Result<Workload> {
        if let Some(name) = &fields.repeats {
            let times = self.per_dispatch(name, &trace, repeats)?;
            for (dispatch, time) in trace.dispatches.iter_mut().zip(times) {
                dispatch.measured = time;
            }
        }
        let mut kernels = self.kernels(fields, &trace)?;
        if let Some(part) = &fields.only {
            let pairs = trace.dispatches.into_iter().zip(kernels);
            let kept = pairs.filter(|(dispatch, _)| is_named(dispatch, part.get_ref()));
            (trace.dispatches, kernels) = kept.unzip();
            if kernels.is_empty() {
                return Err(self.fault(part, "no recorded kernel's name holds this"));
            }
        }
        let name = self.file.display().to_string();
        let mut workload = recorded::workload(&name, trace, kernels, options)?;
        workload.warnings.extend(size_mismatch(&workload));
        Ok(workload)
    }

    /// The description of each dispatch: from `launches`, or else the first `describe` that matches.
    fn kernels(&self, fields: &Fields, trace: &Trace) -> Result<Vec<Option<Kernel>>> {
        let mut known = Kernels::new(self.folder());
        let mut kernels = match &fields.launches {
            Some(name) => self.per_dispatch(name, trace, |row, _| {
                let kernel = known.launch(row)?;
                kernel
                    .iter()
                    .try_for_each(check)
                    .map_err(|fault| row.error(fault))?;
                Ok(kernel)
            })?,
            None => vec![None; trace.dispatches.len()],
        };
        for entry in &fields.describe {
            let fault = |cause: Error| self.fault(&entry.kernel, cause);
            let mut kernel = known.named(entry.kernel.get_ref()).map_err(fault)?;
            for (name, value) in &entry.params {
                kernel = kernel.with(name, value.as_str().map_or(value.to_string(), String::from));
            }
            check(&kernel).map_err(fault)?;
            let matches = |dispatch| (entry.matching.iter()).all(|part| is_named(dispatch, part));
            let mut free = (kernels.iter_mut().zip(&trace.dispatches))
                .filter(|(slot, dispatch)| slot.is_none() && matches(dispatch))
                .peekable();
            if free.peek().is_none() {
                return Err(fault(Error::invalid("no dispatch is left that matches")));
            }
            free.for_each(|(slot, _)| *slot = Some(kernel.clone()));
        }
        Ok(kernels)
    }

    /// Reads a table that has a row for each dispatch, in order.
    fn per_dispatch<T>(
        &self,
        name: &Spanned<String>,
        trace: &Trace,
        mut read: impl FnMut(&Row, &Dispatch) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut table = self.table(name)?;
        let (mut values, wanted) = (Vec::new(), trace.dispatches.len());
        while let Some(row) = table.next_row()? {
            let too_many = || row.error(format!("the recording has only {wanted} dispatches"));
            let dispatch = trace.dispatches.get(values.len()).ok_or_else(too_many)?;
            values.push(read(row, dispatch)?);
        }
        if values.len() < wanted {
            let cause = format!("ends after {} of the {wanted} dispatches", values.len());
            return Err(Error::in_file(&*table.header().file, cause));
        }
        Ok(values)
    }
}

/// Finds a bad parameter while the line that set it is still known.
fn check(kernel: &Kernel) -> Result<()> {
    kernel.check(Arch::default())
}

fn is_named(dispatch: &Dispatch, part: &str) -> bool {
    (dispatch.kernel.as_deref()).is_some_and(|name| names::holds(name, part))
}

/// The median of a row's durations, which are in the columns whose names end in `_ns`.
fn repeats(row: &Row, dispatch: &Dispatch) -> Result<Option<Nanoseconds>> {
    let header = row.header();
    if let Some((column, recorded)) = header.find("kernel_name").zip(dispatch.kernel.as_deref())
        && names::demangled(&row.text(column)) != names::demangled(recorded)
    {
        let cause = format!("is not the recording's `{}`", names::readable(recorded));
        return Err(row.error_in(column, cause));
    }
    let is_time = |(_, name): &(usize, &str)| name.to_lowercase().ends_with("_ns");
    let columns: Vec<_> = header.columns().filter(is_time).collect();
    if columns.is_empty() {
        return Err(header.error("has no column of durations, such as run1_ns"));
    }
    let times = columns
        .iter()
        .map(|&(column, _)| measurements::time(row, column));
    let times: Vec<_> = times.filter_map(Result::transpose).collect::<Result<_>>()?;
    Ok(statistics::median(times.iter().map(|time| time.0)).map(Nanoseconds))
}

/// A warning for the first description whose launch is not the recorded one.
fn size_mismatch(workload: &Workload) -> Option<String> {
    by_launch(&workload.jobs).iter().find_map(|members| {
        let job = &workload.jobs[members[0]];
        let (kernel, dispatch) = (job.kernel.as_ref()?, job.recorded.as_ref()?);
        let (grid, workgroup) = (dispatch.grid?, dispatch.workgroup?);
        let launch = *kernel.program(job.device.arch()).ok()?.launch();
        let described = (launch.workgroup_count(), launch.workgroup_size());
        (described != (grid.div_ceil(workgroup.max(1).into()), workgroup)).then(|| {
            format!(
                "`{}` launches {} work-items in workgroups of {}, but its dispatch had {grid} in \
                 workgroups of {workgroup}",
                kernel.name(),
                launch.work_items(),
                launch.workgroup_size()
            )
        })
    })
}
