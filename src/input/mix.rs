//! Mixes: several inputs, each with a weight, that a design is judged by together.

use super::job::{Member, by_member};
use super::launches::{Text, device_beside};
use super::options::Keeps;
use super::{Job, Options, Workload};
use crate::device::Device;
use crate::error::excerpt;
use crate::files::{line_at, parse_versioned};
use crate::kernel::Call;
use crate::{Error, Result};
use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use toml::Spanned;

/// The newest layout that this release reads.
const FORMAT: i64 = 1;
/// The most workloads, with those of the mixes within it, and how deep such mixes may lie.
const MAX_WORKLOADS: usize = 256;
const MAX_DEPTH: usize = 4;
/// The weights' sum has to stay finite, and each share of it above 0.
const WEIGHTS: std::ops::RangeInclusive<f64> = 1e-12..=1e12;

/// Opens a workload's input, whose path starts from a folder.
pub(super) type Open = fn(&Path, &str, &Options) -> Result<Workload>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    #[serde(rename = "format")]
    _format: i64,
    device: Option<Spanned<String>>,
    workload: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    input: String,
    name: Option<String>,
    weight: Option<f64>,
    device: Option<String>,
    #[serde(default)]
    params: IndexMap<String, Text>,
    launch: Option<String>,
    kernel: Option<String>,
    grid: Option<Text>,
    workgroup: Option<Text>,
    lds: Option<Text>,
    #[serde(default)]
    args: IndexMap<String, Text>,
}

pub(super) struct MixFile<'a> {
    file: &'a Path,
    text: &'a str,
}

impl<'a> MixFile<'a> {
    /// `None` if the text is some other kind of TOML.
    pub fn of_text(file: &'a Path, text: &'a str) -> Option<Self> {
        let is_one = (text.lines()).any(|line| line.trim().starts_with("[[workload]]"))
            || (text.parse()).is_ok_and(|keys: toml::Table| keys.contains_key("workload"));
        is_one.then_some(Self { file, text })
    }

    pub fn workload(&self, options: &Options, open: Open) -> Result<Workload> {
        let fields: Fields = parse_versioned(self.file, self.text, FORMAT)?;
        self.check(&fields, options)?;
        let mut options = Options {
            // The device of a workload that is a mix replaces every card within it.
            keeps: if options.mix_depth > 0 {
                options.keeps
            } else {
                Keeps::OwnCard
            },
            mix_depth: options.mix_depth + 1,
            ..options.clone()
        };
        let is_open = options.device.is_none() || options.is_device_of_mix;
        if let Some(name) = fields.device.as_ref().filter(|_| is_open) {
            options.is_device_of_mix = true;
            let device = device_beside(self.folder(), name.get_ref());
            options.device = Some(device.map_err(|cause| self.fault(name, cause))?);
        }
        let mut mix = Workload::new(&self.file.display().to_string(), Vec::new(), Vec::new());
        let given = fields
            .workload
            .iter()
            .map(|entry| entry.get_ref().name.clone());
        let (mut names, mut whole_names) = (given.flatten().collect(), IndexSet::new());
        for entry in &fields.workload {
            let (own, name) = (entry.get_ref(), name_of(entry.get_ref(), &mut names));
            let opened = self
                .options_of(own, &options)
                .and_then(|options| open(self.folder(), &own.input, &options))
                .and_then(|part| weighted(part, &name, own));
            let part = opened.map_err(|cause| self.fault(entry, cause))?;
            let remarks = part.warnings.iter();
            (mix.warnings).extend(remarks.map(|remark| format!("{name}: {remark}")));
            mix.unread_files += part.unread_files;
            for own in by_member(&part.jobs) {
                let name = part.jobs[own.start].workload().unwrap_or_default();
                if !whole_names.insert(name.to_owned()) {
                    return Err(self.fault(
                        entry,
                        format!("two workloads are named `{}`", excerpt(name)),
                    ));
                }
            }
            mix.jobs.extend(part.jobs);
            if whole_names.len() > MAX_WORKLOADS {
                return Err(self.fault(
                    entry,
                    format!("a mix has at most {MAX_WORKLOADS} workloads"),
                ));
            }
        }
        share_devices(&mut mix.jobs);
        Ok(mix)
    }

