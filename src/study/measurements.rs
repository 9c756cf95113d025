//! Measurement tables: a row for each launch, with its device, kernel, parameters and time.

use super::{Job, Kernel, Options, Workload};
use crate::device::Device;
use crate::kernel::Description;
use crate::trace::Card;
use crate::trace::table::{Row, Table};
use crate::units::Nanoseconds;
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

/// The columns that are no kernel's parameters.
const OWN_COLUMNS: [&str; 4] = ["device", "kernel", "time_ns", "clock_mhz"];

pub(super) fn read(mut table: Table, options: &Options) -> Result<Workload> {
    let file = table.header().file.clone();
    let mut reader = Reader {
        options,
        folder: Path::new(&*file).parent().unwrap_or(Path::new("")),
        devices: FxHashMap::default(),
        kernels: FxHashMap::default(),
    };
    let (mut jobs, mut for_others) = (Vec::new(), 0);
    while let Some(row) = table.next_row()? {
        if reader.is_for_another_device(row) {
            for_others += 1;
        } else {
            jobs.push(reader.job(row)?);
        }
    }
    let mut warnings: Vec<_> = table.warning().into_iter().collect();
    if let (Some(device), 1..) = (&options.device, for_others) {
        let name = device.name();
        warnings.push(format!(
            "{file}: {for_others} rows for devices other than {name} left out"
        ));
    }
    if jobs.is_empty() {
        let cause = if for_others > 0 {
            "no row is for the chosen device"
        } else {
            "has no rows"
        };
        return Err(Error::in_file(&*file, cause));
    }
    Ok(Workload {
        name: file.to_string(),
        jobs,
        warnings,
    })
}

struct Reader<'a> {
    options: &'a Options,
    /// Files that the table names lie beside it.
    folder: &'a Path,
    /// By the cells that name the device and its clock.
    devices: FxHashMap<(String, String), Arc<Device>>,
    kernels: FxHashMap<String, Description>,
}

impl Reader<'_> {
    /// Whether the row names a device of another architecture than the one chosen.
    fn is_for_another_device(&self, row: &Row) -> bool {
        let named = Device::shipped(&row.text(row.header().find("device")));
        let both = named.ok().zip(self.options.device.as_ref());
        both.is_some_and(|(named, chosen)| named.arch() != chosen.arch())
    }

    fn job(&mut self, row: &Row) -> Result<Job> {
        let header = row.header();
        let description = self.description(row).map_err(|fault| row.error(fault))?;
        let mut kernel = Kernel::from(description.clone());
        for (column, name) in header.columns() {
            let is_own = OWN_COLUMNS.iter().any(|own| own.eq_ignore_ascii_case(name));
            if !is_own && !row.text(column).is_empty() {
                let mut declared = description.parameters().iter().map(|known| &*known.name);
                let name = declared
                    .find(|known| known.eq_ignore_ascii_case(name))
                    .unwrap_or(name);
                kernel = kernel.with(name, row.numeral(column)?);
            }
        }
        let measured = match header.find("time_ns") {
            Some(column) => match row.number(column)? {
                Some(..=0.0) => return Err(row.error_in(column, "is not above 0")),
                time => time.map(Nanoseconds),
            },
            None => None,
        };
        Ok(Job {
            measured,
            place: Some((header.file.clone(), row.line())),
            ..Job::new(kernel.with_all(&self.options.params), self.device(row)?)
        })
    }

    fn description(&mut self, row: &Row) -> Result<Description> {
        let name = row.text(row.header().find("kernel"));
        if let Some(known) = self.kernels.get(&*name) {
            return Ok(known.clone());
        }
        let description = match Path::new(&*name).extension() {
            Some(_) => Description::load(self.folder.join(&*name))?,
            None => Description::shipped(&name)?,
        };
        self.kernels.insert(name.into_owned(), description.clone());
        Ok(description)
    }

    fn device(&mut self, row: &Row) -> Result<Arc<Device>> {
        let header = row.header();
        let clock = row.number(header.find("clock_mhz"))?;
        let clock = clock.map(|clock| clock.to_string()).unwrap_or_default();
        let cells = (row.text(header.find("device")).into_owned(), clock);
        if let Some(known) = self.devices.get(&cells) {
            return Ok(known.clone());
        }
        let device = self.open_device(&cells.0, &cells.1);
        let device = self
            .options
            .overridden(device.map_err(|fault| row.error(fault))?)?;
        self.devices.insert(cells, device.clone());
        Ok(device)
    }

    fn open_device(&self, name: &str, clock: &str) -> Result<Device> {
        let mut device = match &self.options.device {
            Some(chosen) => chosen.clone(),
            None if name.is_empty() => Device::for_card(&Card::default())?,
            None if Path::new(name).extension().is_some() => Device::load(self.folder.join(name))?,
            None => Device::shipped(name)?,
        };
        if !clock.is_empty() {
            device.set("clock_mhz", clock)?;
        }
        Ok(device)
    }
}
