//! The shipped devices, and finding the one that a user or a recording means.

use super::fingerprints::FILES;
use super::{Card, Device, KEYS, Key, Value};
use crate::{Arch, Error, Result};
use std::path::Path;
use std::sync::LazyLock;

static SHIPPED: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let files = FILES
        .files()
        .filter(|file| file.path().extension() == Some("toml".as_ref()));
    let load = |file: &include_dir::File<'_>| {
        let text = file.contents_utf8().expect("shipped devices are text");
        Device::parse_shipped(file.path(), text).expect("shipped devices are valid")
    };
    let mut devices: Vec<_> = files.map(load).collect();
    devices.sort_by(|a, b| a.name.cmp(&b.name));
    devices
});

/// The keys in which cards of one design differ.
const BUILD: [&str; 10] = [
    "cus",
    "partitions",
    "dies",
    "shader_engines",
    "l2.size_kib",
    "l2.channels",
    "clock_mhz",
    "power.cap_w",
    "dram.size_gib",
    "dram.bandwidth_gbs",
];

pub(crate) type Build = Vec<(&'static Key, Value)>;

/// Names of a family, and the recorded card that stands for it.
const FAMILIES: [(&str, &str); 1] = [("mi200", "mi210")];

/// The numbers by which Omniperf names whole families.
const FAMILY_NUMBERS: [&str; 3] = ["200", "300", "350"];

const HOW_TO_ADD: &str = "to model another card, save the nearest one with `wavecast devices NAME \
                          > card.toml`, edit it and pass `--device card.toml`";

fn shipped_names() -> String {
    let names: Vec<_> = SHIPPED.iter().map(Device::name).collect();
    names.join(", ")
}

impl Device {
    /// Every shipped device.
    pub fn all_shipped() -> &'static [Self] {
        &SHIPPED
    }

    /// A shipped device, by its name or its family's.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn shipped(name: &str) -> Result<Self> {
        let meant = Self::stands_for(name).unwrap_or(name);
        let mut devices = SHIPPED.iter();
        let found = devices.find(|device| device.name.eq_ignore_ascii_case(meant));
        let mut families = FAMILIES.into_iter().map(|(family, _)| family);
        let family = families.find(|family| family.eq_ignore_ascii_case(name));
        let found = found.cloned().map(|device| Self { family, ..device });
        found.ok_or_else(|| {
            let names = shipped_names();
            Error::invalid(format!(
                "unknown device `{name}`; choose from {names}, or give a device file"
            ))
        })
    }

    /// The card that a family's name selects: `mi210` for `mi200`.
    pub fn stands_for(family: &str) -> Option<&'static str> {
        let mut families = FAMILIES.into_iter();
        families.find_map(|(name, card)| name.eq_ignore_ascii_case(family).then_some(card))
    }

    /// A shipped device, or else a device file.
    ///
    /// # Errors
    /// If it is neither, or the file is not valid.
    pub fn open(name_or_path: &str) -> Result<Self> {
        let path = Path::new(name_or_path);
        match Self::shipped(name_or_path) {
            Err(_) if path.exists() || path.extension().is_some() => Self::load(path),
            shipped => shipped,
        }
    }

    /// Whether nothing that a recording says of its card rules this device out.
    pub(crate) fn could_be(&self, card: &Card) -> bool {
        let target = card.target.as_deref();
        target.is_none_or(|target| {
            target.starts_with(self.arch.name()) || Arch::of_target(target) == Some(self.arch)
        }) && card.cus.is_none_or(|cus| cus == self.chip.cus)
    }

    /// Whether two devices have the same compute units, clock and memory bandwidth.
    pub(crate) fn is_built_like(&self, other: &Self) -> bool {
        let build = |own: &Self| (own.arch, own.chip.cus, own.chip.clock, own.dram.bandwidth);
        build(self) == build(other)
    }

    /// Its values of those keys in which it differs from another card of its design.
    pub(crate) fn build_beside(&self, other: &Self) -> Build {
        let keys = KEYS.iter().filter(|key| BUILD.contains(&key.name));
        let differing = keys.filter(|key| key.value(self) != key.value(other));
        differing.map(|key| (key, key.value(self))).collect()
    }

    /// Takes such values, and leaves their sources.
    pub(crate) fn rebuild(&mut self, build: &Build) {
        for (key, value) in build {
            key.store(self, value)
                .expect("another device has this value");
        }
    }

    /// A warning if [`Self::for_card`] chose this device, and the card may be another.
    pub(crate) fn warning_about(&self, card: &Card) -> Option<String> {
        let product = card.product_key();
        let mut others = SHIPPED
            .iter()
            .filter(|own| own.could_be(card) && !own.is_built_like(self));
        let cause = match (model_number(&product), others.next()) {
            _ if product.contains(self.name()) => return None,
            (Some(number), _)
                if !FAMILY_NUMBERS.contains(&number) && !self.name.contains(number) =>
            {
                "that product is not modelled".to_owned()
            }
            (_, Some(other)) => format!("{} has the same target and CUs", other.name()),
            _ => return None,
        };
        Some(format!(
            "the recorded card, {card}, is taken as {}, but {cause}; if its memory or clock differs, so do \
             the times: choose with --device",
            self.name()
        ))
    }

    /// The shipped device that a recording comes from.
    ///
    /// # Errors
    /// If the recording does not say, or the card is not modelled. The message lists the choices.
    pub fn for_card(card: &Card) -> Result<Self> {
        let product = card.product_key();
        let mut candidates = SHIPPED.iter().filter(|device| device.could_be(card));
        // The longest name, so that an MI250X is not taken for an MI250.
        let named = (candidates.clone())
            .filter(|device| product.contains(device.name()))
            .max_by_key(|device| device.name.len());
        let identified =
            card.target.is_some() && (card.cus.is_some() || candidates.clone().count() == 1);
        let found = named.or_else(|| candidates.next().filter(|_| identified));
        let mut wholes = SHIPPED.iter().filter(|own| product.contains(own.name()));
        let part = || wholes.find_map(|whole| whole.partition_for(card));
        found
            .cloned()
            .or_else(part)
            .ok_or_else(|| unknown_card(card))
    }
}

