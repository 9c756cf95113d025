//! What every format says of a dispatch in the same way: its name, sizes, resources and time.

use super::columns::Columns;
use crate::Result;
use crate::trace::dispatch::{Allocation, LaunchLds};
use crate::trace::pass::{Pass, Record};
use crate::trace::roles::Role;
use crate::trace::table::{Header, Row};
use crate::trace::timestamps::{TimeFault, Timestamp, duration};
use crate::units::Nanoseconds;
use crate::work::MAX_WORK_ITEMS;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The most dispatches in one file.
const MAX_DISPATCHES: usize = 5_000_000;
/// No kernel runs for a year.
pub(super) const MAX_DURATION_NS: f64 = 3.2e16;
/// What a web page shows in place of a space.
const NO_BREAK_SPACE: char = '\u{a0}';

/// Texts that many rows repeat, each held once.
#[derive(Default)]
pub(super) struct Labels(FxHashSet<Arc<str>>);

impl Labels {
    /// `None` for an empty text.
    pub fn get(&mut self, text: &str) -> Option<Arc<str>> {
        if !text.is_empty() && !self.0.contains(text) {
            self.0.insert(text.into());
        }
        self.0.get(text).cloned()
    }
}

/// The dispatches of one table, gathered by process.
pub(super) struct Launches {
    pub columns: Columns,
    pub labels: Labels,
    /// What all of the table's records have in common.
    pub blank: Record,
    passes: IndexMap<[Option<Arc<str>>; 2], Pass>,
    count: usize,
}

impl Launches {
    pub fn new(header: &Header) -> Self {
        let mut blank = Record::default();
        blank.dispatch.source = header.file.clone();
        Self {
            columns: Columns::of(header),
            labels: Labels::default(),
            blank,
            passes: IndexMap::new(),
            count: 0,
        }
    }

    /// A cell that names something. Labels that are numbers lose the `.0` that pandas adds.
    pub fn label(&mut self, row: &Row, role: Role) -> Option<Arc<str>> {
        let text = row.text(self.columns.get(role));
        if text.contains(NO_BREAK_SPACE) {
            return self.labels.get(&text.replace(NO_BREAK_SPACE, " "));
        }
        let number = text.strip_suffix(".0").filter(|_| role != Role::Kernel);
        self.labels.get(number.unwrap_or(&text))
    }

    /// Everything in a row but its counters.
    pub fn record(&mut self, row: &Row) -> Result<Record> {
        self.count += 1;
        check_count(self.count).map_err(|cause| row.error(cause))?;
        let mut record = self.blank.clone();
        record.line = row.line();
        let dispatch = &mut record.dispatch;
        dispatch.kernel = self.label(row, Role::Kernel);
        dispatch.gpu = self.label(row, Role::Gpu).or(dispatch.gpu.take());
        dispatch.id = row.integer(self.columns.get(Role::Id))?;
        (dispatch.grid, dispatch.workgroup) = self.sizes(row)?;
        dispatch.allocation = self.allocation(row)?;
        if dispatch.allocation.is_none() {
            dispatch.launch_lds = row
                .integer(self.columns.get(Role::Lds))?
                .map(LaunchLds::Whole);
        }
        (dispatch.measured, record.time_fault) = self.time(row)?;
        record.is_mixed = self.columns.repeats.iter().any(|&(role, column)| {
            matches!(role, Role::Kernel | Role::Grid | Role::Workgroup)
                && row.text(column) != row.text(self.columns.get(role))
        });
        Ok(record)
    }

    /// The place among the passes of the process that a row belongs to.
    pub fn process(&mut self, row: &Row) -> usize {
        let labels = [Role::Process, Role::Run].map(|role| self.label(row, role));
        let entry = self.passes.entry(labels);
        let place = entry.index();
        entry.or_insert_with_key(|[process, run]| Pass {
            file: self.blank.dispatch.source.clone(),
            process: process.clone().or_else(|| run.clone()),
            ..Pass::default()
        });
        place
    }

    pub fn pass(&mut self, place: usize) -> &mut Pass {
        &mut self.passes[place]
    }

    /// Adds a record to its row's process, and gives the places of both.
    pub fn push(&mut self, row: &Row, record: Record) -> (usize, usize) {
        let process = self.process(row);
        let records = &mut self.pass(process).records;
        records.push(record);
        (process, records.len() - 1)
    }

    pub fn finish(self) -> Vec<Pass> {
        let mut passes: Vec<Pass> = self.passes.into_values().collect();
        let first_id = u64::from(!self.columns.has(Role::FirstGeneration));
        mark_first_dispatches(&mut passes, first_id);
        passes
    }

    fn sizes(&self, row: &Row) -> Result<(Option<u64>, Option<u32>)> {
        use Role::{Blocks, BlocksY, BlocksZ, Grid, GridY, GridZ};
        let workgroup = [Role::Workgroup, Role::WorkgroupY, Role::WorkgroupZ];
        let workgroup = self.product(row, workgroup)?;
        let blocks = self.product(row, [Blocks, BlocksY, BlocksZ])?;
        let mut grid = blocks.or(self.product(row, [Grid, GridY, GridZ])?);
        if self.columns.has(Role::Microseconds) {
            // NVIDIA's logs count the grid in blocks.
            grid = grid
                .zip(workgroup)
                .map(|(blocks, size)| blocks.saturating_mul(size));
        }
        check_sizes(grid, workgroup).map_err(|cause| row.error(cause))
    }

