//! The output of `devices` and `kernels`: a list, or one in full as a file to copy and edit.

use super::document::Document;
use super::plain;
use super::table::Table;
use super::text::{bytes, count};
use crate::device::{Correction, Device, Value};
use crate::kernel::Description;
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
    words: &'a [String],
}

impl<'a> KernelRow<'a> {
    fn new(description: &'a Description) -> Self {
        let parameters = description.parameters().iter().map(|one| {
            let row = ParameterRow {
                default: &one.default,
                meaning: &one.meaning,
                words: &one.words,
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

impl Document for &[Description] {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.iter().map(KernelRow::new)
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&["kernel", "parameters", "what it does"]);
        for description in *self {
            let names: Vec<_> = description
                .parameters()
                .iter()
                .map(|one| &*one.name)
                .collect();
            let cells = [description.name(), &names.join(" "), description.summary()];
            table.add(cells.map(str::to_owned));
        }
        writeln!(out, "{table}")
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
