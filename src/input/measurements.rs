//! Measurement tables: a row for each launch or launch file, with its device, kernel, parameters and time.

use super::job::Launches;
use super::launches::MAX_LAUNCH_FILE_BYTES;
use super::launches::{LaunchFile, device_beside};
use super::{Job, Keeps, Kernel, Options, Workload};
use crate::device::{Card, Device, Source};
use crate::error::suggest;
use crate::files::{has_extension, read_text};
use crate::kernel::Description;
use crate::trace::table::{Row, Table, key};
use crate::units::{Megahertz, Nanoseconds, Watts};
use crate::{Arch, Error, Result};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

/// The columns that are no kernel's parameters.
const OWN_COLUMNS: [&str; 6] = [
    "device",
    "kernel",
    "time_ns",
    "clock_mhz",
    POWER,
    SUSTAINED_CLOCK,
];
const POWER: &str = "measured_power_w";
const SUSTAINED_CLOCK: &str = "measured_clock_mhz";

/// How often a run makes a row's launch, unless its kernel has a parameter of this name.
const COUNT: &str = "count";
/// What a table may say of the launch that a library made for an operator. It is not read.
const LAUNCHED: [&str; 3] = ["library_kernel", "grid", "workgroup"];

/// The columns, singular or plural, that are for people and are not read.
const NOTE_COLUMNS: [&str; 3] = ["note", "comment", "remark"];

/// From a nanosecond to a year.
const POSSIBLE_NS: RangeInclusive<f64> = 1.0..=3.2e16;

pub(super) fn read(mut table: Table, options: &Options) -> Result<Workload> {
    let file = table.header().file.clone();
    let folder = Path::new(&*file).parent().unwrap_or(Path::new(""));
    let as_named = Options {
        device: None,
        ..options.clone()
    };
    let [mut reader, mut others] = [options, &as_named].map(|options| Reader {
        options,
        folder,
        devices: FxHashMap::default(),
        kernels: Kernels::new(folder),
        programs: FxHashMap::default(),
        warnings: Vec::new(),
    });
    let (mut jobs, mut kept, mut for_others) = (Vec::new(), Vec::new(), 0);
    while let Some(row) = table.next_row()? {
        if reader.is_for_another_device(row) {
            for_others += 1;
            if options.keeps != Keeps::Nothing && jobs.is_empty() {
                kept.push(others.job(row));
            }
        } else {
            jobs.push(reader.job(row)?);
        }
    }
    // The chosen device picks its rows from a table that has any. Another table keeps its own cards.
    if jobs.is_empty() && !kept.is_empty() {
        (jobs, reader, for_others) = (kept.into_iter().collect::<Result<_>>()?, others, 0);
    }
    let mut warnings = reader.warnings;
    warnings.extend(table.warning());
    if let (Some(device), 1..) = (&options.device, for_others) {
        let name = device.name();
        warnings.push(format!(
            "{file}: {for_others} rows for devices other than {name} left out"
        ));
    }
    if jobs.is_empty() && !(options.calibrating && for_others > 0) {
        let cause = if for_others > 0 {
            "no row is for the chosen device"
        } else {
            "has no rows"
        };
        return Err(Error::in_file(&*file, cause));
    }
    Ok(Workload::new(&file, jobs, warnings))
}

struct Reader<'a> {
    options: &'a Options,
    /// Files that the table names lie beside it.
    folder: &'a Path,
    /// By the cells that name the device and its clock.
    devices: FxHashMap<(String, String), Arc<Device>>,
    kernels: Kernels<'a>,
    /// By the `kernel` cell: its launches, if it names a launch file.
    programs: FxHashMap<(String, Arch), Option<Arc<Launches>>>,
    warnings: Vec<String>,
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
        let name = row.text(header.find("kernel"));
        let device = self.device(row)?;
        let program = self
            .program(&name, &device)
            .map_err(|fault| row.error(fault))?;
        let kernel = match &program {
            Some(program) => of_program(row, program)?,
            None => self.kernels.launch(row)?,
        };
        let kernel = kernel.ok_or_else(|| row.error("the row names no kernel"))?;
        let measured = header.find("time_ns").map(|column| time(row, column));
        let counted = header
            .find(COUNT)
            .filter(|_| program.is_none() && !kernel.takes(COUNT));
        let job = Job::new(kernel.with_all(&self.options.params), device);
        Ok(Job {
            measured: measured.transpose()?.flatten(),
            measured_power: positive(row, header.find(POWER))?.map(Watts),
            measured_clock: positive(row, header.find(SUSTAINED_CLOCK))?.map(Megahertz),
            count: counted.map(|column| count(row, column)).transpose()?,
            place: Some((header.file.clone(), row.line())),
            launch: program
                .as_ref()
                .map_or(job.launch, |own| own.parts[0].0.launch),
            program,
            ..job
        })
    }

    fn program(&mut self, name: &str, device: &Device) -> Result<Option<Arc<Launches>>> {
        let (key, path) = ((name.to_owned(), device.arch()), self.folder.join(name));
        if has_extension(&path, &["toml"]) && !self.programs.contains_key(&key) {
            let options = Options {
                device: Some(device.clone()),
                overrides: Vec::new(),
                ..self.options.clone()
            };
            let text = read_text(&path, MAX_LAUNCH_FILE_BYTES)?;
            let opened = LaunchFile::of_text(&path, &text).map(|file| file.launches(&options));
            let program = opened.transpose()?.map(|(launches, warnings)| {
                self.warnings.extend(warnings);
                Arc::new(launches)
            });
            self.programs.insert(key.clone(), program);
        }
        Ok(self.programs.get(&key).cloned().flatten())
    }

    fn device(&mut self, row: &Row) -> Result<Arc<Device>> {
        let header = row.header();
        let column = header.find("clock_mhz");
        column.map_or(Ok(()), |column| row.refuse_thousands(column))?;
        let clock = row.number(column)?;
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
            None => device_beside(self.folder, name)?,
        };
        // A sibling or a partition differs only in how it is built, and is evidence for the same values.
        let design = |own: &Device| (own.arch(), own.chip.dies * own.chip.partitions.max(1));
        if let (true, Ok(named), Ok(fitted)) = (
            self.options.calibrating,
            device_beside(self.folder, name),
            Device::shipped(device.name()),
        ) && design(&named) == design(&device)
            && fitted.build_beside(&device).is_empty()
        {
            device.rebuild(&named.build_beside(&device));
        }
        if !clock.is_empty() {
            device.set_from(
                "clock_mhz",
                clock,
                &Source::parse("recorded: the table's row"),
            )?;
        }
        Ok(device)
    }
}