/// The `325` of `amdinstinctmi325x`.
fn model_number(product: &str) -> Option<&str> {
    let mut numbers = product.split("mi").skip(1).filter_map(|rest| rest.get(..3));
    numbers.find(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

fn unknown_card(card: &Card) -> Error {
    let cus = card.cus.map(|cus| format!("{cus} CUs"));
    let facts: Vec<&str> = [&card.product, &card.target, &cus]
        .into_iter()
        .filter_map(Option::as_deref)
        .collect();
    let names = shipped_names();
    Error::invalid(if facts.is_empty() {
        format!("the input names no device; choose one with --device: {names}")
    } else {
        format!(
            "the recorded card ({}) matches no modelled device ({names}); choose one with \
             --device, or add a device file: {HOW_TO_ADD}",
            facts.join(", ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::print::ABSENT;
    use crate::device::sources::Provenance;

    fn selected(product: Option<&str>, target: Option<&str>, cus: Option<u32>) -> Result<String> {
        let card = Card {
            product: product.map(Into::into),
            target: target.map(Into::into),
            cus,
        };
        Ok(Device::for_card(&card)?.name().to_owned())
    }

    #[test]
    fn a_recording_selects_its_card() {
        let cases = [
            (Some("mi200"), Some("gfx90a"), Some(104), "mi210"),
            (Some("mi200"), Some("gfx90a"), Some(110), "mi250x"),
            (Some("mi200"), Some("gfx908"), Some(120), "mi100"),
            (
                Some("AMD Instinct MI250X/MI250"),
                Some("gfx90a"),
                Some(104),
                "mi250",
            ),
            (Some("MI300X_A1"), Some("gfx942"), Some(304), "mi300x"),
            (Some("MI350"), Some("gfx950"), Some(256), "mi350x"),
            (
                Some("AMD Instinct MI355X"),
                Some("gfx950"),
                Some(256),
                "mi355x",
            ),
            (None, Some("gfx908"), None, "mi100"),
        ];
        for (product, target, cus, name) in cases {
            assert_eq!(selected(product, target, cus).unwrap(), name);
        }
    }

    #[test]
    fn an_unknown_card_gets_the_choices() {
        let nameless = selected(None, None, None).unwrap_err().to_string();
        assert!(nameless.contains("mi100, mi210"), "{nameless}");
        let other = selected(Some("MI350"), Some("gfx950"), Some(128)).unwrap_err();
        assert!(other.to_string().contains("add a device file"), "{other}");
        assert!(selected(None, Some("gfx90a"), None).is_err());
    }

    #[test]
    fn every_shipped_value_names_its_kind_of_source() {
        for device in Device::all_shipped() {
            for parameter in device.parameters() {
                let known = parameter.provenance != Provenance::Other || parameter.source == ABSENT;
                assert!(known, "{} {parameter:?}", device.name());
            }
        }
    }
}