    fn product(&self, row: &Row, axes: [Role; 3]) -> Result<Option<u64>> {
        let mut product = None;
        for column in axes.into_iter().filter_map(|axis| self.columns.get(axis)) {
            match row.integer::<u64>(column)? {
                None => return Ok(None),
                Some(0) => return Err(row.error_in(column, "cannot be the size of a launch")),
                Some(size) => product = Some(size.saturating_mul(product.unwrap_or(1))),
            }
        }
        Ok(product)
    }

    fn allocation(&self, row: &Row) -> Result<Option<Allocation>> {
        let read = |role| row.integer::<u32>(self.columns.get(role));
        let is_nvidia = self.columns.has(Role::Microseconds);
        let (vgprs, agprs, is_old) = match (read(Role::Vgprs)?, read(Role::OldVgprs)?) {
            (Some(vgprs), _) => (vgprs, read(Role::Agprs)?.or(is_nvidia.then_some(0)), false),
            (None, Some(vgprs)) => (vgprs, None, true),
            (None, None) => return Ok(None),
        };
        let (whole, block) = (read(Role::Lds)?, read(Role::BlockLds)?);
        let dynamic_lds = read(Role::DynamicLds)?.unwrap_or(0);
        Ok(Some(Allocation {
            vgprs,
            agprs,
            sgprs: read(Role::Sgprs)?.unwrap_or(0),
            lds_bytes: whole.or(block).unwrap_or(0).saturating_add(dynamic_lds),
            omits_agprs: agprs.is_none() && !is_old,
            omits_dynamic_lds: whole.is_none()
                && block.is_some()
                && !self.columns.has(Role::StaticLds),
            ignores_pool: false,
        }))
    }

    fn time(&self, row: &Row) -> Result<(Option<Nanoseconds>, Option<TimeFault>)> {
        let stamp = |role| Timestamp::read(row, self.columns.get(role));
        let stamped = match (stamp(Role::Begin)?, stamp(Role::End)?) {
            (Some(begin), Some(end)) => duration(begin, end, stamp(Role::Dispatched)?),
            (None, None) => (None, None),
            _ => (None, Some(TimeFault::Missing)),
        };
        // A column of durations survives the spreadsheet that rounds the timestamps beside it.
        if !matches!(
            stamped,
            (None, None | Some(TimeFault::Rounded | TimeFault::Missing))
        ) {
            return Ok(stamped);
        }
        let units = [(Role::Nanoseconds, 1.0), (Role::Microseconds, 1e3)];
        let Some((column, unit)) =
            (units.into_iter()).find_map(|(role, unit)| Some((self.columns.get(role)?, unit)))
        else {
            return Ok(stamped);
        };
        if unit == 1.0 && row.header().has_semicolons() {
            row.refuse_thousands(column)?;
        }
        match row.number(column)?.map(|length| length * unit) {
            None => Ok(stamped),
            Some(0.0) => Ok((None, Some(TimeFault::Zero))),
            Some(length @ 1e-3..MAX_DURATION_NS) if unit == 1.0 => {
                Ok((Some(Nanoseconds(length)), None))
            }
            // Scaling a decimal leaves a rounding error, as in 80.736 × 1000.
            Some(length @ 1e-3..MAX_DURATION_NS) => {
                Ok((Some(Nanoseconds((length * 1e3).round() / 1e3)), None))
            }
            Some(_) => Err(row.error_in(column, "cannot be a kernel's duration")),
        }
    }
}

pub(super) fn check_count(dispatches: usize) -> std::result::Result<(), String> {
    match dispatches > MAX_DISPATCHES {
        true => Err(format!(
            "past the limit of {MAX_DISPATCHES} dispatches in a file"
        )),
        false => Ok(()),
    }
}

pub(super) fn check_sizes(
    grid: Option<u64>,
    workgroup: Option<u64>,
) -> std::result::Result<(Option<u64>, Option<u32>), String> {
    if grid > Some(MAX_WORK_ITEMS) {
        return Err("the grid is past the limit of 2^48 work-items".to_owned());
    }
    let workgroup = workgroup.map(u32::try_from).transpose();
    Ok((grid, workgroup.map_err(|_| "the workgroup is too large")?))
}

/// Marks each process's earliest dispatch on each GPU, unless its id shows that a filter left
/// earlier ones out of the file.
pub(super) fn mark_first_dispatches(passes: &mut [Pass], first_id: u64) {
    let records = passes.iter().flat_map(|pass| &pass.records);
    let mut ids: Vec<u64> = records.filter_map(|record| record.dispatch.id).collect();
    ids.sort_unstable();
    for pass in passes {
        let mut earliest = FxHashMap::default();
        for (index, Record { dispatch, .. }) in pass.records.iter().enumerate() {
            let this = (dispatch.id.unwrap_or(u64::MAX), index);
            let least = earliest.entry(dispatch.gpu.clone()).or_insert(this);
            *least = this.min(*least);
        }
        for (_, index) in earliest.into_values() {
            let dispatch = &mut pass.records[index].dispatch;
            let present_before = |id| ids.partition_point(|&other| other < id) as u64;
            dispatch.first = (dispatch.id).is_none_or(|id| id <= first_id + present_before(id));
        }
    }
}
