//! Device files: TOML in which one device may extend another.

use super::fingerprints::{self, FILES};
use super::print::{ABSENT, FORMAT};
use super::sources::{Provenance, Source};
use super::{
    Correction, Device, Evidence, KEYS, Key, LeftOut, Record, Spread, Value, empirical, migration,
    partition, record, retired,
};
use crate::files::{MAX_TOML_BYTES, line_at, read_text};
use crate::{Error, Result};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

/// The longest chain of `extends`, which also ends a circular one.
const MAX_ANCESTORS: usize = 16;

/// The entries that are not parameters.
const HEADER: [&str; 6] = [
    "format",
    "name",
    "summary",
    "arch",
    "extends",
    record::TABLE,
];

/// The source of a constant of the equations.
const DEFAULT: &str = "assumed: the default for every device";

const GIVEN: &str = "given in the device file";

impl Device {
    /// Reads a device file.
    ///
    /// # Errors
    /// If it cannot be read or is not valid. The message names the line.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(path, &read_text(path, MAX_TOML_BYTES)?)
    }

    /// Reads the text of a device file. `file` names it in errors, and anchors `extends`.
    ///
    /// # Errors
    /// If it is not valid. The message names the line.
    pub fn parse(file: impl AsRef<Path>, text: &str) -> Result<Self> {
        Reader {
            file: file.as_ref(),
            text,
            is_shipped: false,
        }
        .device(0)
    }

    pub(super) fn parse_shipped(file: &Path, text: &str) -> Result<Self> {
        Reader {
            file,
            text,
            is_shipped: true,
        }
        .device(0)
    }
}

/// A record as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RecordFields {
    interval: BTreeMap<Evidence, Spread>,
    held_out: Vec<LeftOut>,
    seen: Option<Spanned<String>>,
    seen_in: Option<Spanned<String>>,
}

type Entry<'a> = Spanned<DeValue<'a>>;

struct Reader<'a> {
    file: &'a Path,
    text: &'a str,
    /// Whether it is part of the program, and so has no folder.
    is_shipped: bool,
}

