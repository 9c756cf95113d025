//! The lines that rocprofv2 prints, and that rocprof v1 keeps in its text files.
//!
//! Each dispatch is a line of `Name(value)` fields. Its counters are on that line or on those below
//! it, and the program's own output may come between.

mod fields;

use super::commands::is_kernel;
use super::launches::Launches;
use super::values::{LongCell, LongCounters};
use crate::error::excerpt;
use crate::trace::pass::Pass;
use crate::trace::roles::{ROLES, Role, key};
use crate::trace::source::Source;
use crate::trace::table::{Header, Lines, MAX_COLUMNS, Row};
use crate::trace::{ReadOptions, names};
use crate::{Error, Result};
use fields::Field;
use std::io::Cursor;
use std::sync::Arc;

/// What rocprof v1 has in its field `time`.
const TIMES: [&str; 4] = ["DispatchNs", "BeginNs", "EndNs", "CompleteNs"];
const COUNTER: LongCell = LongCell {
    name: 0,
    value: 1,
    run: 0,
};

/// Whether a dispatch is among the first lines of a text.
pub(in crate::trace) fn recognises(source: &Source) -> bool {
    let head = Box::new(Cursor::new(source.head.clone()));
    let (mut lines, mut line) = (Lines::new(source.name.clone(), head), String::new());
    while lines.append_to(&mut line).unwrap_or(false) {
        if line.contains('(') && fields::from_dispatch(&line).is_some() {
            return true;
        }
        line.clear();
    }
    false
}

/// A pass for each process.
pub(in crate::trace) fn read(source: Source, options: &ReadOptions) -> Result<Vec<Pass>> {
    let file = source.name;
    let (mut lines, mut line) = (Lines::new(file.clone(), source.bytes), String::new());
    let (mut open, mut reader) = (None::<Printed>, None::<Reader>);
    let mut close = |printed: Option<Printed>| {
        printed.map_or(Ok(()), |printed| {
            let reader = reader.get_or_insert_with(|| Reader::new(&file, &printed));
            reader.add(&printed, options)
        })
    };
    while lines.append_to(&mut line)? {
        let fault = |cause: String| Error::at_line(&*file, lines.number, cause);
        let is_cut_off = lines.is_unended() && fields::opens_dispatch(&line);
        let is_continued = open.is_some() && fields::is_continuation(&line);
        let text = (is_continued.then_some(&*line))
            .or(fields::from_dispatch(&line))
            .or(is_cut_off.then_some(&*line));
        let found = fields::split(text.unwrap_or_default()).map_err(|rest| {
            fault(format!(
                "`{}` is not rocprofv2's `Name(value)`; is the file truncated, or has the program \
                 written into this line?",
                excerpt(rest)
            ))
        })?;
        for field in found {
            if fields::is_dispatch(field.name) {
                close(open.replace(Printed::at(lines.number)))?;
            }
            if let Some(printed) = &mut open {
                printed.add(field, lines.number).map_err(fault)?;
            }
        }
        line.clear();
    }
    close(open)?;
    Ok(reader.map(Reader::finish).unwrap_or_default())
}

/// The fields of one dispatch.
#[derive(Default)]
struct Printed {
    line: u64,
    /// The role, name and value of each that describes the launch.
    launch: Vec<(Role, String, String)>,
    /// The line, name and value of each counter.
    counters: Vec<(u64, [String; 2])>,
}

impl Printed {
    fn at(line: u64) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    fn add(&mut self, Field { name, value }: Field, line: u64) -> std::result::Result<(), String> {
        let (name, key) = match key(name) {
            key if key == "starttime" => ("Start_Timestamp", "starttimestamp".to_owned()),
            key if key == "endtime" => ("End_Timestamp", "endtimestamp".to_owned()),
            key => (name, key),
        };
        if key == "time" {
            let is_whole = value.split(',').count() == TIMES.len();
            let times = TIMES.into_iter().zip(value.split(',')).filter(|_| is_whole);
            for (name, value) in times {
                self.add(Field { name, value }, line)?;
            }
        } else if let Some(&(role, _)) = ROLES.get(key.as_str()) {
            self.launch.push((role, name.into(), value.into()));
        } else if names::canonical(name).is_some() || value.trim().parse::<f64>().is_ok() {
            self.counters.push((line, [name.into(), value.into()]));
        }
        match self.launch.len() + self.counters.len() > MAX_COLUMNS {
            true => Err(format!("past the limit of {MAX_COLUMNS} counters")),
            false => Ok(()),
        }
    }

    fn value(&self, role: Role) -> Option<&str> {
        let found = self.launch.iter().find(|(own, ..)| *own == role);
        found.map(|(.., value)| value.as_str())
    }
}

/// Reads dispatches as the rows of a table, whose columns are the fields of the first.
struct Reader {
    roles: Vec<Role>,
    row: Row,
    counter: Row,
    launches: Launches,
    counters: Vec<LongCounters>,
}

impl Reader {
    fn new(file: &Arc<str>, first: &Printed) -> Self {
        let used = (first.launch.iter()).filter(|(role, ..)| *role != Role::Ignored);
        let (roles, names) = used.map(|(role, name, _)| (*role, name.clone())).unzip();
        let header = Header::of_names(file.clone(), names);
        let counter = ["counter", "the counter's value"].map(str::to_owned);
        Self {
            roles,
            launches: Launches::new(&header),
            row: Row::new(header),
            counter: Row::new(Header::of_names(file.clone(), counter.into())),
            counters: Vec::new(),
        }
    }

    fn add(&mut self, printed: &Printed, options: &ReadOptions) -> Result<()> {
        let cells = self.roles.iter().map(|&role| printed.value(role));
        (self.row).move_to(printed.line, cells.clone().map(Option::unwrap_or_default));
        let row = &self.row;
        let lacking = cells.into_iter().position(|cell| cell.is_none());
        let lacking = (lacking.map(|column| row.header().name(column))).or(printed
            .value(Role::Kernel)
            .is_none()
            .then_some("Kernel_Name"));
        if let Some(name) = lacking {
            return Err(row.error(format!(
                "rocprofv2's line lacks {name}; is the file truncated, or has the program written \
                 into this line?"
            )));
        }
        if !is_kernel(row, &self.launches.columns) {
            return Ok(());
        }
        let record = self.launches.record(row)?;
        let (process, index) = self.launches.push(row, record);
        if process == self.counters.len() {
            self.counters.push(LongCounters::default());
        }
        for (line, cells) in &printed.counters {
            self.counter.move_to(*line, cells.iter());
            let place = (self.launches.pass(process), index);
            self.counters[process].add(&self.counter, COUNTER, place, options)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Vec<Pass> {
        for (process, counters) in self.counters.into_iter().enumerate() {
            counters.store_in(self.launches.pass(process));
        }
        self.launches.finish()
    }
}
