//! Bringing a device file up to date, and leaving its other lines as they are.

use super::print::{annotated_value, place, record_table};
use super::{Device, Parameter, empirical, fingerprints, record, retired};
use crate::files::{MAX_TOML_BYTES, line_at, read_text};
use crate::{Error, Result, write_file};
use std::path::Path;
use toml_edit::{DocumentMut, Item, Table, TableLike};

impl Device {
    /// Edits a device file so that it gives this device's values and calibration. It keeps its
    /// comments, its `extends` and every value that is already right. A list of fingerprints
    /// beside it that is named after it is rewritten too.
    ///
    /// # Errors
    /// If the file is not a valid device or cannot be written. It is then unchanged.
    pub fn update_file(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let text = read_text(path, MAX_TOML_BYTES)?;
        if let Some(stray) = text.find(char::REPLACEMENT_CHARACTER) {
            let cause =
                "has a byte that is not UTF-8, which editing would lose; save the file in UTF-8";
            return Err(Error::at_line(path, line_at(&text, stray), cause));
        }
        // A fault is reported at its line in the file as it stands.
        Self::parse(path, &text)?;
        let mut file: DocumentMut = text.parse().map_err(|cause| Error::in_file(path, cause))?;
        // Whatever the migration gave for a retired key then differs, and is written in its place.
        for key in retired::keys() {
            find(file.as_table_mut(), "", key).map(std::mem::take);
        }
        let before = Self::parse(path, &file.to_string())?;
        let pairs = self.parameters().zip(before.parameters());
        for (parameter, _) in pairs.filter(|(new, old)| new != old) {
            put(&mut file, &parameter);
        }
        let mut bare = file.clone();
        let old = bare.remove(record::TABLE).unwrap_or_default();
        let after = Self::parse(path, &bare.to_string())?;
        let record = self.record.beyond(&after.record);
        if !after.parameters().eq(self.parameters())
            || record.clone().over(&after.record) != *self.record
        {
            let cause = "cannot be edited to give this device; write a new file instead";
            return Err(Error::in_file(path, cause));
        }
        // Any other list may be shared with other device files.
        let own_list = path.with_extension("seen");
        let is_own = |name: &&str| path.with_file_name(name) == own_list && own_list.is_file();
        let list = old.get("seen_in").and_then(Item::as_str).filter(is_own);
        if list.is_some() {
            write_file(
                &own_list,
                fingerprints::to_text(&self.record.seen).as_bytes(),
            )?;
        }
        let edited = match record_table(&record, list) {
            Some(new) if !old.is_none() => {
                overwrite(&mut file[record::TABLE], &new.into());
                file.to_string()
            }
            new => {
                bare.extend(new.map(|table| (record::TABLE, table)));
                bare.to_string()
            }
        };
        let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let lines: String = edited.lines().flat_map(|line| [line, ending]).collect();
        write_file(path, lines.as_bytes())
    }
}

/// Gives an entry new contents, and keeps the comments on it and within it.
fn overwrite(old: &mut Item, new: &Item) {
    if let (Some(old), Some(new)) = (old.as_table_mut(), new.as_table_like()) {
        old.retain(|key, _| new.contains_key(key));
        for (key, entry) in new.iter() {
            overwrite(old.entry(key).or_insert_with(|| entry.clone()), entry);
        }
    } else if let Ok(mut value) = new.clone().into_value() {
        *value.decor_mut() = old
            .as_value()
            .map(|old| old.decor().clone())
            .unwrap_or_default();
        *old = value.into();
    }
}

/// Gives a parameter its value where the file has it, and else where it belongs.
fn put(file: &mut Table, parameter: &Parameter<'_>) {
    let value = annotated_value(parameter).into();
    if let Some(entry) = find(file, "", parameter.key) {
        return overwrite(entry, &value);
    }
    let (table, key) = place(file, parameter);
    table.insert(key, value);
}

fn find<'a>(table: &'a mut dyn TableLike, prefix: &str, key: &str) -> Option<&'a mut Item> {
    table.iter_mut().find_map(|(name, entry)| {
        let name = format!("{prefix}{}", name.get());
        match empirical::without_table(&name) == key {
            true => Some(entry),
            false => find(entry.as_table_like_mut()?, &format!("{name}."), key),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    const FILE: &str = "format = 1\nextends = \"mi210\"\nl1.size_kib = 32\nl2 = { ways = 8 }\n\n\
                        # By the night run.\n[calibration]\n# Short.\nseen = \"0000002a\"\n\n\
                        [tlb.miss_cycles]\n# A guess.\nvalue = 90\n\n\
                        # Measured twice.\n[dram]\nlatency_ns = 250 # idle\nramp_ns = 100\n";

    /// What `card.toml`, the last of these files, holds once a change has been edited into it.
    fn updated(files: &[(&str, &str)], change: impl Fn(&mut Device)) -> String {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let path = folder.path().join("card.toml");
        let mut device = Device::load(&path).unwrap();
        change(&mut device);
        device.update_file(&path).unwrap();
        assert_eq!(Device::load(&path).unwrap(), device);
        std::fs::read_to_string(path).unwrap()
    }

    fn see_more(device: &mut Device) {
        Arc::make_mut(&mut device.record).seen.insert(7);
    }

    #[test]
    fn only_what_differs_is_rewritten() {
        let keys = "dram.latency_ns dram.bandwidth_gbs dram.ramp_ns l1.latency_cycles \
                    l2.latency_cycles l2.drift tlb.miss_cycles clock_mhz";
        let text = updated(&[("card.toml", FILE)], |device| {
            keys.split(' ')
                .for_each(|key| device.set(key, "2x").unwrap());
            see_more(device);
        });
        for kept in [
            "extends = \"mi210\"\nl1.size_kib = 32\n",
            "# By the night run.\n[calibration]\n# Short.\n",
            "# A guess.\nvalue = 180\n",
            "# Measured twice.\n[dram]\n",
            "} # idle\nramp_ns = { value = 200,",
            "[empirical]\nl2.drift = ",
        ] {
            assert!(text.contains(kept), "{text}");
        }
        assert!(!text.contains("cus"), "{text}");
        let text = text.replace('\n', "\r\n");
        assert_eq!(updated(&[("card.toml", &text)], |_| ()), text);
    }

    #[test]
    fn a_retired_key_gives_way_to_the_values_that_it_stood_for() {
        let old = std::fs::read_to_string("tests/released/devices/mi100.toml").unwrap();
        let text = updated(&[("card.toml", &old)], |_| ());
        assert!(
            old.contains("stream_cost") && !text.contains("stream_cost"),
            "{text}"
        );
        assert!(text.contains("row_cost_bytes = "), "{text}");
    }

    #[test]
    fn an_inherited_record_is_not_copied() {
        let text = "format = 1\nextends = \"parent.toml\"\n\n[calibration]\n\
                    interval.profile = { factor = 1.5, groups = 9, device = \"card\" }\n";
        let check = |device: &mut Device| assert_eq!(device.record.seen, [42].into());
        assert_eq!(
            updated(&[("parent.toml", FILE), ("card.toml", text)], check),
            text
        );
    }

    #[test]
    fn only_a_list_that_is_named_after_the_file_is_rewritten() {
        for (list, is_own) in [("card.seen", true), ("shared.seen", false)] {
            let text =
                format!("format = 1\nextends = \"mi210\"\n[calibration]\nseen_in = \"{list}\"\n");
            let edited = updated(&[(list, "0000002a"), ("card.toml", &text)], see_more);
            assert_eq!(edited == text, is_own, "{edited}");
        }
    }
}