impl Reader<'_> {
    fn device(&self, descendants: usize) -> Result<Device> {
        let table = DeTable::parse(self.text).map_err(|fault| self.malformed(&fault, 0))?;
        let table = table.get_ref();
        self.check_format(table)?;
        let mut device = self.base(table, descendants)?;
        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let name = self.word(table, "name")?.unwrap_or(&stem);
        device.rename(name, self.word(table, "summary")?.unwrap_or_default());
        let (parent, mut given) = (device.clone(), BTreeSet::new());
        if table.contains_key("extends") {
            self.partition(&mut device, table)?;
        }
        for (key, entry) in table {
            if !HEADER.contains(&key.get_ref().as_ref()) {
                self.assign(&mut device, &mut given, key.get_ref(), entry)?;
            }
        }
        let is_changed = KEYS
            .iter()
            .any(|key| key.value(&device) != key.value(&parent));
        device.is_altered |= is_changed && !self.is_shipped && parent.is_calibrated();
        if let Some(entry) = table.get(record::TABLE) {
            device.is_altered = false;
            device.record = Arc::new(self.record(entry)?.over(&device.record));
        }
        self.complete(&mut device)?;
        Ok(device)
    }

    /// Shares the parent out, before the file's other values go on top.
    fn partition(&self, parent: &mut Device, table: &DeTable<'_>) -> Result<()> {
        let Some(entry) = table.get(partition::KEY) else {
            return Ok(());
        };
        let value = entry.get_ref().get("value").unwrap_or(entry);
        let shared = parent.partition(&self.value(value)?, &Source::parse(GIVEN));
        shared.map_err(|cause| self.fault(entry, cause))
    }

    fn record(&self, entry: &Entry<'_>) -> Result<Record> {
        let fields = RecordFields::deserialize(ValueDeserializer::from(entry.clone()));
        let fields = fields.map_err(|fault| self.malformed(&fault, entry.span().start))?;
        let mut seen = BTreeSet::new();
        if let Some(words) = &fields.seen {
            seen =
                fingerprints::parse(words.get_ref()).map_err(|cause| self.fault(words, cause))?;
        }
        if let Some(name) = &fields.seen_in {
            seen.extend(
                self.list(name.get_ref())
                    .map_err(|cause| self.fault(name, cause))?,
            );
        }
        Ok(Record {
            interval: fields.interval,
            held_out: fields.held_out,
            seen,
        })
    }

    /// The fingerprints in a file beside this one, or else in the shipped list of that name.
    fn list(&self, name: &str) -> Result<BTreeSet<u32>> {
        let path = self.file.with_file_name(name);
        let text = match FILES.get_file(name).and_then(|file| file.contents_utf8()) {
            Some(text) if self.is_shipped || !path.exists() => text.to_owned(),
            _ => read_text(&path, MAX_TOML_BYTES)?,
        };
        fingerprints::parse(&text).map_err(|cause| Error::in_file(path, cause))
    }

    fn check_format(&self, table: &DeTable<'_>) -> Result<()> {
        let Some(entry) = table.get("format") else {
            let cause = format!("not a device file: it lacks `format = {FORMAT}`");
            return Err(Error::in_file(self.file, cause));
        };
        match self.value(entry)? {
            Value::Number(format) if format == FORMAT as f64 => Ok(()),
            Value::Word(_) => Err(self.fault(entry, "`format` is a number, without quotes")),
            other => Err(self.fault(
                entry,
                format!("format {other} is not one that this release reads ({FORMAT})"),
            )),
        }
    }

    /// The device that the file's values go on top of.
    fn base(&self, table: &DeTable<'_>, descendants: usize) -> Result<Device> {
        let arch = self.word(table, "arch")?.map(str::parse).transpose();
        let arch = arch.map_err(|cause| self.fault(&table["arch"], cause))?;
        let Some(parent) = self.word(table, "extends")? else {
            let cause = "not a device file: it needs `extends` or `arch`";
            return (arch.map(Device::blank)).ok_or_else(|| Error::in_file(self.file, cause));
        };
        if descendants == MAX_ANCESTORS {
            let cause = format!("`extends` goes round in a circle, or over {MAX_ANCESTORS} deep");
            return Err(self.fault(&table["extends"], cause));
        }
        let parent = Device::stands_for(parent).unwrap_or(parent);
        let file = &self.file.with_file_name(parent);
        let shipped = FILES.get_file(format!("{parent}.toml"));
        let text = &match shipped.and_then(|file| file.contents_utf8()) {
            Some(text) => text.to_owned(),
            None => read_text(file, MAX_TOML_BYTES).map_err(|cause| {
                let cause = format!("`{parent}` is no shipped device, nor can it be read: {cause}");
                self.fault(&table["extends"], cause)
            })?,
        };
        let mut device = Reader {
            file,
            text,
            is_shipped: shipped.is_some(),
        }
        .device(descendants + 1)?;
        if let Some(arch) = arch.filter(|&arch| arch != device.arch) {
            // A fit and its errors on one architecture say nothing of those on another.
            let borrowed = Source::borrowed_from(&device.name);
            for key in 0..KEYS.len() {
                if device.sources[key].is(Provenance::Fitted) {
                    Arc::make_mut(&mut device.sources).set(key, &borrowed);
                }
            }
            (device.arch, device.record) = (arch, Arc::default());
        }
        Ok(device)
    }

    /// Takes a bare value, a value with its unit and source, or a table of either.
    fn assign(
        &self,
        device: &mut Device,
        given: &mut BTreeSet<String>,
        name: &str,
        entry: &Entry<'_>,
    ) -> Result<()> {
        let key = empirical::without_table(name);
        if retired::successor(key).is_some() {
            return match self.value(entry.get_ref().get("value").unwrap_or(entry))? {
                Value::Number(value) => {
                    let migrated = migration::migrate(device, key, value, given);
                    migrated.map_err(|cause| self.fault(entry, cause))
                }
                Value::Word(_) => Err(self.fault(entry, format!("`{key}` must be a number"))),
            };
        }
        let (value, source) = match entry.get_ref().as_table() {
            None => (entry, None),
            Some(group)
                if KEYS.iter().all(|known| known.name != key) && !group.contains_key("value") =>
            {
                return (group.iter()).try_for_each(|(key, entry)| {
                    self.assign(device, given, &format!("{name}.{key}"), entry)
                });
            }
            Some(fields) => (
                self.annotated(name, entry, fields)?,
                self.word(fields, "source")?,
            ),
        };
        if !given.insert(key.to_owned()) && Correction::of(key).is_some() {
            return Err(self.fault(
                entry,
                format!("`{key}` is given twice; keep it in [empirical] only"),
            ));
        }
        let source = Source::parse(source.unwrap_or(GIVEN));
        let stored = device.assign(name, &self.value(value)?, &source);
        stored.map_err(|cause| self.fault(value, cause))
    }

    /// The value of `{ value, unit, source }`, once the rest is checked.
    fn annotated<'t, 'i>(
        &self,
        name: &str,
        entry: &Entry<'_>,
        fields: &'t DeTable<'i>,
    ) -> Result<&'t Entry<'i>> {
        let (_, key) = Key::find(name).map_err(|cause| self.fault(entry, cause))?;
        if let Some(unit) = self.word(fields, "unit")?.filter(|&unit| unit != key.unit) {
            let cause = format!("`{name}` is in {}, not {unit}", key.unit);
            return Err(self.fault(entry, cause));
        }
        let known = |field: &str| ["value", "unit", "source"].contains(&field);
        let value = fields.get("value");
        (value.filter(|_| fields.keys().all(|field| known(field.get_ref())))).ok_or_else(|| {
            let cause = format!("`{name}` takes `value`, and optionally `unit` and `source`");
            self.fault(entry, cause)
        })
    }

    /// Marks what no file gave as absent, or refuses it if the device cannot do without.
    fn complete(&self, device: &mut Device) -> Result<()> {
        if !self.is_shipped {
            migration::adopt_libraries(device).map_err(|cause| Error::in_file(self.file, cause))?;
        }
        for (index, key) in KEYS.iter().enumerate() {
            if device.sources[index].is(Provenance::Unset) {
                let default = Correction::of(key.name).and_then(|known| known.default);
                let (value, source) = match default {
                    Some(default) => (Value::Number(default), DEFAULT),
                    None => (key.value(device), ABSENT),
                };
                let absent = device.assign(key.name, &value, &Source::parse(source));
                absent.map_err(|_| {
                    let cause = format!("`{}` is missing: give it, or use `extends`", key.name);
                    Error::in_file(self.file, cause)
                })?;
            }
        }
        (device.check()).map_err(|cause| Error::in_file(self.file, cause))
    }

    fn value(&self, entry: &Entry<'_>) -> Result<Value> {
        let number = match entry.get_ref() {
            DeValue::String(word) => return Ok(Value::Word(word.to_string())),
            DeValue::Array(masks) => {
                let masks = masks
                    .iter()
                    .map(|mask| self.text[mask.span()].trim_matches('"'));
                return Ok(Value::Word(masks.collect::<Vec<_>>().join(":")));
            }
            DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
                .ok()
                .map(|integer| integer as f64),
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => None,
        };
        (number.map(Value::Number)).ok_or_else(|| self.fault(entry, "expected a number or a word"))
    }

    fn word<'t>(&self, table: &'t DeTable<'_>, key: &str) -> Result<Option<&'t str>> {
        let word = |entry: &'t Entry<'_>| {
            let text = entry.get_ref().as_str();
            text.ok_or_else(|| self.fault(entry, format!("`{key}` must be text in quotes")))
        };
        table.get(key).map(word).transpose()
    }

    fn malformed(&self, fault: &toml::de::Error, otherwise_at: usize) -> Error {
        let offset = fault.span().map_or(otherwise_at, |span| span.start);
        Error::at_line(self.file, line_at(self.text, offset), fault.message())
    }

    fn fault<T>(&self, entry: &Spanned<T>, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.file, line_at(self.text, entry.span().start), cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_device_reads_back_the_same() {
        for device in Device::all_shipped() {
            let text = device.to_toml();
            assert_eq!(&Device::parse("copy.toml", &text).unwrap(), device);
            assert!(!text.contains("seen = "), "{}", device.name());
        }
    }

    #[test]
    fn a_file_extends_a_shipped_device() {
        let text = "format = 1\nextends = \"mi210\"\ncus = 64\n[l2]\nhash = [0x100, 0x200]\n";
        let device = Device::parse("small.toml", text).unwrap();
        assert_eq!((device.name(), device.chip.cus), ("small", 64));
        assert_eq!(device.number("clock_mhz"), Some(1700.0));
        assert_eq!(
            device.l2.hash,
            super::super::ChannelHash::Masks([256, 512].into())
        );
    }

    #[test]
    fn faults_name_their_line() {
        let cases = [
            ("cus = 0", "card.toml:3: `cus` must be from 1"),
            (
                "\n[l2]\nsize = 1",
                "card.toml:5: unknown device key `l2.size`",
            ),
            (
                "clock_mhz = { value = 1.7, unit = \"GHz\" }",
                ":3: `clock_mhz` is in MHz, not GHz",
            ),
            (
                "cus = { value = 8, sauce = \"\" }",
                ":3: `cus` takes `value`",
            ),
            (
                "[calibration]\nseen = \"xyz\"",
                ":4: `xyz` is not a fingerprint",
            ),
            (
                "[calibration]\ninterval.profile = { factor = 0.5, groups = 9, device = \"a\" }",
                ":4: `factor` must be from 1",
            ),
            ("[calibration]\nseen_in = \"lost.seen\"", ":4: lost.seen: "),
            (
                "dram.crowding = 0\n[empirical]\ndram.crowding = 1",
                ":5: `dram.crowding` is given twice",
            ),
            (
                "[empirical]\nl2.ways = 8",
                ":4: `l2.ways` is a property of the hardware",
            ),
            ("cus = ", "card.toml:3: "),
            ("arch = \"gfx1100\"", ":3: unknown architecture"),
        ];
        for (line, expected) in cases {
            let text = format!("format = 1\nextends = \"mi100\"\n{line}");
            let message = Device::parse("card.toml", &text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn a_later_format_a_gap_and_a_circle_are_refused() {
        let refusal = |text| Device::parse("card.toml", text).unwrap_err().to_string();
        assert!(refusal("format = 2").contains("format 2"));
        assert!(refusal("").contains("not a device file"));
        assert!(refusal("format = 1\narch = \"gfx90a\"").contains("`cus` is missing"));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.toml");
        std::fs::write(&path, "format = 1\nextends = \"a.toml\"").unwrap();
        assert!(
            Device::load(path)
                .unwrap_err()
                .to_string()
                .contains("circle")
        );
    }
}
