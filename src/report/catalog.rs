//! The output of `devices` and `kernels`: a list, or one in full as a file to copy and edit.

use super::document::Document;
use super::plain;
use super::table::Table;
use super::text::{bytes, count};
use crate::device::{Correction, Device, Value};
use crate::kernel::Description;
use crate::kernel::operator::Signature;
use indexmap::IndexMap;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
struct DeviceRow<'a> {
    device: &'a str,
    summary: &'a str,
    arch: &'static str,
    calibrated: bool,
    parameters: IndexMap<&'static str, Value>,
    /// Where each value comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    sources: Option<IndexMap<&'static str, &'a str>>,
    /// Why each parameter that is no property of the hardware is needed.
    #[serde(skip_serializing_if = "Option::is_none")]
    empirical: Option<IndexMap<&'static str, &'static Correction>>,
}

impl<'a> DeviceRow<'a> {
    fn new(device: &'a Device) -> Self {
        Self {
            device: device.name(),
            summary: device.summary(),
            arch: device.arch().name(),
            calibrated: device.is_calibrated(),
            parameters: device
                .parameters()
                .map(|one| (one.key, one.value))
                .collect(),
            sources: None,
            empirical: None,
        }
    }
}

impl Document for &[Device] {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.iter().map(DeviceRow::new)
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&[
            "device",
            "arch",
            ">CUs",
            ">MHz",
            ">L2",
            ">DRAM GB/s",
            "calibrated",
            "",
        ]);
        for device in *self {
            table.add([
                device.name().to_owned(),
                device.arch().to_string(),
                device.chip.cus.to_string(),
                count(device.chip.clock.0),
                bytes(device.l2.size),
                count(device.dram.bandwidth.0),
                if device.is_calibrated() { "yes" } else { "no" }.to_owned(),
                device.summary().to_owned(),
            ]);
        }
        writeln!(out, "{table}")
    }
}

impl Document for Device {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        let sources = self.parameters().map(|one| (one.key, one.source));
        let empirical = self
            .parameters()
            .filter_map(|one| Some((one.key, one.empirical?)));
        std::iter::once(DeviceRow {
            empirical: Some(empirical.collect()),
            sources: Some(sources.collect()),
            ..DeviceRow::new(self)
        })
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        std::iter::once(self)
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.to_toml().as_bytes())
    }
}

#[derive(Serialize)]
struct KernelRow<'a> {
    kernel: &'a str,
    summary: &'a str,
    parameters: IndexMap<&'a str, ParameterRow<'a>>,
    /// The description as it was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
}

#[derive(Serialize)]
struct ParameterRow<'a> {
    default: &'a str,
    meaning: &'a str,
    words: Vec<&'a str>,
}

impl<'a> KernelRow<'a> {
    fn new(description: &'a Description) -> Self {
        let parameters = description.parameters().iter().map(|one| {
            let row = ParameterRow {
                default: &one.default,
                meaning: &one.meaning,
                words: one.words.iter().map(String::as_str).collect(),
            };
            (&*one.name, row)
        });
        Self {
            kernel: description.name(),
            summary: description.summary(),
            parameters: parameters.collect(),
            text: None,
        }
    }
}

impl From<&'static Signature> for KernelRow<'_> {
    fn from(operator: &'static Signature) -> Self {
        let parameters = operator.parameters.iter().map(|one| {
            let row = ParameterRow {
                default: one.default,
                meaning: one.meaning,
                words: one.words(),
            };
            (one.name, row)
        });
        Self {
            kernel: operator.name,
            summary: operator.summary,
            parameters: parameters.collect(),
            text: None,
        }
    }
}

fn write_list<'a>(
    kernels: impl Iterator<Item = KernelRow<'a>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = Table::new(&["kernel", "parameters", "what it does"]);
    for row in kernels {
        let names = Vec::from_iter(row.parameters.into_keys());
        table.add([row.kernel, &names.join(" "), row.summary].map(str::to_owned));
    }
    writeln!(out, "{table}")
}

impl Document for &[Description] {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.iter().map(KernelRow::new)
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        write_list(self.iter().map(KernelRow::new), out)
    }
}

/// The shipped descriptions and the library operators.
#[derive(Debug, Clone, Copy)]
pub struct ShippedKernels;

/// The rows of JSON are the kernels that both engines run, and that have a description to print.
impl Document for ShippedKernels {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        Description::all_shipped().iter().map(KernelRow::new)
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn summary(&self) -> impl Serialize {
        IndexMap::from([("operators", Vec::from_iter(operators()))])
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let described = Description::all_shipped().iter().map(KernelRow::new);
        write_list(described.chain(operators()), out)
    }
}

fn operators<'a>() -> impl Iterator<Item = KernelRow<'a>> {
    Signature::shipped().iter().map(KernelRow::from)
}

impl Document for &'static Signature {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        std::iter::once(KernelRow::from(*self))
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&["parameter", "default", "meaning"]);
        for (name, row) in KernelRow::from(*self).parameters {
            let choices = (!row.words.is_empty()).then(|| format!(": {}", row.words.join(", ")));
            table.add([
                name.to_owned(),
                row.default.to_owned(),
                row.meaning.to_owned() + &choices.unwrap_or_default(),
            ]);
        }
        writeln!(out, "{}\n\n{table}", self.summary)
    }
}

impl Document for Description {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        std::iter::once(KernelRow {
            text: Some(self.text()),
            ..KernelRow::new(self)
        })
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        (self.text().lines()).try_for_each(|line| writeln!(out, "{}", plain(line)))
    }
}