    fn check(&self, fields: &Fields, options: &Options) -> Result<()> {
        let of_one = [
            options.call.first_flag(),
            options.params.first().map(|_| "--param"),
            options.kernel.as_ref().map(|_| "--kernel"),
            options.has_stand_ins().then_some("--with"),
        ];
        let cause = match of_one.into_iter().flatten().next() {
            Some(flag) => format!(
                "a mix says how each of its workloads is launched, so {flag} does not apply"
            ),
            None if options.mix_depth >= MAX_DEPTH => {
                format!("mixes lie more than {MAX_DEPTH} deep here; does one hold itself?")
            }
            None if fields.workload.is_empty() => "has no [[workload]]".to_owned(),
            None if fields.workload.len() > MAX_WORKLOADS => {
                format!("a mix has at most {MAX_WORKLOADS} workloads")
            }
            None => return Ok(()),
        };
        Err(Error::in_file(self.file, cause))
    }

    fn options_of(&self, entry: &Entry, of_mix: &Options) -> Result<Options> {
        let mut call = entry.grid.iter().fold(Call::default(), Call::grid);
        call = entry.workgroup.iter().fold(call, Call::workgroup);
        call = entry.lds.iter().fold(call, Call::lds);
        call = (entry.args.iter()).fold(call, |call, (key, value)| call.named(key, value));
        let mut options = of_mix.clone().call(call.beside(self.folder()));
        for (name, value) in &entry.params {
            options = options.param(name, &value.to_string());
        }
        options.kernel.clone_from(&entry.kernel);
        options.launch = options
            .launch
            .or(entry.launch.as_deref().map(str::parse).transpose()?);
        if let Some(name) = &entry.device {
            options.device = Some(device_beside(self.folder(), name)?);
            (options.keeps, options.is_device_of_mix) = (Keeps::Nothing, false);
        }
        Ok(options)
    }

    fn folder(&self) -> &'a Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    fn fault<T>(&self, at: &Spanned<T>, cause: impl Display) -> Error {
        Error::at_line(self.file, line_at(self.text, at.span().start), cause)
    }
}

/// Its own name, or else its input, numbered if that is taken.
fn name_of(entry: &Entry, taken: &mut IndexSet<String>) -> String {
    let numbered = (2..).map(|count| format!("{} ({count})", entry.input));
    let mut free = std::iter::once(entry.input.clone()).chain(numbered);
    (entry.name.clone()).unwrap_or_else(|| {
        free.find(|name| taken.insert(name.clone()))
            .unwrap_or_default()
    })
}

/// Makes an input a workload of the mix. The workloads of a mix within it share its weight.
fn weighted(mut part: Workload, name: &str, entry: &Entry) -> Result<Workload> {
    let weight = entry.weight.unwrap_or(1.0);
    if !WEIGHTS.contains(&weight) {
        let (least, most) = WEIGHTS.into_inner();
        return Err(Error::invalid(format!(
            "`weight` must be from {least:e} to {most:e}, not {weight}"
        )));
    }
    if part.jobs.is_empty() {
        return Err(Error::in_file(&part.name, "has no launch"));
    }
    let ranges = by_member(&part.jobs);
    let whole: f64 = ranges
        .iter()
        .map(|range| part.jobs[range.start].weight())
        .sum();
    for range in ranges {
        let first = &part.jobs[range.start];
        let member = Arc::new(Member {
            name: (first.workload())
                .map_or_else(|| name.to_owned(), |inner| format!("{name}/{inner}")),
            weight: weight * (first.weight() / whole),
        });
        (part.jobs[range].iter_mut()).for_each(|job| job.member = Some(member.clone()));
    }
    Ok(part)
}

/// Lets workloads on equal devices have one, so that a study changes it once for all.
fn share_devices(jobs: &mut [Job]) {
    let mut known: Vec<Arc<Device>> = Vec::new();
    for alike in jobs.chunk_by_mut(|a, b| Arc::ptr_eq(&a.device, &b.device)) {
        match known.iter().find(|&device| *device == alike[0].device) {
            Some(device) => alike.iter_mut().for_each(|job| job.device = device.clone()),
            None => known.push(alike[0].device.clone()),
        }
    }
}
