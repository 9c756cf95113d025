//! A run written down as a launch file, with the code objects and the contents that its predictions have read.
//!
//! Those files are named by their digests, so an array that does not change is written once, and no file of
//! the user's is replaced. The launch file comes last, so it never names one that is missing.

use super::analysis::{Analysis, Knowledge, LAST_BUDGET};
use crate::device::Device;
use crate::input::{LAUNCH_FILE, MAX_LAUNCH_FILE_BYTES, MAX_LAUNCHES};
use crate::kernel::compiled::{Allocation, MAX_ARRAY_BYTES, pointers};
use crate::runtime::Launched;
use crate::{Error, Result, write_file};
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use toml::Value;

/// Where the device goes, if it is not a shipped one.
const DEVICE_FILE: &str = "recorded-device.toml";

/// A `[[launch]]`, and how often it comes in a row.
pub(super) struct Entry(String, u64);

/// What a file has been written for.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    /// By a function's identity.
    Code(usize),
    /// By the thread that serves its process, its address, its size and its stamp.
    Contents(std::thread::ThreadId, [u64; 3]),
}

pub(super) struct Record {
    folder: PathBuf,
    names: Mutex<FxHashMap<Source, String>>,
}

impl Record {
    pub fn create(folder: &Path) -> Result<Self> {
        let usable = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        usable.map_err(|cause| {
            Error::in_file(folder, format!("cannot record there: {}", cause.kind()))
        })?;
        Ok(Self {
            folder: folder.to_owned(),
            names: Mutex::default(),
        })
    }

    pub fn add(
        &self,
        entries: &mut Vec<Entry>,
        launch: &Launched<'_>,
        analysis: &Analysis,
    ) -> Result<()> {
        // One more than fit shows that some are left out.
        if entries.len() as u64 > MAX_LAUNCHES {
            return Ok(());
        }
        let text = self.entry(launch, analysis)?;
        match entries.last_mut() {
            Some(Entry(last, count)) if *last == text => *count += 1,
            _ => entries.push(Entry(text, 1)),
        }
        Ok(())
    }

    fn entry(&self, launch: &Launched<'_>, analysis: &Analysis) -> Result<String> {
        let Launched {
            function,
            geometry,
            arguments,
            kind,
            ..
        } = *launch;
        let code = self.file(
            Source::Code(function.identity()),
            "co",
            [function.code().object().to_vec()],
        )?;
        let spelt = |text: String| text.parse().map_or(Value::String(text), Value::Integer);
        let spelt = function.spelt(arguments).map(spelt).enumerate();
        let spelt = Vec::from_iter(spelt.map(|(position, value)| format!("{position} = {value}")));
        let lines = [
            Some(format!("kernel = {}", Value::from(function.mangled_name()))),
            Some(format!("source = \"{code}\"")),
            Some(function.code().offset())
                .filter(|&own| own > 0)
                .map(|own| format!("load_offset = {own:#x}")),
            Some(format!(
                "grid = {:?}\nworkgroup = {:?}",
                geometry.grid(),
                geometry.workgroup
            )),
            Some(geometry.dynamic_lds)
                .filter(|&own| own > 0)
                .map(|own| format!("lds = {own}")),
            Some(format!("args = {{ {} }}", spelt.join(", "))),
            Some(format!("memory = [\n{}]", self.memory(launch, analysis)?)),
            (analysis.knowledge == Knowledge::Emulated).then(|| "emulate = true".to_owned()),
            (!analysis.is_settled).then(|| format!("assume = {{ budget = {LAST_BUDGET} }}")),
            Some(format!("kind = \"{kind}\"")),
        ];
        Ok(lines
            .into_iter()
            .flatten()
            .map(|line| line + "\n")
            .collect())
    }

