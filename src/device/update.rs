//! Bringing a device file up to date, and leaving its other lines as they are.

use super::file::annotated_value;
use super::record::TABLE;
use super::{Device, Parameter};
use crate::files::{MAX_TOML_BYTES, read_text};
use crate::{Error, Result, write_file};
use std::ops::Range;
use std::path::Path;
use toml::de::{DeTable, DeValue};

impl Device {
    /// Edits a device file so that it gives this device's values and calibration. It keeps its
    /// comments, its `extends` and every value that is already right.
    ///
    /// # Errors
    /// If the file is not a valid device or cannot be written. It is then unchanged.
    pub fn update_file(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let text = self.updated(path, &read_text(path, MAX_TOML_BYTES)?)?;
        write_file(path, text.as_bytes())
    }

    fn updated(&self, path: &Path, text: &str) -> Result<String> {
        let before = Self::parse(path, text)?;
        let edit = || {
            let mut text = without_record(text)?;
            let pairs = self.parameters().zip(before.parameters());
            for (parameter, _) in pairs.filter(|(new, old)| new != old) {
                let (place, entry) = edit_for(&text, &parameter)?;
                text.replace_range(place, &entry);
            }
            let inherited = Self::parse(path, &text).ok()?.record;
            text += &self.record.beyond(&inherited).to_toml();
            let after = Self::parse(path, &text).ok()?;
            (after.parameters().eq(self.parameters()) && after.record == self.record)
                .then_some(text)
        };
        let cause = "its layout cannot be edited in place; write a new file instead";
        edit().ok_or_else(|| Error::in_file(path, cause))
    }
}

/// The text with its record cut out, ending in one newline.
fn without_record(text: &str) -> Option<String> {
    let root = DeTable::parse(text).ok()?.into_inner();
    let mut text = text.to_owned();
    if let Some(record) = root.get(TABLE) {
        text.replace_range(record.span().start..end_of(record), "");
    }
    Some(format!("{}\n", text.trim_end()))
}

/// Where the last thing in a table or value ends. A table's own span is only its header.
fn end_of(entry: &toml::Spanned<DeValue<'_>>) -> usize {
    let inner = entry
        .get_ref()
        .as_table()
        .into_iter()
        .flat_map(DeTable::values);
    inner.map(end_of).fold(entry.span().end, usize::max)
}

/// The bytes to replace, and their replacement, that put a parameter in a file.
fn edit_for(text: &str, parameter: &Parameter<'_>) -> Option<(Range<usize>, String)> {
    let root = DeTable::parse(text).ok()?.into_inner();
    let (key, value) = (parameter.key, annotated_value(parameter));
    let line_after = |offset: usize, line: String| {
        let end = offset + text[offset..].find('\n')? + 1;
        Some((end..end, line))
    };
    let at_top = || line_after(root.get("format")?.span().end, format!("{key} = {value}\n"));
    if let Some(entry) = root.get(key) {
        return Some((entry.span(), value));
    }
    let Some((name, field)) = key.split_once('.') else {
        return at_top();
    };
    let Some(table) = root.get(name) else {
        return line_after(text.len() - 1, format!("\n[{name}]\n{field} = {value}\n"));
    };
    match table.get_ref().get(field) {
        Some(entry) => Some((entry.span(), value)),
        None if text[table.span()].starts_with('[') => {
            line_after(end_of(table), format!("{field} = {value}\n"))
        }
        None => at_top(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "format = 1\nextends = \"mi210\"\nl1.size_kib = 32\n\n\
                        [calibration]\nseen = \"0000002a\"\n\n\
                        # Measured twice.\n[dram]\nlatency_ns = 250 # idle\n";

    #[test]
    fn only_what_differs_is_rewritten() {
        let path = Path::new("card.toml");
        let mut device = Device::parse(path, FILE).unwrap();
        for key in [
            "dram.latency_ns",
            "dram.bandwidth_gbs",
            "l1.latency_cycles",
            "l2.latency_cycles",
            "clock_mhz",
        ] {
            device.set(key, "2x").unwrap();
        }
        std::sync::Arc::make_mut(&mut device.record).seen.insert(7);
        let text = device.updated(path, FILE).unwrap();
        assert_eq!(Device::parse(path, &text).unwrap(), device);
        for kept in [
            "extends = \"mi210\"\nl1.size_kib = 32\n",
            "# Measured twice.\n[dram]\n",
            "} # idle\n",
        ] {
            assert!(text.contains(kept), "{text}");
        }
        assert!(!text.contains("cus"), "{text}");
        assert_eq!(device.updated(path, &text).unwrap(), text);
    }

    #[test]
    fn an_inherited_record_is_not_copied() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("parent.toml"), FILE).unwrap();
        let path = folder.path().join("child.toml");
        let text = "format = 1\nextends = \"parent.toml\"\n\n[calibration]\n\
                    interval.profile = { factor = 1.5, groups = 9, device = \"child\" }\n";
        let device = Device::parse(&path, text).unwrap();
        assert_eq!(device.record.seen, [42].into());
        assert_eq!(device.updated(&path, text).unwrap(), text);
    }
}