/// A measured quantity, or `None` for an empty cell or no column.
fn positive(row: &Row, column: Option<usize>) -> Result<Option<f64>> {
    let Some(column) = column else {
        return Ok(None);
    };
    row.refuse_thousands(column)?;
    match row.number(column)? {
        Some(..=0.0) => Err(row.error_in(column, "is not above 0")),
        number => Ok(number),
    }
}

/// 1 for an empty cell.
fn count(row: &Row, column: usize) -> Result<u32> {
    match positive(row, Some(column))?.unwrap_or(1.0) {
        count if count.fract() == 0.0 && count <= u32::MAX.into() => Ok(count as u32),
        _ => Err(row.error_in(column, format!("is not a whole number up to {}", u32::MAX))),
    }
}

/// A measured duration, or `None` for an empty cell.
pub(super) fn time(row: &Row, column: usize) -> Result<Option<Nanoseconds>> {
    match positive(row, Some(column))? {
        Some(time) if !POSSIBLE_NS.contains(&time) => {
            Err(row.error_in(column, "is not a kernel's duration in nanoseconds"))
        }
        time => Ok(time.map(Nanoseconds)),
    }
}

/// The kernels that a table or a case names, each read once.
pub(super) struct Kernels<'a> {
    folder: &'a Path,
    known: FxHashMap<String, Kernel>,
}

impl<'a> Kernels<'a> {
    pub fn new(folder: &'a Path) -> Self {
        let known = FxHashMap::default();
        Self { folder, known }
    }

    /// A shipped description, a library operator, or a file in the folder.
    pub fn named(&mut self, name: &str) -> Result<Kernel> {
        if !self.known.contains_key(name) {
            let kernel = match Path::new(name).extension() {
                Some(_) => Description::load(self.folder.join(name))?.into(),
                None => Kernel::shipped(&name.to_lowercase())?,
            };
            self.known.insert(name.to_owned(), kernel);
        }
        Ok(self.known[name].clone())
    }

    /// A row's kernel with its parameters, or `None` if its `kernel` cell is empty.
    pub fn launch(&mut self, row: &Row) -> Result<Option<Kernel>> {
        let header = row.header();
        let column = header.find("kernel");
        let name = row.text(column.ok_or_else(|| header.error("has no `kernel` column"))?);
        if name.is_empty() {
            return Ok(None);
        }
        let kernel = self.named(&name).map_err(|fault| row.error(fault))?;
        let mut unread = Vec::from_iter((!kernel.takes(COUNT)).then_some(COUNT));
        unread.extend(LAUNCHED.into_iter().filter(|_| kernel.is_operator()));
        with_parameters(kernel.clone(), &kernel.parameter_names(), &unread, row).map(Some)
    }
}

/// The last kernel of a launch file, with a row's parameters.
fn of_program(row: &Row, program: &Launches) -> Result<Option<Kernel>> {
    let Some(last) = program
        .parts
        .last()
        .and_then(|(job, _)| job.kernel.as_ref())
    else {
        return Ok(None);
    };
    let declared = last.default_names();
    let kernel = with_parameters(last.clone(), &declared, &[], row)?;
    match kernel
        .params()
        .iter()
        .find(|(name, _)| !declared.contains(&&**name))
    {
        Some((name, _)) => Err(row.error(format!(
            "the launch file has no macro or parameter `{name}`; {}",
            suggest(name, declared.iter().copied())
        ))),
        None => Ok(Some(kernel)),
    }
}

fn with_parameters(
    kernel: Kernel,
    declared: &[&str],
    unread: &[&str],
    row: &Row,
) -> Result<Kernel> {
    let (header, mut given) = (row.header(), Vec::new());
    for (column, name) in header.columns() {
        let is_note = NOTE_COLUMNS.contains(&key(name).trim_end_matches('s'));
        let is_own = is_note
            || OWN_COLUMNS
                .iter()
                .chain(unread)
                .any(|own| key(own) == key(name));
        if !is_own && !row.text(column).is_empty() {
            let place = (declared.iter().position(|&known| known == name))
                .or_else(|| declared.iter().position(|known| key(known) == key(name)));
            let name = place.map_or(name, |place| declared[place]);
            if given.iter().any(|&(_, earlier, _)| earlier == name) {
                return Err(header.error(format!("has two columns for `{name}`")));
            }
            row.refuse_thousands(column)?;
            given.push((place, name, row.numeral(column)?));
        }
    }
    // In the kernel's own order, so that the order of the columns changes nothing.
    given.sort_by_key(|&(place, _, _)| place);
    let set = |kernel: Kernel, (_, name, value)| kernel.with(name, value);
    Ok(given.into_iter().fold(kernel, set))
}