    /// A line for each allocation that the launch uses or points at.
    fn memory(&self, launch: &Launched<'_>, analysis: &Analysis) -> Result<String> {
        let all = launch.memory.allocations();
        let given = pointers(launch.arguments, all).map(|(_, place)| (&all[place], None));
        let used = (analysis.usages.iter())
            .filter_map(|own| Some((own.reference.resolve(launch)?, own.stamp)));
        let listed = BTreeMap::from_iter(given.chain(used).map(|own| (own.0.address, own)));
        let mut text = String::new();
        for (
            allocation @ Allocation {
                address, bytes, id, ..
            },
            stamp,
        ) in listed.into_values()
        {
            _ = write!(
                text,
                "    {{ address = {address:#x}, bytes = {bytes}, id = {id}"
            );
            if let Some(stamp) =
                stamp.filter(|_| !launch.memory.is_void(allocation) && *bytes < MAX_ARRAY_BYTES)
            {
                let source =
                    Source::Contents(std::thread::current().id(), [*address, *bytes, stamp]);
                let name = self.file(
                    source,
                    "npy",
                    [npy_header(*bytes)].into_iter().chain(allocation.pieces()),
                )?;
                _ = write!(text, ", contents = \"{name}\"");
            }
            text += " },\n";
        }
        Ok(text)
    }

    /// The name of the file that has these bytes, which are read only if it has not been written yet.
    fn file(
        &self,
        source: Source,
        ending: &str,
        pieces: impl IntoIterator<Item = Vec<u8>>,
    ) -> Result<String> {
        let mut names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(name) = names.get(&source) {
            return Ok(name.clone());
        }
        let write = || -> io::Result<String> {
            let mut draft =
                tempfile::Builder::new().make_in(&self.folder, |draft| File::create_new(draft))?;
            let mut digest = Sha256::new();
            for piece in pieces {
                digest.update(&piece);
                draft.write_all(&piece)?;
            }
            let digits = digest
                .finalize()
                .into_iter()
                .take(8)
                .map(|byte| format!("{byte:02x}"));
            let name = format!("{}.{ending}", String::from_iter(digits));
            draft.persist(self.folder.join(&name))?;
            Ok(name)
        };
        let name = write().map_err(|cause| {
            Error::in_file(&self.folder, format!("cannot write: {}", cause.kind()))
        })?;
        names.insert(source, name.clone());
        Ok(name)
    }

    /// Writes the launch file. Gives a warning if that lacks any launch.
    pub fn finish(
        &self,
        device: &Device,
        entries: impl Iterator<Item = Entry>,
    ) -> Result<Option<String>> {
        let mut entries = entries.peekable();
        if entries.peek().is_none() {
            return Ok(Some(format!(
                "there is no launch to record in {}",
                self.folder.display()
            )));
        }
        let is_shipped =
            Device::shipped(device.name()).is_ok_and(|own| own.to_toml() == device.to_toml());
        if !is_shipped {
            write_file(self.folder.join(DEVICE_FILE), device.to_toml().as_bytes())?;
        }
        let name = if is_shipped {
            device.name()
        } else {
            DEVICE_FILE
        };
        let (mut text, mut count, mut is_whole) =
            (format!("format = 1\ndevice = \"{name}\"\n"), 0, true);
        for Entry(entry, repeats) in entries {
            let has_room = ((text.len() + 2 * entry.len()) as u64) < MAX_LAUNCH_FILE_BYTES;
            let kept = repeats.min(MAX_LAUNCHES - count) * u64::from(has_room && is_whole);
            (count, is_whole) = (count + kept, is_whole && kept == repeats);
            _ = match kept {
                0 => break,
                1 => write!(text, "\n[[launch]]\n{entry}"),
                _ => write!(text, "\n[[launch]]\n{entry}repeat = {kept}\n"),
            };
        }
        let file = self.folder.join(LAUNCH_FILE);
        write_file(&file, text.as_bytes())?;
        Ok((!is_whole).then(|| {
            format!(
                "{} has only the first {count} launches, as many as a launch file may have",
                file.display()
            )
        }))
    }
}

/// What `numpy.save` writes before so many bytes.
fn npy_header(bytes: u64) -> Vec<u8> {
    let fields = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({bytes},), }}");
    [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{fields:117}\n").as_bytes(),
    ]
    .concat()
}
